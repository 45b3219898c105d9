// SPDX-License-Identifier: MIT
/*
 * Branches, convergence and barriers. As on a GPU, lanes that part stay apart until a BSYNC, a
 * WARPSYNC or a barrier joins them, and one group gives way to another only when it waits or
 * yields.
 */
#include "sass/machine.h"

/* How often a group may yield before lanes that wait for it at a BSYNC go on without it. */
#define PATIENCE 64

enum branch_mode {
	BRANCH_ALWAYS,
	BRANCH_TOGETHER,
	BRANCH_IF_DIVERGED,
	BRANCH_IF_CONVERGED
};
enum barrier_mode {
	BARRIER_SYNC,
	BARRIER_ARRIVE,
	BARRIER_REDUCE
};

/* Sets some active lanes aside, to resume at @pc. */
static void park(struct warp *warp, uint32_t lanes, uint64_t pc)
{
	for_each_lane(lane, lanes) {
		warp->lane_pc[lane] = pc;
		warp->group[lane] = lanes;
	}
	warp->active &= ~lanes;
}

static void join(struct warp *warp, uint32_t lanes)
{
	for_each_lane(lane, lanes)
		warp->group[lane] = lanes;
}

/* Takes @leaving out of the convergence barrier that they share with others. */
static void leave(struct warp *warp, unsigned int barrier, uint32_t leaving)
{
	uint32_t *masks = warp->convergence[barrier];

	for_each_lane(leaver, leaving) {
		uint32_t members = masks[leaver];

		for_each_lane(lane, members)
			if (masks[lane] == members)
				masks[lane] = leaving >> lane & 1 ? 0 : members & ~leaving;
	}
}

/* The lanes that wait for the same thing as @first. */
static uint32_t fellows(const struct warp *warp, unsigned int first)
{
	const uint32_t *masks = warp->convergence[warp->waits_on[first]];
	uint32_t lanes = 0;

	for_each_lane(lane, warp->converging)
		if (warp->waits_on[lane] == warp->waits_on[first] && masks[lane] == masks[first])
			lanes |= 1u << lane;
	return lanes;
}

/* Without @patient, a BSYNC also lets go of lanes whose fellows have not come. */
static void converge(struct warp *warp, bool patient)
{
	for (uint32_t left = warp->converging, lanes; left; left &= ~lanes) {
		unsigned int first = __builtin_ctz(left), barrier = warp->waits_on[first];

		lanes = fellows(warp, first);
		if (warp->convergence[barrier][first] & warp->live & ~lanes) {
			if (patient || barrier == WARP_SYNC)
				continue;
			leave(warp, barrier, lanes);
		}
		warp->converging &= ~lanes;
		join(warp, lanes);
	}
}

static void release_barrier(struct machine *m, unsigned int index)
{
	struct barrier *barrier = &m->barriers[index];
	uint32_t results[] = { barrier->votes, barrier->votes == barrier->threads,
			       barrier->votes > 0 };

	if (!barrier->warps || barrier->warps < (barrier->expected_warps ?: m->live_warps))
		return;
	for (struct warp *warp = m->warps; warp < m->warps + m->warp_count; warp++) {
		if (!warp->arrived || warp->waits_on[__builtin_ctz(warp->at_barrier)] != index)
			continue;
		join(warp, warp->at_barrier);
		warp->at_barrier = 0;
		warp->arrived = false;
		warp->barrier_result = results[barrier->reduction];
	}
	*barrier = (struct barrier){ 0 };
}

static uint32_t runnable(const struct warp *warp)
{
	return warp->live & ~warp->converging & ~warp->at_barrier;
}

bool schedule_lanes(struct machine *m, struct warp *warp)
{
	uint32_t later;

	if (warp->live && warp->at_barrier == warp->live && !warp->arrived) {
		unsigned int index = warp->waits_on[__builtin_ctz(warp->live)];

		warp->arrived = true;
		m->barriers[index].warps++;
		release_barrier(m, index);
	}
	converge(warp, true);
	if (!runnable(warp))
		converge(warp, false);
	if (!runnable(warp))
		return false;

	later = runnable(warp) & ~1u << warp->last_lane;
	warp->last_lane = __builtin_ctz(later ?: runnable(warp));
	warp->pc = warp->lane_pc[warp->last_lane];
	for_each_lane(lane, warp->group[warp->last_lane] & runnable(warp))
		if (warp->lane_pc[lane] == warp->pc)
			warp->active |= 1u << lane;
	return true;
}

/* Control instructions have a second predicate beside their guard. */
static uint32_t taking(const struct machine *m)
{
	return m->executing & predicate_lanes(m, m->warp->p, 87);
}

static uint64_t displacement(const struct machine *m)
{
	uint64_t words = signed_field(m, 34, 48);

	return 4 * (m->launch->sm < 90 ? words : words << 8 | field(m, 16, 8));
}

static void jump(struct machine *m, uint32_t lanes, uint64_t target)
{
	if (lanes == m->warp->active)
		m->warp->pc = target;
	else
		park(m->warp, lanes, target);
}

