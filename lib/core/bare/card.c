// SPDX-License-Identifier: MIT
/* The node of a claimed card: opening it, its BARs, reset, the lock and the interrupt. */
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/bare/card.h"
#include "core/bare/revoked.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/log.h"
#include "core/util.h"

#define RESET_TIMEOUT_NS (5 * NS_PER_S)
#define RESTORE_PAUSE_NS (10 * NS_PER_MS)

static const char *explain(int number)
{
	static const char *const texts[] = {
		[ENODEV] = "the card was unbound or removed",
		[EIO] = "the card does not answer",
		[EUCLEAN] = "the card is dirty, and needs a reset first",
		[ENOMEM] = "memory or the locked-memory limit (ulimit -l) ran out",
	};

	return (size_t)number < ARRAY_SIZE(texts) && texts[number] ? texts[number] :
								     strerror(number);
}

int bare_ioctl(struct bare_card *card, unsigned long number, void *request, uint32_t size,
	       const char *action)
{
	int failure;

	memcpy(request, &size, sizeof(size));
	do {
		failure = ioctl(card->fd, number, request) ? errno : 0;
	} while (failure == EINTR);
	if (number != RIG_IOC_LOCK && number != RIG_IOC_UNLOCK)
		bare_log(card, "%s: %s", action, failure ? strerror(failure) : "done");
	if (!failure)
		return 0;
	return error_set(-failure, "cannot %s: %s", action, explain(failure));
}

static int plain_ioctl(struct bare_card *card, unsigned long number, const char *action)
{
	struct rig_ioc_plain request = { 0 };

	return bare_ioctl(card, number, &request, sizeof(request), action);
}

/* A container may have been given another card's node under this name. */
static int check_identity(const struct bare_card *card)
{
	const struct rig_ioc_info *info = &card->info;
	char bus[sizeof(card->bus)];

	snprintf(bus, sizeof(bus), "%04x:%02x:%02x.%x", info->domain, info->bus, info->device,
		 info->function);
	if (strcmp(bus, card->bus))
		return error_set(-ENXIO, "/dev/rig%u is the card at %s", card->number, bus);
	return 0;
}

int bare_open(struct bare_card *card, const struct gpu *gpu)
{
	pthread_mutexattr_t recursive;
	int err;

	*card = (struct bare_card){ .fd = -1, .interrupt_fd = -1, .logs = log_is_on() };
	snprintf(card->bus, sizeof(card->bus), "%s", gpu->info.bus);
	pthread_mutexattr_init(&recursive);
	pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
	pthread_mutex_init(&card->lock, &recursive);
	pthread_mutexattr_destroy(&recursive);
	pthread_mutex_init(&card->log_lock, NULL);

	err = bare_open_node(card, gpu) ?: bare_status(card) ?: check_identity(card);
	if (!err)
		err = revoked_watch(card->fd, &card->is_revoked);
	if (!err)
		err = bare_map_bar(card, RIG_BAR_REGISTERS, &card->registers);
	if (err)
		bare_close(card, false);
	return err;
}

void bare_close(struct bare_card *card, bool is_quiet)
{
	struct rig_ioc_plain quiet = { .size = sizeof(quiet) };

	if (is_quiet)
		ioctl(card->fd, RIG_IOC_DECLARE_QUIET, &quiet);
	bare_log(card, "closed %s", is_quiet ? "quiet" : "dirty");
	bare_unmap_bar(&card->registers);
	revoked_forget(&card->is_revoked);
	if (card->interrupt_fd >= 0)
		close(card->interrupt_fd);
	if (card->fd >= 0)
		close(card->fd);
	card->fd = -1;
	card->interrupt_fd = -1;
	pthread_mutex_destroy(&card->lock);
	pthread_mutex_destroy(&card->log_lock);
}

void bare_disown(struct bare_card *card)
{
	close(card->fd);
	if (card->interrupt_fd >= 0)
		close(card->interrupt_fd);
}

int bare_status(struct bare_card *card)
{
	struct rig_ioc_info info = { 0 };
	int err = bare_ioctl(card, RIG_IOC_INFO, &info, sizeof(info), "ask the card's status");

	if (!err)
		card->info = info;
	return err;
}

int bare_check_alive(struct bare_card *card)
{
	struct pollfd node = { .fd = card->fd };

	if (poll(&node, 1, 0) <= 0)
		return 0;
	if (node.revents & POLLHUP)
		return error_set(-ENODEV, "%s", explain(ENODEV));
	return error_set(-ENODEV, "rig.ko has halted the card; the kernel's log says why");
}

static int describe_bar(struct bare_card *card, uint32_t role, struct rig_ioc_bar_info *info)
{
	*info = (struct rig_ioc_bar_info){ .role = role };
	return bare_ioctl(card, RIG_IOC_BAR_INFO, info, sizeof(*info), "find a BAR");
}

int bare_bar_address(struct bare_card *card, uint32_t role, uint64_t *bus_address)
{
	struct rig_ioc_bar_info info;
	int err = describe_bar(card, role, &info);

	*bus_address = info.bus_address;
	return err;
}

int bare_mmap(struct bare_card *card, uint64_t offset, size_t bytes, void *at, void **mapped)
{
	void *base = mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (at ? MAP_FIXED : 0),
			  card->fd, (off_t)offset);
	int number = errno;

	if (base == MAP_FAILED)
		return error_set(-number, "cannot map %zu bytes of /dev/rig%u: %s", bytes,
				 card->number, strerror(number));
	/* A child that had the mapping would own the card for as long as it lived. */
	madvise(base, bytes, MADV_DONTFORK);
	*mapped = base;
	return 0;
}

