// SPDX-License-Identifier: MIT
/* The blocks around the GC, and which table goes with which version of a block. */
#include "amd/pci/chips.h"
#include "core/error.h"
#include "core/util.h"

/* asic_reg/gc/gc_*_offset.h and mmhub/mmhub_*_offset.h; l2_cntl3 is from the hub's .c file. */
static const struct hub_gen gfxhub_1_2 = {
	.fb_location_base = 0x95c,
	.fb_offset = 0x947,
	.l2_cntl = 0x820,
	.fault_cntl = 0x827,
	.fault_default_addr = 0x82e,
	.context0_cntl = 0x860,
	.l2_cntl3 = 0x80100007,
};

static const struct hub_gen gfxhub_3_0 = {
	.fb_location_base = 0x1678,
	.fb_offset = 0x15a7,
	.l2_cntl = 0x15bc,
	.fault_cntl = 0x15c4,
	.fault_default_addr = 0x15cb,
	.context0_cntl = 0x1688,
	.l2_cntl3 = 0x80120007,
};

static const struct hub_gen gfxhub_3_0_3 = {
	.fb_location_base = 0x1688,
	.fb_offset = 0x15a7,
	.l2_cntl = 0x15c0,
	.fault_cntl = 0x15c8,
	.fault_default_addr = 0x15cf,
	.context0_cntl = 0x1698,
	.l2_cntl3 = 0x80100007,
};

static const struct hub_gen gfxhub_12 = {
	.fb_location_base = 0x1614,
	.fb_offset = 0x15a7,
	.l2_cntl = 0x15c4,
	.fault_cntl = 0x15cc,
	.fault_default_addr = 0x15d4,
	.context0_cntl = 0x1624,
	.l2_cntl3 = 0x80120007,
};

static const struct hub_gen mmhub_1_8 = {
	.fb_location_base = 0xc9c,
	.fb_offset = 0xc87,
	.l2_cntl = 0xb60,
	.fault_cntl = 0xb67,
	.fault_default_addr = 0xb6e,
	.context0_cntl = 0xba0,
	.l2_cntl3 = 0x80100007,
};

static const struct hub_gen mmhub_3_0 = {
	.fb_location_base = 0x8ec,
	.fb_offset = 0x8d7,
	.l2_cntl = 0x700,
	.fault_cntl = 0x708,
	.fault_default_addr = 0x70f,
	.context0_cntl = 0x740,
	.l2_cntl3 = 0x80100007,
};

static const struct hub_gen mmhub_3_0_2 = {
	.fb_location_base = 0x86c,
	.fb_offset = 0x857,
	.l2_cntl = 0x680,
	.fault_cntl = 0x688,
	.fault_default_addr = 0x68f,
	.context0_cntl = 0x6c0,
	.l2_cntl3 = 0x80100007,
};

static const struct hub_gen mmhub_4_1 = {
	.fb_location_base = 0x554,
	.fb_offset = 0x4c7,
	.l2_cntl = 0x4e4,
	.fault_cntl = 0x4ec,
	.fault_default_addr = 0x4f4,
	.context0_cntl = 0x564,
	.l2_cntl3 = 0x80100007,
};

/* nbio_v7_9.c, nbio_v4_3.c and nbif_v6_3_1.c, and their registers' headers */
static const struct nbio_gen nbio_7_9 = {
	.index = AT(BIF_BX0_PCIE_INDEX2, 0, 0xe),
	.data = AT(BIF_BX0_PCIE_DATA2, 0, 0xf),
	.index_hi = AT(BIF_BX0_PCIE_INDEX2_HI, 0, 0x11),
	.hdp_flush = 0x1a000,
	.doorbell_entry_0 = AT(S2A_DOORBELL_ENTRY_CTRL, 5, 0x7a80),
	.has_dies = true,
};

static const struct nbio_gen nbio_4_3 = {
	.index = AT(BIF_BX_PF0_RSMU_INDEX, 1, 0),
	.data = AT(BIF_BX_PF0_RSMU_DATA, 1, 1),
	.hdp_flush = 0x7f000,
	.doorbell_entry_0 = AT(S2A_DOORBELL_ENTRY_CTRL, 3, 0x4f7640),
	.no_soft_reset_strap = AT(RCC_DEV0_EPF2_STRAP2, 5, 0xd102),
};

static const struct nbio_gen nbif_6_3_1 = {
	.index = AT(BIF_BX_PF0_RSMU_INDEX, 1, 0),
	.data = AT(BIF_BX_PF0_RSMU_DATA, 1, 1),
	.hdp_flush = 0x7f000,
	.doorbell_entry_0 = AT(GDC_S2A0_S2A_DOORBELL_ENTRY_CTRL, 2, 0x1cb),
	.no_soft_reset_strap = AT(RCC_DEV0_EPF2_STRAP2, 5, 0xd102),
	.revision_strap = AT(RCC_STRAP0_RCC_DEV0_EPF0_STRAP0, 2, 0x1c),
};

