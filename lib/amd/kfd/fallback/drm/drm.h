/* SPDX-License-Identifier: MIT */
/* <linux/kfd_ioctl.h> includes this, which some distributions ship only as libdrm's copy. */
#include <libdrm/drm.h>
