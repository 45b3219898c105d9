/* SPDX-License-Identifier: MIT */
#ifndef RIG_CORE_UUID_H
#define RIG_CORE_UUID_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define UUID_BYTES 16

/* As nvidia-smi spells it: @prefix, and 37 more characters. */
static inline void uuid_format(char *text, const char *prefix, const uint8_t bytes[UUID_BYTES])
{
	text = stpcpy(text, prefix);
	for (int i = 0; i < UUID_BYTES; i++) {
		const char *dash = i == 0 || i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "";

		text += snprintf(text, sizeof("-00"), "%s%02x", dash, bytes[i]);
	}
}

#endif
