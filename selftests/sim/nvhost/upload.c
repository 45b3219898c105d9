// SPDX-License-Identifier: MIT
/* The compute class's inline-to-memory methods, which write data out of the pushbuffer. */
#include "nvhost/engines.h"

enum upload_method {
	LINE_LENGTH_IN = 0x180,
	LINE_COUNT = 0x184,
	OFFSET_OUT_UPPER = 0x188,
	OFFSET_OUT = 0x18c,
	PITCH_OUT = 0x190,
	LAUNCH_DMA = 0x1b0,
	LOAD_INLINE_DATA = 0x1b4,
};

#define PITCH_LAYOUT 0x01u
#define FLUSH	     0x10u
#define NO_SYSMEMBAR 0x40u
#define ONE_WORD     0x1000u

bool is_upload_method(uint32_t method)
{
	return (method >= LINE_LENGTH_IN && method <= PITCH_OUT) || method == LAUNCH_DMA ||
	       method == LOAD_INLINE_DATA;
}

static void begin(struct nvhost_channel *channel, uint32_t flags)
{
	if (!(flags & PITCH_LAYOUT) || flags & ~(PITCH_LAYOUT | FLUSH | NO_SYSMEMBAR | ONE_WORD) ||
	    channel->upload.line_count != 1 || !channel->upload.line_length)
		reject(channel, NVHOST_GR_EXCEPTION,
		       "inline data is simulated as one line of pitch layout with no semaphore, and not as %u lines with flags %#x",
		       channel->upload.line_count, flags);
	channel->upload.launch = flags;
	channel->upload.done = 0;
	channel->upload.open = true;
}

static void load(struct nvhost_channel *channel, uint32_t data)
{
	size_t size = MIN(sizeof(data), channel->upload.line_length - channel->upload.done);

	write_memory(channel, channel->upload.to + channel->upload.done, &data, size, NULL);
	channel->upload.done += size;
	if (channel->upload.done < channel->upload.line_length)
		return;
	channel->upload.open = false;
	if (!(channel->upload.launch & FLUSH))
		note_writes(channel);
	else if (channel->upload.launch & NO_SYSMEMBAR)
		channel->visible = MIN(channel->visible, SCOPE_GPU);
}

enum outcome upload_method(struct nvhost_channel *channel, uint32_t method, uint32_t data)
{
	if (channel->upload.open != (method == LOAD_INLINE_DATA))
		return reject(channel, NVHOST_GR_EXCEPTION,
			      "method %#x came after %" PRIu64 " of %u bytes of inline data",
			      method, channel->upload.done, channel->upload.line_length);
	switch (method) {
	case LINE_LENGTH_IN:
		channel->upload.line_length = data;
		break;
	case LINE_COUNT:
		channel->upload.line_count = data;
		break;
	case OFFSET_OUT_UPPER:
		set_high(channel, &channel->upload.to, data, long_width(channel));
		break;
	case OFFSET_OUT:
		set_low(&channel->upload.to, data);
		break;
	case LAUNCH_DMA:
		begin(channel, data);
		break;
	case LOAD_INLINE_DATA:
		load(channel, data);
		break;
	default:
		break;
	}
	return DONE;
}
