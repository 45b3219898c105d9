// SPDX-License-Identifier: MIT
/* The secure OS's ring, by which all other firmware is loaded: amdgpu_psp.c and psp_gfx_if.h. */
#include <inttypes.h>
#include <string.h>

#include "amd/pci/internal.h"

#define RING_CONTROL REG(MP0_SMN_C2PMSG_64, 0, 0x80)
#define RING_WPTR    REG(MP0_SMN_C2PMSG_67, 0, 0x83)
#define RING_ADDRESS REG(MP0_SMN_C2PMSG_69, 0, 0x85)
#define RING_SIZE    REG(MP0_SMN_C2PMSG_71, 0, 0x87)

#define CREATE_RING   (2u << 16)
#define DESTROY_RINGS (3u << 16)
#define ANSWERED      (1u << 31)
#define STATUS_MASK   0xffff
#define HANDSHAKE_NS  (20 * NS_PER_MS)

#define RING_BYTES	 0x1000
#define TMR_BYTES	 MIB(4) /* where there is no table of contents */
#define TMR_HAS_PHYSICAL (1u << 1)
#define TYPE_SMU	 18
#define TYPE_REG_LIST	 67
#define TYPE_P2S_TABLE	 129

enum command_id {
	SETUP_TMR = 0x05,
	LOAD_IP_FW = 0x06,
	DESTROY_TMR = 0x07,
	LOAD_TOC = 0x20,
	AUTOLOAD_RLC = 0x21,
	SPATIAL_PART = 0x27,
	FB_FW_RESERV_ADDR = 0x50,
	FB_FW_RESERV_EXT_ADDR = 0x51,
};

/* struct psp_gfx_resp */
struct response {
	uint32_t status, session, image_low, image_high, tmr_bytes, reserved[11];
	uint32_t kept_high, kept_low, kept_bytes;
};

/* The start of struct psp_gfx_cmd_resp. */
struct command {
	uint32_t size, version, id, response_buffer[4];
	uint32_t arguments[6];
};

#define COMMAND_BYTES	0x1000
#define RESPONSE_OFFSET 864

/* struct psp_gfx_rb_frame */
struct frame {
	uint32_t command_low, command_high, command_bytes;
	uint32_t fence_low, fence_high, fence;
	uint32_t reserved[10];
};

#define HALVES(value) (uint32_t)(value), (uint32_t)((value) >> 32)

static int await_control(struct pci_card *card)
{
	return amd_reg_wait(&card->psp, RING_CONTROL, ANSWERED | STATUS_MASK, ANSWERED,
			    FIRMWARE_TIMEOUT_NS);
}

static int control_ring(struct pci_card *card, uint32_t command)
{
	amd_reg_write(&card->psp, RING_CONTROL, command);
	bare_delay(HANDSHAKE_NS);
	return await_control(card);
}

int amd_psp_create_ring(struct pci_card *card)
{
	int err = await_control(card);

	if (err)
		return err;
	/* The register list that is loaded has to be that of the OS which runs. */
	if (card->is_warm)
		amd_psp_choose_os(card);
	card->staged_bytes = UCODE_IMAGE_BYTES_MAX;
	memset(card->vram.base + VRAM_PSP_RING, 0, RING_BYTES);
	shared_write32(card->vram.base + VRAM_PSP_FENCE, 0);
	amd_nbio_flush_hdp(card);
	amd_reg_write64(&card->psp, RING_ADDRESS, card->vram_address + VRAM_PSP_RING);
	amd_reg_write(&card->psp, RING_SIZE, RING_BYTES);
	card->has_psp_ring = true;
	return control_ring(card, CREATE_RING);
}

int amd_psp_destroy_ring(struct pci_card *card)
{
	return card->has_psp_ring ? control_ring(card, DESTROY_RINGS) : 0;
}

