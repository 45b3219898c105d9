// SPDX-License-Identifier: MIT
/* The controls that describe a GPU, from the SDK's ctrl0080 and ctrl2080 headers. */
#include <stdio.h>

#include "nvrm/manager.h"

#define SMS_PER_TPC 2
#define NAME_BYTES  64
#define ROUTE_BYTES 16

struct answer {
	uint32_t index, value;
};

static bool look_up(const struct answer *answers, size_t count, uint32_t index, uint32_t *value)
{
	for (size_t i = 0; i < count; i++) {
		if (answers[i].index == index) {
			*value = answers[i].value;
			return true;
		}
	}
	return false;
}

static uint32_t gpc_mask(const struct nvhost_chip *chip)
{
	uint32_t mask = 0;

	for (unsigned int gpc = 0; gpc < chip->gpcs; gpc++)
		mask |= (uint32_t)(chip->tpc_masks[gpc] != 0) << gpc;
	return mask;
}

/* What is named LITTER counts the die's units, dead ones too. */
bool nvrm_graphics_info(const struct nvhost_chip *chip, uint32_t index, uint32_t *value)
{
	uint32_t sms = SMS_PER_TPC * nvhost_tpcs(chip);
	const struct answer answers[] = {
		{ 0x07, __builtin_popcount(gpc_mask(chip)) }, /* SHADER_PIPE_COUNT */
		{ 0x09, nvhost_tpcs(chip) },		      /* SHADER_PIPE_SUB_COUNT */
		{ 0x0c, chip->sm_version },		      /* SM_VERSION */
		{ 0x0d, chip->warps_per_sm },		      /* MAX_WARPS_PER_SM */
		{ 0x0e, 32 },				      /* MAX_THREADS_PER_WARP */
		{ 0x14, chip->gpcs },			      /* LITTER_NUM_GPCS */
		{ 0x17, chip->tpcs_per_gpc },		      /* LITTER_NUM_TPC_PER_GPC */
		{ 0x1d, sms * (chip->sm == 80 ? 64 : 128) },  /* GPU_CORE_COUNT */
		{ 0x20, SMS_PER_TPC },			      /* LITTER_NUM_SM_PER_TPC */
		{ 0x2a, chip->tpcs_per_gpc },		      /* FAMILY_MAX_TPC_PER_GPC */
		{ 0x2c, 64 },				      /* MAX_SUBCONTEXT_COUNT */
	};

	return look_up(answers, ARRAY_SIZE(answers), index, value);
}

bool nvrm_memory_info(const struct nvrm_gpu *gpu, uint32_t index, uint32_t *value)
{
	const struct nvhost_chip *chip = nvhost_chip(gpu->host);
	const struct answer answers[] = {
		{ 0x05, gpu->bar1_bytes >> 10 }, /* BAR1_SIZE */
		{ 0x07, gpu->vram_bytes >> 10 }, /* RAM_SIZE */
		{ 0x08, gpu->vram_bytes >> 10 }, /* TOTAL_RAM_SIZE */
		{ 0x09, gpu->vram_bytes >> 10 }, /* HEAP_SIZE */
		{ 0x0b, chip->bus_bits },	 /* BUS_WIDTH */
		{ 0x16, gpu->free_bytes >> 10 }, /* HEAP_FREE */
		{ 0x1b, chip->l2_kib << 10 },	 /* L2CACHE_SIZE */
		{ 0x20, gpu->vram_bytes >> 10 }, /* USABLE_RAM_SIZE */
	};

	return look_up(answers, ARRAY_SIZE(answers), index, value);
}

uint32_t nvrm_answer_list(struct nvrm_object *object, bool graphics, uint32_t *pairs, size_t count)
{
	size_t most = graphics ? nvrm_size(object->rm, NVRM_GRAPHICS_INFO_PARAMS) - ROUTE_BYTES :
				 nvrm_size(object->rm, NVRM_MEMORY_INFO_PARAMS);

	if (!count || count > (most - 4) / 8)
		return NV_ERR_INVALID_ARGUMENT;
	for (uint32_t *pair = pairs; pair < pairs + 2 * count; pair += 2)
		if (!(graphics ? nvrm_graphics_info(chip_of(object), pair[0], &pair[1]) :
				 nvrm_memory_info(object->gpu, pair[0], &pair[1])))
			return not_simulated(object->rm, "%s info %#x", graphics ? "GR" : "FB",
					     pair[0]);
	return NV_OK;
}

static uint32_t get_graphics_info(struct nvrm_object *object, void *params)
{
	return nvrm_answer_list(object, true, (uint32_t *)params + 1, *(uint32_t *)params);
}

static uint32_t get_memory_info(struct nvrm_object *object, void *params)
{
	return nvrm_answer_list(object, false, (uint32_t *)params + 1, *(uint32_t *)params);
}

