// SPDX-License-Identifier: MIT
/* The GPUs on the PCI bus, through libpci. Only sysfs's cached ids are read, which wakes no card.
 */
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <pci/pci.h>

#include "core/bus.h"
#include "core/error.h"
#include "discover/list.h"

#define SYSFS_DEVICES	  "/sys/bus/pci/devices"
#define CLASS_DISPLAY	  0x03
#define CLASS_ACCELERATOR 0x12

/* libpci's error handler must not return, and its own one exits. It is given no context. */
static pthread_mutex_t libpci_lock = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf libpci_failed;

__attribute__((noreturn)) static void on_error(char *format, ...)
{
	(void)format;
	longjmp(libpci_failed, 1);
}

static void on_warning(char *format, ...)
{
	(void)format;
}

static bool is_gpu(struct pci_dev *function)
{
	unsigned int class;

	pci_fill_info(function, PCI_FILL_IDENT);
	if (function->vendor_id != VENDOR_NVIDIA && function->vendor_id != VENDOR_AMD)
		return false;
	pci_fill_info(function, PCI_FILL_CLASS);
	class = function->device_class >> 8;
	return class == CLASS_DISPLAY || class == CLASS_ACCELERATOR;
}

static int add_card(struct rig_list *list, struct pci_access *access, struct pci_dev *function)
{
	int known = pci_fill_info(function, PCI_FILL_NUMA_NODE | PCI_FILL_DRIVER);
	const char *driver = pci_get_string_property(function, PCI_FILL_DRIVER);
	struct bus_address address = { function->domain, function->bus, function->dev,
				       function->func, true };
	struct rig_card_info card = {
		.vendor_id = function->vendor_id,
		.device_id = function->device_id,
		.numa_node = known & PCI_FILL_NUMA_NODE ? function->numa_node : -1,
	};
	char buffer[sizeof(card.product)];
	const char *name = pci_lookup_name(access, buffer, sizeof(buffer),
					   PCI_LOOKUP_DEVICE | PCI_LOOKUP_NO_NUMBERS,
					   function->vendor_id, function->device_id);

	bus_format(card.bus, sizeof(card.bus), address);
	snprintf(card.product, sizeof(card.product), "%s", name ?: "");
	snprintf(card.driver, sizeof(card.driver), "%s", driver ?: "");
	return list_add_card(list, &card);
}

static int scan(struct rig_list *list, struct pci_access *access)
{
	pci_init(access);
	pci_scan_bus(access);
	for (struct pci_dev *function = access->devices; function; function = function->next) {
		int err = is_gpu(function) ? add_card(list, access, function) : 0;

		if (err)
			return err;
	}
	return 0;
}

static int scan_guarded(struct rig_list *list, struct pci_access *access)
{
	if (setjmp(libpci_failed))
		return 0;
	return scan(list, access);
}

int pci_list_cards(struct rig_list *list)
{
	struct pci_access *libpci;
	int err;

	if (access(SYSFS_DEVICES, R_OK))
		return 0;
	pthread_mutex_lock(&libpci_lock);
	libpci = pci_alloc();
	/* Left to choose, libpci may fall back on I/O ports. */
	libpci->method = PCI_ACCESS_SYS_BUS_PCI;
	libpci->error = on_error;
	libpci->warning = on_warning;
	err = scan_guarded(list, libpci);
	pci_cleanup(libpci);
	pthread_mutex_unlock(&libpci_lock);
	return err;
}

int list_add_pci_gpus(struct rig_list *list, uint16_t vendor_id, void (*describe)(struct gpu *gpu))
{
	struct rig_list bus = { .machine = list->machine };
	size_t before = list->gpu_count;
	int err = pci_list_cards(&bus) ?: cards_join(&bus);

	for (size_t i = 0; i < bus.card_count && !err; i++) {
		const struct rig_card_info *card = &bus.cards[i];
		struct gpu gpu = { .vendor_id = card->vendor_id, .device_id = card->device_id };

		if (card->vendor_id != vendor_id)
			continue;
		snprintf(gpu.info.bus, sizeof(gpu.info.bus), "%s", card->bus);
		snprintf(gpu.info.product, sizeof(gpu.info.product), "%s", card->product);
		if (describe)
			describe(&gpu);
		err = list_add_gpu(list, &gpu);
	}
	free(bus.gpus_by_card);
	free(bus.cards);
	if (!err && list->gpu_count == before)
		return error_set(-ENXIO, "the PCI bus has no GPU of vendor %04x", vendor_id);
	return err;
}
