// SPDX-License-Identifier: MIT
/* The formats of the boot, against values worked out from amdgpu's headers and real files. */
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <rig/rig.h>

#include "amd/formats/ih.h"
#include "amd/formats/mqd.h"
#include "amd/formats/pte.h"
#include "amd/formats/ucode.h"
#include "kselftest_harness.h"

#define EXPECT_SAYS(part, text)                            \
	EXPECT_TRUE(strstr(text, part))                    \
	{                                                  \
		TH_LOG("\"%s\" lacks \"%s\"", text, part); \
	}

/* struct gfx_firmware_header_v2_0, then 16 bytes of code and 8 of data. */
FIXTURE(mec_file)
{
	uint32_t words[22];
	struct ucode ucode;
};

FIXTURE_SETUP(mec_file)
{
	const uint32_t words[] = { 88, 60, 2, 11, 0x77, 24, 64, 0, 29, 16, 64, 8, 80, 0x3000, 7 };

	memcpy(self->words, words, sizeof(words));
}

FIXTURE_TEARDOWN(mec_file)
{
	(void)self;
	(void)_metadata;
}

#define PARSE(bytes) ucode_parse(&self->ucode, UCODE_FILE_MEC, self->words, bytes)

TEST_F(mec_file, gives_its_code_stack_and_entry)
{
	const struct ucode_image *parts = self->ucode.parts;

	ASSERT_EQ(0, PARSE(88));
	EXPECT_EQ((uint8_t *)self->words + 64, parts[UCODE_MEC].data);
	EXPECT_EQ(16, parts[UCODE_MEC].bytes);
	EXPECT_EQ(0x700003000, parts[UCODE_MEC].entry);
	EXPECT_EQ((uint8_t *)self->words + 80, parts[UCODE_MEC_STACK].data);
	EXPECT_EQ(8, parts[UCODE_MEC_STACK].bytes);
}

TEST_F(mec_file, is_refused_if_cut_short)
{
	EXPECT_EQ(-ENOEXEC, PARSE(84));
	EXPECT_SAYS("it has 84 bytes, and its header says 88", rig_error_message());
}

TEST_F(mec_file, is_refused_if_a_part_runs_past_its_end)
{
	self->words[11] = 9;
	EXPECT_EQ(-ENOEXEC, PARSE(88));
	EXPECT_SAYS("RS64 MEC stack, of 9 bytes at 80", rig_error_message());
}

TEST_F(mec_file, is_refused_at_an_unknown_version)
{
	self->words[2] = 3;
	EXPECT_EQ(-ENOEXEC, PARSE(88));
	EXPECT_SAYS("unknown version 3.0", rig_error_message());
}

/* The mapping lasts as long as the test's process. */
static int parse_path(struct ucode *ucode, enum ucode_file file, const char *path)
{
	int fd = open(path, O_RDONLY);
	struct stat status;
	void *data;

	if (fd < 0 || fstat(fd, &status))
		return -errno;
	data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	return data == MAP_FAILED ? -ENOMEM : ucode_parse(ucode, file, data, status.st_size);
}

static bool enter_firmware_folder(void)
{
	const char *folder = getenv("RIG_FIRMWARE_PATH");

	return folder && !chdir(folder) && !chdir("amdgpu") && !access("gc_9_5_0_mec.bin", R_OK);
}

TEST(the_distributions_files_all_parse)
{
	static const struct {
		const char *pattern;
		enum ucode_file file;
		enum ucode_part part;
	} kinds[] = {
		{ "psp_{13_0_{0,6,7,10,12,14},14_0_[23]}_sos*.bin", UCODE_FILE_SOS, UCODE_SOS },
		{ "smu_{13_0_{0,7,10},14_0_[23]}{,_kicker}.bin", UCODE_FILE_SMU, UCODE_SMU },
		{ "sdma_4_4_[245].bin", UCODE_FILE_SDMA, UCODE_SDMA },
		{ "sdma_{6_0_[023],7_0_[01]}.bin", UCODE_FILE_SDMA, UCODE_SDMA_TH0 },
		{ "gc_{11_0_[023],12_0_[01]}_pfp.bin", UCODE_FILE_PFP, UCODE_PFP_STACK },
		{ "gc_{11_0_[023],12_0_[01]}_me.bin", UCODE_FILE_ME, UCODE_ME_STACK },
		{ "gc_{11_0_[023],12_0_[01]}_mec.bin", UCODE_FILE_MEC, UCODE_MEC_STACK },
		{ "gc_9_{4_[34],5_0}_mec.bin", UCODE_FILE_MEC, UCODE_MEC_JUMP_TABLE },
		{ "gc_{11_0_[023],12_0_[01]}_imu*.bin", UCODE_FILE_IMU, UCODE_IMU_D },
		{ "gc_{11_0_[023],12_0_[01]}_rlc*.bin", UCODE_FILE_RLC, UCODE_RLC_DRAM },
		{ "gc_9_{4_[34],5_0}_rlc.bin", UCODE_FILE_RLC, UCODE_RLC_G },
	};

	if (!enter_firmware_folder())
		SKIP(return, "the distribution's firmware is not at hand");
	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		glob_t found;

		ASSERT_EQ(0, glob(kinds[kind].pattern, GLOB_BRACE, NULL, &found));
		for (size_t i = 0; i < found.gl_pathc; i++) {
			struct ucode ucode = { 0 };

			EXPECT_EQ(0, parse_path(&ucode, kinds[kind].file, found.gl_pathv[i]))
			{
				TH_LOG("%s: %s", found.gl_pathv[i], rig_error_message());
			}
			EXPECT_NE(0, ucode.parts[kinds[kind].part].bytes);
		}
		globfree(&found);
	}
}

