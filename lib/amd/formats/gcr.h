/* SPDX-License-Identifier: MIT */
/* GCR_CNTL, which both PM4 and SDMA packets carry: see amdgpu's gfx_v11_0.c and sdma_v6_0.c. */
#ifndef RIG_AMD_FORMATS_GCR_H
#define RIG_AMD_FORMATS_GCR_H

enum {
	GCR_GLI_INV = 1 << 0,
	GCR_GLM_WB = 1 << 4,
	GCR_GLM_INV = 1 << 5,
	GCR_GLK_WB = 1 << 6,
	GCR_GLK_INV = 1 << 7,
	GCR_GLV_INV = 1 << 8,
	GCR_GL1_INV = 1 << 9,
	GCR_GL2_INV = 1 << 14,
	GCR_GL2_WB = 1 << 15,
};

#endif
