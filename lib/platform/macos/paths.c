// SPDX-License-Identifier: MIT
/* The paths that macOS lacks. They list no GPU, so none is ever opened. */
#include "amd/kfd/path.h"
#include "amd/pci/path.h"
#include "core/error.h"
#include "cuda/path.h"
#include "nv/ioctl/path.h"
#include "nv/pci/path.h"

static int refuse(struct rig_list *list)
{
	(void)list;
	return error_set(-ENOENT, "this path needs Linux");
}

const struct path cuda_path = { .list = refuse };
const struct path nv_ioctl_path = { .list = refuse };
const struct path amd_kfd_path = { .list = refuse };
const struct path nv_pci_path = { .list = refuse };
const struct path amd_pci_path = { .list = refuse };
