/* SPDX-License-Identifier: MIT */
/*
 * An open AMD GPU, and the functions of its device_ops.
 *
 * Locks are taken in this order: a queue's, a copier's, a heap's, the one of peer.c,
 * and a device's rings_lock.
 */
#ifndef RIG_AMD_ENGINE_DEVICE_H
#define RIG_AMD_ENGINE_DEVICE_H

#include "amd/engine/path.h"
#include "core/heap.h"
#include "core/program.h"
#include "core/queue.h"

#define AMD_HEAPS (AMD_MEMORY_HOST + 1)

struct amd_device;

struct amd_heap {
	struct heap heap;
	struct amd_device *device;
	enum amd_memory_kind kind;
};

struct amd_device {
	struct rig_amd_capability capability;
	struct rig_device *core;
	struct amd_card *card;
	const struct amd_facts *facts;
	const struct amd_registers *registers;

	struct amd_heap heaps[AMD_HEAPS]; /* by enum amd_memory_kind */
	atomic_size_t visible_buffers;
	atomic_bool has_peers;
	_Atomic uint64_t programs_loaded;
	_Atomic uint64_t next_look_ns;

	pthread_mutex_t rings_lock;
	struct amd_channel *channels;

	pthread_mutex_t pools_lock; /* taken before a heap's */
	struct amd_copier *copiers;
	struct amd_timeline *spare_timelines;

	pthread_mutex_t profile_lock; /* taken first */
	bool has_stable_power;
	bool is_profiling;
	struct heap_piece trace_memory;
};

static inline struct amd_device *amd_device_of(const struct rig_device *device)
{
	return device->priv;
}

static inline bool amd_uses_aql(const struct amd_device *device)
{
	return device->capability.queue_format == RIG_AMD_QUEUE_AQL;
}

/* memory.c */
int amd_buffer_create(struct rig_buffer *buffer);
void amd_buffer_free(struct rig_buffer *buffer);

/* peer.c */
int amd_enable_peer(struct rig_device *device, struct rig_device *peer);

/* program.c */
int amd_program_load(struct rig_program *program, const void *code, size_t bytes);
void amd_program_free(struct rig_program *program);
int amd_global_prepare(struct rig_program *program, struct global *global);

/* kernel.c */
int amd_kernel_prepare(struct rig_kernel *kernel);
int amd_occupancy(struct rig_kernel *kernel, uint32_t block_threads, uint32_t shared_bytes,
		  uint32_t *blocks);

/* queue.c */
int amd_queue_create(struct rig_queue *queue, const struct rig_queue_options *options);
void amd_queue_free(struct rig_queue *queue);
int amd_wait_point(struct rig_queue *queue, struct rig_point point);
int amd_signal(struct rig_queue *queue, uint64_t value);
int amd_poll(struct rig_queue *queue, uint64_t value);
int amd_timestamp(struct rig_queue *queue, uint64_t value, uint64_t *ns);
void amd_sleep(struct rig_queue *queue, uint64_t value, uint64_t ns);

/* launch.c */
int amd_launch(struct rig_queue *queue, struct rig_kernel *kernel,
	       const struct rig_launch_config *launch);

/* graph.c */
int amd_graph_build(struct rig_graph *graph);
int amd_graph_replay(struct rig_graph *graph);
void amd_graph_free(struct rig_graph *graph);

/* copy.c */
bool amd_can_copy(struct rig_device *device, const struct rig_buffer *buffer);
int amd_copy(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
	     const struct rig_buffer *from, size_t from_offset, size_t bytes);
int amd_fill(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
	     uint32_t pattern, size_t pattern_bytes);

/* mask.c */
#define AMD_MASK_WORDS (AMD_MAX_ENGINES * RIG_AMD_MASKS_PER_ENGINE * RIG_AMD_MAX_CUS_PER_ARRAY / 32)

/* Copies a mask that the core has checked, if this GPU can be confined to it. */
int amd_mask_read(const struct amd_facts *facts, const struct rig_unit_mask *mask,
		  uint32_t units[AMD_MASK_WORDS]);

/* profile.c */
void amd_profile_destroy(void *profile);

/* capability.c */
int amd_check_device(const struct rig_device *device);
void amd_capability_init(struct amd_device *device);
const void *amd_capability(struct rig_device *device, const char *key);
/* Under the profile_lock. */
int amd_hold_stable_power(struct amd_device *device);
uint64_t amd_default_trace_window(const struct amd_device *device);

#endif
