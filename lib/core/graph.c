// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "core/args.h"
#include "core/graph.h"
#include "core/queue.h"
#include "core/sized.h"
#include "core/staging.h"
#include "core/texture.h"
#include "core/util.h"

int rig_graph_create(struct rig_queue *queue, struct rig_graph **graph)
{
	struct rig_graph *created;
	int err;

	REQUIRE(queue);
	REQUIRE(graph);
	err = device_usable(queue->device);
	if (err)
		return err;
	created = calloc(1, sizeof(*created));
	if (!created)
		return error_no_memory();
	created->queue = queue;
	roster_add(&queue->graphs, &created->entry);
	*graph = created;
	return 0;
}

static void free_node(struct graph_node *node)
{
	for (size_t i = 0; i < node->use_count; i++)
		use_set(&node->uses[i], NULL);
	free(node);
}

static bool has_commands(const struct rig_graph *graph)
{
	return graph->node_count && graph->queue->device->ops->graph_build;
}

void graph_destroy(void *object)
{
	struct rig_graph *graph = object;

	if (graph->is_built && has_commands(graph))
		graph->queue->device->ops->graph_free(graph);
	for (size_t i = 0; i < graph->node_count; i++)
		free_node(graph->nodes[i]);
	free((void *)graph->nodes);
	free(graph);
}

void rig_graph_free(struct rig_graph *graph)
{
	if (!graph || graph->queue->device->is_inherited)
		return;
	rig_queue_finish(graph->queue);
	roster_remove(&graph->queue->graphs, &graph->entry);
	graph_destroy(graph);
}

/* @extra bytes follow the uses. */
static struct graph_node *new_node(struct rig_graph *graph, size_t use_count, size_t extra)
{
	struct graph_node *node = calloc(1, sizeof(*node) + use_count * sizeof(struct use) + extra);

	if (!node)
		return NULL;
	node->use_count = use_count;
	for (size_t i = 0; i < use_count; i++)
		node->uses[i].dangling = &graph->dangling;
	return node;
}

static int make_room(struct rig_graph *graph)
{
	size_t room = MAX(2 * graph->room, 16);
	struct graph_node **nodes;

	if (graph->is_built)
		return error_set(-EBUSY, "the graph has been replayed, and takes no more nodes");
	if (graph->node_count == GRAPH_NODES_MAX)
		return error_set(-ENOSPC, "a graph has at most %u nodes", GRAPH_NODES_MAX);
	if (graph->node_count < graph->room)
		return 0;
	nodes = (struct graph_node **)realloc((void *)graph->nodes, room * sizeof(*nodes));
	if (!nodes)
		return error_no_memory();
	graph->nodes = nodes;
	graph->room = room;
	return 0;
}

static int append(struct rig_graph *graph, struct graph_node *node)
{
	int err;

	pthread_mutex_lock(&graph->queue->lock);
	err = device_usable(graph->queue->device) ?: make_room(graph);
	if (!err)
		graph->nodes[graph->node_count++] = node;
	pthread_mutex_unlock(&graph->queue->lock);
	if (err)
		free_node(node);
	return err;
}

static void set_arg(struct graph_node *node, size_t index, const struct rig_arg *value)
{
	struct rig_arg *arg = (struct rig_arg *)&node->launch.args[index];
	uint8_t *place = node->packed + node->kernel->arg_offsets[index];

	kernel_pack_arg(value, place);
	if (value->kind == RIG_ARG_BUFFER)
		use_set(&node->uses[index], &((struct rig_buffer *)value->object)->uses);
	else if (value->kind == RIG_ARG_TEXTURE)
		use_set(&node->uses[index], &((struct rig_texture *)value->object)->uses);
	else if (arg->kind > RIG_ARG_VALUE)
		use_set(&node->uses[index], NULL);
	*arg = value->kind == RIG_ARG_VALUE ? rig_arg_value(place, value->amount) : *value;
}

int rig_graph_add_launch(struct rig_graph *graph, struct rig_kernel *kernel,
			 const struct rig_launch_config *launch)
{
	size_t args_bytes, mask_bytes;
	struct rig_launch_config checked;
	struct graph_node *node;
	uint8_t *extra;
	int err;

	REQUIRE(graph);
	REQUIRE(kernel);
	REQUIRE(launch);
	err = sized_read(&checked, sizeof(checked), launch, "rig_launch_config") ?:
		      kernel_check_launch(graph->queue->device, kernel, &checked);
	if (err)
		return err;
	args_bytes = checked.arg_count * sizeof(*checked.args);
	mask_bytes = checked.units.word_count * sizeof(*checked.units.words);
	node = new_node(graph, checked.arg_count + 1, args_bytes + mask_bytes + kernel->arg_bytes);
	if (!node)
		return error_no_memory();

	extra = (uint8_t *)&node->uses[node->use_count];
	node->kernel = kernel;
	node->launch = checked;
	node->launch.size = sizeof(node->launch);
	node->launch.args = (struct rig_arg *)extra;
	if (mask_bytes)
		node->launch.units.words =
			memcpy(extra + args_bytes, checked.units.words, mask_bytes);
	node->packed = extra + args_bytes + mask_bytes;
	for (size_t i = 0; i < checked.arg_count; i++)
		set_arg(node, i, &checked.args[i]);
	use_set(&node->uses[checked.arg_count], &kernel->program->uses);
	return append(graph, node);
}

