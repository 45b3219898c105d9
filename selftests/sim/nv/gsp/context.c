// SPDX-License-Identifier: MIT
/*
 * The buffers of a graphics context, which the driver allocates and promotes to the GSP:
 * rm:gr/kernel_graphics_context.c and kernel_graphics_object.c. The first graphics object makes the
 * golden context, from which all others start, and only it needs the buffers that all share.
 */
#include <inttypes.h>

#include "gsp.h"
#include "mmu.h"

#define ENGINE_GRAPHICS	    1
#define PROPERTIES	    26
#define MAX_ENTRIES	    16
#define ENTRIES_AT	    48
#define MAIN		    0
#define PAGEPOOL	    4
#define PREEMPTION_PAGEPOOL 0x0d
#define SUBCONTEXT_HEADERS  (64 * NV_PAGE)

enum need {
	INITIALISED = 1,
	MAPPED = 2,
	BOTH = 3,
};

/*
 * By NV2080_CTRL_GPU_PROMOTE_CTX_BUFFER_ID, with the index at which each one's size is reported. A
 * driver asks for the sizes, so they are made up, and smaller than a real card's.
 */
static const struct kind {
	const char *name;
	unsigned int property;
	uint32_t size, alignment;
	enum need golden, other;
} kinds[NV_CONTEXT_BUFFERS] = {
	{ "MAIN", 0x00, 0x9c300, 0x1000, BOTH, BOTH },
	{ "PM", 0x09, 0x3000, 0x1000, 0, 0 },
	{ "PATCH", 0x10, 0x4000, 0x1000, BOTH, BOTH },
	{ "BUFFER_BUNDLE_CB", 0x11, 0x3000, 0x100, MAPPED, 0 },
	{ "PAGEPOOL", 0x12, 0x20000, 0x100, MAPPED, 0 },
	{ "ATTRIBUTE_CB", 0x13, 0x2d1000, 0x1000, MAPPED, 0 },
	{ "RTV_CB_GLOBAL", 0x14, 0x80000, 0x100, MAPPED, 0 },
	{ "GFXP_POOL", 0x15, 0x10000, 0x1000, 0, 0 },
	{ "GFXP_CTRL_BLK", 0x16, 0x1000, 0x1000, 0, 0 },
	{ "FECS_EVENT", 0x17, 0x10000, 0x1000, BOTH, 0 },
	{ "PRIV_ACCESS_MAP", 0x18, 0x80000, 0x1000, INITIALISED, 0 },
	{ "UNRESTRICTED_PRIV_ACCESS_MAP", 0x18, 0x80000, 0x1000, BOTH, 0 },
	{ "GLOBAL_PRIV_ACCESS_MAP", 0x18, 0x80000, 0x1000, 0, 0 },
};

/* NV2080_CTRL_GPU_PROMOTE_CTX_BUFFER_ENTRY */
struct entry {
	uint64_t physical, virtual, size;
	uint32_t attributes;
	uint16_t id;
	uint8_t initialises, unmapped;
};

uint32_t nv_get_context_sizes(struct nvrm_object *object, void *params)
{
	(void)object;
	memset(params, 0xff, PROPERTIES * sizeof(uint64_t));
	for (size_t i = 0; i < SIM_COUNT(kinds); i++)
		nv_put64(params, kinds[i].property * sizeof(uint64_t),
			 (uint64_t)kinds[i].alignment << 32 | kinds[i].size);
	/* Another buffer, for preempting graphics, whose size nouveau gives to the page pool. */
	nv_put64(params, PREEMPTION_PAGEPOOL * sizeof(uint64_t),
		 nv_get64(params, kinds[PAGEPOOL].property * sizeof(uint64_t)));
	return NV_OK;
}

static uint64_t least_size(unsigned int id)
{
	return kinds[id].size + (id == MAIN ? SUBCONTEXT_HEADERS : 0);
}

static bool initialise(struct nv_gsp *gsp, const struct entry *entry,
		       struct nv_context_buffer *buffer)
{
	static const enum nv_target targets[] = { NV_VRAM, NV_COHERENT, NV_NONCOHERENT,
						  NV_INVALID_TARGET };
	const struct nv_place place = { targets[entry->attributes & 3], entry->physical };
	const struct kind *kind = &kinds[entry->id];

	if (entry->size < least_size(entry->id))
		return nv_refuse(gsp->gpu,
				 "the context buffer %s has %#" PRIx64 " bytes of %#" PRIx64,
				 kind->name, entry->size, least_size(entry->id));
	if (!nv_is_usable(gsp, kind->name, place, entry->size, kind->alignment))
		return false;
	buffer->place = place;
	buffer->size = entry->size;
	if (entry->id == MAIN) {
		nv_write(gsp->gpu, place, (const uint8_t[NV_PAGE]){ 0 }, NV_PAGE);
		nv_write32(gsp->gpu, place, NV_CTXSW_CTL, NV_CTXSW_CTL_COMPUTE);
		nv_write32(gsp->gpu, place, NV_CTXSW_MAGIC_VALUE, NV_CTXSW_MAGIC);
	}
	return true;
}

