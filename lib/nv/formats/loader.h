/* SPDX-License-Identifier: MIT */
/* Finds, in a file of any of NVIDIA's formats, the code that a chip runs. */
#ifndef RIG_NV_FORMATS_LOADER_H
#define RIG_NV_FORMATS_LOADER_H

#include <stdbool.h>

#include <rig/nv_abi.h>

/* The first member of whatever its functions need. */
struct nv_loader {
	uint32_t sm;
	/* Whether a fatbin's PTX is tried after its cubin has been refused. */
	bool falls_back;
	/* Gives a cubin to nv_load_cubin(). */
	int (*compile)(struct nv_loader *loader, char *ptx);
	/* Optional. Gets a cubin that is valid, and that runs on the chip. */
	int (*load)(struct nv_loader *loader, const void *code, size_t bytes);
	struct rig_cubin *cubin; /* after a success, for the caller to free */
};

int nv_load(struct nv_loader *loader, const void *code, size_t bytes);
int nv_load_cubin(struct nv_loader *loader, const void *code, size_t bytes);

#endif
