// SPDX-License-Identifier: MIT
/* What HIP kernels ask of a launch, beyond those of `rig check`. */
#define KERNEL extern "C" __global__ void

typedef unsigned int u32;
typedef unsigned long long u64;

KERNEL add(u32 *words, u32 addend)
{
	words[threadIdx.x] += addend;
}

KERNEL wait_for_gate(volatile u32 *gate)
{
	while (!*gate)
		;
}

/* Only the last word is read, so all that lies before it must have arrived in its place. */
struct wide {
	u32 words[1000];
};

KERNEL add_last(u32 *words, struct wide wide)
{
	words[threadIdx.x] += wide.words[999];
}

/* Indexing by data keeps the array in scratch. */
template <u32 COUNT> static __device__ void add_through_scratch(u32 *words, u32 step)
{
	u32 own[COUNT], *word = &words[blockIdx.x * blockDim.x + threadIdx.x];

	for (u32 i = 0; i < 4; i++)
		own[COUNT - 1 - i * step] = *word + i;
	*word = own[COUNT - 1 - step];
}

KERNEL small_scratch(u32 *words, u32 step)
{
	add_through_scratch<100>(words, step);
}

KERNEL large_scratch(u32 *words, u32 step)
{
	add_through_scratch<1000>(words, step);
}

KERNEL huge_scratch(u32 *words, u32 step)
{
	add_through_scratch<30000>(words, step);
}

static __device__ __attribute__((noinline)) u32 fibonacci(u32 n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KERNEL recurse(u32 *words)
{
	words[threadIdx.x] = fibonacci(threadIdx.x % 8);
}

/* The hidden arguments of code object version 5 and on, and then the dispatch packet. */
KERNEL show_launch(u32 *out)
{
	const u32 *hidden = (const u32 *)__builtin_amdgcn_implicitarg_ptr();
	const u32 *packet = (const u32 *)__builtin_amdgcn_dispatch_ptr();
	extern __shared__ u32 dynamic[];

	dynamic[0] = 0;
	for (u32 i = 0; i < 31; i++)
		out[i] = hidden[i];
	for (u32 i = 0; i < 8; i++)
		out[32 + i] = packet[i];
}

/* Flat addresses of LDS and of scratch work only if the apertures are right. */
KERNEL through_flat(u32 *words, u32 choice)
{
	__shared__ u32 shared[64];
	u32 own[2];
	volatile u32 *place = choice ? &shared[threadIdx.x] : &own[threadIdx.x % 2];

	*place = words[threadIdx.x];
	words[threadIdx.x] = *place + 1;
}

extern "C" {
__attribute__((managed)) __device__ u32 counter = 40;
}

KERNEL count_up(void)
{
	counter += 2;
}

KERNEL store_to(u32 *place)
{
	*place = 1;
}

KERNEL load_from(u32 *out, const u32 *place)
{
	*out = *place;
}
