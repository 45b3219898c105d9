// SPDX-License-Identifier: MIT
/* The VBIOS, the firmware files, and what the boot makes of them. */
#include <rig/rig.h>

#include "core/bytes.h"
#include "core/util.h"
#include "nv/formats/gsp_boot.h"
#include "nv/formats/page_table.h"
#include "samples.h"

#include <kselftest_harness.h>

#define EXPECT_REFUSED(text, call)                                        \
	do {                                                              \
		EXPECT_EQ(-ENOEXEC, call);                                \
		EXPECT_TRUE(strstr(rig_error_message(), text))            \
		TH_LOG("wanted '%s' in '%s'", text, rig_error_message()); \
	} while (0)

static struct sample sample;

static int read_fwsec(struct fwsec *fwsec)
{
	struct gsp_blob blob = blob_of(&sample);
	const struct vbios_rom rom = { read_blob, &blob };

	return vbios_read_fwsec(&rom, fwsec);
}

TEST(fwsec_is_found_behind_every_kind_of_header)
{
	for (unsigned int version = 0; version <= 3; version++) {
		struct fwsec fwsec;

		sample_vbios(&sample, version);
		ASSERT_EQ(0, read_fwsec(&fwsec))
		TH_LOG("%s", rig_error_message());
		EXPECT_EQ(9, fwsec.program.ucode_id);
		EXPECT_EQ(0x400, fwsec.program.engine_mask);
		EXPECT_EQ(256, fwsec.program.data.offset);
		EXPECT_EQ(0x40 + 44, fwsec.command_offset);
		fwsec_free(&fwsec);
	}
}

TEST(fwsec_has_signatures_for_some_versions_oldest_first)
{
	const uint8_t *signature;
	struct fwsec fwsec;

	sample_vbios(&sample, 0);
	ASSERT_EQ(0, read_fwsec(&fwsec));
	ASSERT_EQ(0, fwsec_signature(&fwsec, falcon_fuse_version(0x1), &signature));
	EXPECT_EQ(0xa0, *signature);
	ASSERT_EQ(0, fwsec_signature(&fwsec, falcon_fuse_version(0x7), &signature));
	EXPECT_EQ(0xa1, *signature);
	EXPECT_REFUSED("version 0", fwsec_signature(&fwsec, falcon_fuse_version(0), &signature));
	EXPECT_REFUSED("version 2", fwsec_signature(&fwsec, falcon_fuse_version(0x3), &signature));
	fwsec_free(&fwsec);
}

TEST(fwsec_is_told_where_frts_goes)
{
	const uint32_t arguments[] = { 1, 24, 0, 0, 0, 2, 1, 20, 0x2ffe00, 0x100, 2 };
	uint8_t *data = sample.data + ROM_DATA;
	struct fwsec fwsec;

	sample_vbios(&sample, 0);
	ASSERT_EQ(0, read_fwsec(&fwsec));
	fwsec_set_command(&fwsec, data, FWSEC_FRTS, 0x2ffe00000);
	EXPECT_EQ(0x15, load_le32(data + 0x40 + 44));
	EXPECT_EQ(0, memcmp(data + 0xa0, arguments, sizeof(arguments)));
	fwsec_free(&fwsec);
}

struct damage {
	size_t offset;
	uint8_t value;
	const char *message;
};

