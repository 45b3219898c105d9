// SPDX-License-Identifier: MIT
/*
 * Dispatches and waits are PM4 on one die, and AQL on several. All else is PM4 on both: an AQL
 * packet calls it, and every die runs it.
 */
#include "amd/engine/compute.h"

/* The most that goes between begin() and end(). */
#define CALL_WORDS 32
/* The most packets that are copied to the ring at once. */
#define BATCH_PACKETS 256

int amd_compute_open(struct amd_compute *compute, struct amd_device *device,
		     enum rig_priority priority)
{
	bool is_aql = amd_uses_aql(device);
	int err = amd_channel_open(&compute->channel, device, is_aql ? AMD_RING_AQL : AMD_RING_PM4,
				   priority);

	compute->stale = PM4_CACHE_L2 | PM4_CACHE_CODE;
	if (!err)
		err = amd_piece_alloc(device, AMD_MEMORY_HOST,
				      AMD_ARENA_PARTS * AMD_ARENA_PART_BYTES, 0, &compute->arena);
	if (!err && is_aql)
		err = amd_piece_alloc(device, AMD_MEMORY_HOST,
				      compute->channel.size / AQL_PACKET_WORDS * CALL_WORDS *
					      sizeof(uint32_t),
				      0, &compute->calls);
	return err;
}

void amd_compute_close(struct amd_compute *compute)
{
	amd_channel_close(&compute->channel);
	amd_scratch_destroy(compute);
	amd_piece_free(&compute->calls);
	amd_piece_free(&compute->arena);
}

/* The firmware may be looking at the first slot already, so its @header comes last. */
static ALWAYS_INLINE void submit_packets(struct amd_channel *channel, uint32_t header,
					 const void *packets, uint32_t count)
{
	uint32_t *slot = &channel->words[amd_channel_offset(channel)];

	memcpy(slot + 1, (const char *)packets + sizeof(header),
	       (count * AQL_PACKET_WORDS - 1) * sizeof(*slot));
	barrier_write();
	shared_write32(slot, header);
	amd_channel_submit(channel, count * AQL_PACKET_WORDS);
}

static void submit_call(struct amd_channel *channel, uint64_t address, uint32_t count,
			enum aql_scope release)
{
	uint32_t packet[AQL_PACKET_WORDS];

	aql_encode_call(packet, address, count, release);
	submit_packets(channel, packet[0], packet, 1);
}

static ALWAYS_INLINE int reserve_packets(struct amd_stream *stream, uint32_t count)
{
	uint32_t *slot;

	return amd_channel_reserve(&stream->compute->channel, stream->queue,
				   count * AQL_PACKET_WORDS, &slot);
}

static size_t call_offset(const struct amd_channel *channel)
{
	return amd_channel_offset(channel) / AQL_PACKET_WORDS * CALL_WORDS * sizeof(uint32_t);
}

static ALWAYS_INLINE int begin(struct amd_stream *stream, uint32_t count, struct pm4 *pm4)
{
	struct amd_compute *compute = stream->compute;
	struct amd_device *device = stream->device;

	*pm4 = (struct pm4){
		.registers = device->registers,
		.dies = device->facts->gpu.dies,
		.capacity = count,
	};
	if (!amd_uses_aql(device))
		return amd_channel_reserve(&compute->channel, stream->queue, count, &pm4->words);
	pm4->words = (void *)((char *)compute->calls.host + call_offset(&compute->channel));
	return reserve_packets(stream, 1);
}

static ALWAYS_INLINE void end(struct amd_stream *stream, const struct pm4 *pm4)
{
	struct amd_compute *compute = stream->compute;

	if (amd_uses_aql(stream->device))
		submit_call(&compute->channel,
			    compute->calls.address + call_offset(&compute->channel), pm4->count,
			    AQL_SCOPE_NONE);
	else
		amd_channel_submit(&compute->channel, pm4->count);
}

/*
 * One die stores the tick: a second store, if late, would take the timeline back. AQL packets have
 * written back every die's L2 already.
 */
int amd_compute_signal(struct amd_stream *stream, const struct amd_signal *signal)
{
	struct pm4 pm4;
	size_t begun;
	int err = begin(stream, CALL_WORDS, &pm4);

	if (err)
		return err;
	begun = pm4_begin_die(&pm4, 0);
	if (signal->clock_address)
		pm4_release_clock(&pm4, signal->clock_address);
	pm4_release_word(&pm4, signal->address, signal->value,
			 stream->has_written && !amd_uses_aql(stream->device));
	if (signal->wake)
		pm4_release_interrupt(&pm4, signal->wake->address, signal->wake->id);
	pm4_end_die(&pm4, begun);
	end(stream, &pm4);
	return 0;
}

int amd_compute_wait(struct amd_stream *stream, uint64_t address, uint32_t value)
{
	uint32_t packet[AQL_PACKET_WORDS];
	struct pm4 pm4;
	int err = begin(stream, CALL_WORDS, &pm4);

	if (err)
		return err;
	if (amd_uses_aql(stream->device)) {
		aql_encode_wait(packet, address, value);
		submit_packets(&stream->compute->channel, packet[0], packet, 1);
		return 0;
	}
	pm4_await_word(&pm4, address, value);
	end(stream, &pm4);
	return 0;
}

