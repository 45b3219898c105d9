// SPDX-License-Identifier: MIT
/* Memory that the card reaches over the bus. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/bare/card.h"
#include "core/error.h"
#include "core/reserve.h"
#include "core/util.h"

static int read_segments(struct bare_card *card, struct bare_memory *memory)
{
	int err = 0;

	for (uint32_t first = 0; first < memory->segment_count && !err;
	     first += RIG_DMA_SEGMENTS_MAX) {
		struct rig_ioc_dma_segments request = {
			.handle = memory->handle,
			.first = first,
			.count = MIN(memory->segment_count - first, RIG_DMA_SEGMENTS_MAX),
			.segments = (uintptr_t)&memory->segments[first],
		};

		err = bare_ioctl(card, RIG_IOC_DMA_SEGMENTS, &request, sizeof(request),
				 "read a scatter list");
	}
	return err;
}

/* Takes over a region that the module has made. The caller frees @memory if this fails. */
static int adopt(struct bare_card *card, const struct rig_dma_region *region, uint64_t bytes,
		 struct bare_memory *memory)
{
	uint64_t offset = 0;
	int err = 0;

	*memory = (struct bare_memory){
		.bytes = bytes,
		.handle = region->handle,
		.segment_count = region->segment_count,
		.segments = calloc(region->segment_count, sizeof(*memory->segments)),
		.segment_offsets = calloc(region->segment_count, sizeof(*memory->segment_offsets)),
	};
	if (!memory->segments || !memory->segment_offsets)
		return error_no_memory();
	if (region->segment_count == 1)
		memory->segments[0] = (struct rig_dma_segment){ region->dma_address, bytes };
	else
		err = read_segments(card, memory);
	for (uint32_t i = 0; i < memory->segment_count; i++) {
		memory->segment_offsets[i] = offset;
		offset += memory->segments[i].length;
	}
	return err;
}

int bare_alloc(struct bare_card *card, const struct bare_alloc *wanted, struct bare_memory *memory)
{
	struct rig_ioc_dma_alloc request = {
		.flags = wanted->contiguous ? RIG_DMA_CONTIGUOUS : 0,
		.length = align_up(wanted->bytes, getpagesize()),
		.address_bits = MIN(wanted->address_bits, card->info.dma_address_bits),
	};
	int err;

	*memory = (struct bare_memory){ 0 };
	if (wanted->bytes > card->info.max_dma_bytes)
		return error_set(-ENOMEM,
				 "a card takes at most %llu GiB of host memory in one piece",
				 (unsigned long long)card->info.max_dma_bytes >> 30);
	err = bare_ioctl(card, RIG_IOC_DMA_ALLOC, &request, sizeof(request),
			 "allocate host memory for the card");
	if (err)
		return err;
	err = adopt(card, &request.region, request.length, memory);
	if (!err)
		err = bare_mmap(card, request.mmap_offset, request.length, wanted->at,
				&memory->host);
	if (err)
		bare_free(card, memory);
	else
		memory->mapping = wanted->at ? BARE_MAPPED_OVER : BARE_MAPPED;
	return err;
}

int bare_pin(struct bare_card *card, void *host, size_t bytes, struct bare_memory *memory)
{
	size_t lead = (uintptr_t)host % getpagesize();
	struct rig_ioc_dma_pin request = {
		.address = (uintptr_t)host - lead,
		.length = align_up(lead + bytes, getpagesize()),
	};
	int err;

	*memory = (struct bare_memory){ 0 };
	err = bare_ioctl(card, RIG_IOC_DMA_PIN, &request, sizeof(request),
			 "pin host memory for the card");
	if (err)
		return err;
	err = adopt(card, &request.region, request.length, memory);
	if (err)
		bare_free(card, memory);
	else
		memory->host = (char *)host - lead;
	return err;
}

int bare_map_peer(struct bare_card *card, const struct bare_card *peer, uint32_t role,
		  uint64_t offset, uint64_t bytes, struct bare_memory *memory)
{
	struct rig_ioc_dma_map_peer request = {
		.peer_fd = peer->fd,
		.role = role,
		.offset = offset,
		.length = bytes,
	};
	int err;

	*memory = (struct bare_memory){ 0 };
	err = bare_ioctl(card, RIG_IOC_DMA_MAP_PEER, &request, sizeof(request),
			 "map the other card's memory");
	if (!err)
		err = adopt(card, &request.region, bytes, memory);
	if (err)
		bare_free(card, memory);
	return err;
}

void bare_free(struct bare_card *card, struct bare_memory *memory)
{
	struct rig_ioc_dma_free request = { .size = sizeof(request), .handle = memory->handle };

	if (memory->mapping == BARE_MAPPED)
		munmap(memory->host, memory->bytes);
	else if (memory->mapping == BARE_MAPPED_OVER)
		reserve_again(memory->host, memory->bytes);
	/* This fails only once the card is gone, and the module has then freed the region. */
	if (memory->handle)
		ioctl(card->fd, RIG_IOC_DMA_FREE, &request);
	free(memory->segments);
	free(memory->segment_offsets);
	*memory = (struct bare_memory){ 0 };
}

uint64_t bare_dma_address(const struct bare_memory *memory, uint64_t offset, uint64_t *run)
{
	uint32_t low = 0, high = memory->segment_count;

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		if (memory->segment_offsets[middle] <= offset)
			low = middle;
		else
			high = middle;
	}
	offset -= memory->segment_offsets[low];
	if (run)
		*run = memory->segments[low].length - offset;
	return memory->segments[low].dma_address + offset;
}
