// SPDX-License-Identifier: MIT
/* Makes a card fail, once, when its driver brings it to a chosen step. */
#include "amd/gpu.h"

#include <string.h>

#define ALL_LEVELS (1 << GFX9 | 1 << GFX11 | 1 << GFX12)
#define RADEONS	   (1 << GFX11 | 1 << GFX12)

static const struct {
	const char *name;
	unsigned int levels;
	bool has_status;
} steps[STEPS] = {
	[STEP_DISCOVERY] = { "discovery", ALL_LEVELS, false },
	[STEP_RESET] = { "reset", ALL_LEVELS, false },
	[STEP_BOOTLOADER] = { "bootloader", ALL_LEVELS, true },
	[STEP_SOS] = { "sos", ALL_LEVELS, false },
	[STEP_RING] = { "ring", ALL_LEVELS, true },
	[STEP_TOC] = { "toc", RADEONS, true },
	[STEP_TMR] = { "tmr", 1 << GFX9 | 1 << GFX11, true },
	[STEP_FIRMWARE] = { "firmware", ALL_LEVELS, true },
	[STEP_SMU] = { "smu", ALL_LEVELS, true },
	[STEP_RLC] = { "rlc", RADEONS, false },
	[STEP_TLB] = { "tlb", ALL_LEVELS, false },
	[STEP_COMPUTE] = { "compute", ALL_LEVELS, false },
	[STEP_SDMA] = { "sdma", ALL_LEVELS, false },
	[STEP_DEQUEUE] = { "dequeue", ALL_LEVELS, false },
};

static const char *const kinds[TROUBLE_KINDS] = {
	[TROUBLE_STOP] = "stop",
	[TROUBLE_ONES] = "ones",
	[TROUBLE_REFUSE] = "refuse",
};

static bool fires(struct gpu *gpu, enum gpu_step step, bool refusal)
{
	struct trouble *trouble = &gpu->trouble;

	if (!step || trouble->step != step || refusal != (trouble->kind == TROUBLE_REFUSE))
		return false;
	if (!trouble->fired) {
		gpu_count(gpu, "troubles");
		gpu_trace(gpu, "# %s %s", kinds[trouble->kind], steps[step].name);
		if (trouble->kind == TROUBLE_ONES)
			sim_hide_vram(gpu->card, true);
	}
	trouble->fired = true;
	return true;
}

bool gpu_reach(struct gpu *gpu, enum gpu_step step)
{
	return !fires(gpu, step, false);
}

bool gpu_refuses(struct gpu *gpu, enum gpu_step step)
{
	return fires(gpu, step, true);
}

bool gpu_is_dead(const struct gpu *gpu)
{
	return gpu->trouble.fired && gpu->trouble.kind == TROUBLE_ONES;
}

void gpu_recover(struct gpu *gpu)
{
	if (!gpu->trouble.fired)
		return;
	sim_hide_vram(gpu->card, false);
	gpu->trouble = (struct trouble){ 0 };
	gpu->mode1 = (struct mode1){ 0 };
	for (struct unit *unit = gpu->units; unit; unit = unit->next) {
		if (unit->part->abandon)
			unit->part->abandon(unit);
	}
}

bool task_ends(struct gpu *gpu, struct task *task, enum gpu_step step)
{
	if (!task->running || !gpu_reach(gpu, step))
		return false;
	task->running = !task->polled;
	task->polled = true;
	return !task->running;
}

static bool can_fail(const struct gpu *gpu, enum gpu_step step, unsigned int kind)
{
	return (steps[step].levels >> gpu->chip->level & 1) &&
	       (kind != TROUBLE_REFUSE || steps[step].has_status);
}

static bool arm(struct gpu *gpu, unsigned int kind, const char *name)
{
	for (enum gpu_step step = STEP_NONE + 1; step < STEPS; step++) {
		if (!strcmp(name, steps[step].name) && can_fail(gpu, step, kind)) {
			gpu_recover(gpu);
			gpu->trouble = (struct trouble){ .step = step, .kind = kind };
			return true;
		}
	}
	return false;
}

/* TROUBLE_KINDS if it names none. */
static unsigned int parse_kind(const char *name)
{
	unsigned int kind = 0;

	while (kind < TROUBLE_KINDS && strcmp(name, kinds[kind]) != 0)
		kind++;
	return kind;
}

void trouble_read_options(struct gpu *gpu)
{
	for (unsigned int kind = 0; kind < TROUBLE_KINDS; kind++) {
		const char *name = sim_option(gpu->card, kinds[kind]);

		if (name && (gpu->trouble.step || !arm(gpu, kind, name)))
			sim_usage_error(
				gpu->card,
				"give one of stop, ones and refuse, and a step that it suits");
	}
}

bool trouble_command(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	unsigned int kind = parse_kind(argv[0]);
	struct gpu *gpu = card->state;

	if (kind == TROUBLE_KINDS && argc == 1) {
		gpu_recover(gpu);
		gpu->trouble.step = STEP_NONE;
		return true;
	}
	if (kind < TROUBLE_KINDS && argc == 2 && arm(gpu, kind, argv[1]))
		return true;
	fprintf(reply, "usage: stop|ones|refuse STEP, or recover; `steps` lists them\n");
	return false;
}

bool steps_command(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	unsigned int kind = argc == 2 ? parse_kind(argv[1]) : TROUBLE_STOP;

	if (argc > 2 || kind == TROUBLE_KINDS) {
		fprintf(reply, "usage: steps [stop|ones|refuse]\n");
		return false;
	}
	for (enum gpu_step step = STEP_NONE + 1; step < STEPS; step++) {
		if (can_fail(card->state, step, kind))
			fprintf(reply, "%s\n", steps[step].name);
	}
	return true;
}
