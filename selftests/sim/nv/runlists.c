// SPDX-License-Identifier: MIT
/* Host from Ampere on, where each runlist has registers and channel RAM of its own. */
#include "gsp/gsp.h"
#include "submit.h"

/* doc:ampere/ga100/dev_runlist, pub:blackwell/gb202/dev_runlist.h */
#define CHRAM_ONES_CLEAR    NV_BIT(0)
#define CHRAM_ENABLE	    NV_BIT(1)
#define CHRAM_NEXT	    NV_BIT(2)
#define CHRAM_BUSY	    NV_BIT(3)
#define CHRAM_PBDMA_FAULTED NV_BIT(4)
#define CHRAM_ENG_FAULTED   NV_BIT(5)
#define CHRAM_ON_PBDMA	    NV_BIT(6)
#define CHRAM_ON_ENG	    NV_BIT(7)
#define CHRAM_PENDING	    NV_BIT(8)
#define CHRAM_PBDMA_BUSY    NV_BIT(10)
#define CHRAM_ENG_BUSY	    NV_BIT(11)
#define CHRAM_RUNNING \
	(CHRAM_BUSY | CHRAM_ON_PBDMA | CHRAM_ON_ENG | CHRAM_PBDMA_BUSY | CHRAM_ENG_BUSY)

#define PREEMPT_TSG	NV_BIT(24)
#define INTR_BAD_TSG	NV_BIT(12)
#define REGISTERS_EACH	0x400
#define DOORBELL_ENABLE NV_BIT(30)

struct offsets {
	uint32_t submit, disable, preempt;
	uint32_t channel_config, doorbell_config, internal_doorbell;
	uint32_t intr, bad_tsg_code;
	uint32_t engine_status, ctxsw_timeout, ctxsw_timeout_stride;
	uint32_t doorbell_must_set;
};

/* doc:ampere/ga100/dev_runlist */
static const struct offsets ga100 = {
	.submit = 0x80,
	.disable = 0x94,
	.preempt = 0x98,
	.channel_config = 0x04,
	.doorbell_config = 0x08,
	.internal_doorbell = 0x90,
	.intr = 0x100,
	.bad_tsg_code = 0x174,
	.engine_status = 0x200,
	.ctxsw_timeout = 0x220,
	.ctxsw_timeout_stride = 64,
};

/* nvgpu:hw_runlist_gb20c.h, which has no internal doorbell; pub:blackwell/gb202/dev_vm.h */
static const struct offsets gb202 = {
	.submit = 0x00,
	.disable = 0x10,
	.preempt = 0x14,
	.channel_config = 0x148,
	.doorbell_config = 0x14c,
	.intr = 0x40,
	.bad_tsg_code = 0x8c,
	.engine_status = 0x90,
	.ctxsw_timeout = 0x230,
	.ctxsw_timeout_stride = 8,
	.doorbell_must_set = DOORBELL_ENABLE,
};

/* The blocks, their doorbell ids and their channel RAMs are spaced as on a real GA106. */
unsigned int nv_doorbell_id(const struct nv_runlist *runlist)
{
	return (runlist->registers - runlist->gpu->host.runlists[0].registers) / REGISTERS_EACH;
}

uint32_t nv_channel_ram(const struct nv_runlist *runlist)
{
	return runlist->gpu->host.runlists[0].registers + 0x20000 +
	       nv_doorbell_id(runlist) * 0x2000;
}

static uint32_t read_channel(const struct nv_access *access)
{
	const struct nv_runlist *runlist = access->unit;
	const struct nv_channel *channel = &runlist->channels[access->index];
	const uint32_t waiting = channel->has_work ? CHRAM_PENDING : 0;

	return (channel->enabled ? CHRAM_ENABLE : 0) | (channel->next ? CHRAM_NEXT : 0) |
	       (channel->pbdma_faulted ? CHRAM_PBDMA_FAULTED : 0) |
	       (channel->engine_faulted ? CHRAM_ENG_FAULTED : 0) |
	       (channel->running ? CHRAM_RUNNING : waiting);
}

static void write_channel(const struct nv_access *access)
{
	const struct nv_runlist *runlist = access->unit;
	struct nv_channel *channel = &runlist->channels[access->index];
	const uint32_t bits = access->value;
	const bool set = !(bits & CHRAM_ONES_CLEAR);

	if (bits & CHRAM_ENABLE)
		nv_channel_enable(access->gpu, channel, set);
	if (bits & CHRAM_NEXT)
		channel->next = set;
	if (bits & CHRAM_PBDMA_FAULTED)
		channel->pbdma_faulted = set;
	if (bits & CHRAM_ENG_FAULTED)
		channel->engine_faulted = set;
	if (bits & CHRAM_PENDING)
		channel->has_work = set;
}

static uint32_t read_preempt(const struct nv_access *access)
{
	struct nv_runlist *runlist = access->unit;

	return runlist->preempt_id | nv_is_pending(&runlist->group_preempt) << 20 |
	       nv_is_pending(&runlist->runlist_preempt) << 21;
}

static void write_preempt(const struct nv_access *access)
{
	nv_preempt(access->unit, access->value & PREEMPT_TSG ? NV_PREEMPT_TSG : NV_PREEMPT_RUNLIST,
		   NV_FIELD(access->value, 10, 0));
}

static uint32_t read_disabled(const struct nv_access *access)
{
	return ((struct nv_runlist *)access->unit)->disabled;
}

