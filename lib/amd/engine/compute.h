/* SPDX-License-Identifier: MIT */
/* A queue's compute ring, with the memory that its dispatches use. */
#ifndef RIG_AMD_ENGINE_COMPUTE_H
#define RIG_AMD_ENGINE_COMPUTE_H

#include "amd/engine/stream.h"
#include "amd/formats/dispatch.h"

#define AMD_ARENA_PARTS	     4
#define AMD_ARENA_PART_BYTES (128 << 10)
#define AMD_ARENA_ALIGNMENT  64

struct amd_compute {
	struct amd_channel channel;
	struct heap_piece calls; /* AQL: room for each packet's PM4 words */

	/*
	 * Arguments and indirect buffers. A part is reused once a tick after its last use is
	 * reached.
	 */
	struct heap_piece arena;
	uint32_t part, part_used;
	uint64_t part_free_at[AMD_ARENA_PARTS];

	struct amd_scratch scratch;
	uint32_t scratch_words[PM4_SCRATCH_WORDS];
	struct amd_memory scratch_memory;
	struct amd_old_scratch *old_scratch;

	unsigned int stale; /* enum pm4_caches, for the next dispatch to invalidate */
	uint64_t dispatches;
};

/* Closing takes a zeroed one, and one that failed to open. */
int amd_compute_open(struct amd_compute *compute, struct amd_device *device,
		     enum rig_priority priority);
void amd_compute_close(struct amd_compute *compute);

int amd_compute_signal(struct amd_stream *stream, const struct amd_signal *signal);
int amd_compute_wait(struct amd_stream *stream, uint64_t address, uint32_t value);

/* The rest need amd_stream_use() first. */

int amd_compute_enter_next_part(struct amd_stream *stream);

/* Host memory, of at most one part, that lasts until the next command is done. */
static inline int amd_compute_borrow(struct amd_stream *stream, uint32_t bytes, void **host,
				     uint64_t *address)
{
	struct amd_compute *compute = stream->compute;
	uint32_t offset;

	bytes = align_up(bytes, AMD_ARENA_ALIGNMENT);
	if (compute->part_used + MAX(bytes, 1) > AMD_ARENA_PART_BYTES) {
		int err = amd_compute_enter_next_part(stream);

		if (err)
			return err;
	}
	offset = compute->part * AMD_ARENA_PART_BYTES + compute->part_used;
	compute->part_used += bytes;
	*host = (char *)compute->arena.host + offset;
	*address = compute->arena.address + offset;
	return 0;
}

static inline void amd_compute_note_dispatch(struct amd_stream *stream)
{
	stream->compute->stale = 0;
	stream->is_unsignalled = stream->has_written = true;
}

/* A dispatch in PM4 is written between these two. A caller's own packets may have moved scratch. */
static inline int amd_compute_begin_words(struct amd_stream *stream, uint32_t **words)
{
	struct amd_compute *compute = stream->compute;
	int err = amd_channel_reserve(&compute->channel, stream->queue,
				      PM4_SCRATCH_WORDS + PM4_DISPATCH_MAX_WORDS, words);

	if (err)
		return err;
	memcpy(*words, compute->scratch_words, sizeof(compute->scratch_words));
	*words += PM4_SCRATCH_WORDS;
	return 0;
}

static inline void amd_compute_end_words(struct amd_stream *stream, uint32_t count)
{
	amd_compute_note_dispatch(stream);
	amd_channel_submit(&stream->compute->channel, PM4_SCRATCH_WORDS + count);
}

/* A packet's own acquire leaves the instruction cache alone. */
int amd_compute_invalidate_code(struct amd_stream *stream);

/* A dispatch packet is written between these two, and any more that room is then reserved for. */
static inline int amd_compute_begin_packets(struct amd_stream *stream, uint32_t **slot)
{
	struct amd_compute *compute = stream->compute;
	int err = compute->stale & PM4_CACHE_CODE ? amd_compute_invalidate_code(stream) : 0;

	return err ?: amd_channel_reserve(&compute->channel, stream->queue, AQL_PACKET_WORDS, slot);
}

static inline void amd_compute_end_packets(struct amd_stream *stream, uint32_t count,
					   uint32_t *slot, uint32_t header)
{
	if (stream->compute->stale)
		header = aql_acquire_all(header);
	amd_compute_note_dispatch(stream);
	amd_channel_submit_packets(&stream->compute->channel, slot, header, count);
}

/*
 * Each runs dispatches that were built earlier: by pm4_dispatch() in the GPU's memory, or packets.
 */
int amd_compute_call_dispatches(struct amd_stream *stream, uint64_t address, uint32_t words);
int amd_compute_copy_dispatches(struct amd_stream *stream, const struct aql_dispatch *packets,
				size_t count);

/* Stores up to PM4_WRITE_MAX_WORDS, after earlier dispatches and before later ones. */
int amd_compute_store(struct amd_stream *stream, uint64_t address, const void *words, size_t count);

/* Runs PM4 words, of at most one part, from an indirect buffer. */
int amd_compute_run(struct amd_stream *stream, const uint32_t *words, uint32_t count);

/* scratch.c */
int amd_scratch_grow(struct amd_stream *stream, uint32_t wave_bytes);

/* Follows the submission of a dispatch, while there is old_scratch. */
void amd_scratch_note_use(struct amd_stream *stream, uint32_t wave_bytes);

/* Frees the buffers that have been outgrown and that no work uses any more. */
void amd_scratch_collect(struct amd_stream *stream);
void amd_scratch_destroy(struct amd_compute *compute);

#endif
