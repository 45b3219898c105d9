// SPDX-License-Identifier: MIT
/*
 * The hubs' registers and invalidation. Each XCC has a graphics hub, and each base die a
 * memory hub. The sequences are those of gmc_v9_0.c, gmc_v11_0.c and gmc_v12_0.c; settings.c names
 * the headers, and the values after reset are from gc_10_3_0_default.h.
 */
#include "amd/hub.h"

#include <string.h>

/* VM_INVALIDATE_ENG0_REQ, as gfx9 has it. Later, those above the VMIDs are one bit higher. */
#define REQUEST_VMIDS	    0x00ffff
#define REQUEST_PAGES	    0x440000 /* INVALIDATE_L2_PTES and L1_PTES */
#define REQUEST_DIRECTORIES 0x380000
#define REQUEST_CLEAR_FAULT 0x800000
/* VM_CONTEXT0_CNTL, as gfx9 and gfx11 have it. On gfx12 it is one bit higher. */
#define CONTEXT_DEFAULT 0x7ffe80

#define FAULT_CLEAR    1 /* VM_L2_PROTECTION_FAULT_CNTL */
#define INVALIDATE_ALL 3 /* VM_L2_CNTL2 */

static uint32_t read_word(struct unit *unit, unsigned int key)
{
	return ((struct hub *)unit->state)->words[key];
}

static void write_word(struct unit *unit, unsigned int key, uint32_t value)
{
	((struct hub *)unit->state)->words[key] = value;
}

static void clear_fault(struct hub *hub)
{
	hub->words[FAULT_STATUS] = 0;
	hub->words[FAULT_ADDRESS] = 0;
	hub->words[FAULT_ADDRESS + 1] = 0;
}

static void write_fault_control(struct unit *unit, unsigned int key, uint32_t value)
{
	if (value & FAULT_CLEAR)
		clear_fault(unit->state);
	write_word(unit, key, value & ~FAULT_CLEAR);
}

static void write_cache_control(struct unit *unit, unsigned int key, uint32_t value)
{
	struct hub *hub = unit->state;

	if ((value & INVALIDATE_ALL) == INVALIDATE_ALL)
		memset(hub->tlb, 0, sizeof(hub->tlb));
	write_word(unit, key, value & ~INVALIDATE_ALL);
}

/* A read takes it, and gives 1 if it was free. */
static uint32_t take_semaphore(struct unit *unit, unsigned int key)
{
	bool was_free = !read_word(unit, key);

	write_word(unit, key, 1);
	return was_free;
}

static void free_semaphore(struct unit *unit, unsigned int key, uint32_t value)
{
	struct hub *hub = unit->state;

	if (hub->invalidations[key - SEMAPHORE].running)
		gpu_complain(
			unit->gpu,
			"a hub's semaphore was freed before the invalidation was acknowledged");
	hub->words[key] = value & 1;
}

static void request(struct unit *unit, unsigned int key, uint32_t value)
{
	unsigned int engine = key - REQUEST;
	struct hub *hub = unit->state;
	struct gpu *gpu = unit->gpu;

	if (hub->invalidations[engine].running)
		gpu_complain(gpu,
			     "a TLB invalidation was requested before the last was acknowledged");
	if (unit->part == &mm_hub_part && gpu->chip->level != GFX9 &&
	    !hub->words[SEMAPHORE + engine])
		gpu_complain(gpu, "the memory hub was invalidated without its semaphore");
	hub->words[key] = value;
	hub->words[ACKNOWLEDGE_BITS + engine] &= ~(value & REQUEST_VMIDS);
	hub->invalidations[engine] = TASK_STARTED;
}

/* A page's number, after a bit which says that the number's trailing ones give a size. */
static bool is_in_range(const struct tlb_line *line, uint64_t range)
{
	unsigned int shift = 12 + (range & 1 ? __builtin_ctzll(~range) : 0);
	unsigned int line_shift = line->shift + __builtin_ctz(LINE_ENTRIES);

	if (shift < line_shift)
		shift = line_shift;
	return shift >= 48 || line->first >> shift == (range >> 1 << 12) >> shift;
}

