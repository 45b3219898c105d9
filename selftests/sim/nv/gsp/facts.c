// SPDX-License-Identifier: MIT
/* What the GSP says of its card: gsp_static_config.h, ctrl2080fifo.h and ctrl2080internal.h. */
#include "devices.h"
#include "gsp.h"

#define GRAPHICS_INFOS	  58
#define ENGINE_ENTRY_SIZE 100
#define NO_VECTOR	  UINT32_MAX
#define MC_INDEX_GSP	  50
#define NAME_SIZE	  64
#define UUID_IS_BINARY	  2

/* The first of each kind: gpu_engine_type.h and engine_idx.h. Up to COPY9, NV2080's types agree. */
static const struct engine_kind {
	uint8_t device;
	const char *name;
	uint32_t type, mc_index;
} kinds[] = {
	{ GRAPHICS, "GR", 0x01, 84 }, { LCE, "CE", 0x09, 15 }, { NVDEC, "NVDEC", 0x1d, 0 },
	{ NVENC, "NVENC", 0x25, 0 },  { SEC, "SEC", 0x31, 0 }, { NVJPG, "NVJPG", 0x36, 0 },
	{ OFA, "OFA", 0x3e, 0 },
};

/* engine_info.h */
enum engine_data {
	FIFO_TAG = 1,
	RM_ENGINE_TYPE,
	RUNLIST,
	MMU_FAULT_ID,
	RESET = 6,
	MC = 8,
	DEV_TYPE_ENUM,
	INSTANCE_ID,
	RUNLIST_PRI_BASE,
	IS_HOST_DRIVEN_ENGINE,
	RUNLIST_ENGINE_ID,
	CHRAM_PRI_BASE,
	ENGINE_DATA_SIZE = 16,
};

static const struct engine_kind *kind_of(const struct nv_device *device)
{
	for (size_t i = 0; device->runlist && i < SIM_COUNT(kinds); i++)
		if (kinds[i].device == device->type)
			return &kinds[i];
	return NULL;
}

static struct nv_runlist *runlist_at(struct nv_gpu *gpu, const struct nv_device *device)
{
	struct nv_runlist *runlist = gpu->host.runlists;

	while (runlist->registers != device->runlist)
		runlist++;
	return runlist;
}

struct nv_runlist *nv_runlist_of(struct nv_gpu *gpu, uint32_t engine)
{
	for (size_t i = 0; i < gpu->chip->table_length; i++) {
		const struct nv_device *device = &gpu->chip->devices[i];
		const struct engine_kind *kind = kind_of(device);

		if (kind && kind->mc_index && kind->type + device->instance == engine)
			return runlist_at(gpu, device);
	}
	return NULL;
}

/* A driver reads these from the table, so they are made up. */
unsigned int nv_vector_of(uint32_t engine)
{
	return engine - 1;
}

uint32_t nv_get_engines(struct nvrm_object *object, void *params)
{
	struct nv_gpu *gpu = nv_gsp_of(object)->gpu;
	uint8_t *entry = (uint8_t *)params + 12;
	uint32_t count = 0;

	if (nv_get32(params, 0))
		return NV_ERR_INVALID_ARGUMENT;
	for (size_t i = 0; i < gpu->chip->table_length; i++) {
		const struct nv_device *device = &gpu->chip->devices[i];
		const struct engine_kind *kind = kind_of(device);
		const struct nv_runlist *runlist = kind ? runlist_at(gpu, device) : NULL;

		if (!kind)
			continue;
		const uint32_t data[ENGINE_DATA_SIZE] = {
			[FIFO_TAG] = count++,
			[RM_ENGINE_TYPE] = kind->type + device->instance,
			[RUNLIST] = nv_doorbell_id(runlist),
			[MMU_FAULT_ID] = device->fault,
			[RESET] = device->reset,
			[MC] = kind->mc_index ? kind->mc_index + device->instance : 0,
			[DEV_TYPE_ENUM] = device->type,
			[INSTANCE_ID] = device->instance,
			[RUNLIST_PRI_BASE] = device->runlist,
			[IS_HOST_DRIVEN_ENGINE] = true,
			[RUNLIST_ENGINE_ID] = device->runlist_engine,
			[CHRAM_PRI_BASE] = nv_channel_ram(runlist),
		};

		memset(entry, 0, ENGINE_ENTRY_SIZE);
		memcpy(entry, data, sizeof(data));
		nv_put32(entry, 80, 1);
		snprintf((char *)entry + 84, 16, "%s%u", kind->name, device->instance);
		entry += ENGINE_ENTRY_SIZE;
	}
	nv_put32(params, 4, count);
	nv_put32(params, 8, false);
	return NV_OK;
}

