// SPDX-License-Identifier: MIT
/* The compute class's methods, from open-gpu-doc's clc6c0.h, clc7c0.h, clcbc0.h and clcec0.h. */
#include "nvhost/engines.h"

#define MAX_GRIDS 32

enum compute_method {
	NO_OPERATION = 0x100,
	WAIT_FOR_IDLE = 0x110,
	SET_REPORT_SEMAPHORE_PAYLOAD_LOWER = 0x158,
	SET_REPORT_SEMAPHORE_PAYLOAD_UPPER = 0x15c,
	SET_REPORT_SEMAPHORE_ADDRESS_LOWER = 0x160,
	SET_REPORT_SEMAPHORE_ADDRESS_UPPER = 0x164,
	REPORT_SEMAPHORE_EXECUTE = 0x168,
	INVALIDATE_SHADER_CACHES = 0x21c,
	INVALIDATE_TEXTURE_HEADER_CACHE_NO_WFI = 0x244,
	INVALIDATE_SKED_CACHES = 0x298,
	SET_SHADER_SHARED_MEMORY_WINDOW_A = 0x2a0,
	SET_SHADER_SHARED_MEMORY_WINDOW_B = 0x2a4,
	SEND_PCAS_A = 0x2b4,
	SEND_SIGNALING_PCAS_B = 0x2bc,
	SEND_SIGNALING_PCAS2_B = 0x2c0,
	SET_SHADER_LOCAL_MEMORY_NON_THROTTLED_A = 0x2e4,
	SET_SHADER_LOCAL_MEMORY_NON_THROTTLED_B = 0x2e8,
	SET_SHADER_LOCAL_MEMORY_NON_THROTTLED_C = 0x2ec,
	SET_SPA_VERSION = 0x310,
	SET_SHADER_LOCAL_MEMORY_A = 0x790,
	SET_SHADER_LOCAL_MEMORY_B = 0x794,
	SET_SHADER_LOCAL_MEMORY_WINDOW_A = 0x7b0,
	SET_SHADER_LOCAL_MEMORY_WINDOW_B = 0x7b4,
	SET_SHADER_CACHE_CONTROL = 0xd94,
	INVALIDATE_TEXTURE_DATA_CACHE_NO_WFI = 0x1288,
	INVALIDATE_SAMPLER_CACHE_NO_WFI = 0x1424,
	SET_SHADER_EXCEPTIONS = 0x1528,
	INVALIDATE_SHADER_CACHES_NO_WFI = 0x1698,
	PIPE_NOP = 0x1a2c,
	SET_REPORT_SEMAPHORE_A = 0x1b00,
	SET_REPORT_SEMAPHORE_B = 0x1b04,
	SET_REPORT_SEMAPHORE_C = 0x1b08,
	SET_REPORT_SEMAPHORE_D = 0x1b0c,
};

enum pcas_action {
	PCAS_NOP = 0,
	PCAS_INVALIDATE = 1,
	PCAS_SCHEDULE = 2,
	PCAS_INVALIDATE_COPY_SCHEDULE = 3,
	PCAS_PREFETCH = 8,
	PCAS_PREFETCH_SCHEDULE = 9,
	PCAS_INVALIDATE_PREFETCH_COPY_SCHEDULE = 10,
};

static enum outcome send_descriptor(struct nvhost_channel *channel, uint32_t action)
{
	switch (action) {
	case PCAS_NOP:
	case PCAS_INVALIDATE:
	case PCAS_PREFETCH:
		return DONE;
	case PCAS_SCHEDULE:
	case PCAS_INVALIDATE_COPY_SCHEDULE:
	case PCAS_PREFETCH_SCHEDULE:
	case PCAS_INVALIDATE_PREFETCH_COPY_SCHEDULE:
		if (channel->grid_count >= MAX_GRIDS)
			return WAIT;
		submit_grid(channel, channel->descriptor);
		return DONE;
	default:
		return reject(channel, NVHOST_GR_EXCEPTION, "PCAS action %#x is not simulated",
			      action);
	}
}

static void invalidate_caches(struct nvhost_channel *channel, uint32_t data)
{
	static const unsigned int flags[CACHES] = { 0, 12, 4 };

	for (enum cache_kind kind = 0; kind < CACHES; kind++)
		if (data >> flags[kind] & 1)
			invalidate(channel->host, kind);
}

/* A report comes after the launches before it. */
static enum outcome report(struct nvhost_channel *channel, uint32_t operation,
			   struct release request)
{
	if (operation)
		return reject(channel, NVHOST_GR_EXCEPTION,
			      "a report semaphore's operation %u is not simulated", operation);
	if (channel->grid_count)
		return WAIT;
	request.address = channel->report.address;
	request.payload = channel->report.payload;
	release(channel, &request);
	return DONE;
}

static enum outcome report_narrow(struct nvhost_channel *channel, uint32_t data)
{
	return report(channel, bits(data, 1, 0),
		      (struct release){ .timestamp = !bits(data, 28, 28),
					.interrupts = bits(data, 20, 20),
					.flush = bits(data, 2, 2) ? SCOPE_NONE : SCOPE_SYSTEM,
					.reduces = bits(data, 3, 3),
					.reduction = compute_reduction(bits(data, 11, 9)),
					.is_signed = bits(data, 18, 17) });
}

