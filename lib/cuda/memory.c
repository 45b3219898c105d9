// SPDX-License-Identifier: MIT
/* Buffers, and the work that moves their contents. */
#include "core/util.h"
#include "cuda/internal.h"

static void release(const struct rig_buffer *buffer)
{
	if (buffer->origin == BUFFER_REGISTERED)
		cuda.cuMemHostUnregister(buffer->host);
	else if (buffer->memory == RIG_MEMORY_PINNED)
		cuda.cuMemFreeHost(buffer->host);
	else
		cuda.cuMemFree(buffer->address);
}

/* Portable, so that any device's queue can copy it at full speed. */
static int pin(struct rig_buffer *buffer, cu_address *address)
{
	int err;

	if (buffer->origin == BUFFER_REGISTERED)
		err = CU(cuMemHostRegister, buffer->host, buffer->bytes,
			 CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
	else
		err = CU(cuMemHostAlloc, &buffer->host, buffer->bytes,
			 CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
	if (err)
		return err;
	err = CU(cuMemHostGetDevicePointer, address, buffer->host, 0);
	if (err)
		release(buffer);
	return err;
}

static int allocate_on_device(size_t bytes, cu_address *address)
{
	int err = CU(cuMemAlloc, address, bytes);
	size_t free_bytes, total_bytes;

	if (err != -ENOMEM && err != -EINVAL)
		return err;
	if (cuda.cuMemGetInfo(&free_bytes, &total_bytes) != CUDA_SUCCESS)
		return err;
	return error_set(-ENOMEM, "out of memory, with %zu of %zu MiB free", free_bytes >> 20,
			 total_bytes >> 20);
}

static int import(struct rig_buffer *buffer, cu_address *address)
{
	unsigned int type = 0, managed = 0;
	cu_address given = buffer->address, start = 0;
	size_t bytes = 0;
	const struct {
		unsigned int attribute;
		void *value;
	} wanted[] = {
		{ CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address },
		{ CU_POINTER_ATTRIBUTE_MEMORY_TYPE, &type },
		{ CU_POINTER_ATTRIBUTE_IS_MANAGED, &managed },
		{ CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, &start },
		{ CU_POINTER_ATTRIBUTE_RANGE_SIZE, &bytes },
	};

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		int err = CU(cuPointerGetAttribute, wanted[i].value, wanted[i].attribute, given);

		if (err == -EINVAL)
			return error_set(-EFAULT,
					 "%#llx is not CUDA memory that this device can reach",
					 given);
		if (err)
			return err;
	}
	if (given < start || !range_fits(given - start, buffer->bytes, bytes))
		return error_set(-EFAULT,
				 "the range ends past its allocation, of %zu bytes at %#llx", bytes,
				 start);
	if (!managed && type != CU_MEMORYTYPE_HOST)
		return 0;
	buffer->memory = managed ? RIG_MEMORY_MANAGED : RIG_MEMORY_PINNED;
	return CU(cuPointerGetAttribute, &buffer->host, CU_POINTER_ATTRIBUTE_HOST_POINTER, given);
}

static int create(struct rig_buffer *buffer)
{
	cu_address address = 0;
	int err;

	if (buffer->origin == BUFFER_IMPORTED) {
		err = import(buffer, &address);
	} else if (buffer->memory == RIG_MEMORY_PINNED) {
		err = pin(buffer, &address);
	} else if (buffer->memory == RIG_MEMORY_MANAGED) {
		err = CU(cuMemAllocManaged, &address, buffer->bytes, CU_MEM_ATTACH_GLOBAL);
		buffer->host = (void *)(uintptr_t)address;
	} else {
		err = allocate_on_device(buffer->bytes, &address);
	}
	buffer->address = address;
	return err;
}

int cuda_buffer_create(struct rig_buffer *buffer)
{
	return IN_CONTEXT(buffer->device, create(buffer));
}

void cuda_buffer_free(struct rig_buffer *buffer)
{
	struct cuda_caller caller;

	if (buffer->origin == BUFFER_IMPORTED || !cuda_enter_to_free(buffer->device, &caller))
		return;
	release(buffer);
	cuda_leave(caller);
}

static cu_device location(const struct rig_device *place)
{
	return place ? cuda_device_of(place)->handle : CU_DEVICE_CPU;
}

int cuda_advise(struct rig_buffer *buffer, size_t offset, size_t bytes, enum rig_advice advice,
		struct rig_device *place)
{
	/* Each row ends with 0. */
	static const unsigned int steps[][4] = {
		[RIG_ADVICE_NONE] = { CU_MEM_ADVISE_UNSET_READ_MOSTLY,
				      CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION,
				      CU_MEM_ADVISE_UNSET_ACCESSED_BY },
		[RIG_ADVICE_READ_MOSTLY] = { CU_MEM_ADVISE_SET_READ_MOSTLY },
		[RIG_ADVICE_PREFER] = { CU_MEM_ADVISE_SET_PREFERRED_LOCATION },
		[RIG_ADVICE_ACCESSED_BY] = { CU_MEM_ADVISE_SET_ACCESSED_BY },
	};
	struct rig_device *device = buffer->device;
	int err = 0;

	for (const unsigned int *step = steps[advice]; *step && !err; step++)
		err = IN_CONTEXT(device, CU(cuMemAdvise, buffer->address + offset, bytes, *step,
					    location(place)));
	return err;
}

int cuda_prefetch(struct rig_queue *queue, uint64_t address, size_t bytes, struct rig_device *place)
{
	return IN_CONTEXT(queue->device, CU(cuMemPrefetchAsync, address, bytes, location(place),
					    cuda_stream_of(queue)));
}

cu_address cuda_copy_address(const struct rig_buffer *buffer, size_t offset)
{
	return (buffer->host ? (uintptr_t)buffer->host : buffer->address) + offset;
}

int cuda_copy(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
	      const struct rig_buffer *from, size_t from_offset, size_t bytes)
{
	cu_address target = cuda_copy_address(to, to_offset),
		   source = cuda_copy_address(from, from_offset);
	cu_context target_context = cuda_device_of(to->device)->context;
	cu_context source_context = cuda_device_of(from->device)->context;
	cu_stream stream = cuda_stream_of(queue);

	if (target_context != source_context && !to->host && !from->host)
		return IN_CONTEXT(queue->device, CU(cuMemcpyPeerAsync, target, target_context,
						    source, source_context, bytes, stream));
	return IN_CONTEXT(queue->device, CU(cuMemcpyAsync, target, source, bytes, stream));
}

static int fill(cu_stream stream, cu_address address, size_t count, uint32_t pattern,
		size_t pattern_bytes)
{
	if (pattern_bytes == sizeof(uint8_t))
		return CU(cuMemsetD8Async, address, pattern, count, stream);
	if (pattern_bytes == sizeof(uint16_t))
		return CU(cuMemsetD16Async, address, pattern, count, stream);
	return CU(cuMemsetD32Async, address, pattern, count, stream);
}

int cuda_fill(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
	      uint32_t pattern, size_t pattern_bytes)
{
	return IN_CONTEXT(queue->device, fill(cuda_stream_of(queue), buffer->address + offset,
					      bytes / pattern_bytes, pattern, pattern_bytes));
}
