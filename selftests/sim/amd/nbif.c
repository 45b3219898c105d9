// SPDX-License-Identifier: MIT
/*
 * The bus interface's index and data pairs, which reach VRAM and registers past the BARs. They are
 * the same in nbio_7_9_0_offset.h, nbio_4_3_0_offset.h and nbif_6_3_1_offset.h.
 */
#include "amd/gpu.h"

#include <inttypes.h>
#include <string.h>

#define MM_APERTURE 0x80000000u
#define NPS1	    0x10

enum word {
	MM_INDEX,
	MM_INDEX_HI,
	PCIE_INDEX,
	PCIE_INDEX2,
	PCIE_INDEX2_HI,
	RSMU_INDEX,
	FUNCTION_ID,
	COMPUTE_PARTITIONS,
	MEMORY_PARTITIONS,
	REVISION_STRAP,
	WORDS,
};

struct nbif {
	uint32_t words[WORDS];
	bool forwarding;
	uint64_t *vram_accesses, *register_accesses;
};

static uint32_t read_word(struct unit *unit, unsigned int key)
{
	return ((struct nbif *)unit->state)->words[key];
}

static void write_word(struct unit *unit, unsigned int key, uint32_t value)
{
	((struct nbif *)unit->state)->words[key] = value;
}

/* NULL, with a complaint, unless the index names a word of VRAM. */
static uint8_t *indexed_vram(struct unit *unit)
{
	struct sim_card *card = unit->gpu->card;
	uint32_t index = read_word(unit, MM_INDEX);
	uint64_t address = (uint64_t)read_word(unit, MM_INDEX_HI) << 31 | (index & ~MM_APERTURE);

	++*((struct nbif *)unit->state)->vram_accesses;
	if ((index & MM_APERTURE) && address % 4 == 0 && address < card->pci.vram_size)
		return card->vram + address;
	sim_complain(card, "MM_INDEX %#x and MM_INDEX_HI %#x name no word of VRAM", index,
		     read_word(unit, MM_INDEX_HI));
	return NULL;
}

static uint32_t read_vram(struct unit *unit, unsigned int key)
{
	uint8_t *at = indexed_vram(unit);
	uint32_t value = UINT32_MAX;

	(void)key;
	if (at)
		memcpy(&value, at, sizeof(value));
	return value;
}

static void write_vram(struct unit *unit, unsigned int key, uint32_t value)
{
	uint8_t *at = indexed_vram(unit);

	(void)key;
	if (at)
		memcpy(at, &value, sizeof(value));
}

/* Reads into @value, or writes it. @index is the word that holds the register's byte address. */
static void forward(struct unit *unit, enum word index, uint32_t *value, bool write)
{
	struct nbif *nbif = unit->state;
	uint64_t address = nbif->words[index];

	if (index == PCIE_INDEX2)
		address |= (uint64_t)nbif->words[PCIE_INDEX2_HI] << 32;
	++*nbif->register_accesses;
	if (address % 4 || nbif->forwarding) {
		sim_complain(unit->gpu->card, "the index %#" PRIx64 " is unaligned or circular",
			     address);
		return;
	}
	nbif->forwarding = true;
	if (write)
		gpu_write(unit->gpu, address / 4, *value);
	else
		*value = gpu_read(unit->gpu, address / 4);
	nbif->forwarding = false;
}

static uint32_t read_indexed(struct unit *unit, unsigned int key)
{
	uint32_t value = UINT32_MAX;

	forward(unit, key, &value, false);
	return value;
}

static void write_indexed(struct unit *unit, unsigned int key, uint32_t value)
{
	forward(unit, key, &value, true);
}

static const struct reg regs[] = {
	{ "MM_INDEX", ALWAYS_AT(0, 0x00), read_word, write_word, MM_INDEX, REG_WINDOW },
	{ "MM_DATA", ALWAYS_AT(0, 0x01), read_vram, write_vram, 0, REG_WINDOW },
	{ "MM_INDEX_HI", ALWAYS_AT(0, 0x06), read_word, write_word, MM_INDEX_HI, REG_WINDOW },
	{ "PCIE_INDEX", ALWAYS_AT(0, 0x0c), read_word, write_word, PCIE_INDEX, REG_WINDOW },
	{ "PCIE_DATA", ALWAYS_AT(0, 0x0d), read_indexed, write_indexed, PCIE_INDEX, REG_WINDOW },
	{ "PCIE_INDEX2", ALWAYS_AT(0, 0x0e), read_word, write_word, PCIE_INDEX2, REG_WINDOW },
	{ "PCIE_DATA2", ALWAYS_AT(0, 0x0f), read_indexed, write_indexed, PCIE_INDEX2, REG_WINDOW },
	{ "PCIE_INDEX2_HI", ALWAYS_AT(0, 0x11), read_word, write_word, PCIE_INDEX2_HI, REG_WINDOW },
	{ "RSMU_INDEX", ALWAYS_AT(1, 0x00), read_word, write_word, RSMU_INDEX, REG_WINDOW },
	{ "RSMU_DATA", ALWAYS_AT(1, 0x01), read_indexed, write_indexed, RSMU_INDEX, REG_WINDOW },
	{ "RCC_IOV_FUNC_IDENTIFIER", ALWAYS_AT(2, 0xc5), read_word, NULL, FUNCTION_ID,
	  REG_OBSERVABLE },
	REG(PARTITION_COMPUTE_STATUS, AT(2, 0x0163), NOWHERE, NOWHERE, read_word, NULL,
	    COMPUTE_PARTITIONS, REG_OBSERVABLE),
	REG(PARTITION_MEM_STATUS, AT(2, 0x0164), NOWHERE, NOWHERE, read_word, NULL,
	    MEMORY_PARTITIONS, REG_OBSERVABLE),
	REG(RCC_DEV0_EPF0_STRAP0, AT(2, 0x0016), AT(2, 0x0016), AT(2, 0x001c), read_word, NULL,
	    REVISION_STRAP, REG_OBSERVABLE),
};

static void create(struct gpu *gpu)
{
	struct unit *unit = gpu_add_unit(gpu, &nbif_part, HWID_NBIF, 0, sizeof(struct nbif));
	struct nbif *nbif = unit->state;

	nbif->vram_accesses = sim_counter(gpu->card, "indexed_vram");
	nbif->register_accesses = sim_counter(gpu->card, "indexed_registers");
	write_word(unit, FUNCTION_ID, sim_option(gpu->card, "virtual-function") != NULL);
	/* COMPUTE_PARTITIONS is 0, which is SPX. */
	write_word(unit, MEMORY_PARTITIONS, NPS1);
	write_word(unit, REVISION_STRAP, gpu->card->pci.device);
	gpu_map(unit, regs, SIM_COUNT(regs), 0, 0);
	map_settings(unit, SETTINGS_NBIF, 0);
}

/* The upper half of the VRAM index holds whatever its last user left. */
static void enter_stage(struct unit *unit)
{
	write_word(unit, MM_INDEX_HI, 1);
	write_word(unit, PCIE_INDEX2_HI, 0);
}

static void check_at_rest(struct unit *unit)
{
	if (read_word(unit, PCIE_INDEX2_HI))
		sim_complain(unit->gpu->card, "PCIE_INDEX2_HI was not put back to 0");
}

const struct part nbif_part = {
	.name = "NBIF",
	.create = create,
	.enter_stage = enter_stage,
	.check_at_rest = check_at_rest,
};
