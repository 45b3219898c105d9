// SPDX-License-Identifier: MIT
/* Joins an instruction's name to an operation, and applies the modifiers around it. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "gcn/operation.h"

#define LESS	  1
#define EQUAL	  2
#define GREATER	  4
#define UNORDERED 8

/* The MODE register has two bits of each for singles, and then two for the other widths. */
#define ROUNDING(wave, type)  ((wave)->mode >> ((type).bits == 32 ? 0 : 2) & 3)
#define DENORMALS(wave, type) ((wave)->mode >> ((type).bits == 32 ? 4 : 6) & 3)
#define KEEPS_INPUTS	      1
#define KEEPS_RESULTS	      2

static const struct {
	const char *name;
	unsigned int outcomes;
} relations[] = {
	{ "f", 0 },
	{ "lt", LESS },
	{ "eq", EQUAL },
	{ "le", LESS | EQUAL },
	{ "gt", GREATER },
	{ "lg", LESS | GREATER },
	{ "ne", LESS | GREATER },
	{ "ge", GREATER | EQUAL },
	{ "o", LESS | EQUAL | GREATER },
	{ "u", UNORDERED },
	{ "nge", LESS | UNORDERED },
	{ "nlg", EQUAL | UNORDERED },
	{ "ngt", LESS | EQUAL | UNORDERED },
	{ "nle", GREATER | UNORDERED },
	{ "neq", LESS | GREATER | UNORDERED },
	{ "nlt", GREATER | EQUAL | UNORDERED },
	{ "t", LESS | EQUAL | GREATER | UNORDERED },
	{ "tru", LESS | EQUAL | GREATER | UNORDERED },
};

static union value compare(struct lane *lane)
{
	const union value a = lane->in[0], b = lane->in[1];
	unsigned int outcome;

	if (lane->instruction->sources[0].type.kind == 'f')
		outcome = a.f < b.f ? LESS : a.f == b.f ? EQUAL : a.f > b.f ? GREATER : UNORDERED;
	else
		outcome = is_less(lane, a.u, b.u) ? LESS : a.u == b.u ? EQUAL : GREATER;
	lane->carry = lane->instruction->variant & outcome;
	return (union value){ 0 };
}

static const struct operation comparison = { "cmp", COMPARES, NULL, compare };

static const struct operation *find(const struct operation *table, const char *name)
{
	for (; table && table->name; table++)
		if (!strcmp(table->name, name))
			return table;
	return NULL;
}

static const struct operation *find_comparison(struct instruction *in, const char *stem)
{
	for (size_t i = 0; i < COUNT(relations); i++) {
		if (!strncmp(stem, "cmp_", 4) && !strcmp(stem + 4, relations[i].name)) {
			in->variant = relations[i].outcomes;
			return &comparison;
		}
	}
	return NULL;
}

/*
 * Takes up to two types off the end of @stem. With two, the first is the result's and the addend's.
 */
static void split_types(char *stem, struct type types[4])
{
	char *last = strrchr(stem, '_');

	types[1] = B32;
	if (last && gcn_parse_type(last + 1, &types[1]))
		*last = '\0';
	types[0] = types[1];
	last = strrchr(stem, '_');
	if (last && gcn_parse_type(last + 1, &types[0]))
		*last = '\0';
	types[2] = types[1];
	types[3] = types[0];
}

static void override_types(const char *text, struct type types[4])
{
	for (int i = 0; text && i < 4; i++) {
		gcn_parse_type(text + (i > 0), &types[i]);
		text = strchr(text + 1, ' ');
	}
}

static bool assign_operands(struct instruction *in, const struct type types[4], bool is_scalar)
{
	static const struct operand vcc = { .kind = OPERAND_SGPR, .index = SGPR_VCC, .count = 2 };
	const struct operand *next = in->operands, *end = next + in->operand_count;
	unsigned int flags = in->operation->flags;

	if (!(flags & COMPARES))
		in->result = *next++;
	if (!is_scalar && (flags & COMPARES ? in->operand_count == 3 : flags & CARRY_OUT))
		in->carry_out = *next++;
	/* Where the mask is not written, it is VCC. */
	if (!is_scalar && flags & CARRY_IN)
		in->carry_in = end - next == 3 && !(flags & READS_VCC) ? *--end : vcc;
	if (end - next + !!(flags & ACCUMULATES) > 3)
		return false;
	while (next < end)
		in->sources[in->source_count++] = *next++;
	if (flags & ACCUMULATES)
		in->sources[in->source_count++] = in->result;
	in->result.type = types[0];
	for (unsigned int i = 0; i < in->source_count; i++)
		in->sources[i].type = types[1 + i];
	return true;
}

