// SPDX-License-Identifier: MIT
/*
 * The compute micro engines: their start, as in gfx_v9_4_3_xcc_cp_compute_enable() and
 * gfx_v11_0_config_gfx_rs64(), and what a doorbell makes of a queue slot.
 */
#include "amd/ucode.h"
#include "amd/work.h"
#include "amd/xcc.h"

/* CP_MEC_CNTL and CP_MEC_RS64_CNTL */
#define PIPE0_RESET  0x00010000 /* the other pipes' follow, and then ME2's */
#define PIPE0_ACTIVE 0x04000000 /* RS64 only */
#define ME2_HALT     0x10000000
#define ME1_HALT     0x40000000
/* GRBM_SOFT_RESET */
#define RESETS_MEC  0x0040001 /* CP or CPC */
#define RESET_SDMA0 0x0800000
/* CP_ME1_PIPE0_INT_CNTL */
#define OPCODE_ERROR_INT_ENABLE 0x01000000
#define TIME_STAMP_INT_ENABLE	0x04000000
/* GRBM_STATUS and CP_STAT */
#define CP_BUSY	   0x20000000
#define GUI_ACTIVE 0x80000000

#define NO_UPDATE_RPTR	0x08000000 /* CP_HQD_PQ_CONTROL */
#define ADDRESS_MODE_32 0x1	   /* SH_MEM_CONFIG */
#define XCCS_IN_XCP	0x78	   /* CP_HYP_XCP_CTL */

#define CLIENT_GRBM_CP 0x14
#define SOURCE_EOP     181
#define CLIENT_ID_CPF  4

/* Where a descriptor has compute_static_thread_mgmt_se0 and on, in dwords. */
static const uint8_t mqd_masks[AMDCP_MAX_ENGINES] = { 23, 24, 26, 27, 44, 45, 46, 47 };

static enum xcc_word control_word(const struct unit *unit)
{
	return unit->gpu->chip->level == GFX9 ? MEC_CNTL : MEC_RS64_CNTL;
}

static uint32_t reset_bit(struct slot slot)
{
	return PIPE0_RESET << (PIPES * (slot.me - 1) + slot.pipe);
}

static bool pipe_runs(const struct unit *unit, struct slot slot)
{
	uint32_t control = xcc_state(unit)->words[control_word(unit)];

	if (control & (reset_bit(slot) | (slot.me == 1 ? ME1_HALT : ME2_HALT)))
		return false;
	return unit->gpu->chip->level == GFX9 || control & PIPE0_ACTIVE << slot.pipe;
}

static void write_control(struct unit *unit, unsigned int key, uint32_t value)
{
	struct xcc_state *xcc = xcc_state(unit);
	uint32_t old = xcc->words[key];
	struct slot slot = { .me = 1 };

	xcc->words[key] = value;
	for (; key == control_word(unit) && slot.me < MES; next_slot(&slot)) {
		struct pipe *pipe = &xcc->pipes[slot.me][slot.pipe];
		struct job *job = xcc_hqd(unit, slot)->job;

		if (old & ~value & reset_bit(slot))
			pipe->started_at = join(pipe->start[0], pipe->start[1]) << 2;
		if (value & ~old & reset_bit(slot))
			hqd_stop(unit, slot);
		else if (job)
			job_pause(unit->gpu, job, !pipe_runs(unit, slot));
	}
}

static void write_soft_reset(struct unit *unit, unsigned int key, uint32_t value)
{
	xcc_write_word(unit, key, value);
	for (struct slot slot = { .me = 1 }; value & RESETS_MEC && slot.me < MES; next_slot(&slot))
		hqd_stop(unit, slot);
	for (unsigned int engine = 0; unit->gpu->chip->level != GFX9 && engine < 2; engine++) {
		if (value & RESET_SDMA0 << engine)
			sdma_soft_reset(unit->gpu, engine);
	}
}

static uint32_t read_busy(struct unit *unit, unsigned int bits)
{
	for (struct slot slot = { .me = 1 }; slot.me < MES; next_slot(&slot)) {
		if (job_is_busy(xcc_hqd(unit, slot)->job))
			return bits;
	}
	return 0;
}

enum pipe_word {
	START,
	START_HI,
	SELECTED_INTERRUPTS,
	INTERRUPTS, /* of ME1's first pipe; the others follow */
};

