// SPDX-License-Identifier: MIT
/*
 * The buffers in which the graphics engine keeps a context. The driver allocates them and the GSP
 * fills them, from the "golden" image that it makes for the first context. From NVIDIA's
 * kernel_graphics.c, kernel_graphics_context.c, ctrl0080fifo.h, ctrl2080gpu.h and ctrl90f1.h.
 */
#include "nv/pci/pci.h"

#define NV2080_CTRL_CMD_GPU_PROMOTE_CTX				     0x2080012b
#define NV2080_CTRL_CMD_INTERNAL_STATIC_KGR_GET_CONTEXT_BUFFERS_INFO 0x20800a32
#define NV90F1_CTRL_CMD_VASPACE_COPY_SERVER_RESERVED_PDES	     0x90f10106

#define GOLDEN_CLIENT	    0xc1d00001
#define GOLDEN_RING_ENTRIES 32
#define SUBCONTEXT_HEADERS  (64 * KIB(4))
#define BUFFER_BYTES_MAX    MIB(512)
#define VRAM_NOT_IN_L2	    4 /* NV2080_CTRL_GPU_INITIALIZE_CTX_* */

/* The GSP maps its own things in this part of an address space that it shares with the driver. */
#define SERVER_ADDRESS	 GIB(4)
#define SERVER_BYTES	 MIB(512)
#define SERVER_LEVEL	 2
#define APERTURE_OF_VRAM 1

enum {
	IS_FILLED = 1 << 0, /* by the GSP, once */
	IS_READ_ONLY = 1 << 1,
	IS_ALIGNED_TO_SIZE = 1 << 2,
	IS_NOT_FOR_GOLDEN = 1 << 3, /* these two are about mapping it */
	IS_ONLY_FOR_GOLDEN = 1 << 4,
};

static const struct {
	uint8_t size_index; /* NV0080_CTRL_FIFO_GET_ENGINE_CONTEXT_PROPERTIES_ENGINE_ID_* */
	uint8_t id;	    /* NV2080_CTRL_GPU_PROMOTE_CTX_BUFFER_ID_* */
	uint8_t traits;
} buffers[NV_CONTEXT_COUNT] = {
	[NV_CONTEXT_MAIN] = { 0x00, 0, IS_FILLED },
	[NV_CONTEXT_PATCH] = { 0x10, 2, IS_FILLED },
	{ 0x11, 3, 0 },						    /* bundles */
	{ 0x12, 4, 0 },						    /* page pool */
	{ 0x13, 5, IS_ALIGNED_TO_SIZE },			    /* attributes */
	{ 0x14, 6, 0 },						    /* render target views */
	{ 0x17, 9, IS_FILLED },					    /* context-switch events */
	{ 0x18, 10, IS_FILLED | IS_READ_ONLY | IS_NOT_FOR_GOLDEN }, /* registers a user may reach */
	{ 0x18, 11, IS_FILLED | IS_READ_ONLY | IS_ONLY_FOR_GOLDEN }, /* and a privileged channel */
};

/* NV2080_CTRL_GPU_PROMOTE_CTX_PARAMS */
struct promotion {
	uint32_t engine_type, unused0[2], client, channel, unused1;
	uint64_t unused2[2];
	uint32_t count;
	struct promoted {
		uint64_t vram_address, address, bytes;
		uint32_t attributes;
		uint16_t id;
		uint8_t is_to_be_filled, is_unmapped;
	} buffers[16];
};

_Static_assert(sizeof(struct promotion) == 560, "NV2080_CTRL_GPU_PROMOTE_CTX_PARAMS");

static int read_sizes(struct nv_pci *pci)
{
	struct {
		uint32_t bytes, alignment;
	} engines[8][26] = { 0 };
	int err = nv_rm_control(&pci->internal, pci->internal.subdevice,
				NV2080_CTRL_CMD_INTERNAL_STATIC_KGR_GET_CONTEXT_BUFFERS_INFO,
				engines, sizeof(engines), "ask the sizes of the context buffers");

	for (size_t i = 0; i < NV_CONTEXT_COUNT && !err; i++) {
		uint32_t bytes = engines[0][buffers[i].size_index].bytes;

		if (bytes == UINT32_MAX)
			bytes = 0;
		if (bytes > BUFFER_BYTES_MAX || (!bytes && i == NV_CONTEXT_MAIN))
			return error_set(-EPROTO, "the GSP asks for %u bytes for context buffer %u",
					 bytes, buffers[i].id);
		if (i == NV_CONTEXT_MAIN)
			bytes = align_up(bytes, NV_SMALL_PAGE_BYTES) + SUBCONTEXT_HEADERS;
		pci->graphics.context_bytes[i] = bytes;
	}
	return err;
}

