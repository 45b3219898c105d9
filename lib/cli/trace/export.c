// SPDX-License-Identifier: MIT
/*
 * `rig trace export`. A SIMD runs several waves at once, and slices of one row may not overlap, so
 * each SIMD's track is a group with a row for each slot.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../perfetto.h"
#include "trace.h"

/* What the GPUs that rig knows count their timestamps at. */
#define DEFAULT_CLOCK_HZ 100000000

#define NS_PER_SECOND	 1000000000
#define SLOTS		 32
#define SIMDS_PER_CU	 4
#define CUS_PER_ARRAY	 16
#define SIMDS_PER_ENGINE (2 * CUS_PER_ARRAY * SIMDS_PER_CU)

struct engine {
	int number; /* or -1 */
	uint64_t clock_hz;
	struct trace_wave *waves;
	struct rig_amd_marker *markers; /* their clocks in nanoseconds */
	size_t wave_count, marker_count;
};

struct timeline {
	struct perfetto out;
	struct engine *engines;
	int engine_count;
	const char *unit_name;
	bool has_clock; /* else a cycle is drawn as a nanosecond */
	uint64_t origin;
};

static int keep_wave(void *context, const struct trace_wave *wave)
{
	size_t bytes = wave->instruction_count * sizeof(*wave->instructions);
	struct engine *engine = context;
	struct trace_wave *waves = trace_grow(engine->waves, engine->wave_count, sizeof(*waves));
	struct trace_instruction *copy = NULL;

	if (!waves)
		return EXIT_FAILED;
	engine->waves = waves;
	if (bytes) {
		copy = malloc(bytes);
		if (!copy)
			return cli_fail("out of memory");
		memcpy(copy, wave->instructions, bytes);
	}
	waves[engine->wave_count++] =
		(struct trace_wave){ wave->wave, copy, wave->instruction_count };
	return EXIT_DONE;
}

static int keep_marker(void *context, const struct rig_amd_marker *marker)
{
	struct engine *engine = context;
	struct rig_amd_marker *markers =
		trace_grow(engine->markers, engine->marker_count, sizeof(*markers));

	if (!markers)
		return EXIT_FAILED;
	engine->markers = markers;
	markers[engine->marker_count++] = (struct rig_amd_marker){
		marker->cycles,
		(unsigned __int128)marker->clock * NS_PER_SECOND / engine->clock_hz,
	};
	return EXIT_DONE;
}

/* The clock serves only if it can place every wave. */
static void choose_clock(struct timeline *timeline)
{
	uint64_t first_cycle = UINT64_MAX, first_ns = UINT64_MAX, start, end;

	timeline->has_clock = true;
	for (int i = 0; i < timeline->engine_count; i++) {
		const struct engine *engine = &timeline->engines[i];

		for (size_t j = 0; j < engine->wave_count; j++) {
			const struct rig_amd_wave *wave = &engine->waves[j].wave;

			first_cycle = wave->start < first_cycle ? wave->start : first_cycle;
			if (!timeline->has_clock ||
			    rig_amd_clock_map(engine->markers, engine->marker_count, wave->start,
					      &start) ||
			    rig_amd_clock_map(engine->markers, engine->marker_count, wave->end,
					      &end))
				timeline->has_clock = false;
			else if (start < first_ns)
				first_ns = start;
		}
	}
	timeline->origin = timeline->has_clock ? first_ns : first_cycle;
}

/* Never before @floor, whatever the markers say. */
static uint64_t time_of(const struct timeline *timeline, const struct engine *engine,
			uint64_t cycles, uint64_t floor)
{
	uint64_t time = cycles;

	if (timeline->has_clock &&
	    rig_amd_clock_map(engine->markers, engine->marker_count, cycles, &time))
		return floor;
	return time > timeline->origin + floor ? time - timeline->origin : floor;
}

/* Each lasts until the next one issues. */
static void write_instructions(struct timeline *timeline, const struct engine *engine,
			       const struct trace_wave *wave, struct perfetto_track track,
			       uint64_t start, uint64_t wave_end)
{
	for (size_t i = 0; i < wave->instruction_count; i++) {
		const struct trace_instruction *instruction = &wave->instructions[i];
		uint64_t end = wave_end;
		char name[48];

		start = time_of(timeline, engine, instruction->time, start);
		if (i + 1 < wave->instruction_count)
			end = time_of(timeline, engine, instruction[1].time, start);
		if (start > end || end > wave_end)
			return;
		if (instruction->address == RIG_AMD_OFFSET_UNKNOWN)
			snprintf(name, sizeof(name), "%s", instruction->kind);
		else
			snprintf(name, sizeof(name), "0x%" PRIx64 " %s", instruction->address,
				 instruction->kind);
		perfetto_slice(&timeline->out, track, name, start, end, NULL);
	}
}

