/* SPDX-License-Identifier: MIT */
/*
 * How work reaches a queue's channels. The engines run a channel's commands without waiting for the
 * earlier ones, and the two channels know nothing of each other. So every submission starts by
 * waiting for the queue's sequence number, and ends by having the next one written once it is done.
 * Waiting for an idle engine instead would also wait for the kernels of other queues.
 */
#ifndef RIG_NV_ENGINE_SUBMIT_H
#define RIG_NV_ENGINE_SUBMIT_H

#include "core/barrier.h"
#include "core/util.h"
#include "nv/engine/engine.h"

#define NV_SPACE_BYTES	 (3 << 20)
#define NV_SPACE_GRANULE 256
/* The most that one submission takes. */
#define NV_SUBMISSION_BYTES_MAX (NV_BANK_BYTES_MAX + 1024)

/*
 * Fewer than TIMELINE_SLOTS submissions are outstanding, and most take one entry of a ring. One
 * that takes more reserves this much space for each further entry, so waiting for space is enough.
 */
#define NV_BYTES_PER_EXTRA_ENTRY 1024
#define NV_RING_ENTRIES		 (TIMELINE_SLOTS + NV_SPACE_BYTES / NV_BYTES_PER_EXTRA_ENTRY)

_Static_assert(!(NV_RING_ENTRIES & (NV_RING_ENTRIES - 1)), "a ring must be a power of two");

/* So the oldest space in use always comes free at a point that has been submitted. */
_Static_assert((UNSIGNALLED_MAX + 4) * NV_SUBMISSION_BYTES_MAX <= NV_SPACE_BYTES,
	       "the submissions between two points may not fit");

/* In host memory, so that the host never reads from the card. */
struct nv_queue_memory {
	uint8_t space[NV_SPACE_BYTES]; /* commands, descriptors and arguments */
	uint64_t rings[NV_LANES][NV_RING_ENTRIES];
	struct nv_stamped_semaphore points[TIMELINE_SLOTS];
	uint32_t sequence;
};

#define NV_QUEUE_ADDRESS(queue, member) \
	((queue)->address + offsetof(struct nv_queue_memory, member))

static inline uint64_t nv_address_of(const struct nv_queue *queue, const void *place)
{
	return queue->address + ((const char *)place - (const char *)queue->memory);
}

/* The slow part of the next, in work.c. */
int nv_make_room(struct nv_queue *queue, uint32_t bytes);

/* Gives @bytes of space, aligned to NV_SPACE_GRANULE. A submission must follow. */
static inline int nv_reserve(struct nv_queue *queue, uint32_t bytes, void **place)
{
	bytes = align_up(bytes, NV_SPACE_GRANULE);
	if (queue->head + bytes > queue->room_end || queue->head_offset + bytes > NV_SPACE_BYTES) {
		int err = nv_make_room(queue, bytes);

		if (err)
			return err;
	}
	*place = queue->memory->space + queue->head_offset;
	queue->head += bytes;
	queue->head_offset += bytes;
	return 0;
}

/* For an idle queue: all space but the last submission's is free once @value is reached. */
static inline void nv_forget_space(struct nv_queue *queue, uint64_t value)
{
	queue->head_at[value % TIMELINE_SLOTS] = queue->head - NV_SPACE_GRANULE;
}

/* The start of every submission's commands. */
static inline uint32_t *nv_begin(const struct nv_queue *queue, uint32_t *at)
{
	return nv_encode_semaphore(at, NV_QUEUE_ADDRESS(queue, sequence), queue->sequence,
				   NV_SEM_ACQ_CIRC_GEQ);
}

/* The end of one that gives the engines nothing to wait for. */
static inline uint32_t *nv_end(const struct nv_queue *queue, uint32_t *at)
{
	return nv_encode_semaphore(at, NV_QUEUE_ADDRESS(queue, sequence), queue->sequence + 1,
				   NV_SEM_RELEASE);
}

/* Before a launch, for what has changed behind the caches since the queue's last one. */
static inline uint32_t *nv_encode_stale_caches(struct nv_queue *queue, uint32_t *at)
{
	uint64_t epoch = atomic_load_explicit(&queue->engine->code_epoch, memory_order_relaxed);

	if (queue->reuses_descriptors) {
		queue->reuses_descriptors = false;
		at = nv_encode_forget_launches(at);
	}
	if (queue->code_epoch != epoch) {
		queue->code_epoch = epoch;
		at = nv_encode_invalidate(at, NV_CACHE_INSTRUCTION);
	}
	return at;
}

static inline void nv_push(struct nv_lane *lane, uint64_t entry)
{
	lane->ring[lane->put] = entry;
	lane->put = (lane->put + 1) % NV_RING_ENTRIES;
}

static inline void nv_push_commands(struct nv_queue *queue, enum nv_lane_kind kind,
				    const uint32_t *start, const uint32_t *end)
{
	nv_push(&queue->lanes[kind], nv_ring_entry(nv_address_of(queue, start), end - start));
}

static inline void nv_ring(const struct nv_queue *queue, enum nv_lane_kind kind)
{
	const struct nv_lane *lane = &queue->lanes[kind];

	barrier_write();
	shared_write32((char *)lane->channel.userd + NV_USERD_GP_PUT, lane->put);
	barrier_write();
	shared_write32(queue->engine->card->doorbell, lane->channel.token);
}

/* The commands have the next sequence number written. */
static inline void nv_submit(struct nv_queue *queue, enum nv_lane_kind kind, const uint32_t *start,
			     const uint32_t *end)
{
	nv_push_commands(queue, kind, start, end);
	queue->sequence++;
	nv_ring(queue, kind);
}

#endif
