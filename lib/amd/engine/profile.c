// SPDX-License-Identifier: MIT
/* A caller's own PM4 packets, and the counters and traces that are recorded with such packets. */
#include <stdlib.h>

#include "amd/engine/queue.h"
#include "amd/formats/counter.h"
#include "amd/formats/gpu.h"
#include "core/sized.h"

/* A trace's write pointer stops this far from the end of a full window. */
#define FULL_MARGIN 32

_Static_assert(RIG_AMD_SUBMIT_MAX_WORDS * sizeof(uint32_t) <= AMD_ARENA_PART_BYTES,
	       "the words would not fit");

/* What the GPU reads and writes besides the windows. */
struct results {
	uint32_t filter;
	uint32_t ends[AMD_MAX_ENGINES];
	uint64_t samples[];
};

struct rig_amd_profile {
	struct roster_entry entry;
	struct rig_queue *queue;
	struct amd_device *device;
	struct rig_amd_layout *layout;	  /* or NULL */
	struct rig_amd_trace_setup trace; /* zeroed without one */
	struct heap_piece results, windows;
	bool is_recording, has_results;
	/* Made beforehand, so that what has been started can always be stopped. */
	size_t stop_count;
	uint32_t stop[RIG_AMD_SUBMIT_MAX_WORDS];
};

int rig_amd_submit(struct rig_queue *queue, const uint32_t *words, size_t count,
		   struct rig_point *done)
{
	struct amd_queue *ours;
	int err;

	REQUIRE(queue);
	REQUIRE(words);
	if (!count || count > RIG_AMD_SUBMIT_MAX_WORDS)
		return error_set(-EINVAL, "a submission has 1 to %d words, not %zu",
				 RIG_AMD_SUBMIT_MAX_WORDS, count);
	err = amd_check_device(queue->device) ?: queue_begin(queue);
	if (err)
		return err;
	ours = queue->priv;
	err = amd_queue_use_compute(queue) ?: amd_compute_run(&ours->stream, words, count);
	return queue_end(queue, err, done);
}

static int read_options(struct rig_amd_profile_options *options,
			const struct rig_amd_profile_options *given)
{
	int err = sized_read(options, sizeof(*options), given, "rig_amd_profile_options");

	if (err)
		return err;
	if (options->flags & ~RIG_AMD_PROFILE_TRACE || options->reserved)
		return error_set(-EINVAL, "unknown profile flags %#x, or its reserved is not 0",
				 options->flags);
	if (!options->flags && (!options->counter_count || options->window_bytes))
		return error_set(-EINVAL,
				 "a profile without a trace needs counters, and no window");
	if (options->window_bytes % RIG_AMD_TRACE_PAGE_BYTES ||
	    options->window_bytes / RIG_AMD_TRACE_PAGE_BYTES > RIG_AMD_TRACE_MAX_PAGES)
		return error_set(-EINVAL, "a trace's window is up to %u whole pages of %d bytes",
				 RIG_AMD_TRACE_MAX_PAGES, RIG_AMD_TRACE_PAGE_BYTES);
	return 0;
}

static int prepare_trace(struct rig_amd_profile *profile, uint64_t window_bytes)
{
	const struct rig_amd_capability *capability = &profile->device->capability;
	int err = amd_piece_alloc(profile->device, AMD_MEMORY_HOST,
				  window_bytes * amd_gpu_engines(capability->gpu),
				  RIG_AMD_TRACE_PAGE_BYTES, &profile->windows);

	if (err)
		return error_prefix(err, "cannot get room for the trace");
	profile->trace = (struct rig_amd_trace_setup){
		.size = sizeof(profile->trace),
		.gpu = capability->gpu,
		.wgp_masks = capability->wgp_masks,
		.wgp_mask_count = capability->wgp_mask_count,
		.address = profile->windows.address,
		.window_bytes = window_bytes,
		.end_address = profile->results.address + offsetof(struct results, ends),
	};
	return 0;
}

/* The samples start as zeros, since the GPU stores nothing for units that are fused off. */
static int prepare(struct rig_amd_profile *profile, const struct rig_amd_profile_options *options)
{
	struct amd_device *device = profile->device;
	size_t bytes = sizeof(struct results);
	struct results *results;
	int err = 0;

	if (options->counter_count)
		err = rig_amd_layout_create(&device->facts->gpu, options->counters,
					    options->counter_count, &profile->layout);
	if (profile->layout)
		bytes += profile->layout->sample_bytes;
	if (!err)
		err = amd_piece_alloc(device, AMD_MEMORY_HOST, bytes, 0, &profile->results);
	if (err)
		return err;
	results = memset(profile->results.host, 0, bytes);
	if (profile->layout)
		err = rig_amd_layout_filter(profile->layout, RIG_AMD_VMID_ALL, &results->filter);
	if (!err && options->flags & RIG_AMD_PROFILE_TRACE)
		err = prepare_trace(profile,
				    options->window_bytes ?: amd_default_trace_window(device));
	return err;
}

/* Counting is innermost, so that it misses the trace's own packets. */
static int encode_start(const struct rig_amd_profile *profile, uint32_t *words, size_t *count)
{
	size_t traced = 0, counted = 0;
	int err = 0;

	if (profile->trace.size)
		err = rig_amd_trace_start(&profile->trace, words, RIG_AMD_SUBMIT_MAX_WORDS - 1,
					  &traced);
	if (!err && profile->layout)
		err = rig_amd_layout_start(profile->layout, profile->results.address,
					   words + traced, RIG_AMD_SUBMIT_MAX_WORDS - traced,
					   &counted);
	*count = traced + counted;
	return err;
}

