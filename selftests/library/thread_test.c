// SPDX-License-Identifier: MIT
/* Many threads on one device, none of which made it or has a current context. */
#include <pthread.h>

#include "library/bench.h"

#define THREADS 6
#define ROUNDS	15

BENCH_FIXTURE()

struct worker {
	pthread_t thread;
	struct bench *bench;
	bool (*round)(struct bench *bench, uint32_t number);
	uint32_t number;
	char failure[256];
};

static void *work(void *argument)
{
	struct worker *worker = argument;

	for (int i = 0; i < ROUNDS && !worker->failure[0]; i++)
		if (!worker->round(worker->bench, worker->number))
			snprintf(worker->failure, sizeof(worker->failure), "round %d: %s", i,
				 rig_error_message());
	return NULL;
}

static void race(struct __test_metadata *_metadata, struct bench *bench,
		 bool (*round)(struct bench *, uint32_t))
{
	struct worker workers[THREADS];

	for (uint32_t i = 0; i < THREADS; i++) {
		workers[i] = (struct worker){ .bench = bench, .round = round, .number = i + 1 };
		ASSERT_EQ(0, pthread_create(&workers[i].thread, NULL, work, &workers[i]));
	}
	for (int i = 0; i < THREADS; i++) {
		pthread_join(workers[i].thread, NULL);
		EXPECT_STREQ("", workers[i].failure);
	}
}

static bool share_a_queue(struct bench *bench, uint32_t number)
{
	struct rig_point done;
	uint64_t ns;

	return !add_to(bench, bench->queue, bench->words, number, &done) &&
	       !rig_point_timestamp(done, &ns) && last_word(bench, bench->words) >= number;
}

TEST_F(bench, threads_share_a_queue)
{
	race(_metadata, &self->b, share_a_queue);
	EXPECT_EQ(ROUNDS * THREADS * (THREADS + 1) / 2, last_word(&self->b, self->b.words));
}

static bool make_and_free(struct bench *shared, uint32_t number)
{
	struct bench own = { .device = shared->device };
	struct rig_point point;
	bool right = !rig_queue_create(own.device, NULL, &own.queue) && !load_kernels(&own) &&
		     !rig_buffer_alloc(own.device, RIG_MEMORY_DEVICE, BYTES, &own.words) &&
		     !rig_queue_mark(shared->queue, &point) && !rig_queue_wait(own.queue, point) &&
		     !rig_fill(own.queue, own.words, 0, BYTES, &number, sizeof(number), NULL) &&
		     !add_to(&own, own.queue, own.words, 100, NULL) &&
		     last_word(&own, own.words) == number + 100 &&
		     !add_to(&own, own.queue, own.words, 1, NULL);

	rig_buffer_free(own.words);
	rig_program_free(own.program);
	rig_queue_free(own.queue);
	return right;
}

TEST_F(bench, threads_make_and_free_objects_while_others_work)
{
	race(_metadata, &self->b, make_and_free);
}

static bool open_copy_close(struct bench *shared, uint32_t number)
{
	struct bench own = { 0 };
	bool right = !bench_open(&own, NULL, (struct rig_open_options){ .flags = number % 2 }) &&
		     !rig_copy(own.queue, own.words, 0, shared->words, 0, BYTES, NULL) &&
		     last_word(&own, own.words) == 7 &&
		     !rig_copy(shared->queue, own.words, 0, shared->words, 0, BYTES, NULL);

	rig_close(own.device);
	return right;
}

TEST_F(bench, threads_open_and_close_devices)
{
	EXPECT_OK_AFTERWARDS(&self->b);
	race(_metadata, &self->b, open_copy_close);
}

static bool fail_by_own_name(struct bench *bench, uint32_t number)
{
	struct rig_kernel *kernel;
	char name[32];

	snprintf(name, sizeof(name), "absent_%u", number);
	if (rig_program_kernel(bench->program, name, &kernel) != -ENOENT)
		return false;
	sched_yield();
	return strstr(rig_error_message(), name);
}

TEST_F(bench, each_thread_has_its_own_message)
{
	race(_metadata, &self->b, fail_by_own_name);
	EXPECT_EQ(NULL, strstr(rig_error_message(), "absent"));
}

TEST_HARNESS_MAIN
