// SPDX-License-Identifier: MIT
/* Taking a card over from whatever had it: nothing, a clean close, amdgpu or a killed owner. */
#include <stdio.h>
#include <string.h>

#include <zlib.h>

#include "amd/pci/internal.h"

/* Any reset clears it, and so does every open. */
#define WARM_MARK REG(SCRATCH_REG7, 1, 0x2047)
/* Changes whenever what a warm card relies on does. */
#define WARM_LAYOUT 1

#define BOOTLOAD_COMPLETE  (1u << 31)
#define RESTORE_TIMEOUT_NS (10 * NS_PER_S)

/* Other firmware files, or another account of the VRAM, do not give the same mark. */
static uint32_t warm_mark(const struct pci_card *card)
{
	uint32_t sum = crc32(card->firmware_sum + WARM_LAYOUT, (const void *)&card->reserved,
			     sizeof(card->reserved));

	return (sum | 1) & ~2u; /* neither 0 nor all ones */
}

void amd_mark_warm(struct pci_card *card)
{
	memcpy(card->vram.base + VRAM_RESERVATIONS, &card->reserved, sizeof(card->reserved));
	amd_nbio_flush_hdp(card);
	amd_reg_write(card->gc, WARM_MARK, warm_mark(card));
}

/* The GC is off until its firmware is loaded, and only its boot status may be read before. */
static bool was_closed_cleanly(struct pci_card *card)
{
	struct reg status = card->chip.gc->bootload_status;

	if (card->bare.info.status & RIG_STATUS_DIRTY)
		return false;
	if (status.name && !(amd_reg_read(card->gc, status) & BOOTLOAD_COMPLETE))
		return false;
	if (card->chip.psp->reloads && !amd_gc_is_halted(card))
		return false;
	memcpy(&card->reserved, card->vram.base + VRAM_RESERVATIONS, sizeof(card->reserved));
	return amd_reg_read(card->gc, WARM_MARK) == warm_mark(card);
}

/* One that cannot be reset alone is taken as amdgpu takes it, if a driver has unloaded. */
static bool was_unloaded(struct pci_card *card)
{
	return card->is_in_hive && amd_gc_is_halted(card) && !amd_sdma_has_rings(card);
}

static int await_cold(struct pci_card *card)
{
	int err;

	card->silent_register = NULL;
	err = amd_psp_await_bootloader(card);
	if (!err && amd_psp_is_alive(card))
		return amd_check_answers(card) ?:
			       error_set(-EIO,
					 "MP0_SMN_C2PMSG_81 says that the secure OS still runs");
	return err ?: amd_check_answers(card);
}

/* amdgpu_device_mode1_reset() */
static int mode1_reset(struct pci_card *card)
{
	int err = bare_save_state(&card->bare);

	if (err)
		return err;
	amd_smu_reset_card(card);
	err = bare_restore_state(&card->bare, RESTORE_TIMEOUT_NS) ?: await_cold(card);
	if (err)
		return error_prefix(err, "after a mode-1 reset");
	return bare_declare_reset_done(&card->bare);
}

bool amd_reset_by_bus(struct pci_card *card)
{
	char cause[FAULT_TEXT_MAX];

	snprintf(cause, sizeof(cause), "%s", rig_error_message());
	bare_log(&card->bare, "asking the kernel for a reset: %s", cause);
	if (!bare_reset(&card->bare, 0))
		return true;
	error_format("%s; %s", cause, rig_error_message());
	return false;
}

int amd_reset(struct pci_card *card)
{
	int err;

	if (card->is_in_hive)
		return error_set(
			-EBUSY,
			"it needs a reset, but is joined to other cards by XGMI, and they can "
			"only be reset together; restart the machine");
	err = mode1_reset(card);
	if (err && err != -ENODEV && amd_reset_by_bus(card))
		return await_cold(card);
	return err;
}

int amd_take_over(struct pci_card *card)
{
	bool is_alive = amd_psp_is_alive(card);
	int err = amd_check_answers(card) ?: amd_hub_locate_vram(card);

	if (err)
		return err;
	card->is_taken_over = true;
	card->is_warm = is_alive && (was_closed_cleanly(card) || was_unloaded(card));
	bare_log(&card->bare, "the card is %s",
		 card->is_warm ? "warm" :
		 is_alive      ? "running another's firmware" :
				 "cold");
	if (card->is_warm) {
		amd_reg_write(card->gc, WARM_MARK, 0);
		return bare_declare_reset_done(&card->bare);
	}

	/* No engine runs before the secure OS does, so a cold card has no work to hold back. */
	if (!is_alive)
		return bare_declare_reset_done(&card->bare);
	return amd_reset(card) ?: amd_hub_locate_vram(card);
}
