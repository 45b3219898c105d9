// SPDX-License-Identifier: MIT
/*
 * The host's own methods, and the way to each engine. Numbers are clc56f.h's. Behaviour is that of
 * dev_pbdma.ref.txt and, for subchannels, dev_ram.ref.txt.
 */
#include "nvhost/engines.h"

#define COPY_SUBCHANNEL 4
#define USERD_REFERENCE 0x48

enum host_method {
	SET_OBJECT = 0x00,
	NOP = 0x08,
	NON_STALL_INTERRUPT = 0x20,
	MEM_OP_A = 0x28,
	MEM_OP_B = 0x2c,
	MEM_OP_C = 0x30,
	MEM_OP_D = 0x34,
	SET_REFERENCE = 0x50,
	SEM_ADDR_LO = 0x5c,
	SEM_ADDR_HI = 0x60,
	SEM_PAYLOAD_LO = 0x64,
	SEM_PAYLOAD_HI = 0x68,
	SEM_EXECUTE = 0x6c,
	WFI = 0x78,
	YIELD = 0x80,
	FIRST_ENGINE_METHOD = 0x100,
};

enum semaphore_operation {
	ACQUIRE,
	RELEASE,
	ACQUIRE_STRICT_GEQ,
	ACQUIRE_CIRCULAR_GEQ,
	ACQUIRE_AND,
	ACQUIRE_NOR,
	REDUCTION,
};

enum memory_operation {
	MEMBAR = 0x05,
	L2_PEERMEM_INVALIDATE = 0x0d,
	L2_SYSMEM_INVALIDATE = 0x0e,
	L2_FLUSH_DIRTY = 0x10,
	L2_WAIT_FOR_SYS_PENDING_READS = 0x15,
};

static bool has_earlier_grid(const struct nvhost_channel *channel, uint64_t tick)
{
	const struct grid *grid;

	LIST_FOREACH(grid, &channel->grids, link)
		if (grid->submitted <= tick)
			return true;
	return false;
}

/* The compute engine is idle when the whole subcontext is, and not only this channel. */
enum outcome wait_for_idle(struct nvhost_channel *channel)
{
	const struct nvhost_channel *other;

	if (!channel->idle_tick)
		channel->idle_tick = ++channel->host->tick;
	if (channel->grid_count || channel->copy_busy)
		return WAIT;
	if (channel->engine == ENGINE_COMPUTE)
		TAILQ_FOREACH(other, &channel->host->channels, link)
			if (other->compute == channel->compute &&
			    has_earlier_grid(other, channel->idle_tick))
				return WAIT;
	channel->idle_tick = 0;
	channel->idled = true;
	channel->written_end = 0;
	return DONE;
}

static enum outcome acquire(struct nvhost_channel *channel, enum semaphore_operation operation,
			    size_t size)
{
	uint64_t mask = ~0ull >> (64 - 8 * size), payload = channel->payload & mask, value = 0;

	if (channel->semaphore % size)
		return reject(channel, NVHOST_PBDMA_ERROR,
			      "the semaphore at %#" PRIx64 " is not aligned to its %zu bytes",
			      channel->semaphore, size);
	if (!read_memory(channel, channel->semaphore, &value, size, "a semaphore"))
		return DONE;

	const bool passes[] = {
		[ACQUIRE] = value == payload,
		[ACQUIRE_STRICT_GEQ] = value >= payload,
		[ACQUIRE_CIRCULAR_GEQ] = ((value - payload) & mask) <= mask / 2,
		[ACQUIRE_AND] = value & payload,
		[ACQUIRE_NOR] = ~(value | payload) & mask,
	};

	return passes[operation] ? DONE : WAIT;
}

static enum outcome execute_semaphore(struct nvhost_channel *channel, uint32_t data)
{
	const uint32_t known = 0xfb101007;
	enum semaphore_operation operation = bits(data, 2, 0);
	bool waits = bits(data, 20, 20), wide = bits(data, 24, 24);

	if (operation > REDUCTION || data & ~known ||
	    (operation == REDUCTION && bits(data, 30, 27) > REDUCE_DEC))
		return reject(channel, NVHOST_PBDMA_ERROR, "SEM_EXECUTE has no operation %#x",
			      data);
	if (operation != RELEASE && operation != REDUCTION)
		return acquire(channel, operation, wide ? 8 : 4);
	if (waits && wait_for_idle(channel) == WAIT)
		return WAIT;
	release(channel, &(struct release){ .address = channel->semaphore,
					    .payload = channel->payload,
					    .wide = wide,
					    .timestamp = bits(data, 25, 25),
					    .reduces = operation == REDUCTION,
					    .reduction = bits(data, 29, 27),
					    .is_signed = !bits(data, 31, 31),
					    .flush = waits ? SCOPE_SYSTEM : SCOPE_NONE,
					    .unordered = !channel->idled });
	return DONE;
}

