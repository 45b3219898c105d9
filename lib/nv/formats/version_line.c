// SPDX-License-Identifier: MIT
/*
 * The open module says "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  570.144  Release",
 * and the closed one "NVRM version: NVIDIA UNIX x86_64 Kernel Module  570.144  Thu".
 */
#include <stdio.h>
#include <string.h>

#include "nv/formats/version_line.h"

bool nv_version_line_parse(const char *text, char *version, size_t size)
{
	while (*text && *text != '\n') {
		size_t length = strcspn(text, " \t\n");

		if (strspn(text, "0123456789.") == length && memchr(text, '.', length)) {
			snprintf(version, size, "%.*s", (int)length, text);
			return true;
		}
		text += length;
		text += strspn(text, " \t");
	}
	return false;
}
