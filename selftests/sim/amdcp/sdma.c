// SPDX-License-Identifier: MIT
/* The copy engine's packets, from amdgpu/sdma_v6_0_0_pkt_open.h and ROCr's sdma_registers.h. */
#include "amdcp/cp.h"

#define BYTES_PER_TURN (512 << 10)
#define RETRY_FOREVER  0xfff
/* With CPV, SDMA 7's copy has a word about compression. */
#define COPY_CPV (1u << 19)

enum opcode {
	NOP = 0,
	COPY = 1,
	WRITE = 2,
	INDIRECT = 4,
	FENCE = 5,
	TRAP = 6,
	POLL_REGMEM = 8,
	ATOMIC = 10,
	CONST_FILL = 11,
	TIMESTAMP = 13,
	GCR_REQ = 17,
};

static enum step misaligned(struct amdcp_queue *queue, uint64_t address)
{
	return cp_bad_packet(queue, "packet %#010x has the misaligned address %#" PRIx64,
			     queue->gpu->packet[0], address);
}

/* With no @source, it writes @data over and over. */
static enum step transfer(struct amdcp_queue *queue, uint64_t to, const uint64_t *source,
			  uint8_t data[AMDCP_PAGE], uint64_t bytes)
{
	uint64_t end = CP_MIN(bytes, queue->progress + BYTES_PER_TURN);

	if (queue->gpu->retire_only)
		return STEP_DONE;
	for (size_t part; queue->progress < end; queue->progress += part) {
		part = CP_MIN(end - queue->progress, AMDCP_PAGE);
		if ((source &&
		     !cp_access(queue, ROUTE_READ, *source + queue->progress, data, part)) ||
		    !cp_access(queue, ROUTE_WRITE, to + queue->progress, data, part))
			return STEP_STOP;
	}
	return end < bytes ? STEP_BUSY : STEP_DONE;
}

static enum step copy(struct amdcp_queue *queue, const uint32_t *packet)
{
	uint64_t source = PAIR(packet + 3);
	uint8_t data[AMDCP_PAGE];

	if (packet[1] >> 30 || BITS(packet[2], 16, 2) || BITS(packet[2], 24, 2))
		return cp_bad_packet(queue,
				     "a copy's count %#x has more than 30 bits, or it swaps bytes",
				     packet[1]);
	return transfer(queue, PAIR(packet + 5), &source, data, packet[1] + 1ull);
}

static enum step fill(struct amdcp_queue *queue, const uint32_t *packet)
{
	unsigned int size = 1u << (packet[0] >> 30);
	uint8_t data[AMDCP_PAGE];

	if ((size != 1 && size != 4) || packet[4] >> 30)
		return cp_bad_packet(queue, "a fill of %#x by %u bytes is invalid", packet[4],
				     size);
	if (packet[1] % size)
		return misaligned(queue, PAIR(packet + 1));
	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = packet[3] >> i % size * 8;
	return transfer(queue, PAIR(packet + 1), NULL, data, (packet[4] | (size - 1)) + 1ull);
}

static enum step write_words(struct amdcp_queue *queue, uint64_t address, const void *data,
			     size_t bytes, size_t alignment)
{
	if (address % alignment)
		return misaligned(queue, address);
	return cp_access(queue, ROUTE_WRITE, address, (void *)data, bytes) ? STEP_DONE : STEP_STOP;
}

static enum step write_linear(struct amdcp_queue *queue, const uint32_t *packet)
{
	return write_words(queue, PAIR(packet + 1), packet + 4, 4 * (BITS(packet[3], 0, 20) + 1),
			   4);
}

static enum step fence(struct amdcp_queue *queue, const uint32_t *packet)
{
	return write_words(queue, PAIR(packet + 1), packet + 3, 4, 4);
}

static enum step timestamp(struct amdcp_queue *queue, const uint32_t *packet)
{
	uint64_t now = cp_clock(queue->gpu);

	return write_words(queue, PAIR(packet + 1), &now, sizeof(now), sizeof(now));
}

static enum step trap(struct amdcp_queue *queue, const uint32_t *packet)
{
	cp_interrupt(queue, AMDCP_SDMA_TRAP, BITS(packet[1], 0, 28));
	return STEP_DONE;
}

static enum step poll_regmem(struct amdcp_queue *queue, const uint32_t *packet)
{
	unsigned int function = BITS(packet[0], 28, 3);
	uint32_t value;

