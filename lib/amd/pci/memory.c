// SPDX-License-Identifier: MIT
/* VRAM, host memory and other cards' memory, at addresses that the whole process agrees on. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "amd/pci/internal.h"
#include "core/reserve.h"

#define HUGE_PAGE MIB(2)

/* A stretch of a mapping: VRAM of this card, or else what the bus reaches. */
struct piece {
	struct range *vram;
	struct bare_memory bus;
};

struct mapping {
	size_t count;
	struct piece *pieces;
	void *addresses; /* reserved; NULL in a peer's mapping */
};

static int add_vram(struct pci_card *card, uint64_t start, uint64_t end)
{
	start = align_up(start, HUGE_PAGE);
	end = align_down(end, HUGE_PAGE);
	return start < end ? ranges_add(&card->vram_ranges, start, end - start, NULL) : 0;
}

int amd_memory_start(struct pci_card *card)
{
	const struct reservations *reserved = &card->reserved;
	uint64_t start = amd_tables_end(card);

	return add_vram(card, start, MIN(reserved->hole, reserved->top)) ?:
		       add_vram(card, MAX(start, reserved->hole + reserved->hole_bytes),
				reserved->top);
}

void amd_cut_off(struct pci_card *card)
{
	amd_lose(card);
	bare_set_master(&card->bare, false);
	card->is_cut_off = true;
}

static struct piece *add_piece(struct mapping *mapping)
{
	struct piece *pieces = reallocarray(mapping->pieces, mapping->count + 1, sizeof(*pieces));

	if (!pieces)
		return NULL;
	mapping->pieces = pieces;
	pieces[mapping->count] = (struct piece){ 0 };
	return &pieces[mapping->count++];
}

/* In one piece if it can, or else in the largest that are free. */
static int take_vram(struct pci_card *card, struct mapping *mapping, uint64_t bytes)
{
	uint64_t left = bytes, size = bytes, free_bytes = card->vram_ranges.free_bytes;
	int err = bytes > free_bytes ? -ENOSPC : 0;

	while (left && !err) {
		struct piece *piece = add_piece(mapping);

		if (!piece)
			return error_no_memory();
		for (size = MIN(size, left);; size = align_up(size / 2, HUGE_PAGE)) {
			uint64_t alignment = MIN(UINT64_C(1) << log2_floor(size), HUGE_PAGE);

			err = ranges_alloc(&card->vram_ranges, size, alignment, &piece->vram);
			if (err != -ENOSPC || size <= HUGE_PAGE)
				break;
		}
		left -= size;
	}
	if (err == -ENOSPC)
		return error_set(-ENOMEM,
				 "out of memory: %" PRIu64 " KiB of VRAM are wanted and %" PRIu64
				 " are free",
				 bytes >> 10, free_bytes >> 10);
	return err;
}

static int show_vram(struct pci_card *card, const struct mapping *mapping)
{
	char *at = mapping->addresses;
	int err = 0;

	for (size_t i = 0; i < mapping->count && !err; i++) {
		const struct range *vram = mapping->pieces[i].vram;

		err = bare_map_bar_at(&card->bare, &card->vram, vram->start, vram->bytes, at);
		at += vram->bytes;
	}
	return err;
}

static int pin(struct pci_card *card, struct mapping *mapping, const struct amd_memory *memory)
{
	struct piece *piece = add_piece(mapping);

	if (!piece)
		return error_no_memory();
	return bare_pin(&card->bare, memory->host, memory->bytes, &piece->bus);
}

/* Ordinary pages, since another card cannot pin those that the module allocates. */
static int populate(void *at, uint64_t bytes)
{
	if (mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
		 0) == MAP_FAILED)
		return error_no_memory();
	madvise(at, bytes, MADV_DONTFORK);
	if (bytes >= HUGE_PAGE)
		madvise(at, bytes, MADV_HUGEPAGE);
	return 0;
}

static int back(struct pci_card *card, struct mapping *mapping, struct amd_memory *memory)
{
	if (memory->kind != AMD_MEMORY_USER)
		memory->host = memory->kind == AMD_MEMORY_DEVICE ? NULL : mapping->addresses;
	switch (memory->kind) {
	case AMD_MEMORY_DEVICE:
		return take_vram(card, mapping, memory->bytes);
	case AMD_MEMORY_VISIBLE:
		return take_vram(card, mapping, memory->bytes) ?: show_vram(card, mapping);
	case AMD_MEMORY_HOST:
		return populate(memory->host, memory->bytes) ?: pin(card, mapping, memory);
	default:
		return pin(card, mapping, memory);
	}
}

static int map_piece(struct pci_card *card, const struct piece *piece, uint64_t *address)
{
	int err = 0;

	if (piece->vram) {
		err = amd_tables_map(card, *address, card->vram_physical + piece->vram->start,
				     piece->vram->bytes, false);
		*address += piece->vram->bytes;
	}
	for (uint32_t i = 0; i < piece->bus.segment_count && !err; i++) {
		const struct rig_dma_segment *segment = &piece->bus.segments[i];

		err = amd_tables_map(card, *address, segment->dma_address, segment->length, true);
		*address += segment->length;
	}
	return err;
}

