/* SPDX-License-Identifier: MIT */
/* Builds PM4 packets for a compute queue. Registers are dword addresses, as in registers.h. */
#ifndef RIG_AMD_PM4_H
#define RIG_AMD_PM4_H

#include <string.h>

#include "amd/formats/registers.h"
#include "core/util.h"

/* Packets past the capacity are counted and not stored, so that no call needs checking. */
struct pm4 {
	const struct amd_registers *registers;
	uint32_t dies;
	uint32_t *words;
	size_t capacity, count;
};

/* @gpu has been through amd_gpu_read(). */
int pm4_begin(struct pm4 *pm4, const struct rig_amd_gpu *gpu, uint32_t *words, size_t capacity);
/* Ends a public call that gives packets, as amd_abi.h describes. */
int pm4_end(const struct pm4 *pm4, size_t *count);

/* From Linux's amdgpu/soc15d.h and amdgpu/nvd.h. */
enum pm4_opcode {
	PM4_NOP = 0x10,
	PM4_DISPATCH_DIRECT = 0x15,
	PM4_PRED_EXEC = 0x23,
	PM4_WRITE_DATA = 0x37,
	PM4_WAIT_REG_MEM = 0x3c,
	PM4_INDIRECT_BUFFER = 0x3f,
	PM4_COPY_DATA = 0x40,
	PM4_EVENT_WRITE = 0x46,
	PM4_RELEASE_MEM = 0x49,
	PM4_ACQUIRE_MEM = 0x58,
	PM4_SET_SH_REG = 0x76,
	PM4_SET_UCONFIG_REG = 0x79,
};

#define PM4_HEADER(opcode, body_words) (3u << 30 | ((body_words) - 1) << 16 | (opcode) << 8)
#define PM4_SH_START		       0x2c00

static inline void pm4_put(struct pm4 *pm4, enum pm4_opcode opcode, const uint32_t *body,
			   size_t count)
{
	size_t at = pm4->count;

	pm4->count += 1 + count;
	if (pm4->count > pm4->capacity)
		return;
	pm4->words[at] = PM4_HEADER(opcode, count);
	/* Word by word: a wider copy would wait for the narrow stores that made the body. */
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		pm4->words[at + 1 + i] = body[i];
}

#define pm4_packet(pm4, opcode, ...)                                \
	do {                                                        \
		const uint32_t body_[] = { __VA_ARGS__ };           \
                                                                    \
		pm4_put((pm4), (opcode), body_, ARRAY_SIZE(body_)); \
	} while (0)

/* @reg is a shader (SH) or a user-config register. */
void pm4_set(struct pm4 *pm4, uint32_t reg, uint32_t value);
/* Both are for performance and trace registers. The store is confirmed before the next packet. */
void pm4_load(struct pm4 *pm4, uint32_t reg, uint64_t address);
void pm4_store(struct pm4 *pm4, uint32_t reg, uint64_t address);

enum pm4_test {
	PM4_EQUAL = 3,
	PM4_NOT_EQUAL = 4,
	PM4_AT_LEAST = 5,
};

void pm4_await_register(struct pm4 *pm4, uint32_t reg, uint32_t mask, enum pm4_test test,
			uint32_t value);

/* Holds the queue until the word at @address is at least @value. */
void pm4_await_word(struct pm4 *pm4, uint64_t address, uint32_t value);

#define PM4_WRITE_MAX_WORDS 16

/* The store is confirmed before the next packet. */
void pm4_write(struct pm4 *pm4, uint64_t address, const void *words, size_t count);

#define PM4_CALL_MAX_WORDS ((1u << 20) - 1)

/* Runs the @count words at @address, and returns. */
void pm4_call(struct pm4 *pm4, uint64_t address, uint32_t count);

/* A packet of @count words, 2 to 16384, that does nothing. Only its header is stored. */
static inline uint32_t pm4_filler(uint32_t count)
{
	return PM4_HEADER(PM4_NOP, count - 1);
}

/* Waits for earlier dispatches. */
void pm4_drain(struct pm4 *pm4);
/* The same, letting other queues use the command processor meanwhile. */
void pm4_drain_aside(struct pm4 *pm4);
void pm4_finish_trace(struct pm4 *pm4);

enum pm4_caches {
	PM4_CACHE_L1 = 1 << 0, /* the vector and scalar caches in front of the L2 */
	PM4_CACHE_L2 = 1 << 1,
	PM4_CACHE_CODE = 1 << 2,
};

/* Writes back and invalidates. */
void pm4_acquire(struct pm4 *pm4, unsigned int caches);

static inline void pm4_acquire_all(struct pm4 *pm4)
{
	pm4_acquire(pm4, PM4_CACHE_L1 | PM4_CACHE_L2 | PM4_CACHE_CODE);
}

/*
 * Each stores once earlier dispatches have ended, in order, and without holding the queue. A 64-bit
 * clock; a word, after writing back the L2 if asked; a word that is also an interrupt's context,
 * where @address may be 0 for the interrupt alone.
 */
void pm4_release_clock(struct pm4 *pm4, uint64_t address);
void pm4_release_word(struct pm4 *pm4, uint64_t address, uint32_t value, bool writes_back);
void pm4_release_interrupt(struct pm4 *pm4, uint64_t address, uint32_t id);

#define PM4_ALL UINT32_MAX

/* Directs later register accesses. Each index may be PM4_ALL. */
void pm4_select(struct pm4 *pm4, uint32_t engine, uint32_t array, uint32_t instance);

static inline void pm4_broadcast(struct pm4 *pm4)
{
	pm4_select(pm4, PM4_ALL, PM4_ALL, PM4_ALL);
}

/* The words between the two, at most 16383, run on one die. With one die they add nothing. */
size_t pm4_begin_die(struct pm4 *pm4, uint32_t die);
void pm4_end_die(struct pm4 *pm4, size_t begun);

#endif
