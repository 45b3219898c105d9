/* SPDX-License-Identifier: MIT */
/* The state that the host, the compute engine and the copy engine share. */
#ifndef SIM_NVHOST_ENGINES_H
#define SIM_NVHOST_ENGINES_H

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "nvhost/nvhost.h"
#include "sass/sass.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b)	  ((a) < (b) ? (a) : (b))
#define PRINTF(n)	  __attribute__((format(printf, n, (n) + 1)))

#define SMS_PER_TPC    2
#define MAX_SMS	       256
#define CONSTANT_BANKS 8
#define QMD_BYTES      384
#define CACHE_LINES    4096
#define LINE_BYTES     16
/* From a doorbell to the first fetch, and from the last method to the start of its work. */
#define LATENCY_NANOSECONDS 50000

/* Bits @high to @low, in the order in which the class headers write them. */
static inline uint32_t bits(uint32_t value, unsigned int high, unsigned int low)
{
	return (value >> low) & (~0u >> (31 - high + low));
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit * unit;
}

static inline void set_low(uint64_t *pair, uint32_t value)
{
	*pair = *pair >> 32 << 32 | value;
}

enum cache_kind {
	INSTRUCTION_CACHE,
	CONSTANT_CACHE,
	DATA_CACHE,
	CACHES
};

/* Times are values of nvhost.tick. */
struct cache {
	uint64_t invalidated;
	struct line {
		uint64_t address, filled;
		uint8_t size, bytes[LINE_BYTES];
	} lines[CACHE_LINES];
};

struct nvhost {
	const struct nvhost_chip *chip;
	struct nvhost_ops ops;
	void *owner;
	TAILQ_HEAD(, nvhost_channel) channels;
	bool retire_only;
	struct nvhost_counts counts;

	/* Goes up at each launch and invalidation. */
	uint64_t tick;
	/* A switch to another group's context empties the caches. */
	const void *cached_group;
	struct cache caches[CACHES];

	/* Of the channel whose turn it is. */
	int64_t budget;
	struct recent_page {
		uint64_t address;
		bool valid, writable;
		struct nvhost_place place;
	} recent[16];
};

/* How far away a write is sure to be seen. */
enum scope {
	SCOPE_NONE,
	SCOPE_GPU,
	SCOPE_SYSTEM
};

/* In the order of the host's and the copy engine's fields. */
enum reduction {
	REDUCE_MIN,
	REDUCE_MAX,
	REDUCE_XOR,
	REDUCE_AND,
	REDUCE_OR,
	REDUCE_ADD,
	REDUCE_INC,
	REDUCE_DEC
};

struct release {
	uint64_t address, payload;
	bool wide, timestamp, reduces, is_signed, interrupts;
	enum reduction reduction;
	enum scope flush;
	bool unordered; /* it does not claim that earlier work has ended */
};

struct compute_state {
	unsigned int users;
	uint64_t shared_window, local_window, local_memory, local_bytes_per_tpc;
	uint32_t local_sms;
};

/* A launch descriptor (QMD), whatever its version. */
struct descriptor {
	uint64_t program, prefetch, prefetch_bytes;
	uint32_t grid[3], block[3];
	uint32_t registers, barriers, shared_bytes, local_low, local_high;
	uint32_t least_shared, target_shared, most_shared;
	uint32_t disabled_tpcs[8];
	bool invalidates[CACHES], empty;
	enum scope membar;
	struct {
		uint64_t address;
		uint32_t size;
		bool invalidate;
	} banks[CONSTANT_BANKS];
	unsigned int release_count, dependent_count;
	struct release releases[3];
	uint64_t dependents[2];
};

struct grid {
	LIST_ENTRY(grid) link;
	struct nvhost_channel *channel;
	uint64_t address, submitted, started;
	struct compute_state state;
	struct descriptor descriptor;

	struct sass_launch launch;
	struct sass_grid *running;
	struct sass_fault why;
	uint16_t sms[MAX_SMS];
	/* Stands in for memory that the host cannot address, until the next access. */
	_Alignas(LINE_BYTES) uint8_t bounce[LINE_BYTES];
	uint8_t before[LINE_BYTES];
	struct nvhost_place bounced;
	size_t bounced_size;
};

struct copy_registers {
	uint64_t from, to, semaphore, payload;
	uint32_t pitch_in, pitch_out, line_length, line_count, constants[2], components, launch;
};

enum engine {
	ENGINE_NONE,
	ENGINE_COMPUTE,
	ENGINE_COPY
};

struct nvhost_channel {
	TAILQ_ENTRY(nvhost_channel) link;
	struct nvhost *host;
	struct nvhost_channel_config config;
	bool scheduled, rung, has_compute, has_copy, faulted;
	struct nvhost_fault fault;

	/* The ring, with its entries as they were when GPPut first covered them. */
	uint32_t get, put;
	uint64_t *announced, fetch_after, segment_base;

