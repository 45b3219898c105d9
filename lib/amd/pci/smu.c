// SPDX-License-Identifier: MIT
/*
 * The SMU, which manages power: amdgpu_smu.c, smu_cmn.c and smu_v1{3,4}_0*.c. It keeps the limits
 * that the board came with, and no message here can raise one.
 */
#include "amd/pci/internal.h"

enum mailbox_register {
	DEBUG_ARGUMENT = 53,
	DEBUG_RESPONSE = 54,
	MESSAGE = 66,
	DEBUG_MESSAGE = 75,
	ARGUMENT = 82,
	RESPONSE = 90,
};

#define RESPONSE_OK	   1
#define INTERRUPTS_ENABLED 1u
#define GET_SMU_VERSION	   0x2
#define RESET_MODE_1	   1
#define MHZ_MASK	   0xffff

/* PPCLK_e. Their places in pci_card.pinned are their places here. */
static const uint32_t clock_ids[] = { 0 /* PPCLK_GFXCLK */, 2 /* PPCLK_UCLK */ };

static struct reg mailbox(const struct pci_card *card, enum mailbox_register number)
{
	struct reg reg = reg_plus(card->chip.smu->mailbox, number);

	if (number == RESPONSE)
		reg.name = "MP1_SMN_C2PMSG_90";
	return reg;
}

static void post(struct pci_card *card, uint32_t message, uint32_t argument)
{
	amd_reg_write(&card->smu, mailbox(card, RESPONSE), 0);
	amd_reg_write(&card->smu, mailbox(card, ARGUMENT), argument);
	amd_reg_write(&card->smu, mailbox(card, MESSAGE), message);
}

/* -EREMOTEIO if the SMU answers with a refusal. A message that it does not have is not sent. */
static int ask(struct pci_card *card, uint32_t message, uint32_t argument, uint32_t *answer)
{
	const struct bare_wait wait = { .mask = ALL_ONES,
					.differs = true,
					.timeout_ns = FIRMWARE_TIMEOUT_NS };
	uint32_t response = 0;
	int err;

	if (!message)
		return 0;
	post(card, message, argument);
	err = amd_reg_wait_for(&card->smu, mailbox(card, RESPONSE), wait, &response);
	if (!err && response != RESPONSE_OK)
		err = error_set(-EREMOTEIO, "MP1_SMN_C2PMSG_90 has the refusal 0x%x", response);
	if (err)
		return error_prefix(err, "SMU message 0x%x with argument 0x%x", message, argument);
	if (answer)
		*answer = amd_reg_read(&card->smu, mailbox(card, ARGUMENT));
	return 0;
}

static int tell(struct pci_card *card, uint32_t message, uint32_t argument)
{
	return ask(card, message, argument, NULL);
}

/* smu_start_smc_engine() and smu_smc_hw_setup() */
int amd_smu_start(struct pci_card *card)
{
	const struct smu_messages *messages = card->chip.smu->messages;
	const struct bare_wait running = { "MP1_FIRMWARE_FLAGS", card->chip.smu->firmware_flags,
					   INTERRUPTS_ENABLED, INTERRUPTS_ENABLED,
					   .timeout_ns = FIRMWARE_TIMEOUT_NS };
	uint64_t table = card->vram_address + VRAM_SMU_TABLE;
	uint32_t version = 0;
	int err = amd_address_wait(card, running, NULL) ?: ask(card, GET_SMU_VERSION, 0, &version);

	bare_log(&card->bare, "SMU firmware version 0x%x", version);
	err = err ?: tell(card, messages->table_high, table >> 32);
	err = err ?: tell(card, messages->table_low, table);
	if (err)
		return err;
	/*
	 * The calibration only trims voltages, and a board whose tables the PSP does not load may
	 * refuse it.
	 */
	if (card->chip.smu->calibrates)
		err = tell(card, messages->run_btc, 0);
	if (err && err != -EREMOTEIO)
		return err;
	/*
	 * GFXOFF, under which a read of the GC can hang the machine, waits for a message of its
	 * own.
	 */
	return tell(card, messages->enable_all, 0);
}