static int alloc_buffer(struct nv_pci *pci, size_t index, struct nv_context_memory *memory)
{
	uint64_t bytes = pci->graphics.context_bytes[index], alignment = NV_HUGE_PAGE_BYTES;
	int err;

	if (!bytes)
		return 0;
	if (buffers[index].traits & IS_FILLED)
		err = nv_vram_alloc_zeroed(pci, bytes, &memory->vram);
	else
		err = nv_vram_alloc(pci, bytes, NV_VRAM_HIDDEN_FIRST, &memory->vram);
	while (buffers[index].traits & IS_ALIGNED_TO_SIZE && alignment < bytes)
		alignment *= 2;
	err = err   ?:
		      nv_address_alloc(align_up(bytes, NV_HUGE_PAGE_BYTES) + alignment -
					       NV_HUGE_PAGE_BYTES,
				       true, &memory->addresses);
	if (!err)
		memory->address = align_up(memory->addresses->start, alignment);
	return err;
}

/* @space is NULL if the buffer is mapped in none that lives on. */
static void free_buffer(struct nv_pci *pci, struct nv_space *space,
			struct nv_context_memory *memory)
{
	if (space && memory->addresses)
		nv_space_unmap(pci, space, memory->address, memory->vram->bytes);
	nv_address_free(memory->addresses);
	nv_vram_free(pci, memory->vram);
	*memory = (struct nv_context_memory){ 0 };
}

static bool is_mapped(size_t index, bool is_golden)
{
	return !(buffers[index].traits & (is_golden ? IS_NOT_FOR_GOLDEN : IS_ONLY_FOR_GOLDEN));
}

static int map_buffer(struct nv_pci *pci, struct nv_space *space, size_t index,
		      const struct nv_context_memory *memory)
{
	if (!memory->vram || !is_mapped(index, space != &pci->space))
		return 0;
	return nv_space_map(pci, space, memory->address, memory->vram->start, memory->vram->bytes,
			    NV_PAGE_PRIVILEGED |
				    (buffers[index].traits & IS_READ_ONLY ? NV_PAGE_READ_ONLY : 0));
}

static int create_own(struct nv_pci *pci, struct nv_space *space, struct nv_context *context)
{
	int err = 0;

	for (size_t i = 0; i < NV_CONTEXT_OWN_COUNT && !err; i++)
		err = alloc_buffer(pci, i, &context->own[i]) ?:
			      map_buffer(pci, space, i, &context->own[i]);
	return err ?: nv_space_commit(pci, space);
}

static int map_shared(struct nv_pci *pci, struct nv_space *space)
{
	int err = 0;

	for (size_t i = NV_CONTEXT_OWN_COUNT; i < NV_CONTEXT_COUNT && !err; i++)
		err = map_buffer(pci, space, i, &pci->graphics.shared[i]);
	return err;
}

/*
 * Each channel is told the addresses. A buffer's place in VRAM goes only to the first that has it.
 */
static int promote(struct nv_pci *pci, struct nv_rm *rm, struct nv_context *context,
		   uint32_t channel)
{
	bool is_golden = rm != &pci->card.rm;
	struct promotion params = {
		.engine_type = NV2080_ENGINE_TYPE_GRAPHICS,
		.client = rm->client,
		.channel = channel,
	};
	int err;

	for (size_t i = 0; i < NV_CONTEXT_COUNT; i++) {
		bool is_own = i < NV_CONTEXT_OWN_COUNT;
		const struct nv_context_memory *memory =
			is_own ? &context->own[i] : &pci->graphics.shared[i];
		struct promoted entry = {
			.address = is_mapped(i, is_golden) ? memory->address : 0,
			.id = buffers[i].id,
			.is_to_be_filled = buffers[i].traits & IS_FILLED &&
					   (is_own ? !context->is_initialized : is_golden),
			.is_unmapped = !is_mapped(i, is_golden),
		};

		if (!memory->vram || (entry.is_unmapped && !entry.is_to_be_filled))
			continue;
		if (entry.is_to_be_filled) {
			entry.vram_address = memory->vram->start;
			entry.bytes = pci->graphics.context_bytes[i];
			entry.attributes = VRAM_NOT_IN_L2;
		}
		params.buffers[params.count++] = entry;
	}
	err = nv_rm_control(rm, rm->subdevice, NV2080_CTRL_CMD_GPU_PROMOTE_CTX, &params,
			    sizeof(params), "give a channel its context buffers");
	context->is_initialized |= !err;
	return err;
}

int nv_context_create(struct nv_pci *pci, struct nv_context *context)
{
	return create_own(pci, &pci->space, context);
}

int nv_context_bind(struct nv_pci *pci, struct nv_context *context, uint32_t channel)
{
	return promote(pci, &pci->card.rm, context, channel);
}

void nv_context_free(struct nv_pci *pci, struct nv_context *context)
{
	for (size_t i = 0; i < NV_CONTEXT_OWN_COUNT; i++)
		free_buffer(pci, &pci->space, &context->own[i]);
}

