// SPDX-License-Identifier: MIT
/* Which compute units work: get_cu_info() of gfx_v9_4_3.c, gfx_v11_0.c and gfx_v12_0.c. */
#include "amd/pci/internal.h"

#define GFX_INDEX	    REG(GRBM_GFX_INDEX, 1, 0x2200)
#define INDEX_ALL_INSTANCES (1u << 30)
#define INDEX_EVERYTHING    (7u << 29)

/* gfx9 only */
#define CPC_DEBUG	     REG(CP_CPC_DEBUG, 0, 0x1081)
#define NO_HARVEST_BALANCING 0x5000 /* of relaunches and of dispatches */

static uint32_t read_disabled(const struct block *gc, struct reg fuses, struct reg user)
{
	uint32_t disabled;

	if (!fuses.name)
		return 0;
	disabled = amd_reg_read(gc, fuses);
	return disabled | amd_reg_read(gc, user);
}

/* Fills in one die's masks, and gives its compute units. */
static uint32_t count_die(const struct block *gc, uint32_t *masks)
{
	const struct gc_gen *gen = gc->card->chip.gc;
	const struct amd_facts *facts = &gc->card->base.facts;
	uint32_t arrays_off = read_disabled(gc, gen->array_fuses, gen->array_user) >> 8;
	uint32_t built = (1u << facts->gpu.cus_per_array / gen->cus_per_fuse) - 1, fuses = 0;
	bool is_symmetric = true;

	for (uint32_t i = 0; i < facts->gpu.engines_per_die * facts->arrays_per_engine; i++) {
		uint32_t engine = i / facts->arrays_per_engine,
			 array = i % facts->arrays_per_engine;
		uint32_t *mask = &masks[engine * RIG_AMD_MASKS_PER_ENGINE + array];

		if (arrays_off >> i & 1)
			continue;
		amd_reg_write(gc, GFX_INDEX, INDEX_ALL_INSTANCES | engine << 16 | array << 8);
		*mask = built & ~(read_disabled(gc, gen->cu_fuses, gen->cu_user) >> 16);
		fuses += __builtin_popcount(*mask);
		is_symmetric &= __builtin_popcount(*mask) == __builtin_popcount(masks[0]);
	}
	amd_reg_write(gc, GFX_INDEX, INDEX_EVERYTHING);
	if (is_symmetric && !gen->has_rs64)
		amd_reg_update(gc, CPC_DEBUG, NO_HARVEST_BALANCING, NO_HARVEST_BALANCING);
	return fuses * gen->cus_per_fuse;
}

int amd_count_units(struct pci_card *card)
{
	struct amd_facts *facts = &card->base.facts;
	size_t masks_per_die = (size_t)facts->gpu.engines_per_die * RIG_AMD_MASKS_PER_ENGINE;
	uint32_t units = 0;

	for (uint32_t die = 0; die < card->dies; die++)
		units += count_die(&card->gc[die], facts->wgp_masks + die * masks_per_die);
	facts->gpu.cus_per_die = units / MAX(card->dies, 1u);
	if (!facts->gpu.cus_per_die)
		return amd_check_answers(card) ?:
						 error_set(
							 -EIO,
							 "CC_GC_SHADER_ARRAY_CONFIG leaves no compute unit working");
	return 0;
}