static void write_disabled(const struct nv_access *access)
{
	((struct nv_runlist *)access->unit)->disabled = access->value;
}

static uint32_t read_intr(const struct nv_access *access)
{
	return ((struct nv_runlist *)access->unit)->bad_tsg_pending ? INTR_BAD_TSG : 0;
}

static void write_intr(const struct nv_access *access)
{
	if (access->value & INTR_BAD_TSG)
		((struct nv_runlist *)access->unit)->bad_tsg_pending = false;
}

static uint32_t read_bad_tsg_code(const struct nv_access *access)
{
	const struct nv_runlist *runlist = access->unit;

	return runlist->bad_tsg_pending ? runlist->bad_tsg : NV_TSG_GOOD;
}

/* A runlist's work is all on its first engine. */
static uint32_t read_engine_status(const struct nv_access *access)
{
	return access->index ? 0 : nv_engine_status(access->unit);
}

static void write_internal_doorbell(const struct nv_access *access)
{
	nv_doorbell(access->unit, access->value);
	nv_gsp_doorbell(access->unit, access->value);
}

static void write_doorbell(const struct nv_access *access)
{
	const uint32_t must_set = access->reg->writable & DOORBELL_ENABLE;
	struct nv_host *host = &access->gpu->host;

	for (unsigned int i = 0; i < host->runlist_count; i++) {
		if (nv_doorbell_id(&host->runlists[i]) == NV_FIELD(access->value, 22, 16) &&
		    (access->value & must_set) == must_set) {
			nv_doorbell(&host->runlists[i], NV_FIELD(access->value, 11, 0));
			nv_gsp_doorbell(&host->runlists[i], NV_FIELD(access->value, 11, 0));
			return;
		}
	}
	nv_complain(access->gpu, "the doorbell %#x names no runlist", access->value);
}

static void map_engines(struct nv_runlist *runlist, const struct offsets *at)
{
	const unsigned int count = runlist->engine_count;
	struct nv_gpu *gpu = runlist->gpu;
	uint32_t *timeouts = nv_unit_alloc(gpu, count * sizeof(*timeouts));

	for (unsigned int i = 0; i < count; i++)
		timeouts[i] = 0x803fffff;
	nv_map(gpu, "NV_RUNLIST_ENGINE_STATUS0", runlist->registers + at->engine_status, count, 64,
	       .unit = runlist, .read = read_engine_status);
	nv_map(gpu, "NV_RUNLIST_ENGINE_CTXSW_TIMEOUT_CONFIG",
	       runlist->registers + at->ctxsw_timeout, count, at->ctxsw_timeout_stride,
	       .words = timeouts, .writable = UINT32_MAX);
}

static void map_runlist(struct nv_runlist *runlist, const struct offsets *at)
{
	struct nv_gpu *gpu = runlist->gpu;
	const uint32_t base = runlist->registers, ids = nv_has(gpu, ids);

	nv_map_submit(runlist, base + at->submit);
	map_engines(runlist, at);
	nv_map(gpu, "NV_RUNLIST_CHANNEL_CONFIG", base + at->channel_config,
	       .value = nv_channel_ram(runlist) | __builtin_ctz(ids));
	nv_map(gpu, "NV_RUNLIST_DOORBELL_CONFIG", base + at->doorbell_config,
	       .value = nv_doorbell_id(runlist) << 16);
	nv_map(gpu, "NV_CHRAM_CHANNEL", nv_channel_ram(runlist), ids, .unit = runlist,
	       .read = read_channel, .write = write_channel, .writable = UINT32_MAX);
	nv_map(gpu, "NV_RUNLIST_SCHED_DISABLE", base + at->disable, .unit = runlist,
	       .read = read_disabled, .write = write_disabled, .writable = 0x1, .borrowed = true);
	nv_map(gpu, "NV_RUNLIST_PREEMPT", base + at->preempt, .unit = runlist, .read = read_preempt,
	       .write = write_preempt, .writable = PREEMPT_TSG | (ids - 1));
	nv_map(gpu, "NV_RUNLIST_INTR_0", base + at->intr, .unit = runlist, .read = read_intr,
	       .write = write_intr, .writable = INTR_BAD_TSG);
	nv_map(gpu, "NV_RUNLIST_INTR_BAD_TSG", base + at->bad_tsg_code, .unit = runlist,
	       .read = read_bad_tsg_code);
	if (at->internal_doorbell)
		nv_map(gpu, "NV_RUNLIST_INTERNAL_DOORBELL", base + at->internal_doorbell,
		       .unit = runlist, .write = write_internal_doorbell, .writable = ids - 1,
		       .write_only = true);
}

static void map_runlists(struct nv_gpu *gpu, const struct offsets *at)
{
	for (unsigned int i = 0; i < gpu->host.runlist_count; i++) {
		nv_runlist_init(gpu, &gpu->host.runlists[i], NULL);
		map_runlist(&gpu->host.runlists[i], at);
	}
	nv_map(gpu, "NV_VIRTUAL_FUNCTION_DOORBELL", 0xbb0090, .write = write_doorbell,
	       .writable = at->doorbell_must_set | NV_MASK(22, 16) | NV_MASK(11, 0),
	       .write_only = true);
}

void nv_runlists_ga100(struct nv_gpu *gpu)
{
	map_runlists(gpu, &ga100);
}

void nv_runlists_gb202(struct nv_gpu *gpu)
{
	map_runlists(gpu, &gb202);
}
