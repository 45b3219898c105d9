// SPDX-License-Identifier: MIT
/*
 * The doorbell BAR, and the NBIF's ports that route it, as nbio_v7_9.c, nbio_v4_3.c and
 * nbif_v6_3_1.c program them. What no range claims goes to the command processor. Doorbells are
 * numbered in dwords.
 */
#include "amd/gpu.h"

#include <inttypes.h>
#include <string.h>

#define PORTS	16
#define ENTRIES 21

/* S2A_DOORBELL_ENTRY_0_CTRL */
#define PORT_ENABLE 0x00000001
#define PORT_AWID   0x0000003e
#define PORT_OFFSET 0x0001ff80
#define PORT_SIZE   0x01fe0000
#define PORT_AWADDR 0xf0000000
/* DOORBELL0_CTRL_ENTRY_0 */
#define ENTRY_OFFSET 0x03ff
#define ENTRY_SIZE   0x7c00
/* XCC_DOORBELL_FENCE */
#define FENCE_XCCS	    0x000ff
#define FENCE_SHUB_SLV_MODE 0x10000

enum word {
	APERTURE_ENABLE,
	ACCESS_ENABLE,
	FIRST_ENTRY,
	FIRST_DIE = FIRST_ENTRY + ENTRIES,
	/* Each die has these. */
	DIE_FENCE = 0,
	DIE_PORTS,
	DIE_WORDS = DIE_PORTS + PORTS,
	WORDS = FIRST_DIE + MAX_AIDS * DIE_WORDS,
};

/* The port that leads to a client, and the client's ids on the bus behind it. */
struct route {
	uint8_t port, awid, awaddr;
};

static const struct route radeon_cp[] = { { 0, 0x3, 0x3 }, { 3, 0x6, 0x3 } };
static const struct route radeon_ih = { 1, 0x0, 0x0 }, radeon_sdma = { 2, 0xe, 0x3 };
static const struct route instinct_ih = { 3, 0x0, 0x0 };
static const struct route instinct_sdma[] = {
	{ 1, 0xe, 0x1 },
	{ 2, 0x8, 0x2 },
	{ 5, 0x9, 0x8 },
	{ 6, 0xa, 0x9 },
};

static uint32_t read_word(struct unit *unit, unsigned int key)
{
	return ((uint32_t *)unit->state)[key];
}

static void write_word(struct unit *unit, unsigned int key, uint32_t value)
{
	((uint32_t *)unit->state)[key] = value;
}

static uint32_t die_word(struct gpu *gpu, unsigned int aid, unsigned int word)
{
	return read_word(gpu->doorbells, FIRST_DIE + aid * DIE_WORDS + word);
}

static bool is_open(struct gpu *gpu, unsigned int aid, struct route route)
{
	uint32_t port = die_word(gpu, aid, DIE_PORTS + route.port);

	return (port & PORT_ENABLE) && field(port, PORT_AWID) == route.awid &&
	       field(port, PORT_AWADDR) == route.awaddr &&
	       (!aid || (die_word(gpu, aid, DIE_FENCE) & FENCE_SHUB_SLV_MODE));
}

static bool port_takes(struct gpu *gpu, struct route route, uint32_t dword)
{
	uint32_t port = die_word(gpu, 0, DIE_PORTS + route.port);

	return is_open(gpu, 0, route) && dword - field(port, PORT_OFFSET) < field(port, PORT_SIZE);
}

static bool entry_takes(struct gpu *gpu, unsigned int index, uint32_t dword)
{
	uint32_t entry = read_word(gpu->doorbells, FIRST_ENTRY + index);

	return dword - field(entry, ENTRY_OFFSET) < field(entry, ENTRY_SIZE);
}

static bool goes_to_ih(struct gpu *gpu, uint32_t dword)
{
	if (gpu->chip->level != GFX9)
		return port_takes(gpu, radeon_ih, dword);
	return entry_takes(gpu, 0, dword) && is_open(gpu, 0, instinct_ih);
}

/* The mask of the copy engines that it goes to. */
static unsigned int goes_to_sdma(struct gpu *gpu, uint32_t dword)
{
	if (gpu->chip->level != GFX9)
		return port_takes(gpu, radeon_sdma, dword) ? 0x3 : 0;
	for (unsigned int engine = 0; engine < 4 * MAX_AIDS; engine++) {
		if (entry_takes(gpu, 1 + engine, dword) &&
		    is_open(gpu, engine / 4, instinct_sdma[engine % 4]))
			return 1u << engine;
	}
	return 0;
}

