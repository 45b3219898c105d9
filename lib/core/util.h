/* SPDX-License-Identifier: MIT */
/* Arithmetic that all of the library shares. */
#ifndef RIG_CORE_UTIL_H
#define RIG_CORE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define KIB(n)		  ((uint64_t)(n) << 10)
#define MIB(n)		  ((uint64_t)(n) << 20)
#define GIB(n)		  ((uint64_t)(n) << 30)
#define MIN(a, b)	  ((a) < (b) ? (a) : (b))
#define MAX(a, b)	  ((a) > (b) ? (a) : (b))

/* For the steps of a launch, where a call costs as much as the step. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* Whether @length bytes at @offset lie within @total bytes, for any values at all. */
static inline bool range_fits(uint64_t offset, uint64_t length, uint64_t total)
{
	return offset <= total && length <= total - offset;
}

static inline bool is_power_of_two(uint64_t value)
{
	return value && !(value & (value - 1));
}

/* Of a value that is not 0, rounded down. */
static inline unsigned int log2_floor(uint64_t value)
{
	return 63 - __builtin_clzll(value);
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
	return value / divisor + !!(value % divisor);
}

/* In these, @alignment is a power of two. */
static inline uint64_t align_down(uint64_t value, uint64_t alignment)
{
	return value & ~(alignment - 1);
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) & ~(alignment - 1);
}

#endif
