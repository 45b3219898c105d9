// SPDX-License-Identifier: MIT
/* The table of paths. */
#include "amd/kfd/path.h"
#include "amd/pci/path.h"
#include "cuda/path.h"
#include "discover/list.h"
#include "metal/path.h"
#include "nv/ioctl/path.h"
#include "nv/pci/path.h"

static const struct {
	const char *name;
	const struct path *path;
} paths[PATH_COUNT] = {
	[RIG_PATH_METAL] = { "METAL", &metal_path },
	[RIG_PATH_CUDA] = { "CUDA", &cuda_path },
	[RIG_PATH_NV] = { "NV", &nv_ioctl_path },
	[RIG_PATH_AMD] = { "AMD", &amd_kfd_path },
	[RIG_PATH_NV_PCI] = { "NV-PCI", &nv_pci_path },
	[RIG_PATH_AMD_PCI] = { "AMD-PCI", &amd_pci_path },
};

unsigned int rig_path_count(void)
{
	return PATH_COUNT;
}

const char *rig_path_name(enum rig_path path)
{
	return (unsigned int)path < PATH_COUNT ? paths[path].name : NULL;
}

const struct path *path_of(enum rig_path path)
{
	return paths[path].path;
}
