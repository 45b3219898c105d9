// SPDX-License-Identifier: MIT
/* The check that loses the device, and so comes last. */
#include <errno.h>
#include <time.h>

#include "check.h"

#define BYTES (BLOCK_THREADS * sizeof(uint32_t))
/* In every GPU's address space, and far from where any driver puts memory. */
#define WILD_ADDRESS UINT64_C(0x1dead0000000)
/* A driver may learn of a fault some time after the kernel has ended. */
#define TRIES	 1000
#define PAUSE_NS 10000000

static bool wild_store(struct run *run)
{
	struct call call = { .kernel = "locate", .blocks = 1, .threads = 1 };
	const uint64_t address = WILD_ADDRESS;
	struct rig_buffer *buffer;
	struct rig_point point;
	uint32_t *model;
	int err;

	HOLDS(run_launch(run, call, ARGS(VALUE(address))));
	err = rig_queue_finish(run->queue);
	for (int tries = 0; !err && tries < TRIES; tries++) {
		nanosleep(&(struct timespec){ .tv_nsec = PAUSE_NS }, NULL);
		err = rig_queue_mark(run->queue, &point) ?: rig_point_wait(point);
	}
	EXPECT(err, "a store to %#llx went unnoticed", (unsigned long long)address);
	EXPECT(err == -ENODEV, "%s", rig_error_message());
	run_explain(run, "%s", rig_error_message());
	EXPECT(rig_device_status(run->device) == -ENODEV && rig_queue_finish(run->queue) == -ENODEV,
	       "the device did not stay lost");
	if (!run->peer)
		return true;
	EXPECT(run_random_input(run->peer, BYTES, &model, &buffer) &&
		       run_step(run->peer, buffer, model, BLOCK_THREADS),
	       "the peer went with it: %s", run->peer->why);
	return true;
}

const struct check fault_checks[] = {
	{ "a_wild_store_loses_this_device_alone", wild_store, 0 },
	{ NULL, NULL, 0 },
};
