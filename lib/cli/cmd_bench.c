// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/peer.h"

#define ALL UINT64_MAX

enum needs {
	NEEDS_GPU,
	NEEDS_HARDWARE, /* on a simulated GPU it would time the simulator, so it must be named */
	NEEDS_CARDS,
	NEEDS_NOTHING,
};

static const struct benchmark {
	const char *name;
	int (*run)(struct bench *bench); /* returns an exit status */
	enum needs needs;
} benchmarks[] = {
	{ "launch", bench_launch, NEEDS_GPU },
	{ "graph_replay", bench_graph_replay, NEEDS_GPU },
	{ "threads", bench_threads, NEEDS_GPU },
	{ "alloc", bench_alloc, NEEDS_GPU },
	{ "copy", bench_copy, NEEDS_GPU },
	{ "first_result", bench_first_result, NEEDS_GPU },
	{ "scaling", bench_scaling, NEEDS_GPU },
	{ "latency", bench_latency, NEEDS_HARDWARE },
	{ "bandwidth", bench_bandwidth, NEEDS_HARDWARE },
	{ "list", bench_list, NEEDS_CARDS },
	{ "trace_decode", bench_trace_decode, NEEDS_NOTHING },
};

struct request {
	const char *selector;
	uint64_t chosen; /* bit N is benchmark N */
	bool simulated;
};

static const char *text_of(const json_t *result, const char *key)
{
	return json_string_value(json_object_get(result, key));
}

static double number_of(const json_t *result, const char *key)
{
	return json_number_value(json_object_get(result, key));
}

static void print_table(const struct bench *bench)
{
	const json_t *result;
	size_t i;

	printf("%-7s %-32s %-9s %9s %-12s %-19s %5s  %s\n", "PATH", "NAME", "INPUT", "MEDIAN",
	       "UNIT", "QUARTILES", "RATIO", "BASELINE");
	json_array_foreach(bench->results, i, result) {
		double value = number_of(result, "value");
		double baseline = number_of(result, "baseline_value");
		char spread[48];

		snprintf(spread, sizeof(spread), "%.1f-%.1f", number_of(result, "low"),
			 number_of(result, "high"));
		printf("%-7s %-32s %-9s %9.1f %-12s %-19s %5.2f  %.1f (%s)%s\n",
		       text_of(result, "path"), text_of(result, "name"), text_of(result, "input"),
		       value, text_of(result, "unit"), spread, value / baseline, baseline,
		       text_of(result, "baseline"),
		       json_is_true(json_object_get(result, "simulated")) ? ", simulated" : "");
	}
	json_array_foreach(bench->skipped, i, result)
		printf("%-7s %-32s skipped: %s\n", text_of(result, "path"), text_of(result, "name"),
		       text_of(result, "reason"));
}

/* No name at all means every benchmark; an unknown one gives 0. */
static uint64_t choose(char **names, int count)
{
	uint64_t chosen = count ? 0 : ALL;

	for (int i = 0; i < count; i++) {
		size_t j = 0;

		while (j < ARRAY_SIZE(benchmarks) && strcmp(names[i], benchmarks[j].name))
			j++;
		if (j == ARRAY_SIZE(benchmarks)) {
			cli_usage_error("no benchmark is named '%s'", names[i]);
			return 0;
		}
		chosen |= (uint64_t)1 << j;
	}
	return chosen;
}

static uint64_t those_that(enum needs needs)
{
	uint64_t found = 0;

	for (size_t i = 0; i < ARRAY_SIZE(benchmarks); i++)
		found |= (uint64_t)(benchmarks[i].needs == needs) << i;
	return found;
}

static int run_each(struct bench *bench, uint64_t chosen)
{
	int status = EXIT_DONE;

	for (size_t i = 0; !status && i < ARRAY_SIZE(benchmarks); i++)
		if (chosen >> i & 1)
			status = benchmarks[i].run(bench);
	return status;
}

/* Closes the device. */
static int run_on_device(struct bench *bench, const struct request *request,
			 struct rig_device *device)
{
	uint64_t possible = those_that(NEEDS_GPU);
	struct bench_gpu gpu;
	bool adds;
	int status = bench_gpu_prepare(&gpu, device) ?: bench_gpu_adds(&gpu, &adds);

	if (!status && !adds && !request->simulated)
		status = cli_fail("%s gets the sums of vector_add wrong; run rig check",
				  gpu.info->name);
	if (!request->simulated || request->chosen != ALL)
		possible |= those_that(NEEDS_HARDWARE);
	bench->gpu = &gpu;
	status = status ?: run_each(bench, request->chosen & possible);
	bench->gpu = NULL;
	rig_close(device);
	return status;
}

