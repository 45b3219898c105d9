/* SPDX-License-Identifier: MIT */
/*
 * What a path gives the AMD engine: memory, rings and their doorbells, an HDP flush, a way to
 * sleep, faults, and the GPU's facts. The engine does the rest, and does not know which path it is
 * on.
 *
 * Any thread may call any function, and several may at once. Errors are as in core/path.h: -ENODEV
 * loses the device, and the functions that free are called on a lost device too.
 */
#ifndef RIG_AMD_ENGINE_PATH_H
#define RIG_AMD_ENGINE_PATH_H

#include <rig/amd_abi.h>

#include "core/path.h"

#define AMD_PAGE_BYTES	  4096
#define AMD_MAX_ENGINES	  (RIG_AMD_MAX_DIES * RIG_AMD_MAX_ENGINES_PER_DIE)
#define AMD_MAX_WGP_MASKS (AMD_MAX_ENGINES * RIG_AMD_MASKS_PER_ENGINE)

/* The engine checks these, since they come from hardware. */
struct amd_facts {
	struct rig_amd_gpu gpu;
	uint32_t wgp_masks[AMD_MAX_WGP_MASKS]; /* as RIG_AMD_MASKS_PER_ENGINE describes */
	uint32_t arrays_per_engine;
	uint32_t simds_per_cu;
	uint32_t waves_per_simd;
	uint32_t lds_bytes;   /* the most that one work-group may have */
	uint64_t clock_hz;    /* of timestamps */
	uint64_t shared_base; /* of the flat apertures that SH_MEM_BASES sets */
	uint64_t private_base;
	bool has_trap_handler;	 /* the path has installed one, as KFD does to save waves */
	bool has_visible_memory; /* all of VRAM can be AMD_MEMORY_VISIBLE */
};

enum amd_memory_kind {
	AMD_MEMORY_DEVICE,  /* VRAM; the GPU caches it, and may run code from it */
	AMD_MEMORY_VISIBLE, /* the same, mapped for the host too */
	AMD_MEMORY_HOST,    /* host pages, snooped and executable, that the GPU does not cache */
	AMD_MEMORY_USER,    /* the same, but the caller's own pages, at @host */
};

/*
 * One mapping. No two of a process overlap in @address, whatever their GPUs, so that a peer can map
 * one where its owner does. The engine divides large ones among small buffers.
 */
struct amd_memory {
	enum amd_memory_kind kind;
	uint64_t bytes;	  /* whole pages of the host's */
	uint64_t address; /* below 2^47; aligned to 2 MiB if it is VRAM of that size or more */
	void *host;	  /* NULL for AMD_MEMORY_DEVICE */
	void *priv;
};

enum amd_ring_kind {
	AMD_RING_PM4,
	AMD_RING_AQL, /* instead of PM4 on a GPU with several dies, which all serve it */
	AMD_RING_SDMA,
};

/*
 * A hardware queue. The engine allocates its memory and zeroes both pointers. It stores the write
 * pointer and rings the doorbell itself, with the fences that they need.
 */
struct amd_ring {
	enum amd_ring_kind kind;
	enum rig_priority priority;
	struct amd_memory commands; /* host memory; a power of two */
	struct amd_memory control;  /* one page of host memory; for AQL, an amd_queue_t starts it */
	struct amd_memory eop;	    /* one page of VRAM; none for SDMA */
	uint64_t read_address;	    /* of the two 64-bit pointers, both within @control */
	uint64_t write_address;

	/* ring_create() sets these. The doorbell stays writable until close(). */
	volatile uint64_t *doorbell;
	void *priv;
};

/* How the GPU ends a sleep: it stores @id at @address, unless 0, then interrupts with @id. */
struct amd_wake {
	uint64_t address;
	uint32_t id;
	bool interrupts; /* false if sleep() only lets time pass */
};

/* An open GPU, within the path's own struct. */
struct amd_card {
	const struct amd_card_ops *ops;
	struct amd_facts facts;
	struct amd_wake wake;
};

struct amd_card_ops {
	/* The last call. Every ring and all memory have been freed. */
	void (*close)(struct amd_card *card);
	/* Optional. As in core/path.h. */
	void (*forked)(struct amd_card *card);

	/* Given the kind and bytes (and a user's host), sets the rest. Nothing is zeroed. */
	int (*alloc)(struct amd_card *card, struct amd_memory *memory);
	/* No peer maps it any more. */
	void (*free)(struct amd_card *card, struct amd_memory *memory);

	/* Whether @card can map the VRAM of @owner. It can always map another's host memory. */
	bool (*reaches)(struct amd_card *card, struct amd_card *owner);
	/* Maps another card's memory at its own address, once. *@priv is for unmap_peer(). */
	int (*map_peer)(struct amd_card *card, struct amd_card *owner, struct amd_memory *memory,
			void **priv);
	void (*unmap_peer)(struct amd_card *card, struct amd_card *owner, struct amd_memory *memory,
			   void *priv);

	/* -ENOSPC if the hardware has no more of that kind. Queues then share SDMA rings. */
	int (*ring_create)(struct amd_card *card, struct amd_ring *ring);
	/*
	 * Stops it within a bounded time, even in a wait or in a kernel that never ends. Afterwards
	 * none of its work touches memory. When a device is lost, its rings go before any memory.
	 */
	void (*ring_destroy)(struct amd_card *card, struct amd_ring *ring);
	/*
	 * Confines an idle compute ring to some compute units. @units has a bit for each working
	 * one, in KFD's order; amd_mask_spread() turns that into register values.
	 */
	int (*ring_mask)(struct amd_card *card, struct amd_ring *ring, const uint32_t *units);

	/*
	 * Makes the host's writes to AMD_MEMORY_VISIBLE reach VRAM before a later doorbell of this
	 * card does. It is called before a submission only while such memory exists, after a store
	 * fence.
	 */
	void (*flush_hdp)(struct amd_card *card);

	/*
	 * Returns 0 after @timeout_ns, or sooner if the GPU interrupts; or -ENODEV once it has
	 * faulted or gone, with the address and the cause in the message, on every later call too.
	 * With a timeout of 0 it only looks. The engine does that at most once a millisecond.
	 */
	int (*sleep)(struct amd_card *card, uint64_t timeout_ns);

	/*
	 * Holds the power state that counters and traces need (steady clocks, no clock gating of
	 * the counters) until close(). It is called again only if it failed.
	 */
	int (*hold_stable_power)(struct amd_card *card);
};

/* 0 if the engine can drive that instruction set, else -EOPNOTSUPP. It touches no GPU. */
int amd_engine_supports(struct rig_amd_version target);

/*
 * The last step of a path's open(): sets @device's ops, priv and limits. If it fails, it has freed
 * what it allocated, and has not called close().
 */
int amd_engine_open(struct rig_device *device, struct amd_card *card);

/* COMPUTE_STATIC_THREAD_MGMT_SE0 and on, for one die of the GPU. */
void amd_mask_spread(const struct amd_facts *facts, const uint32_t *units, uint32_t die,
		     uint32_t engine_masks[RIG_AMD_MAX_ENGINES_PER_DIE]);

#endif
