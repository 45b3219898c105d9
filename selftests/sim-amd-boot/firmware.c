// SPDX-License-Identifier: MIT
/* The driver's dealings with the PSP and the SMU. */
#include <string.h>

#include "sim-amd-boot/driver.h"

#define READY	    0x80000000
#define RING_DWORDS 128 /* so small that it wraps */
#define STATUS	    216 /* dwords of a command */
#define TMR_SIZE    220

uint32_t smu_message(struct driver *driver, uint32_t message, uint32_t argument)
{
	set(driver, SMU(90), 0);
	set(driver, SMU(82), argument);
	set(driver, SMU(66), message);
	wait_for(driver, SMU(90), UINT32_MAX, 1);
	return get(driver, SMU(82));
}

void reset_if_warm(struct driver *driver)
{
	if (!get(driver, PSP(81)) || !does(driver, "reset", NULL))
		return;
	set_master(driver, !does(driver, "stop mastering", NULL));
	if (driver->level == GFX9) {
		smu_message(driver, 3, 1);
	} else {
		set(driver, SMU(53), 0);
		set(driver, SMU(75), 2);
		set(driver, SMU(54), 0);
	}
	driver->rack.now_ns += 500000000;
	if (does(driver, "restore", NULL))
		set_master(driver, false);
	if (does(driver, "wake", NULL))
		wait_for(driver, PSP(35), UINT32_MAX, READY);
	if (!is_stopped(driver) && get(driver, PSP(81)))
		driver->timed_out = "the reset";
}

static uint64_t mc_address(struct driver *driver, uint64_t offset)
{
	return driver->gpu->vram.mc_base + offset;
}

/* False if it is to be left out. */
static bool stage_image(struct driver *driver, const struct image *image)
{
	uint8_t *buffer = in_vram(driver, FIRMWARE_BUFFER);
	uint64_t last;

	if (!image->bytes)
		return false;
	last = image->bytes[image->size - 1];
	if (!does(driver, image->name, &last))
		return false;
	memcpy(buffer, image->bytes, image->size);
	buffer[image->size - 1] = last;
	flush_hdp(driver, "flush firmware");
	return true;
}

static void start_os(struct driver *driver, const struct image *parts)
{
	static const uint32_t components[][2] = {
		{ SOS_KDB, 0x80000 },	  { SOS_SPL, 0x10000000 },	 { SOS_SYS_DRV, 0x10000 },
		{ SOS_SOC_DRV, 0xb0000 }, { SOS_INTF_DRV, 0xd0000 },	 { SOS_DBG_DRV, 0xc0000 },
		{ SOS_RAS_DRV, 0xe0000 }, { SOS_IPKEYMGR_DRV, 0xf0000 }, { SOS_OS, 0x20000 },
	};

	for (size_t i = 0; i < SIM_COUNT(components); i++) {
		enum sos_part part = components[i][0];

		if (!parts[part].bytes)
			continue;
		if (part == SOS_SPL && driver->level == GFX11 &&
		    does(driver, "key database again", NULL))
			part = SOS_KDB;
		if (!stage_image(driver, &parts[part]))
			continue;
		set(driver, PSP(36), mc_address(driver, FIRMWARE_BUFFER) >> 20);
		set(driver, PSP(35), components[i][1]);
		wait_for(driver, PSP(35), UINT32_MAX, READY);
	}
}

static void control_ring(struct driver *driver, uint32_t request)
{
	set(driver, PSP(64), request);
	wait_for(driver, PSP(64), READY | 0xffff, READY);
}

/* Gives the command as the PSP left it. */
static const uint32_t *submit(struct driver *driver, const char *point, uint32_t id,
			      const uint32_t arguments[6])
{
	uint64_t address = mc_address(driver, PSP_COMMAND), fence = mc_address(driver, PSP_FENCE);
	uint32_t *words = in_vram(driver, PSP_COMMAND), wptr = get(driver, PSP(67));
	const uint32_t frame[16] = {
		address, address >> 32, 0, fence, fence >> 32, ++driver->fence
	};

	if (!does(driver, point, NULL) || wptr >= RING_DWORDS)
		return words;
	memset(words, 0, 1024);
	words[2] = id;
	if (arguments)
		memcpy(words + 7, arguments, 6 * sizeof(*words));
	memcpy(in_vram(driver, PSP_RING + 4ull * wptr), frame, sizeof(frame));
	flush_hdp(driver, "flush frame");
	set(driver, PSP(67), does(driver, "wrap", NULL) ? (wptr + 16) % RING_DWORDS : wptr + 16);
	wait_for_word(driver, "the PSP's fence", in_vram(driver, PSP_FENCE), driver->fence);
	if (!is_stopped(driver) && words[STATUS])
		driver->timed_out = "a good status";
	return words;
}

