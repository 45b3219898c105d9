// SPDX-License-Identifier: MIT
/* Reading and writing registers and constants. */
#include <string.h>

#include "gcn/wave.h"

union real_bits {
	uint16_t u16;
	uint32_t u32;
	uint64_t u64;
	_Float16 f16;
	float f32;
	double f64;
};

double gcn_to_real(uint64_t bits, unsigned int width)
{
	union real_bits value = { .u64 = bits };

	return width == 32 ? value.f32 : width == 64 ? value.f64 : (double)value.f16;
}

uint64_t gcn_from_real(double real, unsigned int width)
{
	if (width == 32)
		return (union real_bits){ .f32 = real }.u32;
	if (width == 64)
		return (union real_bits){ .f64 = real }.u64;
	return (union real_bits){ .f16 = (_Float16)real }.u16;
}

/* A literal has 32 bits. They are the high ones of a double. */
static uint64_t widen_literal(uint64_t literal, struct type type)
{
	if (type.bits == 64 && type.kind == 'f' && literal <= UINT32_MAX)
		return literal << 32;
	return type.bits == 64 && type.kind == 'i' ? (uint64_t)sign_extend(literal, 32) : literal;
}

uint64_t gcn_read(const struct wave *wave, const struct operand *operand, struct type type,
		  unsigned int lane)
{
	const uint32_t *lanes;

	switch (operand->kind) {
	case OPERAND_VGPR:
	case OPERAND_AGPR:
		lanes = vector_of(wave, operand, 0);
		return lanes[lane] |
		       (operand->count > 1 ? (uint64_t)lanes[wave->lanes + lane] << 32 : 0);
	case OPERAND_SGPR:
		return operand->count > 1 ? sgpr_pair(wave, operand->index) :
					    wave->sgprs[operand->index];
	case OPERAND_INTEGER:
		return operand->integer;
	case OPERAND_REAL:
		return gcn_from_real(operand->real, type.bits == 64			? 64 :
						    type.bits == 16 && type.kind == 'f' ? 16 :
											  32);
	case OPERAND_LITERAL:
		return widen_literal(operand->integer, type);
	case OPERAND_SCC:
		return wave->scc;
	case OPERAND_SHARED_BASE:
		return wave->group->dispatch.shared_base;
	case OPERAND_PRIVATE_BASE:
		return wave->group->dispatch.private_base;
	default:
		return 0;
	}
}

static uint32_t merge(const struct operand *operand, uint32_t old, uint64_t bits)
{
	uint32_t mask = low_bits(UINT32_MAX, operand->bits) << operand->shift;

	if (operand->fill == FILL_SIGN)
		return (uint32_t)sign_extend(bits, operand->bits) << operand->shift;
	return (bits << operand->shift & mask) | (operand->fill == FILL_KEEP ? old & ~mask : 0);
}

void gcn_write(struct wave *wave, const struct operand *operand, unsigned int lane, uint64_t bits)
{
	size_t stride = is_vector(operand) ? wave->lanes : 1;
	uint32_t *place;

	if (is_vector(operand))
		place = vector_of(wave, operand, 0) + lane;
	else if (operand->kind == OPERAND_SGPR)
		place = &wave->sgprs[operand->index];
	else
		return;
	place[0] = operand->bits ? merge(operand, place[0], bits) : bits;
	if (operand->count > 1)
		place[stride] = bits >> 32;
}
