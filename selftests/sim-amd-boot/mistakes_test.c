// SPDX-License-Identifier: MIT
/*
 * A driver that is right but for one thing, from its boot to its close, draws the right complaint.
 */
#include "sim-amd-boot/driver.h"

#include "kselftest_harness.h"

#define G9	"gfx942"
#define G11	"gfx1100"
#define G12	"gfx1201"
#define RADEONS G11 " " G12
#define ALL	G9 " " RADEONS

#define OMIT(point)	  ((struct mistake){ point, 0, false })
#define FLIP(point, bits) ((struct mistake){ point, bits, false })
#define HURRY(reg)	  ((struct mistake){ reg, 0, true })

static void expect_complaint(struct __test_metadata *_metadata, const char *cards,
			     struct mistake mistake, const char *complaint)
{
	static struct driver driver;
	char list[128], spec[160], *rest = list;

	snprintf(list, sizeof(list), "%s", cards);
	while (rest) {
		snprintf(spec, sizeof(spec), "%s,handback", strsep(&rest, " "));
		plug(&driver, spec);
		driver.mistake = mistake;
		boot(&driver);
		work(&driver);
		shut_down(&driver);
		rack_close(&driver.rack);
		EXPECT_TRUE(driver.erred);
		EXPECT_NE(NULL, strstr(driver.rack.complaint, complaint))
		TH_LOG("%s said '%s'; the driver timed out on %s", spec, driver.rack.complaint,
		       driver.timed_out ? driver.timed_out : "nothing");
	}
}

#define REJECTS(name, cards, wrong, complaint)                        \
	TEST(name)                                                    \
	{                                                             \
		expect_complaint(_metadata, cards, wrong, complaint); \
	}

/* clang-format off */
REJECTS(mastering_with_live_leftovers, G11 ",stage=busy", OMIT("reset"), "earlier driver's queues")
REJECTS(firmware_over_leftovers, G12 ",stage=ready", OMIT("reset"), "only a reset stops")
REJECTS(a_reset_while_mastering, G9 ",stage=ready " G11 ",stage=ready", OMIT("stop mastering"),
	"with bus mastering on")
REJECTS(a_reset_without_a_restore, G9 ",stage=busy " G12 ",stage=psp", OMIT("restore"),
	"before configuration space was restored")
REJECTS(a_reset_without_a_wait, G11 ",stage=ready", OMIT("wake"), "without waiting for the card")

REJECTS(a_missing_key_database, ALL, OMIT("the key database"), "before the key database")
REJECTS(a_missing_psp_driver, G9 " " G12, OMIT("SOC_DRV"), "given INTF_DRV before SOC_DRV")
REJECTS(a_missing_key_manager, G12, OMIT("IPKEYMGR_DRV"), "was not given IPKEYMGR_DRV")
REJECTS(the_spl_table_on_psp_13, G11, OMIT("key database again"), "as the key database differs")
REJECTS(a_wrong_last_byte_of_the_os, ALL, FLIP("the secure OS", 1), "as the secure OS differs")
REJECTS(the_other_system, G9 " " G9 ",old-pmfw", FLIP("system", 1), "differs")
REJECTS(a_vram_offset_as_an_address, G11, FLIP("MP0_SMN_C2PMSG_36", 0x80000), "cannot reach")
REJECTS(an_unknown_bootloader_command, G11, FLIP("MP0_SMN_C2PMSG_35", 1), "is unknown")
REJECTS(hurrying_the_bootloader, ALL, HURRY("MP0_SMN_C2PMSG_35"), "without waiting")

REJECTS(unflushed_firmware, ALL, OMIT("flush firmware"), "HDP was not flushed")
REJECTS(an_unflushed_frame, ALL, OMIT("flush frame"), "not flushed after a PSP frame")
REJECTS(a_flush_without_a_read, ALL, OMIT("read back"), "no register was read back")
REJECTS(a_flush_register_over_another, G11, FLIP("REMAP_HDP_MEM_FLUSH_CNTL", 0x1a000), "no hole")

