// SPDX-License-Identifier: MIT
/* The C library's functions that take a path. Its own calls of them do not come here. */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "preload/internal.h"

/* For programs built with _FORTIFY_SOURCE, or against a C library older than 2.33. */
int __open_2(const char *path, int flags);
int __openat_2(int folder, const char *path, int flags);
int __xstat(int version, const char *path, struct stat *status);
int __lxstat(int version, const char *path, struct stat *status);
int __fxstat(int version, int descriptor, struct stat *status);
int __fxstatat(int version, int folder, const char *path, struct stat *status, int flags);
char *__realpath_chk(const char *path, char *resolved, size_t size);
ssize_t __readlink_chk(const char *path, char *target, size_t size, size_t room);

static int open_path(int folder, const char *path, int flags, mode_t mode)
{
	struct located found;
	struct node node;

	tree_locate(folder, path, &found);
	if (found.mode == MODE_NODE && !(flags & (O_PATH | O_DIRECTORY)))
		return tree_read_node(found.path, &node) ? file_open_node(&node, flags) : -1;
	if (found.mode == MODE_UNREADABLE)
		return file_open_unreadable(found.path, flags);
	return NEXT(openat)(folder, found.path, flags, mode);
}

#define MODE_AFTER(flags)                                                    \
	({                                                                   \
		va_list arguments;                                           \
		mode_t given = 0;                                            \
		va_start(arguments, flags);                                  \
		if ((flags) & O_CREAT || ((flags) & O_TMPFILE) == O_TMPFILE) \
			given = va_arg(arguments, mode_t);                   \
		va_end(arguments);                                           \
		given;                                                       \
	})

int open(const char *path, int flags, ...)
{
	return open_path(AT_FDCWD, path, flags, MODE_AFTER(flags));
}
ALIAS(open64, open);

int openat(int folder, const char *path, int flags, ...)
{
	return open_path(folder, path, flags, MODE_AFTER(flags));
}
ALIAS(openat64, openat);

int __open_2(const char *path, int flags)
{
	return open_path(AT_FDCWD, path, flags, 0);
}
ALIAS(__open64_2, __open_2);

int __openat_2(int folder, const char *path, int flags)
{
	return open_path(folder, path, flags, 0);
}
ALIAS(__openat64_2, __openat_2);

static ssize_t refuse_read(void *cookie, char *data, size_t size)
{
	(void)cookie, (void)data, (void)size;
	return set_errno(-EPERM);
}

FILE *fopen(const char *path, const char *mode)
{
	struct located found;

	tree_locate(AT_FDCWD, path, &found);
	if (found.mode == MODE_UNREADABLE)
		return fopencookie(NULL, mode, (cookie_io_functions_t){ .read = refuse_read });
	return NEXT(fopen)(found.path, mode);
}
ALIAS(fopen64, fopen);

DIR *opendir(const char *path)
{
	struct located found;

	return NEXT(opendir)(tree_locate(AT_FDCWD, path, &found));
}

int scandir(const char *path, struct dirent ***entries, int (*wanted)(const struct dirent *),
	    int (*compare)(const struct dirent **, const struct dirent **))
{
	struct located found;

	return NEXT(scandir)(tree_locate(AT_FDCWD, path, &found), entries, wanted, compare);
}
ALIAS(scandir64, scandir);

int chdir(const char *path)
{
	struct located found;

	return NEXT(chdir)(tree_locate(AT_FDCWD, path, &found));
}

static bool find_node(int folder, const char *path, struct located *found, struct node *node)
{
	tree_locate(folder, path, found);
	if (path && !path[0])
		return file_node(folder, node);
	return found->mode == MODE_NODE && tree_read_node(found->path, node);
}

static void describe_node(const struct node *node, struct stat *status)
{
	status->st_mode = S_IFCHR | node->mode;
	status->st_rdev = makedev(node->major, node->minor);
	status->st_uid = 0;
	status->st_gid = node->group;
	status->st_size = 0;
}

int fstatat(int folder, const char *path, struct stat *status, int flags)
{
	struct located found;
	struct node node;
	bool is_node = find_node(folder, path, &found, &node);
	int result = NEXT(fstatat)(folder, found.path, status, flags);

	if (!result && is_node)
		describe_node(&node, status);
	return result;
}
ALIAS(fstatat64, fstatat);

