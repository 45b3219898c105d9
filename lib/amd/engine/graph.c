// SPDX-License-Identifier: MIT
/*
 * Graphs. Each run of launches is built once: as an indirect buffer on PM4, and on AQL, which has
 * none for dispatches, as packets to copy to the ring. Their arguments stay in the graph's memory,
 * where the GPU itself stores the changes, in the queue's order.
 *
 * Other nodes are submitted afresh: copies, which belong on the copy engines, and launches with
 * __local arguments, whose dispatch depends on their values. Each ring's doorbell is rung once.
 */
#include <stdlib.h>

#include "amd/engine/launch.h"
#include "core/graph.h"

#define RUN_NODES_MAX (PM4_CALL_MAX_WORDS / PM4_DISPATCH_MAX_WORDS)

struct step {
	struct graph_node *loose; /* or NULL for a run */
	uint32_t nodes;
	uint32_t words;
	uint32_t scratch_wave_bytes;
	size_t first_word;
};

struct amd_graph {
	struct heap_piece launches; /* a built node's place is its offset here */
	struct heap_piece commands;
	bool has_copies;
	size_t step_count;
	struct step steps[];
};

static bool is_built(const struct graph_node *node)
{
	return node->kernel && !((const struct amd_entry *)node->kernel->priv)->local_count;
}

static int allocate(struct rig_graph *graph, struct amd_device *device, struct amd_graph *ours)
{
	uint64_t bytes = 0, words = 0;

	for (size_t i = 0; i < graph->node_count; i++) {
		struct graph_node *node = graph->nodes[i];

		if (!is_built(node))
			continue;
		node->place = bytes;
		bytes += amd_launch_bytes(node->kernel);
		words += amd_launch_words(device, node->kernel->priv);
	}
	return amd_piece_alloc(device, AMD_MEMORY_HOST, bytes ?: 1, 0, &ours->launches) ?:
		       amd_piece_alloc(device, AMD_MEMORY_HOST, words * sizeof(uint32_t) ?: 1, 0,
				       &ours->commands);
}

static int add_to_run(struct amd_queue *queue, struct amd_graph *ours, struct step *run,
		      const struct graph_node *node)
{
	const struct amd_entry *entry = node->kernel->priv;
	uint32_t *words = (uint32_t *)ours->commands.host + run->first_word + run->words;
	int err = amd_launch_build(&queue->compute, node->kernel, &node->launch,
				   (char *)ours->launches.host + node->place,
				   ours->launches.address + node->place, words);

	if (err)
		return err;
	run->words += amd_launch_words(queue->stream.device, entry);
	run->nodes++;
	run->scratch_wave_bytes = MAX(run->scratch_wave_bytes, entry->scratch_wave_bytes);
	return 0;
}

static int build_steps(struct rig_graph *graph, struct amd_graph *ours)
{
	struct step *run = NULL;
	size_t words = 0;

	for (size_t i = 0; i < graph->node_count; i++) {
		struct graph_node *node = graph->nodes[i];
		int err = 0;

		if (node->kernel)
			err = amd_launch_prepare(graph->queue, node->kernel->priv, &node->launch);
		if (!err && is_built(node)) {
			if (!run || run->nodes == RUN_NODES_MAX) {
				run = &ours->steps[ours->step_count++];
				run->first_word = words;
			}
			err = add_to_run(graph->queue->priv, ours, run, node);
			words = run->first_word + run->words;
		} else if (node->kernel || node->bytes) {
			ours->steps[ours->step_count++].loose = node;
			ours->has_copies |= !node->kernel;
			run = NULL;
		}
		if (err)
			return err == -ENODEV ? err : error_prefix(err, "node %zu", i);
	}
	return 0;
}

int amd_graph_build(struct rig_graph *graph)
{
	struct amd_graph *ours = calloc(1, sizeof(*ours) + graph->node_count * sizeof(struct step));
	struct amd_stream *stream = &((struct amd_queue *)graph->queue->priv)->stream;
	int err;

	if (!ours)
		return error_no_memory();
	graph->priv = ours;
	err = allocate(graph, stream->device, ours) ?: build_steps(graph, ours);
	if (!err && ours->has_copies && !stream->copier)
		err = amd_copier_take(stream->device, &stream->copier);
	if (err)
		amd_graph_free(graph);
	return err;
}

void amd_graph_free(struct rig_graph *graph)
{
	struct amd_graph *ours = graph->priv;

	amd_piece_free(&ours->commands);
	amd_piece_free(&ours->launches);
	free(ours);
}

/* Whole words reach no hidden argument, since those start at a multiple of 8. */
static int store_change(struct amd_stream *stream, const struct amd_graph *ours,
			const struct graph_node *node)
{
	uint64_t args = ours->launches.address + node->place + sizeof(struct aql_dispatch);
	uint32_t to = MIN(align_up(node->changed_to, sizeof(uint32_t)), node->kernel->arg_bytes);
	int err = 0;

	for (uint32_t at = align_down(node->changed_from, sizeof(uint32_t)); at < to && !err;) {
		uint32_t words[PM4_WRITE_MAX_WORDS] = { 0 }, bytes = MIN(to - at, sizeof(words));

		memcpy(words, node->packed + at, bytes);
		err = amd_compute_store(stream, args + at, words, divide_up(bytes, sizeof(*words)));
		at += bytes;
	}
	return err;
}

static int replay_run(struct rig_graph *graph, const struct step *run,
		      const struct graph_node *changed)
{
	struct amd_queue *queue = graph->queue->priv;
	struct amd_stream *stream = &queue->stream;
	const struct amd_graph *ours = graph->priv;
	size_t offset = run->first_word * sizeof(uint32_t);
	int err = amd_queue_use_compute(graph->queue);

	for (; changed && !err; changed = changed->next_changed)
		if (is_built(changed))
			err = store_change(stream, ours, changed);
	if (!err && amd_uses_aql(stream->device))
		err = amd_compute_copy_dispatches(
			stream, (const void *)((const char *)ours->commands.host + offset),
			run->nodes);
	else if (!err)
		err = amd_compute_call_dispatches(stream, ours->commands.address + offset,
						  run->words);
	if (!err)
		amd_scratch_note_use(stream, run->scratch_wave_bytes);
	return err;
}

int amd_graph_replay(struct rig_graph *graph)
{
	const struct graph_node *changed = graph->first_changed;
	const struct amd_graph *ours = graph->priv;
	struct amd_stream *stream = &((struct amd_queue *)graph->queue->priv)->stream;
	int err = 0;

	/* A stream that is left on the copy ring signals there first. */
	amd_stream_hold(stream, ours->has_copies || stream->is_copying);
	for (size_t i = 0; i < ours->step_count && !err; i++) {
		struct graph_node *node = ours->steps[i].loose;

		if (!node) {
			err = replay_run(graph, &ours->steps[i], changed);
			changed = NULL;
		} else if (node->kernel) {
			err = amd_launch(graph->queue, node->kernel, &node->launch);
		} else {
			err = amd_copy(graph->queue, node->to, node->to_offset, node->from,
				       node->from_offset, node->bytes);
		}
	}
	amd_stream_release(stream);
	return err;
}
