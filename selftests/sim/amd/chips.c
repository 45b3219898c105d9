// SPDX-License-Identifier: MIT
/* The four cards. selftests/docs/amd-cards.md says where each figure comes from. */
#include "amd/gpu.h"

/* As recorded on a Radeon RX 9060 XT. */
#define RADEON_GC     IPD_BASES(0x1260, 0xa000, 0x1c000, 0x2402c00)
#define RADEON_NBIF   IPD_BASES(0x0, 0x14, 0xd20, 0x10400, 0x241b000, 0x4040000)
#define RADEON_MMHUB  IPD_BASES(0x1a000, 0x2408800)
#define RADEON_ATHUB  IPD_BASES(0xc00, 0x2408c00)
#define RADEON_OSSSYS IPD_BASES(0x10a0, 0x240a000)
#define RADEON_HDP    IPD_BASES(0xf20, 0x240a400)
#define RADEON_LSDMA  IPD_BASES(0x11400, 0x2456800)
#define RADEON_SMUIO  IPD_BASES(0x16800, 0x16a00, 0x2401000, 0x3440000)
#define RADEON_THM    IPD_BASES(0x16600, 0x2400c00)
#define RADEON_DF     IPD_BASES(0x7000, 0xc00000, 0x240b800, 0x7c00000, 0x12400000)
#define RADEON_UVD    IPD_BASES(0x7800, 0x7e00)
#define RADEON_DMU    IPD_BASES(0x12, 0xc0, 0x34c0, 0x9000, 0x2403c00)
#define MP_14                                                                                  \
	IPD_BASES(0x16000, 0x16200, 0x1ce00, 0xdc0000, 0xe00000, 0xe40000, 0xe80000, 0xec0000, \
		  0xf00000, 0x2400400, 0x243fc00, 0x244d400, 0x3200000, 0x3240000, 0x3280000)
/* As recorded on a Ryzen's integrated GPU, and as in aldebaran_ip_offset.h. */
#define MP_13 IPD_BASES(0x16000, 0xdc0000, 0xe00000, 0xe40000, 0x243fc00)
/* The recording has the first four. */
#define RADEON_UMC          \
	IPD_BASES(0x14000), \
		IPD_SHIFTS(0, 0x40000, 0x80000, 0xc0000, 0x100000, 0x140000, 0x180000, 0x1c0000)

static const struct ipd_block navi31_blocks[] = {
	{ HWID_MP1, { 13, 0, 0 }, 1, MP_13 },
	{ HWID_SMUIO, { 13, 0, 6 }, 1, RADEON_SMUIO },
	{ HWID_GC, { 11, 0, 0 }, 1, RADEON_GC },
	{ HWID_UVD, { 4, 0, 0 }, 2, RADEON_UVD, IPD_SHIFTS(0, 0x300) },
	{ HWID_MMHUB, { 3, 0, 0 }, 1, RADEON_MMHUB },
	{ HWID_ATHUB, { 3, 0, 0 }, 1, RADEON_ATHUB },
	{ HWID_OSSSYS, { 6, 0, 0 }, 1, RADEON_OSSSYS },
	{ HWID_HDP, { 6, 0, 0 }, 1, RADEON_HDP },
	{ HWID_SDMA0, { 6, 0, 0 }, 1, RADEON_GC },
	{ HWID_SDMA1, { 6, 0, 0 }, 1, RADEON_GC },
	{ HWID_DF, { 4, 3, 0 }, 1, RADEON_DF },
	{ HWID_LSDMA, { 6, 0, 0 }, 1, RADEON_LSDMA },
	{ HWID_NBIF, { 4, 3, 0 }, 1, RADEON_NBIF },
	{ HWID_UMC, { 8, 10, 0 }, 6, RADEON_UMC },
	{ HWID_MP0, { 13, 0, 0 }, 1, MP_13 },
	{ HWID_DMU, { 3, 2, 0 }, 1, RADEON_DMU },
	{},
};

static const struct ipd_block navi48_blocks[] = {
	{ HWID_MP1, { 14, 0, 3 }, 1, MP_14 },
	{ HWID_THM, { 14, 0, 2 }, 1, RADEON_THM },
	{ HWID_SMUIO, { 14, 0, 2 }, 1, RADEON_SMUIO },
	{ HWID_PWR, { 9, 0, 0 }, 1, .segments = 0 },
	{ HWID_GC, { 12, 0, 1 }, 1, RADEON_GC },
	{ HWID_UVD, { 5, 0, 0 }, 1, RADEON_UVD },
	{ HWID_MMHUB, { 4, 1, 0 }, 1, RADEON_MMHUB },
	{ HWID_ATHUB, { 4, 1, 0 }, 1, RADEON_ATHUB },
	{ HWID_OSSSYS, { 7, 0, 0 }, 1, RADEON_OSSSYS },
	{ HWID_HDP, { 7, 0, 0 }, 1, RADEON_HDP },
	{ HWID_SDMA0, { 7, 0, 1 }, 1, RADEON_GC },
	{ HWID_SDMA1, { 7, 0, 1 }, 1, RADEON_GC },
	{ HWID_DF, { 4, 15, 0 }, 1, RADEON_DF },
	{ HWID_LSDMA, { 7, 0, 0 }, 1, RADEON_LSDMA },
	{ HWID_NBIF, { 6, 3, 1 }, 1, RADEON_NBIF },
	{ HWID_UMC, { 8, 14, 0 }, 8, RADEON_UMC },
	{ HWID_MP0, { 14, 0, 3 }, 1, MP_14 },
	{ HWID_DMU, { 4, 1, 0 }, 1, RADEON_DMU },
	{},
};

