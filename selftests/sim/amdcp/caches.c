// SPDX-License-Identifier: MIT
/*
 * The caches, and the host data path. L2 holds writes back, as hardware does. Every read is given
 * the newest data; each cache keeps what it would have answered, and a difference is a complaint.
 *
 * A kernel's own fences are not seen, so the small caches are checked only between dispatches.
 */
#include "amdcp/cp.h"

#define LINE	    64
#define SMALL_LINES 512
#define LARGE_LINES 8192

enum level {
	INSTRUCTIONS,
	SCALARS,
	VECTORS,
	L1, /* gfx11's, behind the other three */
	SMALL_CACHES,
};

static const char *const level_names[] = { "the instruction cache", "the scalar cache",
					   "the vector cache", "the L1 cache" };

struct line {
	uint64_t tag, epoch;	 /* it is valid while its cache's epoch is this plus 1 */
	uint64_t filler, writer; /* dispatches */
	uint8_t data[LINE];
};

struct l2_line {
	struct line line;
	struct amdcp_place place;
	uint64_t address;		 /* the virtual one that it was last used at */
	uint64_t dirty, written;	 /* a bit for each byte; the second are the last writer's */
	const struct amdcp_queue *queue; /* of that writer; only ever compared */
	unsigned int dies;		 /* whose L2 has the dirty bytes */
	bool listed;
};

struct caches {
	uint64_t epochs[SMALL_CACHES], l2_epoch, hdp_epoch;
	uint64_t complained_of; /* a dispatch: one complaint is enough for each */
	size_t dirty_count;
	uint16_t dirty[LARGE_LINES];
	struct line small[SMALL_CACHES][SMALL_LINES];
	struct l2_line l2[LARGE_LINES];
	struct line hdp[LARGE_LINES];
};

/* One access, within one line. */
struct touch {
	struct amdcp_queue *queue;
	const struct reader *reader; /* NULL for a packet's */
	uint64_t address;	     /* of the line, as is the place */
	struct amdcp_place place;
	unsigned int offset, size;
};

struct caches *cp_caches_create(void)
{
	return cp_allocate(sizeof(struct caches));
}

static bool holds(const struct line *line, uint64_t tag, uint64_t epoch)
{
	return line->tag == tag && line->epoch == epoch + 1;
}

static size_t index_of(uint64_t tag, size_t lines)
{
	return (tag / LINE ^ tag / LINE / lines * 61) % lines;
}

static uint64_t physical_tag(struct amdcp_place place)
{
	return place.address | place.aperture;
}

static uint64_t byte_mask(const struct touch *touch)
{
	return (touch->size == LINE ? ~0ull : (1ull << touch->size) - 1) << touch->offset;
}

static bool differs(const struct touch *touch, const uint8_t *a, const uint8_t *b)
{
	return memcmp(a + touch->offset, b + touch->offset, touch->size) != 0;
}

static bool is_first_complaint(const struct touch *touch)
{
	struct amdcp *gpu = touch->queue->gpu;
	uint64_t who = touch->reader ? touch->reader->serial : ~gpu->turn;
	bool first = gpu->caches->complained_of != who;

	gpu->caches->complained_of = who;
	return first;
}

static void report(const struct touch *touch, const char *what, const char *why)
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

static void store(struct amdcp *gpu, struct amdcp_place place, const uint8_t *data, size_t size)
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

		store(gpu, cp_place_after(line->place, start), line->line.data + start, size);
		line->dirty &= start + size == LINE ? 0 : ~0ull << (start + size);
	}
	line->dies = 0;
	line->written = 0;
}

static struct l2_line *l2_slot(struct caches *caches, struct amdcp_place place)
{
	return &caches->l2[index_of(physical_tag(place), LARGE_LINES)];
}

static uint64_t dirty_bytes(struct caches *caches, const struct touch *touch)
{
	struct l2_line *line = l2_slot(caches, touch->place);

	return caches->dirty_count && line->line.tag == physical_tag(touch->place) ? line->dirty :
										     0;
}

/* The newest data of the line: memory's, under L2's dirty bytes. */
static void read_newest(const struct touch *touch, bool flushed, uint8_t newest[LINE])
{
	struct amdcp *gpu = touch->queue->gpu;
	const uint8_t *held = l2_slot(gpu->caches, touch->place)->line.data;

	cp_load(gpu, touch->place, newest, LINE);
	if (touch->place.behind_hdp && flushed)
		check_hdp(touch, newest);
	for (uint64_t dirty = dirty_bytes(gpu->caches, touch); dirty; dirty &= dirty - 1)
		newest[__builtin_ctzll(dirty)] = held[__builtin_ctzll(dirty)];
}

