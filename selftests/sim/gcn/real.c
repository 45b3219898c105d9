// SPDX-License-Identifier: MIT
/* The operations on reals. The approximate ones are exact here, which hardware's error allows. */
#include <math.h>

#include "gcn/operation.h"

struct format {
	int fraction_bits, bias;
	int scale; /* by which a division keeps its operands in range */
};

static struct format format_of(unsigned int bits)
{
	return bits == 64 ? (struct format){ 52, 1023, 128 } :
	       bits == 32 ? (struct format){ 23, 127, 64 } :
			    (struct format){ 10, 15, 0 };
}

static double fused(unsigned int bits, double x, double y, double z)
{
	return bits == 32 ? fmaf(x, y, z) : fma(x, y, z);
}

static double least(double x, double y)
{
	return x == y ? (signbit(x) ? x : y) : isnan(y) || x < y ? x : y;
}

static double most(double x, double y)
{
	return -least(-x, -y);
}

static double minimum(double x, double y)
{
	return isunordered(x, y) ? NAN : least(x, y);
}

static double maximum(double x, double y)
{
	return -minimum(-x, -y);
}

static double median(double x, double y, double z)
{
	if (isnan(x) || isunordered(y, z))
		return least(least(x, y), z);
	return most(least(x, y), least(most(x, y), z));
}

static double fraction(double x, unsigned int bits)
{
	double part = x - floor(x), below_one = 1 - ldexp(1, -format_of(bits).fraction_bits - 1);

	return part > below_one ? below_one : part;
}

static double nearest_even(double x)
{
	return isfinite(x) ? copysign(x - remainder(x, 1), x) : x;
}

static double mantissa(double x)
{
	int exponent;

	return frexp(x, &exponent);
}

static int64_t exponent_of(double x)
{
	return isfinite(x) && x != 0 ? ilogb(x) + 1 : 0;
}

static union value convert(const struct lane *lane, double x)
{
	struct type type = lane->instruction->result.type;
	double most_value = ldexp(1, type.bits - (type.kind == 'i')) - 1;
	double least_value = type.kind == 'i' ? -most_value - 1 : 0;

	if (type.kind == 'f')
		return (union value){ .f = x };
	return (union value){ .i = isnan(x) ? 0 : (int64_t)fmax(fmin(x, most_value), least_value) };
}

static uint64_t half_toward_zero(double x)
{
	uint64_t bits = gcn_from_real(x, 16);

	return bits - (fabs(gcn_to_real(bits, 16)) > fabs(x));
}

static uint64_t brain_float(uint64_t single)
{
	if (isnan(gcn_to_real(single, 32)))
		return single >> 16 | 0x40;
	return (single + 0x7fff + (single >> 16 & 1)) >> 16;
}

static double dot_of_halves(const struct lane *lane)
{
	uint64_t a = lane->in[0].u, b = lane->in[1].u;

	return gcn_to_real(a, 16) * gcn_to_real(b, 16) +
	       gcn_to_real(a >> 16, 16) * gcn_to_real(b >> 16, 16) + lane->in[2].f;
}

/* The bit of v_cmp_class's mask that a value has. */
static unsigned int class_of(uint64_t value, unsigned int bits)
{
	struct format format = format_of(bits);
	uint64_t part = low_bits(value, format.fraction_bits);
	int exponent = low_bits(value, bits - 1) >> format.fraction_bits;
	unsigned int magnitude = exponent ? 2 : part != 0;

	if (exponent == 2 * format.bias + 1 && part)
		return part >> (format.fraction_bits - 1);
	if (exponent == 2 * format.bias + 1)
		magnitude = 3;
	return value >> (bits - 1) ? 5 - magnitude : 6 + magnitude;
}

static int biased_exponent(double x, unsigned int bits)
{
	return low_bits(gcn_from_real(x, bits), bits - 1) >> format_of(bits).fraction_bits;
}

