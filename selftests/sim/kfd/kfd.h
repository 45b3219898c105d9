/* SPDX-License-Identifier: MIT */
/*
 * A stand-in for amdgpu's /dev/kfd and render nodes. File names in comments are of Linux's
 * drivers/gpu/drm/amd. All but the machine's description is guarded by kfd_lock().
 */
#ifndef SIM_KFD_H
#define SIM_KFD_H

#include <errno.h>
#include <inttypes.h>
#include <linux/kfd_ioctl.h>
#include <stdlib.h>
#include <string.h>

#include "amdcp/amdcp.h"
#include "preload/preload.h"

#define KFD_COUNT(array)       (sizeof(array) / sizeof((array)[0]))
#define KFD_ALIGN(value, unit) (((value) + (unit) - 1) / (unit) * (unit))
#define KFD_PAGE	       4096
#define KFD_MAX_NODES	       64
#define KFD_MAX_QUEUES	       1024
#define KFD_DOORBELL_BYTES     8192
#define KFD_FIRST_RENDER_MINOR 128
#define KFD_SH_MEM_BASES       0x00010002 /* LDS at 2^48 and scratch at 2^49 */
#define KFD_LOWEST_ADDRESS     (1ull << 16)
#define KFD_ADDRESS_LIMIT      (1ull << 47)

#define kfd_complain(...) preload_complain("KFD", __VA_ARGS__)

/* The interface versions, 1.N, that brought what is simulated. Linux 6.1 has 1.11. */
enum kfd_version {
	KFD_OLDEST = 11,
	KFD_HAS_RUNTIME = 13,
	KFD_HAS_EVENT_AGES = 14,
	KFD_HAS_FAULT_QUERY = 15, /* amdgpu's, from Linux 6.7 */
	KFD_CHECKS_QUEUES = 17,	  /* Linux 6.12 */
	KFD_PUBLISHES_SIZES = 18,
	KFD_NEWEST = 23,
};

/* kfd_priv.h */
enum kfd_mmap_type {
	KFD_MMAP_MMIO,
	KFD_MMAP_RESERVED,
	KFD_MMAP_EVENTS,
	KFD_MMAP_DOORBELL
};
#define KFD_MMAP_OFFSET(type, gpu_id) ((uint64_t)(type) << 62 | (uint64_t)(gpu_id) << 46)

struct kfd_model {
	const char *name;
	struct preload_pci pci;
	uint64_t vram_bytes;
	uint32_t memory_width, memory_mhz, engine_mhz, l2_kib;
	uint32_t vgpr_bytes_per_cu;
	uint32_t sdma_engines, sdma_queues_per_engine, cp_queues;
	uint32_t firmware, sdma_firmware, capability, debug_properties;
	uint32_t family, external_revision;
	uint8_t gc[3], sdma[3], nbio[3];
};

/* A GPU as KFD counts them: a card, or one partition of it. */
struct kfd_node {
	const struct preload_card *card;
	const struct kfd_model *model;
	const struct amdcp_chip *chip;
	unsigned int index; /* among the GPUs; the topology's node 0 is the CPU */
	unsigned int partition, first_die, dies, cus;
	uint32_t gpu_id;
	uint64_t vram_bytes;
	uint32_t xgmi_engines, control_stack_bytes, save_bytes, debug_bytes;
	bool unreadable;
};

struct kfd_machine {
	enum kfd_version version;
	bool small_bar, interrupted, no_permission, absent, forgives_shortcuts;
	unsigned int node_count;
	struct kfd_node nodes[KFD_MAX_NODES];
};

/* machine.c */
const struct kfd_machine *kfd_machine(void);
bool kfd_share_a_hive(const struct kfd_node *a, const struct kfd_node *b);
/* Whether @node can map the VRAM of @owner. */
bool kfd_reaches(const struct kfd_node *node, const struct kfd_node *owner);

#define for_each_node(node)                                        \
	for (const struct kfd_node *(node) = kfd_machine()->nodes; \
	     (node) < kfd_machine()->nodes + kfd_machine()->node_count; (node)++)

/* Pages that the GPU and any number of the process's mappings share. */
struct kfd_pages {
	struct kfd_process *process;
	uint64_t offset, bytes;
	uint8_t *data;
	unsigned int references;
};

struct kfd_span {
	uint64_t start, end;
	struct kfd_buffer *buffer;
	unsigned int queues; /* that use this mapping */
};

struct kfd_buffer {
	struct kfd_device *device;
	uint64_t handle, address, bytes;
	uint32_t flags;
	struct kfd_pages *pages; /* NULL for the user's own */
	uint8_t *data;
	struct kfd_span file_span;
	unsigned int mappings;
};

