// SPDX-License-Identifier: MIT
/* Every expression of the cases gives on every target what it gives in plain C. */
#include <kselftest_harness.h>

#include "../sim-cuda/oracle.h"
#include "bench.h"
#include "kernels/cases.h"

#define ROUNDS	 4 /* unless RIG_TEST_ROUNDS says otherwise */
#define UNIFORMS 32

NARROW_CASES(REFERENCE)

static const struct test_case narrow_cases[] = { NARROW_CASES(ROW) };

static bool passes(const struct test_case *test, unsigned int rounds)
{
	size_t count = rounds * BLOCK, size = test->operand_size, stride = count / UNIFORMS - 1;
	char *in = memory(3 * count * size), *out = memory(count * test->result_size);
	char name[64];

	make_operands(in, test, count);
	snprintf(name, sizeof(name), "%s_each", test->name);
	if (RUN(name, rounds, AT(in), AT(out)) != GCN_DONE)
		return false;
	for (size_t i = 0; i < count; i++)
		if (!agrees(test, name, in + 3 * i * size, out + i * test->result_size))
			return false;

	snprintf(name, sizeof(name), "%s_once", test->name);
	for (size_t i = 0; i < UNIFORMS; i++) {
		const char *operands = in + 3 * i * stride * size;
		uint64_t arguments[4] = { AT(out) };

		memcpy(arguments + 1, operands, 3 * size);
		if (run(prepare(name, arguments, sizeof(arguments)), 1, 1) != GCN_DONE ||
		    !agrees(test, name, operands, out))
			return false;
	}
	return true;
}

static unsigned int failures(const struct test_case *cases, size_t count)
{
	unsigned int rounds = strtoul(getenv("RIG_TEST_ROUNDS") ?: "0", NULL, 10), failed = 0;

	for (size_t i = 0; i < count; i++)
		failed += !passes(&cases[i], rounds ?: ROUNDS);
	fflush(stdout);
	return failed;
}

ON_EVERY_TARGET("arithmetic")

TEST_F(target, expressions_agree_with_c)
{
	EXPECT_EQ(0, failures(integer_cases, ARRAY_SIZE(integer_cases)));
	EXPECT_EQ(0, failures(float_cases, ARRAY_SIZE(float_cases)));
	EXPECT_EQ(0, failures(narrow_cases, ARRAY_SIZE(narrow_cases)));
}

TEST_HARNESS_MAIN
