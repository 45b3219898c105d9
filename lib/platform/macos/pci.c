// SPDX-License-Identifier: MIT
/* What libpci does on Linux. Only a recorded machine has a PCI bus here. */
#include "discover/pci.h"
#include "core/error.h"

/* With no pci.ids, a card keeps the name that its driver gave, if any. */
void pci_name_cards(struct rig_list *list)
{
	(void)list;
}

int pci_list_dumped_cards(struct rig_list *list)
{
	(void)list;
	return error_set(-EOPNOTSUPP, "reading a recording's lspci.dump needs Linux");
}
