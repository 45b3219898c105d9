// SPDX-License-Identifier: MIT
/*
 * What each class checks when it is made. Parents are from rmapi/resource_list.h, and refusals from
 * the constructors in gpu/fifo and gpu/mem_mgr/vaspace_api.c.
 */
#include "nvrm/manager.h"

#define SINGLE_VASPACE	  1
#define MULTIPLE_VASPACES 2
#define MAX_SUBCONTEXTS	  64
#define SYNC_SUBCONTEXT	  0
#define DEFAULT_TIMESLICE 1024

/* NV_CHANNEL_ALLOC_PARAMS. Release 610 puts a handle between the two parts. */
struct channel_head {
	uint32_t error, buffer;
	uint64_t ring;
	uint32_t entries, flags, share, vaspace;
};

struct channel_tail {
	uint64_t userd_offsets[8];
	uint32_t engine, cid, subdevice, ecc_error;
	struct nvrm_memory_desc instance, userd, ramfc, method_buffer;
	uint32_t physical_group, internal_flags;
	struct nvrm_memory_desc notifier;
};

static const uint16_t channel_classes[] = { 0xc56f, 0xc86f, 0xc96f, 0xca6f };
static const uint16_t usermode_classes[] = { 0xc361, 0xc461, 0xc561, 0xc661, 0xc761 };

size_t nvrm_class_list(const struct nvhost_chip *chip, uint32_t *classes)
{
	static const uint16_t everywhere[] = { 0x0040, 0x2080, 0x83de, 0x9067, 0x90f1, 0xa06c };
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(everywhere); i++)
		classes[count++] = everywhere[i];
	for (size_t i = 0; i < ARRAY_SIZE(channel_classes); i++)
		if (channel_classes[i] <= chip->channel_class)
			classes[count++] = channel_classes[i];
	for (size_t i = 0; i < ARRAY_SIZE(usermode_classes); i++)
		if (usermode_classes[i] <= chip->usermode_class)
			classes[count++] = usermode_classes[i];
	classes[count++] = chip->compute_class;
	classes[count++] = chip->copy_class;
	return count;
}

static uint32_t check_class(const struct nvrm_object *object)
{
	uint32_t classes[NVRM_MAX_CLASSES];
	size_t count = nvrm_class_list(chip_of(object), classes);

	for (size_t i = 0; i < count; i++)
		if (classes[i] == object->class)
			return NV_OK;
	return NV_ERR_INVALID_CLASS;
}

static uint32_t create_device(struct nvrm_object *device, void *params)
{
	const struct {
		uint32_t instance, share, target_client, target_device, flags;
		uint64_t size, start, limit;
		uint32_t mode;
	} none = { 0 }, *in = params ?: (const void *)&none;

	for (size_t i = 0; i < device->rm->gpu_count; i++)
		if (device->rm->gpus[i]->instance == in->instance)
			device->gpu = device->rm->gpus[i];
	if (!device->gpu)
		return in->instance < MAX_GPUS ? NV_ERR_INVALID_ARGUMENT : NV_ERR_INVALID_CLASS;
	device->flags = in->mode;
	return in->mode > MULTIPLE_VASPACES ? NV_ERR_INVALID_ARGUMENT : NV_OK;
}

static uint32_t create_subdevice(struct nvrm_object *subdevice, void *params)
{
	(void)subdevice;
	return params && *(uint32_t *)params ? NV_ERR_INVALID_CLASS : NV_OK;
}

static struct nvrm_object *device_of(struct nvrm_object *object)
{
	while (object->kind != NVRM_DEVICE)
		object = object->parent;
	return object;
}

static uint32_t create_vaspace(struct nvrm_object *space, void *params)
{
	const uint32_t externally_owned = 1 << 3, mirrored = 1 << 5, faulting = 1 << 6;
	struct {
		uint32_t index, flags;
		uint64_t size, internal_start, internal_limit;
		uint32_t big_page;
		uint64_t base;
	} *in = params;
	uint64_t limit = 1ull << (chip_of(space)->sm < 90 ? 49 : 57);

	if (!in->index && device_of(space)->flags == SINGLE_VASPACE)
		return NV_ERR_INVALID_STATE;
	if ((in->flags & externally_owned && in->flags & mirrored) ||
	    (in->flags & faulting && !(in->flags & externally_owned)) ||
	    (in->big_page && in->big_page != 64 << 10 && in->big_page != 128 << 10) ||
	    in->base >= limit || in->size > limit - in->base)
		return NV_ERR_INVALID_ARGUMENT;
	in->size = in->size ?: limit - in->base;
	space->flags = in->flags;
	space->base = in->base;
	space->size = in->size;
	return NV_OK;
}