static enum outcome report_wide(struct nvhost_channel *channel, uint32_t data)
{
	return report(channel, bits(data, 1, 0),
		      (struct release){ .timestamp = !bits(data, 4, 3),
					.wide = bits(data, 12, 12),
					.interrupts = bits(data, 2, 2),
					.flush = bits(data, 5, 5) ? SCOPE_NONE : SCOPE_SYSTEM,
					.reduces = bits(data, 6, 6),
					.reduction = compute_reduction(bits(data, 9, 7)),
					.is_signed = bits(data, 11, 10) });
}

/* False if @method sets no register. */
static bool set_register(struct nvhost_channel *channel, uint32_t method, uint32_t data)
{
	struct compute_state *state = channel->compute;
	unsigned int address = long_width(channel), semaphore = short_width(channel);
	/* A width of 0 is the lower half. */
	const struct {
		uint32_t method, width;
		uint64_t *value;
	} registers[] = {
		{ SET_SHADER_SHARED_MEMORY_WINDOW_A, address, &state->shared_window },
		{ SET_SHADER_SHARED_MEMORY_WINDOW_B, 0, &state->shared_window },
		{ SET_SHADER_LOCAL_MEMORY_WINDOW_A, address, &state->local_window },
		{ SET_SHADER_LOCAL_MEMORY_WINDOW_B, 0, &state->local_window },
		{ SET_SHADER_LOCAL_MEMORY_A, address, &state->local_memory },
		{ SET_SHADER_LOCAL_MEMORY_B, 0, &state->local_memory },
		{ SET_SHADER_LOCAL_MEMORY_NON_THROTTLED_A, 40, &state->local_bytes_per_tpc },
		{ SET_SHADER_LOCAL_MEMORY_NON_THROTTLED_B, 0, &state->local_bytes_per_tpc },
		{ SET_REPORT_SEMAPHORE_A, semaphore, &channel->report.address },
		{ SET_REPORT_SEMAPHORE_B, 0, &channel->report.address },
		{ SET_REPORT_SEMAPHORE_C, 0, &channel->report.payload },
		{ SET_REPORT_SEMAPHORE_ADDRESS_UPPER, semaphore, &channel->report.address },
		{ SET_REPORT_SEMAPHORE_ADDRESS_LOWER, 0, &channel->report.address },
		{ SET_REPORT_SEMAPHORE_PAYLOAD_UPPER, 64, &channel->report.payload },
		{ SET_REPORT_SEMAPHORE_PAYLOAD_LOWER, 0, &channel->report.payload },
	};

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		if (registers[i].method != method)
			continue;
		if (registers[i].width)
			set_high(channel, registers[i].value, data, registers[i].width);
		else
			set_low(registers[i].value, data);
		return true;
	}
	return false;
}

enum outcome compute_method(struct nvhost_channel *channel, uint32_t method, uint32_t data)
{
	if (channel->host->chip->sm == 80 && method >= SET_REPORT_SEMAPHORE_PAYLOAD_LOWER &&
	    method <= REPORT_SEMAPHORE_EXECUTE)
		return reject(channel, NVHOST_GR_EXCEPTION, "class 0xc6c0 has no method %#x",
			      method);
	if (is_upload_method(method) || channel->upload.open)
		return upload_method(channel, method, data);
	switch (method) {
	case NO_OPERATION:
	case PIPE_NOP:
	case INVALIDATE_SKED_CACHES:
	case INVALIDATE_SAMPLER_CACHE_NO_WFI:
	case INVALIDATE_TEXTURE_DATA_CACHE_NO_WFI:
	case INVALIDATE_TEXTURE_HEADER_CACHE_NO_WFI:
	case SET_SHADER_CACHE_CONTROL:
	case SET_SHADER_EXCEPTIONS:
	case SET_SPA_VERSION:
		break;
	case WAIT_FOR_IDLE:
		return wait_for_idle(channel);
	case INVALIDATE_SHADER_CACHES:
		if (wait_for_idle(channel) == WAIT)
			return WAIT;
		invalidate_caches(channel, data);
		break;
	case INVALIDATE_SHADER_CACHES_NO_WFI:
		invalidate_caches(channel, data);
		break;
	case SET_SHADER_LOCAL_MEMORY_NON_THROTTLED_C:
		channel->compute->local_sms = bits(data, 8, 0);
		break;
	case SEND_PCAS_A:
		channel->descriptor = (uint64_t)data << 8;
		break;
	case SEND_SIGNALING_PCAS_B:
		return send_descriptor(channel, bits(data, 1, 0));
	case SEND_SIGNALING_PCAS2_B:
		return send_descriptor(channel, data);
	case SET_REPORT_SEMAPHORE_D:
		return report_narrow(channel, data);
	case REPORT_SEMAPHORE_EXECUTE:
		return report_wide(channel, data);
	default:
		if (!set_register(channel, method, data))
			reject(channel, NVHOST_GR_EXCEPTION,
			       "compute method %#x is illegal or not simulated", method);
	}
	return DONE;
}
