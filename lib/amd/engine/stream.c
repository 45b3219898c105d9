// SPDX-License-Identifier: MIT
#include "amd/engine/compute.h"

int amd_stream_open(struct amd_stream *stream, struct amd_device *device, struct rig_queue *queue)
{
	int err;

	*stream = (struct amd_stream){ .device = device, .queue = queue };
	err = amd_timeline_take(device, &stream->timeline);
	return err || queue ? err : amd_stream_switch(stream, true);
}

void amd_stream_close(struct amd_stream *stream)
{
	if (stream->copier)
		amd_copier_give_back(stream->copier);
	if (stream->timeline)
		amd_timeline_give_back(stream->device, stream->timeline);
}

/* Another stream's copy could otherwise wait, with the lock, behind a tick that is held back. */
void amd_stream_hold(struct amd_stream *stream, bool copies)
{
	stream->compute->channel.is_held = true;
	if (!copies)
		return;
	stream->held_copies = amd_copier_lock(stream->copier);
	stream->held_copies->is_held = true;
}

void amd_stream_publish_held(struct amd_stream *stream)
{
	amd_channel_publish_held(&stream->compute->channel);
	if (stream->held_copies)
		amd_channel_publish_held(stream->held_copies);
}

void amd_stream_release(struct amd_stream *stream)
{
	amd_stream_publish_held(stream);
	stream->compute->channel.is_held = false;
	if (!stream->held_copies)
		return;
	stream->held_copies->is_held = false;
	stream->held_copies = NULL;
	amd_copier_unlock(stream->copier);
}

int amd_stream_signal(struct amd_stream *stream, uint64_t clock_address, bool wakes)
{
	const struct amd_wake *wake = &stream->device->card->wake;
	uint64_t tick = amd_timeline_next(stream->timeline);
	const struct amd_signal signal = {
		.address = amd_tick_address(stream->timeline, tick),
		.value = amd_tick_value(tick),
		.clock_address = clock_address,
		.wake = wakes && wake->interrupts ? wake : NULL,
	};
	int err = stream->is_copying ? amd_copier_signal(stream, &signal) :
				       amd_compute_signal(stream, &signal);

	if (err)
		return err;
	stream->timeline->last = tick;
	stream->is_unsignalled = stream->has_written = false;
	return 0;
}

int amd_stream_follow(struct amd_stream *stream, const struct amd_timeline *timeline, uint64_t tick)
{
	uint64_t address = amd_tick_address(timeline, tick);
	int err;

	if (amd_tick_is_reached(timeline, tick))
		return 0;
	err = amd_reach(stream->device, amd_region_of(&timeline->memory));
	if (err)
		return err;
	stream->is_unsignalled = true;
	if (stream->is_copying)
		return amd_copier_wait(stream, address, amd_tick_value(tick));
	return amd_compute_wait(stream, address, amd_tick_value(tick));
}

int amd_stream_switch(struct amd_stream *stream, bool to_copies)
{
	int err = 0;

	if (to_copies && !stream->copier)
		err = amd_copier_take(stream->device, &stream->copier);
	if (!err && stream->is_unsignalled)
		err = amd_stream_signal(stream, 0, false);
	if (err)
		return err;
	stream->is_copying = to_copies;
	return amd_stream_follow(stream, stream->timeline, stream->timeline->last);
}

int amd_stream_await(struct amd_stream *stream, uint64_t tick)
{
	const void *word = amd_tick_word(stream->timeline, tick);
	int err = tick > stream->timeline->last ? amd_stream_signal(stream, 0, true) : 0;

	while (!err) {
		uint32_t seen = shared_read32(word);

		if (amd_tick_is_reached(stream->timeline, tick))
			break;
		err = amd_await_progress(stream->device, stream->queue, word, seen);
	}
	return err;
}