static uint32_t choose_vaspace(struct nvrm_object *object, uint32_t handle)
{
	if (!handle)
		return device_of(object)->flags == MULTIPLE_VASPACES ? NV_ERR_INVALID_STATE : NV_OK;
	object->vaspace = find_near(object, handle, NVRM_VASPACE);
	return object->vaspace ? NV_OK : NV_ERR_INVALID_OBJECT_HANDLE;
}

static uint32_t start_group(struct nvrm_object *group, uint32_t engine, uint32_t vaspace)
{
	if (engine != ENGINE_GRAPHICS && engine - ENGINE_COPY0 >= chip_of(group)->copy_engines)
		return NV_ERR_INVALID_ARGUMENT;
	group->engine = engine;
	group->group = group;
	group->timeslice_us = DEFAULT_TIMESLICE;
	return choose_vaspace(group, vaspace);
}

static uint32_t create_group(struct nvrm_object *group, void *params)
{
	const struct {
		uint32_t error, ecc_error, vaspace, engine;
	} *in = params;
	uint32_t status = start_group(group, in->engine, in->vaspace);

	group->params.error_handle = in->error;
	/* Its shares may bring the address space. */
	return status == NV_ERR_INVALID_STATE ? NV_OK : status;
}

static uint32_t create_share(struct nvrm_object *share, void *params)
{
	struct {
		uint32_t vaspace, flags, id;
	} *in = params;
	bool sync = (in->flags & 3) == SYNC_SUBCONTEXT;
	unsigned int others = 0;

	for (struct nvrm_object *other = share->sibling; other; other = other->sibling) {
		if (other->kind != NVRM_SHARE)
			continue;
		if (sync && other->flags == SYNC_SUBCONTEXT)
			return NV_ERR_STATE_IN_USE;
		others += other->flags != SYNC_SUBCONTEXT;
	}
	if (!sync && others == MAX_SUBCONTEXTS - 1)
		return NV_ERR_INSUFFICIENT_RESOURCES;
	share->flags = in->flags & 3;
	share->group = share->parent;
	in->id = sync ? 0 : MAX_SUBCONTEXTS - 1 - others;
	return choose_vaspace(share, in->vaspace);
}

static uint32_t join_group(struct nvrm_object *channel, const struct channel_head *head,
			   uint32_t engine)
{
	struct nvrm_object *group = channel->parent;

	if (group->kind != NVRM_GROUP)
		return head->share ? NV_ERR_INVALID_ARGUMENT :
				     start_group(channel, engine, head->vaspace);
	if (head->vaspace || (engine && engine != group->engine))
		return NV_ERR_INVALID_ARGUMENT;
	for (struct nvrm_object *other = channel->sibling; other; other = other->sibling)
		if (other->kind == NVRM_CHANNEL && !other->share != !head->share)
			return NV_ERR_INVALID_ARGUMENT;
	if (head->share) {
		channel->share = find_near(channel, head->share, NVRM_SHARE);
		if (!channel->share)
			return NV_ERR_INVALID_OBJECT_HANDLE;
		if (channel->share->parent != group)
			return NV_ERR_INVALID_OBJECT_PARENT;
	}
	channel->group = group;
	channel->engine = group->engine;
	channel->vaspace = (channel->share ?: group)->vaspace;
	return channel->vaspace ? NV_OK : choose_vaspace(channel, 0);
}

static uint32_t create_channel(struct nvrm_object *channel, void *params)
{
	bool widened = channel->rm->config.release >= 610;
	const struct channel_head *head = params;
	const uint32_t *userd_handles = (const uint32_t *)(head + 1) + widened;
	struct channel_tail *tail = (void *)((uint8_t *)params + (widened ? 72 : 64));
	uint32_t status = check_class(channel) ?: join_group(channel, head, tail->engine);
	unsigned int width = chip_of(channel)->sm < 90 ? 40 : 57;

	if (status)
		return status;
	if (head->flags & 3)
		return NV_ERR_NOT_SUPPORTED;
	if (head->entries < 2 || head->entries > 1 << 20 || head->entries & (head->entries - 1) ||
	    head->ring % 8 || (head->ring + 8ull * head->entries - 1) >> width ||
	    (widened && userd_handles[-1]))
		return NV_ERR_INVALID_ARGUMENT;
	channel->params = (struct nvrm_channel_params){
		.error_handle = head->error ?: channel->group->params.error_handle,
		.userd_handle = userd_handles[0],
		.flags = head->flags,
		.internal_flags = tail->internal_flags,
		.cid = tail->cid,
		.userd_offset = tail->userd_offsets[0],
		.instance = tail->instance,
		.userd = tail->userd,
		.ramfc = tail->ramfc,
		.method_buffer = tail->method_buffer,
		.notifier = tail->notifier,
	};
	tail->cid = ++channel->rm->channels_made;
	channel->config = (struct nvhost_channel_config){
		.context = channel,
		.group = channel->group,
		.subcontext = channel->share,
		.graphics = channel->engine == ENGINE_GRAPHICS,
		.ring = head->ring,
		.entries = head->entries,
	};
	return NV_OK;
}

