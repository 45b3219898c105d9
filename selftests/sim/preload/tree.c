// SPDX-License-Identifier: MIT
/* The added files, which are kept under $RIG_SIM_ROOT: making them, and finding them. */
#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "preload/internal.h"

/* It lists the replaced folders, and is written last. */
#define INDEX "/replaced"

static const char *root;
static size_t root_length;
static char replaced[8192]; /* a path on each line */

const char *preload_path(const char *format, ...)
{
	static __thread char paths[4][512];
	static __thread unsigned int turn;
	char *path = paths[turn++ % ARRAY_SIZE(paths)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path, sizeof(paths[0]), format, arguments);
	va_end(arguments);
	return path;
}

static void must(bool worked, const char *path)
{
	if (worked)
		return;
	preload_complain("sim", "cannot make %s: %s", path, strerror(errno));
	abort();
}

static void make_parents(char *kept)
{
	char *slash = strrchr(kept, '/');

	*slash = 0;
	if (access(kept, F_OK)) {
		make_parents(kept);
		must(!mkdir(kept, 0755), kept);
	}
	*slash = '/';
}

static const char *keep(const char *path, char kept[PATH_MAX])
{
	snprintf(kept, PATH_MAX, "%s%s", root, path);
	make_parents(kept);
	return kept;
}

static void write_file(const char *path, mode_t mode, const void *data, size_t size)
{
	char kept[PATH_MAX];
	int file;

	unlink(keep(path, kept));
	file = open(kept, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
	must(file >= 0 && write(file, data, size) == (ssize_t)size && !fchmod(file, mode & 07777),
	     kept);
	close(file);
}

void preload_write_bytes(const char *path, const void *data, size_t size)
{
	write_file(path, 0444, data, size);
}

void preload_write(const char *path, const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	must(length >= 0, path);
	preload_write_bytes(path, text, length);
	free(text);
}

void preload_unreadable(const char *path)
{
	write_file(path, MODE_UNREADABLE, "", 0);
}

void preload_node(const char *path, const struct preload_driver *driver, unsigned int major,
		  unsigned int minor, mode_t mode, gid_t group)
{
	struct node node = { 0, major, minor, mode, group };

	while (__start_preload_drivers[node.driver] != driver)
		node.driver++;
	write_file(path, MODE_NODE, &node, sizeof(node));
}

bool tree_read_node(const char *path, struct node *node)
{
	int file = INSIDE(open(path, O_RDONLY | O_CLOEXEC));
	ssize_t size;

	if (file < 0)
		return false;
	size = INSIDE(read(file, node, sizeof(*node)));
	INSIDE(close(file));
	return size == sizeof(*node);
}

void preload_link(const char *path, const char *target)
{
	char kept[PATH_MAX];

	unlink(keep(path, kept));
	must(!symlink(target, kept), kept);
}

void preload_folder(const char *path)
{
	char kept[PATH_MAX];

	must(!mkdir(keep(path, kept), 0755) || errno == EEXIST, kept);
}

void preload_replace(const char *path)
{
	size_t used = strlen(replaced);

	errno = ENOSPC;
	must(used + strlen(path) + 1 < sizeof(replaced), path);
	sprintf(replaced + used, "%s\n", path);
	preload_folder(path);
}

/* A link whose target is its own path stands for the machine's file. */
void preload_list(const char *path)
{
	DIR *folder = opendir(path);
	char kept[PATH_MAX];

	preload_folder(path);
	must(!chmod(keep(path, kept), MODE_LISTED & 07777), kept);
	if (!folder)
		return;
	for (struct dirent *entry; (entry = readdir(folder));) {
		char own[PATH_MAX];

		snprintf(own, sizeof(own), "%s/%s", path, entry->d_name);
		if (entry->d_name[0] != '.')
			must(!symlink(own, keep(own, kept)) || errno == EEXIST, kept);
	}
	closedir(folder);
}

/* The first process is alone: scripts/sim starts the command through it. */
void tree_open(void)
{
	int index;

	root = preload_text("RIG_SIM_ROOT");
	if (!root)
		return;
	root_length = strlen(root);
	index = open(preload_path("%s" INDEX, root), O_RDONLY | O_CLOEXEC);
	if (index >= 0) {
		must(read(index, replaced, sizeof(replaced) - 1) >= 0, INDEX);
		close(index);
		return;
	}
	/* The process has outlived its scripts/sim, or is another user's. */
	if (access(root, W_OK)) {
		root = NULL;
		return;
	}
	for_each_driver(at)
		if ((*at)->present)
			(*at)->present();
	preload_write(INDEX, "%s", replaced);
}

static bool is_within(const char *path, const char *folder, size_t length)
{
	return !strncmp(path, folder, length) && (!path[length] || path[length] == '/');
}

static bool is_replaced(const char *path)
{
	for (const char *line = replaced; *line; line += strcspn(line, "\n") + 1)
		if (is_within(path, line, strcspn(line, "\n")))
			return true;
	return false;
}

void tree_strip(char *path)
{
	if (root && is_within(path, root, root_length) && path[root_length])
		memmove(path, path + root_length, strlen(path + root_length) + 1);
}

/* Writes the absolute path, without doubled slashes and "/./". */
static bool make_absolute(int folder, const char *path, char *out, size_t size)
{
	ssize_t used = 0;

	if (path[0] != '/') {
		char link[32];

		if (folder == AT_FDCWD || !path[0])
			return false;
		snprintf(link, sizeof(link), "/proc/self/fd/%d", folder);
		used = readlink(link, out, size - 2);
		if (used <= 0)
			return false;
		out[used] = 0;
		tree_strip(out);
		used = strlen(out);
		if (out[used - 1] != '/')
			out[used++] = '/';
	}
	for (; *path && (size_t)used < size - 1; path++) {
		bool after_slash = used && out[used - 1] == '/';

		if (!after_slash || (*path != '/' && (*path != '.' || path[1] != '/')))
			out[used++] = *path;
	}
	out[used] = 0;
	return !*path;
}

static bool stands_for_the_machines(const char *kept, const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlink(kept, target, sizeof(target));

	return length == (ssize_t)strlen(path) && !memcmp(target, path, length);
}

static bool find_added(int folder, const char *given, struct located *found)
{
	char *path = found->buffer + root_length;
	struct stat status;

	if (!make_absolute(folder, given, path, sizeof(found->buffer) - root_length) ||
	    !(is_within(path, "/dev", 4) || is_within(path, "/sys", 4) ||
	      is_within(path, "/proc", 5)))
		return false;
	memcpy(found->buffer, root, root_length);
	if (lstat(found->buffer, &status))
		return is_replaced(path);
	if (S_ISLNK(status.st_mode) && stands_for_the_machines(found->buffer, path))
		return false;
	if (S_ISDIR(status.st_mode) && status.st_mode != MODE_LISTED && !is_replaced(path) &&
	    !access(path, F_OK))
		return false;
	found->mode = status.st_mode;
	return true;
}

const char *tree_locate(int folder, const char *path, struct located *found)
{
	int error = errno;

	found->path = path;
	found->mode = 0;
	if (inside || !path)
		return path;
	start();
	inside++;
	if (root && find_added(folder, path, found))
		found->path = found->buffer;
	inside--;
	errno = error;
	return found->path;
}
