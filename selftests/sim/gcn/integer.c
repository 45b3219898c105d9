// SPDX-License-Identifier: MIT
/* The vector ALU's operations on integers and bits. */
#include "gcn/operation.h"

#define BYTE(word, n) ((word) >> 8 * (n) & 0xff)

static uint64_t least(const struct lane *lane, uint64_t a, uint64_t b)
{
	return is_less(lane, a, b) ? a : b;
}

static uint64_t most(const struct lane *lane, uint64_t a, uint64_t b)
{
	return is_less(lane, a, b) ? b : a;
}

static uint64_t carrying(struct lane *lane, uint64_t sum)
{
	lane->carry = sum >> 32;
	return sum;
}

static uint64_t wide_mad(struct lane *lane, uint64_t product, uint64_t addend)
{
	lane->carry = product + addend < addend;
	return product + addend;
}

static uint64_t extract(const struct lane *lane, uint64_t word, unsigned int at, unsigned int bits)
{
	uint64_t field = (int64_t)word >> at;

	return lane->is_signed ? (uint64_t)sign_extend(field, bits) : low_bits(field, bits);
}

static uint64_t leading_zeros(uint64_t word, unsigned int bits)
{
	return low_bits(word, bits) ? __builtin_clzll(word << (64 - bits)) : -1;
}

static uint64_t reverse(uint64_t word, unsigned int bits)
{
	uint64_t reversed = 0;

	for (unsigned int i = 0; i < bits; i++)
		reversed = reversed << 1 | (word >> i & 1);
	return reversed;
}

static uint64_t permute(uint64_t bytes, uint64_t selectors)
{
	uint64_t result = 0;

	for (int i = 0; i < 4; i++) {
		unsigned int selector = BYTE(selectors, i), byte = selector == 12 ? 0 : 0xff;

		if (selector < 8)
			byte = BYTE(bytes, selector);
		else if (selector < 12)
			byte *= bytes >> (16 * (selector - 8) + 15) & 1;
		result |= (uint64_t)byte << 8 * i;
	}
	return result;
}

static uint64_t look_up(unsigned int table, uint64_t a, uint64_t b, uint64_t c)
{
	uint64_t result = 0;

	for (int row = 0; row < 8; row++)
		if (table >> row & 1)
			result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
	return result;
}

/* @signs is a list, as NEG_LO is, of the sources whose elements are signed. */
static uint64_t dot(const struct lane *lane, unsigned int bits, int32_t signs)
{
	uint64_t sum = lane->in[2].u;

	for (unsigned int at = 0; at < 32; at += bits) {
		uint64_t product = 1;

		for (int i = 0; i < 2; i++)
			product *= listed(signs, i) ?
					   (uint64_t)sign_extend(lane->in[i].u >> at, bits) :
					   low_bits(lane->in[i].u >> at, bits);
		sum += product;
	}
	return sum;
}

static uint64_t distances(uint64_t a, uint64_t b, unsigned int bits)
{
	uint64_t sum = 0;

	for (unsigned int at = 0; at < 32; at += bits) {
		uint64_t left = low_bits(a >> at, bits), right = low_bits(b >> at, bits);

		sum += left > right ? left - right : right - left;
	}
	return sum;
}

static uint64_t bound(int64_t value, int64_t low, int64_t high)
{
	return value < low ? low : value > high ? high : value;
}

static uint64_t lanes_below(const struct lane *lane)
{
	return low_bits(UINT64_MAX, lane->index);
}

static union value convert(const struct lane *lane)
{
	if (lane->instruction->result.type.kind != 'f')
		return lane->in[0];
	return (union value){ .f = (double)lane->in[0].i };
}

#define MODIFIER(name) (lane->instruction->modifiers.name)

