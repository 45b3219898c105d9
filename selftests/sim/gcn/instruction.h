/* SPDX-License-Identifier: MIT */
/* A decoded instruction. LLVM's disassembler turns bytes into text, and parse.c text into this. */
#ifndef SIM_GCN_INSTRUCTION_H
#define SIM_GCN_INSTRUCTION_H

#include "gcn/gcn.h"

#define COUNT(array)	  (sizeof(array) / sizeof((array)[0]))
#define INSTRUCTION_BYTES 12
#define OPERANDS_MAX	  6
#define TEXT_MAX	  224

/* Places in a wave's scalar registers. They are this interpreter's, and no encoding's. */
enum {
	SGPR_FLAT_SCRATCH = 106,
	SGPR_VCC = 108,
	SGPR_EXEC = 110,
	SGPR_TTMP = 112,
	SGPR_M0 = 128,
	SGPR_COUNT = 130,
};

enum operand_kind {
	OPERAND_NONE, /* "off" and "null": reads 0, and takes no write */
	OPERAND_SGPR,
	OPERAND_VGPR,
	OPERAND_AGPR,
	OPERAND_INTEGER, /* an inline constant */
	OPERAND_REAL,	 /* likewise */
	OPERAND_LITERAL,
	OPERAND_SCC,
	OPERAND_SHARED_BASE,
	OPERAND_PRIVATE_BASE,
};

struct type {
	char kind; /* 'b', 'u', 'i' or 'f', as in the instruction's name */
	uint8_t bits;
};

enum fill {
	FILL_ZEROS,
	FILL_SIGN,
	FILL_KEEP,
};

struct operand {
	enum operand_kind kind;
	uint16_t index, count;
	int64_t integer;
	double real;
	bool negate, absolute, sign_extend;
	/* The part of the register that is meant; 0 bits for all of it. */
	uint8_t shift, bits;
	enum fill fill; /* of the rest of a destination */
	struct type type;
};

enum dpp {
	DPP_NONE,
	DPP_QUAD_PERM,
	DPP_EIGHT,
	DPP_ROW_SHL,
	DPP_ROW_SHR,
	DPP_ROW_ROR,
	DPP_ROW_MIRROR,
	DPP_ROW_HALF_MIRROR,
	DPP_ROW_BCAST,
	DPP_ROW_SHARE,
	DPP_ROW_XMASK,
	DPP_WAVE_SHL,
	DPP_WAVE_SHR,
	DPP_WAVE_ROL,
	DPP_WAVE_ROR,
};

/* A list such as [0,1,1] has element N in bits 4N to 4N + 3. */
struct modifiers {
	int32_t offset, offset0, offset1;
	int32_t clamp, multiply, divide, coherent, truth_table;
	int32_t op_sel, op_sel_hi, neg_lo, neg_hi;
	int32_t dpp, dpp_value, row_mask, bank_mask, bound_control, fetch_inactive;
	int32_t ignored;
	bool has_op_sel_hi, is_sdwa;
};

static inline bool listed(int32_t list, unsigned int element)
{
	return list >> 4 * element & 1;
}

struct transfer {
	uint8_t space, bytes, pairs, stride;
	bool is_half, is_high;
	const struct atomic *atomic;
	struct type type;
};

struct wave;

struct instruction {
	void (*execute)(struct wave *wave, const struct instruction *in);
	enum gcn_isa isa;
	unsigned int size;
	uint32_t words[INSTRUCTION_BYTES / 4];
	char text[TEXT_MAX];
	char name[48]; /* without the encoding's suffix, and with gfx11's spelling */
	struct operand operands[OPERANDS_MAX];
	unsigned int operand_count;
	struct modifiers modifiers;
	unsigned int vgprs, agprs; /* how many it needs the wave to have */
	size_t counter;		   /* an offset in struct gcn_counts */
	struct instruction *dual;

	/* Those that bind it to execute() set the rest. */
	const struct operation *operation;
	struct operand result, carry_out, carry_in, sources[3];
	unsigned int source_count, variant;
	struct transfer transfer;
};

/* Lives as long as the process. @size is 0 for bytes that are no instruction. */
const struct instruction *gcn_decode(enum gcn_isa isa, bool wave32, const uint8_t *bytes);

/* Fills the name from @text, which it cuts up, and gives the rest of the text. */
char *gcn_parse_name(struct instruction *in, char *text);
bool gcn_parse_operands(struct instruction *in, char *text);
/* "f32" and its like; false for any other word. */
bool gcn_parse_type(const char *word, struct type *type);

/* Each sets execute() if the instruction is one of its own. The first needs no operands. */
bool gcn_bind_control(struct instruction *in);
bool gcn_bind_scalar(struct instruction *in);
bool gcn_bind_lanes(struct instruction *in);
bool gcn_bind_vector(struct instruction *in);
bool gcn_bind_memory(struct instruction *in);

#endif
