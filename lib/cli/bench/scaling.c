// SPDX-License-Identifier: MIT
/* CPU time and heap for each of many objects, against a tenth as many. */
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

#define NS_PER_S 1e9
#define FACTOR	 10
/* All fit in one block of a heap, so that the driver's cost for a block stays out of it. */
#define BUFFER_BYTES 256

struct crowd {
	struct bench_gpu *gpu;
	size_t count;
	void **objects;
	bool weighs;
	size_t heap_bytes; /* with all of the objects made, if it weighs */
};

static void weigh(struct crowd *crowd)
{
	if (crowd->weighs)
		crowd->heap_bytes = bench_heap_bytes();
}

/* Every other one is freed first, which leaves the most holes. */
static int make_buffers(void *context)
{
	struct crowd *crowd = context;
	struct rig_buffer **buffers = (struct rig_buffer **)crowd->objects;
	size_t made = 0;
	int status;

	while (made < crowd->count && !rig_buffer_alloc(crowd->gpu->device, RIG_MEMORY_DEVICE,
							BUFFER_BYTES, &buffers[made]))
		made++;
	status = bench_check(made < crowd->count);
	weigh(crowd);
	for (size_t first = 0; first < 2; first++)
		for (size_t i = first; i < made; i += 2)
			rig_buffer_free(buffers[i]);
	return status;
}

static int make_kernels(void *context)
{
	struct crowd *crowd = context;
	struct rig_program **programs = (struct rig_program **)crowd->objects;
	const struct bench_gpu *gpu = crowd->gpu;
	struct rig_kernel *kernel;
	int status, err = 0;
	size_t made = 0;

	while (made < crowd->count && !err) {
		err = rig_program_load(gpu->device, gpu->code, gpu->code_bytes, &programs[made]);
		if (!err)
			err = rig_program_kernel(programs[made++], BENCH_KERNEL_NAME, &kernel);
	}
	status = bench_check(err);
	weigh(crowd);
	for (size_t i = 0; i < made; i++)
		rig_program_free(programs[i]);
	return status;
}

static int make_nodes(void *context)
{
	struct crowd *crowd = context;
	const struct bench_gpu *gpu = crowd->gpu;
	struct rig_graph *graph = NULL;
	int status, err = rig_graph_create(gpu->queue, &graph);

	for (size_t i = 0; !err && i < crowd->count; i++)
		err = rig_graph_add_launch(graph, gpu->kernel, &gpu->launch);
	status = bench_check(err ?: rig_graph_replay(graph, NULL, 0, NULL));
	weigh(crowd);
	rig_graph_free(graph);
	return status;
}

/* Fewer nodes would fit in a heap's warm block, while ten times as many get fresh pages. */
static const struct kind {
	const char *name;
	int (*make)(void *crowd); /* and frees */
	size_t count;
} kinds[] = {
	{ "buffers", make_buffers, 1000 },
	{ "kernels", make_kernels, 10 },
	{ "graph_nodes", make_nodes, 5000 },
};

static int weigh_each(const struct kind *kind, struct crowd *crowd, struct bench_figure *figure)
{
	double before = bench_heap_bytes(), each;
	int status;

	crowd->weighs = true;
	status = kind->make(crowd);
	crowd->weighs = false;
	each = ((double)crowd->heap_bytes - before) / crowd->count;
	*figure = (struct bench_figure){ each, each, each };
	return status;
}

static int measure(struct bench *bench, const struct kind *kind, void **objects)
{
	struct crowd many = { .gpu = bench->gpu,
			      .count = FACTOR * kind->count,
			      .objects = objects };
	struct crowd few = { .gpu = bench->gpu, .count = kind->count, .objects = objects };
	const struct bench_job jobs[] = { { kind->make, &many, many.count, NULL },
					  { kind->make, &few, few.count, NULL } };
	struct bench_figure rates[2];
	char name[32], baseline[32];
	struct bench_result result = { .name = name, .unit = "ns", .baseline = baseline };

	snprintf(name, sizeof(name), "%s_x10", kind->name);
	snprintf(baseline, sizeof(baseline), "each of %zu", few.count);
	if (bench_rates(jobs, 2, rates))
		return EXIT_FAILED;
	result.figure = bench_invert(rates[0], NS_PER_S);
	result.baseline_figure = bench_invert(rates[1], NS_PER_S);
	if (bench_report(bench, &result) || weigh_each(kind, &few, &result.baseline_figure) ||
	    weigh_each(kind, &many, &result.figure))
		return EXIT_FAILED;
	snprintf(name, sizeof(name), "%s_x10_memory", kind->name);
	result.unit = "bytes";
	return bench_report(bench, &result);
}

int bench_scaling(struct bench *bench)
{
	int status = EXIT_DONE;

	for (size_t i = 0; !status && i < ARRAY_SIZE(kinds); i++) {
		void **objects = (void **)calloc(FACTOR * kinds[i].count, sizeof(*objects));

		status = objects ? measure(bench, &kinds[i], objects) : cli_fail("out of memory");
		free((void *)objects);
	}
	return status;
}