static uint32_t get_gpc_mask(struct nvrm_object *object, void *params)
{
	((uint32_t *)params)[ROUTE_BYTES / 4] = gpc_mask(chip_of(object));
	return NV_OK;
}

static uint32_t get_tpc_mask(struct nvrm_object *object, void *params)
{
	uint32_t *words = (uint32_t *)params + ROUTE_BYTES / 4;

	words[1] = words[0] < NVHOST_MAX_GPCS ? chip_of(object)->tpc_masks[words[0]] : 0;
	return NV_OK;
}

static uint32_t get_classes(struct nvrm_object *object, void *params)
{
	uint32_t *out = params;

	out[0] = nvrm_class_list(chip_of(object), out + 1);
	return NV_OK;
}

static uint32_t get_engines(struct nvrm_object *object, void *params)
{
	uint32_t *out = params;

	out[0] = 1 + chip_of(object)->copy_engines;
	out[1] = ENGINE_GRAPHICS;
	for (unsigned int i = 0; i < chip_of(object)->copy_engines; i++)
		out[2 + i] = ENGINE_COPY0 + i;
	return NV_OK;
}

static uint32_t get_copier_caps(struct nvrm_object *object, void *params)
{
	const uint8_t with_graphics = 0x01, system_memory = 0x2c, peers = 0x40;
	uint32_t index = *(uint32_t *)params - ENGINE_COPY0;

	if (index >= chip_of(object)->copy_engines)
		return NV_ERR_NOT_SUPPORTED;
	((uint8_t *)params)[4] = system_memory | (index < GRAPHICS_COPIERS ? with_graphics : peers);
	((uint8_t *)params)[5] = 0;
	return NV_OK;
}

static uint32_t get_uuid(struct nvrm_object *object, void *params)
{
	const uint32_t binary = 2;
	struct {
		uint32_t index, flags, length;
		char data[256];
	} *in = params;

	if (in->flags & ~binary)
		return NV_ERR_INVALID_FLAGS;
	if (in->flags)
		memcpy(in->data, object->gpu->uuid, sizeof(object->gpu->uuid));
	else
		nvrm_uuid_text(object->gpu->uuid, in->data);
	in->length = in->flags ? sizeof(object->gpu->uuid) : NVRM_UUID_TEXT_BYTES;
	return NV_OK;
}

static uint32_t get_name(struct nvrm_object *object, void *params)
{
	if (*(uint32_t *)params)
		return not_simulated(object->rm, "a name in UTF-16");
	snprintf((char *)params + 4, NAME_BYTES, "%s", object->gpu->name);
	return NV_OK;
}

static uint32_t get_architecture(struct nvrm_object *object, void *params)
{
	uint32_t chipset = chip_of(object)->chipset;

	memcpy(params, (uint32_t[]){ chipset & ~0xfu, chipset & 0xf, object->gpu->revision, 0 },
	       16);
	return NV_OK;
}

static uint32_t get_pci_ids(struct nvrm_object *object, void *params)
{
	const struct nvrm_gpu *gpu = object->gpu;
	uint32_t ids = (uint32_t)gpu->device_id << 16 | 0x10de;

	memcpy(params, (uint32_t[]){ ids, ids, gpu->revision, gpu->device_id }, 16);
	return NV_OK;
}

const struct nvrm_control query_controls[] = {
	{ 0x00800292, NVRM_DEVICE, NVRM_CLASS_LIST_PARAMS, get_classes },
	{ 0x20800110, NVRM_SUBDEVICE, NVRM_NAME_PARAMS, get_name },
	{ 0x2080014a, NVRM_SUBDEVICE, 268, get_uuid },
	{ 0x20800170, NVRM_SUBDEVICE, NVRM_ENGINES_PARAMS, get_engines },
	{ 0x20801228, NVRM_SUBDEVICE, NVRM_GRAPHICS_INFO_PARAMS, get_graphics_info },
	{ 0x2080122a, NVRM_SUBDEVICE, 24, get_gpc_mask },
	{ 0x2080122b, NVRM_SUBDEVICE, 24, get_tpc_mask },
	{ 0x20801303, NVRM_SUBDEVICE, NVRM_MEMORY_INFO_PARAMS, get_memory_info },
	{ 0x2080130e, NVRM_SUBDEVICE, 4024, NULL }, /* FB_FLUSH_GPU_CACHE: there is no L2 */
	{ 0x20801701, NVRM_SUBDEVICE, 16, get_architecture },
	{ 0x20801801, NVRM_SUBDEVICE, 16, get_pci_ids },
	{ 0x2080200a, NVRM_SUBDEVICE, 8, NULL }, /* PERF_BOOST: there are no clocks */
	{ 0x20802a03, NVRM_SUBDEVICE, 8, get_copier_caps },
	{ 0 },
};
