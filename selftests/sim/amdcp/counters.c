// SPDX-License-Identifier: MIT
/*
 * Performance counters of GRBM, SQ and L2. Registers are from gc_*_offset.h and gc_*_sh_mask.h,
 * and events from rocprofiler's counter_defs.yaml. An event that is not listed here stays at 0.
 */
#include "amdcp/cp.h"

#define CP_PERFMON_CNTL	     0xd808
#define GRBM_COUNTER_LO	     0xd040 /* 3 apart */
#define GRBM_SELECT	     0xd840
#define SQ_COUNTER_LO	     0xd1c0 /* 2 apart */
#define SQ_SELECT	     0xd9c0
#define SQ_PERFCOUNTER_CTRL  0xd9e0
#define SQ_PERFCOUNTER_MASK  0xd9e1
#define SQ_PERFCOUNTER_CTRL2 0xd9e2
#define L2_COUNTER_LO	     0xd380 /* 2 apart */

#define GRBM_COUNTERS 2
#define SQ_COUNTERS   16
#define L2_COUNTERS   4
#define L2_INSTANCES  32

#define PERFMON_SAMPLE (1u << 10)
#define CTRL_CS_EN     (1u << 6)
enum perfmon_state {
	STATE_RESET,
	STATE_COUNTING,
	STATE_STOPPED
};

enum quantity {
	WAVES,
	ALL,
	VALU,
	SALU,
	SMEM,
	LDS,
	VMEM,
	FLAT,
	BRANCHES,
	BUSY,
	WAVE_CYCLES,
	QUANTITIES
};
enum l2_event {
	L2_HIT,
	L2_MISS,
	L2_REQUEST,
	L2_EVENTS
};
enum grbm_event {
	GRBM_COUNT = 0,
	GRBM_GUI_ACTIVE = 2
};

#define NONE 0xffff
static const struct events {
	unsigned int target;
	uint16_t sq[QUANTITIES], l2[L2_EVENTS];
	uint32_t l2_selects[L2_COUNTERS];
} all_events[] = {
	{ 90402,
	  { 4, 25, 26, 60, 61, 65, 59, 62, 69, 3, 79 },
	  { 17, 19, 3 },
	  { 0xdb80, 0xdb82, 0xdb84, 0xdb85 } },
	{ 90500,
	  { 4, 25, 26, 62, 63, 67, 61, 64, 71, 3, 95 },
	  { 21, 23, 6 },
	  { 0xdb80, 0xdb82, 0xdb84, 0xdb85 } },
	{ 110000,
	  { 4, NONE, 62, 58, 59, 57, NONE, 56, NONE, 3, 24 },
	  { 42, 43, NONE },
	  { 0xdb80, 0xdb82, 0xdb84, 0xdb85 } },
	{ 120001,
	  { 4, NONE, 50, 46, 47, 45, NONE, 44, NONE, 3, 24 },
	  { 41, 42, NONE },
	  { 0xdb80, 0xdb82, 0xdb84, 0xdb86 } },
};

struct values {
	uint64_t grbm[GRBM_COUNTERS];
	uint64_t l2[L2_INSTANCES][L2_COUNTERS];
	/* gfx9 has one set for each engine, which is kept as its first unit's. */
	uint64_t sq[AMDCP_MAX_ENGINES][AMDCP_MAX_ARRAYS][CP_MAX_UNITS][SQ_COUNTERS];
};

struct counters {
	struct die {
		enum perfmon_state state;
		uint64_t since;
		uint32_t control, control2, unit_mask;
		uint32_t grbm_selects[GRBM_COUNTERS], sq_selects[SQ_COUNTERS],
			l2_selects[L2_COUNTERS];
		struct values live, sampled;
	} dies[AMDCP_MAX_DIES];
};

static const struct events *events_of(const struct amdcp *gpu)
{
	const struct events *events = all_events;

	while (events->target != gpu->chip.target)
		events++;
	return events;
}

static struct die *die_of(struct amdcp *gpu, unsigned int die)
{
	if (!gpu->counters)
		gpu->counters = cp_allocate(sizeof(*gpu->counters));
	return &gpu->counters->dies[die];
}

