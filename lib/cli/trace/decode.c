// SPDX-License-Identifier: MIT
/* `rig trace decode` prints each wave as it ends, so its JSON is never held as a tree. */
#include <inttypes.h>
#include <stdio.h>

#include "trace.h"

static int output_status(void)
{
	return ferror(stdout) ? EXIT_FAILED : EXIT_DONE;
}

static void print_json_instructions(const struct trace_wave *wave)
{
	fputs(", \"instructions\": [", stdout);
	for (size_t i = 0; i < wave->instruction_count; i++) {
		const struct trace_instruction *instruction = &wave->instructions[i];

		printf("%s\n    {\"time\": %" PRIu64 ", \"kind\": \"%s\", \"address\": ",
		       i ? "," : "", instruction->time, instruction->kind);
		if (instruction->address == RIG_AMD_OFFSET_UNKNOWN)
			fputs("null}", stdout);
		else
			printf("%" PRIu64 "}", instruction->address);
	}
	fputs("\n  ]", stdout);
}

/* Nothing is printed before the first wave, so that a file of the wrong kind prints nothing. */
static int print_json_wave(void *context, const struct trace_wave *whole)
{
	const struct rig_amd_wave *wave = &whole->wave;
	bool *has_begun = context;

	printf("%s\n  {\"number\": %" PRIu64
	       ", \"array\": %u, \"cu\": %u, \"simd\": %u, \"slot\": %u, \"start\": %" PRIu64
	       ", \"end\": %" PRIu64,
	       *has_begun ? "," : "{\"waves\": [", wave->number, wave->array, wave->cu, wave->simd,
	       wave->slot, wave->start, wave->end);
	*has_begun = true;
	if (whole->instruction_count)
		print_json_instructions(whole);
	putchar('}');
	return output_status();
}

static int print_text_wave(void *context, const struct trace_wave *whole)
{
	const struct rig_amd_wave *wave = &whole->wave;
	bool *has_begun = context;

	if (!*has_begun)
		printf("%8s %5s %3s %4s %4s %12s %12s %10s\n", "WAVE", "ARRAY", "CU", "SIMD",
		       "SLOT", "START", "END", "CYCLES");
	*has_begun = true;
	printf("%8" PRIu64 " %5u %3u %4u %4u %12" PRIu64 " %12" PRIu64 " %10" PRIu64 "\n",
	       wave->number, wave->array, wave->cu, wave->simd, wave->slot, wave->start, wave->end,
	       wave->end - wave->start);
	for (size_t i = 0; i < whole->instruction_count; i++) {
		const struct trace_instruction *instruction = &whole->instructions[i];
		char address[24] = "?";

		if (instruction->address != RIG_AMD_OFFSET_UNKNOWN)
			snprintf(address, sizeof(address), "0x%" PRIx64, instruction->address);
		printf("%41" PRIu64 " %12s %s\n", instruction->time, address, instruction->kind);
	}
	return output_status();
}

static const char *fullness(const struct trace_file *file)
{
	if (!file->is_listed)
		return "null";
	return file->is_full ? "true" : "false";
}

int trace_decode(const struct trace_request *request, const struct trace_code *code)
{
	struct rig_amd_trace_summary summary;
	bool has_begun = false;
	struct trace_sink sink = {
		.wave = request->is_json ? print_json_wave : print_text_wave,
		.context = &has_begun,
	};
	int status = trace_read(request, code, request->files, &sink, &summary);

	if (status)
		return status;
	if (request->is_json)
		printf("%s], \"unfinished_waves\": %u, \"packets\": %" PRIu64
		       ", \"packets_lost\": %s, \"full\": %s}\n",
		       has_begun ? "\n" : "{\"waves\": [", summary.unfinished_waves,
		       summary.packets,
		       summary.flags & RIG_AMD_TRACE_PACKETS_LOST ? "true" : "false",
		       fullness(request->files));
	else
		printf("%" PRIu64 " waves and %u unfinished, in %" PRIu64 " packets\n",
		       summary.waves, summary.unfinished_waves, summary.packets);
	return EXIT_DONE;
}
