// SPDX-License-Identifier: MIT
/*
 * The graphics block, of which only the compute side is started: hw_init() of gfx_v9_4_3.c,
 * gfx_v11_0.c and gfx_v12_0.c. No clock is gated.
 */
#include "amd/pci/internal.h"

#define RLC_CNTL	  REG(RLC_CNTL, 1, 0x4c00)
#define MGCG_OVERRIDE	  REG(RLC_CGTT_MGCG_OVERRIDE, 1, 0x4c48)
#define CGCG_CGLS_CTRL	  REG(RLC_CGCG_CGLS_CTRL, 1, 0x4c49)
#define SRM_CNTL	  REG(RLC_SRM_CNTL, 1, 0x4c80)
#define RLC_ENABLE_F32	  1u
#define PERFMON_CLOCK_ON  (1u << 10)
#define SRM_ENABLE	  1u
#define SRM_AUTO_INCR	  2u
#define SAFE_MODE_COMMAND 1u
#define SAFE_MODE_ENTER	  2u
#define BOOTLOAD_COMPLETE (1u << 31)
#define PQ_DOORBELLS_ON	  (1u << 1)
#define WPTR_POLLING	  (1u << 31)
#define PIPE_INTERRUPTS	  0x5800000 /* PRIV_REG, OPCODE_ERROR and TIME_STAMP */

/* With F32 processors */
#define MEC_CNTL       REG(CP_MEC_CNTL, 0, 0x8d)
#define SQ_CONFIG1     REG(SQ_CONFIG1, 0, 0x37a)
#define MEC_STOPPED    0x503f0010 /* both halted, their pipes in reset, the cache invalidated */
#define MEC_INVALIDATE (1u << 4)
#define NO_XNACK_CHECK (1u << 12)

/* With RS64 processors */
#define CP_STAT		REG(CP_STAT, 0, 0xf40)
#define MEC_RS64_CNTL	REG(CP_MEC_RS64_CNTL, 1, 0x2904)
#define RS64_INVALIDATE (1u << 4)
#define RS64_RESETS	(0xfu << 16)
#define RS64_ACTIVE	(0xfu << 26)
#define RS64_HALT	(1u << 30)
#define RS64_STATE	(RS64_INVALIDATE | RS64_RESETS | RS64_ACTIVE | RS64_HALT)

#define SETTLE_NS (50 * NS_PER_US)

/* In units of 2^48: LDS_APP_BASE and SCRATCH_APP_BASE. */
#define SHARED_BASE  1u
#define PRIVATE_BASE 2u

/* gfx_v11_0_config_gfx_rs64() */
static const struct processor {
	enum ucode_part code;
	uint32_t me, pipes;
	struct reg start, start_hi, cntl;
	uint32_t resets;
} processors[] = {
	{ UCODE_PFP, 0, 2, AT(CP_PFP_PRGRM_CNTR_START, 0, 0x1e44),
	  AT(CP_PFP_PRGRM_CNTR_START_HI, 0, 0x1e59), AT(CP_ME_CNTL, 1, 0x803), 3u << 18 },
	{ UCODE_ME, 0, 2, AT(CP_ME_PRGRM_CNTR_START, 0, 0x1e45),
	  AT(CP_ME_PRGRM_CNTR_START_HI, 0, 0x1e79), AT(CP_ME_CNTL, 1, 0x803), 3u << 20 },
	{ UCODE_MEC, 1, 4, AT(CP_MEC_RS64_PRGRM_CNTR_START, 1, 0x2900),
	  AT(CP_MEC_RS64_PRGRM_CNTR_START_HI, 1, 0x2938), AT(CP_MEC_RS64_CNTL, 1, 0x2904),
	  RS64_RESETS },
};

void amd_gc_select(const struct block *gc, uint32_t me, uint32_t pipe, uint32_t queue)
{
	amd_reg_write(gc, gc->card->chip.gc->gfx_cntl, pipe | me << 2 | queue << 8);
}

