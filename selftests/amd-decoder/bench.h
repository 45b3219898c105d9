/* SPDX-License-Identifier: MIT */
/* The AMD decoder wired straight to a simulated card, with no VM or device server between. */
#ifndef AMD_DECODER_BENCH_H
#define AMD_DECODER_BENCH_H

#include "amd/bench/rack.h"
#include "decoders/host.h"

struct bench {
	struct host_card host;
	struct rack rack;
	unsigned int reads_left; /* if not 0, the card leaves the bus after so many reads */
};

/* @spec is as for rack_open(). */
void bench_open(struct bench *bench, const char *spec);
/* Leaves the complaint. Harmless on all zeros, or twice. */
void bench_close(struct bench *bench);

/* Where the boot firmware has put the discovery table. */
uint8_t *bench_table(struct bench *bench);

#endif
