// SPDX-License-Identifier: MIT
/* From open-gpu-doc's clc6c0qmd.h and clc9c0qmd.h (V03_00), clcbc0qmd.h and clcec0qmd.h. */
#include "nvhost/layouts.h"

/* clang-format off */
#define MW(first, last)		   { .high = (first), .low = (last) }
#define BIT(n)			   MW(n, n)
#define SHIFTED(first, last, by)   { .high = (first), .low = (last), .shift = (by) }
#define WORD(n)			   MW((n) + 31, n)
#define MASKS(n)							\
	{ WORD(n), WORD((n) + 32), WORD((n) + 64), WORD((n) + 96),	\
	  WORD((n) + 128), WORD((n) + 160), WORD((n) + 192), WORD((n) + 224) }

#define RELEASE_3(n) {							\
	.address = MW((n) + 39, n), .membar = BIT((n) + 51),		\
	.reduction = MW((n) + 54, (n) + 52), .enable = BIT((n) + 55),	\
	.format = MW((n) + 57, (n) + 56), .reduces = BIT((n) + 58),	\
	.trap = MW((n) + 60, (n) + 59), .wide = BIT((n) + 61),		\
	.size = MW((n) + 63, (n) + 62), .payload = MW((n) + 127, (n) + 64) }

#define RELEASE_4(flags, n) {							\
	.enable = BIT(flags), .size = MW((flags) + 2, (flags) + 1),		\
	.membar = BIT((flags) + 3), .reduces = BIT((flags) + 4),		\
	.reduction = MW((flags) + 7, (flags) + 5),				\
	.format = MW((flags) + 9, (flags) + 8),					\
	.trap = MW((flags) + 11, (flags) + 10), .wide = BIT((flags) + 12),	\
	.address = MW((n) + 56, n), .payload = MW((n) + 127, (n) + 64) }

#define DEPENDENT(flags) \
	.enable = BIT(flags), .action = MW((flags) + 3, (flags) + 1), .prefetch = BIT((flags) + 4)

static const struct layout version_3 = {
	.version = 3, .bytes = 256,
	.major = MW(583, 580),
	.membar = MW(369, 368),
	.invalidates = { BIT(190), BIT(191), BIT(189) },
	.program = MW(1584, 1536),
	.prefetch_low = SHIFTED(287, 256, 8),
	.prefetch_high = SHIFTED(1640, 1632, 40),
	.prefetch_bytes = SHIFTED(1649, 1641, 8),
	.grid = { MW(415, 384), MW(431, 416), MW(463, 448) },
	.block = { MW(607, 592), MW(623, 608), MW(639, 624) },
	.registers = MW(656, 648),
	.barriers = MW(767, 763),
	.shared = MW(561, 544),
	.least_shared = MW(567, 562), .target_shared = MW(662, 657), .most_shared = MW(574, 569),
	.local_low = MW(759, 736), .local_high = MW(1623, 1600),
	.masks = { WORD(672), WORD(704) },
	.ada_masks = { MW(377, 372), SHIFTED(380, 379, 6) },
	.bank_valid = BIT(640), .valid_step = 1,
	.bank_invalidate = BIT(1074), .bank_prefetch = BIT(1073), .invalidate_step = 64,
	.bank_address = MW(1072, 1024),
	.bank_size = SHIFTED(1087, 1075, 4),
	.releases = { RELEASE_3(768), RELEASE_3(896), RELEASE_3(1664) },
	/* The second has no pointer in this version. */
	.dependents = { { DEPENDENT(512), .pointer = SHIFTED(511, 480, 8) } },
	.ignored = {
		MW(134, 128),	/* group, global caching */
		BIT(137),	/* to the head of the group */
		MW(188, 185),	/* eviction, texture caches */
		BIT(370),	/* blocks in sequence */
		BIT(378),	/* call limit */
		BIT(382),	/* sampler index */
		MW(671, 664),	/* free slots */
		MW(1651, 1650),	/* when to prefetch */
		MW(1663, 1656),	/* SASS version */
		MW(2047, 1984),	/* debug id */
	},
};

