// SPDX-License-Identifier: MIT
/* How an owner begins and ends, and what becomes of it when its card goes. */
#include <linux/capability.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

#include "ioctl/harness.h"

#define FIRST_LATENCY_US 20000
#define LAST_LATENCY_US	 1280000
#define CANARY		 0x5a

TEST(a_card_has_one_owner_until_its_last_mapping_goes)
{
	int fd = open_card(MAIN);
	void *view = (void *)map_bar(fd, RIG_BAR_REGISTERS, PAGE);

	EXPECT_EQ(EBUSY, open_error(MAIN));
	ASSERT_EQ(0, close(fd));
	EXPECT_EQ(EBUSY, open_error(MAIN));
	ASSERT_EQ(0, munmap(view, PAGE));
	EXPECT_EQ(0, open_error(MAIN));
}

TEST(opening_needs_cap_sys_rawio_even_of_root)
{
	ASSERT_EQ(0, close(open_card(MAIN)));
	drop_capability(CAP_SYS_RAWIO);
	EXPECT_EQ(EPERM, open_error(MAIN));
}

/* Opens the card, and leaves it with a full queue of slow writes to @page. */
static int start_writes(unsigned char *page, unsigned int latency_us)
{
	int fd = open_running(MAIN);
	uint64_t address = dma_pin(fd, page, PAGE).dma_address;

	falcon_write(fd, address, 0x01010101);
	MUST(*page == 1);
	sim_set_dma_latency(MAIN, latency_us);
	for (int i = 0; i < FALCON_QUEUE; i++)
		falcon_queue_write(fd, address);
	return fd;
}

/* The page was shared with this process, which now stands for its next user. */
static bool is_left_alone(unsigned char *page, unsigned int latency_us)
{
	memset(page, CANARY, PAGE);
	/*
	 * At least as long as the queue takes to run; a longer wait only makes the test stricter.
	 */
	usleep(2 * latency_us);
	sim_count(MAIN, "falcon-queued");
	usleep(FALCON_QUEUE * latency_us);
	return *page == CANARY && !memcmp(page, page + 1, PAGE - 1);
}

/* Each ends the owner and stops, so that the test looks at a process that is still there. */
static void end_by_close(int fd)
{
	close(fd);
	raise(SIGSTOP);
}

static void end_by_sigkill(int fd)
{
	(void)fd;
	raise(SIGKILL);
}

static void end_by_exec(int fd)
{
	map_bar(fd, RIG_BAR_REGISTERS, PAGE);
	execl("/bin/sh", "sh", "-c", "kill -STOP $$", NULL);
}

static void end_in_a_child_with_only_a_mapping(int fd)
{
	volatile uint32_t *registers = map_bar(fd, RIG_BAR_REGISTERS, PAGE);
	int parent_has_let_go[2];
	char byte;

	MUST(!pipe(parent_has_let_go) && !close(fd));
	if (!fork()) {
		close(parent_has_let_go[1]);
		MUST(!read(parent_has_let_go[0], &byte, 1) && *registers == GA106_BOOT_0);
		raise(SIGKILL);
	}
	munmap((void *)registers, PAGE);
	close(parent_has_let_go[1]);
	wait(NULL);
	raise(SIGSTOP);
}

static void end_by_unbind(int fd)
{
	(void)fd;
	/* The reset that follows would also stop the card, and so hide a missing stop. */
	write_file("\n", "/sys/bus/pci/devices/%s/reset_method", bus_of(MAIN));
	unbind(MAIN);
	write_file("default", "/sys/bus/pci/devices/%s/reset_method", bus_of(MAIN));
	raise(SIGSTOP);
}

FIXTURE(ending){};

FIXTURE_VARIANT(ending)
{
	void (*end)(int fd);
};

/* clang-format off */
FIXTURE_VARIANT_ADD(ending, close) { end_by_close };
FIXTURE_VARIANT_ADD(ending, sigkill) { end_by_sigkill };
FIXTURE_VARIANT_ADD(ending, exec) { end_by_exec };
FIXTURE_VARIANT_ADD(ending, inherited_mapping) { end_in_a_child_with_only_a_mapping };
FIXTURE_VARIANT_ADD(ending, unbind) { end_by_unbind };
FIXTURE_SETUP(ending) {}
FIXTURE_TEARDOWN(ending) {}
/* clang-format on */

