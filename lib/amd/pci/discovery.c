// SPDX-License-Identifier: MIT
/* Which blocks the card has, and where: amdgpu_discovery.c, with the module's parser. */
#include <inttypes.h>
#include <stdlib.h>

#include "amd/pci/internal.h"
#include "core/bytes.h"

#include "amd/chips.h"

/* These have the same place on every chip with a table. Byte offsets. */
#define MM_INDEX		(4 * 0x0)
#define MM_DATA			(4 * 0x1)
#define MM_INDEX_HI		(4 * 0x6)
#define DRIVER_SCRATCH_0	(4 * 0x94) /* a moved table's offset, low then high, and size */
#define RCC_IOV_FUNC_IDENTIFIER (4 * 0xde5)
#define MP0_SMN_C2PMSG_33	(4 * 0x16061)

#define MM_INDEX_VRAM (1u << 31)
#define IOV_IS_VF     1u
#define BOOTED	      (1u << 31)

#define TABLE_BELOW_TOP 0x10000
#define TABLE_BYTES	0x2800
#define VRAM_BYTES_MIN	MIB(512)
#define BAR_BYTES_MIN	MIB(16)

/* soc15_hw_ip.h */
enum {
	HW_MP1 = 1,
	HW_MMHUB = 34,
	HW_OSSSYS = 40,
	HW_HDP = 41,
	HW_DF = 46
};

const char *amd_architecture_of(uint16_t device_id)
{
	const struct amd_board *board = amd_board_find(device_id);

	return board && !strncmp(board->name, "gfx", 3) ? board->name : NULL;
}

/* Like amdgpu, this goes on without the flag, and blames it only if the table is bad too. */
static int await_own_boot(struct pci_card *card, bool *has_booted)
{
	const struct bare_wait wait = { "MP0_SMN_C2PMSG_33", MP0_SMN_C2PMSG_33, BOOTED, BOOTED,
					.timeout_ns = 2 * NS_PER_S };
	int err = bare_wait(&card->bare, &wait, NULL);

	if (err == -EIO && amd_reset_by_bus(card))
		err = bare_wait(&card->bare, &wait, NULL);
	*has_booted = !err;
	return err == -ETIMEDOUT ? 0 : err;
}

static int measure_vram(struct pci_card *card)
{
	uint32_t mib = amd_read_memory_size(card);
	int err = amd_check_answers(card);

	if (err)
		return err;
	if (bare_read(&card->bare, RCC_IOV_FUNC_IDENTIFIER) & IOV_IS_VF)
		return error_set(-EOPNOTSUPP,
				 "it is a virtual function, which only its host boots");
	card->vram_bytes = MIB(mib);
	if (card->vram_bytes < VRAM_BYTES_MIN)
		return error_set(-EOPNOTSUPP,
				 "it has %u MiB of VRAM; rig boots only discrete cards", mib);
	return 0;
}

static int map_bars(struct pci_card *card)
{
	int err = bare_grow_vram_bar(&card->bare, card->vram_bytes);

	err = err ?: bare_map_bar(&card->bare, RIG_BAR_VRAM, &card->vram);
	err = err ?: bare_map_bar(&card->bare, RIG_BAR_DOORBELLS, &card->doorbells);
	if (!err && (card->vram.bytes < BAR_BYTES_MIN || card->doorbells.bytes < KIB(4)))
		return error_set(-EOPNOTSUPP,
				 "its VRAM BAR has only %" PRIu64
				 " KiB, and its doorbell BAR %" PRIu64,
				 card->vram.bytes >> 10, card->doorbells.bytes >> 10);
	return err;
}

/* amdgpu_device_vram_access() */
static int read_vram(struct pci_card *card, uint64_t offset, uint8_t *to, uint32_t bytes)
{
	struct bare_card *bare = &card->bare;
	int err;

	if (range_fits(offset, bytes, card->vram.bytes)) {
		for (uint32_t done = 0; done < bytes; done += 4)
			store_le32(to + done, shared_read32(card->vram.base + offset + done));
		return 0;
	}
	err = bare_lock(bare);
	if (err)
		return err;
	for (uint32_t done = 0; done < bytes; done += 4, offset += 4) {
		uint32_t low = offset & ~MM_INDEX_VRAM;

		bare_write(bare, MM_INDEX, MM_INDEX_VRAM | low);
		if (!done || !low)
			bare_write(bare, MM_INDEX_HI, offset >> 31);
		store_le32(to + done, bare_read(bare, MM_DATA));
	}
	bare_unlock(bare);
	return 0;
}

