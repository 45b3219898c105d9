// SPDX-License-Identifier: MIT
/*
 * The security processor's mailboxes: its bootloader, and the control of its ring. The protocol is
 * that of psp_v13_0.c and psp_v14_0.c, and the order that of psp_hw_start(). The registers are
 * from mp_13_0_6_offset.h, and mp_14_0_2_offset.h has them in the same places.
 */
#include "amd/psp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "amd/hub.h"

#define READY	0x80000000u
#define REFUSED 0x32 /* a status; the real ones are not published */

/* psp_v13_0_is_aux_sos_load_required() */
#define FIRST_SMU_WITHOUT_AUX 0x557300

enum mailbox {
	BOOTLOADER_COMMAND = 35,
	BOOTLOADER_BUFFER = 36,
	SOS_VERSION = 58,
	RING_COMMAND = 64,
	RING_WPTR = 67,
	RING_RPTR = 68,
	RING_ADDRESS_LO = 69,
	RING_ADDRESS_HI = 70,
	RING_SIZE = 71,
	SIGN_OF_LIFE = 81,
};

enum ring_command {
	INIT_GPCOM_RING = 0x20000,
	DESTROY_RINGS = 0x30000,
};

/* enum psp_bootloader_cmd. Each is due if the file has its part. */
static const struct component {
	uint32_t command;
	enum sos_part part;
} components[] = {
	{ 0x80000, SOS_KDB },	  { 0x10000000, SOS_SPL },	 { 0x10000, SOS_SYS_DRV },
	{ 0xb0000, SOS_SOC_DRV }, { 0xd0000, SOS_INTF_DRV },	 { 0xc0000, SOS_DBG_DRV },
	{ 0xe0000, SOS_RAS_DRV }, { 0xf0000, SOS_IPKEYMGR_DRV }, { 0x20000000, SOS_SPDM_DRV },
	{ 0x20000, SOS_OS },
};

/* NULL if it cannot be read. */
static uint8_t *fetch(struct gpu *gpu, uint64_t address, const struct image *image)
{
	uint8_t *bytes = sim_alloc(image->size);

	if (hub_read(gpu->mm_hubs[0], 0, address, bytes, image->size, image->name))
		return bytes;
	free(bytes);
	return NULL;
}

bool psp_verify(struct gpu *gpu, uint64_t address, uint32_t size, const struct image *image)
{
	uint32_t same = 0;
	uint8_t *bytes;

	if (!image->bytes || size != image->size) {
		gpu_complain(gpu, "the PSP was given %u bytes as %s, of which its file has %u",
			     size, image->name, image->size);
		return false;
	}
	bytes = fetch(gpu, address, image);
	if (!bytes)
		return false;
	while (same < size && bytes[same] == image->bytes[same])
		same++;
	free(bytes);
	if (same < size) {
		gpu_complain(gpu, "what the PSP was given as %s differs from it at byte %u",
			     image->name, same);
		return false;
	}
	gpu_count(gpu, "firmware_loads");
	gpu_trace(gpu, "# loaded %s, %u bytes", image->name, size);
	return true;
}

bool psp_has_loaded(const struct gpu *gpu, unsigned int type)
{
	return ((struct psp *)gpu->psp->state)->loaded[type];
}

/* At SYS_DRV, the first part in which the file's two systems differ. */
static void choose_system(struct gpu *gpu, struct psp *psp, uint64_t buffer)
{
	const struct image *aux = &gpu_ucode(gpu)->sos[1][SOS_SYS_DRV];
	uint8_t *bytes;

	if (psp->aux || !aux->bytes || !gpu->forgives_shortcuts)
		return;
	bytes = fetch(gpu, buffer, aux);
	if (bytes && !memcmp(bytes, aux->bytes, aux->size))
		psp->aux = gpu_shortcut(gpu, "the secure OS for older SMU firmware was loaded");
	free(bytes);
}

/* Whether everything before components[@index] has been given. */
static bool is_in_order(struct gpu *gpu, struct psp *psp, unsigned int index)
{
	const struct image *parts = gpu_ucode(gpu)->sos[psp->aux];
	const char *name = parts[components[index].part].name;

	if (index < psp->next_component) {
		gpu_complain(gpu, "the bootloader was given %s out of order", name);
		return false;
	}
	for (unsigned int i = psp->next_component; i < index; i++) {
		enum sos_part part = components[i].part;

		if (!parts[part].bytes)
			continue;
		if (part != SOS_IPKEYMGR_DRV) {
			gpu_complain(gpu, "the bootloader was given %s before %s", name,
				     parts[part].name);
			return false;
		}
		if (!gpu_shortcut(gpu, "the bootloader was not given %s", parts[part].name))
			return false;
	}
	return true;
}

