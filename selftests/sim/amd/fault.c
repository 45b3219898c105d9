// SPDX-License-Identifier: MIT
/* What a hub does about an engine's fault, as gmc_v11_0_process_interrupt() reads it. */
#include "amd/hub.h"
#include "amd/xcc.h"

/* VM_CONTEXT0_CNTL, as gfx9 and gfx11 have it. On gfx12 these are one bit higher. */
#define CONTEXT_RETRY		 0x000080
#define CONTEXT_RANGE_INTERRUPT	 0x000200
#define CONTEXT_VALID_INTERRUPT	 0x008000
#define CONTEXT_ACCESS_INTERRUPT 0x020000 /* for a read; a write's and a fetch's follow */
/* VM_L2_PROTECTION_FAULT_STATUS */
#define STATUS_MORE_FAULTS   0x00001
#define STATUS_NOT_VALID     0x00010
#define STATUS_NOT_PERMITTED 0x00020 /* likewise */
#define STATUS_MAPPING_ERROR 0x00100
#define STATUS_WRITE	     0x40000

#define DEFAULT_PAGE_IN_SYSTEM 0x800 /* VM_L2_CNTL */

/* soc15_ih_clientid.h, and the AMDGPU_GMC9_FAULT_SOURCE_DATA_* of amdgpu_gmc.h */
#define CLIENT_GFX   0x0a
#define CLIENT_VMC   0x12
#define CLIENT_UTCL2 0x1b
#define SOURCE_RETRY 0x80
#define SOURCE_READ  0x40 /* a write's and a fetch's are the next bits down */

/*
 * The access goes to a page that the driver has named, which must be one that the card may reach.
 */
static void touch_default_page(struct gpu *gpu, const struct hub *hub)
{
	uint32_t word;

	if (hub->words[L2_CNTL] & DEFAULT_PAGE_IN_SYSTEM)
		sim_dma_read(gpu->card, hub_pair(hub, FAULT_PAGE) << 12, &word, sizeof(word));
}

static void latch(struct hub *hub, unsigned int vmid, uint64_t address, enum amdcp_access access,
		  enum hub_verdict verdict, unsigned int client_id)
{
	if (hub->words[FAULT_STATUS]) {
		hub->words[FAULT_STATUS] |= STATUS_MORE_FAULTS;
		return;
	}
	hub->words[FAULT_STATUS] =
		STATUS_NOT_PERMITTED << access | client_id << 9 | vmid << 20 |
		(access == AMDCP_WRITE ? STATUS_WRITE : 0) |
		(verdict == HUB_FORBIDDEN ? 0 : STATUS_NOT_VALID | STATUS_MAPPING_ERROR);
	hub->words[FAULT_ADDRESS] = address >> 12;
	hub->words[FAULT_ADDRESS + 1] = address >> 44 & 0xf;
}

void hub_fault(struct unit *unit, unsigned int vmid, uint64_t address, enum amdcp_access access,
	       enum hub_verdict verdict, unsigned int client_id)
{
	struct hub *hub = unit->state;
	struct gpu *gpu = unit->gpu;
	uint32_t control = hub->words[CONTEXT_CNTL + vmid] >> (gpu->chip->level == GFX12);
	uint32_t interrupt = CONTEXT_ACCESS_INTERRUPT << 2 * access;
	struct ih_entry entry = {
		.client = CLIENT_GFX,
		.vmid = vmid,
		.from_mm_hub = unit->part == &mm_hub_part,
		.data = { address >> 12, (address >> 44 & 0xf) | SOURCE_READ >> access |
						 (control & CONTEXT_RETRY ? SOURCE_RETRY : 0) },
	};

	gpu_count(gpu, "vm_faults");
	if (verdict != HUB_FORBIDDEN)
		interrupt = verdict == HUB_OUT_OF_RANGE ? CONTEXT_RANGE_INTERRUPT :
							  CONTEXT_VALID_INTERRUPT;
	if (entry.from_mm_hub) {
		entry.client = CLIENT_VMC;
		entry.node = 4 * unit->instance;
	} else if (gpu->chip->level == GFX9) {
		entry.client = CLIENT_UTCL2;
		entry.node = xcc_node(unit->instance);
	}
	latch(hub, vmid, address, access, verdict, client_id);
	/* Each kind's ENABLE_DEFAULT follows its ENABLE_INTERRUPT. */
	if (control & interrupt << 1)
		touch_default_page(gpu, hub);
	if (control & interrupt)
		ih_raise(gpu, &entry);
}
