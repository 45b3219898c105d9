// SPDX-License-Identifier: MIT
/* The ten cards. selftests/docs/nvidia-models.md says which values come from real ones. */
#include "devices.h"

#define CLASS_VGA 0x030000
#define CLASS_3D  0x030200
#define NONE	  NV_NO_LCE

/* The three kinds of word in NV_PTOP_DEVICE_INFO. */
#define CHAIN 0x80000000u
#define IDS(engine, runlist, intr, reset) \
	((engine) << 26 | (runlist) << 21 | (intr) << 15 | (reset) << 9 | 0x3e)
#define IDS_OFF_HOST(intr, reset)   ((intr) << 15 | (reset) << 9 | 0x0e)
#define TYPE(type)		    ((type) << 2 | 3)
#define DATA(base, instance, fault) ((instance) << 26 | (base) | (fault) << 3 | 5)
#define DATA_NO_FAULT(base)	    ((base) | 1)

#define KEPLER_ENGINE(type, ...) CHAIN | IDS(__VA_ARGS__), TYPE(type)
#define ENGINE(type, base, instance, fault, ...) \
	CHAIN | IDS(__VA_ARGS__), CHAIN | TYPE(type), DATA(base, instance, fault)

/* clang-format off */
static const uint32_t gk110_table[] = {
	KEPLER_ENGINE(GRAPHICS, 0, 0, 12, 12),
	KEPLER_ENGINE(MSPDEC,   1, 1, 17, 17),
	KEPLER_ENGINE(MSPPP,    2, 2,  0,  1),
	KEPLER_ENGINE(MSVLD,    3, 3, 15, 15),
	KEPLER_ENGINE(COPY0,    4, 4,  5,  6),
	KEPLER_ENGINE(COPY1,    5, 5,  6,  7),
	KEPLER_ENGINE(MSENC,    6, 6, 16, 18),
	KEPLER_ENGINE(COPY2,    7, 0,  7, 21),
};

static const uint32_t gm204_table[] = {
	ENGINE(GRAPHICS, 0x400000, 0,  0, 0, 0, 12, 12),
	ENGINE(NVDEC,    0x084000, 0,  2, 1, 1, 17, 15),
	ENGINE(NVENC,    0x1c8000, 0, 25, 2, 2, 16, 18),
	ENGINE(SEC,      0x087000, 0, 18, 3, 3, 15, 14),
	ENGINE(NVENC1,   0x1cc000, 0, 11, 4, 4,  4, 19),
	ENGINE(COPY0,    0x104000, 0, 21, 5, 5,  5,  6),
	ENGINE(COPY1,    0x105000, 0, 22, 6, 6,  6,  7),
	ENGINE(COPY2,    0x106000, 0, 27, 7, 0,  7, 21),
};

static const uint32_t gp106_table[] = {
	0x8006183e, 0x80000003, 0x00400005,
	0x9c028c3e, 0x8000004f, 0x001040ad,
	0xa0030e3e, 0x8000004f, 0x041040b5,
	0x94a3aa3e, 0x8000004f, 0x081040dd,
	0x84289e3e, 0x80000043, 0x00084015,
	0,          0,          0,
	0x8c679c3e, 0x80000037, 0x00087095,
	0x8848243e, 0x8000003b, 0x001c80cd,
	0,          0,          0,
	0x98c52c3e, 0x8000004f, 0x0c1040e5,
};

static const uint32_t gv100_table[] = {
	ENGINE(GRAPHICS, 0x400000, 0, 64,  0,  0, 12, 12),
	ENGINE(LCE,      0x104000, 0, 15, 13,  0,  5,  6),
	ENGINE(LCE,      0x104000, 1, 16, 14,  0,  6,  7),
	ENGINE(NVDEC,    0x084000, 0, 25,  1,  1, 17, 15),
	ENGINE(NVENC,    0x1c8000, 0, 11,  2,  2, 16, 18),
	ENGINE(SEC,      0x087000, 0, 14,  3,  3, 15, 14),
	ENGINE(LCE,      0x104000, 2, 17,  6,  6,  7, 21),
	ENGINE(LCE,      0x104000, 3, 18,  7,  7, 10, 22),
	ENGINE(LCE,      0x104000, 4, 19, 12, 12, 11, 23),
	CHAIN | IDS_OFF_HOST(22, 25), CHAIN | TYPE(IOCTRL), DATA_NO_FAULT(0xa00000),
};

static const uint32_t tu102_table[] = {
	0x8006183e, 0x80000003, 0x00400205,
	0xac028c3e, 0x8000004f, 0x0010407d,
	0xb0030e3e, 0x8000004f, 0x04104085,
	0xa103aa3e, 0x8000004f, 0x0810408d,
	0xa5252c3e, 0x8000004f, 0x0c104095,
	0xa945ae3e, 0x8000004f, 0x1010409d,
};

