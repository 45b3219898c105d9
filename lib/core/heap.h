/* SPDX-License-Identifier: MIT */
/* Cuts small allocations out of a path's large ones, so that they cost no system call. */
#ifndef RIG_CORE_HEAP_H
#define RIG_CORE_HEAP_H

#include <pthread.h>

#include "core/ranges.h"

/* A block's address is a multiple of this, and no allocation may ask for more. */
#define HEAP_ALIGNMENT_MAX 4096
/* Every allocation is aligned to this, and takes a multiple of it. */
#define HEAP_GRANULE 256

struct heap_block {
	uint64_t address;
	void *host; /* NULL if the host cannot address it */
	uint64_t bytes;
	void *priv;
	struct heap_block *previous, *next; /* the heap's */
};

/* They are called under the heap's lock. */
struct heap_ops {
	/* Fills in a block of block->bytes, which it may round up. */
	int (*get)(void *context, struct heap_block *block);
	void (*put)(void *context, struct heap_block *block);
};

struct heap {
	const struct heap_ops *ops;
	void *context;
	uint64_t block_bytes;
	pthread_mutex_t lock;
	struct ranges ranges;
	struct heap_block *blocks;
	struct range *idle; /* an empty block that is kept, so that a loop does not get and put */
};

struct heap_piece {
	uint64_t address;
	void *host;
	struct heap_block *block; /* NULL in a zeroed piece */
	struct range *range;	  /* NULL if it has the block to itself */
};

/* An allocation of more than half of @block_bytes gets a block to itself. */
void heap_init(struct heap *heap, const struct heap_ops *ops, void *context, uint64_t block_bytes);

/* Puts back every block, in use or not. Takes a zeroed heap. */
void heap_destroy(struct heap *heap);

/* @bytes is not 0. @alignment is a power of two, or 0. The contents are undefined. */
int heap_alloc(struct heap *heap, uint64_t bytes, uint64_t alignment, struct heap_piece *piece);

/* Zeroes the piece, and takes a zeroed one. */
void heap_free(struct heap *heap, struct heap_piece *piece);

#endif
