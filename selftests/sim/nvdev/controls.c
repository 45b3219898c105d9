// SPDX-License-Identifier: MIT
/* Controls that only the kernel answers: a client's, and those that hold a pointer. */
#include <stdio.h>

#include "nvdev/nvdev.h"

#define LISTED_GPUS    32
#define VERSION_BYTES  256
#define MAX_LIST_PAIRS 128

struct list {
	uint32_t count;
	uint64_t address;
};

static bool is_attached(const struct card *card)
{
	return card->open_files || card->other_users;
}

static const struct card *find_attached(uint32_t id)
{
	for (size_t i = 0; i < machine->card_count; i++)
		if (machine->cards[i].gpu.id == id && is_attached(&machine->cards[i]))
			return &machine->cards[i];
	return NULL;
}

static uint32_t get_version(struct nvrm_object *client, void *params)
{
	memset(params, 0, nvrm_size(client->rm, NVRM_BUILD_VERSION_PARAMS));
	snprintf(params, VERSION_BYTES, "%s", machine->version);
	return NV_OK;
}

static void list_gpus(uint32_t *ids, bool all)
{
	memset(ids, 0xff, LISTED_GPUS * sizeof(*ids));
	for (size_t i = 0; i < machine->card_count; i++)
		if (all || is_attached(&machine->cards[i]))
			*ids++ = machine->cards[i].gpu.id;
}

static uint32_t get_attached(struct nvrm_object *client, void *params)
{
	(void)client;
	list_gpus(params, false);
	return NV_OK;
}

static uint32_t get_probed(struct nvrm_object *client, void *params)
{
	memset(params, 0xff, nvrm_size(client->rm, NVRM_PROBED_IDS_PARAMS));
	list_gpus(params, true);
	return NV_OK;
}

static uint32_t get_id_info(struct nvrm_object *client, void *params)
{
	struct {
		uint32_t id, flags, device, subdevice, sli, board, instance;
		int32_t numa_node;
	} *info = params;
	const struct card *card = find_attached(info->id);

	(void)client;
	if (!card)
		return NV_ERR_INVALID_ARGUMENT;
	*info = (typeof(*info)){ .id = card->gpu.id,
				 .device = card->gpu.instance,
				 .board = card->gpu.id,
				 .instance = card->index,
				 .numa_node = -1 };
	return NV_OK;
}

static uint32_t get_address(struct nvrm_object *client, void *params)
{
	struct {
		uint32_t id, domain;
		uint16_t bus, slot;
	} *info = params;

	(void)client;
	for (size_t i = 0; i < machine->card_count; i++) {
		const struct nvrm_gpu *gpu = &machine->cards[i].gpu;

		if (gpu->id == info->id) {
			*info = (typeof(*info)){ gpu->id, gpu->domain, gpu->bus, gpu->slot };
			return NV_OK;
		}
	}
	return NV_ERR_INVALID_ARGUMENT;
}

static uint32_t get_classes(struct nvrm_object *device, void *params)
{
	uint32_t classes[NVRM_MAX_CLASSES];
	size_t count = nvrm_class_list(card_of(device)->chip, classes);
	struct list *list = params;

	if (list->address && list->count < count)
		return NV_ERR_INVALID_PARAM_STRUCT;
	list->count = count;
	if (list->address &&
	    !preload_copy_out(as_pointer(list->address), classes, count * sizeof(classes[0])))
		return NV_ERR_INVALID_POINTER;
	return NV_OK;
}

static uint32_t answer_list(struct nvrm_object *object, bool graphics, const struct list *list)
{
	uint32_t pairs[2 * MAX_LIST_PAIRS], status;
	size_t size = list->count * 2 * sizeof(pairs[0]);

	if (list->count > MAX_LIST_PAIRS || !list->address)
		return NV_ERR_INVALID_ARGUMENT;
	if (!preload_copy_in(pairs, as_pointer(list->address), size))
		return NV_ERR_INVALID_POINTER;
	status = nvrm_answer_list(object, graphics, pairs, list->count);
	if (!status && !preload_copy_out(as_pointer(list->address), pairs, size))
		return NV_ERR_INVALID_POINTER;
	return status;
}

static uint32_t get_graphics_info(struct nvrm_object *object, void *params)
{
	return answer_list(object, true, params);
}

static uint32_t get_memory_info(struct nvrm_object *object, void *params)
{
	return answer_list(object, false, params);
}

static uint32_t get_time(struct nvrm_object *object, void *params)
{
	(void)object;
	*(uint64_t *)params = preload_nanoseconds();
	return NV_OK;
}

const struct nvrm_control node_controls[] = {
	{ 0x0000013e, NVRM_CLIENT, NVRM_BUILD_VERSION_PARAMS, get_version },
	{ 0x00000201, NVRM_CLIENT, 128, get_attached },
	{ 0x00000205, NVRM_CLIENT, 32, get_id_info },
	{ 0x00000214, NVRM_CLIENT, NVRM_PROBED_IDS_PARAMS, get_probed },
	{ 0x0000021b, NVRM_CLIENT, 12, get_address },
	{ 0x00800201, NVRM_DEVICE, 16, get_classes },
	{ 0x20800403, NVRM_SUBDEVICE, 8, get_time },
	{ 0x20801201, NVRM_SUBDEVICE, 32, get_graphics_info },
	{ 0x20801301, NVRM_SUBDEVICE, 16, get_memory_info },
	{ 0 },
};
