/* SPDX-License-Identifier: MIT */
#ifndef STANDIN_H
#define STANDIN_H

#include <linux/pci.h>

/*
 * Sends a line to the device server. @reply, which may be NULL, gets the first line of its reply.
 */
__printf(3, 4) int standin_ask(char *reply, size_t size, const char *format, ...);

int standin_drivers_register(void);

int standin_nodes_init(void);
/* What user space sees of a card under @driver. It goes when the driver unbinds. */
int standin_nodes_add(struct pci_dev *pdev, const char *driver);

#endif
