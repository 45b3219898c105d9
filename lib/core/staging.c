// SPDX-License-Identifier: MIT
/*
 * Ordinary memory moves in chunks through a ring of pinned ones, so that the host's copy of one
 * chunk overlaps the GPU's copy of another, and every wait is rig's own bounded one.
 */
#include <stdlib.h>
#include <string.h>

#include "core/buffer.h"
#include "core/queue.h"
#include "core/staging.h"
#include "core/util.h"

#define CHUNK_BYTES ((size_t)1 << 20)
#define CHUNKS	    4

struct staging {
	struct staging *next_spare;
	struct rig_buffer *buffer;
	struct rig_point busy_until[CHUNKS];
	size_t next_write;
};

void staging_give_back(struct rig_queue *queue)
{
	struct rig_device *device = queue->device;

	if (!queue->staging)
		return;
	memset(queue->staging->busy_until, 0, sizeof(queue->staging->busy_until));
	pthread_mutex_lock(&device->lock);
	queue->staging->next_spare = device->spare_staging;
	device->spare_staging = queue->staging;
	pthread_mutex_unlock(&device->lock);
}

static struct staging *take_spare(struct rig_device *device)
{
	struct staging *staging;

	pthread_mutex_lock(&device->lock);
	staging = device->spare_staging;
	if (staging)
		device->spare_staging = staging->next_spare;
	pthread_mutex_unlock(&device->lock);
	return staging;
}

void staging_free_spares(struct rig_device *device)
{
	struct staging *staging;

	while ((staging = take_spare(device)))
		free(staging);
}

static int ensure_staging(struct rig_queue *queue)
{
	struct staging *staging = queue->staging ?: take_spare(queue->device);
	int err;

	if (!staging) {
		staging = calloc(1, sizeof(*staging));
		if (!staging)
			return error_no_memory();
		err = rig_buffer_alloc(queue->device, RIG_MEMORY_PINNED, CHUNKS * CHUNK_BYTES,
				       &staging->buffer);
		if (err) {
			free(staging);
			return err;
		}
	}
	queue->staging = staging;
	return 0;
}

static int write_chunks(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset,
			const char *data, size_t bytes)
{
	struct staging *staging = queue->staging;
	int err = 0;

	for (size_t at = 0; at < bytes && !err; at += CHUNK_BYTES) {
		size_t chunk = staging->next_write++ % CHUNKS,
		       length = MIN(bytes - at, CHUNK_BYTES);

		err = rig_point_wait(staging->busy_until[chunk]);
		if (err)
			break;
		memcpy((char *)staging->buffer->host + chunk * CHUNK_BYTES, data + at, length);
		err = rig_copy(queue, buffer, offset + at, staging->buffer, chunk * CHUNK_BYTES,
			       length, &staging->busy_until[chunk]);
	}
	return err;
}

/* A chunk that an earlier write still reads needs no wait: the queue keeps the two in order. */
static int read_chunks(struct rig_queue *queue, const struct rig_buffer *buffer, size_t offset,
		       char *data, size_t bytes)
{
	struct staging *staging = queue->staging;
	size_t asked = 0, arrived = 0;
	int err = 0;

	while (arrived < bytes && !err) {
		bool ask = asked < bytes && asked - arrived < CHUNKS * CHUNK_BYTES;
		size_t *at = ask ? &asked : &arrived;
		size_t chunk = *at / CHUNK_BYTES % CHUNKS, length = MIN(bytes - *at, CHUNK_BYTES);

		if (ask)
			err = rig_copy(queue, staging->buffer, chunk * CHUNK_BYTES, buffer,
				       offset + asked, length, &staging->busy_until[chunk]);
		else
			err = rig_point_wait(staging->busy_until[chunk]);
		if (!ask && !err)
			memcpy(data + arrived, (char *)staging->buffer->host + chunk * CHUNK_BYTES,
			       length);
		*at += length;
	}
	return err;
}

bool staging_can_copy(const struct rig_queue *queue, const struct rig_buffer *buffer)
{
	struct rig_device *device = queue->device;

	return buffer->device == device || buffer->device->ops != device->ops ||
	       !device->ops->can_copy || device->ops->can_copy(device, buffer);
}

/* The owner's own queue could be held up by work that has nothing to do with the copy. */
static int find_carrier(struct rig_queue *queue, const struct rig_buffer *buffer,
			struct rig_queue **carrier)
{
	struct rig_device *owner = buffer->device;
	struct rig_queue *none = NULL;
	int err;

	*carrier = staging_can_copy(queue, buffer) ? queue : owner->relay_queue;
	if (*carrier)
		return 0;
	err = rig_queue_create(owner, NULL, carrier);
	if (!err && !atomic_compare_exchange_strong(&owner->relay_queue, &none, *carrier)) {
		rig_queue_free(*carrier);
		*carrier = none;
	}
	return err;
}

/* Gives the queue that reaches @buffer, held behind the work that @queue has so far. */
static int hand_over(struct rig_queue *queue, const struct rig_buffer *buffer,
		     struct rig_queue **carrier)
{
	struct rig_point start;
	int err = find_carrier(queue, buffer, carrier);

