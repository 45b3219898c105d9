// SPDX-License-Identifier: MIT
/*
 * The multiprocessors' caches. Each remembers what kernels have read since it was last
 * invalidated. A later launch that finds memory changed there could have got the old bytes.
 */
#include "nvhost/engines.h"

/* Data is kept access by access, so that a line costs no more reads than the kernel made. */
static uint64_t spacing(enum cache_kind kind)
{
	return kind == DATA_CACHE ? 4 : LINE_BYTES;
}

static struct line *line_of(struct nvhost *host, enum cache_kind kind, uint64_t address)
{
	uint64_t index = address / spacing(kind);

	return &host->caches[kind].lines[(index ^ index / CACHE_LINES) % CACHE_LINES];
}

void invalidate(struct nvhost *host, enum cache_kind kind)
{
	host->caches[kind].invalidated = ++host->tick;
}

void invalidate_range(struct nvhost *host, enum cache_kind kind, uint64_t address, uint64_t size)
{
	uint64_t end = round_up(address + size, LINE_BYTES);

	for (uint64_t at = address / LINE_BYTES * LINE_BYTES; at < end; at += spacing(kind)) {
		struct line *line = line_of(host, kind, at);

		if (line->address / LINE_BYTES == at / LINE_BYTES)
			line->filled = 0;
	}
}

void enter_context(struct nvhost_channel *channel)
{
	struct nvhost *host = channel->host;

	if (host->cached_group == channel->config.group)
		return;
	host->cached_group = channel->config.group;
	for (enum cache_kind kind = 0; kind < CACHES; kind++)
		invalidate(host, kind);
}

static struct line *live_line(struct nvhost *host, enum cache_kind kind, uint64_t address,
			      size_t size)
{
	struct line *line = line_of(host, kind, address);

	if (line->filled < host->caches[kind].invalidated || line->address != address ||
	    line->size != size)
		return NULL;
	return line;
}

void *cached(const struct grid *grid, enum cache_kind kind, uint64_t address, size_t size)
{
	struct line *line = live_line(grid->channel->host, kind, address, size);

	return line && line->filled >= grid->started ? line->bytes : NULL;
}

void *fill_line(const struct grid *grid, enum cache_kind kind, uint64_t address, const void *bytes,
		size_t size)
{
	static const char *const names[] = { "instruction", "constant", "data" };
	struct nvhost *host = grid->channel->host;
	struct line *line = live_line(host, kind, address, size);

	if (line && line->filled < grid->started && memcmp(line->bytes, bytes, size) != 0) {
		reject(grid->channel, NVHOST_GR_EXCEPTION,
		       "the %s cache is stale: %#" PRIx64
		       " has changed since an earlier launch read it, and nothing invalidated it",
		       names[kind], address);
		return NULL;
	}
	line = line_of(host, kind, address);
	line->address = address;
	line->filled = host->tick;
	line->size = size;
	return memcpy(line->bytes, bytes, size);
}