static int encode_stop(struct rig_amd_profile *profile)
{
	const struct rig_amd_capability *capability = &profile->device->capability;
	size_t traced = 0, counted = 0;
	int err = 0;

	if (profile->layout)
		err = rig_amd_layout_stop(
			profile->layout, capability->wgp_masks, capability->wgp_mask_count,
			profile->results.address + offsetof(struct results, samples), profile->stop,
			RIG_AMD_SUBMIT_MAX_WORDS - 1, &counted);
	if (!err && profile->trace.size)
		err = rig_amd_trace_stop(&profile->trace, profile->stop + counted,
					 RIG_AMD_SUBMIT_MAX_WORDS - counted, &traced);
	profile->stop_count = counted + traced;
	return err;
}

static int claim(struct rig_amd_profile *profile)
{
	struct amd_device *device = profile->device;
	int err;

	pthread_mutex_lock(&device->profile_lock);
	if (device->is_profiling)
		err = error_set(-EBUSY, "it is recording another profile; end that one first");
	else
		err = amd_hold_stable_power(device);
	if (!err)
		device->is_profiling = profile->is_recording = true;
	pthread_mutex_unlock(&device->profile_lock);
	return err;
}

static void release(struct rig_amd_profile *profile)
{
	pthread_mutex_lock(&profile->device->profile_lock);
	profile->device->is_profiling = profile->is_recording = false;
	pthread_mutex_unlock(&profile->device->profile_lock);
}

static int start(struct rig_amd_profile *profile, const struct rig_amd_profile_options *options)
{
	uint32_t *words = malloc(sizeof(profile->stop));
	size_t count = 0;
	int err = words ? prepare(profile, options) : error_no_memory();

	if (!err)
		err = encode_start(profile, words, &count) ?: encode_stop(profile);
	if (!err)
		err = claim(profile);
	err = device_result(profile->queue->device, err) ?:
		      rig_amd_submit(profile->queue, words, count, NULL);
	if (err && profile->is_recording)
		release(profile);
	free(words);
	return err;
}

int rig_amd_profile_begin(struct rig_queue *queue, const struct rig_amd_profile_options *options,
			  struct rig_amd_profile **profilep)
{
	struct rig_amd_profile_options checked;
	struct rig_amd_profile *profile;
	int err;

	REQUIRE(queue);
	REQUIRE(options);
	REQUIRE(profilep);
	err = amd_check_device(queue->device) ?: read_options(&checked, options);
	if (!err)
		err = device_usable(queue->device);
	if (err)
		return err;
	profile = calloc(1, sizeof(*profile));
	if (!profile)
		return error_no_memory();
	profile->queue = queue;
	profile->device = amd_device_of(queue->device);
	err = start(profile, &checked);
	if (err) {
		amd_profile_destroy(profile);
		return err;
	}
	roster_add(&((struct amd_queue *)queue->priv)->profiles, &profile->entry);
	*profilep = profile;
	return 0;
}

int rig_amd_profile_end(struct rig_amd_profile *profile)
{
	struct rig_point done = { 0 };
	int err;

	REQUIRE(profile);
	if (profile->queue->device->is_inherited)
		return device_usable(profile->queue->device);
	if (!profile->is_recording)
		return error_set(-EINVAL, "the profile has ended already");
	err = rig_amd_submit(profile->queue, profile->stop, profile->stop_count, &done) ?:
		      rig_point_wait(done);
	profile->has_results = !err;
	release(profile);
	return err;
}

void amd_profile_destroy(void *object)
{
	struct rig_amd_profile *profile = object;

	if (profile->is_recording)
		rig_amd_profile_end(profile);
	amd_piece_free(&profile->windows);
	amd_piece_free(&profile->results);
	rig_amd_layout_free(profile->layout);
	free(profile);
}

void rig_amd_profile_free(struct rig_amd_profile *profile)
{
	if (!profile || profile->queue->device->is_inherited)
		return;
	roster_remove(&((struct amd_queue *)profile->queue->priv)->profiles, &profile->entry);
	amd_profile_destroy(profile);
}

static int check_results(const struct rig_amd_profile *profile, bool has_that, const char *what)
{
	if (!has_that)
		return error_set(-ENODATA, "the profile was not asked for %s", what);
	return profile->has_results ? 0 : error_set(-EINVAL, "the profile has not ended well");
}

int rig_amd_profile_get_samples(const struct rig_amd_profile *profile,
				const struct rig_amd_layout **layout, const void **samples,
				size_t *bytes)
{
	int err;

	REQUIRE(profile);
	REQUIRE(layout);
	REQUIRE(samples);
	REQUIRE(bytes);
	err = check_results(profile, profile->layout, "counters");
	if (err)
		return err;
	*layout = profile->layout;
	*samples = ((const struct results *)profile->results.host)->samples;
	*bytes = profile->layout->sample_bytes;
	return 0;
}

int rig_amd_profile_get_trace(const struct rig_amd_profile *profile, uint32_t engine,
			      const void **data, size_t *bytes, uint32_t *flags)
{
	const struct results *results;
	uint64_t length;
	int err;

	REQUIRE(profile);
	REQUIRE(data);
	REQUIRE(bytes);
	REQUIRE(flags);
	results = profile->results.host;
	err = check_results(profile, profile->trace.size, "a trace") ?:
		      rig_amd_trace_length(&profile->trace, engine,
					   results->ends[engine % AMD_MAX_ENGINES], &length);
	if (err)
		return err;
	*data = (const char *)profile->windows.host + engine * profile->trace.window_bytes;
	*bytes = length;
	*flags = length + FULL_MARGIN >= profile->trace.window_bytes ? RIG_AMD_TRACE_FULL : 0;
	return 0;
}
