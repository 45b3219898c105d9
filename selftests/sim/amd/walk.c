// SPDX-License-Identifier: MIT
/*
 * A hub's translation: its apertures, and its walk of the page tables through its TLB. The entries
 * are those of amdgpu_vm.h, and their levels those of gmc_v9_0_get_vm_pde() and its successors.
 */
#include <inttypes.h>
#include <string.h>

#include "amd/hub.h"

#define BIT(n) (1ull << (n))

#define ENTRY_VALID	 BIT(0)
#define ENTRY_SYSTEM	 BIT(1)
#define ENTRY_SNOOPED	 BIT(2)
#define ENTRY_EXECUTABLE BIT(4)
#define ENTRY_READABLE	 BIT(5)
#define ENTRY_WRITEABLE	 BIT(6)
#define ENTRY_FRAGMENT	 0x000000000f80ull
#define PAGE_ADDRESS	 0xfffffffff000ull
#define TABLE_ADDRESS	 0xffffffffffc0ull
#define ADDRESS_BITS	 48
#define MTYPE_CC	 2 /* and 3 is UC */

#define L1_ENABLED     0x41 /* ENABLE_L1_TLB and ENABLE_ADVANCED_DRIVER_MODEL */
#define L1_ACCESS_MODE 0x18
#define L2_ENABLED     0x01
#define CONTEXT_ENABLE 0x1
#define CONTEXT_DEPTH  0x6

static const struct format {
	uint64_t is_page;      /* in a directory */
	uint64_t goes_further; /* in a table of pages; 0 where that is the lack of @is_page */
	uint64_t mtype, block_fragment;
	uint64_t other_flags; /* PRT, LOG, NOALLOC and the like */
	uint32_t block_size;  /* in VM_CONTEXT0_CNTL */
} formats[GFX_LEVELS] = {
	[GFX9] = { BIT(54), BIT(56), 3ull << 57, 0x1full << 59, BIT(51) | BIT(55), 0x78 },
	[GFX11] = { BIT(54), BIT(56), 7ull << 48, 0x1full << 59, BIT(51) | BIT(55) | BIT(58),
		    0x78 },
	[GFX12] = { BIT(63), 0, 3ull << 54, 0x1full << 58, BIT(56) | BIT(58) | BIT(59), 0xf0 },
};

static const uint64_t permissions[] = {
	[AMDCP_READ] = ENTRY_READABLE,
	[AMDCP_WRITE] = ENTRY_WRITEABLE,
	[AMDCP_EXECUTE] = ENTRY_EXECUTABLE,
};

struct walk {
	struct unit *unit;
	const struct format *format;
	unsigned int vmid;
	uint64_t address;
	uint64_t offset; /* from the start of the context's range */
	/* The table that it has come to. */
	struct spot table;
	unsigned int directories; /* those that are left, this table included */
	unsigned int shift, span; /* an entry covers 1 << shift bytes, and the table 1 << span */
	bool is_fresh;		  /* the entry has just come from memory */
};

static enum hub_verdict malformed(const struct walk *walk, uint64_t entry, const char *why)
{
	gpu_complain(walk->unit->gpu, "the page-table entry %#" PRIx64 " for %#" PRIx64 " %s",
		     entry, walk->address, why);
	return HUB_NOT_VALID;
}

/* Why the card's clients may not have that page of VRAM, or NULL. */
static const char *vram_objection(const struct gpu *gpu, uint64_t offset)
{
	if (offset >= gpu->card->pci.vram_size)
		return "names no VRAM";
	if (offset >= gpu->card->pci.vram_size - gpu->chip->reserved_bytes)
		return "names the firmware's part of VRAM";
	return offset - gpu->vram.tmr < gpu->vram.tmr_bytes ? "names the PSP's TMR" : NULL;
}

static bool resolve(const struct walk *walk, uint64_t entry, uint64_t physical, struct spot *spot)
{
	const struct gpu *gpu = walk->unit->gpu;
	const char *why = NULL;

	*spot = (struct spot){ .address = physical, .system = entry & ENTRY_SYSTEM };
	if (!spot->system) {
		spot->address -= gpu->vram.physical_base;
		why = vram_objection(gpu, spot->address);
	} else if (!(entry & ENTRY_SNOOPED)) {
		why = "is SYSTEM and not SNOOPED";
	}
	if (why)
		malformed(walk, entry, why);
	return !why;
}

static bool spot_read(struct gpu *gpu, struct spot spot, void *data, size_t size)
{
	if (spot.system)
		return sim_dma_read(gpu->card, spot.address, data, size);
	memcpy(data, gpu->card->vram + spot.address, size);
	return true;
}

static uint64_t read_entry(struct gpu *gpu, struct spot table, uint64_t index)
{
	uint64_t entry;

	table.address += index * sizeof(entry);
	if (!table.system && table.address >= gpu->card->pci.vram_size)
		return 0;
	return spot_read(gpu, table, &entry, sizeof(entry)) ? entry : 0;
}

static uint64_t table_index(const struct walk *walk)
{
	return (walk->offset & (BIT(walk->span) - 1)) >> walk->shift;
}

