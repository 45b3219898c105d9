// SPDX-License-Identifier: MIT
/*
 * The engines' TLB. It fetches entries by the line, valid or not, and keeps them until it is
 * invalidated or needs their room. To use one that the tables no longer hold is a complaint.
 * pub:turing/tu102/dev_vm.h has the registers, and rm:mmu/arch/turing/kern_gmmu_tu102.c their use.
 */
#include <inttypes.h>

#include "gsp.h"
#include "mmu.h"

#define ENTRIES 8192
#define LINE	4

#define ALL_VA	    NV_BIT(0)
#define ALL_PDB	    NV_BIT(1)
#define HUBTLB_ONLY NV_BIT(2)
#define TRIGGER	    NV_BIT(31)
#define PDB_SYSTEM  NV_BIT(1)

#define KIND_PITCH   0
#define KIND_GENERIC 6

struct entry {
	uint64_t pdb, address; /* pdb is 0 in an empty one */
	struct nv_page page;
};

struct nv_tlb {
	uint32_t pdb[2], request;
	uint64_t target; /* of the request */
	enum nv_wait invalidate;
	bool is_empty;
	struct entry entries[ENTRIES];
};

/* pub:pascal/gp100/dev_mmu.h and pub:hopper/gh100/dev_mmu.h, where these are bits of the PCF */
static const struct format {
	unsigned int address_bits, privileged, read_only, kind_high, kind_low;
} formats[] = {
	[NV_MMU_V2] = { 49, 5, 6, 63, 56 },
	[NV_MMU_V3] = { 57, 4, 5, 11, 8 },
};

static struct entry *slot(struct nv_tlb *tlb, uint64_t pdb, uint64_t address)
{
	return &tlb->entries[(address / NV_PAGE + (address >> 25) * 0x1a4 + pdb / NV_PAGE * LINE) %
			     ENTRIES];
}

static bool holds(const struct entry *entry, uint64_t pdb, uint64_t address)
{
	return entry->pdb == pdb && entry->address == address;
}

static void fetch_line(struct nv_gpu *gpu, uint64_t pdb, uint64_t address)
{
	const uint64_t start = address & -(LINE * NV_PAGE);

	gpu->tlb->is_empty = false;
	for (uint64_t each = start; each < start + LINE * NV_PAGE; each += NV_PAGE) {
		struct entry *entry = slot(gpu->tlb, pdb, each);

		if (!holds(entry, pdb, each))
			*entry = (struct entry){ pdb, each, nv_walk(gpu, pdb, each) };
	}
}

static const char *flaw(const struct nv_gpu *gpu, const struct nv_page *page, uint64_t address)
{
	const struct format *format = &formats[nv_has(gpu, mmu)];
	const unsigned int kind = NV_FIELD(page->pte, format->kind_high, format->kind_low);

	if (page->place.target == NV_INVALID_TARGET)
		return "is a peer's, and no peer is linked";
	if ((page->place.address - address) % (1ull << page->shift))
		return "is not aligned to its size";
	if (kind != KIND_PITCH && kind != KIND_GENERIC)
		return "is of a kind that is not plain memory";
	return nv_is_firmwares(gpu, page->place, NV_PAGE) ?
		       "is in the firmware's VRAM or beyond it" :
		       NULL;
}

static const struct nv_page *look_up(struct nv_gpu *gpu, uint64_t pdb, uint64_t address)
{
	struct entry *entry = slot(gpu->tlb, pdb, address);

	if (!holds(entry, pdb, address))
		fetch_line(gpu, pdb, address);
	else if (entry->page.pte != nv_walk(gpu, pdb, address).pte)
		nv_complain(gpu, "a stale TLB entry was used for %#" PRIx64, address);
	return &entry->page;
}

