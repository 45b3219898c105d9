/* SPDX-License-Identifier: MIT */
/*
 * The floor of a launch: its stores and its fences, with nothing worked out and nothing checked.
 * They go to pinned memory that no GPU reads, in rings of the sizes that the engines have.
 */
#ifndef RIG_CLI_BENCH_FLOOR_H
#define RIG_CLI_BENCH_FLOOR_H

#include "bench.h"

/* What one launch of the benchmarks' kernel stores. The suite `bench` holds the engines to it. */
struct bench_floor_shape {
	/* Descriptor and arguments; on NVIDIA the commands too. */
	uint32_t data_bytes, data_stride, data_ring_bytes;
	uint32_t ring_bytes, whole_ring_bytes;
	bool has_late_header; /* AQL: the first word follows the rest, behind a fence of its own */
};

struct bench_floor {
	const struct bench_floor_shape *shape;
	struct rig_buffer *memory;
	uint32_t data_at, ring_at;
};

/* NULL for a path that has no rings of rig's. */
const struct bench_floor_shape *bench_floor_shape(struct rig_device *device);

/* Free floor->memory. */
int bench_floor_open(struct bench_floor *floor, struct rig_device *device);

/* Jobs: one launch's worth, and BENCH_BURST of them. */
int bench_floor_once(void *floor);
int bench_floor_burst(void *floor);

#endif
