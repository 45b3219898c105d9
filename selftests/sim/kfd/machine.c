// SPDX-License-Identifier: MIT
/* The cards and the options. selftests/docs/amd-stand-in.md says which figures are recorded. */
#include <pthread.h>
#include <stdio.h>

#include "kfd/kfd.h"

#define MIB(n) ((uint64_t)(n) << 20)
#define GIB(n) ((uint64_t)(n) << 30)

#define PCI(id, class, rev, vram, doorbells, registers) \
	{ 0x1002, id, 0x1002, id, class, rev, { vram, 0, doorbells, 0, 0, registers }, "amdgpu" }

static const struct kfd_model models[] = {
	{
		.name = "gfx1100",
		.pci = PCI(0x744c, 0x030000, 0xc8, GIB(32), MIB(2), MIB(1)),
		.vram_bytes = MIB(24560),
		.memory_width = 384,
		.memory_mhz = 1249,
		.engine_mhz = 2371,
		.l2_kib = 6144,
		.vgpr_bytes_per_cu = 0x60000,
		.sdma_engines = 2,
		.sdma_queues_per_engine = 6,
		.cp_queues = 8,
		.firmware = 2350,
		.sdma_firmware = 24,
		.capability = 671588992,
		.debug_properties = 1495,
		.family = 145,
		.external_revision = 0x01,
		.gc = { 11, 0, 0 },
		.sdma = { 6, 0, 0 },
		.nbio = { 4, 3, 0 },
	},
	{
		.name = "gfx1201",
		.pci = PCI(0x7550, 0x030000, 0xc0, GIB(16), MIB(2), MIB(1) / 2),
		.vram_bytes = 17095983104,
		.memory_width = 256,
		.memory_mhz = 1258,
		.engine_mhz = 2400,
		.l2_kib = 8192,
		.vgpr_bytes_per_cu = 0x60000,
		.sdma_engines = 2,
		.sdma_queues_per_engine = 6,
		.cp_queues = 4,
		.firmware = 3250,
		.sdma_firmware = 36502,
		.capability = 1745068672,
		.debug_properties = 1495,
		.family = 152,
		.external_revision = 0x51,
		.gc = { 12, 0, 1 },
		.sdma = { 7, 0, 1 },
		.nbio = { 6, 3, 1 },
	},
	{
		.name = "gfx942",
		.pci = PCI(0x74a1, 0x120000, 0, GIB(256), MIB(8), MIB(2)),
		.vram_bytes = 206141652992,
		.memory_width = 8192,
		.memory_mhz = 1300,
		.engine_mhz = 2100,
		.l2_kib = 4096,
		.vgpr_bytes_per_cu = 0x80000,
		.sdma_engines = 16,
		.sdma_queues_per_engine = 8,
		.cp_queues = 24,
		.firmware = 192,
		.sdma_firmware = 25,
		.capability = 2893521536,
		.debug_properties = 1511,
		.family = 141,
		.external_revision = 0x47,
		.gc = { 9, 4, 3 },
		.sdma = { 4, 4, 2 },
		.nbio = { 7, 9, 0 },
	},
	{
		.name = "gfx950",
		.pci = PCI(0x75a0, 0x120000, 0, GIB(512), MIB(8), MIB(2)),
		.vram_bytes = 309220868096,
		.memory_width = 8192,
		.memory_mhz = 1900,
		.engine_mhz = 2200,
		.l2_kib = 4096,
		.vgpr_bytes_per_cu = 0x80000,
		.sdma_engines = 16,
		.sdma_queues_per_engine = 8,
		.cp_queues = 24,
		.firmware = 36,
		.sdma_firmware = 12,
		.capability = 2889327232,
		.debug_properties = 1494,
		.family = 141,
		.external_revision = 0x50,
		.gc = { 9, 5, 0 },
		.sdma = { 4, 4, 4 },
		.nbio = { 7, 9, 1 },
	},
};

static struct kfd_machine machine;

/* scripts/sim has checked the options, and put commas around each. */
static const char *option(const char *name)
{
	const char *found = strstr(preload_text("RIG_SIM_KFD") ?: "", name);

	return found ? found + strlen(name) : NULL;
}

