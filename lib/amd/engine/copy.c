// SPDX-License-Identifier: MIT
/*
 * Copies and fills. The queue's GPU makes a copy if it reaches both ends. If not, the owner of one
 * end does, between two ticks of the queue; and if nobody does, the bytes pass through the host.
 */
#include <stdlib.h>

#include "amd/engine/queue.h"

#define BOUNCE_BYTES MIB(4)

struct place {
	struct amd_region *region;
	uint64_t address;
};

static int copy_on(struct amd_stream *stream, struct place to, struct place from, uint64_t bytes)
{
	int err = amd_reach(stream->device, to.region) ?: amd_reach(stream->device, from.region);

	return err ?: amd_stream_copy(stream, to.address, from.address, bytes);
}

static int ensure_courier(struct amd_device *device)
{
	struct amd_stream *courier;
	int err;

	if (device->courier)
		return 0;
	courier = malloc(sizeof(*courier));
	if (!courier)
		return error_no_memory();
	err = amd_stream_open(courier, device, NULL);
	if (err) {
		amd_stream_close(courier);
		free(courier);
		return err;
	}
	device->courier = courier;
	return 0;
}

/* Gives the courier's tick after the copy. */
static int send_courier(struct amd_device *device, const struct amd_timeline *after,
			struct place to, struct place from, uint64_t bytes, uint64_t *tick)
{
	int err;

	pthread_mutex_lock(&device->courier_lock);
	err = ensure_courier(device) ?: amd_stream_follow(device->courier, after, after->last);
	if (!err)
		err = copy_on(device->courier, to, from, bytes) ?:
								  amd_stream_settle(device->courier);
	if (!err)
		*tick = device->courier->timeline->last;
	pthread_mutex_unlock(&device->courier_lock);
	/* Its loss is not that of the queue's device. */
	return device_result(device->core, err) == -ENODEV ? -EIO : err;
}

static int copy_by(struct amd_stream *stream, struct amd_device *device, struct place to,
		   struct place from, uint64_t bytes)
{
	uint64_t tick = 0;
	int err;

	if (device == stream->device)
		return copy_on(stream, to, from, bytes);
	stream->queue->follows = true;
	err = amd_stream_settle(stream) ?:
		      send_courier(device, stream->timeline, to, from, bytes, &tick);
	return err ?: amd_stream_follow(stream, device->courier->timeline, tick);
}

static struct amd_device *find_copier(struct amd_stream *stream, struct place to, struct place from)
{
	struct amd_device *candidates[] = { stream->device, from.region->owner, to.region->owner };

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++)
		if (amd_can_reach(candidates[i], to.region) &&
		    amd_can_reach(candidates[i], from.region))
			return candidates[i];
	return NULL;
}

static int bounce(struct amd_queue *ours, struct place to, struct place from, uint64_t bytes)
{
	struct amd_stream *stream = &ours->stream;
	struct place host;
	int err = 0;

	if (!ours->bounce.block)
		err = amd_piece_alloc(stream->device, AMD_MEMORY_HOST, BOUNCE_BYTES, 0,
				      &ours->bounce);
	if (err)
		return err;
	host = (struct place){ amd_region_of(&ours->bounce), ours->bounce.address };
	while (bytes && !err) {
		uint64_t length = MIN(bytes, BOUNCE_BYTES);

		err = copy_by(stream, from.region->owner, host, from, length) ?:
			      copy_by(stream, to.region->owner, to, host, length);
		to.address += length;
		from.address += length;
		bytes -= length;
	}
	return err;
}

static struct place prepare_end(const struct rig_buffer *buffer, size_t offset)
{
	struct amd_region *region = ((const struct amd_buffer *)buffer->priv)->region;

	if (region->memory.kind == AMD_MEMORY_VISIBLE)
		amd_flush_hdp(region->owner);
	return (struct place){ region, buffer->address + offset };
}

int amd_copy(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
	     const struct rig_buffer *from, size_t from_offset, size_t bytes)
{
	struct place target = prepare_end(to, to_offset), source = prepare_end(from, from_offset);
	struct amd_queue *ours = queue->priv;
	struct amd_device *device = find_copier(&ours->stream, target, source);

	if (to->memory != RIG_MEMORY_PINNED)
		amd_queue_note_bypass(queue);
	if (!device)
		return bounce(ours, target, source, bytes);
	return copy_by(&ours->stream, device, target, source, bytes);
}

int amd_fill(struct rig_queue *queue, uint64_t address, size_t bytes, uint32_t pattern,
	     size_t pattern_bytes)
{
	struct amd_queue *ours = queue->priv;

	for (; pattern_bytes < sizeof(pattern); pattern_bytes *= 2)
		pattern |= pattern << 8 * pattern_bytes;
	amd_flush_host_writes(ours->stream.device);
	amd_queue_note_bypass(queue);
	return amd_stream_fill(&ours->stream, address, bytes, pattern);
}