/* Some firmware puts the table elsewhere, and says where. */
static void find_moved_table(struct pci_card *card, uint64_t *offset, uint32_t *bytes)
{
	uint64_t low = bare_read(&card->bare, DRIVER_SCRATCH_0);
	uint64_t moved = low | (uint64_t)bare_read(&card->bare, DRIVER_SCRATCH_0 + 4) << 32;
	uint32_t size = bare_read(&card->bare, DRIVER_SCRATCH_0 + 8);

	size = MIN(size, AMD_DISCOVERY_MAX_BYTES) & ~3u;
	if (size && !(moved % 4) && range_fits(moved, size, card->vram_bytes)) {
		*offset = moved;
		*bytes = size;
	}
}

static int read_table(struct pci_card *card, uint8_t *bytes, struct amd_discovery *table)
{
	uint64_t offset = card->vram_bytes - TABLE_BELOW_TOP;
	uint32_t size = TABLE_BYTES;
	int err = read_vram(card, offset, bytes, 4);

	if (!err && load_le32(bytes) != AMD_DISCOVERY_SIGNATURE)
		find_moved_table(card, &offset, &size);
	err = err ?: read_vram(card, offset, bytes, size) ?: amd_check_answers(card);
	if (err)
		return err;
	if (load_le32(bytes) == ALL_ONES)
		return error_set(-EIO,
				 "VRAM reads all ones; the machine may not route the VRAM BAR");
	err = amd_discovery_parse(table, bytes, size, card->bare.info.device_id,
				  card->bare.info.revision);
	if (err)
		return error_set(err, "the discovery table at 0x%" PRIx64 " is refused: %s", offset,
				 table->fault);
	return 0;
}

/* Gives the block's version, or 0 if the table has no such instance. */
static uint32_t find_block(struct pci_card *card, const struct amd_discovery *table, uint16_t id,
			   uint32_t instance, struct block *block)
{
	struct amd_ip ip;

	*block = (struct block){ .card = card, .instance = instance };
	if (!amd_ip_find(table, id, instance, &ip))
		return 0;
	block->segments = MIN(ip.base_count, SEGMENTS_MAX);
	for (uint32_t i = 0; i < block->segments; i++)
		block->bases[i] = amd_ip_base(table, &ip, i);
	return amd_ip_version(&ip);
}

/* Fills @blocks with the instances that work, and gives the version of the first. */
static uint32_t find_working(struct pci_card *card, const struct amd_discovery *table, uint16_t id,
			     struct block *blocks, uint32_t room, uint32_t *count)
{
	uint32_t working = amd_ip_working(table, id), first = 0;

	for (uint32_t instance = 0; instance < room; instance++) {
		if (working >> instance & 1) {
			uint32_t version =
				find_block(card, table, id, instance, &blocks[(*count)++]);

			first = first ?: version;
		}
	}
	return first;
}

/* aqua_vanjaram_init_soc_config(): an I/O die is there if its copy engines are. */
static void find_io_dies(struct pci_card *card, const struct amd_discovery *table)
{
	uint32_t engines = amd_ip_working(table, AMD_HW_SDMA0);

	for (uint32_t die = 1; die < IO_DIES_MAX; die++) {
		uint32_t own = engines >> (die * SDMA_PER_IO_DIE) & 0xf;
		struct block *nbio = &card->nbio[card->io_dies];

		if (own != 0xf && own != 0x3 && own != 0xc)
			continue;
		find_block(card, table, HW_MMHUB, die, &card->memory_hubs[card->io_dies++]);
		if (!find_block(card, table, AMD_HW_NBIF, die, nbio))
			*nbio = card->nbio[0];
		nbio->instance = die;
	}
}

/* sdma_v6_0_get_reg_offset() */
static void find_sdma_in_gc(struct pci_card *card, const struct amd_discovery *table)
{
	card->sdma_engines = MIN(amd_sdma_count(table), 2u);
	for (uint32_t i = 0; i < card->sdma_engines; i++) {
		card->sdma[i] = card->gc[0];
		card->sdma[i].instance = i;
		card->sdma[i].bases[0] += i * 0x600;
		card->sdma[i].bases[1] += i * 0x20;
	}
}

