/* SPDX-License-Identifier: MIT */
/* What the files of the CUDA path share. */
#ifndef RIG_CUDA_INTERNAL_H
#define RIG_CUDA_INTERNAL_H

#include "core/program.h"
#include "core/queue.h"
#include "core/texture.h"
#include "cuda/driver.h"

/* The most that CUDA lets a kernel's arguments take. */
#define CUDA_ARG_BYTES_MAX 32764

struct cuda_device {
	cu_device handle;
	cu_context context;
	bool private_context;
	uint32_t sm;
	uint32_t plain_shared_bytes; /* what a block may have without opting in to more */
	atomic_bool *stuck; /* the context is running work that hung; see cuda_enter_to_free() */
	atomic_bool private_stuck;

	/* An event of known time, from which the others are measured. */
	pthread_mutex_t clock_lock;
	cu_event anchor;
	uint64_t anchor_ns;
};

struct cuda_queue {
	cu_stream stream;
	pthread_mutex_t slots_lock;
	struct cuda_slot {
		cu_event event;
		uint64_t ns; /* 0 until it is asked for */
	} slots[TIMELINE_SLOTS];
	char args[CUDA_ARG_BYTES_MAX];
};

struct cuda_program {
	cu_module module;
	struct rig_cubin *cubin;
};

struct cuda_kernel {
	cu_function function;
	_Atomic uint32_t shared_bytes_allowed;
};

static inline struct cuda_device *cuda_device_of(const struct rig_device *device)
{
	return device->priv;
}

static inline cu_stream cuda_stream_of(const struct rig_queue *queue)
{
	return ((const struct cuda_queue *)queue->priv)->stream;
}

/* How the calling thread was found. */
struct cuda_caller {
	bool pushed;
	unsigned int capture_mode;
};

/*
 * Makes the device's context current, unless it is, and exempts the thread from others' stream
 * captures: a poll or an allocation would otherwise fail, and spoil the graph being captured.
 * cuda_leave() puts both back.
 */
cu_result cuda_enter(const struct rig_device *device, struct cuda_caller *caller);
void cuda_leave(struct cuda_caller caller);

/* Evaluates @expression, which gives an errno, in the device's context. */
#define IN_CONTEXT(device, expression)                                                   \
	({                                                                               \
		struct cuda_caller caller_;                                              \
		int err_ = cuda_check(cuda_enter(device, &caller_), "cuCtxPushCurrent"); \
                                                                                         \
		if (!err_) {                                                             \
			err_ = (expression);                                             \
			cuda_leave(caller_);                                             \
		}                                                                        \
		err_;                                                                    \
	})

/*
 * The same as cuda_enter(), but sets no message, and is false if nothing may be freed. CUDA cannot
 * stop a kernel, and its frees wait for one without bound, so a hung context is left to the
 * process's exit.
 */
bool cuda_enter_to_free(struct rig_device *device, struct cuda_caller *caller);

/* Whether the device hung while @queue's work was running, and that work still is. */
bool cuda_queue_is_stuck(const struct rig_queue *queue);

struct cuda_wanted {
	unsigned int attribute;
	uint32_t *value; /* NULL ends a list */
};

int cuda_read_attributes(cu_device device, const struct cuda_wanted *wanted);

int cuda_list(struct rig_list *list);

int cuda_open(struct rig_device *device, const struct rig_open_options *options);
void cuda_close(struct rig_device *device);
int cuda_enable_peer(struct rig_device *device, struct rig_device *peer);

int cuda_read_limits(struct rig_device *device);
const char *cuda_property_name(const struct rig_device *device, size_t index);
int cuda_property(struct rig_device *device, size_t index, int64_t *value);

int cuda_buffer_create(struct rig_buffer *buffer);
void cuda_buffer_free(struct rig_buffer *buffer);
int cuda_advise(struct rig_buffer *buffer, size_t offset, size_t bytes, enum rig_advice advice,
		struct rig_device *place);
int cuda_prefetch(struct rig_queue *queue, uint64_t address, size_t bytes,
		  struct rig_device *place);
/* Registered memory can have another address on each device, but copies know it by the host's. */
cu_address cuda_copy_address(const struct rig_buffer *buffer, size_t offset);
int cuda_copy(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
	      const struct rig_buffer *from, size_t from_offset, size_t bytes);
int cuda_fill(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
	      uint32_t pattern, size_t pattern_bytes);

int cuda_texture_create(struct rig_texture *texture, uint64_t address, size_t bytes,
			const struct rig_texture_options *options);
void cuda_texture_free(struct rig_texture *texture);

int cuda_program_load(struct rig_program *program, const void *code, size_t bytes);
void cuda_program_free(struct rig_program *program);
int cuda_global_prepare(struct rig_program *program, struct global *global);

int cuda_kernel_prepare(struct rig_kernel *kernel);
/* Beyond 48 KiB a kernel must opt in. Call it in the context. */
int cuda_allow_shared_bytes(struct rig_kernel *kernel, uint32_t shared_bytes);
int cuda_occupancy(struct rig_kernel *kernel, uint32_t block_threads, uint32_t shared_bytes,
		   uint32_t *blocks);
int cuda_launch(struct rig_queue *queue, struct rig_kernel *kernel,
		const struct rig_launch_config *launch);

#define CUDA_EXTRA_COUNT 5

/* Gives the "extra" of a launch whose arguments are packed, made in @extra. */
static inline void **cuda_pass_args(void *extra[CUDA_EXTRA_COUNT], void *packed, size_t *bytes)
{
	extra[0] = (void *)CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT;
	extra[1] = packed;
	extra[2] = (void *)CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT;
	extra[3] = bytes;
	extra[4] = (void *)CU_LAUNCH_PARAM_END_AS_INT;
	return *bytes ? extra : NULL;
}

int cuda_graph_build(struct rig_graph *graph);
int cuda_graph_replay(struct rig_graph *graph);
void cuda_graph_free(struct rig_graph *graph);

int cuda_queue_create(struct rig_queue *queue, const struct rig_queue_options *options);
void cuda_queue_free(struct rig_queue *queue);
int cuda_signal(struct rig_queue *queue, uint64_t value);
int cuda_wait_point(struct rig_queue *queue, struct rig_point point);
int cuda_poll(struct rig_queue *queue, uint64_t value);
int cuda_timestamp(struct rig_queue *queue, uint64_t value, uint64_t *ns);

#endif
