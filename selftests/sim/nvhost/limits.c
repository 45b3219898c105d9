// SPDX-License-Identifier: MIT
/*
 * What a launch must fit. Limits of shape are the CUDA programming guide's. Sizes and alignments
 * of memory, which NVIDIA does not publish, are tinygrad's, and for local memory NVK's too.
 */
#include "nvhost/engines.h"

#define MAX_THREADS	      1024
#define MAX_BLOCK_DEPTH	      64
#define REGISTERS_PER_QUARTER 16384
#define REGISTER_UNIT	      256
#define MAX_BARRIERS	      16
#define PROGRAM_ALIGNMENT     128
#define BANK_ALIGNMENT	      64
#define RESERVED_SHARED_BYTES 1024
#define SHARED_CONFIG_UNIT    4096
#define LOCAL_WARP_UNIT	      0x200
#define LOCAL_TPC_UNIT	      0x8000

#define DEMAND(condition, ...)                                                   \
	do {                                                                     \
		if (!(condition)) {                                              \
			reject(grid->channel, NVHOST_GR_EXCEPTION, __VA_ARGS__); \
			return false;                                            \
		}                                                                \
	} while (0)

static bool check_shape(struct grid *grid)
{
	const struct descriptor *launch = &grid->descriptor;
	const uint32_t *block = launch->block, *blocks = launch->grid;
	uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
	uint64_t per_warp = round_up(32 * launch->registers, REGISTER_UNIT);

	DEMAND(threads && threads <= MAX_THREADS && block[2] <= MAX_BLOCK_DEPTH,
	       "a block cannot be %u by %u by %u threads", block[0], block[1], block[2]);
	DEMAND(blocks[0] <= INT32_MAX, "a grid cannot be %u blocks wide", blocks[0]);
	DEMAND(launch->registers && launch->registers <= 255 &&
		       round_up(threads, 4 * 32) / (4 * 32) * per_warp <= REGISTERS_PER_QUARTER,
	       "%" PRIu64 " threads of %u registers do not fit a multiprocessor", threads,
	       launch->registers);
	DEMAND(launch->barriers <= MAX_BARRIERS, "a block cannot have %u barriers",
	       launch->barriers);
	return true;
}

static bool check_addresses(struct grid *grid)
{
	const struct descriptor *launch = &grid->descriptor;
	const struct compute_state *state = &grid->state;
	/* From Hopper on, a kernel learns only the upper half of the shared window's address. */
	uint64_t shared_unit = grid->channel->host->chip->sm < 90 ? SASS_WINDOW_BYTES : 1ull << 32;

	DEMAND(!(launch->program % PROGRAM_ALIGNMENT),
	       "the program at %#" PRIx64 " is not aligned to %u bytes", launch->program,
	       PROGRAM_ALIGNMENT);
	for (uint64_t at = 0; at < launch->prefetch_bytes; at += 256)
		DEMAND(is_mapped(grid->channel, launch->prefetch + at),
		       "the program's prefetch reaches %#" PRIx64 ", which is not mapped",
		       launch->prefetch + at);
	for (unsigned int i = 0; i < CONSTANT_BANKS; i++)
		DEMAND(!launch->banks[i].size || !(launch->banks[i].address % BANK_ALIGNMENT),
		       "constant bank %u, at %#" PRIx64 ", is not aligned to %u bytes", i,
		       launch->banks[i].address, BANK_ALIGNMENT);
	DEMAND(state->shared_window && state->local_window &&
		       state->shared_window != state->local_window &&
		       !(state->shared_window % shared_unit) &&
		       !(state->local_window % SASS_WINDOW_BYTES),
	       "the shared window %#" PRIx64 " and the local window %#" PRIx64
	       " must be set, aligned and apart",
	       state->shared_window, state->local_window);
	return true;
}

/* A configuration is one more than its size in units. */
static bool check_shared(struct grid *grid)
{
	const struct descriptor *launch = &grid->descriptor;
	unsigned int kib = grid->channel->host->chip->shared_kib;

	DEMAND(launch->shared_bytes <= kib * 1024,
	       "a block wants %u bytes of shared memory, and a multiprocessor has %u KiB",
	       launch->shared_bytes, kib);
	DEMAND(launch->least_shared && launch->least_shared <= launch->target_shared &&
		       launch->target_shared <= launch->most_shared &&
		       launch->shared_bytes <= (launch->target_shared - 1) * SHARED_CONFIG_UNIT,
	       "the shared memory configurations %u, %u and %u (least, target, most) do not hold %u bytes",
	       launch->least_shared, launch->target_shared, launch->most_shared,
	       launch->shared_bytes);
	return true;
}

/* Every warp that could be resident has its place, whatever the size of the grid. */
static bool check_local(struct grid *grid)
{
	const struct nvhost_chip *chip = grid->channel->host->chip;
	const struct descriptor *launch = &grid->descriptor;
	const struct compute_state *state = &grid->state;
	uint64_t thread = (uint64_t)launch->local_low + launch->local_high;
	uint64_t needed = round_up(32 * thread, LOCAL_WARP_UNIT) * chip->warps_per_sm * SMS_PER_TPC;
	uint64_t total = state->local_bytes_per_tpc * nvhost_tpcs(chip);

	if (!thread)
		return true;
	DEMAND(!(launch->local_low % 16) && !(launch->local_high % 16),
	       "a thread's local memory, %u and %u bytes, is not in units of 16", launch->local_low,
	       launch->local_high);
	DEMAND(needed <= state->local_bytes_per_tpc && state->local_sms &&
		       !(state->local_bytes_per_tpc % LOCAL_TPC_UNIT),
	       "%" PRIu64 " bytes of local memory a thread need %#" PRIx64
	       " a TPC, in units of %#x; it has %#" PRIx64 ", for %u multiprocessors",
	       thread, needed, LOCAL_TPC_UNIT, state->local_bytes_per_tpc, state->local_sms);
	DEMAND(is_mapped(grid->channel, state->local_memory) &&
		       is_mapped(grid->channel, state->local_memory + total / 2) &&
		       is_mapped(grid->channel, state->local_memory + total - 1),
	       "the %#" PRIx64 " bytes of local memory at %#" PRIx64 " are not all mapped", total,
	       state->local_memory);
	return true;
}

bool check_launch(struct grid *grid)
{
	DEMAND(grid->launch.multiprocessors, "the descriptor's mask disables every TPC");
	return check_shape(grid) && check_addresses(grid) && check_shared(grid) &&
	       check_local(grid);
}

/* From sm_90 on, the reserved shared memory comes first, and kernels address past it. */
bool check_running(struct grid *grid, bool ended)
{
	const struct descriptor *launch = &grid->descriptor;
	struct sass_usage usage = sass_usage(grid->running);

	DEMAND(usage.barriers <= launch->barriers,
	       "the kernel uses barrier %u, and its descriptor gives it %u", usage.barriers - 1,
	       launch->barriers);
	if (ended && grid->launch.sm < 90 && usage.shared_bytes &&
	    usage.shared_bytes + RESERVED_SHARED_BYTES > launch->shared_bytes)
		shortcut(
			grid->channel,
			"the kernel uses %u of %u bytes of shared memory, which leaves no 1 KiB for the system",
			usage.shared_bytes, launch->shared_bytes);
	return check_local(grid);
}
