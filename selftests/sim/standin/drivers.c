// SPDX-License-Identifier: MIT
/*
 * Stand-ins for the vendors' kernel drivers, under their names. Each holds a card as the real one
 * does: enabled, mastering, with its BARs reserved, DMA memory mapped and runtime PM ready. The
 * card's model does the work that the real driver would have started.
 */
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/pm_runtime.h>
#include <linux/scatterlist.h>

#include "standin.h"

#define MEMORY_ORDER 5
#define MEMORY_PAGES (1 << MEMORY_ORDER)
#define DMA_BITS     40

struct standin {
	struct device *dev;
	struct page *pages;
	struct scatterlist list[MEMORY_PAGES];
	int entries;
};

static void release_memory(void *data)
{
	struct standin *card = data;

	dma_unmap_sg(card->dev, card->list, card->entries, DMA_BIDIRECTIONAL);
	__free_pages(card->pages, MEMORY_ORDER);
}

/*
 * Behind an IOMMU the pages go in reverse, so that a reader that does not translate each is wrong.
 */
static int map_memory(struct standin *card)
{
	struct device *dev = card->dev;

	card->pages = alloc_pages(GFP_KERNEL | __GFP_ZERO, MEMORY_ORDER);
	if (!card->pages)
		return -ENOMEM;
	card->entries = device_iommu_mapped(dev) ? MEMORY_PAGES : 1;
	sg_init_table(card->list, card->entries);
	for (int i = 0; i < card->entries; i++)
		sg_set_page(&card->list[i], card->pages + card->entries - 1 - i,
			    MEMORY_PAGES * PAGE_SIZE / card->entries, 0);
	dma_set_max_seg_size(dev, UINT_MAX);
	if (!dma_map_sg(dev, card->list, card->entries, DMA_BIDIRECTIONAL)) {
		__free_pages(card->pages, MEMORY_ORDER);
		return -ENOMEM;
	}
	WARN_ON(sg_dma_len(card->list) != MEMORY_PAGES * PAGE_SIZE);
	return devm_add_action_or_reset(dev, release_memory, card);
}

/* A card that is not held stays free, as though its vendor's driver were not installed. */
static bool wants(struct pci_dev *pdev, const char *name)
{
	char holder[16];

	return !standin_ask(holder, sizeof(holder), "%s holder", pci_name(pdev)) &&
	       !strcmp(holder, name);
}

static void disable(void *pdev)
{
	pci_disable_device(pdev);
}

static void release_regions(void *pdev)
{
	pci_release_regions(pdev);
}

static int standin_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct device *dev = &pdev->dev;
	const char *name = dev->driver->name;
	struct standin *card;
	int err;

	if (!id->override_only && !wants(pdev, name))
		return -ENODEV;
	card = devm_kzalloc(dev, sizeof(*card), GFP_KERNEL);
	if (!card)
		return -ENOMEM;
	card->dev = dev;
	err = pci_enable_device(pdev) ?: devm_add_action_or_reset(dev, disable, pdev);
	err = err ?: pci_request_regions(pdev, name);
	err = err ?: devm_add_action_or_reset(dev, release_regions, pdev);
	err = err ?: dma_set_mask_and_coherent(dev, DMA_BIT_MASK(DMA_BITS));
	err = err ?: map_memory(card);
	err = err ?: standin_nodes_add(pdev, name);
	if (err)
		return err;
	pci_set_master(pdev);
	err = standin_ask(NULL, 0, "%s driver-bound %s %pad", pci_name(pdev), name,
			  &sg_dma_address(card->list));
	if (!err)
		pm_runtime_put(dev);
	return err;
}

static void standin_remove(struct pci_dev *pdev)
{
	pm_runtime_get_noresume(&pdev->dev);
	WARN_ON(standin_ask(NULL, 0, "%s driver-unbound", pci_name(pdev)));
	pci_clear_master(pdev);
}

/* The PCI core does the rest: it saves the card's state and puts it in D3hot. */
static int nothing_to_do(struct device *dev)
{
	return 0;
}

static const struct dev_pm_ops standin_pm = { SYSTEM_SLEEP_PM_OPS(
	nothing_to_do, nothing_to_do) RUNTIME_PM_OPS(nothing_to_do, nothing_to_do, NULL) };

static const struct pci_device_id any_device[] = {
	{ PCI_DEVICE_DRIVER_OVERRIDE(PCI_ANY_ID, PCI_ANY_ID, 1) },
	{ PCI_DEVICE(PCI_ANY_ID, PCI_ANY_ID) },
	{},
};

static const char *const names[] = { "nvidia", "nouveau", "amdgpu", "other" };
static struct pci_driver drivers[ARRAY_SIZE(names)];

int standin_drivers_register(void)
{
	int err = 0;

	for (int i = 0; i < ARRAY_SIZE(names) && !err; i++) {
		drivers[i].name = names[i];
		drivers[i].id_table = any_device;
		drivers[i].probe = standin_probe;
		drivers[i].remove = standin_remove;
		drivers[i].driver.pm = &standin_pm;
		err = pci_register_driver(&drivers[i]);
	}
	return err;
}
