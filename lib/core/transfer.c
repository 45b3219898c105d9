// SPDX-License-Identifier: MIT
/* Copies, fills and prefetches between and within buffers. */
#include <inttypes.h>
#include <string.h>

#include "core/buffer.h"
#include "core/queue.h"
#include "core/staging.h"

/* Any device of the queue's path can be reached by a copy, if need be through the host. */
static int check_same_path(struct rig_queue *queue, const struct rig_buffer *buffer)
{
	if (buffer->device->ops != queue->device->ops)
		return error_set(
			-EXDEV,
			"a queue of %s cannot reach a buffer of %s; use rig_read() and rig_write()",
			queue->device->gpu.info.name, buffer->device->gpu.info.name);
	device_borrow(queue->device, buffer->device);
	return device_usable(buffer->device);
}

int buffer_check_copy(struct rig_queue *queue, const struct rig_buffer *to, size_t to_offset,
		      const struct rig_buffer *from, size_t from_offset, size_t bytes)
{
	uint64_t target = to->address + to_offset, source = from->address + from_offset;
	int err = buffer_check_range(to, to_offset, bytes, "the copy's target");

	if (!err)
		err = buffer_check_range(from, from_offset, bytes, "the copy's source");
	if (!err)
		err = check_same_path(queue, to) ?: check_same_path(queue, from);
	if (!err && to->device == from->device && target < source + bytes &&
	    source < target + bytes)
		err = error_set(-EINVAL, "the copy's source and target overlap");
	return err;
}

int rig_copy(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
	     const struct rig_buffer *from, size_t from_offset, size_t bytes,
	     struct rig_point *done)
{
	const struct device_ops *ops;
	int err;

	REQUIRE(queue);
	REQUIRE(to);
	REQUIRE(from);
	ops = queue->device->ops;
	err = buffer_check_copy(queue, to, to_offset, from, from_offset, bytes);
	if (!err && bytes && !(staging_can_copy(queue, to) && staging_can_copy(queue, from)))
		return staging_relay(queue, to, to_offset, from, from_offset, bytes, done);
	if (!err && ops->host_copies_block && to->memory == RIG_MEMORY_PINNED &&
	    from->memory == RIG_MEMORY_PINNED)
		err = rig_queue_finish(queue);
	if (!err)
		err = queue_begin(queue);
	if (err)
		return err;
	if (bytes)
		err = ops->copy(queue, to, to_offset, from, from_offset, bytes);
	return queue_end(queue, err, done);
}

static int read_pattern(const void *pattern, size_t pattern_bytes, uint32_t *value)
{
	uint16_t half;

	switch (pattern_bytes) {
	case sizeof(uint8_t):
		*value = *(const uint8_t *)pattern;
		return 0;
	case sizeof(half):
		memcpy(&half, pattern, sizeof(half));
		*value = half;
		return 0;
	case sizeof(*value):
		memcpy(value, pattern, sizeof(*value));
		return 0;
	default:
		return error_set(-EINVAL, "a fill's pattern has 1, 2 or 4 bytes, not %zu",
				 pattern_bytes);
	}
}

int rig_fill(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
	     const void *pattern, size_t pattern_bytes, struct rig_point *done)
{
	uint64_t address;
	uint32_t value;
	int err;

	REQUIRE(queue);
	REQUIRE(buffer);
	REQUIRE(pattern);
	address = buffer->address + offset;
	err = read_pattern(pattern, pattern_bytes, &value);
	if (!err)
		err = buffer_check_range(buffer, offset, bytes, "the fill");
	if (!err && (address | bytes) % pattern_bytes)
		err = error_set(-EINVAL,
				"a fill of %zu bytes at %#" PRIx64
				" is not aligned to its %zu-byte pattern",
				bytes, address, pattern_bytes);
	if (!err)
		err = device_reaches(queue->device, buffer->device) ?: queue_begin(queue);
	if (err)
		return err;
	if (bytes)
		err = queue->device->ops->fill(queue, buffer, offset, bytes, value, pattern_bytes);
	return queue_end(queue, err, done);
}

int rig_prefetch(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
		 struct rig_device *place, struct rig_point *done)
{
	int err;

	REQUIRE(queue);
	REQUIRE(buffer);
	err = buffer_check_migration(queue->device, buffer, offset, bytes, place);
	if (!err)
		err = check_same_path(queue, buffer) ?: queue_begin(queue);
	if (err)
		return err;
	if (bytes)
		err = queue->device->ops->prefetch(queue, buffer->address + offset, bytes, place);
	return queue_end(queue, err, done);
}
