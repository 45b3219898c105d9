// SPDX-License-Identifier: MIT
/*
 * The dispatcher: it deals a grid's groups out to compute units, wave slots and scratch. A group
 * that does not end at once is joined by the next, so that groups can wait for each other.
 */
#include <stdio.h>

#include "amdcp/cp.h"

#define MAX_RESIDENT	 32
#define MAX_THREADS	 1024
#define SLICE		 2000 /* instructions */
#define SLICES_PER_TURN	 8
#define RSRC2_SCRATCH_EN 1u

struct resident {
	struct dispatch *dispatch;
	struct gcn_group *group;
	struct gcn_place place;
	struct reader reader;
	uint64_t slots;
};

struct dispatch {
	struct amdcp_queue *queue;
	struct launch launch;
	struct reader reader;
	uint32_t masks[AMDCP_MAX_DIES][AMDCP_MAX_ENGINES];
	unsigned int waves; /* of a whole group */
	unsigned int scratch_waves_per_engine, limit, next_die, turn;
	uint32_t next[3];
	bool all_started;
	unsigned int resident_count;
	struct resident residents[MAX_RESIDENT];
};

/* A bit for each working unit that takes groups: a WGP from gfx11 on, and else a CU. */
unsigned int cp_unit_mask(const struct amdcp_chip *chip, unsigned int die, unsigned int engine,
			  unsigned int array)
{
	unsigned int cus = chip->cu_masks[die][engine][array], wgps = 0;

	for (unsigned int i = 0; cus >> 2 * i; i++)
		wgps |= (cus >> 2 * i & 1) << i;
	return chip->level == AMDCP_GFX9 ? cus : wgps;
}

static unsigned int nth_bit(uint64_t mask, unsigned int n)
{
	while (n--)
		mask &= mask - 1;
	return __builtin_ctzll(mask);
}

static uint64_t *slots_of(struct amdcp *gpu, const struct gcn_place *place)
{
	return &gpu->slots[place->die][place->engine][place->array][place->unit];
}

/* A mask's bits count the working units only; see mqd_symmetrically_map_cu_mask() of amdkfd. */
static bool unit_at(const struct dispatch *dispatch, unsigned int die, unsigned int index,
		    struct gcn_place *place)
{
	const struct amdcp_chip *chip = &dispatch->queue->gpu->chip;
	unsigned int nth = index / chip->engines / chip->arrays % CP_MAX_UNITS, working;
	unsigned int width = chip->level == AMDCP_GFX9 ? 1 : 2;

	place->die = dispatch->queue->config.first_die + die;
	place->engine = index % chip->engines;
	place->array = index / chip->engines % chip->arrays;
	working = cp_unit_mask(chip, place->die, place->engine, place->array);
	if (nth >= (unsigned int)__builtin_popcount(working) ||
	    !BITS(dispatch->masks[die][place->engine], 16 * place->array + width * nth, width))
		return false;
	place->unit = nth_bit(working, nth);
	return true;
}

static unsigned int unit_indices(const struct amdcp_chip *chip)
{
	return chip->engines * chip->arrays * CP_MAX_UNITS;
}

static bool take_unit(struct dispatch *dispatch, unsigned int die, struct resident *resident)
{
	struct amdcp_queue *queue = dispatch->queue;
	const struct amdcp_chip *chip = &queue->gpu->chip;

	for (unsigned int tries = unit_indices(chip); tries; tries--) {
		unsigned int index = queue->next_unit[die];
		uint64_t free;

		queue->next_unit[die] = (index + 1) % unit_indices(chip);
		if (!unit_at(dispatch, die, index, &resident->place))
			continue;
		free = ~*slots_of(queue->gpu, &resident->place) &
		       UINT64_MAX >> (64 - 4 * chip->waves_per_simd);
		if ((unsigned int)__builtin_popcountll(free) < dispatch->waves)
			continue;
		resident->slots = free & UINT64_MAX >> (63 - nth_bit(free, dispatch->waves - 1));
		*slots_of(queue->gpu, &resident->place) |= resident->slots;
		return true;
	}
	return false;
}

static bool access_memory(void *context, uint64_t address, void *data, size_t size,
			  enum gcn_access access)
{
	struct resident *resident = context;

	return cp_shader_access(resident->dispatch->queue, &resident->reader, address, data, size,
				access);
}

static uint64_t read_clock(void *context)
{
	return cp_clock(((struct resident *)context)->dispatch->queue->gpu);
}

static void wave_ended(void *context, unsigned int wave, uint64_t instructions)
{
	struct resident *resident = context;

	(void)instructions;
	cp_trace_wave(resident->dispatch->queue, &resident->place, nth_bit(resident->slots, wave),
		      true);
}

static unsigned int waves_of(const struct launch *launch, const uint32_t threads[3])
{
	unsigned int lanes = launch->code.wave32 ? 32 : 64;

	return (threads[0] * threads[1] * threads[2] + lanes - 1) / lanes;
}

