// SPDX-License-Identifier: MIT
/*
 * A graph is a chain of CUDA's nodes. Changing one leaves the launches already made as they were.
 */
#include <stdlib.h>

#include "core/graph.h"
#include "cuda/internal.h"

struct cuda_graph {
	cu_graph chain; /* its nodes name those of @executable */
	cu_graph_exec executable;
};

/* @params points into the rest. */
struct kernel_node {
	struct cu_kernel_node params;
	size_t arg_bytes;
	void *extra[CUDA_EXTRA_COUNT];
};

static void describe_launch(const struct graph_node *node, struct kernel_node *described)
{
	const struct cuda_kernel *prepared = node->kernel->priv;
	const struct rig_launch_config *launch = &node->launch;

	described->arg_bytes = node->kernel->arg_bytes;
	described->params = (struct cu_kernel_node){
		.function = prepared->function,
		.grid = { launch->grid[0], launch->grid[1], launch->grid[2] },
		.block = { launch->block[0], launch->block[1], launch->block[2] },
		.shared_bytes = launch->shared_bytes,
		.extra = cuda_pass_args(described->extra, node->packed, &described->arg_bytes),
	};
}

/* *@last is NULL before the first node. */
static int add_launch(cu_graph chain, const struct graph_node *node, cu_graph_node *last)
{
	cu_graph_node before = *last;
	struct kernel_node described;

	describe_launch(node, &described);
	return cuda_allow_shared_bytes(node->kernel, node->launch.shared_bytes) ?:
		       CU(cuGraphAddKernelNode, last, chain, before ? &before : NULL, !!before,
			  &described.params);
}

static int add_copy(cu_graph chain, cu_context context, const struct graph_node *node,
		    cu_graph_node *last)
{
	cu_graph_node before = *last;
	const struct cu_copy copy = {
		.from = { .type = CU_MEMORYTYPE_UNIFIED,
			  .address = cuda_copy_address(node->from, node->from_offset) },
		.to = { .type = CU_MEMORYTYPE_UNIFIED,
			.address = cuda_copy_address(node->to, node->to_offset) },
		.bytes = node->bytes,
		.height = 1,
		.depth = 1,
	};

	return CU(cuGraphAddMemcpyNode, last, chain, before ? &before : NULL, !!before, &copy,
		  context);
}

static int build(struct rig_graph *graph, struct cuda_graph *built)
{
	cu_context context = cuda_device_of(graph->queue->device)->context;
	cu_graph_node last = NULL;
	int err = CU(cuGraphCreate, &built->chain, 0);

	if (err)
		return err;
	for (size_t i = 0; i < graph->node_count && !err; i++) {
		struct graph_node *node = graph->nodes[i];

		if (node->kernel)
			err = add_launch(built->chain, node, &last);
		else if (node->bytes)
			err = add_copy(built->chain, context, node, &last);
		if (err)
			error_format_prefix("node %zu", i);
		node->place = (uintptr_t)last;
	}
	if (!err)
		err = CU(cuGraphInstantiateWithFlags, &built->executable, built->chain, 0);
	if (err)
		cuda.cuGraphDestroy(built->chain);
	return err;
}

int cuda_graph_build(struct rig_graph *graph)
{
	struct cuda_graph *built = calloc(1, sizeof(*built));
	int err = built ? IN_CONTEXT(graph->queue->device, build(graph, built)) : error_no_memory();

	if (err)
		free(built);
	else
		graph->priv = built;
	return err;
}

static int replay(const struct rig_graph *graph)
{
	const struct cuda_graph *built = graph->priv;
	int err = 0;

	for (struct graph_node *node = graph->first_changed; node && !err;
	     node = node->next_changed) {
		struct kernel_node described;

		describe_launch(node, &described);
		err = CU(cuGraphExecKernelNodeSetParams, built->executable,
			 (cu_graph_node)(uintptr_t)node->place, &described.params);
	}
	return err ?: CU(cuGraphLaunch, built->executable, cuda_stream_of(graph->queue));
}

int cuda_graph_replay(struct rig_graph *graph)
{
	return IN_CONTEXT(graph->queue->device, replay(graph));
}

void cuda_graph_free(struct rig_graph *graph)
{
	struct cuda_graph *built = graph->priv;
	struct cuda_caller caller;

	if (cuda_enter_to_free(graph->queue->device, &caller)) {
		cuda.cuGraphExecDestroy(built->executable);
		cuda.cuGraphDestroy(built->chain);
		cuda_leave(caller);
	}
	free(built);
}
