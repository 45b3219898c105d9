// SPDX-License-Identifier: MIT
/* Rings, host methods and the copy engine. */
#include <kselftest_harness.h>

#include "bench.h"

/* LAUNCH_DMA */
#define PIPELINED 0x181
#define IN_ORDER  0x182
#define FLUSH	  0x4
#define SIGNALS	  0x8
#define STAMPS	  0x10
#define FILLS	  0x400

static struct queue *const queue = &queues[0];

ON_EVERY_CHIP(channel)

static void copy(uint64_t to, uint64_t from, uint32_t length, uint32_t flags)
{
	PUSH(queue, COPY, 0x240, HIGH_LOW(SIGNAL), 5);
	PUSH(queue, COPY, 0x400, HIGH_LOW(from), HIGH_LOW(to), 0, 0, length);
	PUSH(queue, COPY, 0x300, flags);
}

TEST_F(channel, work_waits_for_the_doorbell_and_takes_time)
{
	semaphore(queue, SIGNAL, 1, RELEASE);
	add_entry(queue);
	EXPECT_EQ(NVHOST_IDLE, settle());
	ring(queue);
	EXPECT_EQ(NVHOST_WAITING, nvhost_run(gpu));
	EXPECT_EQ(0, *words(SIGNAL));
	EXPECT_EQ(NVHOST_IDLE, settle());
	EXPECT_EQ(1, *words(SIGNAL));

	nvhost_doorbell(gpu, nvhost_channel_token(queue->channel) ^ 1u << 30);
	EXPECT_COMPLAINT("no channel's token");
}

TEST_F(channel, the_ring_wraps_and_blackwell_does_not_report_it)
{
	for (uint32_t i = 1; i <= 2 * ENTRIES + 2; i++) {
		semaphore(queue, SIGNAL, i, RELEASE);
		submit(queue);
		ASSERT_EQ(i, *words(SIGNAL));
	}
	EXPECT_EQ(chip->sm == 120 ? 0 : 3, queue->userd[0x88 / 4]);
}

TEST_F(channel, an_overrun_is_refused)
{
	semaphore(queue, SIGNAL, 1, ACQUIRE_CIRCULAR);
	for (int i = 0; i < ENTRIES; i++) {
		EXPECT_EQ(NVHOST_WAITING, submit(queue));
		PUSH(queue, 0, 0x8, 0);
	}
	submit(queue);
	EXPECT_COMPLAINT("overrun");
	EXPECT_EQ(NVHOST_PBDMA_ERROR, queue->notifier[2]);
}

TEST_F(channel, an_entry_is_written_before_put_passes_it)
{
	PUSH(queue, 0, 0x8, 0);
	add_entry(queue);
	ring(queue);
	nvhost_run(gpu);
	words(queue->ring)[2] += 4;
	settle();
	EXPECT_COMPLAINT("late write");
}

TEST_F(channel, a_circular_wait_crosses_its_word)
{
	*words(SIGNAL) = 0xffffffff;
	semaphore(queue, SIGNAL, 1, ACQUIRE_CIRCULAR);
	semaphore(queue, HOST, 1ull << 32 | 9, RELEASE | WIDE | TIMESTAMP);
	EXPECT_EQ(NVHOST_WAITING, submit(queue));
	semaphore(&queues[2], SIGNAL, 2, RELEASE);
	EXPECT_EQ(NVHOST_IDLE, submit(&queues[2]));
	EXPECT_EQ(9, words(HOST)[0]);
	EXPECT_EQ(1, words(HOST)[1]);
	EXPECT_NE(0, words(HOST)[2]);
}

TEST_F(channel, a_semaphore_is_aligned_and_within_the_hosts_reach)
{
	semaphore(queue, SIGNAL + 8, 1, RELEASE | TIMESTAMP);
	submit(queue);
	EXPECT_COMPLAINT("not aligned to its 16 bytes");
	semaphore(&queues[2], 1ull << 40, 1, RELEASE);
	submit(&queues[2]);
	EXPECT_COMPLAINT(chip->sm < 90 ? "address of 40 bits" : "it is not mapped");
}

TEST_F(channel, an_engine_has_one_class)
{
	PUSH(queue, COMPUTE, 0, chip->copy_class);
	submit(queue);
	EXPECT_COMPLAINT("SET_OBJECT names class");
	PUSH(&queues[2], 5, 0x100, 0);
	submit(&queues[2]);
	EXPECT_COMPLAINT("software engine");
}