/* The lowest free number names each. */
struct kfd_table {
	void **items;
	size_t size, count, lowest_free;
};

/* What a process has of a node. */
struct kfd_device {
	struct kfd_process *process;
	const struct kfd_node *node;
	struct preload_file *render;
	struct kfd_table buffers;
	void *addresses; /* a tree of spans */
	uint64_t vram_used;
	struct kfd_pages *doorbells, *registers;
	struct amdcp *gpu;
	uint64_t trap_handler;
	bool evicted; /* by a fault or a reset, for good */
	unsigned int queue_count, sdma_count[2];
	bool doorbell_used[KFD_DOORBELL_BYTES / 8];
};

struct kfd_queue {
	struct kfd_device *device;
	struct amdcp_queue *hardware;
	struct kfd_ioctl_create_queue_args args;
	unsigned int doorbell;
	struct kfd_span *held[5];
	bool xgmi;
};

/* It lasts until the process ends, whatever is closed. */
struct kfd_process {
	struct kfd_process *parent; /* before a fork() */
	struct kfd_device devices[KFD_MAX_NODES];
	int memory;
	uint64_t memory_end, system_used;
	void *offsets; /* a tree of spans, by mmap offset */
	struct kfd_table queues, signal_events, other_events;
	struct kfd_pages *event_page;
	uint64_t event_page_handle, event_page_bytes;
	bool runtime_enabled, has_thread;
};

extern const struct preload_driver kfd_driver, kfd_render_driver;

/* driver.c */
void kfd_lock(void);
void kfd_unlock(void);
bool kfd_lock_is_wanted(void);
/* NULL until this process opens /dev/kfd. */
struct kfd_process *kfd_current(void);
/* NULL if there is none, or it is hidden from the process. */
struct kfd_device *kfd_find_device(struct kfd_process *process, uint32_t gpu_id);
/* With the option for it, true for every other call of a thread. */
bool kfd_is_interrupted(void);

/* table.c */
size_t kfd_table_add(struct kfd_table *table, void *item);
void *kfd_table_get(const struct kfd_table *table, uint64_t number);
void kfd_table_remove(struct kfd_table *table, size_t number);

typedef int kfd_ioctl(struct kfd_process *process, void *data);

/* topology.c */
void kfd_present(void);

/* render.c */
/* Makes a render node's address space the compute one of @node. */
int kfd_render_acquire(struct preload_file *file, const struct kfd_node *node);
bool kfd_has_stable_power(const struct kfd_node *node);
void kfd_render_note_fault(struct preload_file *file, const struct amdcp_fault *fault);
void kfd_render_note_reset(void);

/* pages.c */
struct kfd_pages *kfd_pages_create(struct kfd_process *process, uint64_t bytes);
void kfd_pages_put(struct kfd_pages *pages);
int kfd_pages_map(struct kfd_pages *pages, struct preload_mapping *mapping);
void kfd_pages_unmapped(struct preload_mapping *mapping);
/* These two read as all ones until the process stores to them. */
struct kfd_pages *kfd_doorbells(struct kfd_device *device);
struct kfd_pages *kfd_registers(struct kfd_device *device);

/* memory.c */
kfd_ioctl kfd_alloc_memory, kfd_free_memory, kfd_map_memory, kfd_unmap_memory, kfd_available_memory;
struct kfd_buffer *kfd_find_buffer(struct kfd_process *process, uint64_t handle);
struct kfd_span *kfd_find_span(void *const *tree, uint64_t address);

/* events.c */
kfd_ioctl kfd_create_event, kfd_destroy_event, kfd_set_event, kfd_reset_event, kfd_wait_events;
int kfd_map_event_page(struct kfd_process *process, struct preload_mapping *mapping);
void kfd_signal_interrupt(struct kfd_process *process, uint32_t id);
void kfd_signal_exception(struct kfd_process *process, uint32_t type, const void *data,
			  size_t size);

/* queues.c */
kfd_ioctl kfd_create_queue, kfd_destroy_queue, kfd_update_queue, kfd_set_cu_mask;

/* gpu.c */
/* Makes the device's GPU, and the thread that runs it, unless they exist. */
void kfd_start_gpu(struct kfd_device *device);
void kfd_wake_gpus(void);
/* The buffer has been unmapped, so the caches must write nothing more to it. */
void kfd_forget(struct kfd_device *device, const struct kfd_buffer *buffer);
/* Sleeps unless *@word has changed from @seen. It returns 0, -ETIMEDOUT or -EINTR. */
int kfd_sleep(_Atomic uint32_t *word, uint32_t seen, uint64_t nanoseconds);
void kfd_wake(_Atomic uint32_t *word);

/* For tests, through dlsym(): every GPU is reset, as after another process has hung it. */
void sim_kfd_reset(void);

#endif
