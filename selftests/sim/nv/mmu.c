// SPDX-License-Identifier: MIT
/*
 * pub:maxwell/gm107/dev_mmu.h, pub:pascal/gp100/dev_mmu.h and pub:hopper/gh100/dev_mmu.h have the
 * entries, rm:mmu/arch/ has the levels, and doc:volta/gv100/dev_ram has the instance block.
 */
#include <string.h>

#include "instance.h"
#include "mmu.h"

#define SMALL_SHIFT	  12
#define PTE_VALID	  1ull
#define PDE_VRAM	  1
#define PDB_VER2	  NV_BIT(10)
#define PDB_64K		  NV_BIT(11)
#define KIND_GENERIC	  6ull
#define V1_BIG_PAGES_EACH 10 /* log2 of the big pages under one directory entry */
#define MAX_LEVELS	  5

struct level {
	unsigned int shift, bits;
};

/* The last level's entries point at two tables, one of big pages and one of small. */
struct layout {
	enum nv_mmu_format format;
	unsigned int big_shift;
	unsigned int count;
	struct level levels[MAX_LEVELS];
};

static struct layout layout_of(const struct nv_gpu *gpu, unsigned int big_shift)
{
	const unsigned int v1_shift = big_shift + V1_BIG_PAGES_EACH;
	const struct layout layouts[] = {
		{ NV_MMU_V1, big_shift, 1, { { v1_shift, 40 - v1_shift } } },
		{ NV_MMU_V2, big_shift, 4, { { 47, 2 }, { 38, 9 }, { 29, 9 }, { 21, 8 } } },
		{ NV_MMU_V3,
		  big_shift,
		  5,
		  { { 56, 1 }, { 47, 9 }, { 38, 9 }, { 29, 9 }, { 21, 8 } } },
	};

	return layouts[nv_has(gpu, mmu)];
}

static bool is_last(const struct layout *layout, unsigned int depth)
{
	return depth + 1 == layout->count;
}

/* The size of a pointer to a table. */
static unsigned int pointer_size(const struct layout *layout)
{
	return layout->format == NV_MMU_V1 ? 4 : 8;
}

static unsigned int entry_size(const struct layout *layout, unsigned int depth)
{
	return pointer_size(layout) * (is_last(layout, depth) ? 2 : 1);
}

static uint64_t entry_offset(const struct layout *layout, unsigned int depth, uint64_t address)
{
	const struct level *level = &layout->levels[depth];

	return NV_FIELD(address, level->shift + level->bits - 1, level->shift) *
	       entry_size(layout, depth);
}

static uint64_t pte_offset(const struct layout *layout, unsigned int page_shift, uint64_t address)
{
	return NV_FIELD(address, layout->levels[layout->count - 1].shift - 1, page_shift) * 8;
}

/* Only a table of big pages can be aligned to less than 4 KiB. */
static uint64_t decode_address(enum nv_mmu_format format, uint64_t entry, bool vram, bool big_table)
{
	if (format == NV_MMU_V1)
		return (entry & NV_MASK(vram ? 28 : 31, 4)) << 8;
	if (format == NV_MMU_V2)
		return (entry & NV_MASK(vram ? 32 : 53, big_table ? 4 : 8)) << 4;
	return entry & NV_MASK(51, big_table ? 8 : 12);
}

static uint64_t encode_address(enum nv_mmu_format format, uint64_t address)
{
	static const unsigned int shifts[] = { [NV_MMU_V1] = 8, [NV_MMU_V2] = 4, [NV_MMU_V3] = 0 };

	return address >> shifts[format];
}

static uint64_t read_pointer(struct nv_gpu *gpu, const struct layout *layout, struct nv_place at)
{
	uint64_t pointer = 0;

	nv_read(gpu, at, &pointer, pointer_size(layout));
	return pointer;
}

static bool decode_table(const struct layout *layout, uint64_t pointer, bool big,
			 struct nv_place *table)
{
	const unsigned int aperture = (layout->format == NV_MMU_V1 ? pointer : pointer >> 1) & 3;

	table->target = aperture == PDE_VRAM ? NV_VRAM : aperture;
	table->address = decode_address(layout->format, pointer, aperture == PDE_VRAM, big);
	return aperture;
}

