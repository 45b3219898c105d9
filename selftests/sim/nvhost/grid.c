// SPDX-License-Identifier: MIT
/*
 * Runs launches on the interpreter. Those of a channel overlap unless something orders them, and
 * the newest goes first. Descriptors and constants are read as late as they can be.
 */
#include <stdio.h>

#include "nvhost/engines.h"

#define SLICE	       256
#define PREFETCH_BYTES 4096
#define MAX_BANK_BYTES 65536

/* NV_PGRAPH_PRI_GPC0_TPC0_SM0_HWW_WARP_ESR_ERROR, as nouveau's gf100_mp_warp_error[] has them. */
enum warp_error {
	WARP_NO_ERROR = 0,
	WARP_ILLEGAL_ENCODING = 0x09,
	WARP_PC_OVERFLOW = 0x06,
	WARP_OUT_OF_RANGE = 0x0e,
	WARP_MISALIGNED_ADDRESS = 0x0f,
};

void submit_grid(struct nvhost_channel *channel, uint64_t address)
{
	struct grid *grid = allocate(sizeof(*grid));

	grid->channel = channel;
	grid->address = address;
	grid->submitted = ++channel->host->tick;
	grid->state = *channel->compute;
	LIST_INSERT_HEAD(&channel->grids, grid, link);
	channel->grid_count++;
	channel->idled = false;
}

static void drop_grid(struct grid *grid)
{
	if (grid->running)
		sass_end(grid->running);
	LIST_REMOVE(grid, link);
	grid->channel->grid_count--;
	free(grid);
}

void drop_grids(struct nvhost_channel *channel)
{
	for (struct grid *grid = LIST_FIRST(&channel->grids), *next; grid; grid = next) {
		next = LIST_NEXT(grid, link);
		drop_grid(grid);
	}
}

static void write_back(struct grid *grid)
{
	if (grid->bounced_size && memcmp(grid->bounce, grid->before, grid->bounced_size) != 0)
		write_place(grid->channel->host, grid->bounced, grid->bounce, grid->bounced_size);
	grid->bounced_size = 0;
}

static void *read_only_line(struct grid *grid, enum cache_kind kind, uint64_t address)
{
	uint64_t start = address / LINE_BYTES * LINE_BYTES;
	uint8_t *line = cached(grid, kind, start, LINE_BYTES), bytes[LINE_BYTES];

	if (!line && read_memory(grid->channel, start, bytes, sizeof(bytes),
				 kind == CONSTANT_CACHE ? "a constant bank" : NULL))
		line = fill_line(grid, kind, start, bytes, sizeof(bytes));
	return line ? line + (address - start) : NULL;
}

static void *fetch(struct grid *grid, uint64_t address)
{
	void *line = read_only_line(grid, INSTRUCTION_CACHE, address);

	if (line && !is_mapped(grid->channel, address + PREFETCH_BYTES)) {
		reject(grid->channel, NVHOST_MMU_FAULT,
		       "the prefetch runs up to %u bytes past the instruction at %#" PRIx64
		       ", into memory that is not mapped",
		       PREFETCH_BYTES, address);
		return NULL;
	}
	return line;
}

static void *translate(void *context, uint64_t address, size_t size, enum sass_access access)
{
	struct grid *grid = context;
	struct nvhost *host = grid->channel->host;
	struct nvhost_place place;

	write_back(grid);
	if (access == SASS_FETCH)
		return fetch(grid, address);
	if (access == SASS_CONSTANT)
		return read_only_line(grid, CONSTANT_CACHE, address);
	if (!locate(grid->channel, address, access == SASS_WRITE, NULL, &place))
		return NULL;
	if (access == SASS_READ) {
		read_place(host, place, grid->bounce, size);
		return fill_line(grid, DATA_CACHE, address, grid->bounce, size) ? grid->bounce :
										  NULL;
	}
	invalidate_range(host, DATA_CACHE, address, size);
	note_writes(grid->channel);
	if (place.bytes)
		return place.bytes;
	read_place(host, place, grid->before, size);
	grid->bounced = place;
	grid->bounced_size = size;
	return memcpy(grid->bounce, grid->before, size);
}

static uint64_t read_timer(void *context)
{
	return now(((struct grid *)context)->channel->host);
}

/* Bit n of a mask is the TPC whose multiprocessors report 2n and 2n + 1. */
static unsigned int list_multiprocessors(struct grid *grid)
{
	unsigned int count = 0, sms = SMS_PER_TPC * nvhost_tpcs(grid->channel->host->chip);

	for (unsigned int sm = 0; sm < sms; sm++) {
		unsigned int tpc = sm / SMS_PER_TPC;

		if (!(grid->descriptor.disabled_tpcs[tpc / 32] >> tpc % 32 & 1))
			grid->sms[count++] = sm;
	}
	return count;
}

