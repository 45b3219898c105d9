/* SPDX-License-Identifier: MIT */
/* A queue that runs: what joins the card's hubs and interrupts to the engines of amdcp.h. */
#ifndef SIM_AMD_WORK_H
#define SIM_AMD_WORK_H

#include "amd/hub.h"

struct job {
	struct amdcp_queue *queue;
	unsigned int vmid;
	/* One for each die that serves it. */
	struct unit *hubs[MAX_XCCS];
	unsigned int hub_count;
	/* What its end of pipe or trap raises, and the register and bits that let it. */
	struct ih_entry done;
	const uint32_t *enables;
	uint32_t done_enable, bad_packet_enable;
	unsigned int client_id; /* in a fault's status; the shaders have their own */

	/* Why the latest translation that failed did. */
	struct unit *failed_hub;
	enum hub_verdict verdict;
};

/* Gives a new copy of @job its queue. */
struct job *job_start(struct gpu *gpu, const struct job *job, struct amdcp_queue_config config);
void job_ring(struct gpu *gpu, struct job *job, uint64_t value);
void job_pause(struct gpu *gpu, struct job *job, bool paused);
/* These two take NULL. */
bool job_is_busy(const struct job *job);
void job_end(struct job *job);

void work_run(struct gpu *gpu);
/* Once every job has ended. The caches go with it. */
void work_end(struct gpu *gpu);

#endif
