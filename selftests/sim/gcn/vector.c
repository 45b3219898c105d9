// SPDX-License-Identifier: MIT
/* The vector ALU: takes an operation over the lanes, in each of the encodings. */
#include <stdio.h>
#include <string.h>

#include "gcn/operation.h"

#define INDEXED_RESULT 3 /* the bit of s_set_gpr_idx_on's mode; the sources have 0 to 2 */

struct outcome {
	uint64_t lanes, carries;
	uint64_t values[LANES_MAX];
};

/* Adds M0 to a register's number. */
static bool make_relative(struct wave *wave, const struct instruction *in, struct operand *operand)
{
	if (!is_vector(operand))
		return true;
	if ((uint64_t)wave->sgprs[SGPR_M0] + operand->index + operand->count >
	    wave->group->first_agpr) {
		gcn_fail(wave->group, GCN_BAD_SETUP, "'%s' is past the VGPRs", in->text);
		return false;
	}
	operand->index += wave->sgprs[SGPR_M0];
	return true;
}

static void compute(const struct wave *wave, const struct instruction *in, struct outcome *out)
{
	uint64_t carries = gcn_read(wave, &in->carry_in, B64, 0);
	struct lane lane = { 0 };

	out->lanes = 0;
	out->carries = 0;
	for_each_lane(index, lane_mask(wave, SGPR_EXEC)) {
		int from = in->modifiers.dpp ? gcn_dpp_source(wave, &in->modifiers, index) :
					       (int)index;

		if (from == DPP_SKIPS)
			continue;
		for (unsigned int i = 0; i < in->source_count; i++) {
			const struct operand *source = &in->sources[i];
			uint64_t bits = 0;

			if (out->lanes && !is_vector(source))
				continue;
			if (i || from != DPP_READS_ZERO)
				bits = gcn_read(wave, source, source->type, i ? (int)index : from);
			lane.in[i] = gcn_prepare(wave, in, source, bits);
		}
		lane.index = index;
		lane.carry = carries >> index % LANES_MAX & 1;
		out->values[index] = gcn_apply(wave, in, &lane);
		out->lanes |= UINT64_C(1) << index;
		out->carries |= (uint64_t)lane.carry << index;
	}
}

static void commit(struct wave *wave, const struct instruction *in, const struct outcome *out)
{
	if (in->result.kind != OPERAND_NONE)
		for_each_lane(lane, out->lanes)
			gcn_write(wave, &in->result, lane, out->values[lane]);
	gcn_write(wave, &in->carry_out, 0, out->carries);
}

static void run_plain(struct wave *wave, const struct instruction *in)
{
	struct outcome first, second;

	compute(wave, in, &first);
	if (in->dual)
		compute(wave, in->dual, &second);
	commit(wave, in, &first);
	if (in->dual)
		commit(wave, in->dual, &second);
}

static void run_relative(struct wave *wave, const struct instruction *in, unsigned int operands)
{
	struct instruction moved = *in;

	for (unsigned int i = 0; i <= INDEXED_RESULT; i++)
		if (operands >> i & 1 &&
		    !make_relative(wave, in,
				   i == INDEXED_RESULT ? &moved.result : &moved.sources[i]))
			return;
	run_plain(wave, &moved);
}

static void run_vector(struct wave *wave, const struct instruction *in)
{
	if (wave->indexed_operands)
		run_relative(wave, in, wave->indexed_operands);
	else
		run_plain(wave, in);
}

static void run_relative_move(struct wave *wave, const struct instruction *in)
{
	run_relative(wave, in, in->variant);
}

static void run_comparing_exec(struct wave *wave, const struct instruction *in)
{
	struct outcome out;

	compute(wave, in, &out);
	commit(wave, in, &out);
	set_lane_mask(wave, SGPR_EXEC, out.carries);
}

static uint64_t packed_half(const struct wave *wave, const struct instruction *in,
			    unsigned int index, bool is_high)
{
	const struct modifiers *modifiers = &in->modifiers;
	struct lane lane = { .index = index };

	for (unsigned int i = 0; i < in->source_count; i++) {
		struct operand source = in->sources[i];
		uint64_t bits = gcn_read(wave, &source, source.type, index);
		bool takes_high =
			is_high ? !modifiers->has_op_sel_hi || listed(modifiers->op_sel_hi, i) :
				  listed(modifiers->op_sel, i);

		source.negate = listed(is_high ? modifiers->neg_hi : modifiers->neg_lo, i);
		lane.in[i] = gcn_prepare(wave, in, &source,
					 takes_high ? bits >> source.type.bits : bits);
	}
	return gcn_apply(wave, in, &lane);
}

