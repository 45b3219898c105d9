/* SPDX-License-Identifier: MIT */
/*
 * What brings the GSP up and takes it down: the card's own boot, FWSEC, the booters and the FSP.
 * No firmware is executed. Each piece is compared with its file, and then its effect is produced.
 * NVIDIA's files are those of release 570.144.
 */
#ifndef SIM_NV_BOOT_H
#define SIM_NV_BOOT_H

#include "bytes.h"
#include "falcon.h"

#define NV_PROM		  0x300000
#define NV_PROM_SIZE	  SIM_MIB(1)
#define NV_SIGNATURE_SIZE 384
#define NV_FRTS_SIZE	  SIM_MIB(1)
#define NV_WPR_ALIGNMENT  SIM_KIB(128)
#define NV_VGA_WORKSPACE  SIM_KIB(128)
#define NV_MAX_SHORTCUTS  32

enum nv_stage {
	NV_STAGE_NONE,
	NV_STAGE_GFW,
	NV_STAGE_SCRUB,
	NV_STAGE_DMA,
	NV_STAGE_FWSEC,
	NV_STAGE_BOOTER,
	NV_STAGE_FSP,
	NV_STAGE_FMC,
	NV_STAGE_QUEUE,
	NV_STAGE_SEQUENCER,
	NV_STAGE_INIT,
	NV_STAGE_RPC,
	NV_STAGE_GOLDEN,
	NV_STAGE_INVALIDATE,
	NV_STAGE_UNLOAD,
	NV_STAGE_SB,
	NV_STAGE_BOOTER_UNLOAD,
};

enum nv_outcome {
	NV_GOES_ON,
	NV_STOPS,
	NV_FAILS,
};

struct nv_blob {
	const uint8_t *data;
	size_t size;
};

/* Code that a falcon's boot ROM authenticates. */
struct nv_ucode {
	const char *name;
	nv_program *program;
	struct nv_blob code, data;
	uint32_t entry, engine_mask, id, signature_at;
	const uint8_t *signatures;
	unsigned int signature_count, wanted, newest;
	/* The parts of its data that the driver fills in. */
	struct {
		uint32_t offset, size;
	} inputs[2];
};

#define NV_SEC2_UCODES 3
#define NV_MAX_FILES   5

struct nv_firmware {
	bool loaded;
	struct nv_blob files[NV_MAX_FILES];
	unsigned int file_count;
	struct nv_blob image, signature, bootloader;
	uint32_t code_offset, data_offset, manifest_offset;
	struct nv_ucode sec2[NV_SEC2_UCODES];
	unsigned int sec2_count;
	struct nv_blob fmc, fmc_hash, fmc_signature, fmc_key;
};

/* What outlasts a reset: the card's ROM, and what a test has asked for. */
struct nv_bench {
	const char *firmware_folder;
	struct nv_firmware firmware;
	uint8_t *rom;
	struct nv_ucode fwsec;
	unsigned int fuse_version;

	bool has_erot, starts_with_wpr2, must_be_fit, forgives;
	char forgiven[NV_MAX_SHORTCUTS][48]; /* how those that have been logged begin */
	unsigned int forgiven_count;
	const char *unfit; /* how the last boot ended, if a reset had to clean up after it */
	FILE *trace;
	char traced[160];

	enum nv_stage reached;
	struct {
		enum nv_stage stage;
		enum nv_outcome outcome;
		bool vanishes;
		uint64_t passes; /* still to be let through */
	} trap;
};

/* The top of VRAM, upwards: a heap that the CPU can read, and then WPR2, which ends with FRTS. */
struct nv_layout {
	uint64_t reserved, heap, heap_size, wpr_start, frts;
};

struct nv_boot {
	enum nv_wait gfw;
	enum nv_wait erot;
	bool vanished;
	bool disturbed; /* a trap has sprung, so the driver cannot be held to the usual order */
	bool inherited; /* WPR2 was raised by nobody in this run */
	bool needs_sb;
	uint64_t wpr2_start, wpr2_end; /* both 0 while it is down */
	struct nv_layout layout;       /* zeros unless the GSP's image is in place */
	uint32_t scratch[64], gsp_mailboxes[4], handoff, scrubbed;
	uint32_t flush_page[2], bar1_block[2];
	enum nv_wait bar1_bind;
};