static bool load_component(struct gpu *gpu, struct psp *psp, uint32_t command)
{
	uint64_t buffer = (uint64_t)psp->mailbox[BOOTLOADER_BUFFER] << 20;
	const struct ucode *ucode = gpu_ucode(gpu);
	const struct image *image;
	unsigned int index = 0;
	enum sos_part part;

	while (index < SIM_COUNT(components) && components[index].command != command)
		index++;
	if (index == SIM_COUNT(components)) {
		gpu_complain(gpu, "the bootloader's command %#x is unknown or not simulated",
			     command);
		return false;
	}
	part = components[index].part;
	/* A driver may start over where another was killed. */
	if (part == SOS_KDB) {
		psp->next_component = 0;
		psp->aux = ucode->sos[1][SOS_OS].bytes && smu_version(gpu) < FIRST_SMU_WITHOUT_AUX;
	}
	if (part == SOS_SYS_DRV)
		choose_system(gpu, psp, buffer);
	if (!is_in_order(gpu, psp, index))
		return false;
	/* psp_v13_0_bootloader_load_spl() sends the key database again. */
	if (part == SOS_SPL && gpu->psp->block->version[0] == 13)
		part = SOS_KDB;
	image = &ucode->sos[psp->aux][part];
	if (!psp_verify(gpu, buffer, image->size, image))
		return false;
	psp->next_component = index + 1;
	return true;
}

static void start_os(struct psp *psp)
{
	psp->mailbox[SIGN_OF_LIFE] = 0x1d2c;
	psp->mailbox[RING_COMMAND] = READY;
}

static void poll_bootloader(struct gpu *gpu, struct psp *psp)
{
	uint32_t command = psp->mailbox[BOOTLOADER_COMMAND];
	bool is_os = command == components[SIM_COUNT(components) - 1].command;

	if (!task_ends(gpu, &psp->bootloader, is_os ? STEP_SOS : STEP_BOOTLOADER))
		return;
	psp->mailbox[BOOTLOADER_COMMAND] = READY;
	if (gpu_refuses(gpu, STEP_BOOTLOADER) || !load_component(gpu, psp, command)) {
		psp->mailbox[BOOTLOADER_COMMAND] |= REFUSED;
	} else if (is_os) {
		gpu->stage = STAGE_PSP;
		start_os(psp);
		psp->mailbox[SOS_VERSION] = gpu_ucode(gpu)->sos_version;
	}
}

static uint32_t read_word(struct unit *unit, unsigned int key)
{
	return ((struct psp *)unit->state)->mailbox[key];
}

static uint32_t read_bootloader(struct unit *unit, unsigned int key)
{
	if (!mode1_is_over(unit->gpu))
		return 0;
	poll_bootloader(unit->gpu, unit->state);
	return read_word(unit, key);
}

static void write_bootloader(struct unit *unit, unsigned int key, uint32_t value)
{
	struct psp *psp = unit->state;
	struct gpu *gpu = unit->gpu;

	if (gpu->stage >= STAGE_PSP) {
		gpu_complain(gpu, "the bootloader was addressed while the secure OS runs");
	} else if (psp->bootloader.running) {
		gpu_complain(gpu,
			     "the bootloader was addressed without waiting for its last answer");
	} else {
		psp->mailbox[key] = value;
		if (key == BOOTLOADER_COMMAND) {
			hdp_check_read_back(gpu);
			psp->bootloader = TASK_STARTED;
		}
	}
}

/* It counts, and psp_v13_0_bootloader_load_sos() waits for it to change. */
static uint32_t read_sign_of_life(struct unit *unit, unsigned int key)
{
	struct psp *psp = unit->state;

	poll_bootloader(unit->gpu, psp);
	return psp->mailbox[key] ? psp->mailbox[key]++ : 0;
}

static bool create_ring(struct gpu *gpu, struct psp *psp)
{
	uint64_t address = join(psp->mailbox[RING_ADDRESS_LO], psp->mailbox[RING_ADDRESS_HI]);
	uint32_t size = psp->mailbox[RING_SIZE];
	struct spot spot;

	check_link_is_awake(gpu);
	if (psp->ring.dwords) {
		gpu_complain(gpu, "the PSP's ring was created while an earlier one exists");
		return false;
	}
	if (address % PAGE || !size || size % (4 * FRAME_DWORDS)) {
		gpu_complain(gpu,
			     "the PSP's ring of %u bytes at %#" PRIx64
			     " is not of whole, aligned frames",
			     size, address);
		return false;
	}
	if (!hub_locate(gpu->mm_hubs[0], 0, address, false, "the PSP's ring", &spot))
		return false;
	psp->ring = (struct psp_ring){ .address = address, .dwords = size / 4 };
	psp_ring_expect_frame(gpu);
	return true;
}

static bool control_ring(struct gpu *gpu, struct psp *psp, uint32_t command)
{
	if (command == INIT_GPCOM_RING)
		return !gpu_refuses(gpu, STEP_RING) && create_ring(gpu, psp);
	if (command != DESTROY_RINGS) {
		gpu_complain(gpu, "the PSP's control command %#x is unknown or not simulated",
			     command);
		return false;
	}
	psp->ring = (struct psp_ring){ 0 };
	psp->mailbox[RING_SIZE] = 0;
	return true;
}

