// SPDX-License-Identifier: MIT
/* What ordinary HIP and OpenCL kernels need of a launch, and what a profile sees of one. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "amd/bench.h"

BENCH_FIXTURE()

static int load_opencl(struct bench *bench, struct rig_program **program)
{
	char path[128];

	snprintf(path, sizeof(path), KERNELS "opencl.%s.hsaco",
		 rig_device_get_info(bench->device)->gpu->architecture);
	return rig_program_load_file(bench->device, path, program);
}

/* The offsets are those of LLVM's AMDGPUUsage.rst and of HSA's packet. */
TEST_F(bench, a_kernel_finds_its_launch_in_hidden_arguments_and_in_its_packet)
{
	struct rig_launch_config launch = { .grid = { 3, 2, 1 },
					    .block = { 5, 4, 1 },
					    .shared_bytes = 100 };
	const uint32_t sizes[] = { 3, 2, 1, 5 | 4 << 16, 1, 0 }, offsets[6] = { 0 };
	const uint32_t packet[] = { 5 | 4 << 16, 1, 15, 8, 1, 0, 100 };
	struct bench *b = &self->b;
	struct rig_buffer *out;
	uint32_t seen[40];

	ASSERT_OK(rig_buffer_alloc(b->device, RIG_MEMORY_DEVICE, sizeof(seen), &out));
	ASSERT_OK(launch_as(b->program, b->queue, "show_launch", launch, ARGS(BUFFER(out))));
	ASSERT_OK(rig_read(b->queue, out, 0, seen, sizeof(seen)));
	EXPECT_EQ(0, memcmp(seen, sizes, sizeof(sizes)));
	EXPECT_EQ(0, memcmp(&seen[10], offsets, sizeof(offsets)));
	EXPECT_EQ(2, seen[16] & 0xffff);
	EXPECT_EQ(100, seen[30]);
	EXPECT_EQ(2, seen[32] >> 16);
	EXPECT_EQ(0, memcmp(&seen[33], packet, sizeof(packet)));
}

TEST_F(bench, flat_addresses_reach_shared_memory_and_scratch)
{
	struct bench *b = &self->b;

	for (uint32_t choice = 0; choice < 2; choice++)
		ASSERT_OK(LAUNCH(b, "through_flat", BUFFER(b->words), VALUE(choice)));
	EXPECT_EQ(2, last_word(b));
}

TEST_F(bench, a_recursive_kernel_has_a_stack)
{
	struct bench *b = &self->b;

	ASSERT_OK(LAUNCH(b, "recurse", BUFFER(b->words)));
	EXPECT_EQ(13, last_word(b));
}

/* Each launch would wait for ever if growing waited for the gate's kernel. */
TEST_F(bench, scratch_grows_under_kernels_that_have_yet_to_run)
{
	const char *const names[] = { "small_scratch", "large_scratch", "small_scratch",
				      "huge_scratch" };
	struct bench *b = &self->b;
	const uint32_t step = 7;

	ASSERT_OK(close_gate(b));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		ASSERT_OK(LAUNCH(b, names[i], BUFFER(b->words), VALUE(step)));
	*b->gate = 1;
	EXPECT_EQ(4, last_word(b));
}

TEST_F(bench, outgrown_scratch_is_freed)
{
	struct bench *b = &self->b;
	const uint32_t step = 7;
	size_t with_one;

	ASSERT_OK(LAUNCH(b, "small_scratch", BUFFER(b->words), VALUE(step)));
	EXPECT_EQ(1, last_word(b));
	with_one = sim_live_objects();
	ASSERT_OK(LAUNCH(b, "large_scratch", BUFFER(b->words), VALUE(step)));
	EXPECT_EQ(2, last_word(b));
	EXPECT_EQ(3, add_and_read(b, 1));
	EXPECT_EQ(with_one, sim_live_objects());
}

TEST_F(bench, a_managed_variable_is_shared_with_the_host)
{
	struct bench *b = &self->b;
	struct rig_buffer *counter;
	uint32_t *host;

	ASSERT_OK(rig_program_global(b->program, "counter", &counter));
	host = rig_buffer_host(counter);
	ASSERT_NE(NULL, host);
	EXPECT_EQ(sizeof(*host), rig_buffer_size(counter));
	*host += 100;
	ASSERT_OK(launch_as(b->program, b->queue, "count_up", SHAPE(1, 1), NULL, 0));
	ASSERT_OK(rig_queue_finish(b->queue));
	EXPECT_EQ(142, *host);
}