REJECTS(hurrying_the_ring, G11, HURRY("MP0_SMN_C2PMSG_64"), "has no ring")
REJECTS(an_unaligned_ring, G11, FLIP("MP0_SMN_C2PMSG_69", 0x40), "aligned frames")
REJECTS(a_pointer_that_does_not_wrap, ALL, OMIT("wrap"), "write pointer 0x80")
REJECTS(a_missing_table_of_contents, RADEONS, OMIT("the table of contents"), "before the table")
REJECTS(a_tmr_before_the_smu, G11, OMIT("SMU"), "its TMR before")
REJECTS(firmware_before_the_smu, G12, OMIT("SMU"), "before the SMU's firmware")
REJECTS(firmware_before_the_tmr, G9 " " G11, OMIT("TMR"), "before the TMR")
REJECTS(a_small_tmr, G11, FLIP("TMR size", 0x100000), "small, unaligned")
REJECTS(a_tmr_with_two_places, G11, FLIP("TMR physical address", 0x8000000000), "not its own")
REJECTS(a_wrong_image_size, ALL, FLIP("image size", 4), "of which its file has")
REJECTS(an_unknown_image_type, G9, FLIP("image type", 0x100), "has no use for")
REJECTS(a_wrong_last_byte_of_an_image, ALL, FLIP("RLC_G", 0x80), "as RLC_G differs")
REJECTS(firmware_after_the_rlc, RADEONS, FLIP("last image", FW_RLC_G ^ FW_RS64_MEC), "after RLC_G")
REJECTS(an_autoload_without_the_imu, RADEONS, OMIT("IMU_D"), "autoload without IMU_D")
REJECTS(hurrying_the_autoload, RADEONS, HURRY("RLC_RLCS_BOOTLOAD_STATUS"), "has no power")
REJECTS(work_without_a_jump_table, G9, OMIT("CP_MEC_ME1"), "not loaded all the firmware")

REJECTS(an_uncleared_response, ALL, OMIT("MP1_SMN_C2PMSG_90"), "response was cleared")
REJECTS(hurrying_the_smu, G11, HURRY("MP1_SMN_C2PMSG_90"), "without waiting for its response")
REJECTS(an_unknown_message, G12, FLIP("MP1_SMN_C2PMSG_66", 0x100), "is unknown")
REJECTS(features_without_a_table, ALL, OMIT("SMU table"), "before it had the driver's table")
REJECTS(clocks_without_features, G9, OMIT("features"), "before its features")

REJECTS(a_skipped_semaphore, RADEONS, HURRY("VM_INVALIDATE_ENG0_SEM"), "without its semaphore")
REJECTS(hurrying_an_invalidation, G11, HURRY("VM_INVALIDATE_ENG0_ACK"), "was acknowledged")
REJECTS(a_graphics_hub_left_off, ALL, OMIT("graphics hubs"), "is not enabled")
REJECTS(one_die_left_off, G9, OMIT("fourth hub"), "graphics hub 3, whose")
REJECTS(a_root_that_is_not_valid, G12, FLIP("VM_CONTEXT0_PAGE_TABLE_BASE_ADDR_LO32", 1),
	"is not VALID")
REJECTS(a_controller_address_in_a_table, RADEONS, FLIP("directory", 0x8000000000), "names no VRAM")
REJECTS(an_unsnooped_host_page, ALL, FLIP("page", 4), "SYSTEM and not SNOOPED")
REJECTS(gfx11_memory_types_elsewhere, G9 " " G12, FLIP("page", 3ull << 48), "this chip's pages lack")
REJECTS(gfx9_memory_types_on_gfx11, G11, FLIP("page", 3ull << 57), "this chip's pages lack")
REJECTS(a_gfx12_page_without_its_bit, G12, FLIP("page", 1ull << 63), "neither a page nor")
REJECTS(a_false_fragment, ALL, FLIP("page", 4 << 7), "claims a fragment")
REJECTS(a_page_of_the_tmr, G11, FLIP("huge page", HUGE_PAGE ^ TMR), "names the PSP's TMR")
REJECTS(a_page_of_the_firmware, G12, FLIP("huge page", SIM_MIB(16256)), "the firmware's part")
REJECTS(the_other_chips_ring_space, ALL, FLIP("IH_RB_CNTL", 3 << 28), "address space")

