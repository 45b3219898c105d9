// SPDX-License-Identifier: MIT
/* Kernels through each generation's descriptor, and what a driver can get wrong about them. */
#include <kselftest_harness.h>

#include "bench.h"

#define WAIT_FOR_IDLE	 0x110
#define INVALIDATE	 0x1698
#define STACK_BYTES	 256
#define RESERVED_LOCAL	 0x240
#define ENOUGH_FOR_A_TPC (4 << 20)

static struct queue *const queue = &queues[0];

ON_EVERY_CHIP(launch)

static enum nvhost_progress run(struct queue *on, struct launch launch)
{
	push_launch(on, &launch);
	return submit(on);
}

/* On a fresh GPU, a good launch with one field changed draws that complaint. */
#define EXPECT_REFUSED(kernel, change, text)                 \
	do {                                                 \
		struct launch spoiled = good_launch(kernel); \
                                                             \
		bench_stop();                                \
		bench_start(variant->chip);                  \
		spoiled.change;                              \
		run(queue, spoiled);                         \
		EXPECT_COMPLAINT(text);                      \
		EXPECT_EQ(0, *words(SIGNAL));                \
	} while (0)

TEST_F(launch, a_kernel_takes_its_arguments_from_the_bank)
{
	struct launch launch = good_launch("add");

	launch.blocks = 4;
	EXPECT_EQ(NVHOST_IDLE, run(queue, launch));
	for (uint32_t i = 0; i <= 256; i++)
		ASSERT_EQ(i < 256 ? 10 * i + 7 : 0, words(HOST)[i]);
	EXPECT_EQ(1, *words(SIGNAL));
}

TEST_F(launch, a_descriptor_keeps_to_the_limits)
{
	EXPECT_REFUSED("add", threads = 1025, "a block cannot be");
	EXPECT_REFUSED("add", threads = 1024, "do not fit a multiprocessor");
	EXPECT_REFUSED("add", program += 16, "not aligned to 128");
	EXPECT_REFUSED("add", shared = 16384, "configurations 3, 3 and 26");
	EXPECT_REFUSED("add", shared = chip->shared_kib * 1024 + 128, "a multiprocessor has");
	EXPECT_REFUSED("add", stray_bit = 100, "bit 100 set");
	EXPECT_REFUSED("add", stray_bit = chip->sm == 120 ? 471 : 583, "is of version");
	EXPECT_REFUSED("reverse", barriers = 0, "uses barrier 0");
	EXPECT_REFUSED("add", program += NVHOST_PAGE, "the prefetch runs");
	EXPECT_REFUSED("add", no_membar = true, "no membar");
}

TEST_F(launch, shared_memory_needs_a_kibibyte_more)
{
	struct launch launch = good_launch("reverse");

	run(queue, launch);
	EXPECT_EQ(630, *words(HOST));
	launch.shared -= 128;
	run(queue, launch);
	EXPECT_EQ(chip->sm < 90 ? 0 : NVHOST_GR_EXCEPTION, queue->notifier[2]);
	if (chip->sm < 90)
		EXPECT_COMPLAINT("no 1 KiB");
}

TEST_F(launch, local_memory_has_the_stack_below_a_reserve)
{
	struct launch launch = good_launch("stack");

	launch.local = STACK_BYTES + RESERVED_LOCAL;
	set_local_memory(queue, LOCAL, ENOUGH_FOR_A_TPC);
	run(queue, launch);
	EXPECT_EQ(80, words(HOST)[1]);
	launch.local -= 16;
	run(queue, launch);
	EXPECT_EQ(NVHOST_GR_EXCEPTION, queue->notifier[2]);
}

TEST_F(launch, local_memory_covers_every_warp_of_every_tpc)
{
	uint64_t per_tpc = 1024ull * 32 * chip->warps_per_sm * 2;
	uint64_t last = LOCAL_END - per_tpc * nvhost_tpcs(chip);
	struct launch launch = good_launch("stack");

	launch.local = 1024;
	set_local_memory(queue, last, per_tpc);
	run(queue, launch);
	EXPECT_STREQ("", complaint);
	set_local_memory(queue, last + 0x20000, per_tpc);
	run(queue, launch);
	EXPECT_COMPLAINT("are not all mapped");
	set_local_memory(&queues[2], LOCAL, per_tpc - 0x8000);
	run(&queues[2], launch);
	EXPECT_COMPLAINT("bytes of local memory a thread need");
}

TEST_F(launch, new_code_needs_the_instruction_cache_invalidated)
{
	struct launch launch = good_launch("add");

	launch.keeps_code = true;
	run(queue, launch);
	launch.kernel = "reverse";
	PUSH(queue, COMPUTE, INVALIDATE, 1);
	run(queue, launch);
	EXPECT_EQ(630, *words(HOST));
	launch.kernel = "add";
	run(queue, launch);
	EXPECT_COMPLAINT("instruction cache is stale");
}

