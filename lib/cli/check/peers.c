// SPDX-License-Identifier: MIT
/* Checks with a second GPU of the same path. */
#include <errno.h>

#include "check.h"

#define BYTES	(BLOCK_THREADS * sizeof(uint32_t))
#define HOLD_NS UINT64_C(40000000)

#define ON_PEER(step) EXPECT(step, "on the peer: %s", run->peer->why)

/* Out and back on the same queue, and then once more by the peer's. */
static bool copies(struct run *run)
{
	const size_t bytes = (5 << 20) + 4099;
	struct rig_buffer *here, *there, *back;
	struct run *peer = run->peer;
	uint8_t *model;

	HOLDS(run_random_input(run, bytes, &model, &here));
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, bytes, &back));
	ON_PEER(run_buffer(peer, RIG_MEMORY_DEVICE, bytes, &there));
	SUCCEEDS(rig_copy(run->queue, there, 0, here, 1, bytes - 1, NULL));
	SUCCEEDS(rig_copy(run->queue, back, 0, there, 2, bytes - 3, NULL));
	HOLDS(run_compare(run, back, model + 3, bytes - 3));
	SUCCEEDS(rig_copy(peer->queue, there, 0, back, 4, bytes - 7, NULL));
	ON_PEER(run_compare(peer, there, model + 7, bytes - 7));
	return true;
}

static bool waits(struct run *run)
{
	struct rig_point before, after, first, second;
	struct rig_buffer *here, *there;
	struct run *peer = run->peer;
	uint32_t *model;

	HOLDS(run_random_input(run, BYTES, &model, &here));
	HOLDS(run_step(run, here, model, BLOCK_THREADS));
	/* Once unhindered, since a driver may wait while it loads a kernel or first maps memory. */
	ON_PEER(run_buffer(peer, RIG_MEMORY_DEVICE, BYTES, &there));
	SUCCEEDS(rig_copy(peer->queue, there, 0, here, 0, BYTES, NULL));
	ON_PEER(run_step(peer, there, model, BLOCK_THREADS));
	SUCCEEDS(rig_write(run->queue, here, 0, model, BYTES));

	HOLDS(run_close_gate(run, &before, &after));
	HOLDS(run_step_on(run, run->queue, here, model, 1, &first));
	SUCCEEDS(rig_queue_wait(peer->queue, first));
	SUCCEEDS(rig_copy(peer->queue, there, 0, here, 0, BYTES, NULL));
	ON_PEER(run_step_on(peer, peer->queue, there, model, 2, &second));
	EXPECT(rig_point_wait_for(second, HOLD_NS) == -ETIMEDOUT, "the peer ran past its wait");
	run->gate->open = 1;
	ON_PEER(run_compare(peer, there, model, BYTES));
	return true;
}

/* The two take turns, so that each must see past what it has cached of the other's stores. */
static bool takes_turns(struct run *run, struct rig_buffer *buffer, uint32_t *model)
{
	struct run *peer = run->peer;
	struct rig_point last;

	SUCCEEDS(rig_write(peer->queue, buffer, 0, model, BYTES));
	for (uint32_t round = 0; round < 3; round++) {
		ON_PEER(run_step_on(peer, peer->queue, buffer, model, round, &last));
		SUCCEEDS(round % 2 ? rig_point_wait(last) : rig_queue_wait(run->queue, last));
		HOLDS(run_step_on(run, run->queue, buffer, model, round, &last));
		SUCCEEDS(round % 2 ? rig_point_wait(last) : rig_queue_wait(peer->queue, last));
	}
	ON_PEER(run_compare(peer, buffer, model, BYTES));
	return true;
}

static bool kernels(struct run *run)
{
	struct rig_buffer *earlier, *later;
	uint32_t *model;
	int err;

	HOLDS(run_random(run, BYTES, &model));
	ON_PEER(run_buffer(run->peer, RIG_MEMORY_DEVICE, BYTES, &earlier));
	err = rig_device_enable_peer(run->device, run->peer->device);
	if (err == -EOPNOTSUPP) {
		run->skip = "these two cannot reach each other's memory";
		return true;
	}
	SUCCEEDS(err);
	ON_PEER(run_buffer(run->peer, RIG_MEMORY_DEVICE, 32 << 20, &later));
	EXPECT(takes_turns(run, earlier, model), "in a buffer from before it became a peer");
	return takes_turns(run, later, model);
}

const struct check peer_checks[] = {
	{ "copies_between_two_gpus_are_exact", copies, 0 },
	{ "a_queue_waits_for_another_gpus_point", waits, 0 },
	{ "kernels_use_a_peers_memory", kernels, 0 },
	{ NULL, NULL, 0 },
};