static void invalidate(struct unit *unit, unsigned int engine)
{
	struct hub *hub = unit->state;
	uint32_t vmids = hub->words[REQUEST + engine] & REQUEST_VMIDS;
	uint32_t bits = hub->words[REQUEST + engine] >> (unit->gpu->chip->level != GFX9);
	uint64_t range = hub_pair(hub, RANGE + 2 * engine) & 0x1fffffffff;

	gpu_count(unit->gpu, "tlb_invalidations");
	for (struct tlb_line *line = hub->tlb; line < hub->tlb + TLB_LINES; line++) {
		uint32_t needed = line->is_directory ? REQUEST_DIRECTORIES : REQUEST_PAGES;

		if ((vmids >> line->vmid & 1) && (bits & needed) == needed &&
		    is_in_range(line, range))
			line->used = false;
	}
	if (bits & REQUEST_CLEAR_FAULT)
		clear_fault(hub);
	hub->words[ACKNOWLEDGE_BITS + engine] |= vmids;
}

static uint32_t read_acknowledgement(struct unit *unit, unsigned int key)
{
	unsigned int engine = key - ACKNOWLEDGE_BITS;
	struct hub *hub = unit->state;

	if (task_ends(unit->gpu, &hub->invalidations[engine], STEP_TLB))
		invalidate(unit, engine);
	return hub->words[key];
}

#define FIXED(key)    read_word, NULL, key, REG_FOR_PACKETS
#define WRITABLE(key) read_word, write_word, key, REG_FOR_PACKETS

struct hub_regs {
	struct reg single[21], by_vmid[1], by_vmid_in_halves[6], by_engine[3],
		by_engine_in_halves[2];
};

