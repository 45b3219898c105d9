// SPDX-License-Identifier: MIT
/*
 * The decoder on the simulated cards. Every test also fails on a complaint that it did not expect.
 */
#include "amd-decoder/bench.h"
#include "amd/ipd.h"

#include "kselftest_harness.h"

#define SMALL_BAR ",bar-size=0x10000000"

FIXTURE(card)
{
	struct bench bench;
	char text[1 << 17]; /* the latest file, with runs of spaces made one and none leading */
};

typedef FIXTURE_DATA(card) card_t;

FIXTURE_SETUP(card)
{
}

FIXTURE_TEARDOWN(card)
{
	bench_close(&self->bench);
	EXPECT_STREQ("", self->bench.rack.complaint);
}

#define PLUG(spec)                                            \
	do {                                                  \
		bench_close(&self->bench);                    \
		ASSERT_STREQ("", self->bench.rack.complaint); \
		bench_open(&self->bench, spec);               \
	} while (0)

#define ATTACH(spec)                                                           \
	do {                                                                   \
		PLUG(spec);                                                    \
		ASSERT_EQ(0, attach(self)) TH_LOG("%s", self->bench.host.log); \
	} while (0)

#define READ(file) ASSERT_EQ(0, read_file(self, file)) TH_LOG("%s", self->bench.host.log)
#define EXPECT_IN(part, whole) \
	EXPECT_NE(NULL, strstr(whole, part)) TH_LOG("not in:\n%.2000s", whole)
#define EXPECT_LINE(line) EXPECT_IN("\n" line "\n", self->text)

#define EXPECT_FAILURE(result, err, cause)              \
	do {                                            \
		EXPECT_EQ(err, result);                 \
		EXPECT_IN(cause, self->bench.host.log); \
	} while (0)

#define EXPECT_COMPLAINT(cause)                               \
	do {                                                  \
		EXPECT_IN(cause, self->bench.rack.complaint); \
		self->bench.rack.complaint[0] = '\0';         \
	} while (0)

static int attach(card_t *self)
{
	host_detach(&self->bench.host);
	return host_attach(&self->bench.host, &rig_amd_decoder);
}

static int read_file(card_t *self, const char *name)
{
	const char *from;
	int err = host_read(&self->bench.host, name, &from);
	char *to = self->text;

	*to++ = '\n';
	for (; *from && to < self->text + sizeof(self->text) - 1; from++) {
		if (*from != ' ' || !strchr(" \n", to[-1]))
			*to++ = *from;
	}
	*to = '\0';
	return err;
}

static unsigned int count(const card_t *self, const char *part)
{
	unsigned int found = 0;

	for (const char *at = self->text; (at = strstr(at, part)); at++)
		found++;
	return found;
}

static bool has_file(card_t *self, const char *name)
{
	return host_find(&self->bench.host, name);
}

static uint64_t counter(card_t *self, const char *name)
{
	return *sim_counter(&self->bench.rack.card, name);
}

static u32 peek(card_t *self, u32 dword)
{
	return self->bench.host.read32(&self->bench.host, RIG_APERTURE_REGISTERS, 4 * dword);
}

static void poke(card_t *self, u32 dword, u32 value)
{
	self->bench.host.write32(&self->bench.host, 4 * dword, value);
}

/* Gives the card a table with other blocks, or with another layout. */
static void rewrite_table(card_t *self, const struct ipd_block *blocks, u32 engines, u32 cus)
{
	struct ipd_contents contents = {
		.binary_major = 1,
		.ip_version = 3,
		.dies = 1,
		.blocks = blocks,
		.shaders = { 2, 0, engines, 1, cus, 64, 8, 32, 64 },
	};

	ipd_write(&contents, bench_table(&self->bench));
}

