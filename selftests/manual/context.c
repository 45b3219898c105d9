// SPDX-License-Identifier: MIT
/* What the manual's fragments take for granted. FRAGMENT names one, whose calls must succeed. */
#include "must.h"

#define COUNT 1024

int main(int argc, char **argv)
{
	const size_t bytes = COUNT * sizeof(float);
	struct rig_queue *compute, *transfer;
	struct rig_buffer *pinned, *results;
	const uint32_t elements = COUNT;
	struct rig_program *program;
	struct rig_device *device;
	struct rig_kernel *kernel;

	must(rig_open(NULL, NULL, &device));
	must(rig_queue_create(device, NULL, &compute));
	must(rig_queue_create(device, NULL, &transfer));
	must(rig_program_load_file(device, argv[argc - 1], &program));
	must(rig_program_kernel(program, "vector_add", &kernel));
	must(rig_buffer_alloc(device, RIG_MEMORY_PINNED, bytes, &pinned));
	must(rig_buffer_alloc(device, RIG_MEMORY_DEVICE, bytes, &results));

	const struct rig_arg args[] = { rig_arg_buffer(pinned, 0), rig_arg_buffer(pinned, 0),
					rig_arg_buffer(results, 0),
					rig_arg_value(&elements, sizeof(elements)) };
	const struct rig_launch_config launch = { .size = sizeof(launch),
						  .grid = { COUNT / 256, 1, 1 },
						  .block = { 256, 1, 1 },
						  .args = args,
						  .arg_count = 4 };

#include FRAGMENT
	must(rig_device_finish(device));
	rig_close(device);
	return 0;
}
