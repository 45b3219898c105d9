// SPDX-License-Identifier: MIT
/* The kernels of `rig check`. The checks beside this file work out the same results in plain C. */
#include "kernels.h"

#define KERNEL extern "C" __global__ void

typedef unsigned int u32;
typedef unsigned long long u64;

static __device__ u32 thread_number(void)
{
	return blockIdx.x * blockDim.x + threadIdx.x;
}

KERNEL nothing(void)
{
}

KERNEL echo_args(unsigned char a, u64 b, unsigned short c, float d, struct three_bytes e, double f,
		 int g, u64 *out, signed char h)
{
	out[0] = a;
	out[1] = b;
	out[2] = c;
	out[3] = __float_as_uint(d);
	out[4] = e.bytes[0] | e.bytes[1] << 8 | e.bytes[2] << 16;
	out[5] = __double_as_longlong(f);
	out[6] = g;
	out[7] = h;
}

KERNEL geometry(u32 *out)
{
	u32 block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
	u32 thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
	const u32 words[GEOMETRY_WORDS] = { threadIdx.x, threadIdx.y, threadIdx.z, blockIdx.x,
					    blockIdx.y,	 blockIdx.z,  blockDim.x,  blockDim.y,
					    blockDim.z,	 gridDim.x,   gridDim.y,   gridDim.z };

	out += (block * blockDim.x * blockDim.y * blockDim.z + thread) * GEOMETRY_WORDS;
	for (u32 i = 0; i < GEOMETRY_WORDS; i++)
		out[i] = words[i];
}

/* Its results depend on the order in which launches run. */
KERNEL step(const u32 *in, u32 *out, u32 addend)
{
	u32 i = thread_number();

	out[i] = in[i] * STEP_FACTOR + addend + i;
}

KERNEL saxpy(float a, const float *x, float *y)
{
	u32 i = thread_number();

	y[i] = a * x[i] + y[i];
}

KERNEL collatz(u32 *out)
{
	u32 steps = 0;

	for (u32 n = thread_number() + 1; n != 1; steps++)
		n = n % 2 ? 3 * n + 1 : n / 2;
	out[thread_number()] = steps;
}

KERNEL block_sum(const u32 *in, u32 *out)
{
	__shared__ u32 partial[BLOCK_THREADS];

	partial[threadIdx.x] = in[thread_number()];
	for (u32 half = BLOCK_THREADS / 2; half; half /= 2) {
		__syncthreads();
		if (threadIdx.x < half)
			partial[threadIdx.x] += partial[threadIdx.x + half];
	}
	if (!threadIdx.x)
		out[blockIdx.x] = partial[0];
}

/* Uses both kinds of shared memory, so that an overlap between them shows. */
KERNEL reverse(const u32 *in, u32 *out, u32 words)
{
	__shared__ u32 fixed[BLOCK_THREADS];
	extern __shared__ u32 dynamic[];

	fixed[threadIdx.x] = threadIdx.x;
	for (u32 i = threadIdx.x; i < words; i += blockDim.x)
		dynamic[i] = in[i];
	__syncthreads();
	for (u32 i = threadIdx.x; i < words; i += blockDim.x)
		out[i] = dynamic[words - 1 - i] + fixed[(i + 1) % BLOCK_THREADS];
}

/* Indexing by data keeps the array out of registers. */
KERNEL scratch(const u32 *in, u32 *out)
{
	u32 own[SCRATCH_WORDS];
	u32 value = in[thread_number()];

	for (u32 i = 0; i < SCRATCH_WORDS; i++)
		own[i] = value + i * i;
	for (u32 round = 0; round < SCRATCH_ROUNDS; round++) {
		own[value % SCRATCH_WORDS] += round;
		value += own[(value >> 8) % SCRATCH_WORDS];
	}
	out[thread_number()] = value;
}

extern "C" {
__device__ u32 totals[GLOBAL_WORDS] = GLOBAL_INITIAL;
__device__ u32 *totals_pointer = totals;
__constant__ u32 increments[GLOBAL_WORDS] = GLOBAL_INITIAL;
}

KERNEL use_globals(u32 *before)
{
	before[threadIdx.x] = totals_pointer[threadIdx.x];
	totals[threadIdx.x] += increments[threadIdx.x];
}

KERNEL tally(const u32 *in, struct tallies *out)
{
	__shared__ u32 odd;
	u32 value = in[thread_number()];

	if (!threadIdx.x)
		odd = 0;
	__syncthreads();
	atomicAdd(&odd, value % 2);
	atomicAdd(&out->sum, (u64)value);
	atomicAdd(&out->halves, 0.5f);
	atomicMax(&out->largest, value);
	atomicXor(&out->parity, value);
	if (atomicCAS(&out->claimed, 0, 1) == 0)
		atomicAdd(&out->winners, 1);
	__syncthreads();
	if (!threadIdx.x)
		atomicAdd(&out->odd, odd);
}

/* Runs until the host lets it go. */
KERNEL wait_for_host(volatile struct gate *gate)
{
	gate->entered = 1;
	__threadfence_system();
	while (!gate->open)
		;
}

/* A number for the hardware that runs this block: an SM, a compute unit, or a pair of those. */
static __device__ u32 unit_number(void)
{
#ifdef __NVCC__
	u32 sm;

	asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
	return sm;
#else
#define HW_REG(id, first, count) \
	__builtin_amdgcn_s_getreg((id) | (first) << 6 | ((count) - 1) << 11)
#ifdef __GFX9__
	/* HW_ID's compute unit, array and engine, and XCC_ID. */
	return HW_REG(4, 8, 8) | HW_REG(20, 0, 4) << 8;
#else
	/* HW_ID1's work-group processor, array and engine. */
	return HW_REG(23, 10, 4) | HW_REG(23, 16, 1) << 4 | HW_REG(23, 18, 3) << 5;
#endif
#endif
}

KERNEL locate(u32 *out)
{
	out[blockIdx.x] = unit_number();
}

#ifdef __NVCC__
KERNEL fetch_linear(cudaTextureObject_t texture, u32 *out)
{
	out[thread_number()] = tex1Dfetch<u32>(texture, thread_number());
}

KERNEL sample_pitched(cudaTextureObject_t texture, float *out, float x_shift)
{
	out[thread_number()] =
		tex2D<float>(texture, threadIdx.x + 0.5f + x_shift, blockIdx.x + 0.5f);
}
#endif