static const struct hub_regs gc_regs = {
	.single = {
		REG(MC_VM_FB_LOCATION_BASE, AT(0, 0x095c), AT(0, 0x1678), AT(0, 0x1614), FIXED(FB_BASE)),
		REG(MC_VM_FB_LOCATION_TOP, AT(0, 0x095d), AT(0, 0x1679), AT(0, 0x1615), FIXED(FB_TOP)),
		REG(MC_VM_FB_OFFSET, AT(0, 0x0947), AT(0, 0x15a7), AT(0, 0x15a7), FIXED(FB_OFFSET)),
		REG(MC_VM_XGMI_LFB_CNTL, AT(0, 0x0957), NOWHERE, NOWHERE, FIXED(XGMI_CNTL)),
		REG(MC_VM_XGMI_LFB_SIZE, AT(0, 0x0958), NOWHERE, NOWHERE, FIXED(XGMI_SIZE)),
		REG(MC_VM_AGP_BASE, AT(0, 0x0960), AT(0, 0x167c), AT(0, 0x1618), WRITABLE(AGP_BASE)),
		REG(MC_VM_AGP_BOT, AT(0, 0x095f), AT(0, 0x167b), AT(0, 0x1617), WRITABLE(AGP_BOTTOM)),
		REG(MC_VM_AGP_TOP, AT(0, 0x095e), AT(0, 0x167a), AT(0, 0x1616), WRITABLE(AGP_TOP)),
		REG(MC_VM_SYSTEM_APERTURE_LOW_ADDR, AT(0, 0x0961), AT(0, 0x167d), AT(0, 0x1619), WRITABLE(APERTURE_LOW)),
		REG(MC_VM_SYSTEM_APERTURE_HIGH_ADDR, AT(0, 0x0962), AT(0, 0x167e), AT(0, 0x161a), WRITABLE(APERTURE_HIGH)),
		REG(MC_VM_MX_L1_TLB_CNTL, AT(0, 0x0963), AT(0, 0x167f), AT(0, 0x161b), WRITABLE(L1_CNTL)),
		REG(VM_L2_CNTL, AT(0, 0x0820), AT(0, 0x15bc), AT(0, 0x15c4), WRITABLE(L2_CNTL)),
		REG(VM_L2_CNTL2, AT(0, 0x0821), AT(0, 0x15bd), AT(0, 0x15c5), read_word, write_cache_control, L2_CNTL2, 0),
		REG(VM_L2_PROTECTION_FAULT_CNTL, AT(0, 0x0827), AT(0, 0x15c4), AT(0, 0x15cc), read_word, write_fault_control, FAULT_CNTL, 0),
		REG(VM_L2_PROTECTION_FAULT_STATUS, AT(0, 0x082b), AT(0, 0x15c8), NOWHERE, FIXED(FAULT_STATUS)),
		REG(VM_L2_PROTECTION_FAULT_STATUS_LO32, NOWHERE, NOWHERE, AT(0, 0x15d0), FIXED(FAULT_STATUS)),
		REG(VM_L2_PROTECTION_FAULT_STATUS_HI32, NOWHERE, NOWHERE, AT(0, 0x15d1), FIXED(FAULT_STATUS_HI)),
		REG(VM_L2_PROTECTION_FAULT_ADDR_LO32, AT(0, 0x082c), AT(0, 0x15c9), AT(0, 0x15d2), FIXED(FAULT_ADDRESS)),
		REG(VM_L2_PROTECTION_FAULT_ADDR_HI32, AT(0, 0x082d), AT(0, 0x15ca), AT(0, 0x15d3), FIXED(FAULT_ADDRESS + 1)),
		REG(VM_L2_PROTECTION_FAULT_DEFAULT_ADDR_LO32, AT(0, 0x082e), AT(0, 0x15cb), AT(0, 0x15d4), WRITABLE(FAULT_PAGE)),
		REG(VM_L2_PROTECTION_FAULT_DEFAULT_ADDR_HI32, AT(0, 0x082f), AT(0, 0x15cc), AT(0, 0x15d5), WRITABLE(FAULT_PAGE + 1)),
	},
	.by_vmid = {
		REG(VM_CONTEXT0_CNTL, AT(0, 0x0860), AT(0, 0x1688), AT(0, 0x1624), WRITABLE(CONTEXT_CNTL)),
	},
	.by_vmid_in_halves = {
		REG(VM_CONTEXT0_PAGE_TABLE_BASE_ADDR_LO32, AT(0, 0x08cb), AT(0, 0x16f3), AT(0, 0x168f), WRITABLE(TABLE_BASE)),
		REG(VM_CONTEXT0_PAGE_TABLE_BASE_ADDR_HI32, AT(0, 0x08cc), AT(0, 0x16f4), AT(0, 0x1690), WRITABLE(TABLE_BASE + 1)),
		REG(VM_CONTEXT0_PAGE_TABLE_START_ADDR_LO32, AT(0, 0x08eb), AT(0, 0x1713), AT(0, 0x16af), WRITABLE(TABLE_START)),
		REG(VM_CONTEXT0_PAGE_TABLE_START_ADDR_HI32, AT(0, 0x08ec), AT(0, 0x1714), AT(0, 0x16b0), WRITABLE(TABLE_START + 1)),
		REG(VM_CONTEXT0_PAGE_TABLE_END_ADDR_LO32, AT(0, 0x090b), AT(0, 0x1733), AT(0, 0x16cf), WRITABLE(TABLE_END)),
		REG(VM_CONTEXT0_PAGE_TABLE_END_ADDR_HI32, AT(0, 0x090c), AT(0, 0x1734), AT(0, 0x16d0), WRITABLE(TABLE_END + 1)),
	},
	.by_engine = {
		REG(VM_INVALIDATE_ENG0_SEM, AT(0, 0x0871), AT(0, 0x1699), AT(0, 0x1635), take_semaphore, free_semaphore, SEMAPHORE, REG_FOR_PACKETS),
		REG(VM_INVALIDATE_ENG0_REQ, AT(0, 0x0883), AT(0, 0x16ab), AT(0, 0x1647), read_word, request, REQUEST, REG_FOR_PACKETS),
		REG(VM_INVALIDATE_ENG0_ACK, AT(0, 0x0895), AT(0, 0x16bd), AT(0, 0x1659), read_acknowledgement, NULL, ACKNOWLEDGE_BITS, REG_FOR_PACKETS),
	},
	.by_engine_in_halves = {
		REG(VM_INVALIDATE_ENG0_ADDR_RANGE_LO32, AT(0, 0x08a7), AT(0, 0x16cf), AT(0, 0x166b), WRITABLE(RANGE)),
		REG(VM_INVALIDATE_ENG0_ADDR_RANGE_HI32, AT(0, 0x08a8), AT(0, 0x16d0), AT(0, 0x166c), WRITABLE(RANGE + 1)),
	},
};

