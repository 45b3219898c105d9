// SPDX-License-Identifier: MIT
/*
 * One XCC of the graphics and compute block: its selectors, fuses and shader apertures. Registers
 * are from gc_{9_4_3,11_0_0,12_0_0}_{offset,sh_mask}.h, and the slots from gfx_v*.c and mes_v*.c.
 */
#include "amd/xcc.h"

#define BROADCAST_ARRAYS    0x20000000u
#define BROADCAST_INSTANCES 0x40000000u
#define BROADCAST_ENGINES   0x80000000u
#define BROADCAST	    (BROADCAST_ARRAYS | BROADCAST_INSTANCES | BROADCAST_ENGINES)

static const struct {
	uint8_t pipes, queues;
} slots[GFX_LEVELS][MICRO_ENGINES] = {
	[GFX9] = { [1] = { 4, 8 }, [2] = { 4, 8 } },
	[GFX11] = { [0] = { 1, 2 }, [1] = { 4, 4 }, [MES] = { 2, 1 } },
	[GFX12] = { [0] = { 1, 8 }, [1] = { 2, 4 }, [MES] = { 2, 1 } },
};

bool xcc_has_slot(const struct gpu *gpu, struct slot slot)
{
	return slot.pipe < slots[gpu->chip->level][slot.me].pipes &&
	       slot.queue < slots[gpu->chip->level][slot.me].queues;
}

bool next_slot(struct slot *slot)
{
	slot->queue = (slot->queue + 1) % QUEUES;
	if (!slot->queue)
		slot->pipe = (slot->pipe + 1) % PIPES;
	return slot->queue || slot->pipe || ++slot->me < MICRO_ENGINES;
}

struct slot xcc_selected_slot(const struct unit *unit)
{
	uint32_t selector = xcc_state(unit)->words[GFX_CNTL];

	return (struct slot){ .me = selector >> 2 & 3,
			      .pipe = selector & 3,
			      .queue = selector >> 8 & 7 };
}

/* Before gfx11 it is always on. */
bool gc_is_powered(const struct unit *unit)
{
	const struct gpu *gpu = unit->gpu;

	return gpu->chip->level == GFX9 || (gpu->stage >= STAGE_READY && !smu_allows_gfxoff(gpu));
}

bool xcc_is_live(const struct gpu *gpu, unsigned int instance)
{
	return gpu->xccs[instance] && !gpu_is_harvested(gpu, HWID_GC, instance);
}

/* CP_HYP_XCP_CTL has the partition's size over the XCC's place in it. */
void xccs_join(struct gpu *gpu)
{
	unsigned int count = 0, place = 0;

	for (unsigned int i = 0; i < MAX_XCCS; i++)
		count += xcc_is_live(gpu, i);
	for (unsigned int i = 0; i < MAX_XCCS; i++) {
		if (xcc_is_live(gpu, i))
			xcc_write_word(gpu->xccs[i], XCP_CTL, count << 3 | place++);
	}
}

uint16_t xcc_working_units(const struct unit *unit, unsigned int array)
{
	const struct xcc *xcc = unit->state;
	unsigned int off = xcc->units_off[BY_FACTORY][array] | xcc->units_off[BY_DRIVER][array];
	unsigned int per_bit = unit->gpu->chip->level == GFX9 ? 1 : 2;
	uint16_t working = 0;

	if ((xcc->arrays_off[BY_FACTORY] | xcc->arrays_off[BY_DRIVER]) >> array & 1)
		return 0;
	for (unsigned int cu = 0; cu < unit->gpu->table.shaders.cus_per_array; cu++)
		working |= !(off >> cu / per_bit & 1) << cu;
	return working;
}

uint32_t xcc_read_word(struct unit *unit, unsigned int key)
{
	return xcc_state(unit)->words[key];
}

void xcc_write_word(struct unit *unit, unsigned int key, uint32_t value)
{
	xcc_state(unit)->words[key] = value;
}

/* These two are banked by VMID. */
static uint32_t *aperture_word(struct unit *unit, bool is_bases)
{
	struct xcc_state *xcc = xcc_state(unit);

	return &(is_bases ? xcc->sh_mem_bases :
			    xcc->sh_mem_configs)[xcc->words[GFX_CNTL] >> 4 & 0xf];
}

static uint32_t read_aperture(struct unit *unit, unsigned int is_bases)
{
	return *aperture_word(unit, is_bases);
}

static void write_aperture(struct unit *unit, unsigned int is_bases, uint32_t value)
{
	*aperture_word(unit, is_bases) = value;
}

static uint32_t read_arrays_off(struct unit *unit, unsigned int owner)
{
	return ((struct xcc *)unit->state)->arrays_off[owner] << 8;
}

static uint32_t read_units_off(struct unit *unit, unsigned int owner)
{
	const struct ipd_shaders *shaders = &unit->gpu->table.shaders;
	const struct xcc *xcc = unit->state;
	uint32_t index = xcc->state.words[GFX_INDEX];
	unsigned int engine = index >> 16 & 0xff, side = index >> 8 & 0xff;
	unsigned int array = engine * shaders->arrays_per_engine + side;

	if (!(index & (BROADCAST_ARRAYS | BROADCAST_ENGINES)) && engine < shaders->engines &&
	    side < shaders->arrays_per_engine &&
	    !((xcc->arrays_off[BY_FACTORY] | xcc->arrays_off[BY_DRIVER]) >> array & 1))
		return (uint32_t)xcc->units_off[owner][array] << 16;
	sim_complain(unit->gpu->card, "GRBM_GFX_INDEX %#x selects no working array of GC %u", index,
		     unit->instance);
	return UINT32_MAX;
}

