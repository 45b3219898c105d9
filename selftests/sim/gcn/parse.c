// SPDX-License-Identifier: MIT
/* The assembly language of LLVM's AMDGPUOperandSyntax and AMDGPUModifierSyntax. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gcn/instruction.h"

/* Parts of names that differ between generations, or that tell only the encoding. */
static const struct {
	const char *from, *to;
} spellings[] = {
	{ "_e32", "" },
	{ "_e64", "" },
	{ "_dpp", "" },
	{ "_sdwa", "" },
	{ "_dual_", "_" },
	{ "_nc_", "_" },
	{ "_num_", "_" },
	{ "_andn1_", "_and_not0_" },
	{ "_andn2_", "_and_not1_" },
	{ "_orn1_", "_or_not0_" },
	{ "_orn2_", "_or_not1_" },
	{ "v_addc_co_", "v_add_co_ci_" },
	{ "v_subb_co_", "v_sub_co_ci_" },
	{ "v_subbrev_co_", "v_subrev_co_ci_" },
	{ "v_mad_co_", "v_mad_" },
	{ "v_ffbh_u32", "v_clz_i32_u32" },
	{ "v_ffbh_i32", "v_cls_i32" },
	{ "v_ffbl_b32", "v_ctz_i32_b32" },
	{ "v_cvt_pkrtz_", "v_cvt_pk_rtz_" },
	{ "v_accvgpr_read_", "v_mov_" },
	{ "v_accvgpr_write_", "v_mov_" },
	{ "v_accvgpr_mov_", "v_mov_" },
	{ "_fmaak_", "_fma_" },
	{ "_fmamk_", "_fma_" },
	{ "_dot2acc_", "_dot2c_" },
	{ "s_add_co_ci_", "s_addc_" },
	{ "s_sub_co_ci_", "s_subb_" },
	{ "s_add_co_", "s_add_" },
	{ "s_sub_co_", "s_sub_" },
	{ "s_addk_co_", "s_addk_" },
	{ "s_ff1_", "s_ctz_" },
	{ "s_flbit_i32_b", "s_clz_i32_u" },
	{ "s_flbit_", "s_cls_" },
	{ "ds_read2st64_", "ds_load_2addr_stride64_" },
	{ "ds_write2st64_", "ds_store_2addr_stride64_" },
	{ "ds_read2_", "ds_load_2addr_" },
	{ "ds_write2_", "ds_store_2addr_" },
	{ "ds_read_", "ds_load_" },
	{ "ds_write_", "ds_store_" },
};

static const struct {
	const char *name;
	enum operand_kind kind;
	uint16_t index, count;
} named_operands[] = {
	{ "vcc", OPERAND_SGPR, SGPR_VCC, 2 },
	{ "vcc_lo", OPERAND_SGPR, SGPR_VCC, 1 },
	{ "vcc_hi", OPERAND_SGPR, SGPR_VCC + 1, 1 },
	{ "exec", OPERAND_SGPR, SGPR_EXEC, 2 },
	{ "exec_lo", OPERAND_SGPR, SGPR_EXEC, 1 },
	{ "exec_hi", OPERAND_SGPR, SGPR_EXEC + 1, 1 },
	{ "flat_scratch", OPERAND_SGPR, SGPR_FLAT_SCRATCH, 2 },
	{ "flat_scratch_lo", OPERAND_SGPR, SGPR_FLAT_SCRATCH, 1 },
	{ "flat_scratch_hi", OPERAND_SGPR, SGPR_FLAT_SCRATCH + 1, 1 },
	{ "m0", OPERAND_SGPR, SGPR_M0, 1 },
	{ "off", OPERAND_NONE, 0, 0 },
	{ "null", OPERAND_NONE, 0, 0 },
	{ "src_scc", OPERAND_SCC, 0, 0 },
	{ "src_shared_base", OPERAND_SHARED_BASE, 0, 0 },
	{ "src_private_base", OPERAND_PRIVATE_BASE, 0, 0 },
};

static const struct {
	const char *prefix;
	enum operand_kind kind;
	uint16_t first;
} register_files[] = {
	{ "s", OPERAND_SGPR, 0 },
	{ "v", OPERAND_VGPR, 0 },
	{ "a", OPERAND_AGPR, 0 },
	{ "ttmp", OPERAND_SGPR, SGPR_TTMP },
};

#define FIELD(name) offsetof(struct modifiers, name)

