// SPDX-License-Identifier: MIT
/* The record that an AMD device declares, and the scratch and trace buffers that go with it. */
#include <string.h>

#include "amd/engine/queue.h"
#include "amd/formats/gpu.h"
#include "core/sized.h"

#define TRACE_SLOTS 2
/* Of one engine, and of all in one slot. */
#define TRACE_WINDOW_BYTES MIB(16)
#define TRACE_SLOT_BYTES   MIB(128)

int amd_check_device(const struct rig_device *device)
{
	if (device->ops->capability == amd_capability)
		return 0;
	return error_set(-EOPNOTSUPP, "%s is not an AMD GPU on the AMD or the AMD-PCI path",
			 device->gpu.info.name);
}

static int grow(struct rig_queue *queue, uint32_t wave_bytes)
{
	struct amd_queue *ours = queue->priv;

	if (wave_bytes <= ours->compute.scratch.wave_bytes)
		return 0;
	return amd_queue_use_compute(queue) ?: amd_scratch_grow(&ours->stream, wave_bytes);
}

int rig_amd_grow_scratch(struct rig_queue *queue, uint32_t lane_bytes)
{
	const struct amd_device *device;
	uint32_t die_bytes;
	int err;

	REQUIRE(queue);
	err = amd_check_device(queue->device);
	if (err)
		return err;
	device = amd_device_of(queue->device);
	if (!amd_uses_aql(device))
		return error_set(-EOPNOTSUPP,
				 "%s has PM4 queues, whose dispatches name their scratch",
				 queue->device->gpu.info.name);
	err = rig_amd_scratch_bytes(&device->facts->gpu, lane_bytes, &die_bytes) ?:
										   queue_begin(queue);
	if (err)
		return err;
	err = grow(queue,
		   amd_scratch_wave_bytes(device->facts->gpu.target, lane_bytes, AMD_MAX_LANES));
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
int rig_amd_get_trace_buffers(struct rig_device *device, struct rig_amd_trace_buffers *buffers)
{
	struct rig_amd_trace_buffers ours = { .slots = TRACE_SLOTS };
	struct amd_device *engine;
	struct heap_piece *memory;
	uint64_t count, bytes;
	int err;

	REQUIRE(device);
	REQUIRE(buffers);
	err = amd_check_device(device) ?: device_usable(device);
	if (err)
		return err;
	engine = amd_device_of(device);
	memory = &engine->trace_memory;
	ours.engines = amd_gpu_engines(&engine->facts->gpu);
	ours.window_bytes = amd_default_trace_window(engine);
	count = ours.slots * ours.engines;
	bytes = count * ours.window_bytes;

	pthread_mutex_lock(&engine->profile_lock);
	err = amd_hold_stable_power(engine);
	if (!err && !memory->block) {
		err = amd_piece_alloc(engine, AMD_MEMORY_HOST, bytes + count * sizeof(uint32_t),
				      RIG_AMD_TRACE_PAGE_BYTES, memory);
		if (!err)
			memset((char *)memory->host + bytes, 0, count * sizeof(uint32_t));
	}
	pthread_mutex_unlock(&engine->profile_lock);
	if (err)
		return device_result(device, err);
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
	};
}

const void *amd_capability(struct rig_device *device, const char *key)
{
	return strcmp(key, RIG_AMD_CAPABILITY) ? NULL : &amd_device_of(device)->capability;
}
