// SPDX-License-Identifier: MIT
/* What the NVIDIA engine does beyond `rig check`, on the stand-in for NVIDIA's kernel driver. */
#include <stdlib.h>

#include "library/bench.h"
#include "nv/kernels/engine.h"

#define OWN_KERNELS "selftests/nv/kernels/"

BENCH_FIXTURE()

static int launch_own(struct bench *bench, struct rig_queue *queue, const char *name,
		      struct rig_launch_config launch)
{
	static struct bench own;
	int err = own.program ? 0 :
				rig_program_load_file(bench->device, OWN_KERNELS "engine.fatbin",
						      &own.program);

	return err ?: launch_named(&own, queue, name, launch, NULL);
}

static struct rig_launch_config one_thread(const struct rig_arg *args, size_t arg_count)
{
	struct rig_launch_config launch = one_block(args, arg_count);

	launch.block[0] = 1;
	return launch;
}

static int with_number(struct bench *bench, struct rig_queue *queue, const char *name,
		       uint32_t number)
{
	struct rig_arg args[] = { rig_arg_buffer(bench->words, 0),
				  rig_arg_value(&number, sizeof(number)) };

	return launch_own(bench, queue, name, one_block(args, 2));
}

static int64_t property(struct bench *bench, const char *name)
{
	int64_t value;

	return rig_device_property(bench->device, name, &value) ?: value;
}

static uint64_t sim_count(const char *function, const char *what)
{
	uint64_t (*count)(const char *) = dlsym(RTLD_DEFAULT, function);

	return count(what);
}

TEST_F(bench, special_registers_have_what_the_driver_knows)
{
	struct rig_arg out = rig_arg_buffer(self->b.words, 0);
	struct rig_launch_config launch = one_thread(&out, 1);
	struct registers got, again;

	launch.grid[1] = 3;
	launch.shared_bytes = 1000;
	ASSERT_OK(launch_own(&self->b, self->b.queue, "read_registers", launch));
	ASSERT_OK(rig_read(self->b.queue, self->b.words, 0, &got, sizeof(got)));
	ASSERT_OK(launch_own(&self->b, self->b.queue, "read_registers", launch));
	ASSERT_OK(rig_read(self->b.queue, self->b.words, 0, &again, sizeof(again)));
	EXPECT_EQ(rig_device_get_info(self->b.device)->gpu->compute_units, got.sm_count);
	EXPECT_EQ(1000, got.dynamic_shared);
	EXPECT_EQ(1024, got.total_shared);
	EXPECT_EQ(property(&self->b, "compute_capability_major") == 8 ? 1024 : 0,
		  got.reserved_start);
	EXPECT_EQ(got.reserved_start + 1024, got.reserved_end);
	EXPECT_GT(got.scratch, got.reserved_start);
	EXPECT_LE(got.scratch + 288, got.reserved_end);
	EXPECT_EQ(3, got.clusters);
	EXPECT_EQ(1, got.cluster_blocks);
	EXPECT_NE(got.grid_id, again.grid_id);
}

TEST_F(bench, generic_pointers_reach_every_space)
{
	const uint32_t index = 2, expected[] = { 5, 4, 102, 12, 22, 9 };
	const struct few_words given = { { 100, 101, 102, 103 } };
	struct rig_arg args[] = { rig_arg_buffer(self->b.words, 0),
				  rig_arg_value(&given, sizeof(given)),
				  rig_arg_value(&index, sizeof(index)) };
	uint32_t got[ARRAY_SIZE(expected)];

	ASSERT_OK(launch_own(&self->b, self->b.queue, "follow_pointers", one_thread(args, 3)));
	ASSERT_OK(rig_read(self->b.queue, self->b.words, 0, got, sizeof(got)));
	for (size_t i = 0; i < ARRAY_SIZE(got); i++)
		EXPECT_EQ(expected[i], got[i]);
}

TEST_F(bench, recursion_has_a_stack_though_the_cubin_asks_for_none)
{
	ASSERT_OK(with_number(&self->b, self->b.queue, "recurse", 9));
	EXPECT_EQ(34, last_word(&self->b, self->b.words));
}

