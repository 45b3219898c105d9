// SPDX-License-Identifier: MIT
/*
 * The graphics block, its copy engines and its memory management. Registers are from
 * asic_reg/gc/gc_{9_4_3,11_0_0,12_0_0}_*.h and sdma/sdma_4_4_2_*.h. Values are from
 * gfx_v{9_4_3,11_0,12_0}.c, sdma_v{4_4_2,6_0,7_0}.c and gfxhub_v{1_2,3_0,12_0}.c.
 */
#include "amd/pci/chips.h"
#include "core/util.h"

#define ALL 0xffffffff

static const struct vm_gen vm_gfx9 = {
	.pte = &pte_gfx9,
	.l1_tlb_mask = 0x3879,
	.l1_tlb = 0x3859,	   /* as gfx11's, and ATC_EN */
	.l2_cntl = 1u << 1,	   /* ENABLE_L2_FRAGMENT_PROCESSING */
	.l2_cntl3 = 12 | 9u << 15, /* BANK_SELECT and L2_CACHE_BIGK_FRAGMENT_SIZE */
	.context_shift = 3,
	.invalidate_all = 0x7c0000, /* INVALIDATE_L2_PTES to INVALIDATE_L1_PTES */
	.invalidation_races = true,
};

static const struct vm_gen vm_gfx11 = {
	.pte = &pte_gfx11,
	.l1_tlb_mask = 0x3ff9,
	.l1_tlb = 0x1859, /* on, SYSTEM_ACCESS_MODE 3, the advanced driver model, MTYPE_UC */
	.l2_cntl3 = 9 | 6u << 15,
	.context_shift = 3,
	.invalidate_all = 0xf80000,
	.has_l2_cntl5 = true,
	.memory_hub_sleeps = true,
};

static const struct vm_gen vm_gfx12 = {
	.pte = &pte_gfx12,
	.l1_tlb_mask = 0x1ff9,
	.l1_tlb = 0x1859,
	.l2_cntl3 = 9 | 6u << 15,
	.context_shift = 4,
	.memory_hub_has_no_heavy_flush = true,
	.invalidate_all = 0xf80000,
	.has_l2_cntl5 = true,
	.memory_hub_sleeps = true,
};

/* In the order of enum AMDGPU_UCODE_ID, with the types of psp_gfx_if.h. */
#define RLC_LOADS                                                            \
	{ UCODE_RLC_LIST_CNTL, 22, true }, { UCODE_RLC_LIST_GPM, 20, true }, \
	{                                                                    \
		UCODE_RLC_LIST_SRM, 21, true                                 \
	}

static const struct psp_load gfx9_loads[] = {
	{ UCODE_SDMA, 9, false }, /* once for each engine of an I/O die */
	{ UCODE_SDMA, 10, false },	    { UCODE_SDMA, 52, false },
	{ UCODE_SDMA, 53, false },	    { UCODE_MEC_F32, 4, false },
	{ UCODE_MEC_JUMP_TABLE, 5, false }, RLC_LOADS,
	{ UCODE_RLC_G, 8, false },	    { 0 },
};

static const struct psp_load gfx11_loads[] = {
	{ UCODE_SDMA_TH0, 71, false },	{ UCODE_SDMA_TH1, 72, false },
	{ UCODE_PFP, 87, false },	{ UCODE_ME, 88, false },
	{ UCODE_MEC, 89, false },	{ UCODE_PFP_STACK, 90, false }, /* once for each pipe */
	{ UCODE_PFP_STACK, 91, false }, { UCODE_ME_STACK, 92, false },
	{ UCODE_ME_STACK, 93, false },	{ UCODE_MEC_STACK, 94, false },
	{ UCODE_MEC_STACK, 95, false }, { UCODE_MEC_STACK, 96, false },
	{ UCODE_MEC_STACK, 97, false }, { UCODE_IMU_I, 68, false },
	{ UCODE_IMU_D, 69, false },	RLC_LOADS,
	{ UCODE_RLC_IRAM, 26, false },	{ UCODE_RLC_DRAM, 48, false },
	{ UCODE_RLC_P, 25, true },	{ UCODE_RLC_V, 7, true },
	{ UCODE_RLC_G, 8, false },	{ 0 },
};

