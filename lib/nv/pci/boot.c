// SPDX-License-Identifier: MIT
/* The order of the boot and of the unload: NVIDIA's kgspInitRm_IMPL() and kgspUnloadRm_IMPL(). */
#include "nv/pci/pci.h"

#define CLIENT	       0xc1d00002
#define VRAM_BYTES_MIN GIB(1)
#define VRAM_BYTES_MAX GIB(1024)

#define NV0080_CTRL_CMD_DMA_SET_PAGE_DIRECTORY	 0x801813
#define NV0080_CTRL_CMD_DMA_UNSET_PAGE_DIRECTORY 0x801814

static int reset(struct nv_pci *pci, uint32_t method)
{
	return bare_reset(&pci->bare, method) ?: bare_status(&pci->bare);
}

/* A card that an earlier owner left unable to answer gets its reset early. */
static int identify(void *context)
{
	struct nv_pci *pci = context;
	int err = nv_identify(pci);

	return err == -EIO ? reset(pci, 0) ?: nv_identify(pci) : err;
}

static int read_firmware(void *pci)
{
	return nv_firmware_read_all(pci);
}

static bool is_wpr2_up(struct nv_pci *pci)
{
	return nv_read(pci, NV_PFB_PRI_MMU_WPR2_ADDR_HI) >> WPR2_PAGE_SHIFT;
}

static int reset_if_used(void *context)
{
	struct nv_pci *pci = context;

	return pci->bare.info.status & RIG_STATUS_DIRTY || is_wpr2_up(pci) ? reset(pci, 0) : 0;
}

static int await_card(void *context)
{
	struct nv_pci *pci = context;
	const struct nv_loader *loader = pci->generation->loader;
	int err = loader->await_card(pci);

	pci->state = NV_PCI_STARTING;
	if (!err && is_wpr2_up(pci) && pci->bare.info.resets & RIG_RESET_BUS)
		err = reset(pci, RIG_RESET_BUS) ?: loader->await_card(pci);
	if (!err && is_wpr2_up(pci))
		return nv_check_answers(pci) ?:
					       error_set(
						       -EIO,
						       "NV_PFB_PRI_MMU_WPR2_ADDR_HI (%#x) shows WPR2 still up after a reset; turn the machine off and on",
						       NV_PFB_PRI_MMU_WPR2_ADDR_HI);
	return err;
}

static int measure_vram(void *context)
{
	struct nv_pci *pci = context;
	uint32_t mib;
	int err = nv_read_checked(pci, NV_USABLE_FB_SIZE_IN_MB, &mib);

	if (err)
		return err;
	pci->vram.bytes = MIB(mib);
	if (pci->vram.bytes < VRAM_BYTES_MIN || pci->vram.bytes > VRAM_BYTES_MAX)
		return error_set(-EIO, "NV_USABLE_FB_SIZE_IN_MB (%#x) gives %u MiB of VRAM",
				 NV_USABLE_FB_SIZE_IN_MB, mib);
	return bare_grow_vram_bar(&pci->bare, pci->vram.bytes) ?:
		       bare_map_bar(&pci->bare, RIG_BAR_VRAM, &pci->vram.bar);
}

static int sign(void *context)
{
	struct nv_pci *pci = context;
	uint32_t production;
	int err = nv_read_checked(pci, NV_FUSE_OPT_SECURE_GSP_DEBUG_DIS, &production);

	if (!err && !(production & BIT(0)))
		return error_set(
			-EOPNOTSUPP,
			"the chip is fused for debugging, and the published firmware is signed for production");
	return err ?: pci->generation->loader->prepare(pci);
}

static int prepare_gsp(void *pci)
{
	return nv_gsp_prepare(pci);
}

static int await_queue(void *pci)
{
	nv_firmware_free_files(pci);
	return nv_gsp_await_core(pci) ?: nv_rpc_await_queue(pci);
}

static int await_init(void *pci)
{
	return nv_rpc_await_init(pci);
}

static int read_facts(void *pci)
{
	return nv_read_facts(pci);
}

/* The CPU must reach every channel's USERD, whatever fills a small BAR later. */
static int expose_vram(void *context)
{
	struct nv_pci *pci = context;
	int err = pci->generation->expose_vram(pci);

	err = err   ?:
		      nv_vram_alloc(pci, (uint64_t)CHANNEL_IDS * USERD_BYTES, NV_VRAM_VISIBLE,
				    &pci->graphics.userd);
	return err ?: nv_vram_test(pci);
}

static int make_golden_context(void *pci)
{
	return nv_context_make_golden(pci);
}

