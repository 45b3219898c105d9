// SPDX-License-Identifier: MIT
/* Checks of unit masks. Each block says where it ran; two masks that share no unit never agree. */
#include "check.h"

#define BLOCKS 256
/* Enough for a unit on each die, and whole pairs. */
#define UNITS_MAX 16

struct places {
	uint32_t words[1];
	struct rig_unit_mask mask;
	uint32_t units;
	uint32_t of_block[BLOCKS];
};

static void choose_units(const struct run *run, uint32_t half, struct places *places)
{
	uint64_t units = run->info->mask_units / 2;

	places->units = units > UNITS_MAX ? UNITS_MAX : units > 1 ? units & ~1u : units;
	places->words[0] = ((1u << places->units) - 1) << half * places->units;
	places->mask = (struct rig_unit_mask){ places->words, 1 };
}

static bool locate(struct run *run, bool by_launch, struct places *places)
{
	struct rig_queue *queue = run->queue;
	struct rig_kernel *kernel;
	struct rig_buffer *out;
	struct rig_arg arg;
	struct rig_launch_config launch = {
		.size = sizeof(launch),
		.grid = { BLOCKS, 1, 1 },
		.block = { 1, 1, 1 },
		.args = &arg,
		.arg_count = 1,
	};

	if (by_launch)
		launch.units = places->mask;
	else
		HOLDS(run_queue_with(run, (struct rig_queue_options){ .units = places->mask },
				     &queue));
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, sizeof(places->of_block), &out));
	arg = BUFFER(out);
	SUCCEEDS(rig_program_kernel(run->program, "locate", &kernel));
	SUCCEEDS(rig_launch(queue, kernel, &launch, NULL));
	SUCCEEDS(rig_read(queue, out, 0, places->of_block, sizeof(places->of_block)));
	return true;
}

static bool is_among(uint32_t place, const uint32_t *places, size_t count)
{
	while (count)
		if (places[--count] == place)
			return true;
	return false;
}

static bool confines(struct run *run, bool by_launch)
{
	uint64_t all = run->info->mask_units;
	uint64_t per_unit = (run->info->gpu->compute_units + all - 1) / all;
	struct places halves[2];

	if (all < ARRAY_SIZE(halves)) {
		run->skip = "this device has one unit";
		return true;
	}
	for (uint32_t half = 0; half < ARRAY_SIZE(halves); half++) {
		struct places *places = &halves[half];
		uint32_t used = 0;

		choose_units(run, half, places);
		HOLDS(locate(run, by_launch, places));
		for (size_t i = 0; i < BLOCKS; i++)
			used += !is_among(places->of_block[i], places->of_block, i);
		EXPECT(used <= places->units * per_unit, "a mask of %u units ran in %u places",
		       places->units, used);
	}
	for (size_t i = 0; i < BLOCKS; i++)
		EXPECT(!is_among(halves[0].of_block[i], halves[1].of_block, BLOCKS),
		       "masks %#x and %#x both ran in place %#x", halves[0].words[0],
		       halves[1].words[0], halves[0].of_block[i]);
	return true;
}

static bool queue_masks(struct run *run)
{
	return confines(run, false);
}

static bool launch_masks(struct run *run)
{
	return confines(run, true);
}

const struct check unit_checks[] = {
	{ "a_queue_keeps_to_the_units_of_its_mask", queue_masks, RIG_FEATURE_QUEUE_MASK },
	{ "a_launch_keeps_to_the_units_of_its_mask", launch_masks, RIG_FEATURE_LAUNCH_MASK },
	{ NULL, NULL, 0 },
};