static void run_packed(struct wave *wave, const struct instruction *in)
{
	for_each_lane(lane, lane_mask(wave, SGPR_EXEC))
		gcn_write(wave, &in->result, lane,
			  packed_half(wave, in, lane, false) | packed_half(wave, in, lane, true)
								       << in->result.type.bits);
}

static void run_packed_move(struct wave *wave, const struct instruction *in)
{
	for_each_lane(lane, lane_mask(wave, SGPR_EXEC)) {
		uint64_t pair = 0;

		for (int i = 0; i < 2; i++) {
			uint64_t bits = gcn_read(wave, &in->operands[1 + i], B32, lane);

			pair |= low_bits(bits >> 32 * listed(in->modifiers.op_sel, i), 32)
				<< 32 * i;
		}
		gcn_write(wave, &in->operands[0], lane, pair);
	}
}

static void select_half(struct operand *operand, bool is_high, enum fill fill)
{
	operand->bits = 16;
	operand->shift = is_high ? 16 : 0;
	operand->fill = fill;
}

/* On gfx9 the instructions of two sources clear the other half of their result's register. */
static void select_halves(struct instruction *in)
{
	unsigned int written = in->source_count - !!(in->operation->flags & ACCUMULATES);
	int32_t op_sel = in->modifiers.op_sel;
	bool is_high = listed(op_sel, written);

	if (in->modifiers.is_sdwa)
		return;
	for (unsigned int i = 0; i < in->source_count; i++)
		if (in->sources[i].type.bits == 16 && listed(op_sel, i))
			select_half(&in->sources[i], true, FILL_KEEP);
	if (in->result.type.bits == 16 && !in->result.bits)
		select_half(&in->result, is_high,
			    in->isa >= GCN_GFX11 || is_high || written == 3 ? FILL_KEEP :
									      FILL_ZEROS);
}

/* OP_SEL_HI marks the sources that are halves. */
static bool bind_mixed(struct instruction *in, const char *result)
{
	if (!gcn_bind_operation(in, "fma_mix_f32", NULL))
		return false;
	for (unsigned int i = 0; i < in->source_count; i++) {
		if (!listed(in->modifiers.op_sel_hi, i))
			continue;
		in->sources[i].type.bits = 16;
		select_half(&in->sources[i], listed(in->modifiers.op_sel, i), FILL_KEEP);
	}
	if (strcmp(result, "_f32")) {
		in->result.type.bits = 16;
		select_half(&in->result, !strcmp(result, "hi_f16"), FILL_KEEP);
	}
	return true;
}

static const char *after(const char *name, const char *prefix)
{
	return strncmp(name, prefix, strlen(prefix)) ? NULL : name + strlen(prefix);
}

bool gcn_bind_vector(struct instruction *in)
{
	const char *name = after(in->name, "v_");
	char plain[sizeof(in->name) + 4];

	if (!name)
		return false;
	in->execute = run_vector;
	if (after(name, "fma_mix"))
		return bind_mixed(in, after(name, "fma_mix"));
	if (after(name, "pk_")) {
		in->execute = strcmp(name, "pk_mov_b32") ? run_packed : run_packed_move;
		return gcn_bind_operation(in, after(name, "pk_"), NULL);
	}
	if (after(name, "movrel")) {
		in->execute = run_relative_move;
		in->variant = (after(name, "movrels") ? 1 : 0) |
			      (after(name, "movrels_") ? 0 : 1 << INDEXED_RESULT);
		return !after(name, "movrelsd_2") && gcn_bind_operation(in, "mov_b32", NULL);
	}
	if (after(name, "cmpx_")) {
		in->execute = run_comparing_exec;
		snprintf(plain, sizeof(plain), "cmp_%s", after(name, "cmpx_"));
		name = plain;
	}
	if (!gcn_bind_operation(in, name, NULL))
		return false;
	select_halves(in);
	return true;
}
