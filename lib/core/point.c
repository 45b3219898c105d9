// SPDX-License-Identifier: MIT
/* The waiting side of a timeline: polls, bounded waits, hangs and timestamps. */
#include <inttypes.h>
#include <sched.h>

#include "core/clock.h"
#include "core/queue.h"
#include "core/util.h"

#define TIMESTAMPS_KEPT 1000

/* A wait looks for progress this many times in each hang timeout. */
#define PROGRESS_CHECKS 4

/* A sleep is an eighth of the time waited so far, which bounds what oversleeping adds. */
#define SLEEP_FRACTION 8
#define SLEEP_MIN_NS   (20 * NS_PER_US)
#define SLEEP_MAX_NS   NS_PER_MS
/* An interrupt should end this kind of sleep, so its length matters only if that is lost. */
#define WAKEABLE_SLEEP_MAX_NS (20 * NS_PER_MS)

static const struct {
	uint64_t spin_until_ns, yield_until_ns;
} wait_styles[] = {
	[RIG_WAIT_AUTO] = { 50 * NS_PER_US, NS_PER_MS },
	[RIG_WAIT_SPIN] = { UINT64_MAX, UINT64_MAX },
	[RIG_WAIT_YIELD] = { 0, UINT64_MAX },
	[RIG_WAIT_SLEEP] = { 0, 0 },
};

int point_check(struct rig_point point)
{
	if (point.value > (point.queue ? point.queue->signalled : 0))
		return error_set(-EINVAL,
				 "point %" PRIu64 " is not one that its queue has given out",
				 point.value);
	return point.queue ? device_usable(point.queue->device) : 0;
}

/* 0, -EAGAIN with no message, or a failure. */
static int poll_value(struct rig_queue *queue, uint64_t value)
{
	uint64_t reached = queue->reached;
	int err = device_usable(queue->device);

	if (err || value <= reached)
		return err;
	err = queue->device->ops->poll(queue, value);
	if (err)
		return err == -EAGAIN ? err : device_result(queue->device, err);
	while (reached < value && !atomic_compare_exchange_weak(&queue->reached, &reached, value))
		;
	return 0;
}

static void pass_time(struct rig_queue *queue, uint64_t value, uint64_t waited_ns, uint64_t left_ns)
{
	const struct rig_device *device = queue->device;
	uint64_t sleep_ns = MIN(MAX(waited_ns / SLEEP_FRACTION, SLEEP_MIN_NS), left_ns);

	if (waited_ns < wait_styles[device->wait].spin_until_ns)
		return;
	if (waited_ns < wait_styles[device->wait].yield_until_ns)
		sched_yield();
	else if (device->ops->sleep)
		device->ops->sleep(queue, value, MIN(sleep_ns, WAKEABLE_SLEEP_MAX_NS));
	else
		clock_sleep_ns(MIN(sleep_ns, SLEEP_MAX_NS));
}

static int poll_for(struct rig_queue *queue, uint64_t value, uint64_t timeout_ns)
{
	int err = poll_value(queue, value);
	uint64_t start, waited = 0;

	if (err != -EAGAIN)
		return err;
	start = clock_now_ns();
	while (err == -EAGAIN && waited < timeout_ns) {
		pass_time(queue, value, waited, timeout_ns - waited);
		waited = clock_now_ns() - start;
		err = poll_value(queue, value);
	}
	return err;
}

/* The latest value that is reached, looking no further than @limit. */
static uint64_t progress(struct rig_queue *queue, uint64_t limit)
{
	uint64_t value = queue->reached;

	while (value < limit && !poll_value(queue, value + 1))
		value++;
	return value;
}

struct backlog {
	uint64_t before; /* a place in the order of all signals */
	size_t points;
};

static int count_on_queue(void *object, void *context)
{
	struct backlog *backlog = context;
	struct rig_queue *queue = object;
	uint64_t last = queue->signalled;

	for (uint64_t value = progress(queue, last) + 1; value <= last; value++)
		backlog->points += queue->order_at[value % TIMELINE_SLOTS] < backlog->before;
	return 0;
}

static int count_on_device(void *device, void *backlog)
{
	return roster_visit(&((struct rig_device *)device)->queues, count_on_queue, backlog);
}

/*
 * The unreached points of all queues that @point may be waiting behind. Later submissions do not
 * add to them, so a busy neighbour cannot hide a hang.
 */
static size_t backlog_of(struct rig_point point)
{
	struct backlog backlog = { .before = point.queue->order_at[point.value % TIMELINE_SLOTS] };

	device_visit_open(count_on_device, &backlog);
	return backlog.points;
}

int device_declare_hung(struct rig_device *device)
{
	device->hung = true;
	error_format(
		"it hung: a queue made no progress in %g s; if its work needs longer, raise hang_timeout_ns",
		(double)device->hang_timeout_ns / NS_PER_S);
	return device_result(device, -ENODEV);
}

int rig_point_wait(struct rig_point point)
{
	struct rig_queue *queue = point.queue;
	int err = point_check(point);
	size_t backlog = SIZE_MAX;
	uint64_t seen;

	if (err || !queue)
		return err;
	seen = queue->reached;
	for (int stalls = 0; stalls < PROGRESS_CHECKS;) {
		size_t backlog_before = backlog;
		uint64_t before = seen;

		err = poll_for(queue, point.value,
			       queue->device->hang_timeout_ns / PROGRESS_CHECKS);
		if (err != -EAGAIN)
			return err;
		seen = progress(queue, point.value);
		if (queue->follows)
			backlog = backlog_of(point);
		stalls = seen > before || backlog < backlog_before ? 0 : stalls + 1;
	}
	return device_declare_hung(queue->device);
}

int rig_point_wait_for(struct rig_point point, uint64_t timeout_ns)
{
	int err = point_check(point);

	if (err || !point.queue)
		return err;
	err = poll_for(point.queue, point.value, timeout_ns);
	if (err == -EAGAIN)
		return error_set(-ETIMEDOUT, "%s: the work was still running after %g s",
				 point.queue->device->gpu.info.name, (double)timeout_ns / NS_PER_S);
	return err;
}

int rig_point_poll(struct rig_point point)
{
	int err = point_check(point);

	if (err || !point.queue)
		return err;
	err = poll_value(point.queue, point.value);
	return err == -EAGAIN ? error_set(err, "the work is still running") : err;
}

int rig_point_timestamp(struct rig_point point, uint64_t *ns)
{
	struct rig_queue *queue = point.queue;
	int err;

	REQUIRE(ns);
	if (!queue || !point.value)
		return error_set(-EINVAL, "a zeroed point has no timestamp");
	err = rig_point_wait(point);
	if (err)
		return err;

	/* The lock keeps a new signal out of the point's slot. */
	pthread_mutex_lock(&queue->lock);
	if (queue->signalled - point.value > TIMESTAMPS_KEPT)
		err = error_set(-ESTALE,
				"a queue keeps the timestamps of its latest %d points only",
				TIMESTAMPS_KEPT);
	else
		err = queue->device->ops->timestamp(queue, point.value, ns);
	pthread_mutex_unlock(&queue->lock);
	return device_result(queue->device, err);
}
