/* SPDX-License-Identifier: MIT */
/* The steps of a launch, which a graph takes once for many replays. */
#ifndef RIG_AMD_ENGINE_LAUNCH_H
#define RIG_AMD_ENGINE_LAUNCH_H

#include "amd/engine/program.h"
#include "amd/engine/queue.h"

/* Refuses what this hardware cannot do, and readies the compute ring and its scratch. */
int amd_launch_prepare(struct rig_queue *queue, const struct amd_entry *entry,
		       const struct rig_launch_config *launch);

/* What the GPU reads of a launch: room for a packet, if PM4 must give one, and the arguments. */
static inline uint32_t amd_launch_bytes(const struct rig_kernel *kernel)
{
	return align_up(sizeof(struct aql_dispatch) + kernel->arg_bytes, AMD_ARENA_ALIGNMENT);
}

/* The words of a kernel's dispatch, in the device's format. */
static inline uint32_t amd_launch_words(const struct amd_device *device,
					const struct amd_entry *entry)
{
	return amd_uses_aql(device) ? AQL_PACKET_WORDS : entry->pm4.count;
}

/* Writes those bytes at @host, which the GPU sees at @address, and those words at @words. */
int amd_launch_build(struct amd_compute *compute, const struct rig_kernel *kernel,
		     const struct rig_launch_config *launch, void *host, uint64_t address,
		     uint32_t *words);

#endif
