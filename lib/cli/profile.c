// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "profile.h"
#include "trace/manifest.h"

int profile_parse_counters(struct profile_request *request, char *names)
{
	for (const char *name; (name = strsep(&names, ","));) {
		if (!name[0] || request->counter_count == PROFILE_COUNTERS_MAX)
			return cli_usage_error(
				"--counters takes 1 to %d names, with commas between",
				PROFILE_COUNTERS_MAX);
		request->counters[request->counter_count++] = name;
	}
	return EXIT_DONE;
}

int profile_parse_window(struct profile_request *request, const char *text)
{
	if (!cli_parse_u64(text, (uint64_t)RIG_AMD_TRACE_MAX_PAGES * RIG_AMD_TRACE_PAGE_BYTES,
			   &request->window_bytes) ||
	    !request->window_bytes || request->window_bytes % RIG_AMD_TRACE_PAGE_BYTES)
		return cli_usage_error(
			"--trace-bytes takes a multiple of %d below 16 GiB, not '%s'",
			RIG_AMD_TRACE_PAGE_BYTES, text);
	return EXIT_DONE;
}

static const struct rig_amd_capability *capability_of(struct rig_device *device)
{
	const void *record;

	return rig_device_capability(device, RIG_AMD_CAPABILITY, &record) ? NULL : record;
}

static void list_counters(struct rig_amd_version target)
{
	struct rig_amd_counter counter = { .size = sizeof(counter) };

	fputs("rig: its counters are:", stderr);
	for (uint32_t i = 0; !rig_amd_counter_get(target, i, &counter); i++)
		fprintf(stderr, " %s", counter.name);
	fputc('\n', stderr);
}

int profile_begin(const struct profile_request *request, struct rig_device *device,
		  struct rig_amd_profile **profile)
{
	const struct rig_amd_profile_options options = {
		.size = sizeof(options),
		.counters = request->counters,
		.counter_count = request->counter_count,
		.window_bytes = request->window_bytes,
		.flags = request->trace_folder ? RIG_AMD_PROFILE_TRACE : 0,
	};
	int err;

	if (!request->counter_count && !request->trace_folder)
		return EXIT_DONE;
	err = rig_amd_profile_begin(rig_device_queue(device), &options, profile);
	if (!err)
		return request->trace_folder ? manifest_prepare_folder(request->trace_folder) :
					       EXIT_DONE;
	cli_fail_library();
	if (err == -ENOENT && capability_of(device))
		list_counters(capability_of(device)->gpu->target);
	return EXIT_FAILED;
}

static int print_counters(const struct profile_request *request,
			  const struct rig_amd_profile *profile)
{
	const struct rig_amd_layout *layout;
	const void *samples;
	size_t bytes;

	if (rig_amd_profile_get_samples(profile, &layout, &samples, &bytes))
		return cli_fail_library();
	printf("%-32s %20s\n", "COUNTER", "VALUE");
	for (size_t i = 0; i < request->counter_count; i++) {
		uint64_t sum;

		if (rig_amd_layout_sum(layout, i, samples, bytes, &sum))
			return cli_fail_library();
		printf("%-32s %20" PRIu64 "\n", request->counters[i], sum);
	}
	return EXIT_DONE;
}

static int summarize(struct rig_amd_version target, const void *data, uint64_t bytes,
		     struct rig_amd_trace_summary *summary)
{
	const struct rig_amd_decoder_options options = { .size = sizeof(options),
							 .target = target };
	struct rig_amd_decoder *decoder;
	int err = rig_amd_decoder_create(&options, &decoder);

	if (err)
		return err;
	err = rig_amd_decoder_feed(decoder, data, bytes) ?:
							   rig_amd_decoder_finish(decoder, summary);
	rig_amd_decoder_free(decoder);
	return err;
}

static int print_trace(const char *path, struct rig_amd_version target, uint32_t engine,
		       const void *data, uint64_t bytes, bool is_full)
{
	struct rig_amd_trace_summary summary = { .size = sizeof(summary) };

	if (summarize(target, data, bytes, &summary))
		return cli_fail("%s: %s", path, rig_error_message());
	printf("%6u %10" PRIu64 " %12" PRIu64 " %12" PRIu64 "  %s\n", engine, summary.waves,
	       summary.cycles, bytes, path);
	if (is_full || summary.flags & RIG_AMD_TRACE_PACKETS_LOST)
		fprintf(stderr, "rig: %s: waves may be missing, since %s\n", path,
			is_full ? "it filled up; give a larger --trace-bytes" :
				  "the GPU dropped packets");
	return EXIT_DONE;
}

/* An engine that wrote nothing has no file. */
static int save_trace(const char *folder, struct rig_amd_version target,
		      const struct rig_amd_profile *profile, uint32_t engine, json_t *manifest)
{
	char path[PATH_MAX];
	const void *data;
	size_t bytes;
	uint32_t flags;
	int err;

	if (snprintf(path, sizeof(path), "%s/" TRACE_FILE_FORMAT, folder, engine) >=
	    (int)sizeof(path))
		return cli_fail("%s: %s", folder, strerror(ENAMETOOLONG));
	err = rig_amd_profile_get_trace(profile, engine, &data, &bytes, &flags);
	if (err || !bytes) {
		manifest_add_engine(manifest, engine, NULL, err == -EOVERFLOW);
		return err ? cli_fail("%s; give a larger --trace-bytes", rig_error_message()) :
			     EXIT_DONE;
	}
	if (cli_write_file(path, data, bytes))
		return EXIT_FAILED;
	manifest_add_engine(manifest, engine, strrchr(path, '/') + 1, flags & RIG_AMD_TRACE_FULL);
	return print_trace(path, target, engine, data, bytes, flags & RIG_AMD_TRACE_FULL);
}

int profile_report(const struct profile_request *request, struct rig_device *device,
		   const char *kernel, const struct rig_amd_profile *profile)
{
	const struct rig_amd_capability *amd = capability_of(device);
	int status = request->counter_count ? print_counters(request, profile) : EXIT_DONE;
	const char *folder = request->trace_folder;
	json_t *manifest;

	if (!amd || !folder)
		return status;
	manifest = manifest_create(amd, kernel);
	printf("%6s %10s %12s %12s  %s\n", "ENGINE", "WAVES", "CYCLES", "BYTES", "FILE");
	for (uint32_t engine = 0; engine < amd->gpu->dies * amd->gpu->engines_per_die; engine++)
		status = save_trace(folder, amd->gpu->target, profile, engine, manifest) ?: status;
	return manifest_save(manifest, folder) ?: status;
}
