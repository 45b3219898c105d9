// SPDX-License-Identifier: MIT
/* Memory objects, and their mappings for the host and for the GPU. */
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/util.h"
#include "nv/ioctl/driver.h"

#define ALLOC_FLAGS                                                                              \
	(NVOS32_IGNORE_BANK_PLACEMENT | NVOS32_ALIGNMENT_FORCE | NVOS32_MEMORY_HANDLE_PROVIDED | \
	 NVOS32_MAP_NOT_REQUIRED)

static uint32_t object_of(const struct nv_memory *memory)
{
	return (uintptr_t)memory->priv;
}

/* A child that kept a mapping would keep the driver's files open. */
static int map_for_host(int fd, size_t bytes, void **host)
{
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
	void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, fd, 0);
	int number = errno;

	if (start == MAP_FAILED)
		return error_set(number == ENOMEM ? -ENOMEM : -EIO, "%scannot map %zu bytes: %s",
				 number == ENOMEM ? "out of memory: " : "", bytes,
				 strerror(number));
	madvise(start, bytes, MADV_DONTFORK);
	*host = start;
	return 0;
}

/* A file has room for one mapping, so each needs a new one. */
int nv_map_object(struct nv_driver *driver, uint32_t object, size_t bytes, bool is_on_card,
		  void **host)
{
	const struct nv_rm *rm = &driver->card.rm;
	struct nv_map_request request = {
		.client = rm->client,
		.device = rm->device,
		.object = object,
		.bytes = bytes,
	};
	int fd, err = is_on_card ? nv_open_gpu_node(driver, &fd) :
				   nv_open_node(NV_CONTROL_NODE, &fd);

	if (err)
		return err;
	request.fd = fd;
	err = nv_escape(driver->control_fd, NV_ESC_RM_MAP_MEMORY, &request, sizeof(request)) ?:
		      nv_status_check(request.status);
	if (err)
		error_format_prefix("cannot map %zu bytes for the host%s", bytes,
				    is_on_card ? " through the card's BAR" : "");
	else
		err = map_for_host(fd, bytes, host);
	close(fd);
	return err;
}

static int alloc_object(struct nv_driver *driver, uint32_t class, struct nv_memory_params *params,
			const char *what, uint32_t *object)
{
	struct nv_rm *rm = &driver->card.rm;

	params->owner = rm->client;
	params->flags |= ALLOC_FLAGS;
	params->attr2 |= NVOS32_ATTR2_PREFER_NO_ZBC;
	params->format = NV_MMU_PTE_KIND_GENERIC_MEMORY;
	params->limit = params->bytes - 1;
	return nv_rm_alloc(rm, rm->device, class, params, rm->layout->memory, what, object);
}

static int alloc_vram(struct nv_driver *driver, uint64_t bytes, uint32_t *object)
{
	bool is_huge = bytes >= NV_HUGE_PAGE_BYTES;
	struct nv_memory_params params = {
		.type = NVOS32_TYPE_IMAGE,
		.flags = NVOS32_PERSISTENT_VIDMEM,
		.attr = is_huge ? NVOS32_ATTR_ALLOW_NONCONTIGUOUS | NVOS32_ATTR_PAGE_SIZE_HUGE :
				  NVOS32_ATTR_CONTIGUOUS,
		.attr2 = NVOS32_ATTR2_GPU_CACHEABLE_YES |
			 (is_huge ? NVOS32_ATTR2_PAGE_SIZE_HUGE_2MB : 0),
		.bytes = bytes,
		.alignment = MIN(bytes, NV_HUGE_PAGE_BYTES),
	};

	return alloc_object(driver, NV01_MEMORY_LOCAL_USER, &params, "VRAM", object);
}

int nv_alloc_page(struct nv_driver *driver, bool is_on_card, uint32_t *object, void **host)
{
	size_t bytes = getpagesize();
	struct nv_memory_params params = {
		.type = NVOS32_TYPE_NOTIFIER,
		.attr = NVOS32_ATTR_LOCATION_PCI | NVOS32_ATTR_CONTIGUOUS | NVOS32_ATTR_CACHED,
		.attr2 = NVOS32_ATTR2_GPU_CACHEABLE_NO,
		.bytes = bytes,
		.alignment = bytes,
	};
	int err = is_on_card ?
			  alloc_vram(driver, bytes, object) :
			  alloc_object(driver, NV01_MEMORY_SYSTEM, &params, "host memory", object);

	if (!err)
		err = nv_map_object(driver, *object, bytes, is_on_card, host);
	if (err)
		nv_rm_free(&driver->card.rm, driver->card.rm.device, object);
	return err;
}

void nv_free_page(struct nv_driver *driver, uint32_t *object, void *host)
{
	if (!*object)
		return;
	munmap(host, getpagesize());
	nv_rm_free(&driver->card.rm, driver->card.rm.device, object);
}