/* clang-format off */
#define OPERATIONS(X) \
	X(mov, 0, NULL, u, a) \
	X(cndmask, CARRY_IN, NULL, u, lane->carry ? b : a) \
	X(cvt, 0, NULL, u, convert(lane).u) \
	X(add, 0, NULL, u, a + b) \
	X(sub, 0, NULL, u, a - b) \
	X(subrev, 0, NULL, u, b - a) \
	X(add3, 0, NULL, u, a + b + c) \
	X(add_co, CARRY_OUT, NULL, u, carrying(lane, a + b)) \
	X(sub_co, CARRY_OUT, NULL, u, carrying(lane, a - b)) \
	X(subrev_co, CARRY_OUT, NULL, u, carrying(lane, b - a)) \
	X(add_co_ci, CARRY_OUT | CARRY_IN, NULL, u, carrying(lane, a + b + lane->carry)) \
	X(sub_co_ci, CARRY_OUT | CARRY_IN, NULL, u, carrying(lane, a - b - lane->carry)) \
	X(subrev_co_ci, CARRY_OUT | CARRY_IN, NULL, u, carrying(lane, b - a - lane->carry)) \
	X(mul, 0, NULL, u, a * b) \
	X(mul_lo, 0, NULL, u, a * b) \
	X(mul_hi, 0, NULL, u, a * b >> 32) \
	X(mad, 0, NULL, u, a * b + c) \
	X(mad_legacy, 0, NULL, u, a * b + c) \
	X(mad_u64_u32, CARRY_OUT, NULL, u, wide_mad(lane, a * b, c)) \
	X(mad_i64_i32, CARRY_OUT, NULL, u, wide_mad(lane, a * b, c)) \
	X(min, 0, NULL, u, least(lane, a, b)) \
	X(max, 0, NULL, u, most(lane, a, b)) \
	X(min3, 0, NULL, u, least(lane, least(lane, a, b), c)) \
	X(max3, 0, NULL, u, most(lane, most(lane, a, b), c)) \
	X(minmax, 0, NULL, u, most(lane, least(lane, a, b), c)) \
	X(maxmin, 0, NULL, u, least(lane, most(lane, a, b), c)) \
	X(med3, 0, NULL, u, most(lane, least(lane, a, b), least(lane, most(lane, a, b), c))) \
	X(not, 0, NULL, u, ~a) \
	X(and, 0, NULL, u, a & b) \
	X(or, 0, NULL, u, a | b) \
	X(xor, 0, NULL, u, a ^ b) \
	X(xnor, 0, NULL, u, ~(a ^ b)) \
	X(or3, 0, NULL, u, a | b | c) \
	X(xor3, 0, NULL, u, a ^ b ^ c) \
	X(and_or, 0, NULL, u, (a & b) | c) \
	X(xad, 0, NULL, u, (a ^ b) + c) \
	X(bitop3, 0, NULL, u, look_up(MODIFIER(truth_table), a, b, c)) \
	X(lshlrev, 0, NULL, u, b << (a & shifts)) \
	X(lshrrev, 0, NULL, u, b >> (a & shifts)) \
	X(ashrrev, 0, NULL, i, (int64_t)b >> (a & shifts)) \
	X(lshl_add, 0, NULL, u, (a << (b & (bits == 64 ? 7 : 31))) + c) \
	X(add_lshl, 0, NULL, u, (a + b) << (c & 31)) \
	X(lshl_or, 0, NULL, u, a << (b & 31) | c) \
	X(alignbit, 0, NULL, u, (a << 32 | b) >> (c & 31)) \
	X(alignbyte, 0, NULL, u, (a << 32 | b) >> 8 * (c & 3)) \
	X(bfe, 0, NULL, u, extract(lane, a, b & 31, c & 31)) \
	X(bfi, 0, NULL, u, (a & b) | (~a & c)) \
	X(bfm, 0, NULL, u, low_bits(UINT64_MAX, a & shifts) << (b & shifts)) \
	X(bfrev, 0, NULL, u, reverse(a, bits)) \
	X(brev, 0, NULL, u, reverse(a, bits)) \
	X(bcnt, 0, NULL, u, __builtin_popcountll(a) + b) \
	X(clz, 0, NULL, u, leading_zeros(a, bits)) \
	X(cls, 0, NULL, u, leading_zeros((int64_t)a < 0 ? ~a : a, bits)) \
	X(ctz, 0, NULL, i, __builtin_ffsll(a) - 1) \
	X(perm, 0, NULL, u, permute(a << 32 | b, c)) \
	X(mbcnt_lo, 0, NULL, u, __builtin_popcountll(a & lanes_below(lane)) + b) \
	X(mbcnt_hi, 0, NULL, u, __builtin_popcountll(a & lanes_below(lane) >> 32) + b) \
	X(sad_u8, 0, "u32 u32 u32 u32", u, distances(a, b, 8) + c) \
	X(sad_u16, 0, "u32 u32 u32 u32", u, distances(a, b, 16) + c) \
	X(sad_u32, 0, NULL, u, distances(a, b, 32) + c) \
	X(dot2_u32_u16, 0, "- b32 b32", u, dot(lane, 16, 0)) \
	X(dot2_i32_i16, 0, "- b32 b32", u, dot(lane, 16, 0x11)) \
	X(dot2c_i32_i16, ACCUMULATES, "- b32 b32", u, dot(lane, 16, 0x11)) \
	X(dot4_u32_u8, 0, "- b32 b32", u, dot(lane, 8, 0)) \
	X(dot4_i32_i8, 0, "- b32 b32", u, dot(lane, 8, 0x11)) \
	X(dot4c_i32_i8, ACCUMULATES, "- b32 b32", u, dot(lane, 8, 0x11)) \
	X(dot4_i32_iu8, 0, "i32 b32 b32 i32", u, dot(lane, 8, MODIFIER(neg_lo))) \
	X(cvt_pk_u16_u32, 0, "b32", u, bound(a, 0, 0xffff) | bound(b, 0, 0xffff) << 16) \
	X(cvt_pk_i16_i32, 0, "b32", u, (bound(a, -0x8000, 0x7fff) & 0xffff) | bound(b, -0x8000, 0x7fff) << 16) \
	X(cvt_f32_ubyte0, 0, "f32", f, BYTE(a, 0)) \
	X(cvt_f32_ubyte1, 0, "f32", f, BYTE(a, 1)) \
	X(cvt_f32_ubyte2, 0, "f32", f, BYTE(a, 2)) \
	X(cvt_f32_ubyte3, 0, "f32", f, BYTE(a, 3))
/* clang-format on */

OPERATIONS(OPERATION_FUNCTION)

const struct operation gcn_integer_operations[] = { OPERATIONS(OPERATION_ENTRY){ 0 } };