TEST_F(card, each_chip_is_named_and_counted)
{
	static const struct {
		const char *name, *spec, *ces, *cus;
		unsigned int dma_bits, slots, active;
	} chips[] = {
		{ "gfx1100", "gfx1100,stage=busy", "\n2\n", "\ncus: 96\n", 44, 2 + 16 + 2 + 2 * 8,
		  7 },
		{ "gfx1201", "gfx1201,stage=busy", "\n2\n", "\ncus: 64\n", 44, 8 + 8 + 2 + 2 * 8,
		  7 },
		{ "gfx942", "gfx942,stage=busy", "\n16\n", "\ncus: 304\n", 48, 8 * 64 + 16 * 10,
		  41 },
		{ "gfx950", "gfx950,stage=busy", "\n16\n", "\ncus: 256\n", 48, 8 * 64 + 16 * 10,
		  41 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		ATTACH(chips[i].spec);
		EXPECT_STREQ(chips[i].name, self->bench.host.listing.chip.name);
		EXPECT_EQ(chips[i].dma_bits, self->bench.host.listing.chip.dma_bits);
		READ("num_ces");
		EXPECT_STREQ(chips[i].ces, self->text);
		READ("topology");
		EXPECT_IN(chips[i].cus, self->text);
		READ("queues");
		EXPECT_EQ(chips[i].active, count(self, " active "));
		EXPECT_EQ(chips[i].slots - chips[i].active, count(self, " idle\n"));
	}
}

TEST_F(card, every_field_of_a_radeons_queues_is_decoded)
{
	static const char *const specs[] = { "gfx1100,stage=busy", "gfx1201,stage=busy" };

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		ATTACH(specs[i]);
		READ("queues");
		EXPECT_LINE("0 gfx 0 0 active pm4 0 0x008000400000 8192 768 832 0x458");
		EXPECT_LINE("0 mec1 0 0 active pm4 0 0x008000600000 4096 128 128 0x18");
		EXPECT_LINE(
			"0 mec1 1 2 active aql 8 0x7f1200000000 1048576 4656 4294971968 0x4008");
		EXPECT_LINE("0 mes 1 0 active pm4 0 0x008000a00000 4096 64 64 0x60");
		EXPECT_LINE("- sdma0 - 0 active sdma 0 0x008000c00000 8192 1024 1088 0x800");
		EXPECT_LINE(
			"- sdma1 - 7 active sdma 9 0x7f3400000000 8388608 8589934848 8589934976 0x5000");
	}
}

TEST_F(card, queues_of_xccs_past_the_bar_are_read_by_index)
{
	ATTACH("gfx942,stage=busy");
	READ("queues");
	EXPECT_LINE("3 mec1 1 2 active aql 8 0x7f1203000000 1048576 4656 4294971968 0x4008");
	EXPECT_LINE("7 mec2 3 7 active pm4 15 0x008007800000 2048 16 32 -");
	EXPECT_LINE(
		"- sdma1 - 9 active sdma 9 0x7f3400000000 8388608 8589934848 8589934976 0x5000");
	EXPECT_LINE("- sdma15 - 0 active sdma 0 0x008000cf0000 8192 1024 1088 0xcb0");
	EXPECT_GT(counter(self, "indexed_registers"), 4 * 64);
}

TEST_F(card, a_stopped_queue_is_idle_whatever_else_it_holds)
{
	ATTACH("gfx1100,stage=ready");
	READ("queues");
	EXPECT_EQ(36, count(self, " idle\n"));
}

TEST_F(card, the_owners_queue_stays_selected)
{
	ATTACH("gfx1100,stage=busy");
	poke(self, 0xa900, 0x235);
	READ("queues");
	EXPECT_EQ(0x235, peek(self, 0xa900));
	poke(self, 0xa900, 0);
}

TEST_F(card, harvested_dies_are_listed_and_never_touched)
{
	ATTACH("gfx942,stage=busy,harvest-xccs=0xc1,harvest-sdmas=0xf001");
	READ("device_info");
	EXPECT_LINE("3 GC 11 7 9.4.3 0 0 harvested 0x1032000,0x103a000");
	EXPECT_EQ(8, count(self, "harvested"));
	READ("num_ces");
	EXPECT_LINE("11");
	READ("topology");
	EXPECT_LINE("xccs: 5\nxcc_mask: 0x3e");
	EXPECT_LINE("cu_slots: 200\ncus: 190");
	EXPECT_LINE("5 1 0 9 0x3df");
	READ("queues");
	EXPECT_EQ(5 * 64 + 11 * 10, count(self, " active ") + count(self, " idle\n"));
}

