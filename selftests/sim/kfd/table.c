// SPDX-License-Identifier: MIT
/* Numbers for handles, queues and events, given out as the kernel's idr does. */
#include "kfd/kfd.h"

size_t kfd_table_add(struct kfd_table *table, void *item)
{
	size_t number = table->count < table->size ? table->lowest_free : table->size;

	while (number < table->size && table->items[number])
		number++;
	if (number == table->size) {
		void **items = preload_allocate((2 * number + 16) * sizeof(*items));

		if (number)
			memcpy(items, table->items, number * sizeof(*items));
		free(table->items);
		table->items = items;
		table->size = 2 * number + 16;
	}
	table->items[number] = item;
	table->count++;
	table->lowest_free = number + 1;
	return number;
}

void *kfd_table_get(const struct kfd_table *table, uint64_t number)
{
	return number < table->size ? table->items[number] : NULL;
}

void kfd_table_remove(struct kfd_table *table, size_t number)
{
	table->items[number] = NULL;
	table->count--;
	if (number < table->lowest_free)
		table->lowest_free = number;
}
