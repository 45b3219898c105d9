// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "core/file.h"

static int read_failed(const char *path, int number)
{
	return error_set(number > 0 ? -number : -EIO, "cannot read %s: %s", path, strerror(number));
}

static int read_open_file(int fd, const char *path, size_t limit, void **data, size_t *bytes)
{
	struct stat status;
	size_t have = 0;
	char *contents;

	if (fstat(fd, &status))
		return read_failed(path, errno);
	if (S_ISDIR(status.st_mode))
		return read_failed(path, EISDIR);
	if (!S_ISREG(status.st_mode))
		return error_set(-EINVAL, "cannot read %s: it is not a regular file", path);
	if ((size_t)status.st_size > limit)
		return error_set(-EFBIG, "cannot read %s: it is larger than %zu bytes", path,
				 limit);

	contents = malloc(status.st_size + 1);
	if (!contents)
		return error_no_memory();
	while (have < (size_t)status.st_size) {
		ssize_t got = read(fd, contents + have, status.st_size - have);
		int number = errno;

		if (got == 0)
			break;
		if (got > 0) {
			have += got;
		} else if (number != EINTR) {
			free(contents);
			return read_failed(path, number);
		}
	}
	*data = contents;
	*bytes = have;
	return 0;
}

int file_read(const char *path, size_t limit, void **data, size_t *bytes)
{
	/* Without O_NONBLOCK, opening a pipe would wait for a writer. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	int err;

	if (fd < 0)
		return read_failed(path, errno);
	err = read_open_file(fd, path, limit, data, bytes);
	close(fd);
	return err;
}

const char *environment_setting(const char *name)
{
#ifdef __APPLE__
	const char *value = issetugid() ? NULL : getenv(name);
#else
	const char *value = secure_getenv(name);
#endif

	return value && value[0] ? value : NULL;
}
