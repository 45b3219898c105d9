// SPDX-License-Identifier: MIT
/*
 * Thread traces, of waves' starts and ends and of the clock. Registers and gfx9's tokens are from
 * gc_*_offset.h and gc_*_sh_mask.h, and the later tokens from rocprof-trace-decoder.
 */
#include "amdcp/cp.h"

#define CHUNK		  32 /* bytes, the unit of the write pointer */
#define USERDATA_0	  0xc340
#define SPI_CONFIG_CNTL	  0xc440
#define SPI_SQG_EVENT_CTL 0xc448

enum name {
	BASE,
	BASE_HIGH,
	SIZE,
	MASK,
	TOKEN_MASK,
	CTRL,
	MODE,
	WPTR,
	STATUS,
	PERF_MASK,
	TOKEN_MASK2,
	HIWATER,
	NAMES
};

static const uint16_t addresses[AMDCP_LEVELS][NAMES] = {
	[AMDCP_GFX9] = { 0xc330, 0xc337, 0xc331, 0xc332, 0xc333, 0xc335, 0xc336, 0xc339, 0xc33a,
			 0xc334, 0xc338, 0xc33b },
	[AMDCP_GFX11] = { 0xd9e8, 0, 0xd9e9, 0xd9ed, 0xd9ee, 0xd9ec, 0, 0xd9ef, 0xd9f4 },
	[AMDCP_GFX12] = { 0xd9e7, 0xd9e8, 0xd9e6, 0xd9ed, 0xd9ee, 0xd9ec, 0, 0xd9ef, 0xd9f4 },
};

enum token9 {
	TOKEN9_MISC = 0,
	TOKEN9_TIME = 1,
	TOKEN9_START = 3,
	TOKEN9_END = 6
};
#define MISC9_TIME_RESET (1u << 13)

enum token {
	TOKEN_TIME = 0x01,
	TOKEN_START = 0x0c,
	TOKEN_HEADER = 0x11,
	TOKEN_END = 0x15
};

struct engine {
	uint32_t registers[NAMES];
	bool on, finished;
	unsigned int vmid;
	uint64_t base, bytes, written, cycles;
	uint8_t chunk[CHUNK];
	unsigned int nibbles;
};

struct traces {
	struct engine engines[AMDCP_MAX_DIES][AMDCP_MAX_ENGINES];
};

static struct engine *engine_of(struct amdcp *gpu, unsigned int die, unsigned int engine)
{
	if (!gpu->traces)
		gpu->traces = cp_allocate(sizeof(*gpu->traces));
	return &gpu->traces->engines[die][engine];
}

/* A full buffer's pointer stays one chunk short of its end. */
static void flush(struct amdcp_queue *queue, struct engine *engine)
{
	if (engine->nibbles && engine->written + CHUNK < engine->bytes &&
	    cp_access(queue, ROUTE_WRITE_L2, engine->base + engine->written, engine->chunk, CHUNK))
		engine->written += CHUNK;
	memset(engine->chunk, 0, CHUNK);
	engine->nibbles = 0;
}

static void emit(struct amdcp_queue *queue, struct engine *engine, uint64_t token,
		 unsigned int nibbles)
{
	for (; nibbles--; token >>= 4) {
		engine->chunk[engine->nibbles / 2] |= (token & 0xf) << engine->nibbles % 2 * 4;
		if (++engine->nibbles == 2 * CHUNK)
			flush(queue, engine);
	}
}

/* Brings the stream's time up to now, and marks the GPU's clock. */
static void emit_time(struct amdcp_queue *queue, struct engine *engine)
{
	enum amdcp_level level = queue->gpu->chip.level;
	uint64_t now = cp_now(queue->gpu) * CP_CYCLES_PER_NS;
	uint64_t delta = now > engine->cycles + 4 ? now - engine->cycles : 4;
	unsigned int nibbles = level == AMDCP_GFX11 ? 12 : 16;

	engine->cycles += delta;
	if (level == AMDCP_GFX9) {
		emit(queue, engine, TOKEN9_MISC | MISC9_TIME_RESET, 4);
		emit(queue, engine, TOKEN9_TIME | engine->cycles << 16, 16);
		return;
	}
	emit(queue, engine, TOKEN_TIME | delta << 12, nibbles);
	emit(queue, engine,
	     TOKEN_TIME | (level == AMDCP_GFX11 ? 1 << 9 : 1 << 7) | cp_clock(queue->gpu) << 12,
	     nibbles);
}

static void turn_on(struct amdcp_queue *queue, struct engine *engine)
{
	struct amdcp *gpu = queue->gpu;
	enum amdcp_level level = gpu->chip.level;
	const uint32_t *registers = engine->registers;
	uint64_t high = level == AMDCP_GFX11 ? BITS(registers[SIZE], 0, 4) : registers[BASE_HIGH];

	engine->base = (registers[BASE] | high << 32) * AMDCP_PAGE;
	engine->bytes = BITS(registers[SIZE], level == AMDCP_GFX11 ? 8 : 0, 22) * AMDCP_PAGE;
	engine->vmid = queue->config.vmid;
	engine->finished = false;
	engine->cycles = cp_now(gpu) * CP_CYCLES_PER_NS;
	if (!engine->bytes || !cp_is_mapped(queue, engine->base + engine->bytes - 1, AMDCP_WRITE))
		cp_complain(gpu,
			    "a trace starts with %#" PRIx64 " bytes at %#" PRIx64
			    ", which are not mapped",
			    engine->bytes, engine->base);
	if (level == AMDCP_GFX9)
		return;
	if (!gpu->stable_power)
		cp_complain(
			gpu,
			"a trace starts outside the stable power state, which can hang the GPU");
	emit(queue, engine, TOKEN_HEADER | (level == AMDCP_GFX11 ? 3 : 4) << 7, 16);
}

