// SPDX-License-Identifier: MIT
/*
 * From Linux's drivers/gpu/drm/amd/include/asic_reg/gc/gc_*_{offset,sh_mask}.h. How many counters
 * and instances a block has, and which select goes with which counter, is from gfxip/ in
 * aqlprofile.
 */
#include "amd/formats/registers.h"
#include "core/error.h"
#include "core/util.h"

/* A header's offset counts from the segment that its BASE_IDX names. */
#define GFX9_SEGMENT0(offset)  (0x2000 + (offset))
#define GFX11_SEGMENT0(offset) (0x1260 + (offset))
#define SEGMENT1(offset)       (0xa000 + (offset))

#define FOUR(first, step)                                                            \
	SEGMENT1(first), SEGMENT1((first) + (step)), SEGMENT1((first) + 2 * (step)), \
		SEGMENT1((first) + 3 * (step))
#define EIGHT(first, step) FOUR(first, step), FOUR((first) + 4 * (step), step)

#define GRBM_BLOCK                                                \
	{                                                         \
		.counters = 2,                                    \
		.instances = 1,                                   \
		.has_high = true,                                 \
		.select = { SEGMENT1(0x3840), SEGMENT1(0x3841) }, \
		.low = { SEGMENT1(0x3040), SEGMENT1(0x3043) },    \
	}
#define L2_BLOCK(instance_count, last_select)                                     \
	{                                                                         \
		.counters = 4,                                                    \
		.instances = (instance_count),                                    \
		.has_high = true,                                                 \
		.select = { SEGMENT1(0x3b80), SEGMENT1(0x3b82), SEGMENT1(0x3b84), \
			    SEGMENT1(last_select) },                              \
		.low = { FOUR(0x3380, 2) },                                       \
	}
#define GFX11_SQ_BLOCK                          \
	{                                       \
		.counters = 8,                  \
		.instances = 1,                 \
		.select = { EIGHT(0x39c0, 2) }, \
		.low = { EIGHT(0x31c0, 2) },    \
	}

static const struct amd_registers gc9 = {
	.major = 9,
	.grbm_gfx_index = SEGMENT1(0x2200),
	.compute_pgm_rsrc3 = GFX9_SEGMENT0(0x0e2d),
	.compute_perfcount_enable = GFX9_SEGMENT0(0x0e0b),
	.compute_thread_trace_enable = GFX9_SEGMENT0(0x0e1e),
	.cp_perfmon_cntl = SEGMENT1(0x3808),
	.sq_perfcounter_ctrl = SEGMENT1(0x39e0),
	.sq_perfcounter_mask = SEGMENT1(0x39e1),
	.trace.base = SEGMENT1(0x2330),
	.trace.size = SEGMENT1(0x2331),
	.trace.mask = SEGMENT1(0x2332),
	.trace.token_mask = SEGMENT1(0x2333),
	.trace.perf_mask = SEGMENT1(0x2334),
	.trace.ctrl = SEGMENT1(0x2335),
	.trace.mode = SEGMENT1(0x2336),
	.trace.base_high = SEGMENT1(0x2337),
	.trace.token_mask2 = SEGMENT1(0x2338),
	.trace.wptr = SEGMENT1(0x2339),
	.trace.status = SEGMENT1(0x233a),
	.trace.hiwater = SEGMENT1(0x233b),
	.blocks[AMD_BLOCK_GRBM] = GRBM_BLOCK,
	.blocks[AMD_BLOCK_SQ] = {
		.counters = 8,
		.instances = 1,
		.has_high = true,
		.select_bits = 0x0f0ff000, /* every SIMD, SQC client and SQC bank */
		.select = { EIGHT(0x39c0, 1) },
		.low = { EIGHT(0x31c0, 2) },
	},
	.blocks[AMD_BLOCK_L2] = L2_BLOCK(16, 0x3b85),
};

static const struct amd_registers gc11 = {
	.major = 11,
	.grbm_gfx_index = SEGMENT1(0x2200),
	.compute_pgm_rsrc3 = GFX11_SEGMENT0(0x1bc8),
	.compute_perfcount_enable = GFX11_SEGMENT0(0x1bab),
	.compute_thread_trace_enable = GFX11_SEGMENT0(0x1bbe),
	.spi_config_cntl = SEGMENT1(0x2440),
	.cp_perfmon_cntl = SEGMENT1(0x3808),
	.sq_perfcounter_ctrl = SEGMENT1(0x39e0),
	.sq_perfcounter_ctrl2 = SEGMENT1(0x39e2),
	.trace.base = SEGMENT1(0x39e8),
	.trace.size = SEGMENT1(0x39e9),
	.trace.ctrl = SEGMENT1(0x39ec),
	.trace.mask = SEGMENT1(0x39ed),
	.trace.token_mask = SEGMENT1(0x39ee),
	.trace.wptr = SEGMENT1(0x39ef),
	.trace.status = SEGMENT1(0x39f4),
	.blocks[AMD_BLOCK_GRBM] = GRBM_BLOCK,
	.blocks[AMD_BLOCK_SQ] = GFX11_SQ_BLOCK,
	.blocks[AMD_BLOCK_L2] = L2_BLOCK(32, 0x3b85),
};

static const struct amd_registers gc12 = {
	.major = 12,
	.grbm_gfx_index = SEGMENT1(0x2200),
	.compute_pgm_rsrc3 = GFX11_SEGMENT0(0x1bc8),
	.compute_perfcount_enable = GFX11_SEGMENT0(0x1bab),
	.compute_thread_trace_enable = GFX11_SEGMENT0(0x1bbe),
	.spi_sqg_event_ctl = SEGMENT1(0x2448),
	.cp_perfmon_cntl = SEGMENT1(0x3808),
	.sq_perfcounter_ctrl = SEGMENT1(0x39e0),
	.sq_perfcounter_ctrl2 = SEGMENT1(0x39e2),
	.trace.size = SEGMENT1(0x39e6),
	.trace.base = SEGMENT1(0x39e7),
	.trace.base_high = SEGMENT1(0x39e8),
	.trace.ctrl = SEGMENT1(0x39ec),
	.trace.mask = SEGMENT1(0x39ed),
	.trace.token_mask = SEGMENT1(0x39ee),
	.trace.wptr = SEGMENT1(0x39ef),
	.trace.status = SEGMENT1(0x39f4),
	.blocks[AMD_BLOCK_GRBM] = GRBM_BLOCK,
	.blocks[AMD_BLOCK_SQ] = GFX11_SQ_BLOCK,
	.blocks[AMD_BLOCK_L2] = L2_BLOCK(32, 0x3b86),
};

/* Newest first. GC 11's three headers agree on every register above. */
static const struct {
	struct rig_amd_version version;
	const struct amd_registers *registers;
} sets[] = {
	{ { 12, 0, 0 }, &gc12 }, { { 11, 5, 0 }, &gc11 }, { { 11, 0, 3 }, &gc11 },
	{ { 11, 0, 0 }, &gc11 }, { { 9, 4, 3 }, &gc9 },
};

int amd_registers_of(struct rig_amd_version gc, const struct amd_registers **registers)
{
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		struct rig_amd_version set = sets[i].version;

		if (set.major == gc.major &&
		    (set.minor < gc.minor ||
		     (set.minor == gc.minor && set.stepping <= gc.stepping))) {
			*registers = sets[i].registers;
			return 0;
		}
	}
	return error_set(
		-EOPNOTSUPP,
		"the registers of GC %u.%u.%u are unknown; rig has 9.4.3 and later 9s, 11 and 12",
		gc.major, gc.minor, gc.stepping);
}
