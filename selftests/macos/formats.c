// SPDX-License-Identifier: MIT
/* Prints what a format's functions give in a build that has no parsers. */
#include <stdio.h>
#include <string.h>

#include <rig/nv_abi.h>
#include <rig/rig.h>

int main(void)
{
	static const char ptx[] = ".version 8.0\n.target sm_75\n";
	struct rig_cubin *cubin = NULL;
	int err = rig_cubin_parse(ptx, sizeof(ptx), &cubin);

	printf("%d %d %s: %s\n", !!cubin, rig_nv_format_of(ptx, sizeof(ptx)), strerror(-err),
	       rig_error_message());
	rig_cubin_free(cubin);
	return 0;
}
