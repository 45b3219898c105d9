// SPDX-License-Identifier: MIT
/*
 * The resource manager's calls as RPCs, and what the GSP tells of the GPU. From NVIDIA's rpc.c,
 * g_rpc-structures.h, gsp_static_config.h and the ctrl2080*.h files.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/uuid.h"
#include "nv/pci/pci.h"

#define RM_RELEASE 570

#define NV2080_CTRL_CMD_INTERNAL_STATIC_KGR_GET_INFO	0x20800a2a
#define NV2080_CTRL_CMD_FIFO_GET_DEVICE_INFO_TABLE	0x20801112
#define NV2080_CTRL_CMD_CE_GET_FAULT_METHOD_BUFFER_SIZE 0x20802a08

/* In each, the parameters follow. */
struct alloc_head {
	uint32_t client, parent, handle, class;
	uint32_t status, bytes, flags, reserved;
};

struct control_head {
	uint32_t client, object, command;
	uint32_t status, bytes, flags;
};

/*
 * Sends a head and parameters, and takes both back. An RPC has a result, and the call in it a
 * status, which says more if both are failures.
 */
static int call_with(struct nv_pci *pci, uint32_t function, void *head, size_t head_bytes,
		     const uint32_t *head_status, void *params, size_t bytes, uint32_t *status)
{
	uint8_t *body = malloc(head_bytes + bytes);
	struct gsp_call call = { .function = function, .body = body, .bytes = head_bytes + bytes };
	int err;

	if (!body)
		return error_no_memory();
	memcpy(body, head, head_bytes);
	if (bytes)
		memcpy(body + head_bytes, params, bytes);
	err = nv_rpc_call(pci, &call);
	memcpy(head, body, head_bytes);
	*status = *head_status ?: call.result;
	if (!err && !*status && bytes)
		memcpy(params, body + head_bytes, bytes);
	free(body);
	return err;
}

static int rm_alloc(struct nv_rm *rm, uint32_t parent, uint32_t handle, uint32_t class,
		    void *params, size_t bytes, uint32_t *status)
{
	struct alloc_head head = { rm->client, parent, handle, class, .bytes = bytes };
	struct nv_pci *pci = rm->context;

	bare_log(&pci->bare, "allocate %#x, of class %#x, under %#x", handle, class, parent);
	return call_with(pci, GSP_RM_ALLOC, &head, sizeof(head), &head.status, params, bytes,
			 status);
}

static int rm_control(struct nv_rm *rm, uint32_t object, uint32_t command, void *params,
		      size_t bytes, uint32_t *status)
{
	struct control_head head = { rm->client, object, command, .bytes = bytes };
	struct nv_pci *pci = rm->context;

	bare_log(&pci->bare, "control %#x on %#x", command, object);
	return call_with(pci, GSP_RM_CONTROL, &head, sizeof(head), &head.status, params, bytes,
			 status);
}

/* The caller is about to free the object's memory, so one that lives on must lose the bus. */
static int rm_free(struct nv_rm *rm, uint32_t parent, uint32_t handle, uint32_t *status)
{
	struct {
		uint32_t client, parent, handle, status;
	} body = { .client = rm->client, .handle = handle };
	struct gsp_call call = { .function = GSP_FREE, .body = &body, .bytes = sizeof(body) };
	struct nv_pci *pci = rm->context;
	int err;

	bare_log(&pci->bare, "free %#x, under %#x", handle, parent);
	err = nv_rpc_call(pci, &call);
	*status = call.result;
	if (!err && nv_status_check(*status))
		return nv_give_up(pci, error_prefix(-EIO, "the GSP cannot free %#x", handle));
	return err;
}

static const struct nv_rm_ops rpc_ops = { rm_alloc, rm_control, rm_free };

static void init_client(struct nv_pci *pci, uint32_t handle, struct nv_rm *rm)
{
	*rm = (struct nv_rm){
		.ops = &rpc_ops,
		.context = pci,
		.layout = nv_layout_find(RM_RELEASE),
		.client = handle,
	};
}

int nv_client_open(struct nv_pci *pci, uint32_t handle, struct nv_rm *rm)
{
	/* NV0000_ALLOC_PARAMETERS. The process is that of a client in the kernel. */
	struct {
		uint32_t client, process;
		char name[100];
		uint64_t process_info;
	} params = { .client = handle, .process = UINT32_MAX };
	uint32_t status;
	int err;

	init_client(pci, handle, rm);
	err = rm_alloc(rm, handle, handle, NV01_ROOT, &params, sizeof(params), &status);
	err = err ?: nv_status_check(status);
	if (!err)
		return nv_rm_open_device(rm, 0);
	rm->client = 0;
	return error_prefix(err, "cannot allocate a client");
}

void nv_client_close(struct nv_rm *rm)
{
	uint32_t client = rm->client;

	nv_rm_free(rm, rm->device, &rm->vaspace);
	nv_rm_free(rm, rm->device, &rm->subdevice);
	nv_rm_free(rm, client, &rm->device);
	nv_rm_free(rm, client, &client);
	rm->client = 0;
}

#define VRAM_REGIONS_MAX 16

/* GspStaticConfigInfo */
struct static_info {
	uint8_t unused0[32];
	uint32_t uuid_bytes;
	uint8_t uuid[256];
	uint8_t unused1[52];
	uint32_t region_count;
	struct vram_region {
		uint64_t first, last, reserved;
		uint8_t unused0[6];
		uint8_t is_protected;
		uint8_t unused1[17];
	} regions[VRAM_REGIONS_MAX];
	uint8_t unused2[140];
	char name[64];
	uint8_t unused3[276];
	uint32_t client, device, subdevice;
	uint8_t unused4[28];
	uint64_t open_heap_offset, frts_offset;
};

