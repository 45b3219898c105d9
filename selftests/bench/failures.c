// SPDX-License-Identifier: MIT
/* What the benchmarks' files need of the command. */
#include <stdarg.h>
#include <stdio.h>

#include <rig/rig.h>

#define COMMANDS(X)
#include "cli/cli.h"

int cli_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	return EXIT_FAILED;
}

int cli_fail_library(void)
{
	return cli_fail("%s", rig_error_message());
}