enum nvhost_translation nv_tlb_translate(struct nv_gpu *gpu, uint64_t pdb, uint64_t address,
					 bool write, struct nv_place *place)
{
	const struct format *format = &formats[nv_has(gpu, mmu)];
	const uint64_t start = address & -NV_PAGE;
	const struct nv_page *page;
	const char *why;

	if (address >> format->address_bits)
		return NVHOST_NO_PDE;
	page = look_up(gpu, pdb, start);
	if (page->end != NV_WALK_MAPPED)
		return page->end == NV_WALK_NO_PDE ? NVHOST_NO_PDE : NVHOST_NO_PTE;
	why = flaw(gpu, page, start);
	if (why) {
		nv_complain(gpu, "the page at %#" PRIx64 ", with the entry %#" PRIx64 ", %s", start,
			    page->pte, why);
		return NVHOST_NO_PTE;
	}
	if (page->pte >> format->privileged & 1)
		return NVHOST_PRIVILEGED;
	if (write && (page->pte >> format->read_only & 1))
		return NVHOST_READ_ONLY;
	*place = nv_plus(page->place, address - start);
	return NVHOST_MAPPED;
}

/* Both kinds of system memory are one aperture here. */
static uint64_t tag_of(uint64_t pdb)
{
	return pdb & (NV_MASK(63, 12) | PDB_SYSTEM);
}

void nv_tlb_flush(struct nv_tlb *tlb, uint64_t pdb)
{
	bool is_empty = true;

	for (size_t i = 0; !tlb->is_empty && i < ENTRIES; i++) {
		if (!pdb || tag_of(tlb->entries[i].pdb) == tag_of(pdb))
			tlb->entries[i].pdb = 0;
		is_empty &= !tlb->entries[i].pdb;
	}
	tlb->is_empty = is_empty;
}

void nv_tlb_check_idle(struct nv_gpu *gpu)
{
	if (gpu->tlb->invalidate != NV_SEEN_DONE && gpu->tlb->invalidate != NV_STUCK)
		nv_shortcut(gpu, "nobody waited for a TLB invalidate to end");
}

static void complete(struct nv_tlb *tlb)
{
	if (!(tlb->request & HUBTLB_ONLY))
		nv_tlb_flush(tlb, tlb->target);
}

/* Unless the card forgives, the old entries stay until the driver has seen the trigger clear. */
static uint32_t read_request(const struct nv_access *access)
{
	struct nv_tlb *tlb = access->unit;
	const bool was_pending = tlb->invalidate != NV_SEEN_DONE;

	if (nv_is_busy(&tlb->invalidate))
		return tlb->request;
	if (was_pending)
		complete(tlb);
	return tlb->request & ~TRIGGER;
}

static void write_request(const struct nv_access *access)
{
	struct nv_tlb *tlb = access->unit;
	struct nv_gpu *gpu = access->gpu;
	const uint64_t root = ((uint64_t)tlb->pdb[1] << 28 | tlb->pdb[0] >> 4) << 12;

	if (!(access->value & TRIGGER) || tlb->invalidate == NV_STUCK)
		return;
	if (!(access->value & ALL_VA))
		nv_complain(gpu, "these registers invalidate all addresses, and ALL_VA is not set");
	nv_tlb_check_idle(gpu);
	nv_count(gpu, "tlb-invalidates");
	tlb->request = access->value;
	tlb->target = access->value & ALL_PDB ?
			      0 :
			      nv_pdb((struct nv_place){ tlb->pdb[0] & PDB_SYSTEM, root });
	tlb->invalidate = nv_reach(gpu, NV_STAGE_INVALIDATE) ? NV_STUCK : NV_STARTED;
	if (gpu->bench->forgives)
		complete(tlb);
}

void nv_tlb_tu102(struct nv_gpu *gpu)
{
	struct nv_tlb *tlb = nv_unit_alloc(gpu, sizeof(*tlb));

	gpu->tlb = tlb;
	tlb->is_empty = true;
	nv_map(gpu, "NV_VIRTUAL_FUNCTION_PRIV_MMU_INVALIDATE_PDB", 0xb830a0, .words = &tlb->pdb[0],
	       .writable = NV_MASK(31, 4) | PDB_SYSTEM, .drivers_own = true);
	nv_map(gpu, "NV_VIRTUAL_FUNCTION_PRIV_MMU_INVALIDATE_UPPER_PDB", 0xb830a4,
	       .words = &tlb->pdb[1], .writable = NV_MASK(19, 0), .drivers_own = true);
	nv_map(gpu, "NV_VIRTUAL_FUNCTION_PRIV_MMU_INVALIDATE", 0xb830b0, .unit = tlb,
	       .read = read_request, .write = write_request, .writable = TRIGGER | NV_MASK(26, 0),
	       .drivers_own = true);
}
