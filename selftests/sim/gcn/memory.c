// SPDX-License-Identifier: MIT
/* Loads, stores and atomics: scalar, global, scratch, flat and LDS. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "gcn/atomic.h"
#include "gcn/wave.h"

#define LANE_BYTES_MAX 16

enum space {
	SPACE_SCALAR,
	SPACE_GLOBAL,
	SPACE_SCRATCH,
	SPACE_FLAT,
	SPACE_LDS,
};

static const char *const space_words[] = { "s", "global", "scratch", "flat", "ds" };

/* gfx9's words for sizes. Later ones use types. */
static const struct {
	const char *word;
	struct type type;
	uint8_t count;
} size_words[] = {
	{ "byte", { 'u', 8 }, 1 },     { "ubyte", { 'u', 8 }, 1 },
	{ "sbyte", { 'i', 8 }, 1 },    { "short", { 'u', 16 }, 1 },
	{ "ushort", { 'u', 16 }, 1 },  { "sshort", { 'i', 16 }, 1 },
	{ "dword", { 'b', 32 }, 1 },   { "dwordx2", { 'b', 32 }, 2 },
	{ "dwordx3", { 'b', 32 }, 3 }, { "dwordx4", { 'b', 32 }, 4 },
	{ "dwordx8", { 'b', 32 }, 8 }, { "dwordx16", { 'b', 32 }, 16 },
	{ "b256", { 'b', 32 }, 8 },    { "b512", { 'b', 32 }, 16 },
	{ "x2", { 'u', 64 }, 1 },
};

struct place {
	enum space space; /* global, scratch or LDS */
	uint64_t address;
};

/* Neighbouring pieces of one instruction, which reach the host as one access. */
struct run {
	struct gcn_group *group;
	enum gcn_access access;
	uint64_t address;
	size_t bytes, count;
	struct {
		uint8_t *data;
		size_t bytes;
	} pieces[LANES_MAX];
};

static bool is_write(enum gcn_access access)
{
	return access == GCN_WRITE || access == GCN_COHERENT_WRITE;
}

static void end_run(struct run *run)
{
	uint8_t joined[LANES_MAX * LANE_BYTES_MAX];
	bool writes = is_write(run->access);

	if (writes || gcn_access(run->group, run->address, joined, run->bytes, run->access)) {
		for (size_t i = 0, at = 0; i < run->count; at += run->pieces[i++].bytes)
			memcpy(writes ? joined + at : run->pieces[i].data,
			       writes ? run->pieces[i].data : joined + at, run->pieces[i].bytes);
	}
	if (writes)
		gcn_access(run->group, run->address, joined, run->bytes, run->access);
	run->bytes = 0;
	run->count = 0;
}

static void start_run(struct run *run, struct gcn_group *group, enum gcn_access access)
{
	run->group = group;
	run->access = access;
	run->address = 0;
	run->bytes = 0;
	run->count = 0;
}

static void add_piece(struct run *run, uint64_t address, uint8_t *data, size_t bytes)
{
	if (run->count == LANES_MAX || address != run->address + run->bytes) {
		end_run(run);
		run->address = address;
	}
	run->pieces[run->count].data = data;
	run->pieces[run->count++].bytes = bytes;
	run->bytes += bytes;
}

/* A wave's scratch has each lane's first dword, then each lane's second, and so on. */
static void move_scratch(struct wave *wave, struct run *run, unsigned int lane, uint64_t offset,
			 uint8_t *data, size_t bytes)
{
	const struct gcn_dispatch *dispatch = &wave->group->dispatch;
	uint32_t limit = dispatch->rsrc2 & 1 ? dispatch->scratch_wave_bytes / wave->lanes : 0;

	if (offset + bytes > limit) {
		gcn_fail(wave->group, GCN_BAD_SETUP,
			 "scratch offset %" PRIu64 " is past the %u bytes that a lane has", offset,
			 limit);
		return;
	}
	for (size_t part; bytes; offset += part, data += part, bytes -= part) {
		part = 4 - offset % 4 < bytes ? 4 - offset % 4 : bytes;
		add_piece(run,
			  sgpr_pair(wave, SGPR_FLAT_SCRATCH) +
				  (offset / 4 * wave->lanes + lane) * 4 + offset % 4,
			  data, part);
	}
}

static void move(struct wave *wave, struct run *run, unsigned int lane, struct place place,
		 void *data, size_t bytes)
{
	struct gcn_group *group = wave->group;

	if (place.space == SPACE_GLOBAL)
		add_piece(run, place.address, data, bytes);
	else if (place.space == SPACE_SCRATCH)
		move_scratch(wave, run, lane, place.address, data, bytes);
	else if (place.address + bytes > group->lds_bytes)
		gcn_fail(group, GCN_BAD_SETUP,
			 "LDS offset %" PRIu64 " is past the group's %u bytes", place.address,
			 group->lds_bytes);
	else if (is_write(run->access))
		memcpy(group->lds + place.address, data, bytes);
	else
		memcpy(data, group->lds + place.address, bytes);
}

