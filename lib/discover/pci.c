// SPDX-License-Identifier: MIT
/*
 * The GPUs on the PCI bus, from sysfs. The kernel has the ids at hand. What it must ask the card
 * for is read only from a card that is awake.
 */
#include <stdlib.h>
#include <string.h>

#include "core/bus.h"
#include "core/error.h"
#include "core/sysfs.h"
#include "discover/pci.h"

#define CLASS_DISPLAY	  0x03
#define CLASS_ACCELERATOR 0x12
#define CLASS_PCI_BRIDGE  0x0604
#define BRIDGES_MAX	  512
#define SWITCH_DEPTH_MAX  4

/* Linux's pci_regs.h, which other systems lack. */
#define FIRST_CAPABILITY_AT 0x34
#define HEADER_BYTES	    0x40
#define CAPABILITIES_MAX    48
#define CAPABILITY_VENDOR   0x09
#define CAPABILITY_EXPRESS  0x10
#define LINK_CAPABILITY_AT  0x0c
#define LINK_STATUS_AT	    0x12

struct scan {
	struct rig_list *list;
	const struct machine *machine;
	size_t bridge_count;
	struct bus_address bridges[BRIDGES_MAX]; /* those of AMD's graphics vendor id */
};

bool pci_is_gpu(uint16_t vendor_id, uint32_t class_code)
{
	return (vendor_id == VENDOR_NVIDIA || vendor_id == VENDOR_AMD) &&
	       (class_code >> 16 == CLASS_DISPLAY || class_code >> 16 == CLASS_ACCELERATOR);
}

static struct rig_link decode_link(const uint8_t *field)
{
	static const uint32_t speeds[16] = { 0, 2500, 5000, 8000, 16000, 32000, 64000 };

	return (struct rig_link){ speeds[field[0] & 0xf], (field[0] | field[1] << 8) >> 4 & 0x3f };
}

/* A vGPU's mark is from NVIDIA's gpu-feature-discovery, internal/vgpu. */
void pci_learn_from_config(struct rig_card_info *card, const uint8_t *config, size_t bytes)
{
	size_t at = bytes > HEADER_BYTES ? config[FIRST_CAPABILITY_AT] & ~3 : 0;

	for (int i = 0; i < CAPABILITIES_MAX && at >= HEADER_BYTES && at + 5 <= bytes; i++) {
		const uint8_t *capability = config + at;

		if (capability[0] == CAPABILITY_VENDOR && card->vendor_id == VENDOR_NVIDIA &&
		    !memcmp(capability + 3, "VF", 2))
			card->type = RIG_CARD_VIRTUAL;
		if (capability[0] == CAPABILITY_EXPRESS && at + LINK_STATUS_AT + 2 <= bytes) {
			card->max_link = decode_link(capability + LINK_CAPABILITY_AT);
			card->link = decode_link(capability + LINK_STATUS_AT);
		}
		at = capability[1] & ~3;
	}
}

/* @otherwise, if the attribute is missing or above @max. */
static int64_t attribute(const struct scan *scan, const char *bus, const char *name, uint32_t max,
			 int64_t otherwise)
{
	uint64_t value;

	if (sysfs_read_number(scan->machine, &value, SYSFS_PCI "/%s/%s", bus, name) || value > max)
		return otherwise;
	return value;
}

/* A speed reads "2.5 GT/s PCIe", "8 GT/s" or "Unknown". */
static struct rig_link read_link(const struct scan *scan, const char *bus, const char *which)
{
	struct rig_link link = { 0 };
	char text[64], *end;
	unsigned long whole;
	uint64_t lanes;

	if (sysfs_read(scan->machine, text, sizeof(text), SYSFS_PCI "/%s/%s_link_speed", bus,
		       which) ||
	    sysfs_read_number(scan->machine, &lanes, SYSFS_PCI "/%s/%s_link_width", bus, which))
		return link;
	whole = strtoul(text, &end, 10);
	if (whole && whole <= 1000 && lanes && lanes <= 32)
		link = (struct rig_link){ whole * 1000 + (strncmp(end, ".5", 2) ? 0 : 500), lanes };
	return link;
}

