// SPDX-License-Identifier: MIT
/* Making queues, keeping them for reuse, and ending them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/clock.h"
#include "core/unit_mask.h"
#include "nv/engine/submit.h"

/* Both counters start just short of 2^32, so that crossing it is an everyday event. */
#define COUNTER_START (UINT32_MAX - 300)

/* A runlist entry holds 255 << 15 microseconds. */
#define TIME_SLICE_MAX_NS (8 * NS_PER_S)

bool nv_mask_disabled(const struct nv_engine *engine, const struct rig_unit_mask *mask,
		      uint32_t disabled[NV_QMD_MASK_WORDS])
{
	uint32_t allowed = 0;

	if (!mask->words)
		return false;
	for (size_t i = 0; i < NV_QMD_MASK_WORDS; i++) {
		disabled[i] = i < mask->word_count ? ~mask->words[i] : UINT32_MAX;
		allowed += __builtin_popcount(~disabled[i]);
	}
	return allowed < engine->card->facts.tpcs;
}

static void bind_object(struct nv_queue *queue, enum nv_lane_kind kind,
			enum nv_subchannel subchannel, uint32_t class)
{
	uint32_t *start = (uint32_t *)(queue->memory->space + queue->head_offset);
	uint32_t *at =
		nv_encode_method(nv_begin(queue, start), subchannel, NVC56F_SET_OBJECT, class);

	queue->head += NV_SPACE_GRANULE;
	queue->head_offset += NV_SPACE_GRANULE;
	nv_submit(queue, kind, start, nv_end(queue, at));
}

static int start_queue(struct nv_queue *queue)
{
	const struct nv_chip *chip = queue->engine->chip;
	struct nv_queue_memory *memory;
	int err = nv_allocate(queue->engine, NV_MEMORY_HOST, sizeof(*memory), true,
			      &queue->allocation);

	if (err)
		return err;
	memory = queue->memory = queue->allocation->memory.host;
	queue->address = queue->allocation->memory.address;
	memset(memory->points, 0, sizeof(memory->points));
	memory->sequence = queue->sequence = COUNTER_START;
	queue->timeline_base = COUNTER_START;
	err = nv_lanes_start(queue);
	if (err)
		return err;
	bind_object(queue, NV_LANE_COMPUTE, NV_SUBCHANNEL_COMPUTE, chip->compute_class);
	bind_object(queue, NV_LANE_COPY, NV_SUBCHANNEL_COPY, chip->copy_class);
	return 0;
}

static void destroy_queue(struct nv_queue *queue)
{
	queue->context->queues--;
	nv_context_drop(queue->engine, queue->context);
	nv_release(queue->allocation);
	free(queue);
}

static int add_queue(struct nv_engine *engine, bool is_private, struct nv_queue **added)
{
	struct nv_queue *queue = calloc(1, sizeof(*queue));
	int err = queue ? nv_context_find(engine, is_private, &queue->context) : error_no_memory();

	if (err) {
		free(queue);
		return err;
	}
	queue->engine = engine;
	queue->context->queues++;
	err = start_queue(queue);
	if (err) {
		destroy_queue(queue);
		return err;
	}
	pthread_mutex_lock(&engine->fault_lock);
	queue->next = engine->queues;
	engine->queues = queue;
	pthread_mutex_unlock(&engine->fault_lock);
	*added = queue;
	return 0;
}

/* Prefers one whose context is in use, since that has its local memory already. */
static struct nv_queue *find_spare(const struct nv_engine *engine, bool is_private)
{
	struct nv_queue *found = NULL;

	for (struct nv_queue *queue = engine->queues; queue; queue = queue->next)
		if (!queue->user && queue->context->is_private == is_private &&
		    (!found || queue->context->queues_in_use))
			found = queue;
	return found;
}

static int take_queue(struct nv_engine *engine, struct rig_queue *user,
		      const struct rig_queue_options *options)
{
	bool is_private = options->time_slice_ns;
	struct nv_queue *queue = find_spare(engine, is_private);
	int err = device_usable(engine->device);

	if (!err && !queue)
		err = add_queue(engine, is_private, &queue);
	if (!err && is_private)
		err = nv_rm_set_time_slice(&engine->card->rm, &queue->context->group.rm,
					   divide_up(options->time_slice_ns, NS_PER_US));
	if (err)
		return err;
	queue->user = user;
	queue->room_end = 0;
	queue->has_mask = nv_mask_disabled(engine, &options->units, queue->disabled_tpcs);
	user->priv = queue;
	err = nv_context_enter(queue);
	if (err)
		queue->user = NULL;
	return err;
}

int nv_queue_create(struct rig_queue *user, const struct rig_queue_options *options)
{
	struct nv_engine *engine = nv_engine_of(user->device);
	int err;

	if (options->time_slice_ns > TIME_SLICE_MAX_NS)
		return error_set(-EINVAL, "a time slice is at most 8 s, not %" PRIu64 " ns",
				 options->time_slice_ns);
	pthread_mutex_lock(&engine->setup_lock);
	err = take_queue(engine, user, options);
	pthread_mutex_unlock(&engine->setup_lock);
	return err;
}

void nv_queue_free(struct rig_queue *user)
{
	struct nv_queue *queue = user->priv;
	struct nv_engine *engine = queue->engine;

	nv_halt_if_lost(engine);
	pthread_mutex_lock(&engine->setup_lock);
	/* The next user's timeline starts at 0, where this one's ends. */
	queue->timeline_base += user->signalled;
	nv_forget_space(queue, 0);
	queue->user = NULL;
	nv_context_leave(queue);
	pthread_mutex_unlock(&engine->setup_lock);
}

void nv_queues_destroy(struct nv_engine *engine)
{
	struct nv_queue *queue;

	for (queue = engine->queues; queue; queue = queue->next)
		nv_lanes_stop(queue);
	while ((queue = engine->queues)) {
		engine->queues = queue->next;
		destroy_queue(queue);
	}
}
