/* SPDX-License-Identifier: MIT */
/*
 * A simulated AMD GPU: a chip's table, and parts that each put their registers in one map.
 * Register addresses count dwords, as in AMD's headers.
 */
#ifndef SIM_AMD_GPU_H
#define SIM_AMD_GPU_H

#include "amd/ipd.h"
#include "pci/model.h"

#define MAX_XCCS 8
#define MAX_AIDS 4 /* the base dies of gfx9, each with a memory hub and four SDMA engines */
#define VMIDS	 16
#define PAGE	 4096

/* In dwords: what amdgpu_reg_smn_v1_0_get_base() adds to reach a register of another base die. */
#define ON_DIE(die) ((die) ? ((uint64_t)(die) << 32 | 1ull << 34) / 4 : 0)

enum gfx_level {
	GFX9,
	GFX11,
	GFX12,
	GFX_LEVELS,
};

struct gpu_chip {
	enum gfx_level level;
	struct ipd_contents table;
	unsigned int fused_cus_per_xcc; /* at most one in an array */
	uint64_t fb_location;		/* the memory controller's address of VRAM */
	uint64_t reserved_bytes;	/* at the top of VRAM, which the firmware owns */
};

/* How far a driver has brought the card. Each stage includes those before it. */
enum gpu_stage {
	STAGE_COLD,
	STAGE_PSP,   /* the PSP's OS runs */
	STAGE_READY, /* the GC has its firmware */
	STAGE_BUSY,  /* queues are active */
};

/* Where a card can be made to fail. */
enum gpu_step {
	STEP_NONE,
	STEP_DISCOVERY,
	STEP_RESET,
	STEP_BOOTLOADER,
	STEP_SOS,
	STEP_RING,
	STEP_TOC,
	STEP_TMR,
	STEP_FIRMWARE,
	STEP_SMU,
	STEP_RLC,
	STEP_TLB,
	STEP_COMPUTE,
	STEP_SDMA,
	STEP_DEQUEUE,
	STEPS,
};

struct trouble {
	enum gpu_step step;
	enum {
		TROUBLE_STOP,
		TROUBLE_ONES,
		TROUBLE_REFUSE,
		TROUBLE_KINDS,
	} kind;
	bool fired;
};

struct mode1 {
	enum {
		MODE1_NONE,
		MODE1_ASKED,  /* the SMU has the message */
		MODE1_WAKING, /* the card is reset, and its bootloader is starting */
	} phase;
	bool answered; /* the driver expects no more of the SMU */
	unsigned int polls;
	uint64_t asked_ns;
};

/* A byte of VRAM has three addresses: its offset, and that plus either base. */
struct vram_layout {
	uint64_t mc_base;	/* for the hubs' clients */
	uint64_t physical_base; /* for page tables */
	uint64_t fb_offset, segment_bytes;
	unsigned int node, last_node; /* in an XGMI hive */
	uint64_t tmr, tmr_bytes;      /* the offset and size of the PSP's region */
};

struct gpu {
	struct sim_card *card;
	const struct gpu_chip *chip;
	struct ipd_contents table; /* the chip's, with this card's harvesting */
	enum gpu_stage stage;
	bool booting; /* the boot firmware has yet to set up VRAM and write the table */
	bool all_ones, gc_all_ones;
	bool forgives_shortcuts, checks_handback;
	struct trouble trouble;
	struct mode1 mode1;
	struct vram_layout vram;
	struct note *shortcuts; /* those that have been logged */
	FILE *trace;

	struct unit *units;
	struct unit *hdp, *doorbells, *psp, *smu, *ih;
	struct unit *xccs[MAX_XCCS], *gc_hubs[MAX_XCCS], *mm_hubs[MAX_AIDS];
	struct mapping *map; /* by address */
	size_t mapped, map_room;

	struct ucode *ucode;
	struct amdcp *engines; /* NULL until there is work */
	bool has_work, retires_only;
};

