// SPDX-License-Identifier: MIT
/*
 * AQL packets. The layouts are those of ROCr's hsa.h, hsa_ext_amd.h, amd_hsa_queue.h and
 * amd_hsa_signal.h, and the kernel descriptor is from LLVM's AMDGPU usage guide.
 */
#include "amdcp/cp.h"

#define PACKET_WORDS 16
#define DEPENDENCIES 5

enum packet_type {
	VENDOR,
	INVALID,
	KERNEL_DISPATCH,
	BARRIER_AND,
	AGENT_DISPATCH,
	BARRIER_OR
};
enum vendor_format {
	FORMAT_PM4 = 1,
	FORMAT_BARRIER_VALUE = 2
};
enum scope {
	SCOPE_NONE,
	SCOPE_AGENT,
	SCOPE_SYSTEM
};

struct dispatch_packet {
	uint16_t header, setup;
	uint16_t group[3], reserved;
	uint32_t grid[3];
	uint32_t private_bytes, group_bytes;
	uint64_t kernel, arguments, reserved2, signal;
};

struct descriptor {
	uint32_t group_bytes, private_bytes, argument_bytes, reserved;
	int64_t entry_offset;
	uint32_t reserved2[5];
	uint32_t rsrc3, rsrc1, rsrc2;
	uint16_t properties, preload;
	uint32_t reserved3;
};

#define PROPERTY_WAVE32 (1u << 10)
/* What a kernel that has its arguments preloaded keeps for firmware that cannot. */
#define PRELOAD_PROLOGUE 256

/* amd_queue_t, from its read_dispatch_id on. */
#define READ_INDEX_OFFSET 128
struct queue_tail {
	uint64_t read_index;
	uint32_t read_index_offset, tmpring_size;
	uint32_t scratch_resource[4];
	uint64_t scratch, scratch_bytes;
	uint32_t scratch_lane_bytes, properties;
	uint64_t last_used, inactive_signal;
};

#define QUEUE_PROFILES	   (1u << 3)
#define QUEUE_SCRATCH_ONCE (1u << 4)

/* What the inactive signal is given; see AqlQueue::DynamicQueueEventsHandler(). */
#define NEEDS_SCRATCH	0x001
#define RETURNS_SCRATCH 0x200
#define FOR_WAVE32	0x400

enum signal_field {
	SIGNAL_VALUE = 8,
	SIGNAL_MAILBOX = 16,
	SIGNAL_START = 32,
	SIGNAL_END = 40,
};

static bool read_tail(struct amdcp_queue *queue, struct queue_tail *tail)
{
	if (!cp_access(queue, ROUTE_POLL, queue->config.read_address, tail, sizeof(*tail)))
		return false;
	if (tail->read_index_offset == READ_INDEX_OFFSET)
		return true;
	cp_bad_packet(queue, "the read pointer is not in an amd_queue_t: the offset after it is %u",
		      tail->read_index_offset);
	return false;
}

static void notify(struct amdcp_queue *queue, uint64_t signal)
{
	uint32_t fields[3];

	if (cp_access(queue, ROUTE_POLL, signal + SIGNAL_MAILBOX, fields, sizeof(fields)) &&
	    PAIR(fields) && cp_put(queue, PAIR(fields), fields[2], 8))
		cp_interrupt(queue, AMDCP_END_OF_PIPE, fields[2]);
}

/* The job's address is the completion signal, and its value the time of the packet's start. */
static void retire(struct amdcp_queue *queue, const struct job *job)
{
	uint64_t slot = queue->config.ring + queue->retired * 64 % queue->config.ring_bytes;
	struct queue_tail tail;

	if (!cp_put(queue, slot, INVALID, sizeof(uint16_t)))
		return;
	queue->retired++;
	if (!job->address || !read_tail(queue, &tail))
		return;
	if (tail.properties & QUEUE_PROFILES &&
	    !(cp_put(queue, job->address + SIGNAL_START, job->value, 8) &&
	      cp_put(queue, job->address + SIGNAL_END, cp_clock(queue->gpu), 8)))
		return;
	if (cp_atomic(queue, TC_OP_ATOMIC_ADD_64, job->address + SIGNAL_VALUE, -1, 0) == STEP_DONE)
		notify(queue, job->address);
}

