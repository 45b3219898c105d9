// SPDX-License-Identifier: MIT
/* The copy engine, from open-gpu-doc's clc6b5.h, clc7b5.h, clc8b5.h and clcab5.h. */
#include "nvhost/engines.h"

enum copy_method {
	NOP = 0x100,
	SET_SEMAPHORE_A = 0x240,
	SET_SEMAPHORE_B = 0x244,
	SET_SEMAPHORE_PAYLOAD = 0x248,
	SET_SEMAPHORE_PAYLOAD_UPPER = 0x24c,
	LAUNCH_DMA = 0x300,
	OFFSET_IN_UPPER = 0x400,
	OFFSET_IN_LOWER = 0x404,
	OFFSET_OUT_UPPER = 0x408,
	OFFSET_OUT_LOWER = 0x40c,
	PITCH_IN = 0x410,
	PITCH_OUT = 0x414,
	LINE_LENGTH_IN = 0x418,
	LINE_COUNT = 0x41c,
	SET_REMAP_CONST_A = 0x700,
	SET_REMAP_CONST_B = 0x704,
	SET_REMAP_COMPONENTS = 0x708,
};

/* LAUNCH_DMA */
#define TRANSFER(launch)  bits(launch, 1, 0)
#define PIPELINED	  1
#define FLUSH		  (1u << 2)
#define SEMAPHORE(launch) bits(launch, 4, 3)
#define WITH_TIMESTAMP	  2
#define INTERRUPT(launch) bits(launch, 6, 5)
#define NON_BLOCKING	  2
#define SOURCE_PITCH	  (1u << 7)
#define TARGET_PITCH	  (1u << 8)
#define MULTI_LINE	  (1u << 9)
#define REMAP		  (1u << 10)
#define PHYSICAL	  (3u << 12)
#define UNSIGNED	  (1u << 18)
#define REDUCE		  (1u << 19)
#define FLUSH_GPU_ONLY	  (1u << 25)
#define WIDE_PAYLOAD	  (1u << 27)
#define RESERVED	  0xf1f00000u

/* SET_REMAP_COMPONENTS */
enum component {
	CONSTANT_A = 4,
	CONSTANT_B = 5
};

static unsigned int component_bytes(const struct copy_registers *copy)
{
	return bits(copy->components, 17, 16) + 1;
}

static unsigned int component_count(const struct copy_registers *copy)
{
	return bits(copy->components, 25, 24) + 1;
}

static uint64_t line_bytes(const struct copy_registers *copy)
{
	if (!TRANSFER(copy->launch))
		return 0;
	return (uint64_t)copy->line_length *
	       (copy->launch & REMAP ? component_bytes(copy) * component_count(copy) : 1);
}

static uint32_t lines(const struct copy_registers *copy)
{
	return copy->launch & MULTI_LINE ? copy->line_count : 1;
}

static bool is_fill(const struct copy_registers *copy)
{
	for (unsigned int i = 0; i < component_count(copy); i++) {
		uint32_t source = bits(copy->components, 4 * i + 2, 4 * i);

		if (source != CONSTANT_A && source != CONSTANT_B)
			return false;
	}
	return true;
}

static bool overlaps(uint64_t start, uint64_t size, uint64_t other_start, uint64_t other_end)
{
	return size && start < other_end && other_start < start + size;
}

static const char *transfer_flaw(const struct nvhost_channel *channel,
				 const struct copy_registers *copy)
{
	uint64_t size = lines(copy) == 1 ? line_bytes(copy) : 0;
	uint64_t read = copy->launch & REMAP ? 0 : size;

	if (copy->launch & PHYSICAL)
		return "has a physical address, which takes a privileged channel";
	if (!(copy->launch & TARGET_PITCH) || !(copy->launch & (SOURCE_PITCH | REMAP)))
		return "has a block-linear layout, which is not simulated";
	if (copy->launch & REMAP && !is_fill(copy))
		return "remaps its source, and only fills are simulated";
	if (copy->launch & REMAP && component_bytes(copy) != 3 && copy->to % component_bytes(copy))
		return "fills at an address that is not aligned to its components";
	if (overlaps(copy->from, read, copy->to, copy->to + size))
		return "copies between ranges that overlap";
	if (TRANSFER(copy->launch) == PIPELINED &&
	    (overlaps(copy->from, read, channel->written_start, channel->written_end) ||
	     overlaps(copy->to, size, channel->written_start, channel->written_end)))
		return "is pipelined, and touches what the copy before it writes";
	return NULL;
}

static const char *flaw(const struct nvhost_channel *channel, const struct copy_registers *copy)
{
	uint32_t launch = copy->launch;

	if (launch & RESERVED || (launch & WIDE_PAYLOAD && channel->host->chip->sm == 80))
		return "has a bit that this class reserves";
	if (TRANSFER(launch) == 3 || SEMAPHORE(launch) == 3 ||
	    (INTERRUPT(launch) && INTERRUPT(launch) != NON_BLOCKING) ||
	    (launch & REDUCE && bits(launch, 17, 14) > REDUCE_DEC))
		return "asks for what is not simulated";
	return TRANSFER(launch) ? transfer_flaw(channel, copy) : NULL;
}

static enum outcome launch_copy(struct nvhost_channel *channel, uint32_t data)
{
	struct copy_registers *copy = &channel->copying;
	const char *why;

