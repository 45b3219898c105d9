// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * rig.ko has two halves. Each GPU, whoever drives it, is a struct rig_card with a /proc folder
 * (card.h). A GPU that rig's own PCI driver holds is also a struct rig_dev, with a /dev node
 * (device.h).
 */
#include <linux/module.h>

#include "card.h"
#include "device.h"

static int __init rig_init(void)
{
	int err = rig_claim_parse();

	if (err)
		return err;
	/* First, so that cards are numbered in bus order and not in the order they are probed. */
	err = rig_cards_start(&rig_driver);
	if (err)
		return err;
	err = pci_register_driver(&rig_driver);
	if (err) {
		rig_cards_stop();
		return err;
	}
	rig_claim_report(&rig_driver);
	return 0;
}

static void __exit rig_exit(void)
{
	pci_unregister_driver(&rig_driver);
	rig_cards_stop();
}

module_init(rig_init);
module_exit(rig_exit);

MODULE_DESCRIPTION("GPU introspection and user-space driver support");
MODULE_VERSION("0.1.0");
MODULE_LICENSE("Dual MIT/GPL");
