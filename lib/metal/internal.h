/* SPDX-License-Identifier: MIT */
/* What the files of the METAL path share. A buffer's priv is its MTLBuffer. */
#ifndef RIG_METAL_INTERNAL_H
#define RIG_METAL_INTERNAL_H

#include "core/program.h"
#include "core/queue.h"
#include "core/util.h"
#include "metal/runtime.h"

struct metal_device {
	id device;
	uint32_t blit_alignment;
	id copy_pipeline, fill_pipeline; /* for what a blit cannot do */
};

enum metal_pass {
	PASS_COMPUTE,
	PASS_BLIT,
};

/* Each value of the timeline is one command buffer, which ends by signalling the event. */
struct metal_queue {
	id queue, event, fence;
	id scratch; /* gives work to a command buffer that has none */

	/* What is being encoded, under the core's lock. Each is nil when there is none. */
	id commands, encoder;
	enum metal_pass pass;
	bool has_passes;

	pthread_mutex_t retire_lock;
	_Atomic uint64_t retired; /* the latest value whose command buffer has been let go */
	struct {
		id commands;
		uint64_t end_ns;
	} slots[TIMELINE_SLOTS];
};

static inline struct metal_device *metal_device_of(const struct rig_device *device)
{
	return device->priv;
}

/* list.c */
int metal_list(struct rig_list *list);
/* The caller releases @device. */
int metal_find_device(uint64_t registry_id, id *device);

/* program.c. The first needs a pool, and its caller releases @library. */
int metal_compile(id device, const char *source, id *library);
int metal_program_load(struct rig_program *program, const void *code, size_t bytes);
void metal_program_free(struct rig_program *program);
/* Needs a pool, which gets @reflection. The caller releases @pipeline. */
int metal_make_pipeline(id device, id library, const char *name, id *pipeline, id *reflection);
id metal_library_of(const struct rig_program *program);

/* kernel.c */
int metal_kernel_prepare(struct rig_kernel *kernel);
void metal_kernel_free(struct rig_kernel *kernel);
int metal_check_arg(const struct rig_kernel *kernel, size_t index, const struct rig_arg *arg);
int metal_launch(struct rig_queue *queue, struct rig_kernel *kernel,
		 const struct rig_launch_config *launch);

/* memory.c */
int metal_buffer_create(struct rig_buffer *buffer);
void metal_buffer_free(struct rig_buffer *buffer);
/* Needs a pool. */
int metal_make_transfer_kernels(struct metal_device *device);
bool metal_can_copy(struct rig_device *device, const struct rig_buffer *buffer);
int metal_copy(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
	       const struct rig_buffer *from, size_t from_offset, size_t bytes);
int metal_fill(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
	       uint32_t pattern, size_t pattern_bytes);

/* queue.c */
int metal_queue_create(struct rig_queue *queue, const struct rig_queue_options *options);
void metal_queue_free(struct rig_queue *queue);
/* Gives an encoder whose next command follows all of the queue's earlier work. Needs a pool. */
int metal_encoder(struct rig_queue *queue, enum metal_pass pass, id *encoder);
int metal_wait_point(struct rig_queue *queue, struct rig_point point);
int metal_signal(struct rig_queue *queue, uint64_t value);
int metal_poll(struct rig_queue *queue, uint64_t value);
int metal_timestamp(struct rig_queue *queue, uint64_t value, uint64_t *ns);

#endif
