// SPDX-License-Identifier: MIT
/* VRAM, GTT and register pages: ranges of one sparse file, which are never used twice. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kfd/kfd.h"

struct kfd_pages *kfd_pages_create(struct kfd_process *process, uint64_t bytes)
{
	uint64_t offset = process->memory_end;
	struct kfd_pages *pages;
	void *data;

	if (ftruncate(process->memory, offset + bytes))
		return NULL;
	data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
		    process->memory, offset);
	if (data == MAP_FAILED)
		return NULL;
	process->memory_end += bytes;
	pages = preload_allocate(sizeof(*pages));
	*pages = (struct kfd_pages){ process, offset, bytes, data, 1 };
	return pages;
}

void kfd_pages_put(struct kfd_pages *pages)
{
	if (!pages || --pages->references)
		return;
	munmap(pages->data, pages->bytes);
	if (pages->process == kfd_current())
		fallocate(pages->process->memory, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  pages->offset, pages->bytes);
	free(pages);
}

int kfd_pages_map(struct kfd_pages *pages, struct preload_mapping *mapping)
{
	if (!pages)
		return -ENOMEM;
	if (mapping->bytes > pages->bytes || !(mapping->flags & MAP_SHARED))
		return -EINVAL;
	pages->references++;
	mapping->state = pages;
	mapping->backing = pages->process->memory;
	mapping->backing_offset = pages->offset;
	return 0;
}

void kfd_pages_unmapped(struct preload_mapping *mapping)
{
	kfd_lock();
	kfd_pages_put(mapping->state);
	kfd_unlock();
}

static struct kfd_pages *all_ones(struct kfd_process *process, struct kfd_pages **kept,
				  size_t bytes)
{
	if (*kept)
		return *kept;
	*kept = kfd_pages_create(process, bytes);
	if (*kept)
		memset((*kept)->data, 0xff, bytes);
	return *kept;
}

struct kfd_pages *kfd_doorbells(struct kfd_device *device)
{
	return all_ones(device->process, &device->doorbells, KFD_DOORBELL_BYTES);
}

/* The partitions of a card share its page. */
struct kfd_pages *kfd_registers(struct kfd_device *device)
{
	return all_ones(device->process, &(device - device->node->partition)->registers, KFD_PAGE);
}
