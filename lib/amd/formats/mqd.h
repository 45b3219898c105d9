/* SPDX-License-Identifier: MIT */
/* A compute queue's descriptor: its state in memory, part of which mirrors the CP_HQD registers. */
#ifndef RIG_AMD_FORMATS_MQD_H
#define RIG_AMD_FORMATS_MQD_H

#include <stdbool.h>
#include <stdint.h>

#define MQD_WORDS	512
#define MQD_STRIDE	4096 /* between the descriptors of one queue's dies */
#define MQD_ENGINES_MAX 8

/* The words of struct v9_mqd, v11_compute_mqd and v12_compute_mqd that mirror registers. */
enum mqd_word {
	MQD_BASE_ADDR = 128, /* the first of them: CP_MQD_BASE_ADDR */
	MQD_ACTIVE = 130,
	MQD_PERSISTENT_STATE = 132,
	MQD_PIPE_PRIORITY = 133,
	MQD_QUEUE_PRIORITY = 134,
	MQD_QUANTUM = 135,
	MQD_PQ_BASE = 136,
	MQD_PQ_RPTR_REPORT_ADDR = 139,
	MQD_PQ_WPTR_POLL_ADDR = 141,
	MQD_PQ_DOORBELL_CONTROL = 143,
	MQD_PQ_CONTROL = 145,
	MQD_IB_CONTROL = 149,
	MQD_DEQUEUE_REQUEST = 152,
	MQD_HQ_STATUS0 = 160,
	MQD_CONTROL = 162,
	MQD_EOP_BASE_ADDR = 165,
	MQD_EOP_CONTROL = 167,
	MQD_EOP_RPTR = 168,
	MQD_AQL_CONTROL = 181,
	MQD_PQ_WPTR_HI = 183,
	MQD_AQL_DISPATCH_ID_HI = 186, /* gfx9 only */
};

#define MQD_DOORBELL_EN	     (1u << 30)
#define MQD_EOP_INIT_FETCHER (1u << 31)

struct mqd_format {
	enum mqd_word last_register;
	uint32_t engines;
	uint32_t preload_size;
	uint32_t aql_pq_control;
	uint32_t atomics_status;
	bool has_dies;
};

extern const struct mqd_format mqd_gfx9, mqd_gfx11; /* gfx12 has gfx11's */

struct mqd_queue {
	uint64_t descriptor; /* the address of die 0's */
	uint64_t ring, ring_bytes;
	uint64_t read_pointer, write_pointer;
	uint64_t eop, eop_bytes;
	uint32_t doorbell;	  /* counts 64-bit doorbells */
	uint32_t dies, first_die; /* AQL work-groups go round the dies, starting at @first_die */
	bool is_aql, is_urgent, has_atomics;
};

/* An inactive queue of VMID 0, on every compute unit. */
void mqd_encode(const struct mqd_format *format, const struct mqd_queue *queue, uint32_t die,
		uint32_t words[MQD_WORDS]);

void mqd_set_masks(const struct mqd_format *format, const uint32_t masks[MQD_ENGINES_MAX],
		   uint32_t words[MQD_WORDS]);

#endif
