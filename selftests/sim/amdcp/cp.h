/* SPDX-License-Identifier: MIT */
/* What the files of amdcp share. A queue's dies are numbered from its first. */
#ifndef SIM_AMDCP_CP_H
#define SIM_AMDCP_CP_H

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "amdcp/amdcp.h"
#include "gcn/gcn.h"

#define CP_COUNT(array)	       (sizeof(array) / sizeof((array)[0]))
#define CP_MIN(a, b)	       ((a) < (b) ? (a) : (b))
#define BITS(word, low, width) ((word) >> (low) & ((1ull << (width)) - 1))
#define PAIR(words)	       ((words)[0] | (uint64_t)(words)[1] << 32)
#define CP_PRINTF(n)	       __attribute__((format(printf, n, (n) + 1)))
#define for_each_die(die, mask)                               \
	for (unsigned int(die) = 0; (mask) >> (die); (die)++) \
		if ((mask) >> (die) & 1)

#define CP_MAX_UNITS   16 /* of an array */
#define CP_MAX_JOBS    64
#define CP_MAX_BUFFERS 2 /* indirect ones, within each other */
#define CP_MAX_WORDS   (0x4000 + 1)

/* From gc_*_offset.h, counted from COMPUTE_DISPATCH_INITIATOR. All generations agree on these. */
#define COMPUTE_FIRST 0x2e00
enum compute_register {
	COMPUTE_START_X = 0x04,
	COMPUTE_NUM_THREAD_X = 0x07,
	COMPUTE_PERFCOUNT_ENABLE = 0x0b,
	COMPUTE_PGM_LO = 0x0c,
	COMPUTE_DISPATCH_SCRATCH_BASE_LO = 0x10,
	COMPUTE_PGM_RSRC1 = 0x12,
	COMPUTE_PGM_RSRC2 = 0x13,
	COMPUTE_TMPRING_SIZE = 0x18,
	COMPUTE_RESTART_X = 0x1b,
	COMPUTE_THREAD_TRACE_ENABLE = 0x1e,
	COMPUTE_USER_DATA_0 = 0x40,
	COMPUTE_REGISTERS = 0x80,
};

enum cache_action {
	DROP_INSTRUCTIONS = 1 << 0,
	DROP_SCALARS = 1 << 1,
	DROP_VECTORS = 1 << 2,
	DROP_L1 = 1 << 3,
	DROP_L2 = 1 << 4,
	WRITE_BACK_L2 = 1 << 5,
};

/* What came of trying a packet. One that is not done is tried again. */
enum step {
	STEP_DONE,
	STEP_WAIT,
	STEP_BUSY, /* it did a part */
	STEP_STOP, /* the queue has faulted */
};

/* Who is accessing memory from a shader. */
struct reader {
	uint64_t serial;	/* of the dispatch */
	uint64_t ordered_after; /* the queue had waited for its dispatches up to this one */
	unsigned int die;
};

struct launch {
	struct gcn_dispatch code;
	uint32_t first[3], groups[3];
	uint32_t threads[3], last_threads[3];
	uint64_t scratch;
	uint32_t tmpring_size;
	unsigned int dies; /* a mask */
};

/* A dispatch, or else something to do when all that came before it has ended. */
struct job {
	struct dispatch *dispatch;
	void (*finish)(struct amdcp_queue *queue, const struct job *job);
	uint64_t serial;
	unsigned int actions, dies;
	uint64_t address, value;
	uint32_t control, context;
};

/* An indirect buffer. */
struct stream {
	uint64_t address;
	uint32_t words; /* that are left */
	uint32_t predicated_words;
	unsigned int predicated_dies;
};

struct translation {
	uint64_t key, turn;
	struct amdcp_place place;
};

struct amdcp_queue {
	struct amdcp *gpu;
	struct amdcp_queue *next;
	struct amdcp_queue_config config;
	unsigned int all_dies;
	bool paused, faulted, rung;
	struct amdcp_fault fault;

