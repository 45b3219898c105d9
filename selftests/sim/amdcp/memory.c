// SPDX-License-Identifier: MIT
/* Translation, and the accesses that packets make. */
#include <stdio.h>

#include "amdcp/cp.h"

static enum amdcp_translation look_up(struct amdcp_queue *queue, uint64_t address,
				      enum amdcp_access access, struct amdcp_place *place)
{
	struct amdcp *gpu = queue->gpu;
	uint64_t page = address / AMDCP_PAGE, key = page << 2 | access;
	struct translation *kept =
		&gpu->translations[(page * 3 + access) % CP_COUNT(gpu->translations)];

	if (kept->key != key || kept->turn != gpu->turn) {
		struct amdcp_place found = { 0 };
		enum amdcp_translation result = gpu->ops.translate(
			gpu->owner, queue->config.context, address, access, &found);

		if (result != AMDCP_MAPPED)
			return result;
		*kept = (struct translation){
			key, gpu->turn, cp_place_after(found, -(int64_t)(address % AMDCP_PAGE))
		};
	}
	*place = cp_place_after(kept->place, address % AMDCP_PAGE);
	return AMDCP_MAPPED;
}

bool cp_is_mapped(struct amdcp_queue *queue, uint64_t address, enum amdcp_access access)
{
	struct amdcp_place place;

	return look_up(queue, address, access, &place) == AMDCP_MAPPED;
}

bool cp_translate(struct amdcp_queue *queue, uint64_t address, enum amdcp_access access,
		  enum amdcp_client client, struct amdcp_place *place)
{
	static const char *const clients[] = { "the command processor", "SDMA", "a wave",
					       "a wave's scalar unit", "a wave" };
	static const char *const verbs[] = { "read", "write", "execute" };
	enum amdcp_translation result = look_up(queue, address, access, place);

	if (result != AMDCP_MAPPED) {
		struct amdcp_fault fault = { .error = AMDCP_MEMORY_FAULT,
					     .address = address,
					     .translation = result,
					     .access = access,
					     .client = client };

		snprintf(fault.message, sizeof(fault.message), "%s cannot %s %#" PRIx64 ": %s",
			 clients[client], verbs[access], address,
			 result == AMDCP_FORBIDDEN ? "its mapping forbids that" :
						     "it is not mapped");
		cp_fault(queue, &fault);
	}
	return result == AMDCP_MAPPED;
}

struct amdcp_place cp_place_after(struct amdcp_place place, int64_t bytes)
{
	place.address += bytes;
	if (place.bytes)
		place.bytes += bytes;
	return place;
}

/* Not memcpy(), which a sanitizer would take for one of the program's own threads. */
static void copy_bytes(volatile uint8_t *to, const volatile uint8_t *from, size_t size)
{
	typedef uint64_t __attribute__((aligned(1), may_alias)) word;
	typedef uint32_t __attribute__((aligned(1), may_alias)) half;
	size_t done = 0;

	for (; done + sizeof(word) <= size; done += sizeof(word))
		*(volatile word *)(to + done) = *(const volatile word *)(from + done);
	for (; done + sizeof(half) <= size; done += sizeof(half))
		*(volatile half *)(to + done) = *(const volatile half *)(from + done);
	for (; done < size; done++)
		to[done] = from[done];
}

void cp_load(struct amdcp *gpu, struct amdcp_place from, void *data, size_t size)
{
	if (from.bytes)
		copy_bytes(data, from.bytes, size);
	else
		gpu->ops.read(gpu->owner, from, data, size);
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
}

void cp_store(struct amdcp *gpu, struct amdcp_place to, const void *data, size_t size)
{
	__atomic_thread_fence(__ATOMIC_RELEASE);
	if (to.bytes)
		copy_bytes(to.bytes, data, size);
	else
		gpu->ops.write(gpu->owner, to, data, size);
}

static enum amdcp_client client_of(const struct amdcp_queue *queue)
{
	return queue->config.format == AMDCP_SDMA ? AMDCP_CLIENT_SDMA : AMDCP_CLIENT_CP;
}

bool cp_access(struct amdcp_queue *queue, enum route route, uint64_t address, void *data,
	       size_t size)
{
	/* The command processor fetches with execute permission; see ROCr's ring allocation. */
	bool executes = route == ROUTE_FETCH && queue->config.format != AMDCP_SDMA;
	enum amdcp_access access = route >= ROUTE_WRITE ? AMDCP_WRITE :
				   executes		? AMDCP_EXECUTE :
							  AMDCP_READ;

	for (size_t done = 0, part; done < size; done += part) {
		struct amdcp_place place;

		part = CP_MIN(size - done, AMDCP_PAGE - (address + done) % AMDCP_PAGE);
		if (!cp_translate(queue, address + done, access, client_of(queue), &place))
			return false;
		cp_caches_route(queue, route, address + done, place, (uint8_t *)data + done, part);
	}
	return true;
}

bool cp_put(struct amdcp_queue *queue, uint64_t address, uint64_t value, size_t size)
{
	return cp_access(queue, ROUTE_WRITE, address, &value, size);
}

/* TC_OP of soc21_enum.h. Bit 5 makes one 64 bits wide, and bit 6 drops its result. */
enum {
	OP_SWAP = 0x07,
	OP_CMPSWAP = 0x08,
	OP_ADD = 0x0f,
	OP_SUB = 0x10,
	OP_WIDE = 0x20,
	OP_KIND = 0x1f,
};

static uint64_t combine(unsigned int kind, uint64_t old, uint64_t value, uint64_t compare)
{
	switch (kind) {
	case OP_SWAP:
		return value;
	case OP_CMPSWAP:
		return old == compare ? value : old;
	case OP_ADD:
		return old + value;
	default:
		return old - value;
	}
}

static bool exchange(uint8_t *bytes, size_t size, uint64_t old, uint64_t value)
{
	if (size == 8)
		return __sync_bool_compare_and_swap((uint64_t *)bytes, old, value);
	return __sync_bool_compare_and_swap((uint32_t *)bytes, old, value);
}

enum step cp_atomic(struct amdcp_queue *queue, unsigned int operation, uint64_t address,
		    uint64_t value, uint64_t compare)
{
	unsigned int kind = operation & OP_KIND;
	size_t size = operation & OP_WIDE ? 8 : 4;
	struct amdcp_place place;
	uint64_t old = 0, result;
	bool shared;

	if (kind != OP_SWAP && kind != OP_CMPSWAP && kind != OP_ADD && kind != OP_SUB)
		return cp_bad_packet(queue, "atomic operation %#x is not simulated", operation);
	if (address % size)
		return cp_bad_packet(queue, "an atomic at %#" PRIx64 " is misaligned", address);
	if (!cp_translate(queue, address, AMDCP_WRITE, client_of(queue), &place))
		return STEP_STOP;
	shared = place.bytes && place.uncached && !place.behind_hdp;
	do {
		cp_caches_route(queue, ROUTE_POLL, address, place, (uint8_t *)&old, size);
		result = combine(kind, old, value, size == 8 ? compare : (uint32_t)compare);
	} while (shared && !exchange(place.bytes, size, old, result));
	if (!shared)
		cp_caches_route(queue, ROUTE_WRITE, address, place, (uint8_t *)&result, size);
	queue->atomic_result = old;
	return STEP_DONE;
}

bool cp_compare(unsigned int function, uint64_t value, uint64_t reference)
{
	/* A bit each for less, equal and greater. */
	static const uint8_t accepted[8] = { 7, 1, 3, 2, 5, 6, 4 };

	return accepted[function] >> ((value >= reference) + (value > reference)) & 1;
}