/* One instance of a part. */
struct unit {
	struct gpu *gpu;
	const struct part *part;
	const struct ipd_block *block; /* whose bases its registers are counted from */
	unsigned int instance;
	void *state;
	struct unit *next;
};

/* Where a register is: its BASE_IDX and offset. */
struct place {
	bool exists;
	unsigned int segment;
	uint32_t offset;
};

#define ABSOLUTE		   ~0u /* as a segment: the offset is the whole address */
#define NOWHERE			   { false, 0, 0 }
#define AT(base_idx, dword)	   { true, base_idx, dword }
#define ALWAYS_AT(base_idx, dword) { AT(base_idx, dword), AT(base_idx, dword), AT(base_idx, dword) }

/* Reading it cannot disturb a driver that holds the card. */
#define REG_OBSERVABLE 1
/* It answers while its part is off, once the PSP's OS runs. */
#define REG_EARLY 2
/* It has no callbacks. It keeps what is written, which has no effect here. */
#define REG_SETTING 4
/* A packet may name it. So may it any setting. */
#define REG_FOR_PACKETS 8
/* It answers between the request for a mode-1 reset and the reset. */
#define REG_ENDS_RESET 16
/* It is an index or data register, and the rules of a reset apply to what lies behind it. */
#define REG_WINDOW 32
/* A card is known to survive a read of it while its part is off. */
#define REG_SURVIVABLE 64

/* The callbacks get @key, plus what the unit gave to gpu_map(). Without write() it is read-only. */
struct reg {
	const char *name;
	struct place places[GFX_LEVELS];
	uint32_t (*read)(struct unit *unit, unsigned int key);
	void (*write)(struct unit *unit, unsigned int key, uint32_t value);
	unsigned int key;
	unsigned int flags;
};

