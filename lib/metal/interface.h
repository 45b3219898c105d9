/* SPDX-License-Identifier: MIT */
/*
 * All that rig uses of Metal and Foundation, after Metal/MTL*.hpp and Foundation/NS*.hpp of Apple's
 * metal-cpp 354. Both kinds of Mac have 64-bit NSInteger and NSUInteger.
 */
#ifndef RIG_METAL_INTERFACE_H
#define RIG_METAL_INTERFACE_H

#include <stdint.h>

typedef struct objc_object *id;
typedef struct objc_selector *objc_sel;
/* BOOL is this on x86-64 and a bool on arm64. Either way, only a result's low byte is defined. */
typedef signed char objc_bool;

struct mtl_size {
	uint64_t width, height, depth;
};

struct ns_range {
	uint64_t location, length;
};

/* clang-format off */
#define METAL_CONSTANTS(X) \
	X(NSUTF8StringEncoding, 4) \
	X(MTLGPUFamilyApple7, 1007) \
	X(MTLGPUFamilyMetal3, 5001) \
	X(MTLResourceStorageModeShared, 0) \
	X(MTLResourceStorageModePrivate, 32) \
	X(MTLResourceHazardTrackingModeUntracked, 256) \
	X(MTLFunctionTypeKernel, 3) \
	X(MTLPipelineOptionArgumentInfo, 1) \
	X(MTLPipelineOptionBufferTypeInfo, 2) \
	X(MTLBindingTypeBuffer, 0) \
	X(MTLBindingTypeThreadgroupMemory, 1) \
	X(MTLBindingAccessReadOnly, 0) \
	X(MTLCommandBufferStatusCompleted, 4) \
	X(MTLCommandBufferStatusError, 5) \
	X(MTLCommandBufferErrorTimeout, 2) \
	X(MTLCommandBufferErrorPageFault, 3) \
	X(MTLCommandBufferErrorAccessRevoked, 4) \
	X(MTLCommandBufferErrorOutOfMemory, 8) \
	X(MTLCommandBufferErrorDeviceRemoved, 11) \
	X(MTLCommandBufferErrorStackOverflow, 12)

/*
 * X(class, selector, function, result, arguments...). The caller owns what alloc, init, retain and
 * any selector that starts with "new" give. Other objects last until the pool is drained.
 */