static int check_fence(void *context)
{
	struct pci_card *card = context;

	return shared_read32(card->vram.base + VRAM_PSP_FENCE) == card->psp_fence ? 0 : -EAGAIN;
}

/* -EREMOTEIO if the PSP answers with a refusal. */
static int submit(struct pci_card *card, const struct command *command, struct response *response)
{
	const struct frame frame = { HALVES(card->vram_address + VRAM_PSP_COMMAND),
				     0,
				     HALVES(card->vram_address + VRAM_PSP_FENCE),
				     ++card->psp_fence,
				     { 0 } };
	uint8_t *buffer = card->vram.base + VRAM_PSP_COMMAND;
	uint32_t dword = amd_reg_read(&card->psp, RING_WPTR) % (RING_BYTES / 4);
	struct response answer;
	int err;

	if (dword % (sizeof(frame) / 4))
		return amd_check_answers(card) ?:
			       error_set(-EIO, "MP0_SMN_C2PMSG_67 points into a frame, at dword %u",
					 dword);
	memset(buffer, 0, COMMAND_BYTES);
	memcpy(buffer, command, sizeof(*command));
	memcpy(card->vram.base + VRAM_PSP_RING + 4 * (size_t)dword, &frame, sizeof(frame));
	amd_nbio_flush_hdp(card);
	amd_reg_write(&card->psp, RING_WPTR, (dword + sizeof(frame) / 4) % (RING_BYTES / 4));
	err = bare_poll(&card->bare, "the PSP's answer to a write of MP0_SMN_C2PMSG_67",
			FIRMWARE_TIMEOUT_NS, check_fence, card);
	if (err)
		return amd_check_answers(card) ?: err;
	barrier_full();
	memcpy(&answer, buffer + RESPONSE_OFFSET, sizeof(answer));
	if (response)
		*response = answer;
	if (answer.status)
		return error_set(-EREMOTEIO, "the PSP refused command 0x%x with status 0x%x",
				 command->id, answer.status);
	return 0;
}

static int submit_image(struct pci_card *card, enum command_id id, enum ucode_part part,
			uint32_t type, struct response *response)
{
	const struct ucode_image *image = &card->ucode.parts[part];
	const struct command command = {
		.id = id,
		.arguments = { HALVES(card->vram_address + VRAM_PSP_IMAGE), image->bytes, type },
	};
	int err;

	bare_log(&card->bare, "loading the %s, version 0x%x", ucode_part_name(part),
		 image->version);
	amd_psp_stage(card, image);
	err = submit(card, &command, response);
	if (err)
		return error_prefix(err, "loading the %s of %s", ucode_part_name(part),
				    card->files[ucode_part_file(part)].path);
	return 0;
}

static int load(struct pci_card *card, struct psp_load what)
{
	int err;

	if (!card->ucode.parts[what.part].bytes)
		return 0;
	err = submit_image(card, LOAD_IP_FW, what.part, what.type, NULL);
	if (err != -EREMOTEIO || !what.is_optional)
		return err;
	bare_log(&card->bare, "going on, as amdgpu does: %s", rig_error_message());
	return 0;
}

static int load_smu(struct pci_card *card)
{
	return load(card, (struct psp_load){ UCODE_SMU, TYPE_SMU, false });
}

/* A secure OS that does not know the question keeps nothing more. */
static int ask_reservation(struct pci_card *card, enum command_id id, uint64_t *start,
			   uint64_t *bytes)
{
	struct response response = { 0 };
	int err = submit(card, &(struct command){ .id = id }, &response);

	if (err || !response.kept_bytes)
		return err == -EREMOTEIO ? 0 : err;
	*start = (uint64_t)response.kept_high << 32 | response.kept_low;
	*bytes = align_up(response.kept_bytes, MIB(1));
	if (*start < amd_tables_end(card) || *start >= card->vram_bytes)
		return error_set(-EIO, "the PSP says that it keeps the VRAM at 0x%" PRIx64, *start);
	return 0;
}

