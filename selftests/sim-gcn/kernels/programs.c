// SPDX-License-Identifier: MIT
/* Kernels for control flow, memory, waves and faults. */
#include "kernel.h"

#include "../../sim-cuda/kernels/cases.h"

typedef u32 u32x4 __attribute__((vector_size(16)));
typedef u32 u32x16 __attribute__((ext_vector_type(16)));

#define LANES	    __builtin_amdgcn_wavefrontsize()
#define LANE	    __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))
#define ADD(to, by) __atomic_fetch_add(to, by, __ATOMIC_RELAXED)

static void synchronise(void)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL coordinates(u32 *out)
{
	u32 x = LOCAL, y = __builtin_amdgcn_workitem_id_y(), z = __builtin_amdgcn_workitem_id_z();

	out[(z * 3 + y) * 5 + x] = __builtin_amdgcn_workgroup_id_z() << 20 |
				   __builtin_amdgcn_workgroup_id_y() << 16 |
				   __builtin_amdgcn_workgroup_id_x() << 12 | z << 8 | y << 4 | x;
}

KERNEL switch_table(u32 *out, u32 rounds)
{
	u32 x = THREAD;

	for (u32 i = 0; i < rounds; i++)
		SWITCH_STEP(x, i);
	out[THREAD] = x;
}

KERNEL search(u32 *out, const u32 *in, u32 count)
{
	SEARCH(in, count, THREAD, out[THREAD]);
}

