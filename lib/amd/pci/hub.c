// SPDX-License-Identifier: MIT
/*
 * The hubs, which translate addresses: gfxhub_v*.c, mmhub_v*.c and gmc_v*.c. Everything runs in
 * VMID 0, which is given the four-level tables that amdgpu gives to the others.
 */
#include <inttypes.h>

#include "amd/pci/internal.h"

/* Each needs a struct hub_gen *gen. */
#define FB_LOCATION_BASE REG(MC_VM_FB_LOCATION_BASE, 0, gen->fb_location_base)
#define FB_LOCATION_TOP	 REG(MC_VM_FB_LOCATION_TOP, 0, gen->fb_location_base + 1)
#define AGP_TOP		 REG(MC_VM_AGP_TOP, 0, gen->fb_location_base + 2)
#define AGP_BOT		 REG(MC_VM_AGP_BOT, 0, gen->fb_location_base + 3)
#define AGP_BASE	 REG(MC_VM_AGP_BASE, 0, gen->fb_location_base + 4)
#define APERTURE_LOW	 REG(MC_VM_SYSTEM_APERTURE_LOW_ADDR, 0, gen->fb_location_base + 5)
#define APERTURE_HIGH	 REG(MC_VM_SYSTEM_APERTURE_HIGH_ADDR, 0, gen->fb_location_base + 6)
#define L1_TLB_CNTL	 REG(MC_VM_MX_L1_TLB_CNTL, 0, gen->fb_location_base + 7)
#define FB_OFFSET	 REG(MC_VM_FB_OFFSET, 0, gen->fb_offset)
#define APERTURE_DEFAULT REG(MC_VM_SYSTEM_APERTURE_DEFAULT_ADDR, 0, gen->fb_offset + 1)
#define L2_CNTL		 REG(VM_L2_CNTL, 0, gen->l2_cntl)
#define L2_CNTL2	 REG(VM_L2_CNTL2, 0, gen->l2_cntl + 1)
#define L2_CNTL3	 REG(VM_L2_CNTL3, 0, gen->l2_cntl + 2)
#define FAULT_CNTL	 REG(VM_L2_PROTECTION_FAULT_CNTL, 0, gen->fault_cntl)
#define FAULT_CNTL2	 REG(VM_L2_PROTECTION_FAULT_CNTL2, 0, gen->fault_cntl + 1)
#define FAULT_STATUS	 REG(VM_L2_PROTECTION_FAULT_STATUS, 0, gen->fault_cntl + 4)
#define FAULT_ADDR	 REG(VM_L2_PROTECTION_FAULT_ADDR, 0, gen->fault_default_addr - 2)
#define FAULT_DEFAULT	 REG(VM_L2_PROTECTION_FAULT_DEFAULT_ADDR, 0, gen->fault_default_addr)
#define IDENTITY_LOW	 REG(VM_L2_CONTEXT1_IDENTITY_APERTURE_LOW, 0, gen->fault_default_addr + 3)
#define IDENTITY_HIGH	 REG(VM_L2_CONTEXT1_IDENTITY_APERTURE_HIGH, 0, gen->fault_default_addr + 5)
#define IDENTITY_OFFSET	 REG(VM_L2_CONTEXT_IDENTITY_PHYSICAL_OFFSET, 0, gen->fault_default_addr + 7)
#define L2_CNTL4	 REG(VM_L2_CNTL4, 0, gen->fault_default_addr + 9)
#define RESERVED_CID2	 REG(VM_L2_BANK_SELECT_RESERVED_CID2, 0, gen->fault_default_addr + 12)
#define L2_CNTL5	 REG(VM_L2_CNTL5, 0, gen->fault_default_addr + 15)
#define CONTEXT0_CNTL	 REG(VM_CONTEXT0_CNTL, 0, gen->context0_cntl)
#define ENG17_SEM	 REG(VM_INVALIDATE_ENG17_SEM, 0, gen->context0_cntl + 0x22)
#define ENG17_REQ	 REG(VM_INVALIDATE_ENG17_REQ, 0, gen->context0_cntl + 0x34)
#define ENG17_ACK	 REG(VM_INVALIDATE_ENG17_ACK, 0, gen->context0_cntl + 0x46)
#define ENG0_ADDR_RANGE	 REG(VM_INVALIDATE_ENG_ADDR_RANGE, 0, gen->context0_cntl + 0x47)
#define CONTEXT0_TABLE_BASE  REG(VM_CONTEXT0_PAGE_TABLE_BASE_ADDR, 0, gen->context0_cntl + 0x6b)
#define CONTEXT0_TABLE_START REG(VM_CONTEXT0_PAGE_TABLE_START_ADDR, 0, gen->context0_cntl + 0x8b)
#define CONTEXT0_TABLE_END   REG(VM_CONTEXT0_PAGE_TABLE_END_ADDR, 0, gen->context0_cntl + 0xab)

