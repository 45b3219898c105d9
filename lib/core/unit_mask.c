// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "core/unit_mask.h"
#include "core/util.h"

#define WORDS_MAX 1024

int unit_mask_check_given(struct rig_device *device, const struct rig_unit_mask *mask,
			  uint64_t feature, const char *what)
{
	size_t used = mask->word_count, highest;
	int err = device_require(device, feature, what);

	if (err)
		return err;
	if (!mask->words)
		return error_set(-EINVAL, "%s has a count of words, but its words is NULL", what);
	if (used > WORDS_MAX)
		return error_set(-EINVAL, "%s has %zu words; the limit is %d", what, used,
				 WORDS_MAX);
	while (used && !mask->words[used - 1])
		used--;
	if (!used)
		return error_set(-EINVAL, "%s allows no unit, so nothing could run", what);
	highest = (used - 1) * 32 + log2_floor(mask->words[used - 1]);
	if (highest >= device->info.mask_units)
		return error_set(-EINVAL, "%s allows unit %zu, but %s has units 0 to %" PRIu64,
				 what, highest, device->gpu.info.name, device->info.mask_units - 1);
	return 0;
}
