// SPDX-License-Identifier: MIT
/*
 * SIGKILL in the middle of DMA. The owner keeps the falcon's queue full of slow writes, to pages
 * that it allocated and to pinned ones that its parent shares. Once it is dead the parent wipes
 * them, and nothing may land: not now, and not when the next owner turns bus mastering on. Behind
 * an IOMMU the simulator also complains of a write at any moment after the unmapping.
 */
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "stress/stress.h"

#define PATTERN	       0x5ca1ab1e
#define MAX_LATENCY_US 10000000

/* Of one write. It follows the host's speed, so that the queue outlasts the owner's death. */
static unsigned int latency_us = 20000;

static void write_forever(void *shared, bool module_resets)
{
	int fd = open_running(MAIN);
	uint64_t targets[2];

	if (module_resets) {
		MUST(!reset(fd, 0) && !set_master(fd, true));
		falcon_reset(fd);
	}
	targets[0] = dma_pin(fd, shared, PAGE).dma_address;
	targets[1] = dma_alloc(fd, PAGE).region.dma_address;
	falcon_fill(fd, PATTERN);
	sim_set_dma_latency(MAIN, latency_us);
	for (unsigned int i = 0;; i++)
		falcon_queue_write(fd, targets[i % 2]);
}

static bool is_running(pid_t child)
{
	return !waitpid(child, NULL, WNOHANG);
}

static void let_the_card_run(void)
{
	uint64_t until;

	/* The next write is due by then, and lands within two ticks. */
	usleep(latency_us);
	until = sim_count(MAIN, "ticks") + 2;
	AWAIT(sim_count(MAIN, "ticks") > until);
}

static bool is_wiped(const void *page)
{
	static const char zeros[PAGE];

	return !memcmp(page, zeros, PAGE);
}

/* Returns whether writes were still queued when the owner was gone. */
static bool kill_an_owner(volatile uint32_t *page, uint64_t *random)
{
	bool module_resets = !random_below(random, 8), in_flight;
	pid_t owner = fork();
	uint64_t writes;
	int status;

	MUST(owner >= 0);
	if (!owner)
		write_forever((void *)page, module_resets);
	AWAIT((MUST(is_running(owner)), *page == PATTERN));
	usleep(random_below(random, 2 * latency_us));
	MUST(!kill(owner, SIGKILL) && waitpid(owner, &status, 0) == owner);
	MUST(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);

	writes = sim_count(MAIN, "dma_writes");
	in_flight = sim_count(MAIN, "falcon-queued");
	memset((void *)page, 0, PAGE);
	let_the_card_run();
	if (!is_wiped((void *)page) || sim_count(MAIN, "dma_writes") != writes)
		bench_fail(__FILE__, __LINE__, "a write landed after the release");
	return in_flight;
}

int main(int argc, char **argv)
{
	uint64_t random;
	unsigned long wanted = stress_start(argc, argv, &random), kills = 0, tries = 0;
	char *pages = anonymous_pages(2 * PAGE, MAP_SHARED);
	int last_owner;

	for (; kills < wanted; tries++) {
		bool counts = kill_an_owner((void *)(pages + tries % 2 * PAGE), &random);

		kills += counts;
		latency_us = counts ? latency_us - latency_us / 32 : 2 * latency_us;
		MUST(latency_us < MAX_LATENCY_US);
		MUST(is_wiped(pages) && is_wiped(pages + PAGE));
	}
	/* The last one's writes must go too: later stages declare resets that they never made. */
	last_owner = open_running(MAIN);
	let_the_card_run();
	MUST(!sim_count(MAIN, "falcon-queued") && is_wiped(pages) && is_wiped(pages + PAGE));
	close(last_owner);
	printf("# %lu of %lu kills left writes queued\n", kills, tries);
	stress_passed("no_write_lands_after_%lu_kills", kills);
	return stress_finish();
}
