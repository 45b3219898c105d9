/* SPDX-License-Identifier: MIT */
#ifndef RIG_AMD_KFD_PATH_H
#define RIG_AMD_KFD_PATH_H

#include "core/path.h"

extern const struct path amd_kfd_path;

#endif