/* vega20_ih.c and ih_v{6,7}_0.c. The settings hold back a storm of page faults. */
static const struct setting ih6_settings[] = {
	{ AT(IH_STORM_CLIENT_LIST_CNTL, 0, 0xda), 1u << 18, 1u << 18 },
	{ AT(IH_INT_FLOOD_CNTL, 0, 0xd5), 1u << 3, 1u << 3 },
	{ AT(IH_MSI_STORM_CTRL, 0, 0xf1), 0xfff, 3 },
	{ { 0 }, 0, 0 },
};

static const struct setting ih7_settings[] = {
	{ AT(IH_STORM_CLIENT_LIST_CNTL, 0, 0xaa), 1u << 18, 1u << 18 },
	{ AT(IH_INT_FLOOD_CNTL, 0, 0xd5), 1u << 3, 1u << 3 },
	{ AT(IH_MSI_STORM_CTRL, 0, 0xf1), 0xfff, 3 },
	{ { 0 }, 0, 0 },
};

#define IH_RING(base_at, rptr_at, wptr_at)                                      \
	.base = AT(IH_RB_BASE, 0, base_at), .rptr = AT(IH_RB_RPTR, 0, rptr_at), \
	.wptr = AT(IH_RB_WPTR, 0, wptr_at)

static const struct ih_gen ih_4_4_2 = { &ih_gfx9, IH_RING(0x81, 0x83, 0x84) };
static const struct ih_gen ih_6 = { &ih_gfx11, IH_RING(0x81, 0x83, 0x84), ih6_settings };
static const struct ih_gen ih_7 = { &ih_gfx11, IH_RING(0x83, 0x81, 0x82), ih7_settings };

/* smu_v13_0_0_ppsmc.h, with which those of 13.0.7 and 14.0.2 agree */
static const struct smu_messages radeon_messages = {
	.enable_all = 0x6,
	.enable_features = 0x8,
	.disable_features = 0xa,
	.running_features = 0xc,
	.table_high = 0xe,
	.table_low = 0xf,
	.set_min = 0x19,
	.set_max = 0x1a,
	.get_min = 0x1d,
	.get_max = 0x1e,
	.run_btc = 0x36,
	.reset = 0x2, /* DEBUGSMC_MSG_Mode1Reset */
};

/* smu_v13_0_6_ppsmc.h, with which that of 13.0.12 agrees */
static const struct smu_messages instinct_messages = {
	.reset = 0x3,
	.unload = 0x34,
	.enable_all = 0x5,
	.table_high = 0xd,
	.table_low = 0xe,
	.set_min = 0x30,
	.set_max = 0x31,
	.get_min = 0x32,
	.get_max = 0x33,
};

/* smu_v1{3,4}_0*_ppt.c, and the features of smu1{3,4}_driver_if_*.h */
#define RADEON_SMU \
	.messages = &radeon_messages, .resets_by_debug_mailbox = true, .names_clocks = true
#define SMU13_MAILBOX AT(MP1_SMN_C2PMSG, 0, 0x240)

static const struct smu_gen smu_13_0_0 = {
	RADEON_SMU,
	.mailbox = SMU13_MAILBOX,
	.calibrates = true,
	.firmware_flags = 0x3b10024,
	.sleep_features = 1u << 11 | 1u << 17,
	.reset_ms = 500,
};

static const struct smu_gen smu_13_0_7 = {
	RADEON_SMU,
	.mailbox = SMU13_MAILBOX,
	.firmware_flags = 0x3b10028,
	.sleep_features = 1u << 11 | 1u << 17,
	.reset_ms = 500,
};

static const struct smu_gen smu_14_0_2 = {
	RADEON_SMU,
	.mailbox = AT(MP1_SMN_C2PMSG, 1, 0x40),
	.calibrates = true,
	.firmware_flags = 0x3b10024,
	.sleep_features = 1u << 10 | 1u << 16,
	.reset_ms = 1000,
};

#define INSTINCT_SMU                                                                           \
	.messages = &instinct_messages, .mailbox = SMU13_MAILBOX, .firmware_flags = 0x3b10028, \
	.reset_ms = 500

static const struct smu_gen smu_13_0_6 = { INSTINCT_SMU, .file = SMU_FILE_P2S_TABLE };
static const struct smu_gen smu_13_0_12 = { INSTINCT_SMU, .file = SMU_NO_FILE };

/* psp_early_init(), and the other tests of the version in amdgpu_psp.c */
#define INSTINCT_PSP                                                         \
	.tmr = PSP_TMR_OWN_ANNOUNCED, .boots_slowly = true, .reloads = true, \
	.p2s_table_from = 0x0036003c
#define PSP_14 .bootloader = PSP_BOOTLOADER_14, .tmr = PSP_TMR_OWN

static const struct psp_gen psp_13_0_0 = { .tmr = PSP_TMR_GIVEN, .loads_smu_before_tmr = true };
static const struct psp_gen psp_13_0_10 = { .tmr = PSP_TMR_GIVEN };
static const struct psp_gen psp_13_0_6 = { INSTINCT_PSP, .has_auxiliary_os = true };
static const struct psp_gen psp_13_0_12 = { INSTINCT_PSP };
static const struct psp_gen psp_14_0_2 = { PSP_14, .reservations_from = 0x3b0e0d };
static const struct psp_gen psp_14_0_3 = { PSP_14, .reservations_from = 0x3a0e14 };