/*
 * Instance 0 of each is where aldebaran_ip_offset.h has it. The rest are constructed: XCCs 4 to 7
 * lie past the register BAR, and the memory controllers carry aqua_vanjaram.c's routing to their
 * die.
 */
#define INSTINCT_GC                                                                               \
	IPD_BASES(0x2000, 0xa000), IPD_SHIFTS(0, 0x40000, 0x50000, 0x60000, 0x1000000, 0x1010000, \
					      0x1020000, 0x1030000)
#define INSTINCT_SDMA                                                                      \
	IPD_BASES(0x1260),                                                                 \
		IPD_SHIFTS(0, 0x600, 0x1d000, 0x1d400, 0x1d800, 0x1dc00, 0x1e000, 0x1e400, \
			   0x1e800, 0x1ec00, 0x1f000, 0x1f400, 0x1f800, 0x1fc00, 0x20000, 0x20400)
#define INSTINCT_MMHUB IPD_BASES(0x1a000), IPD_SHIFTS(0, 0x10000, 0x14000, 0x18000)
#define INSTINCT_ATHUB IPD_BASES(0xc20, 0x2408c00)
#define INSTINCT_UMC   IPD_BASES(0x14000), IPD_SHIFTS(0, ON_DIE(1), ON_DIE(2), ON_DIE(3))
/*
 * Segments 0 to 2, 4, 5 and 8 follow from the base addresses noted in nbio_7_9_0_offset.h. The
 * others are constructed.
 */
#define INSTINCT_NBIF \
	IPD_BASES(0x0, 0x14, 0xd20, 0xea0, 0x10400, 0x500000, 0x241b000, 0x241b400, 0x4040000)

static const struct ipd_block mi300x_blocks[] = {
	{ HWID_MP1, { 13, 0, 6 }, 1, MP_13 },
	{ HWID_SMUIO, { 13, 0, 3 }, 1, RADEON_SMUIO },
	{ HWID_GC, { 9, 4, 3 }, 8, INSTINCT_GC },
	{ HWID_MMHUB, { 1, 8, 0 }, 4, INSTINCT_MMHUB },
	{ HWID_ATHUB, { 1, 8, 0 }, 1, INSTINCT_ATHUB },
	{ HWID_OSSSYS, { 4, 4, 2 }, 1, RADEON_OSSSYS },
	{ HWID_HDP, { 4, 4, 2 }, 1, RADEON_HDP },
	{ HWID_SDMA0, { 4, 4, 2 }, 16, INSTINCT_SDMA },
	{ HWID_NBIF, { 7, 9, 0 }, 1, INSTINCT_NBIF },
	{ HWID_UMC, { 12, 0, 0 }, 4, INSTINCT_UMC },
	{ HWID_MP0, { 13, 0, 6 }, 1, MP_13 },
	{},
};

static const struct ipd_block mi350x_blocks[] = {
	{ HWID_MP1, { 13, 0, 12 }, 1, MP_13 },
	{ HWID_SMUIO, { 13, 0, 11 }, 1, RADEON_SMUIO },
	{ HWID_GC, { 9, 5, 0 }, 8, INSTINCT_GC },
	{ HWID_MMHUB, { 1, 8, 1 }, 4, INSTINCT_MMHUB },
	{ HWID_ATHUB, { 1, 8, 0 }, 1, INSTINCT_ATHUB },
	{ HWID_OSSSYS, { 4, 4, 5 }, 1, RADEON_OSSSYS },
	{ HWID_HDP, { 4, 4, 5 }, 1, RADEON_HDP },
	{ HWID_SDMA0, { 4, 4, 4 }, 16, INSTINCT_SDMA },
	{ HWID_NBIF, { 7, 9, 1 }, 1, INSTINCT_NBIF },
	{ HWID_UMC, { 12, 5, 0 }, 4, INSTINCT_UMC },
	{ HWID_MP0, { 13, 0, 12 }, 1, MP_13 },
	{},
};

