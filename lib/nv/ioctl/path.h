/* SPDX-License-Identifier: MIT */
#ifndef RIG_NV_IOCTL_PATH_H
#define RIG_NV_IOCTL_PATH_H

#include "core/path.h"

extern const struct path nv_ioctl_path;

#endif
