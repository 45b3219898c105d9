// SPDX-License-Identifier: MIT
/*
 * The ioctls of /dev/nvidiactl and /dev/nvidiaN, as nv.c and escape.c take them. A wrong size or a
 * wrong node is EINVAL. What RM refuses is a status, in an ioctl that returns 0.
 */
#include <stdio.h>
#include <sys/ioctl.h>

#include "nvdev/nvdev.h"

#define MAX_ARGUMENT_BYTES 16384
#define MAX_PARAMS_BYTES   8192
#define USER_PAGES_CLASS   0x71
#define CLIENT_CLASS	   0x41
#define ESCAPE_TRANSFER	   211

struct call {
	struct node *node;
	void *data;
	size_t size;
};

/* nv_ioctl_card_info_t */
struct card_info {
	uint8_t valid;
	uint32_t domain;
	uint8_t bus, slot, function;
	uint16_t vendor, device;
	uint32_t id;
	uint16_t interrupt;
	uint64_t registers, register_bytes, video, video_bytes;
	uint32_t minor;
	char name[10];
};

/* A client belongs to the /dev/nvidiactl that made it, and to the nodes registered with that. */
static uint32_t check_client(const struct call *call)
{
	uint32_t handle = *(uint32_t *)call->data;
	const struct nvrm_object *client = nvrm_find(machine->rm, handle, handle);
	const struct node *node = call->node->control ? call->node->control->state : call->node;

	return client && client->state == node ? NV_OK : NV_ERR_INVALID_CLIENT;
}

/* As much is copied as the class implies, whatever size the caller gave. */
static uint32_t allocate_object(struct call *call)
{
	struct {
		uint32_t client, parent, handle, class;
		uint64_t params;
	} *in = call->data;
	uint32_t given = ((uint32_t *)call->data)[call->size == 32 ? 6 : 8], status;
	bool is_client = in->class <= 1 || in->class == CLIENT_CLASS;
	int size = nvrm_alloc_size(machine->rm, in->class);
	uint64_t params[MAX_PARAMS_BYTES / 8];
	bool has_params = in->params && size > 0 && !is_client;

	if (!is_client && check_client(call))
		return NV_ERR_INVALID_CLIENT;
	if (size < 0)
		complain("class %#x does not exist or is not simulated", in->class);
	if (has_params && given && given < (uint32_t)size)
		complain(
			"class %#x was given %u bytes of parameters, and release %s reads and writes %d",
			in->class, given, machine->version, size);
	if (has_params && !preload_copy_in(params, as_pointer(in->params), size))
		return NV_ERR_INVALID_POINTER;
	status = nvrm_alloc(machine->rm, in->client, in->parent, &in->handle, in->class,
			    has_params ? params : NULL);
	if (status)
		return status;
	if (is_client)
		nvrm_find(machine->rm, in->handle, in->handle)->state = call->node;
	if (has_params && !preload_copy_out(as_pointer(in->params), params, size))
		return NV_ERR_INVALID_POINTER;
	return NV_OK;
}

static uint32_t free_object(void *data)
{
	const struct {
		uint32_t client, parent, handle;
	} *in = data;

	return nvrm_free(machine->rm, in->client, in->handle);
}

/* The simulated controls that gVisor's nvproxy/version.go does not give to a compute container. */
static bool is_withheld(uint32_t command)
{
	static const uint32_t withheld[] = { 0x0000013e, 0x20801228, 0x20801301,
					     0x2080130e, 0x83de0328, 0x906f0106,
					     0xa06c0102, 0xa06c0104, 0xa06f0104 };

	for (size_t i = 0; i < ARRAY_SIZE(withheld); i++)
		if (withheld[i] == command)
			return machine->gvisor;
	return false;
}

static uint32_t control(void *data)
{
	const struct {
		uint32_t client, handle, command, flags;
		uint64_t params;
		uint32_t size;
	} *in = data;
	uint64_t params[MAX_PARAMS_BYTES / 8];
	uint32_t status;

	if (is_withheld(in->command))
		return NV_ERR_NOT_SUPPORTED;
	if (nvrm_control_size(machine->rm, in->command) < 0)
		return nvrm_control(machine->rm, in->client, in->handle, in->command, NULL, 0);
	if (!in->size != !in->params || in->size > sizeof(params))
		return NV_ERR_INVALID_ARGUMENT;
	if (!preload_copy_in(params, as_pointer(in->params), in->size))
		return NV_ERR_INVALID_POINTER;
	status = nvrm_control(machine->rm, in->client, in->handle, in->command, params, in->size);
	if (!status && !preload_copy_out(as_pointer(in->params), params, in->size))
		return NV_ERR_INVALID_POINTER;
	return status;
}

static uint32_t allocate_memory(void *data)
{
	struct {
		uint32_t client, parent, handle, class, flags;
		uint64_t address, limit;
	} *in = data;

	if (in->class == USER_PAGES_CLASS)
		return describe_user_pages(in->client, in->parent, &in->handle, in->flags,
					   in->address, in->limit);
	complain("NV_ESC_RM_ALLOC_MEMORY of class %#x is not simulated", in->class);
	return NV_ERR_NOT_SUPPORTED;
}

static int allocate_either_way(struct call *call)
{
	if (call->size != 32 && call->size != 48)
		return -EINVAL;
	((uint32_t *)call->data)[call->size == 32 ? 7 : 10] = allocate_object(call);
	return 0;
}

