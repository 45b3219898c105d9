/* SPDX-License-Identifier: MIT */
/*
 * The vendors' runtimes, loaded on demand. They are measured in a process of their own, since a
 * kernel driver gives each process one address space on a GPU.
 */
#ifndef RIG_CLI_BENCH_PEER_H
#define RIG_CLI_BENCH_PEER_H

#include "bench.h"

#define BENCH_OUTPUT_BYTES 4096

/* Jobs, which take no context. */
struct bench_peer {
	int (*launch)(void *unused); /* the benchmarks' launch, once */
	int (*finish)(void *unused);
	/* Each copies BENCH_COPY_BYTES between pinned and device memory, and waits. */
	int (*upload)(void *unused);
	int (*download)(void *unused);
};

/* ---- cuda.c: on the context, stream and function of a GPU of the CUDA path ---- */

/* Makes the context current until bench_cuda_close(). */
int bench_cuda_open(struct bench_gpu *gpu, bool copies, struct bench_peer *peer);
void bench_cuda_close(void);

/* ---- hip.c and rocr.c: what they make goes with the process ---- */

int bench_hip_open(const char *bus, const char *architecture, bool copies, struct bench_peer *peer);
int bench_rocr_add(const char *bus, const char *architecture);

/* ---- peer.c ---- */

struct bench_symbol {
	const char *name;
	void *place;
};

/* Loads the first of the NULL-terminated @files that there is, for good. */
int bench_load(const char *const *files, const struct bench_symbol *symbols, size_t count);

/* The benchmarks' kernel as one code object, which lasts as long as the process. */
int bench_amd_object(const char *architecture, const void **object, size_t *bytes);

/* The child's side of the next two. @job is "RUNTIME,MEASURE,ARCHITECTURE". */
int bench_child(char *job, const char *selector);

/* "HIP" or "CUDA"; NULL if the GPU's path leaves no card to its vendor's runtime. */
const char *bench_peer_name(const struct bench_gpu *gpu);

/*
 * Has the GPU's peer take @measure: "launch", "latency", "upload" or "download", in nanoseconds. If
 * it cannot, this records a skip of @name that says where it stopped, and leaves @figure zero.
 */
int bench_ask_peer(struct bench *bench, const char *name, const char *measure,
		   struct bench_figure *figure);

/* ---- process.c ---- */

struct bench_process {
	const char *argv[8];
	char job[96];
	char output[BENCH_OUTPUT_BYTES]; /* the last line of both streams, or why it failed */
};

/* Fills in a command that runs bench_child(). */
void bench_plan_child(struct bench_process *process, const struct bench_gpu *gpu,
		      const char *runtime, const char *measure);

/* Runs it to its end. It prints nothing, and is false unless the status is 0. */
bool bench_run_process(struct bench_process *process);

#endif
