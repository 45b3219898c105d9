// SPDX-License-Identifier: MIT
/*
 * The GSP's image on its way into the write-protected region. The layout's rules are those of
 * kgspCalculateFbLayout, in rm:gsp/arch/turing/kernel_gsp_tu102.c and hopper/kernel_gsp_gh100.c.
 */
#include <inttypes.h>

#include "boot.h"

#define META_MAGIC  0xdc3aae21371a60b3ull
#define MIB	    SIM_MIB(1)
#define LEAST_HEAP  SIM_MIB(88) /* gsp_fw_heap.h */
#define PRESCRUBBED SIM_MIB(256)
#define FANOUT	    (NV_PAGE / sizeof(uint64_t))
#define CANARY	    0x5a17c0de2b6e91d3ull

/* GspFwWprMeta, in gsp_fw_wpr_meta.h */
struct meta {
	uint64_t magic, revision;
	uint64_t image, image_size, bootloader, bootloader_size;
	uint64_t code_offset, data_offset, manifest_offset;
	uint64_t signature, signature_size;
	uint64_t reserved, open_heap, open_heap_size, wpr_start, heap, heap_size;
	uint64_t image_offset, bootloader_offset, frts, frts_size, wpr_end;
	uint64_t vram_size, workspace, workspace_size, boot_count;
	uint64_t partition[2], crash_queue;
	uint32_t crash_queue_size, version, flags, pmu_size;
	uint64_t verified;
};

_Static_assert(sizeof(struct meta) == 256, "GspFwWprMeta");

struct rule {
	bool holds;
	const char *breach;
};

bool nv_boot_read(struct nv_gpu *gpu, struct nv_place from, void *data, size_t size)
{
	if (from.target == NV_VRAM || from.target == NV_INVALID_TARGET) {
		nv_read(gpu, from, data, size);
		return true;
	}
	if (from.address - sim_bar_address(gpu->card, 1) < sim_bar_size(gpu->card, 1) &&
	    !nv_shortcut(gpu,
			 "boot data is in VRAM, and is passed off as system memory through BAR1"))
		return false;
	return sim_dma_read(gpu->card, from.address, data, size);
}

static bool page_matches(struct nv_gpu *gpu, const char *what, uint64_t address,
			 struct nv_blob file, size_t offset)
{
	const size_t size = file.size - offset < NV_PAGE ? file.size - offset : NV_PAGE;
	uint8_t page[NV_PAGE];

	return nv_boot_read(gpu, nv_system(address), page, size) &&
	       (!memcmp(page, file.data + offset, size) ||
		nv_refuse(gpu, "%s differs from its file in the page at %#zx", what, offset));
}

bool nv_boot_matches(struct nv_gpu *gpu, const char *what, uint64_t address, struct nv_blob file)
{
	if (address % NV_FALCON_BLOCK)
		return nv_refuse(gpu, "%s is at %#" PRIx64 ", which is misaligned", what, address);
	for (size_t done = 0; done < file.size; done += NV_PAGE)
		if (!page_matches(gpu, what, address + done, file, done))
			return false;
	return true;
}

/* Three levels of page lists, of which the first has one entry: kgspCreateRadix3 */
static bool image_matches(struct nv_gpu *gpu, uint64_t root, struct nv_blob file)
{
	uint64_t middle, lists[FANOUT], pages[FANOUT];

	if (!nv_boot_read(gpu, nv_system(root), &middle, sizeof(middle)) ||
	    !nv_boot_read(gpu, nv_system(middle), lists, sizeof(lists)))
		return false;
	for (size_t i = 0; i * NV_PAGE < file.size; i++) {
		if (i % FANOUT == 0 &&
		    !nv_boot_read(gpu, nv_system(lists[i / FANOUT % FANOUT]), pages, sizeof(pages)))
			return false;
		if (!page_matches(gpu, "the GSP's image", pages[i % FANOUT], file, i * NV_PAGE))
			return false;
	}
	return true;
}