static struct l2_line *l2_use(const struct touch *touch, const uint8_t *newest, bool checked)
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
		report(touch, "L2", "holds old data: it was not invalidated");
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

static void l2_write(const struct touch *touch, const uint8_t *data)
{
	struct caches *caches = touch->queue->gpu->caches;
	uint64_t writer = touch->reader ? touch->reader->serial : 0;
	uint8_t newest[LINE];
	struct l2_line *line;

	read_newest(touch, false, newest);
	memcpy(newest + touch->offset, data, touch->size);
	line = l2_use(touch, newest, false);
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

static void write_through(const struct touch *touch, const uint8_t *data)
{
	struct amdcp *gpu = touch->queue->gpu;
	struct l2_line *line = l2_slot(gpu->caches, touch->place);

	if (!touch->place.uncached && line->line.tag == physical_tag(touch->place)) {
		memcpy(line->line.data + touch->offset, data, touch->size);
		line->dirty &= ~byte_mask(touch);
	}
	store(gpu, cp_place_after(touch->place, touch->offset), data, touch->size);
}

static void write_back_l2(struct amdcp *gpu, unsigned int dies, uint64_t start, uint64_t bytes)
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

void cp_caches_act(struct amdcp_queue *queue, unsigned int actions, unsigned int dies,
		   uint64_t start, uint64_t bytes)
{
	struct caches *caches = queue->gpu->caches;
	bool everything = !start && bytes >> 47;

	if (actions & WRITE_BACK_L2)
		write_back_l2(queue->gpu, dies << queue->config.first_die, start,
			      everything ? UINT64_MAX : bytes);
	/* The dies that are left out keep their lines. */
	if (dies != queue->all_dies)
		return;
	for (enum level level = 0; level < SMALL_CACHES; level++) {
		if (!(actions >> level & 1))
			continue;
		caches->epochs[level] += everything;
		for (size_t i = 0; i < SMALL_LINES && !everything; i++)
			if (caches->small[level][i].tag / LINE * LINE - start < bytes)
				caches->small[level][i].epoch = 0;
	}
	if (!(actions & DROP_L2))
		return;
	caches->l2_epoch += everything;
	for (size_t i = 0; i < LARGE_LINES && !everything; i++)
		if (caches->l2[i].address - start < bytes)
			caches->l2[i].line.epoch = 0;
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

static void check_small(const struct touch *touch, enum level level, const uint8_t *newest)
{
	struct caches *caches = touch->queue->gpu->caches;
	uint64_t tag = touch->address | touch->queue->config.vmid, serial = touch->reader->serial;
	struct line *line = &caches->small[level][index_of(tag, SMALL_LINES)];
	bool hit = holds(line, tag, caches->epochs[level]);

	if (!newest) {
		line->writer = hit ? serial : line->writer;
		return;
	}
	if (hit && !differs(touch, line->data, newest))
		return;
	if (hit && line->filler != serial && line->writer != serial)
		report(touch, level_names[level], "holds old data: it was not invalidated");
	*line = (struct line){ .tag = tag, .epoch = caches->epochs[level] + 1, .filler = serial };
	memcpy(line->data, newest, LINE);
}

/* A read that found @newest, or with none a write. */
static void pass_small_caches(const struct touch *touch, enum level level, const uint8_t *newest)
{
	check_small(touch, level, newest);
	if (touch->queue->gpu->chip.level == AMDCP_GFX11)
		check_small(touch, L1, newest);
}

static void shader_read(const struct touch *touch, enum gcn_access access, uint8_t *data)
{
	static const enum level levels[] = { [GCN_FETCH] = INSTRUCTIONS,
					     [GCN_SCALAR_READ] = SCALARS,
					     [GCN_READ] = VECTORS };
	const struct reader *reader = touch->reader;
	bool plain = access != GCN_COHERENT_READ;
	uint8_t newest[LINE];

	read_newest(touch, plain, newest);
	if (!touch->place.uncached) {
		const struct l2_line *line = l2_use(touch, newest, plain);

		if (plain && line->written & byte_mask(touch) && line->queue == touch->queue &&
		    line->line.writer != reader->serial &&
		    line->line.writer > reader->ordered_after)
			report(touch, "a dispatch",
			       "reads what another of its queue writes, with no partial flush or barrier between them");
	}
	if (plain)
		pass_small_caches(touch, levels[access], newest);
	memcpy(data, newest + touch->offset, touch->size);
}

static void shader_touch(const struct touch *touch, enum gcn_access access, uint8_t *data)
{
	struct amdcp *gpu = touch->queue->gpu;

	/* Fences come with coherent accesses: an acquire after a read, a release before a write. */
	if (access == GCN_COHERENT_READ) {
		gpu->caches->epochs[VECTORS]++;
		gpu->caches->epochs[L1]++;
	}
	if (access == GCN_COHERENT_WRITE && touch->place.uncached)
		write_back_l2(gpu, UINT32_MAX, 0, UINT64_MAX);

	if (access != GCN_WRITE && access != GCN_COHERENT_WRITE) {
		shader_read(touch, access, data);
		return;
	}
	pass_small_caches(touch, VECTORS, NULL);
	if (touch->place.uncached || access == GCN_COHERENT_WRITE)
		write_through(touch, data);
	else
		l2_write(touch, data);
}

static struct touch touch_at(struct amdcp_queue *queue, uint64_t address, struct amdcp_place place,
			     size_t done, size_t size)
{
	unsigned int offset = (address + done) % LINE;

	return (struct touch){ queue,
			       NULL,
			       address + done - offset,
			       cp_place_after(place, (int64_t)done - offset),
			       offset,
			       CP_MIN(size - done, LINE - offset) };
}

bool cp_shader_access(struct amdcp_queue *queue, const struct reader *reader, uint64_t address,
		      void *data, size_t size, enum gcn_access access)
{
	static const struct {
		enum amdcp_access access;
		enum amdcp_client client;
	} kinds[] = {
		[GCN_FETCH] = { AMDCP_EXECUTE, AMDCP_CLIENT_INSTRUCTION },
		[GCN_SCALAR_READ] = { AMDCP_READ, AMDCP_CLIENT_SCALAR },
		[GCN_READ] = { AMDCP_READ, AMDCP_CLIENT_VECTOR },
		[GCN_WRITE] = { AMDCP_WRITE, AMDCP_CLIENT_VECTOR },
		[GCN_COHERENT_READ] = { AMDCP_READ, AMDCP_CLIENT_VECTOR },
		[GCN_COHERENT_WRITE] = { AMDCP_WRITE, AMDCP_CLIENT_VECTOR },
	};
	struct amdcp_place place;

	if (!cp_translate(queue, address, kinds[access].access, kinds[access].client, &place))
		return false;
	for (size_t done = 0; done < size;) {
		struct touch touch = touch_at(queue, address, place, done, size);

		touch.reader = reader;
		shader_touch(&touch, access, (uint8_t *)data + done);
		done += touch.size;
	}
	return true;
}

/* The command processor is a client of L2, and SDMA is not. */
static void packet_touch(const struct touch *touch, enum route route, uint8_t *data)
{
	struct amdcp *gpu = touch->queue->gpu;
	bool copy_engine = touch->queue->config.format == AMDCP_SDMA;
	uint8_t newest[LINE];

	if (copy_engine && dirty_bytes(gpu->caches, touch) & byte_mask(touch))
		report(touch, "SDMA",
		       "uses memory whose newest data is in L2: it was not written back");
	if (route < ROUTE_WRITE) {
		read_newest(touch, route != ROUTE_POLL, newest);
		memcpy(data, newest + touch->offset, touch->size);
	} else if (copy_engine) {
		store(gpu, cp_place_after(touch->place, touch->offset), data, touch->size);
	} else if (route == ROUTE_WRITE_L2 && !touch->place.uncached) {
		l2_write(touch, data);
	} else {
		write_through(touch, data);
	}
}

void cp_caches_route(struct amdcp_queue *queue, enum route route, uint64_t address,
		     struct amdcp_place place, uint8_t *data, size_t size)
{
	struct amdcp *gpu = queue->gpu;
	bool passes_l2 =
		place.uncached || (queue->config.format == AMDCP_SDMA && !gpu->caches->dirty_count);

	if (passes_l2 && !place.behind_hdp) {
		if (route < ROUTE_WRITE)
			cp_load(gpu, place, data, size);
		else
			cp_store(gpu, place, data, size);
		return;
	}
	for (size_t done = 0; done < size;) {
		struct touch touch = touch_at(queue, address, place, done, size);

		packet_touch(&touch, route, data + done);
		done += touch.size;
	}
}
