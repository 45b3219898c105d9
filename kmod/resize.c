// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Growing the VRAM BAR. Any BAR may move; mappings follow, as they name a role and no address. */
#include <linux/slab.h>

#include "compat.h"
#include "device.h"

/* Bit n: BAR n has an address. */
static unsigned int assigned_bars(struct pci_dev *pdev)
{
	unsigned int mask = 0;

	for (int i = 0; i < PCI_STD_NUM_BARS; i++)
		if (pdev->resource[i].parent && pci_resource_flags(pdev, i) & IORESOURCE_MEM)
			mask |= BIT(i);
	return mask;
}

static int place(struct pci_dev *pdev, int bar, u64 length, unsigned int needed)
{
	int err = rig_pci_resize_resource(pdev, bar, pci_rebar_bytes_to_size(length));

	pci_assign_unassigned_bus_resources(pdev->bus);
	if (!err && (assigned_bars(pdev) & needed) != needed)
		err = -ENOSPC;
	return err == -ENOTSUPP ? -EOPNOTSUPP : err;
}

int rig_finish_resize(struct rig_dev *rdev)
{
	int err = 0;

	if (!rdev->resize_unfinished)
		return 0;
	if (!rdev->saved)
		err = rig_save_config(rdev);
	if (!err)
		err = rig_bars_take(rdev);
	rdev->resize_unfinished = err;
	return err;
}

static int move_bars(struct rig_dev *rdev, u64 length)
{
	struct pci_dev *pdev = rdev->pdev;
	const struct rig_bar old = rdev->bars[RIG_APERTURE_VRAM];
	unsigned int needed = assigned_bars(pdev);
	u16 command;
	int err;

	rig_bars_give_back(rdev);
	/* It has the old addresses. */
	kfree(rdev->saved);
	rdev->saved = NULL;
	pci_read_config_word(pdev, PCI_COMMAND, &command);
	pci_write_config_word(pdev, PCI_COMMAND, command & ~PCI_COMMAND_MEMORY);

	err = place(pdev, old.index, length, needed);
	if ((assigned_bars(pdev) & needed) != needed)
		place(pdev, old.index, old.length, needed);
	/* A BAR with no address would decode whatever its register was left holding. */
	if ((assigned_bars(pdev) & needed) != needed)
		return rig_refuse(
			rdev, -EIO,
			"its BARs fit nowhere after a resize; remove the card and rescan the bus");

	pci_write_config_word(pdev, PCI_COMMAND, command);
	rdev->resize_unfinished = true;
	if (err)
		err = rig_refuse(
			rdev, err,
			"no room for a %llu MiB BAR; turn on above-4G decoding and resizable BARs in the firmware's setup",
			length >> 20);
	return rig_finish_resize(rdev) ?: err;
}

int rig_ioctl_bar_resize(struct rig_dev *rdev, void *args)
{
	const struct rig_ioc_bar_resize *request = args;
	u64 present = rdev->bars[RIG_APERTURE_VRAM].length;
	int err;

	if (request->role != RIG_BAR_VRAM || hweight64(request->length) != 1 ||
	    request->length < present)
		return -EINVAL;
	if (request->length == present)
		return 0;
	if (!present || !(request->length & rdev->vram_lengths))
		return -EOPNOTSUPP;
	/* The MSI-X table is in a BAR, and the kernel has it mapped. Only the owner starts DMA. */
	if (READ_ONCE(rdev->mastering) || rdev->vector_count || rdev->vendor_reset)
		return -EBUSY;
	err = rig_check_decoding(rdev);
	if (err)
		return err;
	rig_isolate(rdev);
	err = move_bars(rdev, request->length);
	rig_rejoin(rdev);
	return err;
}
