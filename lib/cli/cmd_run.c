// SPDX-License-Identifier: MIT
/* rig run: launches one kernel on files and numbers. */
#include <stdlib.h>
#include <string.h>

#include "kernel_args.h"
#include "profile.h"

struct request {
	const char *selector, *file, *kernel;
	struct rig_open_options open;
	struct rig_launch_config launch;
	struct profile_request profile;
	struct kernel_arg *args;
	struct rig_arg *passed;
};

/* The library judges the values, since it knows the device's limits. */
static int parse_axes(const char *option, const char *text, uint32_t size[3])
{
	const char *rest = text;

	size[0] = size[1] = size[2] = 1;
	for (int axis = 0; axis < 3; axis++) {
		size_t length = strcspn(rest, ",");
		char number[24] = "";
		uint64_t value;

		if (length >= sizeof(number) ||
		    !cli_parse_u64(memcpy(number, rest, length), UINT32_MAX, &value))
			break;
		size[axis] = value;
		if (!rest[length])
			return EXIT_DONE;
		rest += length + 1;
	}
	return cli_usage_error("%s takes X, X,Y or X,Y,Z, each a whole number below 2^32, not '%s'",
			       option, text);
}

static int parse_options(int argc, char **argv, struct request *request)
{
	static const struct option options[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "grid", required_argument, NULL, 'g' },
		{ "block", required_argument, NULL, 'b' },
		{ "shared", required_argument, NULL, 's' },
		{ "timeout", required_argument, NULL, 't' },
		{ "counters", required_argument, NULL, 'c' },
		{ "trace", required_argument, NULL, 'r' },
		{ "trace-bytes", required_argument, NULL, 'w' },
		{ NULL, 0, NULL, 0 },
	};
	const char *grid = NULL, *block = NULL;
	uint64_t value;
	int option;

	while ((option = cli_next_option(argc, argv, options)) != -1) {
		switch (option) {
		case 'd':
			request->selector = optarg;
			break;
		case 'g':
			grid = optarg;
			break;
		case 'b':
			block = optarg;
			break;
		case 's':
			if (!cli_parse_u64(optarg, UINT32_MAX, &value))
				return cli_usage_error("--shared takes a number of bytes, not '%s'",
						       optarg);
			request->launch.shared_bytes = value;
			break;
		case 'c':
			if (profile_parse_counters(&request->profile, optarg))
				return EXIT_USAGE;
			break;
		case 'r':
			request->profile.trace_folder = optarg;
			break;
		case 'w':
			if (profile_parse_window(&request->profile, optarg))
				return EXIT_USAGE;
			break;
		default:
			if (cli_parse_seconds("--timeout", optarg, &request->open.hang_timeout_ns))
				return EXIT_USAGE;
		}
	}
	if (argc - optind < 2)
		return cli_usage_error("give a file and a kernel");
	if (!grid || !block)
		return cli_usage_error("give both --grid and --block");
	if (request->profile.window_bytes && !request->profile.trace_folder)
		return cli_usage_error("--trace-bytes needs --trace");
	request->file = argv[optind++];
	request->kernel = argv[optind++];
	return parse_axes("--grid", grid, request->launch.grid) ?:
		       parse_axes("--block", block, request->launch.block);
}

static int launch_on(struct rig_device *device, struct request *request)
{
	struct rig_queue *queue = rig_device_queue(device);
	size_t count = request->launch.arg_count;
	struct rig_amd_profile *profile = NULL;
	struct rig_program *program;
	struct rig_kernel *kernel;
	int status = EXIT_DONE;

	if (rig_program_load_file(device, request->file, &program) ||
	    rig_program_kernel(program, request->kernel, &kernel))
		return cli_fail_library();
	for (size_t i = 0; i < count && !status; i++)
		status = kernel_arg_upload(&request->args[i], device, &request->passed[i]);
	if (status)
		return status;
	request->launch.args = request->passed;
	status = profile_begin(&request->profile, device, &profile);
	if (!status && (rig_launch(queue, kernel, &request->launch, NULL) ||
			(profile && rig_amd_profile_end(profile)) || rig_queue_finish(queue)))
		status = cli_fail_library();
	if (!status) {
		for (size_t i = 0; i < count; i++)
			status = kernel_arg_download(&request->args[i], device) ?: status;
		if (profile)
			status =
				profile_report(&request->profile, device, request->kernel, profile) ?:
					status;
	}
	rig_amd_profile_free(profile);
	return status;
}

static int carry_out(struct request *request, char **words)
{
	struct rig_device *device;
	int status = EXIT_DONE;

	for (size_t i = 0; i < request->launch.arg_count && !status; i++)
		status = kernel_arg_parse(&request->args[i], words[i]);
	if (status)
		return status;
	if (rig_open(request->selector, &request->open, &device))
		return cli_fail_library();
	status = launch_on(device, request);
	rig_close(device);
	return status;
}

static int run(int argc, char **argv)
{
	struct request request = {
		.open.size = sizeof(request.open),
		.launch.size = sizeof(request.launch),
	};
	int status = parse_options(argc, argv, &request);

	if (status)
		return status;
	request.launch.arg_count = argc - optind;
	request.args = calloc(argc, sizeof(*request.args));
	request.passed = calloc(argc, sizeof(*request.passed));
	if (request.args && request.passed)
		status = carry_out(&request, argv + optind);
	else
		status = cli_fail("out of memory");
	free(request.args);
	free(request.passed);
	return status;
}

const struct command command_run = {
	.name = "run",
	.summary = "Launch one kernel",
	.usage =
		"[--device SELECTOR] FILE KERNEL --grid X[,Y,Z] --block X[,Y,Z] [--shared BYTES] [--timeout SECONDS] [--counters NAMES] [--trace DIR [--trace-bytes BYTES]] ARG...",
	.help = "The grid counts blocks. The kernel counts as hung after --timeout, 60 by default.\n"
		"Files are written only if the kernel succeeds. Each ARG is one of:\n"
		"  in:FILE          a buffer holding the file\n"
		"  out:FILE:BYTES   a zeroed buffer, saved to the file\n"
		"  inout:FILE       a buffer holding the file, saved back to it\n"
		"  u8:N u16:N i32:N u32:N i64:N u64:N f32:X f64:X\n"
		"On an AMD GPU:\n"
		"  --counters NAMES      print these hardware counters, such as SQ_WAVES,GRBM_GUI_ACTIVE\n"
		"  --trace DIR           save each shader engine's thread trace as DIR/seNN.sqtt, with a\n"
		"                        manifest; DIR must hold no earlier trace\n"
		"  --trace-bytes BYTES   the room for each engine's trace, a multiple of 4096\n",
	.run = run,
};
