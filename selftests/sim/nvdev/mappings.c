// SPDX-License-Identifier: MIT
/* RM's own mappings, for the CPU (NVOS33, 34 and 56) and for the GPU (NVOS46 and 47). */
#include "nvdev/nvdev.h"

#define DMA_READ_ONLY 1u
#define DMA_FIXED     (1u << 15)

struct host_mapping {
	LIST_ENTRY(host_mapping) link;
	const struct nvrm_object *object;
	uint64_t address, bar1_bytes;
};

struct dma_mapping {
	LIST_ENTRY(dma_mapping) link;
	const struct nvrm_object *object, *virtual;
	struct table *table;
	uint64_t start, end;
};

struct handles {
	uint32_t client, device, memory;
};

static uint32_t find_mappable(uint32_t client, uint32_t device, uint32_t handle,
			      struct nvrm_object **object)
{
	const struct nvrm_object *parent = nvrm_find(machine->rm, client, device);

	*object = nvrm_find(machine->rm, client, handle);
	if (!parent || !*object)
		return NV_ERR_OBJECT_NOT_FOUND;
	if (!find_memory(client, handle))
		return NV_ERR_INVALID_OBJECT;
	if ((parent->kind != NVRM_DEVICE && parent->kind != NVRM_SUBDEVICE) ||
	    parent->gpu != (*object)->gpu)
		return NV_ERR_INVALID_OBJECT_PARENT;
	return NV_OK;
}

/* System memory is mapped through /dev/nvidiactl, and all else through its card's node. */
static uint32_t give_to_node(int descriptor, struct memory *memory, uint64_t offset, uint64_t size)
{
	struct node *node = find_node(descriptor);

	if (!node || node->card != (memory->kind == SYSTEM_MEMORY ? NULL : memory->card))
		return NV_ERR_INVALID_ARGUMENT;
	if (node->memory)
		return NV_ERR_STATE_IN_USE;
	node->memory = memory_hold(memory);
	node->offset = offset / PAGE * PAGE;
	node->size = round_up(offset + size, PAGE) - node->offset;
	return NV_OK;
}

uint32_t map_for_host(void *params)
{
	static uint64_t next_address = 1ull << 37;
	struct {
		struct handles handles;
		uint64_t offset, length, address;
		uint32_t status, flags;
		int32_t descriptor;
	} *in = params;
	struct host_mapping *mapping;
	struct nvrm_object *object;
	struct memory *memory;
	uint64_t bar1_bytes;
	uint32_t status =
		find_mappable(in->handles.client, in->handles.device, in->handles.memory, &object);

	if (status)
		return status;
	memory = object->state;
	if (memory->kind == USER_PAGES)
		return NV_ERR_NOT_SUPPORTED;
	if (!in->length || in->offset > memory->size || in->length > memory->size - in->offset)
		return NV_ERR_INVALID_LIMIT;
	bar1_bytes = memory->kind == VIDEO_MEMORY ? round_up(in->length, PAGE) : 0;
	if (bar1_bytes > memory->card->gpu.bar1_bytes - memory->card->bar1_used)
		return NV_ERR_NO_MEMORY;
	status = give_to_node(in->descriptor, memory, in->offset, in->length);
	if (status)
		return status;

	memory->card->bar1_used += bar1_bytes;
	in->address = next_address + in->offset % PAGE;
	next_address += round_up(in->length, PAGE) + PAGE;
	mapping = preload_allocate(sizeof(*mapping));
	*mapping = (struct host_mapping){ .object = object,
					  .address = in->address,
					  .bar1_bytes = bar1_bytes };
	LIST_INSERT_HEAD(&machine->host_mappings, mapping, link);
	return NV_OK;
}

static struct host_mapping *find_host_mapping(const struct handles *handles, uint64_t address)
{
	const struct nvrm_object *object = nvrm_find(machine->rm, handles->client, handles->memory);
	struct host_mapping *mapping;

	LIST_FOREACH(mapping, &machine->host_mappings, link)
		if (mapping->object == object && mapping->address == address)
			break;
	return mapping;
}

static void drop_host_mapping(struct host_mapping *mapping)
{
	card_of(mapping->object)->bar1_used -= mapping->bar1_bytes;
	LIST_REMOVE(mapping, link);
	free(mapping);
}

