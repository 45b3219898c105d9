/* SPDX-License-Identifier: MIT */
/* Builds packets for the copy engines, SDMA 4.4 to 7. The caller has made room for them. */
#ifndef RIG_AMD_SDMA_H
#define RIG_AMD_SDMA_H

#include <rig/amd_abi.h>

/* Of one copy or fill, as Linux limits them. */
#define SDMA_MAX_BYTES	     (UINT32_C(1) << 22)
#define SDMA_CLOCK_ALIGNMENT 32

struct sdma {
	uint32_t major;
	uint32_t *words;
	size_t count;
};

/* Waits for earlier copies and fills, which may otherwise overlap later ones. It is a zero. */
void sdma_drain(struct sdma *sdma);

/* @bytes is 1 to SDMA_MAX_BYTES. */
void sdma_copy(struct sdma *sdma, uint64_t to, uint64_t from, uint32_t bytes);
void sdma_fill_byte(struct sdma *sdma, uint64_t address, uint8_t value);
/* @address and @bytes are multiples of 4. */
void sdma_fill_words(struct sdma *sdma, uint64_t address, uint32_t value, uint32_t bytes);

/* Holds the queue until the word at @address is at least @value. */
void sdma_await_word(struct sdma *sdma, uint64_t address, uint32_t value);

/* Each follows all earlier packets. */
void sdma_store_word(struct sdma *sdma, uint64_t address, uint32_t value);
void sdma_store_clock(struct sdma *sdma, uint64_t address);
void sdma_interrupt(struct sdma *sdma, uint32_t id);

/* From SDMA 5 on, copies can pass through the shaders' L2. Before that these add nothing. */
void sdma_invalidate(struct sdma *sdma);
void sdma_write_back(struct sdma *sdma);

#endif