/* A container sees here the cards that it may not open, too. */
static int list_cards(struct call *call)
{
	struct card_info *info = memset(call->data, 0, call->size);

	if (call->size / sizeof(*info) < machine->card_count)
		return -EINVAL;
	for (size_t i = 0; i < machine->card_count; i++) {
		const struct card *card = &machine->cards[i];

		info[i] = (struct card_info){ .valid = true,
					      .domain = card->gpu.domain,
					      .bus = card->gpu.bus,
					      .slot = card->gpu.slot,
					      .vendor = 0x10de,
					      .device = card->gpu.device_id,
					      .id = card->gpu.id,
					      .interrupt = 128 + i,
					      .registers = 0xa0000000 + (i << 24),
					      .register_bytes = 16 << 20,
					      .video = (uint64_t)(i + 1) << 38,
					      .video_bytes = card->gpu.bar1_bytes,
					      .minor = card->minor };
	}
	return 0;
}

static int register_control(struct call *call)
{
	int descriptor = *(int *)call->data;
	const struct node *other = find_node(descriptor);

	if (call->node->control || !other || other->card || other == call->node)
		return -EINVAL;
	call->node->control = preload_file_get(descriptor);
	return 0;
}

static int check_version(struct call *call)
{
	struct {
		uint32_t command, reply;
		char version[64];
	} *in = call->data;
	size_t compared =
		in->command == '1' ? strcspn(machine->version, ".") + 1 : sizeof(in->version);
	bool differs = strncmp(in->version, machine->version, compared) != 0;

	in->reply = 1;
	if (in->command == '2' || differs)
		snprintf(in->version, sizeof(in->version), "%s", machine->version);
	return in->command != '2' && differs ? -EINVAL : 0;
}

static int wait_for_open(struct call *call)
{
	memset(call->data, 0, call->size);
	return machine->release < 550 ? -EINVAL : 0;
}

enum nodes {
	CONTROL = 1,
	CARD = 2
};

/* A row has either run(), or ask() and the place of its status: negative counts from the end. */
static const struct escape {
	unsigned int number;
	enum nodes nodes;
	uint32_t size; /* 0 for any */
	int (*run)(struct call *call);
	uint32_t (*ask)(void *data);
	int status_at;
} escapes[] = {
	{ 0x27, CARD, 56, NULL, allocate_memory, 40 },
	{ 0x29, CONTROL, 16, NULL, free_object, 12 },
	{ 0x2a, CONTROL, 32, NULL, control, 28 },
	{ 0x2b, CONTROL, 0, allocate_either_way, NULL, 0 },
	{ 0x4e, CONTROL, 56, NULL, map_for_host, 40 },
	{ 0x4f, CONTROL, 32, NULL, unmap_for_host, 24 },
	{ 0x57, CONTROL, NVRM_MAP_DMA_PARAMS, NULL, map_for_dma, -8 },
	{ 0x58, CONTROL, NVRM_UNMAP_DMA_PARAMS, NULL, unmap_for_dma, -8 },
	{ 0x5e, CONTROL, 40, NULL, move_host_mapping, 32 },
	{ 200, CONTROL, 0, list_cards, NULL, 0 },
	{ 201, CONTROL | CARD, 4, register_control, NULL, 0 },
	{ 210, CONTROL, 72, check_version, NULL, 0 },
	{ 218, CONTROL | CARD, 8, wait_for_open, NULL, 0 },
};

static int dispatch(unsigned int number, struct call *call)
{
	for (const struct escape *row = escapes; row < escapes + ARRAY_SIZE(escapes); row++) {
		uint32_t status;

		if (row->number != number)
			continue;
		if (!(row->nodes & (call->node->card ? CARD : CONTROL)) ||
		    (row->size && call->size != nvrm_size(machine->rm, row->size)))
			return -EINVAL;
		if (row->run)
			return row->run(call);
		status = check_client(call) ?: row->ask(call->data);
		/* gVisor pins the pages itself, in rmAllocOSDescriptor(), and fails first. */
		if (machine->gvisor && row->ask == allocate_memory &&
		    status == NV_ERR_INVALID_ADDRESS)
			return -EFAULT;
		memcpy((uint8_t *)call->data + (row->status_at < 0 ? call->size : 0) +
			       row->status_at,
		       &status, sizeof(status));
		return 0;
	}
	complain("escape %#x is not simulated", number);
	return -EINVAL;
}

long run_escape(struct node *node, unsigned long request, void *argument)
{
	struct {
		uint32_t number, size;
		uint64_t address;
	} in = { _IOC_NR(request), _IOC_SIZE(request), (uintptr_t)argument };
	struct call call = { .node = node };
	int result = -EFAULT;

	if (in.number == ESCAPE_TRANSFER && in.size != sizeof(in))
		return -EINVAL;
	if (in.number == ESCAPE_TRANSFER && !preload_copy_in(&in, argument, sizeof(in)))
		return -EFAULT;
	if (in.size > MAX_ARGUMENT_BYTES)
		return -EINVAL;
	call.size = in.size;
	call.data = preload_allocate(call.size + 1);
	if (preload_copy_in(call.data, as_pointer(in.address), call.size))
		result = dispatch(in.number, &call);
	if (result != -EFAULT && !preload_copy_out(as_pointer(in.address), call.data, call.size))
		result = -EFAULT;
	free(call.data);
	return result;
}
