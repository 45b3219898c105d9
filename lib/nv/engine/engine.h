/* SPDX-License-Identifier: MIT */
/*
 * The NVIDIA engine's own state. Locks are taken in this order: setup_lock, the core's lock of any
 * queue, fault_lock, a heap's lock, the one lock of peer.c, and that of address.c.
 */
#ifndef RIG_NV_ENGINE_ENGINE_H
#define RIG_NV_ENGINE_ENGINE_H

#include <rig/nv_abi.h>

#include "core/heap.h"
#include "core/program.h"
#include "core/queue.h"
#include "nv/engine/path.h"
#include "nv/formats/methods.h"
#include "nv/formats/qmd.h"

/* A mapping that the path has made. */
struct nv_allocation {
	struct nv_memory memory;
	struct nv_engine *engine;
	struct range *addresses;
	/* The caller's own bytes, of NV_MEMORY_USER. */
	const char *registered;
	size_t registered_bytes;
	bool is_offered; /* kernels of a peer may use it */

	/* Under the lock of peer.c. */
	struct nv_allocation *previous, *next;
	struct nv_loan *loans;
};

/* Some or all of an allocation. */
struct nv_piece {
	struct nv_allocation *allocation; /* NULL in a zeroed piece */
	uint64_t address;
	void *host;
	struct heap_piece of_heap; /* zeroed if it has the allocation to itself */
};

struct nv_heap {
	struct heap heap;
	struct nv_engine *engine;
	enum nv_memory_kind kind;
};

/* A group, and its context's local memory. Its queues run at the same time. */
struct nv_context {
	struct nv_group group;
	struct nv_context *next;
	bool is_private; /* it has one queue, whose time slice it has */
	uint32_t queues, queues_in_use;
	struct nv_allocation *local;
	uint32_t local_bytes; /* of a thread; 0 while no queue is in use */
};

enum nv_lane_kind {
	NV_LANE_COMPUTE,
	NV_LANE_COPY,
	NV_LANES,
};

/* One of a queue's two channels. */
struct nv_lane {
	struct nv_channel channel;
	enum {
		NV_LANE_ABSENT,
		NV_LANE_PREPARED,
		NV_LANE_STARTED,
	} state;
	uint64_t *ring;
	uint32_t put;
};

/*
 * Its channels and its timeline outlive the core's queue, and serve a later one: other queues may
 * still be waiting on the timeline, and a channel cannot leave a group without stopping the others.
 */
struct nv_queue {
	struct nv_engine *engine;
	struct nv_context *context;
	struct nv_queue *next;
	struct rig_queue *user; /* NULL while it is spare */
	struct nv_allocation *allocation;
	struct nv_queue_memory *memory;
	uint64_t address; /* of @memory */
	struct nv_lane lanes[NV_LANES];

	uint32_t sequence;	/* what the latest submission releases; see submit.h */
	uint64_t timeline_base; /* what the GPU adds to the core's values */
	uint64_t code_epoch;	/* the engine's, when the instruction cache was last invalidated */
	bool has_mask;
	uint32_t disabled_tpcs[NV_QMD_MASK_WORDS];

	/* Positions in the space for commands only grow. */
	uint64_t head, room_end;
	uint32_t head_offset;
	bool reuses_descriptors; /* their memory, since the latest launch */
	uint64_t head_at[TIMELINE_SLOTS];
};

struct nv_engine {
	struct rig_device *device;
	struct nv_card *card;
	const struct nv_chip *chip;
	struct nv_heap heaps[NV_MEMORY_USER];
	_Atomic uint64_t code_epoch; /* counts the programs loaded */

	pthread_mutex_t setup_lock;
	struct nv_context *contexts;
	bool is_halted;
	_Atomic uint32_t local_bytes; /* of a thread, in every context that is in use */

	pthread_mutex_t fault_lock;
	struct nv_queue *_Atomic queues; /* changed under setup_lock too */
	_Atomic uint64_t next_look_ns;

