// SPDX-License-Identifier: MIT
/* Checks of order and time. A kernel that runs until the host opens its gate makes them certain. */
#include <errno.h>
#include <inttypes.h>
#include <time.h>

#include "check.h"

#define BYTES	  (BLOCK_THREADS * sizeof(uint32_t))
#define NS_PER_MS UINT64_C(1000000)
#define HOLD_NS	  (40 * NS_PER_MS)
#define START_NS  (60000 * NS_PER_MS)

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

bool run_step_on(struct run *run, struct rig_queue *queue, struct rig_buffer *buffer,
		 uint32_t *model, uint32_t addend, struct rig_point *done)
{
	struct call call = { "step", 1, BLOCK_THREADS, .queue = queue, .done = done };

	step_on_host(model, BLOCK_THREADS, addend);
	return run_launch(run, call, ARGS(BUFFER(buffer), BUFFER(buffer), VALUE(addend)));
}

bool run_close_gate(struct run *run, struct rig_point *before, struct rig_point *after)
{
	struct call call = { "wait_for_host", 1, 1, .done = after };
	uint64_t deadline = now_ns() + START_NS;
	struct rig_buffer *gate;

	/* The kernel might never see the gate open, and that would freeze the Mac's screen. */
	if (run_is_on_metal(run)) {
		run->skip = "Metal does not promise that a running kernel sees the host's stores";
		return false;
	}
	HOLDS(run_buffer(run, RIG_MEMORY_PINNED, sizeof(struct gate), &gate));
	run->gate = rig_buffer_host(gate);
	run->gate->entered = run->gate->open = 0;
	SUCCEEDS(rig_queue_mark(run->queue, before));
	HOLDS(run_launch(run, call, ARGS(BUFFER(gate))));
	while (!run->gate->entered) {
		int err = rig_point_wait_for(*after, NS_PER_MS);

		EXPECT(err, "a kernel that is still waiting for the host is reported done");
		EXPECT(err == -ETIMEDOUT, "%s", rig_error_message());
		EXPECT(now_ns() < deadline, "a kernel's store to pinned memory never arrived");
	}
	return true;
}

static bool long_queue(struct run *run)
{
	struct rig_buffer *buffer;
	struct rig_point done;
	uint32_t *model;

	HOLDS(run_random_input(run, BYTES, &model, &buffer));
	for (uint32_t i = 0; i < 3000; i++)
		HOLDS(run_step_on(run, run->queue, buffer, model, i, i % 2 ? &done : NULL));
	return run_compare(run, buffer, model, BYTES);
}

static bool pending_points(struct run *run)
{
	struct rig_point before, after;

	HOLDS(run_close_gate(run, &before, &after));
	SUCCEEDS(rig_point_wait(before));
	EXPECT(rig_point_poll(after) == -EAGAIN, "a poll does not report running work");
	run->gate->open = 1;
	SUCCEEDS(rig_point_wait(after));
	SUCCEEDS(rig_point_poll(after));
	return true;
}

/* The first step makes sure that the kernel is loaded, which some drivers wait to do. */
static bool concurrent_queues(struct run *run)
{
	struct rig_point before, after, done;
	struct rig_buffer *buffer;
	struct rig_queue *other;
	uint32_t *model;

	HOLDS(run_random_input(run, BYTES, &model, &buffer) && run_queue(run, &other));
	HOLDS(run_step(run, buffer, model, BLOCK_THREADS));
	HOLDS(run_close_gate(run, &before, &after));
	HOLDS(run_step_on(run, other, buffer, model, 1, &done));
	SUCCEEDS(rig_point_wait_for(done, START_NS / 2));
	run->gate->open = 1;
	return run_compare(run, buffer, model, BYTES);
}

static bool waiting_queue(struct run *run)
{
	struct rig_point before, after, first, second;
	struct rig_buffer *buffer;
	struct rig_queue *other;
	uint32_t *model;

	HOLDS(run_random_input(run, BYTES, &model, &buffer) && run_queue(run, &other));
	HOLDS(run_step(run, buffer, model, BLOCK_THREADS));
	HOLDS(run_close_gate(run, &before, &after));
	HOLDS(run_step_on(run, run->queue, buffer, model, 1, &first));
	SUCCEEDS(rig_queue_wait(other, first));
	HOLDS(run_step_on(run, other, buffer, model, 2, &second));
	EXPECT(rig_point_wait_for(second, HOLD_NS) == -ETIMEDOUT, "a queue ran past its wait");
	run->gate->open = 1;
	SUCCEEDS(rig_point_wait(second));
	return run_compare(run, buffer, model, BYTES);
}

