/* SPDX-License-Identifier: MIT */
/* What the scenarios share. They run from the checkout, on the GPU that $RIG_DEVICE names. */
#ifndef SELFTESTS_SOAK_SOAK_H
#define SELFTESTS_SOAK_SOAK_H

#include <errno.h>
#include <stdbool.h>
#include <sys/types.h>

#include <rig/rig.h>

#include "cli/check/kernels.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define WORD		sizeof(uint32_t)
/* The threads in a block of `step`, each of which has one word. */
#define STEP_WORDS 32
#define STEP_BYTES (STEP_WORDS * WORD)

/* Ends the scenario, from any thread. */
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
void expect_result(int expected, int result, const char *call, const char *file, int line);
void expect_words(const uint32_t *expected, const uint32_t *words, size_t count, const char *what);
bool child_succeeds(pid_t child);

#define EXPECT(expected, call) expect_result(expected, call, #call, __FILE__, __LINE__)
#define MUST(call)	       EXPECT(0, call)

/* $SOAK_SEED, or 1. */
extern uint64_t first_seed;

/* ---- bench.c ---- */

struct bench {
	struct rig_device *device;
	struct rig_queue *queue;
	struct rig_program *program;
	struct rig_kernel *step, *wait_for_host;
};

/* Whatever this returns, pass bench->device to rig_close(). */
int bench_open(struct bench *bench);
int bench_load(struct bench *bench);
bool bench_has(const struct bench *bench, uint64_t feature);
/* @args has three. */
struct rig_launch_config step_launch(const struct rig_arg *args, size_t words);
int launch_step(const struct bench *bench, struct rig_queue *queue, struct rig_buffer *in,
		struct rig_buffer *out, uint32_t addend, struct rig_point *done);
void model_step(const uint32_t *in, uint32_t *out, size_t words, uint32_t addend);
/* Holds the bench's queue until the struct gate at the start of @gate is opened. */
int launch_gate(const struct bench *bench, struct rig_buffer *gate);
void await_entry(const volatile struct gate *gate);
/* Opens, launches, checks the result and closes. Returns the library's first error. */
int live_once(void);

/* ---- calls.c ---- */

enum call {
	CALL_ALLOCATION,
	CALL_IOCTL,
	CALL_MMAP,
	CALL_KINDS
};

/* What the library has taken and not given back. */
struct holdings {
	long blocks, mapped_bytes, descriptors;
	long driver_objects; /* 0 where no stand-in driver counts them */
};

struct holdings holdings_now(void);
void expect_holdings(struct holdings expected, const char *when);
/* Counts this thread's calls from 0 again, and fails the @nth of @kind. 0 fails none. */
void calls_restart(enum call kind, unsigned long nth);
unsigned long calls_made(enum call kind);

/* ---- model.c ---- */

#define QUEUES_MAX 4

/* Runs a random program on buffers of its own. The first of its @queues is the device's. */
void run_random_program(const struct bench *bench, uint64_t seed, size_t queues,
			unsigned long count);

/* ---- The scenarios. selftests/docs/soak.md says what each counts. ---- */

void soak_random(unsigned long count);
void soak_launches(unsigned long count);
void soak_threads(unsigned long count);
void soak_forks(unsigned long count);
void soak_in_flight(unsigned long count);
void soak_cycles(unsigned long count);
void soak_failures(unsigned long count);
void soak_first_failures(unsigned long count);
void soak_unbind(unsigned long count);
void soak_unplug(unsigned long count);

#endif
