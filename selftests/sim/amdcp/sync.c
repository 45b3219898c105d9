// SPDX-License-Identifier: MIT
/* PM4's packets that wait, signal and act on caches, from amdgpu/nvd.h and soc15d.h. */
#include "amdcp/cp.h"

/* VGT_EVENT_TYPE of soc21_enum.h */
enum event {
	CACHE_FLUSH_TS = 0x04,
	CS_PARTIAL_FLUSH = 0x07,
	CACHE_FLUSH_AND_INV_TS_EVENT = 0x14,
	BOTTOM_OF_PIPE_TS = 0x28,
	CS_DONE = 0x2f,
	THREAD_TRACE_START = 0x33,
	THREAD_TRACE_STOP = 0x34,
	THREAD_TRACE_MARKER = 0x35,
	THREAD_TRACE_FINISH = 0x37,
};

enum event_index {
	INDEX_OTHER = 0,
	INDEX_PARTIAL_FLUSH = 4,
	INDEX_END_OF_PIPE = 5,
	INDEX_SHADER_DONE = 6,
};

enum data_select {
	DATA_NONE,
	DATA_32,
	DATA_64,
	DATA_CLOCK,
};

#define WAIT_FUNCTIONS 7
#define TC_NC	       (1u << 19)

/* Each table ends with a zero row. */
struct cache_bit {
	uint32_t mask;
	unsigned int actions;
};

static const struct cache_bit gcr_cntl[] = {
	{ 3 << 0, DROP_INSTRUCTIONS },
	{ 1 << 7, DROP_SCALARS },
	{ 1 << 8, DROP_VECTORS },
	{ 1 << 9, DROP_L1 },
	{ 1 << 14, DROP_L2 },
	{ 1 << 15, WRITE_BACK_L2 },
	{},
};
static const struct cache_bit release_gcr[] = {
	{ 1 << 14, DROP_VECTORS },
	{ 1 << 15, DROP_L1 },
	{ 1 << 20, DROP_L2 },
	{ 1 << 21, WRITE_BACK_L2 },
	{},
};
static const struct cache_bit coher_cntl[] = {
	{ 1 << 18, WRITE_BACK_L2 },	      { 1 << 22, DROP_VECTORS },
	{ 1 << 23, DROP_L2 | WRITE_BACK_L2 }, { 1 << 27, DROP_SCALARS },
	{ 1 << 29, DROP_INSTRUCTIONS },	      {},
};
static const struct cache_bit release_gfx9[] = {
	{ 1 << 15, WRITE_BACK_L2 },
	{ 1 << 16, DROP_VECTORS },
	{ 1 << 17, DROP_L2 | WRITE_BACK_L2 },
	{},
};

static unsigned int actions_of(const struct cache_bit *bits, uint32_t word)
{
	unsigned int actions = 0;

	for (; bits->mask; bits++)
		actions |= word & bits->mask ? bits->actions : 0;
	return actions;
}

unsigned int cp_gcr_actions(uint32_t control)
{
	return actions_of(gcr_cntl, control);
}

enum step cp_acquire_mem(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			 unsigned int dies)
{
	uint64_t bytes = BITS(PAIR(body + 1), 0, 40) << 8, start = BITS(PAIR(body + 3), 0, 40) << 8;
	bool gfx9 = queue->gpu->chip.level == AMDCP_GFX9;
	unsigned int actions, ranged;

	if (words != (gfx9 ? 6 : 7))
		return cp_bad_packet(queue, "ACQUIRE_MEM has %u words, as on another generation",
				     words + 1);
	if (gfx9) {
		cp_caches_act(queue, actions_of(coher_cntl, body[0]), dies, start, bytes);
		return STEP_DONE;
	}
	actions = cp_gcr_actions(body[6]);
	ranged = (BITS(body[6], 1, 1) ? DROP_INSTRUCTIONS : 0) |
		 (BITS(body[6], 3, 1) ? DROP_SCALARS | DROP_VECTORS | DROP_L1 : 0) |
		 (BITS(body[6], 12, 1) ? DROP_L2 | WRITE_BACK_L2 : 0);
	cp_caches_act(queue, actions & ranged, dies, start, bytes);
	cp_caches_act(queue, actions & ~ranged, dies, 0, UINT64_MAX);
	return STEP_DONE;
}

/* With TC_NC it acts on MTYPE_NC lines only, and gmc_v9_0.c maps a card's own VRAM as MTYPE_RW. */
static unsigned int release_actions(const struct amdcp_queue *queue, uint32_t word)
{
	if (queue->gpu->chip.level != AMDCP_GFX9)
		return actions_of(release_gcr, word);
	return actions_of(release_gfx9, word) & ~(word & TC_NC ? DROP_L2 | WRITE_BACK_L2 : 0);
}

static void release(struct amdcp_queue *queue, const struct job *job)
{
	enum data_select data = BITS(job->control, 29, 3);
	unsigned int interrupt = BITS(job->control, 24, 3);
	uint64_t value = data == DATA_CLOCK ? cp_clock(queue->gpu) : job->value;

	if (data != DATA_NONE && !cp_put(queue, job->address, value, data == DATA_32 ? 4 : 8))
		return;
	/* 3 only waits for the write's confirmation. */
	if (interrupt && interrupt != 3)
		cp_interrupt(queue, AMDCP_END_OF_PIPE, job->context);
}

