// SPDX-License-Identifier: MIT
/* One card's BAR, mapped for another. */
#include <poll.h>
#include <sys/eventfd.h>

#include "ioctl/harness.h"

static struct rig_ioc_dma_map_peer valid_request(int peer)
{
	return ARGS(dma_map_peer, .peer_fd = peer, .role = RIG_BAR_VRAM, .offset = MIB,
		    .length = 2 * PAGE);
}

static struct rig_dma_region map_peer(int fd, int peer)
{
	struct rig_ioc_dma_map_peer request = valid_request(peer);

	MUST(!call(fd, RIG_IOC_DMA_MAP_PEER, &request));
	return request.region;
}

TEST(a_card_writes_and_reads_its_peers_vram)
{
	int fd = open_running(MAIN), peer = open_card(PEER);
	volatile uint32_t *word =
		map(peer, bar_of(peer, RIG_BAR_VRAM).mmap_offset + MIB + PAGE, PAGE);
	uint64_t address = dma_address(fd, map_peer(fd, peer), PAGE);

	falcon_write(fd, address, 11);
	EXPECT_EQ(11, *word);
	*word = 22;
	__sync_synchronize();
	EXPECT_EQ(22, falcon_read(fd, address));
}

#define SPOILED(field, value)                                              \
	({                                                                 \
		struct rig_ioc_dma_map_peer request = valid_request(peer); \
		request.field = (value);                                   \
		call(fd, RIG_IOC_DMA_MAP_PEER, &request);                  \
	})

TEST(the_peer_is_another_open_card_and_the_range_is_inside_its_bar)
{
	int fd = open_card(MAIN), peer = open_card(PEER);
	uint64_t length = bar_of(peer, RIG_BAR_VRAM).length;

	EXPECT_EQ(0, SPOILED(offset, length - 2 * PAGE));
	EXPECT_EQ(EINVAL, SPOILED(offset, length - PAGE));
	EXPECT_EQ(EINVAL, SPOILED(offset, -PAGE));
	EXPECT_EQ(EINVAL, SPOILED(offset, 1));
	EXPECT_EQ(EINVAL, SPOILED(length, 0));
	EXPECT_EQ(EINVAL, SPOILED(length, -PAGE));
	EXPECT_EQ(EINVAL, SPOILED(role, 4));
	EXPECT_EQ(ENOENT, SPOILED(role, RIG_BAR_DOORBELLS));
	EXPECT_EQ(EBADF, SPOILED(peer_fd, -1));
	EXPECT_EQ(EINVAL, SPOILED(peer_fd, fd));
	EXPECT_EQ(EINVAL, SPOILED(peer_fd, eventfd(0, 0)));
	ASSERT_EQ(0, call_plain(peer, RIG_IOC_SAVE_STATE));
	EXPECT_EQ(EBUSY, SPOILED(flags, 0));
	ASSERT_EQ(0, call_plain(peer, RIG_IOC_DECLARE_RESET_DONE));
	EXPECT_EQ(0, SPOILED(flags, 0));
	unbind(PEER);
	EXPECT_EQ(ENXIO, SPOILED(flags, 0));
}

static void reset_peer(int peer)
{
	MUST(!reset(peer, 0));
}

static void reset_peer_through_sysfs(int peer)
{
	(void)peer;
	write_file("1", "/sys/bus/pci/devices/%s/reset", bus_of(PEER));
}

static void begin_vendor_reset(int peer)
{
	MUST(!call_plain(peer, RIG_IOC_SAVE_STATE) &&
	     !call_plain(peer, RIG_IOC_DECLARE_RESET_DONE));
}

static void resize_peer(int peer)
{
	MUST(!call(peer, RIG_IOC_BAR_RESIZE,
		   &ARGS(bar_resize, .role = RIG_BAR_VRAM,
			 .length = 2 * bar_of(peer, RIG_BAR_VRAM).length)));
}

static void unbind_peer(int peer)
{
	(void)peer;
	unbind(PEER);
}

static void close_peer(int peer)
{
	MUST(!close(peer));
}

FIXTURE(peer){};

FIXTURE_VARIANT(peer)
{
	void (*disturb)(int peer);
};

/* clang-format off */
FIXTURE_VARIANT_ADD(peer, reset) { reset_peer };
FIXTURE_VARIANT_ADD(peer, sysfs_reset) { reset_peer_through_sysfs };
FIXTURE_VARIANT_ADD(peer, vendor_reset) { begin_vendor_reset };
FIXTURE_VARIANT_ADD(peer, resize) { resize_peer };
FIXTURE_VARIANT_ADD(peer, unbind) { unbind_peer };
FIXTURE_VARIANT_ADD(peer, close) { close_peer };
FIXTURE_SETUP(peer) {}
FIXTURE_TEARDOWN(peer) {}
/* clang-format on */

/* A write that reached the peer while it was not decoding would be the simulator's complaint. */
TEST_F(peer, first_halts_the_card_that_is_writing_to_it)
{
	int fd = open_running(MAIN), peer = open_card(PEER), event = eventfd(0, EFD_NONBLOCK);
	struct rig_dma_region region = map_peer(fd, peer);
	struct pollfd watch = { .fd = fd };
	eventfd_t count;

	ASSERT_EQ(0, enable_irq(fd, RIG_IRQ_MSI, event));
	sim_set_dma_latency(MAIN, 10000);
	for (int i = 0; i < FALCON_QUEUE; i++)
		falcon_queue_write(fd, region.dma_address);
	variant->disturb(peer);

	EXPECT_FALSE(sim_is_master(MAIN));
	EXPECT_TRUE(info_of(fd).status & RIG_STATUS_HALTED);
	EXPECT_EQ(EUCLEAN, set_master(fd, true));
	EXPECT_EQ(1, poll(&watch, 1, 0));
	EXPECT_EQ(0, eventfd_read(event, &count));
	EXPECT_EQ(0, dma_free(fd, region.handle));
}

TEST(a_card_that_has_freed_its_mapping_is_left_running)
{
	int fd = open_running(MAIN), peer = open_card(PEER);

	ASSERT_EQ(0, dma_free(fd, map_peer(fd, peer).handle));
	ASSERT_EQ(0, close(peer));
	EXPECT_TRUE(sim_is_master(MAIN));
}

TEST(cards_that_map_each_other_both_close)
{
	int fd = open_running(MAIN), peer = open_running(PEER);

	map_peer(fd, peer);
	map_peer(peer, fd);
	ASSERT_EQ(0, close(fd));
	ASSERT_EQ(0, close(peer));
	EXPECT_FALSE(info_of(open_card(MAIN)).status & RIG_STATUS_HALTED);
	EXPECT_FALSE(info_of(open_card(PEER)).status & RIG_STATUS_HALTED);
}

TEST_HARNESS_MAIN