TEST_F(channel, a_copy_releases_one_word_unless_it_stamps_four)
{
	memset(words(SIGNAL), 0xff, 32);
	copy(HOST + 1, VIDEO + 5, 5000, IN_ORDER | FLUSH | SIGNALS);
	submit(queue);
	EXPECT_EQ(0, memcmp((char *)words(HOST) + 1, (char *)words(VIDEO) + 5, 5000));
	EXPECT_EQ(5, words(SIGNAL)[0]);
	EXPECT_EQ(0xffffffff, words(SIGNAL)[1]);

	copy(0, 0, 0, FLUSH | STAMPS);
	submit(queue);
	EXPECT_EQ(0, words(SIGNAL)[1]);
	EXPECT_EQ(0, words(SIGNAL)[3]);
	EXPECT_EQ(0xffffffff, words(SIGNAL)[4]);

	copy(0, 0, 0, FLUSH | SIGNALS | 1 << 27);
	submit(queue);
	if (chip->sm == 80)
		EXPECT_COMPLAINT("this class reserves");
}

TEST_F(channel, a_fill_counts_elements)
{
	PUSH(queue, COPY, 0x700, 0x11111111, 0x22222222, 1 << 24 | 3 << 16 | 0x54);
	copy(HOST + 4, 0, 600, IN_ORDER | FILLS | FLUSH);
	submit(queue);
	for (uint32_t i = 0; i < 1300; i++)
		ASSERT_EQ(!i || i > 1200 ? 0 : i % 2 ? 0x11111111 : 0x22222222, words(HOST)[i]);
}

TEST_F(channel, a_copy_is_flushed_before_it_signals)
{
	copy(HOST, VIDEO, 64, IN_ORDER | SIGNALS);
	submit(queue);
	EXPECT_COMPLAINT("no membar");
	EXPECT_EQ(0, *words(SIGNAL));
}

TEST_F(channel, a_pipelined_copy_cannot_follow_from_the_last)
{
	copy(VIDEO + 4096, VIDEO, 64, IN_ORDER);
	copy(HOST, VIDEO + 4096, 64, PIPELINED);
	submit(queue);
	EXPECT_COMPLAINT("is pipelined");
}

TEST_F(channel, a_fault_stops_its_group_and_no_other)
{
	copy(HOST_END - 8, VIDEO, 64, IN_ORDER | FLUSH | SIGNALS);
	submit(queue);
	EXPECT_EQ(0, *words(SIGNAL));
	EXPECT_EQ(HOST_END, nvhost_channel_fault(queue->channel)->address);
	EXPECT_EQ(NVHOST_MMU_FAULT, queues[1].notifier[2]);
	EXPECT_EQ(0xffff, queues[1].notifier[3] >> 16);
	semaphore(&queues[2], SIGNAL, 2, RELEASE);
	submit(&queues[2]);
	semaphore(&queues[1], SIGNAL, 1, RELEASE);
	submit(&queues[1]);
	EXPECT_EQ(2, *words(SIGNAL));
}

/* Under the sanitizers. Flipped bits reach deeper than random words would. */
TEST_F(channel, damaged_commands_and_descriptors_harm_only_their_channel)
{
	unsigned int seed = chip->sm, refused = 0;

	for (int round = 0; round < 100; round++) {
		struct launch launch = good_launch("add");

		push_launch(queue, &launch);
		semaphore(queue, SIGNAL, 9, RELEASE | WITH_WFI);
		copy(HOST, VIDEO, 64, IN_ORDER | FLUSH | SIGNALS);
		words(queue->start)[rand_r(&seed) % 24] ^= (round % 2u) << rand_r(&seed) % 32;
		words(DESCRIPTORS)[rand_r(&seed) % 64] ^= 1u << rand_r(&seed) % 32;
		add_entry(queue);
		ring(queue);
		run_turns(8);
		ASSERT_EQ(NULL, nvhost_channel_fault(queues[2].channel));
		refused += nvhost_channel_fault(queue->channel) != NULL;
		bench_stop();
		bench_start(variant->chip);
	}
	complaint[0] = '\0';
	EXPECT_LT(25, refused);
	EXPECT_GT(100, refused);
}

TEST_HARNESS_MAIN
