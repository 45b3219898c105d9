/* SPDX-License-Identifier: MIT */
/*
 * Work in order, over a compute ring and a copy ring. Where the work moves from one to the other,
 * the first signals a tick and the second waits for it. One thread at a time uses a stream.
 */
#ifndef RIG_AMD_ENGINE_STREAM_H
#define RIG_AMD_ENGINE_STREAM_H

#include "amd/engine/channel.h"
#include "amd/engine/timeline.h"

struct amd_stream {
	struct amd_device *device;
	struct rig_queue *queue; /* NULL in the engine's own, which only copy */
	struct amd_timeline *timeline;
	struct amd_compute *compute;
	struct amd_copier *copier;	 /* from its first copy on */
	struct amd_channel *held_copies; /* the copier's, while this stream has that to itself */
	bool is_copying;		 /* which ring has the latest command */
	bool is_unsignalled;		 /* there are commands after the last tick */
	bool has_written;		 /* and some of them store to memory */
};

/* A tick, and what goes with it. */
struct amd_signal {
	uint64_t address;
	uint32_t value;
	uint64_t clock_address;	     /* for a timestamp; or 0 */
	const struct amd_wake *wake; /* or NULL */
};

/* Closing takes a zeroed stream, and one that failed to open. Its work is done, or is lost. */
int amd_stream_open(struct amd_stream *stream, struct amd_device *device, struct rig_queue *queue);
void amd_stream_close(struct amd_stream *stream);

int amd_stream_switch(struct amd_stream *stream, bool to_copies);

/* Comes before each launch, copy or fill. */
static inline int amd_stream_use(struct amd_stream *stream, bool copies)
{
	return stream->is_copying == copies ? 0 : amd_stream_switch(stream, copies);
}

/*
 * What is submitted between the first and the last takes one doorbell on each ring. @copies needs
 * a copier. The second comes before any wait.
 */
void amd_stream_hold(struct amd_stream *stream, bool copies);
void amd_stream_publish_held(struct amd_stream *stream);
void amd_stream_release(struct amd_stream *stream);

/* Submits the next tick, which is reached when all earlier work is done and visible. */
int amd_stream_signal(struct amd_stream *stream, uint64_t clock_address, bool wakes);

/* Holds later work until a tick that has been submitted, on any device. */
int amd_stream_follow(struct amd_stream *stream, const struct amd_timeline *timeline,
		      uint64_t tick);

/* Holds the calling thread until one of the stream's own ticks; at most the next one. */
int amd_stream_await(struct amd_stream *stream, uint64_t tick);

/* copier.c */
int amd_copier_take(struct amd_device *device, struct amd_copier **copier);
void amd_copier_give_back(struct amd_copier *copier);
void amd_copiers_destroy(struct amd_device *device);

struct amd_channel *amd_copier_lock(struct amd_copier *copier);
void amd_copier_unlock(struct amd_copier *copier);

int amd_copier_signal(struct amd_stream *stream, const struct amd_signal *signal);
int amd_copier_wait(struct amd_stream *stream, uint64_t address, uint32_t value);

/* The stream's device has mapped the addresses. */
int amd_stream_copy(struct amd_stream *stream, uint64_t to, uint64_t from, uint64_t bytes);
/* @pattern is the word at every aligned address. */
int amd_stream_fill(struct amd_stream *stream, uint64_t address, uint64_t bytes, uint32_t pattern);

#endif
