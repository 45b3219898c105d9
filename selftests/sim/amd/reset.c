// SPDX-License-Identifier: MIT
/*
 * The mode-1 reset, as amdgpu_device_mode1_reset() expects it. It strikes at the driver's first
 * access after the SMU's answer, so that a slow guest cannot miss that answer.
 */
#include "amd/gpu.h"

#include <linux/pci_regs.h>

/* From the message. Configuration space gives all ones meanwhile. amdgpu sleeps 500 ms or more. */
#define RESET_NS 100000000
/* A driver that has not read the answer by then is not going to. */
#define UNREAD_NS    400000000
#define WAKING_POLLS 2

void mode1_ask(struct gpu *gpu, bool answered)
{
	if (sim_is_bus_master(gpu->card))
		gpu_complain(gpu, "a mode-1 reset was asked for with bus mastering on");
	if (gpu->vram.last_node)
		gpu_complain(gpu, "a mode-1 reset was asked of one card of an XGMI hive");
	if (gpu->trouble.kind == TROUBLE_STOP && !gpu_reach(gpu, STEP_RESET))
		return;
	gpu->mode1 = (struct mode1){
		.phase = MODE1_ASKED,
		.answered = answered,
		.asked_ns = sim_now_ns(),
	};
}

static void strike(struct gpu *gpu)
{
	struct mode1 waking = { .phase = MODE1_WAKING, .asked_ns = gpu->mode1.asked_ns };

	if (!gpu->mode1.answered)
		gpu_complain(gpu, "the SMU's answer to a mode-1 reset was not waited for");
	gpu_count(gpu, "mode1_resets");
	gpu_trace(gpu, "# mode-1 reset");
	gpu_go_cold(gpu);
	gpu->mode1 = waking;
	if (gpu->forgives_shortcuts)
		gpu_shortcut(gpu, "configuration space and VRAM are kept across a mode-1 reset");
	else
		sim_config_reset(gpu->card);
	gpu_reach(gpu, STEP_RESET);
}

bool mode1_admit(struct gpu *gpu, const struct reg *reg, bool write)
{
	if (gpu->mode1.phase == MODE1_ASKED && !(reg->flags & REG_ENDS_RESET)) {
		strike(gpu);
		if (!gpu->forgives_shortcuts) {
			gpu_complain(
				gpu,
				"%s was touched in a mode-1 reset, before configuration space was restored",
				reg->name);
			return false;
		}
	}
	if (gpu->mode1.phase == MODE1_WAKING && write && !(reg->flags & REG_WINDOW)) {
		gpu_shortcut(gpu,
			     "%s was written without waiting for the card after a mode-1 reset",
			     reg->name);
		gpu->mode1.phase = MODE1_NONE;
	}
	return true;
}

bool mode1_is_over(struct gpu *gpu)
{
	if (gpu->mode1.phase == MODE1_WAKING && gpu->mode1.polls++ == WAKING_POLLS)
		gpu->mode1.phase = MODE1_NONE;
	return gpu->mode1.phase == MODE1_NONE;
}

static bool config_is_away(struct gpu *gpu, bool write)
{
	uint64_t since = sim_now_ns() - gpu->mode1.asked_ns;

	if (gpu->mode1.phase == MODE1_ASKED && (write || gpu->mode1.answered || since > UNREAD_NS))
		strike(gpu);
	return gpu->mode1.phase == MODE1_WAKING && !gpu->forgives_shortcuts && since < RESET_NS;
}

bool gpu_config_read(struct sim_card *card, unsigned int offset, unsigned int size, uint32_t *value)
{
	(void)offset;
	*value = UINT32_MAX >> (32 - 8 * size);
	return card->state && config_is_away(card->state, false);
}

void check_link_is_awake(struct gpu *gpu)
{
	const uint8_t *version = gpu_block(gpu, HWID_GC)->version;
	struct sim_card *card = gpu->card;
	unsigned int at = sim_config_read(card, PCI_CAPABILITY_LIST, 1);

	while (at && sim_config_read(card, at + PCI_CAP_LIST_ID, 1) != PCI_CAP_ID_EXP)
		at = sim_config_read(card, at + PCI_CAP_LIST_NEXT, 1);
	if (version[0] == 9 && version[1] == 5 && at &&
	    sim_config_read(card, at + PCI_EXP_LNKCTL, 2) & PCI_EXP_LNKCTL_ASPMC)
		gpu_complain(gpu, "the card was booted with its link's power saving (ASPM) on");
}

static void change_mastering(struct gpu *gpu, bool on)
{
	if (!on)
		gpu_recover(gpu);
	else if (gpu->stage == STAGE_BUSY && !gpu->card->held && !gpu->card->driver)
		gpu_complain(gpu,
			     "bus mastering went on while an earlier driver's queues were live");
}

bool gpu_config_write(struct sim_card *card, unsigned int offset, unsigned int size, uint32_t value)
{
	bool master = value & PCI_COMMAND_MASTER;

	(void)size;
	if (config_is_away(card->state, true))
		return true;
	if (offset == PCI_COMMAND && master != sim_is_bus_master(card))
		change_mastering(card->state, master);
	return false;
}
