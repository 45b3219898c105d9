// SPDX-License-Identifier: MIT
/*
 * Video memory, system memory and pinned pages. Flags are nvos.h's. Refusals are those of
 * mem_mgr/standard_mem.c and of escape.c.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "nvdev/nvdev.h"

#define VIDEO_MEMORY_CLASS 0x40
#define USER_PAGES_CLASS   0x71
#define MEMORY_TYPES	   17
#define MAX_CONTIGUOUS	   (4 << 20)
#define BIG_PAGE	   (64 << 10)
#define HUGE_PAGE	   (2 << 20)
#define DIRTY_CHUNK	   BIG_PAGE
#define DIRT		   0xcd

#define FLAG_FORCE_ALIGNMENT   0x00000100u
#define FLAG_USE_BEGIN_END     0x00020000u
#define FLAG_VIRTUAL	       0x00080000u
#define ATTR_PAGE_SIZE(attr)   ((attr) >> 23 & 3)
#define ATTR_LOCATION(attr)    ((attr) >> 25 & 3)
#define ATTR_CONTIGUOUS(attr)  (((attr) >> 27 & 3) == 2)
#define ATTR2_DEVICE_READ_ONLY (1u << 23)

/* NV_MEMORY_ALLOCATION_PARAMS, as far as every release has it. */
struct memory_params {
	uint32_t owner, type, flags, width, height, pitch, attr, attr2, format, coverage[2];
	uint64_t range_low, range_high, size, alignment, offset, limit, address;
	uint32_t tags, vaspace, internal_flags, tag;
};

/* The mapping is shared, so that mremap() can make a second view of it. */
struct memory *memory_create(struct card *card, enum memory_kind kind, uint64_t size)
{
	uint64_t most_pinned = (uint64_t)sysconf(_SC_PHYS_PAGES) * PAGE / 2;
	struct memory *memory;
	void *bytes = NULL;

	if (size >
	    (kind == VIDEO_MEMORY ? card->gpu.free_bytes : most_pinned - machine->system_bytes))
		return NULL;
	if (kind != USER_PAGES)
		bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (bytes == MAP_FAILED)
		return NULL;
	memory = preload_allocate(sizeof(*memory));
	*memory = (struct memory){
		.users = 1, .kind = kind, .card = card, .bytes = bytes, .size = size
	};
	if (kind == VIDEO_MEMORY) {
		memory->dirtied = preload_allocate(size / DIRTY_CHUNK + 1);
		card->gpu.free_bytes -= size;
	} else {
		machine->system_bytes += size;
	}
	return memory;
}

struct memory *memory_hold(struct memory *memory)
{
	if (memory)
		memory->users++;
	return memory;
}

void memory_drop(struct memory *memory)
{
	if (!memory || --memory->users)
		return;
	if (memory->kind == VIDEO_MEMORY)
		memory->card->gpu.free_bytes += memory->size;
	else
		machine->system_bytes -= memory->size;
	if (memory->kind != USER_PAGES)
		munmap(memory->bytes, memory->size);
	free(memory->dirtied);
	free(memory);
}

/* Video memory is made dirty when it is first reached. */
uint8_t *memory_bytes(struct memory *memory, uint64_t offset, uint64_t size)
{
	for (uint64_t at = offset / DIRTY_CHUNK * DIRTY_CHUNK;
	     memory->dirtied && at < offset + size; at += DIRTY_CHUNK) {
		if (!memory->dirtied[at / DIRTY_CHUNK])
			memset(memory->bytes + at, DIRT, MIN(DIRTY_CHUNK, memory->size - at));
		memory->dirtied[at / DIRTY_CHUNK] = true;
	}
	return memory->bytes + offset;
}

struct memory *find_memory(uint32_t client, uint32_t handle)
{
	struct nvrm_object *object = nvrm_find(machine->rm, client, handle);

	return object && (object->kind == NVRM_MEMORY || object->kind == NVRM_USERMODE) ?
		       object->state :
		       NULL;
}

static uint64_t video_page(const struct memory_params *in)
{
	const uint64_t by_size = in->size >= HUGE_PAGE ? HUGE_PAGE :
				 in->size >= BIG_PAGE  ? BIG_PAGE :
							 PAGE;

	return (uint64_t[]){ by_size, PAGE, BIG_PAGE, HUGE_PAGE }[ATTR_PAGE_SIZE(in->attr)];
}