static const struct psp_load gfx12_loads[] = {
	{ UCODE_SDMA_TH0, 71, false },
	{ UCODE_PFP, 87, false },
	{ UCODE_ME, 88, false },
	{ UCODE_MEC, 89, false },
	{ UCODE_PFP_STACK, 90, false },
	{ UCODE_ME_STACK, 92, false },
	{ UCODE_MEC_STACK, 94, false },
	{ UCODE_MEC_STACK, 95, false },
	{ UCODE_IMU_I, 68, false },
	{ UCODE_IMU_D, 69, false },
	RLC_LOADS,
	{ UCODE_RLC_IRAM, 26, false },
	{ UCODE_RLC_DRAM, 48, false },
	{ UCODE_RLC_P, 25, true },
	{ UCODE_RLC_V, 7, true },
	{ UCODE_RLC_G, 8, false },
	{ 0 },
};

/* The streaming counters are kept out of VMID 0, as rlc_init() keeps them. */
static const struct setting gfx9_golden[] = {
	{ AT(RLC_SPM_MC_CNTL, 1, 0x4c71), 0xf, 0xf },
	{ AT(GB_ADDR_CONFIG, 0, 0x63e), ALL, 0x2a114042 },
	{ AT(TCP_UTCL1_CNTL2, 0, 0x12b6), 0xff, 1 }, /* SPARE */
	{ { 0 }, 0, 0 },
};

static const struct setting gfx11_golden[] = {
	{ AT(RLC_SPM_MC_CNTL, 1, 0x982), 0xf, 0xf },
	{ AT(CP_DEBUG, 0, 0x1e1f), 0x8000, 0x8000 }, /* CPG_UTCL1_ERROR_HALT_DISABLE */
	{ AT(TCP_CNTL, 1, 0x19a2), 0x20000000, 0x20000000 },
	{ AT(GRBM_CNTL, 0, 0xda0), 0xff, 0xff }, /* READ_TIMEOUT */
	{ { 0 }, 0, 0 },
};

static const struct setting gfx12_golden[] = {
	{ AT(RLC_SPM_MC_CNTL, 1, 0x982), 0xf, 0xf },
	{ AT(DB_MEM_CONFIG, 0, 0x13d2), 0x8000, 0x8000 },
	{ AT(CP_DEBUG, 0, 0x1e1f), 0x8000, 0x8000 },
	{ AT(GRBM_CNTL, 0, 0xda0), 0xfff, 0xff },
	{ { 0 }, 0, 0 },
};

static const struct setting gfx12_golden_first_revision[] = {
	{ AT(DB_MEM_CONFIG, 0, 0x13d2), 0xf, 0xf },
	{ AT(CB_HW_CONTROL_1, 0, 0x1425), 0x03000000, 0x03000000 },
	{ AT(GL2C_CTRL5, 1, 0x2e19), 0x70, 0x20 },
	{ { 0 }, 0, 0 },
};

/* The doorbells are those of amdgpu_doorbell.h. */
const struct gc_gen amd_gc_9_4_3 = {
	.vm = &vm_gfx9,
	.mqd = &mqd_gfx9,
	.loads = gfx9_loads,
	.golden = gfx9_golden,
	.gfx_cntl = AT(GRBM_GFX_CNTL, 0, 0x22),
	.sh_mem_config = AT(SH_MEM_CONFIG, 0, 0x30d),
	.sh_mem_bases = AT(SH_MEM_BASES, 0, 0x30a),
	.safe_mode = AT(RLC_SAFE_MODE, 1, 0x4c05),
	.cu_fuses = AT(CC_GC_SHADER_ARRAY_CONFIG, 0, 0x26f),
	.cu_user = AT(GC_USER_SHADER_ARRAY_CONFIG, 0, 0x270),
	.mqd_base_addr = AT(CP_MQD_BASE_ADDR, 0, 0x1245),
	.queue_reset = AT(SPI_COMPUTE_QUEUE_RESET, 0, 0x11db),
	.doorbell_range_lower = AT(CP_MEC_DOORBELL_RANGE_LOWER, 0, 0x105c),
	.pq_status = AT(CP_PQ_STATUS, 0, 0x10b8),
	.wptr_poll_cntl = AT(CP_PQ_WPTR_POLL_CNTL, 0, 0x1083),
	.pipe0_int_cntl = AT(CP_ME1_PIPE0_INT_CNTL, 0, 0x1085),
	.sh_mem_config_value = 3u << 3 | 1u << 12, /* unaligned access, and RETRY_DISABLE */
	.doorbells_per_die = 0x20,
	.last_doorbell = 0x1f,
	.pipes = 4,
	.cus_per_fuse = 1,
	.simds_per_cu = 4,
	.firmware_vram_bytes = MIB(384),
	.has_ecc = true,
};

