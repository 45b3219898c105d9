// SPDX-License-Identifier: MIT
/*
 * The fields are from classes/compute/ of NVIDIA's open-gpu-doc. An address there is two fields,
 * lower and upper, which are one here where they touch.
 */
#include <string.h>

#include "core/util.h"
#include "nv/formats/qmd.h"

#define MW(high, low)		     { (low), (high) - (low) + 1, 0 }
#define MW_SHIFTED(high, low, shift) { (low), (high) - (low) + 1, (shift) }

#define QMD_TYPE_GRID_CTA	    2
#define DEFAULT_GROUP		    0x3f
#define CWD_MEMBAR_L1_SYSMEMBAR	    1
#define RELEASE_ONE_WORD	    1
#define INVALIDATE_TEXTURE_AND_DATA 0xf /* headers, samplers, texels, and the shaders' data */
#define BANK_GRANULE		    256

/* QMDV03_00, of clc6c0qmd.h and clc9c0qmd.h. */
/* clang-format off */
#define VERSION_3_FIELDS \
	.bytes = 256, .version = 3, \
	.major_version = MW(583, 580), \
	.group = MW(133, 128), \
	.caches_globals = MW(134, 134), \
	.sass_version = MW(1663, 1656), \
	.no_call_limit = MW(378, 378), \
	.sampler_by_header = MW(382, 382), \
	.invalidates = MW(189, 186), \
	.membar = MW(369, 368), \
	.code = MW(1584, 1536), \
	.registers = MW(656, 648), \
	.barriers = MW(767, 763), \
	.local_bytes = MW(1623, 1600), \
	.prefetch_lower = MW_SHIFTED(287, 256, 8), \
	.prefetch_upper = MW_SHIFTED(1640, 1632, 40), \
	.prefetch_bytes = MW_SHIFTED(1649, 1641, 8), \
	.grid = { MW(415, 384), MW(431, 416), MW(463, 448) }, \
	.block = { MW(607, 592), MW(623, 608), MW(639, 624) }, \
	.shared_bytes = MW(561, 544), \
	.least_step = MW(567, 562), \
	.best_step = MW(662, 657), \
	.most_step = MW(574, 569), \
	.releases = MW(823, 823), \
	.release_size = MW(831, 830), \
	.release_membar = MW(819, 819), \
	.release_address = MW(807, 768), \
	.release_value = MW(863, 832), \
	.bank_address = MW(1072, 1024), \
	.bank_bytes = MW_SHIFTED(1087, 1075, 4), \
	.bank_valid = MW(640, 640), \
	.bank_invalidate = MW(1074, 1074), \
	.bank_valid_stride = 1
/* clang-format on */

const struct nv_qmd_format nv_qmd_ampere = {
	VERSION_3_FIELDS,
	.mask_pieces = { MW(703, 672), MW(735, 704) },
};

const struct nv_qmd_format nv_qmd_ada = {
	VERSION_3_FIELDS,
	.mask_pieces = { MW(703, 672), MW(735, 704), MW(377, 372), MW(380, 379) },
};

/* QMDV04_00, of clcbc0qmd.h. */
const struct nv_qmd_format nv_qmd_hopper = {
	.bytes = 384,
	.version = 4,
	.major_version = MW(583, 580),
	.type = MW(25, 23),
	.group = MW(21, 16),
	.sass_version = MW(543, 536),
	.no_call_limit = MW(568, 568),
	.sampler_by_header = MW(569, 569),
	.invalidates = MW(605, 602),
	.membar = MW(1137, 1136),
	.code = MW(1272, 1216),
	.registers = MW(1208, 1200),
	.barriers = MW(1215, 1211),
	.local_bytes = MW(567, 544),
	.prefetch_lower = MW_SHIFTED(1375, 1344, 8),
	.prefetch_upper = MW_SHIFTED(1392, 1376, 40),
	.prefetch_bytes = MW_SHIFTED(1401, 1393, 8),
	.grid = { MW(1055, 1024), MW(1071, 1056), MW(1103, 1088) },
	.block = { MW(1167, 1152), MW(1183, 1168), MW(1199, 1184) },
	.shared_bytes = MW(601, 584),
	.least_step = MW(613, 608),
	.best_step = MW(625, 620),
	.most_step = MW(619, 614),
	.releases = MW(320, 320),
	.release_size = MW(322, 321),
	.release_membar = MW(323, 323),
	.release_address = MW(696, 640),
	.release_value = MW(735, 704),
	.bank_address = MW_SHIFTED(1586, 1536, 6),
	.bank_bytes = MW_SHIFTED(1599, 1587, 4),
	.bank_valid = MW(416, 416),
	.bank_invalidate = MW(419, 419),
	.bank_valid_stride = 4,
	.masks = MW(31, 31),
	.mask_pieces = { MW(2463, 2432), MW(2495, 2464), MW(2527, 2496), MW(2559, 2528) },
};

