// SPDX-License-Identifier: MIT
/* The interrupt ring, which ends sleeps and reports faults: ih_v6_0.c and vega20_ih.c. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "amd/pci/internal.h"

#define RB_CNTL		REG(IH_RB_CNTL, 0, 0x80)
#define RB_WPTR_ADDR_HI REG(IH_RB_WPTR_ADDR_HI, 0, 0x85)
#define RB_WPTR_ADDR_LO REG(IH_RB_WPTR_ADDR_LO, 0, 0x86)
#define DOORBELL_RPTR	REG(IH_DOORBELL_RPTR, 0, 0x87)
#define INTERRUPT_CNTL	REG(BIF_BX0_INTERRUPT_CNTL, 2, 0xf1)
#define INTERRUPT_CNTL2 REG(BIF_BX0_INTERRUPT_CNTL2, 2, 0xf2)

#define RB_ENABLE	     1u
#define RB_SIZE(bytes)	     (log2_floor((bytes) / 4) << 1)
#define WPTR_WRITEBACK	     (1u << 8)
#define WPTR_OVERFLOW_ENABLE (1u << 16)
#define ENABLE_INTR	     (1u << 17)
#define MC_SNOOP	     (1u << 20)
#define RPTR_REARM	     (1u << 21)
#define MC_SPACE_VIRTUAL     (4u << 28)
#define WPTR_OVERFLOW_CLEAR  (1u << 31)
#define RB_CNTL_MASK	     0xff73013f /* those, MC_RO and MC_VMID */
#define RB_OVERFLOW	     1u
#define DUMMY_READ_AND_SNOOP 0x9 /* IH_DUMMY_RD_OVERRIDE and IH_REQ_NONSNOOP_EN, both to be 0 */

#define RING_BYTES  (64u << 10)
#define ENTRY_BYTES (IH_ENTRY_WORDS * 4u)
#define WAKE_ID	    1

static void clear_overflow(struct pci_card *card)
{
	amd_reg_update(&card->ih, RB_CNTL, WPTR_OVERFLOW_CLEAR, WPTR_OVERFLOW_CLEAR);
	amd_reg_update(&card->ih, RB_CNTL, WPTR_OVERFLOW_CLEAR, 0);
}

void amd_interrupts_stop(struct pci_card *card)
{
	amd_reg_update(&card->ih, RB_CNTL, RB_ENABLE | ENABLE_INTR, 0);
	amd_reg_write(&card->ih, card->chip.ih->rptr, 0);
	amd_reg_write(&card->ih, card->chip.ih->wptr, 0);
}

int amd_interrupts_start(struct pci_card *card)
{
	const struct ih_gen *gen = card->chip.ih;
	struct amd_memory *memory = &card->interrupts.memory;
	const struct block *ih = &card->ih;
	bool interrupts;
	int err;

	*memory = (struct amd_memory){ AMD_MEMORY_HOST, .bytes = RING_BYTES + getpagesize() };
	err = amd_pci_alloc(&card->base, memory);
	if (err)
		return err;
	amd_interrupts_stop(card);
	amd_reg_write(card->nbio, INTERRUPT_CNTL2,
		      bare_dma_address(&card->dummy_page, 0, NULL) >> 8);
	amd_reg_update(card->nbio, INTERRUPT_CNTL, DUMMY_READ_AND_SNOOP, 0);
	amd_reg_write64(ih, gen->base, memory->address >> 8);
	amd_reg_update(ih, RB_CNTL, RB_CNTL_MASK,
		       RB_SIZE(RING_BYTES) | WPTR_WRITEBACK | WPTR_OVERFLOW_ENABLE | MC_SNOOP |
			       RPTR_REARM | MC_SPACE_VIRTUAL);
	amd_reg_write(ih, RB_WPTR_ADDR_LO, memory->address + RING_BYTES);
	amd_reg_write(ih, RB_WPTR_ADDR_HI, (memory->address + RING_BYTES) >> 32);
	amd_reg_write(ih, DOORBELL_RPTR, 0);
	amd_reg_apply(ih, gen->settings);
	clear_overflow(card);

	err = amd_check_answers(card) ?: bare_set_master(&card->bare, true);
	if (err)
		return err;
	/* With no vector to be had, the ring still reports faults, and a sleep lasts its length. */
	interrupts = !bare_enable_interrupt(&card->bare);
	card->base.wake = (struct amd_wake){ .id = WAKE_ID, .interrupts = interrupts };
	amd_reg_update(ih, RB_CNTL, RB_ENABLE | ENABLE_INTR,
		       RB_ENABLE | (interrupts ? ENABLE_INTR : 0));
	return 0;
}