TEST(the_mi300x_has_two_secure_systems_and_a_table_of_its_own)
{
	struct ucode ucode = { .p2s_table_id = 0x50325358 };

	if (!enter_firmware_folder())
		SKIP(return, "the distribution's firmware is not at hand");
	ASSERT_EQ(0, parse_path(&ucode, UCODE_FILE_SOS, "psp_13_0_6_sos.bin"));
	ASSERT_NE(0, ucode.auxiliary[UCODE_SOS].bytes);
	EXPECT_LT(ucode.auxiliary[UCODE_SOS].version, ucode.parts[UCODE_SOS].version);
	ASSERT_EQ(0, parse_path(&ucode, UCODE_FILE_SMU, "smu_13_0_6.bin"));
	EXPECT_NE(0, ucode.parts[UCODE_P2S_TABLE].bytes);
	EXPECT_EQ(0, ucode.parts[UCODE_SMU].bytes);
}

TEST(a_host_page_is_snooped_and_uncached)
{
	EXPECT_EQ(0x0600000123456077, pte_encode_page(&pte_gfx9, PTE_PTB, 0x123456000, true, 12));
	EXPECT_EQ(0x0003000123456077, pte_encode_page(&pte_gfx11, PTE_PTB, 0x123456000, true, 12));
	EXPECT_EQ(0x80c0000123456077, pte_encode_page(&pte_gfx12, PTE_PTB, 0x123456000, true, 12));
}

TEST(each_generation_marks_a_huge_page_its_own_way)
{
	EXPECT_EQ(0x02000000002004f5, pte_encode_page(&pte_gfx9, PTE_PDB0, 0x200000, false, 21));
	EXPECT_EQ(0x00400000002004f1, pte_encode_page(&pte_gfx11, PTE_PDB0, 0x200000, false, 21));
	EXPECT_EQ(0x80000000002004f1, pte_encode_page(&pte_gfx12, PTE_PDB0, 0x200000, false, 21));
}

TEST(gfx9_tables_translate_further)
{
	EXPECT_EQ(0x0000000000005001, pte_encode_table(&pte_gfx9, PTE_PDB2, 0x5000));
	EXPECT_EQ(0x4800000000005001, pte_encode_table(&pte_gfx9, PTE_PDB1, 0x5000));
	EXPECT_EQ(0x0100000000005001, pte_encode_table(&pte_gfx9, PTE_PDB0, 0x5000));
	EXPECT_EQ(0x0000000000005001, pte_encode_table(&pte_gfx11, PTE_PDB0, 0x5000));
}

TEST(only_the_first_die_reports_an_aql_queues_read_pointer)
{
	const struct mqd_queue queue = { .descriptor = 0x8000180000,
					 .ring_bytes = 0x10000,
					 .eop_bytes = 0x1000,
					 .doorbell = 0x11,
					 .dies = 8,
					 .first_die = 7,
					 .is_aql = true };
	uint32_t words[MQD_WORDS];

	mqd_encode(&mqd_gfx9, &queue, 0, words);
	EXPECT_EQ(0x1401450d, words[MQD_PQ_CONTROL]);
	mqd_encode(&mqd_gfx9, &queue, 3, words);
	EXPECT_EQ(0x1c01450d, words[MQD_PQ_CONTROL]);
	EXPECT_EQ(0x183000, words[MQD_BASE_ADDR]);
	EXPECT_EQ(0x8a, words[MQD_PQ_DOORBELL_CONTROL]);
	EXPECT_EQ(9, words[MQD_EOP_CONTROL]);
	EXPECT_EQ(2, words[39]);
}

TEST(a_fault_gives_its_address_and_access)
{
	const uint32_t gfx11[IH_ENTRY_WORDS] = { 0x0a, [4] = 0xf1234567, 0x27 };
	const uint32_t gfx9[IH_ENTRY_WORDS] = { 0x12, [4] = 0x1, 0x40 };
	char text[IH_TEXT_MAX];

	EXPECT_EQ(IH_GFX_HUB_FAULT, ih_decode(&ih_gfx11, gfx11, text));
	EXPECT_STREQ("page fault writing address 0x7f1234567000", text);
	EXPECT_EQ(IH_MEMORY_HUB_FAULT, ih_decode(&ih_gfx9, gfx9, text));
	EXPECT_STREQ("page fault reading address 0x1000", text);
	EXPECT_EQ(IH_HARMLESS, ih_decode(&ih_gfx9, gfx11, text));
}

TEST(a_waves_error_is_told_from_its_message)
{
	const uint32_t gfx11[IH_ENTRY_WORDS] = { 0xef0a, [4] = 1 << 21, 2 << 6 };
	const uint32_t gfx9[IH_ENTRY_WORDS] = { 0xef0c, [4] = 2 << 26, 2 << 4 };
	const uint32_t message[IH_ENTRY_WORDS] = { 0xef0a, [4] = 1 << 21, 1 << 6 };
	const uint32_t end_of_pipe[IH_ENTRY_WORDS] = { 0xb514 };
	char text[IH_TEXT_MAX];

	EXPECT_EQ(IH_ERROR, ih_decode(&ih_gfx11, gfx11, text));
	EXPECT_SAYS("illegal instruction", text);
	EXPECT_EQ(IH_ERROR, ih_decode(&ih_gfx9, gfx9, text));
	EXPECT_SAYS("memory violation", text);
	EXPECT_EQ(IH_HARMLESS, ih_decode(&ih_gfx11, message, text));
	EXPECT_EQ(IH_HARMLESS, ih_decode(&ih_gfx11, end_of_pipe, text));
}

TEST_HARNESS_MAIN
