// SPDX-License-Identifier: MIT
/* The card as the device server sees it: options, resets, drivers that come and go, and BARs. */
#include "amd/ucode.h"
#include "amd/work.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DOORBELL_BAR 2
#define REGISTER_BAR 5
/* What a reset, or another driver, leaves as noise at the start of VRAM. */
#define LOST_VRAM SIM_MIB(8)

static const struct part *const parts[] = {
	&nbif_part,   &hdp_part,    &doorbell_part, &boot_part, &psp_part,  &smu_part,
	&mm_hub_part, &gc_hub_part, &ih_part,	    &gc_part,	&sdma_part,
};

static const char *const stage_names[] = {
	[STAGE_COLD] = "cold",
	[STAGE_PSP] = "psp",
	[STAGE_READY] = "ready",
	[STAGE_BUSY] = "busy",
};

static bool parse_stage(const char *name, enum gpu_stage *stage)
{
	for (size_t i = 0; i < SIM_COUNT(stage_names); i++) {
		if (!strcmp(name, stage_names[i])) {
			*stage = i;
			return true;
		}
	}
	return false;
}

static void enter_stage(struct gpu *gpu, enum gpu_stage stage)
{
	gpu->stage = stage;
	for (struct unit *unit = gpu->units; unit; unit = unit->next) {
		if (unit->part->enter_stage)
			unit->part->enter_stage(unit);
	}
	work_end(gpu);
	gpu->mode1 = (struct mode1){ 0 };
	/* amdgpu resets a Radeon that it finds running, and takes an Instinct as it is. */
	if (stage == STAGE_COLD || gpu->chip->level != GFX9)
		gpu_clear_settings(gpu);
}

void gpu_go_cold(struct gpu *gpu)
{
	gpu_recover(gpu);
	enter_stage(gpu, STAGE_COLD);
	if (!gpu->forgives_shortcuts)
		sim_dirty_vram(gpu->card, 0, LOST_VRAM);
	if (!gpu->booting)
		boot_finish(gpu);
}

static void check_at_rest(struct gpu *gpu)
{
	for (struct unit *unit = gpu->units; unit; unit = unit->next) {
		if (unit->part->check_at_rest)
			unit->part->check_at_rest(unit);
	}
}

/* Prints each reason why amdgpu could not have the card, or complains of it without a @reply. */
static bool check_handback(struct gpu *gpu, FILE *reply)
{
	bool fit = true;

	for (struct unit *unit = gpu->units; unit; unit = unit->next) {
		const char *why = unit->part->unfit ? unit->part->unfit(unit) : NULL;

		if (why && reply)
			fprintf(reply, "%s %u: %s\n", unit->part->name, unit->instance, why);
		else if (why)
			sim_complain(gpu->card, "%s %u is not fit for amdgpu: %s", unit->part->name,
				     unit->instance, why);
		fit &= !why;
	}
	return fit;
}

static void check_for_next_driver(struct gpu *gpu)
{
	check_at_rest(gpu);
	if (gpu->checks_handback && gpu->stage != STAGE_BUSY)
		check_handback(gpu, NULL);
}

static void harvest(struct gpu *gpu, const char *option, enum ipd_hwid hwid)
{
	uint64_t mask = sim_option_number(gpu->card, option, 0);
	unsigned int instances = gpu_block(gpu, hwid)->instances;
	struct ipd_harvest *entry = gpu->table.harvest;

	if (mask >= (1u << instances) - 1 && mask)
		sim_usage_error(gpu->card, "%s must leave one of this chip's %u", option,
				instances);
	while (entry->hwid)
		entry++;
	for (unsigned int instance = 0; instance < instances; instance++) {
		if (mask >> instance & 1)
			*entry++ = (struct ipd_harvest){ .hwid = hwid, .instance = instance };
	}
}

static void place_vram(struct gpu *gpu)
{
	struct vram_layout *vram = &gpu->vram;
	struct sim_card *card = gpu->card;

	vram->fb_offset = sim_option_number(card, "fb-offset", 0);
	if (vram->fb_offset % SIM_MIB(16) || vram->fb_offset > SIM_GIB(4096))
		sim_usage_error(card, "fb-offset is a multiple of 16M, up to 4096G");
	if (gpu->chip->level == GFX9 && sim_option(card, "hive")) {
		uint64_t node = sim_option_number(card, "hive", 0);

		vram->last_node = 7;
		if (node > vram->last_node)
			sim_usage_error(card, "hive is a node from 0 to 7");
		vram->node = node;
		vram->segment_bytes = card->model->pci.bars[0].size;
	}
	vram->mc_base = gpu->chip->fb_location + vram->node * vram->segment_bytes;
	vram->physical_base = vram->fb_offset + vram->node * vram->segment_bytes;
}

void gpu_describe(struct sim_card *card)
{
	uint64_t revision = sim_option_number(card, "revision", card->pci.revision);

	if (revision > UINT8_MAX)
		sim_usage_error(card, "revision is at most 0xff");
	card->pci.revision = revision;
}