static bool obeys(struct nv_gpu *gpu, const struct rule *rules, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!rules[i].holds)
			return nv_refuse(gpu, "in GspFwWprMeta, %s", rules[i].breach);
	return true;
}

static bool describes(struct nv_gpu *gpu, const struct meta *meta, const struct nv_firmware *files)
{
	const struct rule rules[] = {
		{ meta->magic == META_MAGIC && meta->revision == 1,
		  "the magic or revision is wrong" },
		{ !meta->boot_count && !meta->verified, "bootCount or verified is set" },
		{ meta->image_size == files->image.size, "sizeOfRadix3Elf is not the image's" },
		{ meta->bootloader_size == files->bootloader.size,
		  "sizeOfBootloader is not its own" },
		{ meta->code_offset == files->code_offset &&
			  meta->data_offset == files->data_offset &&
			  meta->manifest_offset == files->manifest_offset,
		  "the bootloader's offsets are not its descriptor's" },
		{ meta->signature_size == files->signature.size, "sizeOfSignature is not its own" },
		{ meta->frts_size == NV_FRTS_SIZE, "frtsSize is not 1 MiB" },
		{ meta->heap_size >= LEAST_HEAP && meta->heap_size < gpu->chip->vram_size / 4 &&
			  meta->heap_size % MIB == 0,
		  "gspFwHeapSize is not a whole number of MiB, from 88" },
		{ meta->open_heap_size >= MIB && meta->open_heap_size < gpu->chip->vram_size / 4,
		  "nonWprHeapSize is less than 1 MiB, or absurd" },
	};

	return obeys(gpu, rules, SIM_COUNT(rules));
}

static bool is_below(uint64_t start, uint64_t size, uint64_t alignment, uint64_t end)
{
	return start && start % alignment == 0 && start <= end && size <= end - start;
}

static bool is_laid_out(struct nv_gpu *gpu, const struct meta *meta, uint64_t frts)
{
	const uint64_t vram = gpu->chip->vram_size;
	const struct rule rules[] = {
		{ meta->vram_size == vram, "fbSize is not the size of VRAM" },
		{ meta->workspace + meta->workspace_size == vram &&
			  meta->workspace_size >= NV_VGA_WORKSPACE,
		  "the VGA workspace is not the end of VRAM" },
		{ meta->frts == frts, "frtsOffset is not where FWSEC put FRTS" },
		{ meta->wpr_end == frts + NV_FRTS_SIZE && meta->wpr_end <= meta->workspace,
		  "gspFwWprEnd is not the end of FRTS, below the VGA workspace" },
		{ is_below(meta->bootloader_offset, meta->bootloader_size, NV_PAGE, frts),
		  "bootBinOffset is misaligned or overlaps FRTS" },
		{ is_below(meta->image_offset, meta->image_size, SIM_KIB(64),
			   meta->bootloader_offset),
		  "gspFwOffset is misaligned or overlaps the bootloader" },
		{ is_below(meta->heap, meta->heap_size, MIB, meta->image_offset),
		  "gspFwHeapOffset is misaligned or overlaps the image" },
		{ is_below(meta->wpr_start, sizeof(*meta), NV_WPR_ALIGNMENT, meta->heap),
		  "gspFwWprStart is misaligned or leaves no room below the heap" },
		{ is_below(meta->open_heap, meta->open_heap_size, NV_PAGE, meta->wpr_start),
		  "nonWprHeapOffset is misaligned or overlaps WPR2" },
		{ is_below(meta->reserved, 0, NV_PAGE, meta->open_heap),
		  "gspFwRsvdStart is misaligned or above the heaps" },
		{ vram - meta->reserved <= PRESCRUBBED || gpu->boot->scrubbed,
		  "the layout goes beyond the 256 MiB that are scrubbed" },
	};

	return obeys(gpu, rules, SIM_COUNT(rules));
}

