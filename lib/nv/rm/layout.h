/* SPDX-License-Identifier: MIT */
/* What differs between releases of NVIDIA's driver and firmware, in the structs that rig uses. */
#ifndef RIG_NV_RM_LAYOUT_H
#define RIG_NV_RM_LAYOUT_H

#include <stdint.h>

struct nv_layout;

/* @release is 570 for 570.144. NULL if it is older or newer than the table. */
const struct nv_layout *nv_layout_find(unsigned int release);

#endif
