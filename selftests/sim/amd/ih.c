// SPDX-License-Identifier: MIT
/* The two interrupt rings, as vega20_ih.c, ih_v6_0.c and ih_v7_0.c drive them. */
#include <inttypes.h>
#include <string.h>

#include "amd/hub.h"

#define RINGS	      2
#define RING_DISTANCE 0xc
#define REDIRECTS     8
#define ENTRY_BYTES   32
#define MAX_FLOOD     100000

/* IH_RB_CNTL */
#define RB_ENABLE	 0x00000001
#define RB_SIZE		 0x0000003e
#define WRITEBACK_ENABLE 0x00000100
#define OVERFLOW_ENABLE	 0x00010000
#define ENABLE_INTR	 0x00020000
#define RPTR_REARM	 0x00200000
#define MC_VMID		 0x0f000000
#define MC_SPACE	 0x70000000
#define OVERFLOW_CLEAR	 0x80000000
#define SPACE_VIRTUAL	 4
/* IH_RB_WPTR */
#define RB_OVERFLOW 0x00001
#define RB_OFFSET   0x3fffc
/* IH_DOORBELL_RPTR */
#define DOORBELL_OFFSET 0x03ffffff
#define DOORBELL_ENABLE 0x10000000
/* IH_RING1_CLIENT_CFG_DATA */
#define REDIRECT_CLIENT	      0x000ff
#define REDIRECT_SOURCE	      0x0ff00
#define REDIRECT_MATCH_SOURCE 0x10000

static const unsigned int bus_spaces[GFX_LEVELS] = { 1, 2, 2 };

enum word {
	CNTL,
	BASE,
	BASE_HI,
	RPTR,
	WPTR,
	DOORBELL,
	WPTR_ADDRESS,
	WPTR_ADDRESS_HI,
	WORDS,
};

struct ih {
	uint32_t rings[RINGS][WORDS];
	uint32_t redirect_index, redirects[REDIRECTS];
	bool awaits_rptr; /* it has interrupted, and will not again until the read pointer is
			     written */
};

static uint32_t ring_bytes(const uint32_t *ring)
{
	return 4u << field(ring[CNTL], RB_SIZE);
}

static bool is_on_bus(const struct gpu *gpu, const uint32_t *ring)
{
	return field(ring[CNTL], MC_SPACE) == bus_spaces[gpu->chip->level];
}

static void store(struct gpu *gpu, const uint32_t *ring, uint64_t address, const void *data,
		  size_t size)
{
	if (is_on_bus(gpu, ring))
		sim_dma_write(gpu->card, address, data, size);
	else
		hub_write(gpu->mm_hubs[0], field(ring[CNTL], MC_VMID), address, data, size,
			  "the interrupt ring");
}

static void write_back(struct gpu *gpu, const uint32_t *ring)
{
	if (ring[CNTL] & WRITEBACK_ENABLE && (ring[WPTR_ADDRESS] || ring[WPTR_ADDRESS_HI]))
		store(gpu, ring, join(ring[WPTR_ADDRESS], ring[WPTR_ADDRESS_HI]), &ring[WPTR], 4);
}

static void interrupt(struct gpu *gpu, struct ih *ih)
{
	const uint32_t *ring = ih->rings[0];

	if ((ring[CNTL] & (RB_ENABLE | ENABLE_INTR)) != (RB_ENABLE | ENABLE_INTR) ||
	    ih->awaits_rptr)
		return;
	ih->awaits_rptr = ring[CNTL] & RPTR_REARM;
	sim_interrupt(gpu->card, 0);
}

static bool is_redirected(const struct ih *ih, const struct ih_entry *entry)
{
	for (const uint32_t *rule = ih->redirects; rule < ih->redirects + REDIRECTS; rule++) {
		if (*rule && field(*rule, REDIRECT_CLIENT) == entry->client &&
		    (!(*rule & REDIRECT_MATCH_SOURCE) ||
		     field(*rule, REDIRECT_SOURCE) == entry->source))
			return true;
	}
	return false;
}

