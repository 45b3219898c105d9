// SPDX-License-Identifier: MIT
/* Instructions that move values between the lanes of a wave. */
#include <string.h>

#include "gcn/wave.h"

#define ROW 16

static int in_row(int lane, int column)
{
	return column < 0 || column >= ROW ? -1 : lane / ROW * ROW + column;
}

static int dpp_pattern(const struct modifiers *modifiers, int lane, int lanes)
{
	int value = modifiers->dpp_value, column = lane % ROW;

	switch (modifiers->dpp) {
	case DPP_QUAD_PERM:
		return (lane & ~3) + (value >> 4 * (lane & 3) & 3);
	case DPP_EIGHT:
		return (lane & ~7) + (value >> 4 * (lane & 7) & 7);
	case DPP_ROW_SHL:
		return in_row(lane, column + value);
	case DPP_ROW_SHR:
		return in_row(lane, column - value);
	case DPP_ROW_ROR:
		return in_row(lane, (column - value) & (ROW - 1));
	case DPP_ROW_MIRROR:
		return lane ^ 15;
	case DPP_ROW_HALF_MIRROR:
		return lane ^ 7;
	case DPP_ROW_BCAST:
		return value == 15 ? lane - column - 1 : lane >= 32 ? 31 : -1;
	case DPP_ROW_SHARE:
		return in_row(lane, value);
	case DPP_ROW_XMASK:
		return lane ^ value;
	case DPP_WAVE_SHL:
		return lane + 1 < lanes ? lane + 1 : -1;
	case DPP_WAVE_SHR:
		return lane - 1;
	case DPP_WAVE_ROL:
		return (lane + 1) % lanes;
	default:
		return (lane + lanes - 1) % lanes;
	}
}

int gcn_dpp_source(const struct wave *wave, const struct modifiers *modifiers, int lane)
{
	int from = dpp_pattern(modifiers, lane, wave->lanes);

	if (!(modifiers->row_mask >> lane / ROW & 1) ||
	    !(modifiers->bank_mask >> lane % ROW / 4 & 1))
		return DPP_SKIPS;
	if (from >= 0 && (modifiers->fetch_inactive || lane_mask(wave, SGPR_EXEC) >> from & 1))
		return from;
	return modifiers->bound_control || modifiers->dpp == DPP_EIGHT ? DPP_READS_ZERO : DPP_SKIPS;
}

static uint32_t operand(const struct wave *wave, const struct instruction *in, unsigned int index,
			unsigned int lane)
{
	return gcn_read(wave, &in->operands[index], B32, lane % wave->lanes);
}

static void read_lane(struct wave *wave, const struct instruction *in)
{
	uint64_t active = lane_mask(wave, SGPR_EXEC);
	unsigned int lane = in->operand_count > 2 ? operand(wave, in, 2, 0) :
			    active		  ? (unsigned int)__builtin_ctzll(active) :
						    0;

	gcn_write(wave, &in->operands[0], 0, operand(wave, in, 1, lane));
}

static void write_lane(struct wave *wave, const struct instruction *in)
{
	gcn_write(wave, &in->operands[0], operand(wave, in, 2, 0) % wave->lanes,
		  operand(wave, in, 1, 0));
}

/* With a variant, the first operand's odd blocks of that many lanes swap with the second's even. */
static void swap(struct wave *wave, const struct instruction *in)
{
	for_each_lane(lane, lane_mask(wave, SGPR_EXEC)) {
		unsigned int other = lane ^ in->variant;
		uint32_t first = operand(wave, in, 0, lane) >> in->operands[0].shift;
		uint32_t second = operand(wave, in, 1, other) >> in->operands[1].shift;

		if ((lane & in->variant) != in->variant)
			continue;
		gcn_write(wave, &in->operands[0], lane, second);
		gcn_write(wave, &in->operands[1], other, first);
	}
}

enum gather {
	GATHER_ROW,
	GATHER_OTHER_ROW,
	GATHER_OTHER_HALF,
	GATHER_BY_ADDRESS,
	GATHER_SWIZZLED,
};

