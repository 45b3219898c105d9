// SPDX-License-Identifier: MIT
/* PM4 packets on a compute queue, from Linux's amdgpu/nvd.h and soc15d.h. sync.c has the rest. */
#include "amdcp/cp.h"

#define TYPE_3	      3
#define ONE_WORD_NOP  0xffff1000
#define SH_START      0x2c00
#define SH_END	      0x3000
#define UCONFIG_START 0xc000

enum opcode {
	NOP = 0x10,
	DISPATCH_DIRECT = 0x15,
	DISPATCH_INDIRECT = 0x16,
	ATOMIC_MEM = 0x1e,
	PRED_EXEC = 0x23,
	WRITE_DATA = 0x37,
	WAIT_REG_MEM = 0x3c,
	INDIRECT_BUFFER = 0x3f,
	COPY_DATA = 0x40,
	EVENT_WRITE = 0x46,
	RELEASE_MEM = 0x49,
	DMA_DATA = 0x50,
	ACQUIRE_MEM = 0x58,
	SET_SH_REG = 0x76,
	SET_UCONFIG_REG = 0x79,
	WAIT_REG_MEM64 = 0x93,
	SET_SH_REG_INDEX = 0x9b,
};

/* The sources and destinations of WRITE_DATA and COPY_DATA. */
enum select {
	SEL_REGISTER = 0,
	SEL_MEMORY_SYNC = 1,
	SEL_L2 = 2,
	SEL_COUNTER = 4,
	SEL_MEMORY = 5,
	SEL_IMMEDIATE = 5,
	SEL_ATOMIC_RESULT = 6,
	SEL_GPU_CLOCK = 9,
};

/* COMPUTE_DISPATCH_INITIATOR */
#define SHADER_EN	  (1u << 0)
#define PARTIAL_TG_EN	  (1u << 1)
#define START_AT_000	  (1u << 2)
#define THREAD_DIMENSIONS (1u << 5)
#define ORDER_MODE	  (1u << 6)
#define TUNNEL_ENABLE	  (1u << 13)
#define W32_EN		  (1u << 15)

#define RSRC1_PRIV (1u << 20)

static enum step stop_unless(bool worked)
{
	return worked ? STEP_DONE : STEP_STOP;
}

static enum step set_registers(struct amdcp_queue *queue, unsigned int dies, uint32_t address,
			       const uint32_t *values, uint32_t count)
{
	enum step result = STEP_DONE;

	for (uint32_t i = 0; i < count && result == STEP_DONE; i++)
		result = cp_write_register(queue, dies, address + i, values[i]);
	return result;
}

static enum step set_sh_reg(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			    unsigned int dies)
{
	uint32_t address = SH_START + BITS(body[0], 0, 16);

	if (address + words - 1 > SH_END)
		return cp_bad_packet(queue, "SET_SH_REG cannot reach register %#x", address);
	return set_registers(queue, dies, address, body + 1, words - 1);
}

static enum step set_uconfig_reg(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
				 unsigned int dies)
{
	return set_registers(queue, dies, UCONFIG_START + BITS(body[0], 0, 16), body + 1,
			     words - 1);
}

static void shape_axis(struct launch *launch, const uint32_t *registers, unsigned int axis,
		       uint32_t size, uint32_t initiator)
{
	uint32_t threads = registers[COMPUTE_NUM_THREAD_X + axis], full = BITS(threads, 0, 16);
	uint32_t partial = initiator & PARTIAL_TG_EN ? threads >> 16 : 0;

	if (initiator & THREAD_DIMENSIONS && full) {
		partial = size % full;
		size = size / full + !!partial;
	}
	launch->first[axis] = initiator & START_AT_000 ? 0 : registers[COMPUTE_START_X + axis];
	launch->groups[axis] = size > launch->first[axis] ? size - launch->first[axis] : 0;
	launch->threads[axis] = full;
	launch->last_threads[axis] = partial ?: full;
}

