/* SPDX-License-Identifier: MIT */
/* The AMDGCN processors, and what a code object's header says about the GPUs that run it. */
#ifndef RIG_AMD_PROCESSOR_H
#define RIG_AMD_PROCESSOR_H

#include <stdbool.h>

#include <rig/amd_abi.h>

#define AMD_HAS_XNACK	(1u << 0)
#define AMD_HAS_SRAMECC (1u << 1)
#define AMD_IS_GENERIC	(1u << 2)

struct amd_processor {
	const char *name;
	uint8_t machine;		/* EF_AMDGPU_MACH */
	struct rig_amd_version version; /* a generic's is that of its first member */
	uint8_t flags;
	uint8_t generic; /* the machine of the generic target that lists it, or 0 */
};

/* Each gives NULL if there is none. No version gives a generic. */
const struct amd_processor *amd_processor_by_version(struct rig_amd_version version);

uint32_t amd_processor_max_lds(const struct amd_processor *processor);
uint32_t amd_max_scratch_per_lane(struct rig_amd_version target);

struct amd_target {
	const struct amd_processor *processor;
	uint32_t object_version;
	uint32_t generic_version;
	enum rig_amd_mode xnack, sramecc;
};

/* Reads the ELF header alone. */
int amd_target_read(const void *data, size_t size, struct amd_target *target);

/* 0 if @gpu cannot run code for @target; else the higher, the closer the fit. */
unsigned int amd_target_fit(const struct amd_target *target, const struct rig_amd_gpu *gpu);

/* LLVM's target ID, such as "gfx90a:sramecc+:xnack-". */
struct amd_target_id {
	char text[48];
};

struct amd_target_id amd_target_id(const struct amd_target *target);
struct amd_target_id amd_gpu_target_id(const struct rig_amd_gpu *gpu);

#endif
