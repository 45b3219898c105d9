// SPDX-License-Identifier: MIT
/* Rings that wrap and fill, timelines that outlive their queues, and what a launch may cost. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "amd/engine/queue.h"

#include "amd/bench.h"

BENCH_FIXTURE()

static struct amd_queue *inside(struct rig_queue *queue)
{
	return queue->priv;
}

/* Launches and copies take turns, so the ticks between the rings cross 2^32 as well. */
TEST_F(bench, work_stays_in_order_while_the_rings_wrap)
{
	const struct amd_channel *channel = &inside(self->b.queue)->compute.channel;
	struct bench *b = &self->b;
	struct rig_buffer *other;
	uint32_t rounds = 0;

	ASSERT_OK(rig_buffer_alloc(b->device, RIG_MEMORY_DEVICE, BYTES, &other));
	ASSERT_GT(UINT64_C(1) << 32, inside(b->queue)->stream.timeline->last);
	/* A round takes more than 32 of the copy ring's 2^16 words. */
	for (; rounds < 2100 || channel->written < channel->size + 1000; rounds++) {
		struct rig_buffer *from = b->words;

		ASSERT_OK(add_on(b, b->queue, 1));
		ASSERT_OK(rig_copy(b->queue, other, 0, from, 0, BYTES, NULL));
		ASSERT_OK(rig_fill(b->queue, from, 1, 6, "x", 1, NULL));
		b->words = other;
		other = from;
	}
	EXPECT_LT(UINT64_C(1) << 32, inside(b->queue)->stream.timeline->last);
	EXPECT_EQ(rounds, last_word(b));
}

TEST_F(bench, points_cross_2_to_the_32)
{
	struct rig_queue *queue = self->b.queue, *follower;
	struct bench *b = &self->b;
	uint64_t before = 0, now;
	struct rig_point point;

	ASSERT_OK(rig_queue_create(b->device, NULL, &follower));
	queue->signalled = queue->reached =
		UINT32_MAX - 3 - (UINT32_MAX - 3 - queue->reached) % TIMELINE_SLOTS;
	while (queue->signalled < UINT32_MAX - 3)
		ASSERT_OK(rig_queue_mark(queue, &point));
	for (uint32_t i = 0; i < 8; i++) {
		ASSERT_OK(add_on(b, queue, 1) ?: rig_queue_mark(queue, &point));
		ASSERT_OK(rig_queue_wait(follower, point));
		EXPECT_EQ(i + 1, last_of(follower, b->words));
		ASSERT_OK(rig_point_timestamp(point, &now));
		EXPECT_LT(before, now);
		before = now;
	}
	EXPECT_LT(UINT32_MAX, point.value);
}

/* The follower is held back until the timeline that it waits on has wrapped, and changed hands. */
TEST_F(bench, a_wait_that_runs_late_still_ends)
{
	struct rig_queue *leader, *heir;
	struct rig_buffer *early_gate;
	struct bench *b = &self->b;
	volatile uint32_t *gate;
	struct rig_point point;

	ASSERT_OK(rig_buffer_alloc(b->device, RIG_MEMORY_PINNED, 4, &early_gate));
	gate = rig_buffer_host(early_gate);
	*gate = 0;
	ASSERT_OK(close_gate(b) ?: rig_queue_create(b->device, NULL, &leader));
	ASSERT_OK(launch_as(b->program, leader, "wait_for_gate", SHAPE(1, 1),
			    ARGS(BUFFER(early_gate))));
	ASSERT_OK(rig_queue_mark(leader, &point) ?: rig_queue_wait(b->queue, point));
	*gate = 1;
	rig_queue_free(leader);
	ASSERT_OK(rig_queue_create(b->device, NULL, &heir));
	for (int i = 0; i < 200; i++)
		ASSERT_OK(rig_queue_mark(heir, &point));
	ASSERT_OK(rig_point_wait(point));
	EXPECT_LT(UINT64_C(1) << 32, inside(heir)->stream.timeline->last);
	*b->gate = 1;
	EXPECT_EQ(3, add_and_read(b, 3));
}

