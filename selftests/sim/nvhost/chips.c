// SPDX-License-Identifier: MIT
/* Classes are from each chip's list in the open kernel modules' g_gpu_class_list.c. */
#include "nvhost/engines.h"

static const struct nvhost_chip chips[] = {
	{
		.name = "ga100",
		.sm = 80,
		.channel_class = 0xc56f,
		.compute_class = 0xc6c0,
		.copy_class = 0xc6b5,
		.usermode_class = 0xc561,
		.gpcs = 8,
		.tpcs_per_gpc = 8,
		.tpc_masks = { 0xff, 0xfe, 0xff, 0xfe, 0xff, 0xff, 0, 0xff },
		.warps_per_sm = 64,
		.shared_kib = 164,
		.chipset = 0x170,
		.sm_version = 0x802,
		.copy_engines = 10,
		.l2_kib = 40960,
		.bus_bits = 5120,
		.first_release = 535,
	},
	{
		.name = "gh100",
		.sm = 90,
		.channel_class = 0xc86f,
		.compute_class = 0xcbc0,
		.copy_class = 0xc8b5,
		.usermode_class = 0xc661,
		.gpcs = 8,
		.tpcs_per_gpc = 9,
		.tpc_masks = { 0x1ff, 0xff, 0x1fe, 0x1ef, 0x1fd, 0x17f, 0x1f7, 0x1ff },
		.warps_per_sm = 64,
		.shared_kib = 228,
		.chipset = 0x180,
		.sm_version = 0x900,
		.copy_engines = 10,
		.l2_kib = 51200,
		.bus_bits = 5120,
		.first_release = 535,
	},
	{
		.name = "ga106",
		.sm = 86,
		.channel_class = 0xc56f,
		.compute_class = 0xc7c0,
		.copy_class = 0xc7b5,
		.usermode_class = 0xc561,
		.gpcs = 3,
		.tpcs_per_gpc = 5,
		.tpc_masks = { 0xf, 0x1f, 0x1f },
		.warps_per_sm = 48,
		.shared_kib = 100,
		.chipset = 0x176,
		.sm_version = 0x806,
		.copy_engines = 5,
		.l2_kib = 2304,
		.bus_bits = 192,
		.first_release = 535,
	},
	{
		.name = "ad102",
		.sm = 89,
		.channel_class = 0xc56f,
		.compute_class = 0xc9c0,
		.copy_class = 0xc7b5,
		.usermode_class = 0xc561,
		.gpcs = 12,
		.tpcs_per_gpc = 6,
		.tpc_masks = { 0x3e, 0x3f, 0, 0x3f, 0x3f, 0x3f, 0x3f, 0x3f, 0x3f, 0x1f, 0x3f,
			       0x3f },
		.warps_per_sm = 48,
		.shared_kib = 100,
		.chipset = 0x192,
		.sm_version = 0x809,
		.copy_engines = 5,
		.l2_kib = 73728,
		.bus_bits = 384,
		.first_release = 535,
	},
	{
		.name = "gb202",
		.sm = 120,
		.channel_class = 0xca6f,
		.compute_class = 0xcec0,
		.copy_class = 0xcab5,
		.usermode_class = 0xc761,
		.gpcs = 12,
		.tpcs_per_gpc = 8,
		.tpc_masks = { 0xfe, 0xff, 0xef, 0xff, 0xff, 0, 0xff, 0xff, 0xff, 0xff, 0xff,
			       0x7f },
		.warps_per_sm = 48,
		.shared_kib = 100,
		.chipset = 0x1b2,
		.sm_version = 0xa04,
		.copy_engines = 6,
		.l2_kib = 98304,
		.bus_bits = 512,
		.first_release = 570,
		.token_enable = 1u << 30,
	},
};

const struct nvhost_chip *nvhost_find_chip(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++)
		if (!strcmp(chips[i].name, name))
			return &chips[i];
	return NULL;
}

unsigned int nvhost_tpcs(const struct nvhost_chip *chip)
{
	unsigned int count = 0;

	for (unsigned int gpc = 0; gpc < chip->gpcs; gpc++)
		count += __builtin_popcount(chip->tpc_masks[gpc]);
	return count;
}
