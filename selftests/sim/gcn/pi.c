// SPDX-License-Identifier: MIT
/* The bits of 2 / pi that v_trig_preop_f64 hands out. Machin's formula gives pi. */
#include "gcn/operation.h"

#define LIMBS 42

static void divide_limbs(uint32_t *number, uint32_t divisor)
{
	uint64_t rest = 0;

	for (int i = 0; i < LIMBS; i++) {
		rest = rest << 32 | number[i];
		number[i] = rest / divisor;
		rest %= divisor;
	}
}

/* Returns the carry out of the first limb, which holds the whole part. */
static int64_t add_limbs(uint32_t *sum, const uint32_t *addend, int sign)
{
	int64_t carry = 0;

	for (int i = LIMBS - 1; i >= 0; i--) {
		carry += sum[i] + sign * (int64_t)addend[i];
		sum[i] = carry;
		carry >>= 32;
	}
	return carry;
}

static void add_arctangent(uint32_t *sum, uint32_t factor, uint32_t inverse, int sign)
{
	uint32_t power[LIMBS] = { factor * inverse };

	for (uint32_t odd = 1; odd < LIMBS * 16; odd += 2, sign = -sign) {
		uint32_t term[LIMBS] = { 0 };

		divide_limbs(power, inverse * inverse);
		add_limbs(term, power, 1);
		divide_limbs(term, odd);
		add_limbs(sum, term, sign);
	}
}

bool gcn_bit_of_two_over_pi(int index)
{
	static __thread bool is_known, found[1201];

	if (!is_known) {
		uint32_t pi[LIMBS] = { 0 }, rest[LIMBS] = { 2 };

		add_arctangent(pi, 16, 5, 1);
		add_arctangent(pi, 4, 239, -1);
		for (size_t i = 0; i < COUNT(found); i++) {
			add_limbs(rest, rest, 1);
			found[i] = !add_limbs(rest, pi, -1);
			if (!found[i])
				add_limbs(rest, pi, 1);
		}
		is_known = true;
	}
	return index < (int)COUNT(found) && found[index];
}