/* MMHUB 1.8 only */
#define XGMI_LFB_CNTL  REG(MC_VM_XGMI_LFB_CNTL, 0, 0xc97)
#define XGMI_LFB_SIZE  REG(MC_VM_XGMI_LFB_SIZE, 0, 0xc98)
#define SNOOP_OVERRIDE REG(DAGB_WRCLI_GPU_SNOOP_OVERRIDE, 0, 0x60)
#define DAGB_STRIDE    0x80
#define DAGBS	       5
#define SNOOP_SDMA     (1u << 15)

#define FB_UNIT_SHIFT	   24
#define FB_UNITS_MASK	   0xffffff
#define APERTURE_SHIFT	   18
#define L2_CNTL_MASK	   0x3fc0903
#define L2_CNTL_COMMON	   0x80801 /* on, faults go to a page of the host's, identity mode 1 */
#define L2_INVALIDATE	   0x3
#define L2_CNTL3_MASK	   0xf803f
#define L2_CNTL4_VALUE	   0x1
#define L2_CNTL5_VALUE	   0x3fe0
#define FAULT_CLEAR	   1u
#define FAULT_DEFAULTS	   0x1ffc /* every kind of fault goes to the default page */
#define FAULT_CRASHES	   0xc0000000
#define MIGRATION_RETRY	   (1u << 18)
#define CONTEXT_ENABLE	   1u
#define CONTEXT_FAULTS	   0xfffc0 /* an interrupt and the default page for each; no retries */
#define PRIVATE_FLUSH	   (1u << 25)
#define INVALIDATE_VMID0   1u
#define INVALIDATE_HEAVY   (2u << 16)
#define INVALIDATE_ENGINES 18
#define ALL_PAGES	   ((UINT64_C(1) << 36) - 1)
#define WHOLE_RANGE	   ((UINT64_C(1) << 37) - 1)

static uint64_t read_fb_address(const struct block *hub, struct reg reg)
{
	return (uint64_t)(amd_reg_read(hub, reg) & FB_UNITS_MASK) << FB_UNIT_SHIFT;
}

/* gmc_v9_0_vram_gtt_location() and gfxhub_v1_2_get_xgmi_info() */
int amd_hub_locate_vram(struct pci_card *card)
{
	const struct hub_gen *gen = card->chip.memory_hub;
	const struct block *hub = card->memory_hubs;
	uint32_t xgmi = card->chip.nbio->has_dies ? amd_reg_read(hub, XGMI_LFB_CNTL) : 0;
	uint64_t in_hive = 0, end;
	int err;

	card->is_in_hive = xgmi & 0xf0;
	if (card->is_in_hive)
		in_hive = (xgmi & 0xf) * read_fb_address(hub, XGMI_LFB_SIZE);
	card->aperture_start = read_fb_address(hub, FB_LOCATION_BASE);
	card->vram_address = card->aperture_start + in_hive;
	card->vram_physical = read_fb_address(hub, FB_OFFSET) + in_hive;
	end = card->vram_address + card->vram_bytes;
	if (card->is_in_hive) {
		uint64_t hive_end = read_fb_address(hub, FB_LOCATION_TOP) + (1u << FB_UNIT_SHIFT);

		end = MAX(end, hive_end);
	}
	card->aperture_end = end;
	card->virtual_start = align_up(end, UINT64_C(1) << pte_shift(PTE_PDB2));
	err = amd_check_answers(card);
	if (!err && card->virtual_start >= VIRTUAL_END)
		return error_set(-EIO, "MC_VM_FB_LOCATION_BASE puts VRAM at 0x%" PRIx64,
				 card->vram_address);
	return err;
}

