// SPDX-License-Identifier: MIT
/* The record that an AMD device declares. */
#include <string.h>

#include "amd/engine/queue.h"
#include "amd/formats/gpu.h"
#include "core/sized.h"

#define TRACE_SLOTS 2
/* Of one engine, and of all in one slot. */
#define TRACE_WINDOW_BYTES MIB(16)
#define TRACE_SLOT_BYTES   MIB(128)

static struct amd_device *owner_of(const struct rig_amd_capability *capability)
{
	return (struct amd_device *)capability;
}

static int grow(struct rig_queue *queue, uint32_t wave_bytes)
{
	struct amd_queue *ours = queue->priv;

	if (wave_bytes <= ours->compute.scratch.wave_bytes)
		return 0;
	return amd_queue_use_compute(queue) ?: amd_scratch_grow(&ours->stream, wave_bytes);
}

static int grow_scratch(const struct rig_amd_capability *capability, uint32_t lane_bytes)
{
	struct rig_queue *queue;
	uint32_t die_bytes;
	int err;

	REQUIRE(capability);
	queue = owner_of(capability)->core->queue;
	err = rig_amd_scratch_bytes(capability->gpu, lane_bytes, &die_bytes) ?: queue_begin(queue);
	if (err)
		return err;
	err = grow(queue,
		   amd_scratch_wave_bytes(capability->gpu->target, lane_bytes, AMD_MAX_LANES));
	return queue_end(queue, err, NULL);
}

int amd_hold_stable_power(struct amd_device *device)
{
	int err = device->has_stable_power ? 0 : device->card->ops->hold_stable_power(device->card);

	device->has_stable_power = !err;
	return err;
}

uint64_t amd_default_trace_window(const struct amd_device *device)
{
	uint64_t share = TRACE_SLOT_BYTES / amd_gpu_engines(&device->facts->gpu);

	return MIN(TRACE_WINDOW_BYTES, align_down(share, RIG_AMD_TRACE_PAGE_BYTES));
}

/* The end words follow the windows. */
static int get_trace_buffers(const struct rig_amd_capability *capability,
			     struct rig_amd_trace_buffers *buffers)
{
	struct rig_amd_trace_buffers ours = { .slots = TRACE_SLOTS };
	struct amd_device *device = owner_of(capability);
	struct heap_piece *memory;
	uint64_t count, bytes;
	int err;

	REQUIRE(capability);
	REQUIRE(buffers);
	memory = &device->trace_memory;
	ours.engines = amd_gpu_engines(capability->gpu);
	ours.window_bytes = amd_default_trace_window(device);
	count = ours.slots * ours.engines;
	bytes = count * ours.window_bytes;

	pthread_mutex_lock(&device->profile_lock);
	err = device_usable(device->core) ?: amd_hold_stable_power(device);
	if (!err && !memory->block) {
		err = amd_piece_alloc(device, AMD_MEMORY_HOST, bytes + count * sizeof(uint32_t),
				      RIG_AMD_TRACE_PAGE_BYTES, memory);
		if (!err)
			memset((char *)memory->host + bytes, 0, count * sizeof(uint32_t));
	}
	pthread_mutex_unlock(&device->profile_lock);
	if (err)
		return device_result(device->core, err);
	ours.address = memory->address;
	ours.host = memory->host;
	ours.end_address = memory->address + bytes;
	ours.host_ends = (const void *)((const char *)memory->host + bytes);
	return sized_write(buffers, &ours, sizeof(ours), "rig_amd_trace_buffers");
}

void amd_capability_init(struct amd_device *device)
{
	const struct amd_facts *facts = device->facts;
	bool is_aql = facts->gpu.dies > 1;

	device->capability = (struct rig_amd_capability){
		.size = sizeof(device->capability),
		.gpu = &facts->gpu,
		.clock_hz = facts->clock_hz,
		.wgp_masks = facts->wgp_masks,
		.wgp_mask_count = amd_gpu_engines(&facts->gpu) * RIG_AMD_MASKS_PER_ENGINE,
		.queue_format = is_aql ? RIG_AMD_QUEUE_AQL : RIG_AMD_QUEUE_PM4,
		.grow_scratch = is_aql ? grow_scratch : NULL,
		.get_trace_buffers = get_trace_buffers,
	};
}

const void *amd_capability(struct rig_device *device, const char *key)
{
	return strcmp(key, RIG_AMD_CAPABILITY) ? NULL : &amd_device_of(device)->capability;
}
