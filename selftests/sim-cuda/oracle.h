/* SPDX-License-Identifier: MIT */
/* Operands for the expressions of kernels/cases.h, and what plain C makes of them. */
#ifndef SIM_CUDA_ORACLE_H
#define SIM_CUDA_ORACLE_H

#include <float.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef min
#undef max
#include "intrinsics.h"
#include "random.h"

#define EDGES 16

enum kind {
	INTEGER,
	SINGLE,
	DOUBLE
};

#define KIND(type) _Generic((type)0, f32: SINGLE, f64: DOUBLE, default: INTEGER)

struct test_case {
	const char *name;
	size_t operand_size, result_size;
	enum kind operand_kind, result_kind;
	u64 tolerance;
	void (*reference)(const void *operands, void *result);
};

#define REFERENCE(name, type, result, tolerance, expression)                     \
	static void name##_reference(const void *in, void *out)                  \
	{                                                                        \
		const type a = ((const type *)in)[0], b = ((const type *)in)[1], \
			   c = ((const type *)in)[2];                            \
                                                                                 \
		(void)b, (void)c;                                                \
		*(result *)out = (expression);                                   \
	}
#define ROW(name, type, result, tolerance, expression)                   \
	{                                                                \
		#name,	      sizeof(type), sizeof(result),  KIND(type), \
		KIND(result), tolerance,    name##_reference             \
	},

INTEGER_CASES(REFERENCE)
FLOAT_CASES(REFERENCE)

static const struct test_case integer_cases[] = { INTEGER_CASES(ROW) };
static const struct test_case float_cases[] = { FLOAT_CASES(ROW) };

static u64 edge_integer(size_t size, unsigned int which)
{
	u64 top = 1ull << (8 * size - 1);

	return (u64[EDGES]){ 0,	 1,  2,	     7,	      31,      32,	   33,	       64,
			     -1, -2, 0xffff, top - 1, top + 1, UINT32_MAX, 1ull << 32, top }[which];
}

static double edge_float(enum kind kind, unsigned int which)
{
	double least = kind == SINGLE ? FLT_MIN : DBL_MIN,
	       most = kind == SINGLE ? FLT_MAX : DBL_MAX;

	return (double[EDGES]){
		0,	   -0.0, 1,	-1,	  0.5,	     2.5, -3.5,	  least,
		least / 8, most, -most, INFINITY, -INFINITY, NAN, 0x1p31, -0x1p31
	}[which];
}

/* An edge, or else random: of any size, or of a size that programs use. */
static void make_operand(void *to, const struct test_case *test, unsigned int which)
{
	bool ordinary = next_random() % 2;
	u64 bits = next_random();
	f64 real = ldexp((i64)bits, (int)(next_random() % 16) - 68);
	f32 single;

	if (test->operand_kind == INTEGER) {
		bits = which < EDGES ? edge_integer(test->operand_size, which) :
				       (u64)((i64)bits >> (ordinary ? next_random() % 64 : 0));
	} else if (which < EDGES || ordinary) {
		single = real = which < EDGES ? edge_float(test->operand_kind, which) : real;
		memcpy(&bits, test->operand_kind == SINGLE ? (void *)&single : &real,
		       test->operand_size);
	} else {
		/* C leaves signalling NaNs open, so these have the quiet bit. */
		u64 exponent = test->operand_kind == SINGLE ? 0xffull << 23 : 0x7ffull << 52;

		if ((bits & exponent) == exponent)
			bits |= exponent >> 1;
	}
	memcpy(to, &bits, test->operand_size);
}

/* All pairs of edges come first. */
static void make_operands(char *to, const struct test_case *test, unsigned int count)
{
	for (unsigned int i = 0; i < 3 * count; i++) {
		unsigned int triple = i / 3, which = next_random() % (4 * EDGES);

		if (triple < EDGES * EDGES && i % 3 < 2)
			which = i % 3 ? triple / EDGES : triple % EDGES;
		make_operand(to + i * test->operand_size, test, which);
	}
}

static u64 bits_at(const void *from, size_t size)
{
	u64 bits = 0;

	memcpy(&bits, from, size);
	return bits;
}

static bool is_nan(enum kind kind, u64 bits)
{
	return kind == SINGLE ? (bits & INT32_MAX) > 0xffull << 23 :
				kind == DOUBLE && (bits & INT64_MAX) > 0x7ffull << 52;
}

static bool agrees(const struct test_case *test, const char *form, const char *in, const char *out)
{
	size_t size = test->operand_size;
	u64 got = bits_at(out, test->result_size), expected;
	void *result = calloc(1, sizeof(expected));

	test->reference(in, result);
	expected = bits_at(result, test->result_size);
	free(result);
	if (is_nan(test->result_kind, expected) ?
		    is_nan(test->result_kind, got) :
		    max(got, expected) - min(got, expected) <= test->tolerance)
		return true;
	printf("# %s(%#llx, %#llx, %#llx) is %#llx, not %#llx\n", form, bits_at(in, size),
	       bits_at(in + size, size), bits_at(in + 2 * size, size), got, expected);
	return false;
}

#endif