/* gfx11 permutes each half of a wave of 64 by itself. */
static unsigned int addressed_lane(const struct wave *wave, const struct instruction *in,
				   unsigned int lane)
{
	unsigned int span = in->isa == GCN_GFX11 ? 32 : wave->lanes;

	return lane / span * span + (operand(wave, in, 1, lane) + in->modifiers.offset) / 4 % span;
}

static unsigned int swizzled_lane(struct wave *wave, const struct instruction *in,
				  unsigned int lane)
{
	unsigned int pattern = in->words[0] & 0xffff;

	if (pattern >= 0xc000)
		gcn_fail(wave->group, GCN_UNSUPPORTED, "the interpreter does not know '%s'",
			 in->text);
	if (pattern & 0x8000)
		return (lane & ~3u) + (pattern >> 2 * (lane & 3) & 3);
	return (lane & 32) + ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

static unsigned int source_lane(struct wave *wave, const struct instruction *in, unsigned int lane)
{
	switch (in->variant) {
	case GATHER_OTHER_HALF:
		return (lane ^ 32) % wave->lanes;
	case GATHER_BY_ADDRESS:
		return addressed_lane(wave, in, lane);
	case GATHER_SWIZZLED:
		return swizzled_lane(wave, in, lane);
	default:
		return in_row(in->variant == GATHER_ROW ? lane : lane ^ ROW,
			      operand(wave, in, 2 + lane % ROW / 8, 0) >> 4 * (lane % 8) & 15);
	}
}

/* A row's permutations have FETCH_INACTIVE and BOUND_CTRL in OP_SEL. */
static void gather(struct wave *wave, const struct instruction *in)
{
	bool is_row = in->variant <= GATHER_OTHER_ROW;
	bool reads_all = in->variant == GATHER_OTHER_HALF || listed(in->modifiers.op_sel, 0);
	uint64_t active = lane_mask(wave, SGPR_EXEC);
	uint32_t values[LANES_MAX];

	for_each_lane(lane, active) {
		unsigned int from = source_lane(wave, in, lane);

		if (reads_all || active >> from & 1)
			values[lane] =
				operand(wave, in, 1 + (in->variant == GATHER_BY_ADDRESS), from);
		else
			values[lane] = is_row && !listed(in->modifiers.op_sel, 1) ?
					       operand(wave, in, 0, lane) :
					       0;
	}
	for_each_lane(lane, active)
		gcn_write(wave, &in->operands[0], lane, values[lane]);
}

static void scatter(struct wave *wave, const struct instruction *in)
{
	uint32_t values[LANES_MAX] = { 0 };

	for_each_lane(lane, lane_mask(wave, SGPR_EXEC))
		values[addressed_lane(wave, in, lane)] = operand(wave, in, 2, lane);
	for_each_lane(lane, lane_mask(wave, SGPR_EXEC))
		gcn_write(wave, &in->operands[0], lane, values[lane]);
}

static const struct {
	const char *name;
	void (*execute)(struct wave *wave, const struct instruction *in);
	unsigned int variant;
} moves[] = {
	{ "v_readlane_b32", read_lane, 0 },
	{ "v_readfirstlane_b32", read_lane, 0 },
	{ "v_writelane_b32", write_lane, 0 },
	{ "v_swap_b32", swap, 0 },
	{ "v_swap_b16", swap, 0 },
	{ "v_permlane16_swap_b32", swap, 16 },
	{ "v_permlane32_swap_b32", swap, 32 },
	{ "v_permlane16_b32", gather, GATHER_ROW },
	{ "v_permlanex16_b32", gather, GATHER_OTHER_ROW },
	{ "v_permlane64_b32", gather, GATHER_OTHER_HALF },
	{ "ds_bpermute_b32", gather, GATHER_BY_ADDRESS },
	{ "ds_swizzle_b32", gather, GATHER_SWIZZLED },
	{ "ds_permute_b32", scatter, 0 },
};

bool gcn_bind_lanes(struct instruction *in)
{
	for (size_t i = 0; i < COUNT(moves); i++) {
		if (!strcmp(in->name, moves[i].name)) {
			in->execute = moves[i].execute;
			in->variant = moves[i].variant;
			return true;
		}
	}
	return false;
}
