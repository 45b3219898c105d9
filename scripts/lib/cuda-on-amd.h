/* SPDX-License-Identifier: MIT */
/* As much of CUDA's dialect as the project's kernels use, on clang's own AMDGPU built-ins. */
#ifndef RIG_CUDA_ON_AMD_H
#define RIG_CUDA_ON_AMD_H

#define __global__   __attribute__((global))
#define __device__   __attribute__((device))
#define __shared__   __attribute__((shared))
#define __constant__ __attribute__((constant))

struct axes {
	unsigned int x, y, z;
};

#define AXES(what)                                                           \
	(axes{ __builtin_amdgcn_##what##_x(), __builtin_amdgcn_##what##_y(), \
	       __builtin_amdgcn_##what##_z() })
#define threadIdx AXES(workitem_id)
#define blockIdx  AXES(workgroup_id)
#define blockDim  AXES(workgroup_size)
/* From code object version 5, the hidden arguments start with the block counts. */
#define gridDim (*(const axes *)__builtin_amdgcn_implicitarg_ptr())

#define __float_as_uint(value)	    __builtin_bit_cast(unsigned int, value)
#define __double_as_longlong(value) __builtin_bit_cast(long long, value)
#define __threadfence_system()	    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "")

static inline __device__ void __syncthreads(void)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define ATOMIC(what, place, value) \
	__hip_atomic_fetch_##what(place, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
#define atomicAdd(place, value) ATOMIC(add, place, value)
#define atomicMax(place, value) ATOMIC(max, place, value)
#define atomicXor(place, value) ATOMIC(xor, place, value)

static inline __device__ unsigned int atomicCAS(unsigned int *place, unsigned int old,
						unsigned int value)
{
	__hip_atomic_compare_exchange_strong(place, &old, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
					     __HIP_MEMORY_SCOPE_AGENT);
	return old;
}

#endif
