// SPDX-License-Identifier: MIT
/* The AMD-PCI path's tables, and a card's lifetime. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amd/pci/internal.h"
#include "amd/pci/path.h"
#include "core/bus.h"
#include "core/device.h"

static int lose_unless_full(struct pci_card *card, int err)
{
	if (!err || err == -ENOSPC)
		return err;
	amd_cut_off(card);
	return amd_check_lost(card);
}

static int ring_create(struct amd_card *base, struct amd_ring *ring)
{
	struct pci_card *card = pci_card_of(base);
	int err = amd_check_lost(card);

	if (err)
		return err;
	pthread_mutex_lock(&card->lock);
	err = ring->kind == AMD_RING_SDMA ? amd_sdma_ring_create(card, ring) :
					    amd_compute_ring_create(card, ring);
	pthread_mutex_unlock(&card->lock);
	return lose_unless_full(card, err);
}

/* What will not stop is cut off from memory instead, and then one wait has been enough. */
static void ring_destroy(struct amd_card *base, struct amd_ring *ring)
{
	struct pci_card *card = pci_card_of(base);

	pthread_mutex_lock(&card->lock);
	if (!card->is_cut_off &&
	    (ring->kind == AMD_RING_SDMA ? amd_sdma_ring_destroy(card, ring) :
					   amd_compute_ring_destroy(card, ring)))
		amd_cut_off(card);
	pthread_mutex_unlock(&card->lock);
}

static int ring_mask(struct amd_card *base, struct amd_ring *ring, const uint32_t *units)
{
	struct pci_card *card = pci_card_of(base);
	int err = amd_check_lost(card);

	if (err)
		return err;
	pthread_mutex_lock(&card->lock);
	err = amd_compute_ring_mask(card, ring, units);
	pthread_mutex_unlock(&card->lock);
	return lose_unless_full(card, err);
}

static void flush_hdp(struct amd_card *base)
{
	amd_nbio_flush_hdp(pci_card_of(base));
}

static int hold_stable_power(struct amd_card *base)
{
	struct pci_card *card = pci_card_of(base);
	int err;

	pthread_mutex_lock(&card->lock);
	err = amd_check_lost(card) ?: amd_smu_pin_clocks(card) ?: amd_gc_clock_counters(card, true);
	pthread_mutex_unlock(&card->lock);
	return err;
}

/* It keeps the thread's message. */
static void destroy(struct pci_card *card, bool is_quiet)
{
	char message[ERROR_MESSAGE_MAX];

	snprintf(message, sizeof(message), "%s", rig_error_message());
	bare_set_master(&card->bare, false);
	card->is_cut_off = true;
	amd_pci_free(&card->base, &card->interrupts.memory);
	amd_tables_destroy(card);
	ranges_destroy(&card->vram_ranges);
	bare_free(&card->bare, &card->dummy_page);
	bare_unmap_bar(&card->vram);
	bare_unmap_bar(&card->doorbells);
	bare_close(&card->bare, is_quiet);
	pthread_mutex_destroy(&card->lock);
	pthread_mutex_destroy(&card->loss_lock);
	pthread_mutex_destroy(&card->interrupts.lock);
	free(card);
	error_format("%s", message);
}

static void forked(struct amd_card *base)
{
	bare_disown(&pci_card_of(base)->bare);
}

static void close_card(struct amd_card *base)
{
	char message[ERROR_MESSAGE_MAX];
	bool is_quiet;

	snprintf(message, sizeof(message), "%s", rig_error_message());
	is_quiet = amd_shut_down(pci_card_of(base));
	error_format("%s", message);
	destroy(pci_card_of(base), is_quiet);
}

static const struct amd_card_ops ops = {
	.close = close_card,
	.forked = forked,
	.alloc = amd_pci_alloc,
	.free = amd_pci_free,
	.reaches = amd_pci_reaches,
	.map_peer = amd_pci_map_peer,
	.unmap_peer = amd_pci_unmap_peer,
	.ring_create = ring_create,
	.ring_destroy = ring_destroy,
	.ring_mask = ring_mask,
	.flush_hdp = flush_hdp,
	.sleep = amd_pci_sleep,
	.hold_stable_power = hold_stable_power,
};

static void describe_open(struct rig_gpu_info *info, const struct pci_card *card)
{
	const struct rig_amd_gpu *gpu = &card->base.facts.gpu;

	rig_amd_target_name(gpu->target, info->architecture);
	info->memory_bytes = card->vram_bytes;
	info->compute_units = gpu->dies * gpu->cus_per_die;
	info->type = RIG_CARD_DISCRETE;
}

static int open_device(struct rig_device *device, const struct rig_open_options *options)
{
	struct pci_card *card = calloc(1, sizeof(*card));
	int err;

	if (!card)
		return error_no_memory();
	err = bare_open(&card->bare, &device->gpu);
	if (err) {
		free(card);
		return err;
	}
	card->base.ops = &ops;
	card->firmware_dirs = options->firmware_dirs;
	pthread_mutex_init(&card->lock, NULL);
	pthread_mutex_init(&card->loss_lock, NULL);
	pthread_mutex_init(&card->interrupts.lock, NULL);
	err = amd_boot(card);
	if (err) {
		/* A card that was refused before it was touched stays as it was, perhaps warm. */
		destroy(card, !card->is_taken_over);
		return err;
	}
	describe_open(&device->gpu.info, card);
	err = amd_engine_open(device, &card->base);
	if (err)
		close_card(&card->base);
	return err;
}

static void describe(struct gpu *gpu)
{
	snprintf(gpu->info.architecture, sizeof(gpu->info.architecture), "%s",
		 amd_architecture_of(gpu->device_id) ?: "");
}

static int list_gpus(struct rig_list *list)
{
	return list_add_pci_gpus(list, VENDOR_AMD, describe);
}

const struct path amd_pci_path = { .list = list_gpus, .open = open_device, .probe = bare_probe };