/* The first source is the lane's address, and the third a scalar base, if there is one. */
static struct place locate(const struct wave *wave, const struct instruction *in, unsigned int lane,
			   int64_t offset)
{
	const struct gcn_dispatch *dispatch = &wave->group->dispatch;
	enum space space = in->transfer.space;
	uint64_t address = gcn_read(wave, &in->sources[0], B64, lane) + offset;

	if (space != SPACE_LDS)
		address += gcn_read(wave, &in->sources[2], B64, 0);
	if (space == SPACE_FLAT && address >> 32 == dispatch->shared_base >> 32)
		space = SPACE_LDS;
	else if (space == SPACE_FLAT && address >> 32 == dispatch->private_base >> 32)
		space = SPACE_SCRATCH;
	else if (space == SPACE_FLAT || space == SPACE_GLOBAL)
		return (struct place){ SPACE_GLOBAL, address };
	return (struct place){ space, (uint32_t)address };
}

static int64_t offset_of(const struct instruction *in, unsigned int which)
{
	const struct modifiers *modifiers = &in->modifiers;

	if (in->transfer.pairs == 1)
		return modifiers->offset;
	return (which ? modifiers->offset1 : modifiers->offset0) * in->transfer.bytes *
	       in->transfer.stride;
}

static uint32_t widen(const struct transfer *transfer, uint32_t loaded)
{
	if (transfer->bytes >= 4)
		return loaded;
	return transfer->type.kind == 'i' ? (uint64_t)sign_extend(loaded, 8 * transfer->bytes) :
					    low_bits(loaded, 8 * transfer->bytes);
}

static void run_load(struct wave *wave, const struct instruction *in)
{
	const struct transfer *transfer = &in->transfer;
	uint64_t active = lane_mask(wave, SGPR_EXEC);
	uint32_t data[LANES_MAX][LANE_BYTES_MAX / 4] = { 0 };
	struct run run;

	start_run(&run, wave->group, in->modifiers.coherent ? GCN_COHERENT_READ : GCN_READ);
	for_each_lane(lane, active)
		for (unsigned int i = 0; i < transfer->pairs; i++)
			move(wave, &run, lane, locate(wave, in, lane, offset_of(in, i)),
			     data[lane] + i * transfer->bytes / 4, transfer->bytes);
	end_run(&run);
	for_each_lane(lane, active) {
		gcn_write(wave, &in->result, lane, widen(transfer, data[lane][0]));
		for (unsigned int i = 1; i < in->result.count; i++)
			vector_of(wave, &in->result, i)[lane] = data[lane][i];
	}
}

static void run_store(struct wave *wave, const struct instruction *in)
{
	const struct transfer *transfer = &in->transfer;
	uint32_t data[LANES_MAX][LANE_BYTES_MAX / 4];
	struct run run;

	start_run(&run, wave->group, in->modifiers.coherent ? GCN_COHERENT_WRITE : GCN_WRITE);
	for_each_lane(lane, lane_mask(wave, SGPR_EXEC)) {
		for (unsigned int i = 0; i < transfer->pairs; i++) {
			const struct operand *source = &in->sources[1 + i];
			uint32_t *words = data[lane] + i * source->count;

			for (unsigned int word = 0; word < source->count; word++)
				words[word] = vector_of(wave, source, word)[lane] >>
					      (transfer->is_high ? 16 : 0);
			move(wave, &run, lane, locate(wave, in, lane, offset_of(in, i)), words,
			     transfer->bytes);
		}
	}
	end_run(&run);
}

static void move_now(struct wave *wave, unsigned int lane, struct place place, uint64_t *value,
		     size_t bytes, enum gcn_access access)
{
	struct run run;

	start_run(&run, wave->group, access);
	move(wave, &run, lane, place, value, bytes);
	end_run(&run);
}

/* The value to compare with follows the data: in its registers, or for LDS in the next operand. */
static void run_atomic(struct wave *wave, const struct instruction *in)
{
	const struct transfer *transfer = &in->transfer;
	struct operand data = in->sources[1], expected = in->sources[2];

	data.count = transfer->bytes / 4;
	if (transfer->space != SPACE_LDS) {
		expected = data;
		expected.index += in->sources[1].count - data.count;
	}
	for_each_lane(lane, lane_mask(wave, SGPR_EXEC)) {
		struct place place = locate(wave, in, lane, in->modifiers.offset);
		uint64_t old = 0, value;

		if (place.address % transfer->bytes) {
			wave->group->fault.address = place.address;
			gcn_fail(wave->group, GCN_MEMORY_VIOLATION,
				 "a misaligned atomic at %#" PRIx64, place.address);
		}
		move_now(wave, lane, place, &old, transfer->bytes, GCN_COHERENT_READ);
		value = transfer->atomic->apply(transfer->type, old,
						gcn_read(wave, &data, B64, lane),
						gcn_read(wave, &expected, B64, lane));
		move_now(wave, lane, place, &value, transfer->bytes, GCN_COHERENT_WRITE);
		gcn_write(wave, &in->result, lane, old);
	}
}

