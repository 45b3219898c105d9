/* SPDX-License-Identifier: MIT */
/* What each family of chips is like, as far as running kernels goes. */
#ifndef RIG_NV_FORMATS_CHIP_H
#define RIG_NV_FORMATS_CHIP_H

#include <stdint.h>

#define NV_WARP_THREADS	     32
#define NV_MAX_BLOCK_THREADS 1024
/* Every block has this much shared memory besides its own, for the system's use. */
#define NV_RESERVED_SHARED_BYTES 1024

struct nv_chip {
	const char *family; /* "GA10x" */
	uint32_t sm;
	uint32_t channel_class, compute_class, copy_class, usermode_class;
	const struct nv_qmd_format *qmd;
	const struct nv_bank_format *bank;

	/* Of one SM. */
	uint32_t max_warps, max_blocks, barriers, shared_kib;
};

/*
 * The two numbers are PMC_BOOT_42's: 0x17 and 6 for a GA106. Returns 0, or -EOPNOTSUPP for a chip
 * that the engine cannot drive.
 */
int nv_chip_find(uint32_t architecture, uint32_t implementation, const struct nv_chip **chip);

/* The shared memory that a block takes, given its static and dynamic bytes together. */
uint32_t nv_block_shared_bytes(uint32_t own_bytes);

/* The warps of a kernel that one SM has registers for. */
uint32_t nv_resident_warps(const struct nv_chip *chip, uint32_t registers);

struct nv_block_needs {
	uint32_t threads;
	uint32_t resident_warps; /* from nv_resident_warps() */
	uint32_t shared_bytes;	 /* from nv_block_shared_bytes() */
	uint32_t barriers;
};

uint32_t nv_resident_blocks(const struct nv_chip *chip, const struct nv_block_needs *needs);

/* An SM divides its L1 cache in steps. This is the least that gives @bytes of shared memory. */
uint32_t nv_shared_step_kib(const struct nv_chip *chip, uint32_t bytes);

#endif
