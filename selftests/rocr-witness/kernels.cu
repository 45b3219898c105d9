// SPDX-License-Identifier: MIT
#include "../../lib/examples/vector_add.cu"

/* The same sums, by way of an array that only scratch can hold. */
extern "C" __global__ void add_in_scratch(const float *a, const float *b, float *sum,
					  unsigned int count)
{
	unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;
	volatile float kept[40];

	if (i >= count)
		return;
	kept[i % 40] = a[i];
	kept[(i + 1) % 40] = b[i];
	sum[i] = kept[i % 40] + kept[(i + 1) % 40];
}
