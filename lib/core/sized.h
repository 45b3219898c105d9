/* SPDX-License-Identifier: MIT */
/*
 * Public structs start with `size_t size`, which the caller sets to the struct's size as it was
 * compiled, and grow only at the end. These move one across the library's boundary.
 */
#ifndef RIG_CORE_SIZED_H
#define RIG_CORE_SIZED_H

#include <stddef.h>

/*
 * Copies the caller's struct into @ours. An older caller's missing tail becomes zeros, and a
 * newer caller's nonzero tail is -E2BIG. A NULL @theirs gives all zeros.
 */
int sized_read(void *ours, size_t our_size, const void *theirs, const char *what);

/*
 * Fills the caller's struct from @ours, and sets its size to what was filled. The rest is zeroed.
 */
int sized_write(void *theirs, const void *ours, size_t our_size, const char *what);

#endif
