// SPDX-License-Identifier: MIT
/* What the cards do for a driver that is right. Every test also fails on a complaint. */
#include "amd/xcc.h"
#include "sim-amd-boot/driver.h"

#include "kselftest_harness.h"

#define UNMAPPED (VIRTUAL + (uint64_t)MAPPED_PAGES * PAGE)

FIXTURE(card)
{
	struct driver driver;
};

FIXTURE_VARIANT(card)
{
	const char *model;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(card, gfx1100) { "gfx1100" };
FIXTURE_VARIANT_ADD(card, gfx1201) { "gfx1201" };
FIXTURE_VARIANT_ADD(card, gfx942) { "gfx942" };
FIXTURE_VARIANT_ADD(card, gfx950) { "gfx950" };
/* clang-format on */

#define D (&self->driver)

#define EXPECT_WELL()                                                             \
	do {                                                                      \
		ASSERT_STREQ("", D->rack.complaint);                              \
		ASSERT_STREQ("nothing", D->timed_out ? D->timed_out : "nothing"); \
	} while (0)

#define EXPECT_COMPLAINT(cause)                                   \
	do {                                                      \
		EXPECT_NE(NULL, strstr(D->rack.complaint, cause)) \
		TH_LOG("it said '%s'", D->rack.complaint);        \
		D->rack.complaint[0] = '\0';                      \
	} while (0)

#define PLUG(options)                                                           \
	do {                                                                    \
		char spec[128];                                                 \
                                                                                \
		rack_close(&D->rack);                                           \
		EXPECT_WELL();                                                  \
		snprintf(spec, sizeof(spec), "%s,%s", variant->model, options); \
		plug(D, spec);                                                  \
	} while (0)

#define BOOT(options)          \
	do {                   \
		PLUG(options); \
		boot(D);       \
		EXPECT_WELL(); \
	} while (0)

FIXTURE_SETUP(card)
{
}

FIXTURE_TEARDOWN(card)
{
	rack_close(&D->rack);
	EXPECT_WELL();
}

static void settle(struct driver *driver)
{
	for (unsigned int i = 0; i < 10; i++)
		tick(driver);
}

static void live(struct driver *driver)
{
	boot(driver);
	work(driver);
	shut_down(driver);
}

static struct name fault_status(const struct driver *driver)
{
	return GC_HUB(driver->level == GFX12 ? "VM_L2_PROTECTION_FAULT_STATUS_LO32" :
					       "VM_L2_PROTECTION_FAULT_STATUS");
}

TEST_F(card, boots_from_cold_and_is_left_fit_for_amdgpu)
{
	PLUG("handback");
	live(D);
	EXPECT_EQ(0, count_of(D, "mode1_resets"));
	EXPECT_LT(15, count_of(D, "firmware_loads"));
	EXPECT_STREQ("", command(D, "check-handback", NULL));
}

TEST_F(card, boots_after_amdgpu_and_after_a_killed_owner)
{
	PLUG("stage=busy");
	EXPECT_NE(NULL, strstr(command(D, "check-handback", NULL), "GC 0: a queue is active"));
	boot(D);
	pm4_wait(D, VIRTUAL + DATA, 77);
	settle(D);
	set_master(D, false);
	live(D);
	EXPECT_EQ(2, count_of(D, "mode1_resets"));
	EXPECT_EQ(2, count_of(D, "config_resets"));
}

TEST_F(card, boots_with_vram_elsewhere_and_parts_missing)
{
	PLUG("fb-offset=0x400000000,hive=3,old-pmfw,revision=0xce");
	EXPECT_LE(0x400000000, D->gpu->vram.physical_base);
	live(D);
	if (D->level == GFX9) {
		PLUG("harvest-xccs=0x41");
		live(D);
	}
}

TEST_F(card, configuration_space_is_away_during_a_reset)
{
	struct sim_card *card = &D->rack.card;
	uint32_t value = 0;

	PLUG("stage=ready");
	if (D->level == GFX9)
		smu_message(D, 3, 1);
	else
		set(D, SMU(75), 2);
	EXPECT_TRUE(card->model->config_read(card, 0, 2, &value));
	EXPECT_EQ(0xffff, value);
	D->rack.now_ns += 500000000;
	EXPECT_FALSE(card->model->config_read(card, 0, 2, &value));
	EXPECT_EQ(0, get(D, PSP(35)));
}

TEST_F(card, work_takes_time_and_stalls_without_mastering)
{
	BOOT("");
	pm4_write(D, VIRTUAL + DATA, 7);
	EXPECT_EQ(0, *in_ram(D, DATA));
	set_master(D, false);
	settle(D);
	EXPECT_EQ(0, *in_ram(D, DATA));
	set_master(D, true);
	settle(D);
	EXPECT_EQ(7, *in_ram(D, DATA));
}

TEST_F(card, a_tlb_keeps_an_entry_until_all_of_it_is_invalidated)
{
	const struct mistake partial[] = {
		{ "VM_INVALIDATE_ENG0_REQ", 0, false },

		{ "VM_INVALIDATE_ENG0_REQ", 0xc00000, false }, /* not the L1 */
	};
	uint32_t value = 0;

	BOOT("");
	pm4_write(D, VIRTUAL + DATA, ++value);
	settle(D);
	*page_entry(D, VIRTUAL + DATA) += PAGE;
	for (size_t i = 0; i < SIM_COUNT(partial); i++) {
		D->mistake = partial[i];
		invalidate_hubs(D);

		pm4_write(D, VIRTUAL + DATA, ++value);
		settle(D);
		EXPECT_COMPLAINT("used a stale entry");
		EXPECT_EQ(value, *in_ram(D, DATA));
	}
	D->mistake.point = NULL;
	invalidate_hubs(D);
	pm4_write(D, VIRTUAL + DATA, ++value);
	settle(D);
	EXPECT_EQ(value, *in_ram(D, DATA + PAGE));
}

TEST_F(card, a_new_page_needs_a_flush_and_an_invalidation)
{
	for (unsigned int invalidates = 0; invalidates < 2; invalidates++) {
		BOOT("");
		pm4_write(D, VIRTUAL + DATA, 1);
		settle(D);
		*page_entry(D, UNMAPPED) = *page_entry(D, VIRTUAL + DATA);
		D->mistake.point = "flush tables";
		if (invalidates)
			invalidate_hubs(D);
		pm4_write(D, UNMAPPED, 2);
		settle(D);
		EXPECT_COMPLAINT(invalidates ? "not flushed after a page table" :
					       "used a stale entry");
	}
}

TEST_F(card, a_fault_is_latched_and_raised)
{
	const uint32_t *entry;

	BOOT("");
	entry = in_ram(D, IH_RING);
	pm4_write(D, UNMAPPED + 8, 1);
	pm4_write(D, VIRTUAL + DATA, 2);
	settle(D);
	EXPECT_EQ(0, *in_ram(D, DATA));
	EXPECT_EQ(D->level == GFX9 ? 0x1b : 0x0a, entry[0]);
	EXPECT_EQ(UNMAPPED, (uint64_t)entry[4] << 12 | (uint64_t)(entry[5] & 0xf) << 44);
	EXPECT_EQ(0x20, entry[5] & 0xf0);
	EXPECT_EQ(32, *in_ram(D, IH_WPTR));
	EXPECT_EQ(1, count_of(D, "interrupts"));
	EXPECT_EQ((uint32_t)(UNMAPPED >> 12), get(D, GC_HUB("VM_L2_PROTECTION_FAULT_ADDR_LO32")));
	EXPECT_EQ(0x40950, get(D, fault_status(D)));
	EXPECT_EQ(0x40950, get(D, fault_status(D)));
	set(D, GC_HUB("VM_L2_PROTECTION_FAULT_CNTL"), 1);
	EXPECT_EQ(0, get(D, fault_status(D)));
}

TEST_F(card, a_fault_reaches_for_the_default_page)
{
	PLUG("");
	D->mistake.point = "VM_L2_PROTECTION_FAULT_DEFAULT_ADDR_LO32";
	boot(D);
	*page_entry(D, VIRTUAL + DATA) &= ~0x40ull;
	invalidate_hubs(D);
	sdma_fence(D, VIRTUAL + DATA, 1);
	settle(D);
	EXPECT_COMPLAINT("DMA at 0 is outside RAM");
	EXPECT_EQ(0, *in_ram(D, DATA));
	EXPECT_EQ(D->level == GFX9 ? 0x80000012 : 0x0a, *in_ram(D, IH_RING));
}

TEST_F(card, interrupts_wait_for_the_read_pointer)
{
	const uint32_t *entries;

	BOOT("");
	entries = in_ram(D, IH_RING);
	pm4_release(D, VIRTUAL + DATA, 5);
	settle(D);
	sdma_fence(D, VIRTUAL + DATA, 6);
	settle(D);
	EXPECT_EQ(0x04b514, entries[0]);
	EXPECT_EQ(5, entries[4]);
	EXPECT_EQ(D->level == GFX9 ? 0xe008 : 0x310a, entries[8]);
	EXPECT_EQ(1, count_of(D, "interrupts"));
	set(D, IH("IH_RB_RPTR"), 32);
	EXPECT_EQ(2, count_of(D, "interrupts"));
	set(D, IH("IH_RB_RPTR"), 64);
	EXPECT_EQ(2, count_of(D, "interrupts"));
	set(D, IH("IH_RB_RPTR"), 8);
	EXPECT_COMPLAINT("offset in bytes");
}

TEST_F(card, an_overflow_stays_until_it_is_cleared)
{
	BOOT("");
	command(D, "flood", "15");
	EXPECT_EQ(15 * 32, get(D, IH("IH_RB_WPTR")));
	command(D, "flood", "3");
	EXPECT_EQ(2 * 32 + 1, *in_ram(D, IH_WPTR));
	set(D, IH("IH_RB_WPTR"), 2 * 32);
	EXPECT_EQ(2 * 32 + 1, get(D, IH("IH_RB_WPTR")));
	set(D, IH("IH_RB_CNTL"), get(D, IH("IH_RB_CNTL")) | 1u << 31);
	EXPECT_EQ(2 * 32, get(D, IH("IH_RB_WPTR")));
}

TEST_F(card, a_stuck_queue_is_reset_and_never_drained)
{
	BOOT("");
	pm4_wait(D, VIRTUAL + DATA, 77);
	settle(D);
	dequeue(D, 0, 0, 1);
	ASSERT_STREQ("CP_HQD_ACTIVE", D->timed_out);
	D->timed_out = NULL;
	dequeue(D, 0, 0, 2);
}

TEST_F(card, a_dequeue_saves_the_pointers_and_the_queue_resumes_there)
{
	const uint32_t *saved;

	BOOT("");
	saved = (uint32_t *)in_vram(D, DESCRIPTORS) + MQD_HQD;
	pm4_write(D, VIRTUAL + DATA, 1);
	settle(D);
	dequeue(D, 0, 0, 1);
	EXPECT_EQ(0, saved[HQD_ACTIVE]);
	EXPECT_EQ(5, saved[HQD_RPTR]);
	EXPECT_EQ(5, saved[HQD_WPTR]);
	*in_ram(D, DATA) = 0;
	set(D, GC(0, "GRBM_GFX_CNTL"), 1 << 2);
	set(D, GC(0, "CP_HQD_DEQUEUE_REQUEST"), 0);
	set(D, GC(0, "CP_HQD_ACTIVE"), 1);
	set(D, GC(0, "GRBM_GFX_CNTL"), 0);
	pm4_write(D, VIRTUAL + DATA + 4, 2);
	settle(D);
	EXPECT_EQ(0, *in_ram(D, DATA));
	EXPECT_EQ(2, *in_ram(D, DATA + 4));
}

TEST_F(card, an_sdma_write_pointer_goes_back_only_when_told)
{
	uint32_t control;

	BOOT("");
	work(D);
	control = get(D, SDMA("RB_CNTL"));
	set(D, SDMA("RB_CNTL"), 0);
	set(D, SDMA("RB_RPTR"), 0);
	set(D, SDMA("RB_WPTR"), 0);
	set(D, SDMA("RB_CNTL"), control);
	EXPECT_COMPLAINT("old write pointer");
	set(D, SDMA("MINOR_PTR_UPDATE"), 1);
	set(D, SDMA("RB_WPTR"), 0);
	set(D, SDMA("RB_CNTL"), control);
	if (D->level != GFX9)
		EXPECT_COMPLAINT("taken back with no reset");
}

TEST_F(card, only_an_mi350_needs_its_link_awake)
{
	PLUG("");
	D->rack.link_control = 2;
	boot(D);
	if (!strcmp(variant->model, "gfx950"))
		EXPECT_COMPLAINT("ASPM");
}

TEST_F(card, the_power_limit_may_only_fall)
{
	uint32_t message = 0x32;

	BOOT("");
	if (D->level == GFX9)
		message = 0x18;
	smu_message(D, message, smu_message(D, message + 1, 0));
	EXPECT_WELL();
	smu_message(D, message, 301);
	D->timed_out = NULL;
	EXPECT_COMPLAINT("power limit was raised");
}

TEST_F(card, each_failure_stops_one_boot_and_not_the_next)
{
	static const char *const kinds[] = { "stop", "ones", "refuse" };
	uint64_t failures = 0;

	PLUG("stage=ready");
	for (size_t i = 0; i < SIM_COUNT(kinds); i++) {
		char steps[4096], *rest = steps, *step;

		snprintf(steps, sizeof(steps), "%s", command(D, "steps", kinds[i]));
		while (*(step = strsep(&rest, "\n"))) {
			EXPECT_STREQ("", command(D, kinds[i], step));
			live(D);
			ASSERT_NE(NULL, D->timed_out) TH_LOG("%s %s", kinds[i], step);
			ASSERT_EQ(++failures, count_of(D, "troubles"));
			EXPECT_EQ(!strcmp(kinds[i], "ones"), gpu_read(D->gpu, 0) == UINT32_MAX);
			D->timed_out = NULL;
			command(D, "recover", NULL);
			live(D);
			EXPECT_WELL();
		}
	}
	EXPECT_LE(28, failures);
}

TEST_F(card, shortcuts_are_counted_and_mistakes_still_fail)
{
	PLUG("shortcuts");
	D->mistake.point = "flush frame";
	live(D);
	EXPECT_WELL();
	EXPECT_LT(0, count_of(D, "shortcuts"));
	D->mistake = (struct mistake){ "RLC_G", 1, false };
	boot(D);
	EXPECT_COMPLAINT("as RLC_G differs");
}

TEST_HARNESS_MAIN