REJECTS(a_closed_aperture, ALL, OMIT("RCC_DOORBELL_APER_EN"), "aperture is closed")
REJECTS(closed_ports, RADEONS, OMIT("S2A_DOORBELL_ENTRY_0_CTRL"), "way to the CP is not open")
REJECTS(unfenced_dies, G9, OMIT("XCC_DOORBELL_FENCE"), "way to the CP is not open")
REJECTS(a_doorbell_outside_the_nbif_range, ALL, OMIT("SDMA range"), "no range of the NBIF")
REJECTS(a_doorbell_outside_the_mec_range, ALL, OMIT("CP_MEC_DOORBELL_RANGE_UPPER"), "is outside")
REJECTS(an_index_as_a_doorbell_offset, G11, FLIP("CP_HQD_PQ_DOORBELL_CONTROL", (6 ^ 3) << 2),
	"no active compute queue")
REJECTS(half_a_doorbell, G11, FLIP("doorbell size", 8 ^ 4), "64 bits")

REJECTS(an_unselected_slot, G9, OMIT("GRBM_GFX_CNTL"), "selects no compute queue")
REJECTS(a_halted_mec, G9, OMIT("CP_MEC_CNTL"), "is halted")
REJECTS(an_inactive_pipe, RADEONS, FLIP("CP_MEC_RS64_CNTL", 1 << 26), "inactive")
REJECTS(a_wrong_start_address, RADEONS, OMIT("CP_MEC_RS64_PRGRM_CNTR_START_HI"), "start address")
REJECTS(a_start_address_without_a_reset, G11, OMIT("pipe reset"), "start address")
REJECTS(unset_shader_memory, ALL, OMIT("SH_MEM_CONFIG"), "SH_MEM_CONFIG is not set")
REJECTS(a_standing_dequeue_request, G12, FLIP("CP_HQD_DEQUEUE_REQUEST", 1), "request stands")
REJECTS(a_descriptor_elsewhere, G11, FLIP("CP_MQD_BASE_ADDR", 0x8000), "does not describe")
REJECTS(aql_counted_in_dwords, G9, OMIT("slots"), "SLOT_BASED_WPTR")
REJECTS(aql_on_part_of_a_partition, G9, OMIT("sixth XCC"), "not one whole partition")
REJECTS(aql_without_a_partition, G9, OMIT("partition"), "not one whole partition")
REJECTS(a_halted_sdma_6, G11, OMIT("F32_CNTL"), "it is halted")
REJECTS(a_halted_sdma_7, G12, OMIT("MCU_CNTL"), "it is halted")
REJECTS(sdma_without_translation, G9, FLIP("CNTL", 2), "UTC_L1_ENABLE")

REJECTS(leaving_a_compute_queue, ALL, OMIT("dequeue"), "a queue is active")
REJECTS(leaving_an_sdma_queue, ALL, OMIT("stop SDMA"), "a queue is enabled")
REJECTS(leaving_the_interrupt_ring, G11, OMIT("stop interrupts"), "outside VRAM is still enabled")
REJECTS(leaving_the_semaphore, G12, OMIT("VM_INVALIDATE_ENG0_SEM"), "semaphore is held")
REJECTS(leaving_clocks_high, ALL, OMIT("lower clocks"), "above its lowest level")
REJECTS(leaving_an_instincts_ring, G9, OMIT("destroy ring"), "ring was not destroyed")
REJECTS(leaving_an_instincts_tmr, G9, OMIT("destroy TMR"), "TMR was not destroyed")
/* clang-format on */

TEST_HARNESS_MAIN
