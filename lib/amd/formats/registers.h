/* SPDX-License-Identifier: MIT */
/* The compute block's registers, by generation. Each is a dword address, as PM4 packets name it. */
#ifndef RIG_AMD_REGISTERS_H
#define RIG_AMD_REGISTERS_H

#include <stdbool.h>

#include <rig/amd_abi.h>

enum amd_block {
	AMD_BLOCK_GRBM,
	AMD_BLOCK_SQ,
	AMD_BLOCK_L2,
	AMD_BLOCKS,
};

#define AMD_MAX_BLOCK_COUNTERS 8

struct amd_block_registers {
	uint32_t counters;
	uint32_t instances;
	bool has_high;	      /* PERFCOUNTERn_HI follows PERFCOUNTERn_LO */
	uint32_t select_bits; /* what goes beside the event */
	uint32_t select[AMD_MAX_BLOCK_COUNTERS];
	uint32_t low[AMD_MAX_BLOCK_COUNTERS];
};

/* SQ_THREAD_TRACE_*. One that a generation lacks is 0. */
struct amd_trace_registers {
	uint32_t base, base_high, size;
	uint32_t mask, token_mask, token_mask2, perf_mask;
	uint32_t ctrl, mode, hiwater;
	uint32_t wptr, status;
};

struct amd_registers {
	uint32_t major;
	uint32_t grbm_gfx_index;
	uint32_t compute_pgm_rsrc3;
	uint32_t compute_perfcount_enable, compute_thread_trace_enable;
	uint32_t spi_config_cntl, spi_sqg_event_ctl;
	uint32_t cp_perfmon_cntl;
	uint32_t sq_perfcounter_ctrl, sq_perfcounter_ctrl2, sq_perfcounter_mask;
	struct amd_trace_registers trace;
	struct amd_block_registers blocks[AMD_BLOCKS];
};

/* The newest set of @gc's major that is not above it; else -EOPNOTSUPP. */
int amd_registers_of(struct rig_amd_version gc, const struct amd_registers **registers);

#endif
