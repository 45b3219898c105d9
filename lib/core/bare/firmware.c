// SPDX-License-Identifier: MIT
/* The folders and their order are those of Linux's drivers/base/firmware_loader/main.c. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "core/bare/firmware.h"
#include "core/bare/unpack.h"
#include "core/error.h"
#include "core/file.h"
#include "core/log.h"
#include "core/sysfs.h"
#include "core/util.h"

#define SYSTEM_FOLDER "/lib/firmware"

static const struct {
	const char *suffix;
	unpack_fn *unpack;
} forms[] = {
	{ "", NULL },
	{ ".zst", unpack_zstd },
	{ ".xz", unpack_xz },
};

struct search {
	const char *name;
	struct firmware *firmware;
	char places[ERROR_MESSAGE_MAX / 2];
};

static int read_file(const char *path, unpack_fn *unpack, struct firmware *firmware)
{
	size_t bytes;
	void *data;
	int err = file_read(path, FIRMWARE_BYTES_MAX, &data, &bytes);

	if (err)
		return err == -ENOTDIR ? -ENOENT : err;
	if (unpack) {
		void *stored = data;

		err = unpack(stored, bytes, FIRMWARE_BYTES_MAX, &data, &bytes);
		free(stored);
		if (err)
			return error_prefix(err, "%s", path);
	}
	*firmware = (struct firmware){ .data = data, .bytes = bytes, .path = strdup(path) };
	if (!firmware->path)
		err = error_no_memory();
	else if (!bytes)
		err = error_set(-ENOEXEC, "%s is empty", path);
	if (err)
		firmware_free(firmware);
	else
		log_line("firmware", "%s, %zu bytes", path, bytes);
	return err;
}

/* Each of these gives -ENOENT for the search to go on. */
static int search_folder(struct search *search, const char *folder, size_t length)
{
	size_t used = strlen(search->places);
	int err = -ENOENT;

	if (!length)
		return err;
	snprintf(search->places + used, sizeof(search->places) - used, "%s%.*s", used ? ", " : "",
		 (int)length, folder);
	for (size_t i = 0; i < ARRAY_SIZE(forms) && err == -ENOENT; i++) {
		char path[PATH_MAX];

		if (snprintf(path, sizeof(path), "%.*s/%s%s", (int)length, folder, search->name,
			     forms[i].suffix) >= (int)sizeof(path))
			return error_set(-ENAMETOOLONG,
					 "a firmware folder's name is too long: %.64s", folder);
		err = read_file(path, forms[i].unpack, search->firmware);
	}
	return err;
}

static int search_given(struct search *search, const char *const *folders)
{
	const char *list = environment_setting("RIG_FIRMWARE_PATH") ?: "";
	int err = -ENOENT;

	for (; folders && *folders && err == -ENOENT; folders++)
		err = search_folder(search, *folders, strlen(*folders));
	while (*list && err == -ENOENT) {
		size_t length = strcspn(list, ":");

		err = search_folder(search, list, length);
		list += length + (list[length] == ':');
	}
	return err;
}

static int search_system(struct search *search)
{
	static const struct {
		const char *folder;
		bool is_by_release;
	} places[] = {
		{ SYSTEM_FOLDER "/updates/", true },
		{ SYSTEM_FOLDER "/updates", false },
		{ SYSTEM_FOLDER "/", true },
		{ SYSTEM_FOLDER, false },
	};
	struct utsname system = { 0 };
	char folder[PATH_MAX];
	int err = -ENOENT;

	if (!sysfs_read(&this_machine, folder, sizeof(folder),
			"/sys/module/firmware_class/parameters/path"))
		err = search_folder(search, folder, strlen(folder));
	uname(&system);
	for (size_t i = 0; i < ARRAY_SIZE(places) && err == -ENOENT; i++) {
		snprintf(folder, sizeof(folder), "%s%s", places[i].folder,
			 places[i].is_by_release ? system.release : "");
		err = search_folder(search, folder, strlen(folder));
	}
	return err;
}

int firmware_load(const char *const *folders, const char *name, const char *package,
		  struct firmware *firmware)
{
	struct search search = { .name = name, .firmware = firmware };
	int err;

	*firmware = (struct firmware){ 0 };
	err = search_given(&search, folders);
	if (err == -ENOENT)
		err = search_system(&search);
	if (err != -ENOENT)
		return err;
	return error_set(err,
			 "no firmware file %s, plain, .zst or .xz, in %s; "
			 "install %s (linux-firmware outside Debian), or set RIG_FIRMWARE_PATH",
			 name, search.places, package);
}

void firmware_free(struct firmware *firmware)
{
	free(firmware->data);
	free(firmware->path);
	*firmware = (struct firmware){ 0 };
}
