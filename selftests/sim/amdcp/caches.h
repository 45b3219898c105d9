/* SPDX-License-Identifier: MIT */
#ifndef SIM_AMDCP_CACHES_H
#define SIM_AMDCP_CACHES_H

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

static inline bool holds(const struct line *line, uint64_t tag, uint64_t epoch)
{
	return line->tag == tag && line->epoch == epoch + 1;
}

static inline size_t index_of(uint64_t tag, size_t lines)
{
	return (tag / LINE ^ tag / LINE / lines * 61) % lines;
}

static inline uint64_t physical_tag(struct amdcp_place place)
{
	return place.address | place.aperture;
}

static inline uint64_t byte_mask(const struct touch *touch)
{
	return (touch->size == LINE ? ~0ull : (1ull << touch->size) - 1) << touch->offset;
}

static inline bool differs(const struct touch *touch, const uint8_t *a, const uint8_t *b)
{
	return memcmp(a + touch->offset, b + touch->offset, touch->size) != 0;
}

/* l2.c */
void cp_report(const struct touch *touch, const char *what, const char *why);
void cp_store_past_l2(struct amdcp *gpu, struct amdcp_place place, const uint8_t *data,
		      size_t size);
uint64_t cp_l2_dirty_bytes(struct caches *caches, const struct touch *touch);
void cp_l2_read_newest(const struct touch *touch, bool flushed, uint8_t newest[LINE]);
struct l2_line *cp_l2_use(const struct touch *touch, const uint8_t *newest, bool checked);
void cp_l2_write(const struct touch *touch, const uint8_t *data);
void cp_l2_write_through(const struct touch *touch, const uint8_t *data);
void cp_l2_write_back(struct amdcp *gpu, unsigned int dies, uint64_t start, uint64_t bytes);

#endif
