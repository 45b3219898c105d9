// SPDX-License-Identifier: MIT
/*
 * Fields are from Linux's amdgpu/vega10_sdma_pkt_open.h and sdma_v6_0_0_pkt_open.h. Their values
 * are those that ROCr's core/runtime/amd_blit_sdma.cpp gives a user's queue.
 */
#include <string.h>

#include "amd/formats/gcr.h"
#include "amd/formats/sdma.h"
#include "core/util.h"

#define OPERATION(op, sub_op) ((op) | (sub_op) << 8)

enum {
	NOP = OPERATION(0, 0),
	COPY_LINEAR = OPERATION(1, 0),
	FENCE = OPERATION(5, 0),
	TRAP = OPERATION(6, 0),
	POLL_REGMEM = OPERATION(8, 0),
	CONSTANT_FILL = OPERATION(11, 0),
	TIMESTAMP_GET_GLOBAL = OPERATION(13, 2),
	USER_GCR = OPERATION(17, 1),
};

#define FENCE_UNCACHED (3u << 16)
#define FILL_WORDS     (2u << 30)
#define POLL_AT_LEAST  (5u << 28)
#define POLL_MEMORY    (1u << 31)
#define POLL_FOR_EVER  (0xfffu << 16 | 4) /* retries, and the interval */

#define GCR_SHIFT 16

#define FIRST_WITH_L2 5

#define put(sdma, ...)                                                         \
	do {                                                                   \
		const uint32_t packet[] = { __VA_ARGS__ };                     \
                                                                               \
		memcpy(&(sdma)->words[(sdma)->count], packet, sizeof(packet)); \
		(sdma)->count += ARRAY_SIZE(packet);                           \
	} while (0)

void sdma_drain(struct sdma *sdma)
{
	put(sdma, NOP);
}

void sdma_copy(struct sdma *sdma, uint64_t to, uint64_t from, uint32_t bytes)
{
	put(sdma, COPY_LINEAR, bytes - 1, 0, from, from >> 32, to, to >> 32);
}

void sdma_fill_byte(struct sdma *sdma, uint64_t address, uint8_t value)
{
	put(sdma, CONSTANT_FILL, address, address >> 32, value * 0x01010101u, 0);
}

void sdma_fill_words(struct sdma *sdma, uint64_t address, uint32_t value, uint32_t bytes)
{
	put(sdma, CONSTANT_FILL | FILL_WORDS, address, address >> 32, value, bytes - sizeof(value));
}

void sdma_await_word(struct sdma *sdma, uint64_t address, uint32_t value)
{
	put(sdma, POLL_REGMEM | POLL_MEMORY | POLL_AT_LEAST, address, address >> 32, value,
	    UINT32_MAX, POLL_FOR_EVER);
}

void sdma_store_word(struct sdma *sdma, uint64_t address, uint32_t value)
{
	put(sdma, FENCE | (sdma->major >= FIRST_WITH_L2 ? FENCE_UNCACHED : 0), address,
	    address >> 32, value);
}

void sdma_store_clock(struct sdma *sdma, uint64_t address)
{
	put(sdma, TIMESTAMP_GET_GLOBAL, address, address >> 32);
}

void sdma_interrupt(struct sdma *sdma, uint32_t id)
{
	put(sdma, TRAP, id);
}

static void request_caches(struct sdma *sdma, uint32_t control)
{
	if (sdma->major >= FIRST_WITH_L2)
		put(sdma, USER_GCR, 0, control << GCR_SHIFT, 0, 0);
}

void sdma_invalidate(struct sdma *sdma)
{
	request_caches(sdma, GCR_GL2_WB | GCR_GLK_WB | GCR_GL2_INV | GCR_GL1_INV | GCR_GLV_INV |
				     GCR_GLK_INV);
}

void sdma_write_back(struct sdma *sdma)
{
	request_caches(sdma, GCR_GL2_WB | GCR_GLK_WB);
}