	if (channel->copy_busy)
		return WAIT;
	*copy = channel->copy;
	copy->launch = data;
	why = flaw(channel, copy);
	if (why)
		return reject(channel, NVHOST_CE_ERROR, "LAUNCH_DMA %#x %s", data, why);
	if (TRANSFER(data)) {
		channel->host->counts.copies++;
		channel->written_start = copy->to;
		channel->written_end = copy->to + (lines(copy) == 1 ? line_bytes(copy) : 0);
	}
	channel->copy_busy = true;
	channel->copied = 0;
	channel->idled = false;
	return DONE;
}

enum outcome copy_method(struct nvhost_channel *channel, uint32_t method, uint32_t data)
{
	struct copy_registers *copy = &channel->copy;

	switch (method) {
	case NOP:
		break;
	case LAUNCH_DMA:
		return launch_copy(channel, data);
	case SET_SEMAPHORE_A:
		set_high(channel, &copy->semaphore, data, long_width(channel));
		break;
	case SET_SEMAPHORE_B:
		set_low(&copy->semaphore, data);
		break;
	case SET_SEMAPHORE_PAYLOAD:
		set_low(&copy->payload, data);
		break;
	case SET_SEMAPHORE_PAYLOAD_UPPER:
		if (channel->host->chip->sm == 80)
			reject(channel, NVHOST_CE_ERROR, "class 0xc6b5 has no method %#x", method);
		set_high(channel, &copy->payload, data, 64);
		break;
	case OFFSET_IN_UPPER:
	case OFFSET_OUT_UPPER:
		set_high(channel, method == OFFSET_IN_UPPER ? &copy->from : &copy->to, data,
			 long_width(channel));
		break;
	case OFFSET_IN_LOWER:
	case OFFSET_OUT_LOWER:
		set_low(method == OFFSET_IN_LOWER ? &copy->from : &copy->to, data);
		break;
	case PITCH_IN:
		copy->pitch_in = data;
		break;
	case PITCH_OUT:
		copy->pitch_out = data;
		break;
	case LINE_LENGTH_IN:
		copy->line_length = data;
		break;
	case LINE_COUNT:
		copy->line_count = data;
		break;
	case SET_REMAP_CONST_A:
	case SET_REMAP_CONST_B:
		copy->constants[method == SET_REMAP_CONST_B] = data;
		break;
	case SET_REMAP_COMPONENTS:
		copy->components = data;
		break;
	default:
		reject(channel, NVHOST_CE_ERROR, "copy method %#x is illegal or not simulated",
		       method);
	}
	return DONE;
}

/* @offset is from the start of the line. */
static void make_pattern(const struct copy_registers *copy, uint64_t offset, uint8_t *to,
			 size_t size)
{
	unsigned int bytes = component_bytes(copy);
	size_t done = MIN(size, (size_t)bytes * component_count(copy));

	for (size_t i = 0; i < done; i++) {
		unsigned int component = (offset + i) / bytes % component_count(copy);

		to[i] = copy->constants[copy->components >> 4 * component & 1] >>
			8 * ((offset + i) % bytes);
	}
	for (; done < size; done *= 2)
		memcpy(to + done, to, MIN(done, size - done));
}

static void copy_page(struct nvhost_channel *channel, uint64_t length)
{
	const struct copy_registers *copy = &channel->copying;
	uint64_t line = channel->copied / length, offset = channel->copied % length;
	uint64_t to = copy->to + line * copy->pitch_out + offset;
	size_t size = MIN(length - offset, NVHOST_PAGE - to % NVHOST_PAGE);
	uint8_t bytes[NVHOST_PAGE];

	if (copy->launch & REMAP)
		make_pattern(copy, offset, bytes, size);
	else if (!read_memory(channel, copy->from + line * copy->pitch_in + offset, bytes, size,
			      NULL))
		return;
	write_memory(channel, to, bytes, size, NULL);
	note_writes(channel);
	channel->copied += size;
}

static void finish_copy(struct nvhost_channel *channel)
{
	const struct copy_registers *copy = &channel->copying;
	uint32_t launch = copy->launch;

	channel->copy_busy = false;
	if (launch & FLUSH) {
		flush_writes(channel, launch & FLUSH_GPU_ONLY ? SCOPE_GPU : SCOPE_SYSTEM);
		channel->written_end = 0;
	}
	if (SEMAPHORE(launch))
		release(channel,
			&(struct release){ .address = copy->semaphore,
					   .payload = copy->payload,
					   .wide = launch & WIDE_PAYLOAD,
					   .timestamp = SEMAPHORE(launch) == WITH_TIMESTAMP,
					   .reduces = launch & REDUCE,
					   .reduction = bits(launch, 16, 14),
					   .is_signed = !(launch & UNSIGNED) });
	if (INTERRUPT(launch))
		interrupt(channel);
}

bool run_copy(struct nvhost_channel *channel)
{
	uint64_t length = line_bytes(&channel->copying);
	uint64_t total = channel->host->retire_only ? 0 : length * lines(&channel->copying);

	if (!channel->copy_busy || channel->faulted)
		return false;
	while (channel->copied < total && !channel->faulted) {
		copy_page(channel, length);
		channel->host->budget -= 4;
		if (channel->host->budget <= 0)
			return true;
	}
	if (!channel->faulted)
		finish_copy(channel);
	return true;
}
