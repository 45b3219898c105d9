// SPDX-License-Identifier: MIT
/*
 * A graph's descriptors, arguments and commands are written once, and each replay points the rings
 * at them. Its nodes follow each other by a semaphore of the graph's own, which counts those that
 * are done. Copies stay on the copy channel: a channel that changes engines first waits for the
 * whole context to be idle.
 */
#include <stdlib.h>
#include <string.h>

#include "core/graph.h"
#include "nv/engine/submit.h"

#define WORD_BYTES   sizeof(uint32_t)
#define SEGMENTS_MAX 16

/* Of a replay's own commands, besides the changes. */
#define REPLAY_BYTES 256

/* A lane's commands, in the pieces that one ring entry can hold. */
struct stream {
	uint32_t *start, *at;
	size_t count;
	uint64_t entries[SEGMENTS_MAX];
};

struct nv_graph {
	struct nv_allocation *allocation; /* the semaphore, the launches, then the streams */
	struct stream streams[NV_LANES];
	uint32_t steps;
};

static void *host_at(const struct nv_graph *built, uint64_t offset)
{
	return (char *)built->allocation->memory.host + offset;
}

static uint64_t address_of(const struct nv_graph *built, const void *place)
{
	const struct nv_memory *memory = &built->allocation->memory;

	return memory->address + ((const char *)place - (const char *)memory->host);
}

static size_t words_of(const struct graph_node *node)
{
	return NV_SEMAPHORE_WORDS +
	       (node->kernel ? NV_LAUNCH_WORDS : nv_transfer_words(node->bytes));
}

static int check_node(struct nv_engine *engine, const struct graph_node *node)
{
	if (node->kernel)
		return nv_check_block_shape(node->kernel, node->launch.block);
	return nv_check_transfer(node->bytes)	  ?:
		       nv_reach(engine, node->to) ?:
						    nv_reach(engine, node->from);
}

/* Gives each launch its place, and each stream its start. */
static int lay_out(struct rig_graph *graph, uint64_t starts[NV_LANES], uint64_t *bytes)
{
	struct nv_engine *engine = nv_engine_of(graph->queue->device);
	uint64_t words[NV_LANES] = { 0 }, end = NV_QMD_ALIGNMENT;

	for (size_t i = 0; i < graph->node_count; i++) {
		struct graph_node *node = graph->nodes[i];
		int err = check_node(engine, node);

		if (err)
			return error_prefix(err, "node %zu", i);
		words[node->kernel ? NV_LANE_COMPUTE : NV_LANE_COPY] += words_of(node);
		node->place = end;
		if (node->kernel)
			end += align_up(nv_launch_bytes(node->kernel), NV_QMD_ALIGNMENT);
	}
	for (size_t lane = 0; lane < NV_LANES; lane++) {
		if (words[lane] > (SEGMENTS_MAX - 1) * (uint64_t)NV_ENTRY_WORDS_MAX)
			return error_set(-ENOSPC, "the graph's commands take more than 120 MiB");
		starts[lane] = end;
		end += words[lane] * WORD_BYTES;
	}
	*bytes = end;
	return 0;
}

static void end_segment(const struct nv_graph *built, struct stream *stream)
{
	if (stream->at > stream->start)
		stream->entries[stream->count++] =
			nv_ring_entry(address_of(built, stream->start), stream->at - stream->start);
	stream->start = stream->at;
}

static void write_node(const struct nv_queue *queue, struct nv_graph *built,
		       const struct graph_node *node)
{
	struct stream *stream = &built->streams[node->kernel ? NV_LANE_COMPUTE : NV_LANE_COPY];
	const struct nv_launch_place place = {
		.host = host_at(built, node->place),
		.address = built->allocation->memory.address + node->place,
		.release_address = built->allocation->memory.address,
		.release_value = built->steps + 1,
	};
	uint32_t *at;

	if (stream->at - stream->start + words_of(node) > NV_ENTRY_WORDS_MAX)
		end_segment(built, stream);
	at = nv_encode_semaphore(stream->at, place.release_address, built->steps++,
				 NV_SEM_ACQ_CIRC_GEQ);
	if (node->kernel) {
		nv_write_launch(queue, node->kernel, &node->launch, &place);
		at = nv_encode_launch(at, place.address);
	} else {
		at = nv_encode_copy(at, node->to->address + node->to_offset,
				    node->from->address + node->from_offset, node->bytes);
		at = nv_encode_copy_release(at, place.release_address, place.release_value);
	}
	stream->at = at;
}

