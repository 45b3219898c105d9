// SPDX-License-Identifier: MIT
/* The register map, and the rules that hold for every register. */
#include "amd/gpu.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct mapping {
	uint64_t address;
	struct unit *unit;
	const struct reg *reg;
	unsigned int key;
	int copy;	/* its place in an array, or -1 */
	uint32_t value; /* a setting's */
};

const struct ipd_block *gpu_block(const struct gpu *gpu, enum ipd_hwid hwid)
{
	for (const struct ipd_block *block = gpu->table.blocks; block->instances; block++) {
		if (block->hwid == hwid)
			return block;
	}
	return NULL;
}

bool gpu_is_harvested(const struct gpu *gpu, enum ipd_hwid hwid, unsigned int instance)
{
	for (size_t i = 0; i < SIM_COUNT(gpu->table.harvest); i++) {
		if (gpu->table.harvest[i].hwid == hwid &&
		    gpu->table.harvest[i].instance == instance)
			return true;
	}
	return false;
}

/* As aqua_vanjaram_init_soc_config() tells it, by the die's copy engines. */
bool gpu_has_aid(const struct gpu *gpu, unsigned int aid)
{
	unsigned int engines = 0;

	if (!aid || gpu->chip->level != GFX9)
		return !aid;
	for (unsigned int i = 0; i < 4; i++)
		engines |= !gpu_is_harvested(gpu, HWID_SDMA0, 4 * aid + i) << i;
	return engines == 0xf || engines == 0x3 || engines == 0xc;
}

struct unit *gpu_add_unit(struct gpu *gpu, const struct part *part, enum ipd_hwid hwid,
			  unsigned int instance, size_t state_size)
{
	struct unit *unit = sim_alloc(sizeof(*unit));

	*unit = (struct unit){
		.gpu = gpu,
		.part = part,
		.block = gpu_block(gpu, hwid),
		.instance = instance,
		.state = state_size ? sim_alloc(state_size) : NULL,
		.next = gpu->units,
	};
	assert(unit->block);
	gpu->units = unit;
	return unit;
}

static void add_mapping(struct gpu *gpu, struct mapping mapping)
{
	if (gpu->mapped == gpu->map_room) {
		struct mapping *old = gpu->map;

		gpu->map_room = 2 * gpu->map_room + 1024;
		gpu->map = sim_alloc(gpu->map_room * sizeof(*old));
		if (old)
			memcpy(gpu->map, old, gpu->mapped * sizeof(*old));
		free(old);
	}
	gpu->map[gpu->mapped++] = mapping;
}

static void map_copy(struct unit *unit, const struct reg *regs, size_t count, uint64_t shift,
		     unsigned int key, int copy)
{
	for (const struct reg *reg = regs; reg < regs + count; reg++) {
		const struct place *place = &reg->places[unit->gpu->chip->level];
		uint64_t address = place->offset + shift;

		if (!place->exists)
			continue;
		if (place->segment != ABSOLUTE)
			address += ipd_base(unit->block, unit->instance, place->segment);
		add_mapping(unit->gpu,
			    (struct mapping){ address, unit, reg, reg->key + key, copy, 0 });
	}
}

void gpu_map(struct unit *unit, const struct reg *regs, size_t count, uint64_t shift,
	     unsigned int key)
{
	map_copy(unit, regs, count, shift, key, -1);
}

void gpu_map_array(struct unit *unit, const struct reg *regs, size_t count, unsigned int copies,
		   uint32_t stride, unsigned int key_stride)
{
	for (unsigned int i = 0; i < copies; i++)
		map_copy(unit, regs, count, (uint64_t)i * stride, i * key_stride, i);
}

