// SPDX-License-Identifier: MIT
/* The generations: which units each has, and the formats of what it reads from memory. */
#include "chip.h"
#include "instance.h"

#define UNITS(...) ((nv_unit *const[]){ __VA_ARGS__, NULL })
#define BOOT_GA102 nv_cores_ga102, nv_bar1_tu102, nv_tlb_tu102, nv_gsp_ga102

/* The page sizes are in rm:mmu/arch/, and the DMA widths in nouveau:subdev/mmu/ and rm:arch/. */
#define PAGES_GK104 (SIM_KIB(4) + SIM_KIB(64) + SIM_KIB(128))
#define PAGES_GP100 (SIM_KIB(4) + SIM_KIB(64) + SIM_MIB(2))
#define PAGES_GA100 (PAGES_GP100 + SIM_MIB(512))
#define PAGES_GB100 (PAGES_GA100 + SIM_GIB(256))

const struct nv_family nv_kepler = {
	.units = UNITS(nv_top_gk104, nv_fuses_gk104, nv_fb_gk104, nv_bus_gk104, nv_cwd_gk104,
		       nv_fifo_gk104),
	.entries = NV_ENTRY_GK110,
	.mmu = NV_MMU_V1,
	.page_sizes = PAGES_GK104,
	.ids = 4096,
	.runlist_alignment = 4096,
	.runlist_address_bits = 40,
	.dma_bits = 40,
	.window_bits = 24,
	.big_pages_set_in_fb = true,
};

const struct nv_family nv_maxwell = {
	.units = UNITS(nv_top_gk104, nv_fuses_gm107, nv_fb_gm200, nv_bus_gk104, nv_cwd_gm200,
		       nv_fifo_gm200),
	.entries = NV_ENTRY_GM107,
	.mmu = NV_MMU_V1,
	.page_sizes = PAGES_GK104,
	.ids = 4096,
	.runlist_alignment = 4096,
	.runlist_address_bits = 40,
	.dma_bits = 40,
	.window_bits = 24,
	.mode_offset = NV_CTXSW_PREEMPTION_OPTIONS_GM200,
};

const struct nv_family nv_pascal = {
	.units = UNITS(nv_top_gk104, nv_fuses_gm107, nv_fb_gm200, nv_fb_gp102, nv_bus_gk104,
		       nv_ce_gp100, nv_cwd_gp100, nv_fifo_gm200),
	.entries = NV_ENTRY_GP100,
	.mmu = NV_MMU_V2,
	.page_sizes = PAGES_GP100,
	.ids = 4096,
	.runlist_alignment = 4096,
	.runlist_address_bits = 40,
	.dma_bits = 47,
	.window_bits = 24,
	.mode_offset = NV_CTXSW_COMPUTE_PREEMPTION_OPTIONS,
	.counts_saves = true,
};

const struct nv_family nv_volta = {
	.units = UNITS(nv_top_gk104, nv_fuses_gm107, nv_fb_gp102, nv_bus_gk104, nv_ce_gv100,
		       nv_cwd_gp100, nv_partitions_gv100, nv_fifo_gv100),
	.entries = NV_ENTRY_GV100,
	.mmu = NV_MMU_V2,
	.page_sizes = PAGES_GP100,
	.ids = 4096,
	.runlist_alignment = 4096,
	.runlist_address_bits = 40,
	.dma_bits = 47,
	.window_bits = 24,
	.mode_offset = NV_CTXSW_COMPUTE_PREEMPTION_OPTIONS,
	.counts_saves = true,
	.idle_ce = 0xbadf3000,
};

const struct nv_family nv_turing = {
	.units = UNITS(nv_top_gk104, nv_fuses_gm107, nv_fb_gp102, nv_bus_tu102, nv_ce_gv100,
		       nv_cwd_gp100, nv_partitions_gv100, nv_fifo_tu102, nv_intr_tu102,
		       nv_gsp_falcon_tu102),
	.entries = NV_ENTRY_GV100,
	.mmu = NV_MMU_V2,
	.page_sizes = PAGES_GP100,
	.ids = 4096,
	.runlist_alignment = 4096,
	.runlist_address_bits = 40,
	.dma_bits = 47,
	.window_bits = 24,
	.needs_doorbell = true,
	.mode_offset = NV_CTXSW_COMPUTE_PREEMPTION_OPTIONS,
	.counts_saves = true,
};

const struct nv_family nv_ga100 = {
	.units = UNITS(nv_top_ga100, nv_fuses_ga100, nv_fb_gp102, nv_bus_tu102, nv_ce_ga100,
		       nv_cwd_gp100, nv_partitions_gv100, nv_runlists_ga100, nv_intr_tu102,
		       nv_gsp_falcon_tu102),
	.entries = NV_ENTRY_GV100,
	.mmu = NV_MMU_V2,
	.page_sizes = PAGES_GA100,
	.ids = 2048,
	.runlist_alignment = 4096,
	.runlist_address_bits = 40,
	.dma_bits = 47,
	.window_bits = 24,
	.needs_doorbell = true,
	.mode_offset = NV_CTXSW_COMPUTE_PREEMPTION_OPTIONS,
	.counts_saves = true,
};