static bool diverged(struct machine *m)
{
	uint32_t expected = bit(m, 91) ? read_uniform(m, 24, 1) : ~0u;

	if (bit(m, 30) && m->launch->sm < 120)
		expected = ~expected;
	return taking(m) != m->warp->active || (expected & m->warp->live) != m->warp->active;
}

static void branch(struct machine *m)
{
	enum branch_mode mode = field(m, 32, 2);
	uint32_t lanes = taking(m);

	/* All go or none: if any wants to with bit 84, and otherwise if all do. */
	if (mode == BRANCH_TOGETHER)
		lanes = (bit(m, 84) ? lanes != 0 : lanes == m->warp->active) ? m->warp->active : 0;
	if (mode == BRANCH_IF_DIVERGED || mode == BRANCH_IF_CONVERGED)
		lanes = diverged(m) == (mode == BRANCH_IF_DIVERGED) ? m->warp->active : 0;
	jump(m, lanes, m->warp->pc + displacement(m));
}

static void branch_on_uniform_predicate(struct machine *m)
{
	jump(m, taking(m) & predicate_lanes(m, m->warp->up, 24), m->warp->pc + displacement(m));
}

static void branch_by_uniform_register(struct machine *m)
{
	jump(m, taking(m), m->warp->pc + displacement(m) + read_uniform(m, 24, 2));
}

/* Calls and returns keep their addresses in registers, so they are plain jumps. */
static void jump_by_register(struct machine *m, uint64_t base)
{
	uint64_t targets[LANES] = { 0 };
	uint32_t left = taking(m);

	for_each_lane(lane, left) {
		m->lane = lane;
		targets[lane] = base + displacement(m) + read_register(m, 24, 2);
	}
	while (left) {
		uint64_t target = targets[__builtin_ctz(left)];
		uint32_t lanes = 0;

		for_each_lane(lane, left)
			lanes |= (uint32_t)(targets[lane] == target) << lane;
		jump(m, lanes, target);
		left &= ~lanes;
	}
}

static void branch_by_register(struct machine *m)
{
	jump_by_register(m, m->warp->pc);
}

static void call_absolute(struct machine *m)
{
	jump_by_register(m, 0);
}

static void load_own_address(struct machine *m)
{
	write_result(m, m->pc, 2);
}

static void load_later_address(struct machine *m)
{
	write_result(m, m->warp->pc + signed_field(m, 24, 58), 2);
}

static void exit_lanes(struct machine *m)
{
	struct warp *warp = m->warp;

	warp->live &= ~taking(m);
	warp->active &= warp->live;
	if (warp->live)
		return;
	m->live_warps--;
	for (unsigned int index = 0; index < BLOCK_BARRIERS; index++)
		release_barrier(m, index);
}

static void expect_convergence(struct machine *m)
{
	for_each_lane(lane, taking(m))
		m->warp->convergence[field(m, 16, 4)][lane] = taking(m);
}

static void wait_for_fellows(struct warp *warp, uint32_t lanes, unsigned int barrier)
{
	for_each_lane(lane, lanes)
		warp->waits_on[lane] = barrier;
	warp->converging |= lanes;
	warp->yields = 0;
	park(warp, lanes, warp->pc);
}

static void wait_for_convergence(struct machine *m)
{
	wait_for_fellows(m->warp, taking(m), field(m, 16, 4));
}

static void break_convergence(struct machine *m)
{
	leave(m->warp, field(m, 16, 4), taking(m));
}

static void synchronize_warp(struct machine *m)
{
	uint32_t *masks = m->warp->convergence[WARP_SYNC], awaited = 0;
	bool exclusive = bit(m, 85);

	for_each_lane(lane, taking(m)) {
		m->lane = lane;
		if (field(m, 9, 3) == FORM_REGISTER)
			masks[lane] = read_register(m, m->launch->sm < 90 ? 32 : 24, 1);
		else
			masks[lane] = m->launch->sm < 90 ? field(m, 32, 32) : ~0u;
		if (!(masks[lane] >> lane & 1))
			fault(m, SASS_ILLEGAL_INSTRUCTION, "the mask %#x lacks its own lane",
			      masks[lane]);
		awaited |= masks[lane];
	}
	if (exclusive || awaited & m->warp->live & ~taking(m))
		wait_for_fellows(m->warp, taking(m), WARP_SYNC);
}

static uint32_t *convergence_operand(struct machine *m)
{
	return &m->warp->convergence[field(m, 24, 4)][m->lane];
}

static void save_convergence(struct machine *m)
{
	write_result(m, *convergence_operand(m), 1);
	if (bit(m, 84))
		*convergence_operand(m) = 0;
}

static void restore_convergence(struct machine *m)
{
	*convergence_operand(m) = read_register(m, 32, 1);
}

static void yield(struct machine *m)
{
	struct warp *warp = m->warp;

	if (++warp->yields % PATIENCE == 0)
		converge(warp, false);
	if (warp->active != warp->live)
		park(warp, warp->active, warp->pc);
}