bool gcn_bind_operation(struct instruction *in, const char *name, const struct operation *first)
{
	const struct operation *table;
	char stem[sizeof(in->name)];
	struct type types[4];

	snprintf(stem, sizeof(stem), "%s", name);
	split_types(stem, types);
	table = types[1].kind == 'f' ? gcn_real_operations : gcn_integer_operations;
	in->operation = find(first, name) ?: types[1].kind == 'f' ? NULL : find(first, stem);
	if (!in->operation)
		in->operation =
			find(gcn_real_operations, name) ?: find(gcn_integer_operations, name);
	if (!in->operation)
		in->operation = find(table, stem) ?: find_comparison(in, stem);
	if (!in->operation)
		return false;
	override_types(in->operation->types, types);
	return assign_operands(in, types, first);
}

static double flush(double real, unsigned int bits)
{
	double least = bits == 32 ? FLT_MIN : bits == 64 ? DBL_MIN : 0x1p-14;

	return fabs(real) < least ? copysign(0, real) : real;
}

static bool keeps(const struct wave *wave, const struct instruction *in, struct type type,
		  unsigned int which)
{
	return DENORMALS(wave, type) & which &&
	       !(type.bits == 32 && in->operation->flags & FLUSHES);
}

union value gcn_prepare(const struct wave *wave, const struct instruction *in,
			const struct operand *source, uint64_t bits)
{
	struct type type = source->type;
	uint64_t sign = UINT64_C(1) << (type.bits - 1);
	union value value;

	if (source->bits)
		bits = source->sign_extend ?
			       (uint64_t)sign_extend(bits >> source->shift, source->bits) :
			       low_bits(bits >> source->shift, source->bits);
	bits = (bits & (source->absolute ? ~sign : UINT64_MAX)) ^ (source->negate ? sign : 0);
	if (type.kind == 'i')
		return (union value){ .i = sign_extend(bits, type.bits) };
	if (type.kind != 'f')
		return (union value){ .u = low_bits(bits, type.bits) };
	value.f = gcn_to_real(bits, type.bits);
	if (!keeps(wave, in, type, KEEPS_INPUTS))
		value.f = flush(value.f, type.bits);
	return value;
}

static uint64_t saturate(int64_t value, struct type type)
{
	int64_t most = low_bits(UINT64_MAX, type.bits - (type.kind == 'i'));
	int64_t least = type.kind == 'i' ? -most - 1 : 0;

	return value < least ? least : value > most ? most : value;
}

static uint64_t finish_real(const struct wave *wave, const struct instruction *in, double real)
{
	const struct modifiers *modifiers = &in->modifiers;
	struct type type = in->result.type;
	uint64_t bits;

	if (modifiers->multiply || modifiers->divide)
		real = real * (modifiers->multiply ?: 1) / (modifiers->divide ?: 1);
	if (modifiers->clamp)
		real = real > 1 ? 1 : real > 0 ? real : 0;
	bits = gcn_from_real(real, type.bits);
	if (keeps(wave, in, type, KEEPS_RESULTS))
		return bits;
	return gcn_from_real(flush(gcn_to_real(bits, type.bits), type.bits), type.bits);
}

uint64_t gcn_apply(const struct wave *wave, const struct instruction *in, struct lane *lane)
{
	static const int directions[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };
	struct type type = in->result.type;
	unsigned int rounding = type.kind == 'f' ? ROUNDING(wave, type) : 0;
	union value value;

	lane->instruction = in;
	lane->bits = in->sources[0].type.bits;
	lane->is_signed = in->sources[0].type.kind == 'i';
	if (rounding)
		fesetround(directions[rounding]);
	value = in->operation->apply(lane);
	if (type.kind == 'f')
		value.u = finish_real(wave, in, value.f);
	else if (in->modifiers.clamp && type.bits < 64)
		value.u = saturate(value.i, type);
	if (rounding)
		fesetround(FE_TONEAREST);
	return low_bits(value.u, type.bits);
}
