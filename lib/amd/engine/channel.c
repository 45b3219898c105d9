// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <string.h>

#include "amd/engine/channel.h"
#include "amd/engine/memory.h"
#include "amd/formats/pm4.h"
#include "core/barrier.h"

/*
 * Left free. Equal pointers mean an empty ring; and a kernel may read its AQL packet, and a die its
 * indirect buffer, after the read pointer has passed them.
 */
#define SPARE_WORDS (16 * AQL_PACKET_WORDS)

/* Each holds about as many commands as the core lets a queue have outstanding. */
static const uint64_t ring_bytes[] = {
	[AMD_RING_PM4] = KIB(512),
	[AMD_RING_AQL] = KIB(128),
	[AMD_RING_SDMA] = KIB(256),
};

/* The reverse of amd_ring_pointer(). */
static uint32_t from_pointer(enum amd_ring_kind kind, uint32_t pointer)
{
	if (kind == AMD_RING_PM4)
		return pointer;
	return kind == AMD_RING_AQL ? pointer * AQL_PACKET_WORDS : pointer / sizeof(uint32_t);
}

static void describe(struct amd_channel *channel)
{
	const struct amd_facts *facts = channel->device->facts;
	struct aql_queue *control = &amd_channel_control(channel)->queue;
	struct amd_ring *ring = &channel->ring;

	memset(control, 0, AMD_PAGE_BYTES);
	aql_init_queue(control);
	control->address = ring->commands.address;
	control->packets = channel->size / AQL_PACKET_WORDS;
	control->shared_base_high = facts->shared_base >> 32;
	control->private_base_high = facts->private_base >> 32;
	control->last_cu = facts->gpu.dies * facts->gpu.cus_per_die - 1;
	control->last_wave = facts->simds_per_cu * facts->waves_per_simd - 1;
	ring->read_address = amd_control_address(channel, queue.read_index);
	ring->write_address = amd_control_address(channel, queue.write_index);
	control->inactive_signal = amd_control_address(channel, inactive);
	amd_channel_control(channel)->inactive.kind = AQL_SIGNAL_USER;
	if (ring->kind == AMD_RING_AQL)
		for (uint32_t i = 0; i < channel->size; i += AQL_PACKET_WORDS)
			channel->words[i] = AQL_EMPTY;
}

static int allocate(struct amd_device *device, struct amd_ring *ring)
{
	int err =
		amd_memory_alloc(device, AMD_MEMORY_HOST, ring_bytes[ring->kind], &ring->commands);

	if (!err)
		err = amd_memory_alloc(device, AMD_MEMORY_HOST, AMD_PAGE_BYTES, &ring->control);
	if (!err && ring->kind != AMD_RING_SDMA)
		err = amd_memory_alloc(device, AMD_MEMORY_DEVICE, AMD_PAGE_BYTES, &ring->eop);
	return err;
}

int amd_channel_open(struct amd_channel *channel, struct amd_device *device,
		     enum amd_ring_kind kind, enum rig_priority priority)
{
	int err;

	*channel = (struct amd_channel){
		.ring = { .kind = kind, .priority = priority },
		.device = device,
		.size = ring_bytes[kind] / sizeof(uint32_t),
	};
	err = allocate(device, &channel->ring);
	if (err)
		return err;
	channel->words = channel->ring.commands.host;
	channel->room = channel->size - SPARE_WORDS;
	describe(channel);
	barrier_write();
	err = device->card->ops->ring_create(device->card, &channel->ring);
	if (err)
		return err;
	pthread_mutex_lock(&device->rings_lock);
	channel->is_running = true;
	channel->next = device->channels;
	device->channels = channel;
	pthread_mutex_unlock(&device->rings_lock);
	return 0;
}

static void stop(struct amd_device *device, struct amd_channel *channel)
{
	struct amd_channel **link = &device->channels;

	while (*link != channel)
		link = &(*link)->next;
	*link = channel->next;
	channel->is_running = false;
	device->card->ops->ring_destroy(device->card, &channel->ring);
}

void amd_channel_close(struct amd_channel *channel)
{
	struct amd_device *device = channel->device;

	if (!device)
		return;
	pthread_mutex_lock(&device->rings_lock);
	if (channel->is_running)
		stop(device, channel);
	pthread_mutex_unlock(&device->rings_lock);
	amd_memory_free(device, &channel->ring.eop);
	amd_memory_free(device, &channel->ring.control);
	amd_memory_free(device, &channel->ring.commands);
}

void amd_halt_if_lost(struct amd_device *device)
{
	if (!device->core->lost)
		return;
	pthread_mutex_lock(&device->rings_lock);
	while (device->channels)
		stop(device, device->channels);
	pthread_mutex_unlock(&device->rings_lock);
}

/*
 * Scratch is in the queue's descriptor before a dispatch needs it, so the firmware need only look.
 */
static int attend(struct amd_channel *channel)
{
	uint64_t *signal = &amd_channel_control(channel)->inactive.value;
	uint64_t value = shared_read64(signal);

	if (value & ~(uint64_t)AQL_WANTS_SCRATCH)
		return error_set(-ENODEV, "the firmware stopped a queue with code %#" PRIx64 ": %s",
				 value, aql_name_stop(value));
	if (value)
		shared_write64(signal, 0);
	return 0;
}

int amd_channels_attend(struct amd_device *device)
{
	int err = 0;

	pthread_mutex_lock(&device->rings_lock);
	for (struct amd_channel *channel = device->channels; channel && !err;
	     channel = channel->next)
		err = attend(channel);
	pthread_mutex_unlock(&device->rings_lock);
	return err;
}

/* Some rings report a read pointer that wraps, and some one that only grows. */
static int await_room(struct amd_channel *channel, struct rig_queue *queue, uint32_t count)
{
	const void *pointer = &amd_channel_control(channel)->queue.read_index;

	for (;;) {
		uint32_t seen = shared_read32(pointer);
		uint32_t used = (channel->written - from_pointer(channel->ring.kind, seen)) &
				(channel->size - 1);
		int err;

		channel->room = channel->size - MIN(used + SPARE_WORDS, channel->size);
		if (channel->room >= count) {
			barrier_full();
			return 0;
		}
		err = amd_await_progress(channel->device, queue, pointer, seen);
		if (err)
			return err;
	}
}

/* No packet passes the ring's end, so that an encoder needs only a pointer. */
int amd_channel_make_room(struct amd_channel *channel, struct rig_queue *queue, uint32_t count,
			  uint32_t **words)
{
	bool is_pm4 = channel->ring.kind == AMD_RING_PM4;
	uint32_t offset = amd_channel_offset(channel), tail = channel->size - offset;
	uint32_t skipped = count + (is_pm4 ? PM4_TAIL_WORDS : 0) > tail ? tail : 0;

	if (channel->room < skipped + count) {
		int err = await_room(channel, queue, skipped + count);

		if (err)
			return err;
	}
	if (skipped) {
		memset(&channel->words[offset], 0, skipped * sizeof(uint32_t));
		if (is_pm4)
			channel->words[offset] = pm4_filler(skipped);
		amd_channel_advance(channel, skipped);
		offset = 0;
	}
	*words = &channel->words[offset];
	return 0;
}
