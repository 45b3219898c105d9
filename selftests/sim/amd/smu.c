// SPDX-License-Identifier: MIT
/*
 * The power controller's two mailboxes, as smu_cmn.c drives them. Messages are numbered by
 * smu_v13_0_6_ppsmc.h, smu_v13_0_0_ppsmc.h and smu_v14_0_2_ppsmc.h. Clocks are constructed.
 */
#include <string.h>

#include "amd/hub.h"

#define DEBUG_MODE1_RESET  2
#define RESET_MODE_1	   1
#define INTERRUPTS_ENABLED 1 /* MP1_FIRMWARE_FLAGS */
#define ALL_FEATURES	   0x0003ffff7fffffff
#define CLOCKS		   8
#define LEVELS		   4
#define LEVEL_MHZ	   500
#define COUNT_LEVELS	   0xff
#define POWER_LIMIT_WATTS  300

enum result {
	OK = 0x1,
	TOO_EARLY = 0xfd,
	UNKNOWN = 0xfe,
	FAILED = 0xff,
};

enum word {
	MESSAGE,
	ARGUMENT,
	RESPONSE,
	DEBUG_MESSAGE,
	DEBUG_ARGUMENT,
	DEBUG_RESPONSE,
	FIRMWARE_FLAGS,
	VERSION,
	WORDS,
};

struct smu {
	uint32_t words[WORDS];
	struct task task;
	uint32_t argument; /* as it was when the message came */
	uint64_t features; /* those that run */
	bool gfxoff;
	uint64_t table;
	uint16_t floors[CLOCKS]; /* in MHz */
};

enum action {
	ACKNOWLEDGE,
	TEST,
	GET_VERSION,
	GET_INTERFACE,
	SET_TABLE_HIGH,
	SET_TABLE_LOW,
	ENABLE_FEATURES,
	DISABLE_FEATURES,
	ENABLE_LOW,
	ENABLE_HIGH,
	DISABLE_LOW,
	DISABLE_HIGH,
	GET_LOW,
	GET_HIGH,
	ALLOW_GFXOFF,
	FORBID_GFXOFF,
	GET_POWER_LIMIT,
	SET_POWER_LIMIT,
	UNLOAD,
	RESET,
	/* These need the features on. */
	GET_LEVEL,
	GET_LOWEST,
	GET_HIGHEST,
	SET_FLOOR,
	SET_CEILING,
	SET_GFX_FLOOR,
};