/* From the TLB, which is filled first if it must be. */
static uint64_t fetch_entry(struct walk *walk)
{
	uint64_t index = table_index(walk), within = index % LINE_ENTRIES;
	uint64_t number = (walk->offset >> walk->shift) / LINE_ENTRIES, entry, now;
	uint64_t first = walk->address - (walk->offset & ((BIT(walk->shift) * LINE_ENTRIES) - 1));
	struct hub *hub = walk->unit->state;
	struct tlb_line *line =
		&hub->tlb[(number * 64 + walk->shift + 97ull * walk->vmid) % TLB_LINES];
	struct gpu *gpu = walk->unit->gpu;
	struct spot source = walk->table;

	source.address += (index - within) * sizeof(entry);
	walk->is_fresh = !line->used || line->vmid != walk->vmid || line->shift != walk->shift ||
			 line->first != first;
	if (walk->is_fresh) {
		*line = (struct tlb_line){
			true, walk->directories > 0, walk->vmid, walk->shift, first, source, { 0 }
		};
		if (!source.system && source.address >= gpu->card->pci.vram_size)
			return 0;
		if (!source.system)
			hdp_check(gpu, source.address + within * sizeof(entry), sizeof(entry),
				  "a page table");
		if (!spot_read(gpu, source, line->entries, sizeof(line->entries)))
			memset(line->entries, 0, sizeof(line->entries));
		return line->entries[within];
	}
	entry = line->entries[within];
	now = read_entry(gpu, source, within);
	if ((entry | now) & ENTRY_VALID && (entry ^ now) & ~ENTRY_FRAGMENT)
		gpu_complain(gpu,
			     "%s %u used a stale entry for %#" PRIx64 ": its TLB has %#" PRIx64
			     " and the table %#" PRIx64,
			     walk->unit->part->name, walk->unit->instance, walk->address, entry,
			     now);
	return entry;
}

/* A fragment lets the TLB work out its other pages from any one, so they must be in a row. */
static bool fragment_holds(const struct walk *walk, uint64_t entry)
{
	unsigned int order = 12 + field(entry, ENTRY_FRAGMENT);
	uint64_t index = table_index(walk), count, ends[2];

	if (order > walk->span)
		order = walk->span;
	if (order <= walk->shift || !walk->is_fresh)
		return true;
	count = BIT(order - walk->shift);
	ends[0] = index - index % count;
	ends[1] = ends[0] + count - 1;
	for (unsigned int i = 0; i < 2; i++) {
		uint64_t expected = entry + ((ends[i] - index) << walk->shift);

		if ((read_entry(walk->unit->gpu, walk->table, ends[i]) ^ expected) &
		    ~ENTRY_FRAGMENT)
			return false;
	}
	return true;
}

static enum hub_verdict take_page(const struct walk *walk, uint64_t entry, enum amdcp_access access,
				  struct spot *spot)
{
	const struct format *format = walk->format;
	uint64_t known =
		(BIT(ADDRESS_BITS) - 1) | format->is_page | format->mtype | format->other_flags;

	if (entry & ~known)
		return malformed(walk, entry, "has bits that this chip's pages lack");
	if (!fragment_holds(walk, entry))
		return malformed(walk, entry,
				 "claims a fragment that its neighbours do not make up");
	if (!resolve(walk, entry, (entry & PAGE_ADDRESS) + (walk->offset & (BIT(walk->shift) - 1)),
		     spot))
		return HUB_NOT_VALID;
	spot->uncached = field(entry, format->mtype) >= MTYPE_CC;
	return entry & permissions[access] ? HUB_MAPPED : HUB_FORBIDDEN;
}

static bool is_page(const struct walk *walk, uint64_t entry)
{
	const struct format *format = walk->format;

	if (walk->directories || !format->goes_further)
		return entry & format->is_page;
	return !(entry & format->goes_further);
}

static bool descend(struct walk *walk, uint64_t entry)
{
	const struct format *format = walk->format;
	uint64_t known = (BIT(ADDRESS_BITS) - 1) | format->block_fragment | format->mtype |
			 (walk->directories ? 0 : format->goes_further);

	walk->span = walk->shift;
	if (walk->directories)
		walk->directories--;
	walk->shift =
		walk->directories ? walk->span - 9 : 12 + field(entry, format->block_fragment);
	if (entry & ~known || walk->shift + __builtin_ctz(LINE_ENTRIES) > walk->span) {
		malformed(walk, entry, "is neither a page nor a directory at its level");
		return false;
	}
	return resolve(walk, entry, entry & TABLE_ADDRESS, &walk->table);
}

static enum hub_verdict walk_tables(struct walk *walk, enum amdcp_access access, struct spot *spot)
{
	const struct hub *hub = walk->unit->state;
	uint32_t control = hub->words[CONTEXT_CNTL + walk->vmid];
	uint64_t root = hub_pair(hub, TABLE_BASE + 2 * walk->vmid);

