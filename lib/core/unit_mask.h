/* SPDX-License-Identifier: MIT */
#ifndef RIG_CORE_UNIT_MASK_H
#define RIG_CORE_UNIT_MASK_H

#include "core/device.h"

int unit_mask_check_given(struct rig_device *device, const struct rig_unit_mask *mask,
			  uint64_t feature, const char *what);

/* 0 if @mask is zeroed, or is valid on a device that has @feature. */
static inline int unit_mask_check(struct rig_device *device, const struct rig_unit_mask *mask,
				  uint64_t feature, const char *what)
{
	if (!mask->words && !mask->word_count)
		return 0;
	return unit_mask_check_given(device, mask, feature, what);
}

/* Of a checked mask. A zeroed one allows every unit. */
static inline bool unit_mask_allows(const struct rig_unit_mask *mask, size_t unit)
{
	return !mask->words ||
	       (unit / 32 < mask->word_count && mask->words[unit / 32] >> unit % 32 & 1);
}

#endif