/* Slots are taken from the top, where a buffer that is too small shows. */
static uint64_t scratch_of(const struct dispatch *dispatch, unsigned int die, unsigned int engine,
			   unsigned int index)
{
	const struct launch *launch = &dispatch->launch;
	unsigned int place = __builtin_popcount(launch->dies & ((1u << die) - 1));
	uint64_t region = place * dispatch->queue->gpu->chip.engines + engine;

	return launch->scratch +
	       ((region + 1) * dispatch->scratch_waves_per_engine - (index + 1) * dispatch->waves) *
		       launch->code.scratch_wave_bytes;
}

static bool start_group(struct dispatch *dispatch, struct resident *resident)
{
	const struct launch *launch = &dispatch->launch;
	unsigned int die = nth_bit(launch->dies, dispatch->next_die), axis;
	struct gcn_dispatch code = launch->code;
	struct gcn_place *place = &resident->place;

	if (!take_unit(dispatch, die, resident))
		return false;
	dispatch->next_die = (dispatch->next_die + 1) % __builtin_popcount(launch->dies);
	for (axis = 0; axis < 3; axis++) {
		bool last = dispatch->next[axis] + 1 == launch->groups[axis];

		place->id[axis] = launch->first[axis] + dispatch->next[axis];
		place->threads[axis] = last ? launch->last_threads[axis] : launch->threads[axis];
	}
	for (axis = 0; axis < 3 && ++dispatch->next[axis] == launch->groups[axis]; axis++)
		dispatch->next[axis] = 0;
	dispatch->all_started = axis == 3;

	place->scratch = scratch_of(dispatch, die, place->engine, resident - dispatch->residents);
	resident->dispatch = dispatch;
	resident->reader = dispatch->reader;
	resident->reader.die = place->die;
	code.host = (struct gcn_host){ .access = access_memory,
				       .clock = read_clock,
				       .wave_ended = wave_ended,
				       .context = resident };
	resident->group = gcn_create(&code, place);
	dispatch->resident_count++;
	for (unsigned int wave = 0; wave < waves_of(launch, place->threads); wave++)
		cp_trace_wave(dispatch->queue, place, nth_bit(resident->slots, wave), false);
	return true;
}

static void end_group(struct resident *resident)
{
	*slots_of(resident->dispatch->queue->gpu, &resident->place) &= ~resident->slots;
	gcn_destroy(resident->group);
	resident->group = NULL;
	resident->dispatch->resident_count--;
}

static void report_fault(struct amdcp_queue *queue, enum gcn_result result,
			 const struct gcn_fault *wave)
{
	struct amdcp_fault fault = { .pc = wave->pc, .address = wave->address, .trap = wave->trap };

	fault.error = result == GCN_TRAP	     ? AMDCP_WAVE_TRAP :
		      result == GCN_MEMORY_VIOLATION ? AMDCP_WAVE_VIOLATION :
						       AMDCP_ILLEGAL_INSTRUCTION;
	snprintf(fault.message, sizeof(fault.message), "a wave stopped at %#" PRIx64 ": %s",
		 wave->pc, wave->message);
	if (result == GCN_UNSUPPORTED || result == GCN_BAD_SETUP)
		cp_complain(queue->gpu, "%s", fault.message);
	/* A page fault has been reported already, and this is then ignored. */
	cp_fault(queue, &fault);
}

/* Whether the group has ended. */
static bool run_group(struct resident *resident)
{
	struct amdcp_queue *queue = resident->dispatch->queue;
	struct gcn_fault fault = { 0 };
	enum gcn_result result = gcn_run(resident->group, SLICE, &fault);

	if (result == GCN_RUNNING)
		return false;
	if (result == GCN_DONE)
		cp_count_group(queue, &resident->place, gcn_counts(resident->group));
	else
		report_fault(queue, result, &fault);
	end_group(resident);
	return true;
}

bool cp_dispatch_run(struct dispatch *dispatch)
{
	struct amdcp_queue *queue = dispatch->queue;

	if (dispatch->launch.code.scratch_wave_bytes && !queue->scratch_user)
		queue->scratch_user = dispatch;
	if (dispatch->launch.code.scratch_wave_bytes && queue->scratch_user != dispatch)
		return false;
	for (unsigned int slices = 0; slices < SLICES_PER_TURN && !queue->faulted; slices++) {
		struct resident *resident;

		if (dispatch->all_started && !dispatch->resident_count)
			break;
		while (dispatch->all_started && !dispatch->residents[dispatch->turn].group)
			dispatch->turn = (dispatch->turn + 1) % dispatch->limit;
		resident = &dispatch->residents[dispatch->turn];
		if ((!resident->group && !start_group(dispatch, resident)) || !run_group(resident))
			dispatch->turn = (dispatch->turn + 1) % dispatch->limit;
	}
	return dispatch->all_started && !dispatch->resident_count;
}

void cp_dispatch_destroy(struct dispatch *dispatch)
{
	if (!dispatch)
		return;
	for (unsigned int i = 0; dispatch->resident_count; i++)
		if (dispatch->residents[i].group)
			end_group(&dispatch->residents[i]);
	if (dispatch->queue->scratch_user == dispatch)
		dispatch->queue->scratch_user = NULL;
	free(dispatch);
}

