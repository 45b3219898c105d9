// SPDX-License-Identifier: MIT
/*
 * The caches, and the host data path. L2 holds writes back, as hardware does. Every read is given
 * the newest data; each cache keeps what it would have answered, and a difference is a complaint.
 *
 * A kernel's own fences are not seen, so the small caches are checked only between dispatches.
 */
#include "amdcp/caches.h"

static const char *const level_names[] = { "the instruction cache", "the scalar cache",
					   "the vector cache", "the L1 cache" };

struct caches *cp_caches_create(void)
{
	return cp_allocate(sizeof(struct caches));
}

void cp_caches_act(struct amdcp_queue *queue, unsigned int actions, unsigned int dies,
		   uint64_t start, uint64_t bytes)
{
	struct caches *caches = queue->gpu->caches;
	bool everything = !start && bytes >> 47;

	if (actions & WRITE_BACK_L2)
		cp_l2_write_back(queue->gpu, dies << queue->config.first_die, start,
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
		cp_report(touch, level_names[level], "holds old data: it was not invalidated");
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

	cp_l2_read_newest(touch, plain, newest);
	if (!touch->place.uncached) {
		const struct l2_line *line = cp_l2_use(touch, newest, plain);

		if (plain && line->written & byte_mask(touch) && line->queue == touch->queue &&
		    line->line.writer != reader->serial &&
		    line->line.writer > reader->ordered_after)
			cp_report(
				touch, "a dispatch",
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
		cp_l2_write_back(gpu, UINT32_MAX, 0, UINT64_MAX);

	if (access != GCN_WRITE && access != GCN_COHERENT_WRITE) {
		shader_read(touch, access, data);
		return;
	}
	pass_small_caches(touch, VECTORS, NULL);
	if (touch->place.uncached || access == GCN_COHERENT_WRITE)
		cp_l2_write_through(touch, data);
	else
		cp_l2_write(touch, data);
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

	if (copy_engine && cp_l2_dirty_bytes(gpu->caches, touch) & byte_mask(touch))
		cp_report(touch, "SDMA",
			  "uses memory whose newest data is in L2: it was not written back");
	if (route < ROUTE_WRITE) {
		cp_l2_read_newest(touch, route != ROUTE_POLL, newest);
		memcpy(data, newest + touch->offset, touch->size);
	} else if (copy_engine) {
		cp_store_past_l2(gpu, cp_place_after(touch->place, touch->offset), data,
				 touch->size);
	} else if (route == ROUTE_WRITE_L2 && !touch->place.uncached) {
		cp_l2_write(touch, data);
	} else {
		cp_l2_write_through(touch, data);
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
