// SPDX-License-Identifier: MIT
/* Runs a grid: its blocks in turn, and the warps of a block in time slices. */
#include <fenv.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "sass/machine.h"

#define SLICE_INSTRUCTIONS 256
#define CACHE_LINES	   1024
#define MAX_THREADS	   1024
/* Registers, shared memory and local memory start out holding this. */
#define DIRT 0xa5

struct cache_line {
	uint128_t word;
	uint64_t pc;
	const struct opcode *opcode;
};

struct sass_grid {
	struct machine machine;
	uint32_t (*registers)[LANES];
	unsigned int next_warp, idle_slices;
	bool ended;
	struct cache_line cache[CACHE_LINES];
};

void fault(struct machine *m, enum sass_result result, const char *format, ...)
{
	char cause[160];
	va_list arguments;

	if (m->result)
		return;
	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	m->result = result;
	m->fault->pc = m->pc;
	snprintf(m->fault->message, sizeof(m->fault->message),
		 "%s (%s at entry+%#" PRIx64 ", block %u,%u,%u, thread %u)", cause,
		 m->opcode ? m->opcode->name : "fetch", m->pc - m->launch->entry, m->block[0],
		 m->block[1], m->block[2], thread_index(m));
}

void unsupported(struct machine *m, const char *what)
{
	fault(m, SASS_UNSUPPORTED, "unknown %s in sm_%u's %016" PRIx64 "%016" PRIx64, what,
	      m->launch->sm, (uint64_t)(m->word >> 64), (uint64_t)m->word);
}

static bool fill_line(struct machine *m, struct cache_line *line)
{
	const struct sass_host *host = &m->launch->host;
	const void *code = NULL;
	struct sass_fault why;

	m->opcode = NULL;
	if (m->pc % INSTRUCTION_BYTES == 0)
		code = host->translate(host->context, m->pc, INSTRUCTION_BYTES, SASS_FETCH);
	if (!code) {
		fault(m, SASS_INVALID_PC, "no instruction at %#" PRIx64, m->pc);
		return false;
	}
	memcpy(&line->word, code, INSTRUCTION_BYTES);
	line->pc = m->pc;
	line->opcode = decode(m->launch->sm, line->word, &why);
	if (!line->opcode)
		fault(m, SASS_UNSUPPORTED, "%s", why.message);
	return line->opcode;
}

static void step(struct machine *m, struct cache_line *cache)
{
	struct warp *warp = m->warp;
	struct cache_line *line = &cache[warp->pc / INSTRUCTION_BYTES % CACHE_LINES];

	m->pc = warp->pc;
	m->lane = __builtin_ctz(warp->active);
	if ((line->pc != m->pc || !line->opcode) && !fill_line(m, line))
		return;
	m->word = line->word;
	m->opcode = line->opcode;
	m->uniform = m->opcode->flags & UNIFORM;
	m->executing = warp->active & predicate_lanes(m, m->uniform ? warp->up : warp->p, 12);
	warp->pc += INSTRUCTION_BYTES;

	for_each_lane(lane, m->executing) {
		m->lane = lane;
		m->opcode->run(m);
		if (m->opcode->flags & (UNIFORM | COLLECTIVE) || m->result)
			break;
	}
}

/* How many instructions the warp executed. */
static unsigned int run_slice(struct machine *m, struct warp *warp, struct cache_line *cache)
{
	const struct sass_host *host = &m->launch->host;
	unsigned int steps = 0;

	m->warp = warp;
	for (; steps < SLICE_INSTRUCTIONS && !m->result; steps++) {
		if (!warp->active && !schedule_lanes(m, warp))
			break;
		step(m, cache);
	}
	if (steps && host->should_stop && host->should_stop(host->context))
		fault(m, SASS_STOPPED, "the kernel was stopped");
	return steps;
}

static void start_block(struct machine *m)
{
	for (unsigned int i = 0; i < m->warp_count; i++) {
		unsigned int threads = m->threads - i * LANES;
		struct warp *warp = &m->warps[i];

		warp->live = threads < LANES ? (1u << threads) - 1 : ~0u;
		warp->active = warp->live;
		warp->pc = m->launch->entry;
		warp->p[PT] = warp->up[PT] = ~0u;
	}
	m->live_warps = m->warp_count;
	memset(m->barriers, 0, sizeof(m->barriers));
	memset(m->shared, DIRT, m->launch->shared_bytes);
}

/* False after the last. */
static bool next_block(struct machine *m)
{
	for (int axis = 0; axis < 3; axis++) {
		if (++m->block[axis] < m->launch->grid[axis])
			return true;
		m->block[axis] = 0;
	}
	return false;
}