/* No fence reaches the instruction cache. */
static void acquire(struct amdcp_queue *queue, enum scope scope)
{
	if (scope != SCOPE_NONE)
		cp_caches_act(queue,
			      DROP_SCALARS | DROP_VECTORS | DROP_L1 |
				      (scope == SCOPE_SYSTEM ? DROP_L2 : 0),
			      queue->all_dies, 0, UINT64_MAX);
}

static enum step raise_inactive(struct amdcp_queue *queue, uint64_t signal, uint64_t code)
{
	if (!cp_put(queue, signal + SIGNAL_VALUE, code, 8))
		return STEP_STOP;
	notify(queue, signal);
	return STEP_BUSY;
}

/* The queue stands still while the runtime gives it scratch, or takes that back. */
static enum step await_scratch(struct amdcp_queue *queue)
{
	struct queue_tail tail;
	uint64_t value;

	if (cp_drain(queue, true) != STEP_DONE)
		return STEP_WAIT;
	if (!read_tail(queue, &tail) ||
	    !cp_access(queue, ROUTE_POLL, tail.inactive_signal + SIGNAL_VALUE, &value, 8))
		return STEP_STOP;
	if (queue->scratch_state == SCRATCH_USED_ONCE) {
		queue->scratch_state = SCRATCH_RETURNED;
		return raise_inactive(queue, tail.inactive_signal, RETURNS_SCRATCH);
	}
	if (value ||
	    (queue->scratch_state == SCRATCH_RETURNED && tail.properties & QUEUE_SCRATCH_ONCE))
		return STEP_WAIT;
	queue->scratch_state = SCRATCH_FINE;
	queue->scratch.valid = false;
	return STEP_DONE;
}

static bool scratch_suffices(const struct amdcp_queue *queue, uint32_t lane_bytes, bool wave32)
{
	return queue->scratch.valid && lane_bytes <= (uint64_t)queue->scratch.lane_bytes << wave32;
}

/*
 * The firmware copies the queue's scratch fields when the queue is connected, and reads them again
 * only for a dispatch that needs more; see the notes in AqlQueue::AsyncReclaimMainScratch().
 */
static enum step check_scratch(struct amdcp_queue *queue, const struct queue_tail *tail,
			       uint32_t lane_bytes, bool wave32)
{
	if (!scratch_suffices(queue, lane_bytes, wave32)) {
		queue->scratch.valid = true;
		queue->scratch.address = tail->scratch;
		queue->scratch.tmpring_size = tail->tmpring_size;
		queue->scratch.lane_bytes = tail->scratch_lane_bytes;
	}
	if (scratch_suffices(queue, lane_bytes, wave32)) {
		if (lane_bytes && tail->properties & QUEUE_SCRATCH_ONCE)
			queue->scratch_state = SCRATCH_USED_ONCE;
		return STEP_DONE;
	}
	if (!tail->inactive_signal)
		return cp_bad_packet(
			queue,
			"a dispatch needs %u bytes of scratch a lane; the queue has %u, and no signal to ask for more",
			lane_bytes, tail->scratch_lane_bytes << wave32);
	/* The runtime finds the packet by the read pointer. */
	if (cp_drain(queue, true) != STEP_DONE || queue->reported != queue->fetched)
		return STEP_WAIT;
	queue->scratch_state = SCRATCH_ASKED;
	return raise_inactive(queue, tail->inactive_signal,
			      NEEDS_SCRATCH | (wave32 ? FOR_WAVE32 : 0));
}

static enum step fill_user_data(struct amdcp_queue *queue, const struct dispatch_packet *packet,
				const struct descriptor *kernel, const struct queue_tail *tail,
				struct gcn_dispatch *code)
{
	uint64_t slot = queue->config.ring + queue->fetched * 64 % queue->config.ring_bytes;
	uint64_t whole = queue->config.read_address - READ_INDEX_OFFSET;
	/* In the order of the descriptor's enable bits. */
	const struct {
		const void *data;
		unsigned int words;
	} values[] = {
		{ tail->scratch_resource, 4 },
		{ &slot, 2 },
		{ &whole, 2 },
		{ &packet->arguments, 2 },
		{ &queue->fetched, 2 },
		{ &queue->scratch.address, 2 },
		{ &packet->private_bytes, 1 },
	};
	unsigned int count = 0, preloaded = BITS(kernel->preload, 0, 7);