static void block_barrier(struct machine *m)
{
	unsigned int index = field(m, 54, 4), mode = field(m, 77, 2);
	struct barrier *barrier = &m->barriers[index];
	struct warp *warp = m->warp;

	if (mode > BARRIER_REDUCE || field(m, 74, 2) > REDUCE_ANY) {
		unsupported(m, "mode");
		return;
	}
	if (index >= m->usage.barriers)
		m->usage.barriers = index + 1;
	barrier->expected_warps = field(m, 42, 12) / LANES;
	if (mode == BARRIER_ARRIVE) {
		barrier->warps++;
		release_barrier(m, index);
		return;
	}
	barrier->reduction = field(m, 74, 2);
	barrier->threads += __builtin_popcount(m->executing);
	barrier->votes += __builtin_popcount(taking(m));
	for_each_lane(lane, m->executing)
		warp->waits_on[lane] = index;
	warp->at_barrier |= m->executing;
	park(warp, m->executing, warp->pc);
}

static void read_barrier_result(struct machine *m)
{
	if (field(m, 78, 2) != 1)
		unsupported(m, "mode");
	write_result(m, m->warp->barrier_result, 1);
	write_predicate(m, 81, m->warp->barrier_result);
}

static void trap(struct machine *m)
{
	fault(m, SASS_TRAP, "the kernel trapped");
}

static void nothing(struct machine *m)
{
	(void)m;
}

#define TARGET (DST | BITS(34, 81) | PRED_IN)
/* Hints that the lanes will meet again, and that no call depth is kept. */
#define RECONVERGENT BITS(72, 73)
#define NO_DEPTH     BIT(86)
#define BARRIER	     (BITS(16, 19) | RECONVERGENT | PRED_IN)

const struct opcode control_opcodes[] = {
	{ 0x947, COLLECTIVE, "BRA", branch, TARGET | BITS(24, 33) | BIT(84) | BIT(91) },
	{ 0x547, COLLECTIVE | SINCE_90, "BRA.U", branch_on_uniform_predicate,
	  TARGET | BITS(24, 27) | BIT(32) | BIT(91) },
	{ 0x949, COLLECTIVE, "BRX", branch_by_register, TARGET | SRC0 },
	{ 0x958, COLLECTIVE, "BRXU", branch_by_uniform_register, TARGET | SRC0 | BIT(91) },
	{ 0x944, COLLECTIVE, "CALL.REL", branch, TARGET | NO_DEPTH },
	{ 0x344, COLLECTIVE, "CALL.REL", branch_by_register, TARGET | SRC0 | NO_DEPTH },
	{ 0x343, COLLECTIVE, "CALL.ABS", call_absolute, TARGET | SRC0 | NO_DEPTH },
	{ 0x34e, BEFORE_90, "LEPC", load_own_address, DST },
	{ 0x94e, SINCE_90, "LEPC", load_later_address, DST | BITS(24, 81) },
	{ 0x950, COLLECTIVE, "RET.REL", branch_by_register, TARGET | SRC0 | NO_DEPTH },
	{ 0x94d, COLLECTIVE, "EXIT", exit_lanes, PRED_IN },
	{ 0x945, COLLECTIVE, "BSSY", expect_convergence, BARRIER | BITS(34, 63) },
	{ 0x941, COLLECTIVE, "BSYNC", wait_for_convergence, BARRIER },
	{ 0x942, COLLECTIVE, "BREAK", break_convergence, BARRIER },
	{ 0x948, COLLECTIVE | BEFORE_90, "WARPSYNC", synchronize_warp, BITS(32, 63) | PRED_IN },
	{ 0x348, COLLECTIVE | BEFORE_90, "WARPSYNC", synchronize_warp, SRC1 | BIT(85) | PRED_IN },
	{ 0x948, COLLECTIVE | SINCE_90, "WARPSYNC", synchronize_warp, TARGET | BIT(86) },
	{ 0x348, COLLECTIVE | SINCE_90, "WARPSYNC", synchronize_warp,
	  TARGET | SRC0 | BITS(85, 86) },
	{ 0x91b, COLLECTIVE | SINCE_90, "ENDCOLLECTIVE", nothing, PRED_IN },
	{ 0x355, 0, "BMOV", save_convergence, DST | BITS(24, 27) | BIT(84) },
	{ 0x356, 0, "BMOV", restore_convergence, BITS(24, 27) | SRC1 },
	{ 0x946, COLLECTIVE, "YIELD", yield, PRED_IN },
	{ 0x15d, COLLECTIVE | ALU, "NANOSLEEP", yield, SRC1 | PRED_IN },
	{ 0xb1d, COLLECTIVE, "BAR", block_barrier,
	  BITS(42, 57) | BITS(74, 75) | BITS(77, 78) | BIT(80) | PRED_IN },
	{ 0x31c, 0, "B2R", read_barrier_result, DST | BITS(78, 79) | PRED_OUT0 },
	{ 0x95c, COLLECTIVE, "BPT.TRAP", trap, BITS(34, 53) | BITS(84, 85) },
	{ 0x918, COLLECTIVE, "NOP", nothing, 0 },
	{ 0x91a, COLLECTIVE, "DEPBAR", nothing, BITS(32, 47) },
	{ 0 },
};
