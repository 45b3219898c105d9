// SPDX-License-Identifier: MIT
/*
 * Memory that one GPU maps of another's. A copy maps what it touches. A kernel can follow any
 * pointer, so a peer maps every region of the owner, present and future.
 */
#include <stdlib.h>

#include "amd/engine/channel.h"
#include "amd/engine/memory.h"

struct amd_mapping {
	struct amd_mapping *next;
	struct amd_device *device;
	void *priv;
};

struct peering {
	struct peering *next;
	struct amd_device *device, *owner;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_guard = PTHREAD_ONCE_INIT;
static struct amd_region *regions;
static struct peering *peerings;

static void lock_for_fork(void)
{
	pthread_mutex_lock(&lock);
}

static void unlock(void)
{
	pthread_mutex_unlock(&lock);
}

/* A child has none of its parent's mappings, so their addresses are free there. */
static void unlock_in_child(void)
{
	for (struct amd_region *region = regions; region; region = region->next)
		region->pinned_from = region->pinned_to = 0;
	unlock();
}

static void guard_forks(void)
{
	pthread_atfork(lock_for_fork, unlock, unlock_in_child);
}

static void take_lock(void)
{
	pthread_once(&fork_guard, guard_forks);
	pthread_mutex_lock(&lock);
}

static int map(struct amd_device *device, struct amd_region *region)
{
	struct amd_mapping *mapping;
	int err;

	for (mapping = region->mappings; mapping; mapping = mapping->next)
		if (mapping->device == device)
			return 0;
	mapping = calloc(1, sizeof(*mapping));
	if (!mapping)
		return error_no_memory();
	err = device->card->ops->map_peer(device->card, region->owner->card, &region->memory,
					  &mapping->priv);
	if (err) {
		free(mapping);
		return error_prefix(err, "cannot map the memory of %s on %s",
				    region->owner->core->gpu.info.name,
				    device->core->gpu.info.name);
	}
	mapping->device = device;
	mapping->next = region->mappings;
	region->mappings = mapping;
	return 0;
}

/* From @only, or with NULL from every device. */
static void unmap(struct amd_region *region, const struct amd_device *only)
{
	for (struct amd_mapping **link = &region->mappings, *mapping; (mapping = *link);) {
		struct amd_card *card = mapping->device->card;

		if (only && mapping->device != only) {
			link = &mapping->next;
			continue;
		}
		amd_halt_if_lost(mapping->device);
		card->ops->unmap_peer(card, region->owner->card, &region->memory, mapping->priv);
		*link = mapping->next;
		free(mapping);
	}
}

int amd_check_unpinned(uintptr_t from, uintptr_t to)
{
	int err = 0;

	take_lock();
	for (const struct amd_region *region = regions; region && !err; region = region->next)
		if (from < region->pinned_to && region->pinned_from < to)
			err = error_set(-EEXIST, "some of it is pinned already");
	unlock();
	return err;
}

/* A peer that is lost runs nothing more, and must not take the owner with it. */
static int map_for_peers(struct amd_region *region)
{
	for (const struct peering *peering = peerings; peering; peering = peering->next) {
		int err = 0;

		if (peering->owner == region->owner && !peering->device->core->lost)
			err = map(peering->device, region);
		if (err && err != -ENODEV)
			return err;
	}
	return 0;
}

int amd_region_publish(struct amd_region *region)
{
	int err;

	take_lock();
	err = map_for_peers(region);
	if (err) {
		unmap(region, NULL);
	} else {
		region->next = regions;
		if (regions)
			regions->previous = region;
		regions = region;
	}
	unlock();
	return err;
}

void amd_region_withdraw(struct amd_region *region)
{
	take_lock();
	unmap(region, NULL);
	*(region->previous ? &region->previous->next : &regions) = region->next;
	if (region->next)
		region->next->previous = region->previous;
	unlock();
}

int amd_reach(struct amd_device *device, struct amd_region *region)
{
	int err;

	if (region->owner == device)
		return 0;
	take_lock();
	err = map(device, region);
	unlock();
	return err;
}

int amd_enable_peer(struct rig_device *core, struct rig_device *peer)
{
	struct amd_device *device = amd_device_of(core), *owner = amd_device_of(peer);
	struct peering *peering;
	int err = 0;

	if (!device->card->ops->reaches(device->card, owner->card))
		return error_set(
			-EOPNOTSUPP,
			"cannot reach the memory of %s, which takes an XGMI link, or a large BAR and a PCIe root that routes between the two; rig_copy() works without",
			peer->gpu.info.name);
	peering = malloc(sizeof(*peering));
	if (!peering)
		return error_no_memory();
	take_lock();
	for (struct amd_region *region = regions; region && !err; region = region->next)
		if (region->owner == owner)
			err = map(device, region);
	if (err) {
		free(peering);
	} else {
		*peering = (struct peering){ peerings, device, owner };
		peerings = peering;
		device->has_peers = true;
	}
	unlock();
	return err;
}

static void flush_owner(const struct amd_device *owner)
{
	const struct amd_region *region = regions;

	while (region && (region->owner != owner || region->memory.kind != AMD_MEMORY_VISIBLE))
		region = region->next;
	if (region && !owner->core->lost)
		amd_flush_hdp_for_peer(region);
}

bool amd_flush_peers(struct amd_device *device)
{
	bool has_flushed = false;

	take_lock();
	for (const struct peering *peering = peerings; peering; peering = peering->next) {
		if (peering->device != device || !peering->owner->visible_buffers)
			continue;
		flush_owner(peering->owner);
		has_flushed = true;
	}
	unlock();
	return has_flushed;
}

void amd_peers_leave(struct amd_device *device)
{
	take_lock();
	for (struct peering **link = &peerings, *peering; (peering = *link);) {
		if (peering->device != device && peering->owner != device) {
			link = &peering->next;
			continue;
		}
		*link = peering->next;
		free(peering);
	}
	for (struct amd_region *region = regions; region; region = region->next)
		unmap(region, device);
	unlock();
}
