// SPDX-License-Identifier: MIT
/* Adds two vectors on the first GPU, and checks every sum. Usage: vector_add [PROGRAM] */
#include <stdio.h>
#include <string.h>

#include <rig/rig.h>

#define COUNT 1024

static float a[COUNT], b[COUNT], sum[COUNT];

static const char *default_program(struct rig_device *gpu)
{
	if (rig_device_get_info(gpu)->gpu->path == RIG_PATH_METAL)
		return "lib/examples/vector_add.metal";
	if (!strncmp(rig_device_get_info(gpu)->gpu->architecture, "gfx", 3))
		return "lib/examples/vector_add.bundle";
	return "lib/examples/vector_add.fatbin";
}

static int add_on(struct rig_device *gpu, const char *path)
{
	struct rig_queue *queue = rig_device_queue(gpu);
	struct rig_buffer *gpu_a, *gpu_b, *gpu_sum;
	struct rig_program *program;
	struct rig_kernel *kernel;
	uint32_t count = COUNT;

	if (rig_program_load_file(gpu, path, &program) ||
	    rig_program_kernel(program, "vector_add", &kernel) ||
	    rig_buffer_alloc(gpu, RIG_MEMORY_DEVICE, sizeof(a), &gpu_a) ||
	    rig_buffer_alloc(gpu, RIG_MEMORY_DEVICE, sizeof(b), &gpu_b) ||
	    rig_buffer_alloc(gpu, RIG_MEMORY_DEVICE, sizeof(sum), &gpu_sum))
		return -1;

	struct rig_arg args[] = { rig_arg_buffer(gpu_a, 0), rig_arg_buffer(gpu_b, 0),
				  rig_arg_buffer(gpu_sum, 0),
				  rig_arg_value(&count, sizeof(count)) };
	struct rig_launch_config launch = { .size = sizeof(launch),
					    .grid = { COUNT / 256, 1, 1 },
					    .block = { 256, 1, 1 },
					    .args = args,
					    .arg_count = 4 };

	return rig_write(queue, gpu_a, 0, a, sizeof(a)) ||
	       rig_write(queue, gpu_b, 0, b, sizeof(b)) ||
	       rig_launch(queue, kernel, &launch, NULL) ||
	       rig_read(queue, gpu_sum, 0, sum, sizeof(sum));
}

int main(int argc, char **argv)
{
	struct rig_device *gpu = NULL;
	int right = 0;

	for (int i = 0; i < COUNT; i++) {
		a[i] = i + 0.5f;
		b[i] = 3.0f * i;
	}
	if (rig_open(NULL, NULL, &gpu) || add_on(gpu, argc > 1 ? argv[1] : default_program(gpu))) {
		fprintf(stderr, "vector_add: %s\n", rig_error_message());
	} else {
		const struct rig_gpu_info *info = rig_device_get_info(gpu)->gpu;

		for (int i = 0; i < COUNT; i++)
			right += sum[i] == a[i] + b[i];
		printf("%d of %d sums are right on %s, %s\n", right, COUNT, info->name,
		       info->product);
	}
	rig_close(gpu);
	return right != COUNT;
}
