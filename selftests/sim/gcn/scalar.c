// SPDX-License-Identifier: MIT
/* The scalar ALU. What it shares with the vector ALU leaves SCC alone, and is not repeated here. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gcn/operation.h"

static uint64_t adding(struct lane *lane, uint64_t sum)
{
	lane->carry = lane->is_signed ? (int64_t)sum != (int32_t)sum : sum >> 32 != 0;
	return sum;
}

static uint64_t choosing(struct lane *lane, bool is_first)
{
	lane->carry = is_first;
	return lane->in[!is_first].u;
}

static uint64_t extract(const struct lane *lane, uint64_t word, uint64_t control)
{
	unsigned int at = control & (lane->bits - 1), bits = control >> 16 & 0x7f;

	bits = bits > 64 ? 64 : bits;
	return lane->is_signed ? (uint64_t)sign_extend((int64_t)word >> at, bits) :
				 low_bits(word >> at, bits);
}

/* clang-format off */
#define OPERATIONS(X) \
	X(add, 0, NULL, u, bits == 64 ? a + b : adding(lane, a + b)) \
	X(sub, 0, NULL, u, bits == 64 ? a - b : adding(lane, a - b)) \
	X(addc, 0, NULL, u, adding(lane, a + b + lane->carry)) \
	X(subb, 0, NULL, u, adding(lane, a - b - lane->carry)) \
	X(lshl1_add, 0, NULL, u, adding(lane, (a << 1) + b)) \
	X(lshl2_add, 0, NULL, u, adding(lane, (a << 2) + b)) \
	X(lshl3_add, 0, NULL, u, adding(lane, (a << 3) + b)) \
	X(lshl4_add, 0, NULL, u, adding(lane, (a << 4) + b)) \
	X(movk, 0, "- i16", u, a) \
	X(addk, ACCUMULATES, "- i16", u, adding(lane, a + b)) \
	X(mulk, ACCUMULATES, "- i16", u, a * b) \
	X(cmovk, ACCUMULATES, "- i16", u, lane->carry ? a : b) \
	X(cmov, ACCUMULATES, NULL, u, lane->carry ? a : b) \
	X(cselect, 0, NULL, u, lane->carry ? a : b) \
	X(min, 0, NULL, u, choosing(lane, is_less(lane, a, b))) \
	X(max, 0, NULL, u, choosing(lane, is_less(lane, b, a))) \
	X(abs, SETS_NONZERO, NULL, u, llabs((int64_t)a)) \
	X(absdiff, SETS_NONZERO, NULL, u, llabs((int32_t)(a - b))) \
	X(not, SETS_NONZERO, NULL, u, ~a) \
	X(and, SETS_NONZERO, NULL, u, a & b) \
	X(or, SETS_NONZERO, NULL, u, a | b) \
	X(xor, SETS_NONZERO, NULL, u, a ^ b) \
	X(nand, SETS_NONZERO, NULL, u, ~(a & b)) \
	X(nor, SETS_NONZERO, NULL, u, ~(a | b)) \
	X(xnor, SETS_NONZERO, NULL, u, ~(a ^ b)) \
	X(and_not0, SETS_NONZERO, NULL, u, ~a & b) \
	X(and_not1, SETS_NONZERO, NULL, u, a & ~b) \
	X(or_not0, SETS_NONZERO, NULL, u, ~a | b) \
	X(or_not1, SETS_NONZERO, NULL, u, a | ~b) \
	X(lshl, SETS_NONZERO, NULL, u, a << (b & shifts)) \
	X(lshr, SETS_NONZERO, NULL, u, a >> (b & shifts)) \
	X(ashr, SETS_NONZERO, NULL, i, (int64_t)a >> (b & shifts)) \
	X(bfe, SETS_NONZERO, "- - u32", u, extract(lane, a, b)) \
	X(bcnt0, SETS_NONZERO, NULL, u, bits - __builtin_popcountll(a)) \
	X(bcnt1, SETS_NONZERO, NULL, u, __builtin_popcountll(a)) \
	X(sext, 0, NULL, u, a) \
	X(bitset0, ACCUMULATES, NULL, u, b & ~(UINT64_C(1) << (a & shifts))) \
	X(bitset1, ACCUMULATES, NULL, u, b | UINT64_C(1) << (a & shifts)) \
	X(bitcmp0, COMPARES, NULL, u, lane->carry = !(a >> (b & shifts) & 1)) \
	X(bitcmp1, COMPARES, NULL, u, lane->carry = a >> (b & shifts) & 1) \
	X(pack_ll, 0, "- b32 b32", u, (a & 0xffff) | b << 16) \
	X(pack_lh, 0, "- b32 b32", u, (a & 0xffff) | (b & 0xffff0000)) \
	X(pack_hl, 0, "- b32 b32", u, a >> 16 | b << 16) \
	X(pack_hh, 0, "- b32 b32", u, a >> 16 | (b & 0xffff0000))
