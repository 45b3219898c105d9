// SPDX-License-Identifier: MIT
#include <math.h>
#include <string.h>

#include "gcn/atomic.h"
#include "gcn/wave.h"

static bool is_less(struct type type, uint64_t a, uint64_t b)
{
	if (type.kind == 'f')
		return gcn_to_real(a, type.bits) < gcn_to_real(b, type.bits);
	return type.kind == 'i' ? sign_extend(a, type.bits) < sign_extend(b, type.bits) : a < b;
}

static bool is_nan(struct type type, uint64_t a)
{
	return type.kind == 'f' && isnan(gcn_to_real(a, type.bits));
}

static uint64_t add_reals(uint64_t a, uint64_t b, unsigned int bits)
{
	return gcn_from_real(gcn_to_real(a, bits) + gcn_to_real(b, bits), bits);
}

/* Halves come in pairs. */
static uint64_t sum(struct type type, uint64_t a, uint64_t b)
{
	if (type.kind != 'f')
		return a + b;
	return add_reals(a, b, type.bits) |
	       (type.bits == 16 ? add_reals(a >> 16, b >> 16, 16) << 16 : 0);
}

#define ATOMIC(name, expression)                                                               \
	static uint64_t name(struct type type, uint64_t old, uint64_t data, uint64_t expected) \
	{                                                                                      \
		(void)type, (void)old, (void)expected;                                         \
		return (expression);                                                           \
	}

ATOMIC(swap, data)
ATOMIC(swap_if_equal, old == expected ? data : old)
ATOMIC(add, sum(type, old, data))
ATOMIC(subtract, old - data)
ATOMIC(subtract_from, data - old)
ATOMIC(least, is_less(type, data, old) || is_nan(type, old) ? data : old)
ATOMIC(most, is_less(type, old, data) || is_nan(type, old) ? data : old)
ATOMIC(both, (old & data))
ATOMIC(either, old | data)
ATOMIC(differ, old ^ data)
ATOMIC(increment, old >= data ? 0 : old + 1)
ATOMIC(decrement, !old || old > data ? data : old - 1)

static const struct atomic atomics[] = {
	{ "swap", swap, 0 },
	{ "wrxchg", swap, 0 },
	{ "storexchg", swap, 0 },
	{ "cmpswap", swap_if_equal, 0 },
	{ "cmpst", swap_if_equal, 0 },
	{ "cmpstore", swap_if_equal, 0 },
	{ "add", add, 0 },
	{ "sub", subtract, 0 },
	{ "rsub", subtract_from, 0 },
	{ "min", least, 0 },
	{ "smin", least, 'i' },
	{ "umin", least, 'u' },
	{ "max", most, 0 },
	{ "smax", most, 'i' },
	{ "umax", most, 'u' },
	{ "and", both, 0 },
	{ "or", either, 0 },
	{ "xor", differ, 0 },
	{ "inc", increment, 0 },
	{ "dec", decrement, 0 },
};

const struct atomic *gcn_find_atomic(const char *word)
{
	for (size_t i = 0; i < COUNT(atomics); i++)
		if (!strcmp(word, atomics[i].name))
			return &atomics[i];
	return NULL;
}
