/* SPDX-License-Identifier: MIT */
/*
 * A small driver that does what NVIDIA's does, or makes one named mistake. It runs in scripts/vm,
 * on /dev/rigN. A session ends at the card's first complaint, or at the first step that fails.
 */
#ifndef SIM_NV_BOOT_DRIVER_H
#define SIM_NV_BOOT_DRIVER_H

#include "ioctl/bench.h"
#include "sim/guest/simctl.h"
#include "sim/nv/bytes.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define REG(offset)  card->registers[(offset) / 4]

#define GSP  0x110000
#define SEC2 0x840000

#define CLIENT	  0xc1d00001
#define DEVICE	  0xde1d0000
#define SUBDEVICE 0x5d1d0000
#define SPACE	  0x90f10000
#define CHANNEL	  0xf1f00000

/* In VRAM, and the same distance above VIRTUAL in the one address space. */
#define VIRTUAL	   0x200000000ull
#define USER_ID	   9
#define RESULTS	   0x7f0000
#define OTHER_PAGE 0x7f8000

struct memory {
	uint8_t *bytes;
	uint64_t address;
};

struct file {
	const uint8_t *bytes;
	size_t size;
};

struct gpu {
	enum card number;
	const char *chip, *family, *firmware;
	bool has_fsp;
	uint32_t compute_class;

	int fd;
	volatile uint32_t *registers;
	uint8_t *vram;
	uint64_t vram_size;
	struct memory arena;
	size_t arena_used;
	uint64_t image_list; /* the GSP's image stays in place from one session to the next */
	struct file image;
	uint8_t *image_copy, *rom;

	struct memory queues, libos, meta;
	uint64_t frts, reserved;
	uint32_t sent, received, read_at, events[0x40];
	uint8_t last_error[272], last_fault[48];
	uint64_t tables, vram_used;
	uint32_t put;
};

extern struct gpu *card;

/* session.c */
void open_gpu(struct gpu *gpu);
/*
 * Returns "done", "complaint: ..." or "failed: ...". A trap is a stage at which the card will stop.
 */
const char *session(struct gpu *gpu, void (*steps)(void), const char *mistake, const char *trap);
/* The same, on a card that is as the last session left it. */
const char *session_without_reset(struct gpu *gpu, void (*steps)(void));
void make_mistake(const char *mistake);
bool wrong(const char *mistake);
void require(bool condition, const char *what);
/* Call it in each turn of a wait. */
void keep_waiting(const char *what);
void await(uint32_t offset, uint32_t mask, uint32_t value, const char *what);
const char *ask(const char *command);
struct memory take(size_t size);
struct memory copy_of(const void *bytes, size_t size);
struct file read_firmware(const char *name);
struct file section(struct file elf, const char *name);

/* falcons.c */
void reset_falcon(uint32_t base, bool into_riscv);
void allow_physical(uint32_t base);
void start_falcon(uint32_t base);
void give_arguments(void);
void run_fwsec(bool frts);
void run_booter(const char *name, uint64_t argument);

/* boot.c */
void boot(void);
void unload(void);

/* rpc.c */
void make_queues(uint8_t *arguments);
void send_early_messages(void);
void send_rpc(uint32_t function, const void *body, size_t size);
/* Handles events until this comes. Returns its result. */
uint32_t receive(uint32_t function, void *body, size_t size);
void call_gsp(uint32_t function, void *body, size_t size);
void allocate(uint32_t parent, uint32_t handle, uint32_t class, const void *params, size_t size);
uint32_t try_control(uint32_t handle, uint32_t command, void *params, size_t size);
void control(uint32_t handle, uint32_t command, void *params, size_t size);

/* channels.c */
void make_channels(void);
void map_page(uint64_t address, uint64_t page);
void invalidate(void);
/* Has the channel write @value there, and raise an interrupt. */
void submit(uint64_t address, uint32_t value);
bool has_faulted(void);
void await_word(uint64_t offset, uint32_t value);
void free_channels(void);

#endif
