// SPDX-License-Identifier: MIT
/*
 * The queue slots' registers, banked by GRBM_GFX_CNTL. A slot is loaded as by hqd_load_v11() or
 * gfx_v11_0_kiq_init_register(), and emptied as by hqd_destroy_v11().
 */
#include "amd/work.h"
#include "amd/xcc.h"

/* CP_HQD_DEQUEUE_REQUEST */
#define DEQUEUE_KIND 0x7
#define DRAIN_PIPE   1

/* What STAGE_BUSY has in each XCC that has the slot. A ring's address also tells the XCC. */
static const struct busy_slot {
	uint8_t me, pipe, queue;
	bool aql;
	struct ring ring;
} busy_slots[] = {
	{ 0, 0, 0, false, { 0x8000400000, 8192, 0x300, 0x340, 0, 0x116 } },
	{ 1, 0, 0, false, { 0x8000600000, 4096, 0x80, 0x80, 0, 0x6 } },
	{ 1, 1, 2, true, { 0x7f1200000000, 1 << 20, 0x1230, 0x100001240, 8, 0x1002 } },
	{ 2, 3, 7, false, { 0x8000800000, 2048, 0x10, 0x20, 15, 0 } },
	{ MES, 1, 0, false, { 0x8000a00000, 4096, 0x40, 0x40, 0, 0x18 } },
};

/* NULL, with a complaint, if no slot of that kind is selected. */
static struct hqd *selected(struct unit *unit, bool graphics)
{
	struct slot slot = xcc_selected_slot(unit);

	if (xcc_has_slot(unit->gpu, slot) && graphics == (slot.me == 0))
		return xcc_hqd(unit, slot);
	gpu_complain(unit->gpu, "GRBM_GFX_CNTL %#x selects no %s queue of GC %u",
		     xcc_read_word(unit, GFX_CNTL), graphics ? "graphics" : "compute",
		     unit->instance);
	return NULL;
}

static uint32_t ring_dwords(const struct hqd *hqd)
{
	return 2ull << field(hqd->words[HQD_CONTROL], HQD_QUEUE_SIZE);
}

static void copy_pointers(struct hqd *hqd)
{
	unsigned int dwords = hqd->words[HQD_AQL] & 1 ? 16 : 1;
	uint64_t wptr;

	if (!hqd->job)
		return;
	wptr = amdcp_queue_write_pointer(hqd->job->queue) * dwords;
	hqd->words[HQD_RPTR] =
		amdcp_queue_read_pointer(hqd->job->queue) * dwords % ring_dwords(hqd);
	hqd->words[HQD_WPTR] = wptr;
	hqd->words[HQD_WPTR_HI] = wptr >> 32;
}

void hqd_stop(struct unit *unit, struct slot slot)
{
	struct hqd *hqd = xcc_hqd(unit, slot);
	struct job *job = hqd->job;

	hqd->words[HQD_ACTIVE] = 0;
	hqd->dequeue.running = false;
	for (unsigned int i = 0; job && i < MAX_XCCS && unit->gpu->xccs[i]; i++) {
		struct hqd *peer = xcc_hqd(unit->gpu->xccs[i], slot);

		if (peer->job == job) {
			copy_pointers(peer);
			peer->job = NULL;
		}
	}
	job_end(job);
}

/* The slot goes back into its descriptor, from which a driver may load it again. */
static void save(struct unit *unit, const struct hqd *hqd)
{
	const uint32_t *words = hqd->words;

	hub_write(unit->gpu->gc_hubs[unit->instance], words[HQD_MQD_CONTROL] % VMIDS,
		  join(words[HQD_MQD], words[HQD_MQD + 1]) + MQD_HQD * sizeof(*words), words,
		  (HQD_WPTR_HI + 1) * sizeof(*words), "a queue's descriptor");
}

/* Draining waits for the queue's work, which may never end. Any other kind drops it. */
static void poll_dequeue(struct unit *unit, struct hqd *hqd)
{
	if (field(hqd->words[HQD_DEQUEUE], DEQUEUE_KIND) == DRAIN_PIPE && job_is_busy(hqd->job))
		return;
	if (!task_ends(unit->gpu, &hqd->dequeue, STEP_DEQUEUE))
		return;
	hqd_stop(unit, xcc_selected_slot(unit));
	/* The queues that amdgpu leaves have no memory here. */
	if (unit->gpu->stage != STAGE_BUSY)
		save(unit, hqd);
}