static void run_scalar_load(struct wave *wave, const struct instruction *in)
{
	const struct transfer *transfer = &in->transfer;
	uint64_t address = gcn_read(wave, &in->sources[0], B64, 0) +
			   gcn_read(wave, &in->sources[2], B64, 0) + in->modifiers.offset;
	uint32_t data[16] = { 0 };

	address &= ~(uint64_t)(transfer->bytes < 4 ? transfer->bytes - 1 : 3);
	gcn_access(wave->group, address, data, transfer->bytes,
		   in->modifiers.coherent ? GCN_COHERENT_READ : GCN_SCALAR_READ);
	data[0] = widen(transfer, data[0]);
	memcpy(&wave->sgprs[in->result.index], data, in->result.count * sizeof(uint32_t));
}

static bool take_size(struct transfer *transfer, const char *word)
{
	for (size_t i = 0; i < COUNT(size_words); i++) {
		if (!strcmp(word, size_words[i].word)) {
			transfer->type = size_words[i].type;
			transfer->bytes = transfer->type.bits / 8 * size_words[i].count;
			return true;
		}
	}
	if (!gcn_parse_type(word, &transfer->type))
		return false;
	transfer->bytes = transfer->type.bits / 8;
	return true;
}

static bool take_word(struct instruction *in, const char *word)
{
	struct transfer *transfer = &in->transfer;

	if (!strcmp(word, "load"))
		in->execute = transfer->space == SPACE_SCALAR ? run_scalar_load : run_load;
	else if (!strcmp(word, "store"))
		in->execute = run_store;
	else if (!strcmp(word, "d16"))
		transfer->is_half = true;
	else if (!strcmp(word, "hi"))
		transfer->is_high = true;
	else if (!strcmp(word, "2addr"))
		transfer->pairs = 2;
	else if (!strcmp(word, "stride64"))
		transfer->stride = 64;
	else if (!transfer->atomic && gcn_find_atomic(word))
		transfer->atomic = gcn_find_atomic(word);
	else if (strcmp(word, "atomic") && strcmp(word, "rtn") && strcmp(word, "pk"))
		return take_size(transfer, word);
	return true;
}

static bool parse_transfer(struct instruction *in)
{
	struct transfer *transfer = &in->transfer;
	char name[sizeof(in->name)], *state, *word;

	*transfer = (struct transfer){ .bytes = 4, .pairs = 1, .stride = 1, .type = B32 };
	snprintf(name, sizeof(name), "%s", in->name);
	word = strtok_r(name, "_", &state);
	while (transfer->space < COUNT(space_words) && strcmp(word, space_words[transfer->space]))
		transfer->space++;
	if (transfer->space == COUNT(space_words))
		return false;
	while ((word = strtok_r(NULL, "_", &state)))
		if (!take_word(in, word))
			return false;
	if (transfer->space == SPACE_SCALAR)
		return in->execute == run_scalar_load;
	if (!transfer->atomic)
		return in->execute;
	in->execute = run_atomic;
	transfer->bytes = transfer->bytes < 4 ? 4 : transfer->bytes;
	if (transfer->atomic->kind)
		transfer->type.kind = transfer->atomic->kind;
	return transfer->pairs == 1;
}

static bool has_result(const struct instruction *in)
{
	if (in->execute != run_atomic)
		return in->execute != run_store;
	if (in->transfer.space == SPACE_LDS)
		return strstr(in->name, "_rtn_");
	return in->operand_count == (in->transfer.space == SPACE_FLAT ? 3 : 4);
}

bool gcn_bind_memory(struct instruction *in)
{
	const struct operand *next = in->operands;

	if (!parse_transfer(in)) {
		in->execute = NULL;
		return false;
	}
	if (has_result(in))
		in->result = *next++;
	in->sources[0] = *next++;
	if (in->execute == run_store || in->execute == run_atomic)
		in->sources[1] = *next++;
	in->sources[2] = *next;
	if (in->transfer.is_half) {
		in->result.bits = 16;
		in->result.shift = in->transfer.is_high ? 16 : 0;
		in->result.fill = FILL_KEEP;
	}
	/* gfx9 has the value to compare with first. */
	if (strstr(in->name, "ds_cmpst_")) {
		in->sources[2] = in->sources[1];
		in->sources[1] = *next;
	}
	return true;
}