static int run_on_gpus(struct bench *bench, const struct request *request)
{
	struct rig_device *device;
	int status = EXIT_DONE;
	bool has_run = false;

	if (request->selector)
		return bench_check(rig_open(request->selector, NULL, &device)) ?:
			       run_on_device(bench, request, device);
	for (unsigned int path = 0; !status && path < rig_path_count(); path++) {
		struct rig_list *list;

		if (rig_list_path(path, &list))
			continue;
		rig_list_free(list);
		if (rig_open(rig_path_name(path), NULL, &device)) {
			status = bench_skip_path(bench, path, rig_error_message());
			continue;
		}
		has_run = true;
		status = run_on_device(bench, request, device);
	}
	if (status || has_run)
		return status;
	if (request->chosen != ALL)
		return cli_fail("no path opens its first GPU; rig list says why");
	return bench_skip(bench, "gpu", "no path opens its first GPU; rig list says why");
}

static int run_all(struct bench *bench, const struct request *request)
{
	int status = EXIT_DONE;

	bench->simulated = request->simulated;
	if (request->chosen & (those_that(NEEDS_GPU) | those_that(NEEDS_HARDWARE)))
		status = run_on_gpus(bench, request);
	status = status ?: run_each(bench, request->chosen & those_that(NEEDS_CARDS));
	bench->simulated = false;
	return status ?: run_each(bench, request->chosen & those_that(NEEDS_NOTHING));
}

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value && value[0] ? value : NULL;
}

static int print_results(const struct bench *bench, bool is_json)
{
	if (is_json)
		return cli_print_json(
			json_pack("{sO sO}", "results", bench->results, "skipped", bench->skipped));
	print_table(bench);
	return EXIT_DONE;
}

static int parse_and_run(struct bench *bench, int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "device", required_argument, NULL, 'd' },
		{ "simulated", no_argument, NULL, 's' },
		{ "trace-input", required_argument, NULL, 't' },
		{ "internal-child", required_argument, NULL, 'c' },
		{ 0 },
	};
	const char *simulated = setting("RIG_BENCH_SIMULATED");
	struct request request = { .selector = setting("RIG_DEVICE"),
				   .simulated = simulated && strcmp(simulated, "0") };
	bool is_json = false;
	char *child = NULL;
	int option, status;

	while ((option = cli_next_option(argc, argv, options)) != -1) {
		if (option == 'j')
			is_json = true;
		else if (option == 'd')
			request.selector = optarg;
		else if (option == 's')
			request.simulated = true;
		else if (option == 'c')
			child = optarg;
		else
			bench->traces[bench->trace_count++] = optarg;
	}
	if (child)
		return bench_child(child, request.selector);
	request.chosen = choose(argv + optind, argc - optind);
	if (!request.chosen)
		return EXIT_USAGE;
	status = run_all(bench, &request);
	if (status && !json_array_size(bench->results))
		return status;
	return print_results(bench, is_json) ?: status;
}

static int run(int argc, char **argv)
{
	struct bench bench = { .traces = calloc(argc, sizeof(char *)),
			       .results = json_array(),
			       .skipped = json_array() };
	int status = bench.traces && bench.results && bench.skipped ?
			     parse_and_run(&bench, argc, argv) :
			     cli_fail("out of memory");

	json_decref(bench.skipped);
	json_decref(bench.results);
	free(bench.traces);
	return status;
}

const struct command command_bench = {
	.name = "bench",
	.summary = "Run the benchmarks, each beside its baseline",
	.usage =
		"[--json] [--device SELECTOR] [--simulated] [--trace-input GFX:FILES]... [BENCHMARK]...",
	.help = "Without --device, it measures the first GPU of each path. --simulated marks the\n"
		"results as not a real GPU's: its sums need not be right, and latency and bandwidth run\n"
		"only when named.\n\n"
		"launch        the host's time for a launch, against its bare stores and the vendor's runtime\n"
		"graph_replay  100 launches as a graph, against one by one\n"
		"threads       two threads on two queues, against one\n"
		"alloc         allocating and freeing 4 KiB, against malloc\n"
		"copy          uploading 64 MiB of ordinary memory, against memcpy\n"
		"first_result  from a process's start to a checked result on AMD, against ROCr\n"
		"scaling       time and memory at ten times the buffers, kernels and graph nodes\n"
		"latency       a launch and the wait for it, against the vendor's runtime\n"
		"bandwidth     copies to and from pinned memory, against the vendor's runtime\n"
		"list          rig list, against lspci -nn\n"
		"trace_decode  the rate and memory of decoding AMD thread traces: generated ones, or\n"
		"              those that each --trace-input names, as in 'gfx1100:run/*.sqtt'\n",
	.run = run,
};