enum step cp_release_mem(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			 unsigned int dies)
{
	enum event event = BITS(body[0], 0, 6);
	enum data_select data = BITS(body[1], 29, 3);
	bool timestamp_event = event == CACHE_FLUSH_TS || event == CACHE_FLUSH_AND_INV_TS_EVENT ||
			       event == BOTTOM_OF_PIPE_TS;

	(void)words;
	if ((!timestamp_event && event != CS_DONE) ||
	    BITS(body[0], 8, 4) != (timestamp_event ? INDEX_END_OF_PIPE : INDEX_SHADER_DONE))
		return cp_bad_packet(queue,
				     "RELEASE_MEM's event %#x is not one of the end of the pipe",
				     body[0]);
	if (data > DATA_CLOCK || BITS(body[1], 24, 3) > 4 || BITS(body[1], 16, 2) > 1)
		return cp_bad_packet(queue, "RELEASE_MEM's selection %#x is not simulated",
				     body[1]);
	if (data != DATA_NONE && body[2] % (data == DATA_32 ? 4 : 8))
		return cp_bad_packet(queue, "RELEASE_MEM's address %#" PRIx64 " is misaligned",
				     PAIR(body + 2));
	if (!queue->config.eop)
		return cp_bad_packet(
			queue, "RELEASE_MEM needs an end-of-pipe buffer, and the queue has none");
	if (!cp_is_mapped(queue, queue->config.eop, AMDCP_WRITE))
		return cp_bad_packet(queue, "the end-of-pipe buffer is not mapped for writing");
	if (queue->config.dies > 1 && data != DATA_NONE && cp_has_dispatches(queue))
		cp_complain(
			queue->gpu,
			"RELEASE_MEM waits for its own die's waves alone, and no barrier came before it");
	cp_add_job(queue, (struct job){
				  .finish = release,
				  .actions = release_actions(queue, body[0]),
				  .dies = dies,
				  .control = body[1],
				  .address = PAIR(body + 2),
				  .value = PAIR(body + 4),
				  .context = body[6],
			  });
	return STEP_DONE;
}

static void finish_trace(struct amdcp_queue *queue, const struct job *job)
{
	for_each_die(die, job->dies)
		cp_trace_finish(queue, queue->config.first_die + die);
}

enum step cp_event_write(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			 unsigned int dies)
{
	enum event event = BITS(body[0], 0, 6);

	(void)words;
	if (BITS(body[0], 8, 4) != (event == CS_PARTIAL_FLUSH ? INDEX_PARTIAL_FLUSH : INDEX_OTHER))
		return cp_bad_packet(queue, "event %#x has the wrong index", body[0]);
	switch (event) {
	case CS_PARTIAL_FLUSH:
		return cp_drain(queue, false);
	case THREAD_TRACE_FINISH:
		cp_add_job(queue, (struct job){ .finish = finish_trace, .dies = dies });
		return STEP_DONE;
	case THREAD_TRACE_START:
	case THREAD_TRACE_STOP:
	case THREAD_TRACE_MARKER:
		return STEP_DONE;
	default:
		return cp_bad_packet(queue, "event %#x is not simulated", event);
	}
}

static enum step wait_memory(struct amdcp_queue *queue, uint32_t control, uint64_t address,
			     size_t size, uint64_t reference, uint64_t mask)
{
	uint64_t value = 0;

	if (BITS(control, 0, 3) >= WAIT_FUNCTIONS || BITS(control, 4, 2) != 1 || address % size)
		return cp_bad_packet(queue, "the wait %#x on %#" PRIx64 " is invalid or misaligned",
				     control, address);
	if (!cp_access(queue, ROUTE_POLL, address, &value, size))
		return STEP_STOP;
	if (!cp_compare(BITS(control, 0, 3), value & mask, reference))
		return STEP_WAIT;
	cp_has_waited(queue);
	return STEP_DONE;
}

enum step cp_wait_reg_mem(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			  unsigned int dies)
{
	bool writes_first = BITS(body[0], 6, 2) == 1;
	uint32_t value;

	(void)words;
	if (BITS(body[0], 4, 2) || BITS(body[0], 0, 3) >= WAIT_FUNCTIONS)
		return wait_memory(queue, body[0], PAIR(body + 1), 4, body[3], body[4]);
	if (writes_first && !queue->progress++ &&
	    cp_write_register(queue, dies, BITS(body[1], 0, 18), body[3]))
		return STEP_STOP;
	for_each_die(die, dies) {
		if (cp_read_register(queue, die, BITS(body[1 + writes_first], 0, 18), &value))
			return STEP_STOP;
		if (!cp_compare(BITS(body[0], 0, 3), value & body[4], body[3]))
			return STEP_WAIT;
	}
	return STEP_DONE;
}

enum step cp_wait_reg_mem64(struct amdcp_queue *queue, const uint32_t *body, uint32_t words,
			    unsigned int dies)
{
	(void)words, (void)dies;
	if (queue->gpu->chip.level == AMDCP_GFX9)
		return cp_bad_packet(queue, "gfx9 has no WAIT_REG_MEM64");
	return wait_memory(queue, body[0], PAIR(body + 1), 8, PAIR(body + 3), PAIR(body + 5));
}
