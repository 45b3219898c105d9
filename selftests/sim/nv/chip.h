/* SPDX-License-Identifier: MIT */
/*
 * What differs between the simulated NVIDIA chips.
 *
 * The sources cited throughout this folder:
 *   doc:      NVIDIA/open-gpu-doc, manuals/
 *   pub:      NVIDIA/open-gpu-kernel-modules, src/common/inc/swref/published/
 *   rm:       the same, src/nvidia/src/kernel/gpu/
 *   nvgpu:    NVIDIA's Jetson driver
 *   nouveau:  Linux, drivers/gpu/drm/nouveau/nvkm/
 *   nvdebug:  what its author found on real cards, where NVIDIA publishes nothing
 */
#ifndef SIM_NV_CHIP_H
#define SIM_NV_CHIP_H

#include "pci/model.h"

#define NV_MAX_GPCS  12
#define NV_MAX_PCES  18
#define NV_MAX_GRCES 4
#define NV_NO_LCE    0xf

struct nv_gpu;

/* A unit maps its registers and gives them their power-on values. It is run at every reset. */
typedef void nv_unit(struct nv_gpu *gpu);

nv_unit nv_top_gk104, nv_top_ga100;
nv_unit nv_fuses_gk104, nv_fuses_gm107, nv_fuses_ga100;
nv_unit nv_fb_gk104, nv_fb_gm200, nv_fb_gp102, nv_fb_ga102;
nv_unit nv_bus_gk104, nv_bus_tu102, nv_bus_gh100;
nv_unit nv_ce_gp100, nv_ce_gv100, nv_ce_ga100, nv_ce_gb202;
nv_unit nv_cwd_gk104, nv_cwd_gm200, nv_cwd_gp100, nv_cwd_gh100, nv_partitions_gv100;
nv_unit nv_fifo_gk104, nv_fifo_gm200, nv_fifo_gv100, nv_fifo_tu102;
nv_unit nv_runlists_ga100, nv_runlists_gb202;
nv_unit nv_intr_tu102, nv_intr_gh100;
nv_unit nv_gsp_falcon_tu102;
nv_unit nv_island_ga102, nv_island_ad102, nv_island_gb202, nv_cores_ga102, nv_core_gb202;
nv_unit nv_bar1_tu102, nv_bar1_gh100, nv_fsp_gh100, nv_tlb_tu102, nv_gsp_ga102;

enum nv_entry_format {
	NV_ENTRY_GK110, /* 8 bytes */
	NV_ENTRY_GM107, /* adds the instance block */
	NV_ENTRY_GP100, /* adds the runqueue */
	NV_ENTRY_GV100, /* 16 bytes */
	NV_ENTRY_GB202, /* adds the subcontext */
};

/* Of the state that the scheduler saves in a channel's instance block. */
enum nv_ramfc_format {
	NV_RAMFC_GK110,
	NV_RAMFC_GB202,
};

enum nv_mmu_format {
	NV_MMU_V1,
	NV_MMU_V2,
	NV_MMU_V3,
};

/* Where the vendor's driver keeps its runlists. */
enum nv_home {
	NV_HOME_BAR2, /* in VRAM, mapped in BAR2 */
	NV_HOME_GSP,  /* in VRAM that only the GSP maps */
	NV_HOME_COHERENT,
	NV_HOME_NONCOHERENT,
};

/* Of a generation that a driver can boot. */
struct nv_bootable {
	const char *folder;    /* of its firmware, under nvidia/ */
	const char *signature; /* the section of the GSP's file */
	const char *product;
	bool has_fsp;
	unsigned int fuse_version;
	uint32_t config_mirror;
	uint16_t graphics_class;
};

struct nv_family {
	nv_unit *const *units; /* ends with NULL */
	const struct nv_bootable *bootable;
	enum nv_entry_format entries;
	enum nv_ramfc_format ramfc;
	enum nv_mmu_format mmu;
	uint64_t page_sizes; /* the sum of those that its page tables can map */
	unsigned int ids;    /* of channels, and of TSGs, on one runlist */
	unsigned int runlist_alignment;
	unsigned int runlist_address_bits;
	unsigned int dma_bits;
	unsigned int window_bits; /* of the window's base */
	bool big_pages_set_in_fb; /* for the whole chip, and not in each instance block */
	bool needs_doorbell;	  /* before a channel that was disabled runs again */
	uint32_t mode_offset; /* of the compute preemption mode in a context; 0 if it has none */
	bool counts_saves;
	uint32_t idle_cwd; /* what the work distributor's tables read without a context */
	uint32_t idle_ce;  /* if not 0, what the PCE configuration reads without a driver */
};

/* One device of the table that Ampere introduced. */
struct nv_device {
	uint8_t type;
	uint8_t instance;
	uint16_t fault;
	uint32_t base;
	uint8_t reset;
	uint32_t runlist; /* its registers; 0 for a device that is not an engine */
	uint8_t runlist_engine;
};

enum nv_bars {
	NV_BARS_0_1_3,
	NV_BARS_0_2_4,
};

struct nv_chip {
	const char *name;
	const struct nv_family *family;
	uint32_t boot_0;

	uint16_t device_id;
	uint16_t audio_id;
	uint32_t class;
	enum nv_bars bars;
	uint64_t bar0_size;
	uint64_t aperture_size;
	uint64_t max_aperture_size; /* if it can be resized */
	unsigned int msix_vectors;
	bool has_flr;
	uint64_t vram_size;

	const uint32_t *table;		 /* up to Turing */
	const struct nv_device *devices; /* from Ampere */
	size_t table_length;

	unsigned int gpcs;
	unsigned int tpcs_per_gpc;
	uint32_t gpc_fuses;
	uint32_t tpc_fuses[NV_MAX_GPCS];

	unsigned int ces;
	unsigned int pce_slots;
	uint32_t pce_map;
	uint8_t pce_owners[NV_MAX_PCES];
	uint8_t grce_lenders[NV_MAX_GRCES];

	enum nv_home home;
	uint64_t page_size; /* with which BAR2 maps the runlists */
};

extern const struct nv_family nv_kepler, nv_maxwell, nv_pascal, nv_volta, nv_turing, nv_ga100,
	nv_ga10x, nv_ada, nv_hopper, nv_gb20x;

#define NV_CHIPS 10

extern const struct nv_chip nv_chips[NV_CHIPS];

#endif
