// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <rig/rig.h>

#include "manifest.h"

#define MANIFEST_NAME	   "rig-trace.json"
#define MANIFEST_FORMAT	   "rig trace folder"
#define MANIFEST_VERSION   1
#define MANIFEST_BYTES_MAX ((size_t)1 << 20)

/* The inverse of TRACE_FILE_FORMAT; -1 for another name. */
static int engine_named(const char *name)
{
	if (strncmp(name, "se", 2) || !isdigit((unsigned char)name[2]) ||
	    !isdigit((unsigned char)name[3]) || strcmp(name + 4, ".sqtt"))
		return -1;
	return (name[2] - '0') * 10 + name[3] - '0';
}

/* Nothing is deleted or overwritten, since a name cannot tell who wrote a file. */
int manifest_prepare_folder(const char *folder)
{
	int status = EXIT_DONE;
	DIR *entries;

	if (mkdir(folder, 0777) && errno != EEXIST)
		return cli_fail("cannot make %s: %s", folder, strerror(errno));
	entries = opendir(folder);
	if (!entries && errno == ENOTDIR)
		return cli_fail("%s is not a folder", folder);
	if (!entries)
		return cli_fail("cannot read %s: %s", folder, strerror(errno));
	for (const struct dirent *entry; !status && (entry = readdir(entries));)
		if (engine_named(entry->d_name) >= 0 || !strcmp(entry->d_name, MANIFEST_NAME))
			status = cli_fail(
				"%s already has %s; remove the earlier trace, or name another folder",
				folder, entry->d_name);
	closedir(entries);
	return status;
}

json_t *manifest_create(const struct rig_amd_capability *amd, const char *kernel)
{
	char target[RIG_AMD_TARGET_NAME_BYTES] = "";

	rig_amd_target_name(amd->gpu->target, target);
	return json_pack("{ss si ss sI so? s[]}", "format", MANIFEST_FORMAT, "version",
			 MANIFEST_VERSION, "target", target, "clock_hz", (json_int_t)amd->clock_hz,
			 "kernel", json_string(kernel), "engines");
}

void manifest_add_engine(json_t *manifest, uint32_t engine, const char *file, bool is_full)
{
	if (json_array_append_new(
		    json_object_get(manifest, "engines"),
		    json_pack("{si ss? sb}", "engine", (int)engine, "file", file, "full", is_full)))
		json_object_del(manifest, "engines");
}

int manifest_save(json_t *manifest, const char *folder)
{
	char *json =
		json_object_get(manifest, "engines") ? json_dumps(manifest, JSON_INDENT(2)) : NULL;
	char path[PATH_MAX];
	size_t length;
	int status;

	json_decref(manifest);
	if (!json)
		return cli_fail("out of memory");
	length = strlen(json);
	json[length++] = '\n';
	if (snprintf(path, sizeof(path), "%s/" MANIFEST_NAME, folder) >= (int)sizeof(path))
		status = cli_fail("%s: %s", folder, strerror(ENAMETOOLONG));
	else
		status = cli_write_file(path, json, length);
	free(json);
	return status;
}

static int corrupt(const char *path, const char *why)
{
	return cli_fail("%s is corrupt: %s; to do without it, move it away and give --target", path,
			why);
}

static int check_version(const char *path, json_t *manifest)
{
	json_error_t error;
	const char *format;
	json_int_t version;

	if (json_unpack_ex(manifest, &error, 0, "{ss sI}", "format", &format, "version", &version))
		return corrupt(path, error.text);
	if (strcmp(format, MANIFEST_FORMAT) || version < 1)
		return corrupt(path, "its format or version is not a trace folder's");
	if (version > MANIFEST_VERSION)
		return cli_fail("%s is of version %" JSON_INTEGER_FORMAT
				"; rig %s reads up to %d, so upgrade it",
				path, version, rig_version(), MANIFEST_VERSION);
	return EXIT_DONE;
}

static int find_file(const char *path, json_t *manifest, const char *name, struct trace_file *file)
{
	struct rig_amd_version target;
	json_t *engines, *entry;
	const char *target_name;
	json_int_t clock_hz;
	json_error_t error;
	size_t i;

	if (json_unpack_ex(manifest, &error, 0, "{ss sI so}", "target", &target_name, "clock_hz",
			   &clock_hz, "engines", &engines))
		return corrupt(path, error.text);
	if (rig_amd_target_parse(target_name, &target))
		return corrupt(path, rig_error_message());
	if (clock_hz < TRACE_MIN_CLOCK_HZ)
		return corrupt(path, "its clock_hz is below 1 MHz");
	if (!json_is_array(engines))
		return corrupt(path, "its engines are not a list");
	json_array_foreach(engines, i, entry) {
		json_int_t engine;
		json_t *listed;
		int is_full;

		if (json_unpack_ex(entry, &error, 0, "{sI so sb}", "engine", &engine, "file",
				   &listed, "full", &is_full))
			return corrupt(path, error.text);
		if (engine < 0 || engine > INT_MAX)
			return corrupt(path, "an engine's number is out of range");
		if (json_is_string(listed) && !strcmp(json_string_value(listed), name))
			*file = (struct trace_file){ .path = file->path,
						     .engine = engine,
						     .is_listed = true,
						     .is_full = is_full,
						     .target = target,
						     .clock_hz = clock_hz };
	}
	return EXIT_DONE;
}

static int read_manifest(const char *path, const char *name, struct trace_file *file)
{
	json_error_t error;
	json_t *manifest;
	size_t size;
	void *text;
	int status = cli_read_file(path, MANIFEST_BYTES_MAX, &text, &size);

	if (status)
		return status;
	manifest = json_loadb(text, size, 0, &error);
	free(text);
	if (!manifest)
		return corrupt(path, error.text);
	status = check_version(path, manifest) ?: find_file(path, manifest, name, file);
	json_decref(manifest);
	return status;
}

int manifest_describe(const char *path, struct trace_file *file)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	char beside[PATH_MAX];
	struct stat status;

	*file = (struct trace_file){ .path = path, .engine = engine_named(name) };
	if (snprintf(beside, sizeof(beside), "%.*s" MANIFEST_NAME, (int)(name - path), path) >=
	    (int)sizeof(beside))
		return cli_fail("%s: %s", path, strerror(ENAMETOOLONG));
	if (!strcmp(path, "-") || stat(beside, &status))
		return EXIT_DONE;
	if (!S_ISREG(status.st_mode))
		return corrupt(beside, "it is not a regular file");
	return read_manifest(beside, name, file);
}
