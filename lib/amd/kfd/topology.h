/* SPDX-License-Identifier: MIT */
/* KFD's description of the machine, as Linux's amdkfd/kfd_topology.c prints it. */
#ifndef RIG_AMD_KFD_TOPOLOGY_H
#define RIG_AMD_KFD_TOPOLOGY_H

#include <rig/amd_abi.h>

#include "core/path.h"
#include "core/sysfs.h"

#define KFD_NODES     "/sys/class/kfd/kfd/topology/nodes"
#define KFD_NODES_MAX 1024

/* A CPU, a GPU, or a partition of one. The names are the kernel's, and what it omits is 0. */
struct kfd_node {
	uint64_t simd_count, simd_per_cu, max_waves_per_simd, max_slots_scratch_cu, lds_size_in_kb;
	uint64_t num_xcc, array_count, simd_arrays_per_engine, cu_per_simd_array;
	uint64_t gfx_target_version, capability, cwsr_size, ctl_stack_size;
	uint64_t vendor_id, device_id, domain, location_id, unique_id, drm_render_minor;

	uint32_t number;
	uint32_t partition;
	char bus[24];
	uint64_t vram_bytes;
	bool is_vram_visible;
};

/* -EBADMSG if a line is not a name and a number, or the number is too wide. */
int kfd_node_parse(const char *properties, struct kfd_node *node);

/* A device cgroup gives -EPERM for the GPUs that it denies. */
int kfd_node_read(const struct machine *machine, uint32_t number, struct kfd_node *node);

struct rig_amd_version kfd_node_target(const struct kfd_node *node);

/* Sets the bit of each node whose GPU can map the VRAM of @node. */
int kfd_node_read_peers(const struct kfd_node *node, uint64_t peers[KFD_NODES_MAX / 64]);

int kfd_list(struct rig_list *list);

#endif
