/* SPDX-License-Identifier: MIT */
#ifndef RIG_DISCOVER_LIST_H
#define RIG_DISCOVER_LIST_H

#include "core/path.h"

#define PATH_COUNT (RIG_PATH_AMD_PCI + 1)
/* The most GPUs, and the most cards, of one list. */
#define LIST_ENTRIES_MAX 1024

struct rig_list {
	const struct machine *machine; /* while it is being made; NULL for this one */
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

/* Adds the GPUs on the PCI bus as cards. A bus that cannot be read has none. */
int pci_list_cards(struct rig_list *list);

/* Gives each GPU to the card at its bus address, making that card if need be, and sorts the cards.
 */
int cards_join(struct rig_list *list);

/* Whether @selector has the form of a GPU's name, and which. */
bool selector_names_gpu(const char *selector, enum rig_path *path, uint64_t *ordinal);

#endif
