// SPDX-License-Identifier: MIT
/* Memory: each allocation takes addresses of the process, and has them on every GPU. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "amd/kfd/internal.h"
#include "core/reserve.h"
#include "core/util.h"

/* What one entry of a page directory maps. */
#define HUGE_PAGE_BYTES MIB(2)

#define FLAG(name) KFD_IOC_ALLOC_MEM_FLAGS_##name
#define USABLE	   (FLAG(WRITABLE) | FLAG(EXECUTABLE) | FLAG(NO_SUBSTITUTE))
#define SNOOPED	   (FLAG(COHERENT) | FLAG(UNCACHED))

static const uint32_t flags_of[] = {
	[AMD_MEMORY_DEVICE] = USABLE | FLAG(VRAM),
	[AMD_MEMORY_VISIBLE] = USABLE | FLAG(VRAM) | FLAG(PUBLIC),
	[AMD_MEMORY_HOST] = USABLE | SNOOPED | FLAG(GTT),
	[AMD_MEMORY_USER] = USABLE | SNOOPED | FLAG(USERPTR),
};

struct share {
	struct share *next;
	struct kfd_gpu *gpu;
	unsigned int users;
};

struct allocation {
	struct kfd_gpu *owner;
	void *reserved;
	uint64_t handle; /* or 0 */
	bool is_mapped;
	struct share *shares;
};

uint64_t kfd_memory_handle(const struct amd_memory *memory)
{
	return ((const struct allocation *)memory->priv)->handle;
}

static int map_on(struct kfd_gpu *gpu, uint64_t handle)
{
	struct kfd_ioctl_map_memory_to_gpu_args args = {
		.handle = handle,
		.device_ids_array_ptr = (uintptr_t)&gpu->id,
		.n_devices = 1,
	};

	return KFD_CALL(gpu->process, MAP_MEMORY_TO_GPU, &args);
}

static void unmap_from(struct kfd_gpu *gpu, uint64_t handle)
{
	struct kfd_ioctl_unmap_memory_from_gpu_args args = {
		.handle = handle,
		.device_ids_array_ptr = (uintptr_t)&gpu->id,
		.n_devices = 1,
	};

	KFD_TRY(gpu->process, UNMAP_MEMORY_FROM_GPU, &args);
}

/* If the kernel keeps the memory, its addresses must not be used again. */
static void release(struct kfd_gpu *gpu, uint64_t handle, void *reserved, uint64_t bytes)
{
	struct kfd_ioctl_free_memory_of_gpu_args args = { .handle = handle };

	if (!handle || !KFD_TRY(gpu->process, FREE_MEMORY_OF_GPU, &args))
		reserve_release(reserved, bytes);
	else
		reserve_again(reserved, bytes);
}

static int explain_refusal(struct kfd_gpu *gpu, const struct amd_memory *memory, int err)
{
	struct kfd_ioctl_get_available_memory_args left = { .gpu_id = gpu->id };
	bool is_vram = flags_of[memory->kind] & FLAG(VRAM);

	if (err == -ENOMEM && is_vram && !KFD_TRY(gpu->process, AVAILABLE_MEMORY, &left))
		return error_set(err, "out of memory, with %" PRIu64 " MiB free",
				 (uint64_t)left.available >> 20);
	if (err == -ENOMEM && !is_vram)
		return error_set(err,
				 "out of memory that amdgpu may pin; see its gttsize parameter");
	if (err == -EINVAL && memory->kind == AMD_MEMORY_VISIBLE)
		return error_set(
			-EOPNOTSUPP,
			"the card's BAR does not show all of its memory; turn on Resizable BAR in the machine's firmware");
	if ((err == -EFAULT || err == -EPERM) && memory->kind == AMD_MEMORY_USER)
		return error_set(-EINVAL, "some of it is not ordinary, writable memory");
	return kfd_failure(err, "KFD's ALLOC_MEMORY_OF_GPU");
}

/* A child of a fork must not be able to write to its parent's rings. */
static int map_for_host(void *place, uint64_t bytes, int fd, uint64_t offset)
{
	if (mmap(place, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, offset) ==
		    MAP_FAILED ||
	    madvise(place, bytes, MADV_DONTFORK))
		return kfd_failure(errno > 0 ? -errno : -EIO, "mmap() of the GPU's memory");
	return 0;
}

