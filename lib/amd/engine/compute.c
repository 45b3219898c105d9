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
	pm4_encode_scratch(compute->scratch_words, 0, 0);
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

static void copy_all_but_header(uint32_t *slot, const void *packets, uint32_t count)
{
	memcpy(slot + 1, (const uint32_t *)packets + 1,
	       (count * AQL_PACKET_WORDS - 1) * sizeof(*slot));
}

static void submit_packet(struct amd_channel *channel, const uint32_t *packet)
{
	uint32_t *slot = &channel->words[amd_channel_offset(channel)];

	copy_all_but_header(slot, packet, 1);
	amd_channel_submit_packets(channel, slot, packet[0], 1);
}

static void submit_call(struct amd_channel *channel, uint64_t address, uint32_t count,
			enum aql_scope release)
{
	uint32_t packet[AQL_PACKET_WORDS];

	aql_encode_call(packet, address, count, release);
	submit_packet(channel, packet);
}

static size_t call_offset(const struct amd_channel *channel)
{
	return amd_channel_offset(channel) / AQL_PACKET_WORDS * CALL_WORDS * sizeof(uint32_t);
}

static int begin(struct amd_stream *stream, struct pm4 *pm4)
{
	struct amd_compute *compute = stream->compute;
	struct amd_device *device = stream->device;
	uint32_t *slot;

	*pm4 = (struct pm4){
		.registers = device->registers,
		.dies = device->facts->gpu.dies,
		.capacity = CALL_WORDS,
	};
	if (!amd_uses_aql(device))
		return amd_channel_reserve(&compute->channel, stream->queue, CALL_WORDS,
					   &pm4->words);
	pm4->words = (void *)((char *)compute->calls.host + call_offset(&compute->channel));
	return amd_channel_reserve(&compute->channel, stream->queue, AQL_PACKET_WORDS, &slot);
}

static void end(struct amd_stream *stream, const struct pm4 *pm4)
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
	int err = begin(stream, &pm4);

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
	int err = begin(stream, &pm4);

	if (err)
		return err;
	if (amd_uses_aql(stream->device)) {
		aql_encode_wait(packet, address, value);
		submit_packet(&stream->compute->channel, packet);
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

int amd_compute_invalidate_code(struct amd_stream *stream)
{
	struct pm4 pm4;
	int err = begin(stream, &pm4);

	if (err)
		return err;
	pm4_acquire_all(&pm4);
	end(stream, &pm4);
	return 0;
}

int amd_compute_copy_dispatches(struct amd_stream *stream, const struct aql_dispatch *packets,
				size_t count)
{
	const struct amd_channel *channel = &stream->compute->channel;

	while (count) {
		uint32_t *slot, to_end, batch;
		int err = amd_compute_begin_packets(stream, &slot);

		to_end = (channel->size - amd_channel_offset(channel)) / AQL_PACKET_WORDS;
		batch = MIN(count, MIN(to_end, BATCH_PACKETS));
		if (!err)
			err = amd_channel_reserve(&stream->compute->channel, stream->queue,
						  batch * AQL_PACKET_WORDS, &slot);
		if (err)
			return err;
		copy_all_but_header(slot, packets, batch);
		amd_compute_end_packets(stream, batch, slot, packets->header);
		packets += batch;
		count -= batch;
	}
	return 0;
}

int amd_compute_call_dispatches(struct amd_stream *stream, uint64_t address, uint32_t words)
{
	struct pm4 pm4 = { .registers = stream->device->registers,
			   .capacity = PM4_DISPATCH_MAX_WORDS };
	int err = amd_compute_begin_words(stream, &pm4.words);

	if (err)
		return err;
	if (stream->compute->stale)
		pm4_acquire(&pm4, PM4_CACHE_L1 | stream->compute->stale);
	pm4_call(&pm4, address, words);
	amd_compute_end_words(stream, pm4.count);
	return 0;
}

static int call(struct amd_stream *stream, uint64_t address, uint32_t count)
{
	struct pm4 pm4;
	int err = begin(stream, &pm4);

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
	int err = begin(stream, &pm4);

	if (err)
		return err;
	pm4_write(&pm4, address, words, count);
	end(stream, &pm4);
	stream->is_unsignalled = true;
	return 0;
}
