/* SPDX-License-Identifier: MIT */
/* What differs between releases of NVIDIA's driver and firmware, in the structs that rig uses. */
#ifndef RIG_NV_RM_LAYOUT_H
#define RIG_NV_RM_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#define NV_RELEASE_OLDEST 535
#define NV_RELEASE_NEWEST 610

/* 570.144 is { 570, 144, 0 }. */
struct nv_version {
	unsigned int release, minor, patch;
};

/*
 * Sizes are in bytes. A struct has only grown or shrunk at its end, unless a flag says otherwise.
 */
struct nv_layout {
	struct nv_version since;
	uint16_t channel;	 /* NV_CHANNEL_ALLOC_PARAMS */
	uint16_t memory;	 /* NV_MEMORY_ALLOCATION_PARAMS */
	uint16_t vaspace;	 /* NV_VASPACE_ALLOCATION_PARAMETERS */
	uint16_t schedule;	 /* NVA06C_CTRL_GPFIFO_SCHEDULE_PARAMS */
	uint16_t fb_info;	 /* NV2080_CTRL_FB_GET_INFO_V2_PARAMS */
	uint16_t uvm_gpus;	 /* UVM_MAX_GPUS, a count */
	bool uvm_short_requests; /* UVM_FREE has no length, and UVM_UNREGISTER_CHANNEL no UUID */
	bool channel_has_second_vaspace; /* hHandleVASpace follows hVASpace */
};

/* Takes "570.144" or "535.54.03", and "570" for that release's last version. */
bool nv_version_parse(const char *text, struct nv_version *version);

/* NULL if the version is older or newer than the table. */
const struct nv_layout *nv_layout_of(struct nv_version version);

/* The same for the last version of a release, such as 570. */
const struct nv_layout *nv_layout_find(unsigned int release);

#endif