int amd_compute_enter_next_part(struct amd_stream *stream)
{
	struct amd_compute *compute = stream->compute;
	uint32_t next = (compute->part + 1) % AMD_ARENA_PARTS;
	int err = 0;

	compute->part_free_at[compute->part] = stream->timeline->last + 1;
	if (compute->part_free_at[next])
		err = amd_stream_await(stream, compute->part_free_at[next]);
	if (err)
		return err;
	compute->part = next;
	compute->part_used = 0;
	return 0;
}

/* A packet's own acquire leaves the instruction cache alone. */
static int invalidate_code(struct amd_stream *stream)
{
	struct pm4 pm4;
	int err = begin(stream, CALL_WORDS, &pm4);

	if (err)
		return err;
	pm4_acquire_all(&pm4);
	end(stream, &pm4);
	return 0;
}

static void note_dispatch(struct amd_stream *stream)
{
	stream->compute->stale = 0;
	stream->is_unsignalled = stream->has_written = true;
}

int amd_compute_copy_dispatches(struct amd_stream *stream, const struct aql_dispatch *packets,
				size_t count)
{
	struct amd_compute *compute = stream->compute;
	struct amd_channel *channel = &compute->channel;
	int err = compute->stale & PM4_CACHE_CODE ? invalidate_code(stream) : 0;

	while (count && !err) {
		uint32_t to_end = (channel->size - amd_channel_offset(channel)) / AQL_PACKET_WORDS;
		uint32_t batch = MIN(count, MIN(to_end, BATCH_PACKETS)), header = packets->header;

		err = reserve_packets(stream, batch);
		if (err)
			break;
		submit_packets(channel, compute->stale ? aql_acquire_all(header) : header, packets,
			       batch);
		note_dispatch(stream);
		packets += batch;
		count -= batch;
	}
	return err;
}

static int dispatch_packet(struct amd_stream *stream, const struct aql_dispatch *packet)
{
	int err;

	if (stream->compute->stale)
		return amd_compute_copy_dispatches(stream, packet, 1);
	err = reserve_packets(stream, 1);
	if (err)
		return err;
	submit_packets(&stream->compute->channel, packet->header, packet, 1);
	note_dispatch(stream);
	return 0;
}

/* Scratch is set each time, since a caller's own packets may have changed it. */
static ALWAYS_INLINE int begin_dispatches(struct amd_stream *stream, struct pm4 *pm4)
{
	struct amd_compute *compute = stream->compute;
	int err = begin(stream, PM4_SCRATCH_WORDS + PM4_DISPATCH_MAX_WORDS, pm4);

	if (!err)
		pm4_set_scratch(pm4, compute->scratch.address, compute->scratch_ring_size);
	return err;
}

int amd_compute_dispatch(struct amd_stream *stream, const struct pm4_dispatch *dispatch)
{
	struct pm4 pm4;
	int err;

	if (amd_uses_aql(stream->device))
		return dispatch_packet(stream, dispatch->packet);
	err = begin_dispatches(stream, &pm4);
	if (err)
		return err;
	pm4_dispatch(&pm4, dispatch, stream->compute->stale);
	end(stream, &pm4);
	note_dispatch(stream);
	return 0;
}

int amd_compute_call_dispatches(struct amd_stream *stream, uint64_t address, uint32_t words)
{
	struct pm4 pm4;
	int err = begin_dispatches(stream, &pm4);

	if (err)
		return err;
	if (stream->compute->stale)
		pm4_acquire(&pm4, PM4_CACHE_L1 | stream->compute->stale);
	pm4_call(&pm4, address, words);
	end(stream, &pm4);
	note_dispatch(stream);
	return 0;
}

static int call(struct amd_stream *stream, uint64_t address, uint32_t count)
{
	struct pm4 pm4;
	int err = begin(stream, CALL_WORDS, &pm4);

	if (err)
		return err;
	if (amd_uses_aql(stream->device)) {
		submit_call(&stream->compute->channel, address, count, AQL_SCOPE_SYSTEM);
		return 0;
	}
	pm4_call(&pm4, address, count);
	pm4_drain(&pm4);
	end(stream, &pm4);
	return 0;
}

int amd_compute_run(struct amd_stream *stream, const uint32_t *words, uint32_t count)
{
	uint64_t address;
	void *host;
	int err = amd_compute_borrow(stream, count * sizeof(*words), &host, &address);

	if (err)
		return err;
	memcpy(host, words, count * sizeof(*words));
	stream->is_unsignalled = stream->has_written = true;
	return call(stream, address, count);
}

int amd_compute_store(struct amd_stream *stream, uint64_t address, const void *words, size_t count)
{
	struct pm4 pm4;
	int err = begin(stream, CALL_WORDS, &pm4);

	if (err)
		return err;
	pm4_write(&pm4, address, words, count);
	end(stream, &pm4);
	stream->is_unsignalled = true;
	return 0;
}
