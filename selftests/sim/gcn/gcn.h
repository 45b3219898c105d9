/* SPDX-License-Identifier: MIT */
/*
 * An interpreter of AMD's machine code, for gfx942, gfx950, gfx11 and gfx12. It runs one
 * work-group, given what the dispatcher gives a compute unit: the values of the COMPUTE_* registers
 * and the group's place in the grid. It sets up each wave's first registers as hardware does.
 *
 * It has no thread and takes no lock. It aborts if the host has no memory.
 */
#ifndef SIM_GCN_H
#define SIM_GCN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GCN_PAGE       4096
#define GCN_USER_SGPRS 16

enum gcn_isa {
	GCN_GFX942,
	GCN_GFX950,
	GCN_GFX11,
	GCN_GFX12,
};

enum gcn_result {
	GCN_DONE,
	GCN_RUNNING,	      /* call again */
	GCN_PAGE_FAULT,	      /* access() refused */
	GCN_MEMORY_VIOLATION, /* an address in no aperture, or a misaligned atomic */
	GCN_ILLEGAL_INSTRUCTION,
	GCN_TRAP,
	/* The rest are not a GPU's faults, and should fail the test. */
	GCN_UNSUPPORTED,
	GCN_BAD_SETUP, /* the code went past the registers, LDS or scratch that it was given */
};

/* Which cache an access goes through. */
enum gcn_access {
	GCN_FETCH,
	GCN_SCALAR_READ,
	GCN_READ,
	GCN_WRITE,
	/* These two ask for the whole system's view (glc or sc1, or a scope), as atomics do. */
	GCN_COHERENT_READ,
	GCN_COHERENT_WRITE,
};

struct gcn_host {
	/*
	 * Copies @size bytes from or to a virtual address. It never crosses a GCN_PAGE. False is a
	 * page fault. Neighbouring lanes' accesses are merged, and code is fetched 64 bytes at a
	 * time, once for each group. An atomic is a coherent read and then a coherent write.
	 */
	bool (*access)(void *context, uint64_t address, void *data, size_t size,
		       enum gcn_access access);
	/* The GPU's timer, for s_memrealtime and its like. */
	uint64_t (*clock)(void *context);
	/* May be NULL. A wave has ended, after that many instructions. */
	void (*wave_ended)(void *context, unsigned int wave, uint64_t instructions);
	void *context;
};

struct gcn_dispatch {
	enum gcn_isa isa;
	uint64_t entry;	       /* COMPUTE_PGM_LO and _HI, as a byte address */
	uint32_t rsrc1, rsrc2; /* COMPUTE_PGM_RSRC*; the size of LDS is taken from the second */
	uint32_t rsrc3;
	bool wave32;			    /* COMPUTE_DISPATCH_INITIATOR.CS_W32_EN */
	uint32_t user_data[GCN_USER_SGPRS]; /* COMPUTE_USER_DATA_* */
	uint64_t shared_base, private_base; /* the apertures of SH_MEM_BASES, as addresses */
	uint32_t scratch_wave_bytes;	    /* COMPUTE_TMPRING_SIZE.WAVESIZE, in bytes */
	struct gcn_host host;
};

struct gcn_place {
	uint32_t id[3];
	uint32_t threads[3]; /* of this group, which may be a partial one */
	/* Its first wave's scratch. Each further wave's follows at scratch_wave_bytes. */
	uint64_t scratch;
	/* For the HW_ID registers. @unit counts WGPs from gfx11 on, and else CUs. */
	unsigned int die, engine, array, unit;
};

struct gcn_fault {
	uint64_t pc, address;
	enum gcn_access access;
	unsigned int trap; /* s_trap's operand */
	char message[256];
};

/* What a group has issued so far, counted once for each wave. */
struct gcn_counts {
	uint64_t waves, salu, smem, valu, vmem, lds, branches;
};

struct gcn_group;

/* Both are copied. A setup that no hardware takes is reported by the first gcn_run(). */
struct gcn_group *gcn_create(const struct gcn_dispatch *dispatch, const struct gcn_place *place);
void gcn_destroy(struct gcn_group *group);

/*
 * Runs at most @instructions more; a thousand take well under a millisecond. It returns early,
 * with GCN_RUNNING, when every wave sleeps. After a fault it fills @fault, and must not run again.
 */
enum gcn_result gcn_run(struct gcn_group *group, unsigned int instructions,
			struct gcn_fault *fault);

const struct gcn_counts *gcn_counts(const struct gcn_group *group);

#endif
