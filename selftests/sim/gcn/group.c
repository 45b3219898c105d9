// SPDX-License-Identifier: MIT
/*
 * Starts a work-group and takes its waves in turn. The registers' fields and the first state of a
 * wave are from LLVM's AMDGPUUsage, "Kernel Descriptor" and "Initial Kernel Execution State".
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gcn/wave.h"

#define BITS(word, high, low) low_bits((word) >> (low), (high) - (low) + 1)

#define THREADS_MAX  1024
#define TURN_LENGTH  61
#define DIRT	     0xa7 /* in whatever has not been written */
#define ADDRESS_BITS 48

static const struct {
	unsigned int lds_granule, lds_max;
	bool has_agprs, has_ids_in_ttmps;
} traits[] = {
	[GCN_GFX942] = { 512, 64 << 10, true, false },
	[GCN_GFX950] = { 1280, 160 << 10, true, false },
	[GCN_GFX11] = { 512, 64 << 10, false, false },
	[GCN_GFX12] = { 512, 64 << 10, false, true },
};

static void *allocate(size_t bytes, int fill)
{
	void *memory = malloc(bytes ?: 1);

	if (!memory)
		abort();
	return memset(memory, fill, bytes);
}

void gcn_fail(struct gcn_group *group, enum gcn_result result, const char *format, ...)
{
	va_list args;

	if (group->result != GCN_RUNNING)
		return;
	group->result = result;
	va_start(args, format);
	vsnprintf(group->fault.message, sizeof(group->fault.message), format, args);
	va_end(args);
}

bool gcn_access(struct gcn_group *group, uint64_t address, void *data, size_t size,
		enum gcn_access access)
{
	const struct gcn_host *host = &group->dispatch.host;

	while (size && group->result == GCN_RUNNING) {
		size_t room = GCN_PAGE - address % GCN_PAGE, part = size < room ? size : room;

		group->fault.address = address;
		group->fault.access = access;
		if ((uint64_t)sign_extend(address, ADDRESS_BITS) != address)
			gcn_fail(group, GCN_MEMORY_VIOLATION, "%#" PRIx64 " is in no aperture",
				 address);
		else if (!host->access(host->context, address, data, part, access))
			gcn_fail(group, GCN_PAGE_FAULT, "page fault at %#" PRIx64, address);
		address += part;
		data = (char *)data + part;
		size -= part;
	}
	return group->result == GCN_RUNNING;
}

static void start_scalars(struct wave *wave)
{
	const struct gcn_group *group = wave->group;
	const struct gcn_dispatch *dispatch = &group->dispatch;
	uint64_t scratch =
		group->place.scratch + (uint64_t)wave->index * dispatch->scratch_wave_bytes;
	unsigned int next = BITS(dispatch->rsrc2, 5, 1);
	const uint32_t *id = group->place.id;

	memset(wave->sgprs, DIRT, sizeof(wave->sgprs));
	memcpy(wave->sgprs, dispatch->user_data, next * sizeof(uint32_t));
	if (traits[dispatch->isa].has_ids_in_ttmps) {
		wave->sgprs[SGPR_TTMP + 9] = id[0];
		wave->sgprs[SGPR_TTMP + 7] = (id[1] & 0xffff) | id[2] << 16;
		wave->sgprs[SGPR_TTMP + 8] = wave->index << 25;
	}
	for (int axis = 0; axis < 3; axis++)
		if (BITS(dispatch->rsrc2, 7 + axis, 7 + axis))
			wave->sgprs[next++] = id[axis];
	if (BITS(dispatch->rsrc2, 10, 10))
		wave->sgprs[next] = (uint32_t)!wave->index << 31 | wave->index << 20 |
				    wave->index << 6 | group->wave_count;
	wave->sgprs[SGPR_FLAT_SCRATCH] = scratch;
	wave->sgprs[SGPR_FLAT_SCRATCH + 1] = scratch >> 32;
	wave->mode = BITS(dispatch->rsrc1, 19, 12);
	wave->pc = dispatch->entry;
}

