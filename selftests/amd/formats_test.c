// SPDX-License-Identifier: MIT
/* The arithmetic that no simulated card can judge: masks, scratch rings and recorded topologies. */
#include "amd/engine/path.h"
#include "amd/formats/resources.h"
#include "amd/kfd/topology.h"

#include "library/claims.h"

static struct amd_facts facts_of(uint32_t major, uint32_t dies, uint32_t arrays, uint32_t mask)
{
	uint32_t cus = __builtin_popcount(mask) * (major == 9 ? 1 : 2);
	struct amd_facts facts = {
		.gpu = { .target.major = major,
			 .gc.major = major,
			 .dies = dies,
			 .engines_per_die = 4,
			 .cus_per_die = 4 * arrays * cus,
			 .scratch_waves_per_cu = 32 },
	};

	for (uint32_t engine = 0; engine < 4 * dies; engine++)
		for (uint32_t array = 0; array < arrays; array++)
			facts.wgp_masks[engine * RIG_AMD_MASKS_PER_ENGINE + array] = mask;
	return facts;
}

/* Gives the engine and the bit of a mask with one unit as 0xEBB, or -1 if the die has none. */
static int spread(const struct amd_facts *facts, uint32_t unit, uint32_t die)
{
	uint32_t units[16] = { 0 }, masks[RIG_AMD_MAX_ENGINES_PER_DIE];

	units[unit / 32] = 1u << unit % 32;
	amd_mask_spread(facts, units, die, masks);
	for (int engine = 0; engine < RIG_AMD_MAX_ENGINES_PER_DIE; engine++)
		if (masks[engine])
			return engine << 8 | __builtin_ctz(masks[engine]);
	return -1;
}

/* The examples are those of the comment in Linux's mqd_symmetrically_map_cu_mask(). */
TEST(units_go_round_dies_then_engines_then_arrays)
{
	struct amd_facts one = facts_of(9, 1, 1, 0x3ff), two = facts_of(9, 1, 2, 0x3ff);
	struct amd_facts six_dies = facts_of(9, 6, 1, 0x3ff);

	EXPECT_EQ(0x100, spread(&one, 1, 0));
	EXPECT_EQ(0x001, spread(&one, 4, 0));
	EXPECT_EQ(0x010, spread(&two, 4, 0));
	EXPECT_EQ(0x110, spread(&two, 5, 0));
	EXPECT_EQ(0x001, spread(&two, 8, 0));
	EXPECT_EQ(0x000, spread(&six_dies, 1, 1));
	EXPECT_EQ(-1, spread(&six_dies, 1, 0));
	EXPECT_EQ(0x100, spread(&six_dies, 6, 0));
}

TEST(pairs_skip_what_is_fused_off_and_take_the_low_bits)
{
	struct amd_facts facts = facts_of(11, 1, 2, 0xf);

	facts.wgp_masks[0] = 0xe;
	facts.gpu.cus_per_die -= 2;
	EXPECT_EQ(0x000, spread(&facts, 0, 0));
	EXPECT_EQ(0x100, spread(&facts, 2, 0));
	EXPECT_EQ(0x010, spread(&facts, 8, 0));
	EXPECT_EQ(0x106, spread(&facts, 48, 0));
	EXPECT_EQ(0x316, spread(&facts, 60, 0));
}

/* What ROCr's FillComputeTmpRingSize() and its GFX11 form give for 128 bytes in 64 lanes. */
TEST(a_scratch_ring_counts_a_dies_waves_on_gfx9_and_an_engines_later)
{
	struct rig_amd_gpu mi300 = facts_of(9, 8, 1, 0x3ff).gpu,
			   navi48 = facts_of(12, 1, 2, 0xf).gpu;
	struct amd_scratch scratch = { .wave_bytes = 128 * 64 };

	mi300.cus_per_die = 38;
	scratch.engine_waves = amd_scratch_most_waves(&mi300);
	EXPECT_EQ(38 * 32 | 8 << 12, amd_scratch_ring_size(&mi300, &scratch));
	scratch.engine_waves = amd_scratch_most_waves(&navi48);
	EXPECT_EQ(16 * 32 | 32 << 12, amd_scratch_ring_size(&navi48, &scratch));
}

TEST(a_nodes_properties_are_refused_by_name)
{
	struct kfd_node node;

	ASSERT_OK(kfd_node_parse("new_key x\n\nunique_id 18446744073709551615", &node));
	EXPECT_EQ(UINT64_MAX, node.unique_id);
	EXPECT_EQ(1, node.num_xcc);
	EXPECT_REFUSED(kfd_node_parse("simd_count -1\n", &node), -EBADMSG, "simd_count");
	EXPECT_REFUSED(kfd_node_parse("domain", &node), -EBADMSG, "domain");
	EXPECT_REFUSED(kfd_node_parse("device_id 65536\n", &node), -EBADMSG, "up to 65535");
	EXPECT_REFUSED(kfd_node_parse("simd_count 4\nsimd_per_cu 0\n", &node), -EBADMSG, "SIMDs");
}

TEST_HARNESS_MAIN
