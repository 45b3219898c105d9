// SPDX-License-Identifier: MIT
/* Checks of what a kernel is given, and of what it can do. */
#include <string.h>

#include "check.h"

#define BLOCKS	5
#define THREADS (BLOCKS * BLOCK_THREADS)
#define BYTES	(THREADS * sizeof(uint32_t))

static struct call over_all_threads(const char *kernel)
{
	return (struct call){ .kernel = kernel, .blocks = BLOCKS, .threads = BLOCK_THREADS };
}

static struct call one_block(const char *kernel, uint32_t threads)
{
	return (struct call){ .kernel = kernel, .blocks = 1, .threads = threads };
}

static bool no_arguments(struct run *run)
{
	HOLDS(run_launch(run, one_block("nothing", 1), NULL, 0));
	SUCCEEDS(rig_queue_finish(run->queue));
	return true;
}

static bool mixed_arguments(struct run *run)
{
	const struct three_bytes e = { { 0x11, 0x22, 0x33 } };
	const uint64_t b = 0x0123456789abcdef;
	const uint16_t c = 0xbeef;
	const uint8_t a = 0xa5;
	const double f = -2.25;
	const float d = 1.5f;
	const int32_t g = -7;
	const int8_t h = -3;
	const uint64_t expected[] = {
		a, b, c, 0x3fc00000, 0x332211, 0xc002000000000000, (uint64_t)-7, (uint64_t)-3
	};
	struct rig_buffer *out;

	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, sizeof(expected), &out));
	HOLDS(run_launch(run, one_block("echo_args", 1),
			 ARGS(VALUE(a), VALUE(b), VALUE(c), VALUE(d), VALUE(e), VALUE(f), VALUE(g),
			      BUFFER(out), VALUE(h))));
	return run_compare(run, out, expected, sizeof(expected));
}

static bool buffer_offsets(struct run *run)
{
	const uint32_t addend = 9, from = 3, to = 2 * BLOCK_THREADS + 1;
	struct rig_buffer *buffer;
	uint32_t *model;

	HOLDS(run_random_input(run, BYTES, &model, &buffer));
	HOLDS(run_launch(run, one_block("step", BLOCK_THREADS),
			 ARGS(rig_arg_buffer(buffer, from * sizeof(*model)),
			      rig_arg_buffer(buffer, to * sizeof(*model)), VALUE(addend))));
	memcpy(model + to, model + from, BLOCK_THREADS * sizeof(*model));
	step_on_host(model + to, BLOCK_THREADS, addend);
	return run_compare(run, buffer, model, BYTES);
}

static uint32_t *put_position(uint32_t *words, uint32_t number, const uint32_t size[3])
{
	*words++ = number % size[0];
	*words++ = number / size[0] % size[1];
	*words++ = number / size[0] / size[1];
	return words;
}

static bool geometry_is_seen(struct run *run, struct rig_launch_config launch)
{
	uint32_t threads = launch.block[0] * launch.block[1] * launch.block[2];
	uint32_t total = threads * launch.grid[0] * launch.grid[1] * launch.grid[2];
	size_t bytes = total * GEOMETRY_WORDS * sizeof(uint32_t);
	struct rig_kernel *kernel;
	struct rig_buffer *out;
	uint32_t *model;
	struct rig_arg arg;

	HOLDS(run_random_input(run, bytes, &model, &out));
	for (uint32_t i = 0; i < total; i++) {
		uint32_t *words =
			put_position(model + i * GEOMETRY_WORDS, i % threads, launch.block);

		words = put_position(words, i / threads, launch.grid);
		memcpy(words, launch.block, sizeof(launch.block));
		memcpy(words + 3, launch.grid, sizeof(launch.grid));
	}
	arg = BUFFER(out);
	launch.size = sizeof(launch);
	launch.args = &arg;
	launch.arg_count = 1;
	SUCCEEDS(rig_program_kernel(run->program, "geometry", &kernel));
	SUCCEEDS(rig_launch(run->queue, kernel, &launch, NULL));
	return run_compare(run, out, model, bytes);
}

static bool one_dimension(struct run *run)
{
	return geometry_is_seen(
		run, (struct rig_launch_config){ .grid = { 7, 1, 1 }, .block = { 33, 1, 1 } });
}

static bool three_dimensions(struct run *run)
{
	return geometry_is_seen(
		run, (struct rig_launch_config){ .grid = { 4, 3, 2 }, .block = { 7, 5, 6 } });
}

static bool largest_block(struct run *run)
{
	struct rig_launch_config launch = { .grid = { 2, 1, 1 }, .block = { 0, 2, 1 } };
	struct rig_kernel *kernel;

	SUCCEEDS(rig_program_kernel(run->program, "geometry", &kernel));
	launch.block[0] = rig_kernel_get_info(kernel)->max_block_threads / 2;
	return geometry_is_seen(run, launch);
}

