// SPDX-License-Identifier: MIT
/*
 * Times a launch on AMD against a floor that the public header cannot give `rig bench`: a launch's
 * bytes, stored to the queue's own ring and doorbell, and retired by the GPU.
 */
#include <stdio.h>

#include "amd/engine/launch.h"

#undef ARRAY_SIZE
#define COMMANDS(X)
#include "cli/bench/floor.h"

struct recording {
	struct bench_gpu gpu; /* first, for its jobs */
	const struct bench_floor_shape *shape;
	struct amd_stream *stream;
	uint32_t words[PM4_SCRATCH_WORDS + PM4_DISPATCH_MAX_WORDS];
	const char *args;
};

static int record(struct recording *made)
{
	struct amd_compute *compute = made->stream->compute;
	struct bench_gpu *gpu = &made->gpu;
	uint32_t *dispatch = made->words;
	struct rig_buffer *memory;

	if (rig_buffer_alloc(gpu->device, RIG_MEMORY_PINNED, amd_launch_bytes(gpu->kernel),
			     &memory))
		return cli_fail_library();
	if (!made->shape->has_late_header) {
		memcpy(dispatch, compute->scratch_words, sizeof(compute->scratch_words));
		dispatch += PM4_SCRATCH_WORDS;
	}
	made->args = (const char *)memory->host + sizeof(struct aql_dispatch);
	return bench_check(amd_launch_build(compute, gpu->kernel, &gpu->launch, memory->host,
					    memory->address, dispatch));
}

static int store_burst(void *context)
{
	const struct recording *made = context;
	const struct bench_floor_shape shape = *made->shape;
	struct amd_channel *channel = &made->stream->compute->channel;
	uint32_t count = shape.ring_bytes / sizeof(uint32_t), *slot;
	uint64_t address;
	void *host;

	for (int i = 0; i < BENCH_BURST; i++) {
		if (amd_compute_borrow(made->stream, shape.data_stride, &host, &address) ||
		    amd_channel_reserve(channel, made->gpu.queue, count, &slot))
			return cli_fail_library();
		memcpy((struct aql_dispatch *)host + 1, made->args, shape.data_bytes);
		if (shape.has_late_header) {
			memcpy(slot + 1, made->words + 1, shape.ring_bytes - sizeof(*slot));
			amd_channel_submit_packets(channel, slot, made->words[0], 1);
		} else {
			memcpy(slot, made->words, shape.ring_bytes);
			amd_channel_submit(channel, count);
		}
	}
	return EXIT_DONE;
}

/* The queue does not know of the floor's packets, but a new point follows them. */
static int settle(void *gpu)
{
	struct rig_point point;

	return bench_check(rig_queue_mark(((struct bench_gpu *)gpu)->queue, &point) ?:
				   rig_point_wait(point));
}

int main(void)
{
	static struct recording made;
	const struct bench_job jobs[] = { { bench_gpu_burst, &made, BENCH_BURST, settle },
					  { store_burst, &made, BENCH_BURST, settle } };
	struct bench_figure figures[2];
	struct rig_device *device;
	int status;

	if (rig_open("AMD", NULL, &device))
		return cli_fail_library();
	status = bench_gpu_prepare(&made.gpu, device);
	made.shape = bench_floor_shape(device);
	made.stream = &((struct amd_queue *)device->queue->priv)->stream;
	if (!status)
		status = record(&made) ?: bench_times(jobs, 2, figures);
	if (!status)
		status = settle(&made);
	if (!status)
		printf("AMD launch_own_ring %s %.1f ns %.1f-%.1f %.2f %.1f (floor)\n",
		       made.gpu.info->architecture, figures[0].value, figures[0].low,
		       figures[0].high, figures[0].value / figures[1].value, figures[1].value);
	rig_close(device);
	return status;
}
