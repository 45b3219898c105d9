// SPDX-License-Identifier: MIT
/*
 * The headers are those of amdgpu_ucode.h, and the images are cut as by
 * amdgpu_ucode_init_single_fw(). A header's fields are named here by their index in dwords.
 */
#include "amd/ucode.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define FILE_MAX SIM_MIB(4)

enum file {
	FILE_SOS,
	FILE_SMU,
	FILE_SDMA,
	FILE_PFP,
	FILE_ME,
	FILE_MEC,
	FILE_IMU,
	FILE_RLC,
	FILE_MES,
	FILE_MES_KIQ,
	FILES,
};

struct ucode_file {
	uint8_t *bytes;
	size_t size;
};

enum header_word {
	/* struct common_firmware_header */
	HEADER_VERSION = 2,
	UCODE_VERSION = 4,
	UCODE_SIZE = 5,
	UCODE_OFFSET = 6,
	/* psp_firmware_header_v2_0 and v2_1 */
	SOS_COUNT = 8,
	SOS_AUX_INDEX = 9,
	/* smc_firmware_header_v2_1 */
	TABLE_COUNT = 9,
	TABLE_ENTRIES = 10,
	/* gfx_firmware_header_v2_0 */
	START_LO = 13,
	START_HI = 14,
};

#define G9	(1 << GFX9)
#define G11	(1 << GFX11)
#define G12	(1 << GFX12)
#define RADEONS (G11 | G12)

static const struct {
	const char *prefix;
	enum ipd_hwid hwid;
	const char *suffixes[GFX_LEVELS]; /* NULL where the chip has no such file */
	bool has_kicker;
} names[FILES] = {
	[FILE_SOS] = { "psp", HWID_MP0, { "_sos", "_sos", "_sos" }, true },
	[FILE_SMU] = { "smu", HWID_MP1, { "", "", "" }, true },
	[FILE_SDMA] = { "sdma", HWID_SDMA0, { "", "", "" }, false },
	[FILE_PFP] = { "gc", HWID_GC, { NULL, "_pfp", "_pfp" }, false },
	[FILE_ME] = { "gc", HWID_GC, { NULL, "_me", "_me" }, false },
	[FILE_MEC] = { "gc", HWID_GC, { "_mec", "_mec", "_mec" }, false },
	[FILE_IMU] = { "gc", HWID_GC, { NULL, "_imu", "_imu" }, true },
	[FILE_RLC] = { "gc", HWID_GC, { "_rlc", "_rlc", "_rlc" }, true },
	[FILE_MES] = { "gc", HWID_GC, { NULL, "_mes_2", "_uni_mes" }, false },
	[FILE_MES_KIQ] = { "gc", HWID_GC, { NULL, "_mes1", "_uni_mes" }, false },
};

/* One field of the header plus a multiple of another. Field 0 counts as 0. */
struct formula {
	uint8_t word, other;
	int8_t times;
};

#define WORD(word) { word, 0, 0 }
#define WHOLE	   WORD(UCODE_OFFSET), WORD(UCODE_SIZE)
#define RS64_CODE  WORD(UCODE_OFFSET), WORD(9)
#define RS64_STACK WORD(12), WORD(11)

