// SPDX-License-Identifier: MIT
/* Noticing that the GPU has faulted, and ending the work of a lost device. */
#include "core/barrier.h"
#include "core/clock.h"
#include "nv/engine/engine.h"

#define LOOK_INTERVAL_NS NS_PER_MS

/* A fault stops its whole group, but only the channel that caused it may know the details. */
static int check_everything(struct nv_engine *engine)
{
	const volatile struct nv_notification *first = NULL;
	struct nv_card *card = engine->card;
	int err = card->ops->check ? card->ops->check(card) : 0;

	for (struct nv_queue *queue = engine->queues; queue && !err; queue = queue->next) {
		for (size_t i = 0; i < NV_LANES && !err; i++) {
			struct nv_channel *channel = &queue->lanes[i].channel;
			const volatile struct nv_notification *notifier = channel->notifier;

			if (!notifier->status)
				continue;
			barrier_read();
			first = first ?: notifier;
			err = card->ops->explain ? card->ops->explain(card, channel) : 0;
		}
	}
	return err || !first ? err : nv_report_xid(first->info32);
}

int nv_look_for_faults(struct nv_engine *engine)
{
	uint64_t now = clock_now_ns();
	int err;

	if (now < atomic_load_explicit(&engine->next_look_ns, memory_order_relaxed))
		return 0;
	pthread_mutex_lock(&engine->fault_lock);
	engine->next_look_ns = now + LOOK_INTERVAL_NS;
	/* The cause can be read only once, so it is recorded before another thread looks. */
	err = device_usable(engine->device) ?:
					      device_result(engine->device, check_everything(engine));
	pthread_mutex_unlock(&engine->fault_lock);
	return err;
}

/* A thread that passed its check of the device before the loss may still be using a channel. */
static void wait_for_channel_users(struct nv_engine *engine)
{
	for (struct nv_queue *queue = engine->queues; queue; queue = queue->next) {
		if (!queue->user)
			continue;
		pthread_mutex_lock(&queue->user->lock);
		pthread_mutex_unlock(&queue->user->lock);
	}
	pthread_mutex_lock(&engine->fault_lock);
	pthread_mutex_unlock(&engine->fault_lock);
}

void nv_halt_if_lost(struct nv_engine *engine)
{
	if (!engine->device->lost)
		return;
	pthread_mutex_lock(&engine->setup_lock);
	if (!engine->is_halted) {
		wait_for_channel_users(engine);
		for (struct nv_queue *queue = engine->queues; queue; queue = queue->next)
			nv_lanes_stop(queue);
		engine->is_halted = true;
	}
	pthread_mutex_unlock(&engine->setup_lock);
}