/* psp_update_fw_reservation() */
static int ask_reservations(struct pci_card *card)
{
	struct reservations *reserved = &card->reserved;
	uint32_t first = card->chip.psp->reservations_from;
	uint64_t top = reserved->top, bytes;
	int err;

	if (!first || card->ucode.parts[UCODE_SOS].version < first)
		return 0;
	err = ask_reservation(card, FB_FW_RESERV_ADDR, &top, &bytes);
	reserved->top = MIN(reserved->top, top);
	return err   ?:
		       ask_reservation(card, FB_FW_RESERV_EXT_ADDR, &reserved->hole,
				       &reserved->hole_bytes);
}

static int give_tmr(struct pci_card *card, uint64_t bytes)
{
	uint64_t start = align_down(card->reserved.top - bytes, MIB(2));
	const struct command command = {
		.id = SETUP_TMR,
		.arguments = { HALVES(card->vram_address + start), bytes, TMR_HAS_PHYSICAL,
			       HALVES(card->vram_physical + start) },
	};

	if (!bytes || bytes > card->reserved.top / 2)
		return error_set(-EIO, "the PSP asks for %" PRIu64 " bytes of trusted memory",
				 bytes);
	card->reserved.top = start;
	return submit(card, &command, NULL);
}

/* The middle of psp_hw_start(). The SMU's firmware goes on one side of the TMR or the other. */
int amd_psp_reserve_memory(struct pci_card *card)
{
	const struct psp_gen *gen = card->chip.psp;
	const struct command announce = { .id = SETUP_TMR, .arguments[3] = TMR_HAS_PHYSICAL };
	struct response toc = { .tmr_bytes = TMR_BYTES };
	int err;

	card->reserved = (struct reservations){ .top = card->vram_bytes -
						       card->chip.gc->firmware_vram_bytes };
	err = ask_reservations(card);
	if (!err && gen->tmr != PSP_TMR_OWN_ANNOUNCED && card->ucode.parts[UCODE_TOC].bytes)
		err = submit_image(card, LOAD_TOC, UCODE_TOC, 0, &toc);
	if (!err && gen->loads_smu_before_tmr)
		err = load_smu(card);
	if (!err && gen->tmr == PSP_TMR_GIVEN)
		err = give_tmr(card, align_up(toc.tmr_bytes, PTE_PAGE_BYTES));
	if (!err && gen->tmr == PSP_TMR_OWN_ANNOUNCED)
		err = submit(card, &announce, NULL);
	if (!err && !gen->loads_smu_before_tmr)
		err = load_smu(card);
	return err;
}

int amd_psp_destroy_tmr(struct pci_card *card)
{
	int err = submit(card, &(struct command){ .id = DESTROY_TMR }, NULL);

	return err == -EREMOTEIO ? 0 : err;
}

/* psp_load_non_psp_fw() and psp_rl_load() */
int amd_psp_load_firmware(struct pci_card *card)
{
	int err = 0;

	if (card->ucode.parts[UCODE_SOS].version >= card->chip.psp->p2s_table_from)
		err = load(card, (struct psp_load){ UCODE_P2S_TABLE, TYPE_P2S_TABLE, true });
	for (const struct psp_load *each = card->chip.gc->loads; each->part && !err; each++)
		err = load(card, *each);
	if (!err && card->chip.gc->bootload_status.name)
		err = submit(card, &(struct command){ .id = AUTOLOAD_RLC }, NULL);
	return err ?: load(card, (struct psp_load){ UCODE_REG_LIST, TYPE_REG_LIST, true });
}

int amd_psp_join_dies(struct pci_card *card)
{
	int err = submit(card, &(struct command){ .id = SPATIAL_PART, .arguments = { 1 } }, NULL);

	if (err == -EREMOTEIO)
		error_append("; one partition of all dies needs the NPS1 memory mode");
	return err;
}