/* None is observable: amdgpu powers an idle GC off, and moves the selectors, when it likes. */
static const struct reg regs[] = {
	REG(GRBM_GFX_CNTL, AT(0, 0x0022), AT(1, 0x0900), AT(1, 0x0900), xcc_read_word,
	    xcc_write_word, GFX_CNTL, 0),
	REG(GRBM_GFX_INDEX, AT(1, 0x2200), AT(1, 0x2200), AT(1, 0x2200), xcc_read_word,
	    xcc_write_word, GFX_INDEX, 0),
	REG(CP_HYP_XCP_CTL, AT(1, 0x5828), NOWHERE, NOWHERE, xcc_read_word, xcc_write_word, XCP_CTL,
	    0),
	REG(SH_MEM_CONFIG, AT(0, 0x030d), AT(1, 0x09e4), AT(1, 0x09e4), read_aperture,
	    write_aperture, false, 0),
	REG(SH_MEM_BASES, AT(0, 0x030a), AT(1, 0x09e3), AT(1, 0x09e3), read_aperture,
	    write_aperture, true, 0),
	REG(CC_GC_SA_UNIT_DISABLE, NOWHERE, AT(0, 0x0fe9), AT(0, 0x0fe9), read_arrays_off, NULL,
	    BY_FACTORY, 0),
	REG(GC_USER_SA_UNIT_DISABLE, NOWHERE, AT(1, 0x5b92), AT(1, 0x5b92), read_arrays_off, NULL,
	    BY_DRIVER, 0),
	REG(CC_GC_SHADER_ARRAY_CONFIG, AT(0, 0x026f), AT(0, 0x100f), AT(0, 0x100f), read_units_off,
	    NULL, BY_FACTORY, 0),
	REG(GC_USER_SHADER_ARRAY_CONFIG, AT(0, 0x0270), AT(1, 0x5b90), AT(1, 0x5b90),
	    read_units_off, NULL, BY_DRIVER, 0),
};

static void burn_fuses(struct unit *unit)
{
	const struct ipd_shaders *shaders = &unit->gpu->table.shaders;
	unsigned int arrays = shaders->engines * shaders->arrays_per_engine;
	struct sim_card *card = unit->gpu->card;
	struct xcc *xcc = unit->state;

	for (unsigned int i = 0; i < unit->gpu->chip->fused_cus_per_xcc; i++)
		xcc->units_off[BY_FACTORY][(unit->instance + i) % arrays] =
			1 << (unit->instance + i) % shaders->cus_per_array;
	xcc->units_off[BY_FACTORY][arrays - 1] |= sim_option_number(card, "fuse-units", 0);
	xcc->units_off[BY_DRIVER][arrays - 1] = sim_option_number(card, "disable-units", 0);
	if (unit->gpu->chip->level != GFX9) {
		xcc->arrays_off[BY_FACTORY] = sim_option_number(card, "fuse-arrays", 0);
		xcc->arrays_off[BY_DRIVER] = sim_option_number(card, "disable-arrays", 0);
	}
}

static void create(struct gpu *gpu)
{
	for (unsigned int i = 0; i < gpu_block(gpu, HWID_GC)->instances; i++) {
		struct unit *unit = gpu_add_unit(gpu, &gc_part, HWID_GC, i, sizeof(struct xcc));

		gpu->xccs[i] = unit;
		burn_fuses(unit);
		gpu_map(unit, regs, SIM_COUNT(regs), 0, 0);
		rlc_map(unit);
		mec_map(unit);
		hqd_map(unit);
		map_settings(unit, SETTINGS_GC, 0);
	}
}

static void enter_stage(struct unit *unit)
{
	struct slot slot = { 0 };

	do
		hqd_stop(unit, slot);
	while (next_slot(&slot));
	*xcc_state(unit) = (struct xcc_state){
		.words[GFX_INDEX] = BROADCAST,
		.words[RLC_CNTL] = unit->gpu->stage >= STAGE_READY,
	};
	mec_enter_stage(unit);
	hqd_enter_stage(unit);
}

static void check_at_rest(struct unit *unit)
{
	const uint32_t *words = xcc_state(unit)->words;

	if (words[GFX_CNTL] || words[GFX_INDEX] != BROADCAST)
		gpu_shortcut(unit->gpu,
			     "GC %u was left with GRBM_GFX_CNTL %#x and GRBM_GFX_INDEX %#x",
			     unit->instance, words[GFX_CNTL], words[GFX_INDEX]);
}

static const char *unfit(struct unit *unit)
{
	const struct xcc_state *xcc = xcc_state(unit);
	struct slot slot = { 0 };

	if (!xcc_is_live(unit->gpu, unit->instance))
		return NULL;
	do {
		if (xcc_has_slot(unit->gpu, slot) && xcc_hqd(unit, slot)->words[HQD_ACTIVE])
			return "a queue is active";
	} while (next_slot(&slot));
	if (xcc->words[SOFT_RESET])
		return "a block is held in reset";
	return xcc->in_safe_mode ? "the RLC is in safe mode" : NULL;
}

/* A selector that a dead card did not let its driver put back is no fault of that driver's. */
static void abandon(struct unit *unit)
{
	xcc_write_word(unit, GFX_CNTL, 0);
	xcc_write_word(unit, GFX_INDEX, BROADCAST);
}

const struct part gc_part = {
	.name = "GC",
	.create = create,
	.enter_stage = enter_stage,
	.is_powered = gc_is_powered,
	.check_at_rest = check_at_rest,
	.unfit = unfit,
	.abandon = abandon,
	.in_gc = true,
};
