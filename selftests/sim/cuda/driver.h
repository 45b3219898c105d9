/* SPDX-License-Identifier: MIT */
/*
 * The stand-in driver's objects. One lock guards them all: an entry point holds it from ENTER()
 * until it returns, except while it waits, and a stream's thread drops it to do its work.
 */
#ifndef SIM_CUDA_DRIVER_H
#define SIM_CUDA_DRIVER_H

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "cuda/types.h"

#include "cuda/cards.h"
#include "cuda/entries.h"
#include "sass/sass.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b)	  ((a) < (b) ? (a) : (b))
#define MAX(a, b)	  ((a) > (b) ? (a) : (b))

#define MAX_DEVICES	      32
#define RESERVED_SHARED_BYTES 1024

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit * unit;
}

/* Addresses and handles are numbers here, and pointers to the caller. */
static inline void *as_pointer(uint64_t value)
{
	return (void *)(uintptr_t)value;
}

/* Returns from the entry point unless @call succeeds. */
#define TRY(call)                          \
	do {                               \
		CUresult failure = (call); \
                                           \
		if (failure)               \
			return failure;    \
	} while (0)

#define REQUIRE(condition) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE)

/* driver.c */

struct settings {
	const char *cards, *kernel_driver, *complaints, *ptxas;
	int version;
	CUresult init_result;
	uint64_t memory_bytes;
	bool launches_block, retires_only, no_peers, leaks_fail, verbose;
};

const struct settings *settings(void);

struct call {
	bool locked;
	struct context *context; /* which cannot be destroyed before the call returns */
};

CUresult call_begin(struct call *call, const char *name);
void call_end(struct call *call);
/* Both fail with the context's sticky error, if it has one. */
CUresult call_in(struct call *call, struct context *context);
CUresult call_in_current(struct call *call);

#define ENTER()                                              \
	struct call call __attribute__((cleanup(call_end))); \
	TRY(call_begin(&call, __func__))

#define ENTER_CURRENT() \
	ENTER();        \
	TRY(call_in_current(&call))

void lock_driver(void);
void unlock_driver(void);
void wait_on(pthread_cond_t *condition);
void wait_for_change(void);
void announce_change(void);
extern __thread bool in_host_function;