TEST_F(bench, opencl_local_arguments_are_sizes_that_become_places)
{
	const uint32_t expected[] = { 12, 24, 5, 6, 7 }, bytes = 5, longs = 8, last = 4;
	const uint32_t too_many = rig_device_get_info(self->b.device)->max_shared_bytes;
	struct bench *b = &self->b;
	struct rig_program *opencl;
	uint32_t seen[5];

	ASSERT_OK(load_opencl(b, &opencl));
	ASSERT_OK(launch_as(opencl, b->queue, "use_locals", SHAPE(1, 1),
			    ARGS(BUFFER(b->words), VALUE(bytes), VALUE(longs), VALUE(last))));
	ASSERT_OK(rig_read(b->queue, b->words, 0, seen, sizeof(seen)));
	EXPECT_EQ(0, memcmp(seen, expected, sizeof(seen)))
	TH_LOG("%u %u %u %u %u", seen[0], seen[1], seen[2], seen[3], seen[4]);
	EXPECT_REFUSED(
		launch_as(opencl, b->queue, "use_locals", SHAPE(1, 1),
			  ARGS(BUFFER(b->words), VALUE(bytes), VALUE(too_many), VALUE(last))),
		-EINVAL, "__local");
}

TEST_F(bench, a_graph_takes_a_new_size_for_a_local_argument)
{
	const uint32_t bytes = 5, more = 100, longs = 8, last = 4;
	const struct rig_graph_change change = { .arg = 1, .value = VALUE(more) };
	struct bench *b = &self->b;
	const struct rig_arg args[] = { BUFFER(b->words), VALUE(bytes), VALUE(longs), VALUE(last) };
	struct rig_launch_config launch = SHAPE(1, 1);
	struct rig_program *opencl;
	struct rig_kernel *kernel;
	struct rig_graph *graph;
	uint32_t place;

	launch.size = sizeof(launch);
	launch.args = args;
	launch.arg_count = ARRAY_SIZE(args);
	ASSERT_OK(load_opencl(b, &opencl) ?: rig_program_kernel(opencl, "use_locals", &kernel));
	ASSERT_OK(rig_graph_create(b->queue, &graph) ?:
						       rig_graph_add_launch(graph, kernel, &launch));
	ASSERT_OK(rig_graph_replay(graph, NULL, 0, NULL) ?:
							   rig_graph_replay(graph, &change, 1, NULL));
	ASSERT_OK(rig_read(b->queue, b->words, sizeof(place), &place, sizeof(place)));
	EXPECT_EQ(112, place);
}

/* The second program takes the place of the first, so a stale instruction cache would show. */
TEST_F(bench, a_program_loaded_in_anothers_place_runs_its_own_code)
{
	struct bench *b = &self->b;

	EXPECT_EQ(1, add_and_read(b, 1));
	rig_program_free(b->program);
	ASSERT_OK(load_opencl(b, &b->program));
	EXPECT_EQ(3, add_and_read(b, 2));
}

TEST_F(bench, launches_that_the_hardware_cannot_make_are_refused)
{
	struct rig_launch_config shape = { .grid = { 1, 1, 1 }, .block = { 8, 2, 1 } };
	struct bench *b = &self->b;
	struct rig_program *opencl;
	struct rig_kernel *kernel;

	ASSERT_OK(load_opencl(b, &opencl));
	ASSERT_OK(launch_as(opencl, b->queue, "fixed_shape", shape, ARGS(BUFFER(b->words))));
	EXPECT_REFUSED(
		launch_as(opencl, b->queue, "fixed_shape", SHAPE(1, 16), ARGS(BUFFER(b->words))),
		-EINVAL, "block of 8,2,1");
	EXPECT_REFUSED(launch_as(b->program, b->queue, "store_to", SHAPE(1 << 22, 1024),
				 ARGS(BUFFER(b->words))),
		       -EINVAL, "2^32 - 1 threads");
	EXPECT_REFUSED(rig_program_kernel(opencl, "take_image", &kernel), -EOPNOTSUPP, "image");
	EXPECT_EQ(7, add_and_read(b, 7));
}

