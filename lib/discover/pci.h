/* SPDX-License-Identifier: MIT */
/* What the readers of a PCI bus share. */
#ifndef RIG_DISCOVER_PCI_H
#define RIG_DISCOVER_PCI_H

#include "discover/list.h"

#define PCI_DUMP	  "/lspci.dump"
#define CONFIG_BYTES_READ 256

bool pci_is_gpu(uint16_t vendor_id, uint32_t class_code);

/* Adds what the capabilities in the start of configuration space tell: the link, and a vGPU. */
void pci_learn_from_config(struct rig_card_info *card, const uint8_t *config, size_t bytes);

/* pci_list_cards(), from the output of `lspci -xxx`. */
int pci_list_dumped_cards(struct rig_list *list);

#endif
