// SPDX-License-Identifier: MIT
/*
 * What a doorbell makes of a copy engine's queue. Its traps are as process_trap_irq() reads them.
 */
#include "amd/sdma.h"
#include "amd/ucode.h"

/* RESET, or TH0_RESET and TH1_RESET */
static const uint32_t reset_bits[GFX_LEVELS] = { 0x100, 0x2200, 0x2 };

bool sdma_is_halted(const struct unit *unit)
{
	return ((struct sdma *)unit->state)->words[CORE_CNTL] &
	       (HALT | reset_bits[unit->gpu->chip->level]);
}

/* On gfx9 it goes through its die's memory hub, and later through the graphics hub. */
static void start(struct unit *unit, unsigned int queue)
{
	static const uint8_t gfx9_clients[] = { 0x08, 0x09, 0x01, 0x04 };
	struct sdma *sdma = unit->state;
	const uint32_t *words = sdma->queues[queue];
	unsigned int number = sdma->number;
	struct gpu *gpu = unit->gpu;
	struct job job = {
		.hubs = { gpu->gc_hubs[0] },
		.hub_count = 1,
		.done = { .client = 0x0a, .source = 49, .ring = number << 4 | queue },
		.enables = &sdma->words[CNTL],
		.done_enable = TRAP_ENABLE,
		.client_id = 13 + number,
	};

	if (gpu->chip->level == GFX9) {
		job.hubs[0] = gpu->mm_hubs[number / 4];
		job.done = (struct ih_entry){ .client = gfx9_clients[number % 4],
					      .source = 224,
					      .ring = queue,
					      .node = number / 4 * 4 };
		job.client_id = 0;
	}
	sdma->jobs[queue] =
		job_start(gpu, &job,
			  (struct amdcp_queue_config){
				  .format = AMDCP_SDMA,
				  .vmid = field(words[RB_CNTL], RB_VMID),
				  .ring = pair(words, RB_BASE) << 8,
				  .ring_bytes = 4u << field(words[RB_CNTL], RB_SIZE),
				  .read_pointer = pair(words, RB_RPTR),
				  .read_address = words[RB_CNTL] & RPTR_WRITEBACK_ENABLE ?
							  pair(words, RPTR_ADDRESS) :
							  0,
				  .write_address = pair(words, WPTR_ADDRESS),
			  });
}

/* Why the engine cannot take work, or NULL. */
static const char *unready(const struct unit *unit)
{
	const struct sdma *sdma = unit->state;
	const struct gpu *gpu = unit->gpu;
	bool is_gfx9 = gpu->chip->level == GFX9;

	if (!psp_has_loaded(gpu, is_gfx9 ? FW_SDMA0 : FW_SDMA_UCODE_TH0))
		return "this driver has not loaded its firmware, or has destroyed the TMR";
	if (sdma_is_halted(unit))
		return "it is halted";
	return is_gfx9 && !(sdma->words[CNTL] & UTC_L1_ENABLE) ? "UTC_L1_ENABLE is off" : NULL;
}

void sdma_ring(struct unit *unit, unsigned int queue, uint64_t wptr)
{
	struct sdma *sdma = unit->state;
	const char *why = unready(unit);

	if (why) {
		gpu_complain(unit->gpu, "SDMA %u was given work, but %s", sdma->number, why);
	} else if (gpu_reach(unit->gpu, STEP_SDMA)) {
		if (!sdma->jobs[queue])
			start(unit, queue);
		job_ring(unit->gpu, sdma->jobs[queue], wptr);
	}
}

bool sdma_doorbell(struct gpu *gpu, unsigned int engines, uint32_t dword, uint64_t value)
{
	for (struct unit *unit = gpu->units; unit; unit = unit->next) {
		const struct sdma *sdma = unit->state;

		if (unit->part != &sdma_part || !(engines >> sdma->number & 1))
			continue;
		for (unsigned int queue = 0; queue < MAX_QUEUES; queue++) {
			const uint32_t *words = sdma->queues[queue];

			if (words[RB_CNTL] & RB_ENABLE && words[DOORBELL] & DOORBELL_ENABLE &&
			    words[DOORBELL_OFFSET] >> 2 == dword) {
				sdma_ring(unit, queue, value);
				return true;
			}
		}
	}
	return false;
}
