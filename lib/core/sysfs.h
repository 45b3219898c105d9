/* SPDX-License-Identifier: MIT */
/*
 * The small files of /sys and /proc, of this machine or of a recorded one. A listing reads all of
 * its files through these, so that it can be captured and replayed. Paths are absolute, and are
 * printf formats. A failure is a negative errno, with a message that names the file.
 */
#ifndef RIG_CORE_SYSFS_H
#define RIG_CORE_SYSFS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SYSFS_ENTRIES_MAX 4096
#define SYSFS_PCI	  "/sys/bus/pci/devices"

enum sysfs_sight {
	SYSFS_TEXT,
	SYSFS_BYTES,
	SYSFS_LINK,  /* the data is the last part of its target */
	SYSFS_ENTRY, /* no more than that it exists */
};

struct machine {
	const char *root; /* "" for this machine */
	/* Optional. Is told of all that is read, by its path within the root. */
	void (*saw)(const struct machine *machine, enum sysfs_sight sight, const char *path,
		    const void *data, size_t bytes);
};

extern const struct machine this_machine;

/* Whether a listing may also ask drivers, through device nodes and vendor libraries. */
static inline bool machine_is_live(const struct machine *machine)
{
	return !machine->root[0];
}

#define SYSFS_PATH(at) __attribute__((format(printf, at, (at) + 1)))

/* Gives the text without its final newline. -EFBIG if that does not fit. */
int sysfs_read(const struct machine *machine, char *text, size_t size, const char *path, ...)
	SYSFS_PATH(4);

/* Gives the start of a file, and sets *@size to the bytes read. */
int sysfs_read_bytes(const struct machine *machine, void *data, size_t *size, const char *path, ...)
	SYSFS_PATH(4);

/* The file is one number: decimal, or hexadecimal after 0x. -EBADMSG if not. */
int sysfs_read_number(const struct machine *machine, uint64_t *number, const char *path, ...)
	SYSFS_PATH(3);

/* The last part of a link's target. */
int sysfs_read_link(const struct machine *machine, char *name, size_t size, const char *path, ...)
	SYSFS_PATH(4);

bool sysfs_exists(const struct machine *machine, const char *path, ...) SYSFS_PATH(2);

/*
 * Calls @visit for each entry of a folder but the hidden ones, until a call returns nonzero, and
 * returns that. Shorter names come first, so numbers are in numerical order.
 */
int sysfs_visit(const struct machine *machine, int (*visit)(const char *name, void *context),
		void *context, const char *path, ...) SYSFS_PATH(4);

#endif
