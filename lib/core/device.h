/* SPDX-License-Identifier: MIT */
#ifndef RIG_CORE_DEVICE_H
#define RIG_CORE_DEVICE_H

#include <stdatomic.h>

#include "core/error.h"
#include "core/path.h"
#include "core/roster.h"

#define DEVICE_PEERS_MAX      128
#define DEVICE_LOSS_CAUSE_MAX 1024
#define SPARE_BUFFER_CLASSES  16

struct rig_device {
	struct roster_entry entry;
	const struct device_ops *ops;
	void *priv;
	uint64_t id; /* never reused */
	struct gpu gpu;
	struct rig_device_info info;
	enum rig_wait wait;
	uint64_t hang_timeout_ns;

	struct rig_queue *queue;
	struct rig_queue *_Atomic relay_queue; /* NULL until another device's copy needs it */
	struct roster queues, buffers, textures, programs;

	/*
	 * The latest small buffer freed, for each power of two. They are still among the buffers.
	 */
	struct rig_buffer *_Atomic spare_buffers[SPARE_BUFFER_CLASSES];

	atomic_bool lost;
	atomic_bool hung;  /* so its work may still be running */
	atomic_bool lends; /* another device's work has been given its memory */
	atomic_bool borrows;
	/*
	 * From the parent of a fork, whose other threads may have left any of it half changed. So
	 * it is lost, and none of it is ever freed.
	 */
	bool is_inherited;

	pthread_mutex_t lock; /* for the rest */
	char loss_cause[DEVICE_LOSS_CAUSE_MAX];
	struct staging *spare_staging;
	atomic_size_t peer_count; /* only grows, so launches read these two without the lock */
	uint64_t peer_ids[DEVICE_PEERS_MAX];
};

/* Returns -EINVAL from a public function that was given NULL. */
#define REQUIRE(pointer)                                                                 \
	do {                                                                             \
		if (!(pointer))                                                          \
			return error_set(-EINVAL, "%s: " #pointer " is NULL", __func__); \
	} while (0)

/* Reads and checks the caller's options, and fills in the defaults. */
int device_read_options(struct rig_open_options *options, const struct rig_open_options *given);
int device_open(const struct path *path, const struct gpu *gpu,
		const struct rig_open_options *options, struct rig_device **device);

/* roster_visit() over the open devices of all paths. */
int device_visit_open(int (*visit)(void *device, void *context), void *context);

__attribute__((cold)) void device_report_loss(struct rig_device *device);
__attribute__((cold)) void device_note_failure(struct rig_device *device, int err);

/* 0, or -ENODEV with the cause. */
static inline int device_usable(struct rig_device *device)
{
	if (!atomic_load_explicit(&device->lost, memory_order_acquire))
		return 0;
	device_report_loss(device);
	return -ENODEV;
}

/* Every result of a path goes through this, which names the device and records its loss. */
static inline int device_result(struct rig_device *device, int err)
{
	if (err)
		device_note_failure(device, err);
	return err;
}

/* 0 if the device is usable and has @feature. @what names the feature in the refusal. */
int device_require(struct rig_device *device, uint64_t feature, const char *what);

/* 0 if @device's kernels may use the memory of @owner, else -EXDEV. */
int device_reaches(struct rig_device *device, struct rig_device *owner);

/* Notes that @device's work may use the memory of @owner from now on. */
void device_borrow(struct rig_device *device, struct rig_device *owner);

/* Before freeing: waits until no work submitted so far, to any device, can use its memory. */
void device_quiesce(struct rig_device *device);

#endif
