/* SPDX-License-Identifier: MIT */
#ifndef RIG_METAL_PATH_H
#define RIG_METAL_PATH_H

#include "core/path.h"

extern const struct path metal_path;

#endif
