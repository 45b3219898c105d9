// SPDX-License-Identifier: MIT
/* With a second GPU, which $PEER names. $APART is set if the two cannot reach each other. */
#include <stdlib.h>

#include "library/bench.h"

/* More than the staging memory, and no multiple of its chunks. */
#define LARGE_BYTES ((5 << 20) + 12345)

BENCH_FIXTURE()

/* Where the two are apart, the refusal is the whole test. */
#define ENABLE_PEER(bench, peer)                                                   \
	do {                                                                       \
		int err = rig_device_enable_peer((bench)->device, (peer)->device); \
                                                                                   \
		if (getenv("APART")) {                                             \
			EXPECT_REFUSED(err, -EOPNOTSUPP, "rig_copy()");            \
			rig_close((peer)->device);                                 \
			return;                                                    \
		}                                                                  \
		ASSERT_OK(err);                                                    \
	} while (0)

TEST_F(bench, a_peers_buffer_needs_peer_access_in_a_kernel)
{
	struct rig_kernel *foreign;
	struct rig_launch_config launch = one_block(NULL, 0);
	struct bench peer;

	ASSERT_OK(bench_open(&peer, getenv("PEER"), DEFAULTS));
	EXPECT_REFUSED(add_to(&self->b, self->b.queue, peer.words, 1, NULL), -EXDEV,
		       "rig_device_enable_peer");
	ENABLE_PEER(&self->b, &peer);
	ASSERT_OK(rig_device_enable_peer(self->b.device, peer.device));
	ASSERT_OK(add_to(&self->b, self->b.queue, peer.words, 3, NULL));
	ASSERT_OK(rig_queue_finish(self->b.queue));
	EXPECT_EQ(3, last_word(&peer, peer.words));
	EXPECT_EQ(-EXDEV, add_to(&peer, peer.queue, self->b.words, 1, NULL));

	ASSERT_OK(rig_program_kernel(peer.program, "trap", &foreign));
	EXPECT_REFUSED(rig_launch(self->b.queue, foreign, &launch, NULL), -EXDEV, "another device");
	rig_close(peer.device);
}

TEST_F(bench, a_peer_copy_follows_the_peers_point)
{
	struct rig_point added, copied;
	struct bench peer;

	ASSERT_OK(bench_open(&peer, getenv("PEER"), DEFAULTS));
	ASSERT_OK(add_after_gate(&self->b, self->b.words, &added));
	ASSERT_OK(rig_queue_wait(peer.queue, added));
	ASSERT_OK(rig_copy(peer.queue, peer.words, 0, self->b.words, 0, BYTES, &copied));
	EXPECT_EQ(-ETIMEDOUT, rig_point_wait_for(copied, 20 * NS_PER_MS));
	*self->b.gate = 1;
	EXPECT_EQ(1, last_word(&peer, peer.words));
	rig_close(peer.device);
}

TEST_F(bench, freeing_a_buffer_waits_for_a_peers_work_on_it)
{
	struct rig_point done;
	struct bench peer;

	ASSERT_OK(bench_open(&peer, getenv("PEER"), DEFAULTS));
	ENABLE_PEER(&self->b, &peer);
	for (int i = 0; i < 300; i++)
		ASSERT_OK(add_to(&self->b, self->b.queue, peer.words, 1, &done));
	rig_buffer_free(peer.words);
	ASSERT_OK(rig_point_poll(done));
	rig_close(peer.device);
}

TEST_F(bench, a_kernel_reaches_what_a_peer_allocates_later)
{
	struct rig_buffer *later;
	struct bench peer;

	ASSERT_OK(bench_open(&peer, getenv("PEER"), DEFAULTS));
	ENABLE_PEER(&self->b, &peer);
	ASSERT_OK(rig_buffer_alloc(peer.device, RIG_MEMORY_DEVICE, 32 << 20, &later));
	ASSERT_OK(rig_copy(self->b.queue, later, 0, self->b.words, 0, BYTES, NULL));
	ASSERT_OK(add_to(&self->b, self->b.queue, later, 9, NULL));
	ASSERT_OK(rig_queue_finish(self->b.queue));
	EXPECT_EQ(9, last_word(&peer, later));
	rig_close(peer.device);
	EXPECT_OK_AFTERWARDS(&self->b);
}

TEST_F(bench, one_queue_writes_copies_and_reads_a_peers_buffers_in_order)
{
	uint8_t *sent = malloc(LARGE_BYTES), *got = calloc(1, LARGE_BYTES);
	struct rig_buffer *theirs[2], *ours;
	struct rig_queue *queue = self->b.queue;
	struct bench peer;

	for (size_t i = 0; i < LARGE_BYTES; i++)
		sent[i] = i + i / 4093;
	ASSERT_OK(bench_open(&peer, getenv("PEER"), DEFAULTS));
	ASSERT_OK(rig_buffer_alloc(peer.device, RIG_MEMORY_DEVICE, LARGE_BYTES, &theirs[0]));
	ASSERT_OK(rig_buffer_alloc(peer.device, RIG_MEMORY_DEVICE, LARGE_BYTES + 3, &theirs[1]));
	ASSERT_OK(rig_buffer_alloc(self->b.device, RIG_MEMORY_DEVICE, LARGE_BYTES + 1, &ours));

	ASSERT_OK(rig_write(queue, theirs[0], 0, sent, LARGE_BYTES));
	ASSERT_OK(rig_copy(queue, ours, 1, theirs[0], 0, LARGE_BYTES, NULL));
	ASSERT_OK(rig_copy(queue, theirs[1], 3, ours, 1, LARGE_BYTES, NULL));
	ASSERT_OK(rig_copy(queue, theirs[0], 0, self->b.words, 0, BYTES, NULL));
	ASSERT_OK(rig_copy(queue, theirs[0], 0, theirs[1], 3, LARGE_BYTES, NULL));
	ASSERT_OK(rig_read(queue, theirs[0], 0, got, LARGE_BYTES));
	EXPECT_EQ(0, memcmp(sent, got, LARGE_BYTES));
	rig_close(peer.device);
	free(sent);
	free(got);
}

TEST_HARNESS_MAIN
