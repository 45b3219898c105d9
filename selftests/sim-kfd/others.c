// SPDX-License-Identifier: MIT
/* SDMA and AQL queues, and counters. */
#include <kselftest_harness.h>
#include <libdrm/amdgpu_drm.h>

#include "sim-kfd/work.h"

#define SDMA_COPY(to, from, bytes)	 1, (bytes) - 1, 0, BOTH(from), BOTH(to)
#define SDMA_FENCE(address, value)	 5, BOTH(address), value
#define SDMA_POLL(address, value, tries) 0xd0000008, BOTH(address), value, ~0u, (tries) << 16 | 4

#define BARRIER		(1u << 8)
#define FENCES(in, out) ((in) << 9 | (out) << 11)
#define SYSTEM		2
#define SIGNAL_VALUE	2

TEST(sdma_copies_and_fills_once_its_poll_is_met)
{
	struct work work;

	work_start(&work, 1);
	PUT(&work.copy, SDMA_FENCE(work.signal, 1), SDMA_POLL(work.signal + 1, 5, 0xfff),
	    SDMA_COPY(work.to, work.from, 5), 11 | 2u << 30, BOTH(work.to + 2), 0x01020304, 7,
	    SDMA_FENCE(work.signal, 2));
	submit(&work.copy);
	ASSERT_TRUE(await_word(work.signal, 1));
	EXPECT_EQ(0u, work.to[0]);
	work.signal[1] = 6;
	ASSERT_TRUE(await_word(work.signal, 2));
	EXPECT_EQ(0, memcmp(work.to, (uint32_t[]){ 10, 10, 0x01020304, 0x01020304, 0 }, 20));
	EXPECT_TRUE(
		await_word((uint32_t *)work.copy.args.read_pointer_address, work.copy.words * 4));
}

TEST(an_sdma_packet_may_not_straddle_the_ring)
{
	struct work work;

	work_start(&work, 1);
	work.copy.words = PAGE / 4 - 2;
	submit(&work.copy);
	ASSERT_TRUE(await_word((uint32_t *)work.copy.args.read_pointer_address, PAGE - 8));
	PUT(&work.copy, SDMA_FENCE(work.signal, 1));
	submit(&work.copy);
	EXPECT_TRUE(await_complaint("straddles the end"));
}

TEST(an_sdma_poll_may_not_give_up)
{
	struct work work;

	work_start(&work, 1);
	PUT(&work.copy, SDMA_POLL(work.signal, 1, 100));
	submit(&work.copy);
	EXPECT_TRUE(await_complaint("give up after 100"));
}

TEST(sdma_does_not_see_into_l2)
{
	struct work work;

	work_start(&work, 1);
	put_dispatch(&work, work_kernel(&work, "add_1"), 1, PRIV);
	ASSERT_TRUE(work_finish(&work, 0));
	PUT(&work.copy, SDMA_COPY(work.from, work.to, 4));
	submit(&work.copy);
	EXPECT_TRUE(await_complaint("not written back"));
}

static void put_aql(struct work *work, const char *name, uint32_t header, uint32_t items,
		    const uint32_t *signal)
{
	const struct descriptor *kernel = work_kernel(work, name);

	PUT(&work->compute, 2 | header | 1 << 16, 64 | 1 << 16, 1, items, 1, 1,
	    kernel->scratch_bytes, 0, BOTH(kernel), BOTH(work->arguments), 0, 0, BOTH(signal));
}

static bool finish_aql(struct work *work)
{
	work->signal[SIGNAL_VALUE] = 1;
	submit(&work->compute);
	return await_word(work->signal + SIGNAL_VALUE, 0);
}

TEST(aql_counts_work_items_and_gives_its_slot_back)
{
	struct work work;

	work_start(&work, 2);
	put_aql(&work, "add_1", FENCES(SYSTEM, SYSTEM), 40, work.signal);
	ASSERT_TRUE(finish_aql(&work));
	EXPECT_EQ(11u, work.to[39]);
	EXPECT_EQ(0u, work.to[40]);
	EXPECT_EQ(1u, work.compute.ring.words[0] & 0xffff);
	EXPECT_TRUE(await_word((uint32_t *)work.compute.args.read_pointer_address, 1));
}

TEST(aql_needs_a_release_and_a_barrier)
{
	struct work work;

	work_start(&work, 2);
	work.arguments[0] = work.to;
	put_aql(&work, "add_1", FENCES(SYSTEM, 0), 1, NULL);
	put_aql(&work, "add_1", FENCES(SYSTEM, 0) | BARRIER, 1, work.signal);
	ASSERT_TRUE(finish_aql(&work));
	EXPECT_EQ(0u, work.to[0]);
	put_aql(&work, "add_1", FENCES(SYSTEM, SYSTEM), 1, NULL);
	put_aql(&work, "add_1", FENCES(SYSTEM, SYSTEM), 1, work.signal);
	ASSERT_TRUE(finish_aql(&work));
	EXPECT_TRUE(await_complaint("no partial flush or barrier"));
}

