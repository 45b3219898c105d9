// SPDX-License-Identifier: MIT
/*
 * The secure OS's ring. The layouts are those of psp_gfx_if.h, and the order of commands that of
 * psp_hw_start() and psp_load_non_psp_fw(). It takes one frame at each tick.
 */
#include <inttypes.h>
#include <string.h>

#include "amd/hub.h"
#include "amd/psp.h"
#include "amd/xcc.h"

#define TMR_BYTES     0x1300000 /* what a table of contents asks for */
#define TMR_ALIGNMENT 0x100000
#define VIRT_PHY_ADDR 2

#define STATUS_UNKNOWN_COMMAND 0x100
#define STATUS_BAD_PARAMETERS  0xffff0006

struct frame {
	uint32_t command_lo, command_hi, command_size;
	uint32_t fence_lo, fence_hi, fence_value;
	uint32_t reserved[10];
};

struct response {
	uint32_t status, session, fw_address_lo, fw_address_hi, tmr_size;
	uint32_t reserved[11];
	uint32_t reserve_hi, reserve_lo, reserve_size;
	uint32_t unused[5];
};

struct command {
	uint32_t size, version, id;
	uint32_t for_rbi[4];
	union {
		struct {
			uint32_t lo, hi, size, type;
		} load;
		struct {
			uint32_t lo, hi, size, flags, physical_lo, physical_hi;
		} tmr;
		uint32_t partitions;
		uint8_t room[864 - 28];
	};
	struct response response;
};

static bool refuse(struct gpu *gpu, const char *why)
{
	gpu_complain(gpu, "the PSP %s", why);
	return false;
}

static bool load_toc(struct gpu *gpu, struct psp *psp, struct command *command)
{
	if (!psp_verify(gpu, join(command->load.lo, command->load.hi), command->load.size,
			&gpu_ucode(gpu)->sos[psp->aux][SOS_TOC]))
		return false;
	psp->has_toc = true;
	command->response.tmr_size = TMR_BYTES;
	return true;
}

/* Only PSP 13.0.0 is lent its region by the driver. The others have theirs from boot. */
static bool set_up_tmr(struct gpu *gpu, struct psp *psp, struct command *command)
{
	uint64_t offset = join(command->tmr.lo, command->tmr.hi) - gpu->vram.mc_base;
	uint64_t physical = join(command->tmr.physical_lo, command->tmr.physical_hi);
	uint64_t usable = gpu->card->pci.vram_size - gpu->chip->reserved_bytes;

	if (psp->has_tmr)
		return refuse(gpu, "was given a second TMR");
	if (gpu->chip->level == GFX12 || (gpu->chip->level == GFX9 && command->tmr.size))
		return refuse(gpu, "was lent a TMR, though it has its own from boot");
	if (gpu->chip->level == GFX11) {
		if (!psp->has_toc || !psp->loaded[FW_SMU])
			return refuse(
				gpu,
				"was given its TMR before the table of contents and the SMU's firmware");
		if (command->tmr.size < TMR_BYTES || offset % TMR_ALIGNMENT || offset > usable ||
		    command->tmr.size > usable - offset)
			return refuse(
				gpu,
				"was given a TMR that is small, unaligned or not in free VRAM");
		if (!(command->tmr.flags & VIRT_PHY_ADDR) ||
		    physical != gpu->vram.physical_base + offset)
			return refuse(gpu, "was given a TMR whose physical address is not its own");
		gpu->vram.tmr = offset;
		gpu->vram.tmr_bytes = command->tmr.size;
	}
	psp->has_tmr = true;
	return true;
}

/* The firmware in it goes too. */
static bool destroy_tmr(struct gpu *gpu, struct psp *psp, struct command *command)
{
	(void)command;
	if (!psp->has_tmr)
		return refuse(gpu, "has no TMR to destroy");
	psp->has_tmr = false;
	gpu->vram.tmr_bytes = 0;
	memset(psp->loaded, 0, sizeof(psp->loaded));
	return true;
}