static uint32_t *pipe_word(struct unit *unit, unsigned int key)
{
	struct slot slot = xcc_selected_slot(unit);
	struct pipe *pipe = &xcc_state(unit)->pipes[slot.me][slot.pipe];

	if (key >= INTERRUPTS)
		pipe = &xcc_state(unit)
				->pipes[1 + (key - INTERRUPTS) / PIPES][(key - INTERRUPTS) % PIPES];
	return key <= START_HI ? &pipe->start[key] : &pipe->interrupts;
}

static uint32_t read_pipe(struct unit *unit, unsigned int key)
{
	return *pipe_word(unit, key);
}

static void write_pipe(struct unit *unit, unsigned int key, uint32_t value)
{
	*pipe_word(unit, key) = value;
}

/* Why that slot of the XCC cannot take work, or NULL. */
static const char *unready(struct unit *unit, struct slot slot)
{
	const struct xcc_state *xcc = xcc_state(unit);
	uint32_t config = xcc->sh_mem_configs[xcc_hqd(unit, slot)->words[HQD_VMID] % VMIDS];
	struct gpu *gpu = unit->gpu;
	bool is_rs64 = gpu->chip->level != GFX9;

	if (gpu->stage != STAGE_READY || !psp_has_loaded(gpu, is_rs64 ? FW_RS64_MEC : FW_CP_MEC))
		return "this driver has not loaded all the firmware, or has destroyed the TMR";
	if (is_rs64 && !psp_has_loaded(gpu, FW_RS64_MEC_P0_STACK + slot.pipe))
		return "its pipe's stack was not loaded";
	if (!(xcc->words[RLC_CNTL] & RLC_ENABLE_F32))
		return "the RLC is stopped";
	if (!pipe_runs(unit, slot) || xcc->words[SOFT_RESET] & RESETS_MEC)
		return "its pipe is halted, inactive or in reset";
	if (is_rs64 && xcc->pipes[slot.me][slot.pipe].started_at != gpu_ucode(gpu)->mec_start)
		return "its pipe was not reset to the firmware's start address";
	if (!config || config & ADDRESS_MODE_32)
		return "SH_MEM_CONFIG is not set for its VMID";
	return NULL;
}

static bool has_doorbell(const struct hqd *hqd, uint32_t dword)
{
	uint32_t doorbell = hqd->words[HQD_DOORBELL];

	return hqd->words[HQD_ACTIVE] && doorbell & HQD_DOORBELL_ENABLE &&
	       field(doorbell, HQD_DOORBELL_OFFSET) == dword;
}

/* The XCCs that have a queue in one slot. */
struct crew {
	struct slot slot;
	struct unit *xccs[MAX_XCCS];
	unsigned int count;
	unsigned int first_die; /* among the live ones */
};

static struct crew find_crew(struct gpu *gpu, uint32_t dword)
{
	for (struct slot slot = { .me = 1 }; slot.me < MES; next_slot(&slot)) {
		struct crew crew = { .slot = slot };

		for (unsigned int i = 0; i < MAX_XCCS && gpu->xccs[i]; i++) {
			if (has_doorbell(xcc_hqd(gpu->xccs[i], slot), dword))
				crew.xccs[crew.count++] = gpu->xccs[i];
			else if (!crew.count)
				crew.first_die += xcc_is_live(gpu, i);
		}
		if (crew.count)
			return crew;
	}
	return (struct crew){ 0 };
}

static uint64_t pair(const uint32_t *words, enum hqd_word word)
{
	return join(words[word], words[word + 1]);
}

