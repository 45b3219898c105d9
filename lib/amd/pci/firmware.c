// SPDX-License-Identifier: MIT
/* Finds and checks all of a card's firmware. Names are from each block's init_microcode(). */
#include <stdio.h>

#include <zlib.h>

#include "amd/pci/internal.h"

#define PACKAGE "firmware-amd-graphics"

/* smu_v13_0_6_ppt.c */
#define P2S_TABLE_MI300X 0x50325358
#define P2S_TABLE_MI325X 0x50325303

static const struct {
	const char *prefix, *suffix;
	size_t version_at;
	bool has_kicker;
} names[UCODE_FILE_COUNT] = {
	[UCODE_FILE_SOS] = { "psp", "_sos", offsetof(struct versions, psp), true },
	[UCODE_FILE_SMU] = { "smu", "", offsetof(struct versions, smu), true },
	[UCODE_FILE_SDMA] = { "sdma", "", offsetof(struct versions, sdma), false },
	[UCODE_FILE_PFP] = { "gc", "_pfp", offsetof(struct versions, gc), false },
	[UCODE_FILE_ME] = { "gc", "_me", offsetof(struct versions, gc), false },
	[UCODE_FILE_MEC] = { "gc", "_mec", offsetof(struct versions, gc), false },
	[UCODE_FILE_IMU] = { "gc", "_imu", offsetof(struct versions, gc), true },
	[UCODE_FILE_RLC] = { "gc", "_rlc", offsetof(struct versions, gc), true },
};

/* A few boards have files of their own: kicker_device_list[], and gfx_v11_0_init_microcode(). */
static const char *variant_of(const struct pci_card *card, enum ucode_file file)
{
	uint32_t board = (uint32_t)card->bare.info.device_id << 8 | card->bare.info.revision;

	if (file == UCODE_FILE_RLC && card->versions.gc == IP_VERSION(11, 0, 0) &&
	    card->bare.info.revision == 0xce)
		return "_1";
	return names[file].has_kicker && (board == 0x744b00 || board == 0x7551c8) ? "_kicker" : "";
}

static int read_file(struct pci_card *card, enum ucode_file file)
{
	struct firmware *firmware = &card->files[file];
	uint32_t version = *(const uint32_t *)((char *)&card->versions + names[file].version_at);
	char name[64];
	int err;

	if (firmware->data)
		return 0;
	snprintf(name, sizeof(name), "amdgpu/%s_%u_%u_%u%s%s.bin", names[file].prefix,
		 version >> 16, version >> 8 & 0xff, version & 0xff, names[file].suffix,
		 variant_of(card, file));
	err = firmware_load(card->firmware_dirs, name, PACKAGE, firmware);
	if (err)
		return err;
	err = ucode_parse(&card->ucode, file, firmware->data, firmware->bytes);
	if (err)
		return error_prefix(err, "%s is damaged; reinstall " PACKAGE, firmware->path);
	card->firmware_sum = crc32(card->firmware_sum, firmware->data, firmware->bytes);

	return 0;
}

static int find_part(struct pci_card *card, enum ucode_part part, bool is_optional)
{
	enum ucode_file file = ucode_part_file(part);
	int err = read_file(card, file);

	if (!err && !is_optional && !card->ucode.parts[part].bytes)
		return error_set(-ENOEXEC, "%s has no %s; reinstall " PACKAGE,
				 card->files[file].path, ucode_part_name(part));
	return err;
}

static int find_smu_file(struct pci_card *card)
{
	if (card->chip.smu->file == SMU_NO_FILE)
		return 0;
	if (card->chip.smu->file == SMU_FILE_FIRMWARE)
		return find_part(card, UCODE_SMU, false);
	card->ucode.p2s_table_id =
		(card->bare.info.device_id & 0xf) == 5 ? P2S_TABLE_MI325X : P2S_TABLE_MI300X;
	return find_part(card, UCODE_P2S_TABLE, true);
}

int amd_firmware_find(struct pci_card *card)
{
	int err = find_part(card, UCODE_SOS, false) ?: find_part(card, UCODE_SYS_DRV, false);

	err = err ?: find_smu_file(card);
	for (const struct psp_load *load = card->chip.gc->loads; load->part && !err; load++)
		err = find_part(card, load->part, load->is_optional);
	return err;
}

void amd_firmware_free(struct pci_card *card)
{
	for (size_t i = 0; i < UCODE_FILE_COUNT; i++)
		firmware_free(&card->files[i]);
	card->ucode = (struct ucode){ 0 };
}
