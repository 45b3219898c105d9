// SPDX-License-Identifier: MIT
/* The engine's own waits, for room and for its own copies. */
#include "amd/engine/queue.h"
#include "core/barrier.h"
#include "core/clock.h"
#include "core/util.h"

#define LOOK_INTERVAL_NS NS_PER_MS
#define SPIN_NS		 (50 * NS_PER_US)
#define SLEEP_MAX_NS	 NS_PER_MS

int amd_look_for_faults(struct amd_device *device)
{
	uint64_t now = clock_now_ns(), next = device->next_look_ns;
	int err;

	if (now < next ||
	    !atomic_compare_exchange_strong(&device->next_look_ns, &next, now + LOOK_INTERVAL_NS))
		return 0;
	err = device->card->ops->sleep(device->card, 0);
	return err || !amd_uses_aql(device) ? err : amd_channels_attend(device);
}

static int await_change(struct amd_device *device, const void *word, uint32_t seen)
{
	struct rig_device *core = device->core;
	uint64_t start = clock_now_ns(), waited = 0;
	int err = 0;

	while (!err && shared_read32(word) == seen) {
		if (waited > core->hang_timeout_ns)
			return device_declare_hung(core);
		if (waited > SPIN_NS)
			err = device->card->ops->sleep(device->card, MIN(waited, SLEEP_MAX_NS));
		if (!err)
			err = device_usable(core) ?: amd_look_for_faults(device);
		waited = clock_now_ns() - start;
	}
	return err;
}

/*
 * Where there is a point to wait for, the core can tell a hang from a long wait for another queue.
 */
int amd_await_progress(struct amd_device *device, struct rig_queue *queue, const void *word,
		       uint32_t seen)
{
	uint64_t reached = queue ? queue->reached : 0;

	if (queue)
		amd_stream_publish_held(&((struct amd_queue *)queue->priv)->stream);
	if (queue && reached < queue->signalled)
		return rig_point_wait((struct rig_point){ queue, reached + 1 });
	return await_change(device, word, seen);
}
