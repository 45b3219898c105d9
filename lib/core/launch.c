// SPDX-License-Identifier: MIT
/* Checks a launch against the kernel's own metadata, and submits it. */
#include <inttypes.h>

#include "core/program.h"
#include "core/queue.h"
#include "core/sized.h"
#include "core/texture.h"
#include "core/unit_mask.h"
#include "core/util.h"

static ALWAYS_INLINE int check_axes(const char *what, const uint32_t size[3],
				    const uint32_t limit[3])
{
#pragma GCC unroll 3
	for (int axis = 0; axis < 3; axis++)
		if (size[axis] - 1 >= limit[axis])
			return error_set(-EINVAL, "the %s is %u,%u,%u, but its %c must be 1 to %u",
					 what, size[0], size[1], size[2], "xyz"[axis], limit[axis]);
	return 0;
}

inline int kernel_check_block(const struct rig_kernel *kernel, uint64_t threads,
			      uint32_t shared_bytes)
{
	const struct rig_kernel_info *info = &kernel->info;

	if (!threads || threads > info->max_block_threads)
		return error_set(-EINVAL, "a block of %s has 1 to %u threads, not %" PRIu64,
				 info->name, info->max_block_threads, threads);
	if (shared_bytes > info->max_dynamic_shared_bytes)
		return error_set(-EINVAL, "%s can have %u bytes of dynamic shared memory, not %u",
				 info->name, info->max_dynamic_shared_bytes, shared_bytes);
	return 0;
}

/* Gives the bytes that @arg takes among the kernel's arguments. */
static int measure_arg(struct rig_device *device, const struct rig_arg *arg, size_t *bytes)
{
	const struct rig_texture *texture = arg->object;
	const struct rig_buffer *buffer = arg->object;

	if (!arg->object)
		return error_set(-EINVAL, "it is NULL; for a null pointer, pass a zero by value");
	*bytes = sizeof(uint64_t);
	switch (arg->kind) {
	case RIG_ARG_VALUE:
		*bytes = arg->amount;
		return 0;
	case RIG_ARG_BUFFER:
		if (arg->amount > buffer->bytes)
			return error_set(-ERANGE, "offset %zu is past its %zu-byte buffer",
					 arg->amount, buffer->bytes);
		return buffer->device == device ? 0 : device_reaches(device, buffer->device);
	case RIG_ARG_TEXTURE:
		if (texture->device != device)
			return error_set(-EXDEV, "the texture belongs to another device");
		return 0;
	}
	return error_set(-EINVAL, "its kind, %u, is unknown", arg->kind);
}

int kernel_check_arg(struct rig_device *device, const struct rig_kernel *kernel, size_t index,
		     const struct rig_arg *arg)
{
	const struct rig_kernel_info *info = &kernel->info;
	size_t bytes;
	int err = measure_arg(device, arg, &bytes);

	if (!err && device->ops->check_arg)
		err = device->ops->check_arg(kernel, index, arg);
	else if (!err && bytes != info->arg_sizes[index])
		err = error_set(-EINVAL, "the kernel takes %u bytes, but was given %zu",
				info->arg_sizes[index], bytes);
	return err ? error_prefix(err, "argument %zu of %s", index + 1, info->name) : 0;
}

/* The usual arguments, which need no closer look. */
static ALWAYS_INLINE bool is_plain(const struct rig_device *device, const struct rig_arg *arg,
				   uint32_t bytes)
{
	const struct rig_buffer *buffer = arg->object;

	if (arg->kind == RIG_ARG_BUFFER)
		return buffer && bytes == sizeof(uint64_t) && buffer->device == device &&
		       arg->amount <= buffer->bytes;
	return arg->kind == RIG_ARG_VALUE && arg->object && arg->amount == bytes;
}

static __attribute__((noinline)) int check_each_arg(struct rig_device *device,
						    const struct rig_kernel *kernel,
						    const struct rig_arg *args)
{
	int err = 0;

	for (size_t i = 0; i < kernel->info.arg_count && !err; i++)
		err = kernel_check_arg(device, kernel, i, &args[i]);
	return err;
}

static ALWAYS_INLINE int check_args(struct rig_device *device, const struct rig_kernel *kernel,
				    const struct rig_launch_config *launch)
{
	const struct rig_kernel_info *info = &kernel->info;

	if (launch->arg_count != info->arg_count)
		return error_set(-EINVAL, "%s takes %zu argument%s, not %zu", info->name,
				 info->arg_count, info->arg_count == 1 ? "" : "s",
				 launch->arg_count);
	if (launch->arg_count && !launch->args)
		return error_set(-EINVAL, "the launch's args is NULL");
	if (device->ops->check_arg)
		return check_each_arg(device, kernel, launch->args);
	for (size_t i = 0; i < launch->arg_count; i++)
		if (!is_plain(device, &launch->args[i], info->arg_sizes[i]))
			return check_each_arg(device, kernel, launch->args);
	return 0;
}

static ALWAYS_INLINE int check_launch(struct rig_device *device, const struct rig_kernel *kernel,
				      const struct rig_launch_config *launch)
{
	const uint32_t *block = launch->block;
	int err;

	if (kernel->program->device != device)
		return error_set(-EXDEV, "%s was loaded on another device than the queue's",
				 kernel->info.name);
	if (launch->flags)
		return error_set(-EINVAL, "unknown launch flags %#x", launch->flags);
	err = check_axes("grid", launch->grid, device->info.max_grid);
	if (!err)
		err = check_axes("block", block, device->info.max_block);
	if (!err)
		err = kernel_check_block(kernel, (uint64_t)block[0] * block[1] * block[2],
					 launch->shared_bytes);
	if (!err)
		err = unit_mask_check(device, &launch->units, RIG_FEATURE_LAUNCH_MASK,
				      "a launch's unit mask");
	return err ?: check_args(device, kernel, launch);
}

int kernel_check_launch(struct rig_device *device, const struct rig_kernel *kernel,
			const struct rig_launch_config *launch)
{
	return check_launch(device, kernel, launch);
}

int rig_launch(struct rig_queue *queue, struct rig_kernel *kernel,
	       const struct rig_launch_config *launch, struct rig_point *done)
{
	struct rig_launch_config resized;
	int err;

	REQUIRE(queue);
	REQUIRE(kernel);
	REQUIRE(launch);
	if (launch->size != sizeof(*launch)) {
		err = sized_read(&resized, sizeof(resized), launch, "rig_launch_config");
		if (err)
			return err;
		launch = &resized;
	}
	err = check_launch(queue->device, kernel, launch) ?: queue_begin(queue);
	if (err)
		return err;
	return queue_end(queue, queue->device->ops->launch(queue, kernel, launch), done);
}
