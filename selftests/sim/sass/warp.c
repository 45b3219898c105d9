// SPDX-License-Identifier: MIT
/* Instructions that look across a warp, and the special registers. */
#include "sass/machine.h"

/* What a lane reads from one that takes no part, which is undefined. */
#define UNDEFINED_WORD 0xdeadbeefu

enum special_register {
	SR_LANE = 0x00,
	SR_THREAD_X = 0x21,
	SR_BLOCK_X = 0x25,
	SR_SHARED_WINDOW_HIGH = 0x2f,
	SR_SHARED_BYTES = 0x32,
	SR_EQUAL_MASK = 0x38,
	SR_LESS_MASK,
	SR_LESS_EQUAL_MASK,
	SR_GREATER_MASK,
	SR_GREATER_EQUAL_MASK,
	SR_MULTIPROCESSOR = 0x43,
	SR_CLOCK = 0x50,
	SR_CLOCK_HIGH,
	SR_GLOBAL_TIMER,
	SR_GLOBAL_TIMER_HIGH,
	SR_BLOCK_IN_CLUSTER = 0x88,
	SR_CLUSTER_SIZE = 0x8a,
	SR_ZERO = 0xff,
};

/* Blocks are dealt to the multiprocessors in turn. */
static unsigned int multiprocessor(const struct machine *m)
{
	const struct sass_launch *launch = m->launch;
	uint64_t row = (uint64_t)m->block[2] * launch->grid[1] + m->block[1];
	unsigned int turn = (row * launch->grid[0] + m->block[0]) % launch->multiprocessors;

	return launch->multiprocessor_ids ? launch->multiprocessor_ids[turn] : turn;
}

/* The clock counts two cycles a nanosecond. */
static uint64_t special_register(struct machine *m)
{
	const struct sass_launch *launch = m->launch;
	unsigned int which = field(m, 72, 8), thread = thread_index(m);
	uint32_t own = 1u << m->lane;

	switch (which) {
	case SR_LANE:
		return m->lane;
	case SR_THREAD_X:
		return thread % launch->block[0];
	case SR_THREAD_X + 1:
		return thread / launch->block[0] % launch->block[1];
	case SR_THREAD_X + 2:
		return thread / launch->block[0] / launch->block[1];
	case SR_BLOCK_X ... SR_BLOCK_X + 2:
		return m->block[which - SR_BLOCK_X];
	case SR_SHARED_WINDOW_HIGH:
		return launch->shared_window >> 32;
	case SR_SHARED_BYTES:
		return launch->shared_bytes;
	case SR_EQUAL_MASK:
		return own;
	case SR_LESS_MASK:
		return own - 1;
	case SR_LESS_EQUAL_MASK:
		return own | (own - 1);
	case SR_GREATER_MASK:
		return ~(own | (own - 1));
	case SR_GREATER_EQUAL_MASK:
		return ~(own - 1);
	case SR_MULTIPROCESSOR:
		return multiprocessor(m);
	case SR_CLOCK:
	case SR_CLOCK_HIGH:
		return 2 * launch->host.nanoseconds(launch->host.context) >> 32 * (which & 1);
	case SR_GLOBAL_TIMER:
	case SR_GLOBAL_TIMER_HIGH:
		return launch->host.nanoseconds(launch->host.context) >> 32 * (which & 1);
	case SR_BLOCK_IN_CLUSTER:
	case SR_CLUSTER_SIZE:
	case SR_ZERO:
		return 0;
	default:
		unsupported(m, "special register");
		return 0;
	}
}

static void read_special(struct machine *m)
{
	write_result(m, special_register(m), 1 + bit(m, 80));
}

static void gather(struct machine *m, uint64_t values[LANES], unsigned int words)
{
	for (m->lane = 0; m->lane < LANES; m->lane++)
		values[m->lane] =
			m->executing >> m->lane & 1 ? read_register(m, 24, words) : UNDEFINED_WORD;
}

/* As PTX defines shfl.sync. Bit 11 makes the lane an immediate, and bit 10 the bounds. */
static void shuffle(struct machine *m)
{
	enum {
		INDEX,
		UP,
		DOWN,
		BUTTERFLY
	} mode = field(m, 58, 2);
	uint64_t values[LANES];

	gather(m, values, 1);
	for_each_lane(lane, m->executing) {
		int amount, bounds, segment, own = lane, limit, from;
		bool inside;

		m->lane = lane;
		amount = (bit(m, 11) ? field(m, 53, 5) : read_register(m, 32, 1)) & 31;
		bounds = (bit(m, 10) ? field(m, 40, 13) : read_register(m, 64, 1)) & 0x1f1f;
		segment = bounds >> 8;
		limit = (own & segment) | (bounds & 31 & ~segment);
		from = (int[]){ (own & segment) | (amount & ~segment), own - amount, own + amount,
				own ^ amount }[mode];
		inside = mode == UP ? from >= limit : from <= limit;
		write_result(m, values[inside ? from : own], 1);
		write_predicate(m, 81, inside);
	}
}

