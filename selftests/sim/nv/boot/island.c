// SPDX-License-Identifier: MIT
/*
 * The registers around a boot: its progress and scratch words, the fuses, WPR2's bounds, the time.
 */
#include "boot.h"
#include "gsp/gsp.h"

#define GFW_COMPLETE	0xff
#define GFW_UNDER_WAY	0x01
#define UCODE_FUSES	16
#define NO_RANGE_START	0x1ffffe00
#define WORKSPACE_VALID NV_BIT(3)
#define EROT_VALID	NV_BIT(3)
#define EROT_REQUEST	NV_BIT(4)
#define EROT_ALLOW	NV_BIT(5)

static uint32_t read_progress(const struct nv_access *access)
{
	struct nv_boot *boot = access->gpu->boot;

	if (!boot->wpr2_end && !boot->needs_sb && nv_reach(access->gpu, NV_STAGE_GFW))
		boot->gfw = NV_STUCK;
	if (boot->vanished)
		return UINT32_MAX;
	return nv_is_busy(&boot->gfw) ? access->reg->value : GFW_COMPLETE;
}

/* The upper bound names the last 128 KiB of the range. */
static uint32_t read_wpr2(const struct nv_access *access)
{
	const struct nv_boot *boot = access->gpu->boot;

	if (!boot->wpr2_end)
		return access->index ? 0 : NO_RANGE_START;
	return (access->index ? boot->wpr2_end - NV_WPR_ALIGNMENT : boot->wpr2_start) >> 12 << 4;
}

static uint32_t read_time_low(const struct nv_access *access)
{
	(void)access;
	return sim_now_ns() & NV_MASK(31, 5);
}

static uint32_t read_time_high(const struct nv_access *access)
{
	(void)access;
	return NV_FIELD(sim_now_ns(), 60, 32);
}

static uint32_t read_config(const struct nv_access *access)
{
	return sim_config_read(access->gpu->card, access->index * 4, 4);
}

/* pub:turing/tu102/dev_{fb,bus,vm,timer}.h, pub:ampere/ga100/dev_fuse.h */
static struct nv_boot *map_common(struct nv_gpu *gpu)
{
	struct nv_boot *boot = nv_unit_alloc(gpu, sizeof(*boot));

	gpu->boot = boot;
	boot->gfw = NV_STARTED;
	nv_map(gpu, "NV_PFB_PRI_MMU_WPR2_ADDR", 0x1fa824, 2, .read = read_wpr2);
	nv_map(gpu, "NV_PBUS_SW_SCRATCH", 0x1400, SIM_COUNT(boot->scratch), .words = boot->scratch,
	       .writable = UINT32_MAX, .drivers_own = true);
	nv_map(gpu, "NV_FUSE_OPT_SECURE_GSP_DEBUG_DIS", 0x82074c, .value = 1);
	nv_map(gpu, "NV_FUSE_STATUS_OPT_DISPLAY", 0x820c04, .value = 0);
	nv_map(gpu, "NV_PTIMER_TIME_0", 0x9400, .read = read_time_low);
	nv_map(gpu, "NV_PTIMER_TIME_1", 0x9410, .read = read_time_high);
	nv_map(gpu, "NV_VIRTUAL_FUNCTION_TIME_0", 0xbb0080, .read = read_time_low);
	nv_map(gpu, "NV_VIRTUAL_FUNCTION_TIME_1", 0xbb0084, .read = read_time_high);
	nv_map(gpu, "NV_PCFG", nv_has(gpu, bootable)->config_mirror, 1024, .read = read_config);
	return boot;
}

static void map_flush_page(struct nv_gpu *gpu, uint32_t low, uint32_t low_bits, uint32_t high,
			   uint32_t high_bits)
{
	nv_map(gpu, "NV_PFB_FLUSH_SYSMEM_ADDR", low, .words = &gpu->boot->flush_page[0],
	       .writable = low_bits, .drivers_own = true);
	nv_map(gpu, "NV_PFB_FLUSH_SYSMEM_ADDR_HI", high, .words = &gpu->boot->flush_page[1],
	       .writable = high_bits, .drivers_own = true);
}

/* Each revision burns one more bit. Ids count from 1. */
static void map_ucode_fuses(struct nv_gpu *gpu)
{
	uint32_t *gsp = nv_unit_alloc(gpu, sizeof(*gsp) * 2 * UCODE_FUSES),
		 *sec2 = gsp + UCODE_FUSES;

	gsp[NV_FWSEC_ID - 1] = NV_BIT(nv_fwsec_version(gpu->bench)) - 1;
	for (unsigned int i = 0; i < UCODE_FUSES; i++)
		sec2[i] = NV_BIT(nv_sec2_version(gpu->bench, i + 1)) - 1;
	nv_map(gpu, "NV_FUSE_OPT_FPF_SEC2_UCODE_VERSION", 0x824140, UCODE_FUSES, .words = sec2);
	nv_map(gpu, "NV_FUSE_OPT_FPF_GSP_UCODE_VERSION", 0x8241c0, UCODE_FUSES, .words = gsp);
}

