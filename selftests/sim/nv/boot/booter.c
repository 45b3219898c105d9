// SPDX-License-Identifier: MIT
/*
 * What runs on SEC2: rm:gsp/arch/turing/kernel_gsp_booter_tu102.c, and for the resume
 * rm:gsp/arch/ampere/kernel_gsp_ga102.c. Each leaves 0 in the first mailbox, or an error.
 */
#include "boot.h"
#include "gsp/gsp.h"

#define ERROR_CODE    0x29 /* made up */
#define PLAIN_UNLOAD  0xff000000ffull
#define HANDOFF_DONE  NV_BIT(26)
#define SCRUBBER_DONE (3u << 29)

static void run(struct nv_falcon *sec2, enum nv_stage stage, bool (*step)(struct nv_gpu *gpu))
{
	const enum nv_outcome outcome = nv_reach(sec2->gpu, stage);

	if (outcome == NV_STOPS)
		nv_core_hang(sec2);
	else
		sec2->mailboxes[0] = outcome == NV_GOES_ON && step(sec2->gpu) ? 0 : ERROR_CODE;
}

static bool gsp_is_ready(struct nv_gpu *gpu)
{
	return nv_core_awaits_riscv(gpu->gsp_falcon) ||
	       nv_refuse(gpu, "the booter ran, but the GSP has not been reset into RISC-V");
}

static bool load(struct nv_gpu *gpu)
{
	const struct nv_boot *boot = gpu->boot;

	if (!boot->wpr2_end)
		return nv_refuse(gpu, "the booter ran before FWSEC had set up FRTS");
	if (boot->layout.reserved || boot->inherited)
		return nv_refuse(gpu, "the booter ran while WPR2 still held an image");
	if (!gsp_is_ready(gpu) ||
	    !nv_wpr2_fill(gpu, nv_system(nv_falcon_argument(gpu->sec2)), boot->wpr2_start))
		return false;
	gpu->boot->handoff = 0;
	gpu->sec2->core.by_alias = true;
	nv_gsp_start(gpu->gsp, nv_system(nv_falcon_argument(gpu->gsp_falcon)));
	return true;
}

void nv_booter_load(struct nv_falcon *falcon)
{
	run(falcon, NV_STAGE_BOOTER, load);
}

static bool resume(struct nv_gpu *gpu)
{
	return gsp_is_ready(gpu) && nv_sequencer_resume(gpu->gsp);
}

void nv_booter_resume(struct nv_falcon *falcon)
{
	run(falcon, NV_STAGE_SEQUENCER, resume);
	if (!falcon->core.running)
		falcon->gpu->boot->handoff = HANDOFF_DONE;
}

static bool unload(struct nv_gpu *gpu)
{
	if (nv_falcon_argument(gpu->sec2) != PLAIN_UNLOAD)
		return nv_refuse(gpu, "the unload booter needs 0xff in both mailboxes");
	if (!gpu->boot->wpr2_end)
		return nv_refuse(gpu, "the unload booter ran while WPR2 was down");
	if (gpu->gsp_falcon->core.riscv_active)
		return nv_refuse(gpu, "the unload booter ran before the GSP was reset");
	if (gpu->boot->needs_sb && !gpu->boot->disturbed)
		return nv_refuse(gpu, "the unload booter ran before FWSEC-SB");
	nv_gsp_stop(gpu->gsp);
	nv_wpr2_lower(gpu);
	return true;
}

void nv_booter_unload(struct nv_falcon *falcon)
{
	run(falcon, NV_STAGE_BOOTER_UNLOAD, unload);
}

/* rm:gsp/arch/ada/kernel_gsp_ad102.c */
void nv_scrubber(struct nv_falcon *falcon)
{
	falcon->gpu->boot->scrubbed = SCRUBBER_DONE;
}
