/* SPDX-License-Identifier: MIT */
/* Lays out checked arguments as a kernel reads them. */
#ifndef RIG_CORE_ARGS_H
#define RIG_CORE_ARGS_H

#include <string.h>

#include "core/program.h"
#include "core/texture.h"

/* Writes one argument's bytes at @place. The usual sizes are one store each. */
static inline void kernel_pack_arg(const struct rig_arg *arg, void *place)
{
	if (arg->kind == RIG_ARG_BUFFER) {
		uint64_t address = ((const struct rig_buffer *)arg->object)->address + arg->amount;

		memcpy(place, &address, sizeof(address));
	} else if (arg->kind == RIG_ARG_TEXTURE) {
		memcpy(place, &((const struct rig_texture *)arg->object)->handle, sizeof(uint64_t));
	} else if (arg->amount == sizeof(uint32_t)) {
		memcpy(place, arg->object, sizeof(uint32_t));
	} else if (arg->amount == sizeof(uint64_t)) {
		memcpy(place, arg->object, sizeof(uint64_t));
	} else {
		memcpy(place, arg->object, arg->amount);
	}
}

/* Writes the arg_bytes bytes that a kernel reads its arguments from, leaving the padding alone. */
static inline void kernel_pack_args(const struct rig_kernel *kernel, const struct rig_arg *args,
				    void *packed)
{
	const uint32_t *offsets = kernel->arg_offsets;

	for (size_t left = kernel->info.arg_count; left; left--)
		kernel_pack_arg(args++, (char *)packed + *offsets++);
}

#endif