static const struct hub_regs mm_regs = {
	.single = {
		REG(MC_VM_FB_LOCATION_BASE, AT(0, 0x0c9c), AT(0, 0x08ec), AT(0, 0x0554), FIXED(FB_BASE)),
		REG(MC_VM_FB_LOCATION_TOP, AT(0, 0x0c9d), AT(0, 0x08ed), AT(0, 0x0555), FIXED(FB_TOP)),
		REG(MC_VM_FB_OFFSET, AT(0, 0x0c87), AT(0, 0x08d7), AT(0, 0x04c7), FIXED(FB_OFFSET)),
		REG(MC_VM_XGMI_LFB_CNTL, AT(0, 0x0c97), NOWHERE, NOWHERE, FIXED(XGMI_CNTL)),
		REG(MC_VM_XGMI_LFB_SIZE, AT(0, 0x0c98), NOWHERE, NOWHERE, FIXED(XGMI_SIZE)),
		REG(MC_VM_AGP_BASE, AT(0, 0x0ca0), AT(0, 0x08f0), AT(0, 0x0558), WRITABLE(AGP_BASE)),
		REG(MC_VM_AGP_BOT, AT(0, 0x0c9f), AT(0, 0x08ef), AT(0, 0x0557), WRITABLE(AGP_BOTTOM)),
		REG(MC_VM_AGP_TOP, AT(0, 0x0c9e), AT(0, 0x08ee), AT(0, 0x0556), WRITABLE(AGP_TOP)),
		REG(MC_VM_SYSTEM_APERTURE_LOW_ADDR, AT(0, 0x0ca1), AT(0, 0x08f1), AT(0, 0x0559), WRITABLE(APERTURE_LOW)),
		REG(MC_VM_SYSTEM_APERTURE_HIGH_ADDR, AT(0, 0x0ca2), AT(0, 0x08f2), AT(0, 0x055a), WRITABLE(APERTURE_HIGH)),
		REG(MC_VM_MX_L1_TLB_CNTL, AT(0, 0x0ca3), AT(0, 0x08f3), AT(0, 0x055b), WRITABLE(L1_CNTL)),
		REG(VM_L2_CNTL, AT(0, 0x0b60), AT(0, 0x0700), AT(0, 0x04e4), WRITABLE(L2_CNTL)),
		REG(VM_L2_CNTL2, AT(0, 0x0b61), AT(0, 0x0701), AT(0, 0x04e5), read_word, write_cache_control, L2_CNTL2, 0),
		REG(VM_L2_PROTECTION_FAULT_CNTL, AT(0, 0x0b67), AT(0, 0x0708), AT(0, 0x04ec), read_word, write_fault_control, FAULT_CNTL, 0),
		REG(VM_L2_PROTECTION_FAULT_STATUS, AT(0, 0x0b6b), AT(0, 0x070c), NOWHERE, FIXED(FAULT_STATUS)),
		REG(VM_L2_PROTECTION_FAULT_STATUS_LO32, NOWHERE, NOWHERE, AT(0, 0x04f0), FIXED(FAULT_STATUS)),
		REG(VM_L2_PROTECTION_FAULT_STATUS_HI32, NOWHERE, NOWHERE, AT(0, 0x04f1), FIXED(FAULT_STATUS_HI)),
		REG(VM_L2_PROTECTION_FAULT_ADDR_LO32, AT(0, 0x0b6c), AT(0, 0x070d), AT(0, 0x04f2), FIXED(FAULT_ADDRESS)),
		REG(VM_L2_PROTECTION_FAULT_ADDR_HI32, AT(0, 0x0b6d), AT(0, 0x070e), AT(0, 0x04f3), FIXED(FAULT_ADDRESS + 1)),
		REG(VM_L2_PROTECTION_FAULT_DEFAULT_ADDR_LO32, AT(0, 0x0b6e), AT(0, 0x070f), AT(0, 0x04f4), WRITABLE(FAULT_PAGE)),
		REG(VM_L2_PROTECTION_FAULT_DEFAULT_ADDR_HI32, AT(0, 0x0b6f), AT(0, 0x0710), AT(0, 0x04f5), WRITABLE(FAULT_PAGE + 1)),
	},
	.by_vmid = {
		REG(VM_CONTEXT0_CNTL, AT(0, 0x0ba0), AT(0, 0x0740), AT(0, 0x0564), WRITABLE(CONTEXT_CNTL)),
	},
	.by_vmid_in_halves = {
		REG(VM_CONTEXT0_PAGE_TABLE_BASE_ADDR_LO32, AT(0, 0x0c0b), AT(0, 0x07ab), AT(0, 0x05cf), WRITABLE(TABLE_BASE)),
		REG(VM_CONTEXT0_PAGE_TABLE_BASE_ADDR_HI32, AT(0, 0x0c0c), AT(0, 0x07ac), AT(0, 0x05d0), WRITABLE(TABLE_BASE + 1)),
		REG(VM_CONTEXT0_PAGE_TABLE_START_ADDR_LO32, AT(0, 0x0c2b), AT(0, 0x07cb), AT(0, 0x05ef), WRITABLE(TABLE_START)),
		REG(VM_CONTEXT0_PAGE_TABLE_START_ADDR_HI32, AT(0, 0x0c2c), AT(0, 0x07cc), AT(0, 0x05f0), WRITABLE(TABLE_START + 1)),
		REG(VM_CONTEXT0_PAGE_TABLE_END_ADDR_LO32, AT(0, 0x0c4b), AT(0, 0x07eb), AT(0, 0x060f), WRITABLE(TABLE_END)),
		REG(VM_CONTEXT0_PAGE_TABLE_END_ADDR_HI32, AT(0, 0x0c4c), AT(0, 0x07ec), AT(0, 0x0610), WRITABLE(TABLE_END + 1)),
	},
	.by_engine = {
		REG(VM_INVALIDATE_ENG0_SEM, AT(0, 0x0bb1), AT(0, 0x0751), AT(0, 0x0575), take_semaphore, free_semaphore, SEMAPHORE, REG_FOR_PACKETS),
		REG(VM_INVALIDATE_ENG0_REQ, AT(0, 0x0bc3), AT(0, 0x0763), AT(0, 0x0587), read_word, request, REQUEST, REG_FOR_PACKETS),
		REG(VM_INVALIDATE_ENG0_ACK, AT(0, 0x0bd5), AT(0, 0x0775), AT(0, 0x0599), read_acknowledgement, NULL, ACKNOWLEDGE_BITS, REG_FOR_PACKETS),
	},
	.by_engine_in_halves = {
		REG(VM_INVALIDATE_ENG0_ADDR_RANGE_LO32, AT(0, 0x0be7), AT(0, 0x0787), AT(0, 0x05ab), WRITABLE(RANGE)),
		REG(VM_INVALIDATE_ENG0_ADDR_RANGE_HI32, AT(0, 0x0be8), AT(0, 0x0788), AT(0, 0x05ac), WRITABLE(RANGE + 1)),
	},
};