static struct nv_page decode_page(const struct layout *layout, uint64_t pte, unsigned int shift,
				  uint64_t address)
{
	const enum nv_target target = (layout->format == NV_MMU_V1 ? pte >> 33 : pte >> 1) & 3;
	const uint64_t start = decode_address(layout->format, pte, target == NV_VRAM, false);

	if (!(pte & PTE_VALID))
		return (struct nv_page){ .end = NV_WALK_NO_PTE };
	return (struct nv_page){
		NV_WALK_MAPPED, shift, pte, { target, start + NV_FIELD(address, shift - 1, 0) }
	};
}

static struct nv_page look_up_page(struct nv_gpu *gpu, const struct layout *layout,
				   struct nv_place pointer, bool big, uint64_t address)
{
	const unsigned int shift = big ? layout->big_shift : SMALL_SHIFT;
	struct nv_place table;

	if (!decode_table(layout, read_pointer(gpu, layout, pointer), big, &table))
		return (struct nv_page){ .end = NV_WALK_NO_PDE };
	return decode_page(layout, nv_read64(gpu, table, pte_offset(layout, shift, address)), shift,
			   address);
}

static struct nv_page look_up_either(struct nv_gpu *gpu, const struct layout *layout,
				     struct nv_place pointers, uint64_t address)
{
	const struct nv_page big = look_up_page(gpu, layout, pointers, true, address);
	struct nv_page small;

	if (big.end == NV_WALK_MAPPED)
		return big;
	small = look_up_page(gpu, layout, nv_plus(pointers, pointer_size(layout)), false, address);
	return small.end > big.end ? small : big;
}

static unsigned int big_shift_of(const struct nv_gpu *gpu, uint64_t pdb)
{
	if (nv_has(gpu, mmu) != NV_MMU_V1)
		return 16;
	if (nv_has(gpu, big_pages_set_in_fb))
		return gpu->fb_mmu_ctrl & 1 ? 16 : 17;
	return pdb & PDB_64K ? 16 : 17;
}

struct nv_page nv_walk(struct nv_gpu *gpu, uint64_t pdb, uint64_t address)
{
	const struct layout layout = layout_of(gpu, big_shift_of(gpu, pdb));
	const uint64_t root = pdb & NV_MASK(63, 12);
	struct nv_place table = { NV_FIELD(pdb, 1, 0), root };

	for (unsigned int depth = 0;; depth++) {
		const struct nv_place at = nv_plus(table, entry_offset(&layout, depth, address));
		const uint64_t entry = read_pointer(gpu, &layout, at);
		const unsigned int shift = layout.levels[depth].shift;

		if (layout.format != NV_MMU_V1 && (entry & PTE_VALID)) {
			if (!(nv_has(gpu, page_sizes) >> shift & 1))
				break;
			return decode_page(&layout, entry, shift, address);
		}
		if (is_last(&layout, depth))
			return look_up_either(gpu, &layout, at, address);
		if (!decode_table(&layout, entry, false, &table) || table.address == root)
			break;
	}
	return (struct nv_page){ .end = NV_WALK_NO_PDE };
}

uint64_t nv_pdb(struct nv_place root)
{
	return root.address | root.target | PDB_VER2 | PDB_64K;
}

bool nv_translate(struct nv_gpu *gpu, struct nv_place instance, uint64_t address,
		  struct nv_place *place)
{
	const struct nv_page page =
		nv_walk(gpu, nv_read64(gpu, instance, NV_RAMIN_PAGE_DIR_BASE), address);

	*place = page.place;
	return page.end == NV_WALK_MAPPED;
}

/*
 * A table is zeroed and what follows it is not. One of 256 bytes is aligned to no more than that.
 */
static uint64_t new_table(const struct nv_space *space, uint64_t size)
{
	const uint64_t skew = size == 256 ? 0x300 : 0, table = *space->heap + skew;
	const uint64_t taken = (skew + size + NV_PAGE - 1) / NV_PAGE * NV_PAGE;

	sim_dirty_vram(space->gpu->card, *space->heap, taken);
	memset(space->gpu->card->vram + table, 0, size);
	*space->heap += taken;
	return table;
}

static uint64_t directory_size(const struct layout *layout, unsigned int depth)
{
	return (uint64_t)entry_size(layout, depth) << layout->levels[depth].bits;
}

