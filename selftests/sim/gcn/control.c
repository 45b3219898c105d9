// SPDX-License-Identifier: MIT
/*
 * Instructions whose operand is a field of their first word: branches, barriers, messages and the
 * hardware registers. The numbers are those of LLVM's SIDefines.h.
 */
#include <string.h>

#include "gcn/wave.h"

#define MESSAGE_DEALLOCATE_VGPRS 3
#define MESSAGE_GET_REALTIME	 0x83
#define SDST(in)		 ((in)->words[0] >> 16 & 0x7f)
#define SIMM16(in)		 ((in)->words[0] & 0xffff)

enum {
	HWREG_MODE = 1,
	HWREG_GFX9_HW_ID = 4,
	HWREG_GFX9_XCC_ID = 20,
	HWREG_HW_ID1 = 23,
	HWREG_SHADER_CYCLES = 29,
	HWREG_SHADER_CYCLES_HI = 30,
};

enum condition {
	ALWAYS,
	IF_SCC0,
	IF_SCC1,
	IF_VCCZ,
	IF_VCCNZ,
	IF_EXECZ,
	IF_EXECNZ,
};

/* Memory is in order here, and its caches are the owner's. */
static const char *const idle_prefixes[] = {
	"s_nop",	 "v_nop",	 "s_wait",    "s_delay_alu",	"s_clause",
	"s_setprio",	 "s_prefetch",	 "s_dcache_", "s_icache_inv",	"s_gl1_inv",
	"s_set_inst_pr", "s_ttracedata", "buffer_wb", "buffer_inv",	"buffer_gl",
	"global_inv",	 "global_wb",	 "s_wakeup",  "s_incperflevel", "s_decperflevel",
};

static void do_nothing(struct wave *wave, const struct instruction *in)
{
	(void)wave, (void)in;
}

static void refuse(struct wave *wave, const struct instruction *in)
{
	gcn_fail(wave->group, GCN_UNSUPPORTED, "the interpreter does not know '%s'", in->text);
}

static void illegal(struct wave *wave, const struct instruction *in)
{
	gcn_fail(wave->group, GCN_ILLEGAL_INSTRUCTION, "'%s' is not for running", in->text);
}

static void end_program(struct wave *wave, const struct instruction *in)
{
	const struct gcn_host *host = &wave->group->dispatch.host;

	(void)in;
	wave->has_ended = true;
	gcn_check_barrier(wave->group);
	if (host->wave_ended)
		host->wave_ended(host->context, wave->index, wave->instructions);
}

static void branch(struct wave *wave, const struct instruction *in)
{
	const bool holds[] = {
		[ALWAYS] = true,
		[IF_SCC0] = !wave->scc,
		[IF_SCC1] = wave->scc,
		[IF_VCCZ] = !lane_mask(wave, SGPR_VCC),
		[IF_VCCNZ] = lane_mask(wave, SGPR_VCC),
		[IF_EXECZ] = !lane_mask(wave, SGPR_EXEC),
		[IF_EXECNZ] = lane_mask(wave, SGPR_EXEC),
	};

	if (holds[in->variant])
		wave->pc += 4 * sign_extend(SIMM16(in), 16);
}

#define ARRIVES 1
#define WAITS	2

static void barrier(struct wave *wave, const struct instruction *in)
{
	wave->has_arrived |= in->variant & ARRIVES;
	wave->is_waiting = wave->has_arrived && in->variant & WAITS;
	gcn_check_barrier(wave->group);
}

static void go_to_sleep(struct wave *wave, const struct instruction *in)
{
	(void)in;
	wave->is_asleep = true;
}

static void trap(struct wave *wave, const struct instruction *in)
{
	wave->group->fault.trap = SIMM16(in) & 0xff;
	gcn_fail(wave->group, GCN_TRAP, "%s", in->text);
}

static void send_message(struct wave *wave, const struct instruction *in)
{
	if (in->isa < GCN_GFX11 || SIMM16(in) != MESSAGE_DEALLOCATE_VGPRS)
		refuse(wave, in);
}

static uint64_t read_clock(const struct wave *wave)
{
	const struct gcn_host *host = &wave->group->dispatch.host;

	return host->clock(host->context);
}

/*
 * The scalar register in an SDST field. The compiler puts these results in no special one but VCC.
 */
static uint32_t *scalar_field(struct wave *wave, const struct instruction *in)
{
	unsigned int field = SDST(in);

	if (field > 107)
		refuse(wave, in);
	return &wave->sgprs[field >= 106 ? SGPR_VCC + field % 2 : field];
}

static void ask_message(struct wave *wave, const struct instruction *in)
{
	uint64_t now = read_clock(wave);

	if ((in->words[0] & 0xff) != MESSAGE_GET_REALTIME)
		refuse(wave, in);
	memcpy(scalar_field(wave, in), &now, in->variant);
}

