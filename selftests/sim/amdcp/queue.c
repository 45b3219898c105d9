// SPDX-License-Identifier: MIT
/* What every queue has: a ring and its doorbell, indirect buffers, and the work in its pipe. */
#include "amdcp/cp.h"

#define WAKING_NS	 20000
#define PACKETS_PER_TURN 256

static const struct {
	enum step (*step)(struct amdcp_queue *queue);
	unsigned int unit; /* the bytes that a pointer counts */
} formats[] = {
	[AMDCP_PM4] = { cp_pm4_step, 4 },
	[AMDCP_AQL] = { cp_aql_step, 64 },
	[AMDCP_SDMA] = { cp_sdma_step, 1 },
};

static unsigned int unit_of(const struct amdcp_queue *queue)
{
	return formats[queue->config.format].unit;
}

struct amdcp_queue *amdcp_queue_create(struct amdcp *gpu, const struct amdcp_queue_config *config)
{
	struct amdcp_queue *queue = cp_allocate(sizeof(*queue));

	queue->gpu = gpu;
	queue->config = *config;
	queue->config.dies = config->format == AMDCP_AQL && config->dies ? config->dies : 1;
	queue->all_dies = (1u << queue->config.dies) - 1;
	queue->fetched = queue->retired = queue->reported = queue->written = config->read_pointer;
	for_each_die(die, queue->all_dies)
		for (unsigned int engine = 0; engine < gpu->chip.engines; engine++)
			*cp_engine_mask(queue, die, engine) = UINT32_MAX;
	queue->next = gpu->queues;
	gpu->queues = queue;
	return queue;
}

static struct job *job_at(struct amdcp_queue *queue, unsigned int index)
{
	return &queue->jobs[(queue->first_job + index) % CP_MAX_JOBS];
}

static void drop_jobs(struct amdcp_queue *queue)
{
	for (; queue->job_count; queue->job_count--)
		cp_dispatch_destroy(job_at(queue, queue->job_count - 1)->dispatch);
}

void amdcp_queue_destroy(struct amdcp_queue *queue)
{
	struct amdcp_queue **link = &queue->gpu->queues;

	while (*link != queue)
		link = &(*link)->next;
	*link = queue->next;
	drop_jobs(queue);
	free(queue);
}

void amdcp_queue_set_masks(struct amdcp_queue *queue, unsigned int die,
			   const uint32_t masks[AMDCP_MAX_ENGINES])
{
	for (unsigned int engine = 0; engine < queue->gpu->chip.engines; engine++)
		*cp_engine_mask(queue, die, engine) = masks[engine];
}

void amdcp_queue_pause(struct amdcp_queue *queue, bool paused)
{
	queue->paused = paused;
	queue->scratch.valid &= !paused;
}

void amdcp_doorbell(struct amdcp_queue *queue, uint64_t value)
{
	bool aql = queue->config.format == AMDCP_AQL;
	uint64_t written = value + aql;

	/* AQL has several producers, who ring in any order. */
	if (written < queue->written && !aql)
		cp_complain(queue->gpu,
			    "a doorbell went back from %#" PRIx64 " to %#" PRIx64
			    ": write pointers have 64 bits and only grow",
			    queue->written, written);
	if (written <= queue->written)
		return;
	if (!amdcp_queue_busy(queue))
		queue->ready_at = cp_now(queue->gpu) + (queue->gpu->retire_only ? 0 : WAKING_NS);
	queue->written = written;
	queue->rung = true;
}

uint64_t amdcp_queue_read_pointer(const struct amdcp_queue *queue)
{
	return queue->config.format == AMDCP_AQL ? queue->retired : queue->fetched;
}

uint64_t amdcp_queue_write_pointer(const struct amdcp_queue *queue)
{
	return queue->written;
}