static unsigned long number(const char *name, unsigned long otherwise)
{
	return option(name) ? strtoul(option(name), NULL, 10) : otherwise;
}

/* kfd_queue_ctx_save_restore_size() of amdkfd/kfd_queue.c */
static void size_save_area(struct kfd_node *node)
{
	enum {
		SGPR_BYTES = 0x4000,
		HWREG_BYTES = 0x1000,
		HEADER_BYTES = 40,
		DEBUG_BYTES = 32
	};
	const struct amdcp_chip *chip = node->chip;
	bool gfx9 = chip->level == AMDCP_GFX9;
	uint32_t cus = node->cus / (node->dies ?: 1), waves = cus * (gfx9 ? 40 : 32);
	uint32_t per_cu =
		node->model->vgpr_bytes_per_cu + SGPR_BYTES + chip->lds_bytes + HWREG_BYTES;

	if (gfx9 && waves > chip->engines * 512)
		waves = chip->engines * 512;
	node->control_stack_bytes = KFD_ALIGN(HEADER_BYTES + waves * (gfx9 ? 8 : 12) + 8, KFD_PAGE);
	node->save_bytes = node->control_stack_bytes + KFD_ALIGN(cus * per_cu, KFD_PAGE);
	node->debug_bytes = KFD_ALIGN(waves * DEBUG_BYTES, 64);
}

static void add_node(const struct preload_card *card, const struct kfd_model *model,
		     unsigned int partition, unsigned int partitions)
{
	const struct amdcp_chip *chip = amdcp_find_chip(model->name);
	struct kfd_node *node = &machine.nodes[machine.node_count];

	*node = (struct kfd_node){
		.card = card,
		.model = model,
		.chip = chip,
		.index = machine.node_count,
		.partition = partition,
		.dies = chip->dies / partitions,
		.first_die = partition * chip->dies / partitions,
		/* The kernel's is a 16-bit hash, which says nothing of the order. */
		.gpu_id = (machine.node_count + 1) * 40503 % 65536,
		.vram_bytes = (preload_number("RIG_SIM_MEMORY") ?: model->vram_bytes) / partitions,
		.xgmi_engines = model->sdma_engines / partitions - 2,
		.unreadable = option(preload_path(",unreadable=%u,", machine.node_count + 1)),
	};
	for (unsigned int die = node->first_die; die < node->first_die + node->dies; die++)
		for (unsigned int i = 0; i < chip->engines * chip->arrays; i++)
			node->cus += __builtin_popcount(
				chip->cu_masks[die][i / chip->arrays][i % chip->arrays]);
	size_save_area(node);
	machine.node_count++;
}

static void add_card(const struct preload_card *card, const struct kfd_model *model)
{
	unsigned int partitions =
		amdcp_find_chip(model->name)->dies > 1 ? number(",partitions=", 1) : 1;

	if (machine.node_count + partitions > KFD_MAX_NODES) {
		kfd_complain("more than %d GPUs are not simulated", KFD_MAX_NODES);
		return;
	}
	for (unsigned int partition = 0; partition < partitions; partition++)
		add_node(card, model, partition, partitions);
}

static void describe(void)
{
	const struct preload_card *cards;
	size_t count = preload_cards(&cards);

	machine.version = number(",version=1.", KFD_NEWEST);
	machine.small_bar = option(",small-bar");
	machine.interrupted = option(",interrupted");
	machine.no_permission = option(",no-permission");
	machine.absent = option(",absent");
	machine.forgives_shortcuts = option(",shortcuts");
	for (size_t i = 0; i < count; i++)
		for (size_t m = 0; m < KFD_COUNT(models); m++)
			if (!strcmp(cards[i].model, models[m].name))
				add_card(&cards[i], &models[m]);
}

const struct kfd_machine *kfd_machine(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, describe);
	return &machine;
}

bool kfd_share_a_hive(const struct kfd_node *a, const struct kfd_node *b)
{
	return a->card == b->card ||
	       (a->model == b->model && a->chip->dies > 1 && !preload_number("RIG_SIM_NO_PEERS"));
}

bool kfd_reaches(const struct kfd_node *node, const struct kfd_node *owner)
{
	return kfd_share_a_hive(node, owner) ||
	       (!machine.small_bar && !preload_number("RIG_SIM_NO_PEERS"));
}
