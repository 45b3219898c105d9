/* SPDX-License-Identifier: MIT */
/* The pinned memory through which a queue's rig_read() and rig_write() go. */
#ifndef RIG_CORE_STAGING_H
#define RIG_CORE_STAGING_H

#include <stdbool.h>

#include <rig/rig.h>

/* Leaves a dying queue's staging to the device's next queue: freeing it would wait for them all. */
void staging_give_back(struct rig_queue *queue);
void staging_free_spares(struct rig_device *device);

/* Whether @queue's own device can copy to and from @buffer. */
bool staging_can_copy(const struct rig_queue *queue, const struct rig_buffer *buffer);

/* A checked copy in @queue's order, where a buffer is out of reach: its owner moves the bytes. */
int staging_relay(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
		  const struct rig_buffer *from, size_t from_offset, size_t bytes,
		  struct rig_point *done);

#endif
