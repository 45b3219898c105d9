// SPDX-License-Identifier: MIT
/*
 * The copy engines, as sdma_v4_4_2.c, sdma_v6_0.c and sdma_v7_0.c drive them. The registers are
 * from sdma_4_4_2_offset.h (SDMA_GFX_*) and from gc_{11_0_0,12_0_0}_offset.h (SDMA0_QUEUE0_*).
 */
#include <string.h>

#include "amd/sdma.h"

#define QUEUE_DISTANCE	   (0xd8 - 0x80)
#define SDMA1_DISTANCE	   (0x680 - 0x80)
#define SDMA1_HYP_DISTANCE 0x20

#define ENGINE_IDLE  0x7 /* STATUS_REG: IDLE, REG_IDLE and RB_EMPTY */
#define CONTEXT_IDLE 0x4

/* gfx9 has GFX, PAGE and eight RLC queues. */
static const unsigned int queue_counts[GFX_LEVELS] = { [GFX9] = 10, [GFX11] = 8, [GFX12] = 8 };

static void copy_pointers(struct sdma *sdma, unsigned int queue)
{
	uint32_t *words = sdma->queues[queue];
	uint64_t rptr, wptr;

	if (!sdma->jobs[queue])
		return;
	rptr = amdcp_queue_read_pointer(sdma->jobs[queue]->queue);
	wptr = amdcp_queue_write_pointer(sdma->jobs[queue]->queue);
	memcpy(&words[RB_RPTR], &rptr, sizeof(rptr));
	memcpy(&words[RB_WPTR], &wptr, sizeof(wptr));
}

static void stop(struct sdma *sdma, unsigned int queue)
{
	copy_pointers(sdma, queue);
	if (!queue && sdma->jobs[queue])
		sdma->stopped_at = pair(sdma->queues[queue], RB_RPTR);
	job_end(sdma->jobs[queue]);
	sdma->jobs[queue] = NULL;
	sdma->queues[queue][RB_CNTL] &= ~RB_ENABLE;
}

static uint32_t read_word(struct unit *unit, unsigned int key)
{
	struct sdma *sdma = unit->state;

	copy_pointers(sdma, key / WORDS);
	return sdma->queues[key / WORDS][key % WORDS];
}

static void write_word(struct unit *unit, unsigned int key, uint32_t value)
{
	((struct sdma *)unit->state)->queues[key / WORDS][key % WORDS] = value;
}

static void write_ring(struct unit *unit, unsigned int key, uint32_t value)
{
	if (read_word(unit, key - key % WORDS + RB_CNTL) & RB_ENABLE)
		gpu_complain(unit->gpu, "an SDMA queue was set up while it is enabled");
	else
		write_word(unit, key, value);
}

/*
 * It goes back only under MINOR_PTR_UPDATE. Of a live queue, it takes effect with its upper half.
 */
static void write_wptr(struct unit *unit, unsigned int key, uint32_t value)
{
	uint32_t *words = ((struct sdma *)unit->state)->queues[key / WORDS];

	if (words[RB_CNTL] & RB_ENABLE) {
		write_word(unit, key, value);
		if (key % WORDS == RB_WPTR_HI)
			sdma_ring(unit, key / WORDS, pair(words, RB_WPTR));
	} else if (words[MINOR_UPDATE] & 1 || value >= words[key % WORDS]) {
		write_word(unit, key, value);
	}
}

static void write_control(struct unit *unit, unsigned int key, uint32_t value)
{
	struct sdma *sdma = unit->state;
	uint32_t *words = sdma->queues[key / WORDS];
	unsigned int order = field(value, RB_SIZE);
	bool enables = value & ~words[RB_CNTL] & RB_ENABLE;
	const char *why = NULL;

	if (!(value & RB_ENABLE))
		stop(sdma, key / WORDS);
	else if (enables && (!pair(words, RB_BASE) || order < 6 || order > 29))
		why = "has no ring, or none from 256 bytes to 2 GiB";
	else if (enables && pair(words, RB_WPTR) != pair(words, RB_RPTR))
		why = "has an old write pointer, which only MINOR_PTR_UPDATE lets go back";
	else if (enables && key < WORDS && unit->gpu->chip->level != GFX9 &&
		 pair(words, RB_RPTR) < sdma->stopped_at)
		why = "is a Radeon's first, and was taken back with no reset";
	if (why)
		gpu_complain(unit->gpu, "an SDMA queue that was enabled %s", why);
	else
		words[RB_CNTL] = value;
}

static uint32_t read_context_status(struct unit *unit, unsigned int key)
{
	return job_is_busy(((struct sdma *)unit->state)->jobs[key / WORDS]) ? 0 : CONTEXT_IDLE;
}

