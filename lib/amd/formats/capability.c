// SPDX-License-Identifier: MIT
/* Arithmetic on what a device declares. */
#include "amd/formats/gpu.h"
#include "amd/formats/processor.h"
#include "amd/formats/resources.h"
#include "core/error.h"
#include "core/sized.h"
#include "core/util.h"

int rig_amd_scratch_bytes(const struct rig_amd_gpu *gpu, uint32_t lane_bytes, uint32_t *die_bytes)
{
	struct rig_amd_gpu ours;
	uint64_t bytes;
	int err = amd_gpu_read(&ours, gpu);

	if (err)
		return err;
	if (!die_bytes)
		return error_set(-EINVAL, "the place for the size is NULL");
	if (lane_bytes > amd_max_scratch_per_lane(ours.target))
		return error_set(-ERANGE, "%u bytes of scratch a lane; this GPU allows %u",
				 lane_bytes, amd_max_scratch_per_lane(ours.target));
	bytes = amd_scratch_wave_bytes(ours.target, lane_bytes, AMD_MAX_LANES);
	bytes *= ours.scratch_waves_per_cu * ours.cus_per_die;
	if (bytes > UINT32_MAX)
		return error_set(
			-ERANGE,
			"%u bytes of scratch a lane need %llu a die; the limit is under 4 GiB",
			lane_bytes, (unsigned long long)bytes);
	*die_bytes = bytes;
	return 0;
}

struct slot {
	struct rig_amd_trace_buffers buffers;
	struct rig_amd_trace_setup setup;
	uint64_t first; /* the number of its first window and end word */
};

static int read_slot(struct slot *slot, const struct rig_amd_capability *theirs,
		     const struct rig_amd_trace_buffers *their_buffers, uint32_t index)
{
	struct rig_amd_trace_buffers *buffers = &slot->buffers;
	struct rig_amd_capability capability;
	struct rig_amd_gpu gpu;
	int err;

	if (!theirs || !their_buffers)
		return error_set(-EINVAL, "the capability or its trace buffers is NULL");
	err = sized_read(&capability, sizeof(capability), theirs, "rig_amd_capability");
	if (!err)
		err = sized_read(buffers, sizeof(*buffers), their_buffers, "rig_amd_trace_buffers");
	if (!err)
		err = amd_gpu_read(&gpu, capability.gpu);
	if (err)
		return err;
	if (buffers->engines != amd_gpu_engines(&gpu))
		return error_set(-EINVAL,
				 "the trace buffers are for %u engines, and the GPU has %u",
				 buffers->engines, amd_gpu_engines(&gpu));
	if (index >= buffers->slots)
		return error_set(-EINVAL, "there is no trace slot %u; the count is %u", index,
				 buffers->slots);
	slot->first = (uint64_t)index * buffers->engines;
	slot->setup = (struct rig_amd_trace_setup){
		.size = sizeof(slot->setup),
		.gpu = capability.gpu,
		.wgp_masks = capability.wgp_masks,
		.wgp_mask_count = capability.wgp_mask_count,
		.address = buffers->address + slot->first * buffers->window_bytes,
		.window_bytes = buffers->window_bytes,
		.end_address = buffers->end_address + slot->first * sizeof(*buffers->host_ends),
	};
	return 0;
}

int rig_amd_trace_slot_setup(const struct rig_amd_capability *capability,
			     const struct rig_amd_trace_buffers *buffers, uint32_t slot,
			     struct rig_amd_trace_setup *setup)
{
	struct slot ours;
	int err = read_slot(&ours, capability, buffers, slot);

	return err ?: sized_write(setup, &ours.setup, sizeof(ours.setup), "rig_amd_trace_setup");
}

int rig_amd_trace_slot_data(const struct rig_amd_capability *capability,
			    const struct rig_amd_trace_buffers *buffers, uint32_t slot,
			    uint32_t engine, const void **data, size_t *bytes)
{
	struct slot ours;
	uint64_t length;
	int err = read_slot(&ours, capability, buffers, slot);

	if (err)
		return err;
	if (!data || !bytes || !ours.buffers.host || !ours.buffers.host_ends)
		return error_set(-EINVAL, "the place for the data or a host address is NULL");
	if (engine >= ours.buffers.engines)
		return error_set(-EINVAL, "there is no engine %u; the count is %u", engine,
				 ours.buffers.engines);
	err = rig_amd_trace_length(&ours.setup, engine, ours.buffers.host_ends[ours.first + engine],
				   &length);
	if (err)
		return err;
	*data = (const char *)ours.buffers.host + (ours.first + engine) * ours.buffers.window_bytes;
	*bytes = length;
	return 0;
}