/* QMDV05_00, of clcec0qmd.h. */
const struct nv_qmd_format nv_qmd_blackwell = {
	.bytes = 384,
	.version = 5,
	.major_version = MW(471, 468),
	.type = MW(153, 151),
	.group = MW(149, 144),
	.sass_version = MW(455, 448),
	.no_call_limit = MW(456, 456),
	.sampler_by_header = MW(457, 457),
	.invalidates = MW(475, 472),
	.membar = MW(625, 624),
	.code = MW_SHIFTED(1076, 1024, 4),
	.registers = MW(1136, 1128),
	.barriers = MW(1141, 1137),
	.local_bytes = MW_SHIFTED(1215, 1200, 4),
	.prefetch_lower = MW_SHIFTED(1919, 1888, 8),
	.prefetch_upper = MW_SHIFTED(1936, 1920, 40),
	.prefetch_bytes = MW_SHIFTED(1085, 1077, 8),
	.grid = { MW(1279, 1248), MW(1295, 1280), MW(1327, 1312) },
	.block = { MW(1103, 1088), MW(1119, 1104), MW(1127, 1120) },
	.shared_bytes = MW_SHIFTED(1162, 1152, 7),
	.least_step = MW(1168, 1163),
	.best_step = MW(1180, 1175),
	.most_step = MW(1174, 1169),
	.releases = MW(288, 288),
	.release_size = MW(290, 289),
	.release_membar = MW(291, 291),
	.release_address = MW(536, 480),
	.release_value = MW(575, 544),
	.bank_address = MW_SHIFTED(1394, 1344, 6),
	.bank_bytes = MW_SHIFTED(1407, 1395, 4),
	.bank_valid = MW(1856, 1856),
	.bank_invalidate = MW(1859, 1859),
	.bank_valid_stride = 4,
	.masks = MW(159, 159),
	.mask_pieces = { MW(2271, 2240), MW(2303, 2272), MW(2335, 2304), MW(2367, 2336) },
};

static inline uint64_t field_max(struct nv_qmd_field field)
{
	return (UINT64_C(1) << field.bits) - 1;
}

/* The field is still zero. One that spans two words starts at a word. */
static ALWAYS_INLINE void put(uint32_t *qmd, struct nv_qmd_field field, uint64_t value)
{
	uint64_t placed = (value >> field.shift & field_max(field)) << field.low % 32;

	qmd[field.low / 32] |= placed;
	if (field.bits > 32)
		qmd[field.low / 32 + 1] |= placed >> 32;
}

static struct nv_qmd_field moved(struct nv_qmd_field field, uint32_t bits)
{
	field.low += bits;
	return field;
}

static inline uint32_t step_code(uint32_t kib)
{
	return kib / 4 + 1;
}

static void write_banks(const struct nv_qmd_format *format, const struct nv_qmd_kernel *kernel,
			uint32_t *qmd)
{
	for (uint32_t i = 0; i < NV_QMD_BANKS; i++) {
		if (!kernel->banks[i].bytes)
			continue;
		put(qmd, moved(format->bank_valid, i * format->bank_valid_stride), 1);
		put(qmd, moved(format->bank_bytes, i * 64),
		    align_up(kernel->banks[i].bytes, BANK_GRANULE));
		if (i)
			put(qmd, moved(format->bank_address, i * 64), kernel->banks[i].address);
	}
	put(qmd, format->bank_invalidate, 1);
}

