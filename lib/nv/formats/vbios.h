/* SPDX-License-Identifier: MIT */
/* FWSEC, the signed program in an NVIDIA card's ROM that sets up and hands back protected VRAM. */
#ifndef RIG_NV_FORMATS_VBIOS_H
#define RIG_NV_FORMATS_VBIOS_H

#include "nv/formats/gsp_firmware.h"

#define VBIOS_BYTES_MAX (1u << 20)
#define FRTS_BYTES	(1u << 20)

/* A read costs a trip to the card's flash, so only what is needed is read. */
struct vbios_rom {
	/* @offset is a multiple of 4, below VBIOS_BYTES_MAX. */
	uint32_t (*read)(void *context, uint32_t offset);
	void *context;
};

struct fwsec {
	struct falcon_program program;
	uint32_t signature_versions; /* a bit for each fuse version that it has a signature for */
	uint32_t command_offset;     /* these two are in the program's data */
	uint32_t arguments_offset;
	uint8_t *copy; /* which the program points into */
};

enum fwsec_command {
	FWSEC_FRTS = 0x15, /* raise WPR2 around the firmware's runtime tables */
	FWSEC_SB = 0x19,   /* bring back the firmware that ran before the driver */
};

/* Returns -ENOEXEC or -ENOMEM, after which there is nothing to free. */
int vbios_read_fwsec(const struct vbios_rom *rom, struct fwsec *fwsec);
/* Takes a zeroed one. */
void fwsec_free(struct fwsec *fwsec);

int fwsec_signature(const struct fwsec *fwsec, uint32_t fuse_version, const uint8_t **signature);

/* Writes a command into @data, a copy of the program's. Only FWSEC_FRTS has a @frts_address. */
void fwsec_set_command(const struct fwsec *fwsec, uint8_t *data, enum fwsec_command command,
		       uint64_t frts_address);

#endif
