// SPDX-License-Identifier: MIT
/* Heaps, and the buffers in them. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "amd/engine/channel.h"
#include "amd/engine/memory.h"
#include "core/barrier.h"
#include "core/util.h"

static const uint64_t block_bytes[AMD_HEAPS] = {
	[AMD_MEMORY_DEVICE] = MIB(8),
	[AMD_MEMORY_VISIBLE] = MIB(2),
	[AMD_MEMORY_HOST] = MIB(2),
};

static const enum amd_memory_kind kinds[] = {
	[RIG_MEMORY_DEVICE] = AMD_MEMORY_DEVICE,
	[RIG_MEMORY_PINNED] = AMD_MEMORY_HOST,
	[RIG_MEMORY_MAPPED] = AMD_MEMORY_VISIBLE,
};

/* Of all devices, so that a launch on one with peers takes no lock while there are none. */
static atomic_size_t visible_buffers;

static uint64_t page_bytes(void)
{
	return sysconf(_SC_PAGESIZE);
}

int amd_memory_alloc(struct amd_device *device, enum amd_memory_kind kind, uint64_t bytes,
		     struct amd_memory *memory)
{
	struct amd_memory made = { .kind = kind, .bytes = align_up(bytes, page_bytes()) };
	uint64_t total = device->core->gpu.info.memory_bytes;
	int err;

	if (kind != AMD_MEMORY_HOST && total && bytes > total)
		return error_set(-ENOMEM, "out of memory: the GPU has %" PRIu64 " MiB in all",
				 total >> 20);
	err = device->card->ops->alloc(device->card, &made);
	if (!err)
		*memory = made;
	return err;
}

void amd_memory_free(struct amd_device *device, struct amd_memory *memory)
{
	if (!memory->bytes)
		return;
	amd_halt_if_lost(device);
	device->card->ops->free(device->card, memory);
	*memory = (struct amd_memory){ 0 };
}

static void region_destroy(struct amd_region *region)
{
	amd_region_withdraw(region);
	amd_memory_free(region->owner, &region->memory);
	free(region);
}

/* Takes over @wanted's memory, also if it fails. */
static int region_create(struct amd_region *wanted, struct amd_region **created)
{
	struct amd_region *region = malloc(sizeof(*region));
	int err;

	if (!region) {
		amd_memory_free(wanted->owner, &wanted->memory);
		return error_no_memory();
	}
	*region = *wanted;
	err = amd_region_publish(region);
	if (err) {
		amd_memory_free(region->owner, &region->memory);
		free(region);
		return err;
	}
	*created = region;
	return 0;
}

static int get_block(void *context, struct heap_block *block)
{
	struct amd_heap *heap = context;
	struct amd_region wanted = { .owner = heap->device }, *region;
	int err = amd_memory_alloc(heap->device, heap->kind, block->bytes, &wanted.memory);

	if (err)
		return err;
	if (wanted.memory.host) {
		wanted.pinned_from = (uintptr_t)wanted.memory.host;
		wanted.pinned_to = wanted.pinned_from + wanted.memory.bytes;
	}
	err = region_create(&wanted, &region);
	if (err)
		return err;
	block->address = region->memory.address;
	block->host = region->memory.host;
	block->bytes = region->memory.bytes;
	block->priv = region;
	return 0;
}

static void put_block(void *context, struct heap_block *block)
{
	(void)context;
	region_destroy(block->priv);
}

void amd_heaps_init(struct amd_device *device)
{
	static const struct heap_ops ops = { get_block, put_block };

	for (int kind = 0; kind < AMD_HEAPS; kind++) {
		struct amd_heap *heap = &device->heaps[kind];

		heap->device = device;
		heap->kind = kind;
		heap_init(&heap->heap, &ops, heap, block_bytes[kind]);
	}
}

void amd_heaps_destroy(struct amd_device *device)
{
	for (int kind = 0; kind < AMD_HEAPS; kind++)
		heap_destroy(&device->heaps[kind].heap);
}

int amd_piece_alloc(struct amd_device *device, enum amd_memory_kind kind, uint64_t bytes,
		    uint64_t alignment, struct heap_piece *piece)
{
	return heap_alloc(&device->heaps[kind].heap, bytes, alignment, piece);
}

void amd_piece_free(struct heap_piece *piece)
{
	struct amd_region *region;

	if (!piece->block)
		return;
	region = amd_region_of(piece);
	amd_halt_if_lost(region->owner);
	heap_free(&region->owner->heaps[region->memory.kind].heap, piece);
}

static int register_pages(struct rig_buffer *buffer, struct amd_buffer *ours)
{
	struct amd_device *device = amd_device_of(buffer->device);
	uintptr_t from = (uintptr_t)buffer->host, to = from + buffer->bytes;
	uintptr_t first = align_down(from, page_bytes());
	struct amd_region wanted = {
		.memory = { .kind = AMD_MEMORY_USER,
			    .bytes = divide_up(to - first, page_bytes()) * page_bytes(),
			    .host = (char *)buffer->host - (from - first) },
		.owner = device,
		.pinned_from = from,
		.pinned_to = to,
	};
	int err = amd_check_unpinned(from, to);

	if (!err)
		err = device->card->ops->alloc(device->card, &wanted.memory);
	if (!err)
		err = region_create(&wanted, &ours->region);
	if (!err)
		buffer->address = ours->region->memory.address + (from - first);
	return err;
}

static int allocate(struct rig_buffer *buffer, struct amd_buffer *ours)
{
	struct amd_device *device = amd_device_of(buffer->device);
	int err = amd_piece_alloc(device, kinds[buffer->memory], buffer->bytes, 0, &ours->piece);

	if (err)
		return err;
	ours->region = amd_region_of(&ours->piece);
	buffer->address = ours->piece.address;
	buffer->host = ours->piece.host;
	if (buffer->memory == RIG_MEMORY_MAPPED) {
		device->visible_buffers++;
		visible_buffers++;
	}
	return 0;
}

int amd_buffer_create(struct rig_buffer *buffer)
{
	struct amd_buffer *ours = calloc(1, sizeof(*ours));
	int err;

	if (!ours)
		return error_no_memory();
	err = buffer->origin == BUFFER_REGISTERED ? register_pages(buffer, ours) :
						    allocate(buffer, ours);
	if (err)
		free(ours);
	else
		buffer->priv = ours;
	return err;
}

void amd_buffer_free(struct rig_buffer *buffer)
{
	struct amd_device *device = amd_device_of(buffer->device);
	struct amd_buffer *ours = buffer->priv;

	if (buffer->memory == RIG_MEMORY_MAPPED) {
		/* A store that is still on its way would land in the memory's next life. */
		if (!device->core->lost)
			amd_flush_hdp(device);
		device->visible_buffers--;
		visible_buffers--;
	}
	if (buffer->origin == BUFFER_REGISTERED)
		region_destroy(ours->region);
	else
		amd_piece_free(&ours->piece);
	free(ours);
}

void amd_flush_hdp(struct amd_device *device)
{
	barrier_write();
	device->card->ops->flush_hdp(device->card);
}

/* Writes to two cards arrive in any order. Only a read shows that the flush has. */
void amd_flush_hdp_for_peer(const struct amd_region *region)
{
	amd_flush_hdp(region->owner);
	barrier_full();
	shared_read32(region->memory.host);
	barrier_full();
}

bool amd_flush_host_writes(struct amd_device *device)
{
	bool has_own = device->visible_buffers;

	if (has_own)
		amd_flush_hdp(device);
	return (device->has_peers && visible_buffers && amd_flush_peers(device)) || has_own;
}