void nv_qmd_write_kernel(const struct nv_qmd_format *format, const struct nv_qmd_kernel *kernel,
			 uint32_t *qmd)
{
	uint64_t most_prefetch = field_max(format->prefetch_bytes) << format->prefetch_bytes.shift;

	memset(qmd, 0, format->bytes);
	put(qmd, format->major_version, format->version);
	put(qmd, format->type, QMD_TYPE_GRID_CTA);
	put(qmd, format->group, DEFAULT_GROUP);
	put(qmd, format->caches_globals, 1);
	put(qmd, format->sass_version,
	    (kernel->sm_version >> 4 & 0xf0) | (kernel->sm_version & 0xf));
	put(qmd, format->no_call_limit, 1);
	put(qmd, format->sampler_by_header, 1);
	put(qmd, format->invalidates, INVALIDATE_TEXTURE_AND_DATA);
	put(qmd, format->membar, CWD_MEMBAR_L1_SYSMEMBAR);
	put(qmd, format->releases, 1);
	put(qmd, format->release_size, RELEASE_ONE_WORD);
	put(qmd, format->release_membar, 1);

	put(qmd, format->code, kernel->code_address);
	put(qmd, format->prefetch_lower, kernel->code_address);
	put(qmd, format->prefetch_upper, kernel->code_address);
	put(qmd, format->prefetch_bytes, MIN(kernel->code_bytes, most_prefetch));
	put(qmd, format->registers, kernel->registers);
	put(qmd, format->barriers, kernel->barriers);
	put(qmd, format->local_bytes, kernel->local_bytes);
	put(qmd, format->most_step, step_code(kernel->most_shared_kib));
	write_banks(format, kernel, qmd);
}

static ALWAYS_INLINE void write_launch(const struct nv_qmd_format *format,
				       const struct nv_qmd_launch *launch, uint32_t *qmd)
{
#pragma GCC unroll 3
	for (int axis = 0; axis < 3; axis++) {
		put(qmd, format->grid[axis], launch->grid[axis]);
		put(qmd, format->block[axis], launch->block[axis]);
	}
	put(qmd, format->shared_bytes, launch->shared_bytes);
	put(qmd, format->least_step, step_code(launch->least_shared_kib));
	put(qmd, format->best_step, step_code(launch->best_shared_kib));
	put(qmd, format->bank_address, launch->bank_address);
	put(qmd, format->release_address, launch->release_address);
	put(qmd, format->release_value, launch->release_value);
}

/* Each version gets code of its own, in which the fields are constants. */
void nv_qmd_write_launch(const struct nv_qmd_format *format, const struct nv_qmd_launch *launch,
			 uint32_t *qmd)
{
	if (format == &nv_qmd_ampere)
		write_launch(&nv_qmd_ampere, launch, qmd);
	else if (format == &nv_qmd_ada)
		write_launch(&nv_qmd_ada, launch, qmd);
	else if (format == &nv_qmd_hopper)
		write_launch(&nv_qmd_hopper, launch, qmd);
	else if (format == &nv_qmd_blackwell)
		write_launch(&nv_qmd_blackwell, launch, qmd);
	else
		write_launch(format, launch, qmd);
}

void nv_qmd_write_mask(const struct nv_qmd_format *format,
		       const uint32_t disabled[NV_QMD_MASK_WORDS], uint32_t *qmd)
{
	uint32_t at = 0;

	put(qmd, format->masks, 1);
	for (size_t i = 0; i < NV_QMD_MASK_WORDS; i++) {
		put(qmd, format->mask_pieces[i], disabled[at / 32] >> at % 32);
		at += format->mask_pieces[i].bits;
	}
}

uint32_t nv_qmd_mask_bits(const struct nv_qmd_format *format)
{
	uint32_t bits = 0;

	for (size_t i = 0; i < NV_QMD_MASK_WORDS; i++)
		bits += format->mask_pieces[i].bits;
	return bits;
}
