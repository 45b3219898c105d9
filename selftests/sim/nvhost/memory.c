// SPDX-License-Identifier: MIT
/* A channel's view of memory. */
#include <stdio.h>

#include "nvhost/engines.h"

struct nvhost_place place_at(struct nvhost_place place, uint64_t offset)
{
	place.address += offset;
	if (place.bytes)
		place.bytes += offset;
	return place;
}

static enum nvhost_translation translate(struct nvhost_channel *channel, uint64_t address,
					 bool write, struct nvhost_place *place)
{
	struct nvhost *host = channel->host;
	uint64_t page = address / NVHOST_PAGE;
	struct recent_page *recent = &host->recent[(page ^ page >> 9) % ARRAY_SIZE(host->recent)];

	if (!recent->valid || recent->address != page || (write && !recent->writable)) {
		enum nvhost_translation result;

		*recent = (struct recent_page){ .address = page, .writable = write };
		result = host->ops.translate(host->owner, channel->config.context,
					     page * NVHOST_PAGE, write, &recent->place);
		if (result != NVHOST_MAPPED)
			return result;
		recent->valid = true;
	}
	*place = place_at(recent->place, address % NVHOST_PAGE);
	return NVHOST_MAPPED;
}

bool is_mapped(struct nvhost_channel *channel, uint64_t address)
{
	struct nvhost_place place;

	return translate(channel, address, false, &place) == NVHOST_MAPPED;
}

bool locate(struct nvhost_channel *channel, uint64_t address, bool write, const char *what,
	    struct nvhost_place *place)
{
	enum nvhost_translation result;
	struct nvhost_fault fault;

	if (channel->faulted)
		return false;
	result = translate(channel, address, write, place);
	if (result == NVHOST_MAPPED)
		return true;
	fault = (struct nvhost_fault){ .error = NVHOST_MMU_FAULT,
				       .address = address / NVHOST_PAGE * NVHOST_PAGE,
				       .type = result,
				       .write = write };
	snprintf(fault.message, sizeof(fault.message),
		 "channel %u: cannot %s %s at %#" PRIx64 ": it is %s", channel->config.id,
		 write ? "write" : "read", what ?: "data", address,
		 result == NVHOST_READ_ONLY  ? "read-only" :
		 result == NVHOST_PRIVILEGED ? "privileged" :
					       "not mapped");
	if (what)
		channel->host->ops.complain(channel->host->owner, fault.message);
	raise_fault(channel, &fault);
	return false;
}

/* The CPU polls and writes the same words, so those must not tear. */
void read_place(struct nvhost *host, struct nvhost_place from, void *data, size_t size)
{
	bool aligned = !((uintptr_t)from.bytes % size);
	uint64_t word;

	if (!from.bytes) {
		host->ops.read(host->owner, from, data, size);
	} else if (aligned && (size == 4 || size == 8)) {
		word = size == 4 ? __atomic_load_n((uint32_t *)from.bytes, __ATOMIC_ACQUIRE) :
				   __atomic_load_n((uint64_t *)from.bytes, __ATOMIC_ACQUIRE);
		memcpy(data, &word, size);
	} else {
		memcpy(data, from.bytes, size);
	}
}

void write_place(struct nvhost *host, struct nvhost_place to, const void *data, size_t size)
{
	bool aligned = !((uintptr_t)to.bytes % size);
	uint64_t word = 0;

	if (!to.bytes) {
		host->ops.write(host->owner, to, data, size);
	} else if (aligned && size == 4) {
		memcpy(&word, data, size);
		__atomic_store_n((uint32_t *)to.bytes, word, __ATOMIC_RELEASE);
	} else if (aligned && size == 8) {
		memcpy(&word, data, size);
		__atomic_store_n((uint64_t *)to.bytes, word, __ATOMIC_RELEASE);
	} else {
		memcpy(to.bytes, data, size);
	}
}

bool read_memory(struct nvhost_channel *channel, uint64_t address, void *data, size_t size,
		 const char *what)
{
	for (size_t done = 0, part; done < size; done += part) {
		struct nvhost_place place;

		part = MIN(size - done, NVHOST_PAGE - (address + done) % NVHOST_PAGE);
		if (!locate(channel, address + done, false, what, &place))
			return false;
		read_place(channel->host, place, (uint8_t *)data + done, part);
	}
	return true;
}

bool write_memory(struct nvhost_channel *channel, uint64_t address, const void *data, size_t size,
		  const char *what)
{
	for (size_t done = 0, part; done < size; done += part) {
		struct nvhost_place place;

		part = MIN(size - done, NVHOST_PAGE - (address + done) % NVHOST_PAGE);
		if (!locate(channel, address + done, true, what, &place))
			return false;
		write_place(channel->host, place, (const uint8_t *)data + done, part);
	}
	return true;
}

void set_high(struct nvhost_channel *channel, uint64_t *pair, uint32_t value, unsigned int width)
{
	if ((uint64_t)value >> (width - 32))
		reject(channel, NVHOST_PBDMA_ERROR,
		       "method %#x takes an address of %u bits, and was given %#x as its upper half",
		       channel->method, width, value);
	*pair = (uint64_t)value << 32 | (uint32_t)*pair;
}

unsigned int long_width(const struct nvhost_channel *channel)
{
	return channel->host->chip->sm < 90 ? 49 : 57;
}

unsigned int short_width(const struct nvhost_channel *channel)
{
	return channel->host->chip->sm < 90 ? 40 : 57;
}
