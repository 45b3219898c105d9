// SPDX-License-Identifier: MIT
/* External ranges and their mappings, as in uvm_map_external.c. */
#include "nvdev/uvm.h"

#define MAPPING_READ_ONLY 3
#define LAST_CACHING_TYPE 2

struct extent {
	uint64_t base, length;
};

/*
 * UVM_MAP_EXTERNAL_ALLOCATION_PARAMS is a head, as many attributes as the release has, and a tail.
 */
struct map_head {
	struct extent extent;
	uint64_t offset;
	struct attributes {
		uuid name;
		uint32_t mapping, caching, format, element_bits, compression;
	} gpus[];
};

struct map_tail {
	uint64_t gpu_count;
	int32_t descriptor;
	uint32_t client, memory, status;
};

static bool is_valid(const struct extent *extent)
{
	return extent->base && extent->length && !((extent->base | extent->length) % PAGE) &&
	       extent->base + extent->length > extent->base;
}

/* The external range that holds all of @extent, or NULL. */
static const struct range *find_range(const struct space *space, const struct extent *extent)
{
	const struct range *range = table_find(space->ranges, extent->base, extent->base + 1);

	return is_valid(extent) && range && !range->of_channel &&
			       extent->length <= range->end - extent->base ?
		       range :
		       NULL;
}

uint32_t create_range(struct space *space, void *params)
{
	const struct extent *in = params;

	if (!is_valid(in))
		return NV_ERR_INVALID_ADDRESS;
	if (table_find(space->ranges, in->base, in->base + in->length))
		return NV_ERR_UVM_ADDRESS_IN_USE;
	table_put(space->ranges,
		  &(struct range){ .start = in->base, .end = in->base + in->length });
	machine->uvm_ranges++;
	return NV_OK;
}

/* Even system memory has a GPU that owns it, which must be registered. */
static bool can_reach(const struct space *space, size_t gpu, const struct memory *memory)
{
	size_t owner = memory->card->index;

	return space->registered[owner] &&
	       (owner == gpu || memory->kind != VIDEO_MEMORY || space->peers[gpu][owner]);
}

void drop_lost_mappings(struct space *space)
{
	for (size_t gpu = 0; gpu < MAX_CARDS; gpu++) {
		struct table *table = space->tables[gpu];

		for (size_t i = table ? table->count : 0; i--;)
			if (!can_reach(space, gpu, table->ranges[i].memory))
				table_clear(table, table->ranges[i].start, table->ranges[i].end);
	}
}

static uint32_t check_mapping(const struct space *space, const struct map_head *head,
			      const struct attributes *gpu, const struct memory *memory)
{
	const struct card *card = registered_card(space, gpu->name);
	const struct extent *extent = &head->extent;

	if (gpu->mapping > MAPPING_READ_ONLY || gpu->caching > LAST_CACHING_TYPE)
		return NV_ERR_INVALID_ARGUMENT;
	if (!card || !space->tables[card->index])
		return NV_ERR_INVALID_DEVICE;
	if ((extent->base + extent->length - 1) >> (card->chip->sm < 90 ? 48 : 56))
		return NV_ERR_OUT_OF_RANGE;
	if (!memory)
		return NV_ERR_OBJECT_NOT_FOUND;
	if (!can_reach(space, card->index, memory))
		return NV_ERR_INVALID_DEVICE;
	if (head->offset % PAGE)
		return NV_ERR_INVALID_ADDRESS;
	if (head->offset > memory->size || extent->length > memory->size - head->offset)
		return NV_ERR_INVALID_OFFSET;
	return NV_OK;
}

uint32_t map_external(struct space *space, void *params)
{
	size_t tail_at = nvrm_size(machine->rm, NVRM_UVM_MAP_PARAMS) - sizeof(struct map_tail);
	const struct map_head *head = params;
	const struct map_tail *tail = (void *)((uint8_t *)params + tail_at);
	struct memory *memory = find_memory(tail->client, tail->memory);
	uint32_t status = NV_OK;

	if (!tail->gpu_count || tail->gpu_count > (tail_at - sizeof(*head)) / sizeof(head->gpus[0]))
		return NV_ERR_INVALID_ARGUMENT;
	if (!find_range(space, &head->extent))
		return NV_ERR_INVALID_ADDRESS;
	for (size_t i = 0; i < tail->gpu_count && !status; i++)
		status = check_mapping(space, head, &head->gpus[i], memory);
	for (size_t i = 0; i < tail->gpu_count && !status; i++)
		table_put(
			space->tables[registered_card(space, head->gpus[i].name)->index],
			&(struct range){ .start = head->extent.base,
					 .end = head->extent.base + head->extent.length,
					 .memory = memory,
					 .offset = head->offset,
					 .read_only = head->gpus[i].mapping == MAPPING_READ_ONLY });
	return status;
}

uint32_t unmap_external(struct space *space, void *params)
{
	const struct {
		struct extent extent;
		uuid name;
	} *in = params;
	const struct card *card = registered_card(space, in->name);

	if (!find_range(space, &in->extent))
		return NV_ERR_INVALID_ADDRESS;
	if (!card)
		return NV_ERR_INVALID_DEVICE;
	if (space->tables[card->index])
		table_clear(space->tables[card->index], in->extent.base,
			    in->extent.base + in->extent.length);
	return NV_OK;
}

uint32_t free_range(struct space *space, void *params)
{
	bool has_length = nvrm_size(machine->rm, NVRM_UVM_FREE_PARAMS) > sizeof(struct extent);
	const struct extent *in = params;
	const struct range *range = find_range(space, &(struct extent){ in->base, PAGE });
	uint64_t end;

	if (!range || range->start != in->base ||
	    (has_length && range->end != in->base + in->length))
		return NV_ERR_INVALID_ADDRESS;
	end = range->end;
	for (size_t gpu = 0; gpu < MAX_CARDS; gpu++)
		if (space->tables[gpu])
			table_clear(space->tables[gpu], in->base, end);
	table_clear(space->ranges, in->base, end);
	machine->uvm_ranges--;
	return NV_OK;
}
