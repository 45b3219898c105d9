// SPDX-License-Identifier: MIT
/* Streams a file through the decoder, and joins each wave with its instructions. */
#include <ctype.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rig/rig.h>

#include "trace.h"

#define SLOTS	    32
#define CHUNK_BYTES (64 << 10)
/* Fewer bytes than these could be packets that happen to be printable. */
#define MIN_TEXT_BYTES 16

static const char *const kind_names[] = {
	[RIG_AMD_INSTRUCTION_SALU] = "salu",
	[RIG_AMD_INSTRUCTION_SMEM] = "smem",
	[RIG_AMD_INSTRUCTION_VALU] = "valu",
	[RIG_AMD_INSTRUCTION_VMEM] = "vmem",
	[RIG_AMD_INSTRUCTION_FLAT] = "flat",
	[RIG_AMD_INSTRUCTION_LDS] = "lds",
	[RIG_AMD_INSTRUCTION_BRANCH_TAKEN] = "branch_taken",
	[RIG_AMD_INSTRUCTION_BRANCH_NOT_TAKEN] = "branch_not_taken",
	[RIG_AMD_INSTRUCTION_JUMP] = "jump",
	[RIG_AMD_INSTRUCTION_IMMEDIATE] = "immediate",
	[RIG_AMD_INSTRUCTION_MESSAGE] = "message",
	[RIG_AMD_INSTRUCTION_END] = "end",
};

struct reading {
	const struct trace_code *code;
	const struct trace_sink *sink;
	struct trace_wave traced[SLOTS];
};

void *trace_grow(void *items, size_t count, size_t item_size)
{
	if (count & (count - 1))
		return items;
	items = reallocarray(items, count ? 2 * count : 1, item_size);
	if (!items)
		cli_fail("out of memory");
	return items;
}

static int take_instruction(void *context, const struct rig_amd_instruction *instruction)
{
	struct reading *reading = context;
	struct trace_wave *wave = &reading->traced[instruction->slot];
	struct trace_instruction *list;

	if (wave->wave.number != instruction->wave)
		wave->instruction_count = 0;
	wave->wave.number = instruction->wave;
	list = trace_grow(wave->instructions, wave->instruction_count, sizeof(*list));
	if (!list)
		return EXIT_FAILED;
	wave->instructions = list;
	list[wave->instruction_count++] = (struct trace_instruction){
		.time = instruction->time,
		.address = instruction->offset == RIG_AMD_OFFSET_UNKNOWN ?
				   RIG_AMD_OFFSET_UNKNOWN :
				   instruction->offset + reading->code->elf_address,
		.kind = kind_names[instruction->kind],
	};
	return EXIT_DONE;
}

static int take_wave(void *context, const struct rig_amd_wave *wave)
{
	struct reading *reading = context;
	struct trace_wave whole = reading->traced[wave->slot];

	if (whole.wave.number != wave->number)
		whole.instruction_count = 0;
	whole.wave = *wave;
	return reading->sink->wave(reading->sink->context, &whole);
}

static int take_marker(void *context, const struct rig_amd_marker *marker)
{
	const struct trace_sink *sink = ((struct reading *)context)->sink;

	return sink->marker(sink->context, marker);
}

static bool is_text(const char *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (!isprint((unsigned char)data[i]) && !isspace((unsigned char)data[i]))
			return false;
	return size >= MIN_TEXT_BYTES;
}

/*
 * A GFX9 trace needs no header and any bytes are packets, so its decoder would find waves in these.
 */
static const char *foreign_kind(const char *start, size_t size)
{
	if (size >= SELFMAG && !memcmp(start, ELFMAG, SELFMAG))
		return "an ELF file";
	if (rig_amd_format_of(start, size) == RIG_AMD_FORMAT_BUNDLE)
		return "an offload bundle";
	return is_text(start, size) ? "text" : NULL;
}

/* The library's failures are negative, and the sink's exit statuses positive. */
static int feed(struct rig_amd_decoder *decoder, FILE *file, const char *path,
		struct rig_amd_trace_summary *summary)
{
	char chunk[CHUNK_BYTES];
	int err = 0;

	for (bool is_first = true; !err && !feof(file); is_first = false) {
		size_t size = fread(chunk, 1, sizeof(chunk), file);
		const char *kind = is_first ? foreign_kind(chunk, size) : NULL;

		if (ferror(file))
			return cli_fail("cannot read %s: %s", path, strerror(errno));
		if (kind)
			return cli_fail("%s: it is %s, and not a thread trace", path, kind);
		err = rig_amd_decoder_feed(decoder, chunk, size);
	}
	if (!err)
		err = rig_amd_decoder_finish(decoder, summary);
	if (!err && summary->flags & RIG_AMD_TRACE_PACKETS_LOST)
		fprintf(stderr, "rig: %s: the GPU dropped packets, so waves may be missing\n",
			path);
	return err < 0 ? cli_fail("%s: %s", path, rig_error_message()) : err;
}

int trace_read(const struct trace_request *request, const struct trace_code *code,
	       const struct trace_file *trace, const struct trace_sink *sink,
	       struct rig_amd_trace_summary *summary)
{
	struct reading reading = { .code = code, .sink = sink };
	struct rig_amd_decoder_options options = {
		.size = sizeof(options),
		.target = request->target,
		.flags = request->has_load_address ? 0 : RIG_AMD_DECODER_FIND_CODE,
		.wave = take_wave,
		.instruction = request->wants_instructions ? take_instruction : NULL,
		.marker = sink->marker ? take_marker : NULL,
		.context = &reading,
		.code = code->image,
		.code_bytes = code->bytes,
		.code_address = request->load_address + code->elf_address,
		.entry_offset = code->entry_offset,
	};
	const char *path = trace->path;
	struct rig_amd_decoder *decoder;
	FILE *file;
	int status;

	*summary = (struct rig_amd_trace_summary){ .size = sizeof(*summary) };
	if (rig_amd_decoder_create(&options, &decoder))
		return cli_fail_library();
	file = strcmp(path, "-") ? fopen(path, "rbe") : stdin;
	status = file ? feed(decoder, file, path, summary) :
			cli_fail("cannot open %s: %s", path, strerror(errno));
	if (!status && trace->is_full)
		fprintf(stderr, "rig: %s: it filled up, so waves may be missing\n", path);
	if (file && file != stdin)
		fclose(file);
	rig_amd_decoder_free(decoder);
	for (size_t i = 0; i < SLOTS; i++)
		free(reading.traced[i].instructions);
	return status;
}
