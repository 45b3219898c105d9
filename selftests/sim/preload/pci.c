// SPDX-License-Identifier: MIT
/* A card's folder in sysfs, as drivers/pci/pci-sysfs.c makes it. */
#include <endian.h>
#include <inttypes.h>
#include <linux/pci_regs.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "preload/internal.h"

#define DEVICES	     "/sys/bus/pci/devices"
#define RESOURCES    13
#define FLAGS_NARROW 0x40200  /* IORESOURCE_MEM and _SIZEALIGN */
#define FLAGS_WIDE   0x14220c /* also _PREFETCH and _MEM_64 */

static void put(uint8_t *config, unsigned int offset, uint32_t value, size_t bytes)
{
	value = htole32(value);
	memcpy(config + offset, &value, bytes);
}

static uint64_t place_bar(uint64_t bytes, bool wide)
{
	static uint64_t next[2] = { 0x40000000, 1ull << 42 };
	uint64_t start = (next[wide] + bytes - 1) / bytes * bytes;

	next[wide] = start + bytes;
	return start;
}

static void write_bars(const char *folder, const struct preload_pci *pci, uint8_t *config)
{
	char text[RESOURCES * 64], *at = text;

	for (unsigned int i = 0; i < RESOURCES; i++) {
		uint64_t bytes = i < PCI_STD_NUM_BARS ? pci->bar_bytes[i] : 0;
		bool wide = i + 1 < PCI_STD_NUM_BARS && !pci->bar_bytes[i + 1];
		uint64_t start = bytes ? place_bar(bytes, wide) : 0;
		uint64_t flags = wide ? FLAGS_WIDE : FLAGS_NARROW;

		at += sprintf(at, "0x%016" PRIx64 " 0x%016" PRIx64 " 0x%016" PRIx64 "\n", start,
			      bytes ? start + bytes - 1 : 0, bytes ? flags : 0);
		if (bytes)
			put(config, PCI_BASE_ADDRESS_0 + 4 * i, start | (flags & 0xf), 4);
		if (bytes && wide)
			put(config, PCI_BASE_ADDRESS_1 + 4 * i, start >> 32, 4);
	}
	preload_write(preload_path("%s/resource", folder), "%s", text);
}

static void write_identity(const char *folder, const struct preload_pci *pci, uint8_t *config)
{
	const struct {
		const char *name;
		unsigned int offset, bytes, value;
	} fields[] = {
		{ "vendor", PCI_VENDOR_ID, 2, pci->vendor },
		{ "device", PCI_DEVICE_ID, 2, pci->device },
		{ "revision", PCI_REVISION_ID, 1, pci->revision },
		{ "class", PCI_CLASS_PROG, 3, pci->class_code },
		{ "subsystem_vendor", PCI_SUBSYSTEM_VENDOR_ID, 2, pci->subsystem_vendor },
		{ "subsystem_device", PCI_SUBSYSTEM_ID, 2, pci->subsystem_device },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		put(config, fields[i].offset, fields[i].value, fields[i].bytes);
		preload_write(preload_path("%s/%s", folder, fields[i].name), "0x%0*x\n",
			      2 * fields[i].bytes, fields[i].value);
	}
}

void preload_pci_device(const struct preload_card *card, const struct preload_pci *pci)
{
	uint8_t config[PCI_CFG_SPACE_SIZE] = { 0 };
	char folder[96];

	/* Only the VM's cards are really there. Another device at that address is hidden. */
	if (preload_text("RIG_SIM_HELD") && !access(preload_path(DEVICES "/%s", card->bus), F_OK))
		return;
	snprintf(folder, sizeof(folder), "/sys/devices/pci%04x:%02x/%s", card->domain,
		 card->bus_number, card->bus);
	preload_replace(folder);
	preload_link(preload_path(DEVICES "/%s", card->bus),
		     preload_path("../../..%s", folder + strlen("/sys")));
	preload_replace(preload_path(DEVICES "/%s", card->bus));
	preload_list(DEVICES);

	put(config, PCI_COMMAND, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER, 2);
	write_identity(folder, pci, config);
	write_bars(folder, pci, config);
	preload_write_bytes(preload_path("%s/config", folder), config, sizeof(config));
	preload_write(preload_path("%s/irq", folder), "0\n");
	preload_write(preload_path("%s/enable", folder), "1\n");
	preload_write(preload_path("%s/numa_node", folder), "-1\n");
	preload_write(
		preload_path("%s/uevent", folder),
		"DRIVER=%s\nPCI_CLASS=%X\nPCI_ID=%04X:%04X\nPCI_SUBSYS_ID=%04X:%04X\nPCI_SLOT_NAME=%s\n",
		pci->driver, pci->class_code, pci->vendor, pci->device, pci->subsystem_vendor,
		pci->subsystem_device, card->bus);
	preload_folder(preload_path("/sys/bus/pci/drivers/%s", pci->driver));
	preload_link(preload_path("%s/driver", folder),
		     preload_path("../../../bus/pci/drivers/%s", pci->driver));
	preload_link(preload_path("%s/subsystem", folder), "../../../bus/pci");
}