TEST_F(bench, the_capability_describes_the_device)
{
	const struct rig_amd_capability *capability = self->b.capability;
	const struct rig_amd_gpu *gpu = capability->gpu;
	struct bench *b = &self->b;
	uint32_t units = 0;

	EXPECT_EQ(rig_device_get_info(self->b.device)->gpu->compute_units,
		  gpu->dies * gpu->cus_per_die);
	EXPECT_EQ(100000000, capability->clock_hz);
	for (uint32_t i = 0; i < gpu->engines_per_die * RIG_AMD_MASKS_PER_ENGINE; i++)
		units += __builtin_popcount(capability->wgp_masks[i]);
	EXPECT_EQ(gpu->cus_per_die, units * (gpu->gc.major >= 10 ? 2 : 1));
	EXPECT_EQ(gpu->dies > 1 ? RIG_AMD_QUEUE_AQL : RIG_AMD_QUEUE_PM4, capability->queue_format);
	if (gpu->dies > 1) {
		const uint32_t step = 7;
		size_t before;

		/* The firmware goes on using the first buffer for a kernel that fits it. */
		ASSERT_OK(LAUNCH(b, "small_scratch", BUFFER(b->words), VALUE(step)));
		before = sim_live_objects();
		ASSERT_OK(rig_amd_grow_scratch(b->queue, 1024));
		EXPECT_LT(before, sim_live_objects());
		EXPECT_EQ(2, add_and_read(b, 1));
		EXPECT_EQ(3, add_and_read(b, 1));
		ASSERT_OK(LAUNCH(b, "small_scratch", BUFFER(b->words), VALUE(step)));
		EXPECT_EQ(4, last_word(b));
		EXPECT_REFUSED(rig_amd_grow_scratch(b->queue, 1 << 20), -ERANGE, "scratch");
	} else {
		EXPECT_REFUSED(rig_amd_grow_scratch(b->queue, 1024), -EOPNOTSUPP, "PM4");
	}
}

static int count_waves(const struct rig_amd_gpu *gpu, const void *data, uint64_t bytes,
		       uint64_t *waves)
{
	struct rig_amd_decoder_options options = { .size = sizeof(options), .target = gpu->target };
	struct rig_amd_trace_summary summary = { .size = sizeof(summary) };
	struct rig_amd_decoder *decoder;
	int err = rig_amd_decoder_create(&options, &decoder);

	if (err)
		return err;
	err = rig_amd_decoder_feed(decoder, data, bytes) ?:
							   rig_amd_decoder_finish(decoder, &summary);
	rig_amd_decoder_free(decoder);
	*waves += summary.waves;
	return err;
}

static int launch_waves(struct bench *bench, uint32_t waves)
{
	return launch_as(bench->program, bench->queue, "store_to", SHAPE(waves, 1),
			 ARGS(BUFFER(bench->words)));
}

/* The second round reuses the first one's memory, whose samples must not show through. */
TEST_F(bench, a_profile_has_the_waves_between_its_ends_and_no_others)
{
	const char *const names[] = { "GRBM_GUI_ACTIVE", "SQ_WAVES" };
	const struct rig_amd_profile_options options = {
		.size = sizeof(options),
		.counters = names,
		.counter_count = ARRAY_SIZE(names),
		.window_bytes = 16 << 10,
		.flags = RIG_AMD_PROFILE_TRACE,
	};
	const struct rig_amd_gpu *gpu = self->b.capability->gpu;
	struct bench *b = &self->b;

	for (uint32_t launched = 70; launched >= 35; launched /= 2) {
		struct rig_amd_profile *profile, *second;
		const struct rig_amd_layout *layout;
		uint64_t counted, traced = 0, length;
		const void *data;
		size_t bytes;
		uint32_t flags;

		ASSERT_OK(launch_waves(b, 3));
		ASSERT_OK(rig_amd_profile_begin(b->queue, &options, &profile));
		EXPECT_REFUSED(rig_amd_profile_begin(b->queue, &options, &second), -EBUSY,
			       "another");
		ASSERT_OK(launch_waves(b, launched));
		EXPECT_REFUSED(rig_amd_profile_get_samples(profile, &layout, &data, &bytes),
			       -EINVAL, "not ended");
		ASSERT_OK(rig_amd_profile_end(profile));
		ASSERT_OK(launch_waves(b, 5) ?: rig_queue_finish(b->queue));
		ASSERT_OK(rig_amd_profile_get_samples(profile, &layout, &data, &bytes));
		ASSERT_OK(rig_amd_layout_sum(layout, 1, data, bytes, &counted));
		EXPECT_EQ(launched, counted);
		for (uint32_t engine = 0; engine < gpu->dies * gpu->engines_per_die; engine++) {
			ASSERT_OK(
				rig_amd_profile_get_trace(profile, engine, &data, &length, &flags));
			EXPECT_EQ(0, flags);
			ASSERT_OK(count_waves(gpu, data, length, &traced));
		}
		EXPECT_EQ(launched, traced);
		EXPECT_REFUSED(rig_amd_profile_get_trace(profile, 1000, &data, &length, &flags),
			       -EINVAL, "no engine 1000");
		rig_amd_profile_free(profile);
	}
}

