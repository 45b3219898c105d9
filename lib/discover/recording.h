/* SPDX-License-Identifier: MIT */
/* A recorded machine. lib/docs/choosing.md has the format. */
#ifndef RIG_DISCOVER_RECORDING_H
#define RIG_DISCOVER_RECORDING_H

#include "discover/list.h"

#define RECORDING_VERSION      1
#define RECORDING_VERSION_FILE "/rig-capture"
#define RECORDING_ANSWERS      "/paths"

/* Whether @root holds a recording that this version reads. */
int recording_check(const char *root);

/* These two are of the path that is being listed. */
bool recording_has_answer(const struct rig_list *list);
int recording_replay_answer(struct rig_list *list);

/* Writes what @path answered, in a list of this machine. */
void recording_write_answer(FILE *file, const struct rig_list *list, enum rig_path path,
			    bool with_identities);

#endif
