/* SPDX-License-Identifier: MIT */
/* What a kernel takes of a compute unit: registers, LDS and scratch. */
#ifndef RIG_AMD_RESOURCES_H
#define RIG_AMD_RESOURCES_H

#include <rig/amd_abi.h>

#define AMD_MAX_LANES 64

static inline uint32_t amd_kernel_lanes(const struct rig_amd_kernel *kernel)
{
	return kernel->properties & RIG_AMD_PROPERTY_WAVE32 ? 32 : 64;
}

/* The vector registers that each lane is given. */
uint32_t amd_kernel_vgprs(struct rig_amd_version target, const struct rig_amd_kernel *kernel);

uint32_t amd_vgpr_bytes_per_cu(struct rig_amd_version target);

/* The unit of COMPUTE_PGM_RSRC2's LDS_SIZE, in bytes. */
uint32_t amd_lds_unit(struct rig_amd_version target);

struct amd_cu_shape {
	uint32_t simds, waves_per_simd, lds_bytes;
};

/* How many work-groups one compute unit holds. @lds_bytes is all that one of them has. */
uint32_t amd_groups_per_cu(struct rig_amd_version target, struct amd_cu_shape cu,
			   const struct rig_amd_kernel *kernel, uint32_t threads,
			   uint32_t lds_bytes);

/* Rounded up to the unit of COMPUTE_TMPRING_SIZE's WAVESIZE. */
uint64_t amd_scratch_wave_bytes(struct rig_amd_version target, uint32_t lane_bytes, uint32_t lanes);

/* A scratch buffer: each engine of each die has @engine_waves slots, which waves wait for. */
struct amd_scratch {
	uint64_t address;
	uint32_t wave_bytes;
	uint32_t engine_waves;
};

/* The most slots that are of use to an engine, and the fewest that hold any one work-group. */
uint32_t amd_scratch_most_waves(const struct rig_amd_gpu *gpu);
uint32_t amd_scratch_fewest_waves(const struct rig_amd_gpu *gpu);

static inline uint64_t amd_scratch_die_bytes(const struct rig_amd_gpu *gpu,
					     const struct amd_scratch *scratch)
{
	return (uint64_t)scratch->wave_bytes * scratch->engine_waves * gpu->engines_per_die;
}

/* COMPUTE_TMPRING_SIZE */
uint32_t amd_scratch_ring_size(const struct rig_amd_gpu *gpu, const struct amd_scratch *scratch);

#endif