/* Since Vega, a Radeon has a switch of its own between the GPU and the slot. */
static void climb_to_slot(const struct scan *scan, char *bus, size_t size)
{
	struct bus_address below;

	for (int depth = 0; depth < SWITCH_DEPTH_MAX && bus_parse(bus, &below); depth++) {
		const struct bus_address *above = NULL;
		char name[24];

		/* The nearest one before it, so that no other card's bridge is woken. */
		for (const struct bus_address *at = scan->bridges;
		     at < scan->bridges + scan->bridge_count; at++)
			if (at->domain == below.domain && at->bus + 1 == below.bus && !at->slot)
				above = at;
		if (!above)
			return;
		bus_format(name, sizeof(name), *above);
		if (attribute(scan, name, "secondary_bus_number", UINT8_MAX, -1) != below.bus)
			return;
		snprintf(bus, size, "%s", name);
	}
}

static bool is_asleep(const struct scan *scan, const char *bus)
{
	char status[32];

	return !sysfs_read(scan->machine, status, sizeof(status),
			   SYSFS_PCI "/%s/power/runtime_status", bus) &&
	       !strncmp(status, "suspend", strlen("suspend"));
}

static void ask_card(const struct scan *scan, struct rig_card_info *card)
{
	uint8_t config[CONFIG_BYTES_READ];
	size_t bytes = sizeof(config);
	char slot[sizeof(card->bus)];

	/* Only root is given the capabilities. */
	if (card->vendor_id == VENDOR_NVIDIA &&
	    !sysfs_read_bytes(scan->machine, config, &bytes, SYSFS_PCI "/%s/config", card->bus))
		pci_learn_from_config(card, config, bytes);
	COPY_TEXT(slot, card->bus);
	if (card->vendor_id == VENDOR_AMD)
		climb_to_slot(scan, slot, sizeof(slot));
	card->link = read_link(scan, slot, "current");
	card->max_link = read_link(scan, slot, "max");
}

static void describe(const struct scan *scan, struct rig_card_info *card)
{
	const char *bus = card->bus;
	char name[sizeof(card->driver)];

	card->device_id = attribute(scan, bus, "device", UINT16_MAX, 0);
	card->subsystem_vendor_id = attribute(scan, bus, "subsystem_vendor", UINT16_MAX, 0);
	card->subsystem_device_id = attribute(scan, bus, "subsystem_device", UINT16_MAX, 0);
	card->revision = attribute(scan, bus, "revision", UINT8_MAX, -1);
	card->numa_node = attribute(scan, bus, "numa_node", INT32_MAX, -1);
	if (!sysfs_read_link(scan->machine, name, sizeof(name), SYSFS_PCI "/%s/driver", bus))
		COPY_TEXT(card->driver, name);
	if (!sysfs_read_link(scan->machine, name, sizeof(name), SYSFS_PCI "/%s/physfn", bus))
		card->type = RIG_CARD_VIRTUAL;
	if (!is_asleep(scan, bus))
		ask_card(scan, card);
}

static int visit_function(const char *name, void *context)
{
	struct rig_card_info card = UNKNOWN_CARD;
	struct scan *scan = context;
	struct bus_address address;

	if (!bus_parse(name, &address))
		return 0;
	bus_format(card.bus, sizeof(card.bus), address);
	card.vendor_id =
		strcmp(name, card.bus) ? 0 : attribute(scan, name, "vendor", UINT16_MAX, 0);
	if (card.vendor_id != VENDOR_NVIDIA && card.vendor_id != VENDOR_AMD)
		return 0;
	card.class_code = attribute(scan, name, "class", 0xffffff, 0);
	if (card.vendor_id == VENDOR_AMD && card.class_code >> 8 == CLASS_PCI_BRIDGE &&
	    scan->bridge_count < BRIDGES_MAX)
		scan->bridges[scan->bridge_count++] = address;
	return pci_is_gpu(card.vendor_id, card.class_code) ? list_add_card(scan->list, &card) : 0;
}

int pci_list_cards(struct rig_list *list)
{
	struct scan scan = { .list = list, .machine = list_machine(list) };
	int err;

	if (!sysfs_exists(scan.machine, SYSFS_PCI))
		return !machine_is_live(scan.machine) && sysfs_exists(scan.machine, PCI_DUMP) ?
			       pci_list_dumped_cards(list) :
			       0;
	err = sysfs_visit(scan.machine, visit_function, &scan, SYSFS_PCI);
	for (size_t i = 0; i < list->card_count; i++)
		describe(&scan, &list->cards[i]);
	return err == -EACCES || err == -EPERM ? 0 : err;
}