/* gfx_v11_0_wait_for_rlc_autoload_complete(). Elsewhere the PSP has started the RLC itself. */
int amd_gc_await_rlc(struct pci_card *card)
{
	struct reg status = card->chip.gc->bootload_status;

	if (status.name)
		return amd_reg_wait(card->gc, status, BOOTLOAD_COMPLETE, BOOTLOAD_COMPLETE, FIRMWARE_TIMEOUT_NS) ?:
			       amd_reg_wait(card->gc, CP_STAT, ALL_ONES, 0, FIRMWARE_TIMEOUT_NS);
	for (uint32_t die = 0; die < card->dies; die++)
		amd_reg_update(&card->gc[die], RLC_CNTL, RLC_ENABLE_F32, RLC_ENABLE_F32);
	return 0;
}

void amd_gc_halt_rlc(struct pci_card *card)
{
	for (uint32_t die = 0; die < card->dies; die++)
		amd_reg_update(&card->gc[die], RLC_CNTL, RLC_ENABLE_F32, 0);
}

static int enter_safe_mode(const struct block *gc)
{
	struct reg reg = gc->card->chip.gc->safe_mode;

	amd_reg_write(gc, reg, SAFE_MODE_COMMAND | SAFE_MODE_ENTER);
	return amd_reg_wait(gc, reg, SAFE_MODE_COMMAND, 0, REGISTER_TIMEOUT_NS);
}

static void leave_safe_mode(const struct block *gc)
{
	amd_reg_write(gc, gc->card->chip.gc->safe_mode, SAFE_MODE_COMMAND);
}

static void point_at_code(const struct block *gc, const struct processor *processor)
{
	uint64_t dword = gc->card->ucode.parts[processor->code].entry >> 2;

	for (uint32_t pipe = 0; pipe < processor->pipes; pipe++) {
		amd_gc_select(gc, processor->me, pipe, 0);
		amd_reg_write(gc, processor->start, dword);
		amd_reg_write(gc, processor->start_hi, dword >> 32);
	}
	amd_gc_select(gc, 0, 0, 0);
	amd_reg_update(gc, processor->cntl, processor->resets, processor->resets);
	amd_reg_update(gc, processor->cntl, processor->resets, 0);
}

static void set_constants(const struct block *gc)
{
	struct pci_card *card = gc->card;
	const struct chip *chip = &card->chip;
	uint32_t fixed_from = chip->xnack_fix_from;

	amd_reg_apply(gc, chip->gc->golden);
	if (chip->nbio->revision_strap.name &&
	    !(amd_reg_read(card->nbio, chip->nbio->revision_strap) >> 24 & 0xf))
		amd_reg_apply(gc, chip->gc->golden_first_revision);
	amd_gc_select(gc, 0, 0, 0);
	amd_reg_write(gc, chip->gc->sh_mem_config,
		      chip->gc->sh_mem_config_value | chip->sh_mem_config);
	amd_reg_write(gc, chip->gc->sh_mem_bases, SHARED_BASE << 16 | PRIVATE_BASE);
	if (fixed_from && card->ucode.parts[UCODE_MEC_F32].version >= fixed_from)
		amd_reg_update(gc, SQ_CONFIG1, NO_XNACK_CHECK, NO_XNACK_CHECK);
}

/* rlc_resume() */
static int start_save_restore(const struct block *gc)
{
	int err;

	if (gc->card->chip.gc->has_rs64) {
		amd_reg_update(gc, SRM_CNTL, SRM_ENABLE | SRM_AUTO_INCR,
			       SRM_ENABLE | SRM_AUTO_INCR);
		return 0;
	}
	err = enter_safe_mode(gc);
	if (err)
		return err;
	amd_reg_write(gc, CGCG_CGLS_CTRL, 0);
	amd_reg_update(gc, SRM_CNTL, SRM_ENABLE, SRM_ENABLE);
	leave_safe_mode(gc);
	return 0;
}

