/* SPDX-License-Identifier: MIT */
/* One simulated NVIDIA card: its register map, its memory, and the state of its units. */
#ifndef SIM_NV_GPU_H
#define SIM_NV_GPU_H

#include "chip.h"
#include "faults.h"
#include "sched.h"
#include "work.h"

#define NV_BIT(n)		  (1u << (n))
#define NV_MASK(hi, lo)		  (~0ull >> (63 - (hi)) & ~0ull << (lo))
#define NV_FIELD(value, hi, lo)	  (((value) & NV_MASK(hi, lo)) >> (lo))
#define NV_PAGE			  SIM_KIB(4)
#define NV_BAR2_SIZE		  SIM_MIB(32)
#define NV_US(n)		  ((uint64_t)(n) * 1000)
#define NV_MS(n)		  ((uint64_t)(n) * 1000000)
#define nv_complain(gpu, ...)	  sim_complain((gpu)->card, __VA_ARGS__)
#define nv_count(gpu, name)	  (++*sim_counter((gpu)->card, name))
#define nv_map(gpu, ...)	  nv_map_register(gpu, &(struct nv_register){ __VA_ARGS__ })
#define nv_has(gpu, family_field) ((gpu)->chip->family->family_field)

struct nv_register;

/* One access to a register, or to one element of an array of them. */
struct nv_access {
	struct nv_gpu *gpu;
	const struct nv_register *reg;
	void *unit;
	unsigned int index;
	uint32_t value; /* of a write */
};

/*
 * A read calls read() if there is one, and else gives words[index], or else @value. A write
 * calls write() if there is one, and else stores in words[index]. To write a bit that is not in
 * @writable, which is all of them for a read-only register, is a complaint.
 */
struct nv_register {
	const char *name;
	uint32_t offset;
	unsigned int count;  /* 0 means 1 */
	unsigned int stride; /* 0 means 4 */
	uint32_t writable;
	bool write_only;
	bool drivers_own; /* only its driver may write it on a held card */
	bool borrowed;	  /* whoever writes it on a held card has to put it back */
	uint32_t value;
	uint32_t *words;
	void *unit;
	uint32_t (*read)(const struct nv_access *access);
	void (*write)(const struct nv_access *access);
};

struct nv_bus {
	uint32_t window;
	uint32_t bar2_block[2];
	bool wide_block; /* Hopper's two words */
};

struct nv_graphics {
	bool loaded; /* a context has been on the engine */
	uint32_t partition_ctl;
};

struct nv_gpu {
	struct sim_card *card;
	const struct nv_chip *chip;
	uint32_t boot_0;
	uint64_t dma_latency_ns;

	/* The vendor's driver: where it keeps things, and the system memory that it has. */
	enum nv_home home;
	uint64_t page_size;
	uint64_t driver_memory;

	struct nv_faults faults;
	struct nv_bench *bench; /* NULL unless the chip can be booted */

	/* A reset clears everything from here on. */
	struct nv_register *registers;
	size_t register_count;
	struct nv_allocation *allocations;
	struct nv_loan *loans;
	uint32_t fb_mmu_ctrl;
	struct nv_bus bus;
	struct nv_graphics graphics;
	struct nv_host host;
	struct nv_work work;
	struct nv_tree *interrupts;
	struct nv_falcon *gsp_falcon, *sec2;
	struct nv_boot *boot;
	struct nv_fsp *fsp;
	struct nv_tlb *tlb;
	struct nv_gsp *gsp;
};

/* registers.c */
void nv_power_on(struct nv_gpu *gpu);
void nv_power_off(struct nv_gpu *gpu);
/* An orderly stop, at which everything borrowed must be back, and then a power-on. */
void nv_restart(struct nv_gpu *gpu);
void nv_map_register(struct nv_gpu *gpu, const struct nv_register *reg);
/* Zeroed memory that lasts until the next reset. */
void *nv_unit_alloc(struct nv_gpu *gpu, size_t size);
uint32_t nv_register_read(struct nv_gpu *gpu, uint32_t offset);
void nv_register_write(struct nv_gpu *gpu, uint32_t offset, uint32_t value);
/* Complains of each borrowed register that has not been put back. */
void nv_check_loans(struct nv_gpu *gpu);

/* memory.c. An access to what is not there is a complaint, and reads all ones. */
void nv_read(struct nv_gpu *gpu, struct nv_place from, void *data, size_t size);
void nv_write(struct nv_gpu *gpu, struct nv_place to, const void *data, size_t size);
uint32_t nv_read32(struct nv_gpu *gpu, struct nv_place base, uint64_t offset);
uint64_t nv_read64(struct nv_gpu *gpu, struct nv_place base, uint64_t offset);
void nv_write32(struct nv_gpu *gpu, struct nv_place base, uint64_t offset, uint32_t value);
void nv_write64(struct nv_gpu *gpu, struct nv_place base, uint64_t offset, uint64_t value);

/* bus.c: the CPU's two views of memory. Each complains and returns false if nothing is there. */
#define NV_PRAMIN      0x700000
#define NV_PRAMIN_SIZE SIM_MIB(1)

bool nv_pramin_place(struct nv_gpu *gpu, uint64_t offset, struct nv_place *place);
bool nv_bar2_place(struct nv_gpu *gpu, uint64_t offset, struct nv_place *place);
void nv_bar2_bind(struct nv_gpu *gpu, uint64_t instance);

/* top.c */
void nv_map_identity(struct nv_gpu *gpu);

/* intr.c: an engine sets its bit of the tree's leaves. */
void nv_interrupt(struct nv_gpu *gpu, unsigned int vector);

/* runlists.c: from Ampere */
unsigned int nv_doorbell_id(const struct nv_runlist *runlist);
uint32_t nv_channel_ram(const struct nv_runlist *runlist);

#endif
