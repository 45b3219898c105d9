// SPDX-License-Identifier: MIT
/* The two ways to give an address space its page tables: ctrl0080dma.h and ctrl90f1.h. */
#include <inttypes.h>

#include "gsp.h"
#include "mmu.h"

#define EXTERNALLY_OWNED NV_BIT(3)
#define RESERVED_START	 SIM_GIB(4) /* SPLIT_VAS_SERVER_RM_MANAGED_VA_START */
#define RESERVED_SIZE	 SIM_MIB(512)
#define LEVELS_AT	 40
#define LEVEL_SIZE	 24
#define MAX_LEVELS	 6
#define LEVEL_BITS	 9
#define RESERVED_SHIFT	 29

bool nv_is_usable(struct nv_gsp *gsp, const char *what, struct nv_place place, uint64_t size,
		  uint64_t alignment)
{
	struct nv_gpu *gpu = gsp->gpu;
	uint8_t last;

	if (place.target == NV_INVALID_TARGET)
		return nv_refuse(gpu, "%s is in no aperture", what);
	if (place.address % alignment)
		return nv_refuse(gpu, "%s, at %#" PRIx64 ", is not aligned to %" PRIu64 " bytes",
				 what, place.address, alignment);
	if (nv_is_firmwares(gpu, place, size))
		return nv_refuse(gpu, "%s, at %#" PRIx64 ", is in the firmware's VRAM or beyond it",
				 what, place.address);
	return place.target == NV_VRAM ||
	       sim_dma_read(gpu->card, place.address + size - 1, &last, sizeof(last));
}

uint64_t nv_channel_pdb(const struct nvrm_object *channel)
{
	const struct nvrm_object *owner = channel->vaspace;

	if (!owner)
		for (owner = channel; owner->kind != NVRM_DEVICE;)
			owner = owner->parent;
	return nv_resource_of(owner)->pdb;
}

static unsigned int root_shift(const struct nv_gpu *gpu)
{
	return nv_has(gpu, mmu) == NV_MMU_V3 ? 56 : 47;
}

static unsigned int root_entries(const struct nv_gpu *gpu)
{
	return nv_has(gpu, mmu) == NV_MMU_V3 ? 2 : 4;
}

static uint32_t set_root(struct nvrm_object *space, struct nv_place root)
{
	struct nv_gsp *gsp = nv_gsp_of(space);

	if (!nv_is_usable(gsp, "a page directory", root, root_entries(gsp->gpu) * 8, NV_PAGE))
		return NV_ERR_INVALID_ADDRESS;
	nv_resource_of(space)->pdb = nv_pdb(root);
	return NV_OK;
}

static struct nvrm_object *find_space(struct nvrm_object *device, uint32_t handle)
{
	struct nvrm_object *space =
		handle ? nvrm_find(device->rm, device->client->handle, handle) : device;

	return space && (!handle || space->kind == NVRM_VASPACE) ? space : NULL;
}

uint32_t nv_set_directory(struct nvrm_object *object, void *params)
{
	static const enum nv_target targets[] = { NV_VRAM, NV_COHERENT, NV_NONCOHERENT,
						  NV_INVALID_TARGET };
	struct nvrm_object *space = find_space(object, nv_get32(params, 16));
	struct nv_gsp *gsp = nv_gsp_of(object);

	if (!space)
		return NV_ERR_INVALID_OBJECT_HANDLE;
	if (nv_get32(params, 8) != root_entries(gsp->gpu))
		return nv_deny(gsp, NV_ERR_INVALID_ARGUMENT,
			       "a root directory has %u entries, not %u", root_entries(gsp->gpu),
			       nv_get32(params, 8));
	if ((space->flags & EXTERNALLY_OWNED) && nv_resource_of(space)->pdb)
		return nv_deny(gsp, NV_ERR_INVALID_STATE,
			       "the address space has a directory already");
	return set_root(
		space, (struct nv_place){ targets[nv_get32(params, 12) & 3], nv_get64(params, 0) });
}

uint32_t nv_unset_directory(struct nvrm_object *object, void *params)
{
	struct nvrm_object *space = find_space(object, nv_get32(params, 0));

	if (!space)
		return NV_ERR_INVALID_OBJECT_HANDLE;
	if (!nv_resource_of(space)->pdb)
		return NV_ERR_INVALID_STATE;
	nv_tlb_flush(nv_gsp_of(object)->gpu->tlb, nv_resource_of(space)->pdb);
	nv_resource_of(space)->pdb = 0;
	return NV_OK;
}

/* GMMU_APERTURE, in gmmu_fmt.h */
static struct nv_place place_of_level(const uint8_t *level)
{
	static const enum nv_target targets[] = { NV_INVALID_TARGET, NV_VRAM, NV_INVALID_TARGET,
						  NV_NONCOHERENT, NV_COHERENT };
	const uint32_t aperture = nv_get32(level, 16);

	return (struct nv_place){ aperture < SIM_COUNT(targets) ? targets[aperture] :
								  NV_INVALID_TARGET,
				  nv_get64(level, 0) };
}

/* The GSP maps things of its own in this range, below the directories that lead to it. */
uint32_t nv_copy_reserved(struct nvrm_object *object, void *params)
{
	struct nv_gsp *gsp = nv_gsp_of(object);
	const uint8_t *levels = (uint8_t *)params + LEVELS_AT;
	const uint32_t count = nv_get32(params, 32), top = root_shift(gsp->gpu);
	const uint64_t start = nv_get64(params, 16);

	if (object->flags & EXTERNALLY_OWNED)
		return nv_deny(gsp, NV_ERR_INVALID_STATE,
			       "an external address space has no reserved range");
	if (!count || count > MAX_LEVELS || nv_get64(params, 24) != start + RESERVED_SIZE - 1)
		return nv_deny(gsp, NV_ERR_INVALID_ARGUMENT,
			       "the reserved range is not 512 MiB, or has %u levels", count);
	if (start != RESERVED_START &&
	    !nv_shortcut(gsp->gpu, "the GSP's range of addresses is not at 4 GiB"))
		return NV_ERR_INVALID_ARGUMENT;
	if (top - (count - 1) * LEVEL_BITS > RESERVED_SHIFT && count * LEVEL_BITS <= top &&
	    !nv_shortcut(gsp->gpu,
			 "the directories of the GSP's range stop short of 512 MiB entries"))
		return NV_ERR_INVALID_ARGUMENT;
	for (uint32_t i = 0; i < count; i++) {
		const uint8_t *level = levels + (size_t)i * LEVEL_SIZE;
		const uint32_t shift = top - i * LEVEL_BITS;

		if (level[20] != (shift < RESERVED_SHIFT ? 21 : shift))
			return nv_deny(gsp, NV_ERR_INVALID_ARGUMENT,
				       "level %u of the reserved range has the shift %u", i,
				       level[20]);
		if (!nv_is_usable(gsp, "a page directory", place_of_level(level), 8, NV_PAGE))
			return NV_ERR_INVALID_ADDRESS;
	}
	return set_root(object, place_of_level(levels));
}

uint32_t nv_invalidate(struct nvrm_object *object, void *params)
{
	const struct nvrm_object *space = find_space(object->parent, nv_get32(params, 12));

	if (!space)
		return NV_ERR_INVALID_OBJECT_HANDLE;
	if (nv_resource_of(space)->pdb)
		nv_tlb_flush(nv_gsp_of(object)->gpu->tlb, nv_resource_of(space)->pdb);
	return NV_OK;
}
