// SPDX-License-Identifier: MIT
/* The RPC rings and the GSP's events. */
#include <rig/rig.h>

#include "core/bytes.h"
#include "core/util.h"
#include "nv/formats/gsp_events.h"
#include "samples.h"

#include <kselftest_harness.h>

static struct fake_gsp gsp;
static struct gsp_queue queue;
static uint8_t body[5 * GSP_BODY_BYTES_MAX], arrived[sizeof(body)];

static int start(void)
{
	gsp_queue_init(&queue, gsp.memory);
	fake_gsp_start(&gsp);
	return gsp_queue_link(&queue);
}

TEST(calls_can_be_posted_before_the_gsp_has_started)
{
	struct gsp_call call = { .function = GSP_SET_REGISTRY, .body = body, .bytes = 13 };
	uint32_t function;
	size_t bytes;

	gsp_queue_init(&queue, gsp.memory);
	ASSERT_EQ(0, gsp_queue_send(&queue, &call));
	EXPECT_EQ(-EAGAIN, gsp_queue_link(&queue));
	fake_gsp_start(&gsp);
	ASSERT_EQ(0, gsp_queue_link(&queue));
	ASSERT_TRUE(fake_gsp_take(&gsp, &function, arrived, &bytes));
	EXPECT_EQ(GSP_SET_REGISTRY, function);
	EXPECT_EQ(13, bytes);
}

/* The GSP answers with each byte inverted, and an event comes before each part of the answer. */
static void echo(struct __test_metadata *_metadata, size_t length)
{
	struct gsp_call call = { .function = GSP_RM_CONTROL, .body = body, .bytes = length };
	size_t taken = 0, bytes;
	struct gsp_record record;
	uint32_t function;

	for (size_t i = 0; i < length; i++)
		body[i] = i * 7 + length;
	do {
		ASSERT_EQ(0, gsp_queue_send(&queue, &call));
		ASSERT_TRUE(fake_gsp_take(&gsp, &function, arrived + taken, &bytes));
		ASSERT_EQ(taken ? GSP_CONTINUATION_RECORD : GSP_RM_CONTROL, function);
		taken += bytes;
	} while (call.sent < length);
	ASSERT_EQ(length, taken);

	for (size_t i = 0; i < length; i++)
		arrived[i] = ~arrived[i];
	for (size_t done = 0; done < length; done += bytes) {
		bytes = MIN(length - done, (size_t)GSP_BODY_BYTES_MAX);
		fake_gsp_send(&gsp, GSP_EVENT_MMU_FAULT_QUEUED, 0, "", 0);
		fake_gsp_send(&gsp, done ? GSP_CONTINUATION_RECORD : GSP_RM_CONTROL, 0,
			      arrived + done, bytes);
		ASSERT_EQ(0, gsp_queue_receive(&queue, &record));
		ASSERT_EQ(GSP_REPLY_OTHER, gsp_call_take(&call, &record));
		ASSERT_EQ(0, gsp_queue_receive(&queue, &record));
		ASSERT_EQ(done + bytes < length ? GSP_REPLY_PART : GSP_REPLY_WHOLE,
			  gsp_call_take(&call, &record));
	}
	ASSERT_EQ(-EAGAIN, gsp_queue_receive(&queue, &record));
	for (size_t i = 0; i < length; i++)
		ASSERT_EQ((uint8_t)~(i * 7 + length), body[i]);
}

TEST(calls_of_any_length_wrap_and_continue)
{
	static const size_t edges[] = {
		1, 4015, 4016, 4017, GSP_BODY_BYTES_MAX, GSP_BODY_BYTES_MAX + 1, sizeof(body)
	};
	unsigned int seed = 7;

	ASSERT_EQ(0, start());
	for (size_t i = 0; i < ARRAY_SIZE(edges); i++)
		echo(_metadata, edges[i]);
	for (int i = 0; i < 60; i++)
		echo(_metadata, 1 + rand_r(&seed) % 80000);
	EXPECT_EQ(load_le32(gsp.memory + STATUS_WRITE_POINTER), load_le32(gsp.memory + 32));
}