#define GFX9                                                                             \
	.gc = &amd_gc_9_4_3, .gfx_hub = &gfxhub_1_2, .nbio = &nbio_7_9, .ih = &ih_4_4_2, \
	.sdma = &amd_sdma_4_4_2
#define GFX11 .gc = &amd_gc_11, .nbio = &nbio_4_3, .ih = &ih_6, .sdma = &amd_sdma_6
#define GFX12                                                                      \
	.gc = &amd_gc_12, .gfx_hub = &gfxhub_12, .nbio = &nbif_6_3_1, .ih = &ih_7, \
	.sdma = &amd_sdma_7

#define F8_MODE (1u << 8)

static const struct chip gc_9_4_3 = { GFX9, .sh_mem_config = F8_MODE, .xnack_fix_from = 184 };
static const struct chip gc_9_4_4 = { GFX9, .sh_mem_config = F8_MODE };
static const struct chip gc_9_5_0 = { GFX9, .xnack_fix_from = 23 };
static const struct chip gc_11_0_0 = { GFX11, .gfx_hub = &gfxhub_3_0 };
static const struct chip gc_11_0_3 = { GFX11, .gfx_hub = &gfxhub_3_0_3 };
static const struct chip gc_12_0_0 = { GFX12 };

enum block_kind {
	GC,
	MMHUB,
	PSP,
	SMU
};

static const struct {
	enum block_kind kind;
	uint32_t version;
	const void *table;
} known[] = {
	{ GC, IP_VERSION(9, 4, 3), &gc_9_4_3 },	      { GC, IP_VERSION(9, 4, 4), &gc_9_4_4 },
	{ GC, IP_VERSION(9, 5, 0), &gc_9_5_0 },	      { GC, IP_VERSION(11, 0, 0), &gc_11_0_0 },
	{ GC, IP_VERSION(11, 0, 2), &gc_11_0_0 },     { GC, IP_VERSION(11, 0, 3), &gc_11_0_3 },
	{ GC, IP_VERSION(12, 0, 0), &gc_12_0_0 },     { GC, IP_VERSION(12, 0, 1), &gc_12_0_0 },
	{ MMHUB, IP_VERSION(1, 8, 0), &mmhub_1_8 },   { MMHUB, IP_VERSION(1, 8, 1), &mmhub_1_8 },
	{ MMHUB, IP_VERSION(3, 0, 0), &mmhub_3_0 },   { MMHUB, IP_VERSION(3, 0, 2), &mmhub_3_0_2 },
	{ MMHUB, IP_VERSION(4, 1, 0), &mmhub_4_1 },   { PSP, IP_VERSION(13, 0, 0), &psp_13_0_0 },
	{ PSP, IP_VERSION(13, 0, 6), &psp_13_0_6 },   { PSP, IP_VERSION(13, 0, 7), &psp_13_0_0 },
	{ PSP, IP_VERSION(13, 0, 10), &psp_13_0_10 }, { PSP, IP_VERSION(13, 0, 12), &psp_13_0_12 },
	{ PSP, IP_VERSION(13, 0, 14), &psp_13_0_12 }, { PSP, IP_VERSION(13, 0, 15), &psp_13_0_12 },
	{ PSP, IP_VERSION(14, 0, 2), &psp_14_0_2 },   { PSP, IP_VERSION(14, 0, 3), &psp_14_0_3 },
	{ SMU, IP_VERSION(13, 0, 0), &smu_13_0_0 },   { SMU, IP_VERSION(13, 0, 6), &smu_13_0_6 },
	{ SMU, IP_VERSION(13, 0, 7), &smu_13_0_7 },   { SMU, IP_VERSION(13, 0, 10), &smu_13_0_0 },
	{ SMU, IP_VERSION(13, 0, 12), &smu_13_0_12 }, { SMU, IP_VERSION(13, 0, 14), &smu_13_0_6 },
	{ SMU, IP_VERSION(14, 0, 2), &smu_14_0_2 },   { SMU, IP_VERSION(14, 0, 3), &smu_14_0_2 },
};

static const void *find(enum block_kind kind, uint32_t version)
{
	static const char *const names[] = { "GC", "MMHUB", "PSP", "SMU" };

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (known[i].kind == kind && known[i].version == version)
			return known[i].table;
	}
	error_format("rig cannot boot version %u.%u.%u of the %s; leave this card to amdgpu",
		     version >> 16, version >> 8 & 0xff, version & 0xff, names[kind]);
	return NULL;
}

int amd_chip_choose(const struct versions *versions, struct chip *chip)
{
	const struct chip *base = find(GC, versions->gc);

	if (!base)
		return -EOPNOTSUPP;
	*chip = *base;
	chip->memory_hub = find(MMHUB, versions->mmhub);
	chip->psp = find(PSP, versions->psp);
	chip->smu = find(SMU, versions->smu);
	return chip->memory_hub && chip->psp && chip->smu ? 0 : -EOPNOTSUPP;
}