static void set_apertures(const struct block *hub, const struct hub_gen *gen)
{
	const struct pci_card *card = hub->card;

	amd_reg_write64(hub, CONTEXT0_TABLE_BASE, amd_tables_root(card) | PTE_VALID);
	amd_reg_write64(hub, CONTEXT0_TABLE_START, card->virtual_start >> PTE_PAGE_SHIFT);
	amd_reg_write64(hub, CONTEXT0_TABLE_END, (VIRTUAL_END - 1) >> PTE_PAGE_SHIFT);

	amd_reg_write(hub, AGP_BASE, 0);
	amd_reg_write(hub, AGP_BOT, FB_UNITS_MASK);
	amd_reg_write(hub, AGP_TOP, 0);
	amd_reg_write(hub, APERTURE_LOW, card->aperture_start >> APERTURE_SHIFT);
	amd_reg_write(hub, APERTURE_HIGH, (card->aperture_end - 1) >> APERTURE_SHIFT);
	amd_reg_write64(hub, APERTURE_DEFAULT,
			(card->vram_physical + VRAM_DEFAULT_PAGE) >> PTE_PAGE_SHIFT);
	amd_reg_write64(hub, FAULT_DEFAULT,
			bare_dma_address(&card->dummy_page, 0, NULL) >> PTE_PAGE_SHIFT);
	amd_reg_update(hub, FAULT_CNTL2, MIGRATION_RETRY, MIGRATION_RETRY);
}

static void start_caches(const struct block *hub, const struct hub_gen *gen,
			 const struct vm_gen *vm)
{
	amd_reg_update(hub, L1_TLB_CNTL, vm->l1_tlb_mask, vm->l1_tlb);
	amd_reg_update(hub, L2_CNTL, L2_CNTL_MASK, L2_CNTL_COMMON | vm->l2_cntl);
	amd_reg_update(hub, L2_CNTL2, L2_INVALIDATE, L2_INVALIDATE);
	amd_reg_write(hub, L2_CNTL3, (gen->l2_cntl3 & ~L2_CNTL3_MASK) | vm->l2_cntl3);
	amd_reg_write(hub, L2_CNTL4, L2_CNTL4_VALUE);
	if (vm->has_l2_cntl5)
		amd_reg_write(hub, L2_CNTL5, L2_CNTL5_VALUE);
}

static void start_hub(const struct block *hub, const struct hub_gen *gen)
{
	const struct vm_gen *vm = hub->card->chip.gc->vm;

	set_apertures(hub, gen);
	start_caches(hub, gen, vm);
	amd_reg_write(hub, CONTEXT0_CNTL,
		      CONTEXT_ENABLE | vm->pte->depth << 1 |
			      (vm->pte->block_size | CONTEXT_FAULTS) << vm->context_shift);
	amd_reg_write64(hub, IDENTITY_LOW, ALL_PAGES);
	amd_reg_write64(hub, IDENTITY_HIGH, 0);
	amd_reg_write64(hub, IDENTITY_OFFSET, 0);
	for (uint32_t engine = 0; engine < INVALIDATE_ENGINES; engine++)
		amd_reg_write64(hub, reg_plus(ENG0_ADDR_RANGE, 2 * engine), WHOLE_RANGE);
	amd_reg_update(hub, FAULT_CNTL, FAULT_CLEAR | FAULT_DEFAULTS | FAULT_CRASHES,
		       FAULT_CLEAR | FAULT_DEFAULTS);
}

/* mmhub_v1_8_init_snoop_override_regs(): a copy engine's writes are to reach the GC's caches. */
static void snoop_copies(const struct block *hub)
{
	for (uint32_t dagb = 0; dagb < DAGBS; dagb++) {
		struct reg override = reg_plus(SNOOP_OVERRIDE, dagb * DAGB_STRIDE);

		amd_reg_update(hub, override, SNOOP_SDMA, SNOOP_SDMA);
		amd_reg_update(hub, reg_plus(override, 1), SNOOP_SDMA, SNOOP_SDMA);
	}
}

