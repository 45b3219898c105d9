// SPDX-License-Identifier: MIT
/* From Linux's amdgpu/soc15d.h and amdgpu/nvd.h; the events are from include/soc21_enum.h. */
#include "amd/formats/pm4.h"
#include "amd/formats/gcr.h"
#include "core/error.h"

#define UCONFIG_START 0xc000

#define COPY(from, to) ((from) | (to) << 8)
#define COPY_L2	       2
#define COPY_PERF      4
#define COPY_CONFIRM   (1u << 20)

#define EVENT(type, index)  ((type) | (index) << 8)
#define CS_PARTIAL_FLUSH    EVENT(0x07, 4)
#define THREAD_TRACE_FINISH EVENT(0x37, 0)
#define END_OF_PIPE	    EVENT(0x14, 5) /* CACHE_FLUSH_AND_INV_TS_EVENT */

/*
 * In a wait's interval, and in a partial flush: other queues of the pipe run meanwhile. AMD's PAL
 * sets both on compute queues.
 */
#define OFFLOAD (1u << 31)

#define WAIT_ON_MEMORY	(1u << 4)
#define WRITE_TO_MEMORY (5u << 8)
#define WRITE_CONFIRM	(1u << 20)
#define INDIRECT_VALID	(1u << 23)

#define RELEASE_WORD	  (1u << 29)
#define RELEASE_CLOCK	  (3u << 29)
#define RELEASE_INTERRUPT (2u << 24) /* once the store is confirmed */
#define RELEASE_CONFIRM	  (3u << 24)

/*
 * How the ring_emit_fence() of gfx_v11_0.c and gfx_v12_0.c writes back the L2, and ROCm's kfdtest
 * on GFX9. There the one form that keeps the lines is for MTYPE_NC alone, and VRAM is MTYPE_RW.
 */
enum {
	EOP_TC_WB = 1 << 15,
	EOP_TC = 1 << 17,
	EOP_GLM_WB = 1 << 12,
	EOP_GLM_INV = 1 << 13,
	EOP_GL2_WB = 1 << 21,
	EOP_SEQ = 1 << 22,
};

#define PRED_EXEC_DIE_SHIFT   24
#define WAIT_POLL_INTERVAL    4
#define ACQUIRE_POLL_INTERVAL 10
#define ACQUIRE_EVERYWHERE    0xffffffff, 0xffffff, 0, 0 /* a size, then a base */

/* What the emit_mem_sync() of amdgpu/gfx_v9_4_3.c sets in CP_COHER_CNTL. */
enum {
	COHER_TC_WB = 1 << 18,
	COHER_TCL1 = 1 << 22,
	COHER_TC = 1 << 23,
	COHER_SH_KCACHE = 1 << 27,
	COHER_SH_ICACHE = 1 << 29,
};

/* GRBM_GFX_INDEX */
#define INSTANCE_SHIFT	   0
#define ARRAY_SHIFT	   8
#define ENGINE_SHIFT	   16
#define ARRAY_BROADCAST	   (1u << 29)
#define INSTANCE_BROADCAST (1u << 30)
#define ENGINE_BROADCAST   (1u << 31)

int pm4_begin(struct pm4 *pm4, const struct rig_amd_gpu *gpu, uint32_t *words, size_t capacity)
{
	if (!words && capacity)
		return error_set(-EINVAL, "the room for the packets is NULL");
	*pm4 = (struct pm4){ .dies = gpu->dies, .words = words, .capacity = capacity };
	return amd_registers_of(gpu->gc, &pm4->registers);
}

int pm4_end(const struct pm4 *pm4, size_t *count)
{
	if (!count)
		return error_set(-EINVAL, "the place for the count is NULL");
	*count = pm4->count;
	if (pm4->capacity && pm4->count > pm4->capacity)
		return error_set(-ENOSPC, "the packets need %zu words, and have room for %zu",
				 pm4->count, pm4->capacity);
	return 0;
}

void pm4_set(struct pm4 *pm4, uint32_t reg, uint32_t value)
{
	if (reg >= UCONFIG_START)
		pm4_packet(pm4, PM4_SET_UCONFIG_REG, reg - UCONFIG_START, value);
	else
		pm4_packet(pm4, PM4_SET_SH_REG, reg - PM4_SH_START, value);
}

void pm4_load(struct pm4 *pm4, uint32_t reg, uint64_t address)
{
	pm4_packet(pm4, PM4_COPY_DATA, COPY(COPY_L2, COPY_PERF), address, address >> 32, reg, 0);
}

void pm4_store(struct pm4 *pm4, uint32_t reg, uint64_t address)
{
	pm4_packet(pm4, PM4_COPY_DATA, COPY(COPY_PERF, COPY_L2) | COPY_CONFIRM, reg, 0, address,
		   address >> 32);
}

void pm4_await_register(struct pm4 *pm4, uint32_t reg, uint32_t mask, enum pm4_test test,
			uint32_t value)
{
	pm4_packet(pm4, PM4_WAIT_REG_MEM, test, reg, 0, value, mask, WAIT_POLL_INTERVAL);
}