static void start_lanes(struct wave *wave, unsigned int threads)
{
	const uint32_t *size = wave->group->place.threads;
	unsigned int axes = BITS(wave->group->dispatch.rsrc2, 12, 11) + 1;
	unsigned int first = wave->index * wave->lanes;
	uint64_t active = low_bits(low_bits(UINT64_MAX, wave->lanes), threads - first);

	wave->sgprs[SGPR_EXEC + 1] = 0;
	set_lane_mask(wave, SGPR_EXEC, active);
	for_each_lane(lane, active) {
		uint32_t thread = first + lane;
		uint32_t packed = thread % size[0] | thread / size[0] % size[1] << 10 |
				  thread / size[0] / size[1] << 20;

		wave->vgprs[lane] = low_bits(packed, 10 * axes);
	}
}

static void check_setup(struct gcn_group *group, uint64_t threads)
{
	const struct gcn_dispatch *dispatch = &group->dispatch;

	if (!threads || threads > THREADS_MAX)
		gcn_fail(group, GCN_BAD_SETUP, "a group of %" PRIu64 " threads", threads);
	if (BITS(dispatch->rsrc2, 5, 1) > GCN_USER_SGPRS)
		gcn_fail(group, GCN_BAD_SETUP, "RSRC2 asks for more than 16 user SGPRs");
	if (group->lds_bytes > traits[dispatch->isa].lds_max)
		gcn_fail(group, GCN_BAD_SETUP, "RSRC2 asks for %u bytes of LDS", group->lds_bytes);
	if (dispatch->wave32 && traits[dispatch->isa].has_agprs)
		gcn_fail(group, GCN_BAD_SETUP, "gfx9 has no waves of 32");
	if (group->first_agpr > group->vgpr_count)
		gcn_fail(group, GCN_BAD_SETUP, "RSRC3's ACCUM_OFFSET is past RSRC1's VGPRs");
}

struct gcn_group *gcn_create(const struct gcn_dispatch *dispatch, const struct gcn_place *place)
{
	uint64_t threads = (uint64_t)(uint16_t)place->threads[0] * (uint16_t)place->threads[1] *
			   (uint16_t)place->threads[2];
	unsigned int lanes = dispatch->wave32 ? 32 : 64;
	unsigned int waves = threads > THREADS_MAX ? 0 : (threads + lanes - 1) / lanes;
	struct gcn_group *group = allocate(sizeof(*group) + waves * sizeof(struct wave), 0);
	bool has_agprs = traits[dispatch->isa].has_agprs;
	size_t words;

	group->dispatch = *dispatch;
	group->place = *place;
	group->result = GCN_RUNNING;
	group->vgpr_count = (BITS(dispatch->rsrc1, 5, 0) + 1) * (has_agprs || lanes == 32 ? 8 : 4);
	group->first_agpr = has_agprs ? (BITS(dispatch->rsrc3, 5, 0) + 1) * 4 : group->vgpr_count;
	group->lds_bytes = BITS(dispatch->rsrc2, 23, 15) * traits[dispatch->isa].lds_granule;
	check_setup(group, threads);
	if (group->result != GCN_RUNNING)
		return group;

	words = (size_t)group->vgpr_count * lanes;
	group->wave_count = waves;
	group->counts.waves = waves;
	group->lds = allocate(group->lds_bytes, DIRT);
	group->vgprs = allocate(waves * words * sizeof(uint32_t), DIRT);
	for (unsigned int i = 0; i < waves; i++) {
		group->waves[i] = (struct wave){
			.group = group,
			.index = i,
			.lanes = lanes,
			.vgprs = group->vgprs + i * words,
		};
		start_scalars(&group->waves[i]);
		start_lanes(&group->waves[i], threads);
	}
	return group;
}

void gcn_destroy(struct gcn_group *group)
{
	if (!group)
		return;
	for (size_t i = 0; i < COUNT(group->lines); i++) {
		for (struct line *line = group->lines[i], *next; line; line = next) {
			next = line->next;
			free(line);
		}
	}
	free(group->lds);
	free(group->vgprs);
	free(group);
}

