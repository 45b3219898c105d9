/* SPDX-License-Identifier: MIT */
#ifndef RIG_NV_FORMATS_VERSION_LINE_H
#define RIG_NV_FORMATS_VERSION_LINE_H

#include <stdbool.h>
#include <stddef.h>

#define NV_VERSION_FILE "/proc/driver/nvidia/version"

/* Finds the driver's version in the @text of that file. Leaves @version alone if there is none. */
bool nv_version_line_parse(const char *text, char *version, size_t size);

#endif