bool amdcp_queue_busy(const struct amdcp_queue *queue)
{
	return !queue->faulted && (queue->fetched < queue->written || queue->depth ||
				   queue->job_count || queue->scratch_state != SCRATCH_FINE);
}

const struct amdcp_fault *amdcp_queue_fault(const struct amdcp_queue *queue)
{
	return queue->faulted ? &queue->fault : NULL;
}

static void check_doorbell(struct amdcp_queue *queue)
{
	const struct amdcp_queue_config *config = &queue->config;
	/* But for AQL's, a full ring would look empty. */
	uint64_t room = config->ring_bytes / unit_of(queue) - (config->format != AMDCP_AQL);
	uint64_t stored = queue->written;

	queue->rung = false;
	if (config->write_address &&
	    !cp_access(queue, ROUTE_POLL, config->write_address, &stored, 8))
		return;
	if (queue->written - queue->reported > room)
		cp_bad_packet(queue,
			      "the doorbell's %#" PRIx64
			      " overruns the ring, which holds %#" PRIx64,
			      queue->written, room);
	else if (queue->written > stored)
		cp_bad_packet(queue,
			      "the doorbell announces up to %#" PRIx64
			      ", past the write pointer's %#" PRIx64,
			      queue->written, stored);
	else if (config->format == AMDCP_SDMA && queue->written % 4)
		cp_bad_packet(queue,
			      "the doorbell's %#" PRIx64 " is within a word: it counts bytes",
			      queue->written);
}

/* PM4 reports 32 bits of an offset in the ring; see kq_acquire_packet_buffer() of amdkfd. */
static void report(struct amdcp_queue *queue)
{
	const struct amdcp_queue_config *config = &queue->config;
	uint64_t pointer = amdcp_queue_read_pointer(queue);

	if (pointer == queue->reported)
		return;
	queue->reported = pointer;
	if (config->read_address && config->format == AMDCP_PM4)
		cp_put(queue, config->read_address, pointer % (config->ring_bytes / 4), 4);
	else if (config->read_address)
		cp_put(queue, config->read_address, pointer, 8);
}

uint64_t cp_words_left(const struct amdcp_queue *queue)
{
	if (queue->depth)
		return queue->buffers[queue->depth - 1].words;
	return (queue->written - queue->fetched) * unit_of(queue) / 4;
}

enum step cp_fetch(struct amdcp_queue *queue, uint32_t count)
{
	const struct amdcp_queue_config *config = &queue->config;
	uint64_t offset = queue->fetched * unit_of(queue) % config->ring_bytes;
	size_t bytes = count * 4, first = CP_MIN(bytes, config->ring_bytes - offset);
	uint32_t *packet = queue->gpu->packet;
	bool read;

	if (count > cp_words_left(queue))
		return cp_bad_packet(
			queue, "packet %#010x has %u words, and only %" PRIu64 " were written",
			packet[0], count, cp_words_left(queue));
	if (count > CP_MAX_WORDS)
		return cp_bad_packet(queue, "a packet of %u words is not simulated", count);
	if (queue->depth)
		read = cp_access(queue, ROUTE_FETCH, queue->buffers[queue->depth - 1].address,
				 packet, bytes);
	else if (first < bytes && config->format == AMDCP_SDMA)
		return cp_bad_packet(queue, "packet %#010x straddles the end of the ring",
				     packet[0]);
	else
		read = cp_access(queue, ROUTE_FETCH, config->ring + offset, packet, first) &&
		       cp_access(queue, ROUTE_FETCH, config->ring, packet + first / 4,
				 bytes - first);
	return read ? STEP_DONE : STEP_STOP;
}

void cp_advance(struct amdcp_queue *queue, uint32_t words)
{
	struct stream *buffer;

	queue->progress = 0;
	if (!queue->depth) {
		queue->fetched += words * 4 / unit_of(queue);
		return;
	}
	buffer = &queue->buffers[queue->depth - 1];
	buffer->address += words * 4;
	buffer->words -= words;
	buffer->predicated_words -= CP_MIN(words, buffer->predicated_words);
}

