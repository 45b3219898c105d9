// SPDX-License-Identifier: MIT
/* Much work on one device: from one thread, from eight, and across forks. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "soak/soak.h"

#define THREADS 8
/* The device's and one more. A card may have as few as 16 in all. */
#define THREAD_QUEUES 2
/* Both engines' counters start fewer points than this short of 2^32. */
#define FIRST_POINTS 1000
#define POINT_PERIOD 97

#define FORK_THREADS	    3
#define FORK_OPERATIONS	    30
#define CHILD_BOUND_SECONDS 60

struct worker {
	pthread_t thread;
	const struct bench *bench;
	uint64_t seed;
	unsigned long operations;
};

static atomic_bool should_repeat;

void soak_random(unsigned long count)
{
	struct bench bench;

	MUST(bench_open(&bench));
	run_random_program(&bench, first_seed, QUEUES_MAX, count);
	rig_close(bench.device);
}

/* Each launch changes one word, which shows one that is lost, repeated or out of order. */
void soak_launches(unsigned long count)
{
	struct rig_point last = { 0 }, point;
	uint32_t expected = 1, word;
	struct rig_buffer *buffer;
	struct bench bench;

	MUST(bench_open(&bench));
	MUST(rig_buffer_alloc(bench.device, RIG_MEMORY_DEVICE, WORD, &buffer));
	MUST(rig_write(bench.queue, buffer, 0, &expected, WORD));
	for (unsigned long i = 0; i < count; i++) {
		bool has_point = i < FIRST_POINTS || i % POINT_PERIOD == 0;

		MUST(launch_step(&bench, bench.queue, buffer, buffer, i,
				 has_point ? &point : NULL));
		model_step(&expected, &expected, 1, i);
		if (!has_point)
			continue;
		if (point.value <= last.value)
			fail("the point of launch %lu is no later than the one before", i);
		last = point;
	}
	MUST(rig_read(bench.queue, buffer, 0, &word, WORD));
	MUST(rig_point_poll(last));
	expect_words(&expected, &word, 1, "after the last launch");
	rig_close(bench.device);
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	do {
		run_random_program(worker->bench, worker->seed, THREAD_QUEUES, worker->operations);
		worker->seed += THREADS;
	} while (should_repeat);
	return NULL;
}

static void start(struct worker *workers, size_t count, const struct bench *bench,
		  unsigned long operations)
{
	for (size_t i = 0; i < count; i++) {
		workers[i] = (struct worker){ .bench = bench,
					      .seed = first_seed + 1 + i,
					      .operations = operations };
		MUST(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
	}
}

static void join(struct worker *workers, size_t count)
{
	should_repeat = false;
	for (size_t i = 0; i < count; i++)
		MUST(pthread_join(workers[i].thread, NULL));
}

void soak_threads(unsigned long count)
{
	struct worker workers[THREADS];
	struct bench bench;

	MUST(bench_open(&bench));
	start(workers, THREADS, &bench, count);
	join(workers, THREADS);
	rig_close(bench.device);
}

static void leave_inherited(const struct bench *bench, struct rig_buffer *buffer)
{
	alarm(CHILD_BOUND_SECONDS);
	EXPECT(-ENODEV, launch_step(bench, bench->queue, buffer, buffer, 1, NULL));
	if (!strstr(rig_error_message(), "fork"))
		fail("the child is not told of the fork: %s", rig_error_message());
	EXPECT(-ENODEV, rig_queue_finish(bench->queue));
	rig_buffer_free(buffer);
	rig_close(bench->device);
	_exit(0);
}

/* The other threads hold the library's locks, and have work in flight, as the process forks. */
void soak_forks(unsigned long count)
{
	struct worker workers[FORK_THREADS];
	struct rig_buffer *buffer;
	struct bench bench;

	MUST(bench_open(&bench));
	MUST(rig_buffer_alloc(bench.device, RIG_MEMORY_DEVICE, STEP_BYTES, &buffer));
	should_repeat = true;
	start(workers, FORK_THREADS, &bench, FORK_OPERATIONS);
	for (unsigned long i = 0; i < count; i++) {
		pid_t child;

		MUST(launch_step(&bench, bench.queue, buffer, buffer, 1, NULL));
		usleep(2000);
		child = fork();
		if (!child)
			leave_inherited(&bench, buffer);
		if (!child_succeeds(child))
			fail("in child %lu", i);
	}
	join(workers, FORK_THREADS);
	rig_close(bench.device);
}
