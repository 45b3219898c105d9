/* SPDX-License-Identifier: MIT */
/* More cases, for what AMD's compilers make of bytes, halves and short vectors. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef short i16;
typedef _Float16 f16;
typedef u16 u16x2 __attribute__((vector_size(4)));
typedef i16 i16x2 __attribute__((vector_size(4)));
typedef u8 u8x4 __attribute__((vector_size(4)));
typedef f32 f32x2 __attribute__((vector_size(8)));

#define HALF(x) ((f16)(f32)(x))

/* clang-format off */
#define NARROW_CASES(CASE) \
	CASE(shorts, u32, u32, 0, (u16)((u16)((u32)(u16)a * (b >> 16) + c) >> (b & 15)) ^ \
				  (u32)(u16)min((i16)(a >> 16), (i16)c) << 16) \
	CASE(bytes, u32, u32, 0, (u32)((u8x4)a + (u8x4)b * (u8x4)c - ((u8x4)a >> 3))) \
	CASE(pairs, u32, u32, 0, (u32)((u16x2)a * (u16x2)b + (u16x2)c - ((u16x2)a >> 3)) ^ \
				 (u32)(((i16x2)b >> 5) + (i16x2){ 1, 7 }) ^ (u32)((i16x2)a < (i16x2)c)) \
	CASE(saturating, u32, u32, 0, (a + b < a ? ~0u : a + b) ^ (b > c ? b - c : 0) ^ \
				      (u32)min(max((i32)a, -5), 1000)) \
	CASE(halves, f32, f32, 0, (f32)HALF(HALF(HALF(a) + HALF(b)) * HALF(c))) \
	CASE(half_mixed, f32, f32, 0, fmaf(HALF(a), b, -HALF(c)) + (HALF(a) < HALF(b))) \
	CASE(half_to_int, f32, u32, 0, (u32)(i16)HALF(WITHIN(a, -9999, 9999)) + \
				       (u32)HALF((u16)WITHIN(b, 0, 60000))) \
	CASE(single_pairs, f32, f32, 0, ((f32x2){ a, b } * (f32x2){ b, c } - (f32x2){ c, 2 })[0] / \
					((f32x2){ a, b } * (f32x2){ b, c } - (f32x2){ c, 2 })[1])
/* clang-format on */
