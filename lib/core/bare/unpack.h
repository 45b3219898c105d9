/* SPDX-License-Identifier: MIT */
/* Decompresses a whole untrusted file, whose size is not known beforehand. */
#ifndef RIG_CORE_BARE_UNPACK_H
#define RIG_CORE_BARE_UNPACK_H

#include <stddef.h>

/* *@data is for free(). Returns -ENOEXEC if the file is corrupt or cut, or -EFBIG past @limit. */
typedef int unpack_fn(const void *stored, size_t stored_bytes, size_t limit, void **data,
		      size_t *bytes);

unpack_fn unpack_zstd, unpack_xz;

#endif