/* On a busy host the queue can run dry before the owner has ended. The next try is slower. */
TEST_F(ending, stops_writes_in_flight_before_their_page_is_released)
{
	unsigned char *page = anonymous_pages(PAGE, MAP_SHARED);
	bool in_flight = false;
	int fd;

	for (unsigned int us = FIRST_LATENCY_US; !in_flight && us <= LAST_LATENCY_US; us *= 2) {
		pid_t owner = fork();
		int status;

		if (!owner) {
			variant->end(start_writes(page, us));
			_exit(1);
		}
		ASSERT_EQ(owner, waitpid(owner, &status, WUNTRACED));
		ASSERT_FALSE(WIFEXITED(status));
		in_flight = sim_count(MAIN, "falcon-queued");
		EXPECT_TRUE(is_left_alone(page, us));
		EXPECT_FALSE(sim_is_master(MAIN));
		if (WIFSTOPPED(status)) {
			EXPECT_EQ(0, pinned_bytes(owner));
			kill(owner, SIGKILL);
			waitpid(owner, NULL, 0);
		}
	}
	EXPECT_TRUE(in_flight);

	fd = open_card(MAIN);
	EXPECT_EQ(EUCLEAN, set_master(fd, true));
	ASSERT_EQ(0, reset(fd, 0));
	ASSERT_EQ(0, set_master(fd, true));
	EXPECT_EQ(0, sim_count(MAIN, "falcon-queued"));
}

TEST(memory_lasts_as_long_as_a_child_has_it_mapped)
{
	int fd = open_running(MAIN), status;
	struct rig_ioc_dma_alloc memory = dma_alloc(fd, PAGE);
	volatile uint32_t *word = map(fd, memory.mmap_offset, PAGE);
	pid_t child;

	falcon_write(fd, memory.region.dma_address, 42);
	ASSERT_EQ(0, close(fd));
	child = fork();
	if (!child) {
		raise(SIGSTOP);
		_exit(*word);
	}
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	ASSERT_EQ(0, munmap((void *)word, PAGE));
	EXPECT_EQ(PAGE, pinned_bytes(getpid()));
	kill(child, SIGCONT);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(W_EXITCODE(42, 0), status);
	EXPECT_EQ(0, pinned_bytes(getpid()));
	EXPECT_FALSE(sim_is_master(MAIN));
}

static void take_by_unbind(void)
{
	unbind(MAIN);
}

static void take_by_removal(void)
{
	write_file("1", "/sys/bus/pci/devices/%s/remove", bus_of(MAIN));
	write_file("1", "/sys/bus/pci/rescan");
}

static void take_by_surprise(void)
{
	sim(MAIN, "off-bus");
	write_file("1", "/sys/bus/pci/devices/%s/remove", bus_of(MAIN));
	sim(MAIN, "plug");
	write_file("1", "/sys/bus/pci/rescan");
}

FIXTURE(losing){};

FIXTURE_VARIANT(losing)
{
	void (*take_card)(void);
};

/* clang-format off */
FIXTURE_VARIANT_ADD(losing, unbind) { take_by_unbind };
FIXTURE_VARIANT_ADD(losing, removal) { take_by_removal };
FIXTURE_VARIANT_ADD(losing, surprise_removal) { take_by_surprise };
FIXTURE_SETUP(losing) {}
FIXTURE_TEARDOWN(losing) {}
/* clang-format on */

/* A child that waits on @fd, and then exits with 0 if it saw @wanted and its mapping is revoked. */
static pid_t start_waiter(int fd, short wanted, volatile uint32_t *word)
{
	struct pollfd watch = { .fd = fd, .events = POLLIN };
	pid_t child = fork();

	if (!child)
		_exit(poll(&watch, 1, PATIENCE_MS) != 1 || watch.revents != wanted ||
		      !read_gives_sigbus(word));
	AWAIT(strrchr(read_file("/proc/%d/stat", child), ')')[2] == 'S');
	return child;
}

TEST_F(losing, the_card_revokes_mappings_wakes_waiters_and_frees_memory)
{
	int fd = open_running(MAIN), event = eventfd(0, 0), status;
	volatile uint32_t *words[] = { map_bar(fd, RIG_BAR_REGISTERS, PAGE),
				       map_bar(fd, RIG_BAR_VRAM, PAGE),
				       map(fd, dma_alloc(fd, PAGE).mmap_offset, PAGE) };
	pid_t waiters[2];

	ASSERT_EQ(0, enable_irq(fd, RIG_IRQ_MSI, event));
	ASSERT_EQ(0, call_plain(fd, RIG_IOC_LOCK));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		ASSERT_FALSE(read_gives_sigbus(words[i]));
	waiters[0] = start_waiter(fd, POLLERR | POLLHUP, words[0]);
	waiters[1] = start_waiter(event, POLLIN, words[2]);

	variant->take_card();
	for (size_t i = 0; i < ARRAY_SIZE(waiters); i++) {
		ASSERT_EQ(waiters[i], waitpid(waiters[i], &status, 0));
		EXPECT_EQ(0, status);
	}
	EXPECT_EQ(0, pinned_bytes(getpid()));

	/* The card's return gives a new owner everything, and the old one nothing. */
	EXPECT_EQ(0, call_plain(open_running(MAIN), RIG_IOC_LOCK));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		EXPECT_TRUE(read_gives_sigbus(words[i]));
	EXPECT_EQ(ENODEV, call(fd, RIG_IOC_INFO, &ARGS(info)));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0));
	EXPECT_EQ(ENODEV, errno);
}

TEST_HARNESS_MAIN
