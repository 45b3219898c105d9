// SPDX-License-Identifier: MIT
/* A device's life, properties, loss and peers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/buffer.h"
#include "core/clock.h"
#include "core/device.h"
#include "core/log.h"
#include "core/program.h"
#include "core/queue.h"
#include "core/sized.h"
#include "core/staging.h"
#include "core/texture.h"

#define DEFAULT_HANG_TIMEOUT_NS (60 * NS_PER_S)

static struct roster open_devices = ROSTER_INITIALIZER;
static atomic_uint_fast64_t next_id;

const char *rig_version(void)
{
	return RIG_VERSION;
}

int device_read_options(struct rig_open_options *options, const struct rig_open_options *given)
{
	int err = sized_read(options, sizeof(*options), given, "rig_open_options");

	if (err)
		return err;
	if (options->flags & ~RIG_OPEN_PRIVATE)
		return error_set(-EINVAL, "unknown open flags %#x", options->flags);
	if ((unsigned int)options->wait > RIG_WAIT_SLEEP)
		return error_set(-EINVAL, "unknown way to wait, %u", options->wait);
	if (!options->hang_timeout_ns)
		options->hang_timeout_ns = DEFAULT_HANG_TIMEOUT_NS;
	return 0;
}

static void before_fork(void)
{
	pthread_mutex_lock(&open_devices.lock);
	for (struct roster_entry *entry = open_devices.first; entry; entry = entry->next)
		pthread_mutex_lock(&((struct rig_device *)entry)->queues.lock);
}

static void after_fork_in_parent(void)
{
	for (struct roster_entry *entry = open_devices.first; entry; entry = entry->next)
		pthread_mutex_unlock(&((struct rig_device *)entry)->queues.lock);
	pthread_mutex_unlock(&open_devices.lock);
}

/* These locks are the ones that a call may take before it finds the device lost. */
static void inherit(struct rig_device *device)
{
	pthread_mutex_init(&device->lock, NULL);
	for (struct roster_entry *entry = device->queues.first; entry; entry = entry->next)
		pthread_mutex_init(&((struct rig_queue *)entry)->lock, NULL);
	pthread_cond_init(&device->queues.visitor_left, NULL);
	pthread_mutex_unlock(&device->queues.lock);
	if (device->is_inherited)
		return;

	strcpy(device->loss_cause, "it was opened before this process forked; open it again");
	device->lost = true;
	device->is_inherited = true;
	if (device->ops->forked)
		device->ops->forked(device);
}

static void after_fork_in_child(void)
{
	for (struct roster_entry *entry = open_devices.first; entry; entry = entry->next)
		inherit((struct rig_device *)entry);
	pthread_cond_init(&open_devices.visitor_left, NULL);
	pthread_mutex_unlock(&open_devices.lock);
}

static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* Users of an object go before it. */
static void device_destroy(struct rig_device *device)
{
	roster_destroy(&device->textures, texture_destroy);
	roster_destroy(&device->programs, program_destroy);
	roster_destroy(&device->buffers, buffer_destroy);
	roster_destroy(&device->queues, queue_destroy);
	staging_free_spares(device);
	if (device->ops)
		device->ops->close(device);
	pthread_mutex_destroy(&device->lock);
	free(device);
}

int device_open(const struct path *path, const struct gpu *gpu,
		const struct rig_open_options *options, struct rig_device **opened)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct rig_device *device = calloc(1, sizeof(*device));
	int err;

	if (!device)
		return error_no_memory();
	pthread_once(&once, watch_forks);
	device->id = atomic_fetch_add(&next_id, 1);
	device->gpu = *gpu;
	device->info.size = sizeof(device->info);
	device->info.gpu = &device->gpu.info;
	device->wait = options->wait;
	device->hang_timeout_ns = options->hang_timeout_ns;
	pthread_mutex_init(&device->lock, NULL);
	roster_init(&device->queues);
	roster_init(&device->buffers);
	roster_init(&device->textures);
	roster_init(&device->programs);

	err = log_start() ?: path->open(device, options);
	if (err)
		err = error_prefix(err, "%s", gpu->info.name);
	else
		err = rig_queue_create(device, NULL, &device->queue);
	if (err) {
		device_destroy(device);
		return err;
	}
	roster_add(&open_devices, &device->entry);
	*opened = device;
	return 0;
}

void rig_close(struct rig_device *device)
{
	if (!device || device->is_inherited)
		return;
	device_quiesce(device);
	roster_remove(&open_devices, &device->entry);
	device_destroy(device);
}

const struct rig_device_info *rig_device_get_info(const struct rig_device *device)
{
	return device ? &device->info : NULL;
}

struct rig_queue *rig_device_queue(struct rig_device *device)
{
	return device ? device->queue : NULL;
}