/* Behind an FSP the driver gives only sizes. How the FMC pads them is not published. */
static bool lay_out(struct nv_gpu *gpu, struct meta *meta, uint64_t frts)
{
	const uint64_t above = gpu->chip->vram_size - frts - NV_FRTS_SIZE;
	const struct rule rules[] = {
		{ meta->workspace_size >= NV_VGA_WORKSPACE, "vgaWorkspaceSize is under 128 KiB" },
		{ meta->pmu_size, "pmuReservedSize is 0" },
		{ meta->workspace_size <= above && meta->pmu_size <= above - meta->workspace_size,
		  "the workspace and the PMU's memory do not fit above FRTS" },
	};

	meta->heap =
		(frts - meta->bootloader_size - meta->image_size - meta->heap_size) / MIB * MIB;
	meta->wpr_start = meta->heap - MIB;
	meta->open_heap = (meta->wpr_start - meta->open_heap_size) / MIB * MIB;
	meta->reserved = meta->open_heap;
	return obeys(gpu, rules, SIM_COUNT(rules));
}

bool nv_wpr2_fill(struct nv_gpu *gpu, struct nv_place at, uint64_t frts)
{
	const struct nv_firmware *files = nv_firmware(gpu);
	struct nv_boot *boot = gpu->boot;
	struct meta meta;

	nv_flush_to_system(gpu);
	if (!files || !nv_boot_read(gpu, at, &meta, sizeof(meta)) ||
	    !describes(gpu, &meta, files) ||
	    !(gpu->fsp ? lay_out(gpu, &meta, frts) : is_laid_out(gpu, &meta, frts)) ||
	    !nv_boot_matches(gpu, "the bootloader", meta.bootloader, files->bootloader) ||
	    !nv_boot_matches(gpu, "the GSP's signature", meta.signature, files->signature) ||
	    !image_matches(gpu, meta.image, files->image))
		return false;
	boot->layout = (struct nv_layout){ meta.reserved, meta.open_heap, meta.open_heap_size,
					   meta.wpr_start, frts };
	boot->wpr2_start = meta.wpr_start;
	boot->wpr2_end = frts + NV_FRTS_SIZE;
	for (uint64_t canary = boot->layout.reserved; canary < boot->wpr2_end; canary += MIB)
		nv_put64(gpu->card->vram, canary, CANARY);
	return true;
}

/* Writes through BAR1 are not trapped, so a word in each MiB stands guard. */
void nv_wpr2_audit(struct nv_gpu *gpu)
{
	const struct nv_boot *boot = gpu->boot;

	for (uint64_t at = boot->layout.reserved; at && at < boot->wpr2_end; at += MIB) {
		if (nv_get64(gpu->card->vram, at) != CANARY) {
			nv_complain(gpu, "the firmware's VRAM at %#" PRIx64 " was overwritten", at);
			return;
		}
	}
}

void nv_wpr2_lower(struct nv_gpu *gpu)
{
	struct nv_boot *boot = gpu->boot;

	nv_wpr2_audit(gpu);
	boot->layout = (struct nv_layout){ 0 };
	boot->wpr2_start = boot->wpr2_end = 0;
	boot->inherited = false;
}

void nv_wpr2_inherit(struct nv_gpu *gpu)
{
	gpu->boot->inherited = true;
	gpu->boot->wpr2_end = gpu->chip->vram_size - MIB;
	gpu->boot->wpr2_start = gpu->boot->wpr2_end - SIM_MIB(192);
}

bool nv_is_in_wpr2(const struct nv_gpu *gpu, struct nv_place place)
{
	return gpu->boot && place.target == NV_VRAM && place.address >= gpu->boot->wpr2_start &&
	       place.address < gpu->boot->wpr2_end;
}

bool nv_is_firmwares(const struct nv_gpu *gpu, struct nv_place place, uint64_t size)
{
	const uint64_t reserved = gpu->boot->layout.reserved;

	return place.target == NV_VRAM &&
	       (place.address > reserved || size > reserved - place.address);
}
