// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "amd/engine/timeline.h"

/* As with Linux's jiffies, a wrap comes soon, so that it is as well tried as anything else. */
#define FIRST_TICK ((UINT64_C(1) << 32) - 100)

static int create(struct amd_device *device, struct amd_timeline **created)
{
	struct amd_timeline *timeline = calloc(1, sizeof(*timeline));
	int err;

	if (!timeline)
		return error_no_memory();
	err = amd_piece_alloc(device, AMD_MEMORY_HOST, AMD_ERAS * sizeof(struct aql_signal), 0,
			      &timeline->memory);
	if (err) {
		free(timeline);
		return err;
	}
	for (size_t era = 0; era < AMD_ERAS; era++)
		((struct aql_signal *)timeline->memory.host)[era] =
			(struct aql_signal){ .kind = AQL_SIGNAL_USER };
	timeline->last = FIRST_TICK;
	shared_write32(amd_tick_word(timeline, FIRST_TICK), amd_tick_value(FIRST_TICK));
	*created = timeline;
	return 0;
}

int amd_timeline_take(struct amd_device *device, struct amd_timeline **timeline)
{
	struct amd_timeline *spare;

	pthread_mutex_lock(&device->pools_lock);
	spare = device->spare_timelines;
	if (spare)
		device->spare_timelines = spare->next_spare;
	pthread_mutex_unlock(&device->pools_lock);
	if (!spare)
		return create(device, timeline);
	*timeline = spare;
	return 0;
}

void amd_timeline_give_back(struct amd_device *device, struct amd_timeline *timeline)
{
	pthread_mutex_lock(&device->pools_lock);
	timeline->next_spare = device->spare_timelines;
	device->spare_timelines = timeline;
	pthread_mutex_unlock(&device->pools_lock);
}

void amd_timelines_destroy(struct amd_device *device)
{
	while (device->spare_timelines) {
		struct amd_timeline *timeline = device->spare_timelines;

		device->spare_timelines = timeline->next_spare;
		amd_piece_free(&timeline->memory);
		free(timeline);
	}
}

uint64_t amd_timeline_next(struct amd_timeline *timeline)
{
	uint64_t tick = timeline->last + 1;

	if (amd_tick_value(tick) == 1)
		shared_write32(amd_tick_word(timeline, tick), 0);
	return tick;
}
