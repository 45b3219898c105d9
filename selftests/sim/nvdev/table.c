// SPDX-License-Identifier: MIT
/* Page tables, and UVM's list of ranges. */
#include "nvdev/nvdev.h"

struct table *table_create(void)
{
	struct table *table = preload_allocate(sizeof(*table));

	table->users = 1;
	return table;
}

void table_drop(struct table *table)
{
	if (!table || --table->users)
		return;
	table_clear(table, 0, UINT64_MAX);
	free(table->ranges);
	free(table);
}

static size_t first_ending_after(const struct table *table, uint64_t address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (table->ranges[middle].end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

struct range *table_find(const struct table *table, uint64_t start, uint64_t end)
{
	size_t at = first_ending_after(table, start);

	return at < table->count && table->ranges[at].start < end ? &table->ranges[at] : NULL;
}

uint64_t table_room(const struct table *table, uint64_t start, uint64_t end, uint64_t size,
		    uint64_t alignment)
{
	for (start = round_up(start ?: 1, alignment); start < end && size <= end - start;) {
		const struct range *taken = table_find(table, start, start + size);

		if (!taken)
			return start;
		start = round_up(taken->end, alignment);
	}
	return 0;
}

static void insert(struct table *table, struct range range)
{
	size_t at = first_ending_after(table, range.start);

	table->ranges = reallocarray(table->ranges, table->count + 1, sizeof(range));
	if (!table->ranges)
		abort();
	memmove(&table->ranges[at + 1], &table->ranges[at], (table->count++ - at) * sizeof(range));
	table->ranges[at] = range;
	memory_hold(range.memory);
}

void table_put(struct table *table, const struct range *range)
{
	table_clear(table, range->start, range->end);
	insert(table, *range);
}

void table_clear(struct table *table, uint64_t start, uint64_t end)
{
	struct range *found;

	while ((found = table_find(table, start, end))) {
		struct range before = *found, after = *found;

		memmove(found, found + 1,
			(table->ranges + --table->count - found) * sizeof(*found));
		before.end = start;
		after.offset += end - after.start;
		after.start = end;
		if (before.start < before.end)
			insert(table, before);
		if (after.start < after.end)
			insert(table, after);
		memory_drop(before.memory);
	}
}
