/* SPDX-License-Identifier: MIT */
#ifndef RIG_CORE_FILE_H
#define RIG_CORE_FILE_H

#include <stddef.h>

/*
 * Reads a regular file of at most @limit bytes into memory that the caller frees, and that has room
 * for one byte more.
 */
int file_read(const char *path, size_t limit, void **data, size_t *bytes);

/* NULL if the variable is unset or empty, or if the program is set-id. */
const char *environment_setting(const char *name);

#endif
