/* SPDX-License-Identifier: MIT */
/*
 * A card with no vendor driver, through /dev/rigN: what the two paths that boot a card share.
 * procfs-docs/device.md has the module's rules. A card that was unbound gives -ENODEV. Its
 * registers then read all ones, and its other mappings zeros: see revoked.h.
 */
#ifndef RIG_CORE_BARE_CARD_H
#define RIG_CORE_BARE_CARD_H

#include <pthread.h>
#include <stdatomic.h>

#include <uapi/rig.h>

#include "core/barrier.h"
#include "core/path.h"

struct bare_bar {
	uint8_t *base; /* NULL until it is mapped */
	uint64_t bytes;
	uint64_t bus_address;
	uint64_t mmap_offset;
	unsigned int index;
};

struct bare_card {
	int fd;
	unsigned int number; /* the N of /dev/rigN */
	char bus[24];
	struct rig_ioc_info info; /* as at the open, or the latest bare_status() */
	struct bare_bar registers;
	const char *stage; /* the one that is running, or NULL */

	/* The rest is this module's own. */
	int interrupt_fd;
	atomic_bool is_revoked;
	pthread_mutex_t lock;
	unsigned int lock_depth;
	bool logs;
	pthread_mutex_t log_lock;
	struct {
		uint64_t offset, count;
		uint32_t value;
	} repeated; /* the run of equal reads that the log has yet to sum up */
};

/* ---- node.c ---- */

/* For struct path: whether the card has a node that the caller may open. */
int bare_probe(const struct machine *machine, const struct gpu *gpu);

/* For this folder: sets the number and the descriptor of a listed GPU's card. */
int bare_open_node(struct bare_card *card, const struct gpu *gpu);

/* ---- card.c ---- */

/*
 * Opens the node of a listed GPU and maps its registers, touching none. A refusal names the cause,
 * such as the driver that holds the card (-EBUSY), and leaves nothing to close.
 */
int bare_open(struct bare_card *card, const struct gpu *gpu);

/* @is_quiet declares that the card has no work left, so that the next owner needs no reset. */
void bare_close(struct bare_card *card, bool is_quiet);

/*
 * In the child of a fork, which would otherwise own the card for as long as it lived. It is the
 * last call on the card.
 */
void bare_disown(struct bare_card *card);

/* Refreshes card->info. */
int bare_status(struct bare_card *card);

/* 0, or -ENODEV if the module has lost or halted the card. One system call. */
int bare_check_alive(struct bare_card *card);

/* Where a BAR is now. Growing one may move any. */
int bare_bar_address(struct bare_card *card, uint32_t role, uint64_t *bus_address);

/* Describes and maps a whole BAR. It is not inherited by a child. */
int bare_map_bar(struct bare_card *card, uint32_t role, struct bare_bar *bar);
/* Takes one that was never mapped. */
void bare_unmap_bar(struct bare_bar *bar);
/* Maps whole pages of a BAR again, over addresses from reserve_addresses(). */
int bare_map_bar_at(struct bare_card *card, const struct bare_bar *bar, uint64_t offset,
		    size_t bytes, void *at);

/*
 * Grows the VRAM BAR toward @bytes, as far as the card and the machine allow; staying small is no
 * failure. Call it before mapping that BAR, with mastering and interrupts off.
 */
int bare_grow_vram_bar(struct bare_card *card, uint64_t bytes);

int bare_set_master(struct bare_card *card, bool on);

/* @method is a RIG_RESET_*, or 0 for the narrowest. */
int bare_reset(struct bare_card *card, uint32_t method);

/* These go around a vendor's own reset. The second retries until the card answers. */
int bare_save_state(struct bare_card *card);
int bare_restore_state(struct bare_card *card, uint64_t timeout_ns);
int bare_declare_reset_done(struct bare_card *card);

/* Held against /proc and against other threads. One thread may nest it. */
int bare_lock(struct bare_card *card);
void bare_unlock(struct bare_card *card);

/* Turns on one vector, of MSI or else MSI-X. */
int bare_enable_interrupt(struct bare_card *card);
/* Returns at an interrupt, or when @ns have passed. */
void bare_sleep(struct bare_card *card, uint64_t ns);

/* For this folder: fills in the request's size, and words the failure as "cannot @action". */
int bare_ioctl(struct bare_card *card, unsigned long number, void *request, uint32_t size,
	       const char *action);