/* Why the crew cannot take the doorbell, or NULL. */
static const char *objection(const struct crew *crew, uint32_t dword)
{
	const uint32_t *lead = xcc_hqd(crew->xccs[0], crew->slot)->words;
	const uint32_t *words = xcc_state(crew->xccs[0])->words;
	bool is_gfx9 = crew->xccs[0]->gpu->chip->level == GFX9;
	uint32_t range = is_gfx9 ? 0xffffffc : 0xffc;

	if (dword < field(words[DOORBELL_LOWER], range) ||
	    dword > field(words[DOORBELL_UPPER], range))
		return "it is outside CP_MEC_DOORBELL_RANGE";
	if (is_gfx9 && lead[HQD_AQL] & 1 && crew->count != field(words[XCP_CTL], XCCS_IN_XCP))
		return "the XCCs that have it are not one whole partition";
	if (!(lead[HQD_AQL] & 1) && crew->count > 1)
		return "several XCCs have it, and it is not AQL";
	for (unsigned int i = 0; i < crew->count; i++) {
		const uint32_t *own = xcc_hqd(crew->xccs[i], crew->slot)->words;
		const char *why = unready(crew->xccs[i], crew->slot);

		if (why)
			return why;
		if (pair(own, HQD_BASE) != pair(lead, HQD_BASE) ||
		    own[HQD_VMID] != lead[HQD_VMID] ||
		    (own[HQD_CONTROL] ^ lead[HQD_CONTROL]) & HQD_QUEUE_SIZE)
			return "its XCCs have different rings";
		if (i && !(own[HQD_CONTROL] & NO_UPDATE_RPTR))
			return "an XCC other than its first reports the read pointer";
	}
	return NULL;
}

/* The descriptor holds what the registers do not: the masks of compute units. */
static bool read_masks(struct unit *unit, struct slot slot, uint32_t masks[AMDCP_MAX_ENGINES])
{
	const uint32_t *words = xcc_hqd(unit, slot)->words;
	struct gpu *gpu = unit->gpu;
	uint32_t mqd[MQD_HQD + HQD_WORDS];

	if (!hub_read(gpu->gc_hubs[unit->instance], words[HQD_MQD_CONTROL] % VMIDS,
		      pair(words, HQD_MQD), mqd, sizeof(mqd), "a queue's descriptor"))
		return false;
	if (pair(mqd + MQD_HQD, HQD_BASE) != pair(words, HQD_BASE)) {
		gpu_complain(gpu, "what is at CP_MQD_BASE_ADDR does not describe the queue");
		return false;
	}
	for (unsigned int engine = 0; engine < AMDCP_MAX_ENGINES; engine++)
		masks[engine] = engine < gpu->table.shaders.engines ? mqd[mqd_masks[engine]] : 0;
	return true;
}

static struct amdcp_queue_config describe(const struct crew *crew)
{
	const uint32_t *words = xcc_hqd(crew->xccs[0], crew->slot)->words;
	uint32_t dwords = 2u << field(words[HQD_CONTROL], HQD_QUEUE_SIZE);
	uint64_t wptr = pair(words, HQD_WPTR), rptr = wptr - (wptr - words[HQD_RPTR]) % dwords;
	unsigned int vmid = words[HQD_VMID] % VMIDS;
	bool is_aql = words[HQD_AQL] & 1;

	return (struct amdcp_queue_config){
		.format = is_aql ? AMDCP_AQL : AMDCP_PM4,
		.vmid = vmid,
		.ring = pair(words, HQD_BASE) << 8,
		.ring_bytes = 4 * dwords,
		.read_pointer = is_aql ? rptr / 16 : rptr,
		.read_address = is_aql || !(words[HQD_CONTROL] & NO_UPDATE_RPTR) ?
					pair(words, HQD_RPTR_REPORT) :
					0,
		.write_address = pair(words, HQD_WPTR_POLL),
		.eop = pair(words, HQD_EOP) << 8,
		.first_die = crew->first_die,
		.dies = crew->count,
		.sh_mem_bases = xcc_state(crew->xccs[0])->sh_mem_bases[vmid],
		.saves_waves = pair(words, HQD_SAVE_AREA),
	};
}

static struct job *start(struct gpu *gpu, const struct crew *crew)
{
	uint32_t masks[MAX_XCCS][AMDCP_MAX_ENGINES];
	struct slot slot = crew->slot;
	struct unit *lead = crew->xccs[0];
	struct job *started, job = {
		.hub_count = crew->count,
		.done = { .client = CLIENT_GRBM_CP,
			  .source = SOURCE_EOP,
			  .ring = slot.queue << 4 | slot.me << 2 | slot.pipe,
			  .node = gpu->chip->level == GFX9 ? xcc_node(lead->instance) : 0 },
		.enables = &xcc_state(lead)->pipes[slot.me][slot.pipe].interrupts,
		.done_enable = TIME_STAMP_INT_ENABLE,
		.bad_packet_enable = OPCODE_ERROR_INT_ENABLE,
		.client_id = CLIENT_ID_CPF,
	};

