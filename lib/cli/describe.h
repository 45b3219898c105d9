/* SPDX-License-Identifier: MIT */
/* Cards and GPUs as JSON, in which what is unknown is null. */
#ifndef RIG_CLI_DESCRIBE_H
#define RIG_CLI_DESCRIBE_H

#include <stdbool.h>

#include <jansson.h>

#include <rig/rig.h>

/* A card that is not @is_live is a recorded machine's. */
json_t *describe_card(const struct rig_card_info *card, bool is_live);
json_t *describe_gpu(const struct rig_gpu_info *gpu);
/* "" if it is unknown. */
const char *describe_type(enum rig_card_type type);

#endif
