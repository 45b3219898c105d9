// SPDX-License-Identifier: MIT
/*
 * Graphs of kernels and linear copies. A launch puts the nodes in its stream one by one. Those that
 * no edge orders go last first, which shows a missing edge.
 */
#include "cuda/driver.h"

/* A copy unless it has a kernel. */
struct step {
	struct kernel_call *kernel;
	uint64_t to, from, size;
	size_t index, depth; /* the longest chain of nodes before it */
};

struct node {
	struct object object;
	struct graph *graph;
	struct step step;
	SLIST_ENTRY(node) link;
};

struct graph {
	struct object object;
	SLIST_HEAD(, node) nodes;
	size_t count;
};

struct exec {
	struct object object;
	uint64_t graph;
	struct work *last; /* of its latest launch, which the next waits for */
	size_t count;
	struct step *steps, **order;
};

static void release_graph(struct object *object)
{
	struct graph *graph = (struct graph *)object;

	while (!SLIST_EMPTY(&graph->nodes)) {
		struct node *node = SLIST_FIRST(&graph->nodes);

		SLIST_REMOVE_HEAD(&graph->nodes, link);
		object_destroy(&node->object);
		free(node->step.kernel);
		free(node);
	}
	free(graph);
}

CUresult cuGraphCreate(CUgraph *handle, unsigned int flags)
{
	struct graph *graph;

	ENTER();
	REQUIRE(handle && !flags);
	graph = allocate(sizeof(*graph));
	object_add(&graph->object, GRAPH, NULL, release_graph);
	*handle = as_pointer(graph->object.handle);
	return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph handle)
{
	struct graph *graph;

	ENTER();
	FIND(graph, GRAPH, handle);
	object_destroy(&graph->object);
	return CUDA_SUCCESS;
}

static CUresult place_step(const struct graph *graph, const CUgraphNode *after, size_t count,
			   struct step *step)
{
	REQUIRE(after || !count);
	for (size_t i = 0; i < count; i++) {
		const struct node *other;

		FIND(other, GRAPH_NODE, after[i]);
		REQUIRE(other->graph == graph);
		for (size_t earlier = 0; earlier < i; earlier++)
			REQUIRE(after[earlier] != after[i]);
		step->depth = MAX(step->depth, other->step.depth + 1);
	}
	step->index = graph->count;
	return CUDA_SUCCESS;
}

static CUgraphNode add_node(struct graph *graph, const struct step *step)
{
	struct node *node = allocate(sizeof(*node));

	node->object.internal = true;
	node->graph = graph;
	node->step = *step;
	object_add(&node->object, GRAPH_NODE, NULL, NULL);
	SLIST_INSERT_HEAD(&graph->nodes, node, link);
	graph->count++;
	return as_pointer(node->object.handle);
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph handle, const CUgraphNode *after,
			      size_t count, const CUDA_KERNEL_NODE_PARAMS_v1 *kernel)
{
	struct step step = { 0 };
	struct graph *graph;

	ENTER_CURRENT();
	FIND(graph, GRAPH, handle);
	REQUIRE(node && kernel);
	TRY(place_step(graph, after, count, &step));
	TRY(record_kernel(&call, kernel, &step.kernel));
	*node = add_node(graph, &step);
	return CUDA_SUCCESS;
}

static CUresult find_operand(CUmemorytype type, const void *host, CUdeviceptr device, size_t offset,
			     uint64_t *address)
{
	const struct memory *memory;

	REQUIRE(type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_DEVICE ||
		type == CU_MEMORYTYPE_UNIFIED);
	*address = (type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device) + offset;
	memory = memory_find(*address, 1);
	REQUIRE(!memory || type != CU_MEMORYTYPE_HOST || !is_on_device(memory));
	return CUDA_SUCCESS;
}

static CUresult record_copy(const CUDA_MEMCPY3D *copy, CUcontext context, struct step *step)
{
	if (!object_find(CONTEXT, (uintptr_t)context))
		return CUDA_ERROR_INVALID_CONTEXT;
	REQUIRE(copy && copy->WidthInBytes && copy->Height && copy->Depth);
	REQUIRE(!copy->srcLOD && !copy->dstLOD && !copy->reserved0 && !copy->reserved1);
	if (copy->Height > 1 || copy->Depth > 1 || copy->srcY || copy->srcZ || copy->dstY ||
	    copy->dstZ)
		return complain(CUDA_ERROR_INVALID_VALUE, "only linear copies are simulated");
	TRY(find_operand(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstXInBytes,
			 &step->to));
	TRY(find_operand(copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcXInBytes,
			 &step->from));
	step->size = copy->WidthInBytes;
	return submit_graph_copy(step->to, step->from, step->size, NULL);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph handle, const CUgraphNode *after,
			      size_t count, const CUDA_MEMCPY3D *copy, CUcontext context)
{
	struct step step = { 0 };
	struct graph *graph;

	ENTER();
	FIND(graph, GRAPH, handle);
	REQUIRE(node);
	TRY(place_step(graph, after, count, &step));
	TRY(record_copy(copy, context, &step));
	*node = add_node(graph, &step);
	return CUDA_SUCCESS;
}