	uint64_t fetched, retired, reported, written;
	uint64_t ready_at;
	struct stream buffers[CP_MAX_BUFFERS];
	unsigned int depth;
	uint64_t progress; /* within the packet */
	uint64_t atomic_result;
	uint32_t registers[AMDCP_MAX_DIES][COMPUTE_REGISTERS];

	struct job jobs[CP_MAX_JOBS];
	unsigned int first_job, job_count;
	uint64_t waited_for; /* the serial of the last dispatch known to have ended */
	struct dispatch *scratch_user;
	unsigned int next_unit[AMDCP_MAX_DIES];

	/* AQL */
	struct {
		bool valid;
		uint64_t address;
		uint32_t tmpring_size, lane_bytes;
	} scratch;	       /* the firmware's copy of what amd_queue_t says */
	struct job retirement; /* of the packet whose indirect buffer is running */
	enum {
		SCRATCH_FINE,
		SCRATCH_ASKED,
		SCRATCH_USED_ONCE,
		SCRATCH_RETURNED
	} scratch_state;
};

struct amdcp {
	struct amdcp_chip chip;
	struct amdcp_ops ops;
	void *owner;
	struct amdcp_queue *queues;
	bool stable_power, retire_only;
	unsigned int complaints;
	uint64_t serial, turn;
	struct translation translations[64];
	struct caches *caches;
	struct counters *counters;
	struct traces *traces;
	uint32_t gfx_index[AMDCP_MAX_DIES];
	uint32_t hdp_done;
	/* Bit 4 * slot + SIMD is a wave. */
	uint64_t slots[AMDCP_MAX_DIES][AMDCP_MAX_ENGINES][AMDCP_MAX_ARRAYS][CP_MAX_UNITS];
	uint32_t packet[CP_MAX_WORDS];
};

/* gpu.c */
void *cp_allocate(size_t size);
uint64_t cp_now(struct amdcp *gpu);
uint64_t cp_clock(struct amdcp *gpu);
CP_PRINTF(2) void cp_complain(struct amdcp *gpu, const char *format, ...);
CP_PRINTF(2) void cp_shortcut(struct amdcp *gpu, const char *format, ...);
void cp_fault(struct amdcp_queue *queue, const struct amdcp_fault *fault);
/* Complains, and stops the queue. */
CP_PRINTF(2) enum step cp_bad_packet(struct amdcp_queue *queue, const char *format, ...);
void cp_interrupt(struct amdcp_queue *queue, enum amdcp_interrupt source, uint32_t data);

/* memory.c. What returns false has faulted the queue. */
bool cp_is_mapped(struct amdcp_queue *queue, uint64_t address, enum amdcp_access access);
bool cp_translate(struct amdcp_queue *queue, uint64_t address, enum amdcp_access access,
		  enum amdcp_client client, struct amdcp_place *place);
struct amdcp_place cp_place_after(struct amdcp_place place, int64_t bytes);
void cp_load(struct amdcp *gpu, struct amdcp_place from, void *data, size_t size);
void cp_store(struct amdcp *gpu, struct amdcp_place to, const void *data, size_t size);

/* How a queue's own processor, or its copy engine, reaches memory. */
enum route {
	ROUTE_READ,
	ROUTE_FETCH, /* of commands */
	ROUTE_POLL,  /* the host's writes get there in the end, flushed or not */
	ROUTE_WRITE,
	ROUTE_WRITE_L2,
};

bool cp_access(struct amdcp_queue *queue, enum route route, uint64_t address, void *data,
	       size_t size);
bool cp_put(struct amdcp_queue *queue, uint64_t address, uint64_t value, size_t size);
/* @operation is a TC_OP. */
enum step cp_atomic(struct amdcp_queue *queue, unsigned int operation, uint64_t address,
		    uint64_t value, uint64_t compare);
#define TC_OP_ATOMIC_ADD_64 0x6f
/* The functions of WAIT_REG_MEM and POLL_REGMEM, 0 to 6. */
bool cp_compare(unsigned int function, uint64_t value, uint64_t reference);

