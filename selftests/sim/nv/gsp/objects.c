// SPDX-License-Identifier: MIT
/* The resource manager on the GSP, with the classes and controls that only the firmware has. */
#include <stdlib.h>

#include "gsp.h"

#define RELEASE		    570
#define NV01_DEVICE_0	    0x80
#define NV20_SUBDEVICE_0    0x2080
#define NV01_MEMORY_VIRTUAL 0x70
#define GROUP_CONTROLS	    0xa06c

static uint32_t get_method_buffer_size(struct nvrm_object *object, void *params)
{
	(void)object;
	nv_put32(params, 0, NV_METHOD_BUFFER_SIZE);
	return NV_OK;
}

static uint32_t flush(struct nvrm_object *object, void *params)
{
	(void)params;
	nv_flush_to_system(nv_gsp_of(object)->gpu);
	return NV_OK;
}

/* No falcon here has a context. */
static uint32_t get_falcons(struct nvrm_object *object, void *params)
{
	(void)object;
	nv_put32(params, 0, 0);
	return NV_OK;
}

/* ctrl0080dma.h, ctrl90f1.h, ctrla06c.h and ctrl2080{fifo,ce,gpu,dma,internal}.h */
static const struct nvrm_control controls[] = {
	{ 0x00801813, NVRM_DEVICE, 32, nv_set_directory },
	{ 0x00801814, NVRM_DEVICE, 8, nv_unset_directory },
	{ 0x90f10106, NVRM_VASPACE, 184, nv_copy_reserved },
	{ 0x2080012b, NVRM_SUBDEVICE, 560, nv_promote },
	{ 0x208001b0, NVRM_SUBDEVICE, 1284, get_falcons },
	{ 0x20800a26, NVRM_SUBDEVICE, 2368, nv_get_floorsweeping },
	{ 0x20800a2a, NVRM_SUBDEVICE, 3712, nv_get_graphics_info },
	{ 0x20800a32, NVRM_SUBDEVICE, 1664, nv_get_context_sizes },
	{ 0x20800a5c, NVRM_SUBDEVICE, 2068, nv_get_vectors },
	{ 0x20800a70, NVRM_SUBDEVICE, 0, flush },
	{ 0x20801112, NVRM_SUBDEVICE, 3212, nv_get_engines },
	{ 0x20802502, NVRM_SUBDEVICE, 16, nv_invalidate },
	{ 0x20802a08, NVRM_SUBDEVICE, 4, get_method_buffer_size },
	{ 0xa06c010a, NVRM_GROUP, 88, nv_promote_method_buffers },
	{},
};

static void complain(void *owner, const char *message)
{
	nv_complain(((struct nv_gsp *)owner)->gpu, "%s", message);
}

static uint32_t created(struct nvrm_object *object, void *params)
{
	struct nv_gpu *gpu = nv_gsp_of(object)->gpu;
	uint32_t status = NV_OK;

	(void)params;
	object->state = sim_alloc(sizeof(struct nv_resource));
	if (object->kind == NVRM_CHANNEL)
		status = nv_channel_created(object);
	if (object->kind == NVRM_COMPUTE || object->class == nv_has(gpu, bootable)->graphics_class)
		status = nv_graphics_object_created(object);
	if (status)
		free(object->state);
	else if (object->client->handle != NV_INTERNAL_CLIENT)
		nv_count(gpu, "rm-objects");
	return status;
}

static void freeing(struct nvrm_object *object)
{
	struct nv_gsp *gsp = nv_gsp_of(object);

	if (object->kind == NVRM_CHANNEL)
		nv_channel_freeing(object);
	if (nv_resource_of(object)->pdb)
		nv_tlb_flush(gsp->gpu->tlb, nv_resource_of(object)->pdb);
	/* What a driver leaves behind stays in the count until the next boot. */
	if (!gsp->stopping && object->client->handle != NV_INTERNAL_CLIENT)
		--*sim_counter(gsp->gpu->card, "rm-objects");
	free(object->state);
}

