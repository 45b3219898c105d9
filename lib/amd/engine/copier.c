// SPDX-License-Identifier: MIT
/*
 * A device's SDMA rings. The hardware has few, so streams share them when they must. That cannot
 * deadlock, since a wait is only ever for a tick that was submitted before it.
 */
#include <stdlib.h>

#include "amd/engine/stream.h"
#include "amd/formats/sdma.h"
#include "core/util.h"

/* Other processes need some of the GPU's dozen. */
#define COPIERS_MAX 8

/* The most that goes between begin() and end(). */
#define BATCH_WORDS	  256
#define PACKETS_PER_BATCH 24

struct amd_copier {
	struct amd_channel channel;
	pthread_mutex_t lock; /* for the channel */
	struct amd_copier *next;
	atomic_uint users;
};

static int add_copier(struct amd_device *device, struct amd_copier **added)
{
	struct amd_copier *copier = calloc(1, sizeof(*copier));
	int err;

	if (!copier)
		return error_no_memory();
	err = amd_channel_open(&copier->channel, device, AMD_RING_SDMA, RIG_PRIORITY_NORMAL);
	if (err) {
		amd_channel_close(&copier->channel);
		free(copier);
		return err;
	}
	pthread_mutex_init(&copier->lock, NULL);
	copier->next = device->copiers;
	*added = device->copiers = copier;
	return 0;
}

int amd_copier_take(struct amd_device *device, struct amd_copier **taken)
{
	struct amd_copier *best = NULL;
	int count = 0, err = 0;

	pthread_mutex_lock(&device->pools_lock);
	for (struct amd_copier *copier = device->copiers; copier; copier = copier->next, count++)
		if (!best || copier->users < best->users)
			best = copier;
	if (!best || (best->users && count < COPIERS_MAX))
		err = add_copier(device, &best);
	if (best && err == -ENOSPC)
		err = 0;
	if (!err) {
		best->users++;
		*taken = best;
	}
	pthread_mutex_unlock(&device->pools_lock);
	return err;
}

void amd_copier_give_back(struct amd_copier *copier)
{
	copier->users--;
}

void amd_copiers_destroy(struct amd_device *device)
{
	while (device->copiers) {
		struct amd_copier *copier = device->copiers;

		device->copiers = copier->next;
		amd_channel_close(&copier->channel);
		pthread_mutex_destroy(&copier->lock);
		free(copier);
	}
}

struct amd_channel *amd_copier_lock(struct amd_copier *copier)
{
	pthread_mutex_lock(&copier->lock);
	return &copier->channel;
}

void amd_copier_unlock(struct amd_copier *copier)
{
	pthread_mutex_unlock(&copier->lock);
}

static int begin(struct amd_stream *stream, struct sdma *sdma)
{
	struct amd_copier *copier = stream->copier;
	int err;

	if (stream->queue && copier->users > 1)
		stream->queue->follows = true;
	*sdma = (struct sdma){ .major = stream->device->facts->gpu.sdma.major };
	err = amd_channel_reserve(stream->held_copies ?: amd_copier_lock(copier), stream->queue,
				  BATCH_WORDS, &sdma->words);
	if (err && !stream->held_copies)
		amd_copier_unlock(copier);
	return err;
}

static void end(struct amd_stream *stream, const struct sdma *sdma)
{
	amd_channel_submit(&stream->copier->channel, sdma->count);
	if (!stream->held_copies)
		amd_copier_unlock(stream->copier);
}

int amd_copier_signal(struct amd_stream *stream, const struct amd_signal *signal)
{
	struct sdma sdma;
	int err = begin(stream, &sdma);

	if (err)
		return err;
	if (stream->has_written) {
		sdma_drain(&sdma);
		sdma_write_back(&sdma);
	}
	if (signal->clock_address)
		sdma_store_clock(&sdma, signal->clock_address);
	sdma_store_word(&sdma, signal->address, signal->value);
	if (signal->wake && signal->wake->address)
		sdma_store_word(&sdma, signal->wake->address, signal->wake->id);
	if (signal->wake)
		sdma_interrupt(&sdma, signal->wake->id);
	end(stream, &sdma);
	return 0;
}

int amd_copier_wait(struct amd_stream *stream, uint64_t address, uint32_t value)
{
	struct sdma sdma;
	int err = begin(stream, &sdma);

	if (err)
		return err;
	sdma_await_word(&sdma, address, value);
	end(stream, &sdma);
	return 0;
}

/* Begins a batch that follows the stream's earlier work, and sees what others have stored. */
static int begin_transfer(struct amd_stream *stream, struct sdma *sdma)
{
	int err = amd_stream_use(stream, true) ?: begin(stream, sdma);

	if (err)
		return err;
	if (stream->has_written)
		sdma_drain(sdma);
	sdma_invalidate(sdma);
	stream->is_unsignalled = stream->has_written = true;
	return 0;
}

int amd_stream_copy(struct amd_stream *stream, uint64_t to, uint64_t from, uint64_t bytes)
{
	for (uint64_t done = 0; done < bytes;) {
		struct sdma sdma;
		int err = begin_transfer(stream, &sdma);

		if (err)
			return err;
		for (int i = 0; i < PACKETS_PER_BATCH && done < bytes; i++) {
			uint32_t length = MIN(bytes - done, SDMA_MAX_BYTES);

			sdma_copy(&sdma, to + done, from + done, length);
			done += length;
		}
		end(stream, &sdma);
	}
	return 0;
}

int amd_stream_fill(struct amd_stream *stream, uint64_t address, uint64_t bytes, uint32_t pattern)
{
	for (uint64_t limit = address + bytes; address < limit;) {
		struct sdma sdma;
		int err = begin_transfer(stream, &sdma);

		if (err)
			return err;
		for (int i = 0; i < PACKETS_PER_BATCH && address < limit; i++) {
			uint32_t length = align_down(MIN(limit - address, SDMA_MAX_BYTES), 4);
			unsigned int skew = address % 4;

			if (skew || !length) {
				sdma_fill_byte(&sdma, address++, pattern >> 8 * skew);
				continue;
			}
			sdma_fill_words(&sdma, address, pattern, length);
			address += length;
		}
		end(stream, &sdma);
	}
	return 0;
}
