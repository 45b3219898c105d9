/* SPDX-License-Identifier: MIT */
/*
 * What the resource manager's files share. Layouts are from the open kernel modules' SDK headers.
 */
#ifndef SIM_NVRM_MANAGER_H
#define SIM_NVRM_MANAGER_H

#include <stdlib.h>
#include <string.h>

#include "nvrm/nvrm.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MAX_GPUS	  32

/* NV2080_ENGINE_TYPE. The first two copy engines share the graphics engine's runlist. */
#define ENGINE_GRAPHICS	 1
#define ENGINE_COPY0	 9
#define GRAPHICS_COPIERS 2

struct nvrm {
	struct nvrm_config config;
	struct nvrm_gpu *gpus[MAX_GPUS];
	size_t gpu_count;
	struct nvrm_object *clients;
	void *index; /* of every object, for tsearch() */
	uint32_t clients_made, handles_made, channels_made;
};

extern const struct nvrm_class common_classes[];
extern const struct nvrm_control channel_controls[], query_controls[];

__attribute__((format(printf, 2, 3))) uint32_t not_simulated(const struct nvrm *rm,
							     const char *format, ...);
/* An object of @kind in the same client and on the same GPU as @near, or NULL. */
struct nvrm_object *find_near(const struct nvrm_object *near, uint32_t handle, enum nvrm_kind kind);

static inline const struct nvhost_chip *chip_of(const struct nvrm_object *object)
{
	return nvhost_chip(object->gpu->host);
}

#endif