/* What the last thread of a stack kernel adds up. */
static int64_t stack_sum(uint32_t words, uint32_t step)
{
	uint32_t sum = 0;

	for (uint32_t i = 0; i < words; i += step)
		sum += WORDS - 1 + i;
	return sum;
}

TEST_F(bench, local_memory_grows_under_queues_of_every_context)
{
	struct rig_queue_options sliced = { .size = sizeof(sliced), .time_slice_ns = NS_PER_MS };
	int64_t before = property(&self->b, "thread_local_bytes");
	struct rig_queue *queues[3] = { self->b.queue };

	ASSERT_OK(rig_queue_create(self->b.device, &sliced, &queues[1]));
	ASSERT_OK(with_number(&self->b, queues[1], "small_stack", 7));
	EXPECT_EQ(before, property(&self->b, "thread_local_bytes"));
	ASSERT_OK(with_number(&self->b, queues[0], "large_stack", 64));
	EXPECT_GE(property(&self->b, "thread_local_bytes"), 4 * LARGE_STACK_WORDS);
	ASSERT_OK(rig_queue_create(self->b.device, &sliced, &queues[2]));
	for (uint32_t i = 0; i < ARRAY_SIZE(queues); i++) {
		ASSERT_OK(rig_device_finish(self->b.device));
		ASSERT_OK(with_number(&self->b, queues[i], "large_stack", 89 + i));
		ASSERT_OK(rig_queue_finish(queues[i]));
		EXPECT_EQ(stack_sum(LARGE_STACK_WORDS, 89 + i), last_word(&self->b, self->b.words));
	}
	ASSERT_OK(with_number(&self->b, self->b.queue, "small_stack", 7));
	EXPECT_EQ(stack_sum(SMALL_STACK_WORDS, 7), last_word(&self->b, self->b.words));
}

TEST_F(bench, a_stack_too_large_for_the_card_is_refused_and_nothing_is_lost)
{
	int64_t free_bytes;

	ASSERT_OK(with_number(&self->b, self->b.queue, "small_stack", 1));
	free_bytes = property(&self->b, "free_memory_bytes");
	EXPECT_REFUSED(with_number(&self->b, self->b.queue, "huge_stack", 1), -ENOMEM,
		       "huge_stack: cannot get 524576 bytes of local memory for each thread");
	EXPECT_EQ(free_bytes, property(&self->b, "free_memory_bytes"));
	ASSERT_OK(with_number(&self->b, self->b.queue, "small_stack", 5));
	EXPECT_EQ(stack_sum(SMALL_STACK_WORDS, 5), last_word(&self->b, self->b.words));
}

/* 300 of these pass three times through the space for commands, and so wait for room in it. */
TEST_F(bench, the_largest_arguments_wait_for_room_and_arrive_in_order)
{
	static struct most_words given;
	struct rig_arg args[] = { rig_arg_buffer(self->b.words, BYTES - sizeof(uint32_t)),
				  rig_arg_value(&given, sizeof(given)) };
	uint32_t expected = 0;

	for (uint32_t i = 0; i < 300; i++) {
		given.words[0] = i;
		given.words[MOST_WORDS - 1] = i << 16;
		expected = expected * 3 + i + (i << 16);
		ASSERT_OK(launch_own(&self->b, self->b.queue, "add_ends", one_thread(args, 2)));
	}
	EXPECT_EQ(expected, last_word(&self->b, self->b.words));
}

TEST_F(bench, a_failed_assert_is_named)
{
	uint32_t truth = 1;
	struct rig_arg arg = rig_arg_value(&truth, sizeof(truth));

	ASSERT_OK(launch_own(&self->b, self->b.queue, "insist", one_thread(&arg, 1)));
	ASSERT_OK(rig_queue_finish(self->b.queue));
	truth = 0;
	ASSERT_OK(launch_own(&self->b, self->b.queue, "insist", one_thread(&arg, 1)));
	EXPECT_REFUSED(rig_queue_finish(self->b.queue), -ENODEV, "assert() failed");
}

