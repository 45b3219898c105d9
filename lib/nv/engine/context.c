// SPDX-License-Identifier: MIT
/*
 * Contexts and their local memory. The GPU runs one context at a time, and may leave it in the
 * middle of a kernel, so each has local memory of its own for every thread that can be resident.
 */
#include <stdlib.h>

#include "nv/engine/submit.h"
#include "nv/formats/bank.h"

/* A group holds 128 channels. */
#define CONTEXT_QUEUES_MAX 64

/* CUDA's default. A cubin does not always say that its kernel recurses. */
#define STACK_BYTES_MIN 1024

#define THREAD_GRANULE 32
#define TPC_GRANULE    0x8000

uint32_t nv_local_bytes_for(uint32_t private_bytes)
{
	return align_up(MAX(private_bytes, STACK_BYTES_MIN) + NV_LOCAL_SYSTEM_BYTES,
			THREAD_GRANULE);
}

int nv_context_find(struct nv_engine *engine, bool is_private, struct nv_context **found)
{
	struct nv_context *context;
	int err;

	for (context = engine->contexts; context && !is_private; context = context->next) {
		if (!context->is_private && context->queues < CONTEXT_QUEUES_MAX) {
			*found = context;
			return 0;
		}
	}
	context = calloc(1, sizeof(*context));
	if (!context)
		return error_no_memory();
	err = nv_rm_alloc_group(&engine->card->rm, &context->group.rm);
	if (err) {
		free(context);
		return err;
	}
	context->is_private = is_private;
	context->next = engine->contexts;
	engine->contexts = context;
	*found = context;
	return 0;
}

void nv_context_drop(struct nv_engine *engine, struct nv_context *context)
{
	struct nv_context **link = &engine->contexts;
	struct nv_card *card = engine->card;

	if (context->queues)
		return;
	while (*link != context)
		link = &(*link)->next;
	*link = context->next;
	nv_rm_free_group(&card->rm, &context->group.rm);
	if (card->ops->group_release)
		card->ops->group_release(card, &context->group);
	nv_release(context->local);
	free(context);
}

/* The whole context is idle, and nothing else submits to @queue. */
static int set_local_memory(struct nv_queue *queue, uint32_t thread_bytes)
{
	const struct nv_facts *facts = &queue->engine->card->facts;
	uint64_t tpc_bytes = align_up((uint64_t)thread_bytes * NV_WARP_THREADS *
					      facts->warps_per_sm * facts->sms_per_tpc,
				      TPC_GRANULE);
	struct nv_context *context = queue->context;
	struct nv_allocation *local;
	uint32_t *at;
	void *start;
	int err = nv_allocate(queue->engine, NV_MEMORY_DEVICE, tpc_bytes * facts->tpcs, false,
			      &local);

	if (err)
		return error_prefix(
			err, "cannot get %u bytes of local memory for each thread, %u MiB in all",
			thread_bytes, (uint32_t)(tpc_bytes * facts->tpcs >> 20));
	err = nv_reserve(queue, (2 * NV_SEMAPHORE_WORDS + NV_CONTEXT_WORDS) * sizeof(*at), &start);
	if (err) {
		nv_release(local);
		return err;
	}
	at = nv_encode_context(nv_begin(queue, start), local->memory.address, tpc_bytes);
	at = nv_encode_release_when_idle(at, NV_QUEUE_ADDRESS(queue, sequence),
					 queue->sequence + 1);
	nv_submit(queue, NV_LANE_COMPUTE, start, at);
	err = nv_queue_drain(queue);
	nv_forget_space(queue, queue->user->signalled);

	/* No kernel has run since the context was idle, so none uses the old memory. */
	nv_release(context->local);
	context->local = local;
	context->local_bytes = thread_bytes;
	return err;
}

int nv_context_enter(struct nv_queue *queue)
{
	struct nv_context *context = queue->context;
	int err = context->queues_in_use ? 0 : set_local_memory(queue, queue->engine->local_bytes);

	if (!err)
		context->queues_in_use++;
	return err;
}

void nv_context_leave(struct nv_queue *queue)
{
	struct nv_context *context = queue->context;

	if (--context->queues_in_use)
		return;
	nv_release(context->local);
	context->local = NULL;
	context->local_bytes = 0;
}

static void lock_queues(struct nv_engine *engine, int (*operation)(pthread_mutex_t *lock))
{
	for (struct nv_queue *queue = engine->queues; queue; queue = queue->next)
		if (queue->user)
			operation(&queue->user->lock);
}

static int grow(struct nv_engine *engine, uint32_t bytes)
{
	int err = device_usable(engine->device);
	struct nv_queue *queue;

	for (queue = engine->queues; queue && !err; queue = queue->next)
		err = nv_queue_drain(queue);
	for (queue = engine->queues; queue && !err; queue = queue->next)
		if (queue->user && queue->context->local_bytes < bytes)
			err = set_local_memory(queue, bytes);
	if (!err)
		engine->local_bytes = bytes;
	return err;
}

int nv_need_local_bytes(struct nv_engine *engine, uint32_t bytes)
{
	int err;

	if (bytes <= engine->local_bytes)
		return 0;
	/* Most of the wait is here, where it holds up no other thread. */
	err = rig_device_finish(engine->device);
	if (err)
		return err;
	pthread_mutex_lock(&engine->setup_lock);
	if (bytes > engine->local_bytes) {
		lock_queues(engine, pthread_mutex_lock);
		err = grow(engine, bytes);
		lock_queues(engine, pthread_mutex_unlock);
	}
	pthread_mutex_unlock(&engine->setup_lock);
	return err;
}
