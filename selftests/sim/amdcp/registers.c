// SPDX-License-Identifier: MIT
/* The registers that packets name. Addresses are those of gc_*_offset.h, with their bases added. */
#include "amdcp/cp.h"

#define GRBM_GFX_INDEX 0xc200
/* nbio_*_offset.h. Its base is the same on all four cards. */
#define NBIO_BASE		     0xd20
#define HDP_MEM_COHERENCY_FLUSH_CNTL (NBIO_BASE + 0xf7)
#define GPU_HDP_FLUSH_REQ	     (NBIO_BASE + 0x106)
#define GPU_HDP_FLUSH_DONE	     (NBIO_BASE + 0x107)

#define RANGE(first, last) ((2ull << (last)) - (1ull << (first)))

/* Which of the 64 before COMPUTE_USER_DATA_0 exist. */
static const uint64_t compute_registers[AMDCP_LEVELS] = {
	[AMDCP_GFX9] = RANGE(0x00, 0x24) | RANGE(0x27, 0x27) | RANGE(0x2c, 0x2d),
	[AMDCP_GFX11] = RANGE(0x00, 0x22) | RANGE(0x24, 0x33),
	[AMDCP_GFX12] = RANGE(0x00, 0x33) | RANGE(0x35, 0x37),
};

uint32_t *cp_engine_mask(struct amdcp_queue *queue, unsigned int die, unsigned int engine)
{
	static const uint8_t places[AMDCP_MAX_ENGINES] = { 0x16, 0x17, 0x19, 0x1a,
							   0x2b, 0x2c, 0x2d, 0x2e };

	return &queue->registers[die][places[engine]];
}

static uint32_t *compute_register(struct amdcp_queue *queue, unsigned int die, uint32_t address)
{
	uint32_t index = address - COMPUTE_FIRST;
	bool exists = index < COMPUTE_USER_DATA_0 ?
			      compute_registers[queue->gpu->chip.level] >> index & 1 :
			      index < COMPUTE_USER_DATA_0 + GCN_USER_SGPRS;

	return exists ? &queue->registers[die][index] : NULL;
}

struct selection cp_selection(const struct amdcp *gpu, unsigned int die)
{
	uint32_t index = gpu->gfx_index[die];

	return (struct selection){
		.engine = index >> 31 & 1 ? CP_EVERY : (int)BITS(index, 16, 8),
		.array = index >> 29 & 1 ? CP_EVERY : (int)BITS(index, 8, 8),
		.instance = index >> 30 & 1 ? CP_EVERY : (int)BITS(index, 0, 8),
	};
}

static bool write_one(struct amdcp_queue *queue, unsigned int die, uint32_t address, uint32_t value)
{
	uint32_t *compute = compute_register(queue, die, address);
	struct amdcp *gpu = queue->gpu;

	die += queue->config.first_die;
	if (compute) {
		*compute = value;
	} else if (address == GRBM_GFX_INDEX) {
		gpu->gfx_index[die] = value;
	} else if (address == GPU_HDP_FLUSH_REQ || address == HDP_MEM_COHERENCY_FLUSH_CNTL) {
		gpu->hdp_done |= address == GPU_HDP_FLUSH_REQ ? value : 0;
		amdcp_flush_hdp(gpu);
	} else {
		return cp_counters_write(gpu, die, address, value) ||
		       cp_trace_write(queue, die, address, value) ||
		       (gpu->ops.write_register &&
			gpu->ops.write_register(gpu->owner, queue->config.context, address, value));
	}
	return true;
}

enum step cp_write_register(struct amdcp_queue *queue, unsigned int dies, uint32_t address,
			    uint32_t value)
{
	for_each_die(die, dies)
		if (!write_one(queue, die, address, value))
			return cp_bad_packet(
				queue, "register %#x is unknown, or no queue's to write", address);
	return queue->faulted ? STEP_STOP : STEP_DONE;
}

enum step cp_read_register(struct amdcp_queue *queue, unsigned int die, uint32_t address,
			   uint32_t *value)
{
	uint32_t *compute = compute_register(queue, die, address);
	struct amdcp *gpu = queue->gpu;

	die += queue->config.first_die;
	if (compute)
		*value = *compute;
	else if (address == GPU_HDP_FLUSH_DONE)
		*value = gpu->hdp_done;
	else if (!cp_counters_read(gpu, die, address, value) &&
		 !cp_trace_read(gpu, die, address, value) &&
		 !(gpu->ops.read_register &&
		   gpu->ops.read_register(gpu->owner, queue->config.context, address, value)))
		return cp_bad_packet(queue, "register %#x is unknown, or no queue's to read",
				     address);
	return STEP_DONE;
}
