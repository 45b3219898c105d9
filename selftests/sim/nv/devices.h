/* SPDX-License-Identifier: MIT */
/* The types in a chip's device table. */
#ifndef SIM_NV_DEVICES_H
#define SIM_NV_DEVICES_H

#include "chip.h"

/* doc:turing/tu104/dev_top, nouveau:subdev/top/ga100.c, pub:blackwell/gb100/dev_top.h */
enum {
	GRAPHICS = 0,
	COPY0 = 1,
	COPY1 = 2,
	COPY2 = 3,
	MSPDEC = 8,
	MSPPP = 9,
	MSVLD = 10,
	MSENC = 11,
	SEC = 13,
	NVENC = 14,
	NVENC1 = 15,
	NVDEC = 16,
	IOCTRL = 18,
	LCE = 19,
	GSP = 20,
	NVJPG = 21,
	OFA = 22,
	FLA = 23,
	HSHUB = 24,
};

#endif
