// SPDX-License-Identifier: MIT
#include <string.h>

#include <rig/amd_abi.h>

#include "floor.h"

#define CONTROL_BYTES	8192
#define DOORBELL_OFFSET 4096

/* A descriptor, 12 words of commands, and bank 0 up to the end of the arguments. */
#define NV_SHAPE(descriptor_bytes, bank_head_bytes, stride) \
	{ (descriptor_bytes) + 48 + (bank_head_bytes) + 28, stride, 3 << 20, 8, 32 << 10, false }

/* 28 bytes of explicit arguments and 66 of hidden ones; then the ring's part. */
#define AMD_SHAPE(ring_bytes, whole_ring_kib, is_aql) \
	{ 28 + 66, 384, 512 << 10, ring_bytes, (whole_ring_kib) << 10, is_aql }

static const struct {
	const char *architecture; /* how it starts */
	struct bench_floor_shape shape;
} shapes[] = {
	{ "sm_8", NV_SHAPE(256, 0x160, 1024) },	 { "sm_9", NV_SHAPE(384, 0x210, 1280) },
	{ "sm_12", NV_SHAPE(384, 0x380, 1536) }, { "gfx9", AMD_SHAPE(208, 512, false) },
	{ "gfx11", AMD_SHAPE(264, 512, false) }, { "gfx12", AMD_SHAPE(212, 512, false) },
};

static const struct bench_floor_shape aql_shape = AMD_SHAPE(64, 128, true);

static const uint8_t source[2048] __attribute__((aligned(64))) = { 1 };

const struct bench_floor_shape *bench_floor_shape(struct rig_device *device)
{
	const struct rig_gpu_info *gpu = rig_device_get_info(device)->gpu;
	const void *record;

	if (gpu->path == RIG_PATH_CUDA)
		return NULL;
	if (!rig_device_capability(device, RIG_AMD_CAPABILITY, &record) &&
	    ((const struct rig_amd_capability *)record)->queue_format == RIG_AMD_QUEUE_AQL)
		return &aql_shape;
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++)
		if (!strncmp(gpu->architecture, shapes[i].architecture,
			     strlen(shapes[i].architecture)))
			return &shapes[i].shape;
	return NULL;
}

int bench_floor_open(struct bench_floor *floor, struct rig_device *device)
{
	const struct bench_floor_shape *shape = bench_floor_shape(device);
	size_t bytes = CONTROL_BYTES + shape->whole_ring_bytes + shape->data_ring_bytes;

	*floor = (struct bench_floor){ .shape = shape };
	if (rig_buffer_alloc(device, RIG_MEMORY_PINNED, bytes, &floor->memory))
		return cli_fail_library();
	memset(rig_buffer_host(floor->memory), 0, bytes);
	return EXIT_DONE;
}

static inline void fence(void)
{
#ifdef __aarch64__
	__asm__ volatile("dsb st" ::: "memory");
#else
	__asm__ volatile("sfence" ::: "memory");
#endif
}

static inline void store_launches(struct bench_floor *floor, int count)
{
	const struct bench_floor_shape shape = *floor->shape;
	uint8_t *control = rig_buffer_host(floor->memory), *ring = control + CONTROL_BYTES;
	uint8_t *data = ring + shape.whole_ring_bytes;
	uint32_t data_at = floor->data_at, ring_at = floor->ring_at;
	size_t late = shape.has_late_header ? sizeof(uint32_t) : 0;

	while (count--) {
		if (data_at + shape.data_stride > shape.data_ring_bytes)
			data_at = 0;
		if (ring_at + shape.ring_bytes > shape.whole_ring_bytes)
			ring_at = 0;
		memcpy(data + data_at, source, shape.data_bytes);
		memcpy(ring + ring_at + late, source, shape.ring_bytes - late);
		if (late) {
			fence();
			*(volatile uint32_t *)(ring + ring_at) = ring_at;
		}
		data_at += shape.data_stride;
		ring_at += shape.ring_bytes;
		fence();
		*(volatile uint32_t *)control = ring_at;
		fence();
		*(volatile uint32_t *)(control + DOORBELL_OFFSET) = ring_at;
	}
	floor->data_at = data_at;
	floor->ring_at = ring_at;
}

int bench_floor_once(void *floor)
{
	store_launches(floor, 1);
	return EXIT_DONE;
}

int bench_floor_burst(void *floor)
{
	store_launches(floor, BENCH_BURST);
	return EXIT_DONE;
}
