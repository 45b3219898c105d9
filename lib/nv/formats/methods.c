// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/util.h"
#include "nv/formats/bank.h"
#include "nv/formats/methods.h"

#define NV_SEM_RELEASE_WFI (1u << 20)

#define NVC6C0_SET_SHADER_SHARED_MEMORY_WINDOW_A       0x02a0
#define NVC6C0_SET_SHADER_LOCAL_MEMORY_NON_THROTTLED_A 0x02e4
#define NVC6C0_SET_SHADER_LOCAL_MEMORY_A	       0x0790
#define NVC6C0_SET_SHADER_LOCAL_MEMORY_WINDOW_A	       0x07b0

#define ALL_SMS 0xff

#define NVC6C0_LINE_LENGTH_IN	0x0180
#define NVC6C0_LAUNCH_DMA	0x01b0
#define NVC6C0_LOAD_INLINE_DATA 0x01b4

/* NVC6C0_LAUNCH_DMA */
#define INLINE_PITCH_LAYOUT 1
#define INLINE_FLUSH	    (1u << 4)

#define NON_INCREMENTING (2u << 29) /* added to a header, it sends every word to one method */

#define NV_TRANSFER_BYTES_MAX (UINT64_C(1) << 31)

#define NVC6B5_SET_SEMAPHORE_A	 0x0240
#define NVC6B5_LAUNCH_DMA	 0x0300
#define NVC6B5_OFFSET_IN_UPPER	 0x0400
#define NVC6B5_OFFSET_OUT_UPPER	 0x0408
#define NVC6B5_LINE_LENGTH_IN	 0x0418
#define NVC6B5_SET_REMAP_CONST_B 0x0704

/* NVC6B5_LAUNCH_DMA */
#define DMA_NON_PIPELINED    2
#define DMA_FLUSH	     (1u << 2)
#define DMA_RELEASE_ONE_WORD (1u << 3)
#define DMA_PITCH_LAYOUTS    (1u << 7 | 1u << 8)
#define DMA_REMAP	     (1u << 10)

/* NVC6B5_SET_REMAP_COMPONENTS, with one component. */
#define REMAP_DST_X_CONST_B	     5
#define REMAP_COMPONENT_BYTES(bytes) (((bytes) - 1) << 16)

/* The engines take the upper half first. */
static uint32_t *put_address(uint32_t *at, uint64_t address)
{
	*at++ = address >> 32;
	*at++ = address;
	return at;
}

static uint32_t *encode_address(uint32_t *at, enum nv_subchannel subchannel, uint32_t method,
				uint64_t address)
{
	*at++ = nv_method_header(subchannel, method, 2);
	return put_address(at, address);
}

uint32_t *nv_encode_context(uint32_t *at, uint64_t local_address, uint64_t bytes_per_tpc)
{
	const enum nv_subchannel compute = NV_SUBCHANNEL_COMPUTE;

	at = encode_address(at, compute, NVC6C0_SET_SHADER_LOCAL_MEMORY_WINDOW_A, NV_LOCAL_WINDOW);
	at = encode_address(at, compute, NVC6C0_SET_SHADER_SHARED_MEMORY_WINDOW_A,
			    NV_SHARED_WINDOW);
	at = encode_address(at, compute, NVC6C0_SET_SHADER_LOCAL_MEMORY_A, local_address);
	*at++ = nv_method_header(compute, NVC6C0_SET_SHADER_LOCAL_MEMORY_NON_THROTTLED_A, 3);
	at = put_address(at, bytes_per_tpc);
	*at++ = ALL_SMS;
	return at;
}

uint32_t *nv_encode_release_when_idle(uint32_t *at, uint64_t address, uint32_t value)
{
	return nv_encode_semaphore(at, address, value, NV_SEM_RELEASE | NV_SEM_RELEASE_WFI);
}

size_t nv_write_words(uint32_t bytes)
{
	return 8 + divide_up(bytes, sizeof(uint32_t));
}

uint32_t *nv_encode_write(uint32_t *at, uint64_t to, const void *data, uint32_t bytes)
{
	const enum nv_subchannel compute = NV_SUBCHANNEL_COMPUTE;
	uint32_t words = divide_up(bytes, sizeof(*at));

	*at++ = nv_method_header(compute, NVC6C0_LINE_LENGTH_IN, 4);
	*at++ = bytes;
	*at++ = 1;
	at = put_address(at, to);
	at = nv_encode_method(at, compute, NVC6C0_LAUNCH_DMA, INLINE_PITCH_LAYOUT | INLINE_FLUSH);
	*at++ = nv_method_header(compute, NVC6C0_LOAD_INLINE_DATA, words) + NON_INCREMENTING;
	at[words - 1] = 0;
	memcpy(at, data, bytes);
	return at + words;
}

size_t nv_transfer_words(uint64_t bytes)
{
	return 9 * (divide_up(bytes, NV_TRANSFER_BYTES_MAX) + 1);
}

static uint32_t *encode_line(uint32_t *at, uint32_t length, uint32_t flags)
{
	at = nv_encode_method(at, NV_SUBCHANNEL_COPY, NVC6B5_LINE_LENGTH_IN, length);
	return nv_encode_method(at, NV_SUBCHANNEL_COPY, NVC6B5_LAUNCH_DMA,
				DMA_NON_PIPELINED | DMA_PITCH_LAYOUTS | flags);
}

uint32_t *nv_encode_copy(uint32_t *at, uint64_t to, uint64_t from, uint64_t bytes)
{
	for (uint64_t done = 0; done < bytes; done += NV_TRANSFER_BYTES_MAX) {
		*at++ = nv_method_header(NV_SUBCHANNEL_COPY, NVC6B5_OFFSET_IN_UPPER, 4);
		at = put_address(at, from + done);
		at = put_address(at, to + done);
		at = encode_line(at, MIN(bytes - done, NV_TRANSFER_BYTES_MAX), 0);
	}
	return at;
}

uint32_t *nv_encode_fill(uint32_t *at, uint64_t to, uint64_t bytes, uint32_t pattern,
			 uint32_t pattern_bytes)
{
	/* The engine writes so many elements a cycle, whatever their size. */
	while (pattern_bytes < sizeof(pattern) && !((to | bytes) & pattern_bytes)) {
		pattern |= pattern << 8 * pattern_bytes;
		pattern_bytes *= 2;
	}
	*at++ = nv_method_header(NV_SUBCHANNEL_COPY, NVC6B5_SET_REMAP_CONST_B, 2);
	*at++ = pattern;
	*at++ = REMAP_DST_X_CONST_B | REMAP_COMPONENT_BYTES(pattern_bytes);
	for (uint64_t done = 0; done < bytes; done += NV_TRANSFER_BYTES_MAX) {
		at = encode_address(at, NV_SUBCHANNEL_COPY, NVC6B5_OFFSET_OUT_UPPER, to + done);
		at = encode_line(at, MIN(bytes - done, NV_TRANSFER_BYTES_MAX) / pattern_bytes,
				 DMA_REMAP);
	}
	return at;
}

uint32_t *nv_encode_copy_release(uint32_t *at, uint64_t address, uint32_t value)
{
	*at++ = nv_method_header(NV_SUBCHANNEL_COPY, NVC6B5_SET_SEMAPHORE_A, 3);
	at = put_address(at, address);
	*at++ = value;
	return nv_encode_method(at, NV_SUBCHANNEL_COPY, NVC6B5_LAUNCH_DMA,
				DMA_FLUSH | DMA_RELEASE_ONE_WORD);
}