/* Fails the run, and returns @result. */
CUresult complain(CUresult result, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Zeroed. The simulator does not outlive the host's memory. */
void *allocate(size_t size);
void *duplicate(const void *data, size_t size);
uint64_t nanoseconds(void);

/* objects.c */

enum kind {
	CONTEXT,
	STREAM,
	EVENT,
	MODULE,
	FUNCTION,
	LINK,
	TEXTURE,
	GRAPH,
	GRAPH_NODE,
	GRAPH_EXEC,
	MEMORY
};

/* The first member of everything that a caller can hold. No handle is issued twice. */
struct object {
	uint64_t handle;
	enum kind kind;
	struct context *context;
	void (*release)(struct object *object);
	bool internal; /* goes with another object, so it is never the caller's leak */
	TAILQ_ENTRY(object) link;
};

/* Keeps a handle that the object has already. */
void object_add(struct object *object, enum kind kind, struct context *context,
		void (*release)(struct object *object));
void object_destroy(struct object *object);
void *object_peek(enum kind kind, uint64_t handle);
/* The same, but complains of a handle that is neither live nor null. */
void *object_find(enum kind kind, uint64_t handle);
void destroy_objects_of(struct context *context);
void complain_of_leaks(const struct context *only);
/* For tests, which find it with dlsym(). */
size_t sim_cuda_live_objects(void);

#define FIND(variable, kind, handle)                                               \
	TRY(((variable) = object_find(kind, (uintptr_t)(handle))) ? CUDA_SUCCESS : \
								    CUDA_ERROR_INVALID_HANDLE)

/* cards.c, device.c */

struct device {
	const struct model *model;
	CUdevice ordinal;
	uint32_t domain, bus, slot;
	CUuuid uuid;
	uint64_t memory_bytes, memory_used;
	struct context *primary;
	uint64_t primary_handle;
	unsigned int primary_users, primary_flags;
};

int64_t device_attribute(const struct device *device, CUdevice_attribute which);
CUresult list_devices(void);
CUresult find_device(CUdevice ordinal, struct device **device);
bool can_be_peers(const struct device *a, const struct device *b);

/* context.c */

struct context {
	struct object object;
	struct device *device;
	unsigned int flags, calls;
	bool closing;
	CUresult error; /* sticky; a running kernel reads it without the lock */
	struct stream *default_stream;
	LIST_HEAD(, stream) streams;
};

CUresult current_context(struct context **context);
bool is_peer(const struct context *user, const struct context *owner);

/* stream.c */

/* The first member of each kind of work. */
struct work {
	/* Called without the lock, and not at all once the context has failed. May be NULL. */
	CUresult (*run)(struct work *work);
	void (*finish)(struct work *work); /* called with the lock either way; may be NULL */
	unsigned int references;
	bool done;
	uint64_t time; /* before which it will not start; once done, when it ended */
	struct work **awaited;
	size_t awaited_count;
	STAILQ_ENTRY(work) link;
};

struct stream {
	struct object object;
	bool blocking, has_thread, destroyed;
	pthread_cond_t wake;
	STAILQ_HEAD(, work) queue;
	struct work *last; /* NULL when idle */
	LIST_ENTRY(stream) sibling;
};

struct stream *stream_create(struct context *context, bool blocking);
/* A stream of the call's context; for a call that has none yet, of any. */
CUresult find_stream(struct call *call, CUstream handle, struct stream **stream);
/* The stream takes @work, which came from allocate(), and frees it when done unless it is held. */
void submit(struct stream *stream, struct work *work);
void work_await(struct work *work, struct work *other);
struct work *work_hold(struct work *work);
void work_drop(struct work *work);
/* Harmless for NULL. */
void work_wait(struct work *work);
void stream_wait(struct stream *stream);
void context_wait(struct context *context);
bool context_is_busy(const struct context *context);

/* launch.c and copy.c, for graph.c */

/* A launch that has passed its checks, with its own copy of the arguments. */
struct kernel_call {
	CUfunction function;
	uint32_t grid[3], block[3], dynamic_shared, size;
	uint8_t arguments[];
};

CUresult record_kernel(const struct call *call, const CUDA_KERNEL_NODE_PARAMS_v1 *from,
		       struct kernel_call **recorded);
CUresult submit_kernel(const struct call *call, const struct kernel_call *kernel,
		       struct stream *stream);
/* It never blocks, and so takes no pageable memory. With no @stream it only checks. */
CUresult submit_graph_copy(uint64_t target, uint64_t origin, size_t size, struct stream *stream);

/* capture.c */

/* Refuses an entry point that an open capture forbids to this thread, and spoils that capture. */
CUresult check_captures(const char *name);
struct capture *capture_of(const struct stream *stream);
void capture_drop(struct capture *capture);

/* address_space.c */

enum memory_kind {
	DEVICE_MEMORY,
	MODULE_MEMORY,
	MANAGED_MEMORY,
	PINNED_MEMORY,
	REGISTERED_MEMORY
};

struct memory {
	struct object object;
	enum memory_kind kind;
	uint64_t address, size;
	bool portable, read_only, freed;
	unsigned int references;
	uint8_t *bytes;
	uint8_t *dirtied; /* for device memory, whether each chunk has had its first touch */
};

/* Changes whenever an address stops being reachable. Read without the lock. */
extern unsigned int address_space_generation;

static inline bool is_on_device(const struct memory *memory)
{
	return memory->kind == DEVICE_MEMORY || memory->kind == MODULE_MEMORY;
}

static inline bool is_on_host(const struct memory *memory)
{
	return memory->kind == PINNED_MEMORY || memory->kind == REGISTERED_MEMORY;
}

static inline bool holds_range(const struct memory *memory, uint64_t address, uint64_t size)
{
	return address - memory->address <= memory->size &&
	       size <= memory->size - (address - memory->address);
}

/* NULL when that kind of memory is exhausted. */
struct memory *memory_create(struct context *context, enum memory_kind kind, uint64_t size);
struct memory *memory_register(struct context *context, void *start, uint64_t size);
/* Any memory that overlaps the range. */
struct memory *memory_find(uint64_t address, uint64_t size);
bool was_freed(uint64_t address);
bool can_reach(const struct context *context, const struct memory *memory);
/* Needs a reference but not the lock. */
uint8_t *memory_bytes(struct memory *memory, uint64_t address, uint64_t size);
struct memory *memory_hold(struct memory *memory);
void memory_drop(struct memory *memory);

/* texture.c */

bool describe_texture(const struct context *context, uint32_t handle, struct sass_texture *texture);

#endif