/* Launches and copies take turns, so that different engines must also wait for each other. */
static bool relay(struct run *run)
{
	struct rig_queue *queues[3] = { run->queue };
	struct rig_buffer *buffers[2];
	struct rig_point last;
	uint32_t *model;

	HOLDS(run_queue(run, &queues[1]) && run_queue(run, &queues[2]));
	HOLDS(run_random_input(run, BYTES, &model, &buffers[0]));
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, BYTES, &buffers[1]));
	SUCCEEDS(rig_queue_mark(run->queue, &last));
	for (uint32_t i = 0; i < 60; i++) {
		struct rig_queue *queue = queues[i % 3], *next = queues[(i + 1) % 3];

		SUCCEEDS(rig_queue_wait(queue, last));
		HOLDS(run_step_on(run, queue, buffers[i % 2], model, i, &last));
		SUCCEEDS(rig_queue_wait(next, last));
		SUCCEEDS(rig_copy(next, buffers[(i + 1) % 2], 0, buffers[i % 2], 0, BYTES, &last));
	}
	SUCCEEDS(rig_point_wait(last));
	return run_compare(run, buffers[0], model, BYTES);
}

/* With no gate, only the host's pause between two points sets a least length. */
static bool pause_between(struct run *run, struct rig_point *before, struct rig_point *after)
{
	SUCCEEDS(rig_queue_mark(run->queue, before) ?: rig_point_wait(*before));
	nanosleep(&(struct timespec){ .tv_nsec = HOLD_NS }, NULL);
	SUCCEEDS(rig_queue_mark(run->queue, after));
	return true;
}

static bool hold_between(struct run *run, struct rig_point *before, struct rig_point *after)
{
	HOLDS(run_close_gate(run, before, after));
	EXPECT(rig_point_wait_for(*after, HOLD_NS) == -ETIMEDOUT, "a wait ended early");
	run->gate->open = 1;
	return true;
}

static bool timestamps(struct run *run)
{
	uint64_t start = now_ns(), began, ended, span;
	struct rig_point before, after;

	HOLDS((run_is_on_metal(run) ? pause_between : hold_between)(run, &before, &after));
	SUCCEEDS(rig_point_timestamp(after, &ended));
	SUCCEEDS(rig_point_timestamp(before, &began));
	span = now_ns() - start;
	/* The two clocks are not locked together. */
	EXPECT(ended - began >= HOLD_NS - HOLD_NS / 20 && ended - began <= span + span / 20,
	       "work of %" PRIu64 " to %" PRIu64 " ns is timed at %" PRId64, HOLD_NS, span,
	       (int64_t)(ended - began));
	return true;
}

static bool runs_with(struct run *run, struct rig_queue_options options)
{
	struct rig_buffer *buffer;
	struct rig_queue *queue;
	uint32_t *model;

	HOLDS(run_random_input(run, BYTES, &model, &buffer) &&
	      run_queue_with(run, options, &queue));
	SUCCEEDS(rig_queue_finish(run->queue));
	HOLDS(run_step_on(run, queue, buffer, model, 1, NULL));
	SUCCEEDS(rig_queue_finish(queue));
	return run_compare(run, buffer, model, BYTES);
}

static bool high_priority(struct run *run)
{
	return runs_with(run, (struct rig_queue_options){ .priority = RIG_PRIORITY_HIGH });
}

static bool time_slice(struct run *run)
{
	return runs_with(run, (struct rig_queue_options){ .time_slice_ns = 4 * NS_PER_MS });
}

/* No queue waits for another, so only the host's waits tell the kernel that its input is new. */
static bool ordered_by_host(struct run *run)
{
	struct rig_buffer *buffer, *result;
	struct rig_queue *other;
	uint32_t *model;

	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, BYTES, &buffer) && run_queue(run, &other));
	HOLDS(run_buffer(run, RIG_MEMORY_PINNED, BYTES, &result));
	for (uint32_t round = 0; round < 3; round++) {
		struct call call = { .kernel = "step", .blocks = 1, .threads = BLOCK_THREADS };

		HOLDS(run_random(run, BYTES, &model));
		SUCCEEDS(rig_write(other, buffer, 0, model, BYTES) ?: rig_queue_finish(other));
		HOLDS(run_launch(run, call, ARGS(BUFFER(buffer), BUFFER(result), VALUE(round))));
		step_on_host(model, BLOCK_THREADS, round);
		EXPECT(run_compare(run, result, model, BYTES), "in round %u", round);
	}
	return true;
}

const struct check queue_checks[] = {
	{ "a_queue_keeps_3000_launches_in_order", long_queue, 0 },
	{ "a_point_is_reached_only_after_its_work", pending_points, 0 },
	{ "queues_run_concurrently", concurrent_queues, 0 },
	{ "a_queue_waits_for_another_queues_point", waiting_queue, 0 },
	{ "launches_and_copies_relay_between_queues", relay, 0 },
	{ "timestamps_agree_with_the_hosts_clock", timestamps, 0 },
	{ "a_kernel_sees_a_copy_that_the_host_waited_for", ordered_by_host, 0 },
	{ "a_queue_of_high_priority_runs", high_priority, 0 },
	{ "a_queue_with_a_time_slice_runs", time_slice, RIG_FEATURE_TIME_SLICE },
	{ NULL, NULL, 0 },
};