	for (size_t i = 0; i < CP_COUNT(values); i++) {
		if (!(kernel->properties >> i & 1))
			continue;
		memcpy(&code->user_data[count], values[i].data, values[i].words * 4);
		count += values[i].words;
	}
	if (count + preloaded > GCN_USER_SGPRS)
		return cp_bad_packet(queue, "the kernel asks for %u user registers",
				     count + preloaded);
	code->entry += preloaded ? PRELOAD_PROLOGUE : 0;
	return cp_access(queue, ROUTE_READ, packet->arguments + 4 * (kernel->preload >> 7),
			 &code->user_data[count], preloaded * 4) ?
		       STEP_DONE :
		       STEP_STOP;
}

static enum step check_dispatch(struct amdcp_queue *queue, const struct dispatch_packet *packet)
{
	unsigned int dimensions = BITS(packet->setup, 0, 2);

	for (unsigned int axis = 0; axis < 3; axis++)
		if (!dimensions || !packet->group[axis] ||
		    (axis >= dimensions && (packet->grid[axis] != 1 || packet->group[axis] != 1)))
			return cp_bad_packet(
				queue,
				"a dispatch of %u dimensions cannot have %u work-items in groups of %u along axis %u",
				dimensions, packet->grid[axis], packet->group[axis], axis);
	if (!packet->kernel || packet->kernel % 64 || packet->arguments % 16)
		return cp_bad_packet(queue,
				     "the kernel %#" PRIx64 " or its arguments %#" PRIx64
				     " are misaligned",
				     packet->kernel, packet->arguments);
	if (packet->group_bytes > queue->gpu->chip.lds_bytes)
		return cp_bad_packet(queue, "a dispatch asks for %u bytes of LDS",
				     packet->group_bytes);
	return STEP_DONE;
}

static enum step kernel_dispatch(struct amdcp_queue *queue)
{
	uint32_t granule = queue->gpu->chip.target == 90500 ? 1280 : 512;
	struct launch launch = { .dies = queue->all_dies };
	struct dispatch_packet packet;
	struct descriptor kernel;
	struct queue_tail tail;
	enum step result;

	memcpy(&packet, queue->gpu->packet, sizeof(packet));
	/* The copy that brought the descriptor may have been skipped too. */
	if (queue->gpu->retire_only)
		return check_dispatch(queue, &packet);
	if (check_dispatch(queue, &packet) || !read_tail(queue, &tail) ||
	    !cp_access(queue, ROUTE_READ, packet.kernel, &kernel, sizeof(kernel)))
		return STEP_STOP;
	launch.code = (struct gcn_dispatch){
		.entry = packet.kernel + kernel.entry_offset,
		.rsrc1 = kernel.rsrc1,
		.rsrc2 = (kernel.rsrc2 & ~(0x1ffu << 15)) |
			 (packet.group_bytes + granule - 1) / granule << 15,
		.rsrc3 = kernel.rsrc3,
		.wave32 = kernel.properties & PROPERTY_WAVE32,
	};
	for (unsigned int axis = 0; axis < 3; axis++) {
		uint32_t rest = packet.grid[axis] % packet.group[axis];

		launch.groups[axis] = packet.grid[axis] / packet.group[axis] + !!rest;
		launch.threads[axis] = packet.group[axis];
		launch.last_threads[axis] = rest ?: packet.group[axis];
	}
	result = check_scratch(queue, &tail, packet.private_bytes, launch.code.wave32);
	launch.scratch = queue->scratch.address;
	launch.tmpring_size = queue->scratch.tmpring_size;
	return result								    ?:
		       fill_user_data(queue, &packet, &kernel, &tail, &launch.code) ?:
		       cp_dispatch(queue, &launch);
}

static enum step barrier(struct amdcp_queue *queue, bool needs_all)
{
	unsigned int given = 0, done = 0;

	for (unsigned int i = 0; i < DEPENDENCIES; i++) {
		uint64_t signal = PAIR(&queue->gpu->packet[2 + 2 * i]), value;

		if (!signal)
			continue;
		if (!cp_access(queue, ROUTE_POLL, signal + SIGNAL_VALUE, &value, 8))
			return STEP_STOP;
		given++;
		done += !value;
	}
	return (needs_all ? done == given : done) ? STEP_DONE : STEP_WAIT;
}

