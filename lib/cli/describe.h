/* SPDX-License-Identifier: MIT */
/* Cards and GPUs as JSON, in which what is unknown is null. */
#ifndef RIG_CLI_DESCRIBE_H
#define RIG_CLI_DESCRIBE_H

#include <jansson.h>

#include <rig/rig.h>

json_t *describe_card(const struct rig_card_info *card);
json_t *describe_gpu(const struct rig_gpu_info *gpu);
/* "" if it is unknown. */
const char *describe_type(enum rig_card_type type);

#endif
