// SPDX-License-Identifier: MIT
/*
 * A channel's memory, its id and its place on a runlist. What the driver sends is in
 * _kchannelSendChannelAllocRpc, in rm:fifo/kernel_channel.c.
 */
#include "entry.h"
#include "gsp.h"

#define SPACE_SYSTEM	1
#define SPACE_VRAM	2
#define RAMFC_SIZE	0x200
#define USERD_SIZE	0x200
#define NOTIFIER_SIZE	16
#define FLAG_PRIVILEGED NV_BIT(5)
#define FLAG_PAGE_FIXED NV_BIT(21)
#define NO_NOTIFIER	1
#define FIRST_ID	1 /* the firmware keeps one for itself */
#define LIST_SIZE	(NV_MAX_GROUPS * 16ull)
#define MAX_LISTED	(NV_MAX_GROUPS / 2)
#define MAX_TIMEOUT	0xff
#define RUNQUEUES	2
#define MAX_SCALE	15

static struct nv_place place_of(const struct nvrm_memory_desc *memory)
{
	const enum nv_target system =
		memory->space == SPACE_SYSTEM ? NV_COHERENT : NV_INVALID_TARGET;

	return (struct nv_place){ memory->space == SPACE_VRAM ? NV_VRAM : system, memory->base };
}

static bool is_given(struct nv_gsp *gsp, const char *what, const struct nvrm_memory_desc *memory,
		     uint64_t size, uint64_t alignment)
{
	if (memory->size < size)
		return nv_refuse(gsp->gpu, "%s is missing or too small", what);
	return nv_is_usable(gsp, what, place_of(memory), size, alignment);
}

static bool has_notifier(const struct nvrm_channel_params *params)
{
	return params->notifier.space && NV_FIELD(params->internal_flags, 3, 2) != NO_NOTIFIER;
}

static bool has_memory(struct nv_gsp *gsp, const struct nvrm_channel_params *params)
{
	if (!is_given(gsp, "a channel's instance block", &params->instance, NV_PAGE, NV_PAGE) ||
	    !is_given(gsp, "a channel's RAMFC", &params->ramfc, RAMFC_SIZE, NV_PAGE) ||
	    !is_given(gsp, "a channel's method buffer", &params->method_buffer,
		      NV_METHOD_BUFFER_SIZE, NV_PAGE) ||
	    (has_notifier(params) &&
	     !is_given(gsp, "a channel's error notifier", &params->notifier, NOTIFIER_SIZE, 8)))
		return false;
	if (params->ramfc.base != params->instance.base)
		return nv_refuse(gsp->gpu,
				 "a channel's RAMFC is not the start of its instance block");
	if (params->userd.size && params->userd.size < USERD_SIZE)
		return nv_shortcut(gsp->gpu, "a channel's USERD is less than 512 bytes");
	return is_given(gsp, "a channel's USERD", &params->userd, USERD_SIZE, USERD_SIZE);
}

/* One for each runqueue of a group that the driver has made itself. */
uint32_t nv_promote_method_buffers(struct nvrm_object *object, void *params)
{
	const uint32_t count = nv_get32(params, 80);

	if (count > RUNQUEUES)
		return NV_ERR_INVALID_ARGUMENT;
	for (size_t at = 0; at < count * 32ul; at += 32) {
		const struct nvrm_memory_desc memory = { nv_get64(params, at),
							 nv_get64(params, at + 8),
							 .space = nv_get32(params, at + 24) };

		if (!is_given(nv_gsp_of(object), "a group's method buffer", &memory,
			      NV_METHOD_BUFFER_SIZE, NV_PAGE))
			return NV_ERR_INVALID_ARGUMENT;
	}
	return NV_OK;
}

/*
 * The driver names an id by a page of eight USERDs. All runlists share the ids. 0 if there is none.
 */
static unsigned int choose_id(struct nv_gsp *gsp, uint32_t flags)
{
	unsigned int id = NV_FIELD(flags, 20, 12) * 8 + NV_FIELD(flags, 10, 8);

	if (!(flags & FLAG_PAGE_FIXED)) {
		for (id = FIRST_ID; id < NV_CHANNEL_IDS && gsp->channels[id];)
			id++;
		return id % NV_CHANNEL_IDS;
	}
	if (id < FIRST_ID || id >= NV_CHANNEL_IDS || gsp->channels[id])
		return nv_refuse(gsp->gpu, "the channel id %u is taken, or does not exist", id);
	return id;
}

struct nvhost_place nv_host_place(struct nv_gpu *gpu, struct nv_place place)
{
	if (place.target == NV_VRAM)
		return (struct nvhost_place){ NVHOST_VRAM, place.address,
					      gpu->card->vram + place.address };
	return (struct nvhost_place){ NVHOST_SYSTEM, place.address, NULL };
}