int nv_context_map_shared(struct nv_pci *pci)
{
	return map_shared(pci, &pci->space) ?: nv_space_commit(pci, &pci->space);
}

void nv_context_free_shared(struct nv_pci *pci)
{
	for (size_t i = NV_CONTEXT_OWN_COUNT; i < NV_CONTEXT_COUNT; i++)
		free_buffer(pci, NULL, &pci->graphics.shared[i]);
}

/* All of it lasts only until the GSP has made its image. */
struct golden {
	struct nv_rm rm;
	struct nv_space space;
	struct nv_context context;
	struct nv_seat seat;
	struct bare_memory method_buffer;
	uint32_t channel, object;
};

/* Tells the GSP the tables that lead to its part, from the root down. */
static int share_space(struct nv_pci *pci, struct golden *golden)
{
	const struct nv_table_format *format = pci->generation->tables;
	struct {
		uint32_t subdevice, subdevice_id;
		uint64_t page_bytes, first, last;
		uint32_t count;
		struct shared_table {
			uint64_t vram_address, bytes;
			uint32_t aperture;
			uint8_t shift;
		} tables[NV_TABLE_LEVELS_MAX];
	} params = {
		.page_bytes = SERVER_BYTES,
		.first = SERVER_ADDRESS,
		.last = SERVER_ADDRESS + SERVER_BYTES - 1,
		.count = format->level_count - SERVER_LEVEL,
	};

	for (uint32_t i = 0; i < params.count; i++) {
		unsigned int number = format->level_count - 1 - i;
		const struct nv_table_level *level = &format->levels[number];
		struct shared_table *table = &params.tables[i];
		int err = nv_space_table(pci, &golden->space, SERVER_ADDRESS, number,
					 &table->vram_address);

		if (err)
			return err;
		table->bytes = (uint64_t)level->entry_bytes << level->bits;
		table->aperture = APERTURE_OF_VRAM;
		table->shift = level->shift;
	}
	nv_vram_flush(pci);
	return nv_rm_control(&golden->rm, golden->rm.vaspace,
			     NV90F1_CTRL_CMD_VASPACE_COPY_SERVER_RESERVED_PDES, &params,
			     sizeof(params), "share page tables with the GSP");
}

/* The channel is never scheduled, so its ring is nowhere. */
static int make_channel(struct nv_pci *pci, struct golden *golden)
{
	struct nv_rm_channel_params params = {
		.ring_entries = GOLDEN_RING_ENTRIES,
		.vaspace = golden->rm.vaspace,
		.engine_type = NV2080_ENGINE_TYPE_GRAPHICS,
	};
	int err = nv_share(pci, NULL, pci->graphics.method_buffer_bytes, &golden->method_buffer);

	err = err ?: nv_seat_take(pci, &golden->seat, &golden->method_buffer, true, &params);
	return err   ?:
		       nv_rm_alloc_channel(&golden->rm, golden->rm.device,
					   pci->card.facts.chip->channel_class, &params,
					   &golden->channel);
}

static void free_golden(struct nv_pci *pci, struct golden *golden)
{
	nv_rm_free(&golden->rm, golden->channel, &golden->object);
	nv_rm_free(&golden->rm, golden->rm.device, &golden->channel);
	nv_client_close(&golden->rm);
	nv_seat_release(pci, &golden->seat);
	bare_free(&pci->bare, &golden->method_buffer);
	/* The MMU knows a space by the address of its root, which the next one may get. */
	if (golden->space.root)
		nv_space_unmap(pci, &golden->space, 0, UINT64_C(1) << 40);
	for (size_t i = 0; i < NV_CONTEXT_OWN_COUNT; i++)
		free_buffer(pci, NULL, &golden->context.own[i]);
	nv_space_destroy(pci, &golden->space);
}

int nv_context_make_golden(struct nv_pci *pci)
{
	struct golden golden = { 0 };
	int err = read_sizes(pci);

	for (size_t i = NV_CONTEXT_OWN_COUNT; i < NV_CONTEXT_COUNT && !err; i++)
		err = alloc_buffer(pci, i, &pci->graphics.shared[i]);
	err = err ?: nv_space_create(pci, &golden.space);
	err = err ?: nv_client_open(pci, GOLDEN_CLIENT, &golden.rm);
	err = err ?: nv_rm_alloc_vaspace(&golden.rm, 0, 0, 0);
	err = err ?: share_space(pci, &golden);
	err = err ?: make_channel(pci, &golden);
	err = err ?: map_shared(pci, &golden.space);
	err = err ?: create_own(pci, &golden.space, &golden.context);
	err = err ?: promote(pci, &golden.rm, &golden.context, golden.channel);
	/* The drivers that free this channel again all make the image with a 3D object. */
	err = err   ?:
		      nv_rm_alloc(&golden.rm, golden.channel, pci->generation->graphics_class, NULL,
				  0, "the first 3D object", &golden.object);
	free_golden(pci, &golden);
	return err ?: nv_check_failure(pci);
}
