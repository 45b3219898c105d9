/* SPDX-License-Identifier: MIT */
/* A GPU with flat memory and a clock that the test moves, and a small driver for it. */
#ifndef SIM_NV_BENCH_H
#define SIM_NV_BENCH_H

#include <string.h>

#include "nvhost/nvhost.h"

/* Video memory. The page after the code's is mapped, and the one after that is not. */
#define RING	    0x10000000ull
#define COMMANDS    (RING + 0x1000)
#define DESCRIPTORS (RING + 0x9000)
#define BANKS	    (RING + 0xa000)
#define VIDEO	    (RING + 0x10000)
#define CODE	    (RING + 0x3e000)
#define VIDEO_END   (RING + 0x40000)
/* System memory, which the GPU reaches only through read() and write(). */
#define HOST	 0x20000000ull
#define SIGNAL	 (HOST + 0x3000)
#define HOST_END (HOST + 0x4000)
/* As much local memory as is asked for, up to LOCAL_END. */
#define LOCAL	  0x100000000ull
#define LOCAL_END 0x140000000ull

#define ENTRIES 8
#define COMPUTE 1
#define COPY	4

/* SEM_EXECUTE */
#define ACQUIRE_CIRCULAR 3
#define RELEASE		 1
#define WITH_WFI	 (1 << 20)
#define WIDE		 (1 << 24)
#define TIMESTAMP	 (1 << 25)

struct queue {
	struct nvhost_channel *channel;
	uint64_t ring, start, next;
	uint32_t put, userd[128], notifier[4];
	bool stalled;
};

struct launch {
	const char *kernel;
	uint64_t to, from;
	uint32_t value;
	uint32_t blocks, threads, registers, barriers, shared, local, disabled;
	uint64_t program, signal, dependent;
	bool no_membar, keeps_code, keeps_constants, keeps_data;
	unsigned int slot, stray_bit;
};

extern const struct nvhost_chip *chip;
extern struct nvhost *gpu;
extern struct queue queues[3]; /* the first two share a subcontext; the third has its own group */
extern char complaint[400];    /* the first */

void bench_start(const char *name);
void bench_stop(void);
uint32_t *words(uint64_t address);

void push(struct queue *queue, unsigned int subchannel, unsigned int method, const uint32_t *data,
	  size_t count);
#define PUSH(queue, subchannel, method, ...)                         \
	push(queue, subchannel, method, (uint32_t[]){ __VA_ARGS__ }, \
	     sizeof((uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t))
#define HIGH_LOW(value) (uint32_t)((uint64_t)(value) >> 32), (uint32_t)(value)
#define LOW_HIGH(value) (uint32_t)(value), (uint32_t)((uint64_t)(value) >> 32)

void semaphore(struct queue *queue, uint64_t address, uint64_t payload, uint32_t operation);
void set_local_memory(struct queue *queue, uint64_t address, uint64_t bytes_per_tpc);
/* Adds what has been pushed to the ring, without telling the GPU. */
void add_entry(struct queue *queue);
void ring(struct queue *queue);
/* Both say how the GPU's last turn ended. The second gives it enough for any work that can end. */
enum nvhost_progress run_turns(int most);
enum nvhost_progress settle(void);
/* add_entry(), ring() and settle(). */
enum nvhost_progress submit(struct queue *queue);

/* A launch that works, for a test to spoil. */
struct launch good_launch(const char *kernel);
uint64_t write_descriptor(const struct launch *launch);
void push_launch(struct queue *queue, const struct launch *launch);

#define EXPECT_COMPLAINT(text)                               \
	do {                                                 \
		EXPECT_NE(NULL, strstr(complaint, text))     \
		TH_LOG("the complaint was '%s'", complaint); \
		complaint[0] = '\0';                         \
	} while (0)

/* A fixture on each chip, whose tests fail on any complaint that they did not expect. */
#define ON_EVERY_CHIP(name)                          \
	FIXTURE(name){};                             \
	FIXTURE_VARIANT(name)                        \
	{                                            \
		const char *chip;                    \
	};                                           \
	FIXTURE_VARIANT_ADD(name, ga100){ "ga100" }; \
	FIXTURE_VARIANT_ADD(name, ga106){ "ga106" }; \
	FIXTURE_VARIANT_ADD(name, ad102){ "ad102" }; \
	FIXTURE_VARIANT_ADD(name, gh100){ "gh100" }; \
	FIXTURE_VARIANT_ADD(name, gb202){ "gb202" }; \
	FIXTURE_SETUP(name)                          \
	{                                            \
		bench_start(variant->chip);          \
	}                                            \
	FIXTURE_TEARDOWN(name)                       \
	{                                            \
		bench_stop();                        \
		EXPECT_STREQ("", complaint);         \
	}

#endif
