// SPDX-License-Identifier: MIT
/*
 * The driver's page tables, hubs and interrupt ring. On gfx9 it has the tables translate further.
 */
#include <string.h>

#include "sim-amd-boot/driver.h"

#define VALID	       0x01
#define SYSTEM_SNOOPED 0x06
#define ALL_ACCESS     0x70
#define FRAGMENT(n)    ((n) << 7)

static uint64_t *table(struct driver *driver, unsigned int level)
{
	return in_vram(driver, TABLES + (uint64_t)level * PAGE);
}

static uint64_t physical(struct driver *driver, uint64_t offset)
{
	return driver->gpu->vram.physical_base + offset;
}

uint64_t *page_entry(struct driver *driver, uint64_t address)
{
	return &table(driver, 3)[(address - VIRTUAL) / PAGE];
}

static void put(struct driver *driver, const char *point, uint64_t *at, uint64_t entry)
{
	if (does(driver, point, &entry))
		*at = entry;
}

static void build_tables(struct driver *driver)
{
	static const uint64_t uncached[] = { 3ull << 57, 3ull << 48, 3ull << 54 };
	static const uint64_t small[] = { 0, 0, 1ull << 63 },
			      huge[] = { 0, 1ull << 54, 1ull << 63 };
	static const uint64_t further[] = { 0, 9ull << 59, 1ull << 56 };
	enum gfx_level level = driver->level;
	uint64_t page = VALID | ALL_ACCESS | uncached[level];

	memset(table(driver, 0), 0, 4ull * PAGE);
	for (unsigned int i = 0; i < 3; i++)
		put(driver, "directory", table(driver, i),
		    physical(driver, TABLES + (i + 1ull) * PAGE) | VALID |
			    (level == GFX9 ? further[i] : 0));
	put(driver, "huge page", table(driver, 2) + 1,
	    physical(driver, HUGE_PAGE) | page | huge[level] | FRAGMENT(9));
	for (uint64_t i = 0; i < MAPPED_PAGES; i++)
		put(driver, "page", table(driver, 3) + i,
		    (RACK_RAM + i * PAGE) | page | small[level] | SYSTEM_SNOOPED);
	flush_hdp(driver, "flush tables");
}

static void set_pair(struct driver *driver, struct name hub, const char *stem, uint64_t value)
{
	char name[64];

	hub.reg = name;
	snprintf(name, sizeof(name), "%s_LO32", stem);
	set(driver, hub, value);
	snprintf(name, sizeof(name), "%s_HI32", stem);
	set(driver, hub, value >> 32);
}

static struct name named(struct name hub, const char *reg)
{
	hub.reg = reg;
	return hub;
}

static void start_hub(struct driver *driver, struct name hub)
{
	uint32_t faults = 0x7ffe00 << (driver->level == GFX12);

	set(driver, named(hub, "MC_VM_AGP_BOT"), 0xffffff);
	set(driver, named(hub, "MC_VM_SYSTEM_APERTURE_LOW_ADDR"),
	    get(driver, named(hub, "MC_VM_FB_LOCATION_BASE")) << 6);
	set(driver, named(hub, "MC_VM_SYSTEM_APERTURE_HIGH_ADDR"),
	    get(driver, named(hub, "MC_VM_FB_LOCATION_TOP")) << 6 | 0x3f);
	set(driver, named(hub, "MC_VM_MX_L1_TLB_CNTL"), 0x1859);
	set(driver, named(hub, "VM_L2_CNTL"), 0x801);
	set_pair(driver, hub, "VM_L2_PROTECTION_FAULT_DEFAULT_ADDR", (RACK_RAM + DUMMY_PAGE) >> 12);
	set_pair(driver, hub, "VM_CONTEXT0_PAGE_TABLE_BASE_ADDR", physical(driver, TABLES) | VALID);
	set_pair(driver, hub, "VM_CONTEXT0_PAGE_TABLE_START_ADDR", VIRTUAL >> 12);
	set_pair(driver, hub, "VM_CONTEXT0_PAGE_TABLE_END_ADDR", (2 * VIRTUAL >> 12) - 1);
	set_pair(driver, hub, "VM_INVALIDATE_ENG0_ADDR_RANGE", 0x1fffffffff);
	set(driver, named(hub, "VM_CONTEXT0_CNTL"),
	    faults | 1 | (driver->level == GFX9 ? 2 << 1 | 9 << 3 : 3 << 1));
}

static void invalidate(struct driver *driver, struct name hub)
{
	bool has_semaphore = hub.part == &mm_hub_part && driver->level != GFX9;

	if (has_semaphore)
		wait_for(driver, named(hub, "VM_INVALIDATE_ENG0_SEM"), 1, 1);
	set(driver, named(hub, "VM_INVALIDATE_ENG0_REQ"), 0x7c0000 << (driver->level != GFX9) | 1);
	wait_for(driver, named(hub, "VM_INVALIDATE_ENG0_ACK"), 1, 1);
	if (has_semaphore)
		set(driver, named(hub, "VM_INVALIDATE_ENG0_SEM"), 0);
}

static void each_hub(struct driver *driver, const struct part *part,
		     void (*visit)(struct driver *driver, struct name hub))
{
	for (const struct unit *unit = driver->gpu->units; unit; unit = unit->next) {
		if (unit->part == part &&
		    !gpu_is_harvested(driver->gpu, unit->block->hwid, unit->instance) &&
		    (unit->instance != 3 || does(driver, "fourth hub", NULL)))
			visit(driver, (struct name){ .part = part, .instance = unit->instance });
	}
}

void start_hubs(struct driver *driver, const struct part *part)
{
	each_hub(driver, part, start_hub);
	each_hub(driver, part, invalidate);
}

void invalidate_hubs(struct driver *driver)
{
	flush_hdp(driver, "flush tables");
	each_hub(driver, &mm_hub_part, invalidate);
	each_hub(driver, &gc_hub_part, invalidate);
}

/* With write-back, overflow, interrupts and their re-arming. */
static void start_interrupts(struct driver *driver)
{
	uint32_t space = driver->level == GFX9 ? 1 : 2;

	set(driver, IH("IH_RB_BASE"), (RACK_RAM + IH_RING) >> 8);
	set(driver, IH("IH_RB_WPTR_ADDR_LO"), (uint32_t)(RACK_RAM + IH_WPTR));
	set(driver, IH("IH_RB_WPTR_ADDR_HI"), RACK_RAM >> 32);
	set(driver, IH("IH_RB_CNTL"), space << 28 | 0x230101 | __builtin_ctz(8 * IH_ENTRIES) << 1);
}

void start_memory(struct driver *driver)
{
	memset(driver->rack.ram, 0, (size_t)MAPPED_PAGES * PAGE);
	build_tables(driver);
	start_hubs(driver, &mm_hub_part);
	start_interrupts(driver);
}
