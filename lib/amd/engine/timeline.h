/* SPDX-License-Identifier: MIT */
/*
 * A count of 64 bits, made of what every ring can do: store 32 bits, and wait until 32 bits are at
 * least some value.
 *
 * Each era of 2^30 ticks has its own word, which counts from 1 and keeps its last value through the
 * following eras. So a tick is one store that cannot tear, and a wait that is run late still ends.
 * No word has its top bit set, since AMD does not say whether each ring compares with a sign.
 * The word is the value of an AQL signal, which is all that an AQL packet can wait for.
 */
#ifndef RIG_AMD_ENGINE_TIMELINE_H
#define RIG_AMD_ENGINE_TIMELINE_H

#include "amd/engine/memory.h"
#include "amd/formats/aql.h"
#include "core/barrier.h"

#define AMD_ERA_BITS 30
#define AMD_ERAS     32

struct amd_timeline {
	struct heap_piece memory;
	uint64_t last; /* the latest tick submitted */
	struct amd_timeline *next_spare;
};

/*
 * A ring may still be waiting on a timeline whose queue is gone, so one that is given back goes on
 * counting for its next user, and is freed only with the device.
 */
int amd_timeline_take(struct amd_device *device, struct amd_timeline **timeline);
void amd_timeline_give_back(struct amd_device *device, struct amd_timeline *timeline);
void amd_timelines_destroy(struct amd_device *device);

/* The tick after the last, which the caller submits and then makes the last. */
uint64_t amd_timeline_next(struct amd_timeline *timeline);

static inline size_t amd_tick_offset(uint64_t tick)
{
	return (tick >> AMD_ERA_BITS) % AMD_ERAS * sizeof(struct aql_signal) +
	       offsetof(struct aql_signal, value);
}

static inline uint32_t amd_tick_value(uint64_t tick)
{
	return tick % (UINT32_C(1) << AMD_ERA_BITS) + 1;
}

static inline uint64_t amd_tick_address(const struct amd_timeline *timeline, uint64_t tick)
{
	return timeline->memory.address + amd_tick_offset(tick);
}

static inline void *amd_tick_word(const struct amd_timeline *timeline, uint64_t tick)
{
	return (char *)timeline->memory.host + amd_tick_offset(tick);
}

static inline bool amd_tick_is_reached(const struct amd_timeline *timeline, uint64_t tick)
{
	if (shared_read32(amd_tick_word(timeline, tick)) < amd_tick_value(tick))
		return false;
	barrier_read();
	return true;
}

#endif
