// SPDX-License-Identifier: MIT
/* The interrupt tree, from Turing on: pub:turing/tu102/dev_vm.h, pub:hopper/gh100/dev_vm.h */
#include <linux/pci_regs.h>

#include "gpu.h"

#define MAX_LEAVES	16
#define LEAVES_PER_TREE 2

struct nv_tree {
	unsigned int leaves;
	uint32_t pending[MAX_LEAVES];
	uint32_t enabled[MAX_LEAVES];
	uint32_t top_enabled;
	uint32_t signalled; /* the subtrees whose rise has been sent */
	bool needs_rearm, spent;
};

static uint32_t pending_subtrees(const struct nv_tree *tree, bool enabled_only)
{
	uint32_t subtrees = 0;

	for (unsigned int i = 0; i < tree->leaves; i++)
		if (tree->pending[i] & (enabled_only ? tree->enabled[i] : UINT32_MAX))
			subtrees |= NV_BIT(i / LEAVES_PER_TREE);
	return subtrees;
}

static bool uses_msi(struct sim_card *card)
{
	unsigned int at = sim_config_read(card, PCI_CAPABILITY_LIST, 1);

	while (at && sim_config_read(card, at + PCI_CAP_LIST_ID, 1) != PCI_CAP_ID_MSI)
		at = sim_config_read(card, at + PCI_CAP_LIST_NEXT, 1);
	return at && (sim_config_read(card, at + PCI_MSI_FLAGS, 2) & PCI_MSI_FLAGS_ENABLE);
}

/* A message is sent when a subtree rises. Before Hopper, plain MSI then waits to be rearmed. */
static void update(struct nv_gpu *gpu)
{
	struct nv_tree *tree = gpu->interrupts;
	const uint32_t raised = pending_subtrees(tree, true) & tree->top_enabled;

	if ((raised & ~tree->signalled) && !tree->spent) {
		sim_interrupt(gpu->card, 0);
		tree->spent = tree->needs_rearm && uses_msi(gpu->card);
	}
	tree->signalled = raised;
}

static uint32_t read_top(const struct nv_access *access)
{
	return pending_subtrees(access->unit, false);
}

static void set_bits(const struct nv_access *access)
{
	access->reg->words[access->index] |= access->value;
	update(access->gpu);
}

static void clear_bits(const struct nv_access *access)
{
	access->reg->words[access->index] &= ~access->value;
	update(access->gpu);
}

void nv_interrupt(struct nv_gpu *gpu, unsigned int vector)
{
	gpu->interrupts->pending[vector / 32] |= NV_BIT(vector % 32);
	update(gpu);
}

static void trigger(const struct nv_access *access)
{
	nv_interrupt(access->gpu, access->value);
}

static void rearm(const struct nv_access *access)
{
	struct nv_tree *tree = access->unit;

	tree->spent = false;
	tree->signalled = 0;
	update(access->gpu);
}

static struct nv_tree *map_tree(struct nv_gpu *gpu, unsigned int leaves)
{
	struct nv_tree *tree = nv_unit_alloc(gpu, sizeof(*tree));
	const struct nv_register masks[] = {
		{ "CPU_INTR_LEAF", 0xb81000, leaves, .words = tree->pending, .write = clear_bits },
		{ "CPU_INTR_LEAF_EN_SET", 0xb81200, leaves, .words = tree->enabled,
		  .write = set_bits },
		{ "CPU_INTR_LEAF_EN_CLEAR", 0xb81400, leaves, .words = tree->enabled,
		  .write = clear_bits },
		{ "CPU_INTR_TOP_EN_SET", 0xb81608, .words = &tree->top_enabled, .write = set_bits },
		{ "CPU_INTR_TOP_EN_CLEAR", 0xb81610, .words = &tree->top_enabled,
		  .write = clear_bits },
	};

	gpu->interrupts = tree;
	tree->leaves = leaves;
	for (size_t i = 0; i < SIM_COUNT(masks); i++) {
		struct nv_register reg = masks[i];

		reg.unit = tree;
		reg.writable = UINT32_MAX;
		reg.drivers_own = true;
		nv_map_register(gpu, &reg);
	}
	nv_map(gpu, "CPU_INTR_TOP", 0xb81600, .unit = tree, .read = read_top);
	nv_map(gpu, "CPU_INTR_LEAF_TRIGGER", 0xb81640, .unit = tree, .write = trigger,
	       .writable = leaves * 32 - 1, .write_only = true, .drivers_own = true);
	return tree;
}

/* The rearm: rm:bif/arch/maxwell/kernel_bif_gm107.c */
void nv_intr_tu102(struct nv_gpu *gpu)
{
	struct nv_tree *tree = map_tree(gpu, 8);

	tree->needs_rearm = true;
	nv_map(gpu, "NV_XVE_CYA_2", 0x88704, .unit = tree, .write = rearm, .writable = UINT32_MAX,
	       .drivers_own = true);
}

void nv_intr_gh100(struct nv_gpu *gpu)
{
	map_tree(gpu, MAX_LEAVES);
}