static const uint32_t *load(struct driver *driver, uint32_t id, const struct image *image,
			    uint64_t type)
{
	uint64_t address = mc_address(driver, FIRMWARE_BUFFER), size = image->size;

	if (!stage_image(driver, image))
		return NULL;
	does(driver, "image size", &size);
	does(driver, "image type", &type);
	return submit(driver, "load", id, (uint32_t[6]){ address, address >> 32, size, type });
}

static void set_up_tmr(struct driver *driver, uint64_t size)
{
	uint64_t address = mc_address(driver, TMR),
		 physical = driver->gpu->vram.physical_base + TMR;

	does(driver, "TMR size", &size);
	does(driver, "TMR physical address", &physical);
	submit(driver, "TMR", 5,
	       driver->level == GFX9 ?
		       NULL :
		       (uint32_t[6]){ address, address >> 32, size, 2, physical, physical >> 32 });
}

static void load_images(struct driver *driver, const struct ucode *ucode, const struct image *parts)
{
	const uint32_t *reply = load(driver, 0x20, &parts[SOS_TOC], 0);
	uint32_t tmr_size = reply ? reply[TMR_SIZE] : 0;
	uint64_t last = FW_RLC_G;

	load(driver, 6, &ucode->images[FW_SMU], FW_SMU);
	if (driver->level != GFX12)
		set_up_tmr(driver, tmr_size);
	does(driver, "last image", &last);
	for (unsigned int type = 0; type < FW_TYPES; type++) {
		if (type != FW_SMU && type != last)
			load(driver, 6, &ucode->images[type], type);
	}
	load(driver, 6, &ucode->images[last], last);
	if (driver->level != GFX9)
		submit(driver, "autoload", 0x21, NULL);
	load(driver, 6, &parts[SOS_RL], FW_REG_LIST);
	if (driver->level == GFX9)
		submit(driver, "partition", 0x27, (uint32_t[6]){ 1 });
}

/* Its messages for gfx9 are one lower here, and six lower for clocks. */
static void start_smu(struct driver *driver)
{
	uint64_t table = mc_address(driver, SMU_TABLE);
	unsigned int lower = driver->level == GFX9;

	if (does(driver, "SMU table", &table)) {
		smu_message(driver, 0xe - lower, table >> 32);
		smu_message(driver, 0xf - lower, table);
	}
	if (does(driver, "features", NULL))
		smu_message(driver, 0x6 - lower, 0);
	smu_message(driver, 0x19 - 6 * lower, 2 << 16 | 2000);
}

void load_firmware(struct driver *driver)
{
	const struct ucode *ucode = gpu_ucode(driver->gpu);
	uint64_t ring = mc_address(driver, PSP_RING);
	uint64_t aux = ucode->sos[1][SOS_OS].bytes &&
		       get(driver, (struct name){ &smu_part, "MP1_PUB_SCRATCH0", 0, 0 }) < 0x557300;

	does(driver, "system", &aux);
	if (!get(driver, PSP(81)))
		start_os(driver, ucode->sos[aux]);
	set(driver, PSP(69), ring);
	set(driver, PSP(70), ring >> 32);
	set(driver, PSP(71), 4 * RING_DWORDS);
	control_ring(driver, 0x20000);
	load_images(driver, ucode, ucode->sos[aux]);
	start_smu(driver);
}

void unload_firmware(struct driver *driver)
{
	if (does(driver, "lower clocks", NULL))
		smu_message(driver, driver->level == GFX9 ? 0x13 : 0x19, 2 << 16);
	if (driver->level != GFX9)
		return;
	submit(driver, "destroy TMR", 7, NULL);
	if (does(driver, "destroy ring", NULL))
		control_ring(driver, 0x30000);
}
