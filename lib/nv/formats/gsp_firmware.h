/* SPDX-License-Identifier: MIT */
/*
 * The files that boot NVIDIA's GSP, as linux-firmware packs them. Every result points into the
 * bytes that were parsed. A file that is refused gives -ENOEXEC.
 */
#ifndef RIG_NV_FORMATS_GSP_FIRMWARE_H
#define RIG_NV_FORMATS_GSP_FIRMWARE_H

#include <stddef.h>
#include <stdint.h>

/* Every layout in the gsp_*.h files is this release's. */
#define GSP_RELEASE "570.144"

#define FALCON_BLOCK_BYTES     256
#define FALCON_SIGNATURE_BYTES 384 /* RSA-3072 */
#define FALCON_UCODE_IDS       16  /* numbered from 1; each has a version fuse */

/* The most that the boot copies into one contiguous piece of memory. */
#define GSP_SMALL_IMAGE_BYTES_MAX (1u << 20)

struct gsp_blob {
	const uint8_t *data;
	size_t bytes;
};

/* A signed program for a falcon: a booter, or the VBIOS's FWSEC. */
struct falcon_program {
	struct gsp_blob image;
	struct falcon_segment {
		uint32_t offset, bytes; /* in the image */
		uint32_t address;	/* in the falcon's IMEM or DMEM */
	} code, data;
	uint32_t entry;		   /* the code's virtual address */
	uint32_t signature_offset; /* in the data */
	uint32_t engine_mask;
	uint32_t ucode_id;
	const uint8_t *signatures;
	uint32_t signature_count;
};

/* For the parsers: whether the segments and the signature's place lie where a falcon can load. */
int falcon_program_check(const struct falcon_program *program);

/* The version that an NV_FUSE_OPT_FPF_*_VERSION register holds. */
uint32_t falcon_fuse_version(uint32_t fuse);

/* booter_load-*.bin and booter_unload-*.bin */
int gsp_booter_parse(struct gsp_blob file, struct falcon_program *booter);
int gsp_booter_signature(const struct falcon_program *booter, uint32_t fuse_version,
			 const uint8_t **signature);

/* bootloader-*.bin */
struct gsp_bootloader {
	struct gsp_blob image;
	uint32_t code_offset, data_offset, manifest_offset;
	uint32_t app_version;
};

int gsp_bootloader_parse(struct gsp_blob file, struct gsp_bootloader *bootloader);

/* gsp-*.bin. @family is that of a signature, such as "ga10x". */
struct gsp_image {
	struct gsp_blob image, signature;
};

int gsp_image_parse(struct gsp_blob file, const char *family, struct gsp_image *image);

/* fmc-*.bin, with the sizes of version 2 of the FSP's chain of trust. */
#define GSP_FMC_HASH_BYTES	 48
#define GSP_FMC_SIGNATURE_BYTES	 96
#define GSP_FMC_PUBLIC_KEY_BYTES 97

struct gsp_fmc {
	struct gsp_blob image, hash, signature, public_key;
};

int gsp_fmc_parse(struct gsp_blob file, struct gsp_fmc *fmc);

#endif
