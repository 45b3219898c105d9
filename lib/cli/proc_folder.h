/* SPDX-License-Identifier: MIT */
/* A card's /proc/rigN. rig.ko chooses N, which need not be the card's index. */
#ifndef RIG_CLI_PROC_FOLDER_H
#define RIG_CLI_PROC_FOLDER_H

#include <stdbool.h>

#include <rig/rig.h>

#define PROC_FOLDERS "/proc/rig[0-9]*"

struct proc_folder {
	char path[32];
};

/* The path is "" if it has none, as a recorded machine's card, which is not @is_live, never has. */
struct proc_folder proc_folder_of(const struct rig_card_info *card, bool is_live);

#endif
