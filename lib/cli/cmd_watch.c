// SPDX-License-Identifier: MIT
/* rig watch: samples who holds each engine, and each channel's state, into a trace. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "sched/sampler.h"

#define TRACE_VERSION	1
#define NS_PER_US	1000ull
#define NS_PER_S	1000000000ull
#define LATE_NS		1000000 /* about one timeslice */
#define INTERVAL_MAX_US 60000000

struct settings {
	const char *selector;
	const char *path;
	uint64_t duration_ns;
	uint64_t interval_us[SAMPLED_FILES]; /* 0: the file is not sampled */
};

/* One file of one card. Times are from the start of the trace. */
struct source {
	const struct sched_card *card;
	enum sampled_file file;
	int fd;
	struct sampler sampler;
	uint64_t due;
};

struct watch {
	const struct settings *settings;
	struct source *sources;
	size_t count;
	uint64_t start; /* on CLOCK_MONOTONIC */
};

static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
	interrupted = signal;
}

static uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static void sleep_until(uint64_t ns)
{
	struct timespec until = { ns / NS_PER_S, ns % NS_PER_S };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static int fail_source(const struct source *source, int err)
{
	return cli_fail("cannot read %s/%s: %s", source->card->folder,
			sampler_file_name(source->file), sched_strerror(err));
}

static int open_sources(struct watch *watch, const struct sched_card *cards, size_t count)
{
	for (size_t i = 0; i < count * SAMPLED_FILES; i++) {
		struct source source = { .card = &cards[i / SAMPLED_FILES],
					 .file = i % SAMPLED_FILES };

		if (!watch->settings->interval_us[source.file])
			continue;
		source.fd = sched_open(source.card, sampler_file_name(source.file));
		if (source.fd < 0)
			return fail_source(&source, source.fd);
		watch->sources[watch->count++] = source;
	}
	return EXIT_DONE;
}

/* A card that is asleep runs nothing, so it is drawn as a gap. */
static int take_sample(struct watch *watch, struct source *source)
{
	uint64_t before = monotonic_ns() - watch->start, after;
	char *text = NULL;
	int err = sched_snapshot(source->fd, &text);
	json_t *records = err ? NULL : sched_parse_records(text);

	after = monotonic_ns() - watch->start;
	free(text);
	if (err == -ENODATA)
		err = 0;
	else if (!err && !records)
		err = -EPROTO;
	if (!err && !sampler_add(&source->sampler, records, before))
		err = -ENOMEM;
	json_decref(records);

	source->due = before + watch->settings->interval_us[source->file] * NS_PER_US;
	/* A scan of the channels is slow, and is never left more than a tenth of the time. */
	if (source->file == SAMPLE_CHANNELS && source->due < before + 10 * (after - before))
		source->due = before + 10 * (after - before);
	return err ? fail_source(source, err) : EXIT_DONE;
}

static int sample_until_done(struct watch *watch, const struct perfetto *trace)
{
	uint64_t duration = watch->settings->duration_ns;
	int status = EXIT_DONE;

	while (!status && !interrupted && !ferror(trace->file)) {
		struct source *next = watch->sources;

		for (size_t i = 1; i < watch->count; i++)
			if (watch->sources[i].due < next->due)
				next = &watch->sources[i];
		sleep_until(watch->start + (next->due < duration ? next->due : duration));
		if (next->due >= duration)
			break;
		if (!interrupted)
			status = take_sample(watch, next);
	}
	return status;
}

static json_t *describe_trace(const struct watch *watch, uint64_t end)
{
	json_t *sources = json_array();

	for (size_t i = 0; i < watch->count; i++) {
		const struct source *source = &watch->sources[i];

		json_array_append_new(
			sources, json_pack("{si ss ss ss sI sI}", "pid", (int)source->sampler.group,
					   "bus", source->card->bus, "chip", source->card->chip,
					   "file", sampler_file_name(source->file), "samples",
					   (json_int_t)source->sampler.samples, "longest_gap_ns",
					   (json_int_t)source->sampler.longest_gap));
	}
	return json_pack("{ss si sI sI so}", "format", "rig watch", "version", TRACE_VERSION,
			 "start_monotonic_ns", (json_int_t)watch->start, "duration_ns",
			 (json_int_t)end, "sources", sources);
}

/* Perfetto refuses a trace that has no end. Under nohup, a hang-up stays ignored. */
static void catch_signals(void)
{
	struct sigaction action = { .sa_handler = interrupt, .sa_flags = SA_RESTART }, hangup;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

/* Whatever ends it, the trace is whole up to there. */
static int record(struct watch *watch)
{
	struct perfetto trace;
	uint64_t end;
	int status;

	catch_signals();
	status = perfetto_open(&trace, watch->settings->path);
	if (status)
		return status;
	for (size_t i = 0; i < watch->count; i++) {
		struct source *source = &watch->sources[i];
		uint64_t interval = watch->settings->interval_us[source->file] * NS_PER_US;

		sampler_start(&source->sampler, source->card, source->file, &trace, i + 1,
			      source->file == SAMPLE_ENGINES ? interval + LATE_NS : 0);
	}
	watch->start = monotonic_ns();
	status = sample_until_done(watch, &trace);
	end = monotonic_ns() - watch->start;
	for (size_t i = 0; i < watch->count; i++)
		sampler_finish(&watch->sources[i].sampler, end);
	return perfetto_close(&trace, describe_trace(watch, end)) ?: status;
}

static int watch_cards(const struct settings *settings)
{
	struct watch watch = { .settings = settings };
	struct sched_card *cards;
	size_t count;
	int status = sched_find_cards(settings->selector, &cards, &count);

	if (status)
		return status;
	watch.sources = calloc(count * SAMPLED_FILES, sizeof(*watch.sources));
	if (watch.sources)
		status = open_sources(&watch, cards, count) ?: record(&watch);
	else
		status = cli_fail("out of memory");
	for (size_t i = 0; i < watch.count; i++)
		close(watch.sources[i].fd);
	free(watch.sources);
	free(cards);
	return status;
}

static int parse_interval(const char *option, const char *text, uint64_t least, uint64_t *us)
{
	if (!cli_parse_u64(text, INTERVAL_MAX_US, us) || *us < least)
		return cli_usage_error("%s takes microseconds from %d to %d, not '%s'", option,
				       (int)least, INTERVAL_MAX_US, text);
	return EXIT_DONE;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "output", required_argument, NULL, 'o' },
		{ "seconds", required_argument, NULL, 's' },
		{ "interval-us", required_argument, NULL, 'i' },
		{ "channel-interval-us", required_argument, NULL, 'c' },
		{},
	};
	struct settings settings = {
		.path = "-",
		.duration_ns = 5 * NS_PER_S,
		.interval_us = { [SAMPLE_ENGINES] = 100, [SAMPLE_CHANNELS] = 10000 },
	};
	int option, status = EXIT_DONE;

	while (!status && (option = cli_next_option(argc, argv, options)) != -1) {
		if (option == 'd')
			settings.selector = optarg;
		else if (option == 'o')
			settings.path = optarg;
		else if (option == 's')
			status = cli_parse_seconds("--seconds", optarg, &settings.duration_ns);
		else if (option == 'i')
			status = parse_interval("--interval-us", optarg, 1,
						&settings.interval_us[SAMPLE_ENGINES]);
		else
			status = parse_interval("--channel-interval-us", optarg, 0,
						&settings.interval_us[SAMPLE_CHANNELS]);
	}
	if (status)
		return status;
	if (optind < argc)
		return cli_usage_error("unexpected argument '%s'", argv[optind]);
	return watch_cards(&settings);
}

const struct command command_watch = {
	.name = "watch",
	.summary = "Trace who holds each engine of NVIDIA cards",
	.usage =
		"[--device SELECTOR] [--output FILE] [--seconds S] [--interval-us US] [--channel-interval-us US]",
	.help = "Writes a trace that Perfetto opens. Needs rig.ko and root. It only reads registers, and\n"
		"so does not need pramin=1.\n\n"
		"  --output FILE             where to write (standard output)\n"
		"  --seconds S               how long to sample (5); Ctrl-C also ends the trace cleanly\n"
		"  --interval-us US          microseconds between samples of the engines (100)\n"
		"  --channel-interval-us US  the same for the channels (10000); 0 leaves them out\n",
	.run = run,
};
