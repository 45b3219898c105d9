// SPDX-License-Identifier: MIT
/*
 * Compute-unit masks, numbered as in Linux's amdkfd/kfd_mqd_manager.c: consecutive units go round
 * the dies, then the engines, then the arrays. From GC 10 on they go in pairs.
 */
#include <string.h>

#include "amd/engine/device.h"
#include "core/unit_mask.h"

/* The part of an engine's register that each array has. */
#define ARRAY_BITS 16

static uint32_t units_per_step(const struct rig_amd_gpu *gpu)
{
	return gpu->gc.major >= 10 ? 2 : 1;
}

int amd_mask_read(const struct amd_facts *facts, const struct rig_unit_mask *mask,
		  uint32_t units[AMD_MASK_WORDS])
{
	const struct rig_amd_gpu *gpu = &facts->gpu;
	uint32_t step = units_per_step(gpu), dies_used = 0;

	memset(units, 0, AMD_MASK_WORDS * sizeof(*units));
	for (uint32_t unit = 0; unit < gpu->dies * gpu->cus_per_die; unit++) {
		if (!unit_mask_allows(mask, unit))
			continue;
		if (step == 2 && !unit_mask_allows(mask, unit ^ 1))
			return error_set(
				-EINVAL,
				"the mask allows unit %u but not %u; the two are one work-group processor, so allow both or neither",
				unit, unit ^ 1);
		units[unit / 32] |= 1u << unit % 32;
		dies_used |= 1u << unit / step % gpu->dies;
	}
	/* Work-groups are dealt to every die, so one with no unit would never finish. */
	if (dies_used != (1u << gpu->dies) - 1)
		return error_set(
			-EINVAL,
			"the mask allows no unit of die %d, and every die needs one; unit N is on die N %% %u",
			__builtin_ctz(~dies_used), gpu->dies);
	return 0;
}

void amd_mask_spread(const struct amd_facts *facts, const uint32_t *units, uint32_t die,
		     uint32_t engine_masks[RIG_AMD_MAX_ENGINES_PER_DIE])
{
	const struct rig_amd_gpu *gpu = &facts->gpu;
	const uint32_t *masks =
		&facts->wgp_masks[die * gpu->engines_per_die * RIG_AMD_MASKS_PER_ENGINE];
	uint32_t step = units_per_step(gpu), bits = (1u << step) - 1;
	uint32_t unit = die * step, count = gpu->dies * gpu->cus_per_die;

	memset(engine_masks, 0, RIG_AMD_MAX_ENGINES_PER_DIE * sizeof(*engine_masks));
	/* A register numbers an array's working units, whichever of them are fused off. */
	for (uint32_t cu = 0; cu < ARRAY_BITS; cu += step) {
		for (uint32_t i = 0; i < RIG_AMD_MASKS_PER_ENGINE * gpu->engines_per_die; i++) {
			uint32_t engine = i % gpu->engines_per_die,
				 array = i / gpu->engines_per_die;
			uint32_t mask = masks[engine * RIG_AMD_MASKS_PER_ENGINE + array];

			if (__builtin_popcount(mask) * step <= cu || unit >= count)
				continue;
			if (units[unit / 32] >> unit % 32 & bits)
				engine_masks[engine] |= bits << (cu + array * ARRAY_BITS);
			unit += step * gpu->dies;
		}
	}
}