	walk->directories = field(control, CONTEXT_DEPTH);
	walk->span = ADDRESS_BITS;
	walk->shift = 12;
	if (walk->directories)
		walk->shift += 9 * walk->directories + field(control, walk->format->block_size);
	if (walk->shift >= ADDRESS_BITS)
		return malformed(walk, root,
				 "is the root of more levels than an address has bits for");
	if (!(root & ENTRY_VALID))
		return malformed(walk, root, "is the root, and is not VALID");
	if (!resolve(walk, root, root & TABLE_ADDRESS, &walk->table))
		return HUB_NOT_VALID;
	for (;;) {
		uint64_t entry = fetch_entry(walk);

		if (!(entry & ENTRY_VALID))
			return HUB_NOT_VALID;
		if (is_page(walk, entry))
			return take_page(walk, entry, access, spot);
		if (!descend(walk, entry))
			return HUB_NOT_VALID;
	}
}

/* In VMID 0's system aperture, an address is the memory controller's own. */
static enum hub_verdict through_aperture(struct unit *unit, uint64_t address, struct spot *spot)
{
	const uint32_t *words = ((struct hub *)unit->state)->words;
	const char *why;

	*spot = (struct spot){ .address = address - unit->gpu->vram.mc_base, .uncached = true };
	if (address >> 24 >= words[AGP_BOTTOM] && address >> 24 <= words[AGP_TOP]) {
		spot->address = address + ((uint64_t)words[AGP_BASE] << 24) -
				((uint64_t)words[AGP_BOTTOM] << 24);
		spot->system = true;
		return HUB_MAPPED;
	}
	why = vram_objection(unit->gpu, spot->address);
	if (why)
		gpu_complain(unit->gpu, "%#" PRIx64 " is in the system aperture, and %s", address,
			     why);
	return why ? HUB_NOT_VALID : HUB_MAPPED;
}

enum hub_verdict hub_translate(struct unit *unit, unsigned int vmid, uint64_t address,
			       enum amdcp_access access, struct spot *spot)
{
	const struct hub *hub = unit->state;
	const uint32_t *words = hub->words;
	uint64_t start = hub_pair(hub, TABLE_START + 2 * vmid) << 12;
	struct walk walk = { .unit = unit,
			     .format = &formats[unit->gpu->chip->level],
			     .vmid = vmid };

	address &= BIT(ADDRESS_BITS) - 1;
	if (!vmid && words[APERTURE_HIGH] && address >> 18 >= words[APERTURE_LOW] &&
	    address >> 18 <= words[APERTURE_HIGH])
		return through_aperture(unit, address, spot);
	if ((words[L1_CNTL] & L1_ENABLED) != L1_ENABLED ||
	    field(words[L1_CNTL], L1_ACCESS_MODE) != 3 || !(words[L2_CNTL] & L2_ENABLED) ||
	    !(words[CONTEXT_CNTL + vmid] & CONTEXT_ENABLE)) {
		gpu_complain(unit->gpu,
			     "%#" PRIx64
			     " came to %s %u, whose TLB, L2 or context %u is not enabled",
			     address, unit->part->name, unit->instance, vmid);
		return HUB_NOT_VALID;
	}
	if (address < start || address >> 12 > hub_pair(hub, TABLE_END + 2 * vmid))
		return HUB_OUT_OF_RANGE;
	walk.address = address;
	walk.offset = address - start;
	return walk_tables(&walk, access, spot);
}

bool hub_locate(struct unit *unit, unsigned int vmid, uint64_t address, bool write,
		const char *what, struct spot *spot)
{
	if (hub_translate(unit, vmid, address, write ? AMDCP_WRITE : AMDCP_READ, spot) ==
	    HUB_MAPPED)
		return true;
	gpu_complain(unit->gpu, "%s %u cannot reach %s at %#" PRIx64, unit->part->name,
		     unit->instance, what, address);
	return false;
}

static size_t within_page(uint64_t address, size_t size)
{
	size_t room = PAGE - address % PAGE;

	return size < room ? size : room;
}

bool hub_read(struct unit *unit, unsigned int vmid, uint64_t address, void *data, size_t size,
	      const char *what)
{
	for (size_t done = 0, piece; done < size; done += piece) {
		struct spot spot;

		piece = within_page(address + done, size - done);
		if (!hub_locate(unit, vmid, address + done, false, what, &spot))
			return false;
		if (!done && !spot.system)
			hdp_check(unit->gpu, spot.address, piece, what);
		if (!spot_read(unit->gpu, spot, (uint8_t *)data + done, piece))
			return false;
	}
	return true;
}

bool hub_write(struct unit *unit, unsigned int vmid, uint64_t address, const void *data,
	       size_t size, const char *what)
{
	struct gpu *gpu = unit->gpu;

	for (size_t done = 0, piece; done < size; done += piece) {
		const uint8_t *from = (const uint8_t *)data + done;
		struct spot spot;

		piece = within_page(address + done, size - done);
		if (!hub_locate(unit, vmid, address + done, true, what, &spot))
			return false;
		if (!spot.system)
			hdp_write_vram(gpu, spot.address, from, piece);
		else if (!sim_dma_write(gpu->card, spot.address, from, piece))
			return false;
	}
	return true;
}
