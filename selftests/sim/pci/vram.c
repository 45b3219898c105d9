// SPDX-License-Identifier: MIT
/*
 * VRAM, at memory speed. QEMU has an ivshmem device on the VRAM's file for each size that the BAR
 * can have. These windows are on QEMU's own bus, which the guest never sees, and the server puts
 * one at a time at the BAR's address.
 */
#include <inttypes.h>
#include <string.h>

#include "pci/server.h"

#define DIRTY_AT_START SIM_MIB(8)
#define FIRST_WINDOW   ((PROXY_SLOT + 1) << 3)

int card_vram_bar(const struct card *card)
{
	for (int bar = 0; bar < SIM_BARS; bar++)
		if (card->sim.pci.bars[bar].kind == SIM_BAR_VRAM)
			return bar;
	return -1;
}

static uint64_t smallest_size(const struct sim_bar *bar)
{
	return bar->max_size ? MIN_RESIZED_BAR : bar->size;
}

static uint64_t largest_size(const struct sim_bar *bar)
{
	return bar->max_size ? bar->max_size : bar->size;
}

void sim_dirty_vram(struct sim_card *card, uint64_t offset, uint64_t size)
{
	uint64_t total = card->pci.vram_size, noise = offset | 1;

	if (offset >= total)
		return;
	if (size > total - offset)
		size = total - offset;
	for (uint64_t done = 0; done < size; done += sizeof(noise)) {
		noise = noise * 6364136223846793005ULL + 1442695040888963407ULL;
		memcpy(card->vram + offset + done, &noise,
		       size - done < sizeof(noise) ? size - done : sizeof(noise));
	}
}

void vram_create(struct card *card)
{
	struct sim_card *sim = &card->sim;
	uint64_t size = sim->pci.vram_size;
	int bar = card_vram_bar(card);

	/* A BAR is a power of two, so it may reach past the end of VRAM. */
	if (bar >= 0 && size < largest_size(&sim->pci.bars[bar]))
		size = largest_size(&sim->pci.bars[bar]);
	if (!size)
		return;
	sim->vram = shared_memory("VRAM", size, &card->vram_fd);
	sim_dirty_vram(sim, 0, DIRTY_AT_START);
	sim_dirty_vram(sim, sim->pci.vram_size - DIRTY_AT_START, DIRTY_AT_START);
}

void vram_describe(struct card *card)
{
	static unsigned int window = FIRST_WINDOW;
	int index = card_vram_bar(card);
	const struct sim_bar *bar;

	if (index < 0)
		return;
	bar = &card->sim.pci.bars[index];
	card->first_window = window;
	for (uint64_t size = smallest_size(bar); size <= largest_size(bar); size *= 2, window++) {
		qemu_option(
			"-object",
			"memory-backend-file,id=vram%u,mem-path=/proc/self/fd/%d,share=on,size=%" PRIu64,
			window, card->vram_fd, size);
		qemu_option("-device", "ivshmem-plain,memdev=vram%u,addr=%x.%x,multifunction=on",
			    window, window >> 3, window % 8);
	}
}

static void window_write(const struct card *card, unsigned int offset, uint32_t value)
{
	uint64_t smallest = smallest_size(&card->sim.pci.bars[card_vram_bar(card)]);

	qemu_config_write(card->first_window + __builtin_ctzll(card->shown_size / smallest), offset,
			  value);
}

void vram_follow_bar(struct card *card)
{
	int bar = card_vram_bar(card);
	uint64_t address = 0, size = 0;

	if (bar >= 0 && card_decodes_memory(card) && card_is_awake(card) && !card->off_bus &&
	    !card->unreadable && !card->vram_hidden)
		address = sim_bar_address(&card->sim, bar);
	if (address)
		size = sim_bar_size(&card->sim, bar);
	if (address == card->shown_address && size == card->shown_size)
		return;
	if (card->shown_size)
		window_write(card, PCI_COMMAND, 0);
	card->shown_address = address;
	card->shown_size = size;
	if (size) {
		window_write(card, PCI_BASE_ADDRESS_2, address);
		window_write(card, PCI_BASE_ADDRESS_3, address >> 32);
		window_write(card, PCI_COMMAND, PCI_COMMAND_MEMORY);
	}
}

void sim_hide_vram(struct sim_card *sim, bool hidden)
{
	card_of(sim)->vram_hidden = hidden;
	vram_follow_bar(card_of(sim));
}
