/* SPDX-License-Identifier: MIT */
/*
 * The least driver that the cards accept, which can be told to make one mistake. It takes the
 * registers' places and the firmware's images from the card, so it tests the card's rules and not
 * those. It stops touching the card at the first complaint or time-out.
 */
#ifndef SIM_AMD_BOOT_DRIVER_H
#define SIM_AMD_BOOT_DRIVER_H

#include "amd/bench/rack.h"
#include "amd/ucode.h"

/* Offsets in VRAM. */
#define FIRMWARE_BUFFER SIM_MIB(1)
#define PSP_RING	SIM_MIB(2)
#define PSP_COMMAND	(PSP_RING + 0x1000)
#define PSP_FENCE	(PSP_RING + 0x2000)
#define SMU_TABLE	(PSP_RING + 0x3000)
#define TABLES		(PSP_RING + 0x10000) /* one for each level */
#define DESCRIPTORS	(PSP_RING + 0x20000)
#define HUGE_PAGE	SIM_MIB(4)
#define TMR		SIM_MIB(32)

/* Offsets in RAM, which is mapped at VIRTUAL. HUGE_PAGE is mapped after it. */
#define PM4_RING     0x0000
#define AQL_RING     0x1000
#define SDMA_RING    0x2000
#define POINTERS     0x3000
#define EOP_BUFFER   0x4000
#define IH_RING	     0x5000
#define IH_WPTR	     0x6000
#define DUMMY_PAGE   0x7000
#define DATA	     0x8000
#define MAPPED_PAGES 10
#define VIRTUAL	     0x100000000000
#define VIRTUAL_HUGE (VIRTUAL + SIM_MIB(2))

#define IH_ENTRIES 16

/* A register of the card's, for the functions below. */
struct name {
	const struct part *part;
	const char *reg;
	unsigned int instance, nth;
};

#define NBIF(reg)    ((struct name){ &doorbell_part, reg, 0, 0 })
#define PSP(number)  ((struct name){ &psp_part, "MP0_SMN_C2PMSG_" #number, 0, 0 })
#define SMU(number)  ((struct name){ &smu_part, "MP1_SMN_C2PMSG_" #number, 0, 0 })
#define IH(reg)	     ((struct name){ &ih_part, reg, 0, 0 })
#define GC(xcc, reg) ((struct name){ &gc_part, reg, xcc, 0 })
#define GC_HUB(reg)  ((struct name){ &gc_hub_part, reg, 0, 0 })
#define SDMA(reg)    ((struct name){ &sdma_part, reg, 0, 0 })

/* At each pass of @point, the driver flips those bits, or leaves the step out if there are none. */
struct mistake {
	const char *point; /* a register that it writes or waits for, or a step of its own */
	uint64_t flip;
	bool is_wait;
};

struct driver {
	struct rack rack;
	struct gpu *gpu;
	enum gfx_level level;
	struct mistake mistake;
	bool erred;	       /* it has made the mistake */
	const char *timed_out; /* what it waited for in vain, or NULL */
	uint32_t fence;
	uint64_t pm4_wptr, sdma_wptr, aql_wptr;
};

/* access.c */
/* The card's firmware is in $RIG_TEST_FIRMWARE. */
void plug(struct driver *driver, const char *spec);
bool is_stopped(const struct driver *driver);
/* False if the step is to be left out. @value may be NULL. */
bool does(struct driver *driver, const char *point, uint64_t *value);
uint32_t get(struct driver *driver, struct name name);
void set(struct driver *driver, struct name name, uint32_t value);
void wait_for(struct driver *driver, struct name name, uint32_t mask, uint32_t value);
void wait_for_word(struct driver *driver, const char *what, const void *word, uint32_t value);
void tick(struct driver *driver);
void ring_doorbell(struct driver *driver, uint64_t dword, uint64_t value);
void set_master(struct driver *driver, bool on);
void flush_hdp(struct driver *driver, const char *point);
void *in_vram(struct driver *driver, uint64_t offset);
uint32_t *in_ram(struct driver *driver, uint64_t offset);
uint64_t count_of(struct driver *driver, const char *counter);
/* Gives what the command of one or two words printed. */
const char *command(struct driver *driver, const char *name, const char *argument);

/* firmware.c */
uint32_t smu_message(struct driver *driver, uint32_t message, uint32_t argument);
void reset_if_warm(struct driver *driver);
void load_firmware(struct driver *driver);
void unload_firmware(struct driver *driver);

/* memory.c */
void start_memory(struct driver *driver);
void start_hubs(struct driver *driver, const struct part *part);
void invalidate_hubs(struct driver *driver);
/* The entry of a page of the first 2 MiB at VIRTUAL. */
uint64_t *page_entry(struct driver *driver, uint64_t address);

/* queues.c */
void boot(struct driver *driver);
/* Each of these has a queue write @value to @address, and does not wait. The last two interrupt. */
void pm4_write(struct driver *driver, uint64_t address, uint32_t value);
void pm4_release(struct driver *driver, uint64_t address, uint32_t value);
void sdma_fence(struct driver *driver, uint64_t address, uint32_t value);
/* The compute queue waits until @address holds @value. */
void pm4_wait(struct driver *driver, uint64_t address, uint32_t value);
/* Has every queue write to RAM or VRAM, and waits for that. */
void work(struct driver *driver);
/* 1 drains the queue, and 2 resets its waves. */
void dequeue(struct driver *driver, unsigned int xcc, unsigned int queue, uint32_t kind);
void shut_down(struct driver *driver);

#endif
