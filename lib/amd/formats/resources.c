// SPDX-License-Identifier: MIT
/*
 * The descriptor's fields and their units are from LLVM's docs/AMDGPUUsage.rst, the limits from its
 * AMDGPUBaseInfo.cpp, the register files from Linux's amdkfd/kfd_queue.c, and the scratch ring from
 * ROCr's amd_aql_queue.cpp.
 */
#include "amd/formats/resources.h"
#include "amd/formats/object.h"
#include "core/util.h"

#define RSRC1_VGPRS(rsrc1) ((rsrc1) & 0x3f)
#define RSRC1_SGPRS(rsrc1) ((rsrc1) >> 6 & 0xf)
#define RSRC1_WGP_MODE	   (1u << 29)

#define GFX9_SGPRS_PER_SIMD 800
#define GFX9_SGPR_UNIT	    8
#define BARRIERS_PER_CU	    16

#define RING_WAVES_MAX	    0xfff
#define RING_WAVESIZE_SHIFT 12

uint32_t amd_kernel_vgprs(struct rig_amd_version target, const struct rig_amd_kernel *kernel)
{
	uint32_t unit = target.major == 9 || amd_kernel_lanes(kernel) == 32 ? 8 : 4;

	return (RSRC1_VGPRS(kernel->rsrc1) + 1) * unit;
}

static bool has_half_more_vgprs(struct rig_amd_version target)
{
	static const struct rig_amd_version targets[] = {
		{ 11, 0, 0 }, { 11, 0, 1 }, { 11, 5, 1 }, { 12, 0, 0 }, { 12, 0, 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		if (targets[i].major == target.major && targets[i].minor == target.minor &&
		    targets[i].stepping == target.stepping)
			return true;
	return false;
}

uint32_t amd_vgpr_bytes_per_cu(struct rig_amd_version target)
{
	if (target.major == 9)
		return KIB(512);
	return has_half_more_vgprs(target) ? KIB(384) : KIB(256);
}

uint32_t amd_lds_unit(struct rig_amd_version target)
{
	return target.major == 9 && target.minor == 5 ? 1280 : 512;
}

static uint32_t waves_per_simd(struct rig_amd_version target, struct amd_cu_shape cu,
			       const struct rig_amd_kernel *kernel)
{
	uint32_t lanes = amd_kernel_lanes(kernel);
	uint32_t file = amd_vgpr_bytes_per_cu(target) / cu.simds / lanes / sizeof(uint32_t);
	/* A SIMD hands out its vector registers in 64 parts. */
	uint32_t part = file / 64;
	uint32_t waves = file / (divide_up(amd_kernel_vgprs(target, kernel), part) * part);

	if (target.major == 9)
		waves = MIN(waves, GFX9_SGPRS_PER_SIMD / GFX9_SGPR_UNIT /
					   (RSRC1_SGPRS(kernel->rsrc1) + 1));
	return MIN(waves, cu.waves_per_simd);
}

uint32_t amd_groups_per_cu(struct rig_amd_version target, struct amd_cu_shape cu,
			   const struct rig_amd_kernel *kernel, uint32_t threads,
			   uint32_t lds_bytes)
{
	uint32_t cus = target.major > 9 && kernel->rsrc1 & RSRC1_WGP_MODE ? 2 : 1;
	uint32_t waves = divide_up(threads, amd_kernel_lanes(kernel)), unit = amd_lds_unit(target);
	uint32_t groups = cus * cu.simds * waves_per_simd(target, cu, kernel) / waves;

	if (waves > 1)
		groups = MIN(groups, cus * BARRIERS_PER_CU);
	if (lds_bytes)
		groups = MIN(groups, cus * cu.lds_bytes / (divide_up(lds_bytes, unit) * unit));
	/* One that needs both halves of a work-group processor still runs. */
	return groups / cus ?: groups;
}

static uint32_t scratch_unit(struct rig_amd_version target)
{
	return target.major >= 11 ? 256 : 1024;
}

uint64_t amd_scratch_wave_bytes(struct rig_amd_version target, uint32_t lane_bytes, uint32_t lanes)
{
	return align_up((uint64_t)lane_bytes * lanes, scratch_unit(target));
}

/* GFX9 counts the waves of a die, and later generations those of an engine. */
static uint32_t engines_counted(const struct rig_amd_gpu *gpu)
{
	return gpu->target.major == 9 ? gpu->engines_per_die : 1;
}

uint32_t amd_scratch_most_waves(const struct rig_amd_gpu *gpu)
{
	uint32_t waves = gpu->scratch_waves_per_cu * gpu->cus_per_die / gpu->engines_per_die;

	waves = MAX(waves, amd_scratch_fewest_waves(gpu));
	return MIN(waves, RING_WAVES_MAX / engines_counted(gpu));
}

uint32_t amd_scratch_fewest_waves(const struct rig_amd_gpu *gpu)
{
	return AMD_MAX_GROUP_THREADS / (gpu->target.major == 9 ? 64 : 32);
}

uint32_t amd_scratch_ring_size(const struct rig_amd_gpu *gpu, const struct amd_scratch *scratch)
{
	return scratch->engine_waves * engines_counted(gpu) |
	       scratch->wave_bytes / scratch_unit(gpu->target) << RING_WAVESIZE_SHIFT;
}
