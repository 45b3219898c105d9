// SPDX-License-Identifier: MIT
/* Allocations, the heaps that divide them, and buffers. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/log.h"
#include "core/util.h"
#include "nv/engine/engine.h"

/* Small for memory that is pinned or takes room in the BAR. */
static const uint64_t block_bytes[] = {
	[NV_MEMORY_DEVICE] = MIB(8),
	[NV_MEMORY_VISIBLE] = MIB(2),
	[NV_MEMORY_HOST] = MIB(2),
};

static bool is_vram(enum nv_memory_kind kind)
{
	return kind == NV_MEMORY_DEVICE || kind == NV_MEMORY_VISIBLE;
}

static void free_allocation(struct nv_allocation *allocation)
{
	nv_address_free(allocation->addresses);
	free(allocation);
}

static void unmap(struct nv_allocation *allocation)
{
	struct nv_card *card = allocation->engine->card;

	card->ops->free(card, &allocation->memory);
}

static int map(struct nv_allocation *allocation, bool low)
{
	struct nv_memory *memory = &allocation->memory;
	struct nv_card *card = allocation->engine->card;
	int err = nv_address_alloc(memory->bytes, low, &allocation->addresses);

	if (err)
		return err;
	memory->address = allocation->addresses->start;
	memory->bytes = align_up(memory->bytes, is_vram(memory->kind) ? NV_HUGE_PAGE_BYTES :
									(uint64_t)getpagesize());
	err = card->ops->alloc(card, memory);
	if (err)
		return err;
	log_line(allocation->engine->device->gpu.info.name,
		 "%" PRIu64 " bytes of kind %u are at %#" PRIx64, memory->bytes, memory->kind,
		 memory->address);
	err = nv_peers_add(allocation);
	if (err)
		unmap(allocation);
	return err;
}

static int allocate(const struct nv_allocation *wanted, bool low, struct nv_allocation **made)
{
	struct nv_allocation *allocation = malloc(sizeof(*allocation));
	int err;

	if (!allocation)
		return error_no_memory();
	*allocation = *wanted;
	err = map(allocation, low);
	if (err)
		free_allocation(allocation);
	else
		*made = allocation;
	return err;
}

int nv_allocate(struct nv_engine *engine, enum nv_memory_kind kind, uint64_t bytes, bool low,
		struct nv_allocation **allocation)
{
	const struct nv_allocation wanted = {
		.engine = engine,
		.memory = { .kind = kind, .bytes = bytes },
	};

	return allocate(&wanted, low, allocation);
}

void nv_release(struct nv_allocation *allocation)
{
	if (!allocation)
		return;
	nv_peers_remove(allocation);
	unmap(allocation);
	free_allocation(allocation);
}

static int allocate_offered(struct nv_engine *engine, enum nv_memory_kind kind, uint64_t bytes,
			    struct nv_allocation **allocation)
{
	const struct nv_allocation wanted = {
		.engine = engine,
		.memory = { .kind = kind, .bytes = bytes },
		.is_offered = true,
	};

	return allocate(&wanted, false, allocation);
}

static int get_block(void *context, struct heap_block *block)
{
	struct nv_allocation *allocation;
	struct nv_heap *heap = context;
	int err = allocate_offered(heap->engine, heap->kind, block->bytes, &allocation);

	if (err)
		return err;
	block->address = allocation->memory.address;
	block->host = allocation->memory.host;
	block->bytes = allocation->memory.bytes;
	block->priv = allocation;
	return 0;
}

static void put_block(void *context, struct heap_block *block)
{
	(void)context;
	nv_release(block->priv);
}

static const struct heap_ops heap_ops = { .get = get_block, .put = put_block };

void nv_heaps_init(struct nv_engine *engine)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(engine->heaps); kind++) {
		struct nv_heap *heap = &engine->heaps[kind];

		heap->engine = engine;
		heap->kind = kind;
		heap_init(&heap->heap, &heap_ops, heap, block_bytes[kind]);
	}
}

