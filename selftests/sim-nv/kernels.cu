// SPDX-License-Identifier: MIT
// Kernels that need no relocation, each of which leans on one part of a launch descriptor.
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL add(unsigned *to, const unsigned *from, unsigned amount)
{
	to[THREAD] = from[THREAD] + amount;
}

KERNEL where(unsigned *to)
{
	asm volatile("mov.u32 %0, %%smid;" : "=r"(to[blockIdx.x]));
}

KERNEL reverse(unsigned *to, const unsigned *from)
{
	__shared__ unsigned held[64];

	held[threadIdx.x] = from[threadIdx.x];
	__syncthreads();
	to[threadIdx.x] = held[63 - threadIdx.x];
}

KERNEL stack(unsigned *to, const unsigned *from, unsigned index)
{
	unsigned held[64];

#pragma unroll 1
	for (unsigned i = 0; i < 64; i++)
		held[i] = from[i];
	to[THREAD] = held[(index + THREAD) % 64];
}

KERNEL spin(unsigned *to, const volatile unsigned *from)
{
	while (!*from)
		;
	*to = *from;
}

KERNEL trap()
{
	__trap();
}