TEST(a_full_ring_keeps_one_element_empty)
{
	struct gsp_call call = { .function = GSP_FREE, .body = body, .bytes = 16 };
	uint32_t function;
	size_t bytes;

	ASSERT_EQ(0, start());
	for (int i = 0; i < 62; i++, call.sent = 0)
		ASSERT_EQ(0, gsp_queue_send(&queue, &call));
	EXPECT_EQ(-EAGAIN, gsp_queue_send(&queue, &call));
	ASSERT_TRUE(fake_gsp_take(&gsp, &function, arrived, &bytes));
	EXPECT_EQ(0, gsp_queue_send(&queue, &call));
}

TEST(a_damaged_record_is_refused_by_cause)
{
	static const struct {
		size_t offset;
		uint8_t flipped;
		const char *message;
	} damages[] = {
		{ STATUS_ELEMENTS + 90, 1, "fails its checksum" },
		{ STATUS_ELEMENTS + 40, 3, "in 2 of 1 elements" },
		{ STATUS_ELEMENTS + 57, 0x10, "claims 4192 bytes" },
		{ STATUS_WRITE_POINTER, 0x40, "write pointer is 65" },
	};
	struct gsp_record record;

	ASSERT_EQ(0, start());
	fake_gsp_send(&gsp, GSP_FREE, 0, body, 16);
	for (size_t i = 0; i < ARRAY_SIZE(damages); i++) {
		gsp.memory[damages[i].offset] ^= damages[i].flipped;
		EXPECT_EQ(-EPROTO, gsp_queue_receive(&queue, &record));
		EXPECT_TRUE(strstr(rig_error_message(), damages[i].message))
		TH_LOG("%s", rig_error_message());
		gsp.memory[damages[i].offset] ^= damages[i].flipped;
	}
	ASSERT_EQ(0, gsp_queue_receive(&queue, &record));
	gsp.sent++;
	fake_gsp_send(&gsp, GSP_FREE, 0, body, 16);
	EXPECT_EQ(-EPROTO, gsp_queue_receive(&queue, &record));
	EXPECT_STREQ("the GSP sent record 2 where 1 was due", rig_error_message());
}

TEST(a_sequence_has_its_operands_in_nvidias_order)
{
	static const struct gsp_step steps[] = {
		{ GSP_OP_WRITE, 0x100, .value = 0xa },
		{ GSP_OP_MODIFY, 0x104, .mask = 0xf0, .value = 0x50 },
		{ GSP_OP_POLL, 0x108, .mask = 0xf, .value = 0x5, .microseconds = 700 },
		{ GSP_OP_DELAY, .microseconds = 40 },
		{ GSP_OP_STORE, .offset = 0x10c },
		{ .opcode = GSP_OP_CORE_RESET },
		{ .opcode = GSP_OP_CORE_START },
		{ .opcode = GSP_OP_CORE_WAIT_FOR_HALT },
		{ .opcode = GSP_OP_CORE_RESUME },
	};
	uint32_t words[64];
	struct gsp_record record = { GSP_EVENT_RUN_CPU_SEQUENCER, 0, (uint8_t *)words,
				     sample_sequence(words) };
	struct gsp_sequence sequence;
	struct gsp_step step;

	ASSERT_EQ(0, gsp_sequence_open(&record, 0x1000, &sequence));
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		ASSERT_TRUE(gsp_sequence_next(&sequence, &step));
		EXPECT_EQ(0, memcmp(&steps[i], &step, sizeof(step)));
	}
	EXPECT_FALSE(gsp_sequence_next(&sequence, &step));

	EXPECT_EQ(-EPROTO, gsp_sequence_open(&record, 0x10c, &sequence));
	words[31] = 9;
	EXPECT_EQ(-EPROTO, gsp_sequence_open(&record, 0x1000, &sequence));
	words[31] = GSP_OP_DELAY;
	EXPECT_EQ(-EPROTO, gsp_sequence_open(&record, 0x1000, &sequence));
}

TEST(an_error_log_becomes_one_printable_line)
{
	struct gsp_record record = { GSP_EVENT_OS_ERROR_LOG, 0, body, 272 };
	char text[GSP_EVENT_TEXT_BYTES];

	store_le32(body, 62);
	memcpy(body + 12, "halt\033now\n", sizeof("halt\033now\n"));
	ASSERT_TRUE(gsp_event_describe(&record, text));
	EXPECT_STREQ("Xid 62: halt now", text);
	record.bytes = 100;
	EXPECT_FALSE(gsp_event_describe(&record, text));
}

TEST_HARNESS_MAIN
