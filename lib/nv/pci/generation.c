// SPDX-License-Identifier: MIT
/* What differs between the families of chips. */
#include <stdio.h>

#include "nv/pci/pci.h"

/* From NVIDIA's class/cl*97.h. */
#define AMPERE_B    0xc797
#define ADA_A	    0xc997
#define BLACKWELL_B 0xce97

/* kmemsysProgramSysmemFlushBuffer_GA100() */
static void ga10x_set_flush_page(struct nv_pci *pci, uint64_t address)
{
	nv_write(pci, NV_PFB_NISO_FLUSH_SYSMEM_ADDR_HI, address >> 40);
	nv_write(pci, NV_PFB_NISO_FLUSH_SYSMEM_ADDR, address >> 8);
}

/* kmemsysProgramSysmemFlushBuffer_GB10B() */
static void gb20x_set_flush_page(struct nv_pci *pci, uint64_t address)
{
	nv_write(pci, NV_PFB_FBHUB0_PCIE_FLUSH_SYSMEM_ADDR_HI, address >> 32);
	nv_write(pci, NV_PFB_FBHUB0_PCIE_FLUSH_SYSMEM_ADDR_LO, address);
}

/* kbusBar1InstBlkBind_TU102(). In both, a block of 0 is the physical mode, in VRAM. */
static int ga10x_expose_vram(struct nv_pci *pci)
{
	nv_write(pci, NV_VIRTUAL_FUNCTION_PRIV_BAR1_BLOCK, 0);
	return nv_wait(pci, NV_VIRTUAL_FUNCTION_PRIV_BIND_STATUS, BAR1_BIND_BUSY, 0,
		       HARDWARE_TIMEOUT_NS);
}

/* kbusBar1InstBlkBind_GH100() */
static int gb20x_expose_vram(struct nv_pci *pci)
{
	nv_write(pci, NV_VIRTUAL_FUNCTION_PRIV_FUNC_BAR1_BLOCK_LOW_ADDR, 0);
	nv_write(pci, NV_VIRTUAL_FUNCTION_PRIV_FUNC_BAR1_BLOCK_HIGH_ADDR, 0);
	return nv_wait(pci, NV_VIRTUAL_FUNCTION_PRIV_FUNC_BAR1_BLOCK_LOW_ADDR, BAR1_BIND_BUSY, 0,
		       HARDWARE_TIMEOUT_NS);
}

static const struct nv_generation generations[] = {
	{
		.architecture = 0x17,
		.implementations = BIT(2) | BIT(3) | BIT(4) | BIT(6) | BIT(7),
		.folder = "ga102",
		.family = "ga10x",
		.graphics_class = AMPERE_B,
		.loader = &nv_booter_loader,
		.tables = &nv_tables_v2,
		.config_mirror = 0x88000,
		.window = NV_PBUS_BAR0_WINDOW,
		.set_flush_page = ga10x_set_flush_page,
		.expose_vram = ga10x_expose_vram,
	},
	{
		.architecture = 0x19,
		.implementations = BIT(2) | BIT(3) | BIT(4) | BIT(6) | BIT(7),
		.folder = "ad102",
		.family = "ad10x",
		.graphics_class = ADA_A,
		.loader = &nv_booter_loader,
		.tables = &nv_tables_v2,
		.config_mirror = 0x88000,
		.window = NV_PBUS_BAR0_WINDOW,
		.may_have_erot = true,
		.set_flush_page = ga10x_set_flush_page,
		.expose_vram = ga10x_expose_vram,
	},
	{
		.architecture = 0x1b,
		.implementations = BIT(2) | BIT(3) | BIT(5) | BIT(6) | BIT(7),
		.folder = "gb202",
		.family = "gb20x",
		.graphics_class = BLACKWELL_B,
		.loader = &nv_fsp_loader,
		.tables = &nv_tables_v3,
		.config_mirror = 0x92000,
		.window = NV_XAL_EP_BAR0_WINDOW,
		.doorbell_bits = DOORBELL_RUNLIST_ENABLE,
		.set_flush_page = gb20x_set_flush_page,
		.expose_vram = gb20x_expose_vram,
	},
};

int nv_identify(struct nv_pci *pci)
{
	int err = nv_read_checked(pci, NV_PMC_BOOT_0, &pci->boot0);
	uint32_t architecture = (pci->boot0 >> 24 & 0x1f) | (pci->boot0 >> 8 & 1) << 5;
	uint32_t implementation = pci->boot0 >> 20 & 0xf;

	if (err)
		return err;
	for (size_t i = 0; i < ARRAY_SIZE(generations); i++) {
		if (generations[i].architecture == architecture &&
		    generations[i].implementations & BIT(implementation)) {
			pci->generation = &generations[i];
			return nv_chip_find(architecture, implementation, &pci->card.facts.chip);
		}
	}
	return error_set(
		-EOPNOTSUPP,
		"the chip is %#x, and rig boots only GA10x, AD10x and GB20x; use NVIDIA's driver",
		architecture << 4 | implementation);
}

/* The blocks of device ids that the products in NVIDIA's g_nv_name_released.h fall into. */
void nv_describe_listed(struct gpu *gpu)
{
	static const struct {
		uint16_t first, last;
		const char *architecture;
	} blocks[] = {
		{ 0x2200, 0x227f, "sm_86" },  { 0x2400, 0x25ff, "sm_86" },
		{ 0x2680, 0x28ff, "sm_89" },  { 0x2b80, 0x2dff, "sm_120" },
		{ 0x2f00, 0x2f7f, "sm_120" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		if (gpu->device_id >= blocks[i].first && gpu->device_id <= blocks[i].last)
			snprintf(gpu->info.architecture, sizeof(gpu->info.architecture), "%s",
				 blocks[i].architecture);
}
