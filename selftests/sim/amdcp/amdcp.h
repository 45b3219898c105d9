/* SPDX-License-Identifier: MIT */
/*
 * The part of an AMD GPU that runs work: PM4, AQL and SDMA queues, the shaders and their caches.
 * Its owner, a PCI card model or the stand-in kernel driver, supplies memory and time.
 *
 * It has no thread and takes no lock. Work moves only inside amdcp_run(), which is also the only
 * call that uses the callbacks, but for complain() and nanoseconds(). No callback may call back
 * into it, but for amdcp_flush_hdp(). Link $(SIM_AMDCP_OBJECTS) and -lm.
 */
#ifndef SIM_AMDCP_H
#define SIM_AMDCP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define AMDCP_PAGE	  4096
#define AMDCP_MAX_DIES	  8
#define AMDCP_MAX_ENGINES 8 /* shader engines of one die */
#define AMDCP_MAX_ARRAYS  2
#define AMDCP_CLOCK_HZ	  100000000 /* of timestamps */

enum amdcp_level {
	AMDCP_GFX9,
	AMDCP_GFX11,
	AMDCP_GFX12,
	AMDCP_LEVELS,
};

struct amdcp_chip {
	const char *name;
	enum amdcp_level level;
	unsigned int target; /* 90402 for gfx942 */
	unsigned int dies, engines, arrays, cus_per_array;
	unsigned int simds_per_cu, waves_per_simd, scratch_slots_per_cu, lds_bytes;
	/* The compute units that work. From gfx11 two neighbours are one work-group processor. */
	uint16_t cu_masks[AMDCP_MAX_DIES][AMDCP_MAX_ENGINES][AMDCP_MAX_ARRAYS];
};

/* NULL unless @name is gfx1100, gfx1201, gfx942 or gfx950. An owner may change a copy's masks. */
const struct amdcp_chip *amdcp_find_chip(const char *name);

enum amdcp_aperture {
	AMDCP_VRAM,
	AMDCP_SYSTEM,
	AMDCP_PEER,
};

/* Physical memory. amdcp uses @bytes if it is set, and else read() and write(). */
struct amdcp_place {
	enum amdcp_aperture aperture;
	uint64_t address;
	uint8_t *bytes;
	bool uncached;	 /* MTYPE_UC, or another type that keeps it coherent: L2 holds none of it */
	bool behind_hdp; /* VRAM that the host can write, and does so unseen by the owner */
};

enum amdcp_access {
	AMDCP_READ,
	AMDCP_WRITE,
	AMDCP_EXECUTE,
};

enum amdcp_translation {
	AMDCP_MAPPED,
	AMDCP_NOT_PRESENT,
	AMDCP_FORBIDDEN, /* it is mapped, but not for that access */
};

enum amdcp_client {
	AMDCP_CLIENT_CP,
	AMDCP_CLIENT_SDMA,
	AMDCP_CLIENT_INSTRUCTION,
	AMDCP_CLIENT_SCALAR,
	AMDCP_CLIENT_VECTOR,
};

enum amdcp_error {
	AMDCP_MEMORY_FAULT,
	AMDCP_BAD_PACKET, /* also a complaint */
	AMDCP_ILLEGAL_INSTRUCTION,
	AMDCP_WAVE_TRAP,      /* s_trap, with its number in @trap */
	AMDCP_WAVE_VIOLATION, /* an address outside every aperture */
};

struct amdcp_fault {
	enum amdcp_error error;
	uint64_t address; /* these four: of a memory fault */
	enum amdcp_translation translation;
	enum amdcp_access access;
	enum amdcp_client client;
	uint64_t pc; /* these two: of a wave's */
	unsigned int trap;
	char message[320];
};

enum amdcp_interrupt {
	AMDCP_END_OF_PIPE, /* RELEASE_MEM, or an AQL signal that has a mailbox */
	AMDCP_SDMA_TRAP,
};

/* @owner is amdcp_create()'s; @context is the queue's. */
struct amdcp_ops {
	/*
	 * Where a virtual address is, good to the end of its AMDCP_PAGE and until amdcp_run()
	 * returns. amdcp keeps no translation longer than that: the TLB is the owner's. A line of
	 * L2 keeps its place until it is written back; see amdcp_forget().
	 */
	enum amdcp_translation (*translate)(void *owner, void *context, uint64_t address,
					    enum amdcp_access access, struct amdcp_place *place);
	/* For places without @bytes. An access never crosses a page. */
	void (*read)(void *owner, struct amdcp_place from, void *data, size_t size);
	void (*write)(void *owner, struct amdcp_place to, const void *data, size_t size);
	uint64_t (*nanoseconds)(void *owner);
	/* The driver did what hardware would not forgive, or what is not simulated. */
	void (*complain)(void *owner, const char *message);

