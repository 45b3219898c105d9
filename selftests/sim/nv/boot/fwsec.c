// SPDX-License-Identifier: MIT
/* FWSEC's two commands: rm:gsp/arch/turing/kernel_gsp_frts_tu102.c */
#include <inttypes.h>

#include "boot.h"

#define COMMAND_FRTS 0x15
#define COMMAND_SB   0x19
#define FRTS_SCRATCH 0x0e
#define SB_SCRATCH   0x15
#define ERROR_CODE   0xbe /* made up */
#define MEDIA_VRAM   2

struct command {
	struct {
		uint32_t version, size;
		uint64_t image;
		uint32_t image_size, flags;
	} vbios;
	struct {
		uint32_t version, size, page, pages, media;
	} region;
};

static bool names_the_vbios(struct nv_gpu *gpu, const struct command *command)
{
	return (command->vbios.version == 1 && command->vbios.size == sizeof(command->vbios) &&
		!command->vbios.image && !command->vbios.image_size && command->vbios.flags == 2) ||
	       nv_refuse(gpu, "FWSEC's command has a wrong FWSECLIC_READ_VBIOS_DESC");
}

static bool set_up_frts(struct nv_gpu *gpu, const struct command *command)
{
	const uint64_t start = command->region.page * NV_PAGE, end = start + NV_FRTS_SIZE;

	if (command->region.version != 1 || command->region.size != sizeof(command->region) ||
	    command->region.pages * NV_PAGE != NV_FRTS_SIZE || command->region.media != MEDIA_VRAM)
		return nv_refuse(gpu, "FWSEC's command has a wrong FWSECLIC_FRTS_REGION_DESC");
	if (!start || start % NV_WPR_ALIGNMENT || end > gpu->chip->vram_size - NV_VGA_WORKSPACE)
		return nv_refuse(
			gpu, "FRTS at %#" PRIx64 " is misaligned, or not below the VGA workspace",
			start);
	if (!nv_boot_begin(gpu, "FWSEC-FRTS"))
		return false;
	gpu->boot->wpr2_start = start;
	gpu->boot->wpr2_end = end;
	gpu->boot->needs_sb = true;
	return true;
}

void nv_fwsec(struct nv_falcon *falcon)
{
	struct nv_gpu *gpu = falcon->gpu;
	const uint32_t code = nv_get32(falcon->dmem, NV_FWSEC_COMMAND);
	enum nv_outcome outcome;
	struct command command;
	bool done;

	if (code != COMMAND_FRTS && code != COMMAND_SB) {
		nv_complain(gpu, "FWSEC has no command %#x", code);
		return;
	}
	outcome = nv_reach(gpu, code == COMMAND_FRTS ? NV_STAGE_FWSEC : NV_STAGE_SB);
	if (outcome == NV_STOPS) {
		nv_core_hang(falcon);
		return;
	}
	memcpy(&command, falcon->dmem + NV_FWSEC_INPUT, sizeof(command));
	done = outcome == NV_GOES_ON && names_the_vbios(gpu, &command);
	falcon->mailboxes[0] = 0;
	if (code == COMMAND_FRTS) {
		done = done && set_up_frts(gpu, &command);
		gpu->boot->scratch[FRTS_SCRATCH] = done ? 0 : ERROR_CODE << 16;
	} else {
		gpu->boot->needs_sb &= !done;
		gpu->boot->scratch[SB_SCRATCH] = done ? 0 : ERROR_CODE;
	}
}
