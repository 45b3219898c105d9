// SPDX-License-Identifier: MIT
/* The PSP's bootloader, which starts its secure OS: psp_hw_start(), psp_v13_0.c and psp_v14_0.c. */
#include <string.h>

#include "amd/pci/internal.h"

#define OWN_BOOT     REG(MP0_SMN_C2PMSG_33, 0, 0x61)
#define COMMAND	     REG(MP0_SMN_C2PMSG_35, 0, 0x63)
#define IMAGE_MIB    REG(MP0_SMN_C2PMSG_36, 0, 0x64)
#define SIGN_OF_LIFE REG(MP0_SMN_C2PMSG_81, 0, 0x91)

#define READY	     (1u << 31)
#define LOAD_SOS     0x20000
#define HANDSHAKE_NS (20 * NS_PER_MS)
/* An MI300 trains its memory after a reset. */
#define SLOW_BOOT_TIMEOUT_NS (60 * NS_PER_S)

/* psp_v13_0_is_aux_sos_load_required() */
#define MP1_PUB_SCRATCH0      0x3b10090
#define SMU_FOR_THE_NEWER_SOS 0x557300

#define ON_13 (1u << PSP_BOOTLOADER_13)
#define ON_14 (1u << PSP_BOOTLOADER_14)

/* Each is loaded if the file has @part. Commands are from enum psp_bootloader_cmd. */
static const struct component {
	enum ucode_part part, image;
	uint32_t command;
	uint32_t bootloaders;
} components[] = {
	{ UCODE_KDB, UCODE_KDB, 0x80000, ON_13 | ON_14 },
	{ UCODE_SPL, UCODE_KDB, 0x10000000, ON_13 }, /* as amdgpu does, odd though it is */
	{ UCODE_SPL, UCODE_SPL, 0x10000000, ON_14 },
	{ UCODE_SYS_DRV, UCODE_SYS_DRV, 0x10000, ON_13 | ON_14 },
	{ UCODE_SOC_DRV, UCODE_SOC_DRV, 0xb0000, ON_13 | ON_14 },
	{ UCODE_INTF_DRV, UCODE_INTF_DRV, 0xd0000, ON_13 | ON_14 },
	{ UCODE_DBG_DRV, UCODE_DBG_DRV, 0xc0000, ON_13 | ON_14 },
	{ UCODE_RAS_DRV, UCODE_RAS_DRV, 0xe0000, ON_13 | ON_14 },
	{ UCODE_IPKEYMGR_DRV, UCODE_IPKEYMGR_DRV, 0xf0000, ON_14 },
	{ UCODE_SPDM_DRV, UCODE_SPDM_DRV, 0x20000000, ON_13 },
};

bool amd_psp_is_alive(struct pci_card *card)
{
	return amd_reg_read(&card->psp, SIGN_OF_LIFE);
}

/* Version 13 leaves an error's code in the low bits. */
static int await_ready(struct pci_card *card, uint64_t timeout_ns)
{
	uint32_t mask = card->chip.psp->bootloader == PSP_BOOTLOADER_13 ? ALL_ONES : READY;

	return amd_reg_wait(&card->psp, COMMAND, mask, READY, timeout_ns);
}

int amd_psp_await_bootloader(struct pci_card *card)
{
	if (card->chip.psp->boots_slowly)
		return amd_reg_wait(&card->psp, OWN_BOOT, ALL_ONES, READY, SLOW_BOOT_TIMEOUT_NS) ?:
			       await_ready(card, SLOW_BOOT_TIMEOUT_NS);
	return await_ready(card, FIRMWARE_TIMEOUT_NS);
}

/* The bootloader is told no size, so zeros follow each image. */
void amd_psp_stage(struct pci_card *card, const struct ucode_image *image)
{
	uint8_t *buffer = card->vram.base + VRAM_PSP_IMAGE;

	if (image->data)
		memcpy(buffer, image->data, image->bytes);
	if (card->staged_bytes > image->bytes)
		memset(buffer + image->bytes, 0, card->staged_bytes - image->bytes);
	card->staged_bytes = image->bytes;
	amd_nbio_flush_hdp(card);
}

static void hand_over(struct pci_card *card, enum ucode_part part, uint32_t command)
{
	const struct ucode_image *image = &card->ucode.parts[part];

	bare_log(&card->bare, "loading the %s, version 0x%x", ucode_part_name(part),
		 image->version);
	amd_psp_stage(card, image);
	amd_reg_write(&card->psp, IMAGE_MIB, (card->vram_address + VRAM_PSP_IMAGE) >> 20);
	amd_reg_write(&card->psp, COMMAND, command);
}

void amd_psp_choose_os(struct pci_card *card)
{
	struct ucode *ucode = &card->ucode;

	if (card->chip.psp->has_auxiliary_os && ucode->auxiliary[UCODE_SOS].bytes &&
	    amd_address_read(card, MP1_PUB_SCRATCH0) < SMU_FOR_THE_NEWER_SOS)
		memcpy(ucode->parts, ucode->auxiliary, sizeof(ucode->auxiliary));
}

int amd_psp_start_os(struct pci_card *card)
{
	const struct bare_wait alive = { .mask = ALL_ONES,
					 .differs = true,
					 .timeout_ns = FIRMWARE_TIMEOUT_NS };
	int err = amd_psp_await_bootloader(card);

	if (err)
		return err;
	amd_psp_choose_os(card);
	card->staged_bytes = UCODE_IMAGE_BYTES_MAX;
	for (const struct component *each = components; each < components + ARRAY_SIZE(components);
	     each++) {
		if (!card->ucode.parts[each->part].bytes ||
		    !(each->bootloaders & 1u << card->chip.psp->bootloader))
			continue;
		hand_over(card, each->image, each->command);
		err = await_ready(card, FIRMWARE_TIMEOUT_NS);
		if (err)
			return error_prefix(err, "loading the %s", ucode_part_name(each->part));
	}
	hand_over(card, UCODE_SOS, LOAD_SOS);
	bare_delay(HANDSHAKE_NS);
	return amd_reg_wait_for(&card->psp, SIGN_OF_LIFE, alive, NULL);
}
