// SPDX-License-Identifier: MIT
/* Points, waits and the loss of a device. */
#include <pthread.h>
#include <sys/resource.h>
#include <time.h>

#include "library/bench.h"

BENCH_FIXTURE()

static uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

TEST_F(bench, a_zeroed_point_is_reached_and_a_made_up_one_refused)
{
	struct rig_point none = { 0 }, future;
	uint64_t ns;

	ASSERT_OK(rig_point_poll(none));
	ASSERT_OK(rig_point_wait(none));
	ASSERT_OK(rig_queue_wait(self->b.queue, none));
	EXPECT_REFUSED(rig_point_timestamp(none, &ns), -EINVAL, "zeroed");
	ASSERT_OK(rig_queue_mark(self->b.queue, &future));
	future.value++;
	EXPECT_REFUSED(rig_point_wait(future), -EINVAL, "given out");
	EXPECT_REFUSED(rig_queue_wait(self->b.queue, future), -EINVAL, "given out");
}

TEST_F(bench, a_callers_timeout_leaves_the_device_usable)
{
	struct rig_point done;

	ASSERT_OK(add_after_gate(&self->b, self->b.words, &done));
	EXPECT_REFUSED(rig_point_wait_for(done, 0), -ETIMEDOUT, "still running");
	EXPECT_REFUSED(rig_point_wait_for(done, 5 * NS_PER_MS), -ETIMEDOUT, "0.005 s");
	ASSERT_OK(rig_device_status(self->b.device));
	*self->b.gate = 1;
	ASSERT_OK(rig_point_wait_for(done, UINT64_MAX));
	EXPECT_EQ(1, last_word(&self->b, self->b.words));
}

TEST_F(bench, timestamps_last_1000_points_and_do_not_change)
{
	struct rig_point first, last;
	uint64_t early, again, late;

	ASSERT_OK(rig_queue_mark(self->b.queue, &first));
	ASSERT_OK(rig_point_timestamp(first, &early));
	for (int i = 0; i < 1000; i++)
		ASSERT_OK(rig_queue_mark(self->b.queue, &last));
	ASSERT_OK(rig_point_timestamp(last, &late));
	ASSERT_OK(rig_point_timestamp(first, &again));
	EXPECT_EQ(early, again);
	EXPECT_GT(late, early);
	ASSERT_OK(rig_queue_mark(self->b.queue, &last));
	EXPECT_REFUSED(rig_point_timestamp(first, &again), -ESTALE, "1000");
	ASSERT_OK(rig_point_wait(first));
}

/* The middle point's queue is gone by the time the others are measured from it. */
TEST_F(bench, timestamps_seconds_apart_share_one_clock)
{
	struct rig_point first, middle, last;
	uint64_t start = clock_ns(CLOCK_MONOTONIC), ns[3];
	struct rig_queue *other;

	ASSERT_OK(rig_queue_create(self->b.device, NULL, &other));
	ASSERT_OK(rig_queue_mark(self->b.queue, &first));
	ASSERT_OK(rig_point_wait(first));
	usleep(1100000);
	ASSERT_OK(rig_queue_mark(other, &middle));
	ASSERT_OK(rig_point_timestamp(middle, &ns[1]));
	rig_queue_free(other);
	ASSERT_OK(rig_queue_mark(self->b.queue, &last));
	ASSERT_OK(rig_point_timestamp(first, &ns[0]));
	ASSERT_OK(rig_point_timestamp(last, &ns[2]));
	EXPECT_GE(ns[1], ns[0] + 1099 * NS_PER_MS);
	EXPECT_GE(ns[2], ns[1]);
	EXPECT_LE(ns[2] - ns[0], clock_ns(CLOCK_MONOTONIC) - start);
}

TEST_F(bench, queue_options_are_checked)
{
	struct rig_queue_options options = { .size = sizeof(options),
					     .priority = RIG_PRIORITY_HIGH };
	struct rig_queue *queue;

	ASSERT_OK(rig_queue_create(self->b.device, &options, &queue));
	ASSERT_OK(add_to(&self->b, queue, self->b.words, 2, NULL));
	rig_queue_free(queue);
	rig_queue_free(self->b.queue);
	EXPECT_EQ(2, last_word(&self->b, self->b.words));
	options.flags = 1;
	EXPECT_REFUSED(rig_queue_create(self->b.device, &options, &queue), -EINVAL, "flags");
	options.priority = 2;
	EXPECT_REFUSED(rig_queue_create(self->b.device, &options, &queue), -EINVAL, "priority");
}