static struct unit *add_hub(struct gpu *gpu, const struct part *part, enum ipd_hwid hwid,
			    unsigned int instance, const struct hub_regs *regs)
{
	struct unit *unit = gpu_add_unit(gpu, part, hwid, instance, sizeof(struct hub));

	gpu_map(unit, regs->single, SIM_COUNT(regs->single), 0, 0);
	gpu_map_array(unit, regs->by_vmid, SIM_COUNT(regs->by_vmid), VMIDS, 1, 1);
	gpu_map_array(unit, regs->by_vmid_in_halves, SIM_COUNT(regs->by_vmid_in_halves), VMIDS, 2,
		      2);
	gpu_map_array(unit, regs->by_engine, SIM_COUNT(regs->by_engine), INVALIDATORS, 1, 1);
	gpu_map_array(unit, regs->by_engine_in_halves, SIM_COUNT(regs->by_engine_in_halves),
		      INVALIDATORS, 2, 2);
	map_settings(unit, hwid == HWID_GC ? SETTINGS_GC_HUB : SETTINGS_MM_HUB, 0);
	return unit;
}

static void create_gc_hubs(struct gpu *gpu)
{
	for (unsigned int i = 0; i < gpu_block(gpu, HWID_GC)->instances; i++)
		gpu->gc_hubs[i] = add_hub(gpu, &gc_hub_part, HWID_GC, i, &gc_regs);
}

