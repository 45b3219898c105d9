// SPDX-License-Identifier: MIT
/* Copies, fills, and a queue's timeline. */
#include "core/clock.h"
#include "nv/engine/submit.h"

#define WORD_BYTES sizeof(uint32_t)

/* Far more than any card has, and its commands are within NV_SUBMISSION_BYTES_MAX. */
#define TRANSFER_BYTES_MAX (UINT64_C(1) << 40)

#define UNWAKEABLE_SLEEP_MAX_NS NS_PER_MS
#define DRAIN_SLEEP_NS		(50 * NS_PER_US)

int nv_make_room(struct nv_queue *queue, uint32_t bytes)
{
	struct rig_queue *user = queue->user;

	if (queue->head_offset + bytes > NV_SPACE_BYTES) {
		queue->head += NV_SPACE_BYTES - queue->head_offset;
		queue->head_offset = 0;
		queue->reuses_descriptors = true;
	}
	for (;;) {
		uint64_t reached = user->reached;
		int err;

		queue->room_end = queue->head_at[reached % TIMELINE_SLOTS] + NV_SPACE_BYTES;
		if (queue->head + bytes <= queue->room_end)
			return 0;
		err = rig_point_wait((struct rig_point){ user, reached + 1 });
		if (err)
			return err;
	}
}

static int reserve_words(struct nv_queue *queue, size_t words, uint32_t **start)
{
	void *place;
	int err = nv_reserve(queue, words * WORD_BYTES, &place);

	if (!err)
		*start = place;
	return err;
}

int nv_check_transfer(uint64_t bytes)
{
	return bytes > TRANSFER_BYTES_MAX ?
		       error_set(-EINVAL, "a copy or a fill has at most 1 TiB") :
		       0;
}

static int reserve_transfer(struct nv_queue *queue, uint64_t bytes, uint32_t **start)
{
	return nv_check_transfer(bytes) ?:
		       reserve_words(queue, NV_SEMAPHORE_WORDS + nv_transfer_words(bytes), start);
}

static void submit_transfer(struct nv_queue *queue, const uint32_t *start, uint32_t *at)
{
	at = nv_encode_copy_release(at, NV_QUEUE_ADDRESS(queue, sequence), queue->sequence + 1);
	nv_submit(queue, NV_LANE_COPY, start, at);
}

int nv_reach(struct nv_engine *engine, const struct rig_buffer *buffer)
{
	const struct nv_piece *piece = buffer->priv;

	return buffer->device == engine->device ? 0 : nv_borrow(engine, piece->allocation);
}

int nv_copy(struct rig_queue *user, struct rig_buffer *to, size_t to_offset,
	    const struct rig_buffer *from, size_t from_offset, size_t bytes)
{
	struct nv_queue *queue = user->priv;
	uint32_t *start;
	int err = nv_reach(queue->engine, to) ?: nv_reach(queue->engine, from);

	if (!err)
		err = reserve_transfer(queue, bytes, &start);
	if (err)
		return err;
	submit_transfer(queue, start,
			nv_encode_copy(nv_begin(queue, start), to->address + to_offset,
				       from->address + from_offset, bytes));
	return 0;
}

int nv_fill(struct rig_queue *user, struct rig_buffer *buffer, size_t offset, size_t bytes,
	    uint32_t pattern, size_t pattern_bytes)
{
	struct nv_queue *queue = user->priv;
	uint32_t *start;
	int err = reserve_transfer(queue, bytes, &start);

	if (err)
		return err;
	submit_transfer(queue, start,
			nv_encode_fill(nv_begin(queue, start), buffer->address + offset, bytes,
				       pattern, pattern_bytes));
	return 0;
}

/* A slot only ever gets larger values, so it can be compared after it has been reused. */
static struct nv_stamped_semaphore *slot_of(const struct nv_queue *queue, uint64_t value)
{
	return &queue->memory->points[value % TIMELINE_SLOTS];
}