uint32_t nv_channel_created(struct nvrm_object *channel)
{
	const struct nvrm_channel_params *params = &channel->params;
	struct nv_resource *resource = nv_resource_of(channel);
	struct nv_gsp *gsp = nv_gsp_of(channel);
	struct nv_gpu *gpu = gsp->gpu;
	unsigned int id;

	resource->runlist = nv_runlist_of(gpu, channel->engine);
	if (!resource->runlist)
		return nv_deny(gsp, NV_ERR_INVALID_ARGUMENT,
			       "the card runs no channel on engine %#x", channel->engine);
	if (!has_memory(gsp, params))
		return NV_ERR_INVALID_ARGUMENT;
	id = choose_id(gsp, params->flags);
	if (!id)
		return NV_ERR_INSUFFICIENT_RESOURCES;
	resource->instance = place_of(&params->instance);
	resource->privileged =
		(params->flags & FLAG_PRIVILEGED) && NV_FIELD(params->internal_flags, 1, 0);
	channel->config.id = id;
	channel->config.runlist = nv_doorbell_id(resource->runlist);
	channel->config.graphics = resource->runlist->kind == NV_ENGINE_GRAPHICS;
	channel->config.userd = nv_host_place(gpu, place_of(&params->userd));
	if (has_notifier(params))
		channel->config.notifier = nv_host_place(gpu, place_of(&params->notifier));
	nv_write(gpu, resource->instance, (const uint8_t[NV_PAGE]){ 0 }, NV_PAGE);
	resource->runlist->channels[id] = (struct nv_channel){ resource->instance, .bound = true };
	gsp->channels[id] = channel;
	return NV_OK;
}

void nv_channel_freeing(struct nvrm_object *channel)
{
	const struct nv_resource *resource = nv_resource_of(channel);
	struct nv_gsp *gsp = nv_gsp_of(channel);

	gsp->channels[channel->config.id] = NULL;
	if (resource->listed && !gsp->stopping)
		nv_rebuild_runlist(gsp, resource->runlist);
	resource->runlist->channels[channel->config.id] = (struct nv_channel){ 0 };
}

static bool is_listed(const struct nvrm_object *channel, const struct nv_runlist *runlist)
{
	return channel && nv_resource_of(channel)->listed &&
	       nv_resource_of(channel)->runlist == runlist;
}

/* Real firmware points at a header for each subcontext, by its virtual address. */
static void fill_instance(struct nv_gpu *gpu, const struct nvrm_object *channel)
{
	const struct nv_context_buffer *context = &nv_resource_of(channel->group)->buffers[0];
	const struct nv_place instance = nv_resource_of(channel)->instance;

	nv_write64(gpu, instance, NV_RAMIN_PAGE_DIR_BASE, nv_channel_pdb(channel));
	if (context->size && context->place.target == NV_VRAM)
		nv_write64(gpu, instance, NV_RAMIN_ENGINE_WFI, context->place.address);
}

/* A group takes the id of its first channel. Returns how many entries the list has after it. */
static unsigned int list_group(struct nv_gsp *gsp, struct nv_place list, unsigned int length,
			       const struct nvrm_object *first, bool *done)
{
	const struct nv_runlist *runlist = nv_resource_of(first)->runlist;
	struct nv_entry header = { true, first->config.id, .length = 0 };
	uint64_t timeout = first->group->timeslice_us;

	for (; timeout > MAX_TIMEOUT && header.scale < MAX_SCALE; timeout >>= 1)
		header.scale++;
	header.timeout = timeout > MAX_TIMEOUT ? MAX_TIMEOUT : timeout;
	for (unsigned int id = first->config.id; id < NV_CHANNEL_IDS; id++) {
		const struct nvrm_object *channel = gsp->channels[id];

		if (!is_listed(channel, runlist) || channel->group != first->group)
			continue;
		done[id] = true;
		fill_instance(gsp->gpu, channel);
		nv_entry_write(
			gsp->gpu, list, length + ++header.length,
			&(struct nv_entry){ .id = id,
					    .runqueue = NV_FIELD(channel->params.flags, 4, 4),
					    .instance = nv_resource_of(channel)->instance,
					    .userd = channel->params.userd.base });
	}
	nv_entry_write(gsp->gpu, list, length, &header);
	return length + 1 + header.length;
}

/* Each runlist has two buffers, and the one that the scheduler has is not touched. */
void nv_rebuild_runlist(struct nv_gsp *gsp, struct nv_runlist *runlist)
{
	struct nv_gpu *gpu = gsp->gpu;
	const uint64_t buffers = gpu->boot->layout.heap + NV_HEAP_RUNLISTS +
				 (runlist - gpu->host.runlists) * 2 * LIST_SIZE;
	const struct nv_place list =
		nv_vram(buffers + (runlist->list.address == buffers ? LIST_SIZE : 0));
	bool done[NV_CHANNEL_IDS] = { false };
	unsigned int length = 0;

	for (unsigned int id = 0; id < NV_CHANNEL_IDS; id++)
		if (!done[id] && is_listed(gsp->channels[id], runlist))
			length = list_group(gsp, list, length, gsp->channels[id], done);
	nv_runlist_load(runlist, list, length);
}

uint32_t nv_channel_scheduling(struct nvrm_object *channel, bool on)
{
	struct nv_resource *resource = nv_resource_of(channel);
	struct nv_gsp *gsp = nv_gsp_of(channel);

	if (resource->listed == on || gsp->stopping)
		return NV_OK;
	if (on && !nv_channel_pdb(channel))
		return nv_deny(gsp, NV_ERR_INVALID_STATE,
			       "a channel was scheduled before its address space had a directory");
	if (on && resource->runlist->member_count == MAX_LISTED)
		return nv_deny(gsp, NV_ERR_INSUFFICIENT_RESOURCES,
			       "the model takes up to %d channels on a runlist", MAX_LISTED);
	resource->listed = on;
	gsp->has_work = true;
	resource->runlist->channels[channel->config.id].enabled = on;
	nv_rebuild_runlist(gsp, resource->runlist);
	return NV_OK;
}