struct nv_space nv_space_new(struct nv_gpu *gpu, uint64_t *heap, uint64_t big_page_size)
{
	struct nv_space space = { gpu, heap, 0, __builtin_ctzll(big_page_size) };
	const struct layout layout = layout_of(gpu, space.big_shift);

	space.root = new_table(&space, directory_size(&layout, 0));
	if (nv_has(gpu, big_pages_set_in_fb))
		gpu->fb_mmu_ctrl = space.big_shift == 16;
	return space;
}

uint64_t nv_space_pointer(const struct nv_space *space)
{
	const bool own_size = space->big_shift == 16 && !nv_has(space->gpu, big_pages_set_in_fb);

	return space->root | NV_VRAM | (own_size ? PDB_64K : 0) |
	       (nv_has(space->gpu, mmu) == NV_MMU_V1 ? 0 : PDB_VER2);
}

static void point(const struct nv_space *space, const struct layout *layout, uint64_t at,
		  uint64_t table)
{
	const uint64_t pointer = encode_address(layout->format, table) |
				 (layout->format == NV_MMU_V1 ? PDE_VRAM : PDE_VRAM << 1);

	nv_write(space->gpu, nv_vram(at), &pointer, pointer_size(layout));
}

/* The table that the pointer @at leads to, which is made if there is none. */
static uint64_t descend(const struct nv_space *space, const struct layout *layout, uint64_t at,
			bool big, uint64_t size)
{
	struct nv_place table;

	if (!decode_table(layout, read_pointer(space->gpu, layout, nv_vram(at)), big, &table)) {
		table.address = new_table(space, size);
		point(space, layout, at, table.address);
	}
	return table.address;
}

/* Where the entry of a page of this size belongs. */
static uint64_t pte_address(const struct nv_space *space, uint64_t address, unsigned int shift)
{
	const struct layout layout = layout_of(space->gpu, space->big_shift);
	const bool big = shift != SMALL_SHIFT;
	uint64_t table = space->root;

	for (unsigned int depth = 0;; depth++) {
		const uint64_t at = table + entry_offset(&layout, depth, address);
		const unsigned int covered = layout.levels[depth].shift;

		if (covered == shift)
			return at;
		if (is_last(&layout, depth))
			return descend(space, &layout, big ? at : at + pointer_size(&layout), big,
				       8ull << (covered - shift)) +
			       pte_offset(&layout, shift, address);
		table = descend(space, &layout, at, false, directory_size(&layout, depth + 1));
	}
}

/* The kind, the compression tag and the privilege bit are there to be masked off. */
static uint64_t encode_page(enum nv_mmu_format format, struct nv_place page)
{
	const uint64_t pte = encode_address(format, page.address), target = page.target;

	if (format == NV_MMU_V1)
		return pte | NV_BIT(1) | target << 33 | KIND_GENERIC << 36;
	if (format == NV_MMU_V2)
		return pte | NV_BIT(5) | target << 1 | KIND_GENERIC << 56 |
		       (target == NV_VRAM ? 0x15ull << 36 : 0);
	return pte | target << 1 | KIND_GENERIC << 8;
}

void nv_space_map(const struct nv_space *space, uint64_t address, struct nv_place page,
		  uint64_t page_size)
{
	nv_write64(space->gpu, nv_vram(pte_address(space, address, __builtin_ctzll(page_size))), 0,
		   encode_page(nv_has(space->gpu, mmu), page) | PTE_VALID);
}

void nv_space_map_stale(const struct nv_space *space, uint64_t address, struct nv_place page)
{
	nv_write64(space->gpu, nv_vram(pte_address(space, address, SMALL_SHIFT)), 0,
		   encode_page(nv_has(space->gpu, mmu), page));
}

void nv_space_loop(const struct nv_space *space, uint64_t address)
{
	const struct layout layout = layout_of(space->gpu, space->big_shift);
	uint64_t at = space->root + entry_offset(&layout, 0, address);

	if (layout.format == NV_MMU_V1)
		point(space, &layout, at + pointer_size(&layout), space->root);
	else
		at = descend(space, &layout, at, false, directory_size(&layout, 1)) +
		     entry_offset(&layout, 1, address);
	point(space, &layout, at, space->root);
}