/* What amdgpu loads. It is required where tinygrad, which loads the least, loads it too. */
static const struct piece {
	const char *name;
	uint8_t type, file, levels, required;
	struct formula offset, size;
} pieces[] = {
	{ "SMU", FW_SMU, FILE_SMU, RADEONS, RADEONS, WHOLE },
	{ "SDMA0", FW_SDMA0, FILE_SDMA, G9, G9, WHOLE },
	{ "SDMA1", 10, FILE_SDMA, G9, G9, WHOLE },
	{ "SDMA2", 52, FILE_SDMA, G9, G9, WHOLE },
	{ "SDMA3", 53, FILE_SDMA, G9, G9, WHOLE },
	{ "SDMA_UCODE_TH0", FW_SDMA_UCODE_TH0, FILE_SDMA, G11, G11, WORD(UCODE_OFFSET), WORD(9) },
	{ "SDMA_UCODE_TH1", 72, FILE_SDMA, G11, G11, WORD(12), WORD(13) },
	{ "SDMA_UCODE_TH0", FW_SDMA_UCODE_TH0, FILE_SDMA, G12, G12, WORD(UCODE_OFFSET), WORD(10) },
	{ "CP_MEC", FW_CP_MEC, FILE_MEC, G9, G9, WORD(UCODE_OFFSET), { UCODE_SIZE, 10, -4 } },
	{ "CP_MEC_ME1", 5, FILE_MEC, G9, G9, { UCODE_OFFSET, 9, 4 }, { 0, 10, 4 } },
	{ "RS64_PFP", 87, FILE_PFP, RADEONS, G12, RS64_CODE },
	{ "RS64_ME", 88, FILE_ME, RADEONS, G12, RS64_CODE },
	{ "RS64_MEC", FW_RS64_MEC, FILE_MEC, RADEONS, RADEONS, RS64_CODE },
	{ "RS64_PFP_P0_STACK", 90, FILE_PFP, RADEONS, G12, RS64_STACK },
	{ "RS64_PFP_P1_STACK", 91, FILE_PFP, G11, 0, RS64_STACK },
	{ "RS64_ME_P0_STACK", 92, FILE_ME, RADEONS, G12, RS64_STACK },
	{ "RS64_ME_P1_STACK", 93, FILE_ME, G11, 0, RS64_STACK },
	{ "RS64_MEC_P0_STACK", FW_RS64_MEC_P0_STACK, FILE_MEC, RADEONS, RADEONS, RS64_STACK },
	{ "RS64_MEC_P1_STACK", 95, FILE_MEC, RADEONS, 0, RS64_STACK },
	{ "RS64_MEC_P2_STACK", 96, FILE_MEC, G11, 0, RS64_STACK },
	{ "RS64_MEC_P3_STACK", 97, FILE_MEC, G11, 0, RS64_STACK },
	{ "CP_MES", 33, FILE_MES, RADEONS, 0, WORD(10), WORD(9) },
	{ "MES_STACK", 34, FILE_MES, RADEONS, 0, WORD(13), WORD(12) },
	{ "CP_MES_KIQ", 81, FILE_MES_KIQ, RADEONS, 0, WORD(10), WORD(9) },
	{ "MES_KIQ_STACK", 82, FILE_MES_KIQ, RADEONS, 0, WORD(13), WORD(12) },
	{ "IMU_I", 68, FILE_IMU, RADEONS, RADEONS, WORD(UCODE_OFFSET), WORD(8) },
	{ "IMU_D", 69, FILE_IMU, RADEONS, RADEONS, { UCODE_OFFSET, 8, 1 }, WORD(10) },
	{ "RLC_RESTORE_LIST_SRM_CNTL", 22, FILE_RLC, G9 | RADEONS, G9, WORD(30), WORD(29) },
	{ "RLC_RESTORE_LIST_GPM_MEM", 20, FILE_RLC, G9 | RADEONS, G9, WORD(34), WORD(33) },
	{ "RLC_RESTORE_LIST_SRM_MEM", 21, FILE_RLC, G9 | RADEONS, G9, WORD(38), WORD(37) },
	{ "RLC_IRAM", 26, FILE_RLC, RADEONS, RADEONS, WORD(40), WORD(39) },
	{ "RLC_DRAM_BOOT", 48, FILE_RLC, RADEONS, RADEONS, WORD(42), WORD(41) },
	{ "RLC_P", 25, FILE_RLC, G11, G11, WORD(46), WORD(45) },
	{ "RLC_V", 7, FILE_RLC, G11, G11, WORD(50), WORD(49) },
	{ "RLC_G", FW_RLC_G, FILE_RLC, G9 | RADEONS, G9 | RADEONS, WHOLE },
};

static const char *const sos_names[SOS_PARTS] = {
	[SOS_OS] = "the secure OS",	     [SOS_SYS_DRV] = "SYS_DRV",
	[SOS_KDB] = "the key database",	     [SOS_TOC] = "the table of contents",
	[SOS_SPL] = "the SPL table",	     [SOS_RL] = "REG_LIST",
	[SOS_SOC_DRV] = "SOC_DRV",	     [SOS_INTF_DRV] = "INTF_DRV",
	[SOS_DBG_DRV] = "DBG_DRV",	     [SOS_RAS_DRV] = "RAS_DRV",
	[SOS_IPKEYMGR_DRV] = "IPKEYMGR_DRV", [SOS_SPDM_DRV] = "SPDM_DRV",
};

/* 0 past the end. */
static uint32_t word(const struct ucode_file *file, uint64_t index)
{
	uint32_t value = 0;

	if (index < file->size / 4)
		memcpy(&value, file->bytes + 4 * index, 4);
	return value;
}

static struct image cut(const struct ucode_file *file, const char *name, uint64_t offset,
			uint64_t size)
{
	if (!size || offset > file->size || size > file->size - offset)
		return (struct image){ .name = name };
	return (struct image){ .name = name, .bytes = file->bytes + offset, .size = size };
}

/* amdgpu_is_kicker_fw(), and gfx_v11_0_init_microcode() for the other RLC. */
static const char *variant(const struct gpu *gpu, enum file file)
{
	const struct sim_pci *pci = &gpu->card->pci;

	if (file == FILE_RLC && gpu->chip->level == GFX11 && pci->revision == 0xce)
		return "_1";
	if (names[file].has_kicker && ((pci->device == 0x744b && pci->revision == 0x00) ||
				       (pci->device == 0x7551 && pci->revision == 0xc8)))
		return "_kicker";
	return "";
}

