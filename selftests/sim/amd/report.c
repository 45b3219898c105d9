// SPDX-License-Identifier: MIT
/* What a card says of its driver: complaints, shortcuts, counters and the trace. */
#include "amd/gpu.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_MAX 256

struct note {
	struct note *next;
	char text[TEXT_MAX];
};

static const char *const counters[] = {
	"mode1_resets", "firmware_loads", "hdp_flushes", "tlb_invalidations", "doorbells",
	"vm_faults",	"smu_messages",	  "troubles",	 "shortcuts",
};

void gpu_count(struct gpu *gpu, const char *counter)
{
	++*sim_counter(gpu->card, counter);
}

void gpu_trace(struct gpu *gpu, const char *format, ...)
{
	va_list args;

	if (!gpu->trace)
		return;
	va_start(args, format);
	vfprintf(gpu->trace, format, args);
	va_end(args);
	fputc('\n', gpu->trace);
}

void gpu_complain(struct gpu *gpu, const char *format, ...)
{
	char text[TEXT_MAX];
	va_list args;

	if (gpu->trouble.fired)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	gpu_trace(gpu, "# complaint: %s", text);
	sim_complain(gpu->card, "%s", text);
}

static void log_once(struct gpu *gpu, const char text[TEXT_MAX])
{
	struct note **link = &gpu->shortcuts;

	for (; *link; link = &(*link)->next) {
		if (!strcmp((*link)->text, text))
			return;
	}
	*link = sim_alloc(sizeof(**link));
	memcpy((*link)->text, text, TEXT_MAX);
	fprintf(stderr, "vm: %s: shortcut: %s\n", gpu->card->model->name, text);
}

bool gpu_shortcut(struct gpu *gpu, const char *format, ...)
{
	char text[TEXT_MAX] = "";
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (!gpu->forgives_shortcuts) {
		gpu_complain(gpu, "%s", text);
		return false;
	}
	gpu_count(gpu, "shortcuts");
	gpu_trace(gpu, "# shortcut: %s", text);
	log_once(gpu, text);
	return true;
}

void reports_open(struct gpu *gpu)
{
	const char *path = sim_option(gpu->card, "trace");

	gpu->forgives_shortcuts = sim_option(gpu->card, "shortcuts");
	for (size_t i = 0; i < SIM_COUNT(counters); i++)
		sim_counter(gpu->card, counters[i]);
	if (!path)
		return;
	gpu->trace = fopen(path, "we");
	if (!gpu->trace)
		sim_usage_error(gpu->card, "cannot write the trace '%s': %s", path,
				strerror(errno));
	/* A run that times out is the one whose trace is wanted. */
	setlinebuf(gpu->trace);
}

void reports_close(struct gpu *gpu)
{
	while (gpu->shortcuts) {
		struct note *note = gpu->shortcuts;

		gpu->shortcuts = note->next;
		free(note);
	}
	if (gpu->trace)
		fclose(gpu->trace);
}
