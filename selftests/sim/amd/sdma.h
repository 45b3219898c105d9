/* SPDX-License-Identifier: MIT */
/* A copy engine, as its registers (sdma.c) and its queues' work (sdma_work.c) share it. */
#ifndef SIM_AMD_SDMA_H
#define SIM_AMD_SDMA_H

#include "amd/work.h"

#define MAX_QUEUES 10

/* RB_CNTL */
#define RB_ENABLE	      0x0000001
#define RB_SIZE		      0x000003e
#define RPTR_WRITEBACK_ENABLE 0x0001000
#define RB_VMID		      0xf000000

#define DOORBELL_ENABLE 0x10000000
#define TRAP_ENABLE	0x1 /* CNTL */
#define UTC_L1_ENABLE	0x2
#define HALT		0x1 /* F32_CNTL and MCU_CNTL */

enum word {
	RB_CNTL,
	RB_BASE,
	RB_BASE_HI,
	RB_RPTR,
	RB_RPTR_HI,
	RB_WPTR,
	RB_WPTR_HI,
	RPTR_ADDRESS,
	RPTR_ADDRESS_HI,
	WPTR_ADDRESS,
	WPTR_ADDRESS_HI,
	MINOR_UPDATE,
	DOORBELL,
	DOORBELL_OFFSET,
	WORDS,
};

enum engine_word {
	CNTL,
	CORE_CNTL,
	ENGINE_WORDS,
};

struct sdma {
	uint64_t stopped_at; /* the first queue's read pointer, until a reset */
	unsigned int number;
	uint32_t words[ENGINE_WORDS];
	uint32_t queues[MAX_QUEUES][WORDS];
	struct job *jobs[MAX_QUEUES];
};

static inline uint64_t pair(const uint32_t *words, enum word word)
{
	return join(words[word], words[word + 1]);
}

bool sdma_is_halted(const struct unit *unit);
/* An enabled queue has a new write pointer. */
void sdma_ring(struct unit *unit, unsigned int queue, uint64_t wptr);

#endif