static bool wide_grid(struct run *run)
{
	const uint32_t blocks = UINT16_MAX + 3, addend = 1;
	struct call call = { .kernel = "step", .blocks = blocks, .threads = 1 };
	struct rig_buffer *buffer;
	uint32_t *model;

	HOLDS(run_random_input(run, blocks * sizeof(*model), &model, &buffer));
	HOLDS(run_launch(run, call, ARGS(BUFFER(buffer), BUFFER(buffer), VALUE(addend))));
	step_on_host(model, blocks, addend);
	return run_compare(run, buffer, model, blocks * sizeof(*model));
}

/* Every product and sum here is exact, so it does not matter whether the two are fused. */
static bool floats(struct run *run)
{
	struct rig_buffer *x_buffer, *y_buffer;
	float x[THREADS], y[THREADS];
	const float a = -1.25f;

	for (int i = 0; i < THREADS; i++) {
		x[i] = i * 0.5f;
		y[i] = 100.125f - i;
	}
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, sizeof(x), &x_buffer));
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, sizeof(y), &y_buffer));
	SUCCEEDS(rig_write(run->queue, x_buffer, 0, x, sizeof(x)));
	SUCCEEDS(rig_write(run->queue, y_buffer, 0, y, sizeof(y)));
	HOLDS(run_launch(run, over_all_threads("saxpy"),
			 ARGS(VALUE(a), BUFFER(x_buffer), BUFFER(y_buffer))));
	for (int i = 0; i < THREADS; i++)
		y[i] += a * x[i];
	return run_compare(run, y_buffer, y, sizeof(y));
}

static bool divergence(struct run *run)
{
	uint32_t steps[THREADS] = { 0 };
	struct rig_buffer *out;

	for (uint32_t i = 0; i < THREADS; i++)
		for (uint32_t n = i + 1; n != 1; steps[i]++)
			n = n % 2 ? 3 * n + 1 : n / 2;
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, sizeof(steps), &out));
	HOLDS(run_launch(run, over_all_threads("collatz"), ARGS(BUFFER(out))));
	return run_compare(run, out, steps, sizeof(steps));
}

static bool static_shared(struct run *run)
{
	uint32_t *words, sums[BLOCKS] = { 0 };
	struct rig_buffer *in, *out;

	HOLDS(run_random_input(run, BYTES, &words, &in));
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, sizeof(sums), &out));
	HOLDS(run_launch(run, over_all_threads("block_sum"), ARGS(BUFFER(in), BUFFER(out))));
	for (int i = 0; i < THREADS; i++)
		sums[i / BLOCK_THREADS] += words[i];
	return run_compare(run, out, sums, sizeof(sums));
}

static bool reverses(struct run *run, uint32_t count)
{
	struct call call = one_block("reverse", BLOCK_THREADS);
	struct rig_buffer *in, *out;
	uint32_t *words, *model;

	call.shared_bytes = count * sizeof(*words);
	HOLDS(run_random_input(run, call.shared_bytes, &words, &in));
	HOLDS(run_random_input(run, call.shared_bytes, &model, &out));
	HOLDS(run_launch(run, call, ARGS(BUFFER(in), BUFFER(out), VALUE(count))));
	for (uint32_t i = 0; i < count; i++)
		model[i] = words[count - 1 - i] + (i + 1) % BLOCK_THREADS;
	return run_compare(run, out, model, call.shared_bytes);
}

static bool dynamic_shared(struct run *run)
{
	return reverses(run, 1001);
}

static bool all_shared(struct run *run)
{
	struct rig_kernel *kernel;

	SUCCEEDS(rig_program_kernel(run->program, "reverse", &kernel));
	return reverses(run,
			rig_kernel_get_info(kernel)->max_dynamic_shared_bytes / sizeof(uint32_t));
}

static uint32_t scratch_on_host(uint32_t value)
{
	uint32_t own[SCRATCH_WORDS];

	for (uint32_t i = 0; i < SCRATCH_WORDS; i++)
		own[i] = value + i * i;
	for (uint32_t round = 0; round < SCRATCH_ROUNDS; round++) {
		own[value % SCRATCH_WORDS] += round;
		value += own[(value >> 8) % SCRATCH_WORDS];
	}
	return value;
}

static bool scratch(struct run *run)
{
	struct rig_kernel *kernel;
	struct rig_buffer *buffer;
	uint32_t *model;

	SUCCEEDS(rig_program_kernel(run->program, "scratch", &kernel));
	EXPECT(run_is_on_metal(run) ||
		       rig_kernel_get_info(kernel)->private_bytes >= SCRATCH_WORDS * sizeof(*model),
	       "the kernel reports only %u private bytes",
	       rig_kernel_get_info(kernel)->private_bytes);
	HOLDS(run_random_input(run, BYTES, &model, &buffer));
	HOLDS(run_launch(run, over_all_threads("scratch"), ARGS(BUFFER(buffer), BUFFER(buffer))));
	for (int i = 0; i < THREADS; i++)
		model[i] = scratch_on_host(model[i]);
	return run_compare(run, buffer, model, BYTES);
}

