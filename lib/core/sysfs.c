// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/error.h"
#include "core/sysfs.h"

#define NUMBER_TEXT_MAX 64

const struct machine this_machine = { .root = "" };

static int failed(const char *path, int number)
{
	return error_set(number > 0 ? -number : -EIO, "cannot read %s: %s", path, strerror(number));
}

__attribute__((format(printf, 3, 0))) static int locate(const struct machine *machine,
							char path[PATH_MAX], const char *format,
							va_list args)
{
	size_t length = snprintf(path, PATH_MAX, "%s", machine->root);

	if (length < PATH_MAX)
		length += vsnprintf(path + length, PATH_MAX - length, format, args);
	return length < PATH_MAX ? 0 : failed(machine->root, ENAMETOOLONG);
}

#define LOCATE(machine, path, format)                          \
	({                                                     \
		va_list args;                                  \
		int located;                                   \
                                                               \
		va_start(args, format);                        \
		located = locate(machine, path, format, args); \
		va_end(args);                                  \
		located;                                       \
	})

static void report(const struct machine *machine, enum sysfs_sight sight, const char *path,
		   const void *data, size_t bytes)
{
	if (machine->saw)
		machine->saw(machine, sight, path + strlen(machine->root), data, bytes);
}

static int read_start(const char *path, char *text, size_t *room)
{
	/* Without O_NONBLOCK, a pipe in a recorded machine would wait for a writer. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), number = 0;
	size_t have = 0, size = *room;

	if (fd < 0)
		return failed(path, errno);
	while (have < size && !number) {
		ssize_t got = read(fd, text + have, size - have);

		if (!got)
			break;
		if (got > 0)
			have += got;
		else if (errno != EINTR)
			number = errno;
	}
	close(fd);
	*room = have;
	return number ? failed(path, number) : 0;
}

static int read_text(const struct machine *machine, const char *path, char *text, size_t size)
{
	size_t have = size;
	int err = read_start(path, text, &have);

	if (err)
		return err;
	if (have >= size)
		return error_set(-EFBIG, "%s is longer than %zu bytes", path, size - 1);
	report(machine, SYSFS_TEXT, path, text, have);
	if (have && text[have - 1] == '\n')
		have--;
	text[have] = '\0';
	return 0;
}

int sysfs_read(const struct machine *machine, char *text, size_t size, const char *format, ...)
{
	char path[PATH_MAX];

	return LOCATE(machine, path, format) ?: read_text(machine, path, text, size);
}

int sysfs_read_bytes(const struct machine *machine, void *data, size_t *size, const char *format,
		     ...)
{
	char path[PATH_MAX];
	int err = LOCATE(machine, path, format) ?: read_start(path, data, size);

	if (!err)
		report(machine, SYSFS_BYTES, path, data, *size);
	return err;
}

int sysfs_read_number(const struct machine *machine, uint64_t *number, const char *format, ...)
{
	char path[PATH_MAX], text[NUMBER_TEXT_MAX] = "", *end;
	int err = LOCATE(machine, path, format) ?: read_text(machine, path, text, sizeof(text));
	uint64_t value;

	if (err)
		return err;
	errno = 0;
	value = strtoull(text, &end, strncmp(text, "0x", 2) ? 10 : 16);
	if (errno || !isdigit((unsigned char)text[0]) || end[strspn(end, " \t\r\n")])
		return error_set(-EBADMSG, "%s does not hold a number", path);
	*number = value;
	return 0;
}

int sysfs_read_link(const struct machine *machine, char *name, size_t size, const char *format, ...)
{
	char path[PATH_MAX], target[PATH_MAX], *slash;
	int err = LOCATE(machine, path, format);
	ssize_t length;

	if (err)
		return err;
	length = readlink(path, target, sizeof(target) - 1);
	if (length < 0)
		return failed(path, errno);
	target[length] = '\0';
	slash = strrchr(target, '/');
	if ((size_t)snprintf(name, size, "%s", slash ? slash + 1 : target) >= size)
		return failed(path, ENAMETOOLONG);
	report(machine, SYSFS_LINK, path, name, strlen(name));
	return 0;
}

bool sysfs_exists(const struct machine *machine, const char *format, ...)
{
	char path[PATH_MAX];
	int err = LOCATE(machine, path, format);

	if (err || access(path, F_OK))
		return false;
	report(machine, SYSFS_ENTRY, path, NULL, 0);
	return true;
}

struct names {
	size_t count;
	char *names[SYSFS_ENTRIES_MAX];
};

static int compare_names(const void *a, const void *b)
{
	const char *first = *(char *const *)a, *second = *(char *const *)b;

	return (int)strlen(first) - (int)strlen(second) ?: strcmp(first, second);
}

static int read_names(const char *path, struct names *found)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	int err = 0;

	if (!folder)
		return failed(path, errno);
	while (!err && (entry = readdir(folder))) {
		if (entry->d_name[0] == '.')
			continue;
		if (found->count == SYSFS_ENTRIES_MAX) {
			err = error_set(-ENOSPC, "%s has more than %d entries", path,
					SYSFS_ENTRIES_MAX);
			break;
		}
		found->names[found->count] = strdup(entry->d_name);
		if (found->names[found->count])
			found->count++;
		else
			err = error_no_memory();
	}
	closedir(folder);
	qsort((void *)found->names, found->count, sizeof(found->names[0]), compare_names);
	return err;
}

static void report_names(const struct machine *machine, const char *path, const struct names *found)
{
	char entry[PATH_MAX];

	report(machine, SYSFS_ENTRY, path, NULL, 0);
	for (size_t i = 0; i < found->count; i++)
		if (snprintf(entry, sizeof(entry), "%s/%s", path, found->names[i]) < PATH_MAX)
			report(machine, SYSFS_ENTRY, entry, NULL, 0);
}

int sysfs_visit(const struct machine *machine, int (*visit)(const char *name, void *context),
		void *context, const char *format, ...)
{
	struct names *found = malloc(sizeof(*found));
	char path[PATH_MAX];
	int err;

	if (!found)
		return error_no_memory();
	found->count = 0;
	err = LOCATE(machine, path, format) ?: read_names(path, found);
	if (!err && machine->saw)
		report_names(machine, path, found);
	for (size_t i = 0; i < found->count; i++) {
		if (!err)
			err = visit(found->names[i], context);
		free(found->names[i]);
	}
	free(found);
	return err;
}
