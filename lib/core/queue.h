/* SPDX-License-Identifier: MIT */
#ifndef RIG_CORE_QUEUE_H
#define RIG_CORE_QUEUE_H

#include "core/device.h"

/* A path keeps what belongs to a value of the timeline at value % TIMELINE_SLOTS. */
#define TIMELINE_SLOTS 1024
/* A signal follows at the latest after this many submissions. */
#define UNSIGNALLED_MAX 64

/*
 * The timeline advances only where a point is asked for, and after every so many submissions, since
 * a signal can cost as much as the work that it follows.
 */
struct rig_queue {
	struct roster_entry entry;
	struct rig_device *device;
	void *priv;
	_Atomic uint64_t signalled; /* the latest value submitted */
	_Atomic uint64_t reached;   /* the latest value known to be reached */
	atomic_bool shared;	    /* the caller has its native handle, and may add work unseen */
	atomic_bool follows;	    /* it has been made to wait for another queue */
	/* Each value's place among the signals of all queues. Work waits only for earlier ones. */
	_Atomic uint64_t order_at[TIMELINE_SLOTS];

	pthread_mutex_t lock;	 /* orders submissions */
	atomic_uint unsignalled; /* submissions since the latest signal */
	uint64_t commands;	 /* all submissions and signals so far */
	uint64_t commands_at[TIMELINE_SLOTS];

	struct roster graphs;

	pthread_mutex_t staging_lock; /* taken before the other */
	struct staging *staging;
};

/* The rare parts of the next two. */
int queue_wait_for_room(struct rig_queue *queue);
int queue_signal(struct rig_queue *queue, struct rig_point *point);

/* A submission goes between these two. The first takes the queue's lock unless it fails. */
static inline int queue_begin(struct rig_queue *queue)
{
	int err;

	pthread_mutex_lock(&queue->lock);
	err = device_usable(queue->device);
	if (!err && !atomic_load_explicit(&queue->unsignalled, memory_order_relaxed))
		err = queue_wait_for_room(queue);
	if (err)
		pthread_mutex_unlock(&queue->lock);
	return err;
}

static inline int queue_end(struct rig_queue *queue, int err, struct rig_point *done)
{
	if (!err) {
		unsigned int count =
			atomic_load_explicit(&queue->unsignalled, memory_order_relaxed) + 1;

		queue->commands++;
		atomic_store_explicit(&queue->unsignalled, count, memory_order_relaxed);
		if (count >= UNSIGNALLED_MAX || done)
			err = queue_signal(queue, done);
	}
	pthread_mutex_unlock(&queue->lock);
	return device_result(queue->device, err);
}

/*
 * Whether all that was submitted is known to be done. It needs no lock, since a signal's value is
 * stored before the count is cleared.
 */
static inline bool queue_is_idle(const struct rig_queue *queue)
{
	return !queue->shared && !queue->unsignalled && queue->signalled == queue->reached;
}

void queue_destroy(void *queue);

/* Loses a device whose hang timeout has passed, and returns -ENODEV. */
int device_declare_hung(struct rig_device *device);

/* 0 if @point is zeroed, or is one that its queue gave out and its device is not lost. */
int point_check(struct rig_point point);

#endif