static void *open_gate_later(void *gate)
{
	usleep(100000);
	*(volatile uint32_t *)gate = 1;
	return NULL;
}

/* Memory that was reused early would give an earlier launch a later one's addend. */
TEST_F(bench, a_launch_waits_for_room_for_its_arguments)
{
	static uint32_t wide[1000];
	struct bench *b = &self->b;
	const uint32_t count = 2 * AMD_ARENA_PARTS * AMD_ARENA_PART_BYTES / sizeof(wide);
	pthread_t opener;

	ASSERT_OK(close_gate(b));
	ASSERT_EQ(0, pthread_create(&opener, NULL, open_gate_later, (void *)b->gate));
	for (wide[999] = 1; wide[999] <= count; wide[999]++)
		ASSERT_OK(LAUNCH(b, "add_last", BUFFER(b->words), VALUE(wide)));
	EXPECT_EQ(1, *b->gate);
	pthread_join(opener, NULL);
	EXPECT_EQ(count * (count + 1) / 2, last_word(b));
}

/* Six queues' fills are more than one ring holds, and the test makes them share one. */
TEST_F(bench, a_full_ring_holds_its_writer)
{
	struct bench *b = &self->b;
	struct rig_queue *queues[6];
	struct rig_point gated;
	pthread_t opener;

	ASSERT_OK(close_gate(b) ?: rig_queue_mark(b->queue, &gated));
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++) {
		ASSERT_OK(rig_queue_create(b->device, NULL, &queues[i]));
		ASSERT_OK(rig_queue_wait(queues[i], gated));
	}
	ASSERT_EQ(0, pthread_create(&opener, NULL, open_gate_later, (void *)b->gate));
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++) {
		struct amd_stream *stream = &inside(queues[i])->stream;

		stream->copier = inside(b->queue)->stream.copier;
		for (uint32_t n = 0; n < 500; n++)
			ASSERT_OK(rig_fill(queues[i], b->words, 16 * i + 1, 14, &(uint8_t){ n + i },
					   1, NULL));
	}
	EXPECT_EQ(1, *b->gate);
	pthread_join(opener, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++) {
		uint8_t byte;

		ASSERT_OK(rig_read(queues[i], b->words, 16 * i + 14, &byte, 1));
		EXPECT_EQ((uint8_t)(499 + i), byte);
	}
}

TEST_F(bench, more_queues_copy_than_there_are_copy_rings)
{
	struct bench *b = &self->b;
	struct rig_queue *queues[20];
	struct rig_point last = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(queues); i++) {
		ASSERT_OK(rig_queue_create(b->device, NULL, &queues[i]));
		ASSERT_OK(rig_queue_wait(queues[i], last) ?: add_on(b, queues[i], 1));
		ASSERT_OK(rig_copy(queues[i], b->words, BYTES - 4, b->words, 0, 4, &last));
	}
	ASSERT_OK(rig_point_wait(last));
	EXPECT_EQ(ARRAY_SIZE(queues), last_word(b));
}

static int add_node(struct rig_graph *graph, struct bench *bench, const char *name,
		    const struct rig_arg *args, size_t arg_count)
{
	struct rig_launch_config launch = SHAPE(1, WORDS);
	struct rig_kernel *kernel;

	launch.size = sizeof(launch);
	launch.args = args;
	launch.arg_count = arg_count;
	return rig_program_kernel(bench->program, name, &kernel) ?:
		       rig_graph_add_launch(graph, kernel, &launch);
}

