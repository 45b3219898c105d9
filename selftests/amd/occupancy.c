// SPDX-License-Identifier: MIT
/* occupancy FILE: how many groups of four waves a compute unit holds of each kernel. */
#include <stdio.h>

#include <rig/rig.h>

#define GROUP_WAVES 4

static int report(struct rig_device *device, const char *path)
{
	struct rig_program *program;
	const char *name;

	if (rig_program_load_file(device, path, &program))
		return 1;
	for (size_t i = 0; (name = rig_program_kernel_name(program, i)); i++) {
		uint32_t threads = GROUP_WAVES * rig_device_get_info(device)->warp_threads, blocks;
		struct rig_kernel *kernel;

		if (rig_program_kernel(program, name, &kernel) ||
		    rig_kernel_occupancy(kernel, threads, 0, &blocks))
			return 1;
		printf("%s %u\n", name, blocks);
	}
	return 0;
}

int main(int argc, char **argv)
{
	struct rig_device *device = NULL;
	int status = argc != 2 || rig_open("AMD", NULL, &device) || report(device, argv[1]);

	if (status)
		fprintf(stderr, "occupancy: %s\n", rig_error_message());
	rig_close(device);
	return status;
}
