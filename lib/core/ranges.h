/* SPDX-License-Identifier: MIT */
/* Hands out parts of spans of addresses, which it never touches. The caller does the locking. */
#ifndef RIG_CORE_RANGES_H
#define RIG_CORE_RANGES_H

#include <stdbool.h>
#include <stdint.h>

#define RANGE_BINS 64

struct range {
	uint64_t start, bytes;
	void *owner; /* of its span */
	/* The rest is the allocator's. */
	bool is_free;
	struct range *below, *above;   /* its neighbours in the span */
	struct range *previous, *next; /* in its bin, or among those in use */
};

/* Starts zeroed. */
struct ranges {
	uint64_t free_bytes;
	uint64_t filled_bins;
	struct range *bins[RANGE_BINS]; /* the free ones, by the logarithm of their size */
	struct range *used, *spare;
};

/* Adds a span, which overlaps no other and is never merged with one. */
int ranges_add(struct ranges *ranges, uint64_t start, uint64_t bytes, void *owner);

/*
 * @bytes is not 0, and @alignment is a power of two. Returns -ENOSPC with no message if nothing
 * fits, or -ENOMEM.
 */
int ranges_alloc(struct ranges *ranges, uint64_t bytes, uint64_t alignment, struct range **range);

/* Returns the span, as one free range, if none of it is in use any more. Takes NULL. */
struct range *ranges_free(struct ranges *ranges, struct range *range);

/* Forgets a span that ranges_free() has just returned. */
void ranges_remove(struct ranges *ranges, struct range *span);

/* Ends the ranges that are still in use too, and leaves it zeroed. */
void ranges_destroy(struct ranges *ranges);

#endif
