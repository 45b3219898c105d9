// SPDX-License-Identifier: MIT
/* Records this machine, by listing it and keeping all that the listing reads. */
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/device.h"
#include "core/sysfs.h"
#include "core/util.h"
#include "discover/recording.h"

#define OPEN_FOLDERS_MAX 16

/* A file with one of these names is left out, and so is a line that starts with one. */
static const char *const identities[] = { "unique_id", "hive_id", "serial_number", "GPU UUID",
					  "GPU PDI" };

struct capture {
	struct machine machine; /* first */
	const char *folder;
	bool with_identities;
	int number; /* the errno of the first failure */
	char failed[PATH_MAX];
};

static void note_failure(struct capture *capture, const char *path)
{
	if (capture->number)
		return;
	capture->number = errno ?: EIO;
	COPY_TEXT(capture->failed, path);
}

/* Gives the place of a file within the capture, and makes the folders above it. */
static bool make_way(struct capture *capture, const char *name, char path[PATH_MAX])
{
	bool is_made = snprintf(path, PATH_MAX, "%s%s", capture->folder, name) < PATH_MAX;

	errno = ENAMETOOLONG;
	for (char *slash = path + strlen(capture->folder);
	     is_made && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		is_made = !mkdir(path, 0777) || errno == EEXIST;
		*slash = '/';
	}
	if (!is_made)
		note_failure(capture, path);
	return is_made;
}

static FILE *start_file(struct capture *capture, const char *name)
{
	char path[PATH_MAX];
	FILE *file = make_way(capture, name, path) ? fopen(path, "we") : NULL;

	if (!file)
		note_failure(capture, path);
	return file;
}

static void end_file(struct capture *capture, FILE *file)
{
	if (ferror(file) | fclose(file))
		note_failure(capture, capture->folder);
}

static bool is_withheld(const struct capture *capture, const char *text, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(identities) && !capture->with_identities; i++)
		if (length >= strlen(identities[i]) &&
		    !memcmp(text, identities[i], strlen(identities[i])))
			return true;
	return false;
}

static void keep_file(struct capture *capture, const char *name, const char *data, size_t bytes,
		      bool is_text)
{
	FILE *file = start_file(capture, name);

	for (size_t length; file && bytes; data += length, bytes -= length) {
		const char *end = memchr(data, '\n', bytes);

		length = end ? (size_t)(end + 1 - data) : bytes;
		if (!is_text || !is_withheld(capture, data, length))
			fwrite(data, 1, length, file);
	}
	if (file)
		end_file(capture, file);
}

/* Only as a folder or an empty file, and only if nothing more is known of it. */
static bool keep_entry(const char *name, const char *path)
{
	struct stat status;
	int fd;

	if (!stat(name, &status) && S_ISDIR(status.st_mode))
		return !mkdir(path, 0777) || errno == EEXIST;
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	return fd < 0 ? errno == EEXIST : !close(fd);
}

static void keep(const struct machine *machine, enum sysfs_sight sight, const char *name,
		 const void *data, size_t bytes)
{
	struct capture *capture = (struct capture *)machine;
	const char *last = strrchr(name, '/') + 1;
	char path[PATH_MAX];

	if (is_withheld(capture, last, strlen(last)) || strstr(name, "/.."))
		return;
	if (sight == SYSFS_TEXT || sight == SYSFS_BYTES)
		keep_file(capture, name, data, bytes, sight == SYSFS_TEXT);
	else if (make_way(capture, name, path) &&
		 !(sight == SYSFS_LINK ? !symlink(data, path) || errno == EEXIST :
					 keep_entry(name, path)))
		note_failure(capture, path);
}

static int keep_answers(struct capture *capture)
{
	struct rig_list *list;
	uint64_t skipped = 0;
	int err;

	for (unsigned int path = 0; path < PATH_COUNT; path++)
		skipped |= (uint64_t)!path_asks_driver(path) << path;
	err = list_machine_cards(&this_machine, skipped, &list);
	if (err)
		return err;
	for (unsigned int path = 0; path < PATH_COUNT; path++) {
		char name[32];
		FILE *file;

		snprintf(name, sizeof(name), RECORDING_ANSWERS "/%s", rig_path_name(path));
		file = path_asks_driver(path) ? start_file(capture, name) : NULL;
		if (!file)
			continue;
		recording_write_answer(file, list, path, capture->with_identities);
		end_file(capture, file);
	}
	rig_list_free(list);
	return 0;
}

static int record(struct capture *capture)
{
	struct rig_list *list;
	char version[16];
	int err = list_machine_cards(&capture->machine, 0, &list);

	if (err)
		return err;
	rig_list_free(list);
	err = keep_answers(capture);
	if (err)
		return err;
	keep_file(capture, RECORDING_VERSION_FILE, version,
		  snprintf(version, sizeof(version), "%d\n", RECORDING_VERSION), true);
	if (capture->number)
		return error_set(-capture->number, "cannot write %s: %s", capture->failed,
				 strerror(capture->number));
	return 0;
}

static int check_empty(const char *folder)
{
	DIR *entries = opendir(folder);
	const struct dirent *entry;
	bool is_empty = entries;

	while (is_empty && (entry = readdir(entries)))
		is_empty = !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..");
	if (entries)
		closedir(entries);
	return is_empty ? 0 : error_set(-EEXIST, "%s exists, and is not an empty folder", folder);
}

static int remove_within(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type;
	if (place->level)
		remove(path);
	return 0;
}

int rig_capture(const char *folder, uint32_t flags)
{
	/* With a root, the paths read their files and ask no driver. */
	struct capture capture = {
		.machine = { .root = "/", .saw = keep },
		.folder = folder,
		.with_identities = flags & RIG_CAPTURE_IDENTITIES,
	};
	bool is_new;
	int err;

	REQUIRE(folder);
	if (flags & ~RIG_CAPTURE_IDENTITIES)
		return error_set(-EINVAL, "unknown flags of a capture, %#x", flags);
	is_new = !mkdir(folder, 0777);
	err = is_new ? 0 : -errno;
	if (err && err != -EEXIST)
		return error_set(err, "cannot make %s: %s", folder, strerror(-err));
	err = is_new ? 0 : check_empty(folder);
	if (err)
		return err;
	err = record(&capture);
	if (err)
		nftw(folder, remove_within, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
	if (err && is_new)
		rmdir(folder);
	return err;
}
