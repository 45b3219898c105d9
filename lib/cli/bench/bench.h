/* SPDX-License-Identifier: MIT */
/* What benchmarks share. Each is a function in the table of cmd_bench.c. */
#ifndef RIG_CLI_BENCH_H
#define RIG_CLI_BENCH_H

#include <rig/rig.h>

#include "../cli.h"

/* Launches that are timed together: fewer than fill a queue, so that none of them waits. */
#define BENCH_BURST 500

#define BENCH_ARGS	  4
#define BENCH_THREADS	  64
#define BENCH_COPY_BYTES  ((size_t)64 << 20)
#define BENCH_KERNEL_NAME "vector_add"

/* A GPU, and a launch of vector_add that adds 1 and 2 in each of BENCH_THREADS threads. */
struct bench_gpu {
	struct rig_device *device;
	const struct rig_gpu_info *info;
	struct rig_queue *queue;
	const void *code;
	size_t code_bytes;
	struct rig_kernel *kernel;
	struct rig_buffer *terms, *sums; /* pinned */
	uint32_t count;
	struct rig_arg args[BENCH_ARGS];
	struct rig_launch_config launch;
};

struct bench {
	struct bench_gpu *gpu; /* NULL while the host's benchmarks run */
	bool simulated;
	char **traces; /* the values of --trace-input */
	size_t trace_count;
	json_t *results, *skipped;
};

/* The median of the samples, and their quartiles. */
struct bench_figure {
	double value, low, high;
};

struct bench_result {
	const char *name, *unit, *baseline;
	const char *input; /* what it ran on, in words; NULL for the GPU's architecture */
	struct bench_figure figure, baseline_figure;
};

/* Each int below is an exit status, and a failure has been printed. */

/* ---- measure.c ---- */

struct bench_job {
	int (*run)(void *context);
	void *context;
	double amount;		       /* what one run does, such as megabytes */
	int (*prepare)(void *context); /* optional, for bench_times(): before each run, untimed */
};

/*
 * The samples of several jobs take turns, so that whatever else the machine does weighs on all
 * alike. The first gives each job's amount for each second of this thread's CPU time. The second
 * times single runs by the clock, and gives nanoseconds for each unit of the amount.
 */
int bench_rates(const struct bench_job *jobs, size_t count, struct bench_figure *figures);
int bench_times(const struct bench_job *jobs, size_t count, struct bench_figure *figures);

/* Sorts the samples. */
struct bench_figure bench_summarize(double *samples, size_t count);
/* From nanoseconds for each unit, to @scale units for each nanosecond. */
struct bench_figure bench_invert(struct bench_figure figure, double scale);
struct bench_figure bench_scale(struct bench_figure figure, double scale);

double bench_now_ns(void);
size_t bench_heap_bytes(void);

int bench_report(struct bench *bench, const struct bench_result *result);
/* Times a job and then its baseline, and reports both in @result's name. */
int bench_compare(struct bench *bench, struct bench_result result, const struct bench_job jobs[2]);
int bench_skip(struct bench *bench, const char *name, const char *reason);
int bench_skip_path(struct bench *bench, enum rig_path path, const char *reason);

static inline int bench_check(int err)
{
	return err ? cli_fail_library() : EXIT_DONE;
}

/* ---- gpu.c ---- */

/* The kernel, for GPUs of that architecture. */
int bench_find_code(const char *architecture, const void **code, size_t *bytes);
/* Loads the kernel and makes the launch. What it makes goes with the device. */
int bench_gpu_prepare(struct bench_gpu *gpu, struct rig_device *device);
void bench_set_terms(float terms[2 * BENCH_THREADS], float sums[BENCH_THREADS]);
bool bench_sums_are_right(const float sums[BENCH_THREADS]);
/* Launches once, and waits. */
int bench_gpu_adds(struct bench_gpu *gpu, bool *adds);

/* These are for jobs, and take a struct bench_gpu. */
int bench_gpu_finish(void *gpu);
int bench_gpu_burst(void *gpu);

/* ---- The benchmarks ---- */

int bench_launch(struct bench *bench);
int bench_graph_replay(struct bench *bench);
int bench_threads(struct bench *bench);
int bench_alloc(struct bench *bench);
int bench_copy(struct bench *bench);
int bench_latency(struct bench *bench);
int bench_bandwidth(struct bench *bench);
int bench_scaling(struct bench *bench);
int bench_first_result(struct bench *bench);
int bench_list(struct bench *bench);
int bench_trace_decode(struct bench *bench);

/* The instructions that one call of @job runs in user space. False if they cannot be counted. */
bool bench_count_instructions(const struct bench_job *job, struct bench_figure *figure);

struct bench_trace {
	void *data;
	size_t size;
};

/* A seeded trace with a busy engine's mix of packets, for GFX9, 11 or 12. Free its data. */
int bench_make_trace(uint32_t major, struct bench_trace *trace, uint64_t *waves);

#endif
