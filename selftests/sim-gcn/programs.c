// SPDX-License-Identifier: MIT
/* Control flow, memory, waves and faults, against plain C. */
#include <kselftest_harness.h>

#include "../sim-cuda/kernels/cases.h"
#include "../sim-cuda/random.h"
#include "bench.h"

#define WORDS 1024

static u32 *random_words(void)
{
	u32 *words = memory(WORDS * sizeof(u32));

	for (int i = 0; i < WORDS; i++)
		words[i] = next_random();
	return words;
}

static u32 *zero_words(void)
{
	return memory(WORDS * sizeof(u32));
}

static int compare_words(const void *a, const void *b)
{
	return (*(const u32 *)a > *(const u32 *)b) - (*(const u32 *)a < *(const u32 *)b);
}

ON_EVERY_TARGET("programs")

TEST_F(target, threads_know_their_place)
{
	u32 *out = zero_words();

	ASSERT_EQ(GCN_DONE,
		  finish(start(prepare("coordinates", ARGUMENTS(AT(out))),
			       (struct gcn_place){ .id = { 1, 2, 3 }, .threads = { 5, 3, 7 } })));
	for (u32 i = 0; i < 105; i++)
		ASSERT_EQ(0x321000 | i / 15 << 8 | i / 5 % 3 << 4 | i % 5, out[i]);
	EXPECT_EQ(0, out[105]);
}

TEST_F(target, lanes_take_their_own_branches)
{
	u32 *in = random_words(), *switched = zero_words(), *found = zero_words();

	ASSERT_EQ(GCN_DONE, RUN("switch_table", 2, AT(switched), 20));
	ASSERT_EQ(GCN_DONE, RUN("search", 2, AT(found), AT(in), 20));
	for (u32 t = 0; t < 2 * BLOCK; t++) {
		u32 x = t, expected;

		for (u32 i = 0; i < 20; i++)
			SWITCH_STEP(x, i);
		SEARCH(in, 20, t, expected);
		ASSERT_EQ(x, switched[t]);
		ASSERT_EQ(expected, found[t]);
	}
}

TEST_F(target, functions_recurse_and_are_called_by_pointer)
{
	static const u32 fibonacci[] = { 0, 1, 1, 2, 3, 5, 8, 13, 21, 34 };
	u32 *out = zero_words();

	ASSERT_EQ(GCN_DONE, RUN("calls", 1, AT(out)));
	for (u32 t = 0; t < BLOCK; t++)
		ASSERT_EQ(fibonacci[t % 10] + 1000 * (t & 1 ? 2 * (t % 7) : fibonacci[t % 7]),
			  out[t]);
}

TEST_F(target, waves_meet_at_barriers)
{
	f32 *a = memory(BLOCK * sizeof(f32)), *b = (f32 *)zero_words(),
	    *product = (f32 *)zero_words();
	u64 *total = memory(sizeof(u64)), expected = 0;
	u32 *in = random_words();

	for (int i = 0; i < 2 * BLOCK; i++) {
		a[i % BLOCK] = in[i % BLOCK] % 9;
		b[i] = in[i] % 7;
		expected += in[i];
	}
	ASSERT_EQ(GCN_DONE, RUN("reduce", 2, AT(total), AT(in)));
	EXPECT_EQ(expected, *total);
	ASSERT_EQ(GCN_DONE, RUN("matrix_multiply", 1, AT(product), AT(a), AT(b)));
	for (int t = 0; t < BLOCK; t++) {
		f32 sum = 0;

		for (int k = 0; k < 16; k++)
			sum += a[t / 16 * 16 + k] * b[k * 16 + t % 16];
		ASSERT_EQ((u32)sum, (u32)product[t]);
	}
}

