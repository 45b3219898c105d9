// SPDX-License-Identifier: MIT
/* Layouts are from amdgpu_ucode.h, and the cuts from amdgpu_ucode_init_single_fw(). */
#include <inttypes.h>

#include "amd/formats/ucode.h"
#include "core/bytes.h"
#include "core/error.h"
#include "core/util.h"

/* struct common_firmware_header */
#define COMMON_SIZE	    0
#define COMMON_MAJOR	    8
#define COMMON_MINOR	    10
#define COMMON_VERSION	    16
#define COMMON_UCODE_SIZE   20
#define COMMON_UCODE_OFFSET 24
#define COMMON_BYTES	    32

/* struct psp_firmware_header_v2_0 and _v2_1, and psp_fw_bin_desc */
#define PSP_COUNT	 32
#define PSP_AUX_INDEX	 36
#define PSP_DESC_VERSION 4
#define PSP_DESC_OFFSET	 8
#define PSP_DESC_SIZE	 12
#define PSP_DESC_BYTES	 16

/* struct smc_firmware_header_v2_1 and smc_soft_pptable_entry */
#define SMC_TABLE_COUNT	 36
#define SMC_TABLE_LIST	 40
#define SMC_ENTRY_OFFSET 4
#define SMC_ENTRY_SIZE	 8
#define SMC_ENTRY_BYTES	 12

/* struct gfx_firmware_header_v1_0, whose jump table counts dwords, and _v2_0 */
#define GFX_JT_OFFSET	36
#define GFX_JT_SIZE	40
#define GFX_CODE_SIZE	36
#define GFX_DATA_SIZE	44
#define GFX_DATA_OFFSET 48
#define GFX_ENTRY	52

/* struct imu_firmware_header_v1_0 */
#define IMU_IRAM_SIZE 32
#define IMU_DRAM_SIZE 40

static const struct {
	const char *name;
	enum ucode_file file;
} parts[UCODE_PART_COUNT] = {
	[UCODE_NONE] = { "nothing", UCODE_FILE_SOS },
	[UCODE_SOS] = { "secure OS", UCODE_FILE_SOS },
	[UCODE_SYS_DRV] = { "system driver", UCODE_FILE_SOS },
	[UCODE_KDB] = { "key database", UCODE_FILE_SOS },
	[UCODE_TOC] = { "table of contents", UCODE_FILE_SOS },
	[UCODE_SPL] = { "patch level table", UCODE_FILE_SOS },
	[UCODE_REG_LIST] = { "register list", UCODE_FILE_SOS },
	[UCODE_SOC_DRV] = { "SoC driver", UCODE_FILE_SOS },
	[UCODE_INTF_DRV] = { "interface driver", UCODE_FILE_SOS },
	[UCODE_DBG_DRV] = { "debug driver", UCODE_FILE_SOS },
	[UCODE_RAS_DRV] = { "RAS driver", UCODE_FILE_SOS },
	[UCODE_IPKEYMGR_DRV] = { "key manager", UCODE_FILE_SOS },
	[UCODE_SPDM_DRV] = { "SPDM driver", UCODE_FILE_SOS },
	[UCODE_SMU] = { "SMU firmware", UCODE_FILE_SMU },
	[UCODE_P2S_TABLE] = { "P2S table", UCODE_FILE_SMU },
	[UCODE_SDMA] = { "SDMA firmware", UCODE_FILE_SDMA },
	[UCODE_SDMA_TH0] = { "SDMA thread 0", UCODE_FILE_SDMA },
	[UCODE_SDMA_TH1] = { "SDMA thread 1", UCODE_FILE_SDMA },
	[UCODE_PFP] = { "RS64 PFP code", UCODE_FILE_PFP },
	[UCODE_PFP_STACK] = { "RS64 PFP stack", UCODE_FILE_PFP },
	[UCODE_ME] = { "RS64 ME code", UCODE_FILE_ME },
	[UCODE_ME_STACK] = { "RS64 ME stack", UCODE_FILE_ME },
	[UCODE_MEC] = { "RS64 MEC code", UCODE_FILE_MEC },
	[UCODE_MEC_STACK] = { "RS64 MEC stack", UCODE_FILE_MEC },
	[UCODE_MEC_F32] = { "MEC code", UCODE_FILE_MEC },
	[UCODE_MEC_JUMP_TABLE] = { "MEC jump table", UCODE_FILE_MEC },
	[UCODE_IMU_I] = { "IMU code", UCODE_FILE_IMU },
	[UCODE_IMU_D] = { "IMU data", UCODE_FILE_IMU },
	[UCODE_RLC_LIST_CNTL] = { "RLC control list", UCODE_FILE_RLC },
	[UCODE_RLC_LIST_GPM] = { "RLC GPM list", UCODE_FILE_RLC },
	[UCODE_RLC_LIST_SRM] = { "RLC SRM list", UCODE_FILE_RLC },
	[UCODE_RLC_IRAM] = { "RLC IRAM", UCODE_FILE_RLC },
	[UCODE_RLC_DRAM] = { "RLC DRAM", UCODE_FILE_RLC },
	[UCODE_RLC_P] = { "RLC P code", UCODE_FILE_RLC },
	[UCODE_RLC_V] = { "RLC V code", UCODE_FILE_RLC },
	[UCODE_RLC_G] = { "RLC G code", UCODE_FILE_RLC },
};

