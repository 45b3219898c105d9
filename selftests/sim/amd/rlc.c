// SPDX-License-Identifier: MIT
/*
 * The run list controller: the autoload in which the IMU powers the GC up and the RLC hands out
 * the firmware, as gfx_v11_0_wait_for_rlc_autoload_complete() sees it; safe mode; and the clock.
 */
#include "amd/xcc.h"
#include "amdcp/amdcp.h"

#define BOOTLOAD_COMPLETE   0x80000000
#define SAFE_MODE_COMMAND   0x01
#define SAFE_MODE_MESSAGE   0x1e
#define PERFMON_CLOCK_STATE 0x400

static void come_up(struct gpu *gpu)
{
	gpu->stage = STAGE_READY;
	for (unsigned int i = 0; i < MAX_XCCS && gpu->xccs[i]; i++)
		xcc_write_word(gpu->xccs[i], RLC_CNTL, RLC_ENABLE_F32);
}

void rlc_start(struct gpu *gpu)
{
	if (gpu->chip->level == GFX9)
		come_up(gpu);
	else
		xcc_state(gpu->xccs[0])->autoload = TASK_STARTED;
}

bool rlc_cut_short(struct gpu *gpu)
{
	struct task *autoload = &xcc_state(gpu->xccs[0])->autoload;

	if (!autoload->running ||
	    !gpu_shortcut(gpu, "the GC was used without waiting for BOOTLOAD_COMPLETE"))
		return false;
	autoload->running = false;
	come_up(gpu);
	return true;
}

/* gfx_v11_0_update_perf_clk() sets the bit for a stable power state. */
bool rlc_counts_events(const struct gpu *gpu)
{
	return gpu->chip->level == GFX9 ||
	       xcc_read_word(gpu->xccs[0], RLC_CLOCK_OVERRIDE) & PERFMON_CLOCK_STATE;
}

static uint32_t read_bootload_status(struct unit *unit, unsigned int key)
{
	(void)key;
	if (task_ends(unit->gpu, &xcc_state(unit)->autoload, STEP_RLC))
		come_up(unit->gpu);
	return gc_is_powered(unit) ? BOOTLOAD_COMPLETE : 0;
}

static uint32_t read_safe_mode(struct unit *unit, unsigned int key)
{
	struct xcc_state *xcc = xcc_state(unit);

	if (xcc->words[RLC_CNTL] & RLC_ENABLE_F32 &&
	    task_ends(unit->gpu, &xcc->safe_mode, STEP_NONE))
		xcc->words[key] &= ~SAFE_MODE_COMMAND;
	return xcc->words[key];
}

/* Drivers wait to enter it, and do not wait to leave. */
static void write_safe_mode(struct unit *unit, unsigned int key, uint32_t value)
{
	struct xcc_state *xcc = xcc_state(unit);

	xcc->words[key] = value;
	if (value & SAFE_MODE_COMMAND) {
		xcc->in_safe_mode = field(value, SAFE_MODE_MESSAGE) == 1;
		xcc->safe_mode = TASK_STARTED;
	}
}

static uint32_t read_capture(struct unit *unit, unsigned int key)
{
	(void)unit;
	(void)key;
	return 0;
}

static void capture_clock(struct unit *unit, unsigned int key, uint32_t value)
{
	uint64_t clock = sim_now_ns() / (1000000000 / AMDCP_CLOCK_HZ);

	if (value & 1) {
		xcc_write_word(unit, key, clock);
		xcc_write_word(unit, key + 1, clock >> 32);
	}
}

static const struct reg regs[] = {
	REG(RLC_RLCS_BOOTLOAD_STATUS, NOWHERE, AT(1, 0x4e82), AT(1, 0x4e7c), read_bootload_status,
	    NULL, 0, REG_EARLY),
	REG(RLC_CNTL, AT(1, 0x4c00), AT(1, 0x4c00), AT(1, 0x4c00), xcc_read_word, xcc_write_word,
	    RLC_CNTL, 0),
	REG(RLC_SAFE_MODE, AT(1, 0x4c05), AT(1, 0x0980), AT(1, 0x0980), read_safe_mode,
	    write_safe_mode, RLC_SAFE_MODE, 0),
	REG(RLC_CGTT_MGCG_OVERRIDE, AT(1, 0x4c48), AT(1, 0x4c48), AT(1, 0x4c48), xcc_read_word,
	    xcc_write_word, RLC_CLOCK_OVERRIDE, 0),
	REG(RLC_CAPTURE_GPU_CLOCK_COUNT, AT(1, 0x4c26), AT(1, 0x4c26), AT(1, 0x4c26), read_capture,
	    capture_clock, RLC_CLOCK, 0),
	REG(RLC_GPU_CLOCK_COUNT_LSB, AT(1, 0x4c24), AT(1, 0x4c24), AT(1, 0x4c24), xcc_read_word,
	    NULL, RLC_CLOCK, 0),
	REG(RLC_GPU_CLOCK_COUNT_MSB, AT(1, 0x4c25), AT(1, 0x4c25), AT(1, 0x4c25), xcc_read_word,
	    NULL, RLC_CLOCK_HI, 0),
};

void rlc_map(struct unit *unit)
{
	gpu_map(unit, regs, SIM_COUNT(regs), 0, 0);
}