/* clang-format on */

OPERATIONS(OPERATION_FUNCTION)

static const struct operation operations[] = { OPERATIONS(OPERATION_ENTRY){ 0 } };

static uint64_t compute(struct wave *wave, const struct instruction *in)
{
	struct lane lane = { .carry = wave->scc };
	uint64_t result;

	for (unsigned int i = 0; i < in->source_count; i++)
		lane.in[i] = gcn_prepare(wave, in, &in->sources[i],
					 gcn_read(wave, &in->sources[i], in->sources[i].type, 0));
	result = gcn_apply(wave, in, &lane);
	wave->scc = in->operation->flags & SETS_NONZERO ? result != 0 : lane.carry;
	return result;
}

static void run_scalar(struct wave *wave, const struct instruction *in)
{
	gcn_write(wave, &in->result, 0, compute(wave, in));
}

static void run_saving_exec(struct wave *wave, const struct instruction *in)
{
	uint64_t old = gcn_read(wave, &in->sources[1], B64, 0);

	gcn_write(wave, &in->sources[1], 0, compute(wave, in));
	gcn_write(wave, &in->result, 0, old);
}

#define SAVES_PC 1
#define JUMPS	 2

static void run_jump(struct wave *wave, const struct instruction *in)
{
	uint64_t target = gcn_read(wave, &in->operands[in->operand_count - 1], B64, 0);

	if (in->variant & SAVES_PC)
		gcn_write(wave, &in->operands[0], 0, wave->pc);
	if (in->variant & JUMPS)
		wave->pc = target;
}

static void run_clock(struct wave *wave, const struct instruction *in)
{
	const struct gcn_host *host = &wave->group->dispatch.host;

	gcn_write(wave, &in->operands[0], 0, host->clock(host->context));
}

/* M0 is added to the operand that the variant numbers. */
static void run_relative_move(struct wave *wave, const struct instruction *in)
{
	struct operand operands[2] = { in->operands[0], in->operands[1] };
	struct operand *moved = &operands[in->variant];

	if ((uint64_t)wave->sgprs[SGPR_M0] + moved->index + moved->count > SGPR_FLAT_SCRATCH) {
		gcn_fail(wave->group, GCN_BAD_SETUP, "'%s' is past the SGPRs", in->text);
		return;
	}
	moved->index += wave->sgprs[SGPR_M0];
	gcn_write(wave, &operands[0], 0,
		  gcn_read(wave, &operands[1], operands[0].count > 1 ? B64 : B32, 0));
}

static const struct {
	const char *name;
	void (*execute)(struct wave *wave, const struct instruction *in);
	unsigned int variant;
} specials[] = {
	{ "s_getpc_b64", run_jump, SAVES_PC },
	{ "s_setpc_b64", run_jump, JUMPS },
	{ "s_swappc_b64", run_jump, SAVES_PC | JUMPS },
	{ "s_memtime", run_clock, 0 },
	{ "s_memrealtime", run_clock, 0 },
	{ "s_movreld_b32", run_relative_move, 0 },
	{ "s_movreld_b64", run_relative_move, 0 },
	{ "s_movrels_b32", run_relative_move, 1 },
	{ "s_movrels_b64", run_relative_move, 1 },
};

static bool cut(char *name, const char *part)
{
	char *found = strstr(name, part);

	if (found)
		memmove(found, found + strlen(part), strlen(found + strlen(part)) + 1);
	return found;
}

bool gcn_bind_scalar(struct instruction *in)
{
	char name[sizeof(in->name)];

	for (size_t i = 0; i < COUNT(specials); i++) {
		if (!strcmp(in->name, specials[i].name)) {
			in->execute = specials[i].execute;
			in->variant = specials[i].variant;
			return true;
		}
	}
	/* gfx12's v_s_rcp_f32 and its like work on scalar registers. */
	if (strncmp(in->name, "s_", 2) && strncmp(in->name, "v_s_", 4))
		return false;
	snprintf(name, sizeof(name), "%s", in->name + (in->name[0] == 'v' ? 4 : 2));
	in->execute = cut(name, "_saveexec") ? run_saving_exec : run_scalar;
	if (in->execute == run_saving_exec)
		in->operands[in->operand_count++] = (struct operand){
			.kind = OPERAND_SGPR,
			.index = SGPR_EXEC,
			.count = strstr(name, "b64") ? 2 : 1,
		};
	if (!strncmp(name, "cmpk_", 5)) {
		cut(name, "k");
		in->operands[1].bits = 16;
		in->operands[1].sign_extend = strstr(name, "i32");
	}
	return gcn_bind_operation(in, name, operations);
}
