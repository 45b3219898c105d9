// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdlib.h>

#include "core/error.h"
#include "core/heap.h"
#include "core/util.h"

/* Beyond any GPU's address space, and far from where rounding up could overflow. */
#define BYTES_MAX (UINT64_C(1) << 48)

void heap_init(struct heap *heap, const struct heap_ops *ops, void *context, uint64_t block_bytes)
{
	*heap = (struct heap){ .ops = ops, .context = context, .block_bytes = block_bytes };
	pthread_mutex_init(&heap->lock, NULL);
}

static int get_block(struct heap *heap, uint64_t bytes, struct heap_block **got)
{
	struct heap_block *block = calloc(1, sizeof(*block));
	int err;

	if (!block)
		return error_no_memory();
	block->bytes = bytes;
	err = heap->ops->get(heap->context, block);
	if (err) {
		free(block);
		return err;
	}
	block->next = heap->blocks;
	if (block->next)
		block->next->previous = block;
	heap->blocks = block;
	*got = block;
	return 0;
}

static void put_block(struct heap *heap, struct heap_block *block)
{
	if (heap->blocks == block)
		heap->blocks = block->next;
	else
		block->previous->next = block->next;
	if (block->next)
		block->next->previous = block->previous;
	heap->ops->put(heap->context, block);
	free(block);
}

static void put_idle(struct heap *heap)
{
	if (!heap->idle)
		return;
	put_block(heap, heap->idle->owner);
	ranges_remove(&heap->ranges, heap->idle);
	heap->idle = NULL;
}

void heap_destroy(struct heap *heap)
{
	if (!heap->ops)
		return;
	while (heap->blocks)
		put_block(heap, heap->blocks);
	ranges_destroy(&heap->ranges);
	pthread_mutex_destroy(&heap->lock);
	heap->ops = NULL;
}

static int grow(struct heap *heap)
{
	struct heap_block *block;
	int err = get_block(heap, heap->block_bytes, &block);

	if (err)
		return err;
	err = ranges_add(&heap->ranges, block->address, block->bytes, block);
	if (err)
		put_block(heap, block);
	return err;
}

static int alloc_part(struct heap *heap, uint64_t bytes, uint64_t alignment,
		      struct heap_piece *piece)
{
	const void *idle_block = heap->idle ? heap->idle->owner : NULL;
	int err = ranges_alloc(&heap->ranges, bytes, alignment, &piece->range);

	if (err == -ENOSPC)
		err = grow(heap) ?: ranges_alloc(&heap->ranges, bytes, alignment, &piece->range);
	if (err)
		return err;
	piece->block = piece->range->owner;
	piece->address = piece->range->start;
	if (piece->block == idle_block)
		heap->idle = NULL;
	return 0;
}

static int alloc_whole(struct heap *heap, uint64_t bytes, struct heap_piece *piece)
{
	int err = get_block(heap, bytes, &piece->block);

	if (err == -ENOMEM && heap->idle) {
		put_idle(heap);
		err = get_block(heap, bytes, &piece->block);
	}
	if (!err)
		piece->address = piece->block->address;
	return err;
}

int heap_alloc(struct heap *heap, uint64_t bytes, uint64_t alignment, struct heap_piece *piece)
{
	struct heap_piece made = { 0 };
	int err;

	if (bytes > BYTES_MAX)
		return error_set(-ENOMEM, "no GPU can address that much");
	if (alignment > HEAP_ALIGNMENT_MAX)
		return error_set(-EINVAL,
				 "it asks for an alignment of %" PRIu64 "; the limit is %d",
				 alignment, HEAP_ALIGNMENT_MAX);
	bytes = align_up(bytes, HEAP_GRANULE);
	pthread_mutex_lock(&heap->lock);
	if (bytes > heap->block_bytes / 2)
		err = alloc_whole(heap, bytes, &made);
	else
		err = alloc_part(heap, bytes, MAX(alignment, HEAP_GRANULE), &made);
	pthread_mutex_unlock(&heap->lock);
	if (err)
		return err;
	if (made.block->host)
		made.host = (char *)made.block->host + (made.address - made.block->address);
	*piece = made;
	return 0;
}

void heap_free(struct heap *heap, struct heap_piece *piece)
{
	struct range *emptied;

	if (!piece->block)
		return;
	pthread_mutex_lock(&heap->lock);
	if (!piece->range)
		put_block(heap, piece->block);
	emptied = ranges_free(&heap->ranges, piece->range);
	if (emptied) {
		put_idle(heap);
		heap->idle = emptied;
	}
	pthread_mutex_unlock(&heap->lock);
	*piece = (struct heap_piece){ 0 };
}