const char *rig_device_property_name(const struct rig_device *device, size_t index)
{
	if (!device || !device->ops->property_name)
		return NULL;
	return device->ops->property_name(device, index);
}

int rig_device_property(struct rig_device *device, const char *name, int64_t *value)
{
	const char *known;

	REQUIRE(device);
	REQUIRE(name);
	REQUIRE(value);
	for (size_t i = 0; (known = rig_device_property_name(device, i)); i++)
		if (!strcmp(known, name))
			return device_result(device, device->ops->property(device, i, value));
	return error_set(-ENOENT, "%s has no property '%s'", device->gpu.info.name, name);
}

int rig_device_capability(struct rig_device *device, const char *key, const void **record)
{
	const void *found = NULL;

	REQUIRE(device);
	REQUIRE(key);
	REQUIRE(record);
	if (device->ops->capability)
		found = device->ops->capability(device, key);
	if (!found)
		return error_set(-ENOENT, "%s declares no capability '%s'", device->gpu.info.name,
				 key);
	*record = found;
	return 0;
}

int device_require(struct rig_device *device, uint64_t feature, const char *what)
{
	if ((device->info.features & feature) != feature)
		return error_set(-EOPNOTSUPP, "%s does not support %s", device->gpu.info.name,
				 what);
	return device_usable(device);
}

void device_report_loss(struct rig_device *device)
{
	error_format("%s is lost: %s", device->gpu.info.name, device->loss_cause);
}

void device_note_failure(struct rig_device *device, int err)
{
	if (err != -ENODEV) {
		error_format_prefix("%s", device->gpu.info.name);
		return;
	}
	pthread_mutex_lock(&device->lock);
	if (!device->lost) {
		snprintf(device->loss_cause, sizeof(device->loss_cause), "%s", rig_error_message());
		device->lost = true;
		log_line(device->gpu.info.name, "lost: %s", device->loss_cause);
	}
	pthread_mutex_unlock(&device->lock);
	device_report_loss(device);
}

int rig_device_status(struct rig_device *device)
{
	REQUIRE(device);
	return device_usable(device);
}

static int finish_queue(void *queue, void *unused)
{
	(void)unused;
	return rig_queue_finish(queue);
}

int rig_device_finish(struct rig_device *device)
{
	REQUIRE(device);
	return roster_visit(&device->queues, finish_queue, NULL);
}

int device_visit_open(int (*visit)(void *device, void *context), void *context)
{
	return roster_visit(&open_devices, visit, context);
}

static int finish_if_borrower(void *object, void *unused)
{
	struct rig_device *device = object;

	(void)unused;
	if (device->borrows)
		rig_device_finish(device);
	return 0;
}

static bool is_busy(const void *queue)
{
	return !queue_is_idle(queue);
}

void device_quiesce(struct rig_device *device)
{
	if (roster_any(&device->queues, is_busy))
		rig_device_finish(device);
	if (device->lends)
		device_visit_open(finish_if_borrower, NULL);
}

void device_borrow(struct rig_device *device, struct rig_device *owner)
{
	if (device == owner)
		return;
	owner->lends = true;
	device->borrows = true;
}

static bool has_peer(const struct rig_device *device, const struct rig_device *peer)
{
	for (size_t i = 0; i < device->peer_count; i++)
		if (device->peer_ids[i] == peer->id)
			return true;
	return device == peer;
}

int device_reaches(struct rig_device *device, struct rig_device *owner)
{
	if (has_peer(device, owner))
		return 0;
	return error_set(-EXDEV,
			 "the buffer belongs to another device (%s); call rig_device_enable_peer()",
			 owner->gpu.info.name);
}

static int add_peer(struct rig_device *device, struct rig_device *peer)
{
	int err;

	if (has_peer(device, peer))
		return 0;
	if (device->ops != peer->ops || !device->ops->enable_peer)
		return error_set(-EOPNOTSUPP, "cannot reach the memory of %s", peer->gpu.info.name);
	if (device->peer_count == DEVICE_PEERS_MAX)
		return error_set(-ENOSPC, "it already has %d peers", DEVICE_PEERS_MAX);
	err = device->ops->enable_peer(device, peer);
	if (err)
		return err;
	device_borrow(device, peer);
	device->peer_ids[device->peer_count] = peer->id;
	device->peer_count++;
	return 0;
}

int rig_device_enable_peer(struct rig_device *device, struct rig_device *peer)
{
	int err;

	REQUIRE(device);
	REQUIRE(peer);
	err = device_usable(device) ?: device_usable(peer);
	if (err)
		return err;
	pthread_mutex_lock(&device->lock);
	err = add_peer(device, peer);
	pthread_mutex_unlock(&device->lock);
	return device_result(device, err);
}
