// SPDX-License-Identifier: MIT
/*
 * Runs the register programs that the GSP sends while it starts, since it cannot reset itself. From
 * NVIDIA's kgspExecuteSequencerBuffer_IMPL() and kgspExecuteSequencerCommand_GA102().
 */
#include "nv/pci/pci.h"

/* SEC2 still holds the booter, which now puts the GSP's firmware back. */
static int resume(struct nv_pci *pci)
{
	int err = falcon_ready_riscv(pci);
	uint32_t mailbox;

	if (err)
		return err;
	falcon_start(pci, FALCON_SEC2);
	err = nv_wait(pci, NV_PGC6_BSI_SECURE_SCRATCH_14, BOOT_STAGE_3_HANDOFF,
		      BOOT_STAGE_3_HANDOFF, FIRMWARE_TIMEOUT_NS);
	mailbox = nv_read(pci, NV_PSEC + FALCON_MAILBOX0);
	if (mailbox && mailbox != ALL_ONES)
		return error_set(-EIO, "the booter left error %#x in NV_PSEC_FALCON_MAILBOX0 (%#x)",
				 mailbox, NV_PSEC + FALCON_MAILBOX0);
	return err ?: nv_gsp_await_core(pci);
}

static int run_step(struct nv_pci *pci, const struct gsp_step *step)
{
	uint64_t ns = MIN(step->microseconds * NS_PER_US, FIRMWARE_TIMEOUT_NS);
	int err = 0;

	switch (step->opcode) {
	case GSP_OP_WRITE:
		nv_write(pci, step->offset, step->value);
		break;
	case GSP_OP_MODIFY:
		nv_write(pci, step->offset,
			 (nv_read(pci, step->offset) & ~step->mask) | step->value);
		break;
	case GSP_OP_POLL:
		return nv_wait_named(pci, "a register", step->offset, step->mask, step->value,
				     MAX(ns, HARDWARE_TIMEOUT_NS));
	case GSP_OP_DELAY:
		bare_delay(ns);
		break;
	case GSP_OP_STORE:
		nv_read(pci, step->offset);
		break;
	case GSP_OP_CORE_RESET:
		err = falcon_reset(pci, FALCON_GSP);
		if (!err)
			falcon_allow_physical_dma(pci, FALCON_GSP);
		break;
	case GSP_OP_CORE_START:
		falcon_start(pci, FALCON_GSP);
		break;
	case GSP_OP_CORE_WAIT_FOR_HALT:
		return falcon_await_halt(pci, FALCON_GSP);
	default:
		return resume(pci);
	}
	return err;
}

int nv_sequencer_run(struct nv_pci *pci, const struct gsp_record *record)
{
	uint64_t deadline = clock_now_ns() + RPC_TIMEOUT_NS;
	struct gsp_sequence sequence;
	struct gsp_step step;
	int err = gsp_sequence_open(record, pci->bare.registers.bytes, &sequence);

	for (size_t i = 0; !err && gsp_sequence_next(&sequence, &step); i++) {
		err = clock_now_ns() < deadline ? run_step(pci, &step) :
						  error_set(-ETIMEDOUT, "it has taken too long");
		if (err)
			error_format_prefix("step %zu of the GSP's sequence", i);
	}
	return err;
}