static enum step dispatch_direct(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
				 unsigned int dies)
{
	enum amdcp_level level = queue->gpu->chip.level;
	const uint32_t *registers = queue->registers[__builtin_ctz(dies)];
	uint32_t initiator = body[words - 1];
	uint32_t known = SHADER_EN | PARTIAL_TG_EN | START_AT_000 | THREAD_DIMENSIONS | ORDER_MODE |
			 (level == AMDCP_GFX9 ? 0 : W32_EN | TUNNEL_ENABLE);
	struct launch launch = {
		.code = {
			.entry = BITS(PAIR(&registers[COMPUTE_PGM_LO]), 0, 40) << 8,
			.rsrc1 = registers[COMPUTE_PGM_RSRC1],
			.rsrc2 = registers[COMPUTE_PGM_RSRC2],
			.rsrc3 = registers[level == AMDCP_GFX9 ? 0x2d : 0x28],
			.wave32 = initiator & W32_EN,
		},
		.scratch = BITS(PAIR(&registers[COMPUTE_DISPATCH_SCRATCH_BASE_LO]), 0, 40) << 8,
		.tmpring_size = registers[COMPUTE_TMPRING_SIZE],
		.dies = dies,
	};

	if (!(initiator & SHADER_EN) || initiator & ~known)
		return cp_bad_packet(
			queue,
			"the initiator %#x lacks COMPUTE_SHADER_EN, or has bits that are not simulated",
			initiator);
	if (dies & (dies - 1))
		return cp_bad_packet(queue, "each die would run the whole of a PM4 dispatch");
	if (level == AMDCP_GFX11 && queue->config.saves_waves && !(launch.code.rsrc1 & RSRC1_PRIV))
		cp_complain(
			queue->gpu,
			"gfx11 cannot save a PM4 dispatch's waves without PRIV in COMPUTE_PGM_RSRC1");
	memcpy(launch.code.user_data, &registers[COMPUTE_USER_DATA_0],
	       sizeof(launch.code.user_data));
	for (unsigned int axis = 0; axis < 3; axis++)
		shape_axis(&launch, registers, axis, body[axis], initiator);
	return cp_dispatch(queue, &launch);
}

static enum step dispatch_indirect(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
				   unsigned int dies)
{
	uint32_t direct[4] = { [3] = body[words - 1] };

	if (!cp_access(queue, ROUTE_READ, PAIR(body), direct, 3 * sizeof(uint32_t)))
		return STEP_STOP;
	return dispatch_direct(queue, direct, CP_COUNT(direct), dies);
}

static enum step atomic_mem(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			    unsigned int dies)
{
	bool loops = BITS(body[0], 8, 4) == 1, wide = body[0] & 0x20;
	enum step result = STEP_DONE;

	(void)words;
	for_each_die(die, dies)
		if (result == STEP_DONE)
			result = cp_atomic(queue, BITS(body[0], 0, 7), PAIR(body + 1),
					   PAIR(body + 3), PAIR(body + 5));
	if (result == STEP_DONE && loops &&
	    queue->atomic_result != (wide ? PAIR(body + 5) : body[5]))
		return STEP_WAIT;
	return result;
}

static enum step write_to(struct amdcp_queue *queue, unsigned int dies, enum select select,
			  uint64_t address, const uint32_t *values, uint32_t count)
{
	if (select == SEL_REGISTER || select == SEL_COUNTER)
		return set_registers(queue, dies, BITS(address, 0, 18), values, count);
	if (select != SEL_MEMORY_SYNC && select != SEL_L2 && select != SEL_MEMORY)
		return cp_bad_packet(queue, "destination %u is not simulated", select);
	if (address % 4)
		return cp_bad_packet(queue, "the destination %#" PRIx64 " is misaligned", address);
	return stop_unless(cp_access(queue, select == SEL_L2 ? ROUTE_WRITE_L2 : ROUTE_WRITE,
				     address, (void *)values, count * 4));
}

static enum step write_data(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			    unsigned int dies)
{
	uint32_t count = words - 3, each = BITS(body[0], 16, 1) ? 1 : count;
	enum step result = STEP_DONE;