/* The fields of SQ_WAVE_HW_ID and SQ_WAVE_HW_ID1, in amdgpu's gc_*_sh_mask.h. */
static uint32_t hardware_register(struct wave *wave, const struct instruction *in)
{
	const struct gcn_place *place = &wave->group->place;
	unsigned int id = SIMM16(in) & 0x3f, simd = wave->index % 4, slot = wave->index / 4;
	bool is_gfx9 = in->isa < GCN_GFX11;

	if (id == HWREG_MODE)
		return wave->mode;
	if (is_gfx9 && id == HWREG_GFX9_HW_ID)
		return slot | simd << 4 | place->unit << 8 | place->array << 12 |
		       place->engine << 13;
	if (is_gfx9 && id == HWREG_GFX9_XCC_ID)
		return place->die;
	if (!is_gfx9 && id == HWREG_HW_ID1)
		return slot | simd << 8 | place->unit << 10 | place->array << 16 |
		       place->engine << 18;
	if (!is_gfx9 && id == HWREG_SHADER_CYCLES)
		return read_clock(wave);
	if (in->isa == GCN_GFX12 && id == HWREG_SHADER_CYCLES_HI)
		return read_clock(wave) >> 32;
	refuse(wave, in);
	return 0;
}

static void get_register(struct wave *wave, const struct instruction *in)
{
	unsigned int shift = SIMM16(in) >> 6 & 31, bits = (SIMM16(in) >> 11) + 1;

	*scalar_field(wave, in) = low_bits(hardware_register(wave, in) >> shift, bits);
}

static void set_mode_bits(struct wave *wave, unsigned int shift, unsigned int bits, uint32_t value)
{
	uint32_t mask = low_bits(UINT32_MAX, bits) << shift;

	wave->mode = (wave->mode & ~mask) | (value << shift & mask);
}

static void set_register(struct wave *wave, const struct instruction *in)
{
	if ((SIMM16(in) & 0x3f) != HWREG_MODE)
		refuse(wave, in);
	set_mode_bits(wave, SIMM16(in) >> 6 & 31, (SIMM16(in) >> 11) + 1,
		      in->variant ? in->words[1] : *scalar_field(wave, in));
}

static void set_mode(struct wave *wave, const struct instruction *in)
{
	set_mode_bits(wave, in->variant, 4, SIMM16(in));
}

static void index_registers(struct wave *wave, const struct instruction *in)
{
	unsigned int source = in->words[0] & 0xff;

	wave->indexed_operands = in->variant ? in->words[0] >> 8 & 0xf : 0;
	if (in->variant && source >= SGPR_FLAT_SCRATCH + 2)
		refuse(wave, in);
	else if (in->variant)
		wave->sgprs[SGPR_M0] =
			wave->sgprs[source >= 106 ? SGPR_VCC + source % 2 : source] & 0xff;
}

static const struct {
	const char *name;
	void (*execute)(struct wave *wave, const struct instruction *in);
	unsigned int variant;
} controls[] = {
	{ "s_endpgm", end_program, 0 },
	{ "s_branch", branch, ALWAYS },
	{ "s_cbranch_scc0", branch, IF_SCC0 },
	{ "s_cbranch_scc1", branch, IF_SCC1 },
	{ "s_cbranch_vccz", branch, IF_VCCZ },
	{ "s_cbranch_vccnz", branch, IF_VCCNZ },
	{ "s_cbranch_execz", branch, IF_EXECZ },
	{ "s_cbranch_execnz", branch, IF_EXECNZ },
	{ "s_barrier", barrier, ARRIVES | WAITS },
	{ "s_barrier_signal", barrier, ARRIVES },
	{ "s_barrier_wait", barrier, WAITS },
	{ "s_sleep", go_to_sleep, 0 },
	{ "s_trap", trap, 0 },
	{ "s_code_end", illegal, 0 },
	{ "v_illegal", illegal, 0 },
	{ "s_sendmsg", send_message, 0 },
	{ "s_sendmsg_rtn_b32", ask_message, 4 },
	{ "s_sendmsg_rtn_b64", ask_message, 8 },
	{ "s_getreg_b32", get_register, 0 },
	{ "s_setreg_b32", set_register, 0 },
	{ "s_setreg_imm32_b32", set_register, 1 },
	{ "s_round_mode", set_mode, 0 },
	{ "s_denorm_mode", set_mode, 4 },
	{ "s_set_gpr_idx_on", index_registers, 1 },
	{ "s_set_gpr_idx_off", index_registers, 0 },
};

bool gcn_bind_control(struct instruction *in)
{
	for (size_t i = 0; i < COUNT(idle_prefixes); i++)
		if (!strncmp(in->name, idle_prefixes[i], strlen(idle_prefixes[i])))
			in->execute = do_nothing;
	for (size_t i = 0; i < COUNT(controls); i++) {
		if (!strcmp(in->name, controls[i].name)) {
			in->execute = controls[i].execute;
			in->variant = controls[i].variant;
		}
	}
	return in->execute;
}
