// SPDX-License-Identifier: MIT
/* The stages of a boot, and the trap that a test can set at one. A trap springs once. */
#include "boot.h"

enum chips {
	ALL,
	WITH_BOOTER,
	WITH_FSP,
};

static const struct {
	const char *name;
	enum chips chips;
} stages[] = {
	[NV_STAGE_NONE] = { "none", ALL },
	[NV_STAGE_GFW] = { "gfw", ALL },
	[NV_STAGE_SCRUB] = { "scrub", WITH_BOOTER },
	[NV_STAGE_DMA] = { "dma", WITH_BOOTER },
	[NV_STAGE_FWSEC] = { "fwsec", WITH_BOOTER },
	[NV_STAGE_BOOTER] = { "booter", WITH_BOOTER },
	[NV_STAGE_FSP] = { "fsp", WITH_FSP },
	[NV_STAGE_FMC] = { "fmc", WITH_FSP },
	[NV_STAGE_QUEUE] = { "queue", ALL },
	[NV_STAGE_SEQUENCER] = { "sequencer", WITH_BOOTER },
	[NV_STAGE_INIT] = { "init", ALL },
	[NV_STAGE_RPC] = { "rpc", ALL },
	[NV_STAGE_GOLDEN] = { "golden", ALL },
	[NV_STAGE_INVALIDATE] = { "invalidate", ALL },
	[NV_STAGE_UNLOAD] = { "unload", ALL },
	[NV_STAGE_SB] = { "sb", WITH_BOOTER },
	[NV_STAGE_BOOTER_UNLOAD] = { "booter-unload", WITH_BOOTER },
};

static const char *const traps[] = { "stop-at", "fail-at", "vanish-at" };

static bool has_stage(const struct nv_gpu *gpu, enum nv_stage stage)
{
	return stages[stage].chips != (nv_has(gpu, bootable)->has_fsp ? WITH_BOOTER : WITH_FSP);
}

/* @where is STAGE or STAGE:PASSES. */
static bool set_trap(struct nv_gpu *gpu, const char *trap, const char *where)
{
	const size_t length = strcspn(where, ":");
	uint64_t passes = 0;

	if (where[length] && !sim_parse_number(where + length + 1, &passes))
		return false;
	for (size_t i = 0; i < SIM_COUNT(stages); i++) {
		if (!has_stage(gpu, i) || strncmp(stages[i].name, where, length) != 0 ||
		    stages[i].name[length])
			continue;
		gpu->bench->trap.stage = i;
		gpu->bench->trap.outcome = strcmp(trap, "fail-at") ? NV_STOPS : NV_FAILS;
		gpu->bench->trap.vanishes = !strcmp(trap, "vanish-at");
		gpu->bench->trap.passes = passes;
		return true;
	}
	return false;
}

void nv_read_trap_options(struct nv_gpu *gpu)
{
	for (size_t i = 0; i < SIM_COUNT(traps); i++) {
		const char *where = sim_option(gpu->card, traps[i]);

		if (where && !set_trap(gpu, traps[i], where))
			sim_usage_error(gpu->card, "it has no stage '%s'", where);
	}
}

enum nv_outcome nv_reach(struct nv_gpu *gpu, enum nv_stage stage)
{
	struct nv_bench *bench = gpu->bench;

	bench->reached = stage;
	if (bench->trap.stage != stage || bench->trap.passes--)
		return NV_GOES_ON;
	nv_trace(gpu, "trap at %s", stages[stage].name);
	bench->trap.stage = NV_STAGE_NONE;
	gpu->boot->disturbed = true;
	gpu->boot->vanished = bench->trap.vanishes;
	nv_bar1_update(gpu);
	return bench->trap.outcome;
}

bool nv_trap_command(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_gpu *gpu = card->state;

	if (!gpu->boot || argc != 2 || !set_trap(gpu, argv[0], argv[1])) {
		fprintf(reply, "usage: %s STAGE[:PASSES], of those that `stages` lists\n", argv[0]);
		return false;
	}
	/* A driver that gave up this early has had no reason to reset the card. */
	if (gpu->boot->gfw == NV_STUCK) {
		gpu->boot->gfw = NV_STARTED;
		gpu->boot->vanished = false;
		nv_bar1_update(gpu);
	}
	return true;
}

bool nv_stage_command(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	const struct nv_gpu *gpu = card->state;

	if (!gpu->boot || argc != 1) {
		fprintf(reply, "usage, on a card that boots: %s\n", argv[0]);
		return false;
	}
	if (!strcmp(argv[0], "stage")) {
		fprintf(reply, "%s\n", stages[gpu->bench->reached].name);
		return true;
	}
	for (size_t i = NV_STAGE_GFW; i < SIM_COUNT(stages); i++)
		if (has_stage(gpu, i))
			fprintf(reply, "%s\n", stages[i].name);
	return true;
}
