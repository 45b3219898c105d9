// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rig/rig.h>

#include "trace/trace.h"

#define SHARED_OPTIONS                                                                          \
	{ "target", required_argument, NULL, 't' }, { "instructions", no_argument, NULL, 'i' }, \
		{ "code", required_argument, NULL, 'c' },                                       \
		{ "kernel", required_argument, NULL, 'k' },                                     \
		{ "load-address", required_argument, NULL, 'l' }

static const struct option decode_options[] = {
	SHARED_OPTIONS,
	{ "json", no_argument, NULL, 'j' },
	{ 0 },
};

static const struct option export_options[] = {
	SHARED_OPTIONS,
	{ "output", required_argument, NULL, 'o' },
	{ "clock-hz", required_argument, NULL, 'z' },
	{ 0 },
};

static int take_option(struct trace_request *request, int option)
{
	switch (option) {
	case 't':
		request->has_target = true;
		if (rig_amd_target_parse(optarg, &request->target))
			return cli_usage_error("%s", rig_error_message());
		break;
	case 'c':
		request->code_path = optarg;
		request->wants_instructions = true;
		break;
	case 'i':
		request->wants_instructions = true;
		break;
	case 'k':
		request->kernel = optarg;
		break;
	case 'l':
		request->has_load_address = true;
		if (!cli_parse_u64(optarg, UINT64_MAX, &request->load_address))
			return cli_usage_error("'%s' is not an address", optarg);
		break;
	case 'j':
		request->is_json = true;
		break;
	case 'o':
		request->output = optarg;
		break;
	default:
		if (!cli_parse_u64(optarg, UINT64_MAX, &request->clock_hz) ||
		    request->clock_hz < TRACE_MIN_CLOCK_HZ)
			return cli_usage_error("'%s' is not a frequency of 1 MHz or more", optarg);
	}
	return EXIT_DONE;
}

static int parse(struct trace_request *request, int argc, char **argv, bool is_export)
{
	const struct option *options = is_export ? export_options : decode_options;
	int option;

	while ((option = cli_next_option(argc, argv, options)) != -1)
		if (take_option(request, option))
			return EXIT_USAGE;
	request->file_count = argc - optind;
	if (!request->file_count || (!is_export && request->file_count > 1))
		return cli_usage_error("give %s",
				       is_export ? "a file for each engine" : "one file");
	if (!!request->kernel + request->has_load_address > !!request->code_path)
		return cli_usage_error(
			"--kernel and --load-address need --code, and exclude each other");
	return EXIT_DONE;
}

static int take_target_from_files(struct trace_request *request)
{
	const struct trace_file *first = request->files;

	for (const struct trace_file *file = first; file < first + request->file_count; file++) {
		if (!file->is_listed && strcmp(file->path, "-") && access(file->path, F_OK))
			return cli_fail("cannot open %s: %s", file->path, strerror(errno));
		if (!file->is_listed)
			return cli_usage_error("--target is needed: no manifest lists %s",
					       file->path);
		if (memcmp(&file->target, &first->target, sizeof(file->target)))
			return cli_fail("%s and %s are traces of different targets", first->path,
					file->path);
	}
	request->target = first->target;
	return EXIT_DONE;
}

static int describe_files(struct trace_request *request, char **paths)
{
	int status = EXIT_DONE;

	request->files = calloc(request->file_count, sizeof(*request->files));
	if (!request->files)
		return cli_fail("out of memory");
	for (int i = 0; !status && i < request->file_count; i++)
		status = manifest_describe(paths[i], &request->files[i]);
	if (!status && !request->has_target)
		status = take_target_from_files(request);
	if (status)
		return status;
	if (rig_amd_target_name(request->target, request->target_name))
		return cli_fail_library();
	if (request->wants_instructions && request->target.major < 11)
		return cli_fail("instructions are decoded for GFX11 and GFX12, and not for %s",
				request->target_name);
	return EXIT_DONE;
}

static int run(int argc, char **argv)
{
	struct trace_request request = { .output = "-" };
	bool is_export = argc > 1 && !strcmp(argv[1], "export");
	struct trace_code code = { 0 };
	int status;

	if (!is_export && (argc < 2 || strcmp(argv[1], "decode")))
		return cli_usage_error("say decode or export");
	status = parse(&request, argc - 1, argv + 1, is_export) ?:
			 describe_files(&request, argv + 1 + optind);
	if (!status && request.code_path)
		status = trace_load_code(&request, &code);
	if (!status)
		status = is_export ? trace_export(&request, &code) : trace_decode(&request, &code);
	free(code.image);
	free(request.files);
	return status;
}

const struct command command_trace = {
	.name = "trace",
	.summary = "Decode an AMD thread trace, or export it for Perfetto",
	.usage = "decode [--target GFX] [--json] [OPTION]... FILE\n"
		 "export [--target GFX] [--output FILE] [--clock-hz HZ] [OPTION]... FILE...",
	.help = "A FILE is one shader engine's trace; - is stdin. The target and the clock come from the\n"
		"manifest beside it, unless given; without one, --target is needed. On GFX11 and GFX12:\n"
		"  --instructions          list what the traced waves issued\n"
		"  --code FILE             the same, with addresses from the code object that ran\n"
		"  --kernel NAME           the kernel that every wave ran, if the file has several\n"
		"  --load-address ADDRESS  or where the GPU saw the file's address 0\n",
	.run = run,
};
