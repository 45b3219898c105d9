/* SPDX-License-Identifier: MIT */
/* Page-table entries: four levels of 512, over pages of 4 KiB. */
#ifndef RIG_AMD_FORMATS_PTE_H
#define RIG_AMD_FORMATS_PTE_H

#include <stdbool.h>
#include <stdint.h>

#define PTE_ENTRIES    512
#define PTE_PAGE_SHIFT 12
#define PTE_PAGE_BYTES (UINT64_C(1) << PTE_PAGE_SHIFT)
#define PTE_VALID      UINT64_C(1)

enum pte_level {
	PTE_PTB,
	PTE_PDB0, /* the highest that holds pages, of 2 MiB */
	PTE_PDB1,
	PTE_PDB2,
};

struct pte_format {
	uint64_t table[PTE_PDB2 + 1]; /* what an entry that leads to a table adds, by its level */
	uint64_t page[PTE_PDB0 + 1];  /* what one that maps a page adds */
	uint64_t vram, system;	      /* and where that page is */
	uint32_t depth, block_size;   /* for VM_CONTEXT0_CNTL */
};

extern const struct pte_format pte_gfx9, pte_gfx11, pte_gfx12;

/* The logarithm of the bytes under one entry. */
static inline unsigned int pte_shift(enum pte_level level)
{
	return PTE_PAGE_SHIFT + 9 * level;
}

static inline unsigned int pte_index(uint64_t offset, enum pte_level level)
{
	return (offset >> pte_shift(level)) % PTE_ENTRIES;
}

/* The logarithm of the longest run, up to 1 GiB, that is aligned at both addresses. */
unsigned int pte_fragment(uint64_t offset, uint64_t physical, uint64_t bytes);

uint64_t pte_encode_table(const struct pte_format *format, enum pte_level level, uint64_t physical);

/* A page within a run of 2^@fragment bytes. It can be read, written and run. */
uint64_t pte_encode_page(const struct pte_format *format, enum pte_level level, uint64_t physical,
			 bool is_system, unsigned int fragment);

#endif
