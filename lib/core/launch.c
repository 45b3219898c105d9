// SPDX-License-Identifier: MIT
/* Checks a launch against the kernel's own metadata, and lays out its arguments. */
#include <string.h>

#include "core/program.h"
#include "core/queue.h"
#include "core/sized.h"
#include "core/texture.h"
#include "core/unit_mask.h"

static int check_axes(const char *what, const uint32_t size[3], const uint32_t limit[3])
{
	for (int axis = 0; axis < 3; axis++)
		if (!size[axis] || size[axis] > limit[axis])
			return error_set(-EINVAL, "the %s is %u,%u,%u, but its %c must be 1 to %u",
					 what, size[0], size[1], size[2], "xyz"[axis], limit[axis]);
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

static inline int check_arg(struct rig_device *device, const struct rig_kernel *kernel,
			    size_t index, const struct rig_arg *arg)
{
	size_t bytes;
	int err = measure_arg(device, arg, &bytes);

	if (!err && device->ops->check_arg)
		err = device->ops->check_arg(kernel, index, arg);
	else if (!err && bytes != kernel->info.arg_sizes[index])
		err = error_set(-EINVAL, "the kernel takes %u bytes, but was given %zu",
				kernel->info.arg_sizes[index], bytes);
	return err ? error_prefix(err, "argument %zu of %s", index + 1, kernel->info.name) : 0;
}

int kernel_check_arg(struct rig_device *device, const struct rig_kernel *kernel, size_t index,
		     const struct rig_arg *arg)
{
	return check_arg(device, kernel, index, arg);
}

static int check_args(struct rig_device *device, const struct rig_kernel *kernel,
		      const struct rig_launch *launch)
{
	const struct rig_kernel_info *info = &kernel->info;
	int err = 0;

	if (launch->arg_count != info->arg_count)
		return error_set(-EINVAL, "%s takes %zu argument%s, not %zu", info->name,
				 info->arg_count, info->arg_count == 1 ? "" : "s",
				 launch->arg_count);
	if (launch->arg_count && !launch->args)
		return error_set(-EINVAL, "the launch's args is NULL");
	for (size_t i = 0; i < launch->arg_count && !err; i++)
		err = check_arg(device, kernel, i, &launch->args[i]);
	return err;
}

int kernel_check_launch(struct rig_device *device, const struct rig_kernel *kernel,
			const struct rig_launch *launch)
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

static inline void pack_arg(const struct rig_arg *arg, void *place)
{
	uint64_t word;

	if (arg->kind == RIG_ARG_VALUE) {
		memcpy(place, arg->object, arg->amount);
		return;
	}
	if (arg->kind == RIG_ARG_BUFFER)
		word = ((const struct rig_buffer *)arg->object)->address + arg->amount;
	else
		word = ((const struct rig_texture *)arg->object)->handle;
	memcpy(place, &word, sizeof(word));
}

void kernel_pack_arg(const struct rig_arg *arg, void *place)
{
	pack_arg(arg, place);
}

void kernel_pack_args(const struct rig_kernel *kernel, const struct rig_arg *args, void *packed)
{
	for (size_t i = 0; i < kernel->info.arg_count; i++)
		pack_arg(&args[i], (char *)packed + kernel->arg_offsets[i]);
}

int rig_launch(struct rig_queue *queue, struct rig_kernel *kernel, const struct rig_launch *launch,
	       struct rig_point *done)
{
	struct rig_launch resized;
	int err;

	REQUIRE(queue);
	REQUIRE(kernel);
	REQUIRE(launch);
	if (launch->size != sizeof(*launch)) {
		err = sized_read(&resized, sizeof(resized), launch, "rig_launch");
		if (err)
			return err;
		launch = &resized;
	}
	err = kernel_check_launch(queue->device, kernel, launch) ?: queue_begin(queue);
	if (err)
		return err;
	return queue_end(queue, queue->device->ops->launch(queue, kernel, launch), done);
}
