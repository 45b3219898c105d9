// SPDX-License-Identifier: MIT
/* The launch that every benchmark of a GPU uses. */
#include <string.h>

#include "bench.h"

static const unsigned char nvidia_kernel[] = {
#include "vector_add.fatbin.inc"
};

static const unsigned char amd_kernel[] = {
#include "vector_add.bundle.inc"
};

static const struct {
	const char *architecture; /* how it starts */
	const void *code;
	size_t bytes;
} images[] = {
	{ "sm_", nvidia_kernel, sizeof(nvidia_kernel) },
	{ "gfx", amd_kernel, sizeof(amd_kernel) },
};

int bench_find_code(const char *architecture, const void **code, size_t *bytes)
{
	for (size_t i = 0; i < ARRAY_SIZE(images); i++) {
		if (strncmp(architecture, images[i].architecture, strlen(images[i].architecture)))
			continue;
		*code = images[i].code;
		*bytes = images[i].bytes;
		return EXIT_DONE;
	}
	return cli_fail("the benchmarks have no kernel for '%s'", architecture);
}

void bench_set_terms(float terms[2 * BENCH_THREADS], float sums[BENCH_THREADS])
{
	for (size_t i = 0; i < BENCH_THREADS; i++) {
		terms[i] = 1;
		terms[BENCH_THREADS + i] = 2;
		sums[i] = 0;
	}
}

bool bench_sums_are_right(const float sums[BENCH_THREADS])
{
	for (size_t i = 0; i < BENCH_THREADS; i++)
		if (sums[i] != 3)
			return false;
	return true;
}

int bench_gpu_prepare(struct bench_gpu *gpu, struct rig_device *device)
{
	const size_t bytes = BENCH_THREADS * sizeof(float);
	struct rig_program *program;

	*gpu = (struct bench_gpu){
		.device = device,
		.info = rig_device_get_info(device)->gpu,
		.queue = rig_device_queue(device),
		.count = BENCH_THREADS,
		.launch = { .size = sizeof(gpu->launch),
			    .grid = { 1, 1, 1 },
			    .block = { BENCH_THREADS, 1, 1 },
			    .args = gpu->args,
			    .arg_count = BENCH_ARGS },
	};
	if (bench_find_code(gpu->info->architecture, &gpu->code, &gpu->code_bytes))
		return EXIT_FAILED;
	if (rig_program_load(device, gpu->code, gpu->code_bytes, &program) ||
	    rig_program_kernel(program, BENCH_KERNEL_NAME, &gpu->kernel) ||
	    rig_buffer_alloc(device, RIG_MEMORY_PINNED, 2 * bytes, &gpu->terms) ||
	    rig_buffer_alloc(device, RIG_MEMORY_PINNED, bytes, &gpu->sums))
		return cli_fail_library();
	bench_set_terms(rig_buffer_host(gpu->terms), rig_buffer_host(gpu->sums));
	gpu->args[0] = rig_arg_buffer(gpu->terms, 0);
	gpu->args[1] = rig_arg_buffer(gpu->terms, bytes);
	gpu->args[2] = rig_arg_buffer(gpu->sums, 0);
	gpu->args[3] = rig_arg_value(&gpu->count, sizeof(gpu->count));
	return EXIT_DONE;
}

int bench_gpu_adds(struct bench_gpu *gpu, bool *adds)
{
	if (rig_launch(gpu->queue, gpu->kernel, &gpu->launch, NULL) || rig_queue_finish(gpu->queue))
		return cli_fail_library();
	*adds = bench_sums_are_right(rig_buffer_host(gpu->sums));
	return EXIT_DONE;
}

int bench_gpu_finish(void *gpu)
{
	return bench_check(rig_queue_finish(((struct bench_gpu *)gpu)->queue));
}

int bench_gpu_burst(void *context)
{
	struct bench_gpu *gpu = context;

	for (int i = 0; i < BENCH_BURST; i++)
		if (rig_launch(gpu->queue, gpu->kernel, &gpu->launch, NULL))
			return cli_fail_library();
	return EXIT_DONE;
}