/* For this folder: maps part of the node, at @at unless that is NULL. */
int bare_mmap(struct bare_card *card, uint64_t offset, size_t bytes, void *at, void **mapped);

/* ---- config.c: configuration space ---- */

int bare_config_read(struct bare_card *card, uint32_t offset, uint32_t width, uint32_t *value);
int bare_config_write(struct bare_card *card, uint32_t offset, uint32_t width, uint32_t value);

/* Gives the offset of the capability with a PCI_CAP_ID_*, or 0 if there is none. */
int bare_find_capability(struct bare_card *card, uint8_t id, uint32_t *offset);

/* Turns off the power saving of the card's end of the link (ASPM). */
int bare_keep_link_awake(struct bare_card *card);

/* ---- registers.c: logged accesses, bounded waits and named stages ---- */

/*
 * Offsets are in bytes. One outside the BAR reads all ones and takes no write. A write follows
 * every earlier store, and a read comes before every later load.
 */
uint32_t bare_read(struct bare_card *card, uint64_t offset);
void bare_write(struct bare_card *card, uint64_t offset, uint32_t value);

/* A line for $RIG_LOG, in order with the accesses. */
void bare_log(struct bare_card *card, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

struct bare_wait {
	const char *name; /* the register's, in the vendor's headers */
	uint64_t offset;
	uint32_t mask, value;
	bool differs; /* wait until the masked bits are anything but @value */
	uint64_t timeout_ns;
	/* Optional, for a register that bare_read() cannot reach, or a word of memory. */
	uint32_t (*read)(void *context, uint64_t offset);
	void *context;
};

/*
 * Waits, and gives the last value read if @seen is not NULL. All ones never ends a wait, since that
 * is what an absent card reads. Returns -ETIMEDOUT, -EIO if it read all ones to the end, or
 * -ENODEV.
 */
int bare_wait(struct bare_card *card, const struct bare_wait *wait, uint32_t *seen);

/*
 * Calls @check until it returns anything but -EAGAIN, and returns that. After the timeout it is
 * -ETIMEDOUT: "@what did not come in N s".
 */
int bare_poll(struct bare_card *card, const char *what, uint64_t timeout_ns,
	      int (*check)(void *context), void *context);

/* Sleeps for at least that long, whatever signals come. */
void bare_delay(uint64_t ns);

struct bare_stage {
	const char *name;
	int (*run)(void *context);
};

/* Runs stages until one fails. Its message then starts with "@activity stage 'NAME'". */
int bare_run_stages(struct bare_card *card, const char *activity, const struct bare_stage *stages,
		    size_t count, void *context);

/* ---- memory.c: memory that the card reaches over the bus ---- */

struct bare_memory {
	void *host; /* NULL for a peer's BAR */
	uint64_t bytes;
	uint32_t handle; /* 0 in a zeroed one */
	uint32_t segment_count;
	struct rig_dma_segment *segments;
	uint64_t *segment_offsets;
	enum {
		BARE_NOT_MAPPED,
		BARE_MAPPED,
		BARE_MAPPED_OVER,
	} mapping;
};

struct bare_alloc {
	uint64_t bytes; /* rounded up to whole pages */
	bool contiguous;
	uint32_t address_bits; /* 0 for the card's width */
	void *at; /* NULL, or from reserve_addresses(); it stays reserved after the free */
};

/* New zeroed host memory. Another card cannot pin it: to share memory, use bare_pin() on both. */
int bare_alloc(struct bare_card *card, const struct bare_alloc *wanted, struct bare_memory *memory);

/* Pins the whole pages that a range touches. memory->host is the start of the first. */
int bare_pin(struct bare_card *card, void *host, size_t bytes, struct bare_memory *memory);

/* Whole pages of another card's BAR. */
int bare_map_peer(struct bare_card *card, const struct bare_card *peer, uint32_t role,
		  uint64_t offset, uint64_t bytes, struct bare_memory *memory);

/* The card must have finished with it. Zeroes @memory, and takes a zeroed one. */
void bare_free(struct bare_card *card, struct bare_memory *memory);

/* The card's address of a byte of @memory. @run, unless NULL, gets the contiguous bytes from it. */
uint64_t bare_dma_address(const struct bare_memory *memory, uint64_t offset, uint64_t *run);

#endif
