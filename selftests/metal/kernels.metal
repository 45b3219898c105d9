// SPDX-License-Identifier: MIT
#include <metal_stdlib>

struct large {
	uint words[1025];
};

vertex void not_a_kernel()
{
}

/* Its indices have gaps, and are not in the order of the text. */
kernel void add(constant ushort &addend [[buffer(9)]], device uint *words [[buffer(2)]],
		uint i [[thread_position_in_grid]])
{
	words[i] += addend;
}

kernel void hold(volatile device uint *gate [[buffer(0)]])
{
	while (!*gate)
		;
}

kernel void takes_large(constant large &value [[buffer(0)]])
{
}

kernel void takes_texture(metal::texture2d<float> image [[texture(0)]])
{
}

kernel void takes_two_blocks(threadgroup uint *one [[threadgroup(0)]],
			     threadgroup uint *two [[threadgroup(1)]])
{
}

kernel void has_no_dynamic_room(threadgroup uint *dynamic [[threadgroup(0)]])
{
	threadgroup uint all[8192];
}

kernel void has_too_much()
{
	threadgroup uint all[8193];
}

kernel void has_dynamic(threadgroup uint *dynamic [[threadgroup(3)]])
{
}

kernel void has_all()
{
	threadgroup uint all[8192];
}
