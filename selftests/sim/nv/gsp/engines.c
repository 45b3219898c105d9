// SPDX-License-Identifier: MIT
/* Joins nvhost, which executes channels, to the card's memory, scheduler and interrupts. */
#include "gsp.h"

static struct nv_gpu *gpu_of(void *owner)
{
	return ((struct nv_gsp *)owner)->gpu;
}

static struct nv_channel *ram_of(const struct nvrm_object *channel)
{
	return &nv_resource_of(channel)->runlist->channels[channel->config.id];
}

static enum nvhost_translation translate(void *owner, void *context, uint64_t address, bool write,
					 struct nvhost_place *place)
{
	const uint64_t pdb = nv_channel_pdb(context);
	enum nvhost_translation result = NVHOST_NO_PDE;
	struct nv_place found;

	if (pdb)
		result = nv_tlb_translate(gpu_of(owner), pdb, address, write, &found);
	if (result == NVHOST_MAPPED)
		*place = nv_host_place(gpu_of(owner), found);
	return result;
}

static void read_system(void *owner, struct nvhost_place from, void *data, size_t size)
{
	sim_dma_read(gpu_of(owner)->card, from.address, data, size);
}

static void write_system(void *owner, struct nvhost_place to, const void *data, size_t size)
{
	sim_dma_write(gpu_of(owner)->card, to.address, data, size);
}

static uint64_t nanoseconds(void *owner)
{
	(void)owner;
	return sim_now_ns() & NV_MASK(60, 5);
}

static void complain(void *owner, const char *message)
{
	nv_complain(gpu_of(owner), "%s", message);
}

static void shortcut(void *owner, const char *message)
{
	nv_shortcut(gpu_of(owner), message);
}

static bool may_run(void *owner, void *context)
{
	const struct nv_resource *resource = nv_resource_of(context);
	const struct nv_channel *ram = ram_of(context);

	(void)owner;
	return ram->enabled && !ram->needs_doorbell && !resource->runlist->disabled &&
	       (resource->vetted || !resource->computes);
}

static void faulted(void *owner, void *context, const struct nvhost_fault *fault)
{
	struct nv_channel *ram = ram_of(context);

	ram->pbdma_faulted = fault->error == NVHOST_PBDMA_ERROR;
	ram->engine_faulted = !ram->pbdma_faulted;
	nv_send_fault(owner, context, fault);
}

static void interrupt(void *owner, void *context)
{
	nv_interrupt(gpu_of(owner), nv_vector_of(((struct nvrm_object *)context)->engine));
}

const struct nvhost_ops nv_engine_ops = {
	.translate = translate,
	.read = read_system,
	.write = write_system,
	.nanoseconds = nanoseconds,
	.complain = complain,
	.may_run = may_run,
	.faulted = faulted,
	.interrupt = interrupt,
	.shortcut = shortcut,
};

void nv_gsp_doorbell(struct nv_runlist *runlist, unsigned int id)
{
	struct nv_gsp *gsp = runlist->gpu->gsp;
	const struct nvrm_object *channel;
	struct nv_resource *resource;

	if (!gsp || !gsp->host || id >= NV_CHANNEL_IDS)
		return;
	channel = gsp->channels[id];
	resource = channel ? nv_resource_of(channel) : NULL;
	if (!resource || resource->runlist != runlist) {
		nv_complain(gsp->gpu, "the doorbell of channel %u, which runlist %u does not have",
			    id, nv_doorbell_id(runlist));
		return;
	}
	if (resource->computes && !resource->vetted)
		resource->vetted = nv_has_context(channel);
	nv_count(gsp->gpu, "doorbells");
	nvhost_doorbell(gsp->host, nvhost_channel_token(channel->channel));
	gsp->has_work = true;
	sim_tick_soon();
}

/* So that the scheduler's registers show which channels have work. */
static void publish_work(struct nv_gsp *gsp)
{
	struct nv_host *host = &gsp->gpu->host;

	for (unsigned int i = 0; i < host->runlist_count; i++) {
		for (unsigned int member = 0; member < host->runlists[i].member_count; member++) {
			const struct nvrm_object *channel =
				gsp->channels[host->runlists[i].members[member]];

			if (channel)
				ram_of(channel)->has_work = nvhost_channel_busy(channel->channel);
		}
	}
}

void nv_gsp_run_channels(struct nv_gsp *gsp)
{
	enum nvhost_progress progress;

	if (!gsp->host || !gsp->has_work || gsp->gpu->boot->vanished ||
	    !sim_is_bus_master(gsp->gpu->card))
		return;
	progress = nvhost_run(gsp->host);
	gsp->has_work = progress != NVHOST_IDLE;
	if (progress == NVHOST_WORKING)
		sim_tick_soon();
	publish_work(gsp);
}
