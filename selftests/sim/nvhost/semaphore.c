// SPDX-License-Identifier: MIT
/*
 * Releases, and the barriers that must come before them. Memory is coherent here, so a missing
 * barrier is a complaint where a card would now and then show old data.
 */
#include "nvhost/engines.h"

void note_writes(struct nvhost_channel *channel)
{
	channel->visible = SCOPE_NONE;
	channel->idled = false;
}

void flush_writes(struct nvhost_channel *channel, enum scope scope)
{
	if (scope > channel->visible)
		channel->visible = scope;
	if (scope == SCOPE_SYSTEM)
		channel->early_timestamp = 0;
}

static void reject_early(struct nvhost_channel *channel, uint64_t address)
{
	reject(channel, NVHOST_GR_EXCEPTION,
	       "the semaphore at %#" PRIx64
	       " was released with no membar wide enough after the work that it signals",
	       address);
}

/* A timestamp may go ahead of the writes, if a proper release follows. */
void check_flushed(struct nvhost_channel *channel)
{
	if (channel->early_timestamp)
		reject_early(channel, channel->early_timestamp);
}

enum reduction compute_reduction(uint32_t operation)
{
	static const enum reduction reductions[] = {
		REDUCE_ADD, REDUCE_MIN, REDUCE_MAX, REDUCE_INC,
		REDUCE_DEC, REDUCE_AND, REDUCE_OR,  REDUCE_XOR
	};

	return reductions[operation % ARRAY_SIZE(reductions)];
}

static uint64_t reduce(const struct release *request, uint64_t old, uint64_t value)
{
	uint64_t sign = (uint64_t)request->is_signed << (request->wide ? 63 : 31);
	bool below = (old ^ sign) < (value ^ sign);
	const uint64_t results[] = {
		[REDUCE_MIN] = below ? old : value,
		[REDUCE_MAX] = below ? value : old,
		[REDUCE_XOR] = old ^ value,
		[REDUCE_AND] = old & value,
		[REDUCE_OR] = old | value,
		[REDUCE_ADD] = old + value,
		[REDUCE_INC] = old >= value ? 0 : old + 1,
		[REDUCE_DEC] = !old || old > value ? value : old - 1,
	};

	return results[request->reduction];
}

/* The layout, and the order of its writes, are under SEM_EXECUTE in dev_pbdma.ref.txt. */
void release(struct nvhost_channel *channel, const struct release *request)
{
	size_t size = request->wide ? 8 : 4, alignment = request->timestamp ? 16 : size;
	uint64_t value = request->wide ? request->payload : (uint32_t)request->payload, old = 0;
	struct nvhost *host = channel->host;
	struct nvhost_place place;

	if (request->address % alignment) {
		reject(channel, NVHOST_PBDMA_ERROR,
		       "the semaphore at %#" PRIx64 " is not aligned to its %zu bytes",
		       request->address, alignment);
		return;
	}
	if (!locate(channel, request->address, true, "a semaphore", &place))
		return;
	flush_writes(channel, request->flush);
	if (!request->unordered &&
	    channel->visible < (place.aperture == NVHOST_VRAM ? SCOPE_GPU : SCOPE_SYSTEM)) {
		if (!request->timestamp) {
			reject_early(channel, request->address);
			return;
		}
		channel->early_timestamp = request->address;
	}
	if (request->reduces) {
		read_place(host, place, &old, size);
		value = reduce(request, old, value) & (~0ull >> (64 - 8 * size));
	}
	if (request->timestamp) {
		uint64_t time = now(host);

		write_place(host, place_at(place, 8), &time, sizeof(time));
		size = 8;
	}
	write_place(host, place, &value, size);
	if (request->interrupts)
		interrupt(channel);
}