/* One of a group's controls sets its timeslice. */
static void controlled(struct nvrm_object *object, uint32_t command, void *params)
{
	struct nv_gsp *gsp = nv_gsp_of(object);
	struct nv_runlist *runlist = nv_runlist_of(gsp->gpu, object->engine);

	(void)params;
	if (command >> 16 == GROUP_CONTROLS && runlist)
		nv_rebuild_runlist(gsp, runlist);
}

static void describe(struct nv_gsp *gsp)
{
	const struct sim_card *card = gsp->gpu->card;
	const char *address = sim_bus_address(card);
	char identity[64];

	gsp->rm_gpu = (struct nvrm_gpu){
		.host = gsp->host,
		.owner = gsp,
		.id = strtoul(address + 5, NULL, 16) << 8,
		.name = nv_has(gsp->gpu, bootable)->product,
		.bus = strtoul(address + 5, NULL, 16),
		.slot = strtoul(address + 8, NULL, 16),
		.revision = card->pci.revision,
		.device_id = card->pci.device,
		.vram_bytes = card->pci.vram_size,
		.free_bytes = gsp->gpu->boot->layout.reserved,
		.bar1_bytes = sim_bar_size(card, 1),
	};
	snprintf(identity, sizeof(identity), "%s@%s", gsp->gpu->chip->name, address);
	nvrm_uuid(identity, gsp->rm_gpu.uuid);
}

static void make_internal(struct nv_gsp *gsp, uint32_t parent, uint32_t handle, uint32_t class)
{
	uint64_t params[32] = { 0 };
	const uint32_t status =
		nvrm_alloc(gsp->rm, NV_INTERNAL_CLIENT, parent, &handle, class, params);

	if (status)
		nv_complain(gsp->gpu, "the model cannot make its own class %#x: %#x", class,
			    status);
}

void nv_objects_start(struct nv_gsp *gsp)
{
	struct nv_gpu *gpu = gsp->gpu;

	/*
	 * The 3D class is there to be allocated, which builds the golden context. It runs nothing.
	 */
	gsp->classes[0] = (struct nvrm_class){ nv_has(gpu, bootable)->graphics_class, NVRM_OTHER,
					       NV_BIT(NVRM_CHANNEL), 16, .optional = true };
	gsp->classes[1] = (struct nvrm_class){ NV01_MEMORY_VIRTUAL, NVRM_VIRTUAL,
					       NV_BIT(NVRM_DEVICE), .size = 24 };
	gsp->host = nvhost_create(nvhost_find_chip(gpu->chip->name), &nv_engine_ops, gsp);
	gsp->rm = nvrm_create(&(struct nvrm_config){
		.release = RELEASE,
		.firmware = true,
		.owner = gsp,
		.classes = gsp->classes,
		.controls = controls,
		.complain = complain,
		.created = created,
		.freeing = freeing,
		.scheduling = nv_channel_scheduling,
		.controlled = controlled,
	});
	describe(gsp);
	nvrm_add_gpu(gsp->rm, &gsp->rm_gpu);
	nv_tlb_flush(gpu->tlb, 0);
	*sim_counter(gpu->card, "rm-objects") = 0;
	make_internal(gsp, 0, NV_INTERNAL_CLIENT, 0);
	make_internal(gsp, NV_INTERNAL_CLIENT, NV_INTERNAL_DEVICE, NV01_DEVICE_0);
	make_internal(gsp, NV_INTERNAL_DEVICE, NV_INTERNAL_SUBDEVICE, NV20_SUBDEVICE_0);
}

/* The driver's memory may be gone by now, so no context is saved. */
void nv_objects_stop(struct nv_gsp *gsp)
{
	struct nv_host *host = &gsp->gpu->host;

	if (!gsp->rm)
		return;
	gsp->stopping = true;
	for (unsigned int i = 0; i < host->runlist_count; i++) {
		host->runlists[i].has_resident = false;
		nv_runlist_load(&host->runlists[i], nv_vram(0), 0);
	}
	nvrm_destroy(gsp->rm);
	nvhost_destroy(gsp->host);
	gsp->rm = NULL;
	gsp->host = NULL;
}
