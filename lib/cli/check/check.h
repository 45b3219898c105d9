/* SPDX-License-Identifier: MIT */
/* The conformance suite, which every path passes. */
#ifndef RIG_CHECK_H
#define RIG_CHECK_H

#include <rig/rig.h>

#include "../cli.h"
#include "kernels.h"

#define CHECK_BUFFERS_MAX 16
#define CHECK_QUEUES_MAX  4

/* One check's run. What it gets through the functions below is freed after it. */
struct run {
	struct rig_device *device;
	const struct rig_device_info *info;
	struct rig_queue *queue;
	const void *code;
	size_t code_bytes;
	struct rig_program *program;
	struct run *peer; /* on the second GPU, if there is one */

	struct rig_buffer *buffers[CHECK_BUFFERS_MAX];
	void *host_memory[CHECK_BUFFERS_MAX];
	struct rig_queue *queues[CHECK_QUEUES_MAX];
	size_t buffer_count, host_count, queue_count;
	volatile struct gate *gate;
	uint32_t random_state;
	const char *skip; /* why the check cannot be made here, if it finds that out */
	char why[1024];
};

struct check {
	const char *name; /* the claim; NULL ends a table */
	bool (*passes)(struct run *run);
	uint64_t features; /* without which it is skipped */
};

extern const struct check memory_checks[], kernel_checks[], queue_checks[], texture_checks[],
	graph_checks[], unit_checks[], refusal_checks[], peer_checks[], fault_checks[];

void run_begin(struct run *run);
void run_end(struct run *run);

static inline bool run_is_on_metal(const struct run *run)
{
	return run->info->gpu->path == RIG_PATH_METAL;
}

#define SKIP_ON_METAL(why)                  \
	do {                                \
		if (run_is_on_metal(run)) { \
			run->skip = why;    \
			return true;        \
		}                           \
	} while (0)

/* Records why a check fails. */
void run_explain(struct run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each of these returns false from the calling function unless its condition holds. */
#define EXPECT(condition, ...)                         \
	do {                                           \
		if (!(condition)) {                    \
			run_explain(run, __VA_ARGS__); \
			return false;                  \
		}                                      \
	} while (0)
#define SUCCEEDS(call) EXPECT(!(call), "%s", rig_error_message())
#define HOLDS(step)                   \
	do {                          \
		if (!(step))          \
			return false; \
	} while (0)

/* These are for HOLDS(). */

bool run_buffer(struct run *run, enum rig_memory memory, size_t bytes, struct rig_buffer **buffer);
bool run_queue(struct run *run, struct rig_queue **queue);
bool run_queue_with(struct run *run, struct rig_queue_options options, struct rig_queue **queue);

/* Ordinary memory, page-aligned and filled with seeded random words. */
bool run_random(struct run *run, size_t bytes, void *pointer);

/* The same, and a copy of it in device memory. */
bool run_random_input(struct run *run, size_t bytes, void *pointer, struct rig_buffer **buffer);

/* Launches a kernel by name, on @queue or by default on the run's. */
struct call {
	const char *kernel;
	uint32_t blocks, threads, shared_bytes;
	struct rig_queue *queue;
	struct rig_point *done;
};

bool run_launch(struct run *run, struct call call, const struct rig_arg *args, size_t arg_count);

#define ARGS(...)                                \
	(const struct rig_arg[]){ __VA_ARGS__ }, \
		sizeof((const struct rig_arg[]){ __VA_ARGS__ }) / sizeof(struct rig_arg)
#define BUFFER(buffer)	rig_arg_buffer(buffer, 0)
#define VALUE(variable) rig_arg_value(&(variable), sizeof(variable))

/* Returns once a kernel is running on the run's queue, between the points, until its gate opens. */
bool run_close_gate(struct run *run, struct rig_point *before, struct rig_point *after);

/* Launches `step` on one block of @buffer, and does the same to @model. */
bool run_step_on(struct run *run, struct rig_queue *queue, struct rig_buffer *buffer,
		 uint32_t *model, uint32_t addend, struct rig_point *done);

/* Reads the first @bytes of a buffer through the run's queue, and compares them. */
bool run_compare(struct run *run, const struct rig_buffer *buffer, const void *expected,
		 size_t bytes);

/* What the kernel `step` makes of @count words. */
void step_on_host(uint32_t *words, size_t count, uint32_t addend);

/* Runs `step` on @buffer, which holds @words, and checks the result. @count is whole blocks. */
bool run_step(struct run *run, struct rig_buffer *buffer, uint32_t *words, size_t count);

#endif
