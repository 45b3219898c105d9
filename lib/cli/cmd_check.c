// SPDX-License-Identifier: MIT
/* rig check: runs the conformance suite, and reports in KTAP. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "check/check.h"

static const unsigned char nvidia_kernels[] = {
#include "kernels.fatbin.inc"
};

static const unsigned char amd_kernels[] = {
#include "kernels.bundle.inc"
};

static const unsigned char metal_kernels[] = {
#include "kernels.h.inc"
#include "kernels.metal.inc"
};

/* The suite's kernels, by the start of the GPU's architecture. Metal compiles for any. */
static const struct {
	const char *architecture;
	const void *code;
	size_t bytes;
} images[] = {
	{ "sm_", nvidia_kernels, sizeof(nvidia_kernels) },
	{ "gfx", amd_kernels, sizeof(amd_kernels) },
	{ "METAL", metal_kernels, sizeof(metal_kernels) },
};

struct totals {
	unsigned int passed, failed, skipped;
};

static void print_machine(void)
{
	struct utsname system;

	printf("KTAP version 1\n# rig %s\n", rig_version());
	if (!uname(&system))
		printf("# system: %s %s %s\n", system.sysname, system.release, system.machine);
}

static void print_gpu(const struct rig_gpu_info *gpu)
{
	printf("# gpu: %s, %s, %s, %u compute units, %llu MiB\n", gpu->name, gpu->product,
	       gpu->architecture, gpu->compute_units,
	       (unsigned long long)(gpu->memory_bytes >> 20));
	printf("# bus: %s\n", gpu->bus[0] ? gpu->bus : "none");
	printf("# driver: %s %s\n", rig_path_name(gpu->path), gpu->driver_version);
}

static void print_comment(const char *text)
{
	while (*text) {
		int length = strcspn(text, "\n");

		printf("# %.*s\n", length, text);
		text += length + (text[length] == '\n');
	}
}

/* The reason goes into the report too, which is often all that is kept. */
__attribute__((format(printf, 1, 2))) static int bail_out(const char *format, ...)
{
	char *reason;
	va_list args;
	int length;

	va_start(args, format);
	length = vasprintf(&reason, format, args);
	va_end(args);
	if (length < 0)
		return cli_fail("out of memory");
	length = strcspn(reason, "\n");
	printf("Bail out! %.*s\n", length, reason);
	print_comment(reason + length + (reason[length] == '\n'));
	cli_fail("%s", reason);
	free(reason);
	return EXIT_FAILED;
}

static void run_check(struct run *run, const struct check *check, struct totals *totals)
{
	unsigned int number = totals->passed + totals->failed + totals->skipped + 1;
	bool passed;

	if ((run->info->features & check->features) != check->features) {
		printf("ok %u %s # SKIP this device lacks the feature\n", number, check->name);
		totals->skipped++;
		return;
	}
	run_begin(run);
	passed = check->passes(run);
	run_end(run);
	if (run->skip) {
		printf("ok %u %s # SKIP %s\n", number, check->name, run->skip);
		totals->skipped++;
		return;
	}
	/* Cleaning up waits for the last of the check's work, which may yet fault. */
	if (passed && check != fault_checks && rig_device_status(run->device)) {
		run_explain(run, "%s", rig_error_message());
		passed = false;
	}
	printf("%s %u %s\n", passed ? "ok" : "not ok", number, check->name);
	print_comment(run->why);
	fflush(stdout);
	*(passed ? &totals->passed : &totals->failed) += 1;
}

static int prepare(struct run *run, const char *selector)
{
	const char *architecture;

	if (rig_open(selector, NULL, &run->device))
		return bail_out("%s", rig_error_message());
	run->info = rig_device_get_info(run->device);
	architecture = run_is_on_metal(run) ? "METAL" : run->info->gpu->architecture;
	print_gpu(run->info->gpu);
	for (size_t i = 0; i < ARRAY_SIZE(images); i++) {
		if (strncmp(architecture, images[i].architecture, strlen(images[i].architecture)))
			continue;
		run->code = images[i].code;
		run->code_bytes = images[i].bytes;
	}
	if (!run->code)
		return bail_out("the suite has no kernels for '%s'", architecture);
	if (rig_program_load(run->device, run->code, run->code_bytes, &run->program))
		return bail_out("cannot load the suite's kernels: %s", rig_error_message());
	return EXIT_DONE;
}

static int check_same_path(const struct run *run)
{
	const struct rig_gpu_info *gpu = rig_device_get_info(run->device)->gpu;
	const struct rig_gpu_info *peer = rig_device_get_info(run->peer->device)->gpu;

	if (gpu->path != peer->path)
		return bail_out("%s and %s are not of one path", gpu->name, peer->name);
	return EXIT_DONE;
}

static int run_suite(struct run *run, bool with_faults)
{
	const struct check *const groups[] = {
		memory_checks,
		kernel_checks,
		queue_checks,
		unit_checks,
		texture_checks,
		graph_checks,
		refusal_checks,
		run->peer ? peer_checks : NULL,
		with_faults ? fault_checks : NULL,
	};
	struct totals totals = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		for (const struct check *check = groups[i]; check && check->name; check++)
			run_check(run, check, &totals);
	printf("1..%u\n# %u passed, %u failed, %u skipped\n",
	       totals.passed + totals.failed + totals.skipped, totals.passed, totals.failed,
	       totals.skipped);
	return totals.failed ? EXIT_FAILED : EXIT_DONE;
}

static int check(int argc, char **argv)
{
	static const struct option options[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "peer", required_argument, NULL, 'p' },
		{ "faults", no_argument, NULL, 'f' },
		{ NULL, 0, NULL, 0 },
	};
	const char *selector = NULL, *peer_selector = NULL;
	struct run run = { 0 }, peer = { 0 };
	bool with_faults = false;
	int option, status;

	while ((option = cli_next_option(argc, argv, options)) != -1) {
		if (option == 'f')
			with_faults = true;
		else
			*(option == 'd' ? &selector : &peer_selector) = optarg;
	}
	if (optind < argc)
		return cli_usage_error("unexpected '%s'", argv[optind]);
	/* It would keep a launch from returning to the host that its kernel is waiting for. */
	unsetenv("CUDA_LAUNCH_BLOCKING");
	print_machine();
	status = prepare(&run, selector);
	if (!status && peer_selector) {
		run.peer = &peer;
		status = prepare(&peer, peer_selector) ?: check_same_path(&run);
	}
	if (!status)
		status = run_suite(&run, with_faults);
	rig_close(peer.device);
	rig_close(run.device);
	return status;
}

const struct command command_check = {
	.name = "check",
	.summary = "Run the conformance suite on a GPU",
	.usage = "[--device SELECTOR] [--peer SELECTOR] [--faults]",
	.help = "Without --device it takes the first GPU that opens. Paste the whole report into a bug\n"
		"report; it has no UUID, serial number or host name.\n"
		"  --peer SELECTOR   also check copies, waits and shared memory with a second GPU\n"
		"  --faults          end with a kernel that faults, which the kernel's log will show\n",
	.run = check,
};
