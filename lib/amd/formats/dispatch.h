/* SPDX-License-Identifier: MIT */
/* A dispatch in PM4: what an AQL queue's firmware would make of the kernel's descriptor. */
#ifndef RIG_AMD_DISPATCH_H
#define RIG_AMD_DISPATCH_H

#include "amd/formats/pm4.h"
#include "amd/formats/resources.h"

#define PM4_DISPATCH_MAX_WORDS 64
#define PM4_SCRATCH_WORDS      7
#define PM4_CODE_ALIGNMENT     256

/* A kernel's dispatch, encoded once, and the places in it that differ from one to the next. */
struct pm4_kernel {
	uint32_t words[PM4_DISPATCH_MAX_WORDS];
	uint32_t count;
	uint32_t block_at, rsrc2_at, grid_at;
	uint32_t packet_at, queue_at, args_at, id_at; /* user SGPRs; 0 if it does not ask for one */
	uint32_t lds_unit;
	const struct amd_registers *registers;
};

/* -ENOEXEC if the descriptor asks for what the target cannot give. */
int pm4_prepare_kernel(const struct rig_amd_gpu *gpu, const struct rig_amd_kernel *kernel,
		       uint64_t image_address, uint32_t private_bytes, bool has_trap_handler,
		       struct pm4_kernel *prepared);

/* Holds for later dispatches. */
void pm4_encode_scratch(uint32_t words[PM4_SCRATCH_WORDS], uint64_t address, uint32_t ring_size);

struct pm4_dispatch {
	const uint32_t *grid, *block;
	uint32_t shared_bytes;
	unsigned int stale; /* enum pm4_caches */
	uint64_t args_address;
	/* Only for a kernel that asks for them. */
	uint64_t packet_address, queue_address, id;
};

void pm4_patch_caches_and_lds(uint32_t *words, const struct pm4_kernel *kernel, unsigned int stale,
			      uint32_t shared_bytes);

static inline void pm4_patch_pair(uint32_t *words, uint32_t at, uint64_t value)
{
	if (at)
		memcpy(&words[at], &value, sizeof(value));
}

/*
 * Writes kernel->count words, which invalidate the L1 caches and the stale ones, set every register
 * but those of scratch, dispatch, and wait for the end.
 */
static ALWAYS_INLINE void pm4_dispatch(uint32_t *words, const struct pm4_kernel *kernel,
				       const struct pm4_dispatch *dispatch)
{
	memcpy(words, kernel->words, kernel->count * sizeof(*words));
	memcpy(&words[kernel->block_at], dispatch->block, 3 * sizeof(*words));
	memcpy(&words[kernel->grid_at], dispatch->grid, 3 * sizeof(*words));
	pm4_patch_pair(words, kernel->args_at, dispatch->args_address);
	if (kernel->packet_at | kernel->queue_at | kernel->id_at) {
		pm4_patch_pair(words, kernel->packet_at, dispatch->packet_address);
		pm4_patch_pair(words, kernel->queue_at, dispatch->queue_address);
		pm4_patch_pair(words, kernel->id_at, dispatch->id);
	}
	if (dispatch->stale | dispatch->shared_bytes)
		pm4_patch_caches_and_lds(words, kernel, dispatch->stale, dispatch->shared_bytes);
}

#endif
