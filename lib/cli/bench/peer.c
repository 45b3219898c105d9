// SPDX-License-Identifier: MIT
/* Measuring in a child: both its side and the parent's. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rig/amd_abi.h>

#include "peer.h"

/* The vendors' waits have no bound, so a child has one. */
#define CHILD_SECONDS 120

int bench_load(const char *const *files, const struct bench_symbol *symbols, size_t count)
{
	void *library = NULL;
	char why[512] = "";

	for (size_t i = 0; files[i] && !library; i++) {
		library = dlopen(files[i], RTLD_LAZY | RTLD_LOCAL);
		/* That a file is absent matters less than why another would not load. */
		if (!library && (!i || !strncmp(why, files[i - 1], strlen(files[i - 1]))))
			snprintf(why, sizeof(why), "%s", dlerror());
	}
	if (!library)
		return cli_fail("%s", why);
	for (size_t i = 0; i < count; i++) {
		void *address = dlsym(library, symbols[i].name);

		if (!address)
			return cli_fail("%s", dlerror());
		memcpy(symbols[i].place, (const void *)&address, sizeof(address));
	}
	return EXIT_DONE;
}

int bench_amd_object(const char *architecture, const void **object, size_t *bytes)
{
	struct rig_amd_bundle_entry entry = { .size = sizeof(entry) };
	static struct rig_amd_bundle *bundle;

	if (bench_find_code(architecture, object, bytes))
		return EXIT_FAILED;
	if (rig_amd_bundle_parse(*object, *bytes, &bundle))
		return cli_fail_library();
	for (uint32_t i = 0; !rig_amd_bundle_get_entry(bundle, i, &entry); i++) {
		if (!entry.target || strcmp(entry.target, architecture))
			continue;
		*object = entry.data;
		*bytes = entry.bytes;
		return EXIT_DONE;
	}
	return cli_fail("the kernel for %s is a generic one, which AMD's runtimes are not given",
			architecture);
}

static int burst(void *context)
{
	const struct bench_peer *peer = context;
	int status = EXIT_DONE;

	for (int i = 0; !status && i < BENCH_BURST; i++)
		status = peer->launch(NULL);
	return status;
}

static int round_trip(void *context)
{
	const struct bench_peer *peer = context;

	return peer->launch(NULL) ?: peer->finish(NULL);
}

static int print_measure(struct bench_peer *peer, const char *measure)
{
	const struct {
		const char *name;
		struct bench_job job;
	} measures[] = {
		{ "launch", { burst, peer, BENCH_BURST, peer->finish } },
		{ "latency", { round_trip, peer, 1, NULL } },
		{ "upload", { peer->upload, NULL, 1, NULL } },
		{ "download", { peer->download, NULL, 1, NULL } },
	};
	struct bench_figure figure;

	for (size_t i = 0; i < ARRAY_SIZE(measures); i++) {
		if (strcmp(measure, measures[i].name))
			continue;
		if (bench_times(&measures[i].job, 1, &figure) || peer->finish(NULL))
			return EXIT_FAILED;
		printf("[%f, %f, %f]\n", figure.value, figure.low, figure.high);
		return EXIT_DONE;
	}
	return cli_usage_error("no measure is named '%s'", measure);
}

static int open_on_cuda(const char *bus, struct rig_device **device)
{
	const struct rig_gpu_info *gpu;
	struct rig_list *list;
	size_t i = 0;
	int status;

	if (rig_list_path(RIG_PATH_CUDA, &list))
		return cli_fail_library();
	while ((gpu = rig_list_get_gpu(list, i)) && strcmp(gpu->bus, bus))
		i++;
	status = gpu ? bench_check(rig_open(gpu->name, NULL, device)) :
		       cli_fail("CUDA does not find the GPU at %s", bus);
	rig_list_free(list);
	return status;
}

static int measure_cuda(const char *bus, const char *measure, bool copies)
{
	struct rig_device *device = NULL;
	struct bench_peer peer;
	struct bench_gpu gpu;
	int status = open_on_cuda(bus, &device) ?: bench_gpu_prepare(&gpu, device);

	if (!status)
		status = bench_cuda_open(&gpu, copies, &peer);
	if (!status) {
		status = print_measure(&peer, measure);
		bench_cuda_close();
	}
	rig_close(device);
	return status;
}

static int add_with_rig(const char *name)
{
	static struct bench_gpu gpu;
	struct rig_device *device;
	bool adds;

	if (rig_open(name, NULL, &device))
		return cli_fail_library();
	if (bench_gpu_prepare(&gpu, device) || bench_gpu_adds(&gpu, &adds))
		return EXIT_FAILED;
	return adds ? EXIT_DONE : cli_fail("the sums are wrong");
}

/* It tells the time of the result, and leaves all teardown out. */
static int end_first_result(int status)
{
	if (!status)
		printf("%.0f\n", bench_now_ns());
	fflush(stdout);
	_exit(status);
}

int bench_child(char *job, const char *selector)
{
	const char *runtime = strsep(&job, ","), *measure = strsep(&job, ",");
	struct bench_peer peer;
	bool copies;

	if (!job || !selector)
		return cli_usage_error("--internal-child is for rig's own use");
	alarm(CHILD_SECONDS);
	copies = !strcmp(measure, "upload") || !strcmp(measure, "download");
	if (!strcmp(runtime, "rig"))
		return end_first_result(add_with_rig(selector));
	if (!strcmp(runtime, "ROCr"))
		return end_first_result(bench_rocr_add(selector, job));
	if (!strcmp(runtime, "CUDA"))
		return measure_cuda(selector, measure, copies);
	if (!strcmp(runtime, "HIP"))
		return bench_hip_open(selector, job, copies, &peer) ?:
								      print_measure(&peer, measure);
	return cli_usage_error("no runtime is named '%s'", runtime);
}

const char *bench_peer_name(const struct bench_gpu *gpu)
{
	if (gpu->info->path == RIG_PATH_CUDA || gpu->info->path == RIG_PATH_NV)
		return "CUDA";
	return gpu->info->path == RIG_PATH_AMD ? "HIP" : NULL;
}

static bool read_figure(const char *text, struct bench_figure *figure)
{
	json_t *root = json_loads(text, 0, NULL);
	bool is_read = !json_unpack(root, "[fff!]", &figure->value, &figure->low, &figure->high);

	json_decref(root);
	return is_read;
}

int bench_ask_peer(struct bench *bench, const char *name, const char *measure,
		   struct bench_figure *figure)
{
	const char *runtime = bench_peer_name(bench->gpu);
	char why[BENCH_OUTPUT_BYTES + 32];
	struct bench_process child;

	*figure = (struct bench_figure){ 0 };
	if (!runtime)
		return EXIT_DONE;
	bench_plan_child(&child, bench->gpu, runtime, measure);
	if (bench_run_process(&child) && read_figure(child.output, figure))
		return EXIT_DONE;
	*figure = (struct bench_figure){ 0 };
	snprintf(why, sizeof(why), "no figure from %s: %s", runtime, child.output);
	return bench_skip(bench, name, why);
}