static unsigned int run_next_warp(struct sass_grid *grid)
{
	struct machine *m = &grid->machine;
	unsigned int steps = run_slice(m, &m->warps[grid->next_warp], grid->cache);

	grid->next_warp = (grid->next_warp + 1) % m->warp_count;
	grid->idle_slices = steps ? 0 : grid->idle_slices + 1;
	/* A warp's arrival at a barrier can be the only event of a round, so two must be idle. */
	if (grid->idle_slices == 2 * m->warp_count)
		fault(m, SASS_DEADLOCK, "every thread waits for one that will never come");
	if (!m->live_warps && !m->result) {
		grid->next_warp = 0;
		grid->ended = !next_block(m);
		if (!grid->ended)
			start_block(m);
	}
	return steps;
}

enum sass_result sass_resume(struct sass_grid *grid, int64_t *budget)
{
	fenv_t callers;

	fegetenv(&callers);
	fesetenv(FE_DFL_ENV);
	while (!grid->ended && !grid->machine.result && *budget > 0)
		*budget -= run_next_warp(grid);
	fesetenv(&callers);
	return grid->machine.result ?: grid->ended ? SASS_DONE : SASS_RUNNING;
}

struct sass_usage sass_usage(const struct sass_grid *grid)
{
	return grid->machine.usage;
}

static const char *refusal(const struct sass_launch *launch)
{
	uint128_t threads = (uint128_t)launch->block[0] * launch->block[1] * launch->block[2];
	unsigned int sm = launch->sm;

	if (sm != 80 && sm != 86 && sm != 89 && sm != 90 && sm != 120)
		return "the interpreter knows only sm_80, sm_86, sm_89, sm_90 and sm_120";
	if (!threads || threads > MAX_THREADS)
		return "a block has from 1 to 1024 threads";
	if (!launch->registers || launch->registers > RZ)
		return "a thread has from 1 to 255 registers";
	if (launch->shared_bytes > SASS_WINDOW_BYTES || launch->local_bytes > SASS_WINDOW_BYTES ||
	    launch->local_bytes % 16)
		return "shared and local memory fit their windows, and local is a multiple of 16 bytes";
	if (!launch->multiprocessors)
		return "a GPU has at least one multiprocessor";
	return NULL;
}

static void *dirty(size_t size)
{
	void *memory = malloc(size ?: 1);

	return memory ? memset(memory, DIRT, size) : NULL;
}

static bool allocate_block(struct sass_grid *grid)
{
	struct machine *m = &grid->machine;
	const struct sass_launch *launch = m->launch;

	m->threads = launch->block[0] * launch->block[1] * launch->block[2];
	m->warp_count = (m->threads + LANES - 1) / LANES;
	m->warps = calloc(m->warp_count, sizeof(*m->warps));
	m->shared = dirty(launch->shared_bytes);
	m->local = dirty((size_t)m->threads * launch->local_bytes);
	grid->registers = dirty(m->warp_count * launch->registers * sizeof(*grid->registers));
	if (!m->warps || !m->shared || !m->local || !grid->registers)
		return false;
	for (unsigned int i = 0; i < m->warp_count; i++) {
		m->warps[i].index = i;
		m->warps[i].r = grid->registers + i * launch->registers;
		memset(m->warps[i].ur, DIRT, sizeof(m->warps[i].ur));
	}
	return true;
}

struct sass_grid *sass_begin(const struct sass_launch *launch, struct sass_fault *why)
{
	const char *refused = refusal(launch);
	struct sass_grid *grid = refused ? NULL : calloc(1, sizeof(*grid));

	*why = (struct sass_fault){ 0 };
	if (grid) {
		grid->machine = (struct machine){ .launch = launch, .fault = why };
		grid->ended = !launch->grid[0] || !launch->grid[1] || !launch->grid[2];
		if (allocate_block(grid)) {
			start_block(&grid->machine);
			return grid;
		}
		sass_end(grid);
	}
	snprintf(why->message, sizeof(why->message), "%s",
		 refused ?: "the host has no memory for a block");
	return NULL;
}

void sass_end(struct sass_grid *grid)
{
	free(grid->registers);
	free(grid->machine.local);
	free(grid->machine.shared);
	free(grid->machine.warps);
	free(grid);
}

enum sass_result sass_run(const struct sass_launch *launch, struct sass_fault *why)
{
	struct sass_grid *grid = sass_begin(launch, why);
	int64_t budget = INT64_MAX;
	enum sass_result result;

	if (!grid)
		return SASS_UNSUPPORTED;
	result = sass_resume(grid, &budget);
	sass_end(grid);
	return result;
}
