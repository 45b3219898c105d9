/* SPDX-License-Identifier: MIT */
#ifndef RIG_NV_FORMATS_PTX_H
#define RIG_NV_FORMATS_PTX_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the first word that is not in a comment is ".version". */
bool ptx_starts(const char *text, size_t size);

/* The length without the NULs at the end. */
size_t ptx_length(const char *text, size_t size);

/* Whether it is for an "a" or an "f" target. */
bool ptx_is_specific(const char *text, size_t size);

#endif
