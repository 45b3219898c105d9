/* SPDX-License-Identifier: MIT */
/* An NVIDIA card whose GSP rig has booted. lib/docs/nv-pci.md has the stages. */
#ifndef RIG_NV_PCI_PCI_H
#define RIG_NV_PCI_PCI_H

#include "core/bare/card.h"
#include "core/bare/firmware.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/util.h"
#include "nv/engine/path.h"
#include "nv/formats/gsp_boot.h"
#include "nv/formats/gsp_events.h"
#include "nv/formats/page_table.h"
#include "nv/formats/vbios.h"
#include "nv/pci/registers.h"

/*
 * NVIDIA allows most things 4 s, the FSP's boot 5 s and an RPC 6 s; in compute mode, 30 s and 45 s.
 */
#define HARDWARE_TIMEOUT_NS (4 * NS_PER_S)
#define FIRMWARE_TIMEOUT_NS (10 * NS_PER_S)
#define RPC_TIMEOUT_NS	    (20 * NS_PER_S)

#define CHANNEL_IDS	2048
#define USERD_BYTES	0x200
#define GSP_LOGS	5
#define GSP_ERRORS_KEPT 8

struct nv_pci;

struct stage_list {
	const struct bare_stage *stages;
	size_t count;
};

#define STAGE_LIST(array) { array, ARRAY_SIZE(array) }

/* A way to get signed firmware onto the GSP and off it again. A stage's context is the card. */
struct nv_loader {
	/* Finds and checks its own files, and touches no register. */
	int (*read_firmware)(struct nv_pci *pci);
	/* For the firmware in the card's flash, which runs after power-on and after a reset. */
	int (*await_card)(struct nv_pci *pci);
	/* Fills in gsp.meta, and copies its own programs to where the card can read them. */
	int (*prepare)(struct nv_pci *pci);
	struct stage_list start, stop;
	/* Optional. Appends what its hardware says to the message of a failure. */
	void (*explain)(struct nv_pci *pci);
};

extern const struct nv_loader nv_booter_loader, nv_fsp_loader;

struct nv_generation {
	uint32_t architecture;
	uint32_t implementations; /* a bit for each */
	const char *folder;	  /* of the firmware */
	const char *family;	  /* of its signature */
	const struct nv_loader *loader;
	const struct nv_table_format *tables;
	uint32_t config_mirror, window; /* registers */
	uint32_t doorbell_bits;
	uint32_t graphics_class;
	bool may_have_erot; /* an outside root of trust, which lends the flash on request */
	/* Where the card reads, to be sure that its writes to host memory have landed. */
	void (*set_flush_page)(struct nv_pci *pci, uint64_t address);
	/* Makes each offset in BAR 1 that offset in VRAM. */
	int (*expose_vram)(struct nv_pci *pci);
};

enum nv_file {
	NV_FILE_IMAGE,
	NV_FILE_BOOTLOADER,
	NV_FILE_LOAD, /* the booter, or the FMC */
	NV_FILE_UNLOAD,
	NV_FILE_COUNT,
};

/* A signed program, where its falcon can read it. */
struct falcon_job {
	struct falcon_program program;
	struct bare_memory memory;
};

/* What was parsed points into the files, which are freed once the GSP has been started. */
struct nv_firmware {
	const char *const *folders;
	struct firmware files[NV_FILE_COUNT];
	struct gsp_image image;
	struct gsp_bootloader bootloader;

	struct fwsec fwsec;
	struct falcon_job fwsec_job, load_job, unload_job;

	struct gsp_fmc fmc;
	struct bare_memory fmc_image, fmc_arguments;
};

struct nv_gsp {
	struct gsp_wpr_meta meta;
	struct bare_memory image, signature, bootloader, shared_meta;
	struct bare_memory queues, logs[GSP_LOGS], arguments, regions, flush_page;

	pthread_mutex_t lock; /* for the rest, and held for a whole call */
	struct gsp_queue queue;
	uint64_t looked_ns; /* when the card was last seen to answer */
	char errors[GSP_ERRORS_KEPT][GSP_EVENT_TEXT_BYTES];
	uint64_t error_count;
	char last_xid[GSP_EVENT_TEXT_BYTES];
	uint64_t mmu_fault_ns; /* when one was announced, or 0 */
	bool has_fault;
	struct gsp_fault fault;
};