static uint32_t read_status(struct unit *unit, unsigned int key)
{
	const struct sdma *sdma = unit->state;

	(void)key;
	for (unsigned int queue = 0; queue < MAX_QUEUES; queue++) {
		if (job_is_busy(sdma->jobs[queue]) && !sdma_is_halted(unit))
			return 0;
	}
	return ENGINE_IDLE;
}

static uint32_t read_engine(struct unit *unit, unsigned int key)
{
	return ((struct sdma *)unit->state)->words[key];
}

static void write_engine(struct unit *unit, unsigned int key, uint32_t value)
{
	struct sdma *sdma = unit->state;

	sdma->words[key] = value;
	for (unsigned int queue = 0; queue < MAX_QUEUES; queue++) {
		if (sdma->jobs[queue])
			job_pause(unit->gpu, sdma->jobs[queue], sdma_is_halted(unit));
	}
}

/* Each bit clears once its queue is reset, which is at once. */
static uint32_t read_queue_resets(struct unit *unit, unsigned int key)
{
	(void)unit;
	(void)key;
	return 0;
}

static void reset_queues(struct unit *unit, unsigned int key, uint32_t queues)
{
	struct sdma *sdma = unit->state;

	(void)key;
	for (unsigned int queue = 0; queue < MAX_QUEUES; queue++) {
		if (queues >> queue & 1) {
			stop(sdma, queue);
			memset(sdma->queues[queue], 0, sizeof(sdma->queues[queue]));
		}
	}
	if (queues & 1)
		sdma->stopped_at = 0;
}

/* A Radeon's engine starts halted. The PSP starts an Instinct's. */
static void reset_engine(struct unit *unit)
{
	struct sdma *sdma = unit->state;

	reset_queues(unit, 0, UINT32_MAX);
	sdma->words[CNTL] = 0;
	sdma->words[CORE_CNTL] = unit->gpu->chip->level == GFX9 ? 0 : HALT;
}

void sdma_soft_reset(struct gpu *gpu, unsigned int engine)
{
	for (struct unit *unit = gpu->units; unit; unit = unit->next) {
		if (unit->part == &sdma_part && ((struct sdma *)unit->state)->number == engine)
			reset_engine(unit);
	}
}

static const struct reg queue_regs[] = {
	REG(RB_CNTL, AT(0, 0x0080), AT(0, 0x0080), AT(0, 0x0080), read_word, write_control, RB_CNTL,
	    0),
	REG(RB_BASE, AT(0, 0x0081), AT(0, 0x0081), AT(0, 0x0081), read_word, write_ring, RB_BASE,
	    0),
	REG(RB_BASE_HI, AT(0, 0x0082), AT(0, 0x0082), AT(0, 0x0082), read_word, write_ring,
	    RB_BASE_HI, 0),
	REG(RB_RPTR, AT(0, 0x0083), AT(0, 0x0083), AT(0, 0x0083), read_word, write_ring, RB_RPTR,
	    0),
	REG(RB_RPTR_HI, AT(0, 0x0084), AT(0, 0x0084), AT(0, 0x0084), read_word, write_ring,
	    RB_RPTR_HI, 0),
	REG(RB_WPTR, AT(0, 0x0085), AT(0, 0x0085), AT(0, 0x0085), read_word, write_wptr, RB_WPTR,
	    0),
	REG(RB_WPTR_HI, AT(0, 0x0086), AT(0, 0x0086), AT(0, 0x0086), read_word, write_wptr,
	    RB_WPTR_HI, 0),
	REG(RB_RPTR_ADDR_LO, AT(0, 0x0089), AT(0, 0x0089), AT(0, 0x0087), read_word, write_word,
	    RPTR_ADDRESS, 0),
	REG(RB_RPTR_ADDR_HI, AT(0, 0x0088), AT(0, 0x0088), AT(0, 0x0088), read_word, write_word,
	    RPTR_ADDRESS_HI, 0),
	REG(RB_WPTR_POLL_ADDR_LO, AT(0, 0x00b3), AT(0, 0x00b3), AT(0, 0x0098), read_word,
	    write_word, WPTR_ADDRESS, 0),
	REG(RB_WPTR_POLL_ADDR_HI, AT(0, 0x00b2), AT(0, 0x00b2), AT(0, 0x0099), read_word,
	    write_word, WPTR_ADDRESS_HI, 0),
	REG(MINOR_PTR_UPDATE, AT(0, 0x00b5), AT(0, 0x00b5), AT(0, 0x009b), read_word, write_word,
	    MINOR_UPDATE, 0),
	REG(DOORBELL, AT(0, 0x0092), AT(0, 0x0092), AT(0, 0x008f), read_word, write_word, DOORBELL,
	    0),
	REG(DOORBELL_OFFSET, AT(0, 0x00ab), AT(0, 0x00ab), AT(0, 0x0091), read_word, write_word,
	    DOORBELL_OFFSET, 0),
	REG(CONTEXT_STATUS, AT(0, 0x0091), AT(0, 0x0091), AT(0, 0x00b0), read_context_status, NULL,
	    0, 0),
};