static void write_wave(struct timeline *timeline, const struct engine *engine,
		       const struct trace_wave *whole, struct perfetto_track track)
{
	const struct rig_amd_wave *wave = &whole->wave;
	uint64_t start = time_of(timeline, engine, wave->start, 0);
	uint64_t end = time_of(timeline, engine, wave->end, start);
	char name[32] = "wave";

	if (wave->entry_address)
		snprintf(name, sizeof(name), "wave of 0x%" PRIx64, wave->entry_address);
	perfetto_slice(&timeline->out, track, name, start, end,
		       json_pack("{sIsIsI}", "number", (json_int_t)wave->number, "start_cycle",
				 (json_int_t)wave->start, "cycles",
				 (json_int_t)(wave->end - wave->start)));
	write_instructions(timeline, engine, whole, track, start, end);
}

static void write_engine(struct timeline *timeline, int index)
{
	const struct engine *engine = &timeline->engines[index];
	uint32_t named_slots[SIMDS_PER_ENGINE] = { 0 };
	bool is_known = engine->number >= 0;
	char name[80];

	for (size_t i = 0; i < engine->wave_count; i++) {
		const struct rig_amd_wave *wave = &engine->waves[i].wave;
		uint32_t simd =
			(wave->array * CUS_PER_ARRAY + wave->cu) * SIMDS_PER_CU + wave->simd;
		uint32_t group = index * SIMDS_PER_ENGINE + simd + 1;
		struct perfetto_track track = { group, group * SLOTS + wave->slot };

		if (!named_slots[simd]) {
			snprintf(name, sizeof(name), "%s %d array %u %s %u SIMD %u",
				 is_known ? "engine" : "file", is_known ? engine->number : index,
				 wave->array, timeline->unit_name, wave->cu, wave->simd);
			perfetto_name_group(&timeline->out, group, name);
		}
		if (!(named_slots[simd] >> wave->slot & 1)) {
			snprintf(name, sizeof(name), "slot %u", wave->slot);
			perfetto_name_track(&timeline->out, track, name);
			named_slots[simd] |= 1u << wave->slot;
		}
		write_wave(timeline, engine, &engine->waves[i], track);
	}
}

static int write_timeline(struct timeline *timeline, const struct trace_request *request)
{
	int status = perfetto_open(&timeline->out, request->output);

	if (status)
		return status;
	choose_clock(timeline);
	for (int i = 0; i < timeline->engine_count; i++)
		write_engine(timeline, i);
	return perfetto_close(&timeline->out,
			      json_pack("{sssissss}", "format", "rig trace", "version", 1, "target",
					request->target_name, "time",
					timeline->has_clock ? "clock" : "cycles"));
}

static void release_engine(struct engine *engine)
{
	for (size_t i = 0; i < engine->wave_count; i++)
		free(engine->waves[i].instructions);
	free(engine->waves);
	free(engine->markers);
}

int trace_export(const struct trace_request *request, const struct trace_code *code)
{
	struct timeline timeline = {
		.engines = calloc(request->file_count, sizeof(*timeline.engines)),
		.engine_count = request->file_count,
		.unit_name = request->target.major == 9 ? "CU" : "WGP",
	};
	int status = EXIT_DONE;

	if (!timeline.engines)
		return cli_fail("out of memory");
	for (int i = 0; !status && i < timeline.engine_count; i++) {
		struct trace_sink sink = { keep_wave, keep_marker, &timeline.engines[i] };
		const struct trace_file *file = &request->files[i];
		struct rig_amd_trace_summary summary;

		timeline.engines[i].number = file->engine;
		timeline.engines[i].clock_hz = request->clock_hz      ?:
						       file->clock_hz ?:
									DEFAULT_CLOCK_HZ;
		status = trace_read(request, code, file, &sink, &summary);
	}
	if (!status)
		status = write_timeline(&timeline, request);
	for (int i = 0; i < timeline.engine_count; i++)
		release_engine(&timeline.engines[i]);
	free(timeline.engines);
	return status;
}