/* A mapping goes by the address that RM gave it, until it is told of the one that mmap() gave. */
struct host_change {
	struct handles handles;
	uint64_t address, new_address;
};

uint32_t unmap_for_host(void *params)
{
	const struct host_change *in = params;
	struct host_mapping *mapping = find_host_mapping(&in->handles, in->address);

	if (!mapping)
		return NV_ERR_OBJECT_NOT_FOUND;
	drop_host_mapping(mapping);
	return NV_OK;
}

uint32_t move_host_mapping(void *params)
{
	const struct host_change *in = params;
	struct host_mapping *mapping = find_host_mapping(&in->handles, in->address);

	if (!mapping)
		return NV_ERR_OBJECT_NOT_FOUND;
	mapping->address = in->new_address;
	return NV_OK;
}

uint32_t map_for_dma(void *params)
{
	struct {
		uint32_t client, device, virtual, memory;
		uint64_t offset, length;
		uint32_t flags;
	} *in = params;
	/* The address and the status end the struct, in both of its layouts. */
	size_t end = nvrm_size(machine->rm, NVRM_MAP_DMA_PARAMS);
	uint64_t *address = (void *)((uint8_t *)params + end - 16);
	struct nvrm_object *object, *virtual = nvrm_find(machine->rm, in->client, in->virtual);
	uint32_t status = find_mappable(in->client, in->device, in->memory, &object);
	uint64_t size = round_up(in->length, PAGE), from, to;
	struct dma_mapping *mapping;
	struct memory *memory;
	struct table *table;

	if (status)
		return status;
	if (!virtual || virtual->kind != NVRM_VIRTUAL)
		return NV_ERR_INVALID_OBJECT_HANDLE;
	memory = object->state;
	if (!size || in->offset % PAGE || in->offset > memory->size ||
	    size > memory->size - in->offset)
		return NV_ERR_INVALID_LIMIT;
	table = table_of(virtual, virtual->vaspace);
	from = in->flags & DMA_FIXED ? *address : virtual->base;
	to = virtual->base + virtual->size;
	*address = table_room(table, from, to, size, PAGE);
	if (!*address || from < virtual->base || (in->flags & DMA_FIXED && *address != from))
		return NV_ERR_NO_MEMORY;

	table_put(table, &(struct range){ *address, *address + size, memory, in->offset,
					  (in->flags & 3) == DMA_READ_ONLY, false });
	mapping = preload_allocate(sizeof(*mapping));
	*mapping = (struct dma_mapping){ .object = object,
					 .virtual = virtual,
					 .table = table,
					 .start = *address,
					 .end = *address + size };
	LIST_INSERT_HEAD(&machine->dma_mappings, mapping, link);
	return NV_OK;
}

static void drop_dma_mapping(struct dma_mapping *mapping)
{
	table_clear(mapping->table, mapping->start, mapping->end);
	LIST_REMOVE(mapping, link);
	free(mapping);
}

uint32_t unmap_for_dma(void *params)
{
	const struct {
		uint32_t client, device, virtual, memory, flags;
		uint64_t address;
	} *in = params;
	const struct nvrm_object *virtual = nvrm_find(machine->rm, in->client, in->virtual);
	struct dma_mapping *mapping;

	LIST_FOREACH(mapping, &machine->dma_mappings, link) {
		if (mapping->virtual == virtual && mapping->start == in->address) {
			drop_dma_mapping(mapping);
			return NV_OK;
		}
	}
	return NV_ERR_OBJECT_NOT_FOUND;
}

void forget_mappings(const struct nvrm_object *object)
{
	for (struct host_mapping *mapping = LIST_FIRST(&machine->host_mappings), *next; mapping;
	     mapping = next) {
		next = LIST_NEXT(mapping, link);
		if (mapping->object == object)
			drop_host_mapping(mapping);
	}
	for (struct dma_mapping *mapping = LIST_FIRST(&machine->dma_mappings), *next; mapping;
	     mapping = next) {
		next = LIST_NEXT(mapping, link);
		if (mapping->object == object || mapping->virtual == object)
			drop_dma_mapping(mapping);
	}
}
