// SPDX-License-Identifier: MIT
/* The vendor's own handles behind rig's objects. */
#include "core/program.h"
#include "core/queue.h"
#include "core/texture.h"

static int get_native(struct rig_device *device, enum object_type type, void *object,
		      enum rig_native kind, uintptr_t *handle)
{
	if (device->ops->native && device->ops->native(type, object, kind, handle))
		return 0;
	return error_set(-EOPNOTSUPP, "%s: this object has no native handle of kind %u",
			 device->gpu.info.name, kind);
}

int rig_device_native(struct rig_device *device, enum rig_native kind, uintptr_t *handle)
{
	REQUIRE(device);
	REQUIRE(handle);
	return get_native(device, OBJECT_DEVICE, device, kind, handle);
}

int rig_queue_native(struct rig_queue *queue, enum rig_native kind, uintptr_t *handle)
{
	int err;

	REQUIRE(queue);
	REQUIRE(handle);
	err = get_native(queue->device, OBJECT_QUEUE, queue, kind, handle);
	if (!err && kind == RIG_NATIVE_CUDA_STREAM)
		queue->shared = true;
	return err;
}

int rig_program_native(struct rig_program *program, enum rig_native kind, uintptr_t *handle)
{
	REQUIRE(program);
	REQUIRE(handle);
	return get_native(program->device, OBJECT_PROGRAM, program, kind, handle);
}

int rig_kernel_native(struct rig_kernel *kernel, enum rig_native kind, uintptr_t *handle)
{
	REQUIRE(kernel);
	REQUIRE(handle);
	return get_native(kernel->program->device, OBJECT_KERNEL, kernel, kind, handle);
}

int rig_texture_native(struct rig_texture *texture, enum rig_native kind, uintptr_t *handle)
{
	REQUIRE(texture);
	REQUIRE(handle);
	return get_native(texture->device, OBJECT_TEXTURE, texture, kind, handle);
}