/* A whole word is looked for first, and then what comes before its colon. */
static const struct {
	const char *name;
	size_t field;
	enum dpp dpp;
} modifiers[] = {
	{ "scope:SCOPE_SYS", FIELD(coherent), 0 },
	{ "scope:SCOPE_DEV", FIELD(coherent), 0 },
	{ "glc", FIELD(coherent), 0 },
	{ "sc1", FIELD(coherent), 0 },
	{ "scope", FIELD(ignored), 0 },
	{ "th", FIELD(ignored), 0 },
	{ "slc", FIELD(ignored), 0 },
	{ "dlc", FIELD(ignored), 0 },
	{ "sc0", FIELD(ignored), 0 },
	{ "nt", FIELD(ignored), 0 },
	{ "offset", FIELD(offset), 0 },
	{ "offset0", FIELD(offset0), 0 },
	{ "offset1", FIELD(offset1), 0 },
	{ "clamp", FIELD(clamp), 0 },
	{ "mul", FIELD(multiply), 0 },
	{ "div", FIELD(divide), 0 },
	{ "bitop3", FIELD(truth_table), 0 },
	{ "op_sel", FIELD(op_sel), 0 },
	{ "op_sel_hi", FIELD(op_sel_hi), 0 },
	{ "neg_lo", FIELD(neg_lo), 0 },
	{ "neg_hi", FIELD(neg_hi), 0 },
	{ "row_mask", FIELD(row_mask), 0 },
	{ "bank_mask", FIELD(bank_mask), 0 },
	{ "bound_ctrl", FIELD(bound_control), 0 },
	{ "fi", FIELD(fetch_inactive), 0 },
	{ "quad_perm", FIELD(dpp_value), DPP_QUAD_PERM },
	{ "dpp8", FIELD(dpp_value), DPP_EIGHT },
	{ "row_shl", FIELD(dpp_value), DPP_ROW_SHL },
	{ "row_shr", FIELD(dpp_value), DPP_ROW_SHR },
	{ "row_ror", FIELD(dpp_value), DPP_ROW_ROR },
	{ "row_mirror", FIELD(dpp_value), DPP_ROW_MIRROR },
	{ "row_half_mirror", FIELD(dpp_value), DPP_ROW_HALF_MIRROR },
	{ "row_bcast", FIELD(dpp_value), DPP_ROW_BCAST },
	{ "row_share", FIELD(dpp_value), DPP_ROW_SHARE },
	{ "row_newbcast", FIELD(dpp_value), DPP_ROW_SHARE },
	{ "row_xmask", FIELD(dpp_value), DPP_ROW_XMASK },
	{ "wave_shl", FIELD(dpp_value), DPP_WAVE_SHL },
	{ "wave_shr", FIELD(dpp_value), DPP_WAVE_SHR },
	{ "wave_rol", FIELD(dpp_value), DPP_WAVE_ROL },
	{ "wave_ror", FIELD(dpp_value), DPP_WAVE_ROR },
};

static bool skip(char **text, const char *prefix)
{
	size_t length = strlen(prefix);

	if (strncmp(*text, prefix, length))
		return false;
	*text += length;
	return true;
}

bool gcn_parse_type(const char *word, struct type *type)
{
	char *end;
	long bits;

	if (!word[0] || !strchr("buif", word[0]) || !isdigit((unsigned char)word[1]))
		return false;
	bits = strtol(word + 1, &end, 10);
	if (*end && *end != '_' && *end != ' ')
		return false;
	*type = (struct type){ word[0], bits };
	return true;
}

char *gcn_parse_name(struct instruction *in, char *text)
{
	char *name = text + strspn(text, " \t"), *rest = name + strcspn(name, " ");

	if (*rest)
		*rest++ = '\0';
	snprintf(in->name, sizeof(in->name), "%s", name);
	for (size_t i = 0; i < COUNT(spellings); i++) {
		char *found = strstr(in->name, spellings[i].from), tail[sizeof(in->name)];

		if (!found)
			continue;
		snprintf(tail, sizeof(tail), "%s", found + strlen(spellings[i].from));
		snprintf(found, in->name + sizeof(in->name) - found, "%s%s", spellings[i].to, tail);
	}
	return rest;
}

static bool parse_register(char *word, struct operand *operand)
{
	for (size_t i = 0; i < COUNT(register_files); i++) {
		char *at = word;
		long first, last;

		if (!skip(&at, register_files[i].prefix))
			continue;
		skip(&at, "[");
		if (!isdigit((unsigned char)*at))
			continue;
		first = strtol(at, &at, 10);
		last = skip(&at, ":") ? strtol(at, &at, 10) : first;
		operand->kind = register_files[i].kind;
		operand->index = register_files[i].first + first;
		operand->count = last - first + 1;
		if (skip(&at, ".")) {
			operand->bits = 16;
			operand->shift = *at == 'h' ? 16 : 0;
			operand->fill = FILL_KEEP;
		}
		return true;
	}
	return false;
}

