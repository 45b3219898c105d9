/* SPDX-License-Identifier: MIT */
#ifndef SIM_NV_BOOT_MISTAKES_H
#define SIM_NV_BOOT_MISTAKES_H

#include <stddef.h>

/* In the order in which `run` asks for them. */
enum model {
	GA106,
	AD102,
	GB202,
	FORGIVING, /* a ga106 with `shortcuts` and `wpr2-up` */
	DEMANDING, /* one with `must-be-fit`, and NVIDIA's files if there are any */
	MODELS,
};

struct mistake {
	enum model model;
	const char *name;
	const char *ending; /* words of it */
};

extern const struct mistake mistakes[];
extern const size_t mistake_count;

#endif
