/* SPDX-License-Identifier: MIT */
/* A falcon: falcon.c has its memories and DMA engine, and boot/core.c its processors. */
#ifndef SIM_NV_FALCON_H
#define SIM_NV_FALCON_H

#include "gpu.h"

#define NV_PGSP 0x110000
#define NV_PSEC 0x840000

#define NV_FALCON_MEMORY  0x10000
#define NV_FALCON_BLOCK	  256
#define NV_FALCON_QUEUE	  16
#define NV_FALCON_CTXDMAS 8

/*
 * Something that a driver has to wait for. It is busy the first time that it is looked at, however
 * late that is, so a missing wait is found on a machine of any speed.
 */
enum nv_wait {
	NV_SEEN_DONE,
	NV_SEEN_BUSY,
	NV_STARTED,
	NV_STUCK,
};

static inline bool nv_is_busy(enum nv_wait *wait)
{
	if (*wait == NV_STARTED || *wait == NV_SEEN_BUSY)
		--*wait;
	return *wait != NV_SEEN_DONE;
}

struct nv_transfer {
	struct nv_place outside;
	uint8_t *inside;
	unsigned int size;
	bool writes;
};

/* Code is fetched by virtual address, and a block's is the offset that it was loaded from. */
struct nv_code_block {
	bool loaded, secure;
	uint32_t address;
};

struct nv_falcon;
typedef void nv_program(struct nv_falcon *falcon);

struct nv_core {
	bool fresh; /* it has been reset, and not started since */
	bool running;
	nv_program *program; /* what it will have done by due_ns; NULL if it hangs */
	uint64_t due_ns;
	bool by_alias; /* secure code has locked CPUCTL */
	bool riscv_active, locked_down;
	uint32_t entry, os, chip, debug_info;
	uint32_t algorithm, ucode_id, engine_mask, signature_at;
	uint32_t interrupts;
};

struct nv_falcon {
	struct nv_gpu *gpu;
	const char *name;
	uint32_t base;
	nv_program *resetting;
	uint32_t boot_control;
	enum nv_wait core_switch;

	/* The falcon's own reset clears everything from here on. */
	uint32_t mailboxes[2], mailbox_seen, engine;
	uint32_t dmactl, dma_base, dma_base1, inside_offset, outside_offset, dmemc;
	uint32_t transcfg[NV_FALCON_CTXDMAS], fbif_ctl;
	struct nv_transfer queue[NV_FALCON_QUEUE];
	unsigned int head, queued;
	uint64_t due_ns; /* of the transfer at the head */
	bool idle_unseen, dma_stuck;
	enum nv_wait scrub;
	struct nv_core core;
	struct nv_code_block blocks[NV_FALCON_MEMORY / NV_FALCON_BLOCK];
	uint8_t imem[NV_FALCON_MEMORY], dmem[NV_FALCON_MEMORY];
};

/* It has mailboxes and a reset register, which reads @released while it is not held in reset. */
struct nv_falcon *nv_falcon_new(struct nv_gpu *gpu, const char *name, uint32_t base,
				uint32_t released);
void nv_falcon_map_dma(struct nv_falcon *falcon);
/* Their offsets are from the falcon's base. */
void nv_falcon_map(struct nv_falcon *falcon, const struct nv_register *registers, size_t count);
void nv_falcon_run(struct nv_falcon *falcon);

static inline uint64_t nv_falcon_argument(const struct nv_falcon *falcon)
{
	return (uint64_t)falcon->mailboxes[1] << 32 | falcon->mailboxes[0];
}

#endif