struct nv_vram {
	uint64_t bytes, usable_bytes;
	struct bare_bar bar;
	pthread_mutex_t lock;
	struct ranges visible, hidden; /* to the BAR */
};

struct nv_table;

struct nv_space {
	pthread_mutex_t lock;
	struct nv_table *root;
};

enum nv_context_buffer {
	/* Each group of channels has its own of these. */
	NV_CONTEXT_MAIN,
	NV_CONTEXT_PATCH,
	NV_CONTEXT_OWN_COUNT,
	/* The rest are the card's. */
	NV_CONTEXT_COUNT = NV_CONTEXT_OWN_COUNT + 7,
};

struct nv_context_memory {
	struct range *vram, *addresses;
	uint64_t address;
};

struct nv_graphics {
	uint32_t runlist;
	uint32_t method_buffer_bytes;
	uint32_t context_bytes[NV_CONTEXT_COUNT]; /* 0 for one that the chip lacks */
	struct nv_context_memory shared[NV_CONTEXT_COUNT];
	struct range *userd; /* of every channel */
	bool is_channel_taken[CHANNEL_IDS];
};

enum nv_pci_state {
	NV_PCI_UNTOUCHED,
	NV_PCI_STARTING, /* only a reset ends this */
	NV_PCI_RUNNING,	 /* the GSP takes calls, and can be unloaded */
};

struct nv_pci {
	struct nv_card card;
	struct bare_card bare;
	const struct nv_generation *generation;
	uint32_t boot0;
	enum nv_pci_state state;
	struct rig_gpu_info *info; /* during the open */

	struct nv_firmware firmware;
	struct nv_gsp gsp;
	struct nv_rm internal; /* the GSP's own client */
	struct nv_vram vram;
	struct nv_space space;
	bool has_directory; /* the GSP has its root */
	struct nv_graphics graphics;

	pthread_mutex_t failure_lock;
	atomic_bool has_failed;
	char failure[512];
};

static inline struct nv_pci *pci_of(struct nv_card *card)
{
	return (struct nv_pci *)card;
}

static inline uint32_t nv_read(struct nv_pci *pci, uint32_t offset)
{
	return bare_read(&pci->bare, offset);
}

static inline void nv_write(struct nv_pci *pci, uint32_t offset, uint32_t value)
{
	bare_write(&pci->bare, offset, value);
}

static inline uint64_t bus_address(const struct bare_memory *memory)
{
	return bare_dma_address(memory, 0, NULL);
}

/* ---- card.c: checked accesses, and giving up ---- */

int nv_wait_named(struct nv_pci *pci, const char *name, uint32_t offset, uint32_t mask,
		  uint32_t value, uint64_t timeout_ns);
