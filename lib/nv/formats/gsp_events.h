/* SPDX-License-Identifier: MIT */
/* What the GSP sends unasked: its error records, and programs for the CPU to run. */
#ifndef RIG_NV_FORMATS_GSP_EVENTS_H
#define RIG_NV_FORMATS_GSP_EVENTS_H

#include "nv/formats/gsp_queue.h"

#define GSP_EVENT_TEXT_BYTES 320

/* Words an event that reports an error, in printable ASCII. False for any other record. */
bool gsp_event_describe(const struct gsp_record *record, char text[GSP_EVENT_TEXT_BYTES]);

/* A channel that the GSP has stopped. */
struct gsp_fault {
	uint32_t channel;
	uint32_t xid;
	uint64_t address; /* these two are for an MMU fault */
	uint32_t mmu_fault_type;
};

/* False unless the record is a whole GSP_EVENT_RC_TRIGGERED. */
bool gsp_event_fault(const struct gsp_record *record, struct gsp_fault *fault);

enum gsp_opcode {
	GSP_OP_WRITE,
	GSP_OP_MODIFY,
	GSP_OP_POLL,
	GSP_OP_DELAY,
	GSP_OP_STORE,
	GSP_OP_CORE_RESET,
	GSP_OP_CORE_START,
	GSP_OP_CORE_WAIT_FOR_HALT,
	GSP_OP_CORE_RESUME,
	GSP_OP_COUNT,
};

/* What a step has no use for is 0. */
struct gsp_step {
	enum gsp_opcode opcode;
	uint32_t offset, mask, value;
	uint32_t microseconds;
};

struct gsp_sequence {
	const uint8_t *next, *end;
};

/*
 * Checks every step of a GSP_EVENT_RUN_CPU_SEQUENCER, so that a bad one runs none. Registers must
 * lie within @register_bytes. Returns -EPROTO.
 */
int gsp_sequence_open(const struct gsp_record *record, uint64_t register_bytes,
		      struct gsp_sequence *sequence);

/* False after the last. */
bool gsp_sequence_next(struct gsp_sequence *sequence, struct gsp_step *step);

#endif