TEST_F(card, fused_and_disabled_units_are_both_left_out)
{
	ATTACH("gfx1100,stage=ready,fuse-arrays=0x2,disable-arrays=0x10,fuse-units=0x1,disable-units=0x4");
	READ("topology");
	EXPECT_LINE("cu_slots: 96\ncus: 76");
	EXPECT_LINE("0 0 0 8 0xff\n0 0 1 0 0x0");
	EXPECT_LINE("0 2 0 0 0x0");
	EXPECT_LINE("0 5 1 4 0xcc");
	ATTACH("gfx1201,stage=ready,fuse-arrays=0x1,disable-arrays=0x2,fuse-units=0x8,disable-units=0x1");
	READ("topology");
	EXPECT_LINE("cus: 44");
	ATTACH("gfx950,harvest-xccs=0xfe,disable-units=0x100");
	READ("topology");
	EXPECT_LINE("0 3 0 7 0xf7");
}

TEST_F(card, a_graphics_block_without_power_is_left_alone)
{
	static const char *const specs[] = { "gfx1100", "gfx1100,stage=psp", "gfx1201",
					     "gfx1201,stage=psp" };

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		ATTACH(specs[i]);
		READ("queues");
		EXPECT_STREQ(
			"\nleft_out: every slot: the graphics block is off until its firmware is loaded\n",
			self->text);
		READ("topology");
		EXPECT_IN("\nleft_out: the fuses", self->text);
		EXPECT_EQ(0, count(self, "\ncus:"));
		EXPECT_EQ(0, counter(self, "bar_writes"));
	}
}

TEST_F(card, a_small_bar_gives_the_same_table_by_index)
{
	char *large;

	ATTACH("gfx950");
	READ("device_info");
	EXPECT_EQ(0, counter(self, "indexed_vram"));
	large = strdupa(self->text);
	ATTACH("gfx950" SMALL_BAR);
	READ("device_info");
	EXPECT_STREQ(large, self->text);
	EXPECT_EQ(IPD_SPACE / 4, counter(self, "indexed_vram"));
}

TEST_F(card, a_moved_table_is_followed)
{
	static const char *const specs[] = { "gfx1201,moved-table", "gfx1201,moved-table,held",
					     ("gfx1201,moved-table" SMALL_BAR) };

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		ATTACH(specs[i]);
		READ("device_info");
		EXPECT_IN("bytes at 0x3fad00000, checksum ok", self->text);
	}
}

TEST_F(card, an_observed_card_is_only_read_and_says_what_is_left_out)
{
	ATTACH("gfx942,held");
	EXPECT_FALSE(has_file(self, "queues"));
	READ("device_info");
	EXPECT_LINE("left_out: queues: amdgpu is using the selector that reaches them");
	READ("topology");
	EXPECT_IN("\ncu_slots: 320\nleft_out: the fuses that say which units work: amdgpu",
		  self->text);
	READ("num_ces");
	EXPECT_LINE("16");
	EXPECT_EQ(2, counter(self, "bar_reads"));
}

TEST_F(card, an_observed_card_with_a_small_bar_names_the_remedy)
{
	ATTACH("gfx1100,held" SMALL_BAR);
	EXPECT_FALSE(has_file(self, "topology") || has_file(self, "num_ces"));
	READ("device_info");
	EXPECT_LINE("chip: gfx1100");
	EXPECT_LINE("vram_bytes: 25753026560");
	EXPECT_IN("enable Resizable BAR", self->text);
}

TEST_F(card, an_id_between_navi23s_is_not_taken_for_one)
{
	ATTACH("gfx1100,device=0x73ff,held" SMALL_BAR);
	EXPECT_STREQ("gfx1032", self->bench.host.listing.chip.name);
	ATTACH("gfx1100,device=0x73f0,held" SMALL_BAR);
	EXPECT_STREQ("unknown", self->bench.host.listing.chip.name);
}

