/* SPDX-License-Identifier: MIT */
/* What the boot knows of each generation of each block. Register offsets count dwords. */
#ifndef RIG_AMD_PCI_CHIPS_H
#define RIG_AMD_PCI_CHIPS_H

#include "amd/formats/ih.h"
#include "amd/formats/mqd.h"
#include "amd/formats/pte.h"
#include "amd/formats/ucode.h"

#define IP_VERSION(major, minor, revision) ((uint32_t)(major) << 16 | (minor) << 8 | (revision))

/* An offset from one of a block's bases. With no name, the chip has no such register. */
struct reg {
	const char *name;
	uint32_t offset;
	uint8_t segment;
};

#define REG(name, segment, offset) ((struct reg){ #name, offset, segment })
/* The same, for a table. */
#define AT(name, segment, offset) { #name, offset, segment }

/* A list of these ends with a zeroed one. */
struct setting {
	struct reg reg;
	uint32_t mask, value;
};

/* A hub's registers lie in groups, within which they keep their distances. All are in segment 0. */
struct hub_gen {
	uint32_t fb_location_base, fb_offset;
	uint32_t l2_cntl, fault_cntl, fault_default_addr;
	uint32_t context0_cntl;
	uint32_t l2_cntl3; /* its value after a reset */
};

struct vm_gen {
	const struct pte_format *pte;
	uint32_t l1_tlb_mask, l1_tlb;
	uint32_t l2_cntl, l2_cntl3;
	uint32_t context_shift; /* of the fields of VM_CONTEXT0_CNTL after the depth */
	uint32_t invalidate_all;
	bool has_l2_cntl5;
	bool memory_hub_sleeps; /* an invalidation takes its semaphore, and has a private part */
	bool invalidation_races, memory_hub_has_no_heavy_flush;
};

struct nbio_gen {
	struct reg index, data, index_hi; /* the pair that reaches beyond the BAR */
	uint32_t hdp_flush;		  /* a hole in the BAR, in bytes */
	struct reg doorbell_entry_0;
	struct reg no_soft_reset_strap;
	struct reg revision_strap;
	bool has_dies;
};

struct ih_gen {
	const struct ih_format *format;
	struct reg base, rptr, wptr;
	const struct setting *settings;
};

struct sdma_gen {
	/* Each engine is either a block of its own, or lies in the GC. */
	bool is_in_gc;
	const struct setting *settings;
	struct reg processor_cntl;
	uint32_t processor_reset;
	uint32_t rb_cntl;
	struct reg rptr_addr_lo, rptr_addr_hi, wptr_poll_addr_lo, wptr_poll_addr_hi;
	struct reg ib_cntl, doorbell, doorbell_offset, minor_ptr_update, context_status;
};

/* One image for the PSP's ring. A list of these ends with a zeroed one. */
struct psp_load {
	enum ucode_part part;
	uint8_t type;	  /* enum psp_gfx_fw_type */
	bool is_optional; /* its file may lack it, and the PSP may refuse it */
};

struct gc_gen {
	const struct vm_gen *vm;
	const struct mqd_format *mqd;
	const struct psp_load *loads;
	const struct setting *golden, *golden_first_revision;
	struct reg gfx_cntl, sh_mem_config, sh_mem_bases, safe_mode;
	struct reg bootload_status; /* where the RLC loads the GC's firmware itself */
	struct reg array_fuses, array_user, cu_fuses, cu_user;
	struct reg mqd_base_addr, queue_reset;
	struct reg doorbell_range_lower, pq_status, wptr_poll_cntl, pipe0_int_cntl;
	uint32_t sh_mem_config_value;
	uint32_t doorbells_per_die, last_doorbell;
	uint32_t pipes, cus_per_fuse, simds_per_cu;
	uint64_t firmware_vram_bytes; /* at the top */
	bool has_rs64, has_ecc;
};

/* The numbers of messages. 0 is one that this SMU does not have. */
struct smu_messages {
	uint8_t enable_all, table_high, table_low, run_btc;
	uint8_t running_features, enable_features, disable_features;
	uint8_t get_min, get_max, set_min, set_max;
	uint8_t reset, unload;
};

struct smu_gen {
	const struct smu_messages *messages;
	struct reg mailbox;	 /* where MP1_SMN_C2PMSG_0 would be */
	uint32_t firmware_flags; /* a byte address */
	uint32_t sleep_features; /* deep sleep and low voltage of the GC */
	uint32_t reset_ms;
	bool resets_by_debug_mailbox, calibrates;
	bool names_clocks; /* else the messages are for the GC's clock alone */
	enum {
		SMU_FILE_FIRMWARE,
		SMU_FILE_P2S_TABLE,
		SMU_NO_FILE
	} file;
};

struct psp_gen {
	enum {
		PSP_BOOTLOADER_13,
		PSP_BOOTLOADER_14
	} bootloader;
	enum {
		PSP_TMR_GIVEN,
		PSP_TMR_OWN_ANNOUNCED,
		PSP_TMR_OWN
	} tmr;
	bool loads_smu_before_tmr;
	bool boots_slowly;
	bool reloads; /* a driver leaves only the secure OS running, and the next one starts from
			 there */
	bool has_auxiliary_os;
	uint32_t p2s_table_from;    /* the first version of the secure OS to take that table */
	uint32_t reservations_from; /* and to say what VRAM it keeps; 0 for none */
};

struct chip {
	const struct gc_gen *gc;
	const struct hub_gen *gfx_hub, *memory_hub;
	const struct nbio_gen *nbio;
	const struct ih_gen *ih;
	const struct sdma_gen *sdma;
	const struct psp_gen *psp;
	const struct smu_gen *smu;
	uint32_t sh_mem_config;	 /* beyond its generation's */
	uint32_t xnack_fix_from; /* the first version of the MEC's firmware to have it, or 0 */
};

/* chips_gc.c */
extern const struct gc_gen amd_gc_9_4_3, amd_gc_11, amd_gc_12;
extern const struct sdma_gen amd_sdma_4_4_2, amd_sdma_6, amd_sdma_7;

struct versions {
	uint32_t gc, mmhub, sdma, psp, smu;
};

/* -EOPNOTSUPP, naming the first block whose version is unknown. */
int amd_chip_choose(const struct versions *versions, struct chip *chip);

#endif