uint32_t nv_get_vectors(struct nvrm_object *object, void *params)
{
	const struct nv_chip *chip = nv_gsp_of(object)->gpu->chip;
	struct row {
		uint32_t mc_index, mask, stalling, nonstalling;
	} rows[128] = { { MC_INDEX_GSP, 0, NV_GSP_VECTOR, NO_VECTOR } };
	uint32_t count = 1;

	for (size_t i = 0; i < chip->table_length; i++) {
		const struct engine_kind *kind = kind_of(&chip->devices[i]);
		const unsigned int instance = chip->devices[i].instance;

		if (kind && kind->mc_index)
			rows[count++] = (struct row){ kind->mc_index + instance, 0, NO_VECTOR,
						      nv_vector_of(kind->type + instance) };
	}
	nv_put32(params, 0, count);
	memcpy((uint8_t *)params + 4, rows, sizeof(rows));
	return NV_OK;
}

uint32_t nv_get_graphics_info(struct nvrm_object *object, void *params)
{
	for (uint32_t index = 0; index < GRAPHICS_INFOS; index++) {
		uint32_t value = 0;

		nvrm_graphics_info(nvhost_chip(object->gpu->host), index, &value);
		nv_put64(params, index * sizeof(uint64_t), (uint64_t)value << 32 | index);
	}
	return NV_OK;
}

/* Masks go by physical GPC, and counts by logical: ctrl2080internal.h */
uint32_t nv_get_floorsweeping(struct nvrm_object *object, void *params)
{
	const struct nvhost_chip *chip = nvhost_chip(object->gpu->host);
	size_t logical = 0;
	uint32_t gpcs = 0;

	memset(params, 0, 296);
	for (size_t i = 0; i < chip->gpcs; i++) {
		if (!chip->tpc_masks[i])
			continue;
		gpcs |= NV_BIT(i);
		nv_put32(params, 4 + i * 4, chip->tpc_masks[i]);
		nv_put32(params, 52 + logical++ * 4, __builtin_popcount(chip->tpc_masks[i]));
	}
	nv_put32(params, 0, gpcs);
	nv_put32(params, 100, gpcs);
	nv_put32(params, 288, gpcs);
	nv_put32(params, 292, nvhost_tpcs(chip));
	return NV_OK;
}

/* NV2080_CTRL_CMD_FB_GET_FB_REGION_FB_REGION_INFO */
static void put_region(uint8_t *region, uint64_t start, uint64_t end, bool usable)
{
	nv_put64(region, 0, start);
	nv_put64(region, 8, end - 1);
	nv_put64(region, 16, usable ? 0 : end - start);
	nv_put32(region, 24, usable ? 6 : 0);
	region[28] = region[29] = usable;
}

uint32_t nv_get_static_info(struct nv_gsp *gsp, uint8_t *body, size_t size)
{
	const struct nv_layout *layout = &gsp->gpu->boot->layout;
	const struct sim_pci *pci = &gsp->gpu->card->pci;

	memset(body, 0, size);
	nv_put32(body, 28, UUID_IS_BINARY);
	nv_put32(body, 32, sizeof(gsp->rm_gpu.uuid));
	memcpy(body + 36, gsp->rm_gpu.uuid, sizeof(gsp->rm_gpu.uuid));
	nv_put32(body, 344, 2);
	put_region(body + 352, 0, layout->reserved, true);
	put_region(body + 400, layout->reserved, pci->vram_size, false);
	nv_put64(body, 1224, pci->vram_size);
	snprintf((char *)body + 1260, NAME_SIZE, "%s", gsp->rm_gpu.name);
	snprintf((char *)body + 1324, NAME_SIZE, "%s", gsp->gpu->chip->name);
	nv_put64(body, 1536, gsp->bar_roots[0]);
	nv_put64(body, 1544, gsp->bar_roots[1]);
	body[1552] = true; /* bVbiosValid */
	nv_put32(body, 1556, pci->subsystem_vendor);
	nv_put32(body, 1560, pci->subsystem_device);
	body[1565] = true; /* bSplitVasBetweenServerClientRm */
	nv_put32(body, 1600, NV_INTERNAL_CLIENT);
	nv_put32(body, 1604, NV_INTERNAL_DEVICE);
	nv_put32(body, 1608, NV_INTERNAL_SUBDEVICE);
	nv_put64(body, 1640, layout->heap);
	nv_put64(body, 1648, layout->frts);
	return NV_OK;
}
