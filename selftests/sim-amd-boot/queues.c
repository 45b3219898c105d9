// SPDX-License-Identifier: MIT
/* The driver's queues: PM4 on the first XCC, SDMA on the first engine, and on gfx9 AQL on all. */
#include <string.h>

#include "amd/xcc.h"
#include "sim-amd-boot/driver.h"

#define PM4_DOORBELL  0x6
#define AQL_DOORBELL  0x8
#define SDMA_DOORBELL 0x200
#define RING_BYTES    4096

/* Within POINTERS. The first two are where an amd_queue_t has them. */
#define AQL_WPTR  0x038
#define AQL_RPTR  0x080
#define AQL_BASE  0x088 /* read_dispatch_id_field_base_byte_offset */
#define PM4_WPTR  0x200
#define PM4_RPTR  0x208
#define SDMA_WPTR 0x210
#define SDMA_RPTR 0x218

#define PACKET3(opcode, words) (3u << 30 | ((words) - 1) << 16 | (opcode) << 8)

static void open_doorbells(struct driver *driver)
{
	struct name port = NBIF("S2A_DOORBELL_ENTRY_0_CTRL"), fence = NBIF("XCC_DOORBELL_FENCE");
	uint32_t absent = 0;

	set(driver, NBIF("RCC_DOORBELL_APER_EN"), 1);
	if (driver->level != GFX9) {
		set(driver, port, 0x30000007);
		port.nth = 3;
		set(driver, port, 0x3000000d);
		port.nth = 2;
		if (does(driver, "SDMA range", NULL))
			set(driver, port, 0x3000001d | SDMA_DOORBELL << 7 | 20 << 17);
		return;
	}
	set(driver, NBIF("BIFC_DOORBELL_ACCESS_EN_PF"), 0xfffff);
	for (unsigned int xcc = 0; xcc < MAX_XCCS; xcc++)
		absent |= !xcc_is_live(driver->gpu, xcc) << xcc;
	for (; fence.nth < MAX_AIDS; fence.nth++)
		set(driver, fence, fence.nth ? 0x10000 : absent);
	port.nth = 1;
	set(driver, port, 0x1000001d | 0xe << 7 | 20 << 17);
	if (does(driver, "SDMA range", NULL))
		set(driver, (struct name){ &doorbell_part, "DOORBELL0_CTRL_ENTRY_0", 0, 1 },
		    SDMA_DOORBELL | 20 << 10);
}

static void start_mec(struct driver *driver, unsigned int xcc)
{
	uint64_t start = gpu_ucode(driver->gpu)->mec_start >> 2;

	set(driver, GC(xcc, "SH_MEM_CONFIG"), driver->level == GFX9 ? 0x18 : 0xc00c);
	set(driver, GC(xcc, "CP_MEC_DOORBELL_RANGE_UPPER"), 0xf8);
	set(driver, GC(xcc, "CP_ME1_PIPE0_INT_CNTL"), 0x05000000);
	if (driver->level == GFX9) {
		set(driver, GC(xcc, "CP_MEC_CNTL"), 0);
		return;
	}
	set(driver, GC(xcc, "GRBM_GFX_CNTL"), 1 << 2);
	set(driver, GC(xcc, "CP_MEC_RS64_PRGRM_CNTR_START"), start);
	set(driver, GC(xcc, "CP_MEC_RS64_PRGRM_CNTR_START_HI"), start >> 32);
	set(driver, GC(xcc, "GRBM_GFX_CNTL"), 0);
	if (does(driver, "pipe reset", NULL))
		set(driver, GC(xcc, "CP_MEC_RS64_CNTL"), 0x40010000);
	set(driver, GC(xcc, "CP_MEC_RS64_CNTL"), 0x04000000);
}

static void set_halves(struct driver *driver, struct name low, const char *high, uint64_t value)
{
	set(driver, low, value);
	low.reg = high;
	set(driver, low, value >> 32);
}

