// SPDX-License-Identifier: MIT
/* How fast thread traces decode, and whether ten times the input changes the rate or the memory. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rig/amd_abi.h>

#include "bench.h"

#define FILE_LIMIT ((size_t)256 << 20)
#define LONGER	   10

struct workload {
	const char *target_name, *input;
	struct rig_amd_version target;
	struct bench_trace *traces;
	size_t count;
	uint64_t waves; /* that decoding them has given */
	void *copy;	/* room for any of them */
	bool weighs;
	size_t most_heap;
};

static int count_wave(void *context, __attribute__((unused)) const struct rig_amd_wave *wave)
{
	((struct workload *)context)->waves++;
	return 0;
}

static int decode_one(struct workload *load, struct bench_trace trace)
{
	struct rig_amd_decoder_options options = {
		.size = sizeof(options),
		.target = load->target,
		.wave = count_wave,
		.context = load,
	};
	size_t before = load->weighs ? bench_heap_bytes() : 0;
	struct rig_amd_decoder *decoder = NULL;
	int err = rig_amd_decoder_create(&options, &decoder);

	if (!err)
		err = rig_amd_decoder_feed(decoder, trace.data, trace.size);
	if (!err)
		err = rig_amd_decoder_finish(decoder, NULL);
	if (load->weighs && bench_heap_bytes() > before + load->most_heap)
		load->most_heap = bench_heap_bytes() - before;
	rig_amd_decoder_free(decoder);
	return err ? cli_fail("%s: %s", load->input, rig_error_message()) : EXIT_DONE;
}

static int decode_all(void *context)
{
	struct workload *load = context;
	int status = EXIT_DONE;

	load->waves = 0;
	for (size_t i = 0; !status && i < load->count; i++)
		status = decode_one(load, load->traces[i]);
	return status;
}

static int copy_all(void *context)
{
	const struct workload *load = context;

	for (size_t i = 0; i < load->count; i++) {
		memcpy(load->copy, load->traces[i].data, load->traces[i].size);
		__asm__ volatile("" : : "r"(load->copy) : "memory");
	}
	return EXIT_DONE;
}

static int weigh(struct workload *load, struct bench_figure *figure)
{
	int status;

	load->weighs = true;
	status = decode_all(load);
	load->weighs = false;
	figure->value = figure->low = figure->high = load->most_heap / 1024.0;
	return status;
}

static void release(struct workload *load)
{
	for (size_t i = 0; i < load->count; i++)
		free(load->traces[i].data);
	free(load->traces);
	free(load->copy);
}

/* It stays a valid trace, since it ends on a packet. */
static int repeat(const struct bench_trace *trace, struct bench_trace *longer)
{
	longer->data = malloc(LONGER * trace->size + 1);
	if (!longer->data)
		return cli_fail("out of memory");
	for (size_t at = 0; at < LONGER * trace->size; at += trace->size)
		memcpy((char *)longer->data + at, trace->data, trace->size);
	longer->size = LONGER * trace->size;
	return EXIT_DONE;
}

static int report(struct bench *bench, const struct workload *load, const char *suffix,
		  struct bench_result result)
{
	char name[64];

	snprintf(name, sizeof(name), "trace_decode_%s%s", load->target_name, suffix);
	result.name = name;
	result.input = load->input;
	return bench_report(bench, &result);
}

