// SPDX-License-Identifier: MIT
/* The CUDA path's tables. */
#include "cuda/path.h"
#include "cuda/internal.h"

static bool native(enum object_type type, void *object, enum rig_native kind, uintptr_t *handle)
{
	const struct rig_program *program = object;
	const struct rig_texture *texture = object;
	const struct rig_kernel *kernel = object;

	if (type == OBJECT_DEVICE && kind == RIG_NATIVE_CUDA_DEVICE)
		*handle = cuda_device_of(object)->handle;
	else if (type == OBJECT_DEVICE && kind == RIG_NATIVE_CUDA_CONTEXT)
		*handle = (uintptr_t)cuda_device_of(object)->context;
	else if (type == OBJECT_QUEUE && kind == RIG_NATIVE_CUDA_STREAM)
		*handle = (uintptr_t)cuda_stream_of(object);
	else if (type == OBJECT_PROGRAM && kind == RIG_NATIVE_CUDA_MODULE)
		*handle = (uintptr_t)((const struct cuda_program *)program->priv)->module;
	else if (type == OBJECT_KERNEL && kind == RIG_NATIVE_CUDA_FUNCTION)
		*handle = (uintptr_t)((const struct cuda_kernel *)kernel->priv)->function;
	else if (type == OBJECT_TEXTURE && kind == RIG_NATIVE_CUDA_TEXTURE)
		*handle = texture->handle;
	else
		return false;
	return true;
}

static const struct device_ops cuda_ops = {
	.host_copies_block = true,
	.close = cuda_close,
	.property_name = cuda_property_name,
	.property = cuda_property,
	.enable_peer = cuda_enable_peer,
	.buffer_create = cuda_buffer_create,
	.buffer_free = cuda_buffer_free,
	.program_load = cuda_program_load,
	.program_free = cuda_program_free,
	.kernel_prepare = cuda_kernel_prepare,
	.global_prepare = cuda_global_prepare,
	.occupancy = cuda_occupancy,
	.queue_create = cuda_queue_create,
	.queue_free = cuda_queue_free,
	.launch = cuda_launch,
	.copy = cuda_copy,
	.fill = cuda_fill,
	.wait_point = cuda_wait_point,
	.signal = cuda_signal,
	.graph_build = cuda_graph_build,
	.graph_replay = cuda_graph_replay,
	.graph_free = cuda_graph_free,
	.poll = cuda_poll,
	.timestamp = cuda_timestamp,
	.advise = cuda_advise,
	.prefetch = cuda_prefetch,
	.texture_create = cuda_texture_create,
	.texture_free = cuda_texture_free,
	.native = native,
};

static int open_device(struct rig_device *device, const struct rig_open_options *options)
{
	int err = cuda_open(device, options);

	if (!err)
		device->ops = &cuda_ops;
	return err;
}

const struct path cuda_path = { .list = cuda_list, .open = open_device };