void pm4_await_word(struct pm4 *pm4, uint64_t address, uint32_t value)
{
	pm4_packet(pm4, PM4_WAIT_REG_MEM, WAIT_ON_MEMORY | PM4_AT_LEAST, address, address >> 32,
		   value, UINT32_MAX, OFFLOAD | WAIT_POLL_INTERVAL);
}

void pm4_write(struct pm4 *pm4, uint64_t address, const void *words, size_t count)
{
	uint32_t body[3 + PM4_WRITE_MAX_WORDS] = { WRITE_TO_MEMORY | WRITE_CONFIRM, address,
						   address >> 32 };

	memcpy(&body[3], words, count * sizeof(*body));
	pm4_put(pm4, PM4_WRITE_DATA, body, 3 + count);
}

void pm4_call(struct pm4 *pm4, uint64_t address, uint32_t count)
{
	pm4_packet(pm4, PM4_INDIRECT_BUFFER, address, address >> 32, count | INDIRECT_VALID);
}

void pm4_drain(struct pm4 *pm4)
{
	pm4_packet(pm4, PM4_EVENT_WRITE, CS_PARTIAL_FLUSH);
}

void pm4_drain_aside(struct pm4 *pm4)
{
	pm4_packet(pm4, PM4_EVENT_WRITE, OFFLOAD | CS_PARTIAL_FLUSH);
}

void pm4_finish_trace(struct pm4 *pm4)
{
	pm4_packet(pm4, PM4_EVENT_WRITE, THREAD_TRACE_FINISH);
}

/* In the order of the bits of enum pm4_caches. */
static const struct {
	uint32_t coher, gcr;
} cache_actions[] = {
	{ COHER_TCL1 | COHER_SH_KCACHE, GCR_GLK_INV | GCR_GLV_INV | GCR_GL1_INV },
	{ COHER_TC | COHER_TC_WB, GCR_GLM_WB | GCR_GLM_INV | GCR_GL2_INV | GCR_GL2_WB },
	{ COHER_SH_ICACHE, GCR_GLI_INV },
};

void pm4_acquire(struct pm4 *pm4, unsigned int caches)
{
	uint32_t coher = 0, gcr = 0;

#pragma GCC unroll 3
	for (size_t i = 0; i < ARRAY_SIZE(cache_actions); i++) {
		if (!(caches >> i & 1))
			continue;
		coher |= cache_actions[i].coher;
		gcr |= cache_actions[i].gcr;
	}
	if (pm4->registers->major == 9)
		pm4_packet(pm4, PM4_ACQUIRE_MEM, coher, ACQUIRE_EVERYWHERE, ACQUIRE_POLL_INTERVAL);
	else
		pm4_packet(pm4, PM4_ACQUIRE_MEM, 0, ACQUIRE_EVERYWHERE, ACQUIRE_POLL_INTERVAL, gcr);
}

void pm4_release_clock(struct pm4 *pm4, uint64_t address)
{
	pm4_packet(pm4, PM4_RELEASE_MEM, END_OF_PIPE, RELEASE_CLOCK | RELEASE_CONFIRM, address,
		   address >> 32, 0, 0, 0);
}

void pm4_release_word(struct pm4 *pm4, uint64_t address, uint32_t value, bool writes_back)
{
	static const uint32_t write_back[] = {
		[9] = EOP_TC_WB | EOP_TC,
		[11] = EOP_SEQ | EOP_GL2_WB | EOP_GLM_WB | EOP_GLM_INV,
		[12] = EOP_SEQ | EOP_GL2_WB,
	};

	pm4_packet(pm4, PM4_RELEASE_MEM,
		   END_OF_PIPE | (writes_back ? write_back[pm4->registers->major] : 0),
		   RELEASE_WORD | RELEASE_CONFIRM, address, address >> 32, value, 0, 0);
}

/* GFX9 takes the interrupt's context from the data, and later generations from the last word. */
void pm4_release_interrupt(struct pm4 *pm4, uint64_t address, uint32_t id)
{
	pm4_packet(pm4, PM4_RELEASE_MEM, END_OF_PIPE,
		   (address ? RELEASE_WORD : 0) | RELEASE_INTERRUPT, address, address >> 32, id, 0,
		   pm4->registers->major == 9 ? 0 : id);
}

void pm4_select(struct pm4 *pm4, uint32_t engine, uint32_t array, uint32_t instance)
{
	pm4_set(pm4, pm4->registers->grbm_gfx_index,
		(engine == PM4_ALL ? ENGINE_BROADCAST : engine << ENGINE_SHIFT) |
			(array == PM4_ALL ? ARRAY_BROADCAST : array << ARRAY_SHIFT) |
			(instance == PM4_ALL ? INSTANCE_BROADCAST : instance << INSTANCE_SHIFT));
}

size_t pm4_begin_die(struct pm4 *pm4, uint32_t die)
{
	if (pm4->dies > 1)
		pm4_packet(pm4, PM4_PRED_EXEC, 1u << (PRED_EXEC_DIE_SHIFT + die));
	return pm4->count;
}

void pm4_end_die(struct pm4 *pm4, size_t begun)
{
	if (pm4->dies > 1 && begun <= pm4->capacity)
		pm4->words[begun - 1] |= pm4->count - begun;
}
