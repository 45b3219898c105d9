// SPDX-License-Identifier: MIT
/* The ring of a channel, and the headers in its segments. Formats are clc56f.h's and clc86f.h's. */
#include "nvhost/engines.h"

#define USERD_GP_GET 0x88
#define USERD_GP_PUT 0x8c

enum control_entry {
	ENTRY_NOP = 0,
	ENTRY_EXTENDED_BASE = 4
};

enum header {
	HEADER_INCREMENTING = 1,
	HEADER_REPEATING = 3,
	HEADER_IMMEDIATE = 4,
	HEADER_INCREMENTING_ONCE = 5,
	HEADER_END = 7,
};

static uint32_t pending(const struct nvhost_channel *channel, uint32_t put)
{
	return (put - channel->get) % channel->config.entries;
}

static bool read_entry(struct nvhost_channel *channel, uint32_t index, uint64_t *entry)
{
	return read_memory(channel, channel->config.ring + index * sizeof(*entry), entry,
			   sizeof(*entry), "the ring");
}

void read_put(struct nvhost_channel *channel)
{
	uint32_t put, entries = channel->config.entries;

	read_place(channel->host, place_at(channel->config.userd, USERD_GP_PUT), &put, sizeof(put));
	if (put >= entries) {
		reject(channel, NVHOST_PBDMA_ERROR, "GPPut is %u, in a ring of %u entries", put,
		       entries);
		return;
	}
	if (pending(channel, put) < pending(channel, channel->put)) {
		reject(channel, NVHOST_PBDMA_ERROR,
		       "the ring has overrun: GPPut went from %u to %u, and GPGet is %u",
		       channel->put, put, channel->get);
		return;
	}
	for (; channel->put != put; channel->put = (channel->put + 1) % entries)
		if (!read_entry(channel, channel->put, &channel->announced[channel->put]))
			return;
}

static void obey_control(struct nvhost_channel *channel, uint32_t opcode, uint32_t operand)
{
	if (opcode == ENTRY_EXTENDED_BASE && channel->host->chip->sm >= 90)
		channel->segment_base = (uint64_t)bits(operand, 24, 8) << 40;
	else if (opcode != ENTRY_NOP)
		reject(channel, NVHOST_PBDMA_ERROR,
		       "a ring entry has no length, and the illegal or unsimulated opcode %u",
		       opcode);
}

/* GPGet passes an entry before its segment is read. Blackwell's USERD has no GPGet. */
static void take_entry(struct nvhost_channel *channel)
{
	uint32_t index = channel->get, low, high;
	struct nvhost *host = channel->host;
	uint64_t entry;

	if (!read_entry(channel, index, &entry))
		return;
	if (entry != channel->announced[index]) {
		reject(channel, NVHOST_PBDMA_ERROR,
		       "ring entry %u changed between GPPut passing it and its fetch: an overrun, or a late write",
		       index);
		return;
	}
	host->counts.entries++;
	channel->get = (index + 1) % channel->config.entries;
	if (host->chip->sm < 100)
		write_place(host, place_at(channel->config.userd, USERD_GP_GET), &channel->get,
			    sizeof(channel->get));

	low = entry;
	high = entry >> 32;
	if (!bits(high, 30, 10)) {
		obey_control(channel, bits(high, 7, 0), low);
		return;
	}
	if (bits(low, 1, 0) || bits(high, 8, 8)) {
		reject(channel, NVHOST_PBDMA_ERROR,
		       "ring entry %#018" PRIx64 " is conditional, misaligned or above 2^40",
		       entry);
		return;
	}
	channel->next = channel->segment_base | (uint64_t)bits(high, 7, 0) << 32 | low;
	channel->end = channel->next + 4 * bits(high, 30, 10);
}

static bool next_word(struct nvhost_channel *channel, uint32_t *word)
{
	while (channel->word_index == channel->word_count && !channel->faulted) {
		size_t size = MIN(channel->end - channel->next, sizeof(channel->words));

		if (size) {
			read_memory(channel, channel->next, channel->words, size, "the pushbuffer");
			channel->next += size;
			channel->word_index = 0;
			channel->word_count = size / 4;
		} else if (channel->get != channel->put) {
			take_entry(channel);
		} else {
			return false;
		}
	}
	if (channel->faulted)
		return false;
	*word = channel->words[channel->word_index++];
	return true;
}

static void obey_header(struct nvhost_channel *channel, uint32_t word)
{
	enum header kind = bits(word, 31, 29);

	channel->method = 4 * bits(word, 11, 0);
	channel->subchannel = bits(word, 15, 13);
	channel->left = bits(word, 28, 16);
	switch (kind) {
	case HEADER_INCREMENTING:
		channel->increments = channel->left;
		break;
	case HEADER_INCREMENTING_ONCE:
	case HEADER_REPEATING:
		channel->increments = kind == HEADER_INCREMENTING_ONCE;
		break;
	case HEADER_IMMEDIATE:
		channel->data = channel->left;
		channel->has_data = true;
		channel->left = 1;
		break;
	case HEADER_END:
		channel->left = 0;
		channel->next = channel->end;
		channel->word_index = channel->word_count;
		break;
	default:
		if (word)
			reject(channel, NVHOST_PBDMA_ERROR,
			       "%#010x, at %#" PRIx64 " in the pushbuffer, is no method header",
			       word,
			       channel->next - 4 * (channel->word_count - channel->word_index + 1));
	}
}

bool has_methods(const struct nvhost_channel *channel)
{
	return channel->has_data || channel->word_index < channel->word_count ||
	       channel->next < channel->end || channel->get != channel->put;
}

bool run_methods(struct nvhost_channel *channel)
{
	struct nvhost *host = channel->host;
	bool moved = false;
	uint32_t word;

	for (; host->budget > 0 && !channel->faulted; moved = true) {
		if (channel->has_data) {
			if (run_method(channel, channel->method, channel->data) == WAIT)
				break;
			host->counts.methods++;
			channel->has_data = false;
			channel->left--;
			if (channel->increments) {
				channel->increments--;
				channel->method += 4;
			}
			continue;
		}
		if (!next_word(channel, &word))
			break;
		host->budget--;
		if (channel->left) {
			channel->data = word;
			channel->has_data = true;
		} else {
			obey_header(channel, word);
		}
	}
	return moved;
}