void nv_heaps_destroy(struct nv_engine *engine)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(engine->heaps); kind++)
		heap_destroy(&engine->heaps[kind].heap);
}

static int explain_shortage(struct nv_card *card, enum nv_memory_kind kind, uint64_t bytes)
{
	uint64_t free_bytes;

	if (!is_vram(kind) || !card->ops->free_bytes || card->ops->free_bytes(card, &free_bytes))
		return -ENOMEM;
	/* With enough free, something else ran out, and the path has said what. */
	if (free_bytes >= bytes && free_bytes >= block_bytes[kind])
		return -ENOMEM;
	return error_set(-ENOMEM, "out of memory, with %" PRIu64 " of %" PRIu64 " MiB free",
			 free_bytes >> 20, card->facts.memory_bytes >> 20);
}

int nv_piece_alloc(struct nv_engine *engine, enum nv_memory_kind kind, uint64_t bytes,
		   uint64_t alignment, struct nv_piece *piece)
{
	struct nv_piece made = { 0 };
	int err;

	if (alignment > HEAP_ALIGNMENT_MAX) {
		err = allocate_offered(engine, kind, bytes, &made.allocation);
		if (!err) {
			made.address = made.allocation->memory.address;
			made.host = made.allocation->memory.host;
		}
	} else {
		err = heap_alloc(&engine->heaps[kind].heap, bytes, alignment, &made.of_heap);
		if (!err) {
			made.allocation = made.of_heap.block->priv;
			made.address = made.of_heap.address;
			made.host = made.of_heap.host;
		}
	}
	if (err)
		return err == -ENOMEM ? explain_shortage(engine->card, kind, bytes) : err;
	*piece = made;
	return 0;
}

void nv_piece_free(struct nv_piece *piece)
{
	struct nv_allocation *allocation = piece->allocation;

	if (!allocation)
		return;
	nv_halt_if_lost(allocation->engine);
	if (piece->of_heap.block)
		heap_free(&allocation->engine->heaps[allocation->memory.kind].heap,
			  &piece->of_heap);
	else
		nv_release(allocation);
	*piece = (struct nv_piece){ 0 };
}

static int register_piece(struct nv_engine *engine, char *host, size_t bytes,
			  struct nv_piece *piece)
{
	size_t lead = (uintptr_t)host % getpagesize();
	const struct nv_allocation wanted = {
		.engine = engine,
		.memory = { .kind = NV_MEMORY_USER, .bytes = lead + bytes, .host = host - lead },
		.registered = host,
		.registered_bytes = bytes,
		.is_offered = true,
	};
	int err = allocate(&wanted, false, &piece->allocation);

	if (err)
		return err;
	piece->address = piece->allocation->memory.address + lead;
	piece->host = host;
	return 0;
}

int nv_buffer_create(struct rig_buffer *buffer)
{
	static const enum nv_memory_kind kinds[] = {
		[RIG_MEMORY_DEVICE] = NV_MEMORY_DEVICE,
		[RIG_MEMORY_PINNED] = NV_MEMORY_HOST,
		[RIG_MEMORY_MAPPED] = NV_MEMORY_VISIBLE,
	};
	struct nv_engine *engine = nv_engine_of(buffer->device);
	struct nv_piece *piece = malloc(sizeof(*piece));
	int err;

	if (!piece)
		return error_no_memory();
	*piece = (struct nv_piece){ 0 };
	if (buffer->origin == BUFFER_REGISTERED)
		err = register_piece(engine, buffer->host, buffer->bytes, piece);
	else
		err = nv_piece_alloc(engine, kinds[buffer->memory], buffer->bytes, 0, piece);
	if (err) {
		free(piece);
		return err;
	}
	buffer->address = piece->address;
	buffer->host = piece->host;
	buffer->priv = piece;
	return 0;
}

void nv_buffer_free(struct rig_buffer *buffer)
{
	nv_piece_free(buffer->priv);
	free(buffer->priv);
}