static bool is_denormal(long double x, struct format format)
{
	return x != 0 && fabsl(x) < ldexpl(1, 1 - format.bias);
}

/* The carry tells v_div_fmas that the quotient has been scaled. */
static double scale_division(struct lane *lane, double x, double divisor, double dividend)
{
	struct format format = format_of(lane->bits);
	int top = biased_exponent(dividend, lane->bits);
	bool has_tiny_inverse = is_denormal(1.0L / divisor, format);
	bool has_tiny_quotient = is_denormal((long double)dividend / divisor, format);

	lane->carry = false;
	if (dividend == 0 || divisor == 0)
		return NAN;
	if (top - biased_exponent(divisor, lane->bits) >= (lane->bits == 64 ? 768 : 96)) {
		lane->carry = true;
		return ldexp(x, x == divisor ? format.scale : 0);
	}
	if (is_denormal(divisor, format))
		return ldexp(x, format.scale);
	lane->carry = has_tiny_quotient;
	if (has_tiny_inverse)
		return ldexp(x, !has_tiny_quotient || x == divisor ? -format.scale : 0);
	if (has_tiny_quotient)
		return ldexp(x, x == dividend ? format.scale : 0);
	return ldexp(x, top <= format.fraction_bits + 1 ? format.scale : 0);
}

static double unscale_division(const struct lane *lane, double x, double y, double z)
{
	int scale = format_of(lane->bits).scale;

	if (!lane->carry)
		return fused(lane->bits, x, y, z);
	return (double)ldexpl(fmal(x, y, z), fabs(z) >= 1 ? scale : -scale);
}

static double fix_division(unsigned int bits, double quotient, double divisor, double dividend)
{
	struct format format = format_of(bits);
	double sign = !signbit(divisor) == !signbit(dividend) ? 1 : -1;

	if (!isfinite(divisor) || !isfinite(dividend) || divisor == 0 || dividend == 0)
		return dividend / divisor;
	if (biased_exponent(dividend, bits) - biased_exponent(divisor, bits) <
	    -format.bias - format.fraction_bits)
		return sign * 0;
	return sign * (isfinite(quotient) ? fabs(quotient) : INFINITY);
}

static double segment_of_two_over_pi(double x, unsigned int segment)
{
	int exponent = biased_exponent(x, 64);
	int first = 53 * (int)segment + (exponent > 1077 ? exponent - 1077 : 0);
	uint64_t digits = 0;

	for (int i = 0; i < 53; i++)
		digits = digits << 1 | gcn_bit_of_two_over_pi(first + i);
	return ldexp(digits, -53 - first + (exponent >= 1968 ? 128 : 0));
}

