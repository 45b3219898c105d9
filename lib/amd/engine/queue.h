/* SPDX-License-Identifier: MIT */
#ifndef RIG_AMD_ENGINE_QUEUE_H
#define RIG_AMD_ENGINE_QUEUE_H

#include "amd/engine/compute.h"

struct amd_queue {
	struct amd_stream stream;
	struct amd_compute compute;
	struct heap_piece clocks; /* each point's timestamp */
	_Atomic uint64_t ticks[TIMELINE_SLOTS];

	/* The first point after its latest work that stored behind the back of the L2. */
	_Atomic uint64_t bypass_until;
	uint64_t bypasses_seen, programs_seen;
};

/* Notes that the work being submitted stores to memory other than through this GPU's L2. */
void amd_queue_note_bypass(struct rig_queue *queue);

/* Comes before work on the compute ring: makes it see all that it is entitled to. */
int amd_queue_use_compute(struct rig_queue *queue);

#endif
