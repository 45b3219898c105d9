// SPDX-License-Identifier: MIT
/* A PM4 queue does right what is asked rightly, and each mistake is caught. */
#include <kselftest_harness.h>
#include <libdrm/amdgpu_drm.h>

#include "sim-kfd/work.h"

FIXTURE(pm4)
{
	struct work work;
	struct queue *queue;
	struct descriptor *add;
};

FIXTURE_SETUP(pm4)
{
	work_start(&self->work, 1);
	self->queue = &self->work.compute;
	self->add = work_kernel(&self->work, "add_1");
}

FIXTURE_TEARDOWN(pm4)
{
}

static bool launch(struct work *work, const struct descriptor *kernel, uint32_t caches)
{
	PUT(&work->compute, ACQUIRE(caches));
	put_dispatch(work, kernel, 1, PRIV);
	return work_finish(work, WRITE_BACK);
}

static void *code_of(struct descriptor *kernel)
{
	return (char *)kernel + kernel->entry;
}

TEST_F(pm4, launches_cross_the_end_of_the_ring_and_its_read_pointer_wraps)
{
	for (uint32_t i = 0; i < 40; i++) {
		self->work.from[31] = i;
		*self->work.hdp_flush = 1;
		ASSERT_TRUE(launch(&self->work, self->add, ALL_CACHES));
		ASSERT_EQ(i + 1, self->work.to[31]);
	}
	ASSERT_GT(self->queue->words, (uint64_t)PAGE / 4);
	EXPECT_TRUE(await_word((uint32_t *)self->queue->args.read_pointer_address,
			       self->queue->words % (PAGE / 4)));
}

TEST_F(pm4, results_stay_in_l2_until_written_back)
{
	put_dispatch(&self->work, self->add, 1, PRIV);
	ASSERT_TRUE(work_finish(&self->work, 0));
	EXPECT_EQ(0u, self->work.to[0]);
	ASSERT_TRUE(work_finish(&self->work, WRITE_BACK));
	EXPECT_EQ(11u, self->work.to[0]);
}

TEST_F(pm4, each_cache_must_be_invalidated)
{
	static const struct {
		uint32_t omitted;
		const char *complaint;
	} cases[] = {
		{ GLI, "the instruction cache holds old" },
		{ GLK, "the scalar cache holds old" },
		{ GLV, "the vector cache holds old" },
		{ GL1, "the L1 cache holds old" },
		{ GL2, "L2 holds old" },
	};
	struct work *work = &self->work;
	char codes[2][256];

	memcpy(codes[0], code_of(work_kernel(work, "add_2")), sizeof(codes[0]));
	memcpy(codes[1], code_of(self->add), sizeof(codes[1]));
	ASSERT_TRUE(launch(work, self->add, ALL_CACHES));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		memcpy(code_of(self->add), codes[i % 2], sizeof(codes[0]));
		work->arguments[1] += 32;
		work->from[0]++;
		*work->hdp_flush = 1;
		ASSERT_TRUE(launch(work, self->add, ALL_CACHES & ~cases[i].omitted));
		EXPECT_TRUE(await_complaint(cases[i].complaint));
	}
}

TEST_F(pm4, the_hosts_writes_to_vram_need_an_hdp_flush)
{
	ASSERT_TRUE(launch(&self->work, self->add, ALL_CACHES));
	self->work.from[0]++;
	PUT(self->queue, PACKET(0x3c, 0x43, 0xe26, 0xe27, 4, 4, 4));
	ASSERT_TRUE(launch(&self->work, self->add, ALL_CACHES));
	self->work.from[0]++;
	ASSERT_TRUE(launch(&self->work, self->add, ALL_CACHES));
	EXPECT_TRUE(await_complaint("did not flush HDP"));
}

static bool add_twice(struct work *work, const struct descriptor *add, bool flush)
{
	work->arguments[0] = work->to;
	put_dispatch(work, add, 1, PRIV);
	if (flush)
		PUT(&work->compute, PARTIAL_FLUSH);
	return launch(work, add, ALL_CACHES);
}