static bool promote(struct nv_gsp *gsp, const struct entry *entry, struct nv_resource *group)
{
	if (entry->id >= NV_CONTEXT_BUFFERS)
		return nv_refuse(gsp->gpu, "there is no context buffer %u", entry->id);
	nv_trace(gsp->gpu, "      %s%s%s", kinds[entry->id].name,
		 entry->initialises ? ", initialised" : "", entry->virtual ? ", mapped" : "");
	if (entry->virtual % kinds[entry->id].alignment)
		return nv_refuse(gsp->gpu, "the context buffer %s is mapped out of alignment",
				 kinds[entry->id].name);
	if (entry->initialises && !initialise(gsp, entry, &group->buffers[entry->id]))
		return false;
	if (entry->virtual && !entry->unmapped)
		group->buffers[entry->id].address = entry->virtual;
	return true;
}

uint32_t nv_promote(struct nvrm_object *object, void *params)
{
	struct nvrm_object *target =
		nvrm_find(object->rm, nv_get32(params, 12), nv_get32(params, 16));
	struct nv_gsp *gsp = nv_gsp_of(object);
	const uint32_t count = nv_get32(params, 40);

	if (!target || (target->kind != NVRM_CHANNEL && target->kind != NVRM_GROUP))
		return NV_ERR_INVALID_OBJECT_HANDLE;
	if (nv_get32(params, 0) != ENGINE_GRAPHICS || !count || count > MAX_ENTRIES)
		return nv_deny(
			gsp, NV_ERR_INVALID_ARGUMENT,
			"only the graphics engine's context is promoted, in 1 to 16 entries");
	if (target->kind == NVRM_CHANNEL)
		target = target->group;
	for (size_t i = 0; i < count; i++) {
		struct entry entry;

		memcpy(&entry, (uint8_t *)params + ENTRIES_AT + i * sizeof(entry), sizeof(entry));
		if (!promote(gsp, &entry, nv_resource_of(target)))
			return NV_ERR_INVALID_ARGUMENT;
	}
	nv_rebuild_runlist(gsp, nv_runlist_of(gsp->gpu, ENGINE_GRAPHICS));
	return NV_OK;
}

static bool is_mapped(struct nv_gpu *gpu, uint64_t pdb, const struct nv_context_buffer *buffer,
		      uint64_t size)
{
	for (uint64_t offset = 0; offset < size; offset += NV_PAGE) {
		const struct nv_page page = nv_walk(gpu, pdb, buffer->address + offset);

		if (page.end != NV_WALK_MAPPED || nv_is_firmwares(gpu, page.place, 1) ||
		    (buffer->size && page.place.address != buffer->place.address + offset))
			return false;
	}
	return true;
}

static bool has_buffers(const struct nvrm_object *channel, bool golden)
{
	const char *whose = golden ? "the golden context" : "a channel's context";
	struct nv_gpu *gpu = nv_gsp_of(channel)->gpu;
	const uint64_t pdb = nv_channel_pdb(channel);

	if (!pdb)
		return nv_refuse(gpu, "%s is in an address space with no page directory", whose);
	for (unsigned int id = 0; id < NV_CONTEXT_BUFFERS; id++) {
		const struct nv_context_buffer *buffer =
			&nv_resource_of(channel->group)->buffers[id];
		const enum need need = golden ? kinds[id].golden : kinds[id].other;

		if (((need & INITIALISED) && !buffer->size) ||
		    ((need & MAPPED) && !buffer->address))
			return nv_refuse(gpu, "%s lacks its buffer %s", whose, kinds[id].name);
		if (buffer->address && !is_mapped(gpu, pdb, buffer, least_size(id)))
			return nv_refuse(gpu,
					 "the buffer %s of %s is not mapped where it was promoted",
					 kinds[id].name, whose);
	}
	return true;
}

bool nv_has_context(const struct nvrm_object *channel)
{
	return has_buffers(channel, false);
}

static uint32_t make_golden(struct nv_gsp *gsp, const struct nvrm_object *object)
{
	const struct nvrm_object *channel = object->parent;
	const enum nv_outcome outcome = nv_reach(gsp->gpu, NV_STAGE_GOLDEN);

	if (outcome == NV_STOPS)
		gsp->state = NV_GSP_HUNG;
	if (outcome != NV_GOES_ON)
		return NV_ERR_NO_MEMORY;
	if (!nv_resource_of(channel)->privileged)
		return nv_deny(
			gsp, NV_ERR_INVALID_STATE,
			"there is no golden context yet, and only a privileged channel makes it");
	if (!has_buffers(channel, true))
		return NV_ERR_INVALID_STATE;
	/* kgraphicsCreateGoldenImageChannel_IMPL uses the compute class only under MIG. */
	if (object->kind == NVRM_COMPUTE &&
	    !nv_shortcut(gsp->gpu, "the golden context is made by a compute object"))
		return NV_ERR_INVALID_STATE;
	gsp->has_golden = true;
	gsp->gpu->graphics = (struct nv_graphics){ .loaded = true, .partition_ctl = 0x2 };
	return NV_OK;
}

/* Any other context may be promoted later, up to its channel's next doorbell. */
uint32_t nv_graphics_object_created(struct nvrm_object *object)
{
	struct nv_resource *channel = nv_resource_of(object->parent);
	struct nv_gsp *gsp = nv_gsp_of(object);
	const uint32_t status = gsp->has_golden ? NV_OK : make_golden(gsp, object);

	if (!status) {
		channel->computes = true;
		channel->vetted = false;
	}
	return status;
}
