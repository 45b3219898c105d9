// SPDX-License-Identifier: MIT
/* Counts the calls that reach the stand-in drivers, and fails the one that a test asks for. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "preload/internal.h"

static struct {
	const char *name;
	_Atomic uint64_t count, failing;
	_Atomic int error;
} calls[] = {
	[CALL_OPEN] = { .name = "open" },
	[CALL_IOCTL] = { .name = "ioctl" },
	[CALL_MMAP] = { .name = "mmap" },
	[CALL_ANY] = { .name = "any" },
};

static enum call find_call(const char *name)
{
	size_t length = strcspn(name, ":");

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (strlen(calls[i].name) == length && !strncmp(name, calls[i].name, length))
			return i;
	preload_complain("sim", "'%s' is no call that is counted", name);
	return CALL_ANY;
}

uint64_t sim_count_calls(const char *call)
{
	return calls[find_call(call)].count;
}

void sim_fail_call(const char *call, uint64_t nth, int error)
{
	enum call found = find_call(call);

	calls[found].error = error;
	calls[found].failing = nth ? calls[found].count + nth : 0;
}

void calls_start(void)
{
	const char *text = preload_text("RIG_SIM_FAIL");
	uint64_t nth;
	char *end;

	if (!text || !strchr(text, ':'))
		return;
	nth = strtoull(strchr(text, ':') + 1, &end, 10);
	sim_fail_call(text, nth, *end == ':' ? (int)strtol(end + 1, NULL, 10) : ENOMEM);
}

static int count(enum call call)
{
	return ++calls[call].count == calls[call].failing ? -calls[call].error : 0;
}

int call_begin(enum call call)
{
	int own = count(call), any = count(CALL_ANY);

	return own ?: any;
}
