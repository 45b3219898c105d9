/* SPDX-License-Identifier: MIT */
/* The memory that buffers are cut from, and which other GPUs can map. */
#ifndef RIG_AMD_ENGINE_MEMORY_H
#define RIG_AMD_ENGINE_MEMORY_H

#include "amd/engine/device.h"

struct amd_region {
	struct amd_memory memory;
	struct amd_device *owner;
	/* What no other region may pin: all of the engine's host memory, or the caller's bytes. */
	uintptr_t pinned_from, pinned_to;

	/* peer.c's */
	struct amd_region *previous, *next;
	struct amd_mapping *mappings;
};

/* A buffer's priv. One that is registered, or a global, has no piece of its own. */
struct amd_buffer {
	struct heap_piece piece;
	struct amd_region *region;
};

static inline struct amd_region *amd_region_of(const struct heap_piece *piece)
{
	return piece->block->priv;
}

void amd_heaps_init(struct amd_device *device);
void amd_heaps_destroy(struct amd_device *device);

/* Memory of its own, for a ring or for scratch. Freeing takes a zeroed one, and zeroes it. */
int amd_memory_alloc(struct amd_device *device, enum amd_memory_kind kind, uint64_t bytes,
		     struct amd_memory *memory);
void amd_memory_free(struct amd_device *device, struct amd_memory *memory);

/* Memory from a heap. Freeing takes a zeroed piece. */
int amd_piece_alloc(struct amd_device *device, enum amd_memory_kind kind, uint64_t bytes,
		    uint64_t alignment, struct heap_piece *piece);
void amd_piece_free(struct heap_piece *piece);

/* Sends on what the host has written through the BAR. */
void amd_flush_hdp(struct amd_device *device);

/* The same before another GPU reads @region, which is visible memory. */
void amd_flush_hdp_for_peer(const struct amd_region *region);

/* The same for all that @device's kernels reach. False if there is no such memory. */
bool amd_flush_host_writes(struct amd_device *device);

/* peer.c */

/* 0, or -EEXIST if some of those bytes of the host's are pinned already. */
int amd_check_unpinned(uintptr_t from, uintptr_t to);

/* Maps it for the peers of its owner, and lets others reach it. */
int amd_region_publish(struct amd_region *region);
void amd_region_withdraw(struct amd_region *region);

/* Maps a region that @device can reach, unless it is mapped already. */
int amd_reach(struct amd_device *device, struct amd_region *region);

/* Flushes the HDP of each of @device's peers that has visible buffers. False if none has. */
bool amd_flush_peers(struct amd_device *device);

/* Ends a closing device's peerings, and unmaps what it has of others' memory. */
void amd_peers_leave(struct amd_device *device);

#endif
