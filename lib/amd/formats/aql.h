/* SPDX-License-Identifier: MIT */
/* AQL packets and their queue's descriptor, from ROCr's inc/hsa*.h and inc/amd_hsa_*.h. */
#ifndef RIG_AMD_AQL_H
#define RIG_AMD_AQL_H

#include <stdbool.h>

#include "amd/formats/resources.h"

#define AQL_PACKET_WORDS 16
/* The first word of a slot that holds no packet. */
#define AQL_EMPTY 1u

/* Of a packet's first word. */
#define AQL_TYPE_DISPATCH 2u
#define AQL_BARRIER	  (1u << 8)
#define AQL_ACQUIRE_SHIFT 9
#define AQL_RELEASE_SHIFT 11
#define AQL_SETUP_SHIFT	  16

/* Whose stores a packet sees as it starts, or who sees its own as it ends. */
enum aql_scope {
	AQL_SCOPE_NONE,
	AQL_SCOPE_AGENT,
	AQL_SCOPE_SYSTEM,
};

/* hsa_kernel_dispatch_packet_t. A kernel may read its own, whatever the queue's format. */
struct aql_dispatch {
	uint32_t header;
	uint16_t block[3];
	uint16_t reserved0;
	uint32_t threads[3];
	uint32_t private_bytes;
	uint32_t shared_bytes;
	uint64_t descriptor;
	uint64_t args;
	uint64_t reserved1;
	uint64_t completion_signal;
};

/* The fields of amd_queue_t that tell a dispatch where its scratch is. */
struct aql_scratch {
	uint32_t ring_size;
	uint32_t resource[4];
	uint32_t address[2];
	uint32_t die_bytes[2];
	uint32_t lane_bytes;
};

/* amd_queue_t. Kernels read the apertures from it, whatever the queue's format. */
struct aql_queue {
	uint32_t type;
	uint32_t features;
	uint64_t address;
	uint64_t doorbell_signal;
	uint32_t packets;
	uint32_t reserved0;
	uint64_t id;
	uint32_t reserved1[4];
	uint64_t write_index;
	uint32_t shared_base_high;
	uint32_t private_base_high;
	uint32_t last_cu;
	uint32_t last_wave;
	uint32_t reserved2[12];
	uint64_t read_index;
	uint32_t read_index_offset;
	struct aql_scratch scratch;
	uint32_t properties;
	uint64_t reserved3;
	uint64_t inactive_signal; /* where the firmware says why it has stopped the queue */
	uint32_t reserved4[14];
};

#define AQL_SIGNAL_USER 1

/* amd_signal_t, at a multiple of its size. */
struct aql_signal {
	uint64_t kind;
	uint64_t value;
	uint64_t reserved[6];
};

/* Of an inactive signal. Zeroing it lets the queue go on. */
#define AQL_WANTS_SCRATCH 0x401u

/* What the other values mean. */
const char *aql_name_stop(uint64_t value);

_Static_assert(sizeof(struct aql_dispatch) == AQL_PACKET_WORDS * 4, "not HSA's packet");
_Static_assert(offsetof(struct aql_queue, read_index) == 128 && sizeof(struct aql_queue) == 256,
	       "not ROCr's amd_queue_t");

/*
 * Every packet here waits for those before it. A dispatch sees this GPU's earlier stores, and all
 * see its own: each die has an L2, so no later packet of one die could write them back.
 */
static inline uint32_t aql_dispatch_header(uint32_t dimensions)
{
	return AQL_TYPE_DISPATCH | AQL_BARRIER | AQL_SCOPE_AGENT << AQL_ACQUIRE_SHIFT |
	       AQL_SCOPE_SYSTEM << AQL_RELEASE_SHIFT | dimensions << AQL_SETUP_SHIFT;
}

/* Makes a dispatch see the stores of copy engines, the host and other GPUs too. */
uint32_t aql_acquire_all(uint32_t header);

/* A packet that runs the @count PM4 words at @address on every die. */
void aql_encode_call(uint32_t packet[AQL_PACKET_WORDS], uint64_t address, uint32_t count,
		     enum aql_scope release);

/*
 * A packet that waits until the low half of the value at @address, in a signal, is at least @value.
 */
void aql_encode_wait(uint32_t packet[AQL_PACKET_WORDS], uint64_t address, uint32_t value);

/* Sets the fields that are the same in every queue, and leaves the rest. */
void aql_init_queue(struct aql_queue *queue);

/* For GFX9, the one generation that has several dies. */
struct aql_scratch aql_encode_scratch(const struct rig_amd_gpu *gpu,
				      const struct amd_scratch *scratch);

#endif
