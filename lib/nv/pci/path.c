// SPDX-License-Identifier: MIT
/* The NV-PCI path: NVIDIA cards with no driver but rig.ko. */
#include "nv/pci/path.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/bus.h"
#include "core/device.h"
#include "nv/pci/pci.h"

static void close_card(struct nv_card *card)
{
	struct nv_pci *pci = pci_of(card);
	char message[ERROR_MESSAGE_MAX];
	bool is_quiet;

	snprintf(message, sizeof(message), "%s", rig_error_message());
	is_quiet = nv_shut_down(pci);
	nv_context_free_shared(pci);
	nv_space_destroy(pci, &pci->space);
	ranges_destroy(&pci->vram.visible);
	ranges_destroy(&pci->vram.hidden);
	bare_unmap_bar(&pci->vram.bar);
	nv_gsp_free(pci);
	nv_firmware_free(pci);
	bare_close(&pci->bare, is_quiet);
	pthread_mutex_destroy(&pci->gsp.lock);
	pthread_mutex_destroy(&pci->vram.lock);
	pthread_mutex_destroy(&pci->failure_lock);
	free(pci);
	error_format("%s", message);
}

/* The rest stays as it is, since the parent's threads may have held its locks. */
static void forked(struct nv_card *card)
{
	bare_disown(&pci_of(card)->bare);
}

static const struct nv_card_ops card_ops = {
	.close = close_card,
	.forked = forked,
	.alloc = nv_pci_alloc,
	.free = nv_pci_free,
	.free_bytes = nv_pci_free_bytes,
	.map_peer = nv_pci_map_peer,
	.unmap_peer = nv_pci_unmap_peer,
	.reaches = nv_pci_reaches,
	.channel_prepare = nv_pci_channel_prepare,
	.channel_bind = nv_pci_channel_bind,
	.channel_start = nv_pci_channel_start,
	.channel_release = nv_pci_channel_release,
	.group_release = nv_pci_group_release,
	.check = nv_pci_check,
};

static int open_card(struct rig_device *device, const struct rig_open_options *options)
{
	struct nv_pci *pci = calloc(1, sizeof(*pci));
	int err;

	if (!pci)
		return error_no_memory();
	err = bare_open(&pci->bare, &device->gpu);
	if (err) {
		free(pci);
		return err;
	}
	pthread_mutex_init(&pci->gsp.lock, NULL);
	pthread_mutex_init(&pci->vram.lock, NULL);
	pthread_mutex_init(&pci->failure_lock, NULL);
	pci->card.ops = &card_ops;
	pci->card.doorbell = pci->bare.registers.base + NV_VIRTUAL_FUNCTION_DOORBELL;
	pci->firmware.folders = options->firmware_dirs;
	pci->info = &device->gpu.info;
	err = nv_boot(pci);
	pci->info = NULL;
	err = err ?: nv_engine_open(device, &pci->card);
	if (err)
		close_card(&pci->card);
	return err;
}

static int list_cards(struct rig_list *list)
{
	return list_add_pci_gpus(list, VENDOR_NVIDIA, nv_describe_listed);
}

const struct path nv_pci_path = { .list = list_cards, .open = open_card, .probe = bare_probe };