#define METAL_METHODS(X) \
	X(NSObject, "alloc", ns_alloc, id) \
	X(NSObject, "init", ns_init, id) \
	X(NSObject, "retain", ns_retain, id) \
	X(NSObject, "release", ns_release, void) \
	X(NSObject, "respondsToSelector:", ns_responds, objc_bool, objc_sel) \
	X(NSString, "stringWithCString:encoding:", ns_string, id, const char *, uint64_t) \
	X(NSString, "UTF8String", ns_utf8, const char *) \
	X(NSArray, "count", ns_array_count, uint64_t) \
	X(NSArray, "objectAtIndex:", ns_array_at, id, uint64_t) \
	X(NSDictionary, "count", ns_dictionary_count, uint64_t) \
	X(NSError, "code", ns_error_code, int64_t) \
	X(NSError, "localizedDescription", ns_error_description, id) \
	X(MTLDevice, "name", mtl_device_name, id) \
	X(MTLDevice, "registryID", mtl_registry_id, uint64_t) \
	X(MTLDevice, "architecture", mtl_architecture, id) \
	X(MTLDevice, "supportsFamily:", mtl_supports_family, objc_bool, int64_t) \
	X(MTLDevice, "hasUnifiedMemory", mtl_has_unified_memory, objc_bool) \
	X(MTLDevice, "recommendedMaxWorkingSetSize", mtl_working_set, uint64_t) \
	X(MTLDevice, "currentAllocatedSize", mtl_allocated, uint64_t) \
	X(MTLDevice, "maxBufferLength", mtl_max_buffer, uint64_t) \
	X(MTLDevice, "maxThreadsPerThreadgroup", mtl_max_block, struct mtl_size) \
	X(MTLDevice, "maxThreadgroupMemoryLength", mtl_max_shared, uint64_t) \
	X(MTLDevice, "newBufferWithLength:options:", mtl_new_buffer, id, uint64_t, uint64_t) \
	X(MTLDevice, "newBufferWithBytesNoCopy:length:options:deallocator:", \
	  mtl_wrap_memory, id, void *, uint64_t, uint64_t, void *) \
	X(MTLDevice, "newCommandQueueWithMaxCommandBufferCount:", mtl_new_queue, id, uint64_t) \
	X(MTLDevice, "newSharedEvent", mtl_new_shared_event, id) \
	X(MTLDevice, "newFence", mtl_new_fence, id) \
	X(MTLDevice, "newLibraryWithSource:options:error:", mtl_compile, id, id, id, id *) \
	X(MTLDevice, "newLibraryWithData:error:", mtl_load, id, id, id *) \
	X(MTLDevice, "newComputePipelineStateWithFunction:options:reflection:error:", \
	  mtl_new_pipeline, id, id, uint64_t, id *, id *) \
	X(MTLArchitecture, "name", mtl_architecture_name, id) \
	X(MTLBuffer, "contents", mtl_contents, void *) \
	X(MTLBuffer, "gpuAddress", mtl_gpu_address, uint64_t) \
	X(MTLCompileOptions, "setFastMathEnabled:", mtl_set_fast_math, void, objc_bool) \
	X(MTLLibrary, "functionNames", mtl_function_names, id) \
	X(MTLLibrary, "newFunctionWithName:", mtl_new_function, id, id) \
	X(MTLFunction, "functionType", mtl_function_type, uint64_t) \
	X(MTLFunction, "functionConstantsDictionary", mtl_function_constants, id) \
	X(MTLComputePipelineState, "maxTotalThreadsPerThreadgroup", mtl_max_threads, uint64_t) \
	X(MTLComputePipelineState, "threadExecutionWidth", mtl_execution_width, uint64_t) \
	X(MTLComputePipelineState, "staticThreadgroupMemoryLength", mtl_static_shared, uint64_t) \
	X(MTLComputePipelineReflection, "bindings", mtl_bindings, id) \
	X(MTLBinding, "name", mtl_binding_name, id) \
	X(MTLBinding, "type", mtl_binding_type, int64_t) \
	X(MTLBinding, "index", mtl_binding_index, uint64_t) \
	X(MTLBinding, "access", mtl_binding_access, uint64_t) \
	X(MTLBufferBinding, "bufferAlignment", mtl_binding_alignment, uint64_t) \
	X(MTLBufferBinding, "bufferDataSize", mtl_binding_bytes, uint64_t) \
	X(MTLThreadgroupBinding, "threadgroupMemoryDataSize", mtl_binding_shared_bytes, uint64_t) \
	X(MTLCommandQueue, "commandBuffer", mtl_command_buffer, id) \
	X(MTLCommandBuffer, "computeCommandEncoder", mtl_compute_encoder, id) \
	X(MTLCommandBuffer, "blitCommandEncoder", mtl_blit_encoder, id) \
	X(MTLCommandBuffer, "encodeWaitForEvent:value:", mtl_encode_wait, void, id, uint64_t) \
	X(MTLCommandBuffer, "encodeSignalEvent:value:", mtl_encode_signal, void, id, uint64_t) \
	X(MTLCommandBuffer, "commit", mtl_commit, void) \
	X(MTLCommandBuffer, "status", mtl_status, uint64_t) \
	X(MTLCommandBuffer, "error", mtl_error, id) \
	X(MTLCommandBuffer, "GPUEndTime", mtl_gpu_end_time, double) \
	X(MTLCommandEncoder, "endEncoding", mtl_end_encoding, void) \
	X(MTLComputeCommandEncoder, "waitForFence:", mtl_compute_wait, void, id) \
	X(MTLComputeCommandEncoder, "updateFence:", mtl_compute_update, void, id) \
	X(MTLComputeCommandEncoder, "setComputePipelineState:", mtl_set_pipeline, void, id) \
	X(MTLComputeCommandEncoder, "setBuffer:offset:atIndex:", \
	  mtl_set_buffer, void, id, uint64_t, uint64_t) \
	X(MTLComputeCommandEncoder, "setBytes:length:atIndex:", \
	  mtl_set_bytes, void, const void *, uint64_t, uint64_t) \
	X(MTLComputeCommandEncoder, "setThreadgroupMemoryLength:atIndex:", \
	  mtl_set_shared, void, uint64_t, uint64_t) \
	X(MTLComputeCommandEncoder, "dispatchThreadgroups:threadsPerThreadgroup:", \
	  mtl_dispatch, void, struct mtl_size, struct mtl_size) \
	X(MTLBlitCommandEncoder, "waitForFence:", mtl_blit_wait, void, id) \
	X(MTLBlitCommandEncoder, "updateFence:", mtl_blit_update, void, id) \
	X(MTLBlitCommandEncoder, "fillBuffer:range:value:", \
	  mtl_fill, void, id, struct ns_range, uint8_t) \
	X(MTLBlitCommandEncoder, "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", \
	  mtl_copy, void, id, uint64_t, id, uint64_t, uint64_t)

/* Applies F(type, name) to each of at most five types. */
#define EACH_ARGUMENT(F, ...) \
	EACH_PICK(, ##__VA_ARGS__, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, EACH_0)(F, ##__VA_ARGS__)
#define EACH_PICK(none, a, b, c, d, e, picked, ...) picked
#define EACH_0(F)
#define EACH_1(F, A) F(A, a)
#define EACH_2(F, A, B) EACH_1(F, A) F(B, b)
#define EACH_3(F, A, B, C) EACH_2(F, A, B) F(C, c)
#define EACH_4(F, A, B, C, D) EACH_3(F, A, B, C) F(D, d)
#define EACH_5(F, A, B, C, D, E) EACH_4(F, A, B, C, D) F(E, e)
/* clang-format on */

#define DEFINE_CONSTANT(name, value) name = (value),
enum {
	METAL_CONSTANTS(DEFINE_CONSTANT)
};

#endif
