/* SPDX-License-Identifier: MIT */
/* The containers of AMD's firmware files, which are untrusted. */
#ifndef RIG_AMD_FORMATS_UCODE_H
#define RIG_AMD_FORMATS_UCODE_H

#include <stddef.h>
#include <stdint.h>

/* The size of the buffer that the PSP takes each image from. */
#define UCODE_IMAGE_BYTES_MAX (1u << 20)

enum ucode_file {
	UCODE_FILE_SOS,
	UCODE_FILE_SMU,
	UCODE_FILE_SDMA,
	UCODE_FILE_PFP,
	UCODE_FILE_ME,
	UCODE_FILE_MEC,
	UCODE_FILE_IMU,
	UCODE_FILE_RLC,
	UCODE_FILE_COUNT,
};

enum ucode_part {
	/* Those of the secure OS's file have the numbers of enum psp_fw_type. */
	UCODE_NONE,
	UCODE_SOS,
	UCODE_SYS_DRV,
	UCODE_KDB,
	UCODE_TOC,
	UCODE_SPL,
	UCODE_REG_LIST,
	UCODE_SOC_DRV,
	UCODE_INTF_DRV,
	UCODE_DBG_DRV,
	UCODE_RAS_DRV,
	UCODE_IPKEYMGR_DRV,
	UCODE_SPDM_DRV,

	UCODE_SMU,
	UCODE_P2S_TABLE,
	UCODE_SDMA,
	UCODE_SDMA_TH0,
	UCODE_SDMA_TH1,
	UCODE_PFP,
	UCODE_PFP_STACK,
	UCODE_ME,
	UCODE_ME_STACK,
	UCODE_MEC,
	UCODE_MEC_STACK,
	UCODE_MEC_F32,
	UCODE_MEC_JUMP_TABLE,
	UCODE_IMU_I,
	UCODE_IMU_D,
	UCODE_RLC_LIST_CNTL,
	UCODE_RLC_LIST_GPM,
	UCODE_RLC_LIST_SRM,
	UCODE_RLC_IRAM,
	UCODE_RLC_DRAM,
	UCODE_RLC_P,
	UCODE_RLC_V,
	UCODE_RLC_G,
	UCODE_PART_COUNT,
};

/* It lies within the file that it was parsed from. */
struct ucode_image {
	const uint8_t *data;
	uint32_t bytes; /* 0 if the file has no such part */
	uint32_t version;
	uint64_t entry; /* of an RS64 processor's code */
};

/* Starts zeroed but for @p2s_table_id, and gathers the parts of all of a card's files. */
struct ucode {
	uint32_t p2s_table_id; /* which of the SMU file's tables is wanted, or 0 */
	struct ucode_image parts[UCODE_PART_COUNT];
	/* What stands in for a part of the secure OS's file where the SMU's firmware is old. */
	struct ucode_image auxiliary[UCODE_SPDM_DRV + 1];
};

/* -ENOEXEC if the file is malformed, or of a version whose layout is unknown. */
int ucode_parse(struct ucode *ucode, enum ucode_file file, const void *data, size_t bytes);

const char *ucode_part_name(enum ucode_part part);
enum ucode_file ucode_part_file(enum ucode_part part);

#endif