/* pub:ampere/ga102/dev_gc6_island.h, pub:ampere/ga100/dev_fb.h, pub:disp/v04_00/dev_disp.h */
static void map_island(struct nv_gpu *gpu, uint32_t workspace)
{
	struct nv_boot *boot = map_common(gpu);

	nv_map(gpu, "NV_PGC6_AON_SECURE_SCRATCH_GROUP_05_PRIV_LEVEL_MASK", 0x118128, .value = 0x8f);
	nv_map(gpu, "NV_PGC6_AON_SECURE_SCRATCH_GROUP_05", 0x118234, .value = GFW_UNDER_WAY,
	       .read = read_progress);
	nv_map(gpu, "NV_PGC6_BSI_SECURE_SCRATCH_14", 0x1180f8, .words = &boot->handoff);
	nv_map(gpu, "NV_PDISP_VGA_WORKSPACE_BASE", 0x625f04, .value = workspace);
	nv_map(gpu, "NV_PFB_PRI_MMU_LOCK_CFG_PRIV_LEVEL_MASK", 0x1fa7c8, .value = 0x8f);
	nv_map(gpu, "NV_PFB_PRI_MMU_LOCK_ADDR_LO", 0x1fa82c, .value = NO_RANGE_START);
	nv_map(gpu, "NV_PFB_PRI_MMU_LOCK_ADDR_HI", 0x1fa830, .value = 0);
	map_flush_page(gpu, 0x100c10, UINT32_MAX, 0x100c40, 0x7f);
	map_ucode_fuses(gpu);
}

/* Of the two, only this one's VBIOS says where its workspace is. */
void nv_island_ga102(struct nv_gpu *gpu)
{
	map_island(gpu, (gpu->chip->vram_size - NV_VGA_WORKSPACE) >> 16 << 8 | WORKSPACE_VALID);
}

static uint32_t read_grant(const struct nv_access *access)
{
	struct nv_boot *boot = access->gpu->boot;

	if ((boot->scratch[0] & EROT_REQUEST) && !nv_is_busy(&boot->erot))
		boot->scratch[0] |= EROT_ALLOW;
	return boot->scratch[0] | EROT_VALID;
}

static void write_grant(const struct nv_access *access)
{
	struct nv_boot *boot = access->gpu->boot;

	boot->scratch[0] = access->value & EROT_REQUEST;
	boot->erot = NV_STARTED;
}

bool nv_rom_is_granted(const struct nv_gpu *gpu)
{
	return !gpu->bench->has_erot || (gpu->boot->scratch[0] & EROT_ALLOW);
}

/* pub:ada/ad102/dev_gc6_island.h and dev_bus_addendum.h. The grant hides the first scratch word. */
void nv_island_ad102(struct nv_gpu *gpu)
{
	if (gpu->bench->has_erot)
		nv_map(gpu, "NV_PBUS_SW_GLOBAL_EROT_GRANT", 0x1400, .read = read_grant,
		       .write = write_grant, .writable = UINT32_MAX, .drivers_own = true);
	map_island(gpu, 0);
	nv_map(gpu, "NV_PGC6_BSI_SECURE_SCRATCH_15", 0x1180fc, .words = &gpu->boot->scrubbed);
}

/* pub:blackwell/gb202/dev_therm.h, pub:blackwell/gb10b/dev_fbhub.h */
void nv_island_gb202(struct nv_gpu *gpu)
{
	map_common(gpu);
	nv_map(gpu, "NV_THERM_I2CS_SCRATCH", 0xad00bc, .read = read_progress);
	map_flush_page(gpu, 0x8a1d58, NV_MASK(31, 8), 0x8a1d5c, NV_MASK(19, 0));
}

void nv_flush_to_system(struct nv_gpu *gpu)
{
	const uint32_t *page = gpu->boot->flush_page;
	const unsigned int shift = gpu->fsp ? 0 : 8;
	const uint64_t address = ((uint64_t)page[1] << 32 | page[0]) << shift;

	if (address)
		nv_read32(gpu, nv_system(address), 0);
	else
		nv_shortcut(gpu, "no page of system memory has been set aside for flushes");
}

bool nv_boot_begin(struct nv_gpu *gpu, const char *what)
{
	if (gpu->boot->gfw != NV_SEEN_DONE)
		return nv_refuse(gpu, "%s came before the card's own boot was seen to end", what);
	if (gpu->boot->wpr2_end)
		return nv_refuse(gpu, "%s came while WPR2 was still up", what);
	gpu->bench->unfit = NULL;
	return true;
}

void nv_boot_run(struct nv_gpu *gpu)
{
	if (gpu->boot->vanished)
		return;
	if (gpu->fsp) {
		nv_fsp_run(gpu->fsp);
	} else {
		nv_falcon_run(gpu->sec2);
		nv_core_run(gpu->sec2);
		nv_core_run(gpu->gsp_falcon);
	}
	nv_gsp_run(gpu->gsp);
}