const char *ucode_part_name(enum ucode_part part)
{
	return parts[part].name;
}

enum ucode_file ucode_part_file(enum ucode_part part)
{
	return parts[part].file;
}

struct parser {
	struct ucode *ucode;
	enum ucode_file file;
	const uint8_t *data;
	size_t bytes;
	uint16_t minor;
};

/* The caller has checked that the field is in the file. */
static uint64_t field(const struct parser *parser, uint64_t at)
{
	return load_le32(parser->data + at);
}

static int cut_into(const struct parser *parser, struct ucode_image *images, enum ucode_part part,
		    uint64_t offset, uint64_t bytes)
{
	if (!bytes)
		return 0;
	if (!range_fits(offset, bytes, parser->bytes))
		return error_set(-ENOEXEC,
				 "its %s, of %" PRIu64 " bytes at %" PRIu64 ", runs past the end",
				 parts[part].name, bytes, offset);
	if (bytes > UCODE_IMAGE_BYTES_MAX)
		return error_set(-ENOEXEC, "its %s, of %" PRIu64 " bytes, is too large for the PSP",
				 parts[part].name, bytes);
	images[part] = (struct ucode_image){ parser->data + offset, bytes,
					     field(parser, COMMON_VERSION), 0 };
	return 0;
}

static int cut(const struct parser *parser, enum ucode_part part, uint64_t offset, uint64_t bytes)
{
	return cut_into(parser, parser->ucode->parts, part, offset, bytes);
}

/* A part whose offset and size are two fields of the header. */
static int cut_at(const struct parser *parser, enum ucode_part part, uint32_t offset_at,
		  uint32_t size_at)
{
	return cut(parser, part, field(parser, offset_at), field(parser, size_at));
}

static int cut_sos_part(const struct parser *parser, struct ucode_image *images, uint64_t desc)
{
	uint64_t type = field(parser, desc);
	int err;

	/* Like amdgpu, this passes over what a later bootloader may want. */
	if (type == UCODE_NONE || type > UCODE_SPDM_DRV)
		return 0;
	err = cut_into(parser, images, type,
		       field(parser, COMMON_UCODE_OFFSET) + field(parser, desc + PSP_DESC_OFFSET),
		       field(parser, desc + PSP_DESC_SIZE));
	images[type].version = field(parser, desc + PSP_DESC_VERSION);
	return err;
}

