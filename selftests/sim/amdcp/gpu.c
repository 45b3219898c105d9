// SPDX-License-Identifier: MIT
/* The chips, a GPU's life, and what it tells its owner. */
#include <stdarg.h>
#include <stdio.h>

#include "amdcp/cp.h"

#define MAX_COMPLAINTS 20

#define ENGINES_6(mask)                                                                         \
	{                                                                                       \
		{ mask, mask }, { mask, mask }, { mask, mask }, { mask, mask }, { mask, mask }, \
		{                                                                               \
			mask, mask                                                              \
		}                                                                               \
	}
#define ENGINES_4(mask)                                         \
	{                                                       \
		{ mask, mask }, { mask, mask }, { mask, mask }, \
		{                                               \
			mask, mask                              \
		}                                               \
	}
/* Die d lacks unit d + i of engine d + i, for each i below @fused. */
#define ARRAY(die, engine, units, fused)                                  \
	{ ((1 << (units)) - 1) & ~((((engine) + 8 - (die)) % 4 < (fused)) \
				   << ((die) + ((engine) + 8 - (die)) % 4) % (units)) }
#define DIE(die, ...)                                                                         \
	{ ARRAY(die, 0, __VA_ARGS__), ARRAY(die, 1, __VA_ARGS__), ARRAY(die, 2, __VA_ARGS__), \
	  ARRAY(die, 3, __VA_ARGS__) }
#define DIES_8(...)                                                                           \
	{ DIE(0, __VA_ARGS__), DIE(1, __VA_ARGS__), DIE(2, __VA_ARGS__), DIE(3, __VA_ARGS__), \
	  DIE(4, __VA_ARGS__), DIE(5, __VA_ARGS__), DIE(6, __VA_ARGS__), DIE(7, __VA_ARGS__) }

static const struct amdcp_chip chips[] = {
	{ "gfx1100", AMDCP_GFX11, 110000, 1, 6, 2, 8, 2, 16, 32, 64 << 10, { ENGINES_6(0xff) } },
	{ "gfx1201", AMDCP_GFX12, 120001, 1, 4, 2, 8, 2, 16, 32, 64 << 10, { ENGINES_4(0xff) } },
	{ "gfx942", AMDCP_GFX9, 90402, 8, 4, 1, 10, 4, 8, 32, 64 << 10, DIES_8(10, 2) },
	{ "gfx950", AMDCP_GFX9, 90500, 8, 4, 1, 9, 4, 8, 32, 160 << 10, DIES_8(9, 4) },
};

const struct amdcp_chip *amdcp_find_chip(const char *name)
{
	for (size_t i = 0; i < CP_COUNT(chips); i++)
		if (!strcmp(chips[i].name, name))
			return &chips[i];
	return NULL;
}

void *cp_allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		abort();
	return memory;
}

struct amdcp *amdcp_create(const struct amdcp_chip *chip, const struct amdcp_ops *ops, void *owner)
{
	struct amdcp *gpu = cp_allocate(sizeof(*gpu));

	gpu->chip = *chip;
	gpu->ops = *ops;
	gpu->owner = owner;
	gpu->caches = cp_caches_create();
	for (unsigned int die = 0; die < AMDCP_MAX_DIES; die++)
		gpu->gfx_index[die] = 7u << 29;
	return gpu;
}

void amdcp_destroy(struct amdcp *gpu)
{
	while (gpu->queues)
		amdcp_queue_destroy(gpu->queues);
	free(gpu->caches);
	free(gpu->counters);
	free(gpu->traces);
	free(gpu);
}

void amdcp_set_stable_power(struct amdcp *gpu, bool stable)
{
	gpu->stable_power = stable;
}

void amdcp_set_retire_only(struct amdcp *gpu, bool retire_only)
{
	gpu->retire_only = retire_only;
}

enum amdcp_progress amdcp_run(struct amdcp *gpu)
{
	enum amdcp_progress most = AMDCP_IDLE;

	for (struct amdcp_queue *queue = gpu->queues; queue; queue = queue->next) {
		enum amdcp_progress progress;

		gpu->turn++;
		progress = cp_queue_run(queue);
		if (progress > most)
			most = progress;
	}
	return most;
}

uint64_t cp_now(struct amdcp *gpu)
{
	return gpu->ops.nanoseconds(gpu->owner);
}

uint64_t cp_clock(struct amdcp *gpu)
{
	return cp_now(gpu) / (1000000000 / AMDCP_CLOCK_HZ);
}

#define FORMAT(message, format)                                         \
	do {                                                            \
		va_list arguments;                                      \
		va_start(arguments, format);                            \
		vsnprintf(message, sizeof(message), format, arguments); \
		va_end(arguments);                                      \
	} while (0)

void cp_complain(struct amdcp *gpu, const char *format, ...)
{
	char message[400];

	FORMAT(message, format);
	if (gpu->complaints++ < MAX_COMPLAINTS)
		gpu->ops.complain(gpu->owner, message);
}

void cp_shortcut(struct amdcp *gpu, const char *format, ...)
{
	char message[400];

	FORMAT(message, format);
	if (gpu->ops.shortcut)
		gpu->ops.shortcut(gpu->owner, message);
	else
		cp_complain(gpu, "%s", message);
}

void cp_fault(struct amdcp_queue *queue, const struct amdcp_fault *fault)
{
	struct amdcp *gpu = queue->gpu;

	if (queue->faulted)
		return;
	queue->faulted = true;
	queue->fault = *fault;
	if (gpu->ops.faulted)
		gpu->ops.faulted(gpu->owner, queue->config.context, &queue->fault);
}

enum step cp_bad_packet(struct amdcp_queue *queue, const char *format, ...)
{
	static const char *const names[] = { "PM4", "AQL", "SDMA" };
	struct amdcp_fault fault = { .error = AMDCP_BAD_PACKET };

	FORMAT(fault.message, format);
	cp_complain(queue->gpu, "%s queue, at %#" PRIx64 "%s: %s", names[queue->config.format],
		    queue->fetched, queue->depth ? ", in an indirect buffer" : "", fault.message);
	cp_fault(queue, &fault);
	return STEP_STOP;
}

void cp_interrupt(struct amdcp_queue *queue, enum amdcp_interrupt source, uint32_t data)
{
	struct amdcp *gpu = queue->gpu;

	if (gpu->ops.interrupt)
		gpu->ops.interrupt(gpu->owner, queue->config.context, source, data);
}