static int make_address_space(void *context)
{
	struct nv_pci *pci = context;
	const struct nv_table_format *format = pci->generation->tables;
	unsigned int top = format->level_count - 1;
	struct nv_rm *rm = &pci->card.rm;
	/* NV0080_CTRL_DMA_SET_PAGE_DIRECTORY_PARAMS, where no flags mean VRAM. */
	struct {
		uint64_t vram_address;
		uint32_t entries, flags, vaspace, unused[3];
	} params = { .entries = BIT(format->levels[top].bits) };
	int err = nv_space_create(pci, &pci->space) ?: nv_context_map_shared(pci);

	err = err ?: nv_space_table(pci, &pci->space, 0, top, &params.vram_address);
	err = err ?: nv_client_open(pci, CLIENT, rm);
	err = err ?: nv_rm_alloc_vaspace(rm, NV_VASPACE_IS_EXTERNALLY_OWNED, 0, 0);
	params.vaspace = rm->vaspace;
	err = err   ?:
		      nv_rm_control(rm, rm->device, NV0080_CTRL_CMD_DMA_SET_PAGE_DIRECTORY, &params,
				    sizeof(params), "give the GSP the page directory");
	pci->has_directory = !err;
	return err;
}

static const struct bare_stage before_loader[] = {
	{ "identify", identify },	{ "firmware", read_firmware }, { "reset", reset_if_used },
	{ "card's boot", await_card },	{ "VRAM size", measure_vram }, { "signatures", sign },
	{ "boot memory", prepare_gsp },
};

static const struct bare_stage after_loader[] = {
	{ "GSP queue", await_queue },
	{ "GSP init", await_init },
	{ "GPU facts", read_facts },
	{ "VRAM test", expose_vram },
	{ "golden context", make_golden_context },
	{ "address space", make_address_space },
};

static int run(struct nv_pci *pci, const char *activity, struct stage_list list)
{
	return bare_run_stages(&pci->bare, activity, list.stages, list.count, pci);
}

static void explain(struct nv_pci *pci, bool has_started)
{
	if (nv_read(pci, NV_PMC_BOOT_0) != ALL_ONES) {
		if (has_started) {
			uint32_t control = nv_read(pci, NV_PGSP + RISCV_CPUCTL);
			uint32_t first = nv_read(pci, NV_PGSP + FALCON_MAILBOX0);

			error_append(
				"; NV_PGSP_RISCV_CPUCTL reads %#x, and the GSP's mailboxes %#x and %#x",
				control, first, nv_read(pci, NV_PGSP + FALCON_MAILBOX1));
		} else if (pci->generation->loader->explain) {
			pci->generation->loader->explain(pci);
		}
	}
	nv_rpc_explain(pci);
}

int nv_boot(struct nv_pci *pci)
{
	int err = run(pci, "boot", (struct stage_list)STAGE_LIST(before_loader));
	bool has_started;

	if (err)
		return err;
	err = run(pci, "boot", pci->generation->loader->start);
	has_started = !err;
	err = err ?: run(pci, "boot", (struct stage_list)STAGE_LIST(after_loader));
	if (err)
		explain(pci, has_started);
	return err;
}

static int free_objects(void *context)
{
	struct nv_pci *pci = context;
	struct nv_rm *rm = &pci->card.rm;
	uint32_t params[2] = { rm->vaspace };
	int err = 0;

	if (pci->has_directory)
		err = nv_rm_control(rm, rm->device, NV0080_CTRL_CMD_DMA_UNSET_PAGE_DIRECTORY,
				    params, sizeof(params), "take the page directory back");
	nv_client_close(rm);
	return err ?: nv_check_failure(pci);
}

static int unload_gsp(void *pci)
{
	return nv_gsp_unload(pci);
}

static int check_wpr2(void *pci)
{
	return nv_wait(pci, NV_PFB_PRI_MMU_WPR2_ADDR_HI, ALL_ONES << WPR2_PAGE_SHIFT, 0,
		       HARDWARE_TIMEOUT_NS);
}

static const struct bare_stage before_stop[] = {
	{ "objects", free_objects },
	{ "GSP", unload_gsp },
};

static const struct bare_stage after_stop[] = {
	{ "WPR2", check_wpr2 },
};

static int unload(struct nv_pci *pci)
{
	int err = run(pci, "unload", (struct stage_list)STAGE_LIST(before_stop));

	err = err ?: run(pci, "unload", pci->generation->loader->stop);
	err = err ?: run(pci, "unload", (struct stage_list)STAGE_LIST(after_stop));
	if (err)
		return err;
	pci->generation->set_flush_page(pci, 0);
	return bare_set_master(&pci->bare, false);
}

/* NVIDIA's driver refuses a card whose WPR2 is up, and only these two ways lower it. */
bool nv_shut_down(struct nv_pci *pci)
{
	if (pci->state == NV_PCI_UNTOUCHED)
		return true;
	if (pci->state == NV_PCI_RUNNING && !pci->has_failed && !unload(pci))
		return true;
	bare_set_master(&pci->bare, false);
	return !bare_reset(&pci->bare, 0);
}