	/* The segment, the part of it that has been fetched, and the header being obeyed. */
	uint64_t next, end;
	uint32_t words[64], word_count, word_index;
	uint32_t method, subchannel, left, increments;
	bool has_data;
	uint32_t data;

	uint64_t semaphore, payload;
	uint32_t memory_operand;
	enum engine engine;
	uint64_t idle_tick; /* while it waits for idle: which launches it waits for */
	uint64_t work_after;
	/* The worst scope of what its engines have written, and whether they have stopped since. */
	enum scope visible;
	bool idled;
	uint64_t early_timestamp; /* where one was released ahead of those writes */

	struct compute_state *compute;
	LIST_HEAD(, grid) grids; /* newest first */
	unsigned int grid_count;
	uint64_t descriptor;
	struct {
		uint64_t address, payload;
	} report;
	struct {
		uint64_t to, done;
		uint32_t line_length, line_count, launch;
		bool open;
	} upload;

	struct copy_registers copy, copying;
	bool copy_busy;
	uint64_t copied, written_start, written_end;
};

/* A method's result. One that must wait is given again, so it changes nothing before that. */
enum outcome {
	DONE,
	WAIT
};

/* host.c */
void *allocate(size_t size);
uint64_t now(const struct nvhost *host);
void interrupt(struct nvhost_channel *channel);
/* The first fault of a group stands. */
void raise_fault(struct nvhost_channel *channel, const struct nvhost_fault *fault);
/* Complains, and faults so that the driver does not wait in vain. Returns DONE. */
PRINTF(3)
enum outcome reject(struct nvhost_channel *channel, enum nvhost_error error, const char *format,
		    ...);
PRINTF(2) void shortcut(struct nvhost_channel *channel, const char *format, ...);

/* memory.c. @what is the driver's own structure, whose loss is a complaint, or NULL for data. */
bool is_mapped(struct nvhost_channel *channel, uint64_t address);
bool locate(struct nvhost_channel *channel, uint64_t address, bool write, const char *what,
	    struct nvhost_place *place);
void read_place(struct nvhost *host, struct nvhost_place from, void *data, size_t size);
void write_place(struct nvhost *host, struct nvhost_place to, const void *data, size_t size);
struct nvhost_place place_at(struct nvhost_place place, uint64_t offset);
bool read_memory(struct nvhost_channel *channel, uint64_t address, void *data, size_t size,
		 const char *what);
bool write_memory(struct nvhost_channel *channel, uint64_t address, const void *data, size_t size,
		  const char *what);
/* Sets the upper half of an address, which has @width bits in all. */
void set_high(struct nvhost_channel *channel, uint64_t *pair, uint32_t value, unsigned int width);
/* The widths of most addresses, and of the semaphores' that are not the copy engine's. */
unsigned int long_width(const struct nvhost_channel *channel);
unsigned int short_width(const struct nvhost_channel *channel);

/* semaphore.c */
void note_writes(struct nvhost_channel *channel);
void flush_writes(struct nvhost_channel *channel, enum scope scope);
void release(struct nvhost_channel *channel, const struct release *request);
/* The compute class numbers its reductions otherwise. */
enum reduction compute_reduction(uint32_t operation);
void check_flushed(struct nvhost_channel *channel);

/* caches.c */
void invalidate(struct nvhost *host, enum cache_kind kind);
void invalidate_range(struct nvhost *host, enum cache_kind kind, uint64_t address, uint64_t size);
void enter_context(struct nvhost_channel *channel);
/* What this launch has already read there, or NULL. */
void *cached(const struct grid *grid, enum cache_kind kind, uint64_t address, size_t size);
/* Keeps what memory holds. NULL, after a complaint, if the cache held something older. */
void *fill_line(const struct grid *grid, enum cache_kind kind, uint64_t address, const void *bytes,
		size_t size);

/* pushbuffer.c. Each says whether anything happened. */
void read_put(struct nvhost_channel *channel);
bool has_methods(const struct nvhost_channel *channel);
bool run_methods(struct nvhost_channel *channel);

/* methods.c */
enum outcome run_method(struct nvhost_channel *channel, uint32_t method, uint32_t data);
enum outcome wait_for_idle(struct nvhost_channel *channel);

/* compute.c, upload.c, descriptor.c and grid.c */
enum outcome compute_method(struct nvhost_channel *channel, uint32_t method, uint32_t data);
bool is_upload_method(uint32_t method);
enum outcome upload_method(struct nvhost_channel *channel, uint32_t method, uint32_t data);
bool read_descriptor(struct nvhost_channel *channel, uint64_t address, struct descriptor *to);
void submit_grid(struct nvhost_channel *channel, uint64_t address);
bool run_grids(struct nvhost_channel *channel);
void drop_grids(struct nvhost_channel *channel);
/* limits.c: false after a complaint. */
bool check_launch(struct grid *grid);
bool check_running(struct grid *grid, bool ended);

/* copy.c */
enum outcome copy_method(struct nvhost_channel *channel, uint32_t method, uint32_t data);
bool run_copy(struct nvhost_channel *channel);

#endif
