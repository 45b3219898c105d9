// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "core/error.h"
#include "core/ranges.h"
#include "core/util.h"

/* Of a bin whose ranges might be too small, this many are tried before a larger one is split. */
#define NEAR_FITS_TRIED 8

static void push(struct range **list, struct range *range)
{
	range->previous = NULL;
	range->next = *list;
	if (*list)
		(*list)->previous = range;
	*list = range;
}

static void unlink_from(struct range **list, struct range *range)
{
	*(range->previous ? &range->previous->next : list) = range->next;
	if (range->next)
		range->next->previous = range->previous;
}

static void put_in_bin(struct ranges *ranges, struct range *range)
{
	unsigned int bin = log2_floor(range->bytes);

	range->is_free = true;
	push(&ranges->bins[bin], range);
	ranges->filled_bins |= UINT64_C(1) << bin;
	ranges->free_bytes += range->bytes;
}

static void take_from_bin(struct ranges *ranges, struct range *range)
{
	unsigned int bin = log2_floor(range->bytes);

	range->is_free = false;
	unlink_from(&ranges->bins[bin], range);
	if (!ranges->bins[bin])
		ranges->filled_bins &= ~(UINT64_C(1) << bin);
	ranges->free_bytes -= range->bytes;
}

/* Makes sure of the two records that one allocation can need. */
static int stock_spares(struct ranges *ranges)
{
	while (!ranges->spare || !ranges->spare->next) {
		struct range *range = malloc(sizeof(*range));

		if (!range)
			return error_no_memory();
		push(&ranges->spare, range);
	}
	return 0;
}

static struct range *take_spare(struct ranges *ranges, struct range contents)
{
	struct range *range = ranges->spare;

	unlink_from(&ranges->spare, range);
	*range = contents;
	return range;
}

int ranges_add(struct ranges *ranges, uint64_t start, uint64_t bytes, void *owner)
{
	struct range span = { .start = start, .bytes = bytes, .owner = owner };
	int err = stock_spares(ranges);

	if (!err && bytes)
		put_in_bin(ranges, take_spare(ranges, span));
	return err;
}

static uint64_t padding(const struct range *range, uint64_t alignment)
{
	return -range->start & (alignment - 1);
}

static struct range *find(const struct ranges *ranges, uint64_t bytes, uint64_t alignment,
			  size_t tries_per_bin)
{
	uint64_t bins = ranges->filled_bins & UINT64_MAX << log2_floor(bytes);

	for (; bins; bins &= bins - 1) {
		struct range *range = ranges->bins[__builtin_ctzll(bins)];

		for (size_t tries = 0; range && tries < tries_per_bin; tries++, range = range->next)
			if (range_fits(padding(range, alignment), bytes, range->bytes))
				return range;
	}
	return NULL;
}

/* Leaves @range its first @bytes, and returns the rest. */
static struct range *split(struct ranges *ranges, struct range *range, uint64_t bytes)
{
	struct range *rest = take_spare(ranges, *range);

	rest->start += bytes;
	rest->bytes -= bytes;
	rest->below = range;
	if (rest->above)
		rest->above->below = rest;
	range->above = rest;
	range->bytes = bytes;
	return rest;
}

int ranges_alloc(struct ranges *ranges, uint64_t bytes, uint64_t alignment, struct range **found)
{
	struct range *range = find(ranges, bytes, alignment, NEAR_FITS_TRIED) ?:
				      find(ranges, bytes, alignment, SIZE_MAX);
	int err = range ? stock_spares(ranges) : -ENOSPC;

	if (err)
		return err;
	take_from_bin(ranges, range);
	if (padding(range, alignment)) {
		struct range *skipped = range;

		range = split(ranges, skipped, padding(skipped, alignment));
		put_in_bin(ranges, skipped);
	}
	if (range->bytes > bytes)
		put_in_bin(ranges, split(ranges, range, bytes));
	push(&ranges->used, range);
	*found = range;
	return 0;
}

static void absorb_above(struct ranges *ranges, struct range *range)
{
	struct range *above = range->above;

	range->bytes += above->bytes;
	range->above = above->above;
	if (range->above)
		range->above->below = range;
	push(&ranges->spare, above);
}

struct range *ranges_free(struct ranges *ranges, struct range *range)
{
	if (!range)
		return NULL;
	unlink_from(&ranges->used, range);
	if (range->above && range->above->is_free) {
		take_from_bin(ranges, range->above);
		absorb_above(ranges, range);
	}
	if (range->below && range->below->is_free) {
		range = range->below;
		take_from_bin(ranges, range);
		absorb_above(ranges, range);
	}
	put_in_bin(ranges, range);
	return range->below || range->above ? NULL : range;
}

void ranges_remove(struct ranges *ranges, struct range *span)
{
	take_from_bin(ranges, span);
	free(span);
}

static void free_list(struct range *range)
{
	while (range) {
		struct range *next = range->next;

		free(range);
		range = next;
	}
}

void ranges_destroy(struct ranges *ranges)
{
	for (size_t bin = 0; bin < RANGE_BINS; bin++)
		free_list(ranges->bins[bin]);
	free_list(ranges->used);
	free_list(ranges->spare);
	*ranges = (struct ranges){ 0 };
}