/* A full ring that may overflow loses its oldest entry, and one that may not its newest. */
void ih_raise(struct gpu *gpu, const struct ih_entry *entry)
{
	struct ih *ih = gpu->ih->state;
	uint32_t *ring = ih->rings[is_redirected(ih, entry)];
	uint32_t offset = ring[WPTR] & RB_OFFSET, next;
	uint64_t time = sim_now_ns() / (1000000000 / AMDCP_CLOCK_HZ);
	const uint32_t words[ENTRY_BYTES / 4] = {
		entry->client | entry->source << 8 | entry->ring << 16 | entry->vmid << 24 |
			(uint32_t)entry->from_mm_hub << 31,
		time,
		time >> 32 & 0xffff,
		entry->node << 16,
		entry->data[0],
		entry->data[1],
	};

	if (!(ring[CNTL] & RB_ENABLE))
		return;
	next = (offset + ENTRY_BYTES) % ring_bytes(ring);
	if (next == ring[RPTR]) {
		if (!(ring[CNTL] & OVERFLOW_ENABLE))
			return;
		if (!(ring[CNTL] & OVERFLOW_CLEAR))
			ring[WPTR] |= RB_OVERFLOW;
	}
	store(gpu, ring, (join(ring[BASE], ring[BASE_HI]) << 8) + offset, words, sizeof(words));
	ring[WPTR] = next | (ring[WPTR] & RB_OVERFLOW);
	write_back(gpu, ring);
	interrupt(gpu, ih);
}

static uint32_t read_word(struct unit *unit, unsigned int key)
{
	return ((struct ih *)unit->state)->rings[key / WORDS][key % WORDS];
}

static void write_word(struct unit *unit, unsigned int key, uint32_t value)
{
	uint32_t *ring = ((struct ih *)unit->state)->rings[key / WORDS];

	if (key % WORDS == WPTR)
		value = (value & RB_OFFSET) | (ring[WPTR] & RB_OVERFLOW);
	ring[key % WORDS] = value;
}

static void write_control(struct unit *unit, unsigned int key, uint32_t value)
{
	struct ih *ih = unit->state;
	uint32_t *ring = ih->rings[key / WORDS], rising = value & ~ring[CNTL];
	unsigned int order = field(value, RB_SIZE);

	ring[CNTL] = value;
	if (!(value & RB_ENABLE) && key == CNTL)
		ih->awaits_rptr = false;
	if (value & RB_ENABLE &&
	    (order < 4 || order > 16 ||
	     (!is_on_bus(unit->gpu, ring) && field(value, MC_SPACE) != SPACE_VIRTUAL))) {
		gpu_complain(unit->gpu, "IH_RB_CNTL %#x has no valid size or address space", value);
		ring[CNTL] &= ~RB_ENABLE;
	}
	if (rising & OVERFLOW_CLEAR)
		ring[WPTR] &= ~RB_OVERFLOW;
}

static void write_rptr(struct unit *unit, unsigned int key, uint32_t value)
{
	struct ih *ih = unit->state;
	uint32_t *ring = ih->rings[key / WORDS];

	if (ring[CNTL] & RB_ENABLE && (value % ENTRY_BYTES || value >= ring_bytes(ring)))
		gpu_shortcut(
			unit->gpu,
			"the interrupt ring's read pointer was not an entry's offset in bytes");
	ring[RPTR] = value & RB_OFFSET;
	if (key != RPTR)
		return;
	ih->awaits_rptr = false;
	if (ring[CNTL] & RPTR_REARM && ring[RPTR] != (ring[WPTR] & RB_OFFSET))
		interrupt(unit->gpu, ih);
}

bool ih_doorbell(struct gpu *gpu, uint32_t dword, uint32_t value)
{
	for (unsigned int ring = 0; ring < RINGS; ring++) {
		uint32_t doorbell = read_word(gpu->ih, ring * WORDS + DOORBELL);

		if (doorbell & DOORBELL_ENABLE && field(doorbell, DOORBELL_OFFSET) == dword) {
			write_rptr(gpu->ih, ring * WORDS + RPTR, value);
			return true;
		}
	}
	return false;
}

static uint32_t *redirect_word(struct unit *unit, bool is_data)
{
	struct ih *ih = unit->state;

	return is_data ? &ih->redirects[ih->redirect_index % REDIRECTS] : &ih->redirect_index;
}

