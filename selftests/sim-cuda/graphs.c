// SPDX-License-Identifier: MIT
/* Graphs: what an instance keeps, what orders its nodes, and what it refuses. */
#include <kselftest_harness.h>

#include "bench.h"

FIXTURE(graph)
{
	CUgraph graph;
	CUstream stream;
	uint32_t *words;
};

FIXTURE_SETUP(graph)
{
	allow_complaints();
	start(TWO_CARDS);
	load(KERNELS "programs.fatbin");
	self->stream = new_stream(0);
	self->words = pinned(16);
	OK(cuGraphCreate(&self->graph, 0));
}

FIXTURE_TEARDOWN(graph)
{
	EXPECT_FALSE(complained(""));
}

#define STORE(to, value)                                                                        \
	&(CUDA_KERNEL_NODE_PARAMS_v1){ kernel("store"),                                         \
				       1,                                                       \
				       1,                                                       \
				       1,                                                       \
				       1,                                                       \
				       1,                                                       \
				       1,                                                       \
				       0,                                                       \
				       (void *[]){ &(uint32_t *){ to }, &(uint32_t){ value } }, \
				       NULL }

static CUDA_MEMCPY3D word_copy(uint32_t *to, const uint32_t *from)
{
	return (CUDA_MEMCPY3D){ .srcMemoryType = CU_MEMORYTYPE_HOST,
				.srcHost = from,
				.dstMemoryType = CU_MEMORYTYPE_UNIFIED,
				.dstDevice = (uintptr_t)to,
				.WidthInBytes = sizeof(*to),
				.Height = 1,
				.Depth = 1 };
}

static CUcontext current(void)
{
	CUcontext context;

	OK(cuCtxGetCurrent(&context));
	return context;
}

TEST_F(graph, only_an_edge_orders_two_nodes)
{
	CUDA_MEMCPY3D ordered = word_copy(&self->words[1], self->words);
	CUDA_MEMCPY3D unordered = word_copy(&self->words[2], self->words);
	CUgraphNode first, node;
	CUgraphExec exec;

	OK(cuGraphAddKernelNode(&first, self->graph, NULL, 0, STORE(self->words, 7)));
	OK(cuGraphAddMemcpyNode(&node, self->graph, &first, 1, &ordered, current()));
	OK(cuGraphAddMemcpyNode(&node, self->graph, NULL, 0, &unordered, current()));
	OK(cuGraphInstantiate_v2(&exec, self->graph, NULL, NULL, 0));
	OK(cuGraphDestroy(self->graph));
	OK(cuGraphLaunch(exec, self->stream));
	OK(cuGraphExecDestroy(exec));
	OK(cuStreamSynchronize(self->stream));
	EXPECT_EQ(7, self->words[1]);
	EXPECT_EQ(0, self->words[2]);
}

TEST_F(graph, a_change_reaches_only_later_launches)
{
	CUDA_MEMCPY3D copy = word_copy(&self->words[1], self->words);
	volatile uint32_t *gate = block(self->stream);
	CUgraphNode first, second;
	CUgraphExec exec;

	OK(cuGraphAddKernelNode(&first, self->graph, NULL, 0, STORE(self->words, 7)));
	OK(cuGraphAddMemcpyNode(&second, self->graph, &first, 1, &copy, current()));
	OK(cuGraphInstantiateWithFlags(&exec, self->graph, 0));
	OK(cuGraphLaunch(exec, self->stream));
	copy = word_copy(&self->words[2], self->words);
	OK(cuGraphExecKernelNodeSetParams(exec, first, STORE(self->words, 8)));
	OK(cuGraphExecMemcpyNodeSetParams(exec, second, &copy, current()));
	OK(cuGraphLaunch(exec, new_stream(0)));
	release_later(gate);
	OK(cuCtxSynchronize());
	EXPECT_EQ(7, self->words[1]);
	EXPECT_EQ(8, self->words[2]);
}

TEST_F(graph, an_instance_needs_its_nodes_to_change_and_its_module_to_run)
{
	CUgraphNode node, later;
	CUgraphExec exec;

	OK(cuGraphAddKernelNode(&node, self->graph, NULL, 0, STORE(self->words, 7)));
	OK(cuGraphInstantiateWithFlags(&exec, self->graph, 0));
	OK(cuGraphAddKernelNode(&later, self->graph, NULL, 0, STORE(self->words, 7)));
	EXPECT_EQ(CUDA_ERROR_INVALID_VALUE,
		  cuGraphExecKernelNodeSetParams(exec, later, STORE(self->words, 8)));
	OK(cuGraphDestroy(self->graph));
	EXPECT_NE(CUDA_SUCCESS, cuGraphExecKernelNodeSetParams(exec, node, STORE(self->words, 8)));
	EXPECT_TRUE(complained("graph node"));
	OK(cuModuleUnload(module));
	EXPECT_NE(CUDA_SUCCESS, cuGraphLaunch(exec, self->stream));
	EXPECT_TRUE(complained("after it was destroyed"));
}

TEST_HARNESS_MAIN