/* psp_init_sos_microcode() */
static int parse_sos(const struct parser *parser)
{
	uint64_t list = parser->minor ? PSP_AUX_INDEX + 4 : PSP_AUX_INDEX;
	uint64_t count = field(parser, PSP_COUNT);
	uint64_t auxiliary = parser->minor ? field(parser, PSP_AUX_INDEX) : count;
	int err = 0;

	if (!range_fits(list, count * PSP_DESC_BYTES, parser->bytes) || auxiliary > count)
		return error_set(-ENOEXEC, "its list of %" PRIu64 " parts is malformed", count);
	for (uint64_t i = 0; i < count && !err; i++)
		err = cut_sos_part(parser,
				   i < auxiliary ? parser->ucode->parts : parser->ucode->auxiliary,
				   list + i * PSP_DESC_BYTES);
	return err;
}

static int parse_smu(const struct parser *parser)
{
	return cut_at(parser, UCODE_SMU, COMMON_UCODE_OFFSET, COMMON_UCODE_SIZE);
}

/* smu_v13_0_6_init_microcode() */
static int parse_smu_with_tables(const struct parser *parser)
{
	uint64_t count = field(parser, SMC_TABLE_COUNT), entry = field(parser, SMC_TABLE_LIST);

	if (!parser->ucode->p2s_table_id)
		return parse_smu(parser);
	if (!range_fits(entry, count * SMC_ENTRY_BYTES, parser->bytes))
		return error_set(-ENOEXEC, "its list of %" PRIu64 " tables runs past the end",
				 count);
	for (; count; count--, entry += SMC_ENTRY_BYTES) {
		if (field(parser, entry) == parser->ucode->p2s_table_id)
			return cut(parser, UCODE_P2S_TABLE, field(parser, entry + SMC_ENTRY_OFFSET),
				   field(parser, entry + SMC_ENTRY_SIZE));
	}
	return 0;
}

static int parse_sdma_v1(const struct parser *parser)
{
	return cut_at(parser, UCODE_SDMA, COMMON_UCODE_OFFSET, COMMON_UCODE_SIZE);
}

static int parse_sdma_v2(const struct parser *parser)
{
	enum {
		CTX_SIZE = 36,
		CTL_OFFSET = 48,
		CTL_SIZE = 52
	};

	return cut_at(parser, UCODE_SDMA_TH0, COMMON_UCODE_OFFSET, CTX_SIZE) ?:
		       cut_at(parser, UCODE_SDMA_TH1, CTL_OFFSET, CTL_SIZE);
}

static int parse_sdma_v3(const struct parser *parser)
{
	enum {
		UCODE_SIZE = 40
	};

	return cut_at(parser, UCODE_SDMA_TH0, COMMON_UCODE_OFFSET, UCODE_SIZE);
}

static int parse_f32(const struct parser *parser)
{
	uint64_t start = field(parser, COMMON_UCODE_OFFSET), all = field(parser, COMMON_UCODE_SIZE);
	uint64_t table = 4 * field(parser, GFX_JT_SIZE);

	if (table > all)
		return error_set(-ENOEXEC, "its jump table is larger than its code");
	return cut(parser, UCODE_MEC_F32, start, all - table) ?:
		       cut(parser, UCODE_MEC_JUMP_TABLE, start + 4 * field(parser, GFX_JT_OFFSET),
			   table);
}

static int parse_rs64(const struct parser *parser)
{
	static const struct {
		enum ucode_part code, stack;
	} of[] = {
		[UCODE_FILE_PFP] = { UCODE_PFP, UCODE_PFP_STACK },
		[UCODE_FILE_ME] = { UCODE_ME, UCODE_ME_STACK },
		[UCODE_FILE_MEC] = { UCODE_MEC, UCODE_MEC_STACK },
	};
	int err = cut_at(parser, of[parser->file].code, COMMON_UCODE_OFFSET, GFX_CODE_SIZE);

	parser->ucode->parts[of[parser->file].code].entry = load_le64(parser->data + GFX_ENTRY);
	return err ?: cut_at(parser, of[parser->file].stack, GFX_DATA_OFFSET, GFX_DATA_SIZE);
}

static int parse_imu(const struct parser *parser)
{
	uint64_t start = field(parser, COMMON_UCODE_OFFSET), code = field(parser, IMU_IRAM_SIZE);

	return cut(parser, UCODE_IMU_I, start, code) ?:
		       cut(parser, UCODE_IMU_D, start + code, field(parser, IMU_DRAM_SIZE));
}