TEST_F(card, a_chip_from_before_the_table_is_not_touched)
{
	static const char *const boards[][2] = {
		{ "gfx1100,device=0x7300", "fiji" },	{ "gfx1100,device=0x740f", "aldebaran" },
		{ "gfx1100,device=0x15d8", "raven" },	{ "gfx1100,device=0x687f", "vega10" },
		{ "gfx1100,device=0x6898", "pre-gcn" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(boards); i++) {
		ATTACH(boards[i][0]);
		EXPECT_STREQ(boards[i][1], self->bench.host.listing.chip.name);
		EXPECT_EQ(1, self->bench.host.listing.count);
		READ("device_info");
		EXPECT_IN("this chip does not carry one", self->text);
		EXPECT_EQ(0, counter(self, "bar_reads"));
	}
}

TEST_F(card, an_unknown_card_with_too_few_registers_is_not_touched)
{
	PLUG("gfx1100,device=0x1234");
	self->bench.host.aperture_size[RIG_APERTURE_REGISTERS] = SIM_KIB(256);
	ASSERT_EQ(0, attach(self));
	EXPECT_STREQ("unknown", self->bench.host.listing.chip.name);
	EXPECT_EQ(0, counter(self, "bar_reads"));
}

TEST_F(card, a_missing_table_has_its_reason)
{
	ATTACH("gfx942,virtual-function");
	READ("device_info");
	EXPECT_IN("a virtual function", self->text);
	EXPECT_EQ(1, counter(self, "bar_reads"));

	PLUG("gfx942");
	bench_table(&self->bench)[0] = 0;
	ASSERT_EQ(0, attach(self));
	READ("device_info");
	EXPECT_IN("there is none in VRAM", self->text);

	self->bench.rack.card.pci.vram_size = 0;
	EXPECT_EQ(0, attach(self));
	self->bench.rack.card.pci = self->bench.rack.card.model->pci;
	READ("device_info");
	EXPECT_IN("has no VRAM", self->text);
}

TEST_F(card, a_bad_checksum_fails_every_file_and_names_itself)
{
	static const char *const files[] = { "device_info", "topology", "num_ces" };

	ATTACH("gfx1201,bad-checksum");
	EXPECT_STREQ("gfx1201", self->bench.host.listing.chip.name);
	EXPECT_FALSE(has_file(self, "queues"));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		EXPECT_FAILURE(read_file(self, files[i]), -EBADMSG, "the overall checksum is");
}

TEST_F(card, a_booting_card_is_awaited_for_two_seconds)
{
	ATTACH("gfx1100,booting=1900");
	EXPECT_TRUE(has_file(self, "queues"));
	PLUG("gfx1100,booting");
	EXPECT_FAILURE(attach(self), -ETIMEDOUT, "has not finished booting");
	EXPECT_LT(self->bench.host.now_us, 2100000);
}

TEST_F(card, all_ones_is_an_error_and_not_a_value)
{
	PLUG("gfx1100,all-ones");
	EXPECT_FAILURE(attach(self), -EIO, "reads all ones");
	ATTACH("gfx1201,stage=busy,all-ones=gc");
	EXPECT_FAILURE(read_file(self, "queues"), -EIO, "GC 0 does not answer");
	ATTACH("gfx942,all-ones=gc");
	EXPECT_FAILURE(read_file(self, "queues"), -EIO, "GC 0 does not answer");
	EXPECT_FAILURE(read_file(self, "topology"), -EIO, "GC 0 does not answer");
}

TEST_F(card, leaving_the_bus_at_any_read_gives_enodev)
{
	static const char *const files[] = { "topology", "queues" };
	struct host_card *host = &self->bench.host;

	ATTACH("gfx1201,stage=busy");
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		READ(files[i]);
		for (unsigned int reads = host->reads - 1; reads; reads--) {
			self->bench.reads_left = reads;
			ASSERT_EQ(-ENODEV, read_file(self, files[i])) TH_LOG("after %u", reads);
			host->off_bus = false;
		}
		READ(files[i]);
	}
	poke(self, 0xa900, 0);
}

TEST_F(card, running_out_of_memory_at_any_point_gives_enomem)
{
	unsigned int nth = 0;
	int err;

	PLUG("gfx942");
	do {
		host_fail_allocation(++nth);
		err = attach(self) ?: read_file(self, "topology") ?: read_file(self, "queues");
	} while (err == -ENOMEM);
	host_fail_allocation(0);
	EXPECT_EQ(0, err);
	EXPECT_GT(nth, 7);
}

TEST_F(card, a_newer_chip_or_an_apu_is_described_from_its_table_alone)
{
	const struct ipd_block newer[] = { { HWID_GC, { 13, 0, 2 }, 1, IPD_BASES(0x1260) }, {} };
	const struct ipd_block apu[] = { { HWID_GC, { 11, 0, 1 }, 1, IPD_BASES(0x1260) }, {} };

	PLUG("gfx1100");
	rewrite_table(self, newer, 20, 40);
	ASSERT_EQ(0, attach(self));
	EXPECT_STREQ("gc13.0.2", self->bench.host.listing.chip.name);
	READ("topology");
	EXPECT_LINE("cu_slots: 800");
	EXPECT_EQ(0, self->bench.host.reads);

	rewrite_table(self, apu, 1, 12);
	ASSERT_EQ(0, attach(self));
	EXPECT_STREQ("gfx1103", self->bench.host.listing.chip.name);
	EXPECT_FALSE(has_file(self, "queues"));
}

