// SPDX-License-Identifier: MIT
/*
 * The classes are from g_gpu_class_list.c, and the chips' numbers from ctrl2080mc.h. The limits of
 * an SM, and the way that blocks share them, are from the CUDA toolkit's cuda_occupancy.h.
 */
#include "nv/formats/chip.h"
#include "core/error.h"
#include "core/util.h"
#include "nv/formats/bank.h"
#include "nv/formats/qmd.h"

#define SM_PARTITIONS	    4
#define PARTITION_REGISTERS 16384
#define REGISTER_GRANULE    256 /* of a warp */
#define SHARED_GRANULE	    128

static const struct nv_chip ga100 = {
	.family = "GA100",
	.sm = 80,
	.channel_class = 0xc56f,
	.compute_class = 0xc6c0,
	.copy_class = 0xc6b5,
	.usermode_class = 0xc561,
	.qmd = &nv_qmd_ampere,
	.bank = &nv_bank_ampere,
	.max_warps = 64,
	.max_blocks = 32,
	.barriers = 64,
	.shared_kib = 164,
};

static const struct nv_chip ga10x = {
	.family = "GA10x",
	.sm = 86,
	.channel_class = 0xc56f,
	.compute_class = 0xc7c0,
	.copy_class = 0xc7b5,
	.usermode_class = 0xc561,
	.qmd = &nv_qmd_ampere,
	.bank = &nv_bank_ampere,
	.max_warps = 48,
	.max_blocks = 16,
	.barriers = 16,
	.shared_kib = 100,
};

static const struct nv_chip ad10x = {
	.family = "AD10x",
	.sm = 89,
	.channel_class = 0xc56f,
	.compute_class = 0xc9c0,
	.copy_class = 0xc7b5,
	.usermode_class = 0xc561,
	.qmd = &nv_qmd_ada,
	.bank = &nv_bank_ampere,
	.max_warps = 48,
	.max_blocks = 24,
	.barriers = 24,
	.shared_kib = 100,
};

static const struct nv_chip gh100 = {
	.family = "GH100",
	.sm = 90,
	.channel_class = 0xc86f,
	.compute_class = 0xcbc0,
	.copy_class = 0xc8b5,
	.usermode_class = 0xc661,
	.qmd = &nv_qmd_hopper,
	.bank = &nv_bank_hopper,
	.max_warps = 64,
	.max_blocks = 32,
	.barriers = 64,
	.shared_kib = 228,
};

static const struct nv_chip gb20x = {
	.family = "GB20x",
	.sm = 120,
	.channel_class = 0xc96f,
	.compute_class = 0xcec0,
	.copy_class = 0xcab5,
	.usermode_class = 0xc661,
	.qmd = &nv_qmd_blackwell,
	.bank = &nv_bank_blackwell,
	.max_warps = 48,
	.max_blocks = 24,
	.barriers = 24,
	.shared_kib = 100,
};

static const struct {
	uint8_t architecture, first, last;
	const struct nv_chip *chip;
} chips[] = {
	{ 0x17, 0, 0, &ga100 }, { 0x17, 2, 7, &ga10x }, { 0x18, 0, 0, &gh100 },
	{ 0x19, 2, 7, &ad10x }, { 0x1b, 2, 7, &gb20x },
};

int nv_chip_find(uint32_t architecture, uint32_t implementation, const struct nv_chip **chip)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		if (chips[i].architecture == architecture && chips[i].first <= implementation &&
		    implementation <= chips[i].last) {
			*chip = chips[i].chip;
			return 0;
		}
	}
	return error_set(
		-EOPNOTSUPP,
		"its chip, %#x%x, is not an A100, GA10x, AD10x, H100 or GB20x; use the CUDA path",
		architecture, implementation);
}

uint32_t nv_block_shared_bytes(uint32_t own_bytes)
{
	return align_up(own_bytes + NV_RESERVED_SHARED_BYTES, SHARED_GRANULE);
}

uint32_t nv_resident_warps(const struct nv_chip *chip, uint32_t registers)
{
	uint32_t of_warp =
		align_up((uint64_t)MAX(registers, 1) * NV_WARP_THREADS, REGISTER_GRANULE);

	return MIN(PARTITION_REGISTERS / of_warp * SM_PARTITIONS, chip->max_warps);
}

uint32_t nv_resident_blocks(const struct nv_chip *chip, const struct nv_block_needs *needs)
{
	uint32_t warps = (needs->threads + NV_WARP_THREADS - 1) / NV_WARP_THREADS;
	uint32_t blocks = MIN(needs->resident_warps / warps, chip->max_blocks);

	if (needs->barriers > 1)
		blocks = MIN(blocks, chip->barriers / needs->barriers);
	if (blocks * needs->shared_bytes > chip->shared_kib * 1024)
		blocks = chip->shared_kib * 1024 / needs->shared_bytes;
	return blocks;
}

uint32_t nv_shared_step_kib(const struct nv_chip *chip, uint32_t bytes)
{
	static const uint8_t steps[] = { 8, 16, 32, 64, 100, 132, 164, 196 };

	for (size_t i = 0; i < ARRAY_SIZE(steps) && steps[i] < chip->shared_kib; i++)
		if (KIB(steps[i]) >= bytes)
			return steps[i];
	return chip->shared_kib;
}