static const struct message {
	const char *name;
	uint8_t ids[GFX_LEVELS]; /* 0 where there is none */
	enum action action;
} messages[] = {
	{ "TestMessage", { 0x01, 0x01, 0x01 }, TEST },
	{ "GetSmuVersion", { 0x02, 0x02, 0x02 }, GET_VERSION },
	{ "GfxDriverReset", { 0x03, 0, 0 }, RESET },
	{ "GetDriverIfVersion", { 0x04, 0x03, 0x03 }, GET_INTERFACE },
	{ "SetAllowedFeaturesMaskLow", { 0, 0x04, 0x04 }, ACKNOWLEDGE },
	{ "SetAllowedFeaturesMaskHigh", { 0, 0x05, 0x05 }, ACKNOWLEDGE },
	{ "EnableAllSmuFeatures", { 0x05, 0x06, 0x06 }, ENABLE_FEATURES },
	{ "DisableAllSmuFeatures", { 0x06, 0x07, 0x07 }, DISABLE_FEATURES },
	{ "EnableSmuFeaturesLow", { 0, 0x08, 0x08 }, ENABLE_LOW },
	{ "EnableSmuFeaturesHigh", { 0, 0x09, 0x09 }, ENABLE_HIGH },
	{ "DisableSmuFeaturesLow", { 0, 0x0a, 0x0a }, DISABLE_LOW },
	{ "DisableSmuFeaturesHigh", { 0, 0x0b, 0x0b }, DISABLE_HIGH },
	{ "GetRunningSmuFeaturesLow", { 0x0b, 0x0c, 0x0c }, GET_LOW },
	{ "GetRunningSmuFeaturesHigh", { 0x0c, 0x0d, 0x0d }, GET_HIGH },
	{ "SetDriverDramAddrHigh", { 0x0d, 0x0e, 0x0e }, SET_TABLE_HIGH },
	{ "SetDriverDramAddrLow", { 0x0e, 0x0f, 0x0f }, SET_TABLE_LOW },
	{ "SetToolsDramAddrHigh", { 0x0f, 0x10, 0x10 }, ACKNOWLEDGE },
	{ "SetToolsDramAddrLow", { 0x10, 0x11, 0x11 }, ACKNOWLEDGE },
	{ "UseDefaultPPTable", { 0, 0x14, 0x14 }, ACKNOWLEDGE },
	{ "SetSoftMinByFreq", { 0x13, 0x19, 0x19 }, SET_FLOOR },
	{ "SetSoftMaxByFreq", { 0x14, 0x1a, 0x1a }, SET_CEILING },
	{ "GetMinDpmFreq", { 0x15, 0x1d, 0x1d }, GET_LOWEST },
	{ "GetMaxDpmFreq", { 0x16, 0x1e, 0x1e }, GET_HIGHEST },
	{ "GetDpmFreqByIndex", { 0x17, 0x1f, 0x1f }, GET_LEVEL },
	{ "OverridePcieParameters", { 0, 0x20, 0x20 }, ACKNOWLEDGE },
	{ "SetWorkloadMask", { 0, 0x24, 0x24 }, ACKNOWLEDGE },
	{ "AllowGfxOff", { 0, 0x28, 0x28 }, ALLOW_GFXOFF },
	{ "DisallowGfxOff", { 0, 0x29, 0x29 }, FORBID_GFXOFF },
	{ "PrepareMp1ForUnload", { 0, 0x2e, 0x2e }, UNLOAD },
	{ "SetPptLimit", { 0x18, 0x32, 0x32 }, SET_POWER_LIMIT },
	{ "GetPptLimit", { 0x19, 0x33, 0x33 }, GET_POWER_LIMIT },
	{ "NotifyPowerSource", { 0, 0x35, 0x35 }, ACKNOWLEDGE },
	{ "RunDcBtc", { 0, 0x36, 0x36 }, ACKNOWLEDGE },
	{ "SetSoftMinGfxClk", { 0x30, 0, 0 }, SET_GFX_FLOOR },
	{ "SetSoftMaxGfxClk", { 0x31, 0, 0 }, SET_CEILING },
	{ "GetMinGfxDpmFreq", { 0x32, 0, 0 }, GET_LOWEST },
	{ "GetMaxGfxDpmFreq", { 0x33, 0, 0 }, GET_HIGHEST },
	{ "PrepareForDriverUnload", { 0x34, 0, 0 }, ACKNOWLEDGE },
};

/* SMU13_0_6_DRIVER_IF_VERSION and its like. */
static const uint32_t interfaces[GFX_LEVELS] = { 0x08042024, 0x3d, 0x2e };
/* The Radeons' are those of their files. */
static const uint32_t versions[GFX_LEVELS] = { 0x557f00, 0x4e8700, 0x685000 };

static enum result set_clock(struct gpu *gpu, struct smu *smu, enum action action, uint32_t *value)
{
	unsigned int clock = action == SET_GFX_FLOOR ? CLOCKS - 1 : *value >> 16;
	uint16_t low = *value;

	if (clock >= CLOCKS || (action == GET_LEVEL && low >= LEVELS && low != COUNT_LEVELS)) {
		gpu_complain(gpu, "the SMU has no clock or level %#x", *value);
		return FAILED;
	}
	if (action == GET_LEVEL)
		*value = low == COUNT_LEVELS ? LEVELS : (low + 1) * LEVEL_MHZ;
	else if (action == GET_LOWEST || action == GET_HIGHEST)
		*value = action == GET_LOWEST ? LEVEL_MHZ : LEVELS * LEVEL_MHZ;
	else if (action != SET_CEILING)
		smu->floors[clock] = low;
	return OK;
}

static enum result enable_features(struct gpu *gpu, struct smu *smu)
{
	struct spot spot;

	if (!smu->table) {
		gpu_complain(gpu,
			     "the SMU's features were enabled before it had the driver's table");
		return TOO_EARLY;
	}
	if (!hub_locate(gpu->mm_hubs[0], 0, smu->table, true, "the SMU's table", &spot))
		return FAILED;
	smu->features = ALL_FEATURES;
	return OK;
}

