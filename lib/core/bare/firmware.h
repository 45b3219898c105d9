/* SPDX-License-Identifier: MIT */
/* Finds the distribution's firmware files, plain or compressed. */
#ifndef RIG_CORE_BARE_FIRMWARE_H
#define RIG_CORE_BARE_FIRMWARE_H

#include <stddef.h>
#include <stdint.h>

#define FIRMWARE_BYTES_MAX ((size_t)256 << 20)

struct firmware {
	uint8_t *data;
	size_t bytes;
	char *path; /* where it was found, for messages */
};

/*
 * Reads @name, such as "amdgpu/smu_13_0_0.bin", or else that with .zst or .xz. It looks in @folders
 * (NULL, or NULL-terminated), in those of $RIG_FIRMWARE_PATH, and then where Linux does.
 * Returns -ENOENT, naming the places and @package (Debian's name for it), or -ENOEXEC if the first
 * file found is empty or does not decompress.
 */
int firmware_load(const char *const *folders, const char *name, const char *package,
		  struct firmware *firmware);

/* Zeroes it, and takes a zeroed one. */
void firmware_free(struct firmware *firmware);

#endif
