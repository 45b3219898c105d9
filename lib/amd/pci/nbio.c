// SPDX-License-Identifier: MIT
/* The bus interface: nbio_v4_3.c, nbif_v6_3_1.c and nbio_v7_9.c. */
#include "amd/pci/internal.h"

#define DOORBELL_APER_EN    REG(RCC_DEV0_EPF0_RCC_DOORBELL_APER_EN, 2, 0xc0)
#define REMAP_HDP_MEM_FLUSH REG(BIF_BX0_REMAP_HDP_MEM_FLUSH_CNTL, 2, 0x12d)
#define REMAP_HDP_REG_FLUSH REG(BIF_BX0_REMAP_HDP_REG_FLUSH_CNTL, 2, 0x12e)
#define STRAP_NO_SOFT_RESET (1u << 7)

/* NBIO 7.9 only */
#define BACO_CNTL	     REG(BIF_BX0_BACO_CNTL, 2, 0x10b)
#define XCC_DOORBELL_FENCE   REG(XCC_DOORBELL_FENCE, 5, 0x740c)
#define GFX_INT_MONITOR_MASK REG(BIFC_GFX_INT_MONITOR_MASK, 8, 0xe8ad)
#define DOORBELL_ACCESS_EN   REG(BIFC_DOORBELL_ACCESS_EN_PF, 8, 0xcf6e)
#define DOORBELL0_ENTRY_1    REG(DOORBELL0_CTRL_ENTRY, 8, 0xcd01)
#define BACO_ENABLED	     0x5
#define SHUB_SLV_MODE	     (1u << 16)

/* hdp_4_0_offset.h */
#define HDP_MISC_CNTL	       REG(HDP_MISC_CNTL, 0, 0xd3)
#define HDP_NONSURFACE_BASE    REG(HDP_NONSURFACE_BASE, 0, 0x40)
#define HDP_NONSURFACE_BASE_HI REG(HDP_NONSURFACE_BASE_HI, 0, 0x42)
#define FLUSH_INVALIDATE_CACHE 1u

/* An S2A_DOORBELL_ENTRY_n_CTRL. Its range counts dwords. */
#define ROUTE(client, offset, size, top)                                         \
	(1u | (client) << 1 | (uint32_t)(offset) << 7 | (uint32_t)(size) << 17 | \
	 (uint32_t)(top) << 28)

#define SDMA_RANGE_DWORDS (2 * DOORBELLS_PER_SDMA)

void amd_nbio_flush_hdp(struct pci_card *card)
{
	bare_write(&card->bare, card->chip.nbio->hdp_flush, 0);
	amd_read_memory_size(card);
}

/* nbio_v7_9_init_registers() and hdp_v4_0_init_registers() */
static void start_dies(struct pci_card *card)
{
	uint32_t absent = 0xff;

	for (uint32_t die = 0; die < card->dies; die++)
		absent &= ~(1u << card->gc[die].instance);
	amd_reg_write(card->nbio, XCC_DOORBELL_FENCE, absent);
	amd_reg_write(card->nbio, GFX_INT_MONITOR_MASK, 0x7ff);
	for (uint32_t die = 1; die < card->io_dies; die++)
		amd_reg_write_on_die(&card->nbio[die], XCC_DOORBELL_FENCE, SHUB_SLV_MODE);
	for (uint32_t die = 0; die < card->io_dies; die++) {
		if (amd_reg_read(&card->nbio[die], BACO_CNTL) & BACO_ENABLED)
			amd_reg_update(&card->nbio[die], BACO_CNTL, BACO_ENABLED, 0);
	}
	amd_reg_write(card->nbio, DOORBELL_ACCESS_EN, 0xfffff);

	amd_reg_update(&card->hdp, HDP_MISC_CNTL, FLUSH_INVALIDATE_CACHE, FLUSH_INVALIDATE_CACHE);
	amd_reg_write(&card->hdp, HDP_NONSURFACE_BASE, card->vram_address >> 8);
	amd_reg_write(&card->hdp, HDP_NONSURFACE_BASE_HI, card->vram_address >> 40);
}