	for (uint32_t i = 0; i < count && result == STEP_DONE; i += each)
		result = write_to(queue, dies, BITS(body[0], 8, 4), PAIR(body + 1), body + 3 + i,
				  each);
	return result;
}

static enum step read_from(struct amdcp_queue *queue, unsigned int dies, enum select select,
			   uint64_t source, uint32_t values[2], uint32_t count)
{
	enum step result = STEP_DONE;

	switch (select) {
	case SEL_REGISTER:
	case SEL_COUNTER:
		if (dies & (dies - 1))
			return cp_bad_packet(queue,
					     "several dies copy their own register to one place");
		for (uint32_t i = 0; i < count && result == STEP_DONE; i++)
			result = cp_read_register(queue, __builtin_ctz(dies),
						  BITS(source, 0, 18) + i, &values[i]);
		return result;
	case SEL_MEMORY_SYNC:
	case SEL_L2:
		if (source % (4 * count))
			return cp_bad_packet(queue, "the source %#" PRIx64 " is misaligned",
					     source);
		return stop_unless(cp_access(queue, ROUTE_READ, source, values, count * 4));
	case SEL_ATOMIC_RESULT:
		source = queue->atomic_result;
		break;
	case SEL_GPU_CLOCK:
		source = cp_clock(queue->gpu);
		break;
	case SEL_IMMEDIATE:
		break;
	default:
		return cp_bad_packet(queue, "source %u is not simulated", select);
	}
	memcpy(values, &source, sizeof(source));
	return STEP_DONE;
}

static enum step copy_data(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			   unsigned int dies)
{
	uint32_t values[2] = { 0 }, count = 1 + BITS(body[0], 16, 1);
	enum select to = BITS(body[0], 8, 4);

	(void)words;
	if (to != SEL_REGISTER && to != SEL_COUNTER && body[3] % (4 * count))
		return cp_bad_packet(queue, "the destination %#" PRIx64 " is misaligned",
				     PAIR(body + 3));
	return read_from(queue, dies, BITS(body[0], 0, 4), PAIR(body + 1), values, count) ?:
		       write_to(queue, dies, to, PAIR(body + 3), values, count);
}

static enum step dma_data(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			  unsigned int dies)
{
	enum {
		FROM_GDS = 1,
		FROM_DATA = 2,
		TO_MEMORY = 0,
		TO_L2 = 3
	};
	unsigned int from = BITS(body[0], 29, 2), to = BITS(body[0], 20, 2);
	uint64_t bytes = queue->gpu->retire_only ? 0 : BITS(body[5], 0, 26), done = queue->progress;
	uint32_t data[AMDCP_PAGE / 4];
	size_t part = CP_MIN(bytes - done, sizeof(data));

	(void)words, (void)dies;
	if (from == FROM_GDS || (to != TO_MEMORY && to != TO_L2) || BITS(body[5], 26, 4))
		return cp_bad_packet(queue, "DMA_DATA is simulated only for ranges of memory");
	for (size_t i = 0; from == FROM_DATA && i < CP_COUNT(data); i++)
		data[i] = body[1];
	if ((from != FROM_DATA &&
	     !cp_access(queue, ROUTE_READ, PAIR(body + 1) + done, data, part)) ||
	    !cp_access(queue, to == TO_L2 ? ROUTE_WRITE_L2 : ROUTE_WRITE, PAIR(body + 3) + done,
		       data, part))
		return STEP_STOP;
	queue->progress += part;
	return queue->progress < bytes ? STEP_BUSY : STEP_DONE;
}

/* These two act once the queue has moved past them. */
static enum step pred_exec(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			   unsigned int dies)
{
	struct stream *buffer;

	(void)words;
	if (!queue->depth || queue->gpu->chip.level != AMDCP_GFX9)
		return cp_bad_packet(queue, "PRED_EXEC works only in an indirect buffer, on gfx9");
	buffer = &queue->buffers[queue->depth - 1];
	if (buffer->predicated_words || BITS(body[0], 0, 14) > buffer->words)
		return cp_bad_packet(queue,
				     "PRED_EXEC is within another, or reaches past its buffer");
	buffer->predicated_words = BITS(body[0], 0, 14);
	buffer->predicated_dies = body[0] >> 24 & dies;
	return STEP_DONE;
}