	for (unsigned int i = 0; i < crew->count; i++) {
		job.hubs[i] = gpu->gc_hubs[crew->xccs[i]->instance];
		if (!read_masks(crew->xccs[i], slot, masks[i]))
			return NULL;
	}
	started = job_start(gpu, &job, describe(crew));
	for (unsigned int i = 0; i < crew->count; i++) {
		xcc_hqd(crew->xccs[i], slot)->job = started;
		amdcp_queue_set_masks(started->queue, crew->first_die + i, masks[i]);
	}
	return started;
}

bool mec_doorbell(struct gpu *gpu, uint32_t dword, uint64_t value)
{
	struct crew crew = find_crew(gpu, dword);
	const char *why;
	struct job *job;

	if (!crew.count)
		return false;
	why = objection(&crew, dword);
	if (why) {
		gpu_complain(gpu, "a compute queue's doorbell %#x was dropped: %s", dword, why);
		return true;
	}
	if (!gpu_reach(gpu, STEP_COMPUTE))
		return true;
	job = xcc_hqd(crew.xccs[0], crew.slot)->job;
	if (!job)
		job = start(gpu, &crew);
	if (job)
		job_ring(gpu, job, value);
	return true;
}

static const struct reg regs[] = {
	REG(CP_MEC_CNTL, AT(0, 0x008d), AT(1, 0x0802), AT(1, 0x0802), xcc_read_word, write_control,
	    MEC_CNTL, 0),
	REG(CP_MEC_RS64_CNTL, NOWHERE, AT(1, 0x2904), AT(1, 0x2904), xcc_read_word, write_control,
	    MEC_RS64_CNTL, 0),
	REG(CP_MEC_RS64_PRGRM_CNTR_START, NOWHERE, AT(1, 0x2900), AT(1, 0x2900), read_pipe,
	    write_pipe, START, 0),
	REG(CP_MEC_RS64_PRGRM_CNTR_START_HI, NOWHERE, AT(1, 0x2938), AT(1, 0x2938), read_pipe,
	    write_pipe, START_HI, 0),
	REG(CPC_INT_CNTL, AT(0, 0x10b4), AT(0, 0x1e54), AT(0, 0x1e54), read_pipe, write_pipe,
	    SELECTED_INTERRUPTS, 0),
	REG(CP_MEC_DOORBELL_RANGE_LOWER, AT(0, 0x105c), AT(0, 0x1dfc), AT(0, 0x1dfc), xcc_read_word,
	    xcc_write_word, DOORBELL_LOWER, 0),
	REG(CP_MEC_DOORBELL_RANGE_UPPER, AT(0, 0x105d), AT(0, 0x1dfd), AT(0, 0x1dfd), xcc_read_word,
	    xcc_write_word, DOORBELL_UPPER, 0),
	REG(GRBM_SOFT_RESET, AT(0, 0x0008), AT(0, 0x0da8), AT(0, 0x0da8), xcc_read_word,
	    write_soft_reset, SOFT_RESET, 0),
	REG(GRBM_STATUS, AT(0, 0x0004), AT(0, 0x0da4), AT(0, 0x0da4), read_busy, NULL,
	    GUI_ACTIVE | CP_BUSY, 0),
	REG(CP_STAT, AT(0, 0x01a0), AT(0, 0x0f40), AT(0, 0x0f40), read_busy, NULL, GUI_ACTIVE,
	    REG_EARLY),
};

static const struct reg interrupts_reg = REG(CP_ME1_PIPE0_INT_CNTL, AT(0, 0x1085), AT(0, 0x1e25),
					     AT(0, 0x1e25), read_pipe, write_pipe, INTERRUPTS, 0);

void mec_map(struct unit *unit)
{
	static const unsigned int pipes[GFX_LEVELS] = { 8, 4, 2 };

	gpu_map(unit, regs, SIM_COUNT(regs), 0, 0);
	gpu_map_array(unit, &interrupts_reg, 1, pipes[unit->gpu->chip->level], 1, 1);
}

void mec_enter_stage(struct unit *unit)
{
	xcc_write_word(unit, MEC_CNTL, ME1_HALT | ME2_HALT);
	xcc_write_word(unit, MEC_RS64_CNTL, ME1_HALT);
}
