/* SPDX-License-Identifier: MIT */
/* One XCC of the graphics and compute block, as gc.c, rlc.c, mec.c and hqd.c share it. */
#ifndef SIM_AMD_XCC_H
#define SIM_AMD_XCC_H

#include "amd/gpu.h"

#define MES	      3 /* the scheduler's micro engine */
#define MICRO_ENGINES 4
#define PIPES	      4
#define QUEUES	      8
#define ARRAYS	      16

/* A queue slot's registers, counted from CP_MQD_BASE_ADDR. An upper half follows its lower. */
enum hqd_word {
	HQD_MQD = 0x00,
	HQD_ACTIVE = 0x02,
	HQD_VMID = 0x03,
	HQD_PERSISTENT_STATE = 0x04,
	HQD_BASE = 0x08,
	HQD_BASE_HI = 0x09,
	HQD_RPTR = 0x0a,
	HQD_RPTR_REPORT = 0x0b,
	HQD_WPTR_POLL = 0x0d,
	HQD_DOORBELL = 0x0f,
	HQD_CONTROL = 0x11,
	HQD_IB_CONTROL = 0x15,
	HQD_DEQUEUE = 0x18,
	HQD_MQD_CONTROL = 0x22,
	HQD_EOP = 0x25,
	HQD_EOP_CONTROL = 0x27,
	HQD_SAVE_AREA = 0x2b,
	HQD_AQL = 0x35,
	HQD_WPTR = 0x36,
	HQD_WPTR_HI = 0x37,
	HQD_WORDS = 0x3b,
};

/* In dwords: where a descriptor has them, in v9_structs.h, v11_structs.h and v12_structs.h. */
#define MQD_HQD 128

/* CP_HQD_PQ_CONTROL and CP_HQD_PQ_DOORBELL_CONTROL */
#define HQD_QUEUE_SIZE	    0x0000003f
#define HQD_DOORBELL_OFFSET 0x0ffffffc
#define HQD_DOORBELL_ENABLE 0x40000000

#define RLC_ENABLE_F32 0x1 /* RLC_CNTL */

struct slot {
	unsigned int me, pipe, queue;
};

struct hqd {
	uint32_t words[HQD_WORDS];
	struct task dequeue;
	struct job *job; /* from its first doorbell; the dies of an AQL queue share one */
};

enum fuse_owner {
	BY_FACTORY,
	BY_DRIVER,
	FUSE_OWNERS,
};

struct pipe {
	uint32_t start[2];
	uint64_t started_at; /* @start, when it last left reset */
	uint32_t interrupts;
};

enum xcc_word {
	GFX_CNTL,
	GFX_INDEX,
	MEC_CNTL,
	MEC_RS64_CNTL,
	DOORBELL_LOWER,
	DOORBELL_UPPER,
	SOFT_RESET,
	XCP_CTL,
	RLC_CNTL,
	RLC_SAFE_MODE,
	RLC_CLOCK_OVERRIDE,
	RLC_CLOCK,
	RLC_CLOCK_HI,
	XCC_WORDS,
};

struct xcc {
	uint16_t arrays_off[FUSE_OWNERS], units_off[FUSE_OWNERS][ARRAYS];
	/* A reset clears the rest. */
	struct xcc_state {
		uint32_t words[XCC_WORDS];
		uint32_t sh_mem_configs[VMIDS], sh_mem_bases[VMIDS];
		struct task autoload, safe_mode;
		bool in_safe_mode;
		struct pipe pipes[MICRO_ENGINES][PIPES];
		struct hqd hqds[MICRO_ENGINES][PIPES][QUEUES];
	} state;
};

static inline struct xcc_state *xcc_state(const struct unit *unit)
{
	return &((struct xcc *)unit->state)->state;
}

static inline struct hqd *xcc_hqd(const struct unit *unit, struct slot slot)
{
	return &xcc_state(unit)->hqds[slot.me][slot.pipe][slot.queue];
}

/* enum interrupt_node_id_per_aid */
static inline unsigned int xcc_node(unsigned int instance)
{
	return instance / 2 * 4 + 1 + instance % 2;
}

/* gc.c */
uint32_t xcc_read_word(struct unit *unit, unsigned int key);
void xcc_write_word(struct unit *unit, unsigned int key, uint32_t value);
bool xcc_is_live(const struct gpu *gpu, unsigned int instance);
uint16_t xcc_working_units(const struct unit *unit, unsigned int array);
/* Makes all the live XCCs one partition. */
void xccs_join(struct gpu *gpu);
struct slot xcc_selected_slot(const struct unit *unit);
bool xcc_has_slot(const struct gpu *gpu, struct slot slot);
/* Steps through every slot that a chip could have, from all zeros. False after the last. */
bool next_slot(struct slot *slot);

/* rlc.c */
void rlc_map(struct unit *unit);
bool rlc_counts_events(const struct gpu *gpu);

/* mec.c */
void mec_map(struct unit *unit);
void mec_enter_stage(struct unit *unit);

/* hqd.c */
void hqd_map(struct unit *unit);
void hqd_enter_stage(struct unit *unit);
/* Makes it inactive, and drops its work on every die. */
void hqd_stop(struct unit *unit, struct slot slot);

#endif
