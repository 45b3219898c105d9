/* SPDX-License-Identifier: MIT */
/* As much of <fenv.h> as the test kernels use. The values are FLT_ROUNDS's. */
#define FE_TOWARDZERO 0
#define FE_TONEAREST  1
#define FE_UPWARD     2
#define FE_DOWNWARD   3

#define fesetround(direction) __builtin_set_flt_rounds(direction)