TEST_F(pm4, dependent_dispatches_need_a_partial_flush)
{
	ASSERT_TRUE(add_twice(&self->work, self->add, true));
	EXPECT_EQ(2u, self->work.to[0]);
	ASSERT_TRUE(add_twice(&self->work, self->add, false));
	EXPECT_TRUE(await_complaint("no partial flush"));
}

TEST_F(pm4, gfx11_needs_privileged_waves)
{
	put_dispatch(&self->work, self->add, 1, 0);
	ASSERT_TRUE(work_finish(&self->work, 0));
	EXPECT_TRUE(await_complaint("without PRIV"));
}

static void put_scratch(struct work *work, uint32_t wave_bytes, uint32_t waves)
{
	enum {
		ENGINES = 6,
		WAVES = 4,
		WAVE_BYTES = 16384
	};
	uintptr_t scratch =
		(uintptr_t)allocate(&work->gpu, ENGINES * WAVES * WAVE_BYTES, VRAM).words;

	PUT(&work->compute, SET(0x2e10, BOTH(scratch >> 8)),
	    SET(0x2e18, waves | wave_bytes / 256 << 12));
	put_dispatch(work, work_kernel(work, "use_scratch"), 12, PRIV);
}

TEST_F(pm4, scratch_must_be_large_enough_for_a_wave)
{
	put_scratch(&self->work, 16384, 4);
	ASSERT_TRUE(work_finish(&self->work, WRITE_BACK));
	EXPECT_EQ(11u, self->work.to[31]);
	put_scratch(&self->work, 1024, 4);
	submit(self->queue);
	EXPECT_TRUE(await_complaint("scratch"));
}

TEST_F(pm4, scratch_must_be_large_enough_for_every_engine)
{
	/* It would end in the page that is left unmapped. */
	put_scratch(&self->work, 33024, 2);
	submit(self->queue);
	EXPECT_TRUE(await_complaint("is not all mapped"));
}

TEST_F(pm4, a_mask_confines_groups_to_its_units)
{
	/* The second pair is the first WGP of engine 1. */
	uint32_t mask[3] = { 0xc }, engines = 0;
	struct kfd_ioctl_set_cu_mask_args args = { self->queue->args.queue_id, 96,
						   (uintptr_t)mask };

	for (int masked = 0; masked < 2; masked++, engines = 0) {
		put_dispatch(&self->work, work_kernel(&self->work, "locate"), 96, PRIV);
		ASSERT_TRUE(work_finish(&self->work, WRITE_BACK));
		for (int i = 0; i < 96; i++)
			engines |= 1u << (self->work.to[i] >> 18 & 7);
		EXPECT_EQ(masked ? 0x02u : 0x3fu, engines);
		ASSERT_EQ(0, KFD(&self->work.gpu, SET_CU_MASK, &args));
	}
}

TEST_F(pm4, an_interrupt_wakes_only_an_event_whose_slot_is_written)
{
	uint32_t *slots, id = create_event(&self->work.gpu, KFD_IOC_EVENT_SIGNAL, &slots);
	struct kfd_event_data event = { .event_id = id };

	PUT(self->queue, RELEASE(0, INTERRUPT, 0, id));
	ASSERT_TRUE(work_finish(&self->work, 0));
	EXPECT_FALSE(await_event(&self->work.gpu, &event, 0));
	PUT(self->queue, RELEASE(0, INTERRUPT | DATA_32, slots + 2 * id, id));
	submit(self->queue);
	EXPECT_TRUE(await_event(&self->work.gpu, &event, 20000));
}

