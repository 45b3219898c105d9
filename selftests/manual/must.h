/* SPDX-License-Identifier: MIT */
#include <stdio.h>
#include <stdlib.h>

#include <rig/amd_abi.h>
#include <rig/rig.h>

static void must(int err)
{
	if (err) {
		fprintf(stderr, "%s\n", rig_error_message());
		exit(1);
	}
}