	/* Under the lock of peer.c. */
	struct nv_engine *next;
	struct nv_allocation *allocations;
	size_t borrower_count;
	struct nv_engine *borrowers[DEVICE_PEERS_MAX]; /* which map all that is offered */
};

static inline struct nv_engine *nv_engine_of(const struct rig_device *device)
{
	return device->priv;
}

/* ---- address.c ---- */

/* From now on a fork holds its lock, so that the child finds the addresses in order. */
void nv_addresses_guard_forks(void);

/* ---- memory.c ---- */

void nv_heaps_init(struct nv_engine *engine);
void nv_heaps_destroy(struct nv_engine *engine);

/* Memory for the engine's own use. With @low it is below NV_LOW_ADDRESS_END. */
int nv_allocate(struct nv_engine *engine, enum nv_memory_kind kind, uint64_t bytes, bool low,
		struct nv_allocation **allocation);
/* Takes NULL. */
void nv_release(struct nv_allocation *allocation);

/* Memory that kernels use. @alignment is at most a huge page. */
int nv_piece_alloc(struct nv_engine *engine, enum nv_memory_kind kind, uint64_t bytes,
		   uint64_t alignment, struct nv_piece *piece);
/* Takes a zeroed one. */
void nv_piece_free(struct nv_piece *piece);

/* A buffer's priv is a struct nv_piece that contains it. */
int nv_buffer_create(struct rig_buffer *buffer);
void nv_buffer_free(struct rig_buffer *buffer);

/* ---- peer.c ---- */

void nv_peers_join(struct nv_engine *engine);
/* Gives back all that it has borrowed. */
void nv_peers_leave(struct nv_engine *engine);

/* Lists it, and maps an offered one for the borrowers. -EEXIST if it was registered already. */
int nv_peers_add(struct nv_allocation *allocation);
void nv_peers_remove(struct nv_allocation *allocation);

/* Maps another engine's allocation for @engine, unless it has been. */
int nv_borrow(struct nv_engine *engine, struct nv_allocation *allocation);

int nv_enable_peer(struct rig_device *device, struct rig_device *peer);
bool nv_can_copy(struct rig_device *device, const struct rig_buffer *buffer);

/* ---- channel.c: these need setup_lock ---- */

/* Starts both of the queue's channels in its context. If that fails it leaves none. */
int nv_lanes_start(struct nv_queue *queue);
void nv_lanes_stop(struct nv_queue *queue);

/* ---- context.c: all but the last need setup_lock ---- */

/* One with room for another queue, made if need be. */
int nv_context_find(struct nv_engine *engine, bool is_private, struct nv_context **context);
/* Frees it if it has no queue. */
void nv_context_drop(struct nv_engine *engine, struct nv_context *context);

/* Counts a queue as in use, or no longer. The first one sets up the context, and waits for that. */
int nv_context_enter(struct nv_queue *queue);
void nv_context_leave(struct nv_queue *queue);

/* Gives each thread that much local memory. Growing waits for the device's work. */
int nv_need_local_bytes(struct nv_engine *engine, uint32_t bytes);

/* The local memory of a thread whose stack and variables take @private_bytes. */
uint32_t nv_local_bytes_for(uint32_t private_bytes);

/* ---- queue.c ---- */

int nv_queue_create(struct rig_queue *queue, const struct rig_queue_options *options);
void nv_queue_free(struct rig_queue *queue);
/* The last use of every queue, and so of every context. */
void nv_queues_destroy(struct nv_engine *engine);

/* False if @mask leaves out no TPC. */
bool nv_mask_disabled(const struct nv_engine *engine, const struct rig_unit_mask *mask,
		      uint32_t disabled[NV_QMD_MASK_WORDS]);

/* ---- work.c ---- */