int bare_map_bar(struct bare_card *card, uint32_t role, struct bare_bar *bar)
{
	struct rig_ioc_bar_info info;
	void *base = NULL;
	int err = describe_bar(card, role, &info);

	if (!err)
		err = bare_mmap(card, info.mmap_offset, info.length, NULL, &base);
	if (!err)
		*bar = (struct bare_bar){ base, info.length, info.bus_address, info.mmap_offset,
					  info.index };
	return err;
}

void bare_unmap_bar(struct bare_bar *bar)
{
	if (bar->base)
		munmap(bar->base, bar->bytes);
	bar->base = NULL;
}

int bare_map_bar_at(struct bare_card *card, const struct bare_bar *bar, uint64_t offset,
		    size_t bytes, void *at)
{
	if (!range_fits(offset, bytes, bar->bytes))
		return error_set(-ENOMEM, "the memory lies beyond the %llu MiB that BAR %u shows",
				 (unsigned long long)(bar->bytes >> 20), bar->index);
	return bare_mmap(card, bar->mmap_offset + offset, bytes, at, &at);
}

/* Of the lengths on offer, the least that holds @bytes and all that are smaller. */
static uint64_t useful_lengths(uint64_t lengths, uint64_t bytes)
{
	for (unsigned int bit = 0; bit < 63; bit++)
		if ((lengths >> bit & 1) && UINT64_C(1) << bit >= bytes)
			return lengths & ((UINT64_C(2) << bit) - 1);
	return lengths;
}

int bare_grow_vram_bar(struct bare_card *card, uint64_t bytes)
{
	struct rig_ioc_bar_resize resize = { .role = RIG_BAR_VRAM };
	struct rig_ioc_bar_info info;
	int err = describe_bar(card, RIG_BAR_VRAM, &info);
	uint64_t lengths = useful_lengths(info.lengths, bytes);

	if (err || !lengths)
		return err;
	/* A size in between would leave the paths on their small-BAR course all the same. */
	resize.length = UINT64_C(1) << log2_floor(lengths);
	if (resize.length <= info.length)
		return 0;
	err = bare_ioctl(card, RIG_IOC_BAR_RESIZE, &resize, sizeof(resize), "grow the VRAM BAR");
	return err == -ENODEV || err == -EIO ? err : 0;
}

int bare_set_master(struct bare_card *card, bool on)
{
	struct rig_ioc_set_master request = { .enable = on };

	return bare_ioctl(card, RIG_IOC_SET_MASTER, &request, sizeof(request),
			  on ? "turn bus mastering on" : "turn bus mastering off");
}

int bare_reset(struct bare_card *card, uint32_t method)
{
	struct rig_ioc_reset request = { .method = method };
	uint64_t deadline = clock_now_ns() + RESET_TIMEOUT_NS;
	int err;

	do {
		err = bare_ioctl(card, RIG_IOC_RESET, &request, sizeof(request), "reset the card");
	} while (err == -EAGAIN && clock_now_ns() < deadline);
	if (err == -EBUSY)
		error_append("; unbind the driver of its other function, such as its audio");
	return err;
}

int bare_save_state(struct bare_card *card)
{
	return plain_ioctl(card, RIG_IOC_SAVE_STATE, "save the card's configuration");
}

int bare_restore_state(struct bare_card *card, uint64_t timeout_ns)
{
	uint64_t deadline = clock_now_ns() + timeout_ns;

	for (;;) {
		bool is_last = clock_now_ns() >= deadline;
		int err = plain_ioctl(card, RIG_IOC_RESTORE_STATE,
				      "restore the card's configuration");

		if (err != -EAGAIN)
			return err;
		if (is_last)
			return error_set(
				-ETIMEDOUT,
				"configuration space did not answer %.3g s after the reset",
				(double)timeout_ns / NS_PER_S);
		bare_delay(RESTORE_PAUSE_NS);
	}
}

int bare_declare_reset_done(struct bare_card *card)
{
	return plain_ioctl(card, RIG_IOC_DECLARE_RESET_DONE, "declare the reset done");
}

int bare_lock(struct bare_card *card)
{
	int err = 0;

	pthread_mutex_lock(&card->lock);
	if (!card->lock_depth)
		err = plain_ioctl(card, RIG_IOC_LOCK, "lock the card's selector registers");
	if (err)
		pthread_mutex_unlock(&card->lock);
	else
		card->lock_depth++;
	return err;
}

void bare_unlock(struct bare_card *card)
{
	struct rig_ioc_plain request = { .size = sizeof(request) };

	/* This fails only once the card is gone, and must leave the caller's message alone. */
	if (!--card->lock_depth)
		ioctl(card->fd, RIG_IOC_UNLOCK, &request);
	pthread_mutex_unlock(&card->lock);
}

int bare_enable_interrupt(struct bare_card *card)
{
	int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), err = errno;
	struct rig_ioc_irq_enable request = {
		.type = card->info.msi_vectors ? RIG_IRQ_MSI : RIG_IRQ_MSIX,
		.count = 1,
		.eventfds = (uintptr_t)&fd,
	};

	if (fd < 0)
		return error_set(-err, "cannot make an eventfd: %s", strerror(err));
	err = bare_ioctl(card, RIG_IOC_IRQ_ENABLE, &request, sizeof(request),
			 "turn the card's interrupt on");
	if (err)
		close(fd);
	else
		card->interrupt_fd = fd;
	return err;
}

void bare_sleep(struct bare_card *card, uint64_t ns)
{
	struct timespec length = { .tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S };
	struct pollfd interrupt = { .fd = card->interrupt_fd, .events = POLLIN };
	eventfd_t count;

	if (ppoll(&interrupt, 1, &length, NULL) > 0)
		eventfd_read(card->interrupt_fd, &count);
}
