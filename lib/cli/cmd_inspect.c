// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include <rig/amd_abi.h>
#include <rig/nv_abi.h>

#include "inspect/inspect.h"

#define FILE_BYTES_MAX ((size_t)1 << 30)

static int inspect_bytes(struct inspection *inspection, const void *data, size_t size)
{
	enum rig_amd_format amd = rig_amd_format_of(data, size);
	enum rig_nv_format nv = rig_nv_format_of(data, size);

	if (nv == RIG_NV_FORMAT_CUBIN)
		return inspect_cubin(inspection, data, size);
	if (nv == RIG_NV_FORMAT_FATBIN)
		return inspect_fatbin(inspection, data, size);
	if (amd == RIG_AMD_FORMAT_OBJECT)
		return inspect_amd_object(inspection, data, size);
	if (amd == RIG_AMD_FORMAT_BUNDLE)
		return inspect_amd_bundle(inspection, data, size);
	if (nv == RIG_NV_FORMAT_PTX)
		return cli_fail("%s: it is PTX source; compile it with ptxas and inspect the cubin",
				inspection->path);
	return cli_fail("%s: %s a cubin, a fatbin, an AMD code object or an offload bundle",
			inspection->path, size ? "it is not" : "it is empty, and not");
}

static int inspect_file(struct inspection *inspection)
{
	const char *found;
	void *data;
	size_t size;
	int status;

	status = cli_read_file(inspection->path, FILE_BYTES_MAX, &data, &size);
	if (status)
		return status;
	status = inspect_bytes(inspection, data, size);
	free(data);
	if (status || !inspection->target || json_object_get(inspection->report, "entries"))
		return status;
	found = json_string_value(json_object_get(inspection->report, "target"));
	if (strcmp(found, inspection->target))
		return cli_fail("%s: compiled for %s, not for %s", inspection->path, found,
				inspection->target);
	return EXIT_DONE;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "target", required_argument, NULL, 't' },
		{ 0 },
	};
	struct inspection inspection = { 0 };
	bool json = false;
	int option, status;

	while ((option = cli_next_option(argc, argv, options)) != -1) {
		if (option == 'j')
			json = true;
		else
			inspection.target = optarg;
	}
	if (argc - optind != 1)
		return cli_usage_error("inspect takes one file");
	if (inspection.target && !*inspection.target)
		return cli_usage_error("--target needs a value");
	inspection.path = argv[optind];
	inspection.report = json_object();
	status = inspect_file(&inspection);
	if (!status && json)
		return cli_print_json(inspection.report);
	if (!status)
		inspect_print_text(inspection.report);
	json_decref(inspection.report);
	return status;
}

const struct command command_inspect = {
	.name = "inspect",
	.summary = "Show the target, kernels and arguments of compiled GPU code",
	.usage = "[--json] [--target TARGET] FILE",
	.help = "FILE is a cubin, a fatbin, an AMD code object or an offload bundle.\n"
		"\n"
		"  --json           print JSON\n"
		"  --target TARGET  of a file's several targets, show this one and not the first:\n"
		"                   sm_90a, gfx1100, gfx90a:xnack+\n",
	.run = run,
};