static void cast_votes(struct machine *m, uint32_t voters)
{
	uint32_t ballot = m->executing & predicate_lanes(m, m->warp->p, 87);
	bool all = ballot == m->executing;
	bool verdicts[] = { all, ballot, all || !ballot, false };

	if (field(m, 72, 2) == 3)
		unsupported(m, "mode");
	for_each_lane(lane, voters) {
		m->lane = lane;
		write_result(m, ballot, 1);
		write_predicate(m, 81, verdicts[field(m, 72, 2)]);
	}
}

static void vote(struct machine *m)
{
	cast_votes(m, m->executing);
}

/* Reads the lanes' predicates, but writes the warp's. */
static void vote_uniform(struct machine *m)
{
	m->uniform = true;
	cast_votes(m, 1);
}

static void match(struct machine *m)
{
	bool any = bit(m, 79);
	uint64_t values[LANES];

	gather(m, values, 1 + bit(m, 73));
	for_each_lane(lane, m->executing) {
		uint32_t same = 0;

		for_each_lane(other, m->executing)
			same |= (uint32_t)(values[other] == values[lane]) << other;
		m->lane = lane;
		write_result(m, any || same == m->executing ? same : 0, 1);
		if (!any)
			write_predicate(m, 81, same == m->executing);
	}
}

static void reduce(struct machine *m)
{
	enum {
		AND,
		OR,
		XOR,
		SUM,
		MIN,
		MAX
	} operation = field(m, 78, 3);
	uint32_t bias = bit(m, 73) ? 1u << 31 : 0, result;
	uint64_t values[LANES];

	if (operation > MAX) {
		unsupported(m, "operation");
		return;
	}
	gather(m, values, 1);
	result = values[__builtin_ctz(m->executing)];
	for_each_lane(lane, m->executing & (m->executing - 1)) {
		uint32_t value = values[lane];
		bool below = (value ^ bias) < (result ^ bias);

		result = (uint32_t[]){ result & value,	       result | value,
				       result ^ value,	       result + value,
				       below ? value : result, below ? result : value }[operation];
	}
	write_uniform(m, 16, 0, result);
}

/*
 * Takes the first lane's value. The predicate marks the lanes that hold another; bit 84 adds to it.
 */
static void register_to_uniform(struct machine *m)
{
	unsigned int first = __builtin_ctz(m->executing);
	uint64_t values[LANES];

	gather(m, values, 1);
	write_uniform(m, 16, 0, values[first]);
	for_each_lane(lane, m->executing) {
		m->lane = lane;
		write_predicate(m, 81,
				values[lane] != values[first] ||
					(bit(m, 84) && m->warp->p[field(m, 81, 3)] >> lane & 1));
	}
}

#define SPECIAL (DST | BITS(72, 79))
#define SHFL	(DST | SRC0 | BITS(32, 59) | SRC2 | PRED_OUT0)
#define VOTE	(DST | BITS(72, 73) | PRED_OUT0 | PRED_IN)

const struct opcode warp_opcodes[] = {
	{ 0x919, 0, "S2R", read_special, SPECIAL },
	{ 0x9c3, UNIFORM, "S2UR", read_special, SPECIAL },
	{ 0x805, 0, "CS2R", read_special, SPECIAL | BIT(80) },
	{ 0x8cb, UNIFORM | SINCE_120, "CS2UR", read_special, SPECIAL | BIT(80) },
	{ 0x389, COLLECTIVE, "SHFL", shuffle, SHFL },
	{ 0x589, COLLECTIVE, "SHFL", shuffle, SHFL },
	{ 0x989, COLLECTIVE, "SHFL", shuffle, SHFL },
	{ 0xf89, COLLECTIVE, "SHFL", shuffle, SHFL },
	{ 0x806, COLLECTIVE, "VOTE", vote, VOTE },
	{ 0x886, COLLECTIVE, "VOTEU", vote_uniform, VOTE },
	{ 0x3a1, COLLECTIVE, "MATCH", match, DST | SRC0 | BIT(73) | BIT(79) | PRED_OUT0 },
	{ 0x3c4, COLLECTIVE, "REDUX", reduce, DST | SRC0 | BIT(73) | BITS(78, 80) },
	{ 0x3c2, COLLECTIVE | BEFORE_90, "R2UR", register_to_uniform, DST | SRC0 | PRED_OUT0 },
	{ 0x2ca, COLLECTIVE | SINCE_90, "R2UR", register_to_uniform,
	  DST | SRC0 | PRED_OUT0 | BIT(84) },
	{ 0 },
};
