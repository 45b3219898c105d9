/* SPDX-License-Identifier: MIT */
/*
 * The types and entry points of CUDA's driver interface, from cuda.h, in a form that a test checks
 * against it. CUDA's enums are unsigned int here.
 */
#ifndef RIG_CUDA_INTERFACE_H
#define RIG_CUDA_INTERFACE_H

#include <stddef.h>

typedef unsigned int cu_result;
typedef int cu_device;
typedef unsigned long long cu_address;
typedef unsigned long long cu_texture;
typedef struct CUctx_st *cu_context;
typedef struct CUmod_st *cu_module;
typedef struct CUfunc_st *cu_function;
typedef struct CUstream_st *cu_stream;
typedef struct CUevent_st *cu_event;
typedef struct CUlinkState_st *cu_link;
typedef struct CUgraph_st *cu_graph;
typedef struct CUgraphNode_st *cu_graph_node;
typedef struct CUgraphExec_st *cu_graph_exec;

struct CUDA_RESOURCE_VIEW_DESC_st;

struct cu_uuid {
	unsigned char bytes[16];
};

struct cu_resource_desc {
	unsigned int type;
	union {
		struct {
			cu_address address;
			unsigned int format, channels;
			size_t bytes_or_width; /* of linear memory, of pitched memory */
			size_t height, pitch;
		};
		int reserved[32];
	};
	unsigned int flags;
};

struct cu_texture_desc {
	unsigned int address_mode[3];
	unsigned int filter_mode;
	unsigned int flags;
	unsigned int unused[21];
};

struct cu_kernel_node {
	cu_function function;
	unsigned int grid[3], block[3];
	unsigned int shared_bytes;
	void **args, **extra;
};

struct cu_copy_end {
	size_t origin[4];
	unsigned int type;
	void *host;
	cu_address address;
	void *array, *reserved;
	size_t pitch, height;
};

struct cu_copy {
	struct cu_copy_end from, to;
	size_t bytes, height, depth;
};