/* Queue 0 is PM4, and queue 1 AQL. */
static void load_queue(struct driver *driver, unsigned int xcc, bool aql, bool is_first)
{
	uint64_t offset = DESCRIPTORS + (2ull * xcc + aql) * PAGE, pointers = VIRTUAL + POINTERS;
	uint64_t ring = (VIRTUAL + (aql ? AQL_RING : PM4_RING)) >> 8;
	uint32_t *mqd = in_vram(driver, offset), control = __builtin_ctz(RING_BYTES / 4) - 1;

	memset(mqd, 0, PAGE);
	memcpy(mqd + 128 + HQD_BASE, &ring, sizeof(ring));
	flush_hdp(driver, "flush descriptor");
	if (aql && does(driver, "slots", NULL))
		control |= 2 << 25 | (is_first ? 0 : 1 << 27);
	set(driver, GC(xcc, "GRBM_GFX_CNTL"), 1 << 2 | aql << 8);
	set_halves(driver, GC(xcc, "CP_MQD_BASE_ADDR"), "CP_MQD_BASE_ADDR_HI",
		   driver->gpu->vram.mc_base + offset);
	set_halves(driver, GC(xcc, "CP_HQD_PQ_BASE"), "CP_HQD_PQ_BASE_HI", ring);
	set_halves(driver, GC(xcc, "CP_HQD_PQ_RPTR_REPORT_ADDR"), "CP_HQD_PQ_RPTR_REPORT_ADDR_HI",
		   pointers + (aql ? AQL_RPTR : PM4_RPTR));
	set_halves(driver, GC(xcc, "CP_HQD_PQ_WPTR_POLL_ADDR"), "CP_HQD_PQ_WPTR_POLL_ADDR_HI",
		   pointers + (aql ? AQL_WPTR : PM4_WPTR));
	set_halves(driver, GC(xcc, "CP_HQD_EOP_BASE_ADDR"), "CP_HQD_EOP_BASE_ADDR_HI",
		   (VIRTUAL + EOP_BUFFER) >> 8);
	set(driver, GC(xcc, "CP_HQD_PQ_CONTROL"), control);
	set(driver, GC(xcc, "CP_HQD_AQL_CONTROL"), aql);
	set(driver, GC(xcc, "CP_HQD_PQ_DOORBELL_CONTROL"),
	    HQD_DOORBELL_ENABLE | (aql ? AQL_DOORBELL : PM4_DOORBELL) << 2);
	set(driver, GC(xcc, "CP_HQD_DEQUEUE_REQUEST"), 0);
	set(driver, GC(xcc, "CP_HQD_ACTIVE"), 1);
	set(driver, GC(xcc, "GRBM_GFX_CNTL"), 0);
}

static void start_sdma(struct driver *driver)
{
	set(driver, SDMA("CNTL"), driver->level == GFX9 ? 3 : 1);
	set(driver, SDMA(driver->level == GFX12 ? "MCU_CNTL" : "F32_CNTL"), 0);
	set_halves(driver, SDMA("RB_BASE"), "RB_BASE_HI", (VIRTUAL + SDMA_RING) >> 8);
	set_halves(driver, SDMA("RB_RPTR_ADDR_LO"), "RB_RPTR_ADDR_HI",
		   VIRTUAL + POINTERS + SDMA_RPTR);
	set_halves(driver, SDMA("RB_WPTR_POLL_ADDR_LO"), "RB_WPTR_POLL_ADDR_HI",
		   VIRTUAL + POINTERS + SDMA_WPTR);
	set(driver, SDMA("DOORBELL_OFFSET"), SDMA_DOORBELL << 2);
	set(driver, SDMA("DOORBELL"), 1 << 28);
	set(driver, SDMA("RB_CNTL"), 0x1001 | __builtin_ctz(RING_BYTES / 4) << 1);
}

static unsigned int first_xcc(const struct driver *driver)
{
	return xcc_is_live(driver->gpu, 0) ? 0 : 1;
}

void boot(struct driver *driver)
{
	driver->pm4_wptr = driver->sdma_wptr = driver->aql_wptr = 0;
	wait_for(driver, (struct name){ &boot_part, "MP0_SMN_C2PMSG_33", 0, 0 }, 1u << 31,
		 1u << 31);
	reset_if_warm(driver);
	if (!is_stopped(driver))
		set_master(driver, true);
	open_doorbells(driver);
	start_memory(driver);
	load_firmware(driver);
	if (driver->level != GFX9)
		wait_for(driver, GC(0, "RLC_RLCS_BOOTLOAD_STATUS"), 1u << 31, 1u << 31);
	if (does(driver, "graphics hubs", NULL))
		start_hubs(driver, &gc_hub_part);
	for (unsigned int xcc = 0; xcc < MAX_XCCS; xcc++) {
		if (!xcc_is_live(driver->gpu, xcc))
			continue;
		start_mec(driver, xcc);
		if (driver->level == GFX9 && (xcc != 5 || does(driver, "sixth XCC", NULL)))
			load_queue(driver, xcc, true, xcc == first_xcc(driver));
	}
	load_queue(driver, first_xcc(driver), false, true);
	start_sdma(driver);
}