static int allocate(struct allocation *made, struct amd_memory *memory)
{
	struct kfd_gpu *gpu = made->owner;
	struct kfd_ioctl_alloc_memory_of_gpu_args args = {
		.va_addr = (uintptr_t)made->reserved,
		.size = memory->bytes,
		.mmap_offset = memory->kind == AMD_MEMORY_USER ? (uintptr_t)memory->host : 0,
		.gpu_id = gpu->id,
		.flags = flags_of[memory->kind],
	};
	int err = KFD_TRY(gpu->process, ALLOC_MEMORY_OF_GPU, &args);

	if (err)
		return explain_refusal(gpu, memory, err);
	made->handle = args.handle;
	memory->address = (uintptr_t)made->reserved;
	if (memory->kind == AMD_MEMORY_VISIBLE || memory->kind == AMD_MEMORY_HOST) {
		memory->host = made->reserved;
		err = map_for_host(made->reserved, memory->bytes, gpu->render_fd, args.mmap_offset);
	}
	if (!err)
		err = map_on(gpu, made->handle);
	made->is_mapped = !err;
	return err;
}

int kfd_memory_alloc(struct kfd_gpu *gpu, struct amd_memory *memory)
{
	struct allocation *made = calloc(1, sizeof(*made));
	size_t alignment = memory->bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : AMD_PAGE_BYTES;
	int err;

	if (!made)
		return error_no_memory();
	made->owner = gpu;
	memory->priv = made;
	err = reserve_addresses(memory->bytes, alignment, &made->reserved) ?:
									     allocate(made, memory);
	if (err)
		kfd_memory_free(gpu, memory);
	return err;
}

void kfd_memory_free(struct kfd_gpu *gpu, struct amd_memory *memory)
{
	struct allocation *made = memory->priv;

	if (made->is_mapped)
		unmap_from(gpu, made->handle);
	release(gpu, made->handle, made->reserved, memory->bytes);
	free(made);
	memory->priv = NULL;
}

static struct share **find_share(struct allocation *made, const struct kfd_gpu *gpu)
{
	struct share **link = &made->shares;

	while (*link && (*link)->gpu != gpu)
		link = &(*link)->next;
	return link;
}

int kfd_memory_share(struct kfd_gpu *gpu, struct amd_memory *memory)
{
	struct allocation *made = memory->priv;
	struct share **link = find_share(made, gpu);

	if (gpu == made->owner)
		return 0;
	if (!*link) {
		struct share *share = calloc(1, sizeof(*share));
		int err = share ? map_on(gpu, made->handle) : error_no_memory();

		if (err) {
			free(share);
			return err;
		}
		share->gpu = gpu;
		*link = share;
	}
	(*link)->users++;
	return 0;
}

void kfd_memory_unshare(struct kfd_gpu *gpu, struct amd_memory *memory)
{
	struct allocation *made = memory->priv;
	struct share **link = find_share(made, gpu), *share = *link;

	if (!share || --share->users)
		return;
	unmap_from(gpu, made->handle);
	*link = share->next;
	free(share);
}

/* There is no such page in a virtual function, nor with pages above 4 KiB. That is -ENOMEM. */
int kfd_map_hdp_page(struct kfd_gpu *gpu)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args args = {
		.size = sysconf(_SC_PAGESIZE),
		.gpu_id = gpu->id,
		.flags = FLAG(MMIO_REMAP) | FLAG(WRITABLE) | FLAG(COHERENT),
	};
	void *page;
	int err = reserve_addresses(args.size, args.size, &page);

	if (err)
		return err;
	args.va_addr = (uintptr_t)page;
	err = KFD_TRY(gpu->process, ALLOC_MEMORY_OF_GPU, &args);
	if (err) {
		reserve_release(page, args.size);
		return err == -ENOMEM ? 0 : kfd_failure(err, "KFD's mapping of the HDP flush");
	}
	gpu->hdp_page = page;
	gpu->hdp_handle = args.handle;
	return map_for_host(page, args.size, gpu->process->fd, args.mmap_offset);
}

void kfd_unmap_hdp_page(struct kfd_gpu *gpu)
{
	if (gpu->hdp_page)
		release(gpu, gpu->hdp_handle, gpu->hdp_page, sysconf(_SC_PAGESIZE));
	gpu->hdp_page = NULL;
}
