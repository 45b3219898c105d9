// SPDX-License-Identifier: MIT
/*
 * VRAM: who has which part, and the CPU's way to it. BAR 1 shows it from its start, all of it or
 * 256 MiB. The rest is reached, slowly, through the PRAMIN window.
 */
#include <inttypes.h>

#include "nv/pci/pci.h"

static int add_span(struct nv_vram *vram, struct ranges *pool, uint64_t start, uint64_t end)
{
	if (start >= end)
		return 0;
	vram->usable_bytes += end - start;
	return ranges_add(pool, start, end - start, pool);
}

/* The first page is left out, since an address of 0 often stands for none. */
int nv_vram_add(struct nv_pci *pci, uint64_t start, uint64_t end)
{
	struct nv_vram *vram = &pci->vram;

	start = align_up(MAX(start, 1), NV_SMALL_PAGE_BYTES);
	end = align_down(end, NV_SMALL_PAGE_BYTES);
	return add_span(vram, &vram->visible, start, MIN(end, vram->bar.bytes)) ?:
		       add_span(vram, &vram->hidden, MAX(start, vram->bar.bytes), end);
}

int nv_vram_alloc(struct nv_pci *pci, uint64_t bytes, enum nv_vram_place place,
		  struct range **range)
{
	uint64_t page = bytes < NV_HUGE_PAGE_BYTES ? NV_SMALL_PAGE_BYTES : NV_HUGE_PAGE_BYTES;
	struct nv_vram *vram = &pci->vram;
	struct ranges *first = place == NV_VRAM_HIDDEN_FIRST ? &vram->hidden : &vram->visible;
	struct ranges *second = place == NV_VRAM_HIDDEN_FIRST ? &vram->visible : &vram->hidden;
	int err;

	bytes = align_up(bytes, page);
	pthread_mutex_lock(&vram->lock);
	err = ranges_alloc(first, bytes, page, range);
	if (err == -ENOSPC && place != NV_VRAM_VISIBLE)
		err = ranges_alloc(second, bytes, page, range);
	pthread_mutex_unlock(&vram->lock);
	if (err != -ENOSPC)
		return err;
	if (place == NV_VRAM_VISIBLE && vram->bar.bytes < vram->bytes)
		return error_set(-ENOMEM,
				 "the %" PRIu64
				 " MiB of VRAM that the BAR shows have no room for %" PRIu64
				 " KiB; turn on Resizable BAR in the machine's firmware",
				 vram->bar.bytes >> 20, bytes >> 10);
	return error_set(-ENOMEM, "VRAM has no room for %" PRIu64 " KiB", bytes >> 10);
}

int nv_vram_alloc_zeroed(struct nv_pci *pci, uint64_t bytes, struct range **range)
{
	int err = nv_vram_alloc(pci, bytes, NV_VRAM_VISIBLE_FIRST, range);

	if (err)
		return err;
	err = nv_vram_write(pci, (*range)->start, NULL, divide_up(bytes, sizeof(uint64_t)));
	if (err) {
		nv_vram_free(pci, *range);
		*range = NULL;
	}
	return err;
}

void nv_vram_free(struct nv_pci *pci, struct range *range)
{
	if (!range)
		return;
	pthread_mutex_lock(&pci->vram.lock);
	ranges_free(range->owner, range);
	pthread_mutex_unlock(&pci->vram.lock);
}

uint64_t nv_vram_free_bytes(struct nv_pci *pci)
{
	uint64_t bytes;

	pthread_mutex_lock(&pci->vram.lock);
	bytes = pci->vram.visible.free_bytes + pci->vram.hidden.free_bytes;
	pthread_mutex_unlock(&pci->vram.lock);
	return bytes;
}

/* A read cannot pass the writes before it. The channels' USERD is always there to be read. */
void nv_vram_flush(struct nv_pci *pci)
{
	barrier_full();
	shared_read32(pci->vram.bar.base + pci->graphics.userd->start);
}

/* /proc moves the window too. */
static int write_through_window(struct nv_pci *pci, uint64_t address, const uint64_t *words,
				size_t count)
{
	uint64_t base = align_down(address, 1 << WINDOW_SHIFT);
	int err = bare_lock(&pci->bare);

	if (err)
		return err;
	nv_vram_flush(pci);
	nv_write(pci, pci->generation->window, base >> WINDOW_SHIFT);
	for (size_t i = 0; i < count; i++, address += sizeof(*words)) {
		uint64_t word = words ? words[i] : 0;

		if (address - base == PRAMIN_BYTES) {
			base = address;
			nv_write(pci, pci->generation->window, base >> WINDOW_SHIFT);
		}
		/* The low half has an entry's valid bit. */
		nv_write(pci, NV_PRAMIN + address - base + 4, word >> 32);
		nv_write(pci, NV_PRAMIN + address - base, word);
	}
	nv_read(pci, NV_PRAMIN + address - base - sizeof(*words));
	bare_unlock(&pci->bare);
	return 0;
}

int nv_vram_write(struct nv_pci *pci, uint64_t address, const uint64_t *words, size_t count)
{
	int err = nv_check_failure(pci);

	if (err)
		return err;
	if (address >= pci->vram.bar.bytes)
		return write_through_window(pci, address, words, count);
	for (size_t i = 0; i < count; i++)
		shared_write64(pci->vram.bar.base + address + i * sizeof(*words),
			       words ? words[i] : 0);
	barrier_write();
	return 0;
}

/* Two patterns, so that what an earlier owner left cannot pass. */
int nv_vram_test(struct nv_pci *pci)
{
	static const uint64_t patterns[] = { 0x0123456789abcdef, 0xfedcba9876543210 };
	uint64_t address = pci->graphics.userd->start;

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		int err = write_through_window(pci, address, &patterns[i], 1);
		uint64_t seen = shared_read64(pci->vram.bar.base + address);

		if (err)
			return err;
		if (seen != patterns[i])
			return nv_check_answers(pci) ?:
						       error_set(
							       -EIO,
							       "BAR 1 reads %#" PRIx64 " at %#" PRIx64
							       ", where VRAM was given %#" PRIx64
							       "; check that the machine's firmware decodes addresses above 4 GiB",
							       seen, address, patterns[i]);
	}
	return 0;
}
