// SPDX-License-Identifier: MIT
/* Two threads, each launching on a queue of its own. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>

#include "bench.h"

#define LAUNCHES_PER_US 1e3 /* from nanoseconds for each */

enum stage {
	STAGE_ASLEEP,
	STAGE_READY,
	STAGE_LAUNCHING,
	STAGE_ENDED,
};

/* The second thread sleeps between rounds, and spins only while one starts. */
struct pair {
	struct bench_gpu first, second;
	sem_t wake;
	_Atomic enum stage stage;
	int status; /* of the second's latest burst */
};

/* Each thread has a core. A yield would hand that to some other for a whole time slice. */
static void await_stage(struct pair *pair, enum stage stage)
{
	while (pair->stage != stage)
		;
}

static void *run_second(void *context)
{
	struct pair *pair = context;

	for (;;) {
		while (sem_wait(&pair->wake))
			;
		if (pair->stage == STAGE_ENDED)
			return NULL;
		pair->stage = STAGE_READY;
		await_stage(pair, STAGE_LAUNCHING);
		pair->status = bench_gpu_burst(&pair->second);
		pair->stage = STAGE_ASLEEP;
	}
}

static int finish_both(void *context)
{
	struct pair *pair = context;

	return bench_gpu_finish(&pair->first) ?: bench_gpu_finish(&pair->second);
}

static int wake_second(void *context)
{
	struct pair *pair = context;

	if (finish_both(pair))
		return EXIT_FAILED;
	sem_post(&pair->wake);
	await_stage(pair, STAGE_READY);
	return EXIT_DONE;
}

static int launch_on_both(void *context)
{
	struct pair *pair = context;
	int status;

	pair->stage = STAGE_LAUNCHING;
	status = bench_gpu_burst(&pair->first);
	await_stage(pair, STAGE_ASLEEP);
	return status ?: pair->status;
}

static int launch_on_one(void *pair)
{
	return bench_gpu_burst(&((struct pair *)pair)->first);
}

static int measure(struct bench *bench, struct pair *pair)
{
	const struct bench_job jobs[] = { { launch_on_both, pair, 2 * BENCH_BURST, wake_second },
					  { launch_on_one, pair, BENCH_BURST, finish_both } };
	struct bench_result result = { .name = "threads",
				       .unit = "launches/us",
				       .baseline = "one thread" };
	struct bench_figure figures[2];
	int status = bench_times(jobs, 2, figures);

	if (status)
		return status;
	result.figure = bench_invert(figures[0], LAUNCHES_PER_US);
	result.baseline_figure = bench_invert(figures[1], LAUNCHES_PER_US);
	return bench_report(bench, &result);
}

/* Left alone, the scheduler starts a thread that wakes on the core of the one that woke it. */
static void part_threads(pthread_t second, const cpu_set_t *allowed)
{
	cpu_set_t own, others = *allowed;
	int cpu = sched_getcpu();

	if (cpu < 0)
		return;
	CPU_ZERO(&own);
	CPU_SET(cpu, &own);
	CPU_CLR(cpu, &others);
	pthread_setaffinity_np(second, sizeof(others), &others);
	sched_setaffinity(0, sizeof(own), &own);
}

int bench_threads(struct bench *bench)
{
	struct pair pair = { .first = *bench->gpu, .second = *bench->gpu };
	cpu_set_t allowed;
	pthread_t second;
	int status, err;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) || CPU_COUNT(&allowed) < 2)
		return bench_skip(bench, "threads", "it needs two cores");
	if (rig_queue_create(bench->gpu->device, NULL, &pair.second.queue))
		return cli_fail_library();
	sem_init(&pair.wake, 0, 0);
	err = pthread_create(&second, NULL, run_second, &pair);
	if (err) {
		status = cli_fail("cannot start a thread: %s", strerror(err));
	} else {
		part_threads(second, &allowed);
		status = measure(bench, &pair);
		sched_setaffinity(0, sizeof(allowed), &allowed);
		pair.stage = STAGE_ENDED;
		sem_post(&pair.wake);
		pthread_join(second, NULL);
	}
	sem_destroy(&pair.wake);
	rig_queue_free(pair.second.queue);
	return status;
}