static uint32_t create_usermode(struct nvrm_object *usermode, void *params)
{
	const struct {
		uint8_t through_bar1, privileged;
	} *in = params;

	if (usermode->class >= 0xc661 && in && in->privileged)
		return in->through_bar1 ? NV_ERR_INSUFFICIENT_PERMISSIONS :
					  NV_ERR_INVALID_PARAMETER;
	return check_class(usermode);
}

static uint32_t create_compute(struct nvrm_object *compute, void *params)
{
	(void)params;
	return compute->parent->engine == ENGINE_GRAPHICS ? check_class(compute) :
							    NV_ERR_INVALID_CLASS;
}

/* Only on the graphics runlist do the parameters choose the engine: version 0 by its index. */
static uint32_t create_copy(struct nvrm_object *copy, void *params)
{
	const struct {
		uint32_t version, engine;
	} *in = params;

	if (in && copy->parent->engine == ENGINE_GRAPHICS &&
	    (in->version > 1 || in->engine - in->version * ENGINE_COPY0 >= GRAPHICS_COPIERS))
		return NV_ERR_INVALID_ARGUMENT;
	return check_class(copy);
}

static uint32_t create_debugger(struct nvrm_object *debugger, void *params)
{
	const struct {
		uint32_t obsolete, client, object;
	} *in = params;

	debugger->target =
		nvrm_find(debugger->rm, in->client ?: debugger->client->handle, in->object);
	if (in->obsolete)
		return NV_ERR_INVALID_ARGUMENT;
	if (!debugger->target)
		return NV_ERR_INVALID_OBJECT_PARENT;
	return debugger->target->kind == NVRM_COMPUTE ? NV_OK : NV_ERR_INVALID_OBJECT;
}

#define UNDER(kind) (1u << NVRM_##kind)
#define CHANNEL(class)                                                             \
	{ class, NVRM_CHANNEL,	UNDER(DEVICE) | UNDER(GROUP), NVRM_CHANNEL_PARAMS, \
	  false, create_channel }
#define USERMODE(class, size) \
	{ class, NVRM_USERMODE, UNDER(SUBDEVICE), size, true, create_usermode }
#define COMPUTE(class) { class, NVRM_COMPUTE, UNDER(CHANNEL), 16, true, create_compute }
#define COPY(class)    { class, NVRM_COPY, UNDER(CHANNEL), 8, true, create_copy }

const struct nvrm_class common_classes[] = {
	{ 0x0000, NVRM_CLIENT, 0, NVRM_CLIENT_PARAMS, true, NULL },
	{ 0x0001, NVRM_CLIENT, 0, NVRM_CLIENT_PARAMS, true, NULL },
	{ 0x0041, NVRM_CLIENT, 0, NVRM_CLIENT_PARAMS, true, NULL },
	{ 0x0080, NVRM_DEVICE, UNDER(CLIENT), 56, true, create_device },
	{ 0x2080, NVRM_SUBDEVICE, UNDER(DEVICE), 4, true, create_subdevice },
	{ 0x90f1, NVRM_VASPACE, UNDER(DEVICE) | UNDER(SUBDEVICE), NVRM_VASPACE_PARAMS, false,
	  create_vaspace },
	{ 0xa06c, NVRM_GROUP, UNDER(DEVICE), 20, false, create_group },
	{ 0x9067, NVRM_SHARE, UNDER(GROUP), 12, false, create_share },
	{ 0x83de, NVRM_DEBUGGER, UNDER(DEVICE), 12, false, create_debugger },
	CHANNEL(0xc56f),
	CHANNEL(0xc86f),
	CHANNEL(0xc96f),
	CHANNEL(0xca6f),
	USERMODE(0xc361, 0),
	USERMODE(0xc461, 0),
	USERMODE(0xc561, 0),
	USERMODE(0xc661, 2),
	USERMODE(0xc761, 2),
	COMPUTE(0xc6c0),
	COMPUTE(0xc7c0),
	COMPUTE(0xc9c0),
	COMPUTE(0xcbc0),
	COMPUTE(0xcec0),
	COPY(0xc6b5),
	COPY(0xc7b5),
	COPY(0xc8b5),
	COPY(0xcab5),
	{ 0 },
};
