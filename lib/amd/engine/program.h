/* SPDX-License-Identifier: MIT */
#ifndef RIG_AMD_ENGINE_PROGRAM_H
#define RIG_AMD_ENGINE_PROGRAM_H

#include "amd/engine/memory.h"
#include "amd/formats/aql.h"
#include "amd/formats/dispatch.h"

#define AMD_ARG_BYTES_MAX (64 << 10)

struct amd_program {
	struct rig_amd_object *object;
	struct amd_buffer image;
	struct amd_buffer *managed; /* for each global; one that has a piece lives there instead */
};

/* What a launch works out for hidden arguments. Those of enum rig_amd_arg_role come first. */
enum amd_hidden {
	AMD_HIDDEN_SHARED_BASE = RIG_AMD_ARG_DYNAMIC_LDS_SIZE + 1,
	AMD_HIDDEN_PRIVATE_BASE,
	AMD_HIDDEN_QUEUE,
	AMD_HIDDEN_FULL_BUFFER, /* one that has no room, for OpenCL's printf() */
	AMD_HIDDEN_NULL,
	AMD_HIDDEN_VALUES,
};

struct amd_hidden_arg {
	uint32_t offset;
	uint16_t bytes;
	uint16_t value;
};

/* How code objects from version 5 on start their hidden arguments. A launch writes it whole. */
struct __attribute__((packed)) amd_grid_args {
	uint32_t blocks[3];
	uint16_t threads[3], remainders[3];
	uint64_t reserved[2], offsets[3];
	uint16_t dimensions;
};

/* An OpenCL __local pointer. The caller passes its size, and the kernel gets its place in LDS. */
struct amd_local_arg {
	uint32_t offset;
	uint32_t alignment;
};

/* A kernel's priv, in one allocation. */
struct amd_entry {
	struct rig_amd_kernel info;
	struct pm4_kernel pm4;
	uint64_t descriptor;
	uint32_t private_bytes;
	uint32_t scratch_wave_bytes;
	bool has_grid_args; /* at @grid_args_offset, and then not among @hidden */
	uint32_t grid_args_offset;
	uint32_t hidden_count, local_count;
	struct amd_hidden_arg *hidden;
	struct amd_local_arg *locals;
};

#endif
