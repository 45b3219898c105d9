/* SPDX-License-Identifier: MIT */
/* What the files of the AMD-PCI path share. lib/docs/amd-pci.md describes the boot. */
#ifndef RIG_AMD_PCI_INTERNAL_H
#define RIG_AMD_PCI_INTERNAL_H

#include "amd/engine/path.h"
#include "amd/pci/chips.h"
#include "core/bare/card.h"
#include "core/bare/firmware.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/ranges.h"
#include "core/util.h"

#define ALL_ONES    0xffffffffu
#define VIRTUAL_END (UINT64_C(1) << 47)

#define SEGMENTS_MAX	    12
#define IO_DIES_MAX	    4
#define SDMA_PER_IO_DIE	    4
#define SDMA_MAX	    (IO_DIES_MAX * SDMA_PER_IO_DIE)
#define QUEUES_PER_PIPE	    4
#define FAULT_TEXT_MAX	    512
#define REGISTER_TIMEOUT_NS (2 * NS_PER_S)
#define FIRMWARE_TIMEOUT_NS (5 * NS_PER_S)

/* From amdgpu_doorbell.h, in 64-bit doorbells. */
#define DOORBELL_COMPUTE   0x10
#define DOORBELL_SDMA	   0x100
#define DOORBELLS_PER_SDMA 10

/* The start of VRAM, which even a small BAR shows. Page tables follow it. */
enum vram_place {
	VRAM_PSP_IMAGE = 0, /* aligned to 1 MiB */
	VRAM_PSP_RING = 0x100000,
	VRAM_PSP_COMMAND = 0x101000,
	VRAM_PSP_FENCE = 0x102000,
	VRAM_DEFAULT_PAGE = 0x103000,
	VRAM_RESERVATIONS = 0x104000,
	VRAM_SMU_TABLE = 0x110000,
	VRAM_DESCRIPTORS = 0x180000, /* for each compute slot, one on each die */
	VRAM_PAGE_TABLES = 0x200000,
};

/* One instance of a block. */
struct block {
	struct pci_card *card;
	uint32_t instance;
	uint32_t segments;
	uint32_t bases[SEGMENTS_MAX];
};

/* The VRAM that the running firmware keeps. It outlasts a clean close. */
struct reservations {
	uint64_t top; /* all from here up */
	uint64_t hole, hole_bytes;
};

struct interrupt_ring {
	pthread_mutex_t lock;
	struct amd_memory memory; /* the ring, then the page of its write pointer */
	uint32_t read;
};

struct pinned_clock {
	uint32_t min, max; /* MHz, as they were; 0 unless it is pinned */
};

struct pci_card {
	struct amd_card base; /* first, so that the engine's leads back here */
	struct bare_card bare;
	struct bare_bar vram, doorbells;
	const char *const *firmware_dirs; /* during the open */

	/* From the discovery table. The arrays have only the instances that work. */
	struct versions versions;
	struct chip chip;
	uint64_t vram_bytes;
	struct block nbio[IO_DIES_MAX], memory_hubs[IO_DIES_MAX], gc[RIG_AMD_MAX_DIES];
	struct block sdma[SDMA_MAX], psp, smu, ih, hdp, fabric;
	uint32_t io_dies, dies, sdma_engines;
	uint32_t nbio_version, fabric_version;

	struct firmware files[UCODE_FILE_COUNT]; /* during the open */
	struct ucode ucode;
	uint32_t firmware_sum;

	/* A byte of VRAM has an offset, a memory controller's address, and a physical one. */
	uint64_t vram_address, vram_physical;
	uint64_t aperture_start, aperture_end; /* addresses that bypass the page tables */
	uint64_t virtual_start;
	bool is_in_hive;
	struct reservations reserved;

	bool is_taken_over; /* and so perhaps changed */
	bool is_warm;	    /* the firmware was found running */
	bool has_atomics, has_psp_ring, has_gfx_hub;
	uint32_t psp_fence, staged_bytes;
	struct bare_memory dummy_page;
	struct interrupt_ring interrupts;

	pthread_mutex_t lock; /* for what follows, the hubs' invalidations and the SMU's mailbox */
	struct ranges vram_ranges, table_ranges;
	struct page_table *root;
	uint32_t compute_slots, sdma_slots; /* a bit for each one in use */
	struct pinned_clock pinned[2];
	uint32_t paused_features;
	bool counters_are_clocked;

