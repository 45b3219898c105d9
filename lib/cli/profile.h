/* SPDX-License-Identifier: MIT */
/* `rig run --counters` and `--trace`. Each function returns an exit status. */
#ifndef RIG_CLI_PROFILE_H
#define RIG_CLI_PROFILE_H

#include <rig/amd_abi.h>
#include <rig/rig.h>

#include "cli.h"

#define PROFILE_COUNTERS_MAX 64

struct profile_request {
	const char *counters[PROFILE_COUNTERS_MAX];
	size_t counter_count;
	const char *trace_folder;
	uint64_t window_bytes;
};

/* Changes @names, and keeps pointers into it. */
int profile_parse_counters(struct profile_request *request, char *names);
int profile_parse_window(struct profile_request *request, const char *text);

/* Leaves *@profile alone if nothing is asked for. */
int profile_begin(const struct profile_request *request, struct rig_device *device,
		  struct rig_amd_profile **profile);

/* Prints the counters, and saves and sums up the traces. */
int profile_report(const struct profile_request *request, struct rig_device *device,
		   const char *kernel, const struct rig_amd_profile *profile);

#endif