static uint32_t read_control(struct unit *unit, unsigned int key)
{
	struct psp *psp = unit->state;
	uint32_t command = psp->mailbox[key];

	poll_bootloader(unit->gpu, psp);
	if (task_ends(unit->gpu, &psp->control, STEP_RING))
		psp->mailbox[key] = READY | (command & 0xf0000) |
				    (control_ring(unit->gpu, psp, command) ? 0 : REFUSED);
	return psp->mailbox[key];
}

static void write_control(struct unit *unit, unsigned int key, uint32_t value)
{
	struct psp *psp = unit->state;
	struct gpu *gpu = unit->gpu;

	if (gpu->stage < STAGE_PSP) {
		gpu_complain(gpu, "the PSP's ring was set up before the secure OS was seen to run");
	} else if (psp->control.running) {
		gpu_complain(gpu, "the PSP's ring was set up without waiting for its last answer");
	} else {
		psp->mailbox[key] = value;
		if (key == RING_COMMAND)
			psp->control = TASK_STARTED;
	}
}

static uint32_t read_pointer(struct unit *unit, unsigned int key)
{
	const struct psp *psp = unit->state;

	return key == RING_WPTR ? psp->ring.wptr : psp->ring.rptr;
}

static void write_pointer(struct unit *unit, unsigned int key, uint32_t value)
{
	(void)key;
	psp_ring_kick(unit->gpu, value);
}

#define C2PMSG(n, read, write, flags) \
	{ "MP0_SMN_C2PMSG_" #n, ALWAYS_AT(0, 0x40 + (n)), read, write, n, flags }

static const struct reg regs[] = {
	C2PMSG(35, read_bootloader, write_bootloader, REG_OBSERVABLE),
	C2PMSG(36, read_word, write_bootloader, 0),
	C2PMSG(58, read_word, NULL, REG_OBSERVABLE),
	C2PMSG(59, read_word, NULL, REG_OBSERVABLE),
	C2PMSG(64, read_control, write_control, 0),
	C2PMSG(67, read_pointer, write_pointer, 0),
	C2PMSG(68, read_pointer, NULL, 0),
	C2PMSG(69, read_word, write_control, 0),
	C2PMSG(70, read_word, write_control, 0),
	C2PMSG(71, read_word, write_control, 0),
	C2PMSG(81, read_sign_of_life, NULL, REG_OBSERVABLE),
	C2PMSG(126, read_word, NULL, REG_OBSERVABLE),
};

static void create(struct gpu *gpu)
{
	/* ucode.c reads the folder when it is first needed. */
	sim_option(gpu->card, "firmware");
	gpu->psp = gpu_add_unit(gpu, &psp_part, HWID_MP0, 0, sizeof(struct psp));
	gpu_map(gpu->psp, regs, SIM_COUNT(regs), 0, 0);
}

/* psp_hw_fini() destroys the ring and the TMR, so only a driver that was cut off leaves them. */
static void enter_stage(struct unit *unit)
{
	struct psp *psp = unit->state;
	struct gpu *gpu = unit->gpu;

	*psp = (struct psp){ .mailbox[BOOTLOADER_COMMAND] = READY };
	gpu->vram.tmr_bytes = 0;
	if (gpu->stage >= STAGE_PSP)
		start_os(psp);
	if (gpu->stage == STAGE_BUSY) {
		psp->ring =
			(struct psp_ring){ gpu->vram.mc_base + SIM_MIB(2), PAGE / 4, 0x240, 0x240 };
		psp->mailbox[RING_SIZE] = PAGE;
		psp->has_tmr = true;
	}
}

/* soc15_need_reset_on_init() resets no Instinct, so amdgpu would meet what it finds there. */
static const char *unfit(struct unit *unit)
{
	const struct psp *psp = unit->state;

	if (psp->bootloader.running || psp->control.running || psp->ring.rptr != psp->ring.wptr)
		return "a command is under way";
	if (unit->gpu->chip->level != GFX9)
		return NULL;
	if (psp->ring.dwords)
		return "its ring was not destroyed";
	return psp->has_tmr ? "its TMR was not destroyed" : NULL;
}

static void abandon(struct unit *unit)
{
	struct psp *psp = unit->state;

	psp->bootloader.running = false;
	psp->control.running = false;
	psp->ring.rptr = psp->ring.wptr;
	psp->mailbox[BOOTLOADER_COMMAND] = READY;
	if (unit->gpu->stage >= STAGE_PSP)
		psp->mailbox[RING_COMMAND] = READY;
}

const struct part psp_part = {
	.name = "PSP",
	.create = create,
	.enter_stage = enter_stage,
	.unfit = unfit,
	.abandon = abandon,
	.tick = psp_ring_tick,
};