/* cp_compute_enable() */
static void run_mec(const struct block *gc, bool runs)
{
	if (gc->card->chip.gc->has_rs64)
		amd_reg_update(gc, MEC_RS64_CNTL, RS64_STATE,
			       runs ? RS64_ACTIVE : RS64_STATE & ~RS64_ACTIVE);
	else
		amd_reg_write(gc, MEC_CNTL, runs ? 0 : MEC_STOPPED);
	amd_read_memory_size(gc->card);
	bare_delay(SETTLE_NS);
}

static void start_mec(const struct block *gc, uint32_t die)
{
	const struct gc_gen *gen = gc->card->chip.gc;
	uint32_t first = die * gen->doorbells_per_die;

	if (!gen->has_rs64)
		run_mec(gc, false);
	amd_reg_write(gc, gen->doorbell_range_lower, first * sizeof(uint64_t));
	amd_reg_write(gc, reg_plus(gen->doorbell_range_lower, 1),
		      (first + gen->last_doorbell) * sizeof(uint64_t));
	amd_reg_update(gc, gen->wptr_poll_cntl, WPTR_POLLING, 0);
	amd_reg_update(gc, gen->pq_status, PQ_DOORBELLS_ON, PQ_DOORBELLS_ON);
	run_mec(gc, true);
	for (uint32_t pipe = 0; pipe < gen->pipes; pipe++)
		amd_reg_update(gc, reg_plus(gen->pipe0_int_cntl, pipe), PIPE_INTERRUPTS,
			       PIPE_INTERRUPTS);
}

static int start_locked(struct pci_card *card)
{
	int err;

	for (size_t i = 0; card->chip.gc->has_rs64 && i < ARRAY_SIZE(processors); i++)
		point_at_code(card->gc, &processors[i]);
	for (uint32_t die = 0; die < card->dies; die++)
		set_constants(&card->gc[die]);
	err = amd_count_units(card);
	amd_nbio_route_doorbells(card);
	for (uint32_t die = 0; die < card->dies && !err; die++)
		err = start_save_restore(&card->gc[die]);
	if (!err && card->chip.nbio->has_dies)
		err = amd_psp_join_dies(card);
	for (uint32_t die = 0; die < card->dies && !err; die++)
		start_mec(&card->gc[die], die);
	return err;
}

int amd_gc_start(struct pci_card *card)
{
	int err = bare_lock(&card->bare);

	if (err)
		return err;
	card->base.facts.shared_base = (uint64_t)SHARED_BASE << 48;
	card->base.facts.private_base = (uint64_t)PRIVATE_BASE << 48;
	err = start_locked(card);
	bare_unlock(&card->bare);
	return err;
}

void amd_gc_halt(struct pci_card *card)
{
	for (uint32_t die = 0; die < card->dies; die++)
		run_mec(&card->gc[die], false);
}

/* The request to invalidate is not taken to stay set. */
bool amd_gc_is_halted(struct pci_card *card)
{
	for (uint32_t die = 0; die < card->dies; die++) {
		if ((amd_reg_read(&card->gc[die], MEC_CNTL) | MEC_INVALIDATE) != MEC_STOPPED)
			return false;
	}
	return true;
}

/* gfx_v11_0_update_perf_clk(). gfx9 has no such gate. */
int amd_gc_clock_counters(struct pci_card *card, bool on)
{
	int err;

	if (!card->chip.gc->has_rs64 || card->counters_are_clocked == on)
		return 0;
	err = enter_safe_mode(card->gc);
	if (err)
		return err;
	amd_reg_update(card->gc, MGCG_OVERRIDE, PERFMON_CLOCK_ON, on ? PERFMON_CLOCK_ON : 0);
	leave_safe_mode(card->gc);
	card->counters_are_clocked = on;
	return 0;
}
