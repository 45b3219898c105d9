/* SPDX-License-Identifier: MIT */
/*
 * The stand-in for nvidia.ko and nvidia-uvm.ko. Each process has GPUs of its own. One lock guards
 * everything: a call on a node holds it throughout, and so does each turn of the GPUs' thread.
 */
#ifndef SIM_NVDEV_H
#define SIM_NVDEV_H

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "nvrm/nvrm.h"
#include "preload/preload.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b)	  ((a) < (b) ? (a) : (b))
#define PAGE		  ((uint64_t)NVHOST_PAGE)
#define MAX_CARDS	  PRELOAD_MAX_CARDS
#define MAX_CHANNELS	  512
#define NVIDIA_MAJOR	  195
#define CONTROL_MINOR	  255
#define UVM_MAJOR	  510

#define complain(...) preload_complain("NV", __VA_ARGS__)

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit * unit;
}

static inline void *as_pointer(uint64_t value)
{
	return (void *)(uintptr_t)value;
}

/* memory.c */

enum memory_kind {
	VIDEO_MEMORY,
	SYSTEM_MEMORY,
	USER_PAGES,
	REGISTERS
};

/* It outlives its handle while anything maps it. */
struct memory {
	unsigned int users;
	enum memory_kind kind;
	struct card *card;
	uint8_t *bytes;
	uint64_t size;
	bool read_only;
	uint8_t *dirtied; /* of video memory: a flag for each chunk */
};

struct memory *memory_create(struct card *card, enum memory_kind kind, uint64_t size);
struct memory *memory_hold(struct memory *memory);
void memory_drop(struct memory *memory);
uint8_t *memory_bytes(struct memory *memory, uint64_t offset, uint64_t size);
/* NULL unless the handle is one of memory. */
struct memory *find_memory(uint32_t client, uint32_t handle);
uint32_t create_memory(struct nvrm_object *object, void *params);
uint32_t describe_user_pages(uint32_t client, uint32_t parent, uint32_t *handle, uint32_t flags,
			     uint64_t address, uint64_t limit);

/* table.c: disjoint ranges of addresses, in order. */

struct range {
	uint64_t start, end;
	struct memory *memory; /* which it holds; may be NULL */
	uint64_t offset;
	bool read_only, of_channel;
};

struct table {
	unsigned int users;
	struct range *ranges;
	size_t count;
};

struct table *table_create(void);
void table_drop(struct table *table);
/* The first that overlaps, good until the table changes. */
struct range *table_find(const struct table *table, uint64_t start, uint64_t end);
/* The lowest free address from @start on, or 0. */
uint64_t table_room(const struct table *table, uint64_t start, uint64_t end, uint64_t size,
		    uint64_t alignment);
/* Replaces whatever was there. */
void table_put(struct table *table, const struct range *range);
void table_clear(struct table *table, uint64_t start, uint64_t end);

/* machine.c */

struct card {
	struct nvrm_gpu gpu;
	const struct preload_card *where;
	const struct nvhost_chip *chip;
	char name[64];
	unsigned int index, minor;
	bool hidden, nodeless, denied, unsupported;

	unsigned int open_files, other_users;
	uint64_t bar1_used;
	bool channel_ids[MAX_CHANNELS];
	struct memory *usermode;
};

struct machine {
	char version[24];
	unsigned int release, update;
	bool closed, gvisor, absent, no_uvm, no_permission, small_bar, shortcuts, no_peers;
	struct card cards[MAX_CARDS];
	size_t card_count;

	struct nvrm *rm;
	uint64_t system_bytes, last_timeslice;
	size_t uvm_ranges, channel_count;
	LIST_HEAD(, host_mapping) host_mappings;
	LIST_HEAD(, dma_mapping) dma_mappings;
	bool polling;
};

/* NULL until the first lock_machine(). A forked child starts afresh. */
extern struct machine *machine;

void read_machine(struct machine *to);
void present_machine(void);

/* gpus.c */

void lock_machine(void);
void unlock_machine(void);
/* Leaves @machine as it is, even if NULL. */
void lock_only(void);
void unlock_after_fork(bool in_child);
void start_polling(void);
void answer_doorbells(void);
void complain_for(void *owner, const char *message);
/* A GPU that nothing keeps open is shut down, and loses its objects. */
void release_card(struct card *card);

/*
 * For tests, through dlsym(): "entries", "methods", "launches", "copies", or the last "timeslice".
 */
uint64_t sim_nv_count(const char *what);

static inline struct card *card_of(const struct nvrm_object *object)
{
	return object->gpu->owner;
}

/* objects.c */

struct nvrm *create_manager(const struct machine *from);
/* The page table of an address space, or of the device's own if @vaspace is NULL. */
struct table *table_of(struct nvrm_object *near, struct nvrm_object *vaspace);
bool is_externally_owned(const struct nvrm_object *vaspace);
void bind_channel(struct nvrm_object *channel);
void stop_channel(struct nvrm_object *channel);

/* controls.c */

extern const struct nvrm_control node_controls[];

/* nodes.c and escapes.c */

struct node {
	struct machine *machine;
	struct card *card; /* NULL for /dev/nvidiactl */
	struct preload_file *control;
	/* What its mmap() gives. */
	struct memory *memory;
	uint64_t offset, size;
};

extern const struct preload_driver nvidia_driver, uvm_driver;

long run_escape(struct node *node, unsigned long request, void *argument);
/* The node behind a descriptor, or NULL. */
struct node *find_node(int descriptor);
/* Whether a file that a child has inherited is being used, which is a complaint. */
bool is_inherited(const struct machine *owner);

/* mappings.c */

uint32_t map_for_host(void *params);
uint32_t unmap_for_host(void *params);
uint32_t move_host_mapping(void *params);
uint32_t map_for_dma(void *params);
uint32_t unmap_for_dma(void *params);
void forget_mappings(const struct nvrm_object *object);

#endif
