// SPDX-License-Identifier: MIT
/* The card's own boot firmware, as amdgpu_discovery.c sees it. */
#include "amd/gpu.h"

#define TABLE_FROM_TOP SIM_KIB(64)
#define MOVED_FROM_TOP SIM_MIB(3)
/* amdgpu waits for 2 s. Half of that allows for the guest's clock. */
#define LEAST_WAIT_NS 1000000000

struct boot {
	bool bad_checksum, moved;
	uint64_t takes_ns;	/* from the first poll; 0 is for ever */
	uint64_t first_poll_ns; /* 0 before it */
};

static struct boot *boot_of(const struct gpu *gpu)
{
	const struct unit *unit = gpu->units;

	while (unit->part != &boot_part || !unit->state)
		unit = unit->next;
	return unit->state;
}

static uint64_t table_address(const struct gpu *gpu)
{
	return gpu->card->pci.vram_size - (boot_of(gpu)->moved ? MOVED_FROM_TOP : TABLE_FROM_TOP);
}

void boot_finish(struct gpu *gpu)
{
	uint8_t *binary = gpu->card->vram + table_address(gpu);
	size_t size = ipd_write(&gpu->table, binary);

	if (boot_of(gpu)->bad_checksum)
		binary[size / 2] ^= 1;
	gpu->booting = false;
}

static uint32_t read_boot_status(struct unit *unit, unsigned int key)
{
	struct boot *boot = boot_of(unit->gpu);

	(void)key;
	if (!mode1_is_over(unit->gpu) || !gpu_reach(unit->gpu, STEP_DISCOVERY))
		return 0;
	if (!unit->gpu->booting)
		return 0x80000000;
	if (!boot->first_poll_ns)
		boot->first_poll_ns = sim_now_ns();
	if (!boot->takes_ns || sim_now_ns() - boot->first_poll_ns < boot->takes_ns)
		return 0;
	boot_finish(unit->gpu);
	return 0x80000000;
}

static uint32_t read_memory_size(struct unit *unit, unsigned int key)
{
	const struct boot *boot = boot_of(unit->gpu);

	(void)key;
	if (!mode1_is_over(unit->gpu))
		return UINT32_MAX;
	if (!gpu_reach(unit->gpu, STEP_DISCOVERY))
		return 0;
	if (!unit->gpu->booting)
		return unit->gpu->card->pci.vram_size / SIM_MIB(1);
	if (!boot->first_poll_ns || sim_now_ns() - boot->first_poll_ns < LEAST_WAIT_NS)
		sim_complain(unit->gpu->card,
			     "the VRAM size was read without waiting for the boot");
	return 0;
}

static uint32_t read_scratch(struct unit *unit, unsigned int key)
{
	uint64_t address = table_address(unit->gpu);
	const uint32_t words[] = { address, address >> 32, IPD_SPACE };

	return boot_of(unit->gpu)->moved ? words[key] : 0;
}

static const struct reg nbif_regs[] = {
	{ "DRIVER_SCRATCH_0", ALWAYS_AT(0, 0x94), read_scratch, NULL, 0, REG_OBSERVABLE },
	{ "DRIVER_SCRATCH_1", ALWAYS_AT(0, 0x95), read_scratch, NULL, 1, REG_OBSERVABLE },
	{ "DRIVER_SCRATCH_2", ALWAYS_AT(0, 0x96), read_scratch, NULL, 2, REG_OBSERVABLE },
	{ "RCC_CONFIG_MEMSIZE", ALWAYS_AT(2, 0xc3), read_memory_size, NULL, 0, REG_OBSERVABLE },
};

static const struct reg psp_regs[] = {
	{ "MP0_SMN_C2PMSG_33", ALWAYS_AT(0, 0x61), read_boot_status, NULL, 0, REG_OBSERVABLE },
};

static void create(struct gpu *gpu)
{
	struct unit *unit = gpu_add_unit(gpu, &boot_part, HWID_NBIF, 0, sizeof(struct boot));
	const char *booting = sim_option(gpu->card, "booting");
	struct boot *boot = unit->state;

	boot->bad_checksum = sim_option(gpu->card, "bad-checksum");
	boot->moved = sim_option(gpu->card, "moved-table");
	gpu->booting = booting;
	if (booting && *booting)
		boot->takes_ns = sim_option_number(gpu->card, "booting", 0) * 1000000;
	gpu_map(unit, nbif_regs, SIM_COUNT(nbif_regs), 0, 0);
	gpu_map(gpu_add_unit(gpu, &boot_part, HWID_MP0, 0, 0), psp_regs, SIM_COUNT(psp_regs), 0, 0);
	if (gpu_block(gpu, HWID_DF))
		map_settings(gpu_add_unit(gpu, &boot_part, HWID_DF, 0, 0), SETTINGS_DF, 0);
}

const struct part boot_part = {
	.name = "boot firmware",
	.create = create,
};