/* The first image that is required and has not been loaded, or NULL. */
static const char *missing_image(struct gpu *gpu, const struct psp *psp)
{
	const struct image *images = gpu_ucode(gpu)->images;

	for (unsigned int type = 0; type < FW_TYPES; type++) {
		if (images[type].required && !psp->loaded[type])
			return images[type].name;
	}
	return NULL;
}

/* Why firmware of @type cannot be taken now, or NULL. */
static const char *untimely(const struct gpu *gpu, const struct psp *psp, unsigned int type)
{
	enum gfx_level level = gpu->chip->level;

	if (level == GFX9)
		return psp->has_tmr ? NULL : "before the TMR was set up";
	if (type == FW_REG_LIST)
		return psp->autoloaded ? NULL : "before the autoload";
	if (psp->autoloaded || gpu->stage >= STAGE_READY)
		return "while earlier firmware runs, which only a reset stops";
	if (!psp->has_toc)
		return "before the table of contents";
	if (type == FW_SMU)
		return NULL;
	if (!psp->loaded[FW_SMU])
		return "before the SMU's firmware";
	if (level == GFX11 && !psp->has_tmr)
		return "before the TMR was set up";
	return psp->loaded[FW_RLC_G] ? "after RLC_G, which comes last" : NULL;
}

static bool load_firmware(struct gpu *gpu, struct psp *psp, struct command *command)
{
	const struct ucode *ucode = gpu_ucode(gpu);
	uint64_t address = join(command->load.lo, command->load.hi);
	uint32_t type = command->load.type;
	const struct image *image;
	const char *why;

	if (type >= FW_TYPES || (type != FW_REG_LIST && !ucode->images[type].name)) {
		gpu_complain(
			gpu,
			"the PSP was given firmware of type %u, which this card has no use for",
			type);
		return false;
	}
	image = type == FW_REG_LIST ? &ucode->sos[psp->aux][SOS_RL] : &ucode->images[type];
	why = address % PAGE ? "at an address that does not start a page" :
			       untimely(gpu, psp, type);
	if (why) {
		gpu_complain(gpu, "the PSP was given %s %s", image->name, why);
		return false;
	}
	if (!psp_verify(gpu, address, command->load.size, image))
		return false;
	psp->loaded[type] = true;
	if (type == FW_SMU)
		smu_start(gpu);
	if (gpu->chip->level == GFX9 && psp->loaded[FW_REG_LIST] && !missing_image(gpu, psp))
		rlc_start(gpu);
	return true;
}

static bool autoload(struct gpu *gpu, struct psp *psp, struct command *command)
{
	const char *missing = missing_image(gpu, psp);

	(void)command;
	if (gpu->chip->level == GFX9 || psp->autoloaded)
		return refuse(gpu, "was told to start an autoload that it lacks, or has started");
	if (missing) {
		gpu_complain(gpu, "the PSP was told to start the autoload without %s", missing);
		return false;
	}
	psp->autoloaded = true;
	rlc_start(gpu);
	return true;
}

static bool partition(struct gpu *gpu, struct psp *psp, struct command *command)
{
	(void)psp;
	if (gpu->chip->level != GFX9 || command->partitions != 1)
		return refuse(
			gpu,
			"was asked for partitions, which only gfx9 has; only one is simulated");
	xccs_join(gpu);
	return true;
}

static bool tell_reservation(struct gpu *gpu, struct psp *psp, struct command *command)
{
	uint64_t start = gpu->card->pci.vram_size - gpu->chip->reserved_bytes;

	(void)psp;
	command->response.reserve_lo = start;
	command->response.reserve_hi = start >> 32;
	command->response.reserve_size = gpu->chip->reserved_bytes;
	return true;
}

/* This card has no second reservation. */
static bool tell_extension(struct gpu *gpu, struct psp *psp, struct command *command)
{
	tell_reservation(gpu, psp, command);
	command->response.reserve_size = 0;
	return true;
}

