// SPDX-License-Identifier: MIT
/*
 * Before Hopper the GSP suspends once in its boot, has the CPU run a program on its falcon, and is
 * resumed by SEC2. The script is made up, and has each command of rmgspseq.h.
 */
#include "gsp.h"

#define MAILBOX_0     (NV_PGSP + 0x40)
#define SPARE	      1 /* of NV_PGSP_MAILBOX */
#define SPARE_AT      (NV_PGSP + 0x804 + SPARE * 4)
#define BEFORE	      0x1200ff0f
#define FIELD	      0x0000ff00
#define IN_FIELD      0x00003400
#define BUFFER_DWORDS 0x3fe2

enum opcode {
	WRITE,
	MODIFY,
	POLL,
	DELAY,
	STORE,
	CORE_RESET,
	CORE_START,
	CORE_WAIT_FOR_HALT,
	CORE_RESUME,
};

/* clang-format off */
static const uint32_t script[] = {
	POLL, MAILBOX_0, NV_SUSPENDED, NV_SUSPENDED, 0, 1,
	WRITE, MAILBOX_0, 0,
	CORE_RESET,
	WRITE, SPARE_AT, BEFORE,
	MODIFY, SPARE_AT, FIELD, IN_FIELD,
	DELAY, 10,
	CORE_START,
	CORE_WAIT_FOR_HALT,
	STORE, MAILBOX_0, 0,
	CORE_RESUME,
};
/* clang-format on */

void nv_sequencer_ask(struct nv_gsp *gsp)
{
	struct {
		uint32_t capacity, length, saved[8], script[SIM_COUNT(script)];
	} request = { BUFFER_DWORDS, .length = SIM_COUNT(script) };

	memcpy(request.script, script, sizeof(script));
	gsp->gpu->boot->gsp_mailboxes[SPARE] = 0;
	gsp->gpu->gsp_falcon->mailboxes[0] = NV_SUSPENDED;
	gsp->state = NV_GSP_SEQUENCING;
	nv_send_event(gsp, NV_EVENT_GSP_RUN_CPU_SEQUENCER, NV_OK, &request, sizeof(request));
}

void nv_sequencer_program(struct nv_falcon *falcon)
{
	struct nv_gpu *gpu = falcon->gpu;
	const uint32_t spare = gpu->boot->gsp_mailboxes[SPARE];

	if (falcon->dmactl || !falcon->fbif_ctl)
		nv_complain(gpu, "the sequencer's core reset left the falcon asking for a context");
	else if (spare == BEFORE)
		gpu->gsp->sequencer_ran = nv_shortcut(
			gpu, "the sequencer's modify took its mask for its value, or was skipped");
	else if (spare != ((BEFORE & ~FIELD) | IN_FIELD))
		nv_complain(gpu, "the sequencer's write and modify left %#x", spare);
	else
		gpu->gsp->sequencer_ran = true;
}

bool nv_sequencer_resume(struct nv_gsp *gsp)
{
	struct nv_falcon *falcon = gsp->gpu->gsp_falcon;

	if (gsp->state != NV_GSP_SEQUENCING || !gsp->sequencer_ran)
		return nv_refuse(gsp->gpu,
				 "the GSP was resumed before its sequencer's program had run");
	if (nv_falcon_argument(falcon) != gsp->arguments.address)
		return nv_refuse(gsp->gpu,
				 "the GSP was resumed without its arguments in its mailboxes");
	falcon->core.riscv_active = true;
	falcon->core.fresh = false;
	gsp->state = NV_GSP_INITIALISING;
	return true;
}