static bool is_gfx9(const struct amdcp *gpu)
{
	return gpu->chip.level == AMDCP_GFX9;
}

/* Later generations gate the counters' clocks. */
static bool is_counting(const struct amdcp *gpu, const struct die *die)
{
	return die->state == STATE_COUNTING && (gpu->stable_power || is_gfx9(gpu));
}

static void set_state(struct amdcp *gpu, struct die *die, uint32_t value)
{
	uint64_t now = cp_now(gpu);

	for (unsigned int i = 0; i < GRBM_COUNTERS && is_counting(gpu, die); i++) {
		enum grbm_event event = BITS(die->grbm_selects[i], 0, 6);

		if (event == GRBM_COUNT || event == GRBM_GUI_ACTIVE)
			die->live.grbm[i] += (now - die->since) * CP_CYCLES_PER_NS;
	}
	die->since = now;
	die->state = BITS(value, 0, 4);
	if (value & PERFMON_SAMPLE)
		die->sampled = die->live;
	if (die->state == STATE_RESET)
		memset(&die->live, 0, sizeof(die->live));
}

/* Which of a die's settings a register is, as an offset; negative if none. */
static ptrdiff_t setting_at(const struct amdcp *gpu, uint32_t address)
{
	for (unsigned int i = 0; i < L2_COUNTERS; i++)
		if (address == events_of(gpu)->l2_selects[i])
			return offsetof(struct die, l2_selects) + 4 * i;
	if (address - GRBM_SELECT < GRBM_COUNTERS)
		return offsetof(struct die, grbm_selects) + 4 * (address - GRBM_SELECT);
	if (address - SQ_SELECT < SQ_COUNTERS)
		return offsetof(struct die, sq_selects) + 4 * (address - SQ_SELECT);
	if (address == SQ_PERFCOUNTER_CTRL)
		return offsetof(struct die, control);
	if (address == SQ_PERFCOUNTER_CTRL2)
		return offsetof(struct die, control2);
	return address == SQ_PERFCOUNTER_MASK && is_gfx9(gpu) ?
		       (ptrdiff_t)offsetof(struct die, unit_mask) :
		       -1;
}

bool cp_counters_write(struct amdcp *gpu, unsigned int die, uint32_t address, uint32_t value)
{
	struct selection picked = cp_selection(gpu, die);
	ptrdiff_t setting = setting_at(gpu, address);

	if (address == CP_PERFMON_CNTL)
		set_state(gpu, die_of(gpu, die), value);
	if (setting < 0)
		return address == CP_PERFMON_CNTL;
	if (picked.engine != CP_EVERY || picked.array != CP_EVERY || picked.instance != CP_EVERY)
		cp_complain(gpu,
			    "register %#x is written to some units only, which is not simulated",
			    address);
	memcpy((char *)die_of(gpu, die) + setting, &value, sizeof(value));
	return true;
}

static uint64_t read_sq(struct amdcp *gpu, unsigned int die, unsigned int counter)
{
	struct selection picked = cp_selection(gpu, die);
	unsigned int engine = picked.engine, array = is_gfx9(gpu) ? 0 : picked.array;
	unsigned int unit = is_gfx9(gpu) ? 0 : (unsigned int)picked.instance >> 2;

	if (engine < gpu->chip.engines && array < gpu->chip.arrays && unit < CP_MAX_UNITS &&
	    (is_gfx9(gpu) || cp_unit_mask(&gpu->chip, die, engine, array) >> unit & 1))
		return die_of(gpu, die)->sampled.sq[engine][array][unit][counter];
	cp_complain(gpu, "an SQ counter is read while GRBM_GFX_INDEX, %#x, picks no working unit",
		    gpu->gfx_index[die]);
	return 0;
}

static unsigned int l2_instances(const struct amdcp *gpu)
{
	return is_gfx9(gpu) ? L2_INSTANCES / 2 : L2_INSTANCES;
}

