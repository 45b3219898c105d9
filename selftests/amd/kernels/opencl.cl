// SPDX-License-Identifier: MIT
/* What OpenCL kernels ask of a launch. */

/* It gives the places of the two, and what it finds in each after all three are written. */
kernel void use_locals(global uint *out, local uchar *bytes, local ulong *longs, uint last)
{
	local uint fixed[3];

	fixed[last % 3] = 5;
	bytes[last] = 6;
	longs[0] = 7;
	__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
	out[0] = (uint)(ulong)bytes;
	out[1] = (uint)(ulong)longs;
	out[2] = ((volatile local uint *)fixed)[last % 3];
	out[3] = ((volatile local uchar *)bytes)[last];
	out[4] = ((volatile local ulong *)longs)[0];
}

__attribute__((reqd_work_group_size(8, 2, 1))) kernel void fixed_shape(global uint *out)
{
	*out = 1;
}

kernel void take_image(read_only image2d_t image)
{
}

/* The other tests' vector of 32 words, with its arguments preloaded where the GPU can. */
kernel void add(global uint *words, uint addend)
{
	words[__builtin_amdgcn_workitem_id_x()] += addend;
}
