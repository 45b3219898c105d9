// SPDX-License-Identifier: MIT
/*
 * Registers are from Linux's gc_*_{offset,sh_mask}.h, where they have the same address in GC 9.4.3,
 * 11 and 12. User SGPRs are as in "Initial Kernel Execution State" of LLVM's docs/AMDGPUUsage.rst.
 */
#include "amd/formats/dispatch.h"
#include "core/error.h"

/* Counted from PM4_SH_START. */
enum {
	COMPUTE_START_X = 0x204, /* to Z, then COMPUTE_NUM_THREAD_X to Z */
	COMPUTE_PGM_LO = 0x20c,
	COMPUTE_DISPATCH_SCRATCH_BASE_LO = 0x210,
	COMPUTE_PGM_RSRC1 = 0x212,
	COMPUTE_RESOURCE_LIMITS = 0x215,
	COMPUTE_TMPRING_SIZE = 0x218,
	COMPUTE_RESTART_X = 0x21b,
	COMPUTE_USER_DATA_0 = 0x240,
};

#define USER_SGPRS_MAX 16
#define ADDRESS_SHIFT  8

#define RSRC1_PRIV		(1u << 20)
#define RSRC2_USER_SGPRS(rsrc2) ((rsrc2) >> 1 & 0x1f)
#define RSRC2_TRAP_PRESENT	(1u << 6)
#define RSRC2_LDS_SHIFT		15
#define RSRC2_LDS		(0x1ffu << RSRC2_LDS_SHIFT)

#define INITIATOR_ENABLE       (1u << 0)
#define INITIATOR_START_AT_000 (1u << 2)
#define INITIATOR_WAVE32       (1u << 15)

static uint32_t count_asked_sgprs(uint32_t properties)
{
	const uint32_t pairs = RIG_AMD_PROPERTY_SGPR_DISPATCH_PTR |
			       RIG_AMD_PROPERTY_SGPR_QUEUE_PTR | RIG_AMD_PROPERTY_SGPR_ARGS_PTR |
			       RIG_AMD_PROPERTY_SGPR_DISPATCH_ID;

	return 2 * __builtin_popcount(properties & pairs) +
	       !!(properties & RIG_AMD_PROPERTY_SGPR_PRIVATE_BYTES);
}

static int check_descriptor(struct rig_amd_version target, const struct rig_amd_kernel *kernel,
			    uint64_t code)
{
	if (kernel->properties &
	    (RIG_AMD_PROPERTY_SGPR_SCRATCH_BUFFER | RIG_AMD_PROPERTY_SGPR_FLAT_SCRATCH))
		return error_set(-ENOEXEC,
				 "it asks for scratch in SGPRs, as only older GPUs give it");
	if (RSRC2_USER_SGPRS(kernel->rsrc2) > USER_SGPRS_MAX)
		return error_set(-ENOEXEC, "it asks for %u user SGPRs; the limit is %d",
				 RSRC2_USER_SGPRS(kernel->rsrc2), USER_SGPRS_MAX);
	if (count_asked_sgprs(kernel->properties) > RSRC2_USER_SGPRS(kernel->rsrc2))
		return error_set(-ENOEXEC, "it asks for values that take %u user SGPRs, and has %u",
				 count_asked_sgprs(kernel->properties),
				 RSRC2_USER_SGPRS(kernel->rsrc2));
	if (target.major == 9 && amd_kernel_lanes(kernel) != AMD_MAX_LANES)
		return error_set(-ENOEXEC, "it asks for waves of 32 lanes, which GFX9 lacks");
	if (code % PM4_CODE_ALIGNMENT)
		return error_set(-ENOEXEC, "its code is not aligned to %d bytes",
				 PM4_CODE_ALIGNMENT);
	return 0;
}

/* Preloaded arguments stay 0: such a kernel starts with code that loads them itself. */
static void place_user_sgprs(struct pm4 *pm4, const struct rig_amd_kernel *kernel,
			     uint32_t private_bytes, struct pm4_kernel *prepared)
{
	const struct {
		uint32_t property, *at;
	} pairs[] = {
		{ RIG_AMD_PROPERTY_SGPR_DISPATCH_PTR, &prepared->packet_at },
		{ RIG_AMD_PROPERTY_SGPR_QUEUE_PTR, &prepared->queue_at },
		{ RIG_AMD_PROPERTY_SGPR_ARGS_PTR, &prepared->args_at },
		{ RIG_AMD_PROPERTY_SGPR_DISPATCH_ID, &prepared->id_at },
	};
	const uint32_t body[1 + USER_SGPRS_MAX] = { COMPUTE_USER_DATA_0 };
	uint32_t count = RSRC2_USER_SGPRS(kernel->rsrc2), at;

	if (!count)
		return;
	pm4_put(pm4, PM4_SET_SH_REG, body, 1 + count);
	at = pm4->count - count;
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		if (kernel->properties & pairs[i].property) {
			*pairs[i].at = at;
			at += 2;
		}
	}
	if (kernel->properties & RIG_AMD_PROPERTY_SGPR_PRIVATE_BYTES)
		pm4->words[at] = align_up(private_bytes, sizeof(uint32_t));
}