/* clang-format off */
#define OPERATIONS(X) \
	X(add, 0, NULL, f, x + y) \
	X(sub, 0, NULL, f, x - y) \
	X(subrev, 0, NULL, f, y - x) \
	X(mul, 0, NULL, f, x * y) \
	X(mul_legacy, 0, NULL, f, x == 0 || y == 0 ? 0 : x * y) \
	X(mul_dx9_zero, 0, NULL, f, x == 0 || y == 0 ? 0 : x * y) \
	X(fma, 0, NULL, f, fused(bits, x, y, z)) \
	X(fmac, ACCUMULATES, NULL, f, fused(bits, x, y, z)) \
	X(fma_mix, 0, NULL, f, fmaf(x, y, z)) \
	X(min, 0, NULL, f, least(x, y)) \
	X(max, 0, NULL, f, most(x, y)) \
	X(min3, 0, NULL, f, least(least(x, y), z)) \
	X(max3, 0, NULL, f, most(most(x, y), z)) \
	X(minmax, 0, NULL, f, most(least(x, y), z)) \
	X(maxmin, 0, NULL, f, least(most(x, y), z)) \
	X(med3, 0, NULL, f, median(x, y, z)) \
	X(minimum, 0, NULL, f, minimum(x, y)) \
	X(maximum, 0, NULL, f, maximum(x, y)) \
	X(minimum3, 0, NULL, f, minimum(minimum(x, y), z)) \
	X(maximum3, 0, NULL, f, maximum(maximum(x, y), z)) \
	X(floor, 0, NULL, f, floor(x)) \
	X(ceil, 0, NULL, f, ceil(x)) \
	X(trunc, 0, NULL, f, trunc(x)) \
	X(rndne, 0, NULL, f, nearest_even(x)) \
	X(fract, 0, NULL, f, fraction(x, bits)) \
	X(frexp_mant, 0, NULL, f, mantissa(x)) \
	X(frexp_exp, 0, NULL, i, exponent_of(x)) \
	X(ldexp, 0, "- - i32", f, ldexp(x, (int)b)) \
	X(ldexp_f16, 0, "- - i16", f, ldexp(x, (int)b)) \
	X(rcp, FLUSHES, NULL, f, 1 / x) \
	X(rcp_iflag, FLUSHES, NULL, f, 1 / x) \
	X(rsq, FLUSHES, NULL, f, 1 / sqrt(x)) \
	X(sqrt, FLUSHES, NULL, f, sqrt(x)) \
	X(exp, FLUSHES, NULL, f, exp2(x)) \
	X(log, FLUSHES, NULL, f, log2(x)) \
	X(sin, 0, NULL, f, sin(2 * M_PI * remainder(x, 1))) \
	X(cos, 0, NULL, f, cos(2 * M_PI * remainder(x, 1))) \
	X(trig_preop, 0, "- - u32", f, segment_of_two_over_pi(x, b & 31)) \
	X(div_scale, CARRY_OUT, NULL, f, scale_division(lane, x, y, z)) \
	X(div_fmas, CARRY_IN | READS_VCC, NULL, f, unscale_division(lane, x, y, z)) \
	X(div_fixup, 0, NULL, f, fix_division(bits, x, y, z)) \
	X(cvt, 0, NULL, u, convert(lane, x).u) \
	X(cvt_flr, 0, NULL, u, convert(lane, floor(x)).u) \
	X(cvt_floor, 0, NULL, u, convert(lane, floor(x)).u) \
	X(cvt_rpi, 0, NULL, u, convert(lane, floor(x + 0.5)).u) \
	X(cvt_nearest, 0, NULL, u, convert(lane, floor(x + 0.5)).u) \
	X(cvt_hi_f32_f16, 0, "f32 b32", f, gcn_to_real(a >> 16, 16)) \
	X(cvt_pk_rtz, 0, "b32", u, half_toward_zero(x) | half_toward_zero(y) << 16) \
	X(cvt_pk_f16_f32, 0, "b32", u, gcn_from_real(x, 16) | gcn_from_real(y, 16) << 16) \
	X(cvt_pk_bf16_f32, 0, "b32 b32 b32", u, brain_float(a) | brain_float(b) << 16) \
	X(cvt_f32_bf16, 0, "b32 b16", u, a << 16) \
	X(pack, 0, NULL, u, gcn_from_real(x, 16) | gcn_from_real(y, 16) << 16) \
	X(dot2_f32_f16, 0, "- b32 b32", f, dot_of_halves(lane)) \
	X(dot2c_f32_f16, ACCUMULATES, "- b32 b32", f, dot_of_halves(lane)) \
	X(cmp_class_f16, COMPARES, "b32 b16 b32", u, lane->carry = b >> class_of(a, 16) & 1) \
	X(cmp_class_f32, COMPARES, "b32 b32 b32", u, lane->carry = b >> class_of(a, 32) & 1) \
	X(cmp_class_f64, COMPARES, "b32 b64 b32", u, lane->carry = b >> class_of(a, 64) & 1)
/* clang-format on */

OPERATIONS(OPERATION_FUNCTION)

const struct operation gcn_real_operations[] = { OPERATIONS(OPERATION_ENTRY){ 0 } };