TEST_F(bench, a_caller_traces_with_the_capabilitys_buffers_and_its_own_packets)
{
	struct rig_amd_trace_buffers buffers = { .size = sizeof(buffers) };
	const struct rig_amd_capability *capability = self->b.capability;
	struct rig_amd_trace_setup setup = { .size = sizeof(setup) };
	static uint32_t words[RIG_AMD_SUBMIT_MAX_WORDS];
	struct bench *b = &self->b;
	uint64_t traced = 0, bytes;
	const void *data;
	size_t count;

	ASSERT_OK(rig_amd_get_trace_buffers(b->device, &buffers));
	ASSERT_OK(rig_amd_trace_slot_setup(capability, &buffers, 1, &setup));
	ASSERT_OK(rig_amd_trace_start(&setup, words, ARRAY_SIZE(words), &count));
	ASSERT_OK(rig_amd_submit(b->queue, words, count, NULL) ?: launch_waves(b, 9));
	ASSERT_OK(rig_amd_trace_stop(&setup, words, ARRAY_SIZE(words), &count));
	ASSERT_OK(rig_amd_submit(b->queue, words, count, NULL) ?: rig_queue_finish(b->queue));
	for (uint32_t engine = 0; engine < buffers.engines; engine++)
		ASSERT_OK(rig_amd_trace_slot_data(capability, &buffers, 1, engine, &data, &bytes) ?:
				  count_waves(capability->gpu, data, bytes, &traced));
	EXPECT_EQ(9, traced);
	EXPECT_REFUSED(rig_amd_submit(b->queue, words, ARRAY_SIZE(words) + 1, NULL), -EINVAL,
		       "words");
}

static int begin_trace(struct rig_queue *queue, struct rig_amd_profile **profile)
{
	const struct rig_amd_profile_options options = { .size = sizeof(options),
							 .window_bytes = 1 << 16,
							 .flags = RIG_AMD_PROFILE_TRACE };

	return rig_amd_profile_begin(queue, &options, profile);
}

/* The second is left to the close, and the fixture looks for leaks. */
TEST_F(bench, a_profile_ends_with_its_queue)
{
	struct rig_amd_profile *profile;
	struct rig_queue *queue;

	ASSERT_OK(rig_queue_create(self->b.device, NULL, &queue) ?: begin_trace(queue, &profile));
	rig_queue_free(queue);
	ASSERT_OK(begin_trace(self->b.queue, &profile));
}

TEST_F(bench, freeing_a_profile_in_a_forked_child_does_nothing)
{
	struct rig_amd_profile *profile;
	int status;

	ASSERT_OK(begin_trace(self->b.queue, &profile));
	if (!fork()) {
		uint64_t calls = sim_count_calls("any");
		int err = rig_amd_profile_end(profile);

		rig_amd_profile_free(profile);
		_exit(err != -ENODEV || sim_count_calls("any") != calls);
	}
	ASSERT_LT(0, wait(&status));
	EXPECT_EQ(0, status);
	ASSERT_OK(rig_amd_profile_end(profile));
}

TEST_HARNESS_MAIN