/* Its launches still run. */
static void release_exec(struct object *object)
{
	struct exec *exec = (struct exec *)object;

	for (size_t i = 0; i < exec->count; i++)
		free(exec->steps[i].kernel);
	work_drop(exec->last);
	free(exec->steps);
	free(exec->order);
	free(exec);
}

static int by_depth(const void *left, const void *right)
{
	const struct step *a = *(struct step *const *)left, *b = *(struct step *const *)right;

	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	return (a->index < b->index) - (a->index > b->index);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *made, CUgraph handle, unsigned long long flags)
{
	const struct graph *graph;
	const struct node *node;
	struct exec *exec;

	ENTER_CURRENT();
	FIND(graph, GRAPH, handle);
	REQUIRE(made);
	if (flags)
		return complain(CUDA_ERROR_NOT_SUPPORTED, "a graph's flags are not simulated");
	exec = allocate(sizeof(*exec));
	exec->graph = graph->object.handle;
	exec->count = graph->count;
	exec->steps = allocate((exec->count + 1) * sizeof(struct step));
	exec->order = allocate((exec->count + 1) * sizeof(struct step *));
	SLIST_FOREACH(node, &graph->nodes, link)
	{
		struct step *step = exec->order[node->step.index] = &exec->steps[node->step.index];

		*step = node->step;
		if (step->kernel)
			step->kernel =
				duplicate(step->kernel, sizeof(*step->kernel) + step->kernel->size);
	}
	qsort(exec->order, exec->count, sizeof(struct step *), by_depth);
	object_add(&exec->object, GRAPH_EXEC, call.context, release_exec);
	*made = as_pointer(exec->object.handle);
	return CUDA_SUCCESS;
}

CUresult cuGraphInstantiate_v2(CUgraphExec *made, CUgraph handle, CUgraphNode *failed, char *log,
			       size_t size)
{
	if (failed)
		*failed = NULL;
	if (log && size)
		*log = '\0';
	return cuGraphInstantiateWithFlags(made, handle, 0);
}

CUresult cuGraphInstantiate(CUgraphExec *made, CUgraph handle, CUgraphNode *failed, char *log,
			    size_t size)
{
	return cuGraphInstantiate_v2(made, handle, failed, log, size);
}

CUresult cuGraphExecDestroy(CUgraphExec handle)
{
	struct exec *exec;

	ENTER();
	FIND(exec, GRAPH_EXEC, handle);
	object_destroy(&exec->object);
	return CUDA_SUCCESS;
}

/* The node's graph must still exist. */
static CUresult find_step(CUgraphExec exec_handle, CUgraphNode node_handle, struct step **step)
{
	const struct node *node;
	struct exec *exec;

	FIND(exec, GRAPH_EXEC, exec_handle);
	FIND(node, GRAPH_NODE, node_handle);
	REQUIRE(node->graph->object.handle == exec->graph && node->step.index < exec->count);
	*step = &exec->steps[node->step.index];
	return CUDA_SUCCESS;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
					const CUDA_KERNEL_NODE_PARAMS_v1 *kernel)
{
	struct kernel_call *recorded;
	struct step *step;

	ENTER_CURRENT();
	TRY(find_step(exec, node, &step));
	REQUIRE(kernel && step->kernel);
	TRY(record_kernel(&call, kernel, &recorded));
	free(step->kernel);
	step->kernel = recorded;
	return CUDA_SUCCESS;
}

static bool is_mapped_alike(uint64_t address, uint64_t other)
{
	const struct memory *a = memory_find(address, 1), *b = memory_find(other, 1);

	return !a || (a->object.context == b->object.context && is_on_host(a) == is_on_host(b));
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node,
					const CUDA_MEMCPY3D *copy, CUcontext context)
{
	struct step *step, changed;

	ENTER();
	TRY(find_step(exec, node, &step));
	REQUIRE(!step->kernel);
	changed = *step;
	TRY(record_copy(copy, context, &changed));
	REQUIRE(is_mapped_alike(step->to, changed.to) && is_mapped_alike(step->from, changed.from));
	*step = changed;
	return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream queue)
{
	struct stream *stream;
	struct work *start;
	struct exec *exec;

	ENTER_CURRENT();
	FIND(exec, GRAPH_EXEC, handle);
	TRY(find_stream(&call, queue, &stream));
	start = allocate(sizeof(*start));
	work_await(start, exec->last);
	submit(stream, start);
	for (size_t i = 0; i < exec->count; i++) {
		const struct step *step = exec->order[i];

		TRY(step->kernel ? submit_kernel(&call, step->kernel, stream) :
				   submit_graph_copy(step->to, step->from, step->size, stream));
	}
	work_drop(exec->last);
	exec->last = work_hold(stream->last);
	return CUDA_SUCCESS;
}
