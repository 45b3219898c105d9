// SPDX-License-Identifier: MIT
/* Compiles only if every constant, struct and signature that rig declares for CUDA is cuda.h's. */
#include <stddef.h>

/* This has cuda.h declare every version of each function under its own symbol. */
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>

#include "cuda/constants.h"
#include "cuda/interface.h"

#define SAME_CONSTANT(name, value)	      _Static_assert((name) == (value), #name);
#define SAME_ATTRIBUTE(name, value, property) SAME_CONSTANT(CU_DEVICE_ATTRIBUTE_##name, value)
CUDA_CONSTANTS(SAME_CONSTANT)
CUDA_ATTRIBUTES(SAME_ATTRIBUTE)

#define SAME_SIZE(ours, theirs) _Static_assert(sizeof(struct ours) == sizeof(theirs), #ours)
#define SAME_FIELD(ours, our_field, theirs, their_field)                                    \
	_Static_assert(offsetof(struct ours, our_field) == offsetof(theirs, their_field) && \
			       sizeof(((struct ours *)0)->our_field) ==                     \
				       sizeof(((theirs *)0)->their_field),                  \
		       #their_field)
#define RESOURCE_FIELD(ours, theirs) SAME_FIELD(cu_resource_desc, ours, CUDA_RESOURCE_DESC, theirs)
#define TEXTURE_FIELD(ours, theirs)  SAME_FIELD(cu_texture_desc, ours, CUDA_TEXTURE_DESC, theirs)

SAME_SIZE(cu_uuid, CUuuid);
SAME_SIZE(cu_resource_desc, CUDA_RESOURCE_DESC);
RESOURCE_FIELD(type, resType);
RESOURCE_FIELD(address, res.linear.devPtr);
RESOURCE_FIELD(format, res.linear.format);
RESOURCE_FIELD(channels, res.linear.numChannels);
RESOURCE_FIELD(bytes_or_width, res.linear.sizeInBytes);
RESOURCE_FIELD(address, res.pitch2D.devPtr);
RESOURCE_FIELD(format, res.pitch2D.format);
RESOURCE_FIELD(channels, res.pitch2D.numChannels);
RESOURCE_FIELD(bytes_or_width, res.pitch2D.width);
RESOURCE_FIELD(height, res.pitch2D.height);
RESOURCE_FIELD(pitch, res.pitch2D.pitchInBytes);
RESOURCE_FIELD(flags, flags);
SAME_SIZE(cu_texture_desc, CUDA_TEXTURE_DESC);
TEXTURE_FIELD(address_mode, addressMode);
TEXTURE_FIELD(filter_mode, filterMode);
TEXTURE_FIELD(flags, flags);

#define NODE_FIELD(ours, theirs) \
	SAME_FIELD(cu_kernel_node, ours, CUDA_KERNEL_NODE_PARAMS_v1, theirs)
#define COPY_FIELD(ours, theirs) SAME_FIELD(cu_copy, ours, CUDA_MEMCPY3D, theirs)

SAME_SIZE(cu_kernel_node, CUDA_KERNEL_NODE_PARAMS_v1);
NODE_FIELD(function, func);
NODE_FIELD(grid[0], gridDimX);
NODE_FIELD(block[0], blockDimX);
NODE_FIELD(shared_bytes, sharedMemBytes);
NODE_FIELD(extra, extra);
SAME_SIZE(cu_copy, CUDA_MEMCPY3D);
COPY_FIELD(from.type, srcMemoryType);
COPY_FIELD(from.address, srcDevice);
COPY_FIELD(to.type, dstMemoryType);
COPY_FIELD(to.address, dstDevice);
COPY_FIELD(bytes, WidthInBytes);
COPY_FIELD(height, Height);
COPY_FIELD(depth, Depth);

/* With their layouts checked, rig's structs may stand for CUDA's in the signatures. */
#define cu_kernel_node	 CUDA_KERNEL_NODE_PARAMS_st
#define cu_copy		 CUDA_MEMCPY3D_st
#define cu_uuid		 CUuuid_st
#define cu_resource_desc CUDA_RESOURCE_DESC_st
#define cu_texture_desc	 CUDA_TEXTURE_DESC_st

#define SAME_SIGNATURE(name, suffix, parameters)                                              \
	_Static_assert(                                                                       \
		__builtin_types_compatible_p(__typeof__(name##suffix), cu_result parameters), \
		#name #suffix);
CUDA_ENTRY_POINTS(SAME_SIGNATURE)