static const struct layout version_4 = {
	.version = 4, .bytes = 384,
	.major = MW(583, 580),
	.type = MW(25, 23),
	.membar = MW(1137, 1136),
	.invalidates = { BIT(606), BIT(607), BIT(605) },
	.program = MW(1272, 1216),
	.prefetch_low = SHIFTED(1375, 1344, 8),
	.prefetch_high = SHIFTED(1392, 1376, 40),
	.prefetch_bytes = SHIFTED(1401, 1393, 8),
	.grid = { MW(1055, 1024), MW(1071, 1056), MW(1103, 1088) },
	.block = { MW(1167, 1152), MW(1183, 1168), MW(1199, 1184) },
	.registers = MW(1208, 1200),
	.barriers = MW(1215, 1211),
	.shared = MW(601, 584),
	.least_shared = MW(613, 608), .target_shared = MW(625, 620), .most_shared = MW(619, 614),
	.local_low = MW(535, 512), .local_high = MW(567, 544),
	.mask_valid = BIT(31), .masks = MASKS(2432),
	.bank_valid = BIT(416), .valid_step = 4,
	.bank_invalidate = BIT(419), .bank_prefetch = MW(418, 417), .invalidate_step = 4,
	.bank_address = SHIFTED(1586, 1536, 6),
	.bank_size = SHIFTED(1599, 1587, 4),
	.releases = { RELEASE_4(320, 640), RELEASE_4(336, 768), RELEASE_4(352, 896) },
	.dependents = { { DEPENDENT(368), .pointer = SHIFTED(479, 448, 8) },
			{ DEPENDENT(373), .pointer = SHIFTED(511, 480, 8) } },
	.ignored = {
		MW(22, 16),	/* group */
		BIT(379),	/* eviction */
		MW(415, 384),	/* correlation id */
		MW(543, 536),	/* SASS version */
		MW(575, 568),	/* call limit, sampler index, size of the banks' prefetch */
		MW(604, 602),	/* texture caches */
		BIT(1138),	/* blocks in sequence */
		MW(1147, 1140),	/* free slots */
		MW(1327, 1280),	/* occupancy */
		MW(1403, 1402),	/* when to prefetch */
		MW(2431, 2368),	/* debug id */
	},
};

static const struct layout version_5 = {
	.version = 5, .bytes = 384,
	.major = MW(471, 468),
	.type = MW(153, 151),
	.membar = MW(625, 624),
	.invalidates = { BIT(476), BIT(477), BIT(475) },
	.program = SHIFTED(1076, 1024, 4),
	.prefetch_low = SHIFTED(1919, 1888, 8),
	.prefetch_high = SHIFTED(1936, 1920, 40),
	.prefetch_bytes = SHIFTED(1085, 1077, 8),
	.grid = { MW(1279, 1248), MW(1295, 1280), MW(1327, 1312) },
	.block = { MW(1103, 1088), MW(1119, 1104), MW(1127, 1120) },
	.registers = MW(1136, 1128),
	.barriers = MW(1141, 1137),
	.shared = SHIFTED(1162, 1152, 7),
	.least_shared = MW(1168, 1163), .target_shared = MW(1180, 1175),
	.most_shared = MW(1174, 1169),
	.local_low = SHIFTED(1199, 1184, 4), .local_high = SHIFTED(1215, 1200, 4),
	.mask_valid = BIT(159), .masks = MASKS(2240),
	.bank_valid = BIT(1856), .valid_step = 4,
	.bank_invalidate = BIT(1859), .bank_prefetch = MW(1858, 1857), .invalidate_step = 4,
	.bank_address = SHIFTED(1394, 1344, 6),
	.bank_size = SHIFTED(1407, 1395, 4),
	.releases = { RELEASE_4(288, 480), RELEASE_4(304, 768), RELEASE_4(320, 896) },
	.dependents = { { DEPENDENT(336), .pointer = SHIFTED(415, 384, 8) },
			{ DEPENDENT(344), .pointer = SHIFTED(447, 416, 8) } },
	.ignored = {
		MW(150, 144),	/* group */
		BIT(342),	/* eviction */
		MW(383, 352),	/* correlation id */
		MW(463, 448),	/* SASS version, call limit, sampler index, banks' prefetch */
		MW(474, 472),	/* texture caches */
		MW(635, 628),	/* free slots */
		MW(729, 714),	/* occupancy */
		MW(767, 736),	/* occupancy */
		MW(1087, 1086),	/* when to prefetch */
		MW(1147, 1142),	/* size of the instruction cache's prefetch */
		MW(2239, 2176),	/* debug id */
	},
};
/* clang-format on */

const struct layout *layout_of(const struct nvhost_chip *chip)
{
	return chip->sm < 90 ? &version_3 : chip->sm < 100 ? &version_4 : &version_5;
}