static enum step indirect_buffer(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
				 unsigned int dies)
{
	bool chains = BITS(body[2], 20, 1), valid = BITS(body[2], 23, 1);

	(void)words;
	if (!valid || (chains && !queue->depth) || dies != queue->all_dies)
		return cp_bad_packet(
			queue,
			"INDIRECT_BUFFER lacks VALID, chains from the ring, or is predicated");
	queue->depth -= chains;
	return cp_enter_buffer(queue, BITS(PAIR(body), 0, 48), BITS(body[2], 0, 20));
}

static const struct packet_kind {
	cp_packet *run;
	const char *name;
	uint16_t least, most; /* words after the header */
	bool moves_on;
} kinds[256] = {
#define KIND(opcode, run, ...) [opcode] = { run, #opcode, __VA_ARGS__ }
	KIND(NOP, NULL, 1, 0x4000, false),
	KIND(DISPATCH_DIRECT, dispatch_direct, 4, 4, false),
	KIND(DISPATCH_INDIRECT, dispatch_indirect, 3, 3, false),
	KIND(ATOMIC_MEM, atomic_mem, 8, 8, false),
	KIND(PRED_EXEC, pred_exec, 1, 1, true),
	KIND(WRITE_DATA, write_data, 4, 0x4000, false),
	KIND(WAIT_REG_MEM, cp_wait_reg_mem, 6, 6, false),
	KIND(INDIRECT_BUFFER, indirect_buffer, 3, 3, true),
	KIND(COPY_DATA, copy_data, 5, 5, false),
	KIND(EVENT_WRITE, cp_event_write, 1, 3, false),
	KIND(RELEASE_MEM, cp_release_mem, 7, 7, false),
	KIND(DMA_DATA, dma_data, 6, 6, false),
	KIND(ACQUIRE_MEM, cp_acquire_mem, 6, 7, false),
	KIND(SET_SH_REG, set_sh_reg, 2, 0x4000, false),
	KIND(SET_UCONFIG_REG, set_uconfig_reg, 2, 0x4000, false),
	KIND(WAIT_REG_MEM64, cp_wait_reg_mem64, 8, 8, false),
	KIND(SET_SH_REG_INDEX, set_sh_reg, 2, 0x4000, false),
};

enum step cp_pm4_step(struct amdcp_queue *queue)
{
	const struct stream *buffer = queue->depth ? &queue->buffers[queue->depth - 1] : NULL;
	uint32_t predicated = buffer ? buffer->predicated_words : 0;
	unsigned int dies = predicated ? buffer->predicated_dies : queue->all_dies;
	const uint32_t *packet = queue->gpu->packet;
	const struct packet_kind *kind;
	enum step result = cp_fetch(queue, 1);
	uint32_t words;

	if (result != STEP_DONE)
		return result;
	kind = &kinds[BITS(packet[0], 8, 8)];
	words = packet[0] == ONE_WORD_NOP ? 0 : BITS(packet[0], 16, 14) + 1;
	if (packet[0] >> 30 != TYPE_3 || !kind->name)
		return cp_bad_packet(queue, "%#010x is no packet that is simulated", packet[0]);
	if (words && (words < kind->least || words > kind->most))
		return cp_bad_packet(queue, "%s cannot have %u words", kind->name, words + 1);
	if (predicated && predicated <= words)
		return cp_bad_packet(queue, "a PRED_EXEC ends within %s", kind->name);
	result = cp_fetch(queue, words + 1);
	if (result == STEP_DONE && kind->moves_on)
		cp_advance(queue, words + 1);
	if (result == STEP_DONE && kind->run && dies)
		result = kind->run(queue, packet + 1, words, dies);
	if (result == STEP_DONE && !kind->moves_on)
		cp_advance(queue, words + 1);
	return result;
}