static uint64_t read_l2(struct amdcp *gpu, unsigned int die, unsigned int counter)
{
	unsigned int instance = cp_selection(gpu, die).instance;

	if (instance < l2_instances(gpu))
		return die_of(gpu, die)->sampled.l2[instance][counter];
	cp_complain(gpu, "an L2 counter is read while GRBM_GFX_INDEX, %#x, picks no instance",
		    gpu->gfx_index[die]);
	return 0;
}

bool cp_counters_read(struct amdcp *gpu, unsigned int die, uint32_t address, uint32_t *value)
{
	uint32_t grbm = address - GRBM_COUNTER_LO, sq = address - SQ_COUNTER_LO,
		 l2 = address - L2_COUNTER_LO;

	if (grbm < 3 * GRBM_COUNTERS && grbm % 3 < 2) {
		*value = die_of(gpu, die)->sampled.grbm[grbm / 3] >> grbm % 3 * 32;
	} else if (l2 < 2 * L2_COUNTERS) {
		*value = read_l2(gpu, die, l2 / 2) >> l2 % 2 * 32;
	} else if (is_gfx9(gpu) && sq < 2 * SQ_COUNTERS) {
		*value = read_sq(gpu, die, sq / 2) >> sq % 2 * 32;
	} else if (sq < SQ_COUNTERS && sq % 2 == 0) {
		/* Half as many, of 32 bits: counter n has the select 2n. */
		uint64_t count = read_sq(gpu, die, sq);

		*value = CP_MIN(count, UINT32_MAX);
	} else {
		return false;
	}
	return true;
}

static bool counts_waves_of(struct amdcp_queue *queue, const struct die *die,
			    const struct gcn_place *place)
{
	unsigned int vmid = queue->config.vmid;

	if (!is_counting(queue->gpu, die) || !(die->control & CTRL_CS_EN) ||
	    !queue->registers[place->die - queue->config.first_die][COMPUTE_PERFCOUNT_ENABLE])
		return false;
	if (is_gfx9(queue->gpu))
		return BITS(die->control, 16 + vmid, 1) && BITS(die->unit_mask, place->unit, 1);
	return BITS(die->control2, 1 + vmid, 1);
}

void cp_count_group(struct amdcp_queue *queue, const struct gcn_place *place,
		    const struct gcn_counts *counts)
{
	uint64_t all = counts->valu + counts->salu + counts->smem + counts->lds + counts->vmem +
		       counts->branches;
	/* An instruction takes one cycle, and compiled code reaches memory by flat ones alone. */
	const uint64_t amounts[QUANTITIES] = { counts->waves, all,	    counts->valu,
					       counts->salu,  counts->smem, counts->lds,
					       counts->vmem,  counts->vmem, counts->branches,
					       all,	      all };
	struct amdcp *gpu = queue->gpu;
	struct die *die;
	uint64_t *values;

	if (!gpu->counters || !counts_waves_of(queue, die_of(gpu, place->die), place))
		return;
	die = die_of(gpu, place->die);
	values = die->live.sq[place->engine][place->array][is_gfx9(gpu) ? 0 : place->unit];
	for (unsigned int i = 0; i < SQ_COUNTERS; i++) {
		bool has_simds = !is_gfx9(gpu) || BITS(die->sq_selects[i], 24, 4);

		for (enum quantity quantity = 0; quantity < QUANTITIES && has_simds; quantity++)
			if (events_of(gpu)->sq[quantity] == BITS(die->sq_selects[i], 0, 9))
				values[i] += amounts[quantity];
	}
}

void cp_count_l2(struct amdcp *gpu, unsigned int number, uint64_t address, bool hit)
{
	const uint16_t *events = events_of(gpu)->l2;
	struct die *die = die_of(gpu, number);

	for (unsigned int i = 0; i < L2_COUNTERS && is_counting(gpu, die); i++) {
		unsigned int event = BITS(die->l2_selects[i], 0, 10);

		if (event == events[hit ? L2_HIT : L2_MISS] || event == events[L2_REQUEST])
			die->live.l2[address / 256 % l2_instances(gpu)][i]++;
	}
}