TEST(a_damaged_vbios_is_refused_by_cause)
{
	static const struct damage damages[] = {
		{ 0, 0, "no expansion ROM" },
		{ 0x220, 0, "image at 0x200 has no PCI data" },
		{ 0x248, 0, "is empty" },
		{ ROM_BIT + 11, 0, "no BIT table" },
		{ ROM_DESCRIPTOR + 1, 2, "no FWSEC of version 3" },
		{ ROM_DESCRIPTOR + 6, 1, "past the end of the ROM" },
		{ ROM_DESCRIPTOR + 9, 2, "place for its signature" },
		{ ROM_DESCRIPTOR + 13, 3, "interface is outside" },
		{ ROM_DESCRIPTOR + 38, 17, "ucode id is 17" },
		{ ROM_DATA + 0x1c, 3, "no place for a command" },
		{ ROM_DATA + 0x49, 3, "command's arguments" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(damages); i++) {
		struct fwsec fwsec;

		sample_vbios(&sample, 0);
		sample.data[damages[i].offset] = damages[i].value;
		EXPECT_REFUSED(damages[i].message, read_fwsec(&fwsec));
	}
}

TEST(a_booter_has_its_signatures_newest_first)
{
	struct falcon_program booter;
	const uint8_t *signature;

	sample_booter(&sample);
	ASSERT_EQ(0, gsp_booter_parse(blob_of(&sample), &booter));
	for (uint32_t version = 0; version < 3; version++) {
		ASSERT_EQ(0, gsp_booter_signature(&booter, version, &signature));
		EXPECT_EQ(0xa2 - version, *signature);
	}
	EXPECT_REFUSED("version 3, and it has 0 to 2",
		       gsp_booter_signature(&booter, 3, &signature));
}

TEST(a_damaged_booter_is_refused_by_cause)
{
	static const struct damage damages[] = {
		{ 0, 0, "starts with 0x1000" },
		{ 21, 5, "image lies past its end" },
		{ 0x3d, 1, "place for its signature" },
		{ 0x50, 2, "does not hold its 2 signatures" },
		{ BOOTER_LOAD_HEADER + 13, 3, "its data is" },
		{ BOOTER_LOAD_HEADER + 16, 2, "has 2 programs" },
		{ BOOTER_LOAD_HEADER + 20, 4, "its code is" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(damages); i++) {
		struct falcon_program booter;

		sample_booter(&sample);
		sample.data[damages[i].offset] = damages[i].value;
		EXPECT_REFUSED(damages[i].message, gsp_booter_parse(blob_of(&sample), &booter));
	}
}

TEST(the_image_needs_its_release_and_its_familys_signature)
{
	struct gsp_image image;

	sample_image(&sample, "570.144");
	ASSERT_EQ(0, gsp_image_parse(blob_of(&sample), "ga10x", &image));
	EXPECT_STREQ("ampere", (const char *)image.signature.data);
	EXPECT_REFUSED(".fwsignature_gb20x", gsp_image_parse(blob_of(&sample), "gb20x", &image));
	sample_image(&sample, "570.145");
	EXPECT_REFUSED("not release 570.144", gsp_image_parse(blob_of(&sample), "ga10x", &image));
}

TEST(the_fmc_is_checked_by_its_crcs)
{
	struct gsp_fmc fmc;

	sample_fmc(&sample);
	ASSERT_EQ(0, gsp_fmc_parse(blob_of(&sample), &fmc));
	sample.data[sample.bytes - 1] ^= 1;
	EXPECT_REFUSED("image fails its CRC", gsp_fmc_parse(blob_of(&sample), &fmc));
}

TEST(the_fsp_gets_the_chain_of_trust_and_may_refuse_it)
{
	uint32_t reply[] = { 0xc0000000, 0x1510de7e, 0, 0x14, 0 };
	uint8_t packet[FSP_REQUEST_BYTES], *payload = packet + 8;
	struct gsp_fmc fmc;

	sample_fmc(&sample);
	ASSERT_EQ(0, gsp_fmc_parse(blob_of(&sample), &fmc));
	fsp_request_write(packet, &fmc, 0x111000, 0x222000);
	EXPECT_EQ(0x1410de7ec0000000, load_le64(packet));
	EXPECT_EQ(860 << 16 | 2, load_le32(payload));
	EXPECT_EQ(0x111000, load_le64(payload + 4));
	EXPECT_EQ(0x1c00000, load_le64(payload + 24));
	EXPECT_TRUE(payload[36] == 'H' && payload[84] == 'K' && payload[468] == 'S');
	EXPECT_EQ(0x222000, load_le64(payload + 852));

	EXPECT_EQ(0, fsp_reply_check((uint8_t *)reply, sizeof(reply)));
	EXPECT_EQ(-EPROTO, fsp_reply_check((uint8_t *)reply, sizeof(reply) - 4));
	reply[4] = 0xa1;
	EXPECT_EQ(-EIO, fsp_reply_check((uint8_t *)reply, sizeof(reply)));
}

/* The sizes are those of the real files for GA10x. */
TEST(wpr2_is_laid_out_downward_from_the_vga_workspace)
{
	struct gsp_image image = { { NULL, 0x3c99000 }, { NULL, 0x1000 } };
	const struct gsp_bootloader bootloader = { .image = { NULL, 0x6000 } };
	const struct gsp_contents contents = { &image, &bootloader, GIB(12) };
	struct gsp_wpr_meta meta;

	ASSERT_EQ(0, gsp_wpr_lay_out(&contents, 0, &meta));
	EXPECT_EQ(0x2fff00000, meta.wpr_end);
	EXPECT_EQ(0x2ffe00000, meta.frts_offset);
	EXPECT_EQ(0x2ffdfa000, meta.bootloader_offset);
	EXPECT_EQ(0x2fc160000, meta.image_offset);
	EXPECT_EQ(0x2f4100000, meta.heap_offset);
	EXPECT_EQ(MIB(128), meta.heap_bytes);
	EXPECT_EQ(0x2f3f00000, meta.reserved_offset);

	ASSERT_EQ(0, gsp_wpr_lay_out(&contents, 0x2fffb0000, &meta));
	EXPECT_EQ(0x2fffa0000, meta.wpr_end);
	ASSERT_EQ(0, gsp_wpr_lay_out(&contents, 0x40000, &meta));
	EXPECT_EQ(0x2fffe0000, meta.vga_offset);
	image.image.bytes = MIB(130);
	EXPECT_EQ(-ERANGE, gsp_wpr_lay_out(&contents, 0, &meta));
}

static uint64_t scattered(void *context, uint64_t offset)
{
	(void)context;
	return GIB(64) - offset * 3;
}

TEST(the_page_lists_lead_to_every_page_of_the_image)
{
	static uint64_t lists[5][512];
	uint64_t bytes = MIB(4) + 1;

	ASSERT_EQ(sizeof(lists), gsp_page_lists_bytes(bytes));
	gsp_page_lists_write(lists, bytes, scattered, NULL);
	EXPECT_EQ(scattered(NULL, KIB(4)), lists[0][0]);
	for (uint64_t page = 0; page <= 1024; page++) {
		ASSERT_EQ(scattered(NULL, KIB(4) * (2 + page / 512)), lists[1][page / 512]);
		ASSERT_EQ(scattered(NULL, KIB(4) * (5 + page)), lists[2 + page / 512][page % 512]);
	}
	EXPECT_EQ(0, lists[4][1]);
}

TEST(entries_have_the_bits_of_dev_mmu)
{
	unsigned int guarded = NV_PAGE_PRIVILEGED | NV_PAGE_READ_ONLY;

	EXPECT_EQ(0x0600000012345601, nv_tables_v2.page(0x123456000, 0));
	EXPECT_EQ(0x060007ffffffff0d, nv_tables_v2.page(0x7ffffffff000, NV_PAGE_ON_BUS));
	EXPECT_EQ(0x0600000000000161, nv_tables_v2.page(0x1000, guarded));
	EXPECT_EQ(0x12345602, nv_tables_v2.table(0x123456000));
	EXPECT_EQ(0x123456681, nv_tables_v3.page(0x123456000, 0));
	EXPECT_EQ(0xffffffffff68d, nv_tables_v3.page(0xffffffffff000, NV_PAGE_ON_BUS));
	EXPECT_EQ(0x16b1, nv_tables_v3.page(0x1000, guarded));
	EXPECT_EQ(0x123456012, nv_tables_v3.table(0x123456000));
}

TEST_HARNESS_MAIN
