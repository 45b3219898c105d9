/* SPDX-License-Identifier: MIT */
/* Debian 12's linux/kfd_ioctl.h includes this name, which only libdrm's folder has there. */
#include <libdrm/drm.h>