static void write_engine(struct amdcp_queue *queue, struct engine *engine, enum name name,
			 uint32_t value)
{
	bool gfx9 = queue->gpu->chip.level == AMDCP_GFX9, on = engine->on;

	engine->registers[name] = value;
	if (name == (gfx9 ? MODE : CTRL))
		on = BITS(value, gfx9 ? 21 : 0, 2);
	else if (engine->on && name != STATUS)
		cp_complain(queue->gpu, "a trace is set up after it was turned on");
	if (gfx9 ? name == CTRL && value >> 31 : name == BASE || name == WPTR)
		engine->written = 0;
	if (on && !engine->on)
		turn_on(queue, engine);
	/* Only gfx9 flushes by itself. The others lose what THREAD_TRACE_FINISH did not. */
	if (!on && engine->on) {
		engine->nibbles = gfx9 ? engine->nibbles : 0;
		flush(queue, engine);
	}
	engine->on = on;
}

static int name_of(const struct amdcp *gpu, uint32_t address)
{
	for (enum name name = 0; name < NAMES && address; name++)
		if (addresses[gpu->chip.level][name] == address)
			return name;
	return -1;
}

bool cp_trace_write(struct amdcp_queue *queue, unsigned int die, uint32_t address, uint32_t value)
{
	struct amdcp *gpu = queue->gpu;
	int name = name_of(gpu, address), picked = cp_selection(gpu, die).engine;

	if (name < 0)
		return address - USERDATA_0 < 4 || address == SPI_CONFIG_CNTL ||
		       (address == SPI_SQG_EVENT_CTL && gpu->chip.level == AMDCP_GFX12);
	if (picked >= (int)gpu->chip.engines)
		cp_complain(gpu, "a trace register is written for engine %d, which the die lacks",
			    picked);
	for (unsigned int engine = 0; engine < gpu->chip.engines; engine++)
		if (picked == CP_EVERY || picked == (int)engine)
			write_engine(queue, engine_of(gpu, die, engine), name, value);
	return true;
}

bool cp_trace_read(struct amdcp *gpu, unsigned int die, uint32_t address, uint32_t *value)
{
	enum amdcp_level level = gpu->chip.level;
	unsigned int picked = cp_selection(gpu, die).engine;
	int name = name_of(gpu, address);
	const struct engine *engine;

	/* aqlprofile polls gfx9's status by its offset among the user's configuration registers. */
	if (level == AMDCP_GFX9 && address == addresses[level][STATUS] - 0xc000u)
		name = STATUS;
	if (name < 0)
		return false;
	if (picked >= gpu->chip.engines) {
		cp_complain(gpu, "a trace register is read while GRBM_GFX_INDEX picks no engine");
		picked = 0;
	}
	engine = engine_of(gpu, die, picked);
	*value = engine->registers[name];
	if (name == WPTR)
		*value = BITS((engine->written + (level == AMDCP_GFX11 ? engine->base : 0)) / CHUNK,
			      0, 29);
	if (name == STATUS && level == AMDCP_GFX9)
		*value = engine->on << 30 | engine->finished << 16;
	else if (name == STATUS)
		*value = engine->on << 25 | engine->finished << 12;
	return true;
}

void cp_trace_finish(struct amdcp_queue *queue, unsigned int die)
{
	for (unsigned int i = 0; i < queue->gpu->chip.engines; i++) {
		struct engine *engine = engine_of(queue->gpu, die, i);

		if (!engine->on)
			continue;
		emit_time(queue, engine);
		flush(queue, engine);
		engine->finished = true;
	}
}

static bool wants_wave(struct amdcp_queue *queue, const struct engine *engine, unsigned int die,
		       bool ends)
{
	const uint32_t *registers = engine->registers;

	if (!engine->on || engine->vmid != queue->config.vmid)
		return false;
	if (queue->gpu->chip.level == AMDCP_GFX9)
		return BITS(registers[MODE], 18, 3) &&
		       BITS(registers[TOKEN_MASK], ends ? TOKEN9_END : TOKEN9_START, 1);
	/* Compute waves are included, and their starts and ends are not excluded. */
	return BITS(registers[MASK], 16, 1) && !BITS(registers[TOKEN_MASK], 4, 1) &&
	       queue->registers[die - queue->config.first_die][COMPUTE_THREAD_TRACE_ENABLE];
}

void cp_trace_wave(struct amdcp_queue *queue, const struct gcn_place *place, unsigned int slot,
		   bool ends)
{
	enum amdcp_level level = queue->gpu->chip.level;
	unsigned int simd = slot % 4, wave = slot / 4, unit = place->unit, array = place->array;
	struct engine *engine;

	if (!queue->gpu->traces)
		return;
	engine = engine_of(queue->gpu, place->die, place->engine);
	if (!wants_wave(queue, engine, place->die, ends))
		return;
	emit_time(queue, engine);
	if (level == AMDCP_GFX9)
		emit(queue, engine,
		     (ends ? TOKEN9_END : TOKEN9_START | 64u << 22) | array << 5 | unit << 6 |
			     wave << 10 | simd << 14,
		     ends ? 4 : 8);
	else if (ends)
		emit(queue, engine, TOKEN_END | array << 8 | simd << 9 | unit << 11 | wave << 15,
		     5);
	else
		emit(queue, engine,
		     TOKEN_START | array << 7 | simd << 8 | unit << 10 |
			     wave << (level == AMDCP_GFX11 ? 13 : 15),
		     8);
}