/* A machine can assign a BAR and still not route it. */
static int test_vram(struct pci_card *card)
{
	static const uint32_t patterns[] = { 0x5aa5c33c, 0xa55a3cc3 };
	uint8_t *word = card->vram.base + VRAM_DEFAULT_PAGE;

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		uint32_t seen;

		shared_write32(word, patterns[i]);
		amd_nbio_flush_hdp(card);
		seen = shared_read32(word);
		if (seen != patterns[i])
			return amd_check_answers(card) ?:
				       error_set(-EIO, "VRAM reads 0x%08x where 0x%08x was written",
						 seen, patterns[i]);
	}
	return 0;
}

int amd_nbio_start(struct pci_card *card)
{
	const struct nbio_gen *gen = card->chip.nbio;
	const struct bare_alloc dummy = { .bytes = PTE_PAGE_BYTES, .address_bits = 40 };

	if (gen->has_dies)
		start_dies(card);
	else if (card->nbio_version != IP_VERSION(4, 3, 1))
		amd_reg_update(card->nbio, gen->no_soft_reset_strap, STRAP_NO_SOFT_RESET, 0);
	amd_reg_write(card->nbio, REMAP_HDP_MEM_FLUSH, gen->hdp_flush);
	amd_reg_write(card->nbio, REMAP_HDP_REG_FLUSH, gen->hdp_flush + 4);
	amd_reg_update(card->nbio, DOORBELL_APER_EN, 1, 1);
	return test_vram(card)			?:
		       amd_enable_atomics(card) ?:
						  bare_alloc(&card->bare, &dummy, &card->dummy_page);
}

static const struct block *nbio_of(const struct pci_card *card, uint32_t io_die)
{
	for (uint32_t i = 1; i < card->io_dies; i++) {
		if (card->nbio[i].instance == io_die)
			return &card->nbio[i];
	}
	return card->nbio;
}

/* nbio_v7_9_sdma_doorbell_range(). What no entry claims goes to the command processors. */
static void route_on_dies(struct pci_card *card)
{
	static const struct {
		uint8_t entry, client, top;
	} ports[SDMA_PER_IO_DIE] = { { 1, 0xe, 1 }, { 2, 0x8, 2 }, { 5, 0x9, 8 }, { 6, 0xa, 9 } };

	for (uint32_t engine = 0; engine < card->sdma_engines; engine++) {
		uint32_t instance = card->sdma[engine].instance, port = instance % SDMA_PER_IO_DIE;
		uint32_t first = 2 * (DOORBELL_SDMA + engine * DOORBELLS_PER_SDMA);

		amd_reg_write(card->nbio, reg_plus(DOORBELL0_ENTRY_1, instance),
			      first | SDMA_RANGE_DWORDS << 10);
		amd_reg_write_on_die(nbio_of(card, instance / SDMA_PER_IO_DIE),
				     reg_plus(card->chip.nbio->doorbell_entry_0, ports[port].entry),
				     ROUTE(ports[port].client, ports[port].client,
					   SDMA_RANGE_DWORDS, ports[port].top));
	}
}

void amd_nbio_route_doorbells(struct pci_card *card)
{
	struct reg entry = card->chip.nbio->doorbell_entry_0;

	if (card->chip.nbio->has_dies) {
		route_on_dies(card);
		return;
	}
	amd_reg_write(card->nbio, entry, ROUTE(0x3, 0, 0, 3));
	amd_reg_write(card->nbio, reg_plus(entry, 3), ROUTE(0x6, 0, 0, 3));
	amd_reg_write(card->nbio, reg_plus(entry, 2),
		      ROUTE(0xe, 2 * DOORBELL_SDMA, SDMA_RANGE_DWORDS * card->sdma_engines, 3));
}
