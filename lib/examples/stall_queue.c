// SPDX-License-Identifier: MIT
/*
 * Stalls one of two queues from outside, through rig.ko's /proc files, while the other runs on.
 * Usage, as root: stall_queue [GPU [PROGRAM]], where the GPU is one of the NV-PCI path's.
 */
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <rig/rig.h>

#define STALL_NS 500000000

static char runlist_folder[64];

static int fail(const char *cause)
{
	fprintf(stderr, "stall_queue: %s\n", cause);
	return -1;
}

/* sysfs has the N of the card's /proc/rigN. */
static int find_runlist(struct rig_device *gpu, unsigned int runlist)
{
	char pattern[64];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "/sys/bus/pci/devices/%s/misc/rig*",
		 rig_device_get_info(gpu)->gpu->bus);
	if (glob(pattern, 0, NULL, &found))
		return fail("rig.ko does not have the card");
	snprintf(runlist_folder, sizeof(runlist_folder), "/proc%s/runlist%u",
		 strrchr(found.gl_pathv[0], '/'), runlist);
	globfree(&found);
	return 0;
}

static int control(const char *name, unsigned int channel)
{
	char path[128];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", runlist_folder, name);
	printf("echo %u > %s\n", channel, path);
	file = fopen(path, "w");
	if (file)
		fprintf(file, "%u\n", channel);
	if (file && !fclose(file))
		return 0;
	perror(path);
	return -1;
}

/* The sum has no elements: all that matters is whether the kernel runs. */
static int launch(struct rig_queue *queue, struct rig_kernel *kernel, struct rig_point *done)
{
	uint64_t nowhere = 0;
	uint32_t count = 0;
	struct rig_arg vector = rig_arg_value(&nowhere, sizeof(nowhere));
	struct rig_arg args[] = { vector, vector, vector, rig_arg_value(&count, sizeof(count)) };
	struct rig_launch_config one_thread = { .size = sizeof(one_thread),
						.grid = { 1, 1, 1 },
						.block = { 1, 1, 1 },
						.args = args,
						.arg_count = 4 };

	return rig_launch(queue, kernel, &one_thread, done);
}

static int stall(struct rig_device *gpu, const char *path)
{
	struct rig_queue *held, *other = rig_device_queue(gpu);
	struct rig_point held_done, other_done;
	struct rig_program *program;
	struct rig_kernel *kernel;
	uintptr_t channel, runlist;
	bool stalled;

	if (rig_program_load_file(gpu, path, &program) ||
	    rig_program_kernel(program, "vector_add", &kernel) ||
	    rig_queue_create(gpu, NULL, &held) || rig_queue_finish(held) ||
	    rig_queue_native(held, RIG_NATIVE_NV_CHANNEL, &channel) ||
	    rig_queue_native(held, RIG_NATIVE_NV_RUNLIST, &runlist))
		return fail(rig_error_message());
	if (find_runlist(gpu, runlist) || control("disable_channel", channel))
		return -1;

	if (launch(held, kernel, &held_done) || launch(other, kernel, &other_done) ||
	    rig_point_wait(other_done))
		return fail(rig_error_message());
	stalled = rig_point_wait_for(held_done, STALL_NS);
	printf("the other queue has finished, and this one %s\n", stalled ? "waits" : "has too");

	if (control("enable_channel", channel))
		return -1;
	if (rig_point_wait(held_done))
		return fail(rig_error_message());
	printf("now it has finished\n");
	return !stalled;
}

int main(int argc, char **argv)
{
	struct rig_device *gpu = NULL;
	int err;

	if (rig_open(argc > 1 ? argv[1] : "NV-PCI", NULL, &gpu))
		err = fail(rig_error_message());
	else
		err = stall(gpu, argc > 2 ? argv[2] : "lib/examples/vector_add.fatbin");
	rig_close(gpu);
	return !!err;
}
