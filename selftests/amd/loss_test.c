// SPDX-License-Identifier: MIT
/* Faults, hangs, resets, forks, and calls into the kernel that fail. */
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "amd/bench.h"

#define SHORT_HANG (1000 * MS)

BENCH_FIXTURE()

static int fault(struct bench *bench, const char *kernel, uint64_t address)
{
	int err = strcmp(kernel, "store_to") ?
			  LAUNCH(bench, kernel, BUFFER(bench->words), VALUE(address)) :
			  LAUNCH(bench, kernel, VALUE(address));

	return err ?: rig_queue_finish(bench->queue);
}

TEST_F(bench, a_fault_names_its_address_and_spares_the_other_gpu)
{
	struct bench *b = &self->b, other;

	ASSERT_OK(bench_open(&other, "AMD:1", 0));
	EXPECT_REFUSED(fault(b, "store_to", 0x123456000), -ENODEV, "address 0x123456000");
	EXPECT_REFUSED(add_and_read(b, 1), -ENODEV, "address 0x123456000");
	EXPECT_EQ(1, add_and_read(&other, 1));
	EXPECT_REFUSED(fault(&other, "load_from", 0x765432000), -ENODEV, "address 0x765432000");
	bench_close(&other);
}

/* KFD's event keeps only the later of the two. */
TEST_F(bench, two_gpus_that_fault_at_once_each_name_their_address)
{
	const uint64_t here = 0x123456000, there = 0x765432000;
	struct bench *b = &self->b, other;

	ASSERT_OK(bench_open(&other, "AMD:1", 0));
	ASSERT_OK(LAUNCH(b, "store_to", VALUE(here)) ?: LAUNCH(&other, "store_to", VALUE(there)));
	usleep(300000);
	EXPECT_REFUSED(rig_queue_finish(b->queue), -ENODEV, "address 0x123456000");
	EXPECT_REFUSED(rig_queue_finish(other.queue), -ENODEV, "address 0x765432000");
	bench_close(&other);
}

TEST_F(bench, freed_memory_faults)
{
	struct bench *b = &self->b;
	struct rig_buffer *buffer;
	uint64_t address;

	ASSERT_OK(rig_buffer_alloc(b->device, RIG_MEMORY_DEVICE, 16 << 20, &buffer));
	address = rig_buffer_address(buffer);
	ASSERT_OK(fault(b, "store_to", address));
	rig_buffer_free(buffer);
	EXPECT_REFUSED(fault(b, "store_to", address), -ENODEV, "memory fault");
}

TEST_F(bench, a_gpu_that_has_faulted_says_why_it_does_not_open_again)
{
	struct bench *b = &self->b;

	EXPECT_EQ(-ENODEV, fault(b, "store_to", 0x123456000));
	bench_close(b);
	EXPECT_REFUSED(bench_open(b, "AMD", 0), -EIO, "restart the program");
	ASSERT_OK(bench_open(b, "AMD:1", 0));
	EXPECT_EQ(1, add_and_read(b, 1));
}

/* Were its gate freed under it, the kernel would fault, and that would stop the whole GPU. */
TEST_F(bench, an_endless_kernel_loses_its_device_and_no_other_on_its_gpu)
{
	struct rig_buffer *gate;
	struct bench hung;

	ASSERT_OK(bench_open(&hung, "AMD", SHORT_HANG));
	ASSERT_OK(rig_buffer_alloc(hung.device, RIG_MEMORY_PINNED, 16 << 20, &gate));
	*(uint32_t *)rig_buffer_host(gate) = 0;
	ASSERT_OK(LAUNCH(&hung, "wait_for_gate", BUFFER(gate)));
	EXPECT_REFUSED(rig_queue_finish(hung.queue), -ENODEV, "hung");
	rig_buffer_free(gate);
	EXPECT_EQ(1, add_and_read(&self->b, 1));
	bench_close(&hung);
	ASSERT_OK(bench_open(&hung, "AMD", 0));
	EXPECT_EQ(2, add_and_read(&hung, 2));
	bench_close(&hung);
}

/* Its arguments fill their memory before the queue has a point to wait for. */
TEST(a_wait_for_room_is_bounded)
{
	static uint32_t nothing[RIG_AMD_SUBMIT_MAX_WORDS];
	struct bench b;
	int err;

	/* Each pair of words is a NOP packet. */
	for (size_t i = 0; i < ARRAY_SIZE(nothing); i += 2)
		nothing[i] = 0xc0001000;
	ASSERT_OK(bench_open(&b, "AMD", SHORT_HANG));
	err = close_gate(&b);
	for (int i = 0; i < 10 && !err; i++)
		err = rig_amd_submit(b.queue, nothing, ARRAY_SIZE(nothing), NULL);
	EXPECT_REFUSED(err, -ENODEV, "made no progress");
	bench_close(&b);
}