static uint32_t read_compute(struct unit *unit, unsigned int word)
{
	struct hqd *hqd = selected(unit, false);

	if (!hqd)
		return UINT32_MAX;
	copy_pointers(hqd);
	if (word == HQD_ACTIVE)
		poll_dequeue(unit, hqd);
	return hqd->words[word];
}

static uint32_t read_graphics(struct unit *unit, unsigned int word)
{
	const struct hqd *hqd = selected(unit, true);

	return hqd ? hqd->words[word] : UINT32_MAX;
}

/* Why it cannot become active, or NULL. */
static const char *unready(const struct unit *unit, const struct hqd *hqd)
{
	/* SLOT_BASED_WPTR */
	uint32_t slot_based = unit->gpu->chip->level == GFX9 ? 0x06000000 : 0x000c0000;
	const uint32_t *words = hqd->words;
	unsigned int order = field(words[HQD_CONTROL], HQD_QUEUE_SIZE);

	if (xcc_selected_slot(unit).me == MES)
		return "it is the scheduler's, which is not simulated";
	if (!(words[HQD_BASE] | words[HQD_BASE_HI]) || !(words[HQD_MQD] | words[HQD_MQD + 1]))
		return "it has no ring or no descriptor";
	if (order < 5 || order > 28)
		return "its ring is not from 256 bytes to 2 GiB";
	if (field(words[HQD_DEQUEUE], DEQUEUE_KIND))
		return "an old dequeue request stands";
	if (field(words[HQD_CONTROL], slot_based) != (words[HQD_AQL] & 1 ? 2 : 0))
		return "its SLOT_BASED_WPTR does not suit its kind of packet";
	return NULL;
}

static void write_active(struct unit *unit, struct hqd *hqd, bool active)
{
	const char *why = active && !hqd->words[HQD_ACTIVE] ? unready(unit, hqd) : NULL;

	if (why)
		gpu_complain(unit->gpu, "a compute queue was made active, but %s", why);
	else if (active)
		hqd->words[HQD_ACTIVE] = 1;
	else
		hqd_stop(unit, xcc_selected_slot(unit));
}

static void write_compute(struct unit *unit, unsigned int word, uint32_t value)
{
	struct hqd *hqd = selected(unit, false);
	bool defines_ring = word == HQD_MQD || word == HQD_VMID || word == HQD_BASE ||
			    word == HQD_BASE_HI || word == HQD_CONTROL || word == HQD_AQL;

	if (!hqd)
		return;
	if (word == HQD_ACTIVE) {
		write_active(unit, hqd, value & 1);
	} else if (hqd->words[HQD_ACTIVE] && defines_ring) {
		gpu_complain(unit->gpu,
			     "a compute queue was set up in a slot that is still active");
	} else {
		hqd->words[word] = value;
		if (word == HQD_DEQUEUE && !hqd->dequeue.running)
			hqd->dequeue = (struct task){ .running = hqd->words[HQD_ACTIVE] &&
								 field(value, DEQUEUE_KIND) };
	}
}

#define HQD(name, word)                                                                   \
	REG(name, AT(0, 0x1245 + (word)), AT(0, 0x1fa9 + (word)), AT(0, 0x1fa9 + (word)), \
	    read_compute, write_compute, word, 0)