/* A barrier does not wait, so it orders only the work that has ended. */
static enum outcome operate_on_memory(struct nvhost_channel *channel, uint32_t data)
{
	switch (bits(data, 31, 27)) {
	case MEMBAR:
		flush_writes(channel,
			     bits(channel->memory_operand, 2, 0) ? SCOPE_GPU : SCOPE_SYSTEM);
		return DONE;
	case L2_PEERMEM_INVALIDATE:
	case L2_SYSMEM_INVALIDATE:
	case L2_FLUSH_DIRTY:
	case L2_WAIT_FOR_SYS_PENDING_READS:
		return DONE;
	default:
		return reject(channel, NVHOST_PBDMA_ERROR,
			      "MEM_OP_D's operation %#x is privileged or not simulated",
			      bits(data, 31, 27));
	}
}

static enum outcome set_reference(struct nvhost_channel *channel, uint32_t data)
{
	if (wait_for_idle(channel) == WAIT)
		return WAIT;
	flush_writes(channel, SCOPE_SYSTEM);
	if (channel->host->chip->sm < 100)
		write_place(channel->host, place_at(channel->config.userd, USERD_REFERENCE), &data,
			    sizeof(data));
	return DONE;
}

static enum outcome host_method(struct nvhost_channel *channel, uint32_t method, uint32_t data)
{
	switch (method) {
	case NOP:
	case YIELD:
	case MEM_OP_A:
	case MEM_OP_B:
		break;
	case NON_STALL_INTERRUPT:
		interrupt(channel);
		break;
	case MEM_OP_C:
		channel->memory_operand = data;
		break;
	case MEM_OP_D:
		return operate_on_memory(channel, data);
	case SET_REFERENCE:
		return set_reference(channel, data);
	case SEM_ADDR_LO:
		set_low(&channel->semaphore, data);
		break;
	case SEM_ADDR_HI:
		set_high(channel, &channel->semaphore, data, short_width(channel));
		break;
	case SEM_PAYLOAD_LO:
		set_low(&channel->payload, data);
		break;
	case SEM_PAYLOAD_HI:
		set_high(channel, &channel->payload, data, 64);
		break;
	case SEM_EXECUTE:
		return execute_semaphore(channel, data);
	case WFI:
		return wait_for_idle(channel);
	default:
		return reject(channel, NVHOST_PBDMA_ERROR,
			      "host method %#x is illegal or not simulated", method);
	}
	return DONE;
}

static enum outcome switch_engine(struct nvhost_channel *channel, enum engine engine)
{
	if (channel->engine == engine)
		return DONE;
	if (wait_for_idle(channel) == WAIT)
		return WAIT;
	flush_writes(channel, SCOPE_SYSTEM);
	if (channel->engine == ENGINE_COPY)
		invalidate(channel->host, DATA_CACHE);
	channel->engine = engine;
	return DONE;
}

enum outcome run_method(struct nvhost_channel *channel, uint32_t method, uint32_t data)
{
	const struct nvhost_chip *chip = channel->host->chip;
	bool computes = channel->config.graphics && channel->subchannel < COPY_SUBCHANNEL;
	uint32_t class = computes ? chip->compute_class : chip->copy_class;

	if (method != SET_OBJECT && method < FIRST_ENGINE_METHOD)
		return host_method(channel, method, data);
	if (channel->subchannel > COPY_SUBCHANNEL)
		return reject(channel, NVHOST_PBDMA_ERROR,
			      "method %#x went to subchannel %u, which is the software engine's",
			      method, channel->subchannel);
	if (!(computes ? channel->has_compute : channel->has_copy))
		return reject(
			channel, NVHOST_GR_EXCEPTION,
			"method %#x went to subchannel %u, and the channel has no object of class %#x",
			method, channel->subchannel, class);
	if (switch_engine(channel, computes ? ENGINE_COMPUTE : ENGINE_COPY) == WAIT)
		return WAIT;
	if (method != SET_OBJECT)
		return computes ? compute_method(channel, method, data) :
				  copy_method(channel, method, data);
	if (bits(data, 15, 0) != class)
		return reject(channel, NVHOST_GR_EXCEPTION,
			      "SET_OBJECT names class %#x on subchannel %u, whose engine has %#x",
			      bits(data, 15, 0), channel->subchannel, class);
	return DONE;
}