static int by_address(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

void gpu_sort_map(struct gpu *gpu)
{
	qsort(gpu->map, gpu->mapped, sizeof(*gpu->map), by_address);
	for (size_t i = 1; i < gpu->mapped; i++)
		assert(gpu->map[i - 1].address != gpu->map[i].address);
}

static struct mapping *find(const struct gpu *gpu, uint64_t address)
{
	return bsearch(&(struct mapping){ .address = address }, gpu->map, gpu->mapped,
		       sizeof(*gpu->map), by_address);
}

bool gpu_is_mapped(const struct gpu *gpu, uint64_t address)
{
	return find(gpu, address);
}

uint64_t gpu_address_of(const struct gpu *gpu, const struct part *part, unsigned int instance,
			const char *name, unsigned int nth)
{
	for (const struct mapping *at = gpu->map; at < gpu->map + gpu->mapped; at++) {
		if (at->unit->part == part && at->unit->instance == instance &&
		    !strcmp(at->reg->name, name) && !nth--)
			return at->address;
	}
	return UINT64_MAX;
}

void gpu_clear_settings(struct gpu *gpu)
{
	for (size_t i = 0; i < gpu->mapped; i++)
		gpu->map[i].value = 0;
}

static bool has_power(const struct mapping *mapping, bool write)
{
	const struct unit *unit = mapping->unit;
	const struct reg *reg = mapping->reg;
	struct gpu *gpu = unit->gpu;

	if (!unit->part->is_powered || unit->part->is_powered(unit))
		return true;
	if ((reg->flags & REG_EARLY) && gpu->stage >= STAGE_PSP)
		return true;
	if (!gpu->forgives_shortcuts || !unit->part->in_gc)
		return false;
	if (rlc_cut_short(gpu))
		return true;
	return (reg->flags & REG_SURVIVABLE) && !write &&
	       gpu_shortcut(gpu, "%s was read while the GC had no power", reg->name);
}

/* Why this access is not allowed, or NULL. */
static const char *objection(const struct mapping *mapping, bool write)
{
	const struct unit *unit = mapping->unit;
	const struct reg *reg = mapping->reg;
	const struct gpu *gpu = unit->gpu;

	if (gpu_is_harvested(gpu, unit->block->hwid, unit->instance))
		return "which is harvested";
	if (gpu->card->driver && (write || !(reg->flags & REG_OBSERVABLE)))
		return "which would disturb the driver that holds the card";
	if (!has_power(mapping, write))
		return "which has no power";
	if (write && !reg->write && !(reg->flags & REG_SETTING))
		return "which cannot be written";
	return NULL;
}

/* NULL if nothing answers. */
static struct mapping *admit(struct gpu *gpu, uint64_t address, bool write)
{
	const char *verb = write ? "write to" : "read of", *why;
	struct mapping *mapping = find(gpu, address);

	if (!mapping) {
		gpu_complain(gpu, "%s unknown register %#" PRIx64, verb, address);
		return NULL;
	}
	if (gpu_is_dead(gpu) || !mode1_admit(gpu, mapping->reg, write))
		return NULL;
	why = objection(mapping, write);
	if (why) {
		gpu_complain(gpu, "%s %s of %s %u, %s", verb, mapping->reg->name,
			     mapping->unit->part->name, mapping->unit->instance, why);
		return NULL;
	}
	if (gpu->all_ones || (gpu->gc_all_ones && mapping->unit->part->in_gc))
		return NULL;
	return mapping;
}

static void trace(const struct mapping *mapping, char kind, uint32_t value)
{
	const struct unit *unit = mapping->unit;
	char copy[16] = "";

	if (!unit->gpu->trace || (mapping->reg->flags & REG_WINDOW))
		return;
	if (mapping->copy >= 0)
		snprintf(copy, sizeof(copy), "[%d]", mapping->copy);
	gpu_trace(unit->gpu, "%c %09" PRIx64 " %08x %s%s (%s %u)", kind, mapping->address, value,
		  mapping->reg->name, copy, unit->part->name, unit->instance);
}

uint32_t gpu_read(struct gpu *gpu, uint64_t address)
{
	const struct mapping *mapping;
	uint32_t value;

	hdp_note_read(gpu);
	if (hdp_remapped_access(gpu, address, false))
		return gpu_is_dead(gpu) ? UINT32_MAX : 0;
	mapping = admit(gpu, address, false);
	if (!mapping)
		return UINT32_MAX;
	value = mapping->reg->read ? mapping->reg->read(mapping->unit, mapping->key) :
				     mapping->value;
	if (gpu_is_dead(gpu))
		value = UINT32_MAX;
	trace(mapping, 'r', value);
	return value;
}

void gpu_write(struct gpu *gpu, uint64_t address, uint32_t value)
{
	struct mapping *mapping;

	if (hdp_remapped_access(gpu, address, true))
		return;
	mapping = admit(gpu, address, true);
	if (!mapping)
		return;
	trace(mapping, 'w', value);
	if (mapping->reg->write)
		mapping->reg->write(mapping->unit, mapping->key, value);
	else
		mapping->value = value;
}

bool gpu_packet_access(struct gpu *gpu, uint64_t address, uint32_t *value, bool write)
{
	const struct mapping *mapping = find(gpu, address);

	if (!mapping) {
		if (!write)
			*value = 0;
		return hdp_remapped_access(gpu, address, write);
	}
	if (!(mapping->reg->flags & (REG_SETTING | REG_FOR_PACKETS)))
		return false;
	if (write)
		gpu_write(gpu, address, *value);
	else
		*value = gpu_read(gpu, address);
	return true;
}