/* Unaligned access, and INITIAL_INST_PREFETCH of 3. */
#define GFX11_SH_MEM_CONFIG (3u << 2 | 3u << 14)

#define GFX11_AND_12                                                                              \
	.mqd = &mqd_gfx11, .gfx_cntl = AT(GRBM_GFX_CNTL, 1, 0x900),                               \
	.sh_mem_config = AT(SH_MEM_CONFIG, 1, 0x9e4), .sh_mem_bases = AT(SH_MEM_BASES, 1, 0x9e3), \
	.safe_mode = AT(RLC_SAFE_MODE, 1, 0x980),                                                 \
	.array_fuses = AT(CC_GC_SA_UNIT_DISABLE, 0, 0xfe9),                                       \
	.array_user = AT(GC_USER_SA_UNIT_DISABLE, 1, 0x5b92),                                     \
	.cu_fuses = AT(CC_GC_SHADER_ARRAY_CONFIG, 0, 0x100f),                                     \
	.cu_user = AT(GC_USER_SHADER_ARRAY_CONFIG, 1, 0x5b90),                                    \
	.mqd_base_addr = AT(CP_MQD_BASE_ADDR, 0, 0x1fa9),                                         \
	.queue_reset = AT(SPI_COMPUTE_QUEUE_RESET, 0, 0x1f73),                                    \
	.doorbell_range_lower = AT(CP_MEC_DOORBELL_RANGE_LOWER, 0, 0x1dfc),                       \
	.pq_status = AT(CP_PQ_STATUS, 0, 0x1e58),                                                 \
	.wptr_poll_cntl = AT(CP_PQ_WPTR_POLL_CNTL, 0, 0x1e23),                                    \
	.pipe0_int_cntl = AT(CP_ME1_PIPE0_INT_CNTL, 0, 0x1e25),                                   \
	.sh_mem_config_value = GFX11_SH_MEM_CONFIG, .last_doorbell = 0x8a, .cus_per_fuse = 2,     \
	.simds_per_cu = 2, .firmware_vram_bytes = MIB(128), .has_rs64 = true

const struct gc_gen amd_gc_11 = {
	GFX11_AND_12,
	.vm = &vm_gfx11,
	.loads = gfx11_loads,
	.golden = gfx11_golden,
	.bootload_status = AT(RLC_RLCS_BOOTLOAD_STATUS, 1, 0x4e82),
	.pipes = 4,
};

const struct gc_gen amd_gc_12 = {
	GFX11_AND_12,
	.vm = &vm_gfx12,
	.loads = gfx12_loads,
	.golden = gfx12_golden,
	.golden_first_revision = gfx12_golden_first_revision,
	.bootload_status = AT(RLC_RLCS_BOOTLOAD_STATUS, 1, 0x4e7c),
	.pipes = 2,
};

static const struct setting sdma4_settings[] = {
	{ AT(SDMA_GB_ADDR_CONFIG, 0, 0x6f), 0x7038, 0x4000 }, /* NUM_BANKS, PIPE_INTERLEAVE_SIZE */
	{ AT(SDMA_GB_ADDR_CONFIG_READ, 0, 0x70), 0x7038, 0x4000 },
	{ AT(SDMA_UTCL1_TIMEOUT, 0, 0x47), ALL, 0x00800080 },
	{ AT(SDMA_SEM_WAIT_FAIL_TIMER_CNTL, 0, 0x21), ALL, 0 },
	{ AT(SDMA_CNTL, 0, 0x6d), 0x3, 0x3 }, /* TRAP_ENABLE, UTC_L1_ENABLE */
	{ { 0 }, 0, 0 },
};

/*
 * The watchdog, in tenths of a second, only reports: a queue may wait for a long kernel. UTCL1_CNTL
 * has RESP_MODE and REDO_DELAY, and UTCL1_PAGE the L2 cache's policies.
 */