/* The alignment: pub:ampere/ga102/dev_ram.h */
const struct nv_family nv_ga10x = {
	.units = UNITS(nv_top_ga100, nv_fuses_ga100, nv_fb_gp102, nv_fb_ga102, nv_bus_tu102,
		       nv_ce_ga100, nv_cwd_gp100, nv_partitions_gv100, nv_runlists_ga100,
		       nv_intr_tu102, nv_island_ga102, BOOT_GA102),
	.bootable =
		&(const struct nv_bootable){ "ga102", ".fwsignature_ga10x",
					     "NVIDIA GeForce RTX 3060", .fuse_version = 0,
					     .config_mirror = 0x88000, .graphics_class = 0xc797 },
	.entries = NV_ENTRY_GV100,
	.mmu = NV_MMU_V2,
	.page_sizes = PAGES_GA100,
	.ids = 2048,
	.runlist_alignment = 1024,
	.runlist_address_bits = 40,
	.dma_bits = 47,
	.window_bits = 24,
	.needs_doorbell = true,
	.mode_offset = NV_CTXSW_COMPUTE_PREEMPTION_OPTIONS,
	.counts_saves = true,
};

const struct nv_family nv_ada = {
	.units = UNITS(nv_top_ga100, nv_fuses_ga100, nv_fb_gp102, nv_fb_ga102, nv_bus_tu102,
		       nv_ce_ga100, nv_cwd_gh100, nv_partitions_gv100, nv_runlists_ga100,
		       nv_intr_tu102, nv_island_ad102, BOOT_GA102),
	.bootable =
		&(const struct nv_bootable){ "ad102", ".fwsignature_ad10x",
					     "NVIDIA GeForce RTX 4090", .fuse_version = 1,
					     .config_mirror = 0x88000, .graphics_class = 0xc997 },
	.entries = NV_ENTRY_GV100,
	.mmu = NV_MMU_V2,
	.page_sizes = PAGES_GA100,
	.ids = 2048,
	.runlist_alignment = 1024,
	.runlist_address_bits = 40,
	.dma_bits = 47,
	.window_bits = 24,
	.needs_doorbell = true,
	.mode_offset = NV_CTXSW_COMPUTE_PREEMPTION_OPTIONS,
	.counts_saves = true,
	.idle_cwd = 0xbadf1201,
};

/* The window: pub:hopper/gh100/dev_nv_xal_ep_zb.h */
const struct nv_family nv_hopper = {
	.units = UNITS(nv_top_ga100, nv_fuses_ga100, nv_fb_ga102, nv_bus_gh100, nv_ce_ga100,
		       nv_cwd_gh100, nv_partitions_gv100, nv_runlists_ga100, nv_intr_gh100),
	.entries = NV_ENTRY_GV100,
	.mmu = NV_MMU_V3,
	.page_sizes = PAGES_GA100,
	.ids = 2048,
	.runlist_alignment = 1024,
	.runlist_address_bits = 40,
	.dma_bits = 52,
	.window_bits = 22,
	.needs_doorbell = true,
	.mode_offset = NV_CTXSW_COMPUTE_PREEMPTION_OPTIONS,
	.counts_saves = true,
};

/* pub:blackwell/gb202/dev_ram.h, pub:blackwell/gb100/dev_nv_xal_ep_zb.h */
const struct nv_family nv_gb20x = {
	.units = UNITS(nv_top_ga100, nv_fuses_ga100, nv_fb_ga102, nv_bus_gh100, nv_ce_gb202,
		       nv_cwd_gh100, nv_partitions_gv100, nv_runlists_gb202, nv_intr_gh100,
		       nv_island_gb202, nv_core_gb202, nv_fsp_gh100, nv_bar1_gh100, nv_tlb_tu102,
		       nv_gsp_ga102),
	.bootable =
		&(const struct nv_bootable){ "gb202", ".fwsignature_gb20x",
					     "NVIDIA GeForce RTX 5090", .has_fsp = true,
					     .config_mirror = 0x92000, .graphics_class = 0xce97 },
	.entries = NV_ENTRY_GB202,
	.ramfc = NV_RAMFC_GB202,
	.mmu = NV_MMU_V3,
	.page_sizes = PAGES_GB100,
	.ids = 2048,
	.runlist_alignment = 256,
	.runlist_address_bits = 52,
	.dma_bits = 52,
	.window_bits = 23,
	.needs_doorbell = true,
	.mode_offset = NV_CTXSW_COMPUTE_PREEMPTION_OPTIONS,
	.counts_saves = true,
};
