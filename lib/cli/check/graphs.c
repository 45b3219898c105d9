// SPDX-License-Identifier: MIT
/* Checks of graphs, made of the kernel whose results depend on order. */
#include <errno.h>
#include <string.h>

#include "check.h"

#define BYTES	   (BLOCK_THREADS * sizeof(uint32_t))
#define STEPS	   6
#define REPLAYS	   150
#define ARG_OUT	   1
#define ARG_ADDEND 2

static bool add_step(struct run *run, struct rig_graph *graph, struct rig_buffer *in,
		     struct rig_buffer *out, uint32_t addend)
{
	const struct rig_arg args[] = { BUFFER(in), BUFFER(out), VALUE(addend) };
	const struct rig_launch_config launch = {
		.size = sizeof(launch),
		.grid = { 1, 1, 1 },
		.block = { BLOCK_THREADS, 1, 1 },
		.args = args,
		.arg_count = ARRAY_SIZE(args),
	};
	struct rig_kernel *kernel;

	SUCCEEDS(rig_program_kernel(run->program, "step", &kernel));
	SUCCEEDS(rig_graph_add_launch(graph, kernel, &launch));
	return true;
}

/* The graph goes with the queue, which becomes the run's until the check ends. */
static bool new_graph(struct run *run, struct rig_graph **graph)
{
	HOLDS(run_queue(run, &run->queue));
	SUCCEEDS(rig_graph_create(run->queue, graph));
	return true;
}

/* No replay is waited for, so each change is made while earlier replays are still running. */
static bool changed_values(struct run *run)
{
	uint32_t addends[STEPS] = { 0 }, *model;
	struct rig_buffer *buffer;
	struct rig_graph *graph;

	HOLDS(new_graph(run, &graph) && run_random_input(run, BYTES, &model, &buffer));
	for (size_t i = 0; i < STEPS; i++)
		HOLDS(add_step(run, graph, buffer, buffer, addends[i]));
	for (uint32_t replay = 0; replay < REPLAYS; replay++) {
		struct rig_graph_change changes[2];
		size_t count = replay % 3;

		for (size_t i = 0; i < count; i++) {
			size_t node = (replay / 3 + 4 * i) % STEPS;

			addends[node] = replay * 7919 + i;
			changes[i] =
				(struct rig_graph_change){ node, ARG_ADDEND, VALUE(addends[node]) };
		}
		SUCCEEDS(rig_graph_replay(graph, changes, count, NULL));
		for (size_t i = 0; i < STEPS; i++)
			step_on_host(model, BLOCK_THREADS, addends[i]);
	}
	return run_compare(run, buffer, model, BYTES);
}

static bool copies_between_launches(struct run *run)
{
	struct rig_buffer *first, *second, *pinned;
	struct rig_graph *graph;
	struct rig_point done;
	uint32_t *model;

	HOLDS(new_graph(run, &graph) && run_random_input(run, BYTES, &model, &first));
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, BYTES, &second));
	HOLDS(run_buffer(run, RIG_MEMORY_PINNED, BYTES, &pinned));
	SUCCEEDS(rig_graph_add_copy(graph, second, 0, first, 0, 101));
	SUCCEEDS(rig_graph_add_copy(graph, second, 101, first, 101, BYTES - 101));
	HOLDS(add_step(run, graph, second, second, 5));
	SUCCEEDS(rig_graph_add_copy(graph, first, 0, second, 0, 0));
	SUCCEEDS(rig_graph_add_copy(graph, first, 0, second, 0, BYTES));
	HOLDS(add_step(run, graph, first, first, 6));
	SUCCEEDS(rig_graph_add_copy(graph, pinned, 0, first, 0, BYTES));
	for (int replay = 0; replay < 3; replay++) {
		SUCCEEDS(rig_graph_replay(graph, NULL, 0, &done));
		step_on_host(model, BLOCK_THREADS, 5);
		step_on_host(model, BLOCK_THREADS, 6);
		SUCCEEDS(rig_point_wait(done));
		EXPECT(!memcmp(rig_buffer_host(pinned), model, BYTES), "replay %d gave other bytes",
		       replay + 1);
		HOLDS(run_step(run, first, model, BLOCK_THREADS));
	}
	return true;
}

static bool freed_buffers(struct run *run)
{
	struct rig_graph_change changes[2] = { { .arg = ARG_OUT }, { .node = 1 } };
	struct rig_buffer *in, *out, *doomed;
	struct rig_graph *graph;
	uint32_t *model;
	bool has_run;

	HOLDS(new_graph(run, &graph) && run_random_input(run, BYTES, &model, &in));
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, BYTES, &out));
	SUCCEEDS(rig_buffer_alloc(run->device, RIG_MEMORY_DEVICE, BYTES, &doomed));
	has_run = add_step(run, graph, in, doomed, 9) && !rig_graph_replay(graph, NULL, 0, NULL);
	rig_buffer_free(doomed);
	EXPECT(has_run, "%s", rig_error_message());

	changes[0].value = BUFFER(out);
	EXPECT(rig_graph_replay(graph, changes, 2, NULL) == -EINVAL,
	       "a change to a node that is not there was taken");
	EXPECT(rig_graph_replay(graph, NULL, 0, NULL) == -ESTALE,
	       "a graph was replayed with a freed buffer");
	EXPECT(rig_graph_add_copy(graph, out, 0, in, 0, BYTES) == -EBUSY,
	       "a node was added after a replay");
	SUCCEEDS(rig_graph_replay(graph, changes, 1, NULL));
	rig_graph_free(graph);
	step_on_host(model, BLOCK_THREADS, 9);
	return run_compare(run, out, model, BYTES);
}

const struct check graph_checks[] = {
	{ "a_graphs_changed_values_reach_only_later_replays", changed_values, 0 },
	{ "a_graphs_copies_and_launches_run_in_order", copies_between_launches, 0 },
	{ "a_graph_is_refused_until_its_freed_buffer_is_replaced", freed_buffers, 0 },
	{ NULL, NULL, 0 },
};