static bool parse_number(const char *word, struct operand *operand)
{
	char *end;

	if (strchr(word, '.')) {
		operand->kind = OPERAND_REAL;
		operand->real = strtod(word, &end);
	} else {
		operand->kind = strchr(word, 'x') ? OPERAND_LITERAL : OPERAND_INTEGER;
		operand->integer = (int64_t)strtoull(word, &end, 0);
	}
	return end != word && !*end;
}

static bool parse_operand(char *word, struct operand *operand)
{
	*operand = (struct operand){ 0 };
	operand->negate = skip(&word, "neg(") ||
			  (word[0] == '-' && !isdigit((unsigned char)word[1]) && skip(&word, "-"));
	operand->sign_extend = skip(&word, "sext(");
	operand->absolute = skip(&word, "|");
	skip(&word, "lit(");
	word[strcspn(word, "|)")] = '\0';

	for (size_t i = 0; i < COUNT(named_operands); i++) {
		if (strcmp(word, named_operands[i].name))
			continue;
		operand->kind = named_operands[i].kind;
		operand->index = named_operands[i].index;
		operand->count = named_operands[i].count;
		return true;
	}
	return parse_register(word, operand) || parse_number(word, operand);
}

static int32_t parse_value(char *text)
{
	uint32_t list = 0;

	if (!text)
		return 1;
	if (*text != '[')
		return strtol(text, NULL, 0);
	for (unsigned int i = 0; i < 8 && (*text == '[' || *text == ','); i++)
		list |= strtoul(text + 1, &text, 10) << 4 * i;
	return list;
}

/* SDWA's selections. Its sources are the last operands, but for a mask that may follow them. */
static bool parse_selection(struct instruction *in, char *word)
{
	unsigned int first = 1 + (strstr(in->name, "_co_") != NULL);
	struct operand *operand = &in->operands[0];

	if (skip(&word, "dst_unused:UNUSED_")) {
		operand->fill = word[0] == 'S' ? FILL_SIGN :
				word[1] == 'A' ? FILL_ZEROS :
						 FILL_KEEP;
		return true;
	}
	if (skip(&word, "src0_sel:"))
		operand += first;
	else if (skip(&word, "src1_sel:"))
		operand += first + 1;
	else if (!skip(&word, "dst_sel:"))
		return false;
	in->modifiers.is_sdwa = true;
	operand->bits = skip(&word, "BYTE_") ? 8 : skip(&word, "WORD_") ? 16 : 0;
	operand->shift = operand->bits * (operand->bits ? word[0] - '0' : 0);
	return true;
}

static bool parse_modifier(struct instruction *in, char *word)
{
	char *colon = strchr(word, ':');
	size_t length = colon ? (size_t)(colon - word) : strlen(word);

	for (size_t i = 0; i < COUNT(modifiers); i++) {
		bool is_whole = !strcmp(word, modifiers[i].name);

		if (!is_whole &&
		    (strncmp(word, modifiers[i].name, length) || modifiers[i].name[length]))
			continue;
		*(int32_t *)((char *)&in->modifiers + modifiers[i].field) =
			parse_value(is_whole ? NULL : colon + 1);
		in->modifiers.has_op_sel_hi |= modifiers[i].field == FIELD(op_sel_hi);
		if (modifiers[i].dpp)
			in->modifiers.dpp = modifiers[i].dpp;
		return true;
	}
	return parse_selection(in, word);
}

static void note_registers(struct instruction *in, const struct operand *operand)
{
	unsigned int *most = operand->kind == OPERAND_VGPR ? &in->vgprs : &in->agprs;

	if ((operand->kind == OPERAND_VGPR || operand->kind == OPERAND_AGPR) &&
	    operand->index + operand->count > *most)
		*most = operand->index + operand->count;
}

/* A comma follows each operand but the last, and modifiers come after that. */
bool gcn_parse_operands(struct instruction *in, char *text)
{
	bool is_operand = true;
	char *state;

	in->modifiers.row_mask = 0xf;
	in->modifiers.bank_mask = 0xf;
	for (char *word = strtok_r(text, " ", &state); word; word = strtok_r(NULL, " ", &state)) {
		char *last = word + strlen(word) - 1;

		if (!is_operand) {
			if (!parse_modifier(in, word))
				return false;
			continue;
		}
		is_operand = *last == ',';
		if (is_operand)
			*last = '\0';
		if (in->operand_count == OPERANDS_MAX ||
		    !parse_operand(word, &in->operands[in->operand_count]))
			return false;
		note_registers(in, &in->operands[in->operand_count++]);
	}
	return true;
}