TEST_F(bench, a_fault_says_what_and_where)
{
	const uint64_t misaligned = rig_buffer_address(self->b.words) + 1;
	const uint32_t addend = 1;
	struct rig_arg args[] = { rig_arg_value(&misaligned, 8), rig_arg_value(&addend, 4) };

	ASSERT_OK(launch_named(&self->b, self->b.queue, "add", one_thread(args, 2), NULL));
	EXPECT_REFUSED(rig_queue_finish(self->b.queue), -ENODEV,
		       "met a misaligned address (warp error 0xf) at 0x");
}

TEST_F(bench, what_only_cuda_runs_is_refused_by_name)
{
	struct rig_program *program;

	EXPECT_REFUSED(
		rig_program_load_file(self->b.device, OWN_KERNELS "printing.fatbin", &program),
		-EOPNOTSUPP, "needs vprintf");
	if (property(&self->b, "compute_capability_major") > 8)
		EXPECT_REFUSED(
			launch_own(&self->b, self->b.queue, "in_clusters", one_thread(NULL, 0)),
			-EOPNOTSUPP, "clusters");
	EXPECT_OK_AFTERWARDS(&self->b);
}

/* Both of a queue's counters start 300 short of 2^32. */
TEST_F(bench, two_queues_take_turns_through_the_wrap_of_every_counter)
{
	struct rig_queue *queues[2] = { self->b.queue };
	struct rig_point last = { 0 };
	uint32_t expected = 0;

	ASSERT_OK(rig_queue_create(self->b.device, NULL, &queues[1]));
	for (uint32_t i = 0; i < 700; i++) {
		struct rig_queue *queue = queues[i % 2];

		ASSERT_OK(rig_queue_wait(queue, last));
		if (i % 97)
			ASSERT_OK(add_to(&self->b, queue, self->b.words, i, &last));
		else
			ASSERT_OK(rig_fill(queue, self->b.words, 0, BYTES, &i, sizeof(i), &last));
		expected = i % 97 ? expected + i : i;
	}
	ASSERT_OK(rig_point_wait(last));
	EXPECT_EQ(expected, last_word(&self->b, self->b.words));
}

TEST_F(bench, a_freed_queues_point_holds_a_waiter_and_its_successor_starts_afresh)
{
	struct rig_queue *first, *second, *waiter;
	struct rig_point reached, held;
	uintptr_t channels[3];

	ASSERT_OK(rig_queue_create(self->b.device, NULL, &waiter));
	ASSERT_OK(rig_queue_create(self->b.device, NULL, &first));
	ASSERT_OK(rig_queue_native(first, RIG_NATIVE_NV_CHANNEL, &channels[0]));
	ASSERT_OK(add_after_gate(&self->b, self->b.words, &held));
	ASSERT_OK(rig_queue_wait(waiter, held));
	ASSERT_OK(rig_queue_mark(first, &reached));
	ASSERT_OK(rig_queue_wait(waiter, reached));
	rig_queue_free(first);

	ASSERT_OK(rig_queue_create(self->b.device, NULL, &second));
	ASSERT_OK(rig_queue_native(second, RIG_NATIVE_NV_CHANNEL, &channels[1]));
	ASSERT_OK(rig_queue_native(waiter, RIG_NATIVE_NV_CHANNEL, &channels[2]));
	EXPECT_EQ(channels[0], channels[1]);
	EXPECT_NE(channels[0], channels[2]);
	ASSERT_OK(rig_queue_wait(second, held));
	ASSERT_OK(rig_queue_mark(second, &held));
	EXPECT_EQ(-ETIMEDOUT, rig_point_wait_for(held, 20 * NS_PER_MS));
	*self->b.gate = 1;
	ASSERT_OK(rig_device_finish(self->b.device));
}

