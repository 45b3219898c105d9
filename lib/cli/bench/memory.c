// SPDX-License-Identifier: MIT
/* Allocating, and copying between the host and the GPU. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peer.h"

#define SMALL_BYTES 4096
#define ALLOCATIONS 1000

static int allocate_buffers(void *device)
{
	for (int i = 0; i < ALLOCATIONS; i++) {
		struct rig_buffer *buffer;

		if (rig_buffer_alloc(device, RIG_MEMORY_DEVICE, SMALL_BYTES, &buffer))
			return cli_fail_library();
		rig_buffer_free(buffer);
	}
	return EXIT_DONE;
}

static int allocate_on_host(void *unused)
{
	(void)unused;
	for (int i = 0; i < ALLOCATIONS; i++) {
		void *volatile memory = malloc(SMALL_BYTES);

		if (!memory)
			return cli_fail("out of memory");
		free(memory);
	}
	return EXIT_DONE;
}

int bench_alloc(struct bench *bench)
{
	const struct bench_job jobs[] = { { allocate_buffers, bench->gpu->device, ALLOCATIONS,
					    NULL },
					  { allocate_on_host, NULL, ALLOCATIONS, NULL } };
	struct bench_result result = { .name = "alloc", .unit = "ns", .baseline = "malloc" };

	return bench_compare(bench, result, jobs);
}

struct copies {
	struct rig_queue *queue;
	struct rig_buffer *device, *pinned;
	void *ordinary;
};

static int open_copies(struct copies *copies, const struct bench_gpu *gpu)
{
	*copies = (struct copies){ .queue = gpu->queue, .ordinary = malloc(BENCH_COPY_BYTES) };
	if (!copies->ordinary)
		return cli_fail("out of memory");
	memset(copies->ordinary, 1, BENCH_COPY_BYTES);
	if (rig_buffer_alloc(gpu->device, RIG_MEMORY_DEVICE, BENCH_COPY_BYTES, &copies->device) ||
	    rig_buffer_alloc(gpu->device, RIG_MEMORY_PINNED, BENCH_COPY_BYTES, &copies->pinned))
		return cli_fail_library();
	return EXIT_DONE;
}

static void close_copies(struct copies *copies)
{
	rig_buffer_free(copies->pinned);
	rig_buffer_free(copies->device);
	free(copies->ordinary);
}

static int finish(void *copies)
{
	return bench_check(rig_queue_finish(((struct copies *)copies)->queue));
}

static int write_ordinary(void *context)
{
	const struct copies *copies = context;

	return bench_check(
		rig_write(copies->queue, copies->device, 0, copies->ordinary, BENCH_COPY_BYTES));
}

static int copy_on_host(void *context)
{
	const struct copies *copies = context;

	memcpy(rig_buffer_host(copies->pinned), copies->ordinary, BENCH_COPY_BYTES);
	return EXIT_DONE;
}

static int copy_and_wait(struct copies *copies, struct rig_buffer *to, struct rig_buffer *from)
{
	int err = rig_copy(copies->queue, to, 0, from, 0, BENCH_COPY_BYTES, NULL);

	return bench_check(err) ?: finish(copies);
}

static int upload(void *context)
{
	struct copies *copies = context;

	return copy_and_wait(copies, copies->device, copies->pinned);
}

static int download(void *context)
{
	struct copies *copies = context;

	return copy_and_wait(copies, copies->pinned, copies->device);
}

/* With @asks_peer the vendor's runtime is the baseline, where it runs. */
static int measure(struct bench *bench, const char *name, int (*run)(void *), bool asks_peer)
{
	struct bench_result result = { .name = name, .unit = "GB/s" };
	struct bench_figure figures[2], peer = { 0 };
	struct copies copies;
	const struct bench_job jobs[] = { { run, &copies, 1, finish },
					  { copy_on_host, &copies, 1, finish } };
	int status = open_copies(&copies, bench->gpu) ?: bench_times(jobs, 2, figures);
	char peer_name[32];

	close_copies(&copies);
	snprintf(peer_name, sizeof(peer_name), "%s_peer", name);
	if (!status && asks_peer)
		status = bench_ask_peer(bench, peer_name, name, &peer);
	if (status)
		return status;
	result.figure = bench_invert(figures[0], BENCH_COPY_BYTES);
	result.baseline = peer.value ? bench_peer_name(bench->gpu) : "memcpy";
	result.baseline_figure = bench_invert(peer.value ? peer : figures[1], BENCH_COPY_BYTES);
	return bench_report(bench, &result);
}

int bench_copy(struct bench *bench)
{
	return measure(bench, "copy", write_ordinary, false);
}

int bench_bandwidth(struct bench *bench)
{
	return measure(bench, "upload", upload, true) ?: measure(bench, "download", download, true);
}
