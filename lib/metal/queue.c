// SPDX-License-Identifier: MIT
/*
 * Queues and their timelines. Work gathers in one command buffer until the next signal commits it.
 * Metal overlaps whatever it may, so order is kept at three levels: a command buffer waits for the
 * event of the one before, a pass for the fence of the one before, and a compute pass is serial.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "core/clock.h"
#include "metal/internal.h"

#define SCRATCH_BYTES 4

static const struct {
	id (*begin)(id commands);
	void (*wait)(id encoder, id fence);
	void (*update)(id encoder, id fence);
} passes[] = {
	[PASS_COMPUTE] = { mtl_compute_encoder, mtl_compute_wait, mtl_compute_update },
	[PASS_BLIT] = { mtl_blit_encoder, mtl_blit_wait, mtl_blit_update },
};

static const struct {
	int64_t code;
	const char *cause;
} failures[] = {
	{ MTLCommandBufferErrorTimeout,
	  "its work ran for longer than macOS allows; split it into shorter launches" },
	{ MTLCommandBufferErrorPageFault, "a kernel used an address outside its buffers" },
	{ MTLCommandBufferErrorAccessRevoked,
	  "macOS has barred this process from the GPU after its faults; restart the process" },
	{ MTLCommandBufferErrorOutOfMemory,
	  "its work needs more memory than the GPU can hold at once" },
	{ MTLCommandBufferErrorDeviceRemoved, "it was unplugged" },
	{ MTLCommandBufferErrorStackOverflow, "a kernel overflowed its stack" },
};

/* Metal's queues have no priority. */
int metal_queue_create(struct rig_queue *queue, const struct rig_queue_options *options)
{
	AUTORELEASE_POOL;
	id device = metal_device_of(queue->device)->device;
	struct metal_queue *own = queue->priv = calloc(1, sizeof(*own));

	(void)options;
	if (!own)
		return error_no_memory();
	pthread_mutex_init(&own->retire_lock, NULL);
	/* With that many, asking for a command buffer never blocks. */
	own->queue = mtl_new_queue(device, TIMELINE_SLOTS);
	own->event = mtl_new_shared_event(device);
	own->fence = mtl_new_fence(device);
	own->scratch = mtl_new_buffer(device, SCRATCH_BYTES, MTLResourceStorageModePrivate);
	if (own->queue && own->event && own->fence && own->scratch)
		return 0;
	metal_queue_free(queue);
	return error_set(-ENOMEM, "Metal cannot make another queue");
}

static void end_pass(struct metal_queue *own)
{
	if (!own->encoder)
		return;
	passes[own->pass].update(own->encoder, own->fence);
	mtl_end_encoding(own->encoder);
	ns_release(own->encoder);
	own->encoder = NULL;
}

/* A command buffer that is still running holds on to what it uses. */
void metal_queue_free(struct rig_queue *queue)
{
	struct metal_queue *own = queue->priv;

	/* Metal ends the process if an encoder is released unfinished. */
	if (!metal.is_forked) {
		AUTORELEASE_POOL;

		end_pass(own);
	}
	metal_release(own->commands);
	for (size_t i = 0; i < TIMELINE_SLOTS; i++)
		metal_release(own->slots[i].commands);
	metal_release(own->scratch);
	metal_release(own->fence);
	metal_release(own->event);
	metal_release(own->queue);
	pthread_mutex_destroy(&own->retire_lock);
	free(own);
}

static int begin_commands(struct rig_queue *queue)
{
	struct metal_queue *own = queue->priv;

	if (own->commands)
		return 0;
	own->commands = ns_retain(mtl_command_buffer(own->queue));
	if (!own->commands)
		return error_set(-ENOMEM, "Metal cannot make a command buffer");
	own->has_passes = false;
	if (own->retired < queue->signalled)
		mtl_encode_wait(own->commands, own->event, queue->signalled);
	return 0;
}

int metal_encoder(struct rig_queue *queue, enum metal_pass pass, id *encoder)
{
	struct metal_queue *own = queue->priv;
	int err = begin_commands(queue);

	if (err)
		return err;
	/* The commands of a blit pass may overlap, so each has a pass of its own. */
	if (pass != own->pass || pass == PASS_BLIT)
		end_pass(own);
	if (!own->encoder) {
		own->encoder = ns_retain(passes[pass].begin(own->commands));
		if (!own->encoder)
			return error_set(-ENOMEM, "Metal cannot make a command encoder");
		if (own->has_passes)
			passes[pass].wait(own->encoder, own->fence);
		own->pass = pass;
		own->has_passes = true;
	}
	*encoder = own->encoder;
	return 0;
}

/* A shared event works on every device of the process. */
int metal_wait_point(struct rig_queue *queue, struct rig_point point)
{
	AUTORELEASE_POOL;
	const struct metal_queue *other = point.queue->priv;
	struct metal_queue *own = queue->priv;
	int err = begin_commands(queue);

	if (err)
		return err;
	end_pass(own);
	mtl_encode_wait(own->commands, other->event, point.value);
	return 0;
}

int metal_signal(struct rig_queue *queue, uint64_t value)
{
	AUTORELEASE_POOL;
	struct metal_queue *own = queue->priv;
	int err = begin_commands(queue);
	id encoder;

	/* A command buffer that gives the GPU nothing to do may get no timestamp. */
	if (!err && !own->has_passes) {
		err = metal_encoder(queue, PASS_BLIT, &encoder);
		if (!err)
			mtl_fill(encoder, own->scratch, (struct ns_range){ 0, SCRATCH_BYTES }, 0);
	}
	if (err)
		return err;
	end_pass(own);
	mtl_encode_signal(own->commands, own->event, value);
	mtl_commit(own->commands);
	own->slots[value % TIMELINE_SLOTS].commands = own->commands;
	own->commands = NULL;
	return 0;
}

static int report_failure(id error)
{
	const char *cause = "its work failed";
	int64_t code = ns_error_code(error);

	for (size_t i = 0; i < ARRAY_SIZE(failures); i++)
		if (failures[i].code == code)
			cause = failures[i].cause;
	return error_set(-ENODEV, "%s (command buffer error %" PRId64 ": %s)", cause, code,
			 metal_error_text(error));
}

/* The event is no proof of success: a command buffer that fails may signal it all the same. */
static int retire_next(struct metal_queue *own)
{
	size_t slot = (own->retired + 1) % TIMELINE_SLOTS;
	id commands = own->slots[slot].commands;
	uint64_t status = mtl_status(commands);

	if (status == MTLCommandBufferStatusError)
		return report_failure(mtl_error(commands));
	if (status != MTLCommandBufferStatusCompleted)
		return -EAGAIN;
	own->slots[slot].end_ns = mtl_gpu_end_time(commands) * NS_PER_S;
	own->slots[slot].commands = NULL;
	ns_release(commands);
	own->retired++;
	return 0;
}

int metal_poll(struct rig_queue *queue, uint64_t value)
{
	AUTORELEASE_POOL;
	struct metal_queue *own = queue->priv;
	int err = 0;

	pthread_mutex_lock(&own->retire_lock);
	while (!err && own->retired < value)
		err = retire_next(own);
	pthread_mutex_unlock(&own->retire_lock);
	return err;
}

int metal_timestamp(struct rig_queue *queue, uint64_t value, uint64_t *ns)
{
	const struct metal_queue *own = queue->priv;
	uint64_t end_ns = own->slots[value % TIMELINE_SLOTS].end_ns;

	if (!end_ns)
		return error_set(-EOPNOTSUPP, "Metal recorded no time for that point");
	*ns = end_ns;
	return 0;
}
