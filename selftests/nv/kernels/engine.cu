// SPDX-License-Identifier: MIT
/* Kernels that need what the engine puts in constant bank 0, in the descriptor and in memory. */
#include <assert.h>

#include "engine.h"

#define KERNEL extern "C" __global__ void

#define READ(name)                                                     \
	({                                                             \
		unsigned int value;                                    \
                                                                       \
		asm volatile("mov.u32 %0, %%" name ";" : "=r"(value)); \
		value;                                                 \
	})

extern "C" {
__constant__ unsigned int primes[4] = { 2, 3, 5, 7 };
__device__ unsigned int squares[4] = { 0, 1, 4, 9 };
__device__ unsigned int *last_square = &squares[3];
}

/* It cannot tell which space its pointer is in. */
__device__ __noinline__ unsigned int load(const volatile unsigned int *place)
{
	return *place;
}

KERNEL read_registers(struct registers *out)
{
	out->sm_count = READ("nsmid");
	out->dynamic_shared = READ("dynamic_smem_size");
	out->total_shared = READ("total_smem_size");
	out->reserved_start = READ("reserved_smem_offset_begin");
	out->reserved_end = READ("reserved_smem_offset_end");
	out->scratch = READ("reserved_smem_offset_1");
	asm volatile("mov.u64 %0, %%gridid;" : "=l"(out->grid_id));
#if __CUDA_ARCH__ >= 900
	out->clusters = READ("nclusterid.y");
	out->cluster_blocks = READ("cluster_nctarank") * READ("cluster_nctaid.z");
#else
	out->clusters = gridDim.y;
	out->cluster_blocks = 1;
#endif
}

KERNEL follow_pointers(unsigned int *out, const __grid_constant__ struct few_words given,
		       unsigned int index)
{
	__shared__ unsigned int shared[4];
	unsigned int local[4] = { 10, 11, 12, 13 };

	shared[index] = 20 + index;
	const unsigned int *places[] = { primes, squares, given.words, local, shared };

	for (int i = 0; i < 5; i++)
		out[i] = load(places[(i + out[5]) % 5] + index);
	out[5] = load(last_square);
}

template <int WORDS> __device__ void use_stack(unsigned int *out, unsigned int step)
{
	volatile unsigned int words[WORDS];
	unsigned int sum = 0;

	for (unsigned int i = 0; i < WORDS; i += step)
		words[i] = threadIdx.x + i;
	__syncthreads();
	for (unsigned int i = 0; i < WORDS; i += step)
		sum += words[i];
	out[threadIdx.x] = sum;
}

KERNEL small_stack(unsigned int *out, unsigned int step)
{
	use_stack<SMALL_STACK_WORDS>(out, step);
}

KERNEL large_stack(unsigned int *out, unsigned int step)
{
	use_stack<LARGE_STACK_WORDS>(out, step);
}

KERNEL huge_stack(unsigned int *out, unsigned int step)
{
	use_stack<HUGE_STACK_WORDS>(out, step);
}

__device__ __noinline__ unsigned int fibonacci(unsigned int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KERNEL recurse(unsigned int *out, unsigned int n)
{
	out[threadIdx.x] = fibonacci(n);
}

KERNEL add_ends(unsigned int *out, struct most_words given)
{
	*out = *out * 3 + given.words[0] + given.words[MOST_WORDS - 1];
}

KERNEL insist(unsigned int truth)
{
	assert(truth);
}

#if __CUDA_ARCH__ >= 900
KERNEL __cluster_dims__(2) in_clusters(void)
{
}
#endif