static bool globals(struct run *run)
{
	uint32_t model[GLOBAL_WORDS] = GLOBAL_INITIAL, added[GLOBAL_WORDS] = GLOBAL_INITIAL;
	struct rig_buffer *totals, *increments, *before;

	SKIP_ON_METAL("a Metal program has no globals");
	SUCCEEDS(rig_program_global(run->program, "totals", &totals));
	SUCCEEDS(rig_program_global(run->program, "increments", &increments));
	EXPECT(rig_buffer_size(totals) == sizeof(model), "a global of %zu bytes reports %zu",
	       sizeof(model), rig_buffer_size(totals));
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, sizeof(model), &before));
	for (uint32_t round = 0; round < 3; round++) {
		HOLDS(run_launch(run, one_block("use_globals", GLOBAL_WORDS),
				 ARGS(BUFFER(before))));
		EXPECT(run_compare(run, before, model, sizeof(model)), "as read in round %u",
		       round);
		for (int i = 0; i < GLOBAL_WORDS; i++) {
			model[i] += added[i];
			added[i] *= 100;
		}
		EXPECT(run_compare(run, totals, model, sizeof(model)), "as left by round %u",
		       round);
		model[round] = round;
		SUCCEEDS(rig_write(run->queue, totals, 0, model, sizeof(model)));
		SUCCEEDS(rig_write(run->queue, increments, 0, added, sizeof(added)));
	}
	return true;
}

static bool atomics(struct run *run)
{
	struct tallies model = { .halves = THREADS * 0.5f, .claimed = 1, .winners = 1 };
	struct rig_buffer *in, *out;
	const uint8_t zero = 0;
	uint32_t *words;

	HOLDS(run_random_input(run, BYTES, &words, &in));
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, sizeof(model), &out));
	SUCCEEDS(rig_fill(run->queue, out, 0, sizeof(model), &zero, sizeof(zero), NULL));
	HOLDS(run_launch(run, over_all_threads("tally"), ARGS(BUFFER(in), BUFFER(out))));
	for (int i = 0; i < THREADS; i++) {
		model.sum += words[i];
		model.largest = words[i] > model.largest ? words[i] : model.largest;
		model.parity ^= words[i];
		model.odd += words[i] % 2;
	}
	return run_compare(run, out, &model, sizeof(model));
}

static bool occupancy(struct run *run)
{
	uint32_t threads, blocks, crowded, most_shared;
	struct rig_kernel *kernel;

	SKIP_ON_METAL("Metal does not tell occupancy");
	SUCCEEDS(rig_program_kernel(run->program, "reverse", &kernel));
	most_shared = rig_kernel_get_info(kernel)->max_dynamic_shared_bytes;
	SUCCEEDS(rig_kernel_suggest_block(kernel, 0, &threads));
	SUCCEEDS(rig_kernel_occupancy(kernel, threads, 0, &blocks));
	EXPECT(blocks && blocks * threads <= run->info->max_unit_threads,
	       "%u blocks of %u threads on a unit of %u", blocks, threads,
	       run->info->max_unit_threads);
	SUCCEEDS(rig_kernel_occupancy(kernel, BLOCK_THREADS, 0, &blocks));
	SUCCEEDS(rig_kernel_occupancy(kernel, BLOCK_THREADS, most_shared, &crowded));
	EXPECT(crowded && crowded < blocks, "%u blocks fit with no shared memory, and %u with all",
	       blocks, crowded);
	return true;
}

const struct check kernel_checks[] = {
	{ "a_kernel_runs_with_no_arguments", no_arguments, 0 },
	{ "mixed_size_arguments_arrive", mixed_arguments, 0 },
	{ "buffer_arguments_take_offsets", buffer_offsets, 0 },
	{ "kernels_see_griddim_and_blockdim", one_dimension, 0 },
	{ "grids_and_blocks_have_three_dimensions", three_dimensions, 0 },
	{ "the_largest_block_runs", largest_block, 0 },
	{ "a_grid_passes_65535_blocks", wide_grid, 0 },
	{ "float_arithmetic_is_exact", floats, 0 },
	{ "threads_diverge_and_loop", divergence, 0 },
	{ "static_shared_memory_and_barriers_work", static_shared, 0 },
	{ "dynamic_shared_memory_works", dynamic_shared, 0 },
	{ "all_of_the_shared_memory_can_be_used", all_shared, 0 },
	{ "each_thread_has_its_own_scratch", scratch, 0 },
	{ "host_and_kernels_share_globals_and_constants", globals, 0 },
	{ "atomics_lose_no_update", atomics, 0 },
	{ "occupancy_falls_with_shared_memory", occupancy, 0 },
	{ NULL, NULL, 0 },
};
