/* SPDX-License-Identifier: MIT */
/*
 * The manifest of a folder that `rig run --trace` wrote, which says what its traces do not. A call
 * that returns int prints its own failure and returns an exit status.
 */
#ifndef RIG_CLI_TRACE_MANIFEST_H
#define RIG_CLI_TRACE_MANIFEST_H

#include <rig/amd_abi.h>

#include "../cli.h"

#define TRACE_FILE_FORMAT  "se%02u.sqtt"
#define TRACE_MIN_CLOCK_HZ 1000000

/* Makes the folder, or finds that it has no trace and no manifest. */
int manifest_prepare_folder(const char *folder);

/* NULL without memory, which the next two take and the last reports. */
json_t *manifest_create(const struct rig_amd_capability *amd, const char *kernel);
/* @file is NULL for an engine that has none. */
void manifest_add_engine(json_t *manifest, uint32_t engine, const char *file, bool is_full);
/* Releases @manifest. */
int manifest_save(json_t *manifest, const char *folder);

/* What is known of a trace. A bare one has only its path, and an engine if its name gives one. */
struct trace_file {
	const char *path;
	int engine; /* or -1 */
	bool is_listed, is_full;
	struct rig_amd_version target;
	uint64_t clock_hz;
};

/* Fills in @file from the manifest beside @path, if there is one and it lists the file. */
int manifest_describe(const char *path, struct trace_file *file);

#endif