static void send_pm4(struct driver *driver, const uint32_t *packet)
{
	size_t words = (packet[0] >> 16 & 0x3fff) + 2;

	memcpy(in_ram(driver, PM4_RING) + driver->pm4_wptr, packet, 4 * words);
	*in_ram(driver, POINTERS + PM4_WPTR) = driver->pm4_wptr += words;
	ring_doorbell(driver, PM4_DOORBELL, driver->pm4_wptr);
}

void pm4_write(struct driver *driver, uint64_t address, uint32_t value)
{
	send_pm4(driver,
		 (uint32_t[]){ PACKET3(0x37, 4), 5 << 8 | 1 << 20, address, address >> 32, value });
}

void pm4_release(struct driver *driver, uint64_t address, uint32_t value)
{
	send_pm4(driver, (uint32_t[]){ PACKET3(0x49, 7), 0x514, 1 << 29 | 2 << 24, address,
				       address >> 32, value, 0, value });
}

void pm4_wait(struct driver *driver, uint64_t address, uint32_t value)
{
	send_pm4(driver, (uint32_t[]){ PACKET3(0x3c, 6), 0x13, address, address >> 32, value,
				       UINT32_MAX, 4 });
}

void sdma_fence(struct driver *driver, uint64_t address, uint32_t value)
{
	const uint32_t packets[] = {
		5 | (driver->level == GFX9 ? 0 : 3 << 16), address, address >> 32, value, 6, value
	};

	memcpy(in_ram(driver, SDMA_RING + driver->sdma_wptr), packets, sizeof(packets));
	*in_ram(driver, POINTERS + SDMA_WPTR) = driver->sdma_wptr += sizeof(packets);
	ring_doorbell(driver, SDMA_DOORBELL, driver->sdma_wptr);
}

/* A barrier that waits for nothing, and takes 1 from the signal at @offset. */
static void aql_barrier(struct driver *driver, uint64_t offset)
{
	uint32_t *packet = in_ram(driver, AQL_RING + 64 * driver->aql_wptr);
	uint64_t signal = VIRTUAL + offset;

	*in_ram(driver, offset) = 1; /* AMD_SIGNAL_KIND_USER */
	*in_ram(driver, offset + 8) = 1;
	*in_ram(driver, POINTERS + AQL_BASE) = AQL_RPTR;
	memcpy(packet + 14, &signal, sizeof(signal));
	packet[0] = 3 | 2 << 9 | 2 << 11;
	*in_ram(driver, POINTERS + AQL_WPTR) = ++driver->aql_wptr;
	ring_doorbell(driver, AQL_DOORBELL, driver->aql_wptr - 1);
	wait_for_word(driver, "the AQL queue", in_ram(driver, offset + 8), 0);
}

void work(struct driver *driver)
{
	uint32_t value = ++driver->fence;

	pm4_write(driver, VIRTUAL_HUGE + 0x12340, value);
	wait_for_word(driver, "the PM4 queue", in_vram(driver, HUGE_PAGE + 0x12340), value);
	sdma_fence(driver, VIRTUAL + DATA, value);
	wait_for_word(driver, "the SDMA queue", in_ram(driver, DATA), value);
	if (driver->level == GFX9)
		aql_barrier(driver, DATA + 0x100);
}

void dequeue(struct driver *driver, unsigned int xcc, unsigned int queue, uint32_t kind)
{
	set(driver, GC(xcc, "GRBM_GFX_CNTL"), 1 << 2 | queue << 8);
	set(driver, GC(xcc, "CP_HQD_DEQUEUE_REQUEST"), kind);
	wait_for(driver, GC(xcc, "CP_HQD_ACTIVE"), 1, 0);
	set(driver, GC(xcc, "GRBM_GFX_CNTL"), 0);
}

void shut_down(struct driver *driver)
{
	if (does(driver, "stop SDMA", NULL))
		set(driver, SDMA("RB_CNTL"), 0);
	for (unsigned int xcc = 0; xcc < MAX_XCCS && does(driver, "dequeue", NULL); xcc++) {
		for (unsigned int queue = 0; queue < 2 && xcc_is_live(driver->gpu, xcc); queue++)
			dequeue(driver, xcc, queue, 1);
	}
	if (does(driver, "stop interrupts", NULL))
		set(driver, IH("IH_RB_CNTL"), 0);
	unload_firmware(driver);
	if (!is_stopped(driver))
		set_master(driver, false);
}
