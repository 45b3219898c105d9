/* SPDX-License-Identifier: MIT */
/*
 * As much of <math.h> as the test kernels use. What clang has no code for is AMD's own library's.
 */
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)

int abs(int x);
long long llabs(long long x);

#define BOTH(name, ...)                    \
	float name##f(__VA_ARGS__(float)); \
	double name(__VA_ARGS__(double));
#define FROM_OCML(name, ...)                                                      \
	float ocml_##name##f(__VA_ARGS__(float)) __asm__("__ocml_" #name "_f32"); \
	double ocml_##name(__VA_ARGS__(double)) __asm__("__ocml_" #name "_f64");
#define ONE(type)   type
#define TWO(type)   type, type
#define THREE(type) type, type, type

BOTH(fabs, ONE)
BOTH(sqrt, ONE)
BOTH(floor, ONE)
BOTH(ceil, ONE)
BOTH(trunc, ONE)
BOTH(rint, ONE)
BOTH(round, ONE)
BOTH(fmin, TWO)
BOTH(fmax, TWO)
BOTH(copysign, TWO)
BOTH(fma, THREE)
FROM_OCML(exp, ONE)
FROM_OCML(exp2, ONE)
FROM_OCML(log, ONE)
FROM_OCML(log2, ONE)
FROM_OCML(sin, ONE)
FROM_OCML(cos, ONE)
FROM_OCML(tanh, ONE)
FROM_OCML(erf, ONE)
FROM_OCML(rsqrt, ONE)
FROM_OCML(pow, TWO)
FROM_OCML(atan2, TWO)
FROM_OCML(fmod, TWO)