#define REG(name, gfx9, gfx11, gfx12, ...) { #name, { gfx9, gfx11, gfx12 }, __VA_ARGS__ }
#define SETTING(name, gfx9, gfx11, gfx12) \
	{ #name, { gfx9, gfx11, gfx12 }, NULL, NULL, 0, REG_SETTING }

/* A kind of hardware. Only name and create() are required. */
struct part {
	const char *name;
	/* Reads the part's options, adds its units and maps their registers. */
	void (*create)(struct gpu *gpu);
	/* Puts the unit as a driver leaves it at gpu->stage. STAGE_COLD is a reset. */
	void (*enter_stage)(struct unit *unit);
	bool (*is_powered)(const struct unit *unit);
	/* A driver is about to rely on the unit: complains of what another has left wrong. */
	void (*check_at_rest)(struct unit *unit);
	/* What would trouble amdgpu if it took the card now, or NULL. */
	const char *(*unfit)(struct unit *unit);
	/* Drops the request that it was made to fail at. */
	void (*abandon)(struct unit *unit);
	void (*tick)(struct unit *unit);
	bool in_gc;
};

extern const struct part nbif_part, hdp_part, doorbell_part, boot_part, psp_part, smu_part,
	gc_hub_part, mm_hub_part, ih_part, gc_part, sdma_part;

static inline uint64_t join(uint32_t low, uint32_t high)
{
	return (uint64_t)high << 32 | low;
}

/* The field that @mask covers. */
static inline uint64_t field(uint64_t value, uint64_t mask)
{
	return (value & mask) >> __builtin_ctzll(mask);
}

/* ---- map.c ---- */

/* NULL if the chip has none. */
const struct ipd_block *gpu_block(const struct gpu *gpu, enum ipd_hwid hwid);
bool gpu_is_harvested(const struct gpu *gpu, enum ipd_hwid hwid, unsigned int instance);
bool gpu_has_aid(const struct gpu *gpu, unsigned int aid);

/* Its state is @state_size zeros. */
struct unit *gpu_add_unit(struct gpu *gpu, const struct part *part, enum ipd_hwid hwid,
			  unsigned int instance, size_t state_size);
/* Maps the registers that the chip has, @shift dwords past their places. */
void gpu_map(struct unit *unit, const struct reg *regs, size_t count, uint64_t shift,
	     unsigned int key);
/* The same for @copies of each, @stride dwords and @key_stride keys apart. */
void gpu_map_array(struct unit *unit, const struct reg *regs, size_t count, unsigned int copies,
		   uint32_t stride, unsigned int key_stride);
/* Once every part has mapped its own. */
void gpu_sort_map(struct gpu *gpu);
bool gpu_is_mapped(const struct gpu *gpu, uint64_t address);
/* For tests: of the @nth register with that name, by address. All ones if there is none. */
uint64_t gpu_address_of(const struct gpu *gpu, const struct part *part, unsigned int instance,
			const char *name, unsigned int nth);
void gpu_clear_settings(struct gpu *gpu);

/* An access from the host, direct or through an index register. */
uint32_t gpu_read(struct gpu *gpu, uint64_t address);
void gpu_write(struct gpu *gpu, uint64_t address, uint32_t value);
/* An access from a packet. False if that may not name the register. */
bool gpu_packet_access(struct gpu *gpu, uint64_t address, uint32_t *value, bool write);

/* ---- settings.c ---- */

enum settings {
	SETTINGS_NBIF,
	SETTINGS_DF,
	SETTINGS_HDP,
	SETTINGS_IH,
	SETTINGS_MM_HUB,
	SETTINGS_GC_HUB,
	SETTINGS_GC,
	SETTINGS_SDMA,
	SETTINGS_SDMA_QUEUE,
};

void map_settings(struct unit *unit, enum settings group, uint32_t shift);

/* ---- report.c ---- */

/* Silent while the card is being made to fail, since no driver can do right by it then. */
void gpu_complain(struct gpu *gpu, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* amdgpu would not do it, but cards are known to forgive it. Returns whether this one does. */
bool gpu_shortcut(struct gpu *gpu, const char *format, ...) __attribute__((format(printf, 2, 3)));
void gpu_trace(struct gpu *gpu, const char *format, ...) __attribute__((format(printf, 2, 3)));
void gpu_count(struct gpu *gpu, const char *counter);
void reports_open(struct gpu *gpu);
void reports_close(struct gpu *gpu);

/* ---- trouble.c ---- */

/* The card has come to @step. False if it is to go no further. */
bool gpu_reach(struct gpu *gpu, enum gpu_step step);
/* The same, for a step that can answer with a failure. True if it is to. */
bool gpu_refuses(struct gpu *gpu, enum gpu_step step);
bool gpu_is_dead(const struct gpu *gpu);
/* Ends a failure that has begun. */
void gpu_recover(struct gpu *gpu);
void trouble_read_options(struct gpu *gpu);
bool trouble_command(struct sim_card *card, int argc, char **argv, FILE *reply);
bool steps_command(struct sim_card *card, int argc, char **argv, FILE *reply);

/* What a driver starts and then polls for. It ends at the second poll, and never unpolled. */
struct task {
	bool running, polled;
};

#define TASK_STARTED ((struct task){ .running = true })

/* True at the poll that ends it. */
bool task_ends(struct gpu *gpu, struct task *task, enum gpu_step step);

/* ---- reset.c: the mode-1 reset, and configuration space ---- */

void mode1_ask(struct gpu *gpu, bool answered);
/* Before each access to a register. False if nothing answers. */
bool mode1_admit(struct gpu *gpu, const struct reg *reg, bool write);
/* A poll of a register that tells whether the card is back. */
bool mode1_is_over(struct gpu *gpu);
/* An MI350's registers are known to flicker to all ones while its link saves power. */
void check_link_is_awake(struct gpu *gpu);

/* ---- hdp.c: the host's data path to VRAM ---- */

/* Whether @address is where the driver has moved a flush register. It takes the write if so. */
bool hdp_remapped_access(struct gpu *gpu, uint64_t address, bool write);
void hdp_note_read(struct gpu *gpu);
void hdp_check_read_back(struct gpu *gpu);
/* From now on, hdp_check() can tell whether that page of VRAM has changed since a flush. */
void hdp_watch(struct gpu *gpu, uint64_t offset);
/* The card's own write, within a page. */
void hdp_write_vram(struct gpu *gpu, uint64_t offset, const void *data, size_t size);
/* An engine is going to write the page, unseen. */
void hdp_unwatch(struct gpu *gpu, uint64_t offset);
/* The card reads @what. Only the part in the first page is checked. */
void hdp_check(struct gpu *gpu, uint64_t offset, size_t size, const char *what);

/* ---- ih.c ---- */

/* The fields of amdgpu_ih_decode_iv_helper(). */
struct ih_entry {
	uint8_t client, source, ring, vmid, node;
	bool from_mm_hub;
	uint32_t data[2];
};

void ih_raise(struct gpu *gpu, const struct ih_entry *entry);
bool ih_doorbell(struct gpu *gpu, uint32_t dword, uint32_t value);
bool flood_command(struct sim_card *card, int argc, char **argv, FILE *reply);

/* ---- the other parts ---- */

/* The boot firmware's last act: it writes the discovery table. */
void boot_finish(struct gpu *gpu);
void doorbell_write(struct gpu *gpu, uint64_t offset, unsigned int size, uint64_t value);
/* These are false if no live queue has that doorbell. */
bool mec_doorbell(struct gpu *gpu, uint32_t dword, uint64_t value);
bool sdma_doorbell(struct gpu *gpu, unsigned int engines, uint32_t dword, uint64_t value);
void sdma_soft_reset(struct gpu *gpu, unsigned int engine);
/* Whether the PSP has been given the firmware of a GFX_FW_TYPE_*. */
bool psp_has_loaded(const struct gpu *gpu, unsigned int type);
/* The PSP has loaded what these run. */
void smu_start(struct gpu *gpu);
void rlc_start(struct gpu *gpu);
bool smu_allows_gfxoff(const struct gpu *gpu);
/* MP1_PUB_SCRATCH0, which chooses between the two systems in psp_13_0_6_sos.bin. */
uint32_t smu_version(const struct gpu *gpu);
bool gc_is_powered(const struct unit *unit);
/* The driver touches the GC before seeing the autoload end. True if that has ended it. */
bool rlc_cut_short(struct gpu *gpu);

/* A ring that a driver has set up. */
struct ring {
	uint64_t address;
	uint32_t bytes;
	uint64_t rptr, wptr;
	unsigned int vmid;
	uint32_t doorbell; /* in dwords; 0 is none */
};

/* ---- card.c ---- */

/* As any reset leaves it. */
void gpu_go_cold(struct gpu *gpu);

/* For chips.c. */
void gpu_describe(struct sim_card *card);
void gpu_create(struct sim_card *card);
void gpu_destroy(struct sim_card *card);
void gpu_bind(struct sim_card *card, uint64_t memory);
void gpu_unbind(struct sim_card *card);
void gpu_reset(struct sim_card *card, enum sim_reset kind);
uint64_t gpu_bar_read(struct sim_card *card, unsigned int bar, uint64_t offset, unsigned int size);
void gpu_bar_write(struct sim_card *card, unsigned int bar, uint64_t offset, unsigned int size,
		   uint64_t value);
bool gpu_config_read(struct sim_card *card, unsigned int offset, unsigned int size,
		     uint32_t *value);
bool gpu_config_write(struct sim_card *card, unsigned int offset, unsigned int size,
		      uint32_t value);
void gpu_tick(struct sim_card *card);
extern const struct sim_command gpu_commands[];

#endif