/* caches.c */
struct caches *cp_caches_create(void);
void cp_caches_act(struct amdcp_queue *queue, unsigned int actions, unsigned int dies,
		   uint64_t start, uint64_t bytes);
void cp_caches_route(struct amdcp_queue *queue, enum route route, uint64_t address,
		     struct amdcp_place place, uint8_t *data, size_t size);
bool cp_shader_access(struct amdcp_queue *queue, const struct reader *reader, uint64_t address,
		      void *data, size_t size, enum gcn_access access);

/* queue.c */
enum amdcp_progress cp_queue_run(struct amdcp_queue *queue);
/* The next @count words of the innermost buffer, or of the ring, into gpu->packet. */
enum step cp_fetch(struct amdcp_queue *queue, uint32_t count);
uint64_t cp_words_left(const struct amdcp_queue *queue);
void cp_advance(struct amdcp_queue *queue, uint32_t words);
/* Having advanced past the packet that calls it. */
enum step cp_enter_buffer(struct amdcp_queue *queue, uint64_t address, uint32_t words);
/* There must be room: the queue tries no packet without room for two. */
void cp_add_job(struct amdcp_queue *queue, struct job job);
bool cp_has_dispatches(const struct amdcp_queue *queue);
/* Waits for the dispatches, and with @events for what follows them too. */
enum step cp_drain(struct amdcp_queue *queue, bool events);
/* The queue has waited on memory, which may be how it waits for its own work. */
void cp_has_waited(struct amdcp_queue *queue);

enum step cp_pm4_step(struct amdcp_queue *queue);
enum step cp_aql_step(struct amdcp_queue *queue);
enum step cp_sdma_step(struct amdcp_queue *queue);

/* sync.c: PM4's packets that wait, signal and act on caches. @body follows the header. */
typedef enum step cp_packet(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			    unsigned int dies);
cp_packet cp_wait_reg_mem, cp_wait_reg_mem64, cp_event_write, cp_release_mem, cp_acquire_mem;
unsigned int cp_gcr_actions(uint32_t gcr_cntl);

/* registers.c */
enum step cp_write_register(struct amdcp_queue *queue, unsigned int dies, uint32_t address,
			    uint32_t value);
enum step cp_read_register(struct amdcp_queue *queue, unsigned int die, uint32_t address,
			   uint32_t *value);
uint32_t *cp_engine_mask(struct amdcp_queue *queue, unsigned int die, unsigned int engine);

/* What GRBM_GFX_INDEX picks. */
#define CP_EVERY (-1)
struct selection {
	int engine, array, instance;
};

struct selection cp_selection(const struct amdcp *gpu, unsigned int die);

/* dispatch.c */
enum step cp_dispatch(struct amdcp_queue *queue, const struct launch *launch);
/* Whether it has ended. */
bool cp_dispatch_run(struct dispatch *dispatch);
void cp_dispatch_destroy(struct dispatch *dispatch);
unsigned int cp_unit_mask(const struct amdcp_chip *chip, unsigned int die, unsigned int engine,
			  unsigned int array);

/* counters.c and trace.c. Here @die is the GPU's. False: the register is not theirs. */
bool cp_counters_write(struct amdcp *gpu, unsigned int die, uint32_t address, uint32_t value);
bool cp_counters_read(struct amdcp *gpu, unsigned int die, uint32_t address, uint32_t *value);
void cp_count_group(struct amdcp_queue *queue, const struct gcn_place *place,
		    const struct gcn_counts *counts);
void cp_count_l2(struct amdcp *gpu, unsigned int die, uint64_t address, bool hit);

bool cp_trace_write(struct amdcp_queue *queue, unsigned int die, uint32_t address, uint32_t value);
bool cp_trace_read(struct amdcp *gpu, unsigned int die, uint32_t address, uint32_t *value);
void cp_trace_finish(struct amdcp_queue *queue, unsigned int die);
void cp_trace_wave(struct amdcp_queue *queue, const struct gcn_place *place, unsigned int slot,
		   bool ends);

/* The clock of the shaders, which counters and traces count. */
#define CP_CYCLES_PER_NS 2

#endif