static const struct setting sdma6_settings[] = {
	{ AT(SDMA0_SEM_WAIT_FAIL_TIMER_CNTL, 0, 0x22), ALL, 0 },
	{ AT(SDMA0_WATCHDOG_CNTL, 0, 0x2e), 0xff, 100 },
	{ AT(SDMA0_UTCL1_CNTL, 0, 0x3c), 0x61f, 0x609 },
	{ AT(SDMA0_UTCL1_PAGE, 0, 0x3f), 0xff00f000, 0x0100e000 },
	{ AT(SDMA0_CNTL, 0, 0x1c), 0x1, 0x1 },
	{ { 0 }, 0, 0 },
};

static const struct setting sdma7_settings[] = {
	{ AT(SDMA0_WATCHDOG_CNTL, 0, 0x2b), 0xff, 100 },
	{ AT(SDMA0_UTCL1_CNTL, 0, 0x35), 0x61f, 0x609 },
	{ AT(SDMA0_UTCL1_PAGE, 0, 0x38), 0xff00f000, 0x0000e000 },
	{ AT(SDMA0_CNTL, 0, 0x0d), 0x1, 0x1 },
	{ { 0 }, 0, 0 },
};

#define RB_PROCESSOR_POLLS_WPTR (1u << 11)
#define RB_PRIV			(1u << 23)

#define SDMA4_AND_6                                                                   \
	.rptr_addr_lo = AT(SDMA_RB_RPTR_ADDR_LO, 0, 0x89),                            \
	.rptr_addr_hi = AT(SDMA_RB_RPTR_ADDR_HI, 0, 0x88),                            \
	.wptr_poll_addr_lo = AT(SDMA_RB_WPTR_POLL_ADDR_LO, 0, 0xb3),                  \
	.wptr_poll_addr_hi = AT(SDMA_RB_WPTR_POLL_ADDR_HI, 0, 0xb2),                  \
	.ib_cntl = AT(SDMA_IB_CNTL, 0, 0x8a), .doorbell = AT(SDMA_DOORBELL, 0, 0x92), \
	.doorbell_offset = AT(SDMA_DOORBELL_OFFSET, 0, 0xab),                         \
	.minor_ptr_update = AT(SDMA_MINOR_PTR_UPDATE, 0, 0xb5),                       \
	.context_status = AT(SDMA_CONTEXT_STATUS, 0, 0x91)

/* The PSP starts these engines. */
const struct sdma_gen amd_sdma_4_4_2 = {
	SDMA4_AND_6,
	.settings = sdma4_settings,
	.rb_cntl = RB_PRIV,
};

const struct sdma_gen amd_sdma_6 = {
	SDMA4_AND_6,
	.is_in_gc = true,
	.settings = sdma6_settings,
	.processor_cntl = AT(SDMA0_F32_CNTL, 1, 0x589a),
	.processor_reset = 1u << 13, /* TH1_RESET */
	.rb_cntl = RB_PRIV | RB_PROCESSOR_POLLS_WPTR,
};

const struct sdma_gen amd_sdma_7 = {
	.is_in_gc = true,
	.settings = sdma7_settings,
	.processor_cntl = AT(SDMA0_MCU_CNTL, 1, 0x588e),
	.processor_reset = 1u << 1,
	.rb_cntl = RB_PRIV | RB_PROCESSOR_POLLS_WPTR,
	.rptr_addr_lo = AT(SDMA_RB_RPTR_ADDR_LO, 0, 0x87),
	.rptr_addr_hi = AT(SDMA_RB_RPTR_ADDR_HI, 0, 0x88),
	.wptr_poll_addr_lo = AT(SDMA_RB_WPTR_POLL_ADDR_LO, 0, 0x98),
	.wptr_poll_addr_hi = AT(SDMA_RB_WPTR_POLL_ADDR_HI, 0, 0x99),
	.ib_cntl = AT(SDMA_IB_CNTL, 0, 0x89),
	.doorbell = AT(SDMA_DOORBELL, 0, 0x8f),
	.doorbell_offset = AT(SDMA_DOORBELL_OFFSET, 0, 0x91),
	.minor_ptr_update = AT(SDMA_MINOR_PTR_UPDATE, 0, 0x9b),
	.context_status = AT(SDMA_CONTEXT_STATUS, 0, 0xb0),
};
