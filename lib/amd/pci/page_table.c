// SPDX-License-Identifier: MIT
/* The page tables, which lie in VRAM and are only ever written. The host keeps their shape. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "amd/pci/internal.h"

#define TABLES_BYTES_MIN MIB(32)

struct page_table {
	struct range *range;
	uint32_t used;
	uint64_t is_valid[PTE_ENTRIES / 64];
	struct page_table *next_unused;
	struct page_table *children[]; /* none in the last level */
};

/* Enough to map twice the VRAM's size of scattered host pages. */
uint64_t amd_tables_end(const struct pci_card *card)
{
	uint64_t bytes = MAX(align_up(card->vram_bytes / 256, MIB(2)), TABLES_BYTES_MIN);

	return MIN(bytes, card->vram.bytes);
}

static int create_table(struct pci_card *card, enum pte_level level, struct page_table **tablep)
{
	size_t children = level == PTE_PTB ? 0 : PTE_ENTRIES;
	struct page_table *table = calloc(1, sizeof(*table) + children * sizeof(void *));
	int err;

	if (!table)
		return error_no_memory();
	err = ranges_alloc(&card->table_ranges, PTE_PAGE_BYTES, PTE_PAGE_BYTES, &table->range);
	if (err) {
		free(table);
		return err == -ENOSPC ?
			       error_set(-ENOMEM,
					 "out of memory: the page tables have filled their %" PRIu64
					 " MiB",
					 amd_tables_end(card) >> 20) :
			       err;
	}
	memset(card->vram.base + table->range->start, 0, PTE_PAGE_BYTES);
	*tablep = table;
	return 0;
}

int amd_tables_create(struct pci_card *card)
{
	return ranges_add(&card->table_ranges, VRAM_PAGE_TABLES, amd_tables_end(card) - VRAM_PAGE_TABLES, NULL) ?:
		       create_table(card, PTE_PDB2, &card->root);
}

// NOLINTNEXTLINE(misc-no-recursion): four levels
static void destroy_table(struct page_table *table, enum pte_level level)
{
	for (size_t i = 0; table && level != PTE_PTB && i < PTE_ENTRIES; i++)
		destroy_table(table->children[i], level - 1);
	free(table);
}

void amd_tables_destroy(struct pci_card *card)
{
	destroy_table(card->root, PTE_PDB2);
	card->root = NULL;
	ranges_destroy(&card->table_ranges);
}

uint64_t amd_tables_root(const struct pci_card *card)
{
	return card->vram_physical + card->root->range->start;
}

static void set_entry(struct pci_card *card, struct page_table *table, unsigned int index,
		      uint64_t entry)
{
	uint64_t bit = UINT64_C(1) << index % 64, *word = &table->is_valid[index / 64];

	if (!entry == !(*word & bit))
		return;
	*word ^= bit;
	table->used += entry ? 1 : -1;
	shared_write64(card->vram.base + table->range->start + index * sizeof(entry), entry);
}

/* The table of @level that covers @offset, made if need be. */
static int find_table(struct pci_card *card, uint64_t offset, enum pte_level level,
		      struct page_table **tablep)
{
	struct page_table *table = card->root;

	for (enum pte_level above = PTE_PDB2; above > level; above--) {
		unsigned int index = pte_index(offset, above);
		struct page_table **child = &table->children[index];

		if (!*child) {
			int err = create_table(card, above - 1, child);

			if (err)
				return err;
			/* A walk that is under way must not see the table before its zeros. */
			barrier_write();
			set_entry(card, table, index,
				  pte_encode_table(card->chip.gc->vm->pte, above,
						   card->vram_physical + (*child)->range->start));
		}
		table = *child;
	}
	*tablep = table;
	return 0;
}

static bool is_virtual(const struct pci_card *card, uint64_t address, uint64_t bytes)
{
	return address >= card->virtual_start && range_fits(address, bytes, VIRTUAL_END);
}

/* A fragment is aligned to its size, so all of its entries lie in one table. */
int amd_tables_map(struct pci_card *card, uint64_t address, uint64_t physical, uint64_t bytes,
		   bool is_system)
{
	uint64_t offset = address - card->virtual_start, end = offset + bytes;

	if (!is_virtual(card, address, bytes))
		return error_set(-ERANGE,
				 "the card cannot map 0x%" PRIx64
				 "; its addresses are from 0x%" PRIx64 " to 2^47",
				 address, card->virtual_start);
	while (offset < end) {
		unsigned int fragment = pte_fragment(offset, physical, end - offset);
		enum pte_level level = fragment >= pte_shift(PTE_PDB0) ? PTE_PDB0 : PTE_PTB;
		uint64_t step = UINT64_C(1) << pte_shift(level);
		uint64_t stop = offset + (UINT64_C(1) << fragment);
		struct page_table *table;
		int err = find_table(card, offset, level, &table);

		if (err)
			return err;
		for (; offset < stop; offset += step, physical += step)
			set_entry(card, table, pte_index(offset, level),
				  pte_encode_page(card->chip.gc->vm->pte, level, physical,
						  is_system, fragment));
	}
	return 0;
}

/* Chains the tables that it empties on *@unused. */
// NOLINTNEXTLINE(misc-no-recursion): four levels
static void clear(struct pci_card *card, struct page_table *table, enum pte_level level,
		  uint64_t offset, uint64_t end, struct page_table **unused)
{
	while (offset < end) {
		uint64_t next = align_up(offset + 1, UINT64_C(1) << pte_shift(level));
		unsigned int index = pte_index(offset, level);
		struct page_table *child = level == PTE_PTB ? NULL : table->children[index];

		if (child)
			clear(card, child, level - 1, offset, MIN(next, end), unused);
		if (!child || !child->used)
			set_entry(card, table, index, 0);
		if (child && !child->used) {
			table->children[index] = NULL;
			child->next_unused = *unused;
			*unused = child;
		}
		offset = next;
	}
}

int amd_tables_unmap(struct pci_card *card, uint64_t address, uint64_t bytes)
{
	uint64_t offset = address - card->virtual_start;
	struct page_table *unused = NULL, *next;
	int err = 0;

	if (!is_virtual(card, address, bytes))
		return 0;
	clear(card, card->root, PTE_PDB2, offset, offset + bytes, &unused);
	if (!card->is_cut_off)
		err = amd_hub_invalidate(card, true);
	for (; unused; unused = next) {
		next = unused->next_unused;
		ranges_free(&card->table_ranges, unused->range);
		free(unused);
	}
	return err;
}