static bool cp_is_reachable(struct gpu *gpu)
{
	unsigned int absent = 0;

	if (gpu->chip->level != GFX9)
		return is_open(gpu, 0, radeon_cp[0]) && is_open(gpu, 0, radeon_cp[1]);
	for (unsigned int xcc = 0; xcc < MAX_XCCS; xcc++)
		absent |= gpu_is_harvested(gpu, HWID_GC, xcc) << xcc;
	for (unsigned int aid = 1; aid < MAX_AIDS; aid++) {
		if (gpu_has_aid(gpu, aid) && !(die_word(gpu, aid, DIE_FENCE) & FENCE_SHUB_SLV_MODE))
			return false;
	}
	return (die_word(gpu, 0, DIE_FENCE) & FENCE_XCCS) == absent;
}

/* Why it was dropped, or NULL. */
static const char *deliver(struct gpu *gpu, uint64_t offset, unsigned int size, uint64_t value)
{
	uint32_t dword = offset / 4;
	unsigned int engines = goes_to_sdma(gpu, dword);

	if (gpu->card->driver)
		return "it would disturb the driver that holds the card";
	if (!(read_word(gpu->doorbells, APERTURE_ENABLE) & 1) ||
	    (gpu->chip->level == GFX9 && !(read_word(gpu->doorbells, ACCESS_ENABLE) & 1)))
		return "the doorbell aperture is closed";
	if (size >= 4 && offset % size == 0 && goes_to_ih(gpu, dword))
		return ih_doorbell(gpu, dword, value) ? NULL : "no interrupt ring has it";
	if (size != 8 || offset % 8)
		return "it was not one aligned store of 64 bits";
	if (engines)
		return sdma_doorbell(gpu, engines, dword, value) ? NULL :
								   "no enabled SDMA queue has it";
	if (!cp_is_reachable(gpu))
		return "no range of the NBIF takes it, and the way to the CP is not open";
	return mec_doorbell(gpu, dword, value) ?
		       NULL :
		       "no range of the NBIF takes it, and no active compute queue has it";
}

void doorbell_write(struct gpu *gpu, uint64_t offset, unsigned int size, uint64_t value)
{
	const char *why;

	if (gpu_is_dead(gpu))
		return;
	gpu_count(gpu, "doorbells");
	gpu_trace(gpu, "d %09" PRIx64 " %08" PRIx64 " doorbell", offset / 4, value);
	why = deliver(gpu, offset, size, value);
	if (why)
		gpu_complain(gpu, "doorbell %#" PRIx64 " was dropped: %s", offset / 4, why);
}

static const struct reg regs[] = {
	REG(RCC_DOORBELL_APER_EN, AT(2, 0x00c0), AT(2, 0x00c0), AT(2, 0x00c0), read_word,
	    write_word, APERTURE_ENABLE, 0),
	REG(BIFC_DOORBELL_ACCESS_EN_PF, AT(8, 0xcf6e), NOWHERE, NOWHERE, read_word, write_word,
	    ACCESS_ENABLE, 0),
};

static const struct reg entry_reg = REG(DOORBELL0_CTRL_ENTRY_0, AT(8, 0xcd00), NOWHERE, NOWHERE,
					read_word, write_word, FIRST_ENTRY, 0);
static const struct reg fence_reg = REG(XCC_DOORBELL_FENCE, AT(5, 0x740c), NOWHERE, NOWHERE,
					read_word, write_word, FIRST_DIE + DIE_FENCE, 0);
static const struct reg port_reg =
	REG(S2A_DOORBELL_ENTRY_0_CTRL, AT(5, 0x7a80), AT(3, 0x4f7640), AT(2, 0x01cb), read_word,
	    write_word, FIRST_DIE + DIE_PORTS, 0);

static void create(struct gpu *gpu)
{
	struct unit *unit =
		gpu_add_unit(gpu, &doorbell_part, HWID_NBIF, 0, WORDS * sizeof(uint32_t));

	gpu->doorbells = unit;
	gpu_map(unit, regs, SIM_COUNT(regs), 0, 0);
	gpu_map_array(unit, &entry_reg, 1, ENTRIES, 1, 1);
	for (unsigned int aid = 0; aid < MAX_AIDS; aid++) {
		if (!gpu_has_aid(gpu, aid))
			continue;
		gpu_map(unit, &fence_reg, 1, ON_DIE(aid), aid * DIE_WORDS);
		for (unsigned int port = 0; port < PORTS; port++)
			gpu_map(unit, &port_reg, 1, ON_DIE(aid) + port, aid * DIE_WORDS + port);
	}
}

static void enter_stage(struct unit *unit)
{
	memset(unit->state, 0, WORDS * sizeof(uint32_t));
	write_word(unit, APERTURE_ENABLE, unit->gpu->stage == STAGE_BUSY);
}

const struct part doorbell_part = {
	.name = "NBIF",
	.create = create,
	.enter_stage = enter_stage,
};