TEST_F(bench, a_time_slice_reaches_the_driver_and_its_memory_comes_back)
{
	struct rig_queue_options options = { .size = sizeof(options), .time_slice_ns = 1500001 };
	int64_t free_bytes = property(&self->b, "free_memory_bytes"), taken;
	struct rig_queue *queue;

	ASSERT_OK(rig_queue_create(self->b.device, &options, &queue));
	EXPECT_EQ(1501, sim_count("sim_nv_count", "timeslice"));
	taken = free_bytes - property(&self->b, "free_memory_bytes");
	rig_queue_free(queue);
	EXPECT_LT(free_bytes - property(&self->b, "free_memory_bytes"), taken / 2);
	options.time_slice_ns = 9000 * NS_PER_MS;
	EXPECT_REFUSED(rig_queue_create(self->b.device, &options, &queue), -EINVAL, "at most 8 s");
	options.time_slice_ns = 3 * NS_PER_MS;
	ASSERT_OK(rig_queue_create(self->b.device, &options, &queue));
	EXPECT_EQ(3000, sim_count("sim_nv_count", "timeslice"));
	ASSERT_OK(add_to(&self->b, queue, self->b.words, 4, NULL));
	ASSERT_OK(rig_queue_finish(queue));
	EXPECT_EQ(4, last_word(&self->b, self->b.words));
}

TEST_F(bench, launches_and_small_buffers_make_no_call_to_the_driver)
{
	uint64_t before = sim_count("sim_count_calls", "any");
	struct rig_buffer *buffers[100];

	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		ASSERT_OK(rig_buffer_alloc(self->b.device,
					   i % 2 ? RIG_MEMORY_DEVICE : RIG_MEMORY_PINNED, 4096,
					   &buffers[i]));
		ASSERT_OK(add_to(&self->b, self->b.queue, buffers[i], 1, NULL));
	}
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		rig_buffer_free(buffers[i]);
	EXPECT_GT(before, 0);
	EXPECT_EQ(before, sim_count("sim_count_calls", "any"));
}

/* The stand-in for CUDA takes its figures from NVIDIA's cuda_occupancy.h. */
TEST_F(bench, limits_and_occupancy_are_cudas)
{
	const char *const path = "lib/cli/check/kernels.fatbin", *name;
	struct rig_program *ours, *theirs;
	struct rig_device *cuda;

	ASSERT_OK(rig_open("CUDA", NULL, &cuda));
	EXPECT_STREQ(rig_device_get_info(cuda)->gpu->uuid,
		     rig_device_get_info(self->b.device)->gpu->uuid);
	EXPECT_EQ(rig_device_get_info(cuda)->max_shared_bytes,
		  rig_device_get_info(self->b.device)->max_shared_bytes);
	ASSERT_OK(rig_program_load_file(self->b.device, path, &ours));
	ASSERT_OK(rig_program_load_file(cuda, path, &theirs));
	for (size_t i = 0; (name = rig_program_kernel_name(ours, i)); i++) {
		const struct rig_kernel_info *info;
		struct rig_kernel *kernels[2];
		uint32_t blocks[2];

		ASSERT_OK(rig_program_kernel(ours, name, &kernels[0]));
		ASSERT_OK(rig_program_kernel(theirs, name, &kernels[1]));
		info = rig_kernel_get_info(kernels[1]);
		ASSERT_EQ(0, memcmp(&info->registers, &rig_kernel_get_info(kernels[0])->registers,
				    5 * sizeof(uint32_t)))
		TH_LOG("%s", name);
		for (uint32_t threads = 1; threads <= info->max_block_threads; threads += 93) {
			for (uint32_t shared = 0; shared <= info->max_dynamic_shared_bytes;
			     shared = shared * 3 + 1100) {
				ASSERT_OK(rig_kernel_occupancy(kernels[0], threads, shared,
							       &blocks[0]));
				ASSERT_OK(rig_kernel_occupancy(kernels[1], threads, shared,
							       &blocks[1]));
				ASSERT_EQ(blocks[1], blocks[0])
				TH_LOG("%s, %u, %u", name, threads, shared);
			}
		}
	}
	rig_close(cuda);
}

TEST_HARNESS_MAIN
