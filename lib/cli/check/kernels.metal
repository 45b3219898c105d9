// SPDX-License-Identifier: MIT
/*
 * The kernels of kernels.cu, for Metal. The build puts kernels.h before this text. The conditional
 * keeps a truncated copy from compiling.
 */
#ifdef RIG_CHECK_KERNELS_H
#include <metal_stdlib>

/* Not the whole namespace, which has a step() of its own. */
using metal::atomic_uint;
using metal::mem_flags;

#define RELAXED metal::memory_order_relaxed

kernel void nothing()
{
}

/* Metal has no double, so f arrives as its bits. */
kernel void echo_args(constant uchar &a [[buffer(0)]], constant ulong &b [[buffer(1)]],
		      constant ushort &c [[buffer(2)]], constant float &d [[buffer(3)]],
		      constant three_bytes &e [[buffer(4)]], constant ulong &f [[buffer(5)]],
		      constant int &g [[buffer(6)]], device ulong *out [[buffer(7)]],
		      constant char &h [[buffer(8)]])
{
	out[0] = a;
	out[1] = b;
	out[2] = c;
	out[3] = as_type<uint>(d);
	out[4] = e.bytes[0] | e.bytes[1] << 8 | e.bytes[2] << 16;
	out[5] = f;
	out[6] = long(g);
	out[7] = long(h);
}

kernel void geometry(device uint *out [[buffer(0)]], uint3 lane [[thread_position_in_threadgroup]],
		     uint3 block [[threadgroup_position_in_grid]],
		     uint3 lanes [[threads_per_threadgroup]], uint3 blocks [[threadgroups_per_grid]])
{
	uint block_number = (block.z * blocks.y + block.y) * blocks.x + block.x;
	uint lane_number = (lane.z * lanes.y + lane.y) * lanes.x + lane.x;
	const uint words[GEOMETRY_WORDS] = { lane.x,  lane.y,  lane.z,	block.x,  block.y,  block.z,
					     lanes.x, lanes.y, lanes.z, blocks.x, blocks.y, blocks.z };

	out += (block_number * lanes.x * lanes.y * lanes.z + lane_number) * GEOMETRY_WORDS;
	for (uint i = 0; i < GEOMETRY_WORDS; i++)
		out[i] = words[i];
}

kernel void step(const device uint *in [[buffer(0)]], device uint *out [[buffer(1)]],
		 constant uint &addend [[buffer(2)]], uint i [[thread_position_in_grid]])
{
	out[i] = in[i] * STEP_FACTOR + addend + i;
}

kernel void saxpy(constant float &a [[buffer(0)]], const device float *x [[buffer(1)]],
		  device float *y [[buffer(2)]], uint i [[thread_position_in_grid]])
{
	y[i] = a * x[i] + y[i];
}

kernel void collatz(device uint *out [[buffer(0)]], uint i [[thread_position_in_grid]])
{
	uint steps = 0;

	for (uint n = i + 1; n != 1; steps++)
		n = n % 2 ? 3 * n + 1 : n / 2;
	out[i] = steps;
}

kernel void block_sum(const device uint *in [[buffer(0)]], device uint *out [[buffer(1)]],
		      uint i [[thread_position_in_grid]], uint lane [[thread_position_in_threadgroup]],
		      uint block [[threadgroup_position_in_grid]])
{
	threadgroup uint partial[BLOCK_THREADS];

	partial[lane] = in[i];
	for (uint reach = BLOCK_THREADS / 2; reach; reach /= 2) {
		metal::threadgroup_barrier(mem_flags::mem_threadgroup);
		if (lane < reach)
			partial[lane] += partial[lane + reach];
	}
	if (!lane)
		out[block] = partial[0];
}

kernel void reverse(const device uint *in [[buffer(0)]], device uint *out [[buffer(1)]],
		    constant uint &words [[buffer(2)]], threadgroup uint *dynamic [[threadgroup(0)]],
		    uint lane [[thread_position_in_threadgroup]],
		    uint lanes [[threads_per_threadgroup]])
{
	threadgroup uint fixed[BLOCK_THREADS];

	fixed[lane] = lane;
	for (uint i = lane; i < words; i += lanes)
		dynamic[i] = in[i];
	metal::threadgroup_barrier(mem_flags::mem_threadgroup);
	for (uint i = lane; i < words; i += lanes)
		out[i] = dynamic[words - 1 - i] + fixed[(i + 1) % BLOCK_THREADS];
}

kernel void scratch(const device uint *in [[buffer(0)]], device uint *out [[buffer(1)]],
		    uint number [[thread_position_in_grid]])
{
	uint own[SCRATCH_WORDS];
	uint value = in[number];

	for (uint i = 0; i < SCRATCH_WORDS; i++)
		own[i] = value + i * i;
	for (uint turn = 0; turn < SCRATCH_ROUNDS; turn++) {
		own[value % SCRATCH_WORDS] += turn;
		value += own[(value >> 8) % SCRATCH_WORDS];
	}
	out[number] = value;
}

/* struct tallies, in the one atomic type that every Metal 3 GPU has. */
struct atomic_tallies {
	atomic_uint sum_low, sum_high, halves, largest, parity, odd, claimed, winners;
};

kernel void tally(const device uint *in [[buffer(0)]], device atomic_tallies *out [[buffer(1)]],
		  uint i [[thread_position_in_grid]], uint lane [[thread_position_in_threadgroup]])
{
	threadgroup atomic_uint odd;
	uint value = in[i];
	uint halves = metal::atomic_load_explicit(&out->halves, RELAXED);

	if (!lane)
		metal::atomic_store_explicit(&odd, 0u, RELAXED);
	metal::threadgroup_barrier(mem_flags::mem_threadgroup);
	metal::atomic_fetch_add_explicit(&odd, value % 2, RELAXED);
	if (metal::atomic_fetch_add_explicit(&out->sum_low, value, RELAXED) > ~value)
		metal::atomic_fetch_add_explicit(&out->sum_high, 1u, RELAXED);
	while (!metal::atomic_compare_exchange_weak_explicit(
		&out->halves, &halves, as_type<uint>(as_type<float>(halves) + 0.5f), RELAXED, RELAXED))
		;
	metal::atomic_fetch_max_explicit(&out->largest, value, RELAXED);
	metal::atomic_fetch_xor_explicit(&out->parity, value, RELAXED);
	if (!metal::atomic_exchange_explicit(&out->claimed, 1u, RELAXED))
		metal::atomic_fetch_add_explicit(&out->winners, 1u, RELAXED);
	metal::threadgroup_barrier(mem_flags::mem_threadgroup);
	if (!lane)
		metal::atomic_fetch_add_explicit(&out->odd, metal::atomic_load_explicit(&odd, RELAXED),
						 RELAXED);
}

struct address {
	device uint *words;
};

/* Only the wild store uses it here, which passes its pointer by value. */
kernel void locate(constant address &out [[buffer(0)]], uint block [[threadgroup_position_in_grid]])
{
	out.words[block] = 0;
}
#endif