/* bench.c. These two and nv_trace() do nothing on a chip that cannot be booted. */
void nv_bench_judge(struct nv_gpu *gpu, const char *when);
void nv_bench_destroy(struct nv_gpu *gpu);
void nv_bench_create(struct nv_gpu *gpu);
void nv_trace(struct nv_gpu *gpu, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A departure from NVIDIA's driver that real cards are known to forgive. True if this one does. */
bool nv_shortcut(struct nv_gpu *gpu, const char *what);
/* Complains, and returns false. */
bool nv_refuse(struct nv_gpu *gpu, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool nv_fit_command(struct sim_card *card, int argc, char **argv, FILE *reply);
bool nv_wpr2_command(struct sim_card *card, int argc, char **argv, FILE *reply);

/* stages.c */
void nv_read_trap_options(struct nv_gpu *gpu);
enum nv_outcome nv_reach(struct nv_gpu *gpu, enum nv_stage stage);
bool nv_trap_command(struct sim_card *card, int argc, char **argv, FILE *reply);
bool nv_stage_command(struct sim_card *card, int argc, char **argv, FILE *reply);

/* island.c */
void nv_boot_run(struct nv_gpu *gpu);
/* What must hold before anything raises WPR2. @what is about to. */
bool nv_boot_begin(struct nv_gpu *gpu, const char *what);
/* False while a root of trust on the board keeps the ROM to itself. */
bool nv_rom_is_granted(const struct nv_gpu *gpu);
/* A system memory barrier, which reads the page that the driver has set aside for it. */
void nv_flush_to_system(struct nv_gpu *gpu);

/* bar1.c */
void nv_bar1_bind(struct nv_gpu *gpu, uint64_t instance);
void nv_bar1_update(struct nv_gpu *gpu);

/* files.c. NULL, after a complaint, if a file is missing or damaged. */
const struct nv_firmware *nv_firmware(struct nv_gpu *gpu);
void nv_firmware_close(struct nv_firmware *firmware);

/* The version in the fuses of an id of SEC2's. */
unsigned int nv_sec2_version(const struct nv_bench *bench, unsigned int id);

/* rom.c */
void nv_rom_create(struct nv_gpu *gpu, bool with_header);
uint64_t nv_rom_read(struct nv_gpu *gpu, uint32_t offset, unsigned int size);
/* The version in the fuses of FWSEC's id. */
unsigned int nv_fwsec_version(const struct nv_bench *bench);
#define NV_FWSEC_ID	 9
#define NV_FWSEC_COMMAND 0x12c /* in its data */
#define NV_FWSEC_INPUT	 0x180

/* core.c */
void nv_core_run(struct nv_falcon *falcon);
/* For a program: the falcon never halts. */
void nv_core_hang(struct nv_falcon *falcon);
/* Whether it has been reset into RISC-V mode, and waits for another engine to start it. */
bool nv_core_awaits_riscv(const struct nv_falcon *falcon);
void nv_core_interrupt(struct nv_falcon *falcon);

/* brom.c. NULL, after a complaint, if what is in the falcon is not authentic. */
nv_program *nv_authenticate(struct nv_falcon *falcon);

/* fwsec.c and booter.c */
nv_program nv_fwsec, nv_booter_load, nv_booter_unload, nv_booter_resume, nv_scrubber;

/* fsp.c */
void nv_fsp_run(struct nv_fsp *fsp);
/* Until the FSP has started the FMC, the GSP's registers refuse the CPU. */
bool nv_fsp_hides_gsp(const struct nv_fsp *fsp);

/* wpr.c. Whatever returns false has complained. */
bool nv_boot_read(struct nv_gpu *gpu, struct nv_place from, void *data, size_t size);
bool nv_boot_matches(struct nv_gpu *gpu, const char *what, uint64_t address, struct nv_blob file);
/* Checks a GspFwWprMeta and all that it points at, and extends WPR2 down from @frts. */
bool nv_wpr2_fill(struct nv_gpu *gpu, struct nv_place meta, uint64_t frts);
void nv_wpr2_lower(struct nv_gpu *gpu);
void nv_wpr2_inherit(struct nv_gpu *gpu);
/* Complains if the CPU has written to the firmware's memory through BAR1. */
void nv_wpr2_audit(struct nv_gpu *gpu);
bool nv_is_in_wpr2(const struct nv_gpu *gpu, struct nv_place place);
bool nv_is_firmwares(const struct nv_gpu *gpu, struct nv_place place, uint64_t size);

static inline struct nv_place nv_system(uint64_t address)
{
	return (struct nv_place){ NV_COHERENT, address };
}

#endif
