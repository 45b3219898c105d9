// SPDX-License-Identifier: MIT
/* The copy engines, with one ring each: sdma_v4_4_2.c, sdma_v6_0.c and sdma_v7_0.c. */
#include "amd/pci/internal.h"

#define RB_CNTL REG(SDMA_RB_CNTL, 0, 0x80)
#define RB_BASE REG(SDMA_RB_BASE, 0, 0x81)
#define RB_RPTR REG(SDMA_RB_RPTR, 0, 0x83)
#define RB_WPTR REG(SDMA_RB_WPTR, 0, 0x85)

#define RB_ENABLE	1u
#define RB_SIZE(bytes)	(log2_floor((bytes) / 4) << 1)
#define RPTR_WRITEBACK	(1u << 12 | 4u << 16) /* and its timer */
#define IB_ENABLE	1u
#define DOORBELL_ENABLE (1u << 28)
#define CONTEXT_IDLE	(1u << 2)
#define HALT		1u

/* For the engines that lie in the GC */
#define SOFT_RESET  REG(GRBM_SOFT_RESET, 0, 0xda8)
#define RESET_SDMA0 (1u << 23)
#define RESET_NS    (100 * NS_PER_US)

static void start_engine(const struct block *engine)
{
	const struct sdma_gen *gen = engine->card->chip.sdma;

	amd_reg_apply(engine, gen->settings);
	if (gen->processor_cntl.name)
		amd_reg_update(engine, gen->processor_cntl, HALT | gen->processor_reset, 0);
}

int amd_sdma_start(struct pci_card *card)
{
	for (uint32_t i = 0; i < card->sdma_engines; i++)
		start_engine(&card->sdma[i]);
	return 0;
}

static void hold_in_reset(struct pci_card *card, uint32_t blocks)
{
	amd_reg_write(card->gc, SOFT_RESET, blocks);
	amd_reg_read(card->gc, SOFT_RESET);
	bare_delay(RESET_NS);
}

/* sdma_v6_0_soft_reset(). amdgpu never takes the first ring back to its start without a reset. */
static void reset_engine(const struct block *engine)
{
	hold_in_reset(engine->card, RESET_SDMA0 << engine->instance);
	hold_in_reset(engine->card, 0);
	start_engine(engine);
}

void amd_sdma_halt(struct pci_card *card)
{
	struct reg cntl = card->chip.sdma->processor_cntl;

	for (uint32_t i = 0; cntl.name && i < card->sdma_engines; i++)
		amd_reg_update(&card->sdma[i], cntl, HALT, HALT);
}

bool amd_sdma_has_rings(struct pci_card *card)
{
	for (uint32_t i = 0; i < card->sdma_engines; i++) {
		if (amd_reg_read(&card->sdma[i], RB_CNTL) & RB_ENABLE)
			return true;
	}
	return false;
}

int amd_sdma_ring_create(struct pci_card *card, struct amd_ring *ring)
{
	const struct sdma_gen *gen = card->chip.sdma;
	uint32_t index = __builtin_ctz(~card->sdma_slots);
	uint32_t doorbell = DOORBELL_SDMA + index * DOORBELLS_PER_SDMA;
	uint32_t cntl = gen->rb_cntl | RB_SIZE(ring->commands.bytes) | RPTR_WRITEBACK;
	const struct block *engine;
	int err;

	if (index >= card->sdma_engines)
		return error_set(-ENOSPC, "all %u of the card's copy engines are in use", index);
	engine = &card->sdma[index];
	amd_reg_write(engine, RB_CNTL, cntl);
	amd_reg_write(engine, gen->wptr_poll_addr_lo, ring->write_address);
	amd_reg_write(engine, gen->wptr_poll_addr_hi, ring->write_address >> 32);
	amd_reg_write(engine, gen->rptr_addr_hi, ring->read_address >> 32);
	amd_reg_write(engine, gen->rptr_addr_lo, ring->read_address);
	amd_reg_write64(engine, RB_BASE, ring->commands.address >> 8);
	/* Without this, the write pointer only moves forward. */
	amd_reg_write(engine, gen->minor_ptr_update, 1);
	amd_reg_write64(engine, RB_RPTR, 0);
	amd_reg_write64(engine, RB_WPTR, 0);
	amd_reg_write(engine, gen->doorbell_offset, doorbell * sizeof(uint64_t));
	amd_reg_update(engine, gen->doorbell, DOORBELL_ENABLE, DOORBELL_ENABLE);
	amd_reg_write(engine, gen->minor_ptr_update, 0);
	amd_reg_write(engine, RB_CNTL, cntl | RB_ENABLE);
	amd_reg_update(engine, gen->ib_cntl, IB_ENABLE, IB_ENABLE);
	err = amd_check_answers(card);
	if (err)
		return err;
	ring->doorbell = doorbell_at(card, doorbell);
	card->sdma_slots |= 1u << index;
	return 0;
}

/* gfx_stop(), and the wait of amdkfd's hqd_sdma_destroy() */
int amd_sdma_ring_destroy(struct pci_card *card, struct amd_ring *ring)
{
	const struct sdma_gen *gen = card->chip.sdma;
	uint32_t index = (doorbell_of(card, ring) - DOORBELL_SDMA) / DOORBELLS_PER_SDMA;
	const struct block *engine = &card->sdma[index];
	int err;

	card->sdma_slots &= ~(1u << index);
	amd_reg_update(engine, RB_CNTL, RB_ENABLE, 0);
	amd_reg_update(engine, gen->ib_cntl, IB_ENABLE, 0);
	err = amd_reg_wait(engine, gen->context_status, CONTEXT_IDLE, CONTEXT_IDLE,
			   REGISTER_TIMEOUT_NS);
	amd_reg_update(engine, gen->doorbell, DOORBELL_ENABLE, 0);
	amd_reg_write(engine, gen->doorbell_offset, 0);
	if (err)
		return error_prefix(err, "stopping a copy queue");
	if (gen->is_in_gc)
		reset_engine(engine);
	return 0;
}