/* COMPUTE_TMPRING_SIZE counts a die's waves on gfx9, and an engine's later. */
static enum step set_up_scratch(struct dispatch *dispatch)
{
	static const struct {
		uint8_t size_bits;
		uint16_t unit;
	} formats[AMDCP_LEVELS] = { { 13, 1024 }, { 15, 256 }, { 18, 256 } };
	struct amdcp_queue *queue = dispatch->queue;
	const struct amdcp_chip *chip = &queue->gpu->chip;
	struct launch *launch = &dispatch->launch;
	uint32_t waves = BITS(launch->tmpring_size, 0, 12);
	uint32_t bytes = BITS(launch->tmpring_size, 12, formats[chip->level].size_bits) *
			 formats[chip->level].unit;
	uint64_t end;

	if (!(launch->code.rsrc2 & RSRC2_SCRATCH_EN) || !bytes)
		return STEP_DONE;
	if (chip->level == AMDCP_GFX9 && waves % chip->engines)
		return cp_bad_packet(queue, "%u scratch waves do not divide among the engines",
				     waves);
	waves /= chip->level == AMDCP_GFX9 ? chip->engines : 1;
	if (waves < dispatch->waves)
		return cp_bad_packet(
			queue,
			"a group of %u waves would never start: an engine has scratch for %u",
			dispatch->waves, waves);
	launch->code.scratch_wave_bytes = bytes;
	dispatch->scratch_waves_per_engine = waves;
	dispatch->limit = CP_MIN(dispatch->limit, waves / dispatch->waves);
	end = launch->scratch +
	      (uint64_t)bytes * waves * chip->engines * __builtin_popcount(launch->dies);
	if (!cp_is_mapped(queue, end - 1, AMDCP_WRITE))
		return cp_bad_packet(queue,
				     "the scratch that COMPUTE_TMPRING_SIZE describes, %#" PRIx64
				     " to %#" PRIx64 ", is not all mapped",
				     launch->scratch, end);
	return STEP_DONE;
}

static enum step check_units(struct dispatch *dispatch)
{
	struct amdcp_queue *queue = dispatch->queue;
	const struct amdcp_chip *chip = &queue->gpu->chip;

	for_each_die(die, dispatch->launch.dies) {
		struct selection picked = cp_selection(queue->gpu, queue->config.first_die + die);
		struct gcn_place place;
		unsigned int index = 0;

		for (unsigned int engine = 0; engine < chip->engines; engine++)
			dispatch->masks[die][engine] = *cp_engine_mask(queue, die, engine);
		while (index < unit_indices(chip) && !unit_at(dispatch, die, index, &place))
			index++;
		if (index == unit_indices(chip))
			return cp_bad_packet(
				queue,
				"the masks leave die %u no compute unit, so its groups would never start",
				die);
		if (picked.engine != CP_EVERY || picked.array != CP_EVERY ||
		    picked.instance != CP_EVERY)
			return cp_bad_packet(queue,
					     "a dispatch finds GRBM_GFX_INDEX not broadcasting");
	}
	return STEP_DONE;
}

static enum gcn_isa isa_of(const struct amdcp_chip *chip)
{
	if (chip->level == AMDCP_GFX9)
		return chip->target == 90500 ? GCN_GFX950 : GCN_GFX942;
	return chip->level == AMDCP_GFX11 ? GCN_GFX11 : GCN_GFX12;
}

enum step cp_dispatch(struct amdcp_queue *queue, const struct launch *launch)
{
	const uint32_t *threads = launch->threads, *last = launch->last_threads;
	uint64_t count = (uint64_t)threads[0] * threads[1] * threads[2];
	struct amdcp *gpu = queue->gpu;
	struct dispatch *dispatch;

	if (!count || count > MAX_THREADS || last[0] > threads[0] || last[1] > threads[1] ||
	    last[2] > threads[2])
		return cp_bad_packet(queue, "a group cannot have %u x %u x %u threads", threads[0],
				     threads[1], threads[2]);
	if (launch->code.entry % 256)
		return cp_bad_packet(queue, "the code at %#" PRIx64 " is misaligned",
				     launch->code.entry);
	if (gpu->retire_only || !launch->groups[0] || !launch->groups[1] || !launch->groups[2])
		return STEP_DONE;
	dispatch = cp_allocate(sizeof(*dispatch));
	dispatch->queue = queue;
	dispatch->launch = *launch;
	dispatch->launch.code.isa = isa_of(&gpu->chip);
	dispatch->launch.code.private_base = BITS(queue->config.sh_mem_bases, 0, 16) << 48;
	dispatch->launch.code.shared_base = BITS(queue->config.sh_mem_bases, 16, 16) << 48;
	dispatch->reader =
		(struct reader){ .serial = ++gpu->serial, .ordered_after = queue->waited_for };
	dispatch->waves = waves_of(launch, threads);
	dispatch->limit = MAX_RESIDENT;
	if (check_units(dispatch) || set_up_scratch(dispatch)) {
		free(dispatch);
		return STEP_STOP;
	}
	cp_add_job(queue, (struct job){ .dispatch = dispatch });
	return STEP_DONE;
}
