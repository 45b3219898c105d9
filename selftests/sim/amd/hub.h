/* SPDX-License-Identifier: MIT */
/* A memory hub: its registers (hub.c), its translation (walk.c) and its faults (fault.c). */
#ifndef SIM_AMD_HUB_H
#define SIM_AMD_HUB_H

#include "amd/gpu.h"
#include "amdcp/amdcp.h"

#define INVALIDATORS 18
#define TLB_LINES    251
#define LINE_ENTRIES 8

enum hub_word {
	FB_BASE,
	FB_TOP,
	FB_OFFSET,
	XGMI_CNTL,
	XGMI_SIZE,
	AGP_BASE,
	AGP_BOTTOM,
	AGP_TOP,
	APERTURE_LOW,
	APERTURE_HIGH,
	L1_CNTL,
	L2_CNTL,
	L2_CNTL2,
	FAULT_CNTL,
	FAULT_STATUS,
	FAULT_STATUS_HI,
	/* Each of these is followed by its upper half. */
	FAULT_ADDRESS,
	FAULT_PAGE = FAULT_ADDRESS + 2,
	/* These are arrays: by VMID, by VMID in halves, by invalidator, and by that in halves. */
	CONTEXT_CNTL = FAULT_PAGE + 2,
	TABLE_BASE = CONTEXT_CNTL + VMIDS,
	TABLE_START = TABLE_BASE + 2 * VMIDS,
	TABLE_END = TABLE_START + 2 * VMIDS,
	SEMAPHORE = TABLE_END + 2 * VMIDS,
	REQUEST = SEMAPHORE + INVALIDATORS,
	ACKNOWLEDGE_BITS = REQUEST + INVALIDATORS,
	RANGE = ACKNOWLEDGE_BITS + INVALIDATORS,
	HUB_WORDS = RANGE + 2 * INVALIDATORS,
};

/* Physical memory. */
struct spot {
	uint64_t address; /* on the bus, or an offset in VRAM */
	bool system, uncached;
};

/* Eight neighbouring entries of a table, valid or not, as they were when a walk passed. */
struct tlb_line {
	bool used, is_directory;
	uint8_t vmid, shift; /* an entry covers 1 << shift bytes */
	uint64_t first;	     /* the address that the line starts to cover */
	struct spot source;
	uint64_t entries[LINE_ENTRIES];
};

enum hub_verdict {
	HUB_MAPPED,
	HUB_OUT_OF_RANGE,
	HUB_NOT_VALID,
	HUB_FORBIDDEN,
};

struct hub {
	uint32_t words[HUB_WORDS];
	struct task invalidations[INVALIDATORS];
	struct tlb_line tlb[TLB_LINES];
};

static inline uint64_t hub_pair(const struct hub *hub, unsigned int word)
{
	return join(hub->words[word], hub->words[word + 1]);
}

/* Good to the end of the page. It complains of a stale or malformed entry, but not of a fault. */
enum hub_verdict hub_translate(struct unit *unit, unsigned int vmid, uint64_t address,
			       enum amdcp_access access, struct spot *spot);

/* For the firmware's accesses, of which a fault is a complaint that names @what. */
bool hub_locate(struct unit *unit, unsigned int vmid, uint64_t address, bool write,
		const char *what, struct spot *spot);
bool hub_read(struct unit *unit, unsigned int vmid, uint64_t address, void *data, size_t size,
	      const char *what);
bool hub_write(struct unit *unit, unsigned int vmid, uint64_t address, const void *data,
	       size_t size, const char *what);

/* An engine's access has faulted: the hub latches that and raises its interrupt. */
void hub_fault(struct unit *unit, unsigned int vmid, uint64_t address, enum amdcp_access access,
	       enum hub_verdict verdict, unsigned int client_id);

#endif
