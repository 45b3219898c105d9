/* SPDX-License-Identifier: MIT */
/* The retail cards that the stand-in libcuda and the stand-in kernel driver both report. */
#ifndef SIM_CUDA_CARDS_H
#define SIM_CUDA_CARDS_H

#include <stdbool.h>
#include <stdint.h>

struct model {
	const char *chip, *name;
	uint32_t device_id, sm, multiprocessors, clock_khz;
	uint64_t memory_bytes;
	uint32_t memory_khz, bus_bits, l2_bytes, shared_per_sm, blocks_per_sm;
	bool data_centre;
};

const struct model *find_model(const char *chip);

#endif