#define nv_wait(pci, reg, mask, value, timeout_ns) \
	nv_wait_named(pci, #reg, reg, mask, value, timeout_ns)

/* For a register that never holds all ones, or a code of the bus inside the chip. */
int nv_read_named(struct nv_pci *pci, const char *name, uint32_t offset, uint32_t *value);
#define nv_read_checked(pci, reg, value) nv_read_named(pci, #reg, reg, value)

int nv_check_answers(struct nv_pci *pci);

/* Contiguous host memory that starts with @data, unless that is NULL. */
int nv_share(struct nv_pci *pci, const void *data, size_t bytes, struct bare_memory *memory);

/*
 * For a card that did not do as it was told, and so may still use any memory: takes it off the bus
 * for good, and keeps the thread's message as the cause. Returns @err during the open, and after
 * that -ENODEV.
 */
int nv_give_up(struct nv_pci *pci, int err);
/* 0, or -ENODEV with that cause. */
int nv_check_failure(struct nv_pci *pci);

/* ---- generation.c ---- */

/* Sets boot0, the generation and the chip. */
int nv_identify(struct nv_pci *pci);
void nv_describe_listed(struct gpu *gpu);

/* ---- boot.c ---- */

int nv_boot(struct nv_pci *pci);
/* From any state. Returns whether the card has no work left. */
bool nv_shut_down(struct nv_pci *pci);

/* ---- firmware.c ---- */

/* Reads "@stem-RELEASE.bin". */
int nv_firmware_read(struct nv_pci *pci, enum nv_file file, const char *stem,
		     struct gsp_blob *blob);
/* Names the file in the message, if @err is a failure. */
int nv_firmware_blame(struct nv_pci *pci, enum nv_file file, int err);
int nv_firmware_read_all(struct nv_pci *pci);
void nv_firmware_free_files(struct nv_pci *pci);
void nv_firmware_free(struct nv_pci *pci);

/* ---- falcon.c: the GSP and SEC2, before GB20x ---- */

enum falcon {
	FALCON_GSP = NV_PGSP,
	FALCON_SEC2 = NV_PSEC,
};

int falcon_wait_named(struct nv_pci *pci, enum falcon falcon, const char *name, uint32_t offset,
		      uint32_t mask, uint32_t value, uint64_t timeout_ns);
#define falcon_wait(pci, falcon, reg, mask, value, timeout_ns) \
	falcon_wait_named(pci, falcon, #reg, reg, mask, value, timeout_ns)

int falcon_reset(struct nv_pci *pci, enum falcon falcon);
/* Resets the GSP into its RISC-V core, which will find gsp.regions when SEC2 starts it. */
int falcon_ready_riscv(struct nv_pci *pci);
void falcon_allow_physical_dma(struct nv_pci *pci, enum falcon falcon);
void falcon_start(struct nv_pci *pci, enum falcon falcon);
int falcon_await_halt(struct nv_pci *pci, enum falcon falcon);
/* Resets the falcon, and runs the job to its end. @mailbox, unless NULL, goes in and comes out. */
int falcon_run(struct nv_pci *pci, enum falcon falcon, const struct falcon_job *job,
	       uint64_t *mailbox);

/* ---- sequencer.c ---- */

int nv_sequencer_run(struct nv_pci *pci, const struct gsp_record *record);

/* ---- gsp.c: its memory, its start and its end ---- */

int nv_gsp_prepare(struct nv_pci *pci);
int nv_gsp_await_core(struct nv_pci *pci);
int nv_gsp_unload(struct nv_pci *pci);
void nv_gsp_free(struct nv_pci *pci);

/* ---- rpc.c: a call that does not travel gives up the card ---- */

/* One with no reply. */
int nv_rpc_post(struct nv_pci *pci, uint32_t function, void *body, size_t bytes);
/* @call->result is the caller's to check. */
int nv_rpc_call(struct nv_pci *pci, struct gsp_call *call);
/* The same, where a refusal or a short reply is a failure to do @what. */
int nv_rpc(struct nv_pci *pci, uint32_t function, void *body, size_t bytes, const char *what);
int nv_rpc_await_queue(struct nv_pci *pci);
int nv_rpc_await_init(struct nv_pci *pci);
/* Appends the GSP's latest error records to the message. */
void nv_rpc_explain(struct nv_pci *pci);
int nv_pci_check(struct nv_card *card);

/* ---- client.c ---- */

/* Learns the GSP's own client, the usable VRAM and the GPU's facts. */
int nv_read_facts(struct nv_pci *pci);
/* With its device and subdevice. */
int nv_client_open(struct nv_pci *pci, uint32_t handle, struct nv_rm *rm);
/* With all that it has. Takes one that is zeroed or half open. */
void nv_client_close(struct nv_rm *rm);

/* ---- vram.c ---- */

int nv_vram_add(struct nv_pci *pci, uint64_t start, uint64_t end);
int nv_vram_test(struct nv_pci *pci);

enum nv_vram_place {
	NV_VRAM_VISIBLE,
	NV_VRAM_VISIBLE_FIRST,
	NV_VRAM_HIDDEN_FIRST,
};

/* Contiguous, and aligned to a huge page if it is that large. -ENOMEM if there is no room. */
int nv_vram_alloc(struct nv_pci *pci, uint64_t bytes, enum nv_vram_place place,
		  struct range **range);
int nv_vram_alloc_zeroed(struct nv_pci *pci, uint64_t bytes, struct range **range);
/* Takes NULL. */
void nv_vram_free(struct nv_pci *pci, struct range *range);
uint64_t nv_vram_free_bytes(struct nv_pci *pci);
/* Anywhere in VRAM. NULL @words are zeros. */
int nv_vram_write(struct nv_pci *pci, uint64_t address, const uint64_t *words, size_t count);
/* Returns once earlier writes have arrived. */
void nv_vram_flush(struct nv_pci *pci);

/* ---- space.c: an address space ---- */

int nv_space_create(struct nv_pci *pci, struct nv_space *space);
/* The GPU has finished with it. Takes a zeroed one. */
void nv_space_destroy(struct nv_pci *pci, struct nv_space *space);
/* @flags are NV_PAGE_*. Commit after it, or unmap if it fails. */
int nv_space_map(struct nv_pci *pci, struct nv_space *space, uint64_t address, uint64_t target,
		 uint64_t bytes, unsigned int flags);
int nv_space_commit(struct nv_pci *pci, struct nv_space *space);
/* Whatever is mapped there, which the GPU can no longer reach on return. Keeps the message. */
void nv_space_unmap(struct nv_pci *pci, struct nv_space *space, uint64_t address, uint64_t bytes);
/* Where the table of that level for @address is in VRAM. It is made if need be. */
int nv_space_table(struct nv_pci *pci, struct nv_space *space, uint64_t address, unsigned int level,
		   uint64_t *vram_address);

/* ---- memory.c and channel.c: for struct nv_card_ops ---- */

int nv_pci_alloc(struct nv_card *card, struct nv_memory *memory);
void nv_pci_free(struct nv_card *card, struct nv_memory *memory);
int nv_pci_free_bytes(struct nv_card *card, uint64_t *bytes);
int nv_pci_map_peer(struct nv_card *card, struct nv_card *owner, struct nv_memory *memory,
		    void **priv);
void nv_pci_unmap_peer(struct nv_card *card, struct nv_card *owner, struct nv_memory *memory,
		       void *priv);
bool nv_pci_reaches(struct nv_card *card, struct nv_card *owner);

int nv_pci_channel_prepare(struct nv_card *card, struct nv_channel *channel,
			   struct nv_rm_channel_params *params);
int nv_pci_channel_bind(struct nv_card *card, struct nv_channel *channel);
int nv_pci_channel_start(struct nv_card *card, struct nv_channel *channel);
void nv_pci_channel_release(struct nv_card *card, struct nv_channel *channel);
void nv_pci_group_release(struct nv_card *card, struct nv_group *group);

/* The id and the memory that the GSP needs from the driver for a channel. */
struct nv_seat {
	uint32_t id; /* 0 for none */
	struct range *instance;
	struct nv_notification notifier;
};

/* Fills in @params. The seat starts zeroed, and is to be released even if this fails. */
int nv_seat_take(struct nv_pci *pci, struct nv_seat *seat, const struct bare_memory *method_buffer,
		 bool is_privileged, struct nv_rm_channel_params *params);
void nv_seat_release(struct nv_pci *pci, struct nv_seat *seat);

/* ---- context.c: the graphics engine's buffers ---- */

struct nv_context {
	struct nv_context_memory own[NV_CONTEXT_OWN_COUNT];
	bool is_initialized;
};

/* Allocates and maps the card's, and has the GSP make the image that every context starts from. */
int nv_context_make_golden(struct nv_pci *pci);
int nv_context_map_shared(struct nv_pci *pci);
void nv_context_free_shared(struct nv_pci *pci);

/* In the card's address space. It starts zeroed, and is to be freed even if this fails. */
int nv_context_create(struct nv_pci *pci, struct nv_context *context);
int nv_context_bind(struct nv_pci *pci, struct nv_context *context, uint32_t channel);
void nv_context_free(struct nv_pci *pci, struct nv_context *context);

#endif
