// SPDX-License-Identifier: MIT
/* Atomic operations on host memory: Linux's pci_enable_atomic_ops_to_root(). */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <linux/pci_regs.h>

#include "amd/pci/internal.h"
#include "core/bytes.h"

#define BRIDGES_MAX 16
#define COMPLETES   (PCI_EXP_DEVCAP2_ATOMIC_COMP32 | PCI_EXP_DEVCAP2_ATOMIC_COMP64)

/* df_v4_15_hw_init(): the data fabric is to send these on, and not do them itself. */
#define NCS_CONFIGURATION_1 REG(NCSConfigurationRegister1, 4, 0x901)
#define NO_LOCAL_ATOMICS    ((1u << 1 | 1u << 2 | 1u << 13) << 3)

/* The PCI Express capability of the function that has @folder in sysfs, or NULL. */
static const uint8_t *read_express(const char *folder, uint8_t config[PCI_CFG_SPACE_SIZE])
{
	char path[PATH_MAX];
	ssize_t bytes;
	uint8_t at;
	int fd;

	snprintf(path, sizeof(path), "%s/config", folder);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	bytes = read(fd, config, PCI_CFG_SPACE_SIZE);
	close(fd);
	if (bytes != PCI_CFG_SPACE_SIZE)
		return NULL;
	at = config[PCI_CAPABILITY_LIST] & ~3;
	for (int left = PCI_CFG_SPACE_SIZE / 4; at && left; left--, at = config[at + 1] & ~3) {
		if (config[at] == PCI_CAP_ID_EXP)
			return at + PCI_EXP_DEVCTL2 + 2 <= PCI_CFG_SPACE_SIZE ? config + at : NULL;
	}
	return NULL;
}

static bool reaches_root(const char *bus)
{
	char folder[64 + 3 * BRIDGES_MAX];
	int length = snprintf(folder, sizeof(folder), "/sys/bus/pci/devices/%s", bus);

	for (int depth = 0; depth < BRIDGES_MAX; depth++) {
		uint8_t config[PCI_CFG_SPACE_SIZE];
		const uint8_t *express;
		uint32_t type, abilities;

		length += snprintf(folder + length, sizeof(folder) - length, "/..");
		express = read_express(folder, config);
		if (!express)
			return false;
		type = (load_le16(express + PCI_EXP_FLAGS) & PCI_EXP_FLAGS_TYPE) >> 4;
		abilities = load_le32(express + PCI_EXP_DEVCAP2);
		if (type == PCI_EXP_TYPE_ROOT_PORT)
			return (abilities & COMPLETES) == COMPLETES;
		if (!(abilities & PCI_EXP_DEVCAP2_ATOMIC_ROUTE) ||
		    (type == PCI_EXP_TYPE_UPSTREAM &&
		     (load_le16(express + PCI_EXP_DEVCTL2) & PCI_EXP_DEVCTL2_ATOMIC_EGRESS_BLOCK)))
			return false;
	}
	return false;
}

int amd_enable_atomics(struct pci_card *card)
{
	uint32_t express = 0, control = 0;
	int err = bare_find_capability(&card->bare, PCI_CAP_ID_EXP, &express);

	card->has_atomics = !err && express && reaches_root(card->bare.bus);
	bare_log(&card->bare, "the bus %s atomics", card->has_atomics ? "carries" : "has no");
	if (!card->has_atomics)
		return err;
	if (card->fabric_version == IP_VERSION(4, 15, 0) ||
	    card->fabric_version == IP_VERSION(4, 15, 1))
		amd_reg_update(&card->fabric, NCS_CONFIGURATION_1, NO_LOCAL_ATOMICS,
			       NO_LOCAL_ATOMICS);
	return bare_config_read(&card->bare, express + PCI_EXP_DEVCTL2, 2, &control) ?:
		       bare_config_write(&card->bare, express + PCI_EXP_DEVCTL2, 2,
					 control | PCI_EXP_DEVCTL2_ATOMIC_REQ);
}
