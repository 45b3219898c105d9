/* SPDX-License-Identifier: MIT */
/* The card's own copy of its firmware, cut into the images that the PSP is to be given. */
#ifndef SIM_AMD_UCODE_H
#define SIM_AMD_UCODE_H

#include "amd/gpu.h"

/* enum psp_fw_type, in amdgpu_ucode.h */
enum sos_part {
	SOS_OS = 1,
	SOS_SYS_DRV,
	SOS_KDB,
	SOS_TOC,
	SOS_SPL,
	SOS_RL,
	SOS_SOC_DRV,
	SOS_INTF_DRV,
	SOS_DBG_DRV,
	SOS_RAS_DRV,
	SOS_IPKEYMGR_DRV,
	SOS_SPDM_DRV,
	SOS_PARTS,
};

/* Those of enum psp_gfx_fw_type, in psp_gfx_if.h, that more than the table of images names. */
enum fw_type {
	FW_CP_MEC = 4,
	FW_RLC_G = 8,
	FW_SDMA0 = 9,
	FW_SMU = 18,
	FW_REG_LIST = 67,
	FW_SDMA_UCODE_TH0 = 71,
	FW_RS64_MEC = 89,
	FW_RS64_MEC_P0_STACK = 94,
	FW_P2S_TABLE = 129,
	FW_TYPES,
};

/* One that the files lack has no bytes. */
struct image {
	const char *name;
	const uint8_t *bytes;
	uint32_t size;
	bool required; /* no card is known to run work without it */
};

struct ucode {
	struct image sos[2][SOS_PARTS]; /* the file's main system, and its auxiliary one */
	uint32_t sos_version;
	struct image images[FW_TYPES];
	uint64_t mec_start;
	struct ucode_file *files;
};

/* Reads the files at the first call. It complains of one that is missing or malformed. */
const struct ucode *gpu_ucode(struct gpu *gpu);
void ucode_free(struct ucode *ucode);

#endif
