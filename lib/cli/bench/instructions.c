// SPDX-License-Identifier: MIT
/* Counts instructions by stepping, which needs no privilege and works in a virtual machine. */
#include <signal.h>

#include "bench.h"

#ifdef __x86_64__

#define TRAP_FLAG 0x100
#define SAMPLES	  9

static volatile sig_atomic_t steps;

static void count_step(int signal)
{
	(void)signal;
	steps++;
}

static int do_nothing(void *context)
{
	(void)context;
	return EXIT_DONE;
}

static __attribute__((noinline)) int step_through(int (*volatile run)(void *), void *context)
{
	int status;

	steps = 0;
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
	status = run(context);
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TRAP_FLAG);
	return status;
}

bool bench_count_instructions(const struct bench_job *job, struct bench_figure *figure)
{
	struct sigaction counting = { .sa_handler = count_step }, before;
	double samples[SAMPLES];
	int own, status;

	sigaction(SIGTRAP, &counting, &before);
	status = step_through(do_nothing, NULL);
	own = steps;
	for (size_t i = 0; own && !status && i < SAMPLES; i++) {
		status = step_through(job->run, job->context);
		samples[i] = steps - own;
	}
	sigaction(SIGTRAP, &before, NULL);
	if (!own || status)
		return false;
	*figure = bench_summarize(samples, SAMPLES);
	return true;
}

#else

bool bench_count_instructions(const struct bench_job *job, struct bench_figure *figure)
{
	(void)job;
	(void)figure;
	return false;
}

#endif
