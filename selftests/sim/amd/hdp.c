// SPDX-License-Identifier: MIT
/*
 * The host data path, in which the CPU's writes to VRAM linger until it is flushed. VRAM is not
 * trapped, so the card keeps, of the pages that it reads, a copy as of the last flush. The
 * registers are in the NBIF's headers, and the sequence is amdgpu_hdp_generic_flush().
 */
#include "amd/work.h"

#include <inttypes.h>
#include <string.h>

#define WATCHED	      127
#define REMAP_ADDRESS 0x7fffc

enum flush {
	FLUSH_MEMORY,
	FLUSH_REGISTERS,
	FLUSHES,
};

/* In bytes: the flush registers themselves, as nbio_2_3_default.h has it. */
static const uint32_t remap_defaults[FLUSHES] = { 0x385c, 0x3858 };
/* MMIO_REG_HOLE_OFFSET */
static const uint32_t amdgpu_holes[GFX_LEVELS] = { 0x1a000, 0x7f000, 0x7f000 };

struct hdp {
	uint32_t remaps[FLUSHES];
	bool flushed, awaits_read;
	bool watched[WATCHED];
	uint64_t pages[WATCHED];
	uint8_t copies[WATCHED][PAGE];
};

static void flush(struct gpu *gpu)
{
	struct hdp *hdp = gpu->hdp->state;

	gpu_count(gpu, "hdp_flushes");
	hdp->flushed = true;
	hdp->awaits_read = true;
	for (unsigned int slot = 0; slot < WATCHED; slot++) {
		if (hdp->watched[slot])
			memcpy(hdp->copies[slot], gpu->card->vram + hdp->pages[slot] * PAGE, PAGE);
	}
	if (gpu->engines)
		amdcp_flush_hdp(gpu->engines);
}

bool hdp_remapped_access(struct gpu *gpu, uint64_t address, bool write)
{
	const struct hdp *hdp = gpu->hdp->state;

	for (enum flush kind = 0; kind < FLUSHES; kind++) {
		if (address != hdp->remaps[kind] / 4 || hdp->remaps[kind] == remap_defaults[kind])
			continue;
		if (write && kind == FLUSH_MEMORY && !gpu_is_dead(gpu)) {
			gpu_trace(gpu, "w %09" PRIx64 " 00000000 HDP_MEM_FLUSH_CNTL (remapped)",
				  address);
			flush(gpu);
		}
		return true;
	}
	return false;
}

void hdp_note_read(struct gpu *gpu)
{
	((struct hdp *)gpu->hdp->state)->awaits_read = false;
}

void hdp_check_read_back(struct gpu *gpu)
{
	if (((struct hdp *)gpu->hdp->state)->awaits_read)
		gpu_shortcut(gpu, "no register was read back after an HDP flush");
}

static bool is_watched(const struct hdp *hdp, uint64_t page)
{
	return hdp->watched[page % WATCHED] && hdp->pages[page % WATCHED] == page;
}

void hdp_watch(struct gpu *gpu, uint64_t offset)
{
	struct hdp *hdp = gpu->hdp->state;
	uint64_t page = offset / PAGE;

	if (is_watched(hdp, page))
		return;
	hdp->watched[page % WATCHED] = true;
	hdp->pages[page % WATCHED] = page;
	memcpy(hdp->copies[page % WATCHED], gpu->card->vram + page * PAGE, PAGE);
}

void hdp_write_vram(struct gpu *gpu, uint64_t offset, const void *data, size_t size)
{
	struct hdp *hdp = gpu->hdp->state;

	memcpy(gpu->card->vram + offset, data, size);
	if (is_watched(hdp, offset / PAGE))
		memcpy(hdp->copies[offset / PAGE % WATCHED] + offset % PAGE, data, size);
}

void hdp_unwatch(struct gpu *gpu, uint64_t offset)
{
	struct hdp *hdp = gpu->hdp->state;

	if (is_watched(hdp, offset / PAGE))
		hdp->watched[offset / PAGE % WATCHED] = false;
}

void hdp_check(struct gpu *gpu, uint64_t offset, size_t size, const char *what)
{
	struct hdp *hdp = gpu->hdp->state;
	uint8_t *copy = hdp->copies[offset / PAGE % WATCHED] + offset % PAGE;
	size_t room = PAGE - offset % PAGE;

	if (size > room)
		size = room;
	hdp_watch(gpu, offset);
	if (hdp->flushed && !memcmp(copy, gpu->card->vram + offset, size))
		return;
	gpu_shortcut(gpu, "the HDP was not flushed after %s was written", what);
	memcpy(copy, gpu->card->vram + offset, size);
}

static uint32_t read_flush(struct unit *unit, unsigned int kind)
{
	(void)unit;
	(void)kind;
	return 0;
}

static void write_flush(struct unit *unit, unsigned int kind, uint32_t value)
{
	(void)value;
	if (kind == FLUSH_MEMORY)
		flush(unit->gpu);
}

static uint32_t read_remap(struct unit *unit, unsigned int kind)
{
	return ((struct hdp *)unit->state)->remaps[kind];
}

static void write_remap(struct unit *unit, unsigned int kind, uint32_t value)
{
	if (value & ~REMAP_ADDRESS ||
	    (value != remap_defaults[kind] && gpu_is_mapped(unit->gpu, value / 4)))
		gpu_complain(unit->gpu, "an HDP flush register was moved to %#x, which is no hole",
			     value);
	else
		((struct hdp *)unit->state)->remaps[kind] = value;
}

static const struct reg regs[] = {
	REG(HDP_MEM_COHERENCY_FLUSH_CNTL, AT(2, 0x00f7), AT(2, 0x00f7), AT(2, 0x00f7), read_flush,
	    write_flush, FLUSH_MEMORY, REG_FOR_PACKETS),
	REG(HDP_REG_COHERENCY_FLUSH_CNTL, AT(2, 0x00f6), AT(2, 0x00f6), AT(2, 0x00f6), read_flush,
	    write_flush, FLUSH_REGISTERS, REG_FOR_PACKETS),
	REG(REMAP_HDP_MEM_FLUSH_CNTL, AT(2, 0x012d), AT(2, 0x012d), AT(2, 0x012d), read_remap,
	    write_remap, FLUSH_MEMORY, 0),
	REG(REMAP_HDP_REG_FLUSH_CNTL, AT(2, 0x012e), AT(2, 0x012e), AT(2, 0x012e), read_remap,
	    write_remap, FLUSH_REGISTERS, 0),
};

static void create(struct gpu *gpu)
{
	gpu->hdp = gpu_add_unit(gpu, &hdp_part, HWID_NBIF, 0, sizeof(struct hdp));
	gpu_map(gpu->hdp, regs, SIM_COUNT(regs), 0, 0);
	map_settings(gpu_add_unit(gpu, &hdp_part, HWID_HDP, 0, 0), SETTINGS_HDP, 0);
}

static void enter_stage(struct unit *unit)
{
	const struct gpu *gpu = unit->gpu;
	struct hdp *hdp = unit->state;

	if (!hdp)
		return;
	hdp->flushed = false;
	hdp->awaits_read = false;
	memset(hdp->watched, 0, sizeof(hdp->watched));
	for (enum flush kind = 0; kind < FLUSHES; kind++)
		hdp->remaps[kind] = gpu->stage == STAGE_COLD ?
					    remap_defaults[kind] :
					    amdgpu_holes[gpu->chip->level] + 4 * kind;
}

const struct part hdp_part = {
	.name = "HDP",
	.create = create,
	.enter_stage = enter_stage,
};
