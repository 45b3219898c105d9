// SPDX-License-Identifier: MIT
/* What the kernel's half of RM adds to objects: memory, page tables, and a channel's places. */
#include "nvdev/nvdev.h"

#define EXTERNALLY_OWNED   (1u << 3)
#define USERD_BYTES	   512
#define NOTIFICATION_BYTES 16
#define SET_TIMESLICE	   0xa06c0103
#define GET_TOKEN	   0xc36f0108

struct channel {
	struct memory *userd, *notifier;
	bool bound;
};

bool is_externally_owned(const struct nvrm_object *vaspace)
{
	return vaspace && vaspace->flags & EXTERNALLY_OWNED;
}

struct table *table_of(struct nvrm_object *near, struct nvrm_object *vaspace)
{
	while (!vaspace && near->kind != NVRM_DEVICE)
		near = near->parent;
	return (vaspace ?: near)->state;
}

static uint32_t create_virtual(struct nvrm_object *object, void *params)
{
	struct {
		uint64_t offset, limit;
		uint32_t vaspace;
	} *in = params;

	if (in->vaspace) {
		object->vaspace = nvrm_find(object->rm, object->client->handle, in->vaspace);
		if (!object->vaspace || object->vaspace->kind != NVRM_VASPACE)
			return NV_ERR_INVALID_OBJECT_HANDLE;
		if (is_externally_owned(object->vaspace))
			return NV_ERR_INVALID_ARGUMENT;
	}
	in->limit = in->limit ?: (1ull << 49) - 1;
	if (in->offset > in->limit)
		return NV_ERR_INVALID_ARGUMENT;
	object->base = in->offset;
	object->size = in->limit - in->offset + 1;
	return NV_OK;
}

static struct nvhost_place place_in(struct memory *memory, uint64_t offset, uint64_t size)
{
	return (struct nvhost_place){ memory->kind == VIDEO_MEMORY ? NVHOST_VRAM : NVHOST_SYSTEM,
				      offset, memory_bytes(memory, offset, size) };
}

/* Ids start high, so that a token is never right by being zero. */
static uint32_t start_channel(struct nvrm_object *object)
{
	const struct nvrm_channel_params *params = &object->params;
	struct memory *userd = find_memory(object->client->handle, params->userd_handle);
	struct memory *notifier = find_memory(object->client->handle, params->error_handle);
	struct nvhost_channel_config *config = &object->config;
	struct card *card = card_of(object);
	struct channel *channel;

	if (!params->userd_handle) {
		complain("a channel whose USERD is RM's own is not simulated");
		return NV_ERR_NOT_SUPPORTED;
	}
	if (!userd || (params->error_handle && !notifier))
		return NV_ERR_OBJECT_NOT_FOUND;
	if (params->userd_offset % USERD_BYTES || params->userd_offset >= userd->size)
		return NV_ERR_INVALID_ADDRESS;
	for (config->id = 8; config->id < MAX_CHANNELS && card->channel_ids[config->id];)
		config->id++;
	if (config->id == MAX_CHANNELS)
		return NV_ERR_INSUFFICIENT_RESOURCES;

	card->channel_ids[config->id] = true;
	config->runlist = object->engine < 11 ? 0 : object->engine - 10;
	config->userd = place_in(userd, params->userd_offset, USERD_BYTES);
	memset(config->userd.bytes, 0, USERD_BYTES);
	if (notifier)
		config->notifier = place_in(notifier, 0, 2 * NOTIFICATION_BYTES);
	channel = object->state = preload_allocate(sizeof(*channel));
	channel->userd = memory_hold(userd);
	channel->notifier = memory_hold(notifier);
	machine->channel_count++;
	start_polling();
	return NV_OK;
}

static uint32_t created(struct nvrm_object *object, void *params)
{
	(void)params;
	switch (object->kind) {
	case NVRM_DEVICE:
		/* nv_is_gpu_accessible(): the process must have the card's node open. */
		if (!card_of(object)->open_files)
			return card_of(object)->other_users ? NV_ERR_INSUFFICIENT_PERMISSIONS :
							      NV_ERR_INVALID_ARGUMENT;
		object->state = table_create();
		return NV_OK;
	case NVRM_VASPACE:
		object->state = table_create();
		return NV_OK;
	case NVRM_SHARE:
		/* An externally owned space has no page directory until UVM shares its table. */
		return is_externally_owned(object->vaspace) &&
				       table_of(object, object->vaspace)->users == 1 ?
			       NV_ERR_INVALID_STATE :
			       NV_OK;
	case NVRM_USERMODE:
		object->state = memory_hold(card_of(object)->usermode);
		return NV_OK;
	case NVRM_CHANNEL:
		return start_channel(object);
	default:
		return NV_OK;
	}
}

static void end_channel(struct nvrm_object *object)
{
	struct channel *channel = object->state;

	answer_doorbells();
	card_of(object)->channel_ids[object->config.id] = false;
	machine->channel_count--;
	memory_drop(channel->userd);
	memory_drop(channel->notifier);
	free(channel);
}

static void freeing(struct nvrm_object *object)
{
	forget_mappings(object);
	if (object->kind == NVRM_DEVICE || object->kind == NVRM_VASPACE)
		table_drop(object->state);
	else if (object->kind == NVRM_MEMORY || object->kind == NVRM_USERMODE)
		memory_drop(object->state);
	else if (object->kind == NVRM_CHANNEL)
		end_channel(object);
}

void bind_channel(struct nvrm_object *channel)
{
	((struct channel *)channel->state)->bound = true;
}

void stop_channel(struct nvrm_object *channel)
{
	((struct channel *)channel->state)->bound = false;
	channel->scheduled = false;
	nvhost_channel_schedule(channel->channel, false);
}

/* kchannelIsSchedulable() */
static uint32_t scheduling(struct nvrm_object *object, bool on)
{
	const struct channel *channel = object->state;

	return on && is_externally_owned(object->vaspace) && object->config.graphics &&
			       !channel->bound ?
		       NV_ERR_INVALID_STATE :
		       NV_OK;
}

/* The token is also written as the channel's second notification. */
static void controlled(struct nvrm_object *object, uint32_t command, void *params)
{
	uint8_t *notifier = object->config.notifier.bytes;

	if (command == SET_TIMESLICE)
		machine->last_timeslice = object->timeslice_us;
	if (command == GET_TOKEN && notifier)
		memcpy(notifier + NOTIFICATION_BYTES + 8,
		       (uint32_t[]){ *(uint32_t *)params, 0x80000000 }, 8);
}

struct nvrm *create_manager(const struct machine *from)
{
	enum {
		DEVICE = 1 << NVRM_DEVICE,
		SUBDEVICE = 1 << NVRM_SUBDEVICE
	};
	static const struct nvrm_class classes[] = {
		{ 0x3e, NVRM_MEMORY, DEVICE, NVRM_MEMORY_PARAMS, false, create_memory },
		{ 0x40, NVRM_MEMORY, DEVICE | SUBDEVICE, NVRM_MEMORY_PARAMS, false, create_memory },
		{ 0x70, NVRM_VIRTUAL, DEVICE, 24, false, create_virtual },
		{ 0x71, NVRM_MEMORY, DEVICE, 40, true, create_memory },
		{ 0 },
	};

	return nvrm_create(&(struct nvrm_config){ .release = from->release,
						  .update = from->update,
						  .classes = classes,
						  .controls = node_controls,
						  .complain = complain_for,
						  .created = created,
						  .freeing = freeing,
						  .scheduling = scheduling,
						  .controlled = controlled });
}