	if (err || *carrier == queue)
		return err;
	return rig_queue_mark(queue, &start) ?: rig_queue_wait(*carrier, start);
}

static int hand_back(struct rig_queue *queue, struct rig_queue *carrier)
{
	struct rig_point end;

	if (carrier == queue)
		return 0;
	return rig_queue_mark(carrier, &end) ?: rig_queue_wait(queue, end);
}

int rig_write(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, const void *data,
	      size_t bytes)
{
	struct rig_queue *carrier;
	int err;

	REQUIRE(queue);
	REQUIRE(buffer);
	err = buffer_check_range(buffer, offset, bytes, "the write") ?:
								       device_usable(queue->device);
	if (err || !bytes)
		return err;
	REQUIRE(data);
	if (buffer->memory == RIG_MEMORY_PINNED) {
		err = rig_queue_finish(queue);
		if (!err)
			memmove((char *)buffer->host + offset, data, bytes);
		return err;
	}
	err = hand_over(queue, buffer, &carrier);
	if (err)
		return err;
	pthread_mutex_lock(&carrier->staging_lock);
	err = ensure_staging(carrier) ?: write_chunks(carrier, buffer, offset, data, bytes);
	pthread_mutex_unlock(&carrier->staging_lock);
	return err ?: hand_back(queue, carrier);
}

int rig_read(struct rig_queue *queue, const struct rig_buffer *buffer, size_t offset, void *data,
	     size_t bytes)
{
	struct rig_queue *carrier;
	int err;

	REQUIRE(queue);
	REQUIRE(buffer);
	err = buffer_check_range(buffer, offset, bytes, "the read") ?: device_usable(queue->device);
	if (err || !bytes)
		return err;
	REQUIRE(data);
	if (buffer->memory == RIG_MEMORY_PINNED) {
		err = rig_queue_finish(queue);
		if (!err)
			memmove(data, (const char *)buffer->host + offset, bytes);
		return err;
	}
	err = hand_over(queue, buffer, &carrier);
	if (err)
		return err;
	pthread_mutex_lock(&carrier->staging_lock);
	err = ensure_staging(carrier) ?: read_chunks(carrier, buffer, offset, data, bytes);
	pthread_mutex_unlock(&carrier->staging_lock);
	return err;
}

struct relay_end {
	struct rig_queue *carrier;
	struct rig_buffer *buffer;
	size_t offset;
};

/* *@last is the point to start after, and becomes the one after the copy. */
static int relay_chunks(struct staging *staging, struct relay_end to, struct relay_end from,
			size_t bytes, struct rig_point *last)
{
	struct rig_point emptied[CHUNKS] = { *last };
	int err = 0;

	for (size_t at = 0; at < bytes && !err; at += CHUNK_BYTES) {
		size_t chunk = at / CHUNK_BYTES % CHUNKS, length = MIN(bytes - at, CHUNK_BYTES);
		struct rig_point filled;

		err = rig_queue_wait(from.carrier, emptied[chunk]);
		if (!err)
			err = rig_copy(from.carrier, staging->buffer, chunk * CHUNK_BYTES,
				       from.buffer, from.offset + at, length, &filled);
		if (!err)
			err = rig_queue_wait(to.carrier, filled);
		if (!err)
			err = rig_copy(to.carrier, to.buffer, to.offset + at, staging->buffer,
				       chunk * CHUNK_BYTES, length, last);
		emptied[chunk] = *last;
	}
	return err;
}

static int relay(struct rig_queue *queue, struct relay_end to, struct relay_end from, size_t bytes,
		 struct rig_point *done)
{
	struct rig_point last;
	int err = ensure_staging(queue) ?: rig_queue_mark(queue, &last);

	if (err)
		return err;
	if (to.carrier == from.carrier)
		err = rig_queue_wait(to.carrier, last) ?:
			      rig_copy(to.carrier, to.buffer, to.offset, from.buffer, from.offset,
				       bytes, &last);
	else
		err = relay_chunks(queue->staging, to, from, bytes, &last);
	if (!err)
		err = rig_queue_wait(queue, last) ?: rig_queue_mark(queue, &last);
	if (err)
		return err;
	for (size_t chunk = 0; chunk < CHUNKS; chunk++)
		queue->staging->busy_until[chunk] = last;
	if (done)
		*done = last;
	return 0;
}

int staging_relay(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
		  const struct rig_buffer *from, size_t from_offset, size_t bytes,
		  struct rig_point *done)
{
	struct relay_end source = { .buffer = (struct rig_buffer *)from, .offset = from_offset };
	struct relay_end target = { .buffer = to, .offset = to_offset };
	int err = find_carrier(queue, to, &target.carrier) ?:
			  find_carrier(queue, from, &source.carrier);

	if (err)
		return err;
	pthread_mutex_lock(&queue->staging_lock);
	err = relay(queue, target, source, bytes, done);
	pthread_mutex_unlock(&queue->staging_lock);
	return err;
}
