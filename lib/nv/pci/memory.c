// SPDX-License-Identifier: MIT
/* The engine's memory: VRAM, host pages, and those of other cards. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "nv/pci/pci.h"

/* A part of a mapping, in order of address: some VRAM, or a region on the bus. */
struct piece {
	struct piece *next;
	struct range *vram;
	struct bare_memory region;
};

static bool is_vram(const struct nv_memory *memory)
{
	return memory->kind == NV_MEMORY_DEVICE || memory->kind == NV_MEMORY_VISIBLE;
}

/* Adds a zeroed piece at *@end, which is the end of a list. */
static int add_piece(struct piece **end)
{
	*end = calloc(1, sizeof(**end));
	return *end ? 0 : error_no_memory();
}

static void free_pieces(struct nv_pci *pci, struct piece *piece)
{
	while (piece) {
		struct piece *next = piece->next;

		nv_vram_free(pci, piece->vram);
		bare_free(&pci->bare, &piece->region);
		free(piece);
		piece = next;
	}
}

static int map_piece(struct nv_pci *pci, const struct piece *piece, uint64_t address)
{
	int err = 0;

	if (piece->vram)
		return nv_space_map(pci, &pci->space, address, piece->vram->start,
				    piece->vram->bytes, 0);
	for (uint64_t done = 0, run; done < piece->region.bytes && !err; done += run) {
		uint64_t target = bare_dma_address(&piece->region, done, &run);

		err = nv_space_map(pci, &pci->space, address + done, target, run, NV_PAGE_ON_BUS);
	}
	return err;
}

static int map_pieces(struct nv_pci *pci, const struct nv_memory *memory, const struct piece *piece)
{
	uint64_t address = memory->address;
	int err = 0;

	for (; piece && !err; piece = piece->next) {
		err = map_piece(pci, piece, address);
		address += piece->vram ? piece->vram->bytes : piece->region.bytes;
	}
	err = err ?: nv_space_commit(pci, &pci->space);
	if (err)
		nv_space_unmap(pci, &pci->space, memory->address, memory->bytes);
	return err;
}

/* In as few pieces as the free VRAM allows. */
static int take_scattered_vram(struct nv_pci *pci, uint64_t bytes, struct piece **end)
{
	uint64_t free_bytes = nv_vram_free_bytes(pci), left = bytes, step = bytes;

	while (left && bytes <= free_bytes && step) {
		int err = *end ? 0 : add_piece(end);

		step = MIN(step, left);
		err = err ?: nv_vram_alloc(pci, step, NV_VRAM_HIDDEN_FIRST, &(*end)->vram);
		if (!*end)
			return err;
		if (err) {
			step = align_down(step / 2, NV_HUGE_PAGE_BYTES);
		} else {
			left -= step;
			end = &(*end)->next;
		}
	}
	if (left)
		return error_set(-ENOMEM,
				 "VRAM has no room for %" PRIu64 " MiB: %" PRIu64 " are free",
				 bytes >> 20, free_bytes >> 20);
	return 0;
}

static int take_visible_vram(struct nv_pci *pci, struct nv_memory *memory, struct piece **end)
{
	int err =
		add_piece(end) ?: nv_vram_alloc(pci, memory->bytes, NV_VRAM_VISIBLE, &(*end)->vram);

	if (!err)
		memory->host = pci->vram.bar.base + (*end)->vram->start;
	return err;
}

static int pin(struct nv_pci *pci, const struct nv_memory *memory, struct piece **end)
{
	return add_piece(end) ?: bare_pin(&pci->bare, memory->host, memory->bytes, &(*end)->region);
}

/* The process's own pages and not the module's, which no other card could pin. */
static int take_host_pages(struct nv_memory *memory)
{
	void *host = mmap(NULL, memory->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	if (host == MAP_FAILED)
		return error_no_memory();
	madvise(host, memory->bytes, MADV_DONTFORK);
	memory->host = host;
	return 0;
}

static void release(struct nv_pci *pci, struct nv_memory *memory, struct piece *pieces)
{
	free_pieces(pci, pieces);
	if (memory->kind == NV_MEMORY_HOST && memory->host)
		munmap(memory->host, memory->bytes);
}

int nv_pci_alloc(struct nv_card *card, struct nv_memory *memory)
{
	struct nv_pci *pci = pci_of(card);
	struct piece *pieces = NULL;
	int err;

	if (memory->kind != NV_MEMORY_USER)
		memory->host = NULL;
	if (memory->kind == NV_MEMORY_DEVICE)
		err = take_scattered_vram(pci, memory->bytes, &pieces);
	else if (memory->kind == NV_MEMORY_VISIBLE)
		err = take_visible_vram(pci, memory, &pieces);
	else if (memory->kind == NV_MEMORY_HOST)
		err = take_host_pages(memory) ?: pin(pci, memory, &pieces);
	else
		err = pin(pci, memory, &pieces);
	err = err ?: map_pieces(pci, memory, pieces);
	if (err)
		release(pci, memory, pieces);
	else
		memory->priv = pieces;
	return err;
}

void nv_pci_free(struct nv_card *card, struct nv_memory *memory)
{
	struct nv_pci *pci = pci_of(card);

	nv_space_unmap(pci, &pci->space, memory->address, memory->bytes);
	release(pci, memory, memory->priv);
}

int nv_pci_free_bytes(struct nv_card *card, uint64_t *bytes)
{
	*bytes = nv_vram_free_bytes(pci_of(card));
	return 0;
}

static int reach_vram(struct nv_pci *pci, struct nv_pci *owner, uint64_t start, uint64_t bytes,
		      struct bare_memory *region)
{
	if (!range_fits(start, bytes, owner->vram.bar.bytes))
		return error_set(-EOPNOTSUPP, "the memory is beyond the small BAR of %s",
				 owner->bare.bus);
	return bare_map_peer(&pci->bare, &owner->bare, RIG_BAR_VRAM, start, bytes, region);
}

/* Only the kernel knows whether the bridges between two cards carry their traffic. */
bool nv_pci_reaches(struct nv_card *card, struct nv_card *owner)
{
	struct nv_pci *pci = pci_of(card), *other = pci_of(owner);
	struct bare_memory trial;

	if (other->vram.bar.bytes < other->vram.bytes ||
	    reach_vram(pci, other, 0, getpagesize(), &trial))
		return false;
	bare_free(&pci->bare, &trial);
	return true;
}

int nv_pci_map_peer(struct nv_card *card, struct nv_card *owner, struct nv_memory *memory,
		    void **priv)
{
	struct piece *pieces = NULL, **end = &pieces;
	struct nv_pci *pci = pci_of(card);
	int err = is_vram(memory) ? 0 : pin(pci, memory, end);

	for (const struct piece *piece = memory->priv; is_vram(memory) && piece && !err;
	     piece = piece->next) {
		err = add_piece(end);
		if (err)
			break;
		err = reach_vram(pci, pci_of(owner), piece->vram->start, piece->vram->bytes,
				 &(*end)->region);
		end = &(*end)->next;
	}
	err = err ?: map_pieces(pci, memory, pieces);
	if (err)
		free_pieces(pci, pieces);
	else
		*priv = pieces;
	return err;
}

void nv_pci_unmap_peer(struct nv_card *card, struct nv_card *owner, struct nv_memory *memory,
		       void *priv)
{
	struct nv_pci *pci = pci_of(card);

	(void)owner;
	nv_space_unmap(pci, &pci->space, memory->address, memory->bytes);
	free_pieces(pci, priv);
}