static int pin(struct nv_driver *driver, void *start, uint64_t bytes, uint32_t *object)
{
	struct nv_rm *rm = &driver->card.rm;
	struct nv_pin_request request = {
		.client = rm->client,
		.parent = rm->device,
		.object = nv_rm_new_handle(rm),
		.class = NV01_MEMORY_SYSTEM_OS_DESCRIPTOR,
		.flags = NVOS02_NONCONTIGUOUS | NVOS02_CACHED | NVOS02_NO_MAP,
		.start = (uintptr_t)start,
		.limit = bytes - 1,
		.fd = -1,
	};
	int err = nv_escape(driver->gpu_fd, NV_ESC_RM_ALLOC_MEMORY, &request, sizeof(request)) ?:
			  nv_status_check(request.status);

	if (err)
		return error_prefix(err, "cannot pin %" PRIu64 " bytes at %p%s", bytes, start,
				    err == -EFAULT ? ", which must be mapped and writable" : "");
	*object = request.object;
	return 0;
}

int nv_map_for_gpu(struct nv_driver *driver, const struct nv_driver *owner,
		   const struct nv_memory *memory)
{
	struct uvm_range range = { .base = memory->address, .bytes = memory->bytes };
	struct uvm_map request = {
		.base = memory->address,
		.bytes = memory->bytes,
		.gpus = { { .uuid = driver->uuid, .type = UVM_MAPPING_READ_WRITE_ATOMIC } },
	};
	const struct uvm_map_tail tail = {
		.gpu_count = 1,
		.control_fd = owner->control_fd,
		.client = owner->card.rm.client,
		.object = object_of(memory),
	};
	char *place = (char *)&request + offsetof(struct uvm_map, gpus) +
		      driver->card.rm.layout->uvm_gpus * sizeof(request.gpus[0]);
	int err = nv_uvm_call(driver, UVM_CREATE_EXTERNAL_RANGE, &range, &range.status,
			      "reserve GPU addresses");

	if (err)
		return err;
	memcpy(place, &tail, sizeof(tail));
	err = nv_uvm_call(driver, UVM_MAP_EXTERNAL_ALLOCATION, &request,
			  (const uint32_t *)(place + offsetof(struct uvm_map_tail, status)),
			  "map memory for the GPU");
	if (err)
		nv_unmap_for_gpu(driver, memory);
	return err;
}

void nv_unmap_for_gpu(struct nv_driver *driver, const struct nv_memory *memory)
{
	struct uvm_range range = { .base = memory->address, .bytes = memory->bytes };
	struct uvm_short_free start = { .base = memory->address };

	if (driver->card.rm.layout->uvm_short_requests)
		nv_uvm_undo(driver, UVM_FREE, &start);
	else
		nv_uvm_undo(driver, UVM_FREE, &range);
}

static int get_pages(struct nv_driver *driver, struct nv_memory *memory, uint32_t *object)
{
	switch (memory->kind) {
	case NV_MEMORY_DEVICE:
		return alloc_vram(driver, memory->bytes, object);
	case NV_MEMORY_VISIBLE:
		return alloc_vram(driver, memory->bytes, object) ?:
			       nv_map_object(driver, *object, memory->bytes, true, &memory->host);
	case NV_MEMORY_HOST:
		return map_for_host(-1, memory->bytes, &memory->host) ?:
			       pin(driver, memory->host, memory->bytes, object);
	case NV_MEMORY_USER:
		break;
	}
	return pin(driver, memory->host, memory->bytes, object);
}

static void put_pages(struct nv_driver *driver, struct nv_memory *memory)
{
	uint32_t object = object_of(memory);

	if (memory->kind == NV_MEMORY_VISIBLE && memory->host)
		munmap(memory->host, memory->bytes);
	nv_rm_free(&driver->card.rm, driver->card.rm.device, &object);
	if (memory->kind == NV_MEMORY_HOST && memory->host)
		munmap(memory->host, memory->bytes);
}

int nv_driver_alloc(struct nv_card *card, struct nv_memory *memory)
{
	struct nv_driver *driver = nv_driver_of(card);
	uint32_t object = 0;
	int err = get_pages(driver, memory, &object);

	memory->priv = (void *)(uintptr_t)object;
	if (!err)
		err = nv_map_for_gpu(driver, driver, memory);
	if (err)
		put_pages(driver, memory);
	return err;
}

void nv_driver_free(struct nv_card *card, struct nv_memory *memory)
{
	nv_unmap_for_gpu(nv_driver_of(card), memory);
	put_pages(nv_driver_of(card), memory);
}

int nv_read_memory_info(struct nv_card *card, uint32_t index, uint64_t *bytes)
{
	struct nv_fb_info_list list = { .count = 1, .entries = { { .index = index } } };
	int err = nv_rm_control(&card->rm, card->rm.subdevice, NV2080_CTRL_CMD_FB_GET_INFO_V2,
				&list, card->rm.layout->fb_info, "ask about VRAM");

	if (!err)
		*bytes = KIB(list.entries[0].value);
	return err;
}
