/* SPDX-License-Identifier: MIT */
#ifndef RIG_CORE_TEXTURE_H
#define RIG_CORE_TEXTURE_H

#include "core/device.h"
#include "core/uses.h"

struct rig_texture {
	struct roster_entry entry;
	struct rig_device *device;
	struct uses uses;
	uint64_t handle; /* what a kernel is given */
};

void texture_destroy(void *texture);

#endif
