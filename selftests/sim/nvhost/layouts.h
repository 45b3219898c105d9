/* SPDX-License-Identifier: MIT */
/* Where each version of the launch descriptor keeps its fields. */
#ifndef SIM_NVHOST_LAYOUTS_H
#define SIM_NVHOST_LAYOUTS_H

#include "nvhost/engines.h"

/* Bits @high to @low hold the value less its lowest @shift bits. One with no @high is absent. */
struct field {
	uint16_t high, low;
	uint8_t shift;
};

struct release_fields {
	struct field enable, size, membar, reduces, reduction, format, trap, wide;
	struct field address, payload;
};

struct layout {
	unsigned int version, bytes;
	struct field major, type, membar, invalidates[CACHES];
	struct field program, prefetch_low, prefetch_high, prefetch_bytes;
	struct field grid[3], block[3], registers, barriers;
	struct field shared, least_shared, target_shared, most_shared, local_low, local_high;
	struct field mask_valid, masks[8], ada_masks[2];
	/* Of bank 0. The flags of the next are @valid_step and @invalidate_step bits on. */
	struct field bank_valid, bank_invalidate, bank_prefetch, bank_address, bank_size;
	unsigned int valid_step, invalidate_step;
	struct release_fields releases[3];
	struct {
		struct field enable, action, prefetch, pointer;
	} dependents[2];
	/* Hints that change no result. Any other bit that is set is refused. */
	struct field ignored[16];
};

const struct layout *layout_of(const struct nvhost_chip *chip);

#endif