int statx(int folder, const char *path, int flags, unsigned int mask, struct statx *status)
{
	struct located found;
	struct node node;
	bool is_node = find_node(folder, path, &found, &node);
	int result = NEXT(statx)(folder, found.path, flags, mask, status);

	if (!result && is_node) {
		status->stx_mode = S_IFCHR | node.mode;
		status->stx_rdev_major = node.major;
		status->stx_rdev_minor = node.minor;
		status->stx_uid = 0;
		status->stx_gid = node.group;
		status->stx_size = 0;
	}
	return result;
}

int stat(const char *path, struct stat *status)
{
	return fstatat(AT_FDCWD, path, status, 0);
}
ALIAS(stat64, stat);

int lstat(const char *path, struct stat *status)
{
	return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
ALIAS(lstat64, lstat);

int fstat(int descriptor, struct stat *status)
{
	return descriptor < 0 ? set_errno(-EBADF) : fstatat(descriptor, "", status, AT_EMPTY_PATH);
}
ALIAS(fstat64, fstat);

int __xstat(int version, const char *path, struct stat *status)
{
	(void)version;
	return stat(path, status);
}
ALIAS(__xstat64, __xstat);

int __lxstat(int version, const char *path, struct stat *status)
{
	(void)version;
	return lstat(path, status);
}
ALIAS(__lxstat64, __lxstat);

int __fxstat(int version, int descriptor, struct stat *status)
{
	(void)version;
	return fstat(descriptor, status);
}
ALIAS(__fxstat64, __fxstat);

int __fxstatat(int version, int folder, const char *path, struct stat *status, int flags)
{
	(void)version;
	return fstatat(folder, path, status, flags);
}
ALIAS(__fxstatat64, __fxstatat);

/* Whoever runs the tests counts as neither a node's owner nor in its group. */
static int node_access(const struct node *node, int mode)
{
	return set_errno(mode & ~node->mode & S_IRWXO ? -EACCES : 0);
}

int faccessat(int folder, const char *path, int mode, int flags)
{
	struct located found;
	struct node node;

	if (find_node(folder, path, &found, &node))
		return node_access(&node, mode);
	return NEXT(faccessat)(folder, found.path, mode, flags);
}

int access(const char *path, int mode)
{
	struct located found;
	struct node node;

	if (find_node(AT_FDCWD, path, &found, &node))
		return node_access(&node, mode);
	return NEXT(access)(found.path, mode);
}

int euidaccess(const char *path, int mode)
{
	return faccessat(AT_FDCWD, path, mode, AT_EACCESS);
}
ALIAS(eaccess, euidaccess);

ssize_t readlinkat(int folder, const char *path, char *target, size_t size)
{
	struct located found;

	return NEXT(readlinkat)(folder, tree_locate(folder, path, &found), target, size);
}

ssize_t readlink(const char *path, char *target, size_t size)
{
	struct located found;

	return NEXT(readlink)(tree_locate(AT_FDCWD, path, &found), target, size);
}

ssize_t __readlink_chk(const char *path, char *target, size_t size, size_t room)
{
	struct located found;

	return NEXT(__readlink_chk)(tree_locate(AT_FDCWD, path, &found), target, size, room);
}

ssize_t getxattr(const char *path, const char *name, void *value, size_t size)
{
	struct located found;

	return NEXT(getxattr)(tree_locate(AT_FDCWD, path, &found), name, value, size);
}

ssize_t lgetxattr(const char *path, const char *name, void *value, size_t size)
{
	struct located found;

	return NEXT(lgetxattr)(tree_locate(AT_FDCWD, path, &found), name, value, size);
}

ssize_t llistxattr(const char *path, char *names, size_t size)
{
	struct located found;

	return NEXT(llistxattr)(tree_locate(AT_FDCWD, path, &found), names, size);
}

char *realpath(const char *path, char *resolved)
{
	struct located found;

	resolved = NEXT(realpath)(tree_locate(AT_FDCWD, path, &found), resolved);
	if (resolved && found.path != path)
		tree_strip(resolved);
	return resolved;
}

char *__realpath_chk(const char *path, char *resolved, size_t size)
{
	if (size < PATH_MAX)
		abort();
	return realpath(path, resolved);
}