uint32_t create_memory(struct nvrm_object *object, void *params)
{
	bool video = object->class == VIDEO_MEMORY_CLASS;
	struct memory_params *in = params;
	struct memory *memory;
	uint64_t size;

	/* Only describe_user_pages() gives it no parameters. */
	if (object->class == USER_PAGES_CLASS)
		return params ? NV_ERR_NOT_SUPPORTED : NV_OK;
	if (!in->owner || in->owner == UINT32_MAX)
		return NV_ERR_INVALID_OWNER;
	if (in->internal_flags || in->type >= MEMORY_TYPES || !in->size ||
	    in->flags & FLAG_VIRTUAL || video != !ATTR_LOCATION(in->attr) ||
	    (!(in->flags & FLAG_USE_BEGIN_END) && (in->range_low || in->range_high)) ||
	    (in->flags & FLAG_FORCE_ALIGNMENT && in->alignment & (in->alignment - 1)))
		return NV_ERR_INVALID_ARGUMENT;
	size = round_up(in->size, video ? video_page(in) : PAGE);
	if (size < in->size || (!video && ATTR_CONTIGUOUS(in->attr) && size > MAX_CONTIGUOUS))
		return NV_ERR_NO_MEMORY;
	memory = memory_create(card_of(object), video ? VIDEO_MEMORY : SYSTEM_MEMORY, size);
	if (!memory)
		return NV_ERR_NO_MEMORY;
	memory->read_only = in->attr2 & ATTR2_DEVICE_READ_ONLY;
	object->state = memory;
	in->size = size;
	in->limit = size - 1;
	in->address = 0;
	return NV_OK;
}

/* Pinning for writes needs pages that can be written. The kernel tries that without a write. */
static bool can_pin(uint64_t address, uint64_t size, bool write)
{
	if (!madvise(as_pointer(address), size, write ? MADV_POPULATE_WRITE : MADV_POPULATE_READ))
		return true;
	return errno == EINVAL && madvise(NULL, 0, MADV_POPULATE_READ) &&
	       preload_is_mapped(as_pointer(address), size);
}

uint32_t describe_user_pages(uint32_t client, uint32_t parent, uint32_t *handle, uint32_t flags,
			     uint64_t address, uint64_t limit)
{
	enum {
		UNCACHED = 0,
		CACHED = 1,
		WRITE_BACK = 5,
		NO_MAP = 1
	};
	const uint32_t user_read_only = 1u << 21, device_read_only = 1u << 22;
	uint32_t contiguous = !(flags >> 4 & 0xf), location = flags >> 8 & 0xf;
	uint32_t coherency = flags >> 12 & 0xf, status;
	uint64_t size = round_up(limit + 1, PAGE);
	struct nvrm_object *object;
	struct memory *memory;

	if (location || flags >> 30 != NO_MAP ||
	    (coherency != UNCACHED && coherency != CACHED && coherency != WRITE_BACK))
		return NV_ERR_INVALID_FLAGS;
	if (address % PAGE)
		return NV_ERR_NOT_SUPPORTED;
	if (!size)
		return NV_ERR_INVALID_LIMIT;
	if (contiguous && size > PAGE)
		return NV_ERR_INVALID_ARGUMENT;
	/* The escape does not pass back a handle that RM chose. */
	if (!*handle)
		return NV_ERR_INVALID_OBJECT_HANDLE;
	status = nvrm_alloc(machine->rm, client, parent, handle, USER_PAGES_CLASS, NULL);
	if (status)
		return status;
	object = nvrm_find(machine->rm, client, *handle);
	memory = object->state = memory_create(card_of(object), USER_PAGES, size);
	if (!memory || !can_pin(address, size, !(flags & user_read_only))) {
		status = memory ? NV_ERR_INVALID_ADDRESS : NV_ERR_NO_MEMORY;
		nvrm_free(machine->rm, client, *handle);
		return status;
	}
	memory->bytes = as_pointer(address);
	memory->read_only = flags & (user_read_only | device_read_only);
	return NV_OK;
}
