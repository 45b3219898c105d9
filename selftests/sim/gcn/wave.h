/* SPDX-License-Identifier: MIT */
/* The state of a work-group and of its waves. */
#ifndef SIM_GCN_WAVE_H
#define SIM_GCN_WAVE_H

#include "gcn/instruction.h"

#define LANES_MAX  64
#define LINE_BYTES 64

#define for_each_lane(lane, mask)                                                             \
	for (uint64_t left_ = (mask), lane; left_ && ((lane) = __builtin_ctzll(left_), true); \
	     left_ &= left_ - 1)

struct wave {
	struct gcn_group *group;
	unsigned int index, lanes;
	uint64_t pc; /* of the next instruction, while one executes */
	uint32_t sgprs[SGPR_COUNT];
	uint32_t *vgprs; /* [register][lane] */
	bool scc;
	uint32_t mode;
	unsigned int indexed_operands; /* s_set_gpr_idx_on's */
	bool has_ended, has_arrived, is_waiting, is_asleep;
	uint64_t instructions;
};

struct line {
	struct line *next;
	uint64_t address;
	uint8_t bytes[LINE_BYTES];
	const struct instruction *decoded[LINE_BYTES / 4];
};

struct gcn_group {
	struct gcn_dispatch dispatch;
	struct gcn_place place;
	struct gcn_counts counts;
	unsigned int vgpr_count, first_agpr, wave_count, turn;
	uint32_t lds_bytes;
	uint8_t *lds;
	uint32_t *vgprs;
	struct line *lines[64];
	enum gcn_result result; /* GCN_RUNNING until it has ended or faulted */
	struct gcn_fault fault;
	struct wave waves[];
};

/* Keeps the first fault. */
void gcn_fail(struct gcn_group *group, enum gcn_result result, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Any size, across pages. False after a fault. */
bool gcn_access(struct gcn_group *group, uint64_t address, void *data, size_t size,
		enum gcn_access access);

/* Lets waves through the barrier if all that are left have arrived. */
void gcn_check_barrier(struct gcn_group *group);

static inline uint64_t low_bits(uint64_t value, unsigned int bits)
{
	return bits >= 64 ? value : value & ((UINT64_C(1) << bits) - 1);
}

static inline int64_t sign_extend(uint64_t value, unsigned int bits)
{
	return bits ? (int64_t)(value << (64 - bits)) >> (64 - bits) : 0;
}

static inline uint64_t sgpr_pair(const struct wave *wave, unsigned int index)
{
	return wave->sgprs[index] | (uint64_t)wave->sgprs[index + 1] << 32;
}

/* EXEC or VCC, of which a wave of 32 uses the low half. */
static inline uint64_t lane_mask(const struct wave *wave, unsigned int index)
{
	return low_bits(sgpr_pair(wave, index), wave->lanes);
}

static inline void set_lane_mask(struct wave *wave, unsigned int index, uint64_t mask)
{
	wave->sgprs[index] = mask;
	if (wave->lanes > 32)
		wave->sgprs[index + 1] = mask >> 32;
}

static inline bool is_vector(const struct operand *operand)
{
	return operand->kind == OPERAND_VGPR || operand->kind == OPERAND_AGPR;
}

/* The lanes of the operand's Nth register. */
static inline uint32_t *vector_of(const struct wave *wave, const struct operand *operand,
				  unsigned int n)
{
	unsigned int first = operand->kind == OPERAND_AGPR ? wave->group->first_agpr : 0;

	return wave->vgprs + (size_t)(first + operand->index + n) * wave->lanes;
}

/* The operand's bits, up to 64, with no modifier applied. A constant takes @type's form. */
uint64_t gcn_read(const struct wave *wave, const struct operand *operand, struct type type,
		  unsigned int lane);
/* Writes the part of the operand that it names. */
void gcn_write(struct wave *wave, const struct operand *operand, unsigned int lane, uint64_t bits);

double gcn_to_real(uint64_t bits, unsigned int width);
uint64_t gcn_from_real(double real, unsigned int width);

/*
 * The lane that DPP has @lane read its first source from. DPP_READS_ZERO and DPP_SKIPS say that
 * there is none.
 */
#define DPP_READS_ZERO (-1)
#define DPP_SKIPS      (-2)
int gcn_dpp_source(const struct wave *wave, const struct modifiers *modifiers, int lane);

#define B32 ((struct type){ 'b', 32 })
#define B64 ((struct type){ 'b', 64 })

#endif