static const struct handler {
	uint32_t id;
	const char *name;
	enum gpu_step step;
	bool (*run)(struct gpu *gpu, struct psp *psp, struct command *command);
} handlers[] = {
	{ 0x05, "SETUP_TMR", STEP_TMR, set_up_tmr },
	{ 0x06, "LOAD_IP_FW", STEP_FIRMWARE, load_firmware },
	{ 0x07, "DESTROY_TMR", STEP_NONE, destroy_tmr },
	{ 0x20, "LOAD_TOC", STEP_TOC, load_toc },
	{ 0x21, "AUTOLOAD_RLC", STEP_NONE, autoload },
	{ 0x27, "SRIOV_SPATIAL_PART", STEP_NONE, partition },
	{ 0x50, "FB_FW_RESERV_ADDR", STEP_NONE, tell_reservation },
	{ 0x51, "FB_FW_RESERV_EXT_ADDR", STEP_NONE, tell_extension },
};

/* False if it is to give no answer. */
static bool run(struct gpu *gpu, struct psp *psp, struct command *command)
{
	const struct handler *handler = handlers;

	command->response = (struct response){ .status = STATUS_UNKNOWN_COMMAND };
	while (handler->id != command->id) {
		if (++handler == handlers + SIM_COUNT(handlers)) {
			gpu_complain(gpu, "the PSP's command %#x is unknown or not simulated",
				     command->id);
			return true;
		}
	}
	if (!gpu_reach(gpu, handler->step))
		return false;
	gpu_trace(gpu, "# PSP command %s", handler->name);
	command->response.status =
		!gpu_refuses(gpu, handler->step) && handler->run(gpu, psp, command) ?
			0 :
			STATUS_BAD_PARAMETERS;
	return true;
}

static void take_frame(struct gpu *gpu, struct psp *psp, uint64_t address)
{
	struct unit *hub = gpu->mm_hubs[0];
	struct command command;
	struct frame frame;

	if (!hub_read(hub, 0, address, &frame, sizeof(frame), "a PSP frame"))
		return;
	address = join(frame.command_lo, frame.command_hi);
	if (address % PAGE) {
		refuse(gpu, "was given a command that does not start a page");
		return;
	}
	if (!hub_read(hub, 0, address, &command, sizeof(command), "a PSP command") ||
	    !run(gpu, psp, &command))
		return;
	hub_write(hub, 0, address + offsetof(struct command, response), &command.response,
		  sizeof(command.response), "a PSP response");
	hub_write(hub, 0, join(frame.fence_lo, frame.fence_hi), &frame.fence_value,
		  sizeof(frame.fence_value), "the PSP's fence");
}

void psp_ring_expect_frame(struct gpu *gpu)
{
	const struct psp_ring *ring = &((struct psp *)gpu->psp->state)->ring;
	struct spot spot;

	if (hub_locate(gpu->mm_hubs[0], 0, ring->address + 4ull * ring->wptr, false,
		       "the PSP's ring", &spot) &&
	    !spot.system)
		hdp_watch(gpu, spot.address);
}

void psp_ring_tick(struct unit *unit)
{
	struct psp *psp = unit->state;
	struct psp_ring *ring = &psp->ring;
	uint64_t frame = ring->address + 4ull * ring->rptr;

	if (ring->rptr == ring->wptr)
		return;
	ring->rptr = (ring->rptr + FRAME_DWORDS) % ring->dwords;
	take_frame(unit->gpu, psp, frame);
}

void psp_ring_kick(struct gpu *gpu, uint32_t wptr)
{
	struct psp_ring *ring = &((struct psp *)gpu->psp->state)->ring;

	if (!ring->dwords) {
		refuse(gpu, "has no ring, and its write pointer was moved");
	} else if (wptr >= ring->dwords || wptr % FRAME_DWORDS) {
		gpu_complain(gpu,
			     "the PSP's write pointer %#x is not a frame's dword in a ring of %#x",
			     wptr, ring->dwords);
	} else {
		hdp_check_read_back(gpu);
		ring->wptr = wptr;
		psp_ring_expect_frame(gpu);
	}
}