TEST_F(target, lanes_exchange_values)
{
	u32 *in = random_words(), (*out)[8] = (void *)zero_words();

	ASSERT_EQ(GCN_DONE, RUN("lanes", 1, AT(out), AT(in)));
	for (u32 t = 0; t < BLOCK; t++) {
		u32 lanes = out[t][6], first = t / lanes * lanes, odd = 0;

		for (u32 i = first; i < first + lanes; i++)
			odd += in[i] & 1;
		ASSERT_EQ(in[t ^ 9], out[t][0]);
		ASSERT_EQ(in[(t & ~31) | (t - 3) % 32], out[t][1]);
		ASSERT_EQ(in[t ^ 5], out[t][2]);
		ASSERT_EQ(t % 16 < 2 ? 7 : in[t - 2], out[t][3]);
		ASSERT_EQ(in[first + 5] + in[first], out[t][4]);
		ASSERT_EQ(odd, out[t][5]);
	}
}

static void tally(struct tallies *to, u32 x)
{
	to->add += x;
	to->swapped_out += x;
	to->up += to->count++;
	to->min = (i32)x < to->min ? (i32)x : to->min;
	to->max = x > to->max ? x : to->max;
	to->all &= x | 0xff00ff00;
	to->any |= x & 0x00ff00ff;
	to->parity ^= x;
	to->down -= x;
	to->single += x & 15;
	to->wide += (u64)x << 8;
	to->wide_max = (i32)x * 1024ll > to->wide_max ? (i32)x * 1024ll : to->wide_max;
	to->real += x;
	to->product *= x | 1;
}

TEST_F(target, atomics_work_in_every_memory)
{
	static const char *const kernels[] = { "atomics_global", "atomics_shared",
					       "atomics_generic" };
	struct tallies *expected = memory(sizeof(*expected));
	u32 *in = random_words();

	expected->all = ~0u;
	expected->product = 1;
	for (int t = 0; t < BLOCK; t++)
		tally(expected, in[t]);
	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		struct tallies *got = memory(sizeof(*got));

		got->all = ~0u;
		got->product = 1;
		ASSERT_EQ(GCN_DONE, RUN(kernels[i], 1, AT(got), AT(in)));
		got->swapped_out += got->swapped;
		got->swapped = 0;
		for (size_t word = 0; word < sizeof(*got) / sizeof(u32); word++) {
			EXPECT_EQ(((u32 *)expected)[word], ((u32 *)got)[word])
			TH_LOG("%s, word %zu", kernels[i], word);
		}
	}
}

TEST_F(target, arrays_live_in_scratch_and_registers)
{
	u32 *in = random_words(), *picked = zero_words(), *indexed = zero_words();

	ASSERT_EQ(GCN_DONE, RUN("local_sort", 1, AT(picked), AT(in), 12));
	ASSERT_EQ(GCN_DONE, RUN("indexed_registers", 1, AT(indexed), AT(in), 6));
	for (u32 t = 0; t < BLOCK; t++) {
		u32 sorted[12];

		qsort(memcpy(sorted, in + t, sizeof(sorted)), 12, sizeof(u32), compare_words);
		ASSERT_EQ(sorted[t % 12], picked[t]);
		ASSERT_EQ(t % 16 == 6 ? 77 : in[t + t % 16], indexed[t]);
	}
}

TEST_F(target, registers_spill)
{
	u32 *data = memory(300 * BLOCK * sizeof(u32));

	for (u32 i = 0; i < 300 * BLOCK; i++)
		data[i] = i;
	ASSERT_EQ(GCN_DONE, RUN("hungry", 1, AT(data)));
	for (u32 i = 0; i < 300 * BLOCK; i++)
		ASSERT_EQ(i / 300 * 300 + 299 - i % 300, data[i]);
}

TEST_F(target, flat_pointers_reach_all_three_memories)
{
	u32 *out = zero_words();

	ASSERT_EQ(GCN_DONE, RUN("generic_pointers", 1, AT(out)));
	for (u32 t = 0; t < BLOCK; t++) {
		ASSERT_EQ(100000 + (t % 4 + 1) * t + (t % 3 ? 7 : 0), out[t]);
		ASSERT_EQ(t % 3 ? 0 : 7, out[BLOCK + t]);
	}
}

