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

int pm4_prepare_kernel(struct rig_amd_version target, const struct rig_amd_kernel *kernel,
		       uint64_t image_address, bool has_trap_handler, struct pm4_kernel *prepared)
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
	if ((image_address + kernel->code_offset) % PM4_CODE_ALIGNMENT)
		return error_set(-ENOEXEC, "its code is not aligned to %d bytes",
				 PM4_CODE_ALIGNMENT);
	*prepared = (struct pm4_kernel){
		.code = image_address + kernel->code_offset,
		.properties = kernel->properties,
		.rsrc1 = kernel->rsrc1,
		.rsrc2 = kernel->rsrc2 & ~RSRC2_LDS,
		.rsrc3 = kernel->rsrc3,
		.lds_unit = amd_lds_unit(target),
	};
	/* Saving waves needs both, as in the Dispatch.cpp of ROCm's kfdtest. */
	if (target.major == 11)
		prepared->rsrc1 |= RSRC1_PRIV;
	if (target.major < 12 && has_trap_handler)
		prepared->rsrc2 |= RSRC2_TRAP_PRESENT;
	return 0;
}

static uint32_t *put_pair(uint32_t *word, uint64_t value)
{
	*word++ = value;
	*word++ = value >> 32;
	return word;
}

/* Preloaded arguments stay 0: such a kernel starts with code that loads them itself. */
static inline void set_user_sgprs(struct pm4 *pm4, const struct pm4_dispatch *dispatch)
{
	uint32_t properties = dispatch->kernel->properties;
	uint32_t count = RSRC2_USER_SGPRS(dispatch->kernel->rsrc2);
	uint32_t *word = &pm4->words[pm4->count], *end = word + 2 + count;

	if (!count)
		return;
	pm4->count += 2 + count;
	*word++ = PM4_HEADER(PM4_SET_SH_REG, 1 + count);
	*word++ = COMPUTE_USER_DATA_0;
	if (properties & RIG_AMD_PROPERTY_SGPR_DISPATCH_PTR)
		word = put_pair(word, dispatch->packet_address);
	if (properties & RIG_AMD_PROPERTY_SGPR_QUEUE_PTR)
		word = put_pair(word, dispatch->queue_address);
	if (properties & RIG_AMD_PROPERTY_SGPR_ARGS_PTR)
		word = put_pair(word, dispatch->packet->args);
	if (properties & RIG_AMD_PROPERTY_SGPR_DISPATCH_ID)
		word = put_pair(word, dispatch->id);
	if (properties & RIG_AMD_PROPERTY_SGPR_PRIVATE_BYTES)
		*word++ = align_up(dispatch->packet->private_bytes, sizeof(*word));
	if (word < end)
		memset(word, 0, (end - word) * sizeof(*word));
}

/* A cursor whose bound and offsets the compiler knows, so that each packet is only its stores. */
static inline struct pm4 unchecked(const struct pm4 *pm4)
{
	return (struct pm4){ .words = &pm4->words[pm4->count], .capacity = SIZE_MAX };
}

void pm4_set_scratch(struct pm4 *pm4, uint64_t address, uint32_t ring_size)
{
	struct pm4 fast = unchecked(pm4);

	address >>= ADDRESS_SHIFT;
	pm4_packet(&fast, PM4_SET_SH_REG, COMPUTE_DISPATCH_SCRATCH_BASE_LO, address, address >> 32);
	pm4_packet(&fast, PM4_SET_SH_REG, COMPUTE_TMPRING_SIZE, ring_size);
	pm4->count += fast.count;
}

void pm4_dispatch(struct pm4 *pm4, const struct pm4_dispatch *dispatch, unsigned int stale)
{
	const struct pm4_kernel *kernel = dispatch->kernel;
	const struct aql_dispatch *packet = dispatch->packet;
	uint64_t code = kernel->code >> ADDRESS_SHIFT;
	uint32_t lds = packet->shared_bytes ? (packet->shared_bytes - 1) / kernel->lds_unit + 1 : 0;
	struct pm4 fast;

	pm4_acquire(pm4, PM4_CACHE_L1 | stale);
	fast = unchecked(pm4);
	pm4_packet(&fast, PM4_SET_SH_REG, COMPUTE_START_X, 0, 0, 0, packet->block[0],
		   packet->block[1], packet->block[2]);
	pm4_packet(&fast, PM4_SET_SH_REG, COMPUTE_PGM_LO, code, code >> 32);
	pm4_packet(&fast, PM4_SET_SH_REG, COMPUTE_PGM_RSRC1, kernel->rsrc1,
		   kernel->rsrc2 | lds << RSRC2_LDS_SHIFT);
	pm4_packet(&fast, PM4_SET_SH_REG, pm4->registers->compute_pgm_rsrc3 - PM4_SH_START,
		   kernel->rsrc3);
	pm4_packet(&fast, PM4_SET_SH_REG, COMPUTE_RESOURCE_LIMITS, 0);
	pm4_packet(&fast, PM4_SET_SH_REG, COMPUTE_RESTART_X, 0, 0, 0);
	set_user_sgprs(&fast, dispatch);
	pm4_packet(&fast, PM4_DISPATCH_DIRECT, dispatch->grid[0], dispatch->grid[1],
		   dispatch->grid[2],
		   INITIATOR_ENABLE | INITIATOR_START_AT_000 |
			   (kernel->properties & RIG_AMD_PROPERTY_WAVE32 ? INITIATOR_WAVE32 : 0));
	pm4->count += fast.count;
	pm4_drain_aside(pm4);
}