enum step cp_enter_buffer(struct amdcp_queue *queue, uint64_t address, uint32_t words)
{
	if (queue->depth == (queue->config.format == AMDCP_SDMA ? 1 : CP_MAX_BUFFERS))
		return cp_bad_packet(queue, "indirect buffers nest too deeply");
	if (address % 4 || !words)
		return cp_bad_packet(queue,
				     "the indirect buffer at %#" PRIx64 " is misaligned or empty",
				     address);
	queue->buffers[queue->depth++] = (struct stream){ .address = address, .words = words };
	return STEP_DONE;
}

void cp_add_job(struct amdcp_queue *queue, struct job job)
{
	job.serial = queue->gpu->serial;
	*job_at(queue, queue->job_count++) = job;
}

bool cp_has_dispatches(const struct amdcp_queue *queue)
{
	for (unsigned int i = 0; i < queue->job_count; i++)
		if (queue->jobs[(queue->first_job + i) % CP_MAX_JOBS].dispatch)
			return true;
	return false;
}

enum step cp_drain(struct amdcp_queue *queue, bool events)
{
	if (events ? queue->job_count : cp_has_dispatches(queue))
		return STEP_WAIT;
	queue->waited_for = queue->gpu->serial;
	return STEP_DONE;
}

void cp_has_waited(struct amdcp_queue *queue)
{
	cp_drain(queue, false);
}

/* Dispatches that nothing keeps apart run newest first, which shows who relied on their order. */
static bool run_jobs(struct amdcp_queue *queue)
{
	bool worked = queue->job_count;

	for (unsigned int i = queue->job_count; i-- && !queue->faulted;) {
		struct job *job = job_at(queue, i);

		if (job->dispatch && cp_dispatch_run(job->dispatch)) {
			cp_dispatch_destroy(job->dispatch);
			job->dispatch = NULL;
		}
	}
	while (queue->job_count && !job_at(queue, 0)->dispatch && !queue->faulted) {
		const struct job *job = job_at(queue, 0);

		if (job->finish) {
			queue->waited_for =
				job->serial > queue->waited_for ? job->serial : queue->waited_for;
			cp_caches_act(queue, job->actions, job->dies, 0, UINT64_MAX);
			job->finish(queue, job);
		}
		queue->first_job = (queue->first_job + 1) % CP_MAX_JOBS;
		queue->job_count--;
	}
	return worked;
}

static enum step step(struct amdcp_queue *queue)
{
	if (queue->job_count + 2 > CP_MAX_JOBS)
		return STEP_WAIT;
	while (queue->depth && !queue->buffers[queue->depth - 1].words)
		if (!--queue->depth && queue->config.format == AMDCP_AQL)
			cp_add_job(queue, queue->retirement);
	if (queue->job_count + 2 > CP_MAX_JOBS ||
	    (!cp_words_left(queue) && queue->scratch_state == SCRATCH_FINE))
		return STEP_WAIT;
	return formats[queue->config.format].step(queue);
}

enum amdcp_progress cp_queue_run(struct amdcp_queue *queue)
{
	unsigned int packets = 0;
	bool worked = false;

	if (queue->paused || !amdcp_queue_busy(queue))
		return AMDCP_IDLE;
	if (cp_now(queue->gpu) < queue->ready_at)
		return AMDCP_WAITING;
	if (queue->rung)
		check_doorbell(queue);
	while (!queue->faulted && packets++ < PACKETS_PER_TURN) {
		enum step result = step(queue);

		worked |= result != STEP_WAIT;
		if (result != STEP_DONE)
			break;
	}
	worked |= run_jobs(queue);
	if (queue->faulted) {
		drop_jobs(queue);
		return AMDCP_WORKING;
	}
	report(queue);
	return worked ? AMDCP_WORKING : AMDCP_WAITING;
}
