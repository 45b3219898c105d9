/* SPDX-License-Identifier: MIT */
#ifndef RIG_DISCOVER_LIST_H
#define RIG_DISCOVER_LIST_H

#include <stdio.h>

#include "core/path.h"

#define PATH_COUNT (RIG_PATH_AMD_PCI + 1)
/* The most GPUs, and the most cards, of one list. */
#define LIST_ENTRIES_MAX 1024
/* How the UUID of a MIG instance starts. */
#define MIG_TAG "MIG-"

struct rig_list {
	const struct machine *machine; /* while it is being made; NULL for this one */
	bool has_pci_cards;	       /* the bus has been read, and its GPUs are the first cards */
	size_t gpu_count, card_count;
	struct gpu *gpus;
	struct rig_card_info *cards;
	const struct rig_gpu_info **gpus_by_card; /* each card's gpus is a part of this */
	char *path_errors[PATH_COUNT];
	enum rig_path listing; /* the path that is adding its GPUs */
	size_t listing_from;   /* the index of its first */
};

/* NULL for a path that this build does not have. */
const struct path *path_of(enum rig_path path);

/* Adds a card, of which the caller knows at least the vendor. */
int list_add_card(struct rig_list *list, const struct rig_card_info *card);

bool list_has_card_at(const struct rig_list *list, const char *bus);

/* A card of which nothing is known. */
#define UNKNOWN_CARD	    ((struct rig_card_info){ .numa_node = -1, .revision = -1 })
#define COPY_TEXT(to, from) snprintf(to, sizeof(to), "%s", from)

/* Whether listing that path asks a driver, so that files alone cannot give all of its answer. */
static inline bool path_asks_driver(enum rig_path path)
{
	return path == RIG_PATH_METAL || path == RIG_PATH_CUDA || path == RIG_PATH_NV;
}

/* rig_list_cards(), of any machine. */
int list_machine_cards(const struct machine *machine, uint64_t skip_paths, struct rig_list **list);

/* Adds the GPUs on the PCI bus as cards. A bus that cannot be read has none. */
int pci_list_cards(struct rig_list *list);

/* Names, from pci.ids, the cards that have no name. */
void pci_name_cards(struct rig_list *list);

/*
 * Gives each GPU to the card at its bus address, making that card if need be, and sorts the cards.
 */
int cards_join(struct rig_list *list);

/* Before joining: drops the cards at whose address the list has no GPU. */
void cards_keep_seen(struct rig_list *list);

/* Into bus order, with those that have no bus first. */
void cards_sort(struct rig_list *list);

/* "" for a vendor that rig does not know. */
const char *vendor_name(uint16_t vendor_id);

/* Whether @selector has the form of a GPU's name, and which. */
bool selector_names_gpu(const char *selector, enum rig_path *path, uint64_t *ordinal);

#endif
