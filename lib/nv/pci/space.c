// SPDX-License-Identifier: MIT
/* An address space: its page tables in VRAM, and a tree on the host, so that none is read back. */
#include <stdio.h>
#include <stdlib.h>

#include "nv/pci/pci.h"

#define ENTRIES_MAX (NV_TABLE_BYTES / sizeof(uint64_t))

struct nv_table {
	struct range *vram;
	unsigned int level, entry_count; /* of those that are valid */
	bool is_valid[ENTRIES_MAX];
	struct nv_table *next_retired;
	struct nv_table *lower[]; /* none at NV_LEVEL_SMALL */
};

static const struct nv_table_level *level_of(const struct nv_pci *pci, const struct nv_table *table)
{
	return &pci->generation->tables->levels[table->level];
}

static size_t index_of(const struct nv_table_level *level, uint64_t address)
{
	return address >> level->shift & (BIT(level->bits) - 1);
}

static void mark(struct nv_table *table, size_t first, size_t count, bool is_valid)
{
	for (size_t i = first; i < first + count; i++) {
		table->entry_count += is_valid - table->is_valid[i];
		table->is_valid[i] = is_valid;
	}
}

static int new_table(struct nv_pci *pci, unsigned int level, struct nv_table **made)
{
	size_t lower_count = level == NV_LEVEL_SMALL ? 0 : ENTRIES_MAX;
	struct nv_table *table =
		calloc(1, sizeof(*table) + lower_count * sizeof(struct nv_table *));
	int err;

	if (!table)
		return error_no_memory();
	table->level = level;
	err = nv_vram_alloc_zeroed(pci, NV_TABLE_BYTES, &table->vram);
	if (err)
		free(table);
	else
		*made = table;
	return err;
}

/* Frees a list of tables, and all that is below them. */
static void free_tables(struct nv_pci *pci, struct nv_table *table)
{
	while (table) {
		struct nv_table *next = table->next_retired;

		for (size_t i = 0; table->level != NV_LEVEL_SMALL && i < ENTRIES_MAX; i++) {
			if (table->lower[i]) {
				table->lower[i]->next_retired = next;
				next = table->lower[i];
			}
		}
		nv_vram_free(pci, table->vram);
		free(table);
		table = next;
	}
}

int nv_space_create(struct nv_pci *pci, struct nv_space *space)
{
	int err = new_table(pci, pci->generation->tables->level_count - 1, &space->root);

	if (!err)
		pthread_mutex_init(&space->lock, NULL);
	return err;
}

void nv_space_destroy(struct nv_pci *pci, struct nv_space *space)
{
	if (!space->root)
		return;
	free_tables(pci, space->root);
	space->root = NULL;
	pthread_mutex_destroy(&space->lock);
}

static int link_table(struct nv_pci *pci, struct nv_table *table, size_t index)
{
	const struct nv_table_level *level = level_of(pci, table);
	int err = new_table(pci, table->level - 1, &table->lower[index]);
	uint64_t entry;

	if (err)
		return err;
	mark(table, index, 1, true);
	entry = pci->generation->tables->table(table->lower[index]->vram->start);
	return nv_vram_write(
		pci, table->vram->start + index * level->entry_bytes + level->pointer_offset,
		&entry, 1);
}

static int reach_table(struct nv_pci *pci, struct nv_space *space, uint64_t address,
		       unsigned int level, struct nv_table **found)
{
	struct nv_table *table = space->root;

	while (table->level > level) {
		size_t index = index_of(level_of(pci, table), address);
		int err = table->lower[index] ? 0 : link_table(pci, table, index);

		if (err)
			return err;
		table = table->lower[index];
	}
	*found = table;
	return 0;
}

int nv_space_table(struct nv_pci *pci, struct nv_space *space, uint64_t address, unsigned int level,
		   uint64_t *vram_address)
{
	struct nv_table *table;
	int err;

	pthread_mutex_lock(&space->lock);
	err = reach_table(pci, space, address, level, &table);
	if (!err)
		*vram_address = table->vram->start;
	pthread_mutex_unlock(&space->lock);
	return err;
}

/* Maps as much as one table holds, and says how much in *@bytes. */
static int map_in_one_table(struct nv_pci *pci, struct nv_space *space, uint64_t address,
			    uint64_t target, uint64_t *bytes, unsigned int flags)
{
	bool is_huge = (address | target) % NV_HUGE_PAGE_BYTES == 0 && *bytes >= NV_HUGE_PAGE_BYTES;
	uint64_t words[ENTRIES_MAX] = { 0 };
	const struct nv_table_level *level;
	size_t first, count, stride;
	struct nv_table *table;
	int err =
		reach_table(pci, space, address, is_huge ? NV_LEVEL_HUGE : NV_LEVEL_SMALL, &table);

	if (err)
		return err;
	level = level_of(pci, table);
	stride = level->entry_bytes / sizeof(*words);
	first = index_of(level, address);
	count = MIN(*bytes >> level->shift, BIT(level->bits) - first);
	for (size_t i = 0; i < count; i++)
		words[i * stride] =
			pci->generation->tables->page(target + (i << level->shift), flags);
	mark(table, first, count, true);
	*bytes = count << level->shift;
	return nv_vram_write(pci, table->vram->start + first * level->entry_bytes, words,
			     count * stride);
}