static int compare(struct bench *bench, struct workload *load, struct workload *longer,
		   double megabytes)
{
	enum {
		ONCE,
		TEN_TIMES,
		COPY
	};
	const struct bench_job jobs[] = {
		[ONCE] = { .run = decode_all, .context = load, .amount = megabytes },
		[TEN_TIMES] = { .run = decode_all,
				.context = longer,
				.amount = LONGER * megabytes },
		[COPY] = { .run = copy_all, .context = load, .amount = megabytes },
	};
	struct bench_figure rates[ARRAY_SIZE(jobs)];
	struct bench_result once = { .unit = "MB/s", .baseline = "memcpy" };
	struct bench_result ten_times = { .unit = "MB/s", .baseline = "a tenth of the input" };
	struct bench_result memory = { .unit = "KiB", .baseline = ten_times.baseline };

	if (weigh(load, &memory.baseline_figure) || weigh(longer, &memory.figure) ||
	    bench_rates(jobs, ARRAY_SIZE(jobs), rates))
		return EXIT_FAILED;
	once.figure = ten_times.baseline_figure = rates[ONCE];
	once.baseline_figure = rates[COPY];
	ten_times.figure = rates[TEN_TIMES];
	if (report(bench, load, "", once) || report(bench, load, "_x10", ten_times))
		return EXIT_FAILED;
	return report(bench, load, "_x10_memory", memory);
}

static int measure(struct bench *bench, struct workload *load)
{
	struct workload longer = { .input = load->input, .target = load->target };
	int status = EXIT_DONE;
	size_t bytes = 0;

	for (size_t i = 0; i < load->count; i++)
		bytes += load->traces[i].size;
	if (!bytes)
		return cli_fail("the traces are empty");
	load->copy = malloc(bytes);
	longer.traces = load->copy ? calloc(load->count, sizeof(*longer.traces)) : NULL;
	if (!longer.traces)
		return cli_fail("out of memory");
	longer.count = load->count;
	for (size_t i = 0; !status && i < load->count; i++)
		status = repeat(&load->traces[i], &longer.traces[i]);
	if (!status)
		status = compare(bench, load, &longer, bytes / 1e6);
	release(&longer);
	return status;
}

static int measure_made(struct bench *bench, const char *target)
{
	struct workload load = { .target_name = target, .input = "generated" };
	uint64_t waves;
	int status;

	if (rig_amd_target_parse(target, &load.target))
		return cli_fail_library();
	load.traces = calloc(1, sizeof(*load.traces));
	if (!load.traces)
		return cli_fail("out of memory");
	load.count = 1;
	status = bench_make_trace(load.target.major, load.traces, &waves);
	if (!status)
		status = measure(bench, &load);
	if (!status && load.waves != waves)
		status = cli_fail("a %s trace of %llu waves decoded to %llu", target,
				  (unsigned long long)waves, (unsigned long long)load.waves);
	release(&load);
	return status;
}

static int read_files(struct workload *load, const glob_t *found)
{
	load->traces = calloc(found->gl_pathc, sizeof(*load->traces));
	if (!load->traces)
		return cli_fail("out of memory");
	for (; load->count < found->gl_pathc; load->count++) {
		struct bench_trace *trace = &load->traces[load->count];

		if (cli_read_file(found->gl_pathv[load->count], FILE_LIMIT, &trace->data,
				  &trace->size))
			return EXIT_FAILED;
	}
	return EXIT_DONE;
}

static int measure_files(struct bench *bench, char *argument)
{
	struct workload load = { .target_name = strsep(&argument, ":"), .input = "files" };
	glob_t found;
	int status;

	if (!argument)
		return cli_usage_error("--trace-input takes GFX:FILES, and not '%s'",
				       load.target_name);
	if (rig_amd_target_parse(load.target_name, &load.target))
		return cli_usage_error("%s", rig_error_message());
	status = glob(argument, 0, NULL, &found) ? cli_fail("no file matches %s", argument) :
						   read_files(&load, &found);
	globfree(&found);
	if (!status)
		status = measure(bench, &load);
	release(&load);
	return status;
}

int bench_trace_decode(struct bench *bench)
{
	static const char *const targets[] = { "gfx950", "gfx1100", "gfx1201" };
	int status = EXIT_DONE;

	for (size_t i = 0; !status && i < bench->trace_count; i++)
		status = measure_files(bench, bench->traces[i]);
	for (size_t i = 0; !status && !bench->trace_count && i < ARRAY_SIZE(targets); i++)
		status = measure_made(bench, targets[i]);
	return status;
}