TEST_F(card, a_table_that_cannot_be_right_steers_no_access)
{
	const struct ipd_block one_base[] = { { HWID_GC, { 9, 4, 3 }, 1, IPD_BASES(0x2000) }, {} };
	const struct ipd_block far[] = { { HWID_GC, { 9, 4, 3 }, 1, IPD_BASES(0x3fffffff) }, {} };
	const struct ipd_block no_nbif[] = { { HWID_GC, { 9, 4, 3 }, 1, IPD_BASES(0x100000) }, {} };

	PLUG("gfx942");
	rewrite_table(self, one_base, 17, 10);
	ASSERT_EQ(0, attach(self));
	EXPECT_FAILURE(read_file(self, "topology"), -EBADMSG, "17 engines");
	rewrite_table(self, one_base, 4, 17);
	ASSERT_EQ(0, attach(self));
	EXPECT_FAILURE(read_file(self, "topology"), -EBADMSG, "17 units");
	rewrite_table(self, one_base, 4, 10);
	ASSERT_EQ(0, attach(self));
	EXPECT_FAILURE(read_file(self, "topology"), -ENXIO, "GC 0 no base 1");
	rewrite_table(self, far, 4, 10);
	ASSERT_EQ(0, attach(self));
	EXPECT_FAILURE(read_file(self, "queues"), -ENXIO, "out of reach");
	rewrite_table(self, no_nbif, 4, 10);
	ASSERT_EQ(0, attach(self));
	EXPECT_FAILURE(read_file(self, "queues"), -ENXIO, "no working NBIF 0");
	EXPECT_EQ(0, counter(self, "bar_writes"));
}

/* The tests above lean on the simulator's silence, so these show that it can speak. */

TEST_F(card, the_simulator_guards_a_held_card)
{
	PLUG("gfx1100,held");
	poke(self, 0, 0x80000000);
	EXPECT_COMPLAINT("write to MM_INDEX of NBIF 0, which would disturb");
	peek(self, 1);
	EXPECT_COMPLAINT("read of MM_DATA of NBIF 0, which would disturb");
	peek(self, 0x1260 + 0x1fab);
	EXPECT_COMPLAINT("read of CP_HQD_ACTIVE of GC 0, which would disturb");
}

TEST_F(card, the_simulator_guards_what_is_absent_or_off)
{
	PLUG("gfx1100");
	peek(self, 0x1234);
	EXPECT_COMPLAINT("unknown register 0x1234");
	peek(self, 0xa000 + 0x4e82);
	EXPECT_COMPLAINT("BOOTLOAD_STATUS of GC 0, which has no power");
	peek(self, 0x1260 + 0x80);
	EXPECT_COMPLAINT("RB_CNTL of SDMA 0, which has no power");
	poke(self, 0xde3, 0);
	EXPECT_COMPLAINT("which cannot be written");
	PLUG("gfx942,harvest-xccs=2");
	peek(self, 0x42022);
	EXPECT_COMPLAINT("GRBM_GFX_CNTL of GC 1, which is harvested");
	PLUG("gfx1201,booting");
	peek(self, 0xde3);
	EXPECT_COMPLAINT("without waiting");
}

TEST_F(card, the_simulator_guards_selectors_and_indexes)
{
	PLUG("gfx1201,stage=ready");
	peek(self, 0x1260 + 0x100f);
	EXPECT_COMPLAINT("selects no working array");
	peek(self, 1);
	EXPECT_COMPLAINT("name no word of VRAM");
	poke(self, 0xe, 4 * 0xf);
	peek(self, 0xf);
	EXPECT_COMPLAINT("circular");
	poke(self, 0xa900, 1 << 2 | 2);
	peek(self, 0x1260 + 0x1fab);
	EXPECT_COMPLAINT("selects no compute queue");
	bench_close(&self->bench);
	EXPECT_COMPLAINT("was left with GRBM_GFX_CNTL 0x6");
}

TEST_HARNESS_MAIN
