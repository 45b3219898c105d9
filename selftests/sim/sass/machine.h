/* SPDX-License-Identifier: MIT */
/*
 * The state of a running block, and how an instruction is described. Bit positions follow Mesa's
 * src/nouveau/compiler/nak/sm70_encode.rs, and nvdisasm where that file is silent.
 */
#ifndef SIM_SASS_MACHINE_H
#define SIM_SASS_MACHINE_H

#include <float.h>
#include <math.h>
#include <string.h>

#include "sass/sass.h"

typedef unsigned __int128 uint128_t;

#define LANES		     32
#define RZ		     255
#define PT		     7
#define INSTRUCTION_BYTES    16
#define BLOCK_BARRIERS	     16
#define CONVERGENCE_BARRIERS 16
/* WARPSYNC waits as if on one more convergence barrier. */
#define WARP_SYNC CONVERGENCE_BARRIERS

#define for_each_lane(lane, mask)                                        \
	for (uint32_t lane##_left = (mask), lane;                        \
	     lane##_left && ((lane) = __builtin_ctz(lane##_left), true); \
	     lane##_left &= lane##_left - 1)

struct warp {
	uint32_t (*r)[LANES];
	uint32_t ur[256];
	uint32_t p[PT + 1], up[PT + 1]; /* a bit for each lane */
	uint32_t convergence[CONVERGENCE_BARRIERS + 1][LANES];

	/* The active lanes run at pc. Each other lane resumes at its own, with its group. */
	uint64_t pc, lane_pc[LANES];
	uint32_t group[LANES];
	uint32_t live, active, converging, at_barrier;
	uint8_t waits_on[LANES];
	unsigned int index, last_lane, yields;
	bool arrived;
	uint32_t barrier_result;
};

enum reduction {
	REDUCE_COUNT,
	REDUCE_ALL,
	REDUCE_ANY
};

struct barrier {
	unsigned int warps, expected_warps, threads, votes;
	enum reduction reduction;
};

struct machine {
	const struct sass_launch *launch;
	struct sass_fault *fault;
	enum sass_result result;

	uint32_t block[3];
	unsigned int threads, warp_count, live_warps;
	struct warp *warps;
	uint8_t *shared, *local;
	struct barrier barriers[BLOCK_BARRIERS];
	struct sass_usage usage;

	/* The instruction being executed, and by whom. */
	uint128_t word;
	const struct opcode *opcode;
	uint64_t pc;
	struct warp *warp;
	uint32_t executing;
	unsigned int lane;
	bool uniform;
};

/* Decoding */

#define BIT(n)		  ((uint128_t)1 << (n))
#define BITS(first, last) (BIT((last) + 1) - BIT(first))

/* The fields that most instructions have. Source 1 is a register, an immediate or a constant. */
#define DST	  BITS(16, 23)
#define SRC0	  BITS(24, 31)
#define SRC1	  BITS(32, 39)
#define SRC2	  BITS(64, 71)
#define NEG0	  BIT(72)
#define NEG1	  BIT(63)
#define NEG2	  BIT(75)
#define SIGNS0	  BITS(72, 73)
#define SIGNS1	  BITS(62, 63)
#define SIGNS2	  BITS(74, 75)
#define PRED_OUT0 BITS(81, 83)
#define PRED_OUT1 BITS(84, 86)
#define PRED_IN	  BITS(87, 90)
#define ROUNDING  BITS(78, 79)
#define FTZ	  BIT(80)

enum opcode_flags {
	ALU = 1 << 0,	  /* bits 9 to 11 give the form of the sources, and are not in the code */
	UNIFORM = 1 << 1, /* runs once for the warp, on its uniform registers and predicates */
	COLLECTIVE = 1 << 2, /* runs once, for all of the executing lanes */
	BEFORE_90 = 1 << 3,
	BEFORE_120 = 1 << 4,
	SINCE_90 = 1 << 5,
	SINCE_120 = 1 << 6,
};

/* An instruction with any bit set outside @known is refused. A table ends with a zero row. */
struct opcode {
	uint16_t code, flags;
	const char *name;
	void (*run)(struct machine *m);
	uint128_t known;
};

extern const struct opcode integer_opcodes[], float_opcodes[], memory_opcodes[], control_opcodes[],
	warp_opcodes[], texture_opcodes[];

enum form {
	FORM_REGISTER = 1,
	FORM_IMMEDIATE_LAST,
	FORM_CONSTANT_LAST,
	FORM_IMMEDIATE,
	FORM_CONSTANT,
	FORM_UNIFORM,
	FORM_UNIFORM_LAST,
};

const struct opcode *decode(unsigned int sm, uint128_t word, struct sass_fault *fault);

static inline uint64_t field(const struct machine *m, unsigned int first, unsigned int count)
{
	return (uint64_t)(m->word >> first) & (~0ull >> (64 - count));
}

static inline int64_t sign_extend(uint64_t value, unsigned int bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline int64_t signed_field(const struct machine *m, unsigned int first, unsigned int count)
{
	return sign_extend(field(m, first, count), count);
}

static inline bool bit(const struct machine *m, unsigned int n)
{
	return field(m, n, 1);
}

/* Faults. The first one stands, and ends the launch after the instruction. */

void fault(struct machine *m, enum sass_result result, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void unsupported(struct machine *m, const char *what);

/* Operands. @at is the first bit of the operand's field; @words is 1, or 2 for a pair. */

enum source {
	A,
	B,
	C,
	SECOND
};

uint32_t *vector_register(struct machine *m, unsigned int index);
uint64_t read_uniform(struct machine *m, unsigned int at, unsigned int words);
void write_uniform(struct machine *m, unsigned int at, unsigned int word, uint32_t value);
uint64_t read_register(struct machine *m, unsigned int at, unsigned int words);
void write_word(struct machine *m, unsigned int at, unsigned int word, uint32_t value);
void write_result(struct machine *m, uint64_t value, unsigned int words);
bool read_predicate(const struct machine *m, unsigned int at);
uint32_t predicate_lanes(const struct machine *m, const uint32_t *file, unsigned int at);
void write_predicate(struct machine *m, unsigned int at, bool value);
void read_constant(struct machine *m, unsigned int bank, uint32_t offset, void *to, size_t size);
/* SECOND is whichever of B and C is in the field of source 1. */
uint64_t source(struct machine *m, enum source which, unsigned int words);
bool source_is_immediate(const struct machine *m, enum source which);
bool source_negated(const struct machine *m, enum source which);
bool source_absolute(const struct machine *m, enum source which);
/* Combines @value with the predicate at bit 87, as bits 74 and 75 say. */
bool combine_predicate(struct machine *m, bool value);

/* NULL after a fault. */
void *global_memory(struct machine *m, uint64_t address, size_t size, enum sass_access access);

static inline unsigned int thread_index(const struct machine *m)
{
	return m->warp->index * LANES + m->lane;
}

/* Gives the warp active lanes, if it has any that can run. */
bool schedule_lanes(struct machine *m, struct warp *warp);

static inline float as_float(uint32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static inline uint32_t float_bits(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

/* Makes a subnormal zero. */
static inline float flush(float value)
{
	return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

float half_to_float(uint16_t bits);

#endif
