// SPDX-License-Identifier: MIT
/* Every expression of kernels/cases.h gives on every model what it gives in plain C. */
#include <kselftest_harness.h>

#include "bench.h"
#include "oracle.h"

#define THREADS	 128
#define ROUNDS	 4 /* unless RIG_TEST_ROUNDS says otherwise */
#define UNIFORMS 32

static bool passes(const struct test_case *test, unsigned int rounds)
{
	size_t count = rounds * THREADS, size = test->operand_size, stride = count / UNIFORMS - 1;
	char *in = pinned(3 * count * size), *out = pinned(count * test->result_size);
	char name[64];

	make_operands(in, test, count);
	snprintf(name, sizeof(name), "%s_each", test->name);
	OK(RUN(name, rounds, THREADS, &in, &out));
	for (size_t i = 0; i < count; i++)
		if (!agrees(test, name, in + 3 * i * size, out + i * test->result_size))
			return false;

	snprintf(name, sizeof(name), "%s_once", test->name);
	for (size_t i = 0; i < UNIFORMS; i++) {
		char *a = in + 3 * i * stride * size, *to = out + i * test->result_size;

		OK(launch(NULL, name, 1, 1, 0, (void *[]){ &to, a, a + size, a + 2 * size }));
	}
	OK(cuCtxSynchronize());
	for (size_t i = 0; i < UNIFORMS; i++)
		if (!agrees(test, name, in + 3 * i * stride * size, out + i * test->result_size))
			return false;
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

ON_EVERY_MODEL(KERNELS "arithmetic.fatbin")

TEST_F_TIMEOUT(model, integer_expressions_agree_with_c, 900)
{
	EXPECT_EQ(0, failures(integer_cases, ARRAY_SIZE(integer_cases)));
}

TEST_F_TIMEOUT(model, float_expressions_agree_with_c, 900)
{
	EXPECT_EQ(0, failures(float_cases, ARRAY_SIZE(float_cases)));
}

TEST_HARNESS_MAIN