/* It has more packets than an AQL ring holds, and its scratch is outgrown between the replays. */
TEST_F(bench, a_long_graph_takes_a_wide_change_and_new_scratch)
{
	static uint32_t wide[1000] = { [999] = 10000 };
	const struct rig_graph_change change = { .node = 1, .arg = 1, .value = VALUE(wide) };
	const uint32_t one = 1, step = 7, adds = 2100;
	struct bench *b = &self->b;
	struct rig_graph *graph;

	ASSERT_OK(rig_graph_create(b->queue, &graph));
	ASSERT_OK(add_node(graph, b, "small_scratch", ARGS(BUFFER(b->words), VALUE(step))));
	ASSERT_OK(add_node(graph, b, "add_last", ARGS(BUFFER(b->words), VALUE(wide))));
	for (uint32_t i = 0; i < adds; i++)
		ASSERT_OK(add_node(graph, b, "add", ARGS(BUFFER(b->words), VALUE(one))));
	ASSERT_OK(rig_graph_replay(graph, NULL, 0, NULL));
	ASSERT_OK(LAUNCH(b, "large_scratch", BUFFER(b->words), VALUE(step)));
	EXPECT_EQ(1 + 10000 + adds + 1, last_word(b));
	wide[999] = 500000;
	ASSERT_OK(rig_graph_replay(graph, &change, 1, NULL));
	EXPECT_EQ(2 * (1 + adds) + 510001, last_word(b));
}

TEST_F(bench, a_program_loads_while_a_queue_is_held)
{
	struct bench *b = &self->b;
	struct rig_program *second;

	ASSERT_OK(close_gate(b) ?: rig_copy(b->queue, b->words, 0, b->words, 4, 4, NULL));
	ASSERT_OK(rig_program_load_file(b->device, KERNELS "hip.bundle", &second));
}

TEST_F(bench, launches_and_small_buffers_make_no_system_call)
{
	struct bench *b = &self->b;
	struct rig_buffer *buffers[200];
	uint64_t before;

	EXPECT_EQ(1, add_and_read(b, 1));
	before = sim_count_calls("any");
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		ASSERT_OK(rig_buffer_alloc(b->device, i % 2 ? RIG_MEMORY_DEVICE : RIG_MEMORY_PINNED,
					   4096, &buffers[i]));
		ASSERT_OK(add_on(b, b->queue, 1));
	}
	EXPECT_EQ(before, sim_count_calls("any"));
	EXPECT_EQ(1 + ARRAY_SIZE(buffers), last_word(b));
}

TEST_F(bench, the_l2_is_invalidated_only_after_stores_that_pass_it)
{
	struct amd_queue *ours = inside(self->b.queue);
	struct bench *b = &self->b;
	struct rig_buffer *mapped;

#define STALE() (amd_queue_use_compute(b->queue) ?: (int)ours->compute.stale)
	ASSERT_OK(add_on(b, b->queue, 1));
	EXPECT_EQ(1, last_word(b));
	EXPECT_EQ(0, STALE());
	ASSERT_OK(rig_copy(b->queue, b->words, 0, b->words, 4, 4, NULL));
	EXPECT_EQ(PM4_CACHE_L2, STALE());
	ASSERT_OK(rig_queue_finish(b->queue) ?: add_on(b, b->queue, 1));
	ASSERT_OK(rig_buffer_alloc(b->device, RIG_MEMORY_MAPPED, 4, &mapped));
	EXPECT_EQ(PM4_CACHE_L2, STALE());
	rig_buffer_free(mapped);
	ASSERT_OK(add_on(b, b->queue, 1));
	EXPECT_EQ(0, STALE());
#undef STALE
}

static int sleeps;

static void count_sleep(struct rig_queue *queue, uint64_t value, uint64_t ns)
{
	sleeps++;
	amd_sleep(queue, value, ns);
}

TEST_F(bench, only_a_sleeping_wait_sleeps)
{
	struct rig_device *device = self->b.device;
	const struct device_ops *ops = device->ops;
	struct device_ops counting = *ops;
	struct rig_point point;

	counting.sleep = count_sleep;
	ASSERT_OK(close_gate(&self->b) ?: rig_queue_mark(self->b.queue, &point));
	device->ops = &counting;
	for (device->wait = RIG_WAIT_SPIN; device->wait <= RIG_WAIT_SLEEP; device->wait++) {
		EXPECT_EQ(-ETIMEDOUT, rig_point_wait_for(point, 5 * MS));
		EXPECT_EQ(device->wait == RIG_WAIT_SLEEP, sleeps > 0);
	}
	device->wait = RIG_WAIT_AUTO;
	device->ops = ops;
}

