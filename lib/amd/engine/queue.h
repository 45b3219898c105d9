/* SPDX-License-Identifier: MIT */
#ifndef RIG_AMD_ENGINE_QUEUE_H
#define RIG_AMD_ENGINE_QUEUE_H

#include "amd/engine/compute.h"

struct amd_queue {
	struct amd_stream stream;
	struct amd_compute compute;
	struct heap_piece clocks; /* each point's timestamp */
	_Atomic uint64_t ticks[TIMELINE_SLOTS];
	struct roster profiles;

	/* The first point after its latest work that stored behind the back of the L2. */
	_Atomic uint64_t bypass_until;
	uint64_t bypasses_seen, programs_seen;
};

/* Notes that the work being submitted stores to memory other than through this GPU's L2. */
void amd_queue_note_bypass(struct rig_queue *queue);

/* How often the host has learnt that such stores are done, on any queue. */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t amd_bypasses;

/* Comes before work on the compute ring: makes it see all that it is entitled to. */
static inline int amd_queue_use_compute(struct rig_queue *queue)
{
	struct amd_queue *ours = queue->priv;
	struct amd_device *device = ours->stream.device;
	uint64_t bypasses = amd_bypasses, programs = device->programs_loaded;
	bool may_have_writes = device->visible_buffers || device->has_peers;

	if ((may_have_writes && amd_flush_host_writes(device)) || bypasses != ours->bypasses_seen) {
		ours->compute.stale |= PM4_CACHE_L2;
		ours->bypasses_seen = bypasses;
	}
	if (programs != ours->programs_seen) {
		ours->compute.stale |= PM4_CACHE_L2 | PM4_CACHE_CODE;
		ours->programs_seen = programs;
	}
	return amd_stream_use(&ours->stream, false);
}

#endif
