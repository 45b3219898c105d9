/* SPDX-License-Identifier: MIT */
/*
 * Addresses that nothing else in the process has. A buffer that takes its GPU address from here
 * can have that same address on the host and on every other GPU.
 */
#ifndef RIG_CORE_RESERVE_H
#define RIG_CORE_RESERVE_H

#include <stddef.h>

/* @bytes is a whole number of pages, and @alignment a power of two. Nothing is mapped there. */
int reserve_addresses(size_t bytes, size_t alignment, void **start);

/* Takes away what was mapped over reserved addresses, and keeps them reserved. */
void reserve_again(void *start, size_t bytes);

/* Also unmaps whatever is there. Takes NULL. */
void reserve_release(void *start, size_t bytes);

#endif
