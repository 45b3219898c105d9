/* SPDX-License-Identifier: MIT */
/* A dispatch in PM4: what an AQL queue's firmware would make of the kernel's descriptor. */
#ifndef RIG_AMD_DISPATCH_H
#define RIG_AMD_DISPATCH_H

#include "amd/formats/aql.h"
#include "amd/formats/pm4.h"

#define PM4_DISPATCH_MAX_WORDS 64
#define PM4_SCRATCH_WORDS      7
#define PM4_CODE_ALIGNMENT     256

/* The part that is the same in every dispatch of a kernel. */
struct pm4_kernel {
	uint64_t code;
	uint32_t properties;
	uint32_t rsrc1, rsrc2, rsrc3;
	uint32_t lds_unit;
};

/* -ENOEXEC if the descriptor asks for what the target cannot give. */
int pm4_prepare_kernel(struct rig_amd_version target, const struct rig_amd_kernel *kernel,
		       uint64_t image_address, bool has_trap_handler, struct pm4_kernel *prepared);

struct pm4_dispatch {
	const struct pm4_kernel *kernel;
	const struct aql_dispatch *packet;
	const uint32_t *grid;
	uint64_t packet_address; /* of a copy that the kernel can read, if it asks for one */
	uint64_t queue_address;
	uint64_t id;
};

/* These two need room for the words above, which they do not check. */

/* Holds for later dispatches. */
void pm4_set_scratch(struct pm4 *pm4, uint64_t address, uint32_t ring_size);

/*
 * Invalidates the L1 caches and the @stale ones, sets every register but those of scratch,
 * dispatches, and waits for the end.
 */
void pm4_dispatch(struct pm4 *pm4, const struct pm4_dispatch *dispatch, unsigned int stale);

#endif