_Static_assert(offsetof(struct static_info, region_count) == 344, "fbRegionInfoParams");
_Static_assert(offsetof(struct static_info, name) == 1260, "gpuNameString");
_Static_assert(offsetof(struct static_info, client) == 1600, "hInternalClient");
_Static_assert(sizeof(struct static_info) == 1656, "GspStaticConfigInfo");

/* The GSP keeps some VRAM besides WPR2 and its heap, which is why it is asked. */
static int add_vram(struct nv_pci *pci, const struct static_info *info)
{
	uint64_t limit = pci->gsp.meta.reserved_offset ?: info->open_heap_offset ?: pci->vram.bytes;
	uint64_t done = 0;
	int err = 0;

	if (info->region_count > VRAM_REGIONS_MAX)
		return error_set(-EPROTO, "the GSP lists %u regions of VRAM", info->region_count);
	for (uint32_t i = 0; i < info->region_count && !err; i++) {
		const struct vram_region *region = &info->regions[i];

		if (region->reserved || region->is_protected)
			continue;
		if (region->first < done || region->last < region->first ||
		    region->last >= pci->vram.bytes)
			return error_set(-EPROTO, "the GSP's region %u of VRAM is out of place", i);
		done = region->last + 1;
		err = nv_vram_add(pci, region->first, MIN(done, limit));
	}
	return err;
}

static void take_names(struct rig_gpu_info *gpu, const struct static_info *info)
{
	size_t length = 0;

	while (length < sizeof(info->name) && info->name[length] >= ' ' &&
	       info->name[length] <= '~')
		length++;
	if (length)
		snprintf(gpu->product, sizeof(gpu->product), "%.*s", (int)length, info->name);
	if (info->uuid_bytes == UUID_BYTES)
		uuid_format(gpu->uuid, "GPU", info->uuid);
	snprintf(gpu->driver_version, sizeof(gpu->driver_version), GSP_RELEASE);
}

static int read_static_info(struct nv_pci *pci)
{
	struct static_info info = { 0 };
	int err = nv_rpc(pci, GSP_GET_STATIC_INFO, &info, sizeof(info), "ask what the GPU has");

	if (err)
		return err;
	init_client(pci, info.client, &pci->internal);
	pci->internal.device = info.device;
	pci->internal.subdevice = info.subdevice;
	take_names(pci->info, &info);
	return add_vram(pci, &info);
}

static int ask(struct nv_pci *pci, uint32_t command, void *params, size_t bytes, const char *what)
{
	return nv_rm_control(&pci->internal, pci->internal.subdevice, command, params, bytes, what);
}

static int read_graphics_info(struct nv_pci *pci)
{
	struct nv_facts *facts = &pci->card.facts;
	struct {
		uint32_t index, value;
	} engines[8][58] = { 0 };
	int err = ask(pci, NV2080_CTRL_CMD_INTERNAL_STATIC_KGR_GET_INFO, engines, sizeof(engines),
		      "ask about the graphics engine");

	facts->gpcs = engines[0][NV_GR_INFO_SHADER_PIPE_COUNT].value;
	facts->tpcs = engines[0][NV_GR_INFO_SHADER_PIPE_SUB_COUNT].value;
	facts->sm_version = engines[0][NV_GR_INFO_SM_VERSION].value;
	facts->warps_per_sm = engines[0][NV_GR_INFO_MAX_WARPS_PER_SM].value;
	facts->sms_per_tpc = engines[0][NV_GR_INFO_LITTER_NUM_SM_PER_TPC].value;
	return err;
}

#define ENGINES_AT_ONCE		32
#define ENGINES_MAX		256
#define ENGINE_INFO_TYPE	2 /* from engine_info.h */
#define ENGINE_INFO_RUNLIST	3
#define RM_ENGINE_TYPE_GRAPHICS 1

static int find_runlist(struct nv_pci *pci)
{
	for (uint32_t first = 0; first < ENGINES_MAX; first += ENGINES_AT_ONCE) {
		struct {
			uint32_t first, count;
			uint8_t has_more;
			uint32_t engines[ENGINES_AT_ONCE][25];
		} table = { .first = first };
		int err = ask(pci, NV2080_CTRL_CMD_FIFO_GET_DEVICE_INFO_TABLE, &table,
			      sizeof(table), "list the engines");

		if (err)
			return err;
		for (uint32_t i = 0; i < MIN(table.count, ENGINES_AT_ONCE); i++) {
			pci->graphics.runlist = table.engines[i][ENGINE_INFO_RUNLIST];
			if (table.engines[i][ENGINE_INFO_TYPE] == RM_ENGINE_TYPE_GRAPHICS &&
			    pci->graphics.runlist < DOORBELL_RUNLISTS)
				return 0;
		}
		if (!table.has_more)
			break;
	}
	return error_set(-EPROTO, "the GSP lists no runlist for the graphics engine");
}

int nv_read_facts(struct nv_pci *pci)
{
	uint32_t *bytes = &pci->graphics.method_buffer_bytes;
	int err = read_static_info(pci) ?: read_graphics_info(pci) ?: find_runlist(pci);

	err = err   ?:
		      ask(pci, NV2080_CTRL_CMD_CE_GET_FAULT_METHOD_BUFFER_SIZE, bytes,
			  sizeof(*bytes), "ask the size of a method buffer");
	if (!err && (!*bytes || *bytes > MIB(1)))
		return error_set(-EPROTO, "the GSP asks for method buffers of %u bytes", *bytes);
	pci->card.facts.memory_bytes = pci->vram.usable_bytes;
	pci->card.facts.has_visible_memory = true;
	return err;
}