static void unmap(struct pci_card *card, const struct amd_memory *memory)
{
	if (amd_tables_unmap(card, memory->address, memory->bytes))
		amd_cut_off(card);
}

static int map(struct pci_card *card, const struct mapping *mapping,
	       const struct amd_memory *memory)
{
	uint64_t address = memory->address;
	int err = 0;

	for (size_t i = 0; i < mapping->count && !err; i++)
		err = map_piece(card, &mapping->pieces[i], &address);
	if (!err && amd_hub_invalidate(card, false)) {
		amd_cut_off(card);
		err = -ENODEV;
	}
	if (err)
		unmap(card, memory);
	return amd_check_lost(card) && err ? -ENODEV : err;
}

static void release(struct pci_card *card, struct mapping *mapping, uint64_t bytes)
{
	for (size_t i = 0; i < mapping->count; i++) {
		ranges_free(&card->vram_ranges, mapping->pieces[i].vram);
		bare_free(&card->bare, &mapping->pieces[i].bus);
	}
	reserve_release(mapping->addresses, bytes);
	free(mapping->pieces);
	free(mapping);
}

int amd_pci_alloc(struct amd_card *base, struct amd_memory *memory)
{
	struct pci_card *card = pci_card_of(base);
	struct mapping *mapping = calloc(1, sizeof(*mapping));
	int err;

	if (!mapping)
		return error_no_memory();
	err = reserve_addresses(memory->bytes,
				MIN(UINT64_C(1) << log2_floor(memory->bytes), HUGE_PAGE),
				&mapping->addresses);
	memory->address = (uintptr_t)mapping->addresses;
	pthread_mutex_lock(&card->lock);
	err = err				  ?:
		      amd_check_lost(card)	  ?:
		      back(card, mapping, memory) ?:
						    map(card, mapping, memory);
	if (err)
		release(card, mapping, memory->bytes);
	pthread_mutex_unlock(&card->lock);
	memory->priv = err ? NULL : mapping;
	return err;
}

static void drop(struct pci_card *card, struct mapping *mapping, const struct amd_memory *memory)
{
	pthread_mutex_lock(&card->lock);
	unmap(card, memory);
	release(card, mapping, memory->bytes);
	pthread_mutex_unlock(&card->lock);
}

void amd_pci_free(struct amd_card *base, struct amd_memory *memory)
{
	if (memory->priv)
		drop(pci_card_of(base), memory->priv, memory);
	memory->priv = NULL;
}

/* Only the kernel knows whether the bridges between two cards pass their traffic. */
bool amd_pci_reaches(struct amd_card *base, struct amd_card *owner)
{
	struct pci_card *card = pci_card_of(base);
	struct bare_memory page;

	if (owner->ops != base->ops || !has_large_bar(pci_card_of(owner)) ||
	    bare_map_peer(&card->bare, &pci_card_of(owner)->bare, RIG_BAR_VRAM, 0, getpagesize(),
			  &page))
		return false;
	bare_free(&card->bare, &page);
	return true;
}

static int borrow_vram(struct pci_card *card, struct mapping *mapping, struct pci_card *owner,
		       const struct mapping *owned)
{
	int err = 0;

	for (size_t i = 0; i < owned->count && !err; i++) {
		const struct range *vram = owned->pieces[i].vram;
		struct piece *piece = add_piece(mapping);

		if (!piece)
			return error_no_memory();
		err = bare_map_peer(&card->bare, &owner->bare, RIG_BAR_VRAM, vram->start,
				    vram->bytes, &piece->bus);
	}
	return err;
}

int amd_pci_map_peer(struct amd_card *base, struct amd_card *owner, struct amd_memory *memory,
		     void **priv)
{
	bool is_host = memory->kind == AMD_MEMORY_HOST || memory->kind == AMD_MEMORY_USER;
	struct pci_card *card = pci_card_of(base);
	struct mapping *mapping;
	int err;

	if (!is_host && owner->ops != base->ops)
		return error_set(-EXDEV, "the other card is on another path");
	mapping = calloc(1, sizeof(*mapping));
	if (!mapping)
		return error_no_memory();
	err = is_host ? pin(card, mapping, memory) :
			borrow_vram(card, mapping, pci_card_of(owner), memory->priv);
	pthread_mutex_lock(&card->lock);
	err = err ?: amd_check_lost(card) ?: map(card, mapping, memory);
	if (err)
		release(card, mapping, memory->bytes);
	else
		*priv = mapping;
	pthread_mutex_unlock(&card->lock);
	return err;
}

void amd_pci_unmap_peer(struct amd_card *base, struct amd_card *owner, struct amd_memory *memory,
			void *priv)
{
	(void)owner;
	drop(pci_card_of(base), priv, memory);
}