void gpu_create(struct sim_card *card)
{
	const char *stage = sim_option(card, "stage"), *ones = sim_option(card, "all-ones");
	struct gpu *gpu = sim_alloc(sizeof(*gpu));

	card->state = gpu;
	gpu->card = card;
	gpu->chip = card->model->chip;
	gpu->table = gpu->chip->table;
	if (stage && !parse_stage(stage, &gpu->stage))
		sim_usage_error(card, "stage is cold, psp, ready or busy");
	gpu->all_ones = ones && !*ones;
	gpu->gc_all_ones = ones && !strcmp(ones, "gc");
	if (ones && !gpu->all_ones && !gpu->gc_all_ones)
		sim_usage_error(card, "all-ones takes no value, or gc");
	harvest(gpu, "harvest-xccs", HWID_GC);
	harvest(gpu, "harvest-sdmas", HWID_SDMA0);
	gpu->checks_handback = sim_option(card, "handback");
	gpu->retires_only = sim_option(card, "retire-only");
	place_vram(gpu);
	reports_open(gpu);
	trouble_read_options(gpu);
	for (size_t i = 0; i < SIM_COUNT(parts); i++)
		parts[i]->create(gpu);
	gpu_sort_map(gpu);
}

void gpu_destroy(struct sim_card *card)
{
	struct gpu *gpu = card->state;

	check_for_next_driver(gpu);
	enter_stage(gpu, STAGE_COLD);
	while (gpu->units) {
		struct unit *unit = gpu->units;

		gpu->units = unit->next;
		free(unit->state);
		free(unit);
	}
	reports_close(gpu);
	ucode_free(gpu->ucode);
	free(gpu->map);
	free(gpu);
}

void gpu_bind(struct sim_card *card, uint64_t memory)
{
	(void)memory;
	check_for_next_driver(card->state);
	enter_stage(card->state, STAGE_BUSY);
	sim_dirty_vram(card, 0, LOST_VRAM);
}

/* amdgpu stops its queues, and leaves the firmware running. */
void gpu_unbind(struct sim_card *card)
{
	enter_stage(card->state, STAGE_READY);
}

void gpu_reset(struct sim_card *card, enum sim_reset kind)
{
	struct gpu *gpu = card->state;

	if (kind != SIM_RESET_POWER_ON) {
		gpu_trace(gpu, "# reset by the bus");
		gpu_go_cold(gpu);
		return;
	}
	enter_stage(gpu, gpu->stage);
	if (!gpu->booting)
		boot_finish(gpu);
}

void gpu_tick(struct sim_card *card)
{
	struct gpu *gpu = card->state;

	if (gpu_is_dead(gpu) || gpu->mode1.phase != MODE1_NONE)
		return;
	for (struct unit *unit = gpu->units; unit; unit = unit->next) {
		if (unit->part->tick)
			unit->part->tick(unit);
	}
	work_run(gpu);
}

static bool is_register(struct sim_card *card, unsigned int bar, uint64_t offset, unsigned int size)
{
	if (bar == REGISTER_BAR && size == 4 && offset % 4 == 0)
		return true;
	sim_complain(card, "%u bytes at %#" PRIx64 " of BAR %u are not a register", size, offset,
		     bar);
	return false;
}

uint64_t gpu_bar_read(struct sim_card *card, unsigned int bar, uint64_t offset, unsigned int size)
{
	return is_register(card, bar, offset, size) ? gpu_read(card->state, offset / 4) :
						      UINT64_MAX;
}

void gpu_bar_write(struct sim_card *card, unsigned int bar, uint64_t offset, unsigned int size,
		   uint64_t value)
{
	if (bar == DOORBELL_BAR)
		doorbell_write(card->state, offset, size, value);
	else if (is_register(card, bar, offset, size))
		gpu_write(card->state, offset / 4, value);
}

static bool stage_command(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	enum gpu_stage stage;

	if (argc != 2 || !parse_stage(argv[1], &stage)) {
		fprintf(reply, "usage: stage cold|psp|ready|busy\n");
		return false;
	}
	enter_stage(card->state, stage);
	return true;
}

static bool finish_boot_command(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	if (argc != 1) {
		fprintf(reply, "usage: %s\n", argv[0]);
		return false;
	}
	boot_finish(card->state);
	return true;
}

static bool check_handback_command(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	if (argc != 1) {
		fprintf(reply, "usage: %s\n", argv[0]);
		return false;
	}
	return check_handback(card->state, reply);
}

const struct sim_command gpu_commands[] = {
	{ "stage", stage_command },
	{ "finish-boot", finish_boot_command },
	{ "check-handback", check_handback_command },
	{ "stop", trouble_command },
	{ "ones", trouble_command },
	{ "refuse", trouble_command },
	{ "recover", trouble_command },
	{ "steps", steps_command },
	{ "flood", flood_command },
	{},
};
