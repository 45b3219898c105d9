// SPDX-License-Identifier: MIT
/* Freeing something waits for the work that still needs it. */
#include <pthread.h>
#include <unistd.h>

#include "soak/soak.h"

/* How long a free has in which to return too early. */
#define HOLD_US 20000

enum victim {
	BUFFER,
	GRAPH,
	QUEUE,
	PROGRAM,
	DEVICE,
	VICTIMS
};

static const char *const victim_names[VICTIMS] = { "freeing a buffer", "freeing a graph",
						   "freeing a queue", "unloading a program",
						   "closing a device" };

/* The program's own, so that it outlasts the device. */
static struct {
	_Alignas(4096) struct gate gate;
	uint32_t results[STEP_WORDS];
} own;

static void *open_gate_later(void *argument)
{
	volatile struct gate *gate = argument;

	await_entry(gate);
	usleep(HOLD_US);
	gate->open = 1;
	return NULL;
}

/* On a second queue, a graph waits for the gate, and then writes own.results. */
static void free_in_flight(struct bench *bench, struct rig_buffer *host, enum victim victim,
			   uint32_t addend)
{
	uint32_t expected[STEP_WORDS] = { victim };
	struct rig_buffer *input;
	struct rig_queue *queue;
	struct rig_graph *graph;
	struct rig_launch_config launch;
	struct rig_point opened;
	struct rig_arg args[3];
	pthread_t opener;

	MUST(rig_queue_create(bench->device, NULL, &queue));
	MUST(rig_buffer_alloc(bench->device, RIG_MEMORY_DEVICE, STEP_BYTES, &input));
	MUST(rig_write(queue, input, 0, expected, STEP_BYTES));
	args[0] = rig_arg_buffer(input, 0);
	args[1] = rig_arg_buffer(host, sizeof(own.gate));
	args[2] = rig_arg_value(&addend, sizeof(addend));
	launch = step_launch(args, STEP_WORDS);
	MUST(rig_graph_create(queue, &graph));
	MUST(rig_graph_add_launch(graph, bench->step, &launch));

	own.gate = (struct gate){ 0 };
	MUST(launch_gate(bench, host));
	MUST(rig_queue_mark(bench->queue, &opened));
	MUST(rig_queue_wait(queue, opened));
	MUST(rig_graph_replay(graph, NULL, 0, NULL));
	MUST(pthread_create(&opener, NULL, open_gate_later, &own.gate));
	if (victim == BUFFER)
		rig_buffer_free(input);
	else if (victim == GRAPH)
		rig_graph_free(graph);
	else if (victim == QUEUE)
		rig_queue_free(queue);
	else if (victim == PROGRAM)
		rig_program_free(bench->program);
	else
		rig_close(bench->device);
	model_step(expected, expected, STEP_WORDS, addend);
	expect_words(expected, own.results, STEP_WORDS, victim_names[victim]);
	MUST(pthread_join(opener, NULL));
}

void soak_in_flight(unsigned long count)
{
	for (unsigned long round = 0; round < count; round++) {
		struct rig_buffer *host;
		struct bench bench;

		MUST(bench_open(&bench));
		MUST(rig_buffer_register(bench.device, &own, sizeof(own), &host));
		for (enum victim victim = 0; victim < VICTIMS; victim++) {
			free_in_flight(&bench, host, victim, round);
			if (victim == PROGRAM)
				MUST(bench_load(&bench));
		}
	}
}