const struct gcn_counts *gcn_counts(const struct gcn_group *group)
{
	return &group->counts;
}

static struct line *fetch_line(struct gcn_group *group, uint64_t address)
{
	struct line **bucket = &group->lines[address / LINE_BYTES % COUNT(group->lines)], *line;

	for (line = *bucket; line; line = line->next)
		if (line->address == address)
			return line;
	line = allocate(sizeof(*line), 0);
	line->address = address;
	line->next = *bucket;
	*bucket = line;
	gcn_access(group, address, line->bytes, LINE_BYTES, GCN_FETCH);
	return line;
}

static const struct instruction *fetch(struct gcn_group *group, uint64_t pc)
{
	size_t at = pc % LINE_BYTES / 4 * 4;
	struct line *line = fetch_line(group, pc / LINE_BYTES * LINE_BYTES);
	const struct instruction *in = line->decoded[at / 4];
	uint8_t bytes[2 * LINE_BYTES];

	if (in)
		return in;
	memcpy(bytes, line->bytes, LINE_BYTES);
	if (at + INSTRUCTION_BYTES > LINE_BYTES)
		memcpy(bytes + LINE_BYTES, fetch_line(group, line->address + LINE_BYTES)->bytes,
		       LINE_BYTES);
	if (group->result != GCN_RUNNING)
		return NULL;

	in = gcn_decode(group->dispatch.isa, group->dispatch.wave32, bytes + at);
	if (!in->size)
		gcn_fail(group, GCN_ILLEGAL_INSTRUCTION, "%08x is no instruction", in->words[0]);
	else if (!in->execute)
		gcn_fail(group, GCN_UNSUPPORTED, "the interpreter does not know '%s'", in->text);
	else if (in->vgprs > group->first_agpr || in->agprs > group->vgpr_count - group->first_agpr)
		gcn_fail(group, GCN_BAD_SETUP, "'%s' is past the wave's %u VGPRs and %u AGPRs",
			 in->text, group->first_agpr, group->vgpr_count - group->first_agpr);
	line->decoded[at / 4] = in;
	return group->result == GCN_RUNNING ? in : NULL;
}

void gcn_check_barrier(struct gcn_group *group)
{
	for (unsigned int i = 0; i < group->wave_count; i++)
		if (!group->waves[i].has_arrived && !group->waves[i].has_ended)
			return;
	for (unsigned int i = 0; i < group->wave_count; i++) {
		group->waves[i].has_arrived = false;
		group->waves[i].is_waiting = false;
	}
}

static bool can_run(const struct wave *wave)
{
	return !wave->has_ended && !wave->is_waiting && !wave->is_asleep &&
	       wave->group->result == GCN_RUNNING;
}

static void step(struct wave *wave)
{
	struct gcn_group *group = wave->group;
	const struct instruction *in = fetch(group, wave->pc);

	group->fault.pc = wave->pc;
	if (!in)
		return;
	wave->pc += in->size;
	wave->instructions++;
	++*(uint64_t *)((char *)&group->counts + in->counter);
	in->execute(wave, in);
}

enum gcn_result gcn_run(struct gcn_group *group, unsigned int instructions, struct gcn_fault *fault)
{
	unsigned int idle = 0, ended = 0;

	while (instructions && idle < group->wave_count) {
		struct wave *wave = &group->waves[group->turn++ % group->wave_count];

		idle = can_run(wave) ? 0 : idle + 1;
		for (int i = 0; i < TURN_LENGTH && instructions && can_run(wave); i++) {
			step(wave);
			instructions--;
		}
	}
	for (unsigned int i = 0; i < group->wave_count; i++) {
		group->waves[i].is_asleep = false;
		ended += group->waves[i].has_ended;
	}
	if (group->result != GCN_RUNNING)
		*fault = group->fault;
	else if (ended == group->wave_count)
		return GCN_DONE;
	return group->result;
}