int nv_space_map(struct nv_pci *pci, struct nv_space *space, uint64_t address, uint64_t target,
		 uint64_t bytes, unsigned int flags)
{
	int err = 0;

	pthread_mutex_lock(&space->lock);
	for (uint64_t done = 0, step; done < bytes && !err; done += step) {
		step = bytes - done;
		err = map_in_one_table(pci, space, address + done, target + done, &step, flags);
	}
	pthread_mutex_unlock(&space->lock);
	return err;
}

static int await_invalidate(struct nv_pci *pci)
{
	return nv_wait(pci, NV_VIRTUAL_FUNCTION_PRIV_MMU_INVALIDATE, INVALIDATE_TRIGGER, 0,
		       HARDWARE_TIMEOUT_NS);
}

/* From NVIDIA's kgmmuInvalidateTlb_GM107() and kgmmuCommitTlbInvalidate_TU102(). */
static int invalidate(struct nv_pci *pci, struct nv_space *space)
{
	uint64_t root_page = space->root->vram->start >> 12;
	int err = nv_check_failure(pci);

	if (err)
		return err;
	nv_vram_flush(pci);
	err = await_invalidate(pci);
	if (!err) {
		nv_write(pci, NV_VIRTUAL_FUNCTION_PRIV_MMU_INVALIDATE_PDB, root_page << 4);
		nv_write(pci, NV_VIRTUAL_FUNCTION_PRIV_MMU_INVALIDATE_UPPER_PDB, root_page >> 28);
		nv_write(pci, NV_VIRTUAL_FUNCTION_PRIV_MMU_INVALIDATE,
			 INVALIDATE_TRIGGER | INVALIDATE_ALL_VA);
		err = await_invalidate(pci);
	}
	return err ? nv_give_up(pci, err) : 0;
}

int nv_space_commit(struct nv_pci *pci, struct nv_space *space)
{
	int err;

	pthread_mutex_lock(&space->lock);
	err = invalidate(pci, space);
	pthread_mutex_unlock(&space->lock);
	return err;
}

static void clear_entries(struct nv_pci *pci, struct nv_table *table, size_t first, size_t count)
{
	size_t entry_bytes = level_of(pci, table)->entry_bytes;
	int err = nv_vram_write(pci, table->vram->start + first * entry_bytes, NULL,
				count * entry_bytes / sizeof(uint64_t));

	if (err)
		nv_give_up(pci, err);
	mark(table, first, count, false);
}

/*
 * Clears what the lowest table over @address has before @end, and returns where to go on. Tables
 * that this empties join @retired: the MMU may still hold them, until the invalidate.
 */
static uint64_t unmap_in_one_table(struct nv_pci *pci, struct nv_space *space, uint64_t address,
				   uint64_t end, struct nv_table **retired)
{
	struct nv_table *path[NV_TABLE_LEVELS_MAX], *table = space->root;
	const struct nv_table_level *level = level_of(pci, table);
	size_t index = index_of(level, address), count = 1, depth = 0;

	while (table->level != NV_LEVEL_SMALL && table->lower[index]) {
		path[depth++] = table;
		table = table->lower[index];
		level = level_of(pci, table);
		index = index_of(level, address);
	}
	if (table->level == NV_LEVEL_SMALL)
		count = MIN(divide_up(end - address, NV_SMALL_PAGE_BYTES), ENTRIES_MAX - index);
	if (table->level == NV_LEVEL_SMALL || table->is_valid[index])
		clear_entries(pci, table, index, count);

	while (depth && !table->entry_count) {
		table->next_retired = *retired;
		*retired = table;
		table = path[--depth];
		index = index_of(level_of(pci, table), address);
		table->lower[index] = NULL;
		clear_entries(pci, table, index, 1);
	}
	return ((address >> level->shift) + count) << level->shift;
}

void nv_space_unmap(struct nv_pci *pci, struct nv_space *space, uint64_t address, uint64_t bytes)
{
	struct nv_table *retired = NULL;
	char message[ERROR_MESSAGE_MAX];
	uint64_t end = address + bytes;

	snprintf(message, sizeof(message), "%s", rig_error_message());
	pthread_mutex_lock(&space->lock);
	while (address < end)
		address = unmap_in_one_table(pci, space, address, end, &retired);
	if (invalidate(pci, space))
		error_format("%s", message);
	free_tables(pci, retired);
	pthread_mutex_unlock(&space->lock);
}
