// SPDX-License-Identifier: MIT
/*
 * The process has one set of GPU addresses, so that any GPU can map a buffer where its owner does.
 */
#include <inttypes.h>
#include <pthread.h>

#include "core/error.h"
#include "core/util.h"
#include "nv/engine/engine.h"

struct zone {
	uint64_t start, end;
	struct ranges ranges;
	size_t users;
};

/* A stray pointer of the host's is far above both, and so faults. */
static struct zone low_zone = { .start = UINT64_C(1) << 36, .end = NV_LOW_ADDRESS_END };
static struct zone high_zone = { .start = NV_LOW_ADDRESS_END, .end = UINT64_C(1) << 46 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void guard_forks(void)
{
	pthread_atfork(take_lock, drop_lock, drop_lock);
}

void nv_addresses_guard_forks(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, guard_forks);
}

static int alloc_in(struct zone *zone, uint64_t bytes, struct range **range)
{
	int err = 0;

	if (bytes > zone->end - zone->start)
		return -ENOSPC;
	if (!zone->users)
		err = ranges_add(&zone->ranges, zone->start, zone->end - zone->start, zone);
	if (!err)
		err = ranges_alloc(&zone->ranges, align_up(bytes, NV_HUGE_PAGE_BYTES),
				   NV_HUGE_PAGE_BYTES, range);
	if (!err)
		zone->users++;
	else if (!zone->users)
		ranges_destroy(&zone->ranges);
	return err;
}

int nv_address_alloc(uint64_t bytes, bool low, struct range **range)
{
	int err;

	nv_addresses_guard_forks();
	take_lock();
	err = alloc_in(low ? &low_zone : &high_zone, bytes, range);
	drop_lock();
	if (err == -ENOSPC)
		return error_set(-ENOMEM,
				 "out of memory: no room for %" PRIu64 " bytes of addresses",
				 bytes);
	return err;
}

void nv_address_free(struct range *range)
{
	struct zone *zone;

	if (!range)
		return;
	take_lock();
	zone = range->owner;
	ranges_free(&zone->ranges, range);
	if (!--zone->users)
		ranges_destroy(&zone->ranges);
	drop_lock();
}