static bool is_needed(const struct gpu *gpu, enum file file)
{
	for (const struct piece *piece = pieces; piece < pieces + SIM_COUNT(pieces); piece++) {
		if (piece->file == file && (piece->required >> gpu->chip->level & 1))
			return true;
	}
	return file == FILE_SOS;
}

static void read_file(struct gpu *gpu, enum file which, struct ucode_file *file)
{
	const char *dir = sim_option(gpu->card, "firmware");
	const uint8_t *version = gpu_block(gpu, names[which].hwid)->version;
	char path[PATH_MAX];
	FILE *stream;

	snprintf(path, sizeof(path), "%s/amdgpu/%s_%u_%u_%u%s%s.bin", dir ? dir : "/lib/firmware",
		 names[which].prefix, version[0], version[1], version[2],
		 names[which].suffixes[gpu->chip->level], variant(gpu, which));
	stream = fopen(path, "re");
	if (!stream) {
		if (is_needed(gpu, which))
			sim_complain(gpu->card, "the card cannot read its copy of %s: %s", path,
				     strerror(errno));
		return;
	}
	file->bytes = sim_alloc(FILE_MAX);
	file->size = fread(file->bytes, 1, FILE_MAX, stream);
	fclose(stream);
	if (!file->size || word(file, 0) != file->size) {
		sim_complain(gpu->card, "the card's copy of %s is not of the size that it states",
			     path);
		file->size = 0;
	}
}

/* psp_init_sos_microcode() */
static void cut_sos(struct ucode *ucode, const struct ucode_file *file)
{
	bool has_aux = word(file, HEADER_VERSION) == (1 << 16 | 2);
	uint64_t at = has_aux ? SOS_AUX_INDEX + 1 : SOS_COUNT + 1;

	for (enum sos_part part = 0; part < SOS_PARTS; part++)
		ucode->sos[0][part].name = ucode->sos[1][part].name = sos_names[part];
	for (uint32_t i = 0; i < word(file, SOS_COUNT) && at < file->size / 4; i++, at += 4) {
		bool aux = has_aux && i >= word(file, SOS_AUX_INDEX);
		uint32_t part = word(file, at);

		if (part && part < SOS_PARTS)
			ucode->sos[aux][part] =
				cut(file, sos_names[part],
				    (uint64_t)word(file, UCODE_OFFSET) + word(file, at + 2),
				    word(file, at + 3));
	}
	ucode->sos_version = word(file, UCODE_VERSION);
}

/* smu_v13_0_6_init_microcode() */
static struct image cut_p2s_table(const struct gpu *gpu, const struct ucode_file *file)
{
	uint32_t id = gpu->card->pci.device % 16 == 5 ? 0x50325303 : 0x50325358;
	uint64_t at = word(file, TABLE_ENTRIES) / 4;

	for (uint32_t i = 0; i < word(file, TABLE_COUNT) && at < file->size / 4; i++, at += 3) {
		if (word(file, at) == id)
			return cut(file, "P2S_TABLE", word(file, at + 1), word(file, at + 2));
	}
	return (struct image){ 0 };
}

static uint64_t evaluate(const struct ucode_file *file, struct formula formula)
{
	return (formula.word ? word(file, formula.word) : 0) +
	       (int64_t)formula.times * word(file, formula.other);
}

const struct ucode *gpu_ucode(struct gpu *gpu)
{
	enum gfx_level level = gpu->chip->level;
	struct ucode *ucode = gpu->ucode;
	struct ucode_file *files;

	if (ucode)
		return ucode;
	gpu->ucode = ucode = sim_alloc(sizeof(*ucode));
	ucode->files = files = sim_alloc(FILES * sizeof(*files));
	for (enum file file = 0; file < FILES; file++) {
		if (names[file].suffixes[level])
			read_file(gpu, file, &files[file]);
	}
	cut_sos(ucode, &files[FILE_SOS]);
	for (const struct piece *piece = pieces; piece < pieces + SIM_COUNT(pieces); piece++) {
		const struct ucode_file *file = &files[piece->file];
		struct image *image = &ucode->images[piece->type];

		if (!(piece->levels >> level & 1))
			continue;
		*image = cut(file, piece->name, evaluate(file, piece->offset),
			     evaluate(file, piece->size));
		image->required = piece->required >> level & 1;
	}
	if (level == GFX9)
		ucode->images[FW_P2S_TABLE] = cut_p2s_table(gpu, &files[FILE_SMU]);
	else
		ucode->mec_start =
			join(word(&files[FILE_MEC], START_LO), word(&files[FILE_MEC], START_HI));
	return ucode;
}

void ucode_free(struct ucode *ucode)
{
	if (!ucode)
		return;
	for (enum file file = 0; file < FILES; file++)
		free(ucode->files[file].bytes);
	free(ucode->files);
	free(ucode);
}