int pm4_prepare_kernel(const struct rig_amd_gpu *gpu, const struct rig_amd_kernel *kernel,
		       uint64_t image_address, uint32_t private_bytes, bool has_trap_handler,
		       struct pm4_kernel *prepared)
{
	uint32_t rsrc1 = kernel->rsrc1, rsrc2 = kernel->rsrc2 & ~RSRC2_LDS;
	uint64_t code = image_address + kernel->code_offset;
	struct pm4 pm4;
	int err = check_descriptor(gpu->target, kernel, code) ?:
			  pm4_begin(&pm4, gpu, prepared->words, PM4_DISPATCH_MAX_WORDS);

	if (err)
		return err;
	*prepared = (struct pm4_kernel){ .lds_unit = amd_lds_unit(gpu->target),
					 .registers = pm4.registers };
	/* Saving waves needs both, as in the Dispatch.cpp of ROCm's kfdtest. */
	if (gpu->target.major == 11)
		rsrc1 |= RSRC1_PRIV;
	if (gpu->target.major < 12 && has_trap_handler)
		rsrc2 |= RSRC2_TRAP_PRESENT;
	code >>= ADDRESS_SHIFT;

	pm4_acquire(&pm4, PM4_CACHE_L1);
	pm4_packet(&pm4, PM4_SET_SH_REG, COMPUTE_START_X, 0, 0, 0, 0, 0, 0);
	prepared->block_at = pm4.count - 3;
	pm4_packet(&pm4, PM4_SET_SH_REG, COMPUTE_PGM_LO, code, code >> 32);
	pm4_packet(&pm4, PM4_SET_SH_REG, COMPUTE_PGM_RSRC1, rsrc1, rsrc2);
	prepared->rsrc2_at = pm4.count - 1;
	pm4_set(&pm4, pm4.registers->compute_pgm_rsrc3, kernel->rsrc3);
	pm4_packet(&pm4, PM4_SET_SH_REG, COMPUTE_RESOURCE_LIMITS, 0);
	pm4_packet(&pm4, PM4_SET_SH_REG, COMPUTE_RESTART_X, 0, 0, 0);
	place_user_sgprs(&pm4, kernel, private_bytes, prepared);
	pm4_packet(&pm4, PM4_DISPATCH_DIRECT, 0, 0, 0,
		   INITIATOR_ENABLE | INITIATOR_START_AT_000 |
			   (kernel->properties & RIG_AMD_PROPERTY_WAVE32 ? INITIATOR_WAVE32 : 0));
	prepared->grid_at = pm4.count - 4;
	pm4_drain_aside(&pm4);
	prepared->count = pm4.count;
	return 0;
}

void pm4_encode_scratch(uint32_t words[PM4_SCRATCH_WORDS], uint64_t address, uint32_t ring_size)
{
	struct pm4 pm4 = { .words = words, .capacity = PM4_SCRATCH_WORDS };

	address >>= ADDRESS_SHIFT;
	pm4_packet(&pm4, PM4_SET_SH_REG, COMPUTE_DISPATCH_SCRATCH_BASE_LO, address, address >> 32);
	pm4_packet(&pm4, PM4_SET_SH_REG, COMPUTE_TMPRING_SIZE, ring_size);
}

/* The first packet has the same length whichever caches it names. */
void pm4_patch_caches_and_lds(uint32_t *words, const struct pm4_kernel *kernel, unsigned int stale,
			      uint32_t shared_bytes)
{
	struct pm4 pm4 = { .registers = kernel->registers,
			   .words = words,
			   .capacity = kernel->count };
	uint32_t lds = shared_bytes ? (shared_bytes - 1) / kernel->lds_unit + 1 : 0;

	if (stale)
		pm4_acquire(&pm4, PM4_CACHE_L1 | stale);
	words[kernel->rsrc2_at] = kernel->words[kernel->rsrc2_at] | lds << RSRC2_LDS_SHIFT;
}