	/* The rest may be NULL. */

	/* The queue has stopped for good. */
	void (*faulted)(void *owner, void *context, const struct amdcp_fault *fault);
	/* @data is the packet's interrupt context. */
	void (*interrupt)(void *owner, void *context, enum amdcp_interrupt source, uint32_t data);
	/*
	 * A packet names a register, by its address in dwords, that is none of the shaders' and is
	 * not the HDP flush's. False, or no function, makes it a bad packet.
	 */
	bool (*read_register)(void *owner, void *context, uint32_t address, uint32_t *value);
	bool (*write_register)(void *owner, void *context, uint32_t address, uint32_t value);
	/* A shortcut that cards are known to forgive. Without this it goes to complain(). */
	void (*shortcut)(void *owner, const char *message);
};

enum amdcp_format {
	AMDCP_PM4,
	AMDCP_AQL,
	AMDCP_SDMA,
};

/* Addresses are virtual. Pointers count dwords for PM4, packets for AQL and bytes for SDMA. */
struct amdcp_queue_config {
	void *context;
	enum amdcp_format format;
	unsigned int vmid;
	uint64_t ring;
	uint32_t ring_bytes;
	uint64_t read_pointer;	/* where it starts */
	uint64_t read_address;	/* where that is reported, or 0; for AQL, within its amd_queue_t */
	uint64_t write_address; /* where the driver keeps the write pointer, or 0 */
	uint64_t eop;		/* the end-of-pipe buffer, or 0 */
	/* An AQL queue that several dies serve is one queue here. 0 dies is 1. */
	unsigned int first_die, dies;
	uint32_t sh_mem_bases;
	/* Waves can be saved and restored, as under KFD. On gfx11 they must then be privileged. */
	bool saves_waves;
};

struct amdcp;
struct amdcp_queue;

/* These abort if the host has no memory. @chip is copied. The GPU's queues go with it. */
struct amdcp *amdcp_create(const struct amdcp_chip *chip, const struct amdcp_ops *ops, void *owner);
void amdcp_destroy(struct amdcp *gpu);

/* Destroying a queue drops its work, even inside a kernel. */
struct amdcp_queue *amdcp_queue_create(struct amdcp *gpu, const struct amdcp_queue_config *config);
void amdcp_queue_destroy(struct amdcp_queue *queue);
/* COMPUTE_STATIC_THREAD_MGMT_SE0 and on, as a queue's descriptor has them. At first, all ones. */
void amdcp_queue_set_masks(struct amdcp_queue *queue, unsigned int die,
			   const uint32_t masks[AMDCP_MAX_ENGINES]);
/* A paused queue keeps its place, even inside a kernel. */
void amdcp_queue_pause(struct amdcp_queue *queue, bool paused);
/* The 64 bits that were stored to its doorbell. */
void amdcp_doorbell(struct amdcp_queue *queue, uint64_t value);
uint64_t amdcp_queue_read_pointer(const struct amdcp_queue *queue);
uint64_t amdcp_queue_write_pointer(const struct amdcp_queue *queue);
/* Whether it has work that it has been told of and has not finished. */
bool amdcp_queue_busy(const struct amdcp_queue *queue);
/* NULL unless it has faulted. */
const struct amdcp_fault *amdcp_queue_fault(const struct amdcp_queue *queue);

/* The host has flushed its data path: what it wrote to VRAM so far may be read. */
void amdcp_flush_hdp(struct amdcp *gpu);
/* Physical memory is going away: the caches drop it, and write none of it back. */
void amdcp_forget(struct amdcp *gpu, enum amdcp_aperture aperture, uint64_t address,
		  uint64_t bytes);
/* Outside the stable power state, in which a GPU does not start, counters stay at 0. */
void amdcp_set_stable_power(struct amdcp *gpu, bool stable);
/* For measuring the host: dispatches and copies finish at once, and do nothing. */
void amdcp_set_retire_only(struct amdcp *gpu, bool retire_only);

enum amdcp_progress {
	AMDCP_IDLE,    /* nothing will happen until a doorbell rings */
	AMDCP_WAITING, /* for time to pass or memory to change: call again soon */
	AMDCP_WORKING, /* call again at once */
};

/* Gives each queue a turn. It takes a few milliseconds at most, whatever a kernel does. */
enum amdcp_progress amdcp_run(struct amdcp *gpu);

#endif