TEST_F(bench, a_malformed_packet_is_named_and_loses_only_its_device)
{
	const uint32_t unknown[] = { 0xc000ff00, 0 };
	const char *complaints = getenv("RIG_SIM_COMPLAINTS") ?: "";
	struct stat before;
	struct bench bad;

	ASSERT_OK(bench_open(&bad, "AMD", 0));
	ASSERT_EQ(0, stat(complaints, &before));
	ASSERT_OK(rig_amd_submit(bad.queue, unknown, ARRAY_SIZE(unknown), NULL));
	EXPECT_REFUSED(rig_queue_finish(bad.queue), -ENODEV, "a packet is malformed");
	/* The simulator has rightly complained of it. */
	EXPECT_EQ(0, truncate(complaints, before.st_size));
	bench_close(&bad);
	EXPECT_EQ(1, add_and_read(&self->b, 1));
}

TEST_F(bench, a_reset_loses_the_device)
{
	struct bench *b = &self->b;

	ASSERT_OK(close_gate(b));
	sim_kfd_reset();
	EXPECT_REFUSED(rig_queue_finish(b->queue), -ENODEV, "has reset");
}

static int live_in_child(struct bench *inherited)
{
	struct bench own;

	if (add_on(inherited, inherited->queue, 1) != -ENODEV ||
	    !strstr(rig_error_message(), "fork"))
		return 1;
	if (bench_open(&own, "AMD", 0))
		return 2;
	rig_close(inherited->device);
	if (add_and_read(&own, 5) != 5)
		return 3;
	bench_close(&own);
	return 0;
}

TEST_F(bench, a_child_loses_its_parents_device_and_opens_its_own)
{
	struct bench *b = &self->b;
	int status;
	pid_t child;

	EXPECT_EQ(1, add_and_read(b, 1));
	child = fork();
	if (!child)
		_exit(live_in_child(b));
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
	EXPECT_EQ(2, add_and_read(b, 1));
}

TEST_F(bench, a_peer_may_close_first)
{
	struct bench *b = &self->b, other;

	ASSERT_OK(bench_open(&other, "AMD:1", 0));
	ASSERT_OK(rig_device_enable_peer(b->device, other.device));
	ASSERT_OK(rig_device_enable_peer(other.device, b->device));
	EXPECT_EQ(4, add_and_read(&other, 4));
	ASSERT_OK(rig_copy(b->queue, b->words, 0, other.words, 0, BYTES, NULL));
	bench_close(&other);
	EXPECT_EQ(5, add_and_read(b, 1));
}

TEST_F(bench, a_peer_sees_what_the_host_writes_to_mapped_memory)
{
	struct bench *b = &self->b, other;
	struct rig_buffer *mapped;
	const uint32_t one = 1;
	uint32_t *words;

	ASSERT_OK(bench_open(&other, "AMD:1", 0));
	ASSERT_OK(rig_device_enable_peer(b->device, other.device));
	ASSERT_OK(rig_buffer_alloc(other.device, RIG_MEMORY_MAPPED, BYTES, &mapped));
	words = rig_buffer_host(mapped);
	words[WORDS - 1] = 7;
	ASSERT_OK(rig_copy(b->queue, b->words, 0, mapped, 0, BYTES, NULL));
	EXPECT_EQ(7, last_word(b));
	words[WORDS - 1] = 20;
	ASSERT_OK(LAUNCH(b, "add", BUFFER(mapped), VALUE(one)) ?: rig_queue_finish(b->queue));
	EXPECT_EQ(21, words[WORDS - 1]);
	bench_close(&other);
}

static int64_t whole_life(void)
{
	const uint32_t step = 7;
	struct bench b;
	int64_t result = bench_open(&b, "AMD", 0);

	if (!result)
		result = LAUNCH(&b, "small_scratch", BUFFER(b.words), VALUE(step)) ?: last_word(&b);
	/* Closing is another matter: nothing can be done about a free that fails. */
	sim_fail_call("any", 0, 0);
	bench_close(&b);
	return result;
}

/* The first round fails each call of a first open; later ones, those of an open that is not. */
TEST(each_call_into_the_kernel_can_fail_and_nothing_is_left)
{
	size_t kept, refused = 0;
	uint64_t calls;

	for (uint64_t nth = 1; nth < 12; nth++) {
		sim_fail_call("any", nth, ENOMEM);
		refused += whole_life() < 0;
	}
	calls = sim_count_calls("any");
	ASSERT_EQ(1, whole_life());
	calls = sim_count_calls("any") - calls;
	kept = sim_live_objects();
	for (uint64_t nth = 1; nth <= calls; nth++) {
		int64_t result;

		sim_fail_call("any", nth, ENOMEM);
		result = whole_life();
		refused += result < 0;
		EXPECT_TRUE(result == 1 || result == -ENOMEM || result == -ENOSPC)
		TH_LOG("call %d: %s", (int)nth, rig_error_message());
		ASSERT_EQ(kept, sim_live_objects()) TH_LOG("call %d", (int)nth);
	}
	EXPECT_LT(40, refused);
	EXPECT_NO_LEAK();
}

TEST_HARNESS_MAIN