static const struct reg regs[] = {
	HQD(CP_MQD_BASE_ADDR, 0x00),
	HQD(CP_MQD_BASE_ADDR_HI, 0x01),
	HQD(CP_HQD_ACTIVE, 0x02),
	HQD(CP_HQD_VMID, 0x03),
	HQD(CP_HQD_PERSISTENT_STATE, 0x04),
	HQD(CP_HQD_PIPE_PRIORITY, 0x05),
	HQD(CP_HQD_QUEUE_PRIORITY, 0x06),
	HQD(CP_HQD_QUANTUM, 0x07),
	HQD(CP_HQD_PQ_BASE, 0x08),
	HQD(CP_HQD_PQ_BASE_HI, 0x09),
	HQD(CP_HQD_PQ_RPTR, 0x0a),
	HQD(CP_HQD_PQ_RPTR_REPORT_ADDR, 0x0b),
	HQD(CP_HQD_PQ_RPTR_REPORT_ADDR_HI, 0x0c),
	HQD(CP_HQD_PQ_WPTR_POLL_ADDR, 0x0d),
	HQD(CP_HQD_PQ_WPTR_POLL_ADDR_HI, 0x0e),
	HQD(CP_HQD_PQ_DOORBELL_CONTROL, 0x0f),
	HQD(CP_HQD_RESERVED, 0x10),
	HQD(CP_HQD_PQ_CONTROL, 0x11),
	HQD(CP_HQD_IB_BASE_ADDR, 0x12),
	HQD(CP_HQD_IB_BASE_ADDR_HI, 0x13),
	HQD(CP_HQD_IB_RPTR, 0x14),
	HQD(CP_HQD_IB_CONTROL, 0x15),
	HQD(CP_HQD_IQ_TIMER, 0x16),
	HQD(CP_HQD_IQ_RPTR, 0x17),
	HQD(CP_HQD_DEQUEUE_REQUEST, 0x18),
	HQD(CP_HQD_OFFLOAD, 0x19),
	HQD(CP_HQD_SEMA_CMD, 0x1a),
	HQD(CP_HQD_MSG_TYPE, 0x1b),
	HQD(CP_HQD_ATOMIC0_PREOP_LO, 0x1c),
	HQD(CP_HQD_ATOMIC0_PREOP_HI, 0x1d),
	HQD(CP_HQD_ATOMIC1_PREOP_LO, 0x1e),
	HQD(CP_HQD_ATOMIC1_PREOP_HI, 0x1f),
	HQD(CP_HQD_HQ_STATUS0, 0x20),
	HQD(CP_HQD_HQ_CONTROL0, 0x21),
	HQD(CP_MQD_CONTROL, 0x22),
	HQD(CP_HQD_HQ_STATUS1, 0x23),
	HQD(CP_HQD_HQ_CONTROL1, 0x24),
	HQD(CP_HQD_EOP_BASE_ADDR, 0x25),
	HQD(CP_HQD_EOP_BASE_ADDR_HI, 0x26),
	HQD(CP_HQD_EOP_CONTROL, 0x27),
	HQD(CP_HQD_EOP_RPTR, 0x28),
	HQD(CP_HQD_EOP_WPTR, 0x29),
	HQD(CP_HQD_EOP_EVENTS, 0x2a),
	HQD(CP_HQD_CTX_SAVE_BASE_ADDR_LO, 0x2b),
	HQD(CP_HQD_CTX_SAVE_BASE_ADDR_HI, 0x2c),
	HQD(CP_HQD_CTX_SAVE_CONTROL, 0x2d),
	HQD(CP_HQD_CNTL_STACK_OFFSET, 0x2e),
	HQD(CP_HQD_CNTL_STACK_SIZE, 0x2f),
	HQD(CP_HQD_WG_STATE_OFFSET, 0x30),
	HQD(CP_HQD_CTX_SAVE_SIZE, 0x31),
	HQD(CP_HQD_GDS_RESOURCE_STATE, 0x32),
	HQD(CP_HQD_ERROR, 0x33),
	HQD(CP_HQD_EOP_WPTR_MEM, 0x34),
	HQD(CP_HQD_AQL_CONTROL, 0x35),
	HQD(CP_HQD_PQ_WPTR_LO, 0x36),
	HQD(CP_HQD_PQ_WPTR_HI, 0x37),
	REG(CP_HQD_AQL_CONTROL_1, AT(0, 0x127d), NOWHERE, NOWHERE, read_compute, write_compute,
	    0x38, 0),
	REG(CP_HQD_AQL_DISPATCH_ID, AT(0, 0x127e), NOWHERE, NOWHERE, read_compute, write_compute,
	    0x39, 0),
	REG(CP_HQD_AQL_DISPATCH_ID_HI, AT(0, 0x127f), NOWHERE, NOWHERE, read_compute, write_compute,
	    0x3a, 0),
	REG(CP_GFX_HQD_ACTIVE, NOWHERE, AT(0, 0x1e80), AT(0, 0x1e80), read_graphics, NULL,
	    HQD_ACTIVE, 0),
	REG(CP_GFX_HQD_VMID, NOWHERE, AT(0, 0x1e81), AT(0, 0x1e81), read_graphics, NULL, HQD_VMID,
	    0),
	REG(CP_GFX_HQD_BASE, NOWHERE, AT(0, 0x1e86), AT(0, 0x1e86), read_graphics, NULL, HQD_BASE,
	    0),
	REG(CP_GFX_HQD_BASE_HI, NOWHERE, AT(0, 0x1e87), AT(0, 0x1e87), read_graphics, NULL,
	    HQD_BASE_HI, 0),
	REG(CP_GFX_HQD_RPTR, NOWHERE, AT(0, 0x1e88), AT(0, 0x1e88), read_graphics, NULL, HQD_RPTR,
	    0),
	REG(CP_RB_DOORBELL_CONTROL, NOWHERE, AT(0, 0x1e8d), AT(0, 0x1e8d), read_graphics, NULL,
	    HQD_DOORBELL, 0),
	REG(CP_GFX_HQD_CNTL, NOWHERE, AT(0, 0x1e8f), AT(0, 0x1e8f), read_graphics, NULL,
	    HQD_CONTROL, 0),
	REG(CP_GFX_HQD_WPTR, NOWHERE, AT(0, 0x1e91), AT(0, 0x1e91), read_graphics, NULL, HQD_WPTR,
	    0),
	REG(CP_GFX_HQD_WPTR_HI, NOWHERE, AT(0, 0x1e92), AT(0, 0x1e92), read_graphics, NULL,
	    HQD_WPTR_HI, 0),
};

