// SPDX-License-Identifier: MIT
/* The commands that need rig.ko, or NVIDIA's and AMD's formats. */
#include "cli/cli.h"

static int refuse(int argc, char **argv)
{
	(void)argc;
	return cli_fail("'rig %s' needs Linux", argv[0]);
}

#define LINUX_ONLY(word)                                                                \
	const struct command command_##word = {                                         \
		.name = #word, .summary = "(Linux only)", .usage = "...", .run = refuse \
	}

LINUX_ONLY(bench);
LINUX_ONLY(claim);
LINUX_ONLY(inspect);
LINUX_ONLY(release);
LINUX_ONLY(runlist);
LINUX_ONLY(trace);
LINUX_ONLY(watch);