TEST(an_aql_doorbell_takes_the_last_packets_index)
{
	struct work work;

	work_start(&work, 2);
	put_aql(&work, "add_1", 0, 1, NULL);
	*(uint64_t *)work.compute.args.write_pointer_address = 1;
	*work.compute.doorbell = 1;
	EXPECT_TRUE(await_complaint("past the write pointer"));
}

TEST(an_aql_queue_without_scratch_cannot_run_a_kernel_that_needs_it)
{
	struct work work;

	work_start(&work, 2);
	put_aql(&work, "use_scratch", 0, 1, NULL);
	submit(&work.compute);
	EXPECT_TRUE(await_complaint("bytes of scratch a lane"));
}

/* Describes that much scratch for a lane in the amd_queue_t, and runs a kernel that needs some. */
static uint32_t *run_with_scratch(struct work *work, uint32_t lane_bytes)
{
	enum {
		DIES = 8,
		WAVES = 4
	};
	uint32_t *scratch = allocate(&work->gpu, DIES * WAVES * 64 * lane_bytes, HOST).words;
	uint32_t *fields = work->compute.pointers.words;

	fields[140 / 4] = WAVES | 64 * lane_bytes / 1024 << 12;
	memcpy(&fields[160 / 4], &scratch, sizeof(scratch));
	fields[176 / 4] = lane_bytes;
	put_aql(work, "use_scratch", FENCES(SYSTEM, SYSTEM), 64, work->signal);
	return finish_aql(work) ? memchr(scratch, 10, DIES * WAVES * 64 * lane_bytes) : NULL;
}

TEST(the_firmware_keeps_its_scratch_until_it_needs_more_or_the_queue_is_updated)
{
	struct work work;

	work_start(&work, 2);
	EXPECT_NE(NULL, run_with_scratch(&work, 512));
	EXPECT_EQ(NULL, run_with_scratch(&work, 1024));
	ASSERT_EQ(0, KFD(&work.gpu, UPDATE_QUEUE,
			 (&(struct kfd_ioctl_update_queue_args){
				 work.compute.args.ring_base_address, work.compute.args.queue_id,
				 PAGE, 100, 7 })));
	EXPECT_NE(NULL, run_with_scratch(&work, 1024));
}

TEST(an_aql_mask_must_leave_each_die_a_unit)
{
	uint32_t mask = 0x7f;
	struct work work;

	work_start(&work, 2);
	ASSERT_EQ(0, KFD(&work.gpu, SET_CU_MASK,
			 (&(struct kfd_ioctl_set_cu_mask_args){ work.compute.args.queue_id, 32,
								(uintptr_t)&mask })));
	put_aql(&work, "add_1", 0, 1, NULL);
	submit(&work.compute);
	EXPECT_TRUE(await_complaint("leave die 7 no compute unit"));
}

/* SQ_WAVES of the first WGP, while 96 waves go to the 48. */
static uint32_t count_waves(struct work *work)
{
	PUT(&work->compute, CONFIGURE(0xd808, 0), CONFIGURE(0xd9e0, 0x40),
	    CONFIGURE(0xd9e2, 0x1ffff), CONFIGURE(0xd9c2, 4), SET(0x2e0b, 1), CONFIGURE(0xd808, 1));
	put_dispatch(work, work_kernel(work, "locate"), 96, PRIV);
	PUT(&work->compute, PARTIAL_FLUSH, CONFIGURE(0xd808, 0x401), CONFIGURE(0xc200, 0),
	    STORE_REGISTER(0xd1c2, work->signal + 1), CONFIGURE(0xc200, 7u << 29));
	return work_finish(work, WRITE_BACK) ? work->signal[1] : UINT32_MAX;
}

TEST(counters_count_only_in_the_stable_power_state)
{
	union drm_amdgpu_ctx args = { .in.op = AMDGPU_CTX_OP_ALLOC_CTX };
	struct work work;

	work_start(&work, 1);
	EXPECT_EQ(0u, count_waves(&work));
	ASSERT_EQ(0, call(work.gpu.render, DRM_IOCTL_AMDGPU_CTX, &args));
	args.in = (struct drm_amdgpu_ctx_in){ AMDGPU_CTX_OP_SET_STABLE_PSTATE,
					      AMDGPU_CTX_STABLE_PSTATE_STANDARD,
					      args.out.alloc.ctx_id, 0 };
	ASSERT_EQ(0, call(work.gpu.render, DRM_IOCTL_AMDGPU_CTX, &args));
	EXPECT_EQ(2u, count_waves(&work));
}

TEST_HARNESS_MAIN