/* Each is a name, the suffix of the symbol that has this signature, and the parameters. */
/* clang-format off */
#define CUDA_ENTRY_POINTS(X) \
	X(cuDriverGetVersion, , (int *)) \
	X(cuInit, , (unsigned int)) \
	X(cuGetErrorName, , (cu_result, const char **)) \
	X(cuGetErrorString, , (cu_result, const char **)) \
	X(cuDeviceGetCount, , (int *)) \
	X(cuDeviceGet, , (cu_device *, int)) \
	X(cuDeviceGetName, , (char *, int, cu_device)) \
	X(cuDeviceGetUuid, _v2, (struct cu_uuid *, cu_device)) \
	X(cuDeviceGetPCIBusId, , (char *, int, cu_device)) \
	X(cuDeviceGetAttribute, , (int *, unsigned int, cu_device)) \
	X(cuDeviceTotalMem, _v2, (size_t *, cu_device)) \
	X(cuDeviceCanAccessPeer, , (int *, cu_device, cu_device)) \
	X(cuDevicePrimaryCtxRetain, , (cu_context *, cu_device)) \
	X(cuDevicePrimaryCtxRelease, _v2, (cu_device)) \
	X(cuCtxCreate, _v2, (cu_context *, unsigned int, cu_device)) \
	X(cuCtxDestroy, _v2, (cu_context)) \
	X(cuCtxGetCurrent, , (cu_context *)) \
	X(cuCtxPushCurrent, _v2, (cu_context)) \
	X(cuCtxPopCurrent, _v2, (cu_context *)) \
	X(cuCtxEnablePeerAccess, , (cu_context, unsigned int)) \
	X(cuCtxGetStreamPriorityRange, , (int *, int *)) \
	X(cuThreadExchangeStreamCaptureMode, , (unsigned int *)) \
	X(cuLinkCreate, _v2, (unsigned int, unsigned int *, void **, cu_link *)) \
	X(cuLinkAddData, _v2, (cu_link, unsigned int, void *, size_t, const char *, unsigned int, \
			       unsigned int *, void **)) \
	X(cuLinkComplete, , (cu_link, void **, size_t *)) \
	X(cuLinkDestroy, , (cu_link)) \
	X(cuModuleLoadDataEx, , (cu_module *, const void *, unsigned int, unsigned int *, void **)) \
	X(cuModuleUnload, , (cu_module)) \
	X(cuModuleGetFunction, , (cu_function *, cu_module, const char *)) \
	X(cuModuleGetGlobal, _v2, (cu_address *, size_t *, cu_module, const char *)) \
	X(cuFuncGetAttribute, , (int *, unsigned int, cu_function)) \
	X(cuFuncSetAttribute, , (cu_function, unsigned int, int)) \
	X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , (int *, cu_function, int, size_t)) \
	X(cuMemGetInfo, _v2, (size_t *, size_t *)) \
	X(cuMemAlloc, _v2, (cu_address *, size_t)) \
	X(cuMemAllocManaged, , (cu_address *, size_t, unsigned int)) \
	X(cuMemFree, _v2, (cu_address)) \
	X(cuMemHostAlloc, , (void **, size_t, unsigned int)) \
	X(cuMemFreeHost, , (void *)) \
	X(cuMemHostRegister, _v2, (void *, size_t, unsigned int)) \
	X(cuMemHostUnregister, , (void *)) \
	X(cuMemHostGetDevicePointer, _v2, (cu_address *, void *, unsigned int)) \
	X(cuPointerGetAttribute, , (void *, unsigned int, cu_address)) \
	X(cuMemAdvise, , (cu_address, size_t, unsigned int, cu_device)) \
	X(cuMemPrefetchAsync, , (cu_address, size_t, cu_device, cu_stream)) \
	X(cuMemcpyAsync, , (cu_address, cu_address, size_t, cu_stream)) \
	X(cuMemcpyPeerAsync, , (cu_address, cu_context, cu_address, cu_context, size_t, cu_stream)) \
	X(cuMemsetD8Async, , (cu_address, unsigned char, size_t, cu_stream)) \
	X(cuMemsetD16Async, , (cu_address, unsigned short, size_t, cu_stream)) \
	X(cuMemsetD32Async, , (cu_address, unsigned int, size_t, cu_stream)) \
	X(cuTexObjectCreate, , (cu_texture *, const struct cu_resource_desc *, \
				const struct cu_texture_desc *, \
				const struct CUDA_RESOURCE_VIEW_DESC_st *)) \
	X(cuTexObjectDestroy, , (cu_texture)) \
	X(cuStreamCreateWithPriority, , (cu_stream *, unsigned int, int)) \
	X(cuStreamDestroy, _v2, (cu_stream)) \
	X(cuStreamQuery, , (cu_stream)) \
	X(cuStreamWaitEvent, , (cu_stream, cu_event, unsigned int)) \
	X(cuEventCreate, , (cu_event *, unsigned int)) \
	X(cuEventDestroy, _v2, (cu_event)) \
	X(cuEventRecord, , (cu_event, cu_stream)) \
	X(cuEventQuery, , (cu_event)) \
	X(cuEventElapsedTime, , (float *, cu_event, cu_event)) \
	X(cuGraphCreate, , (cu_graph *, unsigned int)) \
	X(cuGraphDestroy, , (cu_graph)) \
	X(cuGraphAddKernelNode, , (cu_graph_node *, cu_graph, const cu_graph_node *, size_t, \
				   const struct cu_kernel_node *)) \
	X(cuGraphAddMemcpyNode, , (cu_graph_node *, cu_graph, const cu_graph_node *, size_t, \
				   const struct cu_copy *, cu_context)) \
	X(cuGraphInstantiateWithFlags, , (cu_graph_exec *, cu_graph, unsigned long long)) \
	X(cuGraphExecKernelNodeSetParams, , (cu_graph_exec, cu_graph_node, \
					     const struct cu_kernel_node *)) \
	X(cuGraphLaunch, , (cu_graph_exec, cu_stream)) \
	X(cuGraphExecDestroy, , (cu_graph_exec)) \
	X(cuLaunchKernel, , (cu_function, unsigned int, unsigned int, unsigned int, unsigned int, \
			     unsigned int, unsigned int, unsigned int, cu_stream, void **, void **))
/* clang-format on */

#endif
