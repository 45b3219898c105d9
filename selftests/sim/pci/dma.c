// SPDX-License-Identifier: MIT
/* A card's reads and writes of RAM and of its peers. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "pci/server.h"

#define MAX_PEER_DEPTH 4

struct posted_write {
	struct posted_write *next;
	uint64_t address;
	size_t size;
	uint8_t data[];
};

static void move(void *target, uint8_t *data, size_t size, bool write)
{
	memmove(write ? target : data, write ? data : target, size);
}

static const char *access_peer_registers(struct bar_hit hit, uint8_t *data, size_t size, bool write)
{
	static unsigned int depth;

	if ((hit.offset | size) % 4)
		return "it is a peer's register, and the access is not of whole words";
	if (depth == MAX_PEER_DEPTH)
		return "cards are starting each other's DMA in a loop";
	depth++;
	for (size_t done = 0; done < size; done += 4, hit.offset += 4) {
		uint32_t word = write ? 0 : bar_read(&hit, 4);

		move(&word, data + done, 4, write);
		if (write)
			bar_write(&hit, 4, word);
	}
	depth--;
	return NULL;
}

/* Within one page. Returns NULL, or why it failed. */
static const char *access_page(struct card *card, uint64_t address, uint8_t *data, size_t size,
			       bool write)
{
	const char *fault = iommu_translate(card, &address, write);
	struct bar_hit hit;
	void *ram;

	if (fault)
		return fault;
	ram = ram_at(address, size);
	if (ram) {
		move(ram, data, size, write);
		return NULL;
	}
	if (!bar_find(address, &hit))
		return "it is neither RAM nor a card's BAR";
	if (hit.card->sim.pci.bars[hit.bar].kind == SIM_BAR_REGISTERS)
		return access_peer_registers(hit, data, size, write);
	if (hit.card->vram_hidden)
		return "it is in a BAR that does not lead to VRAM at present";
	if (bar_answers(&hit, "a peer's access"))
		move(hit.card->sim.vram + hit.offset, data, size, write);
	else if (!write)
		memset(data, 0xff, size);
	return NULL;
}

static bool refuse(struct card *card, uint64_t address, bool write, const char *why)
{
	sim_complain(&card->sim, "DMA %s %#" PRIx64 ": %s", write ? "write to" : "read of", address,
		     why);
	return false;
}

static bool transfer(struct card *card, uint64_t address, uint8_t *data, size_t size, bool write)
{
	card_count(card, write ? "dma_writes" : "dma_reads", 1);
	while (size) {
		size_t room = PAGE_BYTES - address % PAGE_BYTES, piece = size < room ? size : room;
		const char *fault = access_page(card, address, data, piece, write);

		if (fault)
			return refuse(card, address, write, fault);
		address += piece;
		data += piece;
		size -= piece;
	}
	return true;
}

static bool may_start(struct card *card, uint64_t address, size_t size, bool write)
{
	unsigned int bits = card->sim.pci.dma_bits;
	uint64_t last = address + (size ? size - 1 : 0);

	if (!sim_is_bus_master(&card->sim))
		return refuse(card, address, write, "bus mastering is off");
	if (last < address || (bits && bits < 64 && last >> bits))
		return refuse(card, address, write, "it is wider than the card's addresses");
	return true;
}

void dma_land_posted(struct card *card)
{
	while (card->posted) {
		struct posted_write *write = card->posted;

		card->posted = write->next;
		if (!card->posted)
			card->posted_end = &card->posted;
		transfer(card, write->address, write->data, write->size, true);
		free(write);
	}
}

bool sim_dma_read(struct sim_card *sim, uint64_t address, void *data, size_t size)
{
	struct card *card = card_of(sim);

	dma_land_posted(card);
	if (may_start(card, address, size, false) && transfer(card, address, data, size, false))
		return true;
	memset(data, 0xff, size);
	return false;
}

bool sim_dma_write(struct sim_card *sim, uint64_t address, const void *data, size_t size)
{
	struct card *card = card_of(sim);

	dma_land_posted(card);
	return may_start(card, address, size, true) &&
	       transfer(card, address, (uint8_t *)data, size, true);
}

bool sim_dma_post(struct sim_card *sim, uint64_t address, const void *data, size_t size)
{
	struct card *card = card_of(sim);
	struct posted_write *write;

	if (!may_start(card, address, size, true))
		return false;
	write = sim_alloc(sizeof(*write) + size);
	write->address = address;
	write->size = size;
	memcpy(write->data, data, size);
	*card->posted_end = write;
	card->posted_end = &write->next;
	return true;
}