void hqd_map(struct unit *unit)
{
	gpu_map(unit, regs, SIM_COUNT(regs), 0, 0);
}

/* As gfx_v11_0_compute_mqd_init() encodes it, with some of the other fields that drivers set. */
static void load_hqd(uint32_t *hqd, const struct busy_slot *slot, unsigned int xcc)
{
	const struct ring *ring = &slot->ring;
	uint64_t address = ring->address + xcc * SIM_MIB(16);

	hqd[HQD_VMID] = ring->vmid | (slot->me ? ring->vmid << 8 : 0);
	hqd[HQD_BASE] = address >> 8;
	hqd[HQD_BASE_HI] = address >> 40;
	hqd[HQD_RPTR] = ring->rptr;
	hqd[HQD_WPTR] = ring->wptr;
	hqd[HQD_WPTR_HI] = ring->wptr >> 32;
	hqd[HQD_DOORBELL] = ring->doorbell ? ring->doorbell << 2 | 1u << 30 : 0;
	hqd[HQD_CONTROL] = (__builtin_ctz(ring->bytes / 4) - 1) | 5 << 8;
	hqd[HQD_AQL] = slot->aql;
}

/*
 * The values after reset are gfx_v11_0.c's. A queue that was stopped keeps all but its active bit.
 */
void hqd_enter_stage(struct unit *unit)
{
	struct slot slot = { .me = 1 };

	do {
		uint32_t *words = xcc_hqd(unit, slot)->words;

		words[HQD_PERSISTENT_STATE] = 0x0be05501;
		words[HQD_CONTROL] = 0x00308509;
		words[HQD_IB_CONTROL] = 0x00300000;
		words[HQD_MQD_CONTROL] = 0x00000100;
		words[HQD_EOP_CONTROL] = 0x00000006;
	} while (next_slot(&slot));
	if (unit->gpu->stage < STAGE_READY)
		return;
	for (const struct busy_slot *busy = busy_slots; busy < busy_slots + SIM_COUNT(busy_slots);
	     busy++) {
		uint32_t *words =
			xcc_hqd(unit, (struct slot){ busy->me, busy->pipe, busy->queue })->words;

		load_hqd(words, busy, unit->instance);
		words[HQD_ACTIVE] = unit->gpu->stage == STAGE_BUSY;
	}
}