int amd_hub_start_memory(struct pci_card *card)
{
	for (uint32_t die = 0; die < card->io_dies; die++) {
		start_hub(&card->memory_hubs[die], card->chip.memory_hub);
		if (card->chip.nbio->has_dies)
			snoop_copies(&card->memory_hubs[die]);
	}
	return amd_hub_invalidate(card, false);
}

int amd_hub_start_gfx(struct pci_card *card)
{
	for (uint32_t die = 0; die < card->dies; die++)
		start_hub(&card->gc[die], card->chip.gfx_hub);
	card->has_gfx_hub = true;
	return amd_hub_invalidate(card, false);
}

/*
 * The firmware goes on reaching VRAM through the aperture, so the caches stay on. Only the way to
 * the host's memory, which is about to be freed, is closed.
 */
static void stop_hub(const struct block *hub, const struct hub_gen *gen)
{
	amd_reg_write(hub, CONTEXT0_CNTL, 0);
}

void amd_hub_stop(struct pci_card *card)
{
	for (uint32_t die = 0; die < card->dies; die++)
		stop_hub(&card->gc[die], card->chip.gfx_hub);
	for (uint32_t die = 0; die < card->io_dies; die++)
		stop_hub(&card->memory_hubs[die], card->chip.memory_hub);
}

/* gmc_v11_0_flush_gpu_tlb() */
static int invalidate(const struct block *hub, const struct hub_gen *gen, uint32_t request,
		      bool sleeps)
{
	int err = sleeps ? amd_reg_wait(hub, ENG17_SEM, 1, 1, REGISTER_TIMEOUT_NS) : 0;

	if (err)
		return err;
	amd_reg_write(hub, ENG17_REQ, request);
	err = amd_reg_wait(hub, ENG17_ACK, INVALIDATE_VMID0, INVALIDATE_VMID0, REGISTER_TIMEOUT_NS);
	if (sleeps) {
		amd_reg_write(hub, ENG17_SEM, 0);
		amd_reg_update(hub, RESERVED_CID2, PRIVATE_FLUSH, PRIVATE_FLUSH);
		amd_reg_read(hub, RESERVED_CID2);
	}
	return err;
}

static int invalidate_all(struct pci_card *card, uint32_t type)
{
	const struct vm_gen *vm = card->chip.gc->vm;
	uint32_t request = INVALIDATE_VMID0 | vm->invalidate_all;
	uint32_t memory_type = vm->memory_hub_has_no_heavy_flush ? 0 : type;
	int err = 0;

	for (uint32_t die = 0; die < card->io_dies && !err; die++)
		err = invalidate(&card->memory_hubs[die], card->chip.memory_hub,
				 request | memory_type, vm->memory_hub_sleeps);
	for (uint32_t die = 0; card->has_gfx_hub && die < card->dies && !err; die++)
		err = invalidate(&card->gc[die], card->chip.gfx_hub, request | type, false);
	return err;
}

/* As in amdkfd, the heavy kind follows an unmap: it also waits for accesses that are under way. */
int amd_hub_invalidate(struct pci_card *card, bool after_unmap)
{
	int err = 0;

	amd_nbio_flush_hdp(card);
	if (after_unmap && card->chip.gc->vm->invalidation_races)
		err = invalidate_all(card, INVALIDATE_HEAVY);
	return err ?: invalidate_all(card, after_unmap ? INVALIDATE_HEAVY : 0);
}

uint32_t amd_hub_fault(struct pci_card *card, bool is_gfx_hub, uint64_t *address)
{
	const struct hub_gen *gen = is_gfx_hub ? card->chip.gfx_hub : card->chip.memory_hub;
	const struct block *hub = is_gfx_hub ? card->gc : card->memory_hubs;
	uint32_t count = is_gfx_hub ? card->dies : card->io_dies;

	for (; count; count--, hub++) {
		uint32_t status;
		uint64_t low;

		/* The first read may come before the status does. */
		amd_reg_read(hub, FAULT_STATUS);
		status = amd_reg_read(hub, FAULT_STATUS);
		if (!status || status == ALL_ONES)
			continue;
		low = amd_reg_read(hub, FAULT_ADDR);
		*address = (low | (uint64_t)amd_reg_read(hub, reg_plus(FAULT_ADDR, 1)) << 32)
			   << PTE_PAGE_SHIFT;
		return status;
	}
	return 0;
}
