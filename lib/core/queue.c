// SPDX-License-Identifier: MIT
/* Queues, and the submitting side of their timelines. */
#include <stdlib.h>

#include "core/graph.h"
#include "core/queue.h"
#include "core/sized.h"
#include "core/staging.h"
#include "core/unit_mask.h"

/*
 * The commands that may be outstanding, give or take UNSIGNALLED_MAX. It is below the depth at
 * which drivers start to wait inside a submission, where no bound could be kept.
 */
#define QUEUE_DEPTH 768

_Static_assert(QUEUE_DEPTH + UNSIGNALLED_MAX < TIMELINE_SLOTS, "a slot in use could be reused");

static _Atomic uint64_t signals_so_far;

int rig_queue_create(struct rig_device *device, const struct rig_queue_options *options,
		     struct rig_queue **queue)
{
	struct rig_queue_options checked;
	struct rig_queue *created;
	int err;

	REQUIRE(device);
	REQUIRE(queue);
	err = sized_read(&checked, sizeof(checked), options, "rig_queue_options");
	if (err)
		return err;
	if ((unsigned int)checked.priority > RIG_PRIORITY_HIGH)
		return error_set(-EINVAL, "unknown priority, %u", checked.priority);
	if (checked.flags)
		return error_set(-EINVAL, "unknown queue flags %#x", checked.flags);
	err = device_usable(device) ?:
				      unit_mask_check(device, &checked.units, RIG_FEATURE_QUEUE_MASK,
						      "a queue's unit mask");
	if (!err && checked.time_slice_ns)
		err = device_require(device, RIG_FEATURE_TIME_SLICE, "a queue's time slice");
	if (err)
		return err;

	created = calloc(1, sizeof(*created));
	if (!created)
		return error_no_memory();
	created->device = device;
	pthread_mutex_init(&created->lock, NULL);
	err = device->ops->queue_create(created, &checked);
	if (err) {
		pthread_mutex_destroy(&created->lock);
		free(created);
		return device_result(device, err);
	}
	pthread_mutex_init(&created->staging_lock, NULL);
	roster_init(&created->graphs);
	roster_add(&device->queues, &created->entry);
	*queue = created;
	return 0;
}

void queue_destroy(void *object)
{
	struct rig_queue *queue = object;

	roster_destroy(&queue->graphs, graph_destroy);
	queue->device->ops->queue_free(queue);
	staging_give_back(queue);
	pthread_mutex_destroy(&queue->staging_lock);
	pthread_mutex_destroy(&queue->lock);
	free(queue);
}

void rig_queue_free(struct rig_queue *queue)
{
	if (!queue || queue == queue->device->queue || queue->device->is_inherited)
		return;
	rig_queue_finish(queue);
	roster_remove(&queue->device->queues, &queue->entry);
	queue_destroy(queue);
}

int queue_wait_for_room(struct rig_queue *queue)
{
	for (;;) {
		uint64_t reached = queue->reached;
		int err;

		if (queue->commands - queue->commands_at[reached % TIMELINE_SLOTS] < QUEUE_DEPTH)
			return 0;
		err = rig_point_wait((struct rig_point){ queue, reached + 1 });
		if (err)
			return err;
	}
}

int queue_signal(struct rig_queue *queue, struct rig_point *point)
{
	uint64_t value = queue->signalled + 1;
	int err = queue->device->ops->signal(queue, value);

	if (err)
		return err;
	queue->commands_at[value % TIMELINE_SLOTS] = ++queue->commands;
	queue->order_at[value % TIMELINE_SLOTS] = ++signals_so_far;
	queue->signalled = value;
	atomic_store_explicit(&queue->unsignalled, 0, memory_order_release);
	if (point)
		*point = (struct rig_point){ queue, value };
	return 0;
}

int rig_queue_mark(struct rig_queue *queue, struct rig_point *point)
{
	REQUIRE(queue);
	REQUIRE(point);
	return queue_begin(queue) ?: queue_end(queue, 0, point);
}

int rig_queue_finish(struct rig_queue *queue)
{
	struct rig_point last = { .queue = queue };
	bool has_unsignalled;
	int err = 0;

	REQUIRE(queue);
	pthread_mutex_lock(&queue->lock);
	has_unsignalled = queue->unsignalled || queue->shared;
	last.value = queue->signalled;
	pthread_mutex_unlock(&queue->lock);
	if (has_unsignalled)
		err = rig_queue_mark(queue, &last);
	return err ?: rig_point_wait(last);
}

int rig_queue_wait(struct rig_queue *queue, struct rig_point point)
{
	const struct device_ops *ops;
	int err;

	REQUIRE(queue);
	ops = queue->device->ops;
	err = device_usable(queue->device) ?: point_check(point);
	if (err || !point.queue || point.queue == queue || point.value <= point.queue->reached)
		return err;
	if (point.queue->device->ops != ops)
		return rig_point_wait(point);
	queue->follows = true;
	return queue_begin(queue) ?: queue_end(queue, ops->wait_point(queue, point), NULL);
}
