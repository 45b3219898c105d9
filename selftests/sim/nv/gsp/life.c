// SPDX-License-Identifier: MIT
/* From the GSP's start to its halt: rm:gsp/kernel_gsp.c and the arch/ files beside it. */
#include <stdlib.h>

#include "gsp.h"
#include "mmu.h"

#define STEP_NS	       NV_MS(2)
#define REPLY_NS       NV_US(50)
#define NV_ERR_TIMEOUT 0x65
#define XID_GSP_ERROR  120 /* nverror.h */

static void enter(struct nv_gsp *gsp, enum nv_gsp_state state)
{
	gsp->state = state;
	gsp->due_ns = sim_now_ns() + STEP_NS;
}

void nv_gsp_start(struct nv_gsp *gsp, struct nv_place arguments)
{
	struct nv_core *core = &gsp->gpu->gsp_falcon->core;

	nv_gsp_stop(gsp);
	core->riscv_active = true;
	core->fresh = false;
	gsp->arguments = arguments;
	enter(gsp, NV_GSP_STARTING);
}

static void begin(struct nv_gsp *gsp)
{
	gsp->state = NV_GSP_HUNG;
	if (nv_reach(gsp->gpu, NV_STAGE_QUEUE) || !nv_gsp_read_arguments(gsp))
		return;
	gsp->state = NV_GSP_STARTING;
	nv_queues_notice(gsp);
	nv_serve(gsp);
	if (gsp->gpu->fsp) {
		nv_send_event(gsp, NV_EVENT_GSP_LOCKDOWN_NOTICE, NV_OK, &(uint8_t){ true }, 1);
		nv_send_event(gsp, NV_EVENT_GSP_LOCKDOWN_NOTICE, NV_OK, &(uint8_t){ false }, 1);
	}
	enter(gsp, NV_GSP_INITIALISING);
}

/* Both get page tables, which are empty until the driver adds its own below their roots. */
static void bind_bars(struct nv_gsp *gsp)
{
	struct nv_gpu *gpu = gsp->gpu;
	const uint64_t instances = gpu->boot->layout.heap + NV_HEAP_BAR_INSTANCES;
	uint64_t tables = gpu->boot->layout.heap + NV_HEAP_BAR_TABLES;

	for (size_t i = 0; i < SIM_COUNT(gsp->bar_roots); i++) {
		const struct nv_space space = nv_space_new(gpu, &tables, SIM_KIB(64));
		uint8_t *instance = gpu->card->vram + instances + i * NV_PAGE;

		memset(instance, 0, NV_PAGE);
		nv_put64(instance, NV_RAMIN_PAGE_DIR_BASE, nv_space_pointer(&space));
		gsp->bar_roots[i] = space.root;
	}
	nv_bar1_bind(gpu, instances);
	nv_bar2_bind(gpu, instances + NV_PAGE);
}

static void fail_to_initialise(struct nv_gsp *gsp, uint32_t status)
{
	nv_send_assertion(gsp, "gpuStateInit", status);
	nv_log_error(gsp, XID_GSP_ERROR, NULL,
		     "the simulated GSP could not initialise its engines");
	nv_send_event(gsp, NV_EVENT_GSP_INIT_DONE, status, &(uint32_t){ 0 }, sizeof(uint32_t));
	gsp->state = NV_GSP_HUNG;
}

static void initialise(struct nv_gsp *gsp)
{
	struct nv_gpu *gpu = gsp->gpu;
	enum nv_outcome outcome;

	if (!gpu->fsp && !gsp->sequencer_ran) {
		nv_sequencer_ask(gsp);
		return;
	}
	outcome = nv_reach(gpu, NV_STAGE_INIT);
	if (outcome == NV_STOPS) {
		gsp->state = NV_GSP_HUNG;
	} else if (outcome == NV_FAILS) {
		fail_to_initialise(gsp, NV_ERR_TIMEOUT);
	} else if (!gsp->knows_system || !gsp->knows_registry) {
		nv_complain(gpu,
			    "the GSP started without good system info and a registry in its queue");
		fail_to_initialise(gsp, NV_ERR_INVALID_STATE);
	} else {
		bind_bars(gsp);
		nv_objects_start(gsp);
		/* Real cards post such records in boots that succeed. */
		nv_send_assertion(gsp, "ASSERT", NV_ERR_NOT_SUPPORTED);
		nv_send_event(gsp, NV_EVENT_GSP_INIT_DONE, NV_OK, &(uint32_t){ 0 },
			      sizeof(uint32_t));
		nv_count(gpu, "gsp-boots");
		gsp->state = NV_GSP_RUNNING;
	}
}