static enum result act(struct gpu *gpu, struct smu *smu, enum action action, uint32_t *value)
{
	switch (action) {
	case ACKNOWLEDGE:
		return OK;
	case TEST:
		++*value;
		return OK;
	case GET_VERSION:
		*value = smu->words[VERSION];
		return OK;
	case GET_INTERFACE:
		*value = interfaces[gpu->chip->level];
		return OK;
	case SET_TABLE_HIGH:
		smu->table = join(smu->table, *value);
		return OK;
	case SET_TABLE_LOW:
		smu->table = join(*value, smu->table >> 32);
		return OK;
	case ENABLE_FEATURES:
		return enable_features(gpu, smu);
	case DISABLE_FEATURES:
		smu->features = 0;
		return OK;
	case ENABLE_LOW:
	case ENABLE_HIGH:
		smu->features |= (uint64_t)*value << 32 * (action == ENABLE_HIGH);
		return OK;
	case DISABLE_LOW:
	case DISABLE_HIGH:
		smu->features &= ~((uint64_t)*value << 32 * (action == DISABLE_HIGH));
		return OK;
	case GET_LOW:
	case GET_HIGH:
		*value = smu->features >> 32 * (action == GET_HIGH);
		return OK;
	case ALLOW_GFXOFF:
	case FORBID_GFXOFF:
		smu->gfxoff = action == ALLOW_GFXOFF;
		return OK;
	case GET_POWER_LIMIT:
		*value = POWER_LIMIT_WATTS;
		return OK;
	case SET_POWER_LIMIT:
		if (*value <= POWER_LIMIT_WATTS)
			return OK;
		gpu_complain(gpu, "the power limit was raised to %u W", *value);
		return FAILED;
	case UNLOAD:
		smu->words[FIRMWARE_FLAGS] = 0;
		return OK;
	case RESET:
		gpu->mode1.answered = true;
		return OK;
	default:
		if (smu->features)
			return set_clock(gpu, smu, action, value);
		gpu_complain(gpu,
			     "the SMU was asked about clocks before its features were enabled");
		return TOO_EARLY;
	}
}

static const struct message *find_message(const struct gpu *gpu, uint32_t id)
{
	for (size_t i = 0; id && i < SIM_COUNT(messages); i++) {
		if (messages[i].ids[gpu->chip->level] == id)
			return &messages[i];
	}
	return NULL;
}

static uint32_t read_word(struct unit *unit, unsigned int key)
{
	return ((struct smu *)unit->state)->words[key];
}

static uint32_t read_response(struct unit *unit, unsigned int key)
{
	struct smu *smu = unit->state;
	struct gpu *gpu = unit->gpu;
	const struct message *message = find_message(gpu, smu->words[MESSAGE]);
	enum gpu_step step = message && message->action == RESET ? STEP_NONE : STEP_SMU;

	if (!task_ends(gpu, &smu->task, step))
		return smu->words[key];
	if (!message) {
		gpu_complain(gpu, "the SMU's message %#x is unknown or not simulated",
			     smu->words[MESSAGE]);
		return smu->words[key] = UNKNOWN;
	}
	gpu_trace(gpu, "# SMU message %s %#x", message->name, smu->argument);
	smu->words[key] =
		gpu_refuses(gpu, step) ? FAILED : act(gpu, smu, message->action, &smu->argument);
	smu->words[ARGUMENT] = smu->argument;
	return smu->words[key];
}

/* Without its firmware it gives no answer, which is how drivers find that out. */
static void send(struct gpu *gpu, struct smu *smu)
{
	const struct message *message = find_message(gpu, smu->words[MESSAGE]);

	gpu_count(gpu, "smu_messages");
	if (smu->words[RESPONSE])
		gpu_complain(gpu,
			     "the SMU was sent a message before its last response was cleared");
	if (!smu->words[FIRMWARE_FLAGS])
		return;
	smu->argument = smu->words[ARGUMENT];
	if (message && message->action == RESET) {
		if ((uint16_t)smu->argument != RESET_MODE_1)
			gpu_complain(gpu, "a reset of mode %#x is not simulated", smu->argument);
		mode1_ask(gpu, false);
		if (gpu->mode1.phase != MODE1_ASKED)
			return;
	}
	smu->task = TASK_STARTED;
}

static void write_main(struct unit *unit, unsigned int key, uint32_t value)
{
	struct smu *smu = unit->state;

	if (smu->task.running) {
		gpu_shortcut(unit->gpu,
			     "the SMU's mailbox was written without waiting for its response");
		smu->task.running = false;
	}
	smu->words[key] = value;
	if (key == MESSAGE)
		send(unit->gpu, smu);
}