TEST_F(launch, new_arguments_need_the_constant_cache_invalidated)
{
	struct launch launch = good_launch("add");

	run(queue, launch);
	launch.value = 8;
	run(queue, launch);
	EXPECT_EQ(8, *words(HOST));
	launch.value = 9;
	launch.keeps_constants = true;
	run(queue, launch);
	EXPECT_COMPLAINT("constant cache is stale");
}

TEST_F(launch, new_input_needs_the_data_cache_invalidated)
{
	struct launch launch = good_launch("add");

	run(queue, launch);
	words(VIDEO)[3] = 1;
	run(queue, launch);
	EXPECT_EQ(8, words(HOST)[3]);
	words(VIDEO)[3] = 2;
	launch.keeps_data = true;
	run(queue, launch);
	EXPECT_COMPLAINT("data cache is stale");
}

TEST_F(launch, a_release_after_idle_has_its_own_membar)
{
	struct launch launch = good_launch("add");

	launch.no_membar = true;
	launch.signal = 0;
	push_launch(queue, &launch);
	semaphore(queue, SIGNAL, 1, RELEASE | WITH_WFI);
	submit(queue);
	EXPECT_EQ(1, *words(SIGNAL));
	push_launch(queue, &launch);
	PUSH(queue, COMPUTE, WAIT_FOR_IDLE, 0);
	semaphore(queue, SIGNAL, 2, RELEASE);
	submit(queue);
	EXPECT_COMPLAINT("no membar");
}

TEST_F(launch, launches_overlap_unless_a_wait_or_a_chain_orders_them)
{
	enum {
		UNORDERED,
		WAITING,
		CHAINED
	};

	for (unsigned int way = UNORDERED; way <= CHAINED; way++) {
		struct launch first = good_launch("add"), second = first;

		first.to = second.from = VIDEO + NVHOST_PAGE * (1ull + way);
		second.slot = 1;
		first.dependent = way == CHAINED ? write_descriptor(&second) : 0;
		push_launch(queue, &first);
		if (way == WAITING)
			PUSH(queue, COMPUTE, WAIT_FOR_IDLE, 0);
		if (way != CHAINED)
			push_launch(queue, &second);
		submit(queue);
		EXPECT_EQ(way == UNORDERED ? 7 : 24, words(HOST)[1]);
	}
}

TEST_F(launch, a_mask_shows_in_the_multiprocessors_that_blocks_report)
{
	struct launch launch = good_launch("where");

	launch.blocks = 6;
	launch.disabled = 0x1b;
	run(queue, launch);
	EXPECT_EQ(0, memcmp(words(HOST), (uint32_t[]){ 4, 5, 10, 11, 12, 13 }, 24));
	if (nvhost_tpcs(chip) > 32)
		return;
	launch.disabled = ~0u;
	run(queue, launch);
	EXPECT_COMPLAINT("disables every TPC");
}

TEST_F(launch, a_spinning_kernel_holds_up_only_its_subcontexts_idle)
{
	struct launch launch = good_launch("spin");

	launch.threads = 1;
	EXPECT_EQ(NVHOST_WORKING, run(queue, launch));
	for (uint32_t i = 1; i <= 2; i++) {
		semaphore(&queues[i], HOST + 4ull * i, 1, RELEASE | WITH_WFI);
		submit(&queues[i]);
		EXPECT_EQ(i == 2, words(HOST)[i]);
	}
	*words(VIDEO) = 3;
	queue->stalled = true;
	EXPECT_EQ(NVHOST_WAITING, settle());
	EXPECT_EQ(0, *words(HOST));
	queue->stalled = false;
	EXPECT_EQ(NVHOST_IDLE, settle());
	EXPECT_EQ(3, words(HOST)[0]);
	EXPECT_EQ(1, words(HOST)[1]);
}

TEST_F(launch, a_kernels_fault_is_notified_and_is_no_complaint)
{
	struct launch launch = good_launch("add");

	launch.to = CODE;
	run(queue, launch);
	EXPECT_EQ(NVHOST_MMU_FAULT, queue->notifier[2]);
	EXPECT_EQ(NVHOST_READ_ONLY, nvhost_channel_fault(queue->channel)->type);
	run(&queues[2], good_launch("trap"));
	EXPECT_EQ(NVHOST_GR_EXCEPTION, queues[2].notifier[2]);
	EXPECT_EQ(0, *words(SIGNAL));
}

TEST_F(launch, inline_data_reaches_memory)
{
	PUSH(queue, COMPUTE, 0x180, 6, 1, HIGH_LOW(HOST));
	PUSH(queue, COMPUTE, 0x1b0, 0x11, 0x04030201);
	PUSH(queue, COMPUTE, 0x1b4, 0x08070605);
	submit(queue);
	EXPECT_STREQ("\1\2\3\4\5\6", (char *)words(HOST));
}

TEST_F(launch, retiring_signals_and_counts_without_running)
{
	nvhost_retire_only(gpu);
	run(queue, good_launch("add"));
	EXPECT_EQ(1, *words(SIGNAL));
	EXPECT_EQ(0, *words(HOST));
	EXPECT_EQ(1, nvhost_counts(gpu).launches);
}

TEST_HARNESS_MAIN