static int parse_rlc(const struct parser *parser)
{
	/* Each minor version adds to the header. A size is followed by its offset. */
	static const struct {
		uint16_t minor;
		enum ucode_part part;
		uint32_t size_at;
	} fields[] = {
		{ 0, UCODE_RLC_G, COMMON_UCODE_SIZE },
		{ 1, UCODE_RLC_LIST_CNTL, 116 },
		{ 1, UCODE_RLC_LIST_GPM, 132 },
		{ 1, UCODE_RLC_LIST_SRM, 148 },
		{ 2, UCODE_RLC_IRAM, 156 },
		{ 2, UCODE_RLC_DRAM, 164 },
		{ 3, UCODE_RLC_P, 180 },
		{ 3, UCODE_RLC_V, 196 },
	};
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(fields) && fields[i].minor <= parser->minor && !err; i++)
		err = cut_at(parser, fields[i].part, fields[i].size_at + 4, fields[i].size_at);
	return err;
}

static const struct layout {
	enum ucode_file file;
	uint16_t major, minor;
	uint32_t header_bytes;
	int (*parse)(const struct parser *parser);
} layouts[] = {
	{ UCODE_FILE_SOS, 2, 0, 36, parse_sos },
	{ UCODE_FILE_SOS, 2, 1, 40, parse_sos },
	{ UCODE_FILE_SMU, 1, 0, 36, parse_smu },
	{ UCODE_FILE_SMU, 2, 0, 44, parse_smu },
	{ UCODE_FILE_SMU, 2, 1, 44, parse_smu_with_tables },
	{ UCODE_FILE_SDMA, 1, 0, 48, parse_sdma_v1 },
	{ UCODE_FILE_SDMA, 1, 1, 52, parse_sdma_v1 },
	{ UCODE_FILE_SDMA, 2, 0, 64, parse_sdma_v2 },
	{ UCODE_FILE_SDMA, 3, 0, 44, parse_sdma_v3 },
	{ UCODE_FILE_PFP, 2, 0, 60, parse_rs64 },
	{ UCODE_FILE_ME, 2, 0, 60, parse_rs64 },
	{ UCODE_FILE_MEC, 1, 0, 44, parse_f32 },
	{ UCODE_FILE_MEC, 2, 0, 60, parse_rs64 },
	{ UCODE_FILE_IMU, 1, 0, 48, parse_imu },
	{ UCODE_FILE_RLC, 2, 0, 104, parse_rlc },
	{ UCODE_FILE_RLC, 2, 1, 156, parse_rlc },
	{ UCODE_FILE_RLC, 2, 2, 172, parse_rlc },
	{ UCODE_FILE_RLC, 2, 3, 204, parse_rlc },
};

/* The header's CRC is not checked: AMD's own SMU and RLC files do not match theirs. */
int ucode_parse(struct ucode *ucode, enum ucode_file file, const void *data, size_t bytes)
{
	struct parser parser = { ucode, file, data, bytes, 0 };
	uint16_t major;

	if (bytes < COMMON_BYTES)
		return error_set(-ENOEXEC, "%zu bytes are too few for a header", bytes);
	if (field(&parser, COMMON_SIZE) != bytes)
		return error_set(-ENOEXEC, "it has %zu bytes, and its header says %" PRIu64, bytes,
				 field(&parser, COMMON_SIZE));
	major = load_le16(parser.data + COMMON_MAJOR);
	parser.minor = load_le16(parser.data + COMMON_MINOR);
	for (const struct layout *layout = layouts; layout < layouts + ARRAY_SIZE(layouts);
	     layout++) {
		if (layout->file != file || layout->major != major || layout->minor != parser.minor)
			continue;
		if (bytes < layout->header_bytes)
			return error_set(-ENOEXEC, "%zu bytes are too few for its header", bytes);
		return layout->parse(&parser);
	}
	return error_set(-ENOEXEC, "its header has the unknown version %u.%u", major, parser.minor);
}