	_Atomic(const char *) silent_register; /* the first that could not be read */
	atomic_bool is_lost;		       /* it needs a reset */
	atomic_bool is_cut_off; /* it reaches no memory but its own, and is not waited for */
	pthread_mutex_t loss_lock;
	char loss_cause[FAULT_TEXT_MAX];
};

static inline struct pci_card *pci_card_of(struct amd_card *base)
{
	return (struct pci_card *)base;
}

static inline bool has_large_bar(const struct pci_card *card)
{
	return card->vram.bytes >= card->vram_bytes;
}

/* ---- registers.c ---- */

/*
 * None of these fails. A register that reads all ones where it cannot, or that the card lacks, is
 * remembered for amd_check_answers(), and nothing that was made from its value is written.
 */
uint32_t amd_reg_read(const struct block *block, struct reg reg);
void amd_reg_write(const struct block *block, struct reg reg, uint32_t value);
/* The low half, then the high half in the next register. */
void amd_reg_write64(const struct block *block, struct reg reg, uint64_t value);
void amd_reg_update(const struct block *block, struct reg reg, uint32_t mask, uint32_t value);
/* Takes NULL. */
void amd_reg_apply(const struct block *block, const struct setting *settings);
/* For the NBIO of any I/O die. */
void amd_reg_write_on_die(const struct block *block, struct reg reg, uint32_t value);

/* By byte address. All ones is a value like any other. */
uint32_t amd_address_read(struct pci_card *card, uint64_t address);
int amd_address_wait(struct pci_card *card, struct bare_wait wait, uint32_t *seen);
/* Fills in the name and the offset of @wait. */
int amd_reg_wait_for(const struct block *block, struct reg reg, struct bare_wait wait,
		     uint32_t *seen);
int amd_reg_wait(const struct block *block, struct reg reg, uint32_t mask, uint32_t value,
		 uint64_t timeout_ns);

/* The VRAM's size in MiB, which is also the read that shows posted writes to have arrived. */
uint32_t amd_read_memory_size(struct pci_card *card);

/* 0, or -EIO if a register has been silent or the card is so now. */
int amd_check_answers(struct pci_card *card);

/* Makes the thread's message the cause of the card's loss, unless it has one. Gives -ENODEV. */
int amd_lose(struct pci_card *card);
/* 0, or -ENODEV with that cause. */
int amd_check_lost(struct pci_card *card);

static inline struct reg reg_plus(struct reg reg, uint32_t dwords)
{
	reg.offset += dwords;
	return reg;
}

/* ---- discovery.c, firmware.c, reset.c, boot.c ---- */

int amd_discover(struct pci_card *card);
/* The instruction set that a PCI device id stands for, or NULL. */
const char *amd_architecture_of(uint16_t device_id);

int amd_firmware_find(struct pci_card *card);
void amd_firmware_free(struct pci_card *card);

/* Leaves the card clean, and either cold or, with is_warm set, as a clean close left it. */
int amd_take_over(struct pci_card *card);
/* The last write of a clean close. */
void amd_mark_warm(struct pci_card *card);
int amd_reset(struct pci_card *card);
/* The last resort, for the failure in the thread's message. If it fails too, that message grows. */
bool amd_reset_by_bus(struct pci_card *card);

int amd_boot(struct pci_card *card);
/* Returns whether the card is left with no work, and fit for any driver. */
bool amd_shut_down(struct pci_card *card);

/* ---- nbio.c, atomics.c ---- */

int amd_nbio_start(struct pci_card *card);
void amd_nbio_route_doorbells(struct pci_card *card);
/* Makes the host's earlier writes to VRAM visible to the card. */
void amd_nbio_flush_hdp(struct pci_card *card);
/* Sets has_atomics if every bridge up to the root carries them. */
int amd_enable_atomics(struct pci_card *card);

/* ---- hub.c, page_table.c, memory.c ---- */

int amd_hub_locate_vram(struct pci_card *card);
int amd_hub_start_memory(struct pci_card *card);
int amd_hub_start_gfx(struct pci_card *card);
void amd_hub_stop(struct pci_card *card);
/* Flushes the HDP, and then every TLB. */
int amd_hub_invalidate(struct pci_card *card, bool after_unmap);
/* The status of the first hub of that kind to have a fault, or 0. */
uint32_t amd_hub_fault(struct pci_card *card, bool is_gfx_hub, uint64_t *address);

/* The callers of these hold the card's lock, or are booting. */
int amd_tables_create(struct pci_card *card);
void amd_tables_destroy(struct pci_card *card);
uint64_t amd_tables_root(const struct pci_card *card);
/* The hubs see it after an invalidation. After a failure, unmap the range. */
int amd_tables_map(struct pci_card *card, uint64_t address, uint64_t physical, uint64_t bytes,
		   bool is_system);
