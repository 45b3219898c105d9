// SPDX-License-Identifier: MIT
#define LANE __builtin_amdgcn_workitem_id_x()

extern "C" __global__ void add_1(const unsigned int *from, unsigned int *to)
{
	to[LANE] = from[LANE] + 1;
}

extern "C" __global__ void add_2(const unsigned int *from, unsigned int *to)
{
	to[LANE] = from[LANE] + 2;
}

extern "C" __global__ void use_scratch(const unsigned int *from, unsigned int *to)
{
	volatile unsigned int kept[64];

	kept[LANE % 64] = from[LANE];
	to[LANE] = kept[LANE % 64] + 1;
}

/* Each group writes its hardware id. */
extern "C" __global__ void locate(const unsigned int *from, unsigned int *to)
{
#ifdef __GFX9__
	to[__builtin_amdgcn_workgroup_id_x()] = __builtin_amdgcn_s_getreg(4 | 31 << 11);
#else
	to[__builtin_amdgcn_workgroup_id_x()] = __builtin_amdgcn_s_getreg(23 | 31 << 11);
#endif
}

extern "C" __global__ void spin(const volatile unsigned int *from, unsigned int *to)
{
	while (*from != ~0u)
		;
}