static void describe_launch(struct grid *grid)
{
	const struct descriptor *from = &grid->descriptor;
	struct sass_launch *launch = &grid->launch;

	*launch = (struct sass_launch){
		.sm = grid->channel->host->chip->sm,
		.multiprocessors = list_multiprocessors(grid),
		.multiprocessor_ids = grid->sms,
		.entry = from->program,
		.registers = from->registers,
		.shared_bytes = from->shared_bytes,
		.local_bytes = from->local_high,
		.shared_window = grid->state.shared_window,
		.local_window = grid->state.local_window,
		.host = { .translate = translate, .nanoseconds = read_timer, .context = grid },
	};
	memcpy(launch->grid, from->grid, sizeof(launch->grid));
	memcpy(launch->block, from->block, sizeof(launch->block));
	for (unsigned int i = 0; i < CONSTANT_BANKS; i++) {
		launch->banks[i].address = from->banks[i].address;
		launch->banks[i].size = MIN(from->banks[i].size, MAX_BANK_BYTES);
	}
}

static void start(struct grid *grid)
{
	struct descriptor *descriptor = &grid->descriptor;
	struct nvhost *host = grid->channel->host;

	if (!read_descriptor(grid->channel, grid->address, descriptor))
		return;
	describe_launch(grid);
	for (enum cache_kind kind = 0; kind < CACHES; kind++)
		if (descriptor->invalidates[kind])
			invalidate(host, kind);
	grid->started = ++host->tick;
	host->counts.launches++;
	if (descriptor->empty || !check_launch(grid) || host->retire_only)
		return;
	for (unsigned int i = 0; i < CONSTANT_BANKS; i++)
		if (descriptor->banks[i].invalidate)
			invalidate_range(host, CONSTANT_CACHE, grid->launch.banks[i].address,
					 grid->launch.banks[i].size);
	grid->running = sass_begin(&grid->launch, &grid->why);
	if (!grid->running)
		reject(grid->channel, NVHOST_GR_EXCEPTION, "%s", grid->why.message);
}

static void report_exception(struct grid *grid, enum sass_result result)
{
	static const enum warp_error errors[SASS_UNSUPPORTED] = {
		[SASS_ILLEGAL_ADDRESS] = WARP_OUT_OF_RANGE,
		[SASS_MISALIGNED_ADDRESS] = WARP_MISALIGNED_ADDRESS,
		[SASS_ILLEGAL_INSTRUCTION] = WARP_ILLEGAL_ENCODING,
		[SASS_INVALID_PC] = WARP_PC_OVERFLOW,
	};
	struct nvhost_fault fault = { .error = NVHOST_GR_EXCEPTION, .pc = grid->why.pc };

	if (result >= SASS_UNSUPPORTED) {
		reject(grid->channel, NVHOST_GR_EXCEPTION, "%s", grid->why.message);
		return;
	}
	fault.warp_error = errors[result];
	snprintf(fault.message, sizeof(fault.message), "channel %u: %s", grid->channel->config.id,
		 grid->why.message);
	raise_fault(grid->channel, &fault);
}

/* Whether it has ended. */
static bool run_slice(struct grid *grid)
{
	struct nvhost *host = grid->channel->host;
	int64_t budget = SLICE;
	enum sass_result result = sass_resume(grid->running, &budget);

	write_back(grid);
	host->budget -= SLICE - budget;
	if (result == SASS_DONE || result == SASS_RUNNING)
		check_running(grid, result == SASS_DONE);
	else
		report_exception(grid, result);
	return result != SASS_RUNNING;
}

static void finish(struct grid *grid)
{
	const struct descriptor *descriptor = &grid->descriptor;
	struct nvhost_channel *channel = grid->channel;

	flush_writes(channel, descriptor->membar);
	for (unsigned int i = 0; i < descriptor->release_count; i++)
		release(channel, &descriptor->releases[i]);
	for (unsigned int i = 0; i < descriptor->dependent_count; i++)
		submit_grid(channel, descriptor->dependents[i]);
	drop_grid(grid);
}

bool run_grids(struct nvhost_channel *channel)
{
	struct grid *grid = LIST_FIRST(&channel->grids), *next;
	bool moved = grid;

	for (; grid && !channel->faulted; grid = next) {
		next = LIST_NEXT(grid, link);
		channel->host->budget--;
		enter_context(channel);
		if (!grid->started)
			start(grid);
		if ((!grid->running || run_slice(grid)) && !channel->faulted)
			finish(grid);
	}
	return moved;
}