#define SHADERS(table_major, table_minor, se, sa, cu, wave, waves, lds) \
	{ .major = (table_major),                                       \
	  .minor = (table_minor),                                       \
	  .engines = (se),                                              \
	  .arrays_per_engine = (sa),                                    \
	  .cus_per_array = (cu),                                        \
	  .wave_size = (wave),                                          \
	  .waves_per_simd = (waves),                                    \
	  .scratch_slots = 32,                                          \
	  .lds_kib = (lds) }

#define RADEON_MEMORY .fb_location = 0x8000000000, .reserved_bytes = SIM_MIB(64)
/* amdgpu_ttm_init_fw_resv_region() has the size. */
#define INSTINCT_MEMORY .fb_location = 0x20000000000, .reserved_bytes = SIM_MIB(280)

static const struct gpu_chip navi31 = {
	.level = GFX11,
	.table = { .binary_major = 1,
		   .ip_version = 3,
		   .dies = 1,
		   .blocks = navi31_blocks,
		   .shaders = SHADERS(1, 2, 6, 2, 8, 32, 16, 64),
		   .mall_major = 1 },
	RADEON_MEMORY,
};

static const struct gpu_chip navi48 = {
	.level = GFX12,
	.table = { .binary_major = 1,
		   .ip_version = 3,
		   .dies = 1,
		   .blocks = navi48_blocks,
		   .shaders = SHADERS(1, 3, 4, 2, 8, 32, 16, 64),
		   .mall_major = 2 },
	RADEON_MEMORY,
};

static const struct gpu_chip mi300x = {
	.level = GFX9,
	.table = { .binary_major = 1,
		   .ip_version = 4,
		   .dies = 4,
		   .wide_bases = true,
		   .blocks = mi300x_blocks,
		   .shaders = SHADERS(2, 1, 4, 1, 10, 64, 8, 64),
		   .mall_major = 2,
		   .nps = true },
	.fused_cus_per_xcc = 2,
	INSTINCT_MEMORY,
};

static const struct gpu_chip mi350x = {
	.level = GFX9,
	.table = { .binary_major = 1,
		   .ip_version = 4,
		   .dies = 2,
		   .wide_bases = true,
		   .blocks = mi350x_blocks,
		   .shaders = SHADERS(2, 1, 4, 1, 9, 64, 8, 160),
		   .mall_major = 2,
		   .nps = true },
	.fused_cus_per_xcc = 4,
	INSTINCT_MEMORY,
};

#define GPU_MODEL(model, table)                                                           \
	.name = (model), .chip = &(table), .create = gpu_create, .destroy = gpu_destroy,  \
	.bind = gpu_bind, .unbind = gpu_unbind, .reset = gpu_reset, .read = gpu_bar_read, \
	.write = gpu_bar_write, .describe = gpu_describe, .config_read = gpu_config_read, \
	.config_write = gpu_config_write, .tick = gpu_tick, .commands = gpu_commands

#define GPU_PCI(id, vram_bar, doorbell_bar, register_bar)                                          \
	.vendor = 0x1002, .device = (id), .subsystem_vendor = 0x1002, .subsystem_device = (id),    \
	.msi = true,                                                                               \
	.bars = {                                                                                  \
		[0] = { .kind = SIM_BAR_VRAM, .size = (vram_bar), .max_size = (vram_bar) },        \
		[2] = { .kind = SIM_BAR_REGISTERS, .size = (doorbell_bar), .prefetchable = true }, \
		[5] = { .kind = SIM_BAR_REGISTERS, .size = (register_bar) },                       \
	}

static const struct sim_model amd_models[] = {
	{
		GPU_MODEL("gfx1100", navi31),
		.pci = {
			GPU_PCI(0x744c, SIM_GIB(32), SIM_MIB(2), SIM_MIB(1)),
			.class_code = 0x030000,
			.revision = 0xc8,
			.audio_device = 0xab30,
			.vram_size = SIM_MIB(24560),
			.dma_bits = 44,
		},
	},
	{
		GPU_MODEL("gfx1201", navi48),
		.pci = {
			GPU_PCI(0x7550, SIM_GIB(16), SIM_MIB(2), SIM_KIB(512)),
			.class_code = 0x030000,
			.revision = 0xc0,
			.audio_device = 0xab40,
			.vram_size = SIM_MIB(16304),
			.dma_bits = 44,
		},
	},
	{
		GPU_MODEL("gfx942", mi300x),
		.pci = {
			GPU_PCI(0x74a1, SIM_GIB(256), SIM_MIB(8), SIM_MIB(2)),
			.class_code = 0x120000,
			.vram_size = SIM_MIB(196592),
			.dma_bits = 48,
			.function_reset = true,
		},
	},
	{
		GPU_MODEL("gfx950", mi350x),
		.pci = {
			GPU_PCI(0x75a0, SIM_GIB(512), SIM_MIB(8), SIM_MIB(2)),
			.class_code = 0x120000,
			.vram_size = SIM_MIB(294896),
			.dma_bits = 48,
			.function_reset = true,
		},
	},
};

SIM_MODELS(amd_models)
