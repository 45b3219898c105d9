/* SPDX-License-Identifier: MIT */
/* A GPU with a kernel, buffers and queues, and packets from nvd.h. Node 1 is gfx1100, 2 gfx942. */
#ifndef SIM_KFD_WORK_H
#define SIM_KFD_WORK_H

#include "sim-kfd/client.h"

#define PACKET(opcode, ...)                                                               \
	(3u << 30 | (sizeof((uint32_t[]){ __VA_ARGS__ }) / 4 - 1) << 16 | (opcode) << 8), \
		__VA_ARGS__
#define SET(address, ...)	PACKET(0x76, (address) - 0x2c00, __VA_ARGS__)
#define CONFIGURE(address, ...) PACKET(0x79, (address) - 0xc000, __VA_ARGS__)
#define PARTIAL_FLUSH		PACKET(0x46, 0x407)
#define ACQUIRE(caches)		PACKET(0x58, 0, ~0u, 0xff, 0, 0, 10, caches)
#define RELEASE(bits, control, address, value) \
	PACKET(0x49, 0x514 | (bits), control, BOTH(address), value, 0, value)
#define STORE_REGISTER(from, to) PACKET(0x40, 4 | 2 << 8, from, 0, BOTH(to))

#define GLI	   (1u << 0)
#define GLK	   (1u << 7)
#define GLV	   (1u << 8)
#define GL1	   (1u << 9)
#define GL2	   (1u << 14)
#define ALL_CACHES (GLI | GLK | GLV | GL1 | GL2)
#define WRITE_BACK (1u << 21)
#define DATA_32	   (1u << 29)
#define INTERRUPT  (2u << 24)
#define PRIV	   (1u << 20)

struct descriptor {
	uint32_t lds_bytes, scratch_bytes, unused[2];
	int64_t entry;
	uint32_t unused2[5], rsrc3, rsrc1, rsrc2;
};

struct work {
	struct gpu gpu;
	struct queue compute, copy;
	uint32_t *image, *from, *to, *signal;
	uint32_t **arguments;
	volatile uint32_t *hdp_flush;
	uint32_t serial;
};

/* @from is in VRAM and starts as 10s. So is @to, as zeros. The arguments are those two. */
void work_start(struct work *work, unsigned int node);
struct descriptor *work_kernel(const struct work *work, const char *name);
void put_dispatch(struct work *work, const struct descriptor *kernel, uint32_t groups,
		  uint32_t rsrc1);
/* Ends the PM4 submission with a RELEASE_MEM that has these bits, and waits for it. */
bool work_finish(struct work *work, uint32_t bits);

#endif