int nv_graph_build(struct rig_graph *graph)
{
	struct nv_graph *built = calloc(1, sizeof(*built));
	struct nv_queue *queue = graph->queue->priv;
	uint64_t starts[NV_LANES], bytes;
	int err = built ? lay_out(graph, starts, &bytes) : error_no_memory();

	if (!err)
		err = nv_allocate(queue->engine, NV_MEMORY_HOST, bytes, true, &built->allocation);
	if (err) {
		free(built);
		return err;
	}
	for (size_t lane = 0; lane < NV_LANES; lane++)
		built->streams[lane].start = built->streams[lane].at = host_at(built, starts[lane]);
	for (size_t i = 0; i < graph->node_count; i++)
		if (graph->nodes[i]->kernel || graph->nodes[i]->bytes)
			write_node(queue, built, graph->nodes[i]);
	for (size_t lane = 0; lane < NV_LANES; lane++)
		end_segment(built, &built->streams[lane]);
	queue->reuses_descriptors = true;
	graph->priv = built;
	return 0;
}

static uint8_t *args_of(const struct nv_graph *built, const struct graph_node *node)
{
	const struct nv_kernel *loaded = node->kernel->priv;

	return host_at(built, node->place + NV_BANK_OFFSET + loaded->facts.arg_bank_offset);
}

static uint64_t bytes_of_changes(const struct rig_graph *graph)
{
	uint64_t words = 0;

	for (const struct graph_node *node = graph->first_changed; node; node = node->next_changed)
		words += nv_write_words(node->changed_to - node->changed_from);
	return words * WORD_BYTES;
}

/* The GPU makes the changes, after the replays that still need the old values. */
static uint32_t *encode_changes(const struct rig_graph *graph, uint32_t *at)
{
	for (const struct graph_node *node = graph->first_changed; node; node = node->next_changed)
		at = nv_encode_write(
			at,
			address_of(graph->priv, args_of(graph->priv, node)) + node->changed_from,
			node->packed + node->changed_from, node->changed_to - node->changed_from);
	return at;
}

/* Changes that are too many for one submission wait for the queue, and the host makes them. */
static int change_on_host(const struct rig_graph *graph)
{
	struct rig_queue *user = graph->queue;
	int err = rig_point_wait((struct rig_point){ user, user->signalled }) ?:
			  nv_queue_drain(user->priv);

	if (err)
		return err;
	for (const struct graph_node *node = graph->first_changed; node; node = node->next_changed)
		memcpy(args_of(graph->priv, node) + node->changed_from,
		       node->packed + node->changed_from, node->changed_to - node->changed_from);
	return 0;
}

static void push_stream(struct nv_lane *lane, const struct stream *stream)
{
	for (size_t i = 0; i < stream->count; i++)
		nv_push(lane, stream->entries[i]);
}

/* The first part of a replay, which ends with the semaphore reset. Copies may start after it. */
static uint32_t *push_start(struct rig_graph *graph, bool has_changes, uint32_t *start)
{
	struct nv_queue *queue = graph->queue->priv;
	const struct nv_graph *built = graph->priv;
	uint32_t *at = nv_encode_stale_caches(queue, nv_begin(queue, start));

	if (has_changes)
		at = encode_changes(graph, at);
	/* Reading it back keeps any node from seeing the count that the last replay left. */
	at = nv_encode_semaphore(at, built->allocation->memory.address, 0, NV_SEM_RELEASE);
	at = nv_encode_semaphore(at, built->allocation->memory.address, 0, NV_SEM_ACQUIRE);
	at = nv_end(queue, at);
	nv_push_commands(queue, NV_LANE_COMPUTE, start, at);
	queue->sequence++;
	return at;
}

int nv_graph_replay(struct rig_graph *graph)
{
	struct nv_queue *queue = graph->queue->priv;
	const struct nv_graph *built = graph->priv;
	const struct stream *launches = &built->streams[NV_LANE_COMPUTE];
	const struct stream *copies = &built->streams[NV_LANE_COPY];
	uint32_t ring_share = (MAX(launches->count, copies->count) + 1) * NV_BYTES_PER_EXTRA_ENTRY;
	uint64_t change_bytes = bytes_of_changes(graph);
	uint32_t *start, *at;
	void *space;
	int err = 0;

	if (change_bytes > NV_SUBMISSION_BYTES_MAX - REPLAY_BYTES) {
		err = change_on_host(graph);
		change_bytes = 0;
	}
	if (!err)
		err = nv_reserve(queue, MAX(change_bytes + REPLAY_BYTES, ring_share), &space);
	if (err)
		return err;

	start = push_start(graph, change_bytes, space);
	if (copies->count) {
		at = nv_begin(queue, start);
		nv_push_commands(queue, NV_LANE_COPY, start, at);
		push_stream(&queue->lanes[NV_LANE_COPY], copies);
		nv_ring(queue, NV_LANE_COPY);
		start = at;
	}
	push_stream(&queue->lanes[NV_LANE_COMPUTE], launches);
	at = nv_encode_semaphore(start, built->allocation->memory.address, built->steps,
				 NV_SEM_ACQ_CIRC_GEQ);
	nv_submit(queue, NV_LANE_COMPUTE, start, nv_end(queue, at));
	return 0;
}

void nv_graph_free(struct rig_graph *graph)
{
	struct nv_graph *built = graph->priv;

	nv_halt_if_lost(built->allocation->engine);
	nv_release(built->allocation);
	free(built);
}
