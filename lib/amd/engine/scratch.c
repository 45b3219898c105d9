// SPDX-License-Identifier: MIT
/* Each queue's scratch, which grows to its neediest kernel without waiting for earlier ones. */
#include <stdlib.h>

#include "amd/engine/compute.h"

/* Past this share of the GPU's memory, fewer waves get scratch at a time. */
#define MEMORY_SHARE 8

#define NOT_YET UINT64_MAX

struct amd_old_scratch {
	struct amd_old_scratch *next;
	struct amd_memory memory;
	uint32_t wave_bytes;
	uint64_t free_at; /* a tick; or NOT_YET */
};

static int allocate(struct amd_device *device, struct amd_scratch *scratch,
		    struct amd_memory *memory)
{
	const struct rig_amd_gpu *gpu = &device->facts->gpu;
	uint64_t budget = device->core->gpu.info.memory_bytes / MEMORY_SHARE / gpu->dies;
	uint32_t fewest = amd_scratch_fewest_waves(gpu);

	scratch->engine_waves = amd_scratch_most_waves(gpu);
	for (;; scratch->engine_waves = MAX(scratch->engine_waves / 2, fewest)) {
		uint64_t die_bytes = amd_scratch_die_bytes(gpu, scratch);
		bool is_last = scratch->engine_waves <= fewest;
		int err = -ENOMEM;

		if (die_bytes > UINT32_MAX)
			error_format("one die's part would pass 4 GiB");
		else if (die_bytes <= budget || is_last)
			err = amd_memory_alloc(device, AMD_MEMORY_DEVICE, die_bytes * gpu->dies,
					       memory);
		if (err != -ENOMEM || is_last)
			return err;
	}
}

/*
 * The GPU makes the change, between the dispatches that need the old and those that need the new.
 */
static int tell_firmware(struct amd_stream *stream, const struct amd_scratch *scratch)
{
	struct aql_scratch fields = aql_encode_scratch(&stream->device->facts->gpu, scratch);

	return amd_compute_store(stream,
				 amd_control_address(&stream->compute->channel, queue.scratch),
				 &fields, sizeof(fields) / sizeof(uint32_t));
}

int amd_scratch_grow(struct amd_stream *stream, uint32_t wave_bytes)
{
	struct amd_scratch scratch = { .wave_bytes = wave_bytes };
	struct amd_old_scratch *old = malloc(sizeof(*old));
	struct amd_compute *compute = stream->compute;
	struct amd_device *device = stream->device;
	struct amd_memory memory = { 0 };
	int err = old ? 0 : error_no_memory();

	amd_scratch_collect(stream);
	if (!err)
		err = allocate(device, &scratch, &memory);
	scratch.address = memory.address;
	if (!err && amd_uses_aql(device))
		err = tell_firmware(stream, &scratch);
	if (err) {
		amd_memory_free(device, &memory);
		free(old);
		if (err != -ENODEV)
			error_format_prefix("cannot get %u bytes of scratch for each wave",
					    wave_bytes);
		return err;
	}
	*old = (struct amd_old_scratch){
		.next = compute->old_scratch,
		.memory = compute->scratch_memory,
		.wave_bytes = compute->scratch.wave_bytes,
		.free_at = amd_uses_aql(device) ? NOT_YET : stream->timeline->last + 1,
	};
	if (old->memory.bytes)
		compute->old_scratch = old;
	else
		free(old);
	compute->scratch = scratch;
	compute->scratch_memory = memory;
	pm4_encode_scratch(compute->scratch_words, scratch.address,
			   amd_scratch_ring_size(&device->facts->gpu, &scratch));
	return 0;
}

/*
 * AQL firmware keeps a copy of the descriptor until a dispatch needs more than that has; see the
 * notes in ROCr's AqlQueue::AsyncReclaimMainScratch().
 */
void amd_scratch_note_use(struct amd_stream *stream, uint32_t wave_bytes)
{
	for (struct amd_old_scratch *old = stream->compute->old_scratch; old; old = old->next)
		if (old->free_at == NOT_YET && wave_bytes > old->wave_bytes)
			old->free_at = stream->timeline->last + 1;
}

static void free_from(struct amd_device *device, struct amd_old_scratch **link)
{
	while (*link) {
		struct amd_old_scratch *old = *link;

		*link = old->next;
		amd_memory_free(device, &old->memory);
		free(old);
	}
}

/* The newest comes first. */
void amd_scratch_collect(struct amd_stream *stream)
{
	struct amd_old_scratch **link = &stream->compute->old_scratch;
	const struct amd_timeline *timeline = stream->timeline;

	while (*link && ((*link)->free_at > timeline->last ||
			 !amd_tick_is_reached(timeline, (*link)->free_at)))
		link = &(*link)->next;
	free_from(stream->device, link);
}

void amd_scratch_destroy(struct amd_compute *compute)
{
	free_from(compute->channel.device, &compute->old_scratch);
	amd_memory_free(compute->channel.device, &compute->scratch_memory);
}
