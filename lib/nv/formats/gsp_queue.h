/* SPDX-License-Identifier: MIT */
/*
 * The two rings in host memory that carry RPCs to the GSP, and its replies and events back. Nothing
 * here waits or touches a register. Whatever the GSP writes is copied once and then checked.
 */
#ifndef RIG_NV_FORMATS_GSP_QUEUE_H
#define RIG_NV_FORMATS_GSP_QUEUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GSP_QUEUE_BYTES	      0x40000
#define GSP_ELEMENT_BYTES     4096
#define GSP_RECORD_BYTES_MAX  (16 * GSP_ELEMENT_BYTES)
#define GSP_RECORD_HEAD_BYTES 80
#define GSP_BODY_BYTES_MAX    (GSP_RECORD_BYTES_MAX - GSP_RECORD_HEAD_BYTES)

/* From NVIDIA's rpc_global_enums.h. */
enum gsp_function {
	GSP_FREE = 10,
	GSP_UNLOADING_GUEST_DRIVER = 47,
	GSP_GET_STATIC_INFO = 65,
	GSP_CONTINUATION_RECORD = 71,
	GSP_SET_SYSTEM_INFO = 72,
	GSP_SET_REGISTRY = 73,
	GSP_RM_CONTROL = 76,
	GSP_RM_ALLOC = 103,
	GSP_EVENT_INIT_DONE = 0x1001,
	GSP_EVENT_RUN_CPU_SEQUENCER = 0x1002,
	GSP_EVENT_RC_TRIGGERED = 0x1004,
	GSP_EVENT_MMU_FAULT_QUEUED = 0x1005,
	GSP_EVENT_OS_ERROR_LOG = 0x1006,
	GSP_EVENT_POST_NOCAT_RECORD = 0x1020,
};

struct gsp_ring {
	uint8_t *elements;
	uint32_t count;
	uint32_t position; /* where this side writes or reads next */
	uint32_t sequence;
	uint8_t *write_pointer, *read_pointer;
};

struct gsp_queue {
	uint8_t *memory;
	struct gsp_ring command, status;
	uint64_t staging[GSP_RECORD_BYTES_MAX / sizeof(uint64_t)];
};

/* @body is valid until the next call on the queue. */
struct gsp_record {
	uint32_t function, result;
	const uint8_t *body;
	size_t bytes;
};

/* One RPC. The reply is written over the body. The last three fields start at zero. */
struct gsp_call {
	uint32_t function;
	void *body;
	size_t bytes;
	size_t sent, received;
	uint32_t result;
};

/* @memory is zeroed, and has GSP_QUEUE_BYTES for the commands and as many after them. */
void gsp_queue_init(struct gsp_queue *queue, void *memory);

/* Takes up the status ring. -EAGAIN, with no message, until the GSP has described it. */
int gsp_queue_link(struct gsp_queue *queue);

/*
 * Puts the call's next record into the ring: it is whole when @sent reaches @bytes. Returns
 * -EAGAIN, with no message, if there is no room yet, or -EPROTO.
 */
int gsp_queue_send(struct gsp_queue *queue, struct gsp_call *call);

/* Takes the next record. Returns -EAGAIN, with no message, if there is none, or -EPROTO. */
int gsp_queue_receive(struct gsp_queue *queue, struct gsp_record *record);

enum gsp_reply {
	GSP_REPLY_OTHER, /* the record is no part of it: an event */
	GSP_REPLY_PART,
	GSP_REPLY_WHOLE, /* though it may be shorter than the call */
};

enum gsp_reply gsp_call_take(struct gsp_call *call, const struct gsp_record *record);

#endif