	if (function == 7)
		return cp_bad_packet(queue, "a poll has the function 7");
	/* Linux's way to flush HDP, and ROCr's hdp_flush_cmd. */
	if (!(packet[0] >> 31) && (BITS(packet[0], 26, 1) || packet[2] >> 31)) {
		amdcp_flush_hdp(queue->gpu);
		return STEP_DONE;
	}
	if (packet[1] % 4)
		return misaligned(queue, PAIR(packet + 1));
	if (packet[0] >> 31 ? !cp_access(queue, ROUTE_POLL, PAIR(packet + 1), &value, 4) :
			      cp_read_register(queue, 0, packet[1] / 4, &value) != STEP_DONE)
		return STEP_STOP;
	if (cp_compare(function, value & packet[4], packet[3]))
		return STEP_DONE;
	if (BITS(packet[5], 16, 12) != RETRY_FOREVER)
		return cp_bad_packet(queue, "a poll that has to wait would give up after %u tries",
				     (unsigned int)BITS(packet[5], 16, 12));
	return STEP_WAIT;
}

static enum step atomic(struct amdcp_queue *queue, const uint32_t *packet)
{
	if (BITS(packet[0], 16, 1))
		return cp_bad_packet(queue, "an atomic that loops is not simulated");
	return cp_atomic(queue, packet[0] >> 25, PAIR(packet + 1), PAIR(packet + 3),
			 PAIR(packet + 5));
}

static enum step gcr_request(struct amdcp_queue *queue, const uint32_t *packet)
{
	if (queue->gpu->chip.level == AMDCP_GFX9)
		return cp_bad_packet(queue, "SDMA 4 has no GCR_REQ");
	cp_caches_act(queue, cp_gcr_actions(packet[2] >> 16), queue->all_dies, 0, UINT64_MAX);
	return STEP_DONE;
}

/* The queue has moved past it. The rule is sdma_v6_0_ring_emit_ib()'s. */
static enum step indirect(struct amdcp_queue *queue, const uint32_t *packet)
{
	if (packet[1] % 32 || queue->fetched % 32)
		return cp_bad_packet(
			queue,
			"an indirect buffer must start, and its packet end, on a multiple of 8 words");
	return cp_enter_buffer(queue, PAIR(packet + 1), BITS(packet[3], 0, 20));
}

static const struct packet_kind {
	enum step (*run)(struct amdcp_queue *queue, const uint32_t *packet);
	uint8_t words;
	uint8_t sub_opcodes; /* a bit for each */
} kinds[256] = {
	[NOP] = { NULL, 1, 1 },
	[COPY] = { copy, 7, 1 },
	[WRITE] = { write_linear, 4, 1 },
	[INDIRECT] = { indirect, 6, 1 },
	[FENCE] = { fence, 4, 1 },
	[TRAP] = { trap, 2, 1 },
	[POLL_REGMEM] = { poll_regmem, 6, 1 },
	[ATOMIC] = { atomic, 8, 1 },
	[CONST_FILL] = { fill, 5, 1 },
	[TIMESTAMP] = { timestamp, 3, 1 << 2 },
	[GCR_REQ] = { gcr_request, 5, 3 },
};

static uint32_t further_words(const struct amdcp_queue *queue, const uint32_t *packet)
{
	switch (BITS(packet[0], 0, 8)) {
	case NOP:
		return BITS(packet[0], 16, 14);
	case COPY:
		return queue->gpu->chip.level == AMDCP_GFX12 && packet[0] & COPY_CPV;
	case WRITE:
		return BITS(packet[3], 0, 20) + 1;
	default:
		return 0;
	}
}

enum step cp_sdma_step(struct amdcp_queue *queue)
{
	const uint32_t *packet = queue->gpu->packet;
	const struct packet_kind *kind;
	enum step result;
	uint32_t words;

	if (cp_fetch(queue, 1))
		return STEP_STOP;
	kind = &kinds[BITS(packet[0], 0, 8)];
	if (BITS(packet[0], 8, 8) >= 8 || !(kind->sub_opcodes >> BITS(packet[0], 8, 8) & 1))
		return cp_bad_packet(queue, "%#010x is no packet that is simulated", packet[0]);
	if (kind->words > 1 && cp_fetch(queue, kind->words))
		return STEP_STOP;
	words = kind->words + further_words(queue, packet);
	if (words > kind->words && cp_fetch(queue, words))
		return STEP_STOP;
	if (kind->run == indirect) {
		cp_advance(queue, words);
		return indirect(queue, packet);
	}
	result = kind->run ? kind->run(queue, packet) : STEP_DONE;
	if (result == STEP_DONE)
		cp_advance(queue, words);
	return result;
}
