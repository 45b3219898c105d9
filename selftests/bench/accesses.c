// SPDX-License-Identifier: MIT
/*
 * accesses BUS CODE: in the VM, prints a card's register reads and writes for each step of a run.
 */
#include <inttypes.h>

#include <rig/rig.h>

#include "sim/guest/simctl.h"

#define LAUNCHES 60

static const char *bus;

static void step(const char *name, int err)
{
	static uint64_t reads, writes;
	uint64_t reads_now = simctl_counter(bus, "bar_reads");
	uint64_t writes_now = simctl_counter(bus, "bar_writes");

	if (err) {
		fprintf(stderr, "%s\n", rig_error_message());
		exit(1);
	}
	if (name)
		printf("%s %" PRIu64 " %" PRIu64 "\n", name, reads_now - reads,
		       writes_now - writes);
	reads = reads_now;
	writes = writes_now;
}

int main(int argc, char **argv)
{
	const uint64_t null = 0;
	const uint32_t count = 0;
	const struct rig_arg pointer = rig_arg_value(&null, sizeof(null));
	const struct rig_arg args[] = { pointer, pointer, pointer,
					rig_arg_value(&count, sizeof(count)) };
	const struct rig_launch_config launch = { .size = sizeof(launch),
						  .grid = { 1, 1, 1 },
						  .block = { 1, 1, 1 },
						  .args = args,
						  .arg_count = 4 };
	struct rig_program *program;
	struct rig_device *device;
	struct rig_kernel *kernel;
	struct rig_buffer *buffer;
	struct rig_queue *queue;
	struct rig_graph *graph;
	int err = 0;

	if (argc != 3)
		return 2;
	bus = argv[1];
	step(NULL, 0);
	step("open", rig_open(bus, NULL, &device));
	queue = rig_device_queue(device);
	step(NULL, rig_program_load_file(device, argv[2], &program));
	step(NULL, rig_program_kernel(program, "vector_add", &kernel));
	step("first_launch", rig_launch(queue, kernel, &launch, NULL));
	for (int i = 0; i < LAUNCHES && !err; i++)
		err = rig_launch(queue, kernel, &launch, NULL);
	step("launches", err);
	step(NULL, rig_queue_finish(queue));
	step(NULL, rig_buffer_alloc(device, RIG_MEMORY_DEVICE, 8, &buffer));
	step(NULL, rig_graph_create(queue, &graph));
	for (int i = 0; i < 3; i++)
		step(NULL, rig_graph_add_launch(graph, kernel, &launch) ?:
				   rig_graph_add_copy(graph, buffer, 0, buffer, 4, 4));
	step(NULL, rig_graph_replay(graph, NULL, 0, NULL) ?: rig_queue_finish(queue));
	step("replay",
	     rig_graph_replay(graph, &(struct rig_graph_change){ 2, 3, args[3] }, 1, NULL));
	step(NULL, rig_queue_finish(queue));
	rig_close(device);
	step("close", 0);
	return 0;
}
