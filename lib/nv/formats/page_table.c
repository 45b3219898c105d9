// SPDX-License-Identifier: MIT
/* From NVIDIA's dev_mmu.h of gp100 (version 2) and gh100 (version 3), and kern_gmmu_fmt_*.c. */
#include "nv/formats/page_table.h"

#define VALID		    UINT64_C(1)
#define PAGE_COHERENT_HOST  (UINT64_C(2) << 1)
#define TABLE_IN_VRAM	    (UINT64_C(1) << 1)
#define KIND_GENERIC_MEMORY UINT64_C(6)

#define V2_VOLATILE   (1 << 3)
#define V2_PRIVILEGED (1 << 5)
#define V2_READ_ONLY  (1 << 6)

/* The bits of the PCF fields. */
#define V3_UNCACHED	     (0x01 << 3)
#define V3_PRIVILEGED	     (0x02 << 3)
#define V3_READ_ONLY	     (0x04 << 3)
#define V3_NO_ACCESS_COUNTER (0x10 << 3)
#define V3_TABLE_NO_ATS	     (0x02 << 3)

static uint64_t page_v2(uint64_t address, unsigned int flags)
{
	return VALID | address >> 12 << 8 | KIND_GENERIC_MEMORY << 56 |
	       (flags & NV_PAGE_ON_BUS ? PAGE_COHERENT_HOST | V2_VOLATILE : 0) |
	       (flags & NV_PAGE_PRIVILEGED ? V2_PRIVILEGED : 0) |
	       (flags & NV_PAGE_READ_ONLY ? V2_READ_ONLY : 0);
}

static uint64_t table_v2(uint64_t vram_address)
{
	return TABLE_IN_VRAM | vram_address >> 12 << 8;
}

static uint64_t page_v3(uint64_t address, unsigned int flags)
{
	return VALID | address | KIND_GENERIC_MEMORY << 8 | V3_NO_ACCESS_COUNTER |
	       (flags & NV_PAGE_ON_BUS ? PAGE_COHERENT_HOST | V3_UNCACHED : 0) |
	       (flags & NV_PAGE_PRIVILEGED ? V3_PRIVILEGED : 0) |
	       (flags & NV_PAGE_READ_ONLY ? V3_READ_ONLY : 0);
}

static uint64_t table_v3(uint64_t vram_address)
{
	return TABLE_IN_VRAM | V3_TABLE_NO_ATS | vram_address;
}

/* An entry of the second level has two halves. The first holds a huge page, the second a table. */
static const struct nv_table_level levels_v2[] = {
	{ 12, 9, 8, 0 }, { 21, 8, 16, 8 }, { 29, 9, 8, 0 }, { 38, 9, 8, 0 }, { 47, 2, 8, 0 },
};

static const struct nv_table_level levels_v3[] = {
	{ 12, 9, 8, 0 }, { 21, 8, 16, 8 }, { 29, 9, 8, 0 },
	{ 38, 9, 8, 0 }, { 47, 9, 8, 0 },  { 56, 1, 8, 0 },
};

const struct nv_table_format nv_tables_v2 = { 5, levels_v2, page_v2, table_v2 };
const struct nv_table_format nv_tables_v3 = { 6, levels_v3, page_v3, table_v3 };
