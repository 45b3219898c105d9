// SPDX-License-Identifier: MIT
/*
 * Queues: their points, and which caches their kernels must not trust.
 *
 * The L2 is coherent among one GPU's kernels, and knows nothing of copy engines, other GPUs or the
 * host. A kernel may rely on their stores after a wait: its own queue's, or the host's.
 */
#include <stdlib.h>

#include "amd/engine/queue.h"
#include "amd/formats/sdma.h"
#include "core/clock.h"

_Atomic uint64_t amd_bypasses;

static int confine(struct amd_queue *ours, const uint32_t *units)
{
	struct amd_card *card = ours->stream.device->card;

	return card->ops->ring_mask(card, &ours->compute.channel.ring, units);
}

static void destroy(struct amd_queue *ours)
{
	roster_destroy(&ours->profiles, amd_profile_destroy);
	amd_compute_close(&ours->compute);
	amd_stream_close(&ours->stream);
	amd_piece_free(&ours->clocks);
	free(ours);
}

int amd_queue_create(struct rig_queue *queue, const struct rig_queue_options *options)
{
	struct amd_device *device = amd_device_of(queue->device);
	uint32_t units[AMD_MASK_WORDS];
	struct amd_queue *ours;
	int err = options->units.words ? amd_mask_read(device->facts, &options->units, units) : 0;

	if (err)
		return err;
	ours = calloc(1, sizeof(*ours));
	if (!ours)
		return error_no_memory();
	roster_init(&ours->profiles);
	err = amd_stream_open(&ours->stream, device, queue);
	ours->stream.compute = &ours->compute;
	if (!err)
		err = amd_piece_alloc(device, AMD_MEMORY_HOST,
				      TIMELINE_SLOTS * SDMA_CLOCK_ALIGNMENT, 0, &ours->clocks);
	if (!err)
		err = amd_compute_open(&ours->compute, device, options->priority);
	if (!err && options->units.words)
		err = confine(ours, units);
	if (err)
		destroy(ours);
	else
		queue->priv = ours;
	return err;
}

void amd_queue_free(struct rig_queue *queue)
{
	destroy(queue->priv);
}

void amd_queue_note_bypass(struct rig_queue *queue)
{
	struct amd_queue *ours = queue->priv;

	ours->compute.stale |= PM4_CACHE_L2;
	ours->bypass_until = queue->signalled + 1;
}

/* Whether reaching a further point of @queue can leave some GPU's L2 stale. */
static bool may_bypass(const struct rig_queue *queue)
{
	const struct amd_queue *ours = queue->priv;

	return queue->reached < ours->bypass_until || queue->device->lends ||
	       queue->device->borrows;
}

/* If the slot has gone to a later value meanwhile, this only waits longer. */
int amd_wait_point(struct rig_queue *queue, struct rig_point point)
{
	struct amd_queue *ours = queue->priv, *theirs = point.queue->priv;

	device_borrow(queue->device, point.queue->device);
	if (may_bypass(point.queue))
		amd_queue_note_bypass(queue);
	return amd_stream_follow(&ours->stream, theirs->stream.timeline,
				 theirs->ticks[point.value % TIMELINE_SLOTS]);
}

static size_t clock_offset(uint64_t value)
{
	return value % TIMELINE_SLOTS * SDMA_CLOCK_ALIGNMENT;
}

int amd_signal(struct rig_queue *queue, uint64_t value)
{
	enum rig_wait wait = queue->device->wait;
	struct amd_queue *ours = queue->priv;
	int err = amd_stream_signal(&ours->stream, ours->clocks.address + clock_offset(value),
				    wait != RIG_WAIT_SPIN && wait != RIG_WAIT_YIELD);

	if (err)
		return err;
	ours->ticks[value % TIMELINE_SLOTS] = ours->stream.timeline->last;
	if (ours->compute.old_scratch)
		amd_scratch_collect(&ours->stream);
	return 0;
}

int amd_poll(struct rig_queue *queue, uint64_t value)
{
	struct amd_queue *ours = queue->priv;
	struct amd_device *device = ours->stream.device;

	if (!amd_tick_is_reached(ours->stream.timeline, ours->ticks[value % TIMELINE_SLOTS]))
		return amd_look_for_faults(device) ?: -EAGAIN;
	if (may_bypass(queue))
		amd_bypasses++;
	/* A wave runs on after a fault, and may end before the path has stopped its queue. */
	return value == queue->signalled ? amd_look_for_faults(device) : 0;
}

int amd_timestamp(struct rig_queue *queue, uint64_t value, uint64_t *ns)
{
	const struct amd_queue *ours = queue->priv;
	uint64_t clock = shared_read64((const char *)ours->clocks.host + clock_offset(value));
	uint64_t hz = ours->stream.device->facts->clock_hz;

	*ns = clock / hz * NS_PER_S + clock % hz * NS_PER_S / hz;
	return 0;
}

/* The poll that follows reports a fault. */
void amd_sleep(struct rig_queue *queue, uint64_t value, uint64_t ns)
{
	struct amd_device *device = amd_device_of(queue->device);

	(void)value;
	if (device->card->ops->sleep(device->card, ns))
		device->next_look_ns = 0;
}