int nv_wait_point(struct rig_queue *user, struct rig_point point)
{
	const struct nv_queue *other = point.queue->priv;
	struct nv_queue *queue = user->priv;
	uint32_t operation = NV_SEM_ACQ_CIRC_GEQ | NV_SEM_64BIT;
	uint32_t *start, *at;
	int err = 0;

	if (other->engine != queue->engine) {
		device_borrow(user->device, point.queue->device);
		err = nv_borrow(queue->engine, other->allocation);
	}
	if (!err)
		err = reserve_words(queue, 3 * NV_SEMAPHORE_WORDS, &start);
	if (err)
		return err;
	if (other->context != queue->context)
		operation |= NV_SEM_SWITCH_TSG;
	at = nv_encode_semaphore(nv_begin(queue, start),
				 nv_address_of(other, slot_of(other, point.value)),
				 other->timeline_base + point.value, operation);
	nv_submit(queue, NV_LANE_COMPUTE, start, nv_end(queue, at));
	return 0;
}

int nv_signal(struct rig_queue *user, uint64_t value)
{
	struct nv_queue *queue = user->priv;
	/* The GPU may still be reading the signal's own commands when the host sees the value. */
	uint64_t done_with = queue->head;
	uint32_t *start, *at;
	int err = reserve_words(queue, 3 * NV_SEMAPHORE_WORDS + 2, &start);

	if (err)
		return err;
	queue->head_at[value % TIMELINE_SLOTS] = done_with;
	at = nv_encode_semaphore(
		nv_begin(queue, start), nv_address_of(queue, slot_of(queue, value)),
		queue->timeline_base + value, NV_SEM_RELEASE | NV_SEM_64BIT | NV_SEM_TIMESTAMP);
	if (queue->engine->card->ops->sleep)
		at = nv_encode_method(at, NV_SUBCHANNEL_HOST, NVC56F_NON_STALL_INTERRUPT, 0);
	nv_submit(queue, NV_LANE_COMPUTE, start, nv_end(queue, at));
	return 0;
}

int nv_poll(struct rig_queue *user, uint64_t value)
{
	struct nv_queue *queue = user->priv;

	if (shared_read64(&slot_of(queue, value)->value) < queue->timeline_base + value)
		return nv_look_for_faults(queue->engine) ?: -EAGAIN;
	barrier_read();
	return 0;
}

int nv_timestamp(struct rig_queue *user, uint64_t value, uint64_t *ns)
{
	*ns = shared_read64(&slot_of(user->priv, value)->ns);
	return 0;
}

void nv_sleep(struct rig_queue *user, uint64_t value, uint64_t ns)
{
	struct nv_card *card = nv_engine_of(user->device)->card;

	(void)value;
	if (card->ops->sleep)
		card->ops->sleep(card, ns);
	else
		clock_sleep_ns(MIN(ns, UNWAKEABLE_SLEEP_MAX_NS));
}

/* It changes whenever any queue of the engine finishes something. */
static uint32_t progress_of(const struct nv_engine *engine)
{
	uint32_t sum = 0;

	for (const struct nv_queue *queue = engine->queues; queue; queue = queue->next)
		sum += shared_read32(&queue->memory->sequence);
	return sum;
}

int nv_queue_drain(struct nv_queue *queue)
{
	struct nv_engine *engine = queue->engine;
	struct rig_device *device = engine->device;
	uint64_t since = clock_now_ns();
	uint32_t seen = progress_of(engine);

	while (shared_read32(&queue->memory->sequence) != queue->sequence) {
		uint32_t progress = progress_of(engine);
		int err = device_usable(device) ?: nv_look_for_faults(engine);

		if (err)
			return err;
		if (progress != seen) {
			seen = progress;
			since = clock_now_ns();
		}
		if (clock_now_ns() - since > device->hang_timeout_ns)
			return device_declare_hung(device);
		clock_sleep_ns(DRAIN_SLEEP_NS);
	}
	barrier_read();
	return 0;
}
