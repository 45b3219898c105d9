// SPDX-License-Identifier: MIT
/* The input is the status ring's header and then its elements. Each record meets every reader. */
#include "core/bytes.h"
#include "core/util.h"
#include "fuzz/fuzz.h"
#include "nv/formats/gsp_boot.h"
#include "nv/formats/gsp_events.h"

#define HEADER_BYTES   32
#define REGISTER_BYTES 0x1000000
#define USED_BYTES     ((size_t)4 * GSP_ELEMENT_BYTES)

static void read_record(const struct gsp_record *in_queue)
{
	struct gsp_record record = *in_queue;
	uint8_t *body = malloc(record.bytes + 1), reply[64];
	struct gsp_call call = { .function = record.function,
				 .body = reply,
				 .bytes = sizeof(reply) };
	char text[GSP_EVENT_TEXT_BYTES];
	struct gsp_sequence sequence;
	struct gsp_fault fault;
	struct gsp_step step;

	/* A copy of just its length, so that a read past it is caught. */
	record.body = memcpy(body + 1, record.body, record.bytes);
	fuzz_assert(gsp_call_take(&call, &record) == GSP_REPLY_WHOLE);
	gsp_event_fault(&record, &fault);
	fsp_reply_check(record.body, record.bytes);
	if (gsp_event_describe(&record, text))
		for (const char *at = text; *at; at++)
			fuzz_assert(*at >= ' ' && *at <= '~');
	if (!gsp_sequence_open(&record, REGISTER_BYTES, &sequence)) {
		while (gsp_sequence_next(&sequence, &step))
			fuzz_assert(step.opcode < GSP_OP_COUNT && step.offset < REGISTER_BYTES);
		fuzz_assert(sequence.next == sequence.end);
	}
	free(body);
}

/* A mutation would hardly ever get past the checksum. */
static void mend_checksum(uint8_t *record)
{
	uint64_t bytes = MIN(align_up(48 + (uint64_t)load_le32(record + 56), 8), USED_BYTES);
	uint32_t sum = 0;

	for (size_t at = 0; at < bytes; at += 4)
		sum ^= load_le32(record + at);
	store_le32(record + 32, load_le32(record + 32) ^ sum);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint64_t memory[GSP_QUEUE_BYTES / sizeof(uint64_t) * 2];
	uint8_t *status = (uint8_t *)memory + GSP_QUEUE_BYTES, *first = status + GSP_ELEMENT_BYTES;
	struct gsp_call call = { .function = GSP_FREE, .body = memory, .bytes = 16 };
	static struct gsp_queue queue;
	struct gsp_record record;

	if (size < HEADER_BYTES)
		return 0;
	memset(status, 0, GSP_ELEMENT_BYTES + USED_BYTES);
	memcpy(status, data, HEADER_BYTES);
	memcpy(first, data + HEADER_BYTES, MIN(size - HEADER_BYTES, USED_BYTES));
	mend_checksum(first);
	gsp_queue_init(&queue, memory);
	if (gsp_queue_link(&queue))
		return 0;
	gsp_queue_send(&queue, &call);
	while (!gsp_queue_receive(&queue, &record))
		read_record(&record);
	return 0;
}
