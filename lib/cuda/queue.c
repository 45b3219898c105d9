// SPDX-License-Identifier: MIT
/* A queue is a stream, and its timeline a ring of events. */
#include <stdlib.h>

#include "core/clock.h"
#include "cuda/internal.h"

/* CUDA gives times as a float of milliseconds, which keeps 0.1 microsecond up to here. */
#define ANCHOR_REACH_MS 1000.0f

/*
 * The stream does not wait for CUDA's default one, so that queues stay independent of others' work.
 */
static int create_stream(enum rig_priority priority, cu_stream *stream)
{
	int lowest = 0, highest = 0;
	int err = CU(cuCtxGetStreamPriorityRange, &lowest, &highest);

	return err   ?:
		       CU(cuStreamCreateWithPriority, stream, CU_STREAM_NON_BLOCKING,
			  priority == RIG_PRIORITY_HIGH ? highest : lowest);
}

int cuda_queue_create(struct rig_queue *queue, const struct rig_queue_options *options)
{
	struct cuda_queue *created = calloc(1, sizeof(*created));
	int err;

	if (!created)
		return error_no_memory();
	err = IN_CONTEXT(queue->device, create_stream(options->priority, &created->stream));
	if (err) {
		free(created);
		return err;
	}
	pthread_mutex_init(&created->slots_lock, NULL);
	queue->priv = created;
	return 0;
}

void cuda_queue_free(struct rig_queue *queue)
{
	struct cuda_queue *stream = queue->priv;
	struct cuda_caller caller;

	if (cuda_enter_to_free(queue->device, &caller)) {
		if (cuda_queue_is_stuck(queue))
			*cuda_device_of(queue->device)->stuck = true;
		for (size_t i = 0; i < TIMELINE_SLOTS; i++)
			if (stream->slots[i].event)
				cuda.cuEventDestroy(stream->slots[i].event);
		cuda.cuStreamDestroy(stream->stream);
		cuda_leave(caller);
	}
	pthread_mutex_destroy(&stream->slots_lock);
	free(stream);
}

static struct cuda_slot *lock_slot(struct rig_queue *queue, uint64_t value)
{
	struct cuda_queue *stream = queue->priv;

	pthread_mutex_lock(&stream->slots_lock);
	return &stream->slots[value % TIMELINE_SLOTS];
}

static void unlock_slot(struct rig_queue *queue)
{
	struct cuda_queue *stream = queue->priv;

	pthread_mutex_unlock(&stream->slots_lock);
}

static int ensure_event(cu_event *event)
{
	return *event ? 0 : CU(cuEventCreate, event, CU_EVENT_DEFAULT);
}

int cuda_signal(struct rig_queue *queue, uint64_t value)
{
	struct cuda_slot *slot = lock_slot(queue, value);
	int err = IN_CONTEXT(queue->device,
			     ensure_event(&slot->event) ?:
				     CU(cuEventRecord, slot->event, cuda_stream_of(queue)));

	slot->ns = 0;
	unlock_slot(queue);
	return err;
}

/* If the slot has gone to a later value meanwhile, this only waits longer. */
int cuda_wait_point(struct rig_queue *queue, struct rig_point point)
{
	struct cuda_slot *slot = lock_slot(point.queue, point.value);
	int err = IN_CONTEXT(queue->device,
			     CU(cuStreamWaitEvent, cuda_stream_of(queue), slot->event, 0));

	unlock_slot(point.queue);
	return err;
}

/* Whatever else stops a query stops it for good, such as a card that has left the bus. */
static int query(cu_event event)
{
	cu_result result = cuda.cuEventQuery(event);

	if (result == CUDA_ERROR_NOT_READY)
		return -EAGAIN;
	return cuda_check(result, "cuEventQuery") ? -ENODEV : 0;
}

int cuda_poll(struct rig_queue *queue, uint64_t value)
{
	struct cuda_slot *slot = lock_slot(queue, value);
	int err = IN_CONTEXT(queue->device, query(slot->event));

	unlock_slot(queue);
	return err;
}

/*
 * An event too far from the anchor becomes the anchor, so that its neighbours' times stay precise.
 * Its slot gets the old anchor, which also reads as reached.
 */
static int measure(struct cuda_device *gpu, struct cuda_slot *slot)
{
	cu_event event = slot->event;
	float ms = 0;
	int err;

	if (gpu->anchor)
		err = CU(cuEventElapsedTime, &ms, gpu->anchor, event);
	else
		err = ensure_event(&gpu->anchor);
	if (err)
		return err;
	/* Any origin will do that leaves the earlier points above 0. */
	slot->ns = (gpu->anchor_ns ?: clock_now_ns()) + (int64_t)((double)ms * NS_PER_MS);
	if (!gpu->anchor_ns || ms > ANCHOR_REACH_MS || ms < -ANCHOR_REACH_MS) {
		slot->event = gpu->anchor;
		gpu->anchor = event;
		gpu->anchor_ns = slot->ns;
	}
	return 0;
}

int cuda_timestamp(struct rig_queue *queue, uint64_t value, uint64_t *ns)
{
	struct cuda_device *gpu = cuda_device_of(queue->device);
	struct cuda_slot *slot = lock_slot(queue, value);
	int err = 0;

	if (!slot->ns) {
		pthread_mutex_lock(&gpu->clock_lock);
		err = IN_CONTEXT(queue->device, measure(gpu, slot));
		pthread_mutex_unlock(&gpu->clock_lock);
	}
	if (!err)
		*ns = slot->ns;
	unlock_slot(queue);
	return err;
}
