// SPDX-License-Identifier: MIT
/* Buffers and address spaces, as in amdkfd/kfd_chardev.c and amdgpu/amdgpu_amdkfd_gpuvm.c. */
#include <search.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kfd/kfd.h"

#define FLAG(name) KFD_IOC_ALLOC_MEM_FLAGS_##name
#define KINDS	   (FLAG(VRAM) | FLAG(GTT) | FLAG(USERPTR) | FLAG(DOORBELL) | FLAG(MMIO_REMAP))
/* DRM_FILE_PAGE_OFFSET_START */
#define FIRST_OFFSET (1ull << 32)
/* Only the start of a buffer is made dirty, so that a large one costs nothing until it is used. */
#define DIRTY_BYTES (256 << 10)
#define DIRT	    0xa5

static int compare_spans(const void *left, const void *right)
{
	const struct kfd_span *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

struct kfd_span *kfd_find_span(void *const *tree, uint64_t address)
{
	struct kfd_span byte = { .start = address, .end = address + 1 };
	struct kfd_span **found = address < UINT64_MAX ? tfind(&byte, tree, compare_spans) : NULL;

	return found ? *found : NULL;
}

/* False if it overlaps another. */
static bool add_span(void **tree, struct kfd_span *span)
{
	struct kfd_span **found = tsearch(span, tree, compare_spans);

	if (!found)
		abort();
	return *found == span;
}

struct kfd_buffer *kfd_find_buffer(struct kfd_process *process, uint64_t handle)
{
	struct kfd_device *device = kfd_find_device(process, handle >> 32);

	return device ? kfd_table_get(&device->buffers, (uint32_t)handle) : NULL;
}

/* The kernel faults every page in for writing, whatever the flags. */
static int take_user_pages(struct kfd_buffer *buffer, uint64_t address)
{
	void *own = (void *)((uintptr_t)buffer / KFD_PAGE * KFD_PAGE);

	if (!address)
		return -EINVAL;
	if (address % KFD_PAGE) {
		kfd_complain("user memory at %#" PRIx64 " does not start a page", address);
		return -EINVAL;
	}
	buffer->data = (uint8_t *)address;
	if (!preload_is_mapped(buffer->data, buffer->bytes))
		return -EFAULT;
	/* Before Linux 5.14 the host cannot tell. */
	if (madvise(buffer->data, buffer->bytes, MADV_POPULATE_WRITE) &&
	    !madvise(own, KFD_PAGE, MADV_POPULATE_WRITE))
		return -EPERM;
	return 0;
}

static int take_pages(struct kfd_buffer *buffer,
		      const struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
	struct kfd_device *device = buffer->device;

	if (buffer->flags & FLAG(USERPTR))
		return take_user_pages(buffer, args->mmap_offset);
	if (buffer->flags & (FLAG(VRAM) | FLAG(GTT)))
		buffer->pages = kfd_pages_create(device->process, buffer->bytes);
	else
		buffer->pages = buffer->flags & FLAG(DOORBELL) ? kfd_doorbells(device) :
								 kfd_registers(device);
	if (!buffer->pages)
		return -ENOMEM;
	buffer->data = buffer->pages->data;
	if (buffer->flags & FLAG(VRAM))
		memset(buffer->data, DIRT,
		       buffer->bytes < DIRTY_BYTES ? buffer->bytes : DIRTY_BYTES);
	else if (!(buffer->flags & FLAG(GTT)))
		buffer->pages->references++;
	return 0;
}

static int check_request(struct kfd_device *device,
			 const struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
	uint32_t flags = args->flags;

	if (!args->size || !device || !(flags & KINDS))
		return -EINVAL;
	if (flags & FLAG(VRAM) && flags & FLAG(PUBLIC) && kfd_machine()->small_bar)
		return -EINVAL;
	if (!device->render)
		return -ENODEV;
	if (flags & FLAG(DOORBELL) ? args->size != KFD_DOORBELL_BYTES :
				     flags & FLAG(MMIO_REMAP) && args->size != KFD_PAGE)
		return -EINVAL;
	if (flags & FLAG(AQL_QUEUE_MEM) || __builtin_popcount(flags & KINDS) > 1) {
		kfd_complain("memory with the flags %#x is not simulated", flags);
		return -EINVAL;
	}
	return args->size >= KFD_ADDRESS_LIMIT ? -ENOMEM : 0;
}

static uint64_t *usage_of(const struct kfd_buffer *buffer)
{
	return buffer->flags & FLAG(VRAM) ? &buffer->device->vram_used :
					    &buffer->device->process->system_used;
}

static uint64_t limit_of(const struct kfd_buffer *buffer)
{
	if (buffer->flags & FLAG(VRAM))
		return buffer->device->node->vram_bytes;
	/* The cards' save areas alone would fill a small test machine, and are never touched. */
	return (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize() + (16ull << 30);
}

int kfd_alloc_memory(struct kfd_process *process, void *data)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args *args = data;
	struct kfd_device *device = kfd_find_device(process, args->gpu_id);
	int error = check_request(device, args);
	struct kfd_buffer *buffer;

	if (error)
		return error;
	buffer = preload_allocate(sizeof(*buffer));
	*buffer = (struct kfd_buffer){ .device = device,
				       .address = args->va_addr,
				       .bytes = KFD_ALIGN(args->size, KFD_PAGE),
				       .flags = args->flags };
	error = *usage_of(buffer) + buffer->bytes > limit_of(buffer) ? -ENOMEM :
								       take_pages(buffer, args);
	if (error) {
		free(buffer);
		return error;
	}
	*usage_of(buffer) += buffer->bytes;
	buffer->handle = (uint64_t)args->gpu_id << 32 | kfd_table_add(&device->buffers, buffer);
	args->handle = buffer->handle;
	args->mmap_offset =
		args->flags & FLAG(MMIO_REMAP) ? KFD_MMAP_OFFSET(KFD_MMAP_MMIO, args->gpu_id) : 0;
	if (args->flags & (FLAG(VRAM) | FLAG(GTT))) {
		args->mmap_offset = FIRST_OFFSET + buffer->pages->offset;
		buffer->file_span =
			(struct kfd_span){ args->mmap_offset, args->mmap_offset + buffer->bytes,
					   buffer, 0 };
		add_span(&process->offsets, &buffer->file_span);
	}
	return 0;
}

int kfd_free_memory(struct kfd_process *process, void *data)
{
	uint64_t handle = ((struct kfd_ioctl_free_memory_of_gpu_args *)data)->handle;
	struct kfd_buffer *buffer = kfd_find_buffer(process, handle);

	if (handle && handle == process->event_page_handle)
		return -EPERM;
	if (!buffer)
		return -EINVAL;
	if (buffer->mappings)
		return -EBUSY;
	if (buffer->file_span.buffer)
		tdelete(&buffer->file_span, &process->offsets, compare_spans);
	kfd_table_remove(&buffer->device->buffers, (uint32_t)handle);
	*usage_of(buffer) -= buffer->bytes;
	kfd_pages_put(buffer->pages);
	free(buffer);
	return 0;
}

int kfd_available_memory(struct kfd_process *process, void *data)
{
	struct kfd_ioctl_get_available_memory_args *args = data;
	const struct kfd_device *device = kfd_find_device(process, args->gpu_id);

	if (!device)
		return -EINVAL;
	args->available = (device->node->vram_bytes - device->vram_used) >> 21 << 21;
	return 0;
}

static struct kfd_span *mapping_of(struct kfd_device *device, const struct kfd_buffer *buffer)
{
	struct kfd_span *span = kfd_find_span(&device->addresses, buffer->address);

	return span && span->buffer == buffer ? span : NULL;
}

static int map_one(struct kfd_device *device, struct kfd_buffer *buffer)
{
	bool on_card = buffer->flags & (FLAG(VRAM) | FLAG(DOORBELL) | FLAG(MMIO_REMAP));
	struct kfd_span *span;

	if (!device->render)
		return -ENODEV;
	if (mapping_of(device, buffer))
		return 0;
	if (!buffer->address || buffer->address % KFD_PAGE ||
	    buffer->address > KFD_ADDRESS_LIMIT - buffer->bytes ||
	    (on_card && !kfd_reaches(device->node, buffer->device->node)))
		return -EINVAL;
	span = preload_allocate(sizeof(*span));
	*span = (struct kfd_span){ buffer->address, buffer->address + buffer->bytes, buffer, 0 };
	if (!add_span(&device->addresses, span)) {
		free(span);
		return -EINVAL;
	}
	buffer->mappings++;
	return 0;
}

static int unmap_one(struct kfd_device *device, struct kfd_buffer *buffer)
{
	struct kfd_span *span = mapping_of(device, buffer);

	if (!span)
		return -EINVAL;
	if (span->queues && kfd_machine()->version >= KFD_CHECKS_QUEUES)
		return -EBUSY;
	if (span->queues) {
		kfd_complain("the buffer at %#" PRIx64 " is unmapped under a live queue",
			     span->start);
		return -EBUSY;
	}
	tdelete(span, &device->addresses, compare_spans);
	free(span);
	buffer->mappings--;
	if (device->gpu)
		kfd_forget(device, buffer);
	return 0;
}

/* Both ioctls take the same struct. */
static int for_each_device(struct kfd_process *process,
			   struct kfd_ioctl_map_memory_to_gpu_args *args,
			   int (*act)(struct kfd_device *device, struct kfd_buffer *buffer))
{
	struct kfd_buffer *buffer = kfd_find_buffer(process, args->handle);

	if (!args->n_devices || args->n_success > args->n_devices ||
	    !kfd_find_device(process, args->handle >> 32))
		return -EINVAL;
	if (!buffer)
		return -ENOMEM;
	for (; args->n_success < args->n_devices; args->n_success++) {
		struct kfd_device *device;
		uint32_t id;
		int error;

		if (!preload_copy_in(&id, (uint32_t *)args->device_ids_array_ptr + args->n_success,
				     sizeof(id)))
			return -EFAULT;
		device = kfd_find_device(process, id);
		error = device ? act(device, buffer) : -EINVAL;
		if (error)
			return error;
	}
	return 0;
}

int kfd_map_memory(struct kfd_process *process, void *data)
{
	return for_each_device(process, data, map_one);
}

int kfd_unmap_memory(struct kfd_process *process, void *data)
{
	return for_each_device(process, data, unmap_one);
}