TEST_F(target, loads_and_stores_have_every_width)
{
	u32 *in = random_words(), *out = zero_words(), *wide = zero_words();
	unsigned short *halves = (void *)zero_words();
	unsigned char *bytes = (void *)zero_words();

	ASSERT_EQ(GCN_DONE, RUN("widths", 1, AT(out), AT(in), AT(wide), AT(halves), AT(bytes)));
	EXPECT_EQ(0, memcmp(in, wide, 16 * BLOCK));
	for (u32 t = 0; t < BLOCK; t++) {
		ASSERT_EQ(((signed char *)in)[t] + ((unsigned char *)in)[t + 1] + ((short *)in)[t] +
				  ((unsigned short *)in)[t + 1],
			  (i32)out[t]);
		ASSERT_EQ(in[t] >> 16, halves[t]);
		ASSERT_EQ(t * 9 % 256, bytes[t]);
	}
	EXPECT_EQ(0, halves[BLOCK] | bytes[BLOCK]);
}

TEST_F(target, an_endless_kernel_gives_its_thread_back)
{
	u32 *flag = zero_words();
	struct gcn_group *group = start(prepare("spin_until", ARGUMENTS(AT(flag))),
					(struct gcn_place){ .threads = { BLOCK, 1, 1 } });

	for (int i = 0; i < 10; i++)
		ASSERT_EQ(GCN_RUNNING, gcn_run(group, ~0u, &fault));
	*flag = 1;
	EXPECT_EQ(GCN_DONE, finish(group));
}

TEST_F(target, kernels_read_the_owners_clock)
{
	u64 *out = memory(sizeof(u64));

	now = 0x123456789a;
	ASSERT_EQ(GCN_DONE, RUN("read_clock", 1, AT(out)));
	EXPECT_EQ(now, *out);
}

TEST_F(target, each_fault_is_told_apart)
{
	EXPECT_EQ(GCN_PAGE_FAULT, RUN("store", 1, 0x1230));
	EXPECT_EQ(0x1230, fault.address);
	EXPECT_EQ(GCN_WRITE, fault.access);
	EXPECT_EQ(GCN_MEMORY_VIOLATION, RUN("store", 1, 5ull << 48));
	EXPECT_EQ(GCN_TRAP, RUN("trap", 1, 0));
	EXPECT_EQ(2, fault.trap);
	EXPECT_EQ(GCN_ILLEGAL_INSTRUCTION, RUN("garbage", 1, 0));
	EXPECT_EQ(GCN_UNSUPPORTED, RUN("unknown", 1, 0));
	EXPECT_NE(NULL, strstr(fault.message, "s_sethalt"));
}

TEST_F(target, a_wave_gets_only_what_its_registers_grant)
{
	u32 *data = memory(300 * BLOCK * sizeof(u32));
	struct gcn_dispatch *dispatch = prepare("reduce", ARGUMENTS(AT(data), AT(data)));

	dispatch->rsrc2 &= ~(0x1ff << 15);
	EXPECT_EQ(GCN_BAD_SETUP, run(dispatch, 1, BLOCK));
	dispatch = prepare("local_sort", ARGUMENTS(AT(data), AT(data), 12));
	dispatch->scratch_wave_bytes = 1024;
	EXPECT_EQ(GCN_BAD_SETUP, run(dispatch, 1, BLOCK));
	dispatch = prepare("hungry", ARGUMENTS(AT(data)));
	dispatch->rsrc1 &= ~0x3f;
	EXPECT_EQ(GCN_BAD_SETUP, run(dispatch, 1, BLOCK));
	EXPECT_EQ(GCN_BAD_SETUP, run(prepare("store", ARGUMENTS(AT(data))), 1, 1025));
}

TEST_HARNESS_MAIN
