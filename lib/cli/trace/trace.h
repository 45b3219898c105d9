/* SPDX-License-Identifier: MIT */
/* The parts of `rig trace`. Each call prints its own failure and returns an exit status. */
#ifndef RIG_CLI_TRACE_H
#define RIG_CLI_TRACE_H

#include <rig/amd_abi.h>

#include "manifest.h"

struct trace_request {
	const char *code_path, *kernel, *output;
	char target_name[RIG_AMD_TARGET_NAME_BYTES];
	struct rig_amd_version target;
	bool is_json, wants_instructions, has_target, has_load_address;
	uint64_t load_address;
	uint64_t clock_hz; /* 0 for each file's own */
	struct trace_file *files;
	int file_count;
};

/* The image that ran. Without one it is all zeros. */
struct trace_code {
	void *image;
	size_t bytes;
	uint64_t elf_address, entry_offset;
};

int trace_load_code(const struct trace_request *request, struct trace_code *code);

struct trace_instruction {
	uint64_t time;
	uint64_t address; /* as a disassembler shows it; or RIG_AMD_OFFSET_UNKNOWN */
	const char *kind;
};

struct trace_wave {
	struct rig_amd_wave wave;
	struct trace_instruction *instructions;
	size_t instruction_count;
};

/* Each returns an exit status. @marker may be NULL. */
struct trace_sink {
	int (*wave)(void *context, const struct trace_wave *wave);
	int (*marker)(void *context, const struct rig_amd_marker *marker);
	void *context;
};

/* A path of "-" is stdin. It keeps the instructions of running waves, and nothing else. */
int trace_read(const struct trace_request *request, const struct trace_code *code,
	       const struct trace_file *trace, const struct trace_sink *sink,
	       struct rig_amd_trace_summary *summary);

/* Returns @items with room for one more, or NULL with a message and @items untouched. */
void *trace_grow(void *items, size_t count, size_t item_size);

int trace_decode(const struct trace_request *request, const struct trace_code *code);
int trace_export(const struct trace_request *request, const struct trace_code *code);

#endif