TEST_F(pm4, a_fault_is_an_event_and_stops_every_queue)
{
	struct work *work = &self->work;
	struct kfd_event_data event = { .event_id = create_event(&work->gpu, KFD_IOC_EVENT_MEMORY,
								 NULL) };
	uint32_t *read_only = allocate(&work->gpu, PAGE, HOST & ~WRITABLE).words;
	uint64_t fault[2] = { 0 };
	struct drm_amdgpu_info query = { .return_pointer = (uintptr_t)fault,
					 .return_size = sizeof(fault),
					 .query = 0x23 };

	work->arguments[1] = read_only + 64;
	put_dispatch(work, self->add, 1, PRIV);
	submit(self->queue);
	ASSERT_TRUE(await_event(&work->gpu, &event, 20000));
	EXPECT_EQ((uintptr_t)read_only, event.memory_exception_data.va);
	EXPECT_EQ(1u, event.memory_exception_data.failure.ReadOnly);
	EXPECT_EQ(work->gpu.id, event.memory_exception_data.gpu_id);
	ASSERT_EQ(0, call(work->gpu.render, DRM_IOCTL_AMDGPU_INFO, &query));
	EXPECT_EQ((uintptr_t)read_only, fault[0]);
	PUT(&work->copy, 5, BOTH(work->signal), 1);
	submit(&work->copy);
	EXPECT_FALSE(await_event(&work->gpu, &event, 30));
	EXPECT_EQ(0u, *work->signal);
}

TEST_F(pm4, a_kernel_that_never_ends_holds_only_its_own_queue)
{
	struct kfd_ioctl_destroy_queue_args args = { .queue_id = self->queue->args.queue_id };

	put_dispatch(&self->work, work_kernel(&self->work, "spin"), 1, PRIV);
	PUT(self->queue, RELEASE(0, DATA_32, self->work.signal, 1));
	submit(self->queue);
	ASSERT_TRUE(
		await_word((uint32_t *)self->queue->args.read_pointer_address, self->queue->words));
	PUT(&self->work.copy, 5, BOTH(self->work.signal + 1), 1);
	submit(&self->work.copy);
	EXPECT_TRUE(await_word(self->work.signal + 1, 1));
	EXPECT_EQ(0, KFD(&self->work.gpu, DESTROY_QUEUE, &args));
	EXPECT_EQ(0u, *self->work.signal);
}

TEST_F(pm4, a_doorbell_may_not_pass_the_write_pointer)
{
	PUT(self->queue, PARTIAL_FLUSH);
	*self->queue->doorbell = self->queue->words;
	EXPECT_TRUE(await_complaint("past the write pointer"));
}

TEST_F(pm4, a_doorbell_may_not_fill_the_ring)
{
	self->queue->words = PAGE / 4;
	submit(self->queue);
	EXPECT_TRUE(await_complaint("overruns the ring"));
}

TEST_F(pm4, a_doorbell_may_not_go_back)
{
	ASSERT_TRUE(work_finish(&self->work, 0));
	*self->queue->doorbell = 1;
	EXPECT_TRUE(await_complaint("went back"));
}

TEST(malformed_packets_are_named)
{
	static const struct {
		const char *complaint;
		uint32_t count, words[9];
	} cases[] = {
#define CASE(complaint, ...)                                        \
	{                                                           \
		complaint, sizeof((uint32_t[]){ __VA_ARGS__ }) / 4, \
		{                                                   \
			__VA_ARGS__                                 \
		}                                                   \
	}
		CASE("no packet that is simulated", 0),
		CASE("only 1 were written", 0xc0004600),
		CASE("RELEASE_MEM cannot have 7 words", PACKET(0x49, 0x514, 0, 0, 0, 0, 0)),
		CASE("another generation", PACKET(0x58, 0, 0, 0, 0, 0, 0)),
		CASE("wrong index", PACKET(0x46, 7)),
		CASE("misaligned", PACKET(0x49, 0x514, 2u << 29, 4, 0, 0, 0, 0)),
		CASE("register 0x2e23 is unknown", SET(0x2e23, 0)),
		CASE("only in an indirect buffer", PACKET(0x23, 1 << 24)),
		CASE("lacks VALID", PACKET(0x3f, PAGE, 0, 4)),
		CASE("cannot have 0 x 0 x 0 threads", SET(0x2e12, PRIV), PACKET(0x15, 1, 1, 1, 1)),
	};
	struct gpu gpu = open_gpu(1);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct queue queue = create_queue(&gpu, KFD_IOC_QUEUE_TYPE_COMPUTE);

		put_words(&queue, cases[i].words, cases[i].count);
		submit(&queue);
		EXPECT_TRUE(await_complaint(cases[i].complaint));
	}
}

TEST_HARNESS_MAIN
