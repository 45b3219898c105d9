// SPDX-License-Identifier: MIT
/* A queue's two channels, from the resource manager. */
#include "core/log.h"
#include "nv/engine/submit.h"

static int make_lane(struct nv_queue *queue, enum nv_lane_kind kind)
{
	const struct nv_chip *chip = queue->engine->chip;
	struct nv_group *group = &queue->context->group;
	struct nv_card *card = queue->engine->card;
	struct nv_lane *lane = &queue->lanes[kind];
	struct nv_channel *channel = &lane->channel;
	struct nv_rm_channel_params params = {
		.ring_address = nv_address_of(queue, queue->memory->rings[kind]),
		.ring_entries = NV_RING_ENTRIES,
		.share = group->rm.share,
		.engine_type = NV2080_ENGINE_TYPE_GRAPHICS,
	};
	int err;

	lane->ring = queue->memory->rings[kind];
	channel->group = group;
	channel->copies = kind == NV_LANE_COPY;
	err = card->ops->channel_prepare(card, channel, &params);
	if (err)
		return err;
	lane->state = NV_LANE_PREPARED;
	err = nv_rm_alloc_channel(&card->rm, group->rm.handle, chip->channel_class, &params,
				  &channel->handle);
	if (!err && card->ops->channel_bind)
		err = card->ops->channel_bind(card, channel);
	if (!err)
		err = nv_rm_alloc(&card->rm, channel->handle,
				  channel->copies ? chip->copy_class : chip->compute_class, NULL, 0,
				  "a channel's engine", &channel->object);
	return err ?: nv_rm_get_token(&card->rm, channel->handle, &channel->token);
}

static int start_lane(struct nv_queue *queue, enum nv_lane_kind kind)
{
	struct nv_card *card = queue->engine->card;
	struct nv_lane *lane = &queue->lanes[kind];
	struct nv_channel *channel = &lane->channel;
	int err = card->ops->channel_start(card, channel);

	if (err)
		return err;
	lane->state = NV_LANE_STARTED;
	log_line(queue->engine->device->gpu.info.name, "%s channel %#x has token %#x",
		 channel->copies ? "copy" : "compute", channel->handle, channel->token);
	return 0;
}

/* Both are made before either starts: stopping one that has started disturbs its whole group. */
int nv_lanes_start(struct nv_queue *queue)
{
	int err = make_lane(queue, NV_LANE_COMPUTE) ?: make_lane(queue, NV_LANE_COPY);

	if (!err)
		err = start_lane(queue, NV_LANE_COMPUTE) ?: start_lane(queue, NV_LANE_COPY);
	if (!err)
		err = nv_rm_schedule_group(&queue->engine->card->rm, &queue->context->group.rm,
					   true);
	if (err)
		nv_lanes_stop(queue);
	return err;
}

static void stop_lane(struct nv_card *card, struct nv_lane *lane)
{
	struct nv_channel *channel = &lane->channel;

	if (lane->state == NV_LANE_ABSENT)
		return;
	if (lane->state == NV_LANE_STARTED && card->ops->channel_stop)
		card->ops->channel_stop(card, channel);
	nv_rm_free(&card->rm, channel->group->rm.handle, &channel->handle);
	card->ops->channel_release(card, channel);
	lane->state = NV_LANE_ABSENT;
}

void nv_lanes_stop(struct nv_queue *queue)
{
	for (size_t i = NV_LANES; i--;)
		stop_lane(queue->engine->card, &queue->lanes[i]);
}
