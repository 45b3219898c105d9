// SPDX-License-Identifier: MIT
/*
 * The files of /dev/nvidia-uvm, as in uvm.c. One holds an address space, and a second keeps the
 * process's mappings alive for it. A request is a plain number, which implies its size.
 */
#include "nvdev/uvm.h"

#define INITIALIZE	 0x30000001
#define DEINITIALIZE	 0x30000002
#define MM_INITIALIZE	 75
#define INITIALIZE_FLAGS 0x3

struct uvm_file {
	struct machine *machine;
	struct space *space;
	bool keeps_mm;
};

static uint32_t initialize(struct uvm_file *file, const uint64_t *flags)
{
	if (*flags & ~INITIALIZE_FLAGS || file->keeps_mm ||
	    (file->space && file->space->flags != *flags))
		return NV_ERR_INVALID_ARGUMENT;
	if (file->space)
		return NV_OK;
	file->space = preload_allocate(sizeof(*file->space));
	file->space->users = 1;
	file->space->flags = *flags;
	file->space->ranges = table_create();
	return NV_OK;
}

static uint32_t keep_mm(struct uvm_file *file, const int32_t *descriptor)
{
	struct preload_file *found = preload_file_get(*descriptor);
	const struct uvm_file *other = found && found->driver == &uvm_driver ? found->state : NULL;

	if (found)
		preload_file_put(found);
	if (!other || !other->space || other->keeps_mm || other->machine != machine)
		return NV_ERR_INVALID_ARGUMENT;
	if (file->space)
		return NV_ERR_IN_USE;
	if (other->space->mm != MM_UNSET)
		return other->space->mm == MM_ALIVE ? NV_ERR_INVALID_STATE :
						      NV_ERR_PAGE_TABLE_NOT_AVAIL;
	file->keeps_mm = true;
	file->space = other->space;
	file->space->users++;
	file->space->mm = MM_ALIVE;
	return NV_OK;
}

static uint32_t ask_pageable(struct space *space, void *params)
{
	(void)space;
	*(uint8_t *)params = false;
	return NV_OK;
}

/* @status_at counts back from the end. */
static const struct request {
	unsigned long number;
	uint32_t size, status_at;
	uint32_t (*run)(struct space *space, void *params);
} requests[] = {
	{ INITIALIZE, 16, 8, NULL },
	{ MM_INITIALIZE, 8, 4, NULL },
	{ 25, 32, 4, register_vaspace },
	{ 26, 20, 4, unregister_vaspace },
	{ 27, 56, 8, register_channel },
	{ 28, NVRM_UVM_UNREGISTER_CHANNEL_PARAMS, 4, unregister_channel },
	{ 29, 36, 4, enable_peers },
	{ 30, 36, 4, disable_peers },
	{ 33, NVRM_UVM_MAP_PARAMS, 4, map_external },
	{ 34, NVRM_UVM_FREE_PARAMS, 8, free_range },
	{ 37, 40, 4, register_gpu },
	{ 38, 20, 4, unregister_gpu },
	{ 39, 8, 4, ask_pageable },
	{ 66, 40, 8, unmap_external },
	{ 73, 24, 8, create_range },
};

static uint32_t answer(struct uvm_file *file, const struct request *request, void *params)
{
	if (request->number == INITIALIZE)
		return initialize(file, params);
	if (request->number == MM_INITIALIZE)
		return keep_mm(file, params);
	if (!file->space || file->keeps_mm)
		return NV_ERR_ILLEGAL_ACTION;
	return request->run(file->space, params);
}

static long run_request(struct uvm_file *file, const struct request *request, void *argument)
{
	size_t size = nvrm_size(machine->rm, request->size);
	uint8_t *params = preload_allocate(size);
	bool copied = preload_copy_in(params, argument, size);

	if (copied) {
		uint32_t status = answer(file, request, params);

		memcpy(params + size - request->status_at, &status, sizeof(status));
		copied = preload_copy_out(argument, params, size);
	}
	free(params);
	return copied ? 0 : -EFAULT;
}

static long dispatch(struct uvm_file *file, unsigned long number, void *argument)
{
	if (number == DEINITIALIZE)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		if (requests[i].number == number)
			return run_request(file, &requests[i], argument);
	complain("UVM request %#lx does not exist or is not simulated", number);
	return -ENOSYS;
}

static long call_uvm(struct preload_file *opened, unsigned long number, void *argument)
{
	struct uvm_file *file = opened->state;
	long result;

	lock_machine();
	result = is_inherited(file->machine) ? -EINVAL : dispatch(file, (uint32_t)number, argument);
	unlock_machine();
	return result;
}

static int open_uvm(struct preload_file *opened)
{
	struct uvm_file *file = opened->state = preload_allocate(sizeof(*file));

	lock_machine();
	file->machine = machine;
	unlock_machine();
	return 0;
}

static void leave_space(struct space *space, bool kept_mm)
{
	if (kept_mm) {
		space->mm = MM_RELEASED;
		stop_channels(space);
	}
	if (--space->users)
		return;
	for (size_t i = 0; i < machine->card_count; i++)
		if (space->registered[i])
			unregister_card(space, &machine->cards[i]);
	machine->uvm_ranges -= space->ranges->count;
	table_drop(space->ranges);
	free(space);
}

static void release_uvm(struct preload_file *opened)
{
	struct uvm_file *file = opened->state;

	lock_only();
	if (file->machine == machine && file->space)
		leave_space(file->space, file->keeps_mm);
	unlock_machine();
	free(file);
}

static int map_uvm(struct preload_mapping *mapping)
{
	(void)mapping;
	complain("managed memory, which is a mapping of /dev/nvidia-uvm, is not simulated");
	return -ENODEV;
}

/* Its node is one of nvidia.ko's files. */
static void present_nothing(void)
{
}

const struct preload_driver uvm_driver = {
	.name = "nvidia-uvm",
	.present = present_nothing,
	.open = open_uvm,
	.release = release_uvm,
	.ioctl = call_uvm,
	.mmap = map_uvm,
};
PRELOAD_DRIVER(uvm_driver);