int rig_graph_add_copy(struct rig_graph *graph, struct rig_buffer *to, size_t to_offset,
		       const struct rig_buffer *from, size_t from_offset, size_t bytes)
{
	struct graph_node *node;
	int err;

	REQUIRE(graph);
	REQUIRE(to);
	REQUIRE(from);
	err = buffer_check_copy(graph->queue, to, to_offset, from, from_offset, bytes);
	if (err)
		return err;
	if (!staging_can_copy(graph->queue, to) || !staging_can_copy(graph->queue, from))
		return error_set(-EXDEV,
				 "%s reaches that buffer only through the host, so use rig_copy()",
				 graph->queue->device->gpu.info.name);
	node = new_node(graph, 2, 0);
	if (!node)
		return error_no_memory();
	node->to = to;
	node->to_offset = to_offset;
	node->from = from;
	node->from_offset = from_offset;
	node->bytes = bytes;
	use_set(&node->uses[0], &to->uses);
	use_set(&node->uses[1], (struct uses *)&from->uses);
	return append(graph, node);
}

static int refuse_stale(void)
{
	return error_set(-ESTALE,
			 "a buffer, texture or program that the graph uses has been freed");
}

static int check_change(struct rig_graph *graph, const struct rig_graph_change *change)
{
	const struct graph_node *node;

	if (change->node >= graph->node_count)
		return error_set(-EINVAL, "the graph has %zu nodes, so none is number %zu",
				 graph->node_count, change->node);
	node = graph->nodes[change->node];
	if (change->arg >= node->launch.arg_count)
		return error_set(-EINVAL, "node %zu has %zu arguments, so none is number %zu",
				 change->node, node->launch.arg_count, change->arg);
	if (node->uses[node->launch.arg_count].is_dangling)
		return refuse_stale();
	return kernel_check_arg(graph->queue->device, node->kernel, change->arg, &change->value);
}

/* A change may replace an argument whose object has been freed. Each counts once. */
static bool would_dangle(struct rig_graph *graph, const struct rig_graph_change *changes,
			 size_t count)
{
	size_t mended = 0;

	for (size_t i = 0; i < count; i++) {
		struct use *use = &graph->nodes[changes[i].node]->uses[changes[i].arg];

		mended += use->is_dangling && !use->is_counted;
		use->is_counted = true;
	}
	for (size_t i = 0; i < count; i++)
		graph->nodes[changes[i].node]->uses[changes[i].arg].is_counted = false;
	return graph->dangling > mended;
}

static void make_change(struct rig_graph *graph, const struct rig_graph_change *change)
{
	struct graph_node *node = graph->nodes[change->node];
	uint32_t from = node->kernel->arg_offsets[change->arg];
	uint32_t to = from + node->kernel->arg_sizes[change->arg];

	set_arg(node, change->arg, &change->value);
	if (!graph->is_built || from == to)
		return;
	if (!node->changed_to) {
		node->changed_from = from;
		node->next_changed = graph->first_changed;
		graph->first_changed = node;
	}
	node->changed_from = MIN(node->changed_from, from);
	node->changed_to = MAX(node->changed_to, to);
}

static int submit_each(struct rig_graph *graph)
{
	const struct device_ops *ops = graph->queue->device->ops;
	int err = 0;

	for (size_t i = 0; i < graph->node_count && !err; i++) {
		struct graph_node *node = graph->nodes[i];

		if (node->kernel)
			err = ops->launch(graph->queue, node->kernel, &node->launch);
		else if (node->bytes)
			err = ops->copy(graph->queue, node->to, node->to_offset, node->from,
					node->from_offset, node->bytes);
	}
	return err;
}

static int submit(struct rig_graph *graph)
{
	const struct device_ops *ops = graph->queue->device->ops;
	int err = !graph->is_built && has_commands(graph) ? ops->graph_build(graph) : 0;

	if (err)
		return err;
	graph->is_built = true;
	err = has_commands(graph) ? ops->graph_replay(graph) : submit_each(graph);
	for (; !err && graph->first_changed;
	     graph->first_changed = graph->first_changed->next_changed)
		graph->first_changed->changed_to = 0;
	return err;
}

int rig_graph_replay(struct rig_graph *graph, const struct rig_graph_change *changes, size_t count,
		     struct rig_point *done)
{
	int err;

	REQUIRE(graph);
	if (count)
		REQUIRE(changes);
	err = queue_begin(graph->queue);
	if (err)
		return err;
	for (size_t i = 0; i < count && !err; i++)
		err = check_change(graph, &changes[i]);
	if (!err && graph->dangling && would_dangle(graph, changes, count))
		err = refuse_stale();
	for (size_t i = 0; i < count && !err; i++)
		make_change(graph, &changes[i]);
	return queue_end(graph->queue, err ?: submit(graph), done);
}