/* It works whatever state the firmware is in. amdgpu clears the response after the message. */
static void write_debug(struct unit *unit, unsigned int key, uint32_t value)
{
	struct smu *smu = unit->state;

	smu->words[key] = value;
	if (key != DEBUG_MESSAGE)
		return;
	if (value == DEBUG_MODE1_RESET)
		mode1_ask(unit->gpu, true);
	else
		gpu_complain(unit->gpu, "the SMU's debug message %#x is unknown or not simulated",
			     value);
}

static uint32_t read_debug_response(struct unit *unit, unsigned int key)
{
	return unit->gpu->mode1.phase == MODE1_ASKED ? OK : read_word(unit, key);
}

/* mp_14_0_2_offset.h counts them from the next segment, to the same addresses. */
#define C2PMSG(n, gfx9, ...)                               \
	{ "MP1_SMN_C2PMSG_" #n,                            \
	  { gfx9, AT(0, 0x240 + (n)), AT(1, 0x40 + (n)) }, \
	  __VA_ARGS__,                                     \
	  REG_ENDS_RESET }
/* In bytes, as RREG32_PCIE() takes them. */
#define SMN(address) AT(ABSOLUTE, (address) / 4)

static const struct reg regs[] = {
	C2PMSG(66, AT(0, 0x282), read_word, write_main, MESSAGE),
	C2PMSG(82, AT(0, 0x292), read_word, write_main, ARGUMENT),
	C2PMSG(90, AT(0, 0x29a), read_response, write_main, RESPONSE),
	C2PMSG(75, NOWHERE, read_word, write_debug, DEBUG_MESSAGE),
	C2PMSG(53, NOWHERE, read_word, write_debug, DEBUG_ARGUMENT),
	C2PMSG(54, NOWHERE, read_debug_response, write_debug, DEBUG_RESPONSE),
	REG(MP1_FIRMWARE_FLAGS, SMN(0x3b10028), SMN(0x3b10024), SMN(0x3b10024), read_word, NULL,
	    FIRMWARE_FLAGS, 0),
	REG(MP1_PUB_SCRATCH0, SMN(0x3b10090), NOWHERE, NOWHERE, read_word, NULL, VERSION, 0),
};

void smu_start(struct gpu *gpu)
{
	struct smu *smu = gpu->smu->state;

	smu->words[FIRMWARE_FLAGS] = INTERRUPTS_ENABLED;
	smu->words[RESPONSE] = OK;
}

bool smu_allows_gfxoff(const struct gpu *gpu)
{
	return ((struct smu *)gpu->smu->state)->gfxoff;
}

uint32_t smu_version(const struct gpu *gpu)
{
	return read_word(gpu->smu, VERSION);
}

static void create(struct gpu *gpu)
{
	struct smu *smu;

	gpu->smu = gpu_add_unit(gpu, &smu_part, HWID_MP1, 0, sizeof(*smu));
	smu = gpu->smu->state;
	smu->words[VERSION] = versions[gpu->chip->level];
	if (gpu->chip->level == GFX9 && sim_option(gpu->card, "old-pmfw"))
		smu->words[VERSION] = 0x556e00;
	gpu_map(gpu->smu, regs, SIM_COUNT(regs), 0, 0);
}

/* An Instinct's firmware comes from its flash. */
static void enter_stage(struct unit *unit)
{
	struct smu *smu = unit->state;
	struct gpu *gpu = unit->gpu;

	*smu = (struct smu){ .words[VERSION] = smu->words[VERSION],
			     .features = gpu->stage >= STAGE_READY ? ALL_FEATURES : 0 };
	if (gpu->chip->level == GFX9 || gpu->stage >= STAGE_READY)
		smu_start(gpu);
}

static const char *unfit(struct unit *unit)
{
	const struct smu *smu = unit->state;

	if (unit->gpu->trouble.fired)
		return "the card does not answer";
	if (smu->task.running || unit->gpu->mode1.phase == MODE1_ASKED)
		return "a message is under way";
	if (smu->features && smu->features != ALL_FEATURES)
		return "some of its features are left off";
	for (unsigned int clock = 0; clock < CLOCKS; clock++) {
		if (smu->floors[clock] > LEVEL_MHZ)
			return "a clock is held above its lowest level";
	}
	return NULL;
}

static void abandon(struct unit *unit)
{
	struct smu *smu = unit->state;

	smu->task.running = false;
	smu->words[RESPONSE] = smu->words[FIRMWARE_FLAGS] ? OK : 0;
}

const struct part smu_part = {
	.name = "SMU",
	.create = create,
	.enter_stage = enter_stage,
	.unfit = unfit,
	.abandon = abandon,
};