TEST_F(bench, finishing_a_device_waits_for_every_queue)
{
	struct rig_queue *other;
	struct rig_point done;

	ASSERT_OK(rig_queue_create(self->b.device, NULL, &other));
	for (int i = 0; i < 200; i++)
		ASSERT_OK(add_to(&self->b, other, self->b.words, 1, &done));
	ASSERT_OK(rig_device_finish(self->b.device));
	ASSERT_OK(rig_point_poll(done));
}

/* A busy machine can only lower the time used. The suite `amd` has the other ways to wait. */
TEST(a_sleeping_wait_leaves_the_processor)
{
	struct rusage before, after;
	struct rig_point done;
	uint64_t cpu_ns;
	struct bench b;

	ASSERT_OK(bench_open(&b, NULL, (struct rig_open_options){ .wait = RIG_WAIT_SLEEP }));
	ASSERT_OK(add_after_gate(&b, b.words, &done));
	getrusage(RUSAGE_THREAD, &before);
	cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	EXPECT_EQ(-ETIMEDOUT, rig_point_wait_for(done, 400 * NS_PER_MS));
	EXPECT_GT(200 * NS_PER_MS, clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
	getrusage(RUSAGE_THREAD, &after);
	EXPECT_GT(after.ru_nvcsw, before.ru_nvcsw);
	*b.gate = 1;
	rig_close(b.device);
}

/* How each path words the two faults. */
static const struct {
	const char *wild_store, *trap;
} causes[] = {
	[RIG_PATH_CUDA] = { "ILLEGAL_ADDRESS", "fix the kernel" },
	[RIG_PATH_NV] = { "(Xid 31)", "(Xid 13)" },
	[RIG_PATH_AMD] = { "fault", "is lost" },
};

TEST_F(bench, a_fault_loses_the_device_for_good)
{
	const char *cause = causes[path_of(&self->b)].wild_store;
	const uint64_t nowhere = 16;
	const uint32_t addend = 1;
	struct rig_arg args[] = { rig_arg_value(&nowhere, 8), rig_arg_value(&addend, 4) };
	struct rig_point earlier, done;
	struct rig_buffer *buffer;
	struct rig_queue *other;

	ASSERT_OK(rig_queue_create(self->b.device, NULL, &other));
	ASSERT_OK(rig_queue_mark(other, &earlier));
	ASSERT_OK(rig_point_wait(earlier));
	EXPECT_REFUSED(launch_named(&self->b, self->b.queue, "add", one_block(args, 2), &done) ?:
			       rig_point_wait(done),
		       -ENODEV, " is lost: ");

	EXPECT_REFUSED(rig_device_status(self->b.device), -ENODEV, cause);
	EXPECT_REFUSED(rig_point_wait(earlier), -ENODEV, cause);
	EXPECT_REFUSED(rig_queue_finish(other), -ENODEV, cause);
	EXPECT_REFUSED(add_to(&self->b, other, self->b.words, 1, NULL), -ENODEV, "is lost");
	EXPECT_REFUSED(rig_buffer_alloc(self->b.device, RIG_MEMORY_DEVICE, 1, &buffer), -ENODEV,
		       "is lost");
	EXPECT_EQ(-ENODEV, last_word(&self->b, self->b.words));
	rig_buffer_free(self->b.words);
	rig_queue_free(other);
}

TEST_F(bench, a_trap_loses_the_device)
{
	struct bench *b = &self->b;

	/* With no trap handler, an AMD wave only halts. */
	if (is_amd(b)) {
		rig_close(b->device);
		ASSERT_OK(bench_open(b, NULL, QUICK_HANG));
	}
	EXPECT_REFUSED(launch_named(b, b->queue, "trap", one_block(NULL, 0), NULL) ?:
			       rig_queue_finish(b->queue),
		       -ENODEV, causes[path_of(b)].trap);
}

TEST(a_hang_loses_the_device_and_closing_does_not_wait_for_it)
{
	struct bench b;
	int err;

	ASSERT_OK(bench_open(&b, NULL, QUICK_HANG));
	err = add_after_gate(&b, b.words, NULL);
	/* The queue fills up behind the hung kernel, and even that wait has its bound. */
	for (int i = 0; i < 1000 && !err; i++)
		err = add_to(&b, b.queue, b.words, 1, NULL);
	EXPECT_REFUSED(err, -ENODEV, "hung: a queue made no progress in 1.5 s");
	rig_buffer_free(b.words);
	rig_close(b.device);

	/* CUDA cannot end the kernel, so its primary context stays taken. */
	ASSERT_OK(bench_open(&b, NULL, (struct rig_open_options){ .flags = RIG_OPEN_PRIVATE }));
	EXPECT_OK_AFTERWARDS(&b);
	rig_close(b.device);
}

#define STAGES 8

static void *open_gates_slowly(void *gates)
{
	for (int i = 0; i < STAGES; i++) {
		usleep(300000);
		__atomic_store_n((uint32_t *)gates + i, 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

FIXTURE(slow_work){};
FIXTURE_SETUP(slow_work)
{
}
FIXTURE_TEARDOWN(slow_work)
{
}

FIXTURE_VARIANT(slow_work)
{
	bool through_another_queue;
};

FIXTURE_VARIANT_ADD(slow_work, waited_for_directly){ false };
FIXTURE_VARIANT_ADD(slow_work, waited_for_through_another_queue){ true };

TEST_F(slow_work, may_outlast_the_hang_timeout_if_it_keeps_reaching_points)
{
	struct rig_queue *follower;
	struct rig_buffer *gates;
	struct rig_point done;
	pthread_t opener;
	struct bench b;

	ASSERT_OK(bench_open(&b, NULL, QUICK_HANG));
	ASSERT_OK(rig_buffer_alloc(b.device, RIG_MEMORY_PINNED, STAGES * sizeof(uint32_t), &gates));
	memset(rig_buffer_host(gates), 0, rig_buffer_size(gates));
	for (int i = 0; i < STAGES; i++) {
		struct rig_arg args[] = { rig_arg_buffer(b.words, 0),
					  rig_arg_buffer(gates, i * sizeof(uint32_t)) };

		ASSERT_OK(launch_named(&b, b.queue, "add_after", one_block(args, 2), &done));
	}
	if (variant->through_another_queue) {
		ASSERT_OK(rig_queue_create(b.device, NULL, &follower));
		ASSERT_OK(rig_queue_wait(follower, done));
		ASSERT_OK(rig_queue_mark(follower, &done));
	}
	ASSERT_EQ(0, pthread_create(&opener, NULL, open_gates_slowly, rig_buffer_host(gates)));
	ASSERT_OK(rig_point_wait(done));
	pthread_join(opener, NULL);
	EXPECT_EQ(STAGES, last_word(&b, b.words));
	rig_close(b.device);
}

static void *mark_until_lost(void *queue)
{
	struct rig_point point;

	while (!rig_queue_mark(queue, &point))
		usleep(10000);
	return NULL;
}

TEST(a_busy_neighbour_does_not_hide_the_hang_that_a_queue_waits_behind)
{
	struct rig_queue *follower, *busy;
	struct rig_point never;
	pthread_t marker;
	struct bench b;

	ASSERT_OK(bench_open(&b, NULL, QUICK_HANG));
	ASSERT_OK(rig_queue_create(b.device, NULL, &follower));
	ASSERT_OK(rig_queue_create(b.device, NULL, &busy));
	ASSERT_OK(add_after_gate(&b, b.words, &never));
	ASSERT_OK(rig_queue_wait(follower, never));
	ASSERT_EQ(0, pthread_create(&marker, NULL, mark_until_lost, busy));
	EXPECT_REFUSED(rig_queue_finish(follower), -ENODEV, "hung");
	pthread_join(marker, NULL);
	rig_close(b.device);
}

TEST_HARNESS_MAIN
