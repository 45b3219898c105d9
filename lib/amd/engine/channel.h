/* SPDX-License-Identifier: MIT */
/* The host's end of a ring: room, wrapping, the write pointer and the doorbell. */
#ifndef RIG_AMD_ENGINE_CHANNEL_H
#define RIG_AMD_ENGINE_CHANNEL_H

#include "amd/engine/device.h"
#include "amd/formats/aql.h"
#include "core/barrier.h"

/* The shortest filler. */
#define PM4_TAIL_WORDS 2

/* One thread at a time submits to it. Counts are in words, whatever the ring's own unit. */
struct amd_channel {
	struct amd_ring ring;
	struct amd_device *device;
	uint32_t *words;
	uint32_t size;
	uint32_t room; /* known to be free */
	uint64_t written;
	bool is_held; /* what is submitted waits for amd_channel_publish_held() */
	bool has_held_words;

	/* Under the device's rings_lock. */
	struct amd_channel *next;
	bool is_running;
};

/* Closing takes a zeroed channel, and one that failed to open. */
int amd_channel_open(struct amd_channel *channel, struct amd_device *device,
		     enum amd_ring_kind kind, enum rig_priority priority);
void amd_channel_close(struct amd_channel *channel);

/* A lost device may still be running, so this comes before any of its memory is freed. */
void amd_halt_if_lost(struct amd_device *device);

/* The control page. Every kind of ring keeps its pointers where an AQL queue does. */
struct amd_control {
	struct aql_queue queue;
	struct aql_signal inactive;
	uint64_t zeros[8];
};

static inline struct amd_control *amd_channel_control(const struct amd_channel *channel)
{
	return channel->ring.control.host;
}

#define amd_control_address(channel, member) \
	((channel)->ring.control.address + offsetof(struct amd_control, member))

static inline uint32_t amd_channel_offset(const struct amd_channel *channel)
{
	return channel->written & (channel->size - 1);
}

/* Pointers count words in PM4, packets in AQL, and bytes in SDMA. */
static inline uint64_t amd_ring_pointer(enum amd_ring_kind kind, uint64_t words)
{
	if (kind == AMD_RING_PM4)
		return words;
	return kind == AMD_RING_AQL ? words / AQL_PACKET_WORDS : words * sizeof(uint32_t);
}

/* The slow part of the next. */
int amd_channel_make_room(struct amd_channel *channel, struct rig_queue *queue, uint32_t count,
			  uint32_t **words);

/* Gives room for @count words in one piece, waiting as @queue does, which may be NULL. */
static inline int amd_channel_reserve(struct amd_channel *channel, struct rig_queue *queue,
				      uint32_t count, uint32_t **words)
{
	uint32_t offset = amd_channel_offset(channel);

	if (channel->room < count || offset + count + PM4_TAIL_WORDS > channel->size)
		return amd_channel_make_room(channel, queue, count, words);
	*words = &channel->words[offset];
	return 0;
}

static inline void amd_channel_advance(struct amd_channel *channel, uint32_t count)
{
	channel->written += count;
	channel->room -= count;
}

/* Stores the write pointer and rings the doorbell. */
static inline void amd_channel_publish(struct amd_channel *channel)
{
	enum amd_ring_kind kind = channel->ring.kind;
	uint64_t pointer = amd_ring_pointer(kind, channel->written);

	barrier_write();
	shared_write64(&amd_channel_control(channel)->queue.write_index, pointer);
	barrier_write();
	/* AQL's takes the index of the last packet. */
	*channel->ring.doorbell = pointer - (kind == AMD_RING_AQL);
}

/* Hands the GPU the first @count of the words reserved. */
static inline void amd_channel_submit(struct amd_channel *channel, uint32_t count)
{
	amd_channel_advance(channel, count);
	if (channel->is_held)
		channel->has_held_words = true;
	else
		amd_channel_publish(channel);
}

static inline void amd_channel_publish_held(struct amd_channel *channel)
{
	if (channel->has_held_words)
		amd_channel_publish(channel);
	channel->has_held_words = false;
}

/* The same for AQL. The firmware may be looking at the first @slot, so its @header comes last. */
static inline void amd_channel_submit_packets(struct amd_channel *channel, uint32_t *slot,
					      uint32_t header, uint32_t count)
{
	barrier_write();
	shared_write32(slot, header);
	amd_channel_submit(channel, count * AQL_PACKET_WORDS);
}

/* Answers the firmware of each AQL queue that has stopped. -ENODEV if one cannot go on. */
int amd_channels_attend(struct amd_device *device);

/* wait.c */

/* 0, or -ENODEV if the GPU has faulted. It asks the path only now and then. */
int amd_look_for_faults(struct amd_device *device);

/*
 * Returns once the GPU has moved on, so that the word at @word may no longer be @seen; or loses the
 * device. @queue is the one that waits, or NULL.
 */
int amd_await_progress(struct amd_device *device, struct rig_queue *queue, const void *word,
		       uint32_t seen);

#endif
