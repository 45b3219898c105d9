// SPDX-License-Identifier: MIT
/* Copies and fills, which the copy engines of the queue's own GPU make. */
#include "amd/engine/queue.h"

static struct amd_region *region_of(const struct rig_buffer *buffer)
{
	return ((const struct amd_buffer *)buffer->priv)->region;
}

bool amd_can_copy(struct rig_device *device, const struct rig_buffer *buffer)
{
	struct amd_card *card = amd_device_of(device)->card;

	return buffer->memory == RIG_MEMORY_PINNED ||
	       card->ops->reaches(card, region_of(buffer)->owner->card);
}

static int prepare_end(struct amd_device *device, const struct rig_buffer *buffer)
{
	struct amd_region *region = region_of(buffer);

	if (buffer->memory == RIG_MEMORY_MAPPED && region->owner == device)
		amd_flush_hdp(device);
	else if (buffer->memory == RIG_MEMORY_MAPPED)
		amd_flush_hdp_for_peer(region);
	return amd_reach(device, region);
}

int amd_copy(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
	     const struct rig_buffer *from, size_t from_offset, size_t bytes)
{
	struct amd_queue *ours = queue->priv;
	int err = prepare_end(ours->stream.device, to) ?: prepare_end(ours->stream.device, from);

	if (err)
		return err;
	if (to->memory != RIG_MEMORY_PINNED)
		amd_queue_note_bypass(queue);
	return amd_stream_copy(&ours->stream, to->address + to_offset, from->address + from_offset,
			       bytes);
}

int amd_fill(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
	     uint32_t pattern, size_t pattern_bytes)
{
	struct amd_queue *ours = queue->priv;

	for (; pattern_bytes < sizeof(pattern); pattern_bytes *= 2)
		pattern |= pattern << 8 * pattern_bytes;
	amd_flush_host_writes(ours->stream.device);
	amd_queue_note_bypass(queue);
	return amd_stream_fill(&ours->stream, buffer->address + offset, bytes, pattern);
}