/* Also invalidates. */
int amd_tables_unmap(struct pci_card *card, uint64_t address, uint64_t bytes);
/* The offset at which the room for page tables ends. */
uint64_t amd_tables_end(const struct pci_card *card);

/* Makes the VRAM that the firmware leaves free available. */
int amd_memory_start(struct pci_card *card);
int amd_pci_alloc(struct amd_card *base, struct amd_memory *memory);
/* Takes one that was never allocated. */
void amd_pci_free(struct amd_card *base, struct amd_memory *memory);
bool amd_pci_reaches(struct amd_card *base, struct amd_card *owner);
int amd_pci_map_peer(struct amd_card *base, struct amd_card *owner, struct amd_memory *memory,
		     void **priv);
void amd_pci_unmap_peer(struct amd_card *base, struct amd_card *owner, struct amd_memory *memory,
			void *priv);
/* For a card that may still be using memory that is about to be freed. */
void amd_cut_off(struct pci_card *card);

/* ---- interrupts.c ---- */

int amd_interrupts_start(struct pci_card *card);
void amd_interrupts_stop(struct pci_card *card);
int amd_pci_sleep(struct amd_card *base, uint64_t timeout_ns);

/* ---- psp_bootloader.c, psp.c, smu.c ---- */

bool amd_psp_is_alive(struct pci_card *card);
int amd_psp_await_bootloader(struct pci_card *card);
/* Of the two that a file may have, the one that suits the SMU's firmware. */
void amd_psp_choose_os(struct pci_card *card);
int amd_psp_start_os(struct pci_card *card);
/* Copies an image to where the PSP takes it from. */
void amd_psp_stage(struct pci_card *card, const struct ucode_image *image);

int amd_psp_create_ring(struct pci_card *card);
int amd_psp_destroy_ring(struct pci_card *card);
int amd_psp_reserve_memory(struct pci_card *card);
int amd_psp_destroy_tmr(struct pci_card *card);
int amd_psp_load_firmware(struct pci_card *card);
/* Makes all dies one partition. */
int amd_psp_join_dies(struct pci_card *card);

int amd_smu_start(struct pci_card *card);
int amd_smu_unload(struct pci_card *card);
/* Returns once the card may be touched again. */
void amd_smu_reset_card(struct pci_card *card);
int amd_smu_pin_clocks(struct pci_card *card);
int amd_smu_unpin_clocks(struct pci_card *card);

/* ---- gc.c, units.c, compute_ring.c, sdma.c, ring_test.c ---- */

/* Under bare_lock(). Selecting 0 puts the selector back. */
void amd_gc_select(const struct block *gc, uint32_t me, uint32_t pipe, uint32_t queue);
int amd_gc_await_rlc(struct pci_card *card);
int amd_gc_start(struct pci_card *card);
void amd_gc_halt(struct pci_card *card);
void amd_gc_halt_rlc(struct pci_card *card);
/* For gfx9 only. */
bool amd_gc_is_halted(struct pci_card *card);
int amd_gc_clock_counters(struct pci_card *card, bool on);
/* Reads the fuses into the facts. Under bare_lock(). */
int amd_count_units(struct pci_card *card);

/* The callers of these hold the card's lock, or are booting. */
int amd_compute_ring_create(struct pci_card *card, struct amd_ring *ring);
int amd_compute_ring_destroy(struct pci_card *card, struct amd_ring *ring);
int amd_compute_ring_mask(struct pci_card *card, struct amd_ring *ring, const uint32_t *units);

int amd_sdma_start(struct pci_card *card);
void amd_sdma_halt(struct pci_card *card);
bool amd_sdma_has_rings(struct pci_card *card);
int amd_sdma_ring_create(struct pci_card *card, struct amd_ring *ring);
int amd_sdma_ring_destroy(struct pci_card *card, struct amd_ring *ring);

/* Runs one packet on a ring of that kind. */
int amd_test_ring(struct pci_card *card, enum amd_ring_kind kind);

static inline volatile uint64_t *doorbell_at(const struct pci_card *card, uint32_t index)
{
	return (volatile uint64_t *)card->doorbells.base + index;
}

static inline uint32_t doorbell_of(const struct pci_card *card, const struct amd_ring *ring)
{
	return ring->doorbell - doorbell_at(card, 0);
}

#endif