static __attribute__((noinline)) u32 fibonacci(u32 n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static __attribute__((noinline)) u32 twice(u32 n)
{
	return 2 * n;
}

static u32 (*volatile functions[2])(u32) = { fibonacci, twice };

KERNEL calls(u32 *out)
{
	out[THREAD] = fibonacci(THREAD % 10) + 1000 * functions[THREAD & 1](THREAD % 7);
}

KERNEL reduce(u64 *total, const u32 *in)
{
	SHARED u64 partial[BLOCK];

	partial[LOCAL] = in[THREAD];
	for (u32 half = BLOCK / 2; half; half /= 2) {
		synchronise();
		if (LOCAL < half)
			partial[LOCAL] += partial[LOCAL + half];
	}
	if (!LOCAL)
		ADD(total, partial[0]);
}

KERNEL matrix_multiply(f32 *product, const f32 *a, const f32 *b)
{
	SHARED f32 left[8][16], right[16][16];
	u32 row = LOCAL / 16, column = LOCAL % 16;
	f32 sum = 0;

	left[row][column] = a[LOCAL];
	right[row][column] = b[LOCAL];
	right[row + 8][column] = b[BLOCK + LOCAL];
	synchronise();
	for (int k = 0; k < 16; k++)
		sum = __builtin_fmaf(left[row][k], right[k][column], sum);
	product[LOCAL] = sum;
}

KERNEL lanes(u32 *out, const u32 *in)
{
	u32 x = in[THREAD];

	out += 8 * THREAD;
	out[0] = __builtin_amdgcn_ds_bpermute(4 * (LANE ^ 9), x);
	out[1] = __builtin_amdgcn_ds_permute(4 * ((LANE & 32) | (LANE + 3) % 32), x);
	out[2] = __builtin_amdgcn_ds_swizzle(x, 5 << 10 | 31);
	out[3] = __builtin_amdgcn_update_dpp(7u, x, 0x112, 0xf, 0xf, 0); /* row_shr:2 */
	out[4] = __builtin_amdgcn_readlane(x, 5) + __builtin_amdgcn_readfirstlane(x);
	out[5] = __builtin_popcountll(__builtin_amdgcn_ballot_w64(x & 1));
	out[6] = LANES;
}

#define FETCH(what, to, value) __atomic_fetch_##what(to, value, __ATOMIC_RELAXED)
#define UPDATE(to, x)                                                                              \
	do {                                                                                       \
		u32 seen = 0;                                                                      \
                                                                                                   \
		ADD(&(to)->add, x);                                                                \
		ADD(&(to)->swapped_out, __atomic_exchange_n(&(to)->swapped, x, __ATOMIC_RELAXED)); \
		ADD(&(to)->up, ADD(&(to)->count, 1));                                              \
		FETCH(min, &(to)->min, (i32)(x));                                                  \
		FETCH(max, &(to)->max, x);                                                         \
		FETCH(and, &(to)->all, (x) | 0xff00ff00);                                          \
		FETCH(or, &(to)->any, (x) & 0x00ff00ff);                                           \
		FETCH(xor, &(to)->parity, x);                                                      \
		FETCH(sub, &(to)->down, x);                                                        \
		ADD(&(to)->single, (f32)((x) & 15));                                               \
		ADD(&(to)->wide, (u64)(x) << 8);                                                   \
		FETCH(max, &(to)->wide_max, (i64)(i32)(x) * 1024);                                 \
		ADD(&(to)->real, (f64)(x));                                                        \
		while (!__atomic_compare_exchange_n(&(to)->product, &seen, seen * ((x) | 1), 0,    \
						    __ATOMIC_RELAXED, __ATOMIC_RELAXED))           \
			;                                                                          \
	} while (0)

KERNEL atomics_global(struct tallies *to, const u32 *in)
{
	UPDATE(to, in[LOCAL]);
}

#define IN_SHARED(name, where)                           \
	KERNEL name(struct tallies *to, const u32 *in)   \
	{                                                \
		SHARED struct tallies block;             \
                                                         \
		if (!LOCAL)                              \
			*(struct tallies *)&block = *to; \
		synchronise();                           \
		UPDATE(where, in[LOCAL]);                \
		synchronise();                           \
		if (!LOCAL)                              \
			*to = *(struct tallies *)&block; \
	}

/* Hides which memory a pointer is in. */
static struct tallies *hidden(struct tallies *volatile pointer)
{
	return pointer;
}

IN_SHARED(atomics_shared, &block)
IN_SHARED(atomics_generic, hidden((struct tallies *)&block))

KERNEL local_sort(u32 *out, const u32 *in, u32 count)
{
	u32 sorted[80];

	for (u32 i = 0; i < count; i++) {
		u32 x = in[THREAD + i], at = i;

		for (; at && sorted[at - 1] > x; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = x;
	}
	out[THREAD] = sorted[THREAD % count];
}

KERNEL indexed_registers(u32 *out, const u32 *in, u32 to)
{
	u32x16 kept;

	for (int i = 0; i < 16; i++)
		kept[i] = in[THREAD + i];
	kept[to] = 77;
	out[THREAD] = kept[THREAD % 16];
}

static __attribute__((noinline)) void bump(u32 *anywhere)
{
	*anywhere += 7;
}

KERNEL generic_pointers(u32 *out)
{
	SHARED u32 shared[BLOCK];
	u32 t = LOCAL, own[4] = { t, 2 * t, 3 * t, 4 * t };
	u32 *places[3] = { &out[BLOCK + t], (u32 *)&shared[t], &own[t & 3] };

	shared[t] = 100000;
	bump(places[t % 3]);
	out[t] = shared[t] + own[t & 3];
}

KERNEL widths(i32 *out, const char *in, u32x4 *wide, short *halves, char *bytes)
{
	u32 t = LOCAL;

	out[t] = ((const signed char *)in)[t] + ((const unsigned char *)in)[t + 1] +
		 ((const short *)in)[t] + ((const unsigned short *)in)[t + 1];
	wide[t] = ((const u32x4 *)in)[t];
	halves[t] = ((const u32 *)in)[t] >> 16;
	bytes[t] = t * 9;
}

/* Needs more registers than there are, so that some go to AGPRs or scratch. */
KERNEL hungry(volatile u32 *data)
{
	u32 kept[300];

	data += 300 * LOCAL;
#pragma unroll
	for (int i = 0; i < 300; i++)
		kept[i] = data[i];
#pragma unroll
	for (int i = 0; i < 300; i++)
		data[i] = kept[299 - i];
}

KERNEL spin_until(u32 *flag)
{
	while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
		__builtin_amdgcn_s_sleep(1);
}

KERNEL read_clock(u64 *out)
{
	*out = __builtin_readsteadycounter();
}

KERNEL store(u32 *to)
{
	*to = 1;
}

KERNEL trap(void)
{
	__builtin_trap();
}

KERNEL unknown(void)
{
	__asm__ volatile("s_sethalt 1");
}

KERNEL garbage(void)
{
	__asm__ volatile(".long 0xffffffff, 0xffffffff");
}
