// SPDX-License-Identifier: MIT
kernel void vector_add(const device float *a [[buffer(0)]], const device float *b [[buffer(1)]],
		       device float *sum [[buffer(2)]], constant uint &count [[buffer(3)]],
		       uint i [[thread_position_in_grid]])
{
	if (i < count)
		sum[i] = a[i] + b[i];
}
