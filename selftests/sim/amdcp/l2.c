// SPDX-License-Identifier: MIT
/* The two that are found by physical address: L2, and the host data path. */
#include "amdcp/caches.h"

static bool is_first_complaint(const struct touch *touch)
{
	struct amdcp *gpu = touch->queue->gpu;
	uint64_t who = touch->reader ? touch->reader->serial : ~gpu->turn;
	bool first = gpu->caches->complained_of != who;

	gpu->caches->complained_of = who;
	return first;
}

void cp_report(const struct touch *touch, const char *what, const char *why)
{
	if (is_first_complaint(touch))
		cp_complain(touch->queue->gpu, "at %#" PRIx64 ", %s %s",
			    touch->address + touch->offset, what, why);
}

void amdcp_flush_hdp(struct amdcp *gpu)
{
	gpu->caches->hdp_epoch++;
}

/* The host's writes are not seen, so this catches those since the line was last read. */
static void check_hdp(const struct touch *touch, const uint8_t *memory)
{
	struct caches *caches = touch->queue->gpu->caches;
	uint64_t tag = physical_tag(touch->place);
	struct line *line = &caches->hdp[index_of(tag, LARGE_LINES)];

	if (holds(line, tag, caches->hdp_epoch) && differs(touch, line->data, memory) &&
	    is_first_complaint(touch))
		cp_shortcut(touch->queue->gpu,
			    "at %#" PRIx64 ", the host wrote to VRAM and did not flush HDP",
			    touch->address + touch->offset);
	if (!holds(line, tag, caches->hdp_epoch) || differs(touch, line->data, memory)) {
		*line = (struct line){ .tag = tag, .epoch = caches->hdp_epoch + 1 };
		memcpy(line->data, memory, LINE);
	}
}

void cp_store_past_l2(struct amdcp *gpu, struct amdcp_place place, const uint8_t *data, size_t size)
{
	unsigned int offset = place.address % LINE;
	uint64_t tag = physical_tag(cp_place_after(place, -(int64_t)offset));
	struct line *line = &gpu->caches->hdp[index_of(tag, LARGE_LINES)];

	if (place.aperture == AMDCP_VRAM && holds(line, tag, gpu->caches->hdp_epoch))
		memcpy(line->data + offset, data, size);
	cp_store(gpu, place, data, size);
}

static void write_back(struct amdcp *gpu, struct l2_line *line)
{
	while (line->dirty) {
		unsigned int start = __builtin_ctzll(line->dirty);
		uint64_t rest = ~(line->dirty >> start);
		unsigned int size = rest ? __builtin_ctzll(rest) : LINE;

		cp_store_past_l2(gpu, cp_place_after(line->place, start), line->line.data + start,
				 size);
		line->dirty &= start + size == LINE ? 0 : ~0ull << (start + size);
	}
	line->dies = 0;
	line->written = 0;
}

static struct l2_line *l2_slot(struct caches *caches, struct amdcp_place place)
{
	return &caches->l2[index_of(physical_tag(place), LARGE_LINES)];
}

uint64_t cp_l2_dirty_bytes(struct caches *caches, const struct touch *touch)
{
	struct l2_line *line = l2_slot(caches, touch->place);

	return caches->dirty_count && line->line.tag == physical_tag(touch->place) ? line->dirty :
										     0;
}

/* The newest data of the line: memory's, under L2's dirty bytes. */
void cp_l2_read_newest(const struct touch *touch, bool flushed, uint8_t newest[LINE])
{
	struct amdcp *gpu = touch->queue->gpu;
	const uint8_t *held = l2_slot(gpu->caches, touch->place)->line.data;

	cp_load(gpu, touch->place, newest, LINE);
	if (touch->place.behind_hdp && flushed)
		check_hdp(touch, newest);
	for (uint64_t dirty = cp_l2_dirty_bytes(gpu->caches, touch); dirty; dirty &= dirty - 1)
		newest[__builtin_ctzll(dirty)] = held[__builtin_ctzll(dirty)];
}

struct l2_line *cp_l2_use(const struct touch *touch, const uint8_t *newest, bool checked)
{
	struct amdcp *gpu = touch->queue->gpu;
	struct l2_line *line = l2_slot(gpu->caches, touch->place);
	uint64_t tag = physical_tag(touch->place);
	bool hit = holds(&line->line, tag, gpu->caches->l2_epoch);

	if (gpu->counters && touch->reader)
		cp_count_l2(gpu, touch->reader->die, touch->address, hit);
	if (line->line.tag != tag)
		write_back(gpu, line);
	if (hit && checked && differs(touch, line->line.data, newest))
		cp_report(touch, "L2", "holds old data: it was not invalidated");
	if (hit)
		memcpy(line->line.data + touch->offset, newest + touch->offset, touch->size);
	else
		memcpy(line->line.data, newest, LINE);
	line->line.tag = tag;
	line->line.epoch = gpu->caches->l2_epoch + 1;
	line->place = touch->place;
	line->address = touch->address;
	return line;
}

void cp_l2_write(const struct touch *touch, const uint8_t *data)
{
	struct caches *caches = touch->queue->gpu->caches;
	uint64_t writer = touch->reader ? touch->reader->serial : 0;
	uint8_t newest[LINE];
	struct l2_line *line;

	cp_l2_read_newest(touch, false, newest);
	memcpy(newest + touch->offset, data, touch->size);
	line = cp_l2_use(touch, newest, false);
	if (line->line.writer != writer)
		line->written = 0;
	line->line.writer = writer;
	line->queue = touch->queue;
	line->written |= byte_mask(touch);
	line->dirty |= byte_mask(touch);
	line->dies |= 1u << (touch->reader ? touch->reader->die : touch->queue->config.first_die);
	if (!line->listed)
		caches->dirty[caches->dirty_count++] = line - caches->l2;
	line->listed = true;
}

void cp_l2_write_through(const struct touch *touch, const uint8_t *data)
{
	struct amdcp *gpu = touch->queue->gpu;
	struct l2_line *line = l2_slot(gpu->caches, touch->place);

	if (!touch->place.uncached && line->line.tag == physical_tag(touch->place)) {
		memcpy(line->line.data + touch->offset, data, touch->size);
		line->dirty &= ~byte_mask(touch);
	}
	cp_store_past_l2(gpu, cp_place_after(touch->place, touch->offset), data, touch->size);
}

void cp_l2_write_back(struct amdcp *gpu, unsigned int dies, uint64_t start, uint64_t bytes)
{
	struct caches *caches = gpu->caches;
	size_t kept = 0;

	for (size_t i = 0; i < caches->dirty_count; i++) {
		struct l2_line *line = &caches->l2[caches->dirty[i]];

		if (line->address - start < bytes)
			line->dies &= ~dies;
		if (!line->dies)
			write_back(gpu, line);
		line->listed = line->dirty;
		if (line->listed)
			caches->dirty[kept++] = caches->dirty[i];
	}
	caches->dirty_count = kept;
}

void amdcp_forget(struct amdcp *gpu, enum amdcp_aperture aperture, uint64_t address, uint64_t bytes)
{
	struct caches *caches = gpu->caches;

	for (size_t i = 0; i < caches->dirty_count; i++) {
		struct l2_line *line = &caches->l2[caches->dirty[i]];

		if (line->place.aperture == aperture && line->place.address - address < bytes)
			*line = (struct l2_line){ .listed = true };
	}
}
