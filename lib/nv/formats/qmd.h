/* SPDX-License-Identifier: MIT */
/* The descriptor of a launch, which NVIDIA calls a QMD. It is written in three steps, in order. */
#ifndef RIG_NV_FORMATS_QMD_H
#define RIG_NV_FORMATS_QMD_H

#include <stdint.h>

#define NV_QMD_ALIGNMENT  256
#define NV_QMD_WORDS_MAX  96
#define NV_QMD_BANKS	  8
#define NV_QMD_MASK_WORDS 4

/* @bits bits from bit @low hold a value shifted right by @shift. No bits: this version lacks it. */
struct nv_qmd_field {
	uint16_t low;
	uint8_t bits, shift;
};

struct nv_qmd_format {
	uint32_t bytes, version;
	struct nv_qmd_field major_version, type, group, caches_globals, sass_version;
	struct nv_qmd_field no_call_limit, sampler_by_header, invalidates, membar;
	struct nv_qmd_field code, registers, barriers, local_bytes;
	struct nv_qmd_field prefetch_lower, prefetch_upper, prefetch_bytes;
	struct nv_qmd_field grid[3], block[3];
	struct nv_qmd_field shared_bytes, least_step, best_step, most_step;
	struct nv_qmd_field releases, release_size, release_membar, release_address, release_value;

	/* Of bank 0. A later bank's address and size are 64 bits on, and its flags as given. */
	struct nv_qmd_field bank_address, bank_bytes, bank_valid, bank_invalidate;
	uint32_t bank_valid_stride;

	/*
	 * The pieces of the mask of disabled TPCs, from its low end. None crosses one of its words.
	 */
	struct nv_qmd_field masks, mask_pieces[NV_QMD_MASK_WORDS];
};

extern const struct nv_qmd_format nv_qmd_ampere, nv_qmd_ada, nv_qmd_hopper, nv_qmd_blackwell;

/* Addresses are aligned to 256 bytes, but for a semaphore's. */
struct nv_qmd_kernel {
	uint64_t code_address, code_bytes;
	uint32_t registers, barriers;
	uint32_t local_bytes; /* of a thread; a multiple of 16 */
	uint32_t sm_version;  /* as the resource manager gives it */
	uint32_t most_shared_kib;
	struct {
		uint64_t address; /* bank 0's comes with each launch */
		uint32_t bytes;	  /* 0 if there is no such bank */
	} banks[NV_QMD_BANKS];
};

struct nv_qmd_launch {
	const uint32_t *grid, *block;
	uint32_t shared_bytes;
	uint32_t least_shared_kib, best_shared_kib;
	uint64_t bank_address;
	/* A 32-bit semaphore, written once the kernel's results are visible to the host. */
	uint64_t release_address;
	uint32_t release_value;
};

/* Writes all format->bytes bytes: the template of the kernel's launches. */
void nv_qmd_write_kernel(const struct nv_qmd_format *format, const struct nv_qmd_kernel *kernel,
			 uint32_t *qmd);

/* Completes a copy of the template. */
void nv_qmd_write_launch(const struct nv_qmd_format *format, const struct nv_qmd_launch *launch,
			 uint32_t *qmd);

/* Optional. Bit N of @disabled keeps the launch off TPC N. */
void nv_qmd_write_mask(const struct nv_qmd_format *format,
		       const uint32_t disabled[NV_QMD_MASK_WORDS], uint32_t *qmd);

/* How many TPCs a mask can tell apart. */
uint32_t nv_qmd_mask_bits(const struct nv_qmd_format *format);

#endif