int nv_check_transfer(uint64_t bytes);
/* Maps a buffer for the copy engine, if it is another device's. */
int nv_reach(struct nv_engine *engine, const struct rig_buffer *buffer);

int nv_copy(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
	    const struct rig_buffer *from, size_t from_offset, size_t bytes);
int nv_fill(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
	    uint32_t pattern, size_t pattern_bytes);
int nv_wait_point(struct rig_queue *queue, struct rig_point point);
int nv_signal(struct rig_queue *queue, uint64_t value);
int nv_poll(struct rig_queue *queue, uint64_t value);
int nv_timestamp(struct rig_queue *queue, uint64_t value, uint64_t *ns);
void nv_sleep(struct rig_queue *queue, uint64_t value, uint64_t ns);

/* Waits for all that was submitted. The caller keeps others from submitting. */
int nv_queue_drain(struct nv_queue *queue);

/* ---- graph.c ---- */

int nv_graph_build(struct rig_graph *graph);
int nv_graph_replay(struct rig_graph *graph);
void nv_graph_free(struct rig_graph *graph);

/* ---- loss.c ---- */

/* -ENODEV with the cause, or 0. It looks at most once a millisecond. */
int nv_look_for_faults(struct nv_engine *engine);

/* Before freeing: the work of a lost device has not been waited for, so this ends it. */
void nv_halt_if_lost(struct nv_engine *engine);

/* ---- program.c, kernel.c, launch.c and ptx.c ---- */

/* Constant bank 0 of a kernel may have this much, which is more than nvcc's largest. */
#define NV_BANK_BYTES_MAX (40 << 10)

/* How an SM divides its L1 for blocks of some size. Working that out takes several divisions. */
struct nv_shared_steps {
	_Alignas(uint64_t) uint32_t dynamic_bytes;
	uint16_t threads;
	uint8_t least_kib, best_kib;
};

struct nv_kernel {
	struct rig_cubin_kernel facts;
	uint32_t static_shared_bytes; /* without the system's part */
	uint32_t resident_warps;
	uint32_t local_bytes;
	uint32_t bank_bytes;
	_Atomic struct nv_shared_steps latest_steps;
	uint32_t qmd[NV_QMD_WORDS_MAX];
	uint8_t bank[];
};

int nv_program_load(struct rig_program *program, const void *code, size_t bytes);
void nv_program_free(struct rig_program *program);
int nv_global_prepare(struct rig_program *program, struct global *global);

/* Fills in @kernel from a cubin whose relocated @image is at @address. free() its priv. */
int nv_kernel_load(struct rig_kernel *kernel, const struct rig_cubin *cubin, uint32_t index,
		   const uint8_t *image, uint64_t address);
int nv_kernel_prepare(struct rig_kernel *kernel);
int nv_occupancy(struct rig_kernel *kernel, uint32_t block_threads, uint32_t shared_bytes,
		 uint32_t *blocks);

/* A launch's memory has its descriptor, then room for a few commands, then bank 0. */
#define NV_BANK_OFFSET 512

struct nv_launch_place {
	void *host;
	uint64_t address;
	uint64_t release_address;
	uint32_t release_value;
};

static inline uint32_t nv_launch_bytes(const struct rig_kernel *kernel)
{
	return NV_BANK_OFFSET + ((const struct nv_kernel *)kernel->priv)->bank_bytes;
}

int nv_check_block_shape(const struct rig_kernel *kernel, const uint32_t block[3]);
void nv_write_launch(const struct nv_queue *queue, const struct rig_kernel *kernel,
		     const struct rig_launch_config *launch, const struct nv_launch_place *place);
int nv_launch(struct rig_queue *queue, struct rig_kernel *kernel,
	      const struct rig_launch_config *launch);

/* @text ends in a NUL. The caller frees *@cubin. -EOPNOTSUPP if no compiler is installed. */
int nv_compile_ptx(const char *text, uint32_t sm, void **cubin, size_t *bytes);

#endif
