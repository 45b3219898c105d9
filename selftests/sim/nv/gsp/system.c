// SPDX-License-Identifier: MIT
/* What the GSP is told of the machine: GspSystemInfo and PACKED_REGISTRY_TABLE. */
#include <inttypes.h>
#include <linux/pci_regs.h>
#include <stdlib.h>

#include "gsp.h"

#define TABLE_HEADER_SIZE 8

enum entry_type {
	DWORD = 1,
	BINARY,
	STRING,
};

struct entry {
	uint32_t name;
	uint8_t type;
	uint32_t data, length;
};

/* gpuEncodeDomainBusDevice: the device is not shifted to make room for a function. */
static uint64_t bus_address(const struct sim_card *card, unsigned int device_shift)
{
	const char *text = sim_bus_address(card);

	return strtoull(text, NULL, 16) << 32 | strtoul(text + 5, NULL, 16) << 8 |
	       strtoul(text + 8, NULL, 16) << device_shift;
}

uint32_t nv_set_system_info(struct nv_gsp *gsp, uint8_t *body, size_t size)
{
	struct sim_card *card = gsp->gpu->card;
	const uint64_t address = nv_get64(body, 32);
	const struct {
		const char *name;
		uint64_t is, wanted;
	} fields[] = {
		{ "gpuPhysAddr", nv_get64(body, 0), sim_bar_address(card, 0) },
		{ "gpuPhysFbAddr", nv_get64(body, 8), sim_bar_address(card, 1) },
		{ "gpuPhysInstAddr", nv_get64(body, 16), sim_bar_address(card, 3) },
		/* nouveau sends Linux's own packing, and boots. */
		{ "nvDomainBusDeviceFunc", address,
		  address == bus_address(card, 3) ? address : bus_address(card, 0) },
		{ "pciConfigMirrorBase", nv_get32(body, 80),
		  nv_has(gsp->gpu, bootable)->config_mirror },
		{ "pciConfigMirrorSize", nv_get32(body, 84), PCI_CFG_SPACE_EXP_SIZE },
		{ "PCIDeviceID", nv_get32(body, 88), sim_config_read(card, PCI_VENDOR_ID, 4) },
		{ "PCISubDeviceID", nv_get32(body, 92),
		  sim_config_read(card, PCI_SUBSYSTEM_VENDOR_ID, 4) },
		{ "PCIRevisionID", nv_get32(body, 96), sim_config_read(card, PCI_REVISION_ID, 1) },
	};

	(void)size;
	for (size_t i = 0; i < SIM_COUNT(fields); i++)
		if (fields[i].is != fields[i].wanted)
			return nv_deny(gsp, NV_ERR_INVALID_ARGUMENT,
				       "GspSystemInfo's %s is %#" PRIx64 ", and not %#" PRIx64,
				       fields[i].name, fields[i].is, fields[i].wanted);
	gsp->knows_system = true;
	return NV_OK;
}

static bool is_within(const struct entry *entry, const uint8_t *table, size_t start, size_t size)
{
	if (entry->name < start || entry->name >= size ||
	    !memchr(table + entry->name, 0, size - entry->name))
		return false;
	if (entry->type == DWORD)
		return entry->length == sizeof(uint32_t);
	return (entry->type == BINARY || entry->type == STRING) && entry->data >= start &&
	       entry->data <= size && entry->length <= size - entry->data;
}

uint32_t nv_set_registry(struct nv_gsp *gsp, uint8_t *body, size_t size)
{
	const uint32_t count = nv_get32(body, 4);
	const size_t start = TABLE_HEADER_SIZE + count * sizeof(struct entry);

	if (nv_get32(body, 0) != size || start > size)
		return nv_deny(gsp, NV_ERR_INVALID_ARGUMENT,
			       "the registry's size or count does not match its %zu bytes", size);
	for (uint32_t i = 0; i < count; i++) {
		struct entry entry;

		memcpy(&entry, body + TABLE_HEADER_SIZE + i * sizeof(entry), sizeof(entry));
		if (!is_within(&entry, body, start, size))
			return nv_deny(gsp, NV_ERR_INVALID_ARGUMENT,
				       "the registry's entry %u is malformed", i);
		nv_trace(gsp->gpu, "      %s = %#x", body + entry.name, entry.data);
	}
	gsp->knows_registry = true;
	return NV_OK;
}
