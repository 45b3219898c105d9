/* SPDX-License-Identifier: MIT */
#ifndef RIG_CORE_PROGRAM_H
#define RIG_CORE_PROGRAM_H

#include "core/buffer.h"

struct rig_kernel {
	struct rig_kernel_info info;
	struct rig_program *program;
	uint32_t *arg_sizes;
	uint32_t *arg_offsets;
	uint32_t arg_bytes;
	bool prepared;
	void *priv;
};

struct global {
	const char *name;
	struct rig_buffer buffer;
	bool prepared;
};

/* The path keeps the names, and gives both tables in strcmp() order. */
struct rig_program {
	struct roster_entry entry;
	struct rig_device *device;
	void *priv;
	struct uses uses;
	pthread_mutex_t prepare_lock;
	size_t kernel_count;
	struct rig_kernel *kernels;
	size_t global_count;
	struct global *globals;
};

/* These allocate tables for the path to fill. The core frees them, also if the load fails. */
int program_reserve(struct rig_program *program, size_t kernel_count, size_t global_count);
int kernel_reserve_args(struct rig_kernel *kernel, size_t arg_count);

/* 0 if one block of @kernel may have that many threads and that much dynamic shared memory. */
int kernel_check_block(const struct rig_kernel *kernel, uint64_t threads, uint32_t shared_bytes);

/* 0 if rig_launch() takes these. @launch has the library's own size. */
int kernel_check_launch(struct rig_device *device, const struct rig_kernel *kernel,
			const struct rig_launch_config *launch);
int kernel_check_arg(struct rig_device *device, const struct rig_kernel *kernel, size_t index,
		     const struct rig_arg *arg);

void program_destroy(void *program);

#endif
