// SPDX-License-Identifier: MIT
/* The order of the boot and of the close. */
#include "amd/pci/internal.h"

static int start_memory_hub(struct pci_card *card)
{
	return amd_tables_create(card) ?: amd_hub_start_memory(card);
}

static int start_gfx_hub(struct pci_card *card)
{
	return amd_memory_start(card) ?: amd_hub_start_gfx(card);
}

static int test_compute_ring(struct pci_card *card)
{
	return amd_test_ring(card, AMD_RING_PM4);
}

static int test_sdma_ring(struct pci_card *card)
{
	return amd_test_ring(card, AMD_RING_SDMA);
}

static const struct step {
	const char *name;
	int (*run)(struct pci_card *card);
	enum {
		ALWAYS,
		IF_COLD,
		IF_UNLOADED
	} when;
} steps[] = {
	{ "discovery", amd_discover, ALWAYS },
	{ "firmware files", amd_firmware_find, ALWAYS },
	{ "reset", amd_take_over, ALWAYS },
	{ "bus interface", amd_nbio_start, ALWAYS },
	{ "memory hub", start_memory_hub, ALWAYS },
	{ "interrupt ring", amd_interrupts_start, ALWAYS },
	{ "secure OS", amd_psp_start_os, IF_COLD },
	{ "PSP ring", amd_psp_create_ring, IF_UNLOADED },
	{ "trusted memory", amd_psp_reserve_memory, IF_UNLOADED },
	{ "firmware load", amd_psp_load_firmware, IF_UNLOADED },
	{ "SMU", amd_smu_start, IF_UNLOADED },
	{ "RLC", amd_gc_await_rlc, ALWAYS },
	{ "graphics hub", start_gfx_hub, ALWAYS },
	{ "command processor", amd_gc_start, ALWAYS },
	{ "copy engines", amd_sdma_start, ALWAYS },
	{ "compute ring test", test_compute_ring, ALWAYS },
	{ "copy ring test", test_sdma_ring, ALWAYS },
};

struct running {
	struct pci_card *card;
	const struct step *step;
};

static int run_step(void *context)
{
	const struct running *running = context;

	return running->step->run(running->card) ?: amd_check_answers(running->card);
}

static bool is_needed(const struct pci_card *card, const struct step *step)
{
	return step->when == ALWAYS || !card->is_warm ||
	       (step->when == IF_UNLOADED && card->chip.psp->reloads);
}

int amd_boot(struct pci_card *card)
{
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(steps) && !err; i++) {
		const struct bare_stage stage = { steps[i].name, run_step };
		struct running running = { card, &steps[i] };

		if (is_needed(card, &steps[i]))
			err = bare_run_stages(&card->bare, "boot", &stage, 1, &running);
	}
	amd_firmware_free(card);
	if (err && card->interrupts.memory.priv)
		amd_interrupts_stop(card);
	return err;
}

/* amdgpu resets a Radeon that it finds running, but expects an MI300 to be as it leaves one. */
static int unload_firmware(struct pci_card *card)
{
	int err = amd_smu_unload(card);

	if (err)
		return err;
	amd_gc_halt_rlc(card);
	return amd_psp_destroy_tmr(card);
}

static int stop_engines(struct pci_card *card)
{
	int err = amd_gc_clock_counters(card, false) ?: amd_smu_unpin_clocks(card);

	if (err)
		return err;
	amd_sdma_halt(card);
	amd_gc_halt(card);
	if (card->chip.psp->reloads)
		err = unload_firmware(card);
	err = err ?: amd_psp_destroy_ring(card);
	amd_interrupts_stop(card);
	amd_hub_stop(card);
	return err ?: amd_check_answers(card);
}

bool amd_shut_down(struct pci_card *card)
{
	int err = amd_pci_sleep(&card->base, 0);

	if (amd_read_memory_size(card) == ALL_ONES)
		return false;
	/* One of a hive cannot be reset. If its queues did stop, a reload has to do. */
	if (card->is_in_hive && !card->is_cut_off)
		err = 0;
	if (!err && !stop_engines(card)) {
		amd_mark_warm(card);
		return !amd_check_answers(card);
	}
	/* A kernel that never ends would otherwise draw power until the next open. */
	bare_log(&card->bare, "resetting at the close: %s", rig_error_message());
	return !amd_reset(card);
}
