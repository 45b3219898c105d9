// SPDX-License-Identifier: MIT
/* As ROCr's core/runtime/amd_aql_queue.cpp, with the buffer resource of core/inc/registers.h. */
#include "amd/formats/aql.h"
#include "amd/formats/pm4.h"

#define TYPE_VENDOR	     0u
#define SCOPE_MASK	     3u
#define VENDOR_PM4	     1u
#define VENDOR_BARRIER_VALUE 2u
#define CONDITION_AT_LEAST   3u

#define QUEUE_FEATURE_DISPATCH 1u
#define QUEUE_POINTERS_64      (1u << 1)

#define RESOURCE1_SWIZZLE     (1u << 31)
#define RESOURCE3_XYZW	      (4u | 5u << 3 | 6u << 6 | 7u << 9)
#define RESOURCE3_UINT_32     (4u << 12 | 4u << 15)
#define RESOURCE3_WORD_A_LANE (1u << 19 | 3u << 21 | 1u << 23) /* of 64 lanes */

uint32_t aql_acquire_all(uint32_t header)
{
	return (header & ~(SCOPE_MASK << AQL_ACQUIRE_SHIFT)) | AQL_SCOPE_SYSTEM
								       << AQL_ACQUIRE_SHIFT;
}

void aql_encode_call(uint32_t packet[AQL_PACKET_WORDS], uint64_t address, uint32_t count,
		     enum aql_scope release)
{
	struct pm4 pm4 = { .words = &packet[1], .capacity = AQL_PACKET_WORDS - 1 };
	size_t next;

	memset(packet, 0, AQL_PACKET_WORDS * sizeof(*packet));
	packet[0] = TYPE_VENDOR | AQL_BARRIER | release << AQL_RELEASE_SHIFT |
		    VENDOR_PM4 << AQL_SETUP_SHIFT;
	pm4_call(&pm4, address, count);
	next = 1 + pm4.count;
	packet[next] = AQL_PACKET_WORDS - next - 1; /* the words that follow */
}

void aql_encode_wait(uint32_t packet[AQL_PACKET_WORDS], uint64_t address, uint32_t value)
{
	const struct {
		uint32_t header, reserved0;
		uint64_t signal, value, mask;
		uint32_t condition, reserved1[7];
	} barrier = {
		.header = TYPE_VENDOR | AQL_BARRIER | VENDOR_BARRIER_VALUE << AQL_SETUP_SHIFT,
		.signal = address - offsetof(struct aql_signal, value),
		.value = value,
		.mask = UINT32_MAX,
		.condition = CONDITION_AT_LEAST,
	};

	_Static_assert(sizeof(barrier) == AQL_PACKET_WORDS * sizeof(*packet), "not a packet");
	memcpy(packet, &barrier, sizeof(barrier));
}

const char *aql_name_stop(uint64_t value)
{
	static const struct {
		uint32_t bits;
		const char *cause;
	} causes[] = {
		{ 0x2, "a dispatch has invalid dimensions" },
		{ 0x4, "a dispatch asks for too much shared memory" },
		{ 0x8, "a dispatch has no valid code" },
		{ 0x120, "a packet is malformed" },
		{ 0x40, "a block is too large" },
		{ 0x80, "a block needs more registers than a compute unit has" },
		{ 0x20000000, "a kernel used an address outside every aperture" },
		{ 0x40000000, "a kernel ran an illegal instruction" },
		{ 0x80000000, "a kernel trapped" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (value & causes[i].bits)
			return causes[i].cause;
	return "the cause is unknown";
}

void aql_init_queue(struct aql_queue *queue)
{
	queue->features = QUEUE_FEATURE_DISPATCH;
	queue->read_index_offset = offsetof(struct aql_queue, read_index);
	queue->properties = QUEUE_POINTERS_64;
}

struct aql_scratch aql_encode_scratch(const struct rig_amd_gpu *gpu,
				      const struct amd_scratch *scratch)
{
	uint32_t die_bytes = amd_scratch_die_bytes(gpu, scratch);
	uint32_t low = scratch->address, high = scratch->address >> 32;

	return (struct aql_scratch){
		.ring_size = amd_scratch_ring_size(gpu, scratch),
		.resource = { low, high | RESOURCE1_SWIZZLE, die_bytes,
			      RESOURCE3_XYZW | RESOURCE3_UINT_32 | RESOURCE3_WORD_A_LANE },
		.address = { low, high },
		.die_bytes = { die_bytes },
		.lane_bytes = scratch->wave_bytes / AMD_MAX_LANES,
	};
}
