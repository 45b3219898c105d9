/* SPDX-License-Identifier: MIT */
/*
 * What an ALU does to one lane. An operation is written once for all widths: the types come from
 * the end of the instruction's name, integers arrive extended to 64 bits, and reals as doubles.
 * The meanings are those of AMD's CDNA3, CDNA4, RDNA3 and RDNA4 instruction set manuals.
 */
#ifndef SIM_GCN_OPERATION_H
#define SIM_GCN_OPERATION_H

#include "gcn/wave.h"

union value {
	uint64_t u;
	int64_t i;
	double f;
};

struct lane {
	union value in[3];
	bool carry; /* in and out: the lane's bit of a mask, or SCC */
	unsigned int index, bits;
	bool is_signed;
	const struct instruction *instruction;
};

#define CARRY_OUT    (1u << 0)
#define CARRY_IN     (1u << 1)
#define ACCUMULATES  (1u << 2) /* the destination is the last source too */
#define FLUSHES	     (1u << 3) /* single-precision denormals, whatever the mode */
#define SETS_NONZERO (1u << 4) /* SCC tells whether the result is not 0 */
#define COMPARES     (1u << 5) /* there is no result but the carry */
#define READS_VCC    (1u << 6) /* with CARRY_IN: no operand names the mask */

struct operation {
	const char *name; /* without its types, unless it serves only those */
	unsigned int flags;
	const char
		*types; /* "RESULT SOURCE...", where the name does not tell them; '-' keeps one */
	union value (*apply)(struct lane *lane);
};

/* A list of X(name, flags, types, field of the result, expression) makes both of these. */
#define OPERATION_FUNCTION(name, flags, types, field, expression)                                \
	static union value apply_##name(struct lane *lane)                                       \
	{                                                                                        \
		__attribute__((unused)) const uint64_t a = lane->in[0].u, b = lane->in[1].u,     \
						       c = lane->in[2].u;                        \
		__attribute__((unused)) const double x = lane->in[0].f, y = lane->in[1].f,       \
						     z = lane->in[2].f;                          \
		__attribute__((unused)) const unsigned int bits = lane->bits, shifts = bits - 1; \
                                                                                                 \
		return (union value){ .field = (expression) };                                   \
	}
#define OPERATION_ENTRY(name, flags, types, field, expression) \
	{ #name, flags, types, apply_##name },

/* Each ends with an empty entry. */
extern const struct operation gcn_integer_operations[], gcn_real_operations[];

static inline bool is_less(const struct lane *lane, uint64_t a, uint64_t b)
{
	return lane->is_signed ? (int64_t)a < (int64_t)b : a < b;
}

/*
 * Finds what @name does, in @first if that is not NULL and else among the vector ALU's, and gives
 * the instruction's operands their roles and types.
 */
bool gcn_bind_operation(struct instruction *in, const char *name, const struct operation *first);

/* A source's bits, as the operation takes them. */
union value gcn_prepare(const struct wave *wave, const struct instruction *in,
			const struct operand *source, uint64_t bits);
/* Applies the operation and the result's modifiers, and gives the result's bits. */
uint64_t gcn_apply(const struct wave *wave, const struct instruction *in, struct lane *lane);

/* From 0, the first after the point. */
bool gcn_bit_of_two_over_pi(int index);

#endif
