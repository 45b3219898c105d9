// SPDX-License-Identifier: MIT
/*
 * A line of the file is a row of the trace, and a slice lasts for as long as its line is the same.
 */
#include <stdio.h>
#include <string.h>

#include "sampler.h"

#define BLIND_NAME     "not sampled"
#define NAME_BYTES     128
#define ROWS_PER_GROUP 1000000 /* more than a card has channels */

static void name_engine(const json_t *record, char *name)
{
	snprintf(name, NAME_BYTES, "%s (runlist %lld)", sched_string(record, "engine"),
		 sched_number(record, "runlist"));
}

static void name_channel(const json_t *record, char *name)
{
	if (json_object_get(record, "runlist"))
		snprintf(name, NAME_BYTES, "channel %lld (runlist %lld)",
			 sched_number(record, "channel"), sched_number(record, "runlist"));
	else
		snprintf(name, NAME_BYTES, "channel %lld", sched_number(record, "channel"));
}

/* These two give false for a state that is drawn as a gap. */
static bool name_holder(const json_t *record, char *name)
{
	static const struct {
		const char *key, *noun;
	} holders[] = {
		{ "tsg", "TSG" },
		{ "channel", "channel" },
		{ "next_tsg", "TSG" },
		{ "next_channel", "channel" },
	};
	const char *context = sched_string(record, "context");
	bool resident = !strcmp(context, "resident");

	for (size_t i = 0; i < ARRAY_SIZE(holders); i++) {
		const char *note = context;

		if (!json_object_get(record, holders[i].key))
			continue;
		if (sched_number(record, "faulted"))
			note = "faulted";
		else if (resident)
			note = sched_number(record, "busy") ? "" : "idle";
		snprintf(name, NAME_BYTES, "%s %lld%s%s", holders[i].noun,
			 sched_number(record, holders[i].key), *note ? " " : "", note);
		return true;
	}
	return false;
}

static bool name_activity(const json_t *record, char *name)
{
	const char *state = sched_string(record, "state");

	if (sched_number(record, "faulted"))
		snprintf(name, NAME_BYTES, "faulted");
	else
		snprintf(name, NAME_BYTES, "%s%s", state,
			 sched_number(record, "enabled") ? "" : " disabled");
	return strcmp(name, "idle") != 0;
}

static const struct {
	const char *name;
	void (*name_row)(const json_t *record, char *name);
	bool (*name_slice)(const json_t *record, char *name);
} files[] = {
	[SAMPLE_ENGINES] = { "engines", name_engine, name_holder },
	[SAMPLE_CHANNELS] = { "channels", name_channel, name_activity },
};

const char *sampler_file_name(enum sampled_file file)
{
	return files[file].name;
}

/* Row 0 is for the gaps. */
static struct perfetto_track track_of(const struct sampler *sampler, uint32_t row)
{
	return (struct perfetto_track){ sampler->group, sampler->group * ROWS_PER_GROUP + row };
}

void sampler_start(struct sampler *sampler, const struct sched_card *card, enum sampled_file file,
		   struct perfetto *trace, uint32_t number, uint64_t blind_after)
{
	char name[NAME_BYTES];

	*sampler = (struct sampler){
		.card = card,
		.file = file,
		.trace = trace,
		.group = number,
		.rows = json_object(),
		.blind_after = blind_after,
	};
	snprintf(name, sizeof(name), "%s %s %s", card->bus, card->chip, files[file].name);
	perfetto_name_group(trace, number, name);
	if (blind_after)
		perfetto_name_track(trace, track_of(sampler, 0), BLIND_NAME);
}

static void end_slice(struct sampler *sampler, json_t *row, uint64_t now)
{
	json_t *record = json_object_get(row, "record");
	char name[NAME_BYTES];

	if (record && files[sampler->file].name_slice(record, name))
		perfetto_slice(sampler->trace, track_of(sampler, sched_number(row, "row")), name,
			       sched_number(row, "since"), now, json_incref(record));
	json_object_del(row, "record");
}

static json_t *find_row(struct sampler *sampler, const json_t *record)
{
	char name[NAME_BYTES];
	json_t *row;

	files[sampler->file].name_row(record, name);
	row = json_object_get(sampler->rows, name);
	if (row)
		return row;
	row = json_pack("{sI sI sI}", "row", (json_int_t)json_object_size(sampler->rows) + 1,
			"since", 0LL, "sample", 0LL);
	if (json_object_set_new(sampler->rows, name, row))
		return NULL;
	perfetto_name_track(sampler->trace, track_of(sampler, sched_number(row, "row")), name);
	return row;
}

/* A slice that spans a gap may hide other holders, so the reader is shown where those are. */
static void note_gap(struct sampler *sampler, uint64_t now)
{
	uint64_t gap = now - sampler->last_sample;

	if (gap > sampler->longest_gap)
		sampler->longest_gap = gap;
	if (sampler->blind_after && gap > sampler->blind_after)
		perfetto_slice(sampler->trace, track_of(sampler, 0), BLIND_NAME,
			       sampler->last_sample, now, NULL);
	sampler->last_sample = now;
}

bool sampler_add(struct sampler *sampler, const json_t *records, uint64_t now)
{
	json_int_t sample = ++sampler->samples;
	json_t *record, *row;
	const char *name;
	size_t i;

	note_gap(sampler, now);
	json_array_foreach(records, i, record) {
		row = find_row(sampler, record);
		if (!row)
			return false;
		json_integer_set(json_object_get(row, "sample"), sample);
		if (json_equal(json_object_get(row, "record"), record))
			continue;
		end_slice(sampler, row, now);
		json_integer_set(json_object_get(row, "since"), now);
		if (json_object_set(row, "record", record))
			return false;
	}
	json_object_foreach(sampler->rows, name, row)
		if (sched_number(row, "sample") != sample)
			end_slice(sampler, row, now);
	return true;
}

void sampler_finish(struct sampler *sampler, uint64_t now)
{
	const char *name;
	json_t *row;

	note_gap(sampler, now);
	json_object_foreach(sampler->rows, name, row)
		end_slice(sampler, row, now);
	json_decref(sampler->rows);
	sampler->rows = NULL;
}
