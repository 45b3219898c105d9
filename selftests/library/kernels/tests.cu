// SPDX-License-Identifier: MIT
/* Kernels for the library's tests. */
#define KERNEL extern "C" __global__ void

struct many_words {
	unsigned int words[1000];
};

#ifdef __HIP__
#define __managed__		   __device__
#define __trap			   __builtin_trap
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#endif

extern "C" {
__managed__ unsigned int managed_count = 5;
}

KERNEL add(unsigned int *words, unsigned int addend)
{
	words[blockIdx.x * blockDim.x + threadIdx.x] += addend;
}

KERNEL count_managed(void)
{
	managed_count++;
}

KERNEL echo(unsigned long long *out, unsigned char a, unsigned short b, long long c,
	    unsigned long long d, double e)
{
	out[0] = a << 16 | b;
	out[1] = c;
	out[2] = d;
	out[3] = __double_as_longlong(e);
}

KERNEL pick_word(struct many_words from, unsigned int *out)
{
	*out = from.words[0] + from.words[999];
}

/* Adds only once the host has made *gate nonzero. */
KERNEL add_after(unsigned int *words, volatile unsigned int *gate)
{
	while (!*gate)
		;
	words[threadIdx.x] += 1;
}

KERNEL trap(void)
{
	__trap();
}

extern "C" __global__ void __launch_bounds__(64) bounded(unsigned int *out)
{
	out[threadIdx.x] = 1;
}