/* Its commands outgrow the copy ring, so it must ring the doorbells before its end. */
TEST_F(bench, a_long_graph_replays)
{
	const uint32_t addend = 1, rounds = 3000;
	const struct rig_arg args[] = { BUFFER(self->b.words), VALUE(addend) };
	struct rig_launch_config launch = SHAPE(1, WORDS);
	struct bench *b = &self->b;
	struct rig_kernel *kernel;
	struct rig_buffer *other;
	struct rig_graph *graph;

	launch.size = sizeof(launch);
	launch.args = args;
	launch.arg_count = ARRAY_SIZE(args);
	ASSERT_OK(rig_buffer_alloc(b->device, RIG_MEMORY_DEVICE, BYTES, &other));
	ASSERT_OK(rig_program_kernel(b->program, "add", &kernel));
	ASSERT_OK(rig_graph_create(b->queue, &graph));
	for (uint32_t i = 0; i < rounds; i++)
		ASSERT_OK(rig_graph_add_launch(graph, kernel, &launch) ?:
				  rig_graph_add_copy(graph, other, 0, b->words, 0, BYTES));
	ASSERT_OK(rig_graph_replay(graph, NULL, 0, NULL));
	EXPECT_EQ(rounds, last_of(b->queue, other));
}

/* The test plays the firmware, which the simulator gives no cause to stop. */
TEST_F(bench, a_stopped_aql_queue_goes_on_or_names_its_cause)
{
	volatile uint64_t *signal =
		&amd_channel_control(&inside(self->b.queue)->compute.channel)->inactive.value;
	struct bench *b = &self->b;
	struct rig_point point;

	if (b->capability->queue_format != RIG_AMD_QUEUE_AQL)
		SKIP(return, "this GPU's queues are PM4");
	ASSERT_OK(close_gate(b) ?: rig_queue_mark(b->queue, &point));
	*signal = 1;
	while (*signal)
		ASSERT_EQ(-ETIMEDOUT, rig_point_wait_for(point, MS));
	*signal = 0x80;
	EXPECT_REFUSED(rig_point_wait(point), -ENODEV, "more registers");
}

TEST_F(bench, a_mask_that_the_hardware_cannot_keep_is_refused)
{
	const struct rig_amd_gpu *gpu = self->b.capability->gpu;
	const uint32_t one_unit = 1;
	struct rig_queue_options options = { .size = sizeof(options), .units = { &one_unit, 1 } };
	struct rig_queue *queue;

	EXPECT_REFUSED(rig_queue_create(self->b.device, &options, &queue), -EINVAL,
		       gpu->dies > 1 ? "no unit of die 1" : "both or neither");
}

TEST_F(bench, two_buffers_may_share_a_page_but_no_byte)
{
	struct rig_buffer *first, *second, *third;
	uint32_t *page = aligned_alloc(4096, 4096);
	struct bench *b = &self->b;

	ASSERT_NE(NULL, page);
	page[WORDS] = 9;
	ASSERT_OK(rig_buffer_register(b->device, page, BYTES, &first));
	ASSERT_OK(rig_buffer_register(b->device, page + WORDS, BYTES, &second));
	EXPECT_REFUSED(rig_buffer_register(b->device, page + 1, 4, &third), -EEXIST, "pinned");
	EXPECT_REFUSED(rig_buffer_register(b->device, (void *)b->gate, 4, &third), -EEXIST,
		       "pinned");
	ASSERT_OK(LAUNCH(b, "load_from", BUFFER(first), BUFFER(second)));
	rig_buffer_free(first);
	rig_buffer_free(second);
	EXPECT_EQ(9, page[0]);
	free(page);
}

TEST_HARNESS_MAIN