static void create_mm_hubs(struct gpu *gpu)
{
	for (unsigned int i = 0; i < gpu_block(gpu, HWID_MMHUB)->instances; i++)
		gpu->mm_hubs[i] = add_hub(gpu, &mm_hub_part, HWID_MMHUB, i, &mm_regs);
}

/* The boot firmware places VRAM, and opens the memory hub's aperture on it. */
static void enter_stage(struct unit *unit)
{
	const struct gpu *gpu = unit->gpu;
	const struct vram_layout *vram = &gpu->vram;
	uint64_t base = gpu->chip->fb_location;
	uint64_t last = base +
			(vram->last_node ? (vram->last_node + 1) * vram->segment_bytes :
					   gpu->card->pci.vram_size) -
			1;
	struct hub *hub = unit->state;

	memset(hub, 0, sizeof(*hub));
	hub->words[FB_BASE] = base >> 24;
	hub->words[FB_TOP] = last >> 24;
	hub->words[FB_OFFSET] = vram->fb_offset >> 24;
	hub->words[XGMI_CNTL] = vram->node | vram->last_node << 4;
	hub->words[XGMI_SIZE] = vram->segment_bytes >> 24;
	hub->words[L1_CNTL] = 0x501;
	hub->words[L2_CNTL] = 0x80602;
	hub->words[FAULT_CNTL] = 0x3ffffffc;
	for (unsigned int vmid = 0; vmid < VMIDS; vmid++)
		hub->words[CONTEXT_CNTL + vmid] = CONTEXT_DEFAULT << (gpu->chip->level == GFX12);
	if (unit->part == &mm_hub_part) {
		hub->words[APERTURE_LOW] = base >> 18;
		hub->words[APERTURE_HIGH] = last >> 18;
	}
}

static bool die_is_present(const struct unit *unit)
{
	return gpu_has_aid(unit->gpu, unit->instance);
}

static const char *unfit(struct unit *unit)
{
	for (unsigned int engine = 0; engine < INVALIDATORS; engine++) {
		if (read_word(unit, SEMAPHORE + engine))
			return "an invalidation's semaphore is held";
	}
	return NULL;
}

static void abandon(struct unit *unit)
{
	struct hub *hub = unit->state;

	memset(hub->invalidations, 0, sizeof(hub->invalidations));
	memset(&hub->words[SEMAPHORE], 0, INVALIDATORS * sizeof(*hub->words));
}

const struct part gc_hub_part = {
	.name = "graphics hub",
	.create = create_gc_hubs,
	.enter_stage = enter_stage,
	.is_powered = gc_is_powered,
	.unfit = unfit,
	.abandon = abandon,
	.in_gc = true,
};

const struct part mm_hub_part = {
	.name = "memory hub",
	.create = create_mm_hubs,
	.enter_stage = enter_stage,
	.is_powered = die_is_present,
	.unfit = unfit,
	.abandon = abandon,
};
