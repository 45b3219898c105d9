// SPDX-License-Identifier: MIT
/* rig capture: records this machine, for `rig list --sysroot`. */
#include <rig/rig.h>

#include "cli.h"

static int capture(int argc, char **argv)
{
	static const struct option options[] = { { "identities", no_argument, NULL, 'i' }, { 0 } };
	uint32_t flags = 0;

	while (cli_next_option(argc, argv, options) != -1)
		flags |= RIG_CAPTURE_IDENTITIES;
	if (argc - optind != 1)
		return cli_usage_error("give one folder");
	return rig_capture(argv[optind], flags) ? cli_fail_library() : EXIT_DONE;
}

const struct command command_capture = {
	.name = "capture",
	.summary = "Record what listing reads of this machine",
	.usage = "[--identities] DIR",
	.help = "DIR is made, or must be empty. `rig list --sysroot DIR` replays it anywhere.\n"
		"  --identities  also record UUIDs and serial numbers\n",
	.run = capture,
};