int amd_smu_unload(struct pci_card *card)
{
	int err = tell(card, card->chip.smu->messages->unload, 0);

	return err == -EREMOTEIO ? 0 : err;
}

/* All ones will do: the reset has begun. */
static int check_response(void *context)
{
	struct pci_card *card = context;

	return amd_reg_read(&card->smu, mailbox(card, RESPONSE)) ? 0 : -EAGAIN;
}

/* The pause counts from the SMU's answer. The caller sees whether the reset took place. */
void amd_smu_reset_card(struct pci_card *card)
{
	const struct smu_gen *gen = card->chip.smu;

	if (gen->resets_by_debug_mailbox) {
		amd_reg_write(&card->smu, mailbox(card, DEBUG_ARGUMENT), 0);
		amd_reg_write(&card->smu, mailbox(card, DEBUG_MESSAGE), gen->messages->reset);
		amd_reg_write(&card->smu, mailbox(card, DEBUG_RESPONSE), 0);
	} else {
		post(card, gen->messages->reset, RESET_MODE_1);
		if (bare_poll(&card->bare, "the SMU's answer in MP1_SMN_C2PMSG_90",
			      REGISTER_TIMEOUT_NS, check_response, card))
			bare_log(&card->bare, "going on: %s", rig_error_message());
	}
	bare_delay(gen->reset_ms * NS_PER_MS);
}

static int set_range(struct pci_card *card, size_t clock, uint32_t min, uint32_t max)
{
	const struct smu_messages *messages = card->chip.smu->messages;
	uint32_t id = clock_ids[clock] << 16;

	return tell(card, messages->set_max, id | max) ?: tell(card, messages->set_min, id | min);
}

/*
 * The GC's clock is held half way up its range, where no limit on power or heat will pull it down,
 * and the memory's at its top, as in amdgpu's profile_standard.
 */
static int pin_clock(struct pci_card *card, size_t clock)
{
	const struct smu_messages *messages = card->chip.smu->messages;
	uint32_t id = clock_ids[clock] << 16, min = 0, max = 0, mhz;
	int err = ask(card, messages->get_min, id, &min) ?: ask(card, messages->get_max, id, &max);

	if (err)
		return err;
	if (!max || min > max || max > MHZ_MASK)
		return error_set(-EIO, "the SMU gives clock %u a range of %u to %u MHz",
				 clock_ids[clock], min, max);
	if (!card->pinned[clock].max)
		card->pinned[clock] = (struct pinned_clock){ min, max };
	mhz = clock ? max : (min + max) / 2;
	return set_range(card, clock, mhz, mhz);
}

/* smu_enter_umd_pstate() and smu_v13_0_set_performance_level() */
int amd_smu_pin_clocks(struct pci_card *card)
{
	const struct smu_gen *gen = card->chip.smu;
	uint32_t running = 0;
	int err = ask(card, gen->messages->running_features, 0, &running);

	running &= gen->sleep_features;
	if (!err && running) {
		err = tell(card, gen->messages->disable_features, running);
		/* amdgpu does not mind a refusal either: these only come into play when idle. */
		if (err == -EREMOTEIO)
			err = 0;
		else
			card->paused_features |= running;
	}
	for (size_t i = 0; i < (gen->names_clocks ? ARRAY_SIZE(clock_ids) : 1) && !err; i++)
		err = pin_clock(card, i);
	return err;
}

int amd_smu_unpin_clocks(struct pci_card *card)
{
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(clock_ids) && !err; i++) {
		if (card->pinned[i].max)
			err = set_range(card, i, card->pinned[i].min, card->pinned[i].max);
	}
	if (!err && card->paused_features)
		err = tell(card, card->chip.smu->messages->enable_features, card->paused_features);
	return err;
}