static enum step barrier_value(struct amdcp_queue *queue)
{
	/* hsa_signal_condition_t, as the functions of a PM4 wait. It compares with a sign. */
	static const uint8_t functions[] = { 3, 4, 1, 5 };
	const uint32_t *packet = queue->gpu->packet;
	uint64_t signal = PAIR(packet + 2), sign = 1ull << 63, value;

	if (packet[8] >= CP_COUNT(functions))
		return cp_bad_packet(queue, "a barrier has the condition %u", packet[8]);
	if (!signal)
		return STEP_DONE;
	if (!cp_access(queue, ROUTE_POLL, signal + SIGNAL_VALUE, &value, 8))
		return STEP_STOP;
	return cp_compare(functions[packet[8]], (value & PAIR(packet + 6)) ^ sign,
			  PAIR(packet + 4) ^ sign) ?
		       STEP_DONE :
		       STEP_WAIT;
}

/* See AqlQueue::ExecutePM4(). */
static enum step enter_pm4(struct amdcp_queue *queue)
{
	const uint32_t *packet = queue->gpu->packet;

	if ((packet[1] & ~2u) != 0xc0023f00 || !BITS(packet[4], 23, 1) || packet[5] != 10)
		return cp_bad_packet(
			queue, "a PM4 packet must be a valid INDIRECT_BUFFER with 10 words left");
	cp_advance(queue, PACKET_WORDS);
	return cp_enter_buffer(queue, BITS(PAIR(packet + 2), 0, 48), BITS(packet[4], 0, 20));
}

static enum step run_packet(struct amdcp_queue *queue, uint32_t header)
{
	enum packet_type type = BITS(header, 0, 8);
	enum scope scope = BITS(header, 9, 2);
	enum step result;

	if (type == KERNEL_DISPATCH || (type == VENDOR && header >> 16 == FORMAT_PM4)) {
		acquire(queue, scope);
		return type == VENDOR ? enter_pm4(queue) : kernel_dispatch(queue);
	}
	if (type == BARRIER_AND || type == BARRIER_OR)
		result = barrier(queue, type == BARRIER_AND);
	else if (type == VENDOR && BITS(header, 16, 8) == FORMAT_BARRIER_VALUE)
		result = barrier_value(queue);
	else
		return cp_bad_packet(queue, "the header %#010x is no packet that is simulated",
				     header);
	if (result == STEP_DONE) {
		cp_has_waited(queue);
		acquire(queue, scope);
	}
	return result;
}

enum step cp_aql_step(struct amdcp_queue *queue)
{
	const uint32_t *packet = queue->gpu->packet;
	enum scope release;
	enum step result;

	if (queue->depth)
		return cp_pm4_step(queue);
	if (queue->scratch_state != SCRATCH_FINE)
		return await_scratch(queue);
	/* The header is read first, since its writer stores it last. */
	result = cp_fetch(queue, 1);
	if (result != STEP_DONE || BITS(packet[0], 0, 8) == INVALID)
		return result ?: STEP_WAIT;
	if (BITS(packet[0], 8, 1) && cp_drain(queue, true) != STEP_DONE)
		return STEP_WAIT;
	if (cp_fetch(queue, PACKET_WORDS) != STEP_DONE)
		return STEP_STOP;
	release = BITS(packet[0], 11, 2);
	if (release > SCOPE_SYSTEM || BITS(packet[0], 9, 2) > SCOPE_SYSTEM || packet[14] % 64)
		return cp_bad_packet(queue, "a packet has an invalid scope or a misaligned signal");
	queue->retirement = (struct job){
		.finish = retire,
		/* Each die has an L2 of its own. */
		.actions = release == SCOPE_SYSTEM || (release && queue->config.dies > 1) ?
				   WRITE_BACK_L2 :
				   0,
		.dies = queue->all_dies,
		.address = PAIR(packet + 14),
		.value = cp_clock(queue->gpu),
	};
	result = run_packet(queue, packet[0]);
	if (result == STEP_DONE && !queue->depth) {
		cp_add_job(queue, queue->retirement);
		cp_advance(queue, PACKET_WORDS);
	}
	return result;
}