static void answer(struct nv_gsp *gsp)
{
	if (!gsp->rung)
		return;
	gsp->rung = false;
	nv_queues_notice(gsp);
	nv_serve(gsp);
}

void nv_gsp_unload(struct nv_gsp *gsp)
{
	nv_tlb_check_idle(gsp->gpu);
	nv_objects_stop(gsp);
	enter(gsp, NV_GSP_UNLOADING);
}

/* It still uses system memory after its last reply, so the driver must not free that yet. */
static void suspend(struct nv_gsp *gsp)
{
	nv_read64(gsp->gpu, nv_system(gsp->queues.pages[0]), 0);
	nv_flush_to_system(gsp->gpu);
	gsp->gpu->gsp_falcon->mailboxes[0] = NV_SUSPENDED;
	nv_count(gsp->gpu, "gsp-unloads");
	enter(gsp, NV_GSP_SUSPENDED);
}

/* Behind an FSP it takes WPR2 down itself: kgspTeardown_GH100 */
static void halt(struct nv_gsp *gsp)
{
	if (!gsp->gpu->fsp)
		return;
	nv_wpr2_lower(gsp->gpu);
	gsp->gpu->gsp_falcon->core.riscv_active = false;
	nv_gsp_stop(gsp);
}

void nv_gsp_run(struct nv_gsp *gsp)
{
	static void (*const steps[NV_GSP_HUNG + 1])(struct nv_gsp *gsp) = {
		[NV_GSP_STARTING] = begin, [NV_GSP_INITIALISING] = initialise,
		[NV_GSP_RUNNING] = answer, [NV_GSP_UNLOADING] = suspend,
		[NV_GSP_SUSPENDED] = halt,
	};

	if (gsp->state == NV_GSP_OFF || !sim_is_bus_master(gsp->gpu->card))
		return;
	nv_queues_flush(gsp);
	if (steps[gsp->state] && sim_now_ns() >= gsp->due_ns)
		steps[gsp->state](gsp);
	else if (gsp->state == NV_GSP_RUNNING && gsp->rung)
		sim_tick_soon();
}

bool nv_gsp_is_up(const struct nv_gsp *gsp)
{
	return gsp->state != NV_GSP_OFF && gsp->state != NV_GSP_SUSPENDED;
}

void nv_gsp_stop(struct nv_gsp *gsp)
{
	const size_t kept = offsetof(struct nv_gsp, state);

	nv_objects_stop(gsp);
	nv_queues_drop(&gsp->queues);
	free(gsp->request.body);
	memset((char *)gsp + kept, 0, sizeof(*gsp) - kept);
}

static void falcon_resetting(struct nv_falcon *falcon)
{
	struct nv_gpu *gpu = falcon->gpu;
	struct nv_gsp *gsp = gpu->gsp;
	const bool was_waited_for = falcon->mailbox_seen == NV_SUSPENDED;

	if (gsp->state == NV_GSP_SEQUENCING) {
		if (falcon->core.riscv_active && !was_waited_for && !gpu->boot->disturbed)
			nv_complain(gpu, "the sequencer's poll was skipped");
		return;
	}
	if (gsp->state == NV_GSP_RUNNING && !gpu->boot->disturbed)
		nv_complain(gpu, "the GSP was reset without UNLOADING_GUEST_DRIVER");
	if ((gsp->state == NV_GSP_UNLOADING || gsp->state == NV_GSP_SUSPENDED) && !was_waited_for)
		nv_complain(gpu, "the GSP was reset before it was seen to suspend");
	nv_gsp_stop(gsp);
}

static void ring(const struct nv_access *access)
{
	struct nv_gsp *gsp = access->unit;

	if (access->index) {
		nv_complain(access->gpu, "the GSP has no queue %u", access->index);
		return;
	}
	if (gsp->state == NV_GSP_RUNNING && !gsp->rung) {
		gsp->due_ns = sim_now_ns() + REPLY_NS;
		sim_tick_soon();
	}
	gsp->rung = true;
}

/* pub:ampere/ga102/dev_gsp.h */
void nv_gsp_ga102(struct nv_gpu *gpu)
{
	gpu->gsp = nv_unit_alloc(gpu, sizeof(*gpu->gsp));
	gpu->gsp->gpu = gpu;
	gpu->gsp_falcon->resetting = falcon_resetting;
	nv_map(gpu, "NV_PGSP_QUEUE_HEAD", 0x110c00, 8, 8, .unit = gpu->gsp, .write = ring,
	       .writable = UINT32_MAX, .drivers_own = true);
	nv_map(gpu, "NV_PGSP_MAILBOX", 0x110804, SIM_COUNT(gpu->boot->gsp_mailboxes),
	       .words = gpu->boot->gsp_mailboxes, .writable = UINT32_MAX, .drivers_own = true);
}
