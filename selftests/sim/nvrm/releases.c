// SPDX-License-Identifier: MIT
/*
 * Sizes by release, as each tag's headers give them, from 535.43.02 to 595.45.04. The rows of 610
 * are from the bindings that tinygrad generated from 610.43.03.
 */
#include "nvrm/manager.h"

#define UPDATE(minor, patch) ((minor) * 1000 + (patch))

/* Each row holds from its version on, until a later row of the same parameters. */
static const struct {
	enum nvrm_sized which;
	unsigned int release, update, bytes;
} sizes[] = {
	{ NVRM_CLIENT_PARAMS, 0, 0, 108 },
	{ NVRM_CLIENT_PARAMS, 570, 0, 120 },
	{ NVRM_VASPACE_PARAMS, 0, 0, 48 },
	{ NVRM_VASPACE_PARAMS, 580, 0, 56 },
	{ NVRM_CHANNEL_PARAMS, 0, 0, 304 },
	{ NVRM_CHANNEL_PARAMS, 535, UPDATE(43, 8), 360 },
	{ NVRM_CHANNEL_PARAMS, 535, UPDATE(54, 3), 304 },
	{ NVRM_CHANNEL_PARAMS, 535, UPDATE(86, 5), 360 },
	{ NVRM_CHANNEL_PARAMS, 570, 0, 368 },
	{ NVRM_CHANNEL_PARAMS, 610, 0, 376 },
	{ NVRM_MEMORY_PARAMS, 0, 0, 120 },
	{ NVRM_MEMORY_PARAMS, 545, 0, 128 },
	{ NVRM_BUILD_VERSION_PARAMS, 0, 0, 776 },
	{ NVRM_BUILD_VERSION_PARAMS, 560, 0, 1032 },
	{ NVRM_PROBED_IDS_PARAMS, 0, 0, 256 },
	{ NVRM_PROBED_IDS_PARAMS, 580, 0, 384 },
	{ NVRM_CLASS_LIST_PARAMS, 0, 0, 644 },
	{ NVRM_CLASS_LIST_PARAMS, 550, 0, 700 },
	{ NVRM_CLASS_LIST_PARAMS, 555, 0, 404 },
	{ NVRM_CLASS_LIST_PARAMS, 580, 0, 804 },
	{ NVRM_NAME_PARAMS, 0, 0, 132 },
	{ NVRM_NAME_PARAMS, 595, 0, 68 },
	{ NVRM_ENGINES_PARAMS, 0, 0, 252 },
	{ NVRM_ENGINES_PARAMS, 545, 0, 256 },
	{ NVRM_ENGINES_PARAMS, 550, 0, 260 },
	{ NVRM_ENGINES_PARAMS, 560, 0, 340 },
	{ NVRM_GRAPHICS_INFO_PARAMS, 0, 0, 448 },
	{ NVRM_GRAPHICS_INFO_PARAMS, 545, 0, 472 },
	{ NVRM_GRAPHICS_INFO_PARAMS, 570, 0, 488 },
	{ NVRM_GRAPHICS_INFO_PARAMS, 590, 0, 496 },
	{ NVRM_MEMORY_INFO_PARAMS, 0, 0, 436 },
	{ NVRM_MEMORY_INFO_PARAMS, 545, 0, 444 },
	{ NVRM_MEMORY_INFO_PARAMS, 560, 0, 460 },
	{ NVRM_MEMORY_INFO_PARAMS, 580, 0, 1028 },
	{ NVRM_SCHEDULE_PARAMS, 0, 0, 2 },
	{ NVRM_SCHEDULE_PARAMS, 575, 0, 3 },
	{ NVRM_MAP_DMA_PARAMS, 0, 0, 56 },
	{ NVRM_MAP_DMA_PARAMS, 580, 0, 64 },
	{ NVRM_UNMAP_DMA_PARAMS, 0, 0, 40 },
	{ NVRM_UNMAP_DMA_PARAMS, 550, 0, 48 },
	{ NVRM_UVM_MAP_PARAMS, 0, 0, 1200 },
	{ NVRM_UVM_MAP_PARAMS, 550, UPDATE(40, 53), 9264 },
	{ NVRM_UVM_FREE_PARAMS, 0, 0, 24 },
	{ NVRM_UVM_FREE_PARAMS, 590, 0, 16 },
	{ NVRM_UVM_UNREGISTER_CHANNEL_PARAMS, 0, 0, 28 },
	{ NVRM_UVM_UNREGISTER_CHANNEL_PARAMS, 590, 0, 12 },
};

uint32_t nvrm_size(const struct nvrm *rm, uint32_t size)
{
	unsigned int release = rm->config.release, update = rm->config.update ?: ~0u;
	uint32_t bytes = size;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		if (sizes[i].which == size &&
		    (release > sizes[i].release ||
		     (release == sizes[i].release && update >= sizes[i].update)))
			bytes = sizes[i].bytes;
	return bytes;
}