/* Type, instance, fault id, registers, reset id, runlist registers, engine within the runlist. */
static const struct nv_device ga100_devices[] = {
	{ GRAPHICS, 0, 64, 0x400000, 12, 0xc00000, 0 },
	{ LCE,      0, 15, 0x104000,  2, 0xc00000, 1 },
	{ LCE,      1, 16, 0x104000,  3, 0xc00000, 2 },
	{ IOCTRL,   0,  0, 0xa00000,  9, 0,        0 },
	{ LCE,      2, 17, 0x104000,  4, 0xc02800, 0 },
	{ LCE,      3, 18, 0x104000,  5, 0xc02c00, 0 },
	{ LCE,      4, 19, 0x104000,  6, 0xc03000, 0 },
	{ SEC,      0, 14, 0x840000,  1, 0xc00400, 0 },
	{ NVDEC,    0, 25, 0x848000, 15, 0xc00800, 0 },
	{ NVJPG,    0, 30, 0x8a0000, 20, 0xc01000, 0 },
	{ GSP,      0,  2, 0x110000,  0, 0,        0 },
};

static const struct nv_device gh100_devices[] = {
	{ GRAPHICS, 0, 384, 0x400000, 12, 0xc00000, 0 },
	{ LCE,      0,  43, 0x104000,  2, 0xc00000, 1 },
	{ LCE,      1,  44, 0x104000,  3, 0xc00000, 2 },
	{ HSHUB,    0,   0, 0x1fbc00,  0, 0,        0 },
	{ LCE,      2,  45, 0x104000,  4, 0xc00400, 0 },
	{ LCE,      3,  46, 0x104000,  5, 0xc00800, 0 },
	{ LCE,      4,  47, 0x104000,  6, 0xc00c00, 0 },
	{ NVDEC,    0,  19, 0x848000, 15, 0xc01000, 0 },
	{ SEC,      0,  14, 0x840000,  1, 0xc02000, 0 },
	{ GSP,      0,   2, 0x110000,  0, 0,        0 },
};

static const struct nv_device ga106_devices[] = {
	{ GRAPHICS, 0, 64, 0x400000, 12, 0xc00000, 0 },
	{ LCE,      0, 15, 0x104000,  2, 0xc00000, 1 },
	{ LCE,      1, 16, 0x104000,  3, 0xc00000, 2 },
	{ LCE,      2, 17, 0x104000,  4, 0xc00400, 0 },
	{ LCE,      3, 18, 0x104000,  5, 0xc00800, 0 },
	{ LCE,      4, 19, 0x104000,  6, 0xc00c00, 0 },
	{ NVDEC,    0, 25, 0x848000, 15, 0xc01000, 0 },
	{ NVENC,    0, 11, 0x1c8000, 18, 0xc01800, 0 },
	{ OFA,      0, 10, 0x844000, 17, 0xc01c00, 0 },
	{ SEC,      0, 14, 0x840000,  1, 0xc02000, 0 },
	{ GSP,      0,  2, 0x110000,  0, 0,        0 },
	{ FLA,      0,  4, 0,         0, 0,        0 },
};

static const struct nv_device ad102_devices[] = {
	{ GRAPHICS, 0, 64, 0x400000, 12, 0xc00000, 0 },
	{ LCE,      0, 15, 0x104000,  2, 0xc00000, 1 },
	{ LCE,      1, 16, 0x104000,  3, 0xc00000, 2 },
	{ LCE,      2, 17, 0x104000,  4, 0xc00400, 0 },
	{ LCE,      3, 18, 0x104000,  5, 0xc00800, 0 },
	{ LCE,      4, 19, 0x104000,  6, 0xc00c00, 0 },
	{ NVDEC,    0, 25, 0x848000, 15, 0xc01000, 0 },
	{ NVENC,    0, 11, 0x1c8000, 18, 0xc02000, 0 },
	{ NVENC,    1, 12, 0x1cc000, 19, 0xc02400, 0 },
	{ NVJPG,    0, 30, 0x8a0000, 20, 0xc02c00, 0 },
	{ OFA,      0, 10, 0x844000, 17, 0xc03c00, 0 },
	{ SEC,      0, 14, 0x840000,  1, 0xc04000, 0 },
	{ GSP,      0,  2, 0x110000,  0, 0,        0 },
};

static const struct nv_device gb202_devices[] = {
	{ GRAPHICS, 0, 384, 0x400000, 12, 0xd00000, 0 },
	{ LCE,      0,  65, 0x104000,  2, 0xd00000, 1 },
	{ LCE,      4,  69, 0x104000,  6, 0xd00400, 0 },
	{ LCE,      5,  70, 0x104000,  7, 0xd00800, 0 },
	{ NVDEC,    0,  28, 0x848000, 15, 0xd01000, 0 },
	{ NVENC,    0,  44, 0x1c8000, 18, 0xd01800, 0 },
	{ SEC,      0,   6, 0x840000,  1, 0xd02000, 0 },
	{ GSP,      0,   2, 0x110000,  0, 0,        0 },
};
/* clang-format on */