static uint32_t read_redirect(struct unit *unit, unsigned int is_data)
{
	return *redirect_word(unit, is_data);
}

static void write_redirect(struct unit *unit, unsigned int is_data, uint32_t value)
{
	*redirect_word(unit, is_data) = value;
}

static const struct reg ring_regs[] = {
	REG(IH_RB_CNTL, AT(0, 0x0080), AT(0, 0x0080), AT(0, 0x0080), read_word, write_control, CNTL,
	    0),
	REG(IH_RB_BASE, AT(0, 0x0081), AT(0, 0x0081), AT(0, 0x0083), read_word, write_word, BASE,
	    0),
	REG(IH_RB_BASE_HI, AT(0, 0x0082), AT(0, 0x0082), AT(0, 0x0084), read_word, write_word,
	    BASE_HI, 0),
	REG(IH_RB_RPTR, AT(0, 0x0083), AT(0, 0x0083), AT(0, 0x0081), read_word, write_rptr, RPTR,
	    0),
	REG(IH_RB_WPTR, AT(0, 0x0084), AT(0, 0x0084), AT(0, 0x0082), read_word, write_word, WPTR,
	    0),
	REG(IH_DOORBELL_RPTR, AT(0, 0x0087), AT(0, 0x0087), AT(0, 0x0087), read_word, write_word,
	    DOORBELL, 0),
};

static const struct reg regs[] = {
	REG(IH_RB_WPTR_ADDR_LO, AT(0, 0x0086), AT(0, 0x0086), AT(0, 0x0086), read_word, write_word,
	    WPTR_ADDRESS, 0),
	REG(IH_RB_WPTR_ADDR_HI, AT(0, 0x0085), AT(0, 0x0085), AT(0, 0x0085), read_word, write_word,
	    WPTR_ADDRESS_HI, 0),
	REG(IH_RING1_CLIENT_CFG_INDEX, NOWHERE, AT(0, 0x0185), AT(0, 0x0183), read_redirect,
	    write_redirect, false, 0),
	REG(IH_RING1_CLIENT_CFG_DATA, NOWHERE, AT(0, 0x0186), AT(0, 0x0184), read_redirect,
	    write_redirect, true, 0),
};

/* Ends of pipe from compute queue 0, numbered in their first word of data. */
bool flood_command(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct ih_entry entry = { .client = 0x14, .source = 181, .ring = 1 << 2 };
	uint64_t count;

	if (argc != 2 || !sim_parse_number(argv[1], &count) || count > MAX_FLOOD) {
		fprintf(reply, "usage: flood ENTRIES, up to %d\n", MAX_FLOOD);
		return false;
	}
	for (; entry.data[0] < count; entry.data[0]++)
		ih_raise(card->state, &entry);
	return true;
}

static void create(struct gpu *gpu)
{
	gpu->ih = gpu_add_unit(gpu, &ih_part, HWID_OSSSYS, 0, sizeof(struct ih));
	gpu_map_array(gpu->ih, ring_regs, SIM_COUNT(ring_regs), RINGS, RING_DISTANCE, WORDS);
	gpu_map(gpu->ih, regs, SIM_COUNT(regs), 0, 0);
	map_settings(gpu->ih, SETTINGS_IH, 0);
}

static void enter_stage(struct unit *unit)
{
	memset(unit->state, 0, sizeof(struct ih));
}

static const char *unfit(struct unit *unit)
{
	const struct ih *ih = unit->state;

	for (unsigned int i = 0; i < RINGS; i++) {
		const uint32_t *ring = ih->rings[i];
		uint64_t offset = (join(ring[BASE], ring[BASE_HI]) << 8) - unit->gpu->vram.mc_base;

		if (ring[CNTL] & RB_ENABLE &&
		    (is_on_bus(unit->gpu, ring) || offset >= unit->gpu->card->pci.vram_size))
			return "a ring outside VRAM is still enabled";
	}
	return NULL;
}

const struct part ih_part = {
	.name = "IH",
	.create = create,
	.enter_stage = enter_stage,
	.unfit = unfit,
};