static int find_blocks(struct pci_card *card, const struct amd_discovery *table)
{
	struct versions *versions = &card->versions;
	int err;

	versions->gc =
		find_working(card, table, AMD_HW_GC, card->gc, RIG_AMD_MAX_DIES, &card->dies);
	versions->sdma =
		find_working(card, table, AMD_HW_SDMA0, card->sdma, SDMA_MAX, &card->sdma_engines);
	versions->mmhub = find_block(card, table, HW_MMHUB, 0, card->memory_hubs);
	versions->psp = find_block(card, table, AMD_HW_MP0, 0, &card->psp);
	versions->smu = find_block(card, table, HW_MP1, 0, &card->smu);
	card->nbio_version = find_block(card, table, AMD_HW_NBIF, 0, card->nbio);
	card->io_dies = 1;
	find_block(card, table, HW_HDP, 0, &card->hdp);
	card->fabric_version = find_block(card, table, HW_DF, 0, &card->fabric);
	err = amd_chip_choose(versions, &card->chip);
	if (err)
		return err;
	if (!find_block(card, table, HW_OSSSYS, 0, &card->ih) || !versions->sdma ||
	    !card->nbio_version)
		return error_set(-EBADMSG,
				 "the discovery table lacks the IH, the SDMA or the NBIO");
	if (card->chip.nbio->has_dies)
		find_io_dies(card, table);
	else
		card->dies = 1;
	if (card->chip.sdma->is_in_gc)
		find_sdma_in_gc(card, table);
	return 0;
}

static struct rig_amd_version split(uint32_t version)
{
	return (struct rig_amd_version){ version >> 16, version >> 8 & 0xff, version & 0xff };
}

static int gather_facts(struct pci_card *card, const struct amd_discovery *table)
{
	const struct gc_gen *gen = card->chip.gc;
	struct amd_facts *facts = &card->base.facts;
	struct amd_gc_info info;

	if (amd_gc_info(table, &info))
		return error_set(-EBADMSG, "the discovery table does not describe the GC");
	if (!info.engines || info.engines > gen->mqd->engines || !info.arrays_per_engine ||
	    info.arrays_per_engine > gen->cus_per_fuse || !info.cus_per_array ||
	    info.cus_per_array > 16 * gen->cus_per_fuse)
		return error_set(-EBADMSG,
				 "%u engines of %u arrays of %u compute units cannot be right",
				 info.engines, info.arrays_per_engine, info.cus_per_array);
	facts->gpu = (struct rig_amd_gpu){
		.size = sizeof(facts->gpu),
		.gc = split(card->versions.gc),
		.sdma = split(card->versions.sdma),
		.dies = card->dies,
		.engines_per_die = info.engines,
		.cus_per_array = info.cus_per_array,
		.scratch_waves_per_cu = info.scratch_slots_per_cu,
		.xnack = gen->has_ecc ? RIG_AMD_MODE_OFF : RIG_AMD_MODE_UNSUPPORTED,
		.sramecc = gen->has_ecc ? RIG_AMD_MODE_ON : RIG_AMD_MODE_UNSUPPORTED,
	};
	facts->arrays_per_engine = info.arrays_per_engine;
	facts->simds_per_cu = gen->simds_per_cu;
	facts->waves_per_simd = info.waves_per_simd;
	facts->lds_bytes = KIB(info.lds_kib);
	facts->clock_hz = 100000000; /* the reference clock of all of these boards */
	facts->has_visible_memory = has_large_bar(card);
	return rig_amd_target_parse(amd_chip_find(card->versions.gc)->name, &facts->gpu.target) ?:
		       amd_engine_supports(facts->gpu.target);
}

int amd_discover(struct pci_card *card)
{
	const struct amd_board *board = amd_board_find(card->bare.info.device_id);
	struct amd_discovery table;
	bool has_booted = true;
	uint8_t *bytes;
	int err;

	if ((board && !board->has_table) || card->bare.registers.bytes <= MP0_SMN_C2PMSG_33)
		return error_set(-EOPNOTSUPP, "rig cannot boot a chip as old as this%s%s",
				 board ? " " : "", board ? board->name : "");
	err = bare_keep_link_awake(&card->bare) ?: await_own_boot(card, &has_booted);
	if (err)
		return err;
	bytes = calloc(1, AMD_DISCOVERY_MAX_BYTES);
	if (!bytes)
		return error_no_memory();
	err = measure_vram(card) ?: map_bars(card) ?: read_table(card, bytes, &table);
	if (err && !has_booted)
		err = error_prefix(
			-ETIMEDOUT,
			"after 2 s, MP0_SMN_C2PMSG_33 does not say that the card's own boot has ended");
	err = err ?: find_blocks(card, &table) ?: gather_facts(card, &table);
	free(bytes);
	return err;
}
