/* SPDX-License-Identifier: MIT */
/* The page tables of NVIDIA's MMU, with pages of 4 KiB and 2 MiB. An entry of 0 is invalid. */
#ifndef RIG_NV_FORMATS_PAGE_TABLE_H
#define RIG_NV_FORMATS_PAGE_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#define NV_SMALL_PAGE_BYTES UINT64_C(4096)
#define NV_TABLE_BYTES	    4096 /* holds a table of any level */
#define NV_TABLE_LEVELS_MAX 6

/* Levels count up from the tables of small pages. */
#define NV_LEVEL_SMALL 0
#define NV_LEVEL_HUGE  1

struct nv_table_level {
	uint8_t shift, bits;
	uint8_t entry_bytes;
	uint8_t pointer_offset; /* where in an entry the address of a lower table goes */
};

enum nv_page_flags {
	NV_PAGE_ON_BUS = 1 << 0, /* host memory or a peer's BAR: snooped, and not kept in L2 */
	NV_PAGE_PRIVILEGED = 1 << 1,
	NV_PAGE_READ_ONLY = 1 << 2,
};

struct nv_table_format {
	unsigned int level_count;
	const struct nv_table_level *levels;
	uint64_t (*page)(uint64_t address, unsigned int flags);
	uint64_t (*table)(uint64_t vram_address);
};

extern const struct nv_table_format nv_tables_v2, nv_tables_v3;

#endif
