/* SPDX-License-Identifier: MIT */
/*
 * The three page-table formats: walking them as the MMU does, and building them as a driver does.
 */
#ifndef SIM_NV_MMU_H
#define SIM_NV_MMU_H

#include "gpu.h"

/* An address space that is being built. Its tables are in VRAM. */
struct nv_space {
	struct nv_gpu *gpu;
	uint64_t *heap; /* the next free address for a table */
	uint64_t root;
	unsigned int big_shift;
};

enum nv_walk_end {
	NV_WALK_NO_PDE, /* or the tables loop */
	NV_WALK_NO_PTE,
	NV_WALK_MAPPED,
};

struct nv_page {
	enum nv_walk_end end;
	unsigned int shift;
	uint64_t pte;
	struct nv_place place; /* of the byte that was asked for */
};

/* @pdb is the word that names an address space in an instance block. */
struct nv_page nv_walk(struct nv_gpu *gpu, uint64_t pdb, uint64_t address);
/* That word, from Pascal on. */
uint64_t nv_pdb(struct nv_place root);
/* Through the page directory of an instance block. False if @address is not mapped. */
bool nv_translate(struct nv_gpu *gpu, struct nv_place instance, uint64_t address,
		  struct nv_place *place);

struct nv_space nv_space_new(struct nv_gpu *gpu, uint64_t *heap, uint64_t big_page_size);
/* The word that names this space in an instance block. */
uint64_t nv_space_pointer(const struct nv_space *space);
void nv_space_map(const struct nv_space *space, uint64_t address, struct nv_place page,
		  uint64_t page_size);
/* A small page's entry that has everything but its valid bit. */
void nv_space_map_stale(const struct nv_space *space, uint64_t address, struct nv_place page);
/* Points a directory on the way to @address back at the root. */
void nv_space_loop(const struct nv_space *space, uint64_t address);

#endif