#define TABLE(words)   .table = (words), .table_length = SIM_COUNT(words)
#define DEVICES(array) .devices = (array), .table_length = SIM_COUNT(array)

const struct nv_chip nv_chips[NV_CHIPS] = {
	{
		.name = "gk110", /* GeForce GTX 780 */
		.family = &nv_kepler,
		.boot_0 = 0x0f0000a1,
		.device_id = 0x1004,
		.audio_id = 0x0e1a,
		.class = CLASS_VGA,
		.bar0_size = SIM_MIB(16),
		.aperture_size = SIM_MIB(128),
		.vram_size = SIM_GIB(3),
		TABLE(gk110_table),
		.gpcs = 5,
		.tpcs_per_gpc = 3,
		.tpc_fuses = { 0x0, 0x4, 0x0, 0x1, 0x2 },
		.ces = 3,
		.page_size = SIM_KIB(4),
	},
	{
		.name = "gm204", /* GeForce GTX 970 */
		.family = &nv_maxwell,
		.boot_0 = 0x124000a1,
		.device_id = 0x13c2,
		.audio_id = 0x0fbb,
		.class = CLASS_VGA,
		.bar0_size = SIM_MIB(16),
		.aperture_size = SIM_MIB(256),
		.vram_size = SIM_GIB(4),
		TABLE(gm204_table),
		.gpcs = 4,
		.tpcs_per_gpc = 4,
		.tpc_fuses = { 0x0, 0x8, 0x2, 0x1 },
		.ces = 3,
		.page_size = SIM_KIB(128),
	},
	{
		.name = "gp106", /* GeForce GTX 1060 Mobile */
		.family = &nv_pascal,
		.boot_0 = 0x136000a1,
		.device_id = 0x1c20,
		.audio_id = 0x10f1,
		.class = CLASS_VGA,
		.bar0_size = SIM_MIB(16),
		.aperture_size = SIM_MIB(256),
		.vram_size = SIM_GIB(6),
		TABLE(gp106_table),
		.gpcs = 2,
		.tpcs_per_gpc = 5,
		.ces = 4,
		.pce_slots = 4,
		.pce_map = 0x7,
		.pce_owners = { 1, 2, 3, NONE },
		.grce_lenders = { 1, NONE },
		.page_size = SIM_KIB(4),
	},
	{
		.name = "gv100", /* Tesla V100 SXM2 16GB */
		.family = &nv_volta,
		.boot_0 = 0x140000a1,
		.device_id = 0x1db1,
		.class = CLASS_3D,
		.bar0_size = SIM_MIB(16),
		.aperture_size = SIM_GIB(16),
		.has_flr = true,
		.vram_size = SIM_GIB(16),
		TABLE(gv100_table),
		.gpcs = 6,
		.tpcs_per_gpc = 7,
		.tpc_fuses = { 0x0, 0x40, 0x0, 0x0, 0x1, 0x0 },
		.ces = 5,
		.pce_slots = 9,
		.pce_map = 0x1ff,
		.pce_owners = { 2, 2, 3, 3, 4, 4, 4, NONE, 0 },
		.grce_lenders = { NONE, 3 },
		.home = NV_HOME_NONCOHERENT,
		.page_size = SIM_KIB(64),
	},
	{
		.name = "tu102", /* CMP 50HX */
		.family = &nv_turing,
		.boot_0 = 0x162000a1,
		.device_id = 0x1e09,
		.class = CLASS_3D,
		.bar0_size = SIM_MIB(16),
		.aperture_size = SIM_MIB(256),
		.has_flr = true,
		.vram_size = SIM_GIB(10),
		TABLE(tu102_table),
		.gpcs = 6,
		.tpcs_per_gpc = 6,
		.gpc_fuses = 0x8,
		.tpc_fuses = { 0x0, 0x20, 0x0, 0x3f, 0x4, 0x0 },
		.ces = 5,
		.pce_slots = 4,
		.pce_map = 0xf,
		/* The map for two NVLinks to a peer, in rm:ce/arch/turing/kernel_ce_tu102.c */
		.pce_owners = { 3, 4, 4, 2 },
		.grce_lenders = { 3, 2 },
		.page_size = SIM_MIB(2),
	},
	{
		.name = "ga100", /* A100 SXM4 80GB */
		.family = &nv_ga100,
		.boot_0 = 0x170000a1,
		.device_id = 0x20b2,
		.class = CLASS_3D,
		.bar0_size = SIM_MIB(16),
		.aperture_size = SIM_GIB(128),
		.msix_vectors = 6,
		.has_flr = true,
		.vram_size = SIM_GIB(80),
		DEVICES(ga100_devices),
		.gpcs = 8,
		.tpcs_per_gpc = 8,
		.gpc_fuses = 0x40,
		.tpc_fuses = { 0x0, 0x1, 0x0, 0x1, 0x0, 0x0, 0xff, 0x0 },
		.ces = 5,
		.pce_slots = 18,
		.pce_map = 0x3003f,
		.pce_owners = { 4, 4, 4, 4, NONE, NONE, [16] = 2, 3 },
		.grce_lenders = { 2, 3 },
		.home = NV_HOME_GSP,
		.page_size = SIM_KIB(4),
	},
	{
		.name = "gh100", /* H100 80GB HBM3 */
		.family = &nv_hopper,
		.boot_0 = 0x180000a1,
		.device_id = 0x2330,
		.class = CLASS_3D,
		.bars = NV_BARS_0_2_4,
		.bar0_size = SIM_MIB(16),
		.aperture_size = SIM_GIB(128),
		.msix_vectors = 9,
		.has_flr = true,
		.vram_size = SIM_GIB(80),
		DEVICES(gh100_devices),
		.gpcs = 8,
		.tpcs_per_gpc = 9,
		.tpc_fuses = { 0x0, 0x100, 0x1, 0x10, 0x2, 0x80, 0x8, 0x0 },
		.ces = 5,
		.pce_slots = 16,
		.pce_map = 0xf00f,
		.pce_owners = { 2, 2, 3, 3, [12] = 4, 4, 4, 4 },
		.grce_lenders = { 2, 3 },
		.home = NV_HOME_GSP,
		.page_size = SIM_KIB(4),
	},
	{
		.name = "ga106", /* GeForce RTX 3060 */
		.family = &nv_ga10x,
		.boot_0 = 0x176000a1,
		.device_id = 0x2504,
		.audio_id = 0x228e,
		.class = CLASS_VGA,
		.bar0_size = SIM_MIB(16),
		.aperture_size = SIM_MIB(256),
		.max_aperture_size = SIM_GIB(16),
		.has_flr = true,
		.vram_size = SIM_GIB(12),
		DEVICES(ga106_devices),
		.gpcs = 3,
		.tpcs_per_gpc = 5,
		.tpc_fuses = { 0x10, 0x0, 0x0 },
		.ces = 5,
		.pce_slots = 6,
		.pce_map = 0x30,
		.pce_owners = { NONE, NONE, NONE, NONE, 2, 3 },
		.grce_lenders = { 3, 2 },
		.page_size = SIM_MIB(512),
	},
	{
		.name = "ad102", /* GeForce RTX 4090 */
		.family = &nv_ada,
		.boot_0 = 0x192000a1,
		.device_id = 0x2684,
		.audio_id = 0x22ba,
		.class = CLASS_VGA,
		.bar0_size = SIM_MIB(16),
		.aperture_size = SIM_MIB(256),
		.max_aperture_size = SIM_GIB(32),
		.has_flr = true,
		.vram_size = SIM_GIB(24),
		DEVICES(ad102_devices),
		.gpcs = 12,
		.tpcs_per_gpc = 6,
		.gpc_fuses = 0x4,
		.tpc_fuses = { 0x1, 0x0, 0x3f, [9] = 0x20 },
		.ces = 5,
		.pce_slots = 6,
		.pce_map = 0x38,
		.pce_owners = { NONE, NONE, NONE, 4, 2, 3 },
		.grce_lenders = { 3, 2 },
		.home = NV_HOME_COHERENT,
		.page_size = SIM_KIB(4),
	},
	{
		.name = "gb202", /* GeForce RTX 5090 */
		.family = &nv_gb20x,
		.boot_0 = 0x1b2000a1,
		.device_id = 0x2b85,
		.audio_id = 0x22e8,
		.class = CLASS_VGA,
		.bar0_size = SIM_MIB(64),
		.aperture_size = SIM_MIB(256),
		.max_aperture_size = SIM_GIB(32),
		.msix_vectors = 9,
		.has_flr = true,
		.vram_size = SIM_GIB(32),
		DEVICES(gb202_devices),
		.gpcs = 12,
		.tpcs_per_gpc = 8,
		/* As on a real GB206, the bits past the last unit are set. */
		.gpc_fuses = 0xf020,
		.tpc_fuses = { 0x301, 0x300, 0x310, 0x300, 0x300, 0x3ff, 0x300, 0x300, 0x300, 0x300,
			       0x300, 0x380 },
		.ces = 6,
		.pce_slots = 4,
		.pce_map = 0xf,
		.pce_owners = { 4, 4, 5, 2 },
		.grce_lenders = { 4, 5, NONE, 2 },
		.page_size = SIM_KIB(64),
	},
};
