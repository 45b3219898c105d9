/* SPDX-License-Identifier: MIT */
/* What the checks and their kernels agree on. */
#ifndef RIG_CHECK_KERNELS_H
#define RIG_CHECK_KERNELS_H

#define BLOCK_THREADS  128
#define GEOMETRY_WORDS 12
#define STEP_FACTOR    2654435761u
#define SCRATCH_WORDS  96
#define SCRATCH_ROUNDS 20
#define GLOBAL_WORDS   4
#define GLOBAL_INITIAL { 2, 3, 5, 7 }

struct three_bytes {
	unsigned char bytes[3];
};

/* Metal has no long long, and needs neither of these. */
#ifndef __METAL_VERSION__
struct tallies {
	unsigned long long sum;
	float halves;
	unsigned int largest, parity, odd, claimed, winners;
};

struct gate {
	unsigned int entered, open;
};
#endif

#endif
