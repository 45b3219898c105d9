// SPDX-License-Identifier: MIT
/* Each case twice: on a thread's own operands, and on arguments, which reach the scalar ALU. */
#include "kernel.h"

#include "../../sim-cuda/intrinsics.h"
#include "cases.h"

#undef expf
#undef exp2f
#undef logf
#undef powf
#undef sinf
#undef tanhf
#undef atan2f
#undef erff
#undef rsqrtf
#undef __sinf
#undef __cosf
#undef __log2f
#define expf	  ocml_expf
#define exp2f	  ocml_exp2f
#define logf	  ocml_logf
#define powf	  ocml_powf
#define sinf	  ocml_sinf
#define tanhf	  ocml_tanhf
#define atan2f	  ocml_atan2f
#define erff	  ocml_erff
#define rsqrtf	  ocml_rsqrtf
#define fmodf	  ocml_fmodf
#define exp	  ocml_exp
#define log	  ocml_log
#define cos	  ocml_cos
#define __sinf(x) __builtin_amdgcn_sinf((x) * 0.15915494f)
#define __cosf(x) __builtin_amdgcn_cosf((x) * 0.15915494f)
#define __log2f	  __builtin_amdgcn_logf

#define KERNELS(name, type, result, tolerance, expression)                \
	KERNEL name##_each(const type *in, result *out)                   \
	{                                                                 \
		u32 i = THREAD;                                           \
		type a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2]; \
                                                                          \
		(void)b, (void)c;                                         \
		out[i] = expression;                                      \
	}                                                                 \
	KERNEL name##_once(result *out, type a, type b, type c)           \
	{                                                                 \
		*out = expression;                                        \
	}

INTEGER_CASES(KERNELS)
FLOAT_CASES(KERNELS)
NARROW_CASES(KERNELS)