static const struct reg engine_regs[] = {
	REG(CNTL, AT(0, 0x006d), AT(0, 0x001c), AT(0, 0x000d), read_engine, write_engine, CNTL, 0),
	REG(STATUS_REG, AT(0, 0x0025), AT(0, 0x0025), AT(0, 0x0024), read_status, NULL, 0, 0),
	REG(QUEUE_RESET_REQ, NOWHERE, AT(0, 0x007b), AT(0, 0x006c), read_queue_resets, reset_queues,
	    0, 0),
};

static const struct reg core_regs[] = {
	REG(F32_CNTL, AT(0, 0x0002), AT(1, 0x589a), NOWHERE, read_engine, write_engine, CORE_CNTL,
	    0),
	REG(MCU_CNTL, NOWHERE, NOWHERE, AT(1, 0x588e), read_engine, write_engine, CORE_CNTL, 0),
};

static void add_engine(struct gpu *gpu, enum ipd_hwid hwid, unsigned int instance)
{
	struct unit *unit = gpu_add_unit(gpu, &sdma_part, hwid, instance, sizeof(struct sdma));
	bool is_second = hwid == HWID_SDMA1;
	uint32_t shift = is_second ? SDMA1_DISTANCE : 0;

	((struct sdma *)unit->state)->number = is_second ? 1 : instance;
	gpu_map(unit, engine_regs, SIM_COUNT(engine_regs), shift, 0);
	gpu_map(unit, core_regs, SIM_COUNT(core_regs), is_second ? SDMA1_HYP_DISTANCE : 0, 0);
	map_settings(unit, SETTINGS_SDMA, shift);
	for (unsigned int queue = 0; queue < queue_counts[gpu->chip->level]; queue++) {
		gpu_map(unit, queue_regs, SIM_COUNT(queue_regs), shift, queue * WORDS);
		map_settings(unit, SETTINGS_SDMA_QUEUE, shift);
		shift += QUEUE_DISTANCE;
	}
}

static void create(struct gpu *gpu)
{
	for (unsigned int i = 0; i < gpu_block(gpu, HWID_SDMA0)->instances; i++)
		add_engine(gpu, HWID_SDMA0, i);
	if (gpu_block(gpu, HWID_SDMA1))
		add_engine(gpu, HWID_SDMA1, 0);
}

/* As sdma_v6_0_gfx_resume() encodes it, with the read pointer written back. */
static void load_queue(uint32_t *words, const struct ring *ring, bool enabled)
{
	words[RB_CNTL] = enabled | __builtin_ctz(ring->bytes / 4) << 1 | 1 << 12 | ring->vmid << 24;
	words[RB_BASE] = ring->address >> 8;
	words[RB_BASE_HI] = ring->address >> 40;
	words[RB_RPTR] = ring->rptr;
	words[RB_RPTR_HI] = ring->rptr >> 32;
	words[RB_WPTR] = ring->wptr;
	words[RB_WPTR_HI] = ring->wptr >> 32;
	words[DOORBELL] = 1 << 28;
	words[DOORBELL_OFFSET] = ring->doorbell << 2;
}

/* The first queue of each engine is the kernel's, and the last of engine 1 a process's. */
static void enter_stage(struct unit *unit)
{
	static const struct ring user = { 0x7f3400000000, 1 << 23, 0x200000100,
					  0x200000180,	  9,	   0x1400 };
	const struct gpu *gpu = unit->gpu;
	struct sdma *sdma = unit->state;
	struct ring kernel = { 0x8000c00000, 8192, 0x400, 0x440, 0, 0x200 };

	reset_engine(unit);
	if (gpu->stage < STAGE_READY)
		return;
	kernel.address += sdma->number * SIM_KIB(64);
	kernel.doorbell += sdma->number * 20;
	load_queue(sdma->queues[0], &kernel, gpu->stage == STAGE_BUSY);
	if (sdma->number == 1)
		load_queue(sdma->queues[queue_counts[gpu->chip->level] - 1], &user,
			   gpu->stage == STAGE_BUSY);
}

static const char *unfit(struct unit *unit)
{
	const struct sdma *sdma = unit->state;

	for (unsigned int queue = 0; queue < MAX_QUEUES; queue++) {
		if (sdma->queues[queue][RB_CNTL] & RB_ENABLE)
			return "a queue is enabled";
	}
	return NULL;
}

const struct part sdma_part = {
	.name = "SDMA",
	.create = create,
	.enter_stage = enter_stage,
	.is_powered = gc_is_powered,
	.unfit = unfit,
	.in_gc = true,
};