/* Loses the card if a hub of that kind has a fault, or @event says that it had one. */
static void report_fault(struct pci_card *card, bool is_gfx_hub, const char *event)
{
	char cause[IH_TEXT_MAX] = "nothing is mapped there";
	uint64_t address = 0;
	uint32_t status = amd_hub_fault(card, is_gfx_hub, &address);

	if (status)
		ih_explain_fault(status, is_gfx_hub, cause);
	if (event)
		error_format("%s: %s", event, cause);
	else if (status)
		error_format("page fault at address 0x%" PRIx64 ": %s", address, cause);
	if (event || status)
		amd_lose(card);
}

static void handle(struct pci_card *card, const uint8_t *place)
{
	uint32_t entry[IH_ENTRY_WORDS];
	char text[IH_TEXT_MAX];
	enum ih_event event;

	memcpy(entry, place, sizeof(entry));
	bare_log(&card->bare, "interrupt %08x %08x %08x %08x", entry[0], entry[3], entry[4],
		 entry[5]);
	event = ih_decode(card->chip.ih->format, entry, text);
	if (event == IH_ERROR) {
		error_format("%s", text);
		amd_lose(card);
	} else if (event != IH_HARMLESS) {
		report_fault(card, event == IH_GFX_HUB_FAULT, text);
	}
}

/* Returns whether there was anything. While there is not, it does not touch the card. */
static bool drain(struct pci_card *card)
{
	struct interrupt_ring *ring = &card->interrupts;
	uint8_t *entries = ring->memory.host;
	uint32_t write;
	bool overflowed, had_any;

	pthread_mutex_lock(&ring->lock);
	write = shared_read32(entries + RING_BYTES);
	if (write & RB_OVERFLOW)
		write = amd_reg_read(&card->ih, card->chip.ih->wptr);
	barrier_read();
	overflowed = write & RB_OVERFLOW;
	write = align_down(write % RING_BYTES, ENTRY_BYTES);
	if (overflowed) {
		ring->read = (write + ENTRY_BYTES) % RING_BYTES;
		clear_overflow(card);
	}
	had_any = ring->read != write;
	for (; ring->read != write && !card->is_lost;
	     ring->read = (ring->read + ENTRY_BYTES) % RING_BYTES)
		handle(card, entries + ring->read);
	if (had_any)
		amd_reg_write(&card->ih, card->chip.ih->rptr, ring->read);
	/* The entry of a fault may have been overwritten, but a hub keeps its status. */
	if (overflowed) {
		report_fault(card, true, NULL);
		report_fault(card, false, NULL);
	}
	pthread_mutex_unlock(&ring->lock);
	return had_any;
}

int amd_pci_sleep(struct amd_card *base, uint64_t timeout_ns)
{
	struct pci_card *card = pci_card_of(base);
	int err = 0;

	if (card->is_lost)
		return amd_check_lost(card);
	if (!drain(card) && timeout_ns) {
		bare_sleep(&card->bare, timeout_ns);
		if (!drain(card))
			err = amd_check_answers(card);
	}
	if (err || bare_check_alive(&card->bare))
		amd_cut_off(card);
	return amd_check_lost(card);
}
