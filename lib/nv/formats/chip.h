/* SPDX-License-Identifier: MIT */
/* What each family of chips is like, as far as running kernels goes. */
#ifndef RIG_NV_FORMATS_CHIP_H
#define RIG_NV_FORMATS_CHIP_H

#include <stdint.h>

struct nv_chip {
	const char *family; /* "GA10x" */
	uint32_t sm;
	uint32_t channel_class, compute_class, copy_class, usermode_class;
};

/*
 * The two numbers are PMC_BOOT_42's: 0x17 and 6 for a GA106. Returns 0, or -EOPNOTSUPP for a chip
 * that the engine cannot drive.
 */
int nv_chip_find(uint32_t architecture, uint32_t implementation, const struct nv_chip **chip);

#endif
