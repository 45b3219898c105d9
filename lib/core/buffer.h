/* SPDX-License-Identifier: MIT */
#ifndef RIG_CORE_BUFFER_H
#define RIG_CORE_BUFFER_H

#include "core/device.h"
#include "core/uses.h"

enum buffer_origin {
	BUFFER_ALLOCATED,
	BUFFER_REGISTERED, /* the caller gave its host */
	BUFFER_IMPORTED,   /* the caller gave its address; the path finds its memory */
	BUFFER_GLOBAL,	   /* part of a program */
};

struct rig_buffer {
	struct roster_entry entry;
	struct rig_device *device;
	enum buffer_origin origin;
	enum rig_memory memory;
	size_t bytes;
	uint64_t address;
	void *host;
	void *priv;
	struct uses uses;
};

/* 0, or -ERANGE. @what names the range in the refusal. */
int buffer_check_range(const struct rig_buffer *buffer, size_t offset, size_t bytes,
		       const char *what);

/* The checks that advice and prefetches share. */
int buffer_check_migration(struct rig_device *device, const struct rig_buffer *buffer,
			   size_t offset, size_t bytes, struct rig_device *place);

/* 0 if rig_copy() takes these. */
int buffer_check_copy(struct rig_queue *queue, const struct rig_buffer *to, size_t to_offset,
		      const struct rig_buffer *from, size_t from_offset, size_t bytes);

void buffer_destroy(void *buffer);

#endif
