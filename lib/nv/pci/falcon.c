// SPDX-License-Identifier: MIT
/* From NVIDIA's kernel_falcon_tu102.c, kernel_falcon_ga102.c and kernel_gsp_falcon_ga102.c. */
#include <stdio.h>

#include "nv/pci/pci.h"

#define RESET_READY_TIMEOUT_NS	(150 * NS_PER_US)
#define RESET_PROPAGATION_READS 10

int falcon_wait_named(struct nv_pci *pci, enum falcon falcon, const char *name, uint32_t offset,
		      uint32_t mask, uint32_t value, uint64_t timeout_ns)
{
	char whole_name[48];

	snprintf(whole_name, sizeof(whole_name), "NV_%s_%s", falcon == FALCON_GSP ? "PGSP" : "PSEC",
		 name);
	return nv_wait_named(pci, whole_name, falcon + offset, mask, value, timeout_ns);
}

static void modify(struct nv_pci *pci, uint32_t offset, uint32_t mask, uint32_t value)
{
	nv_write(pci, offset, (nv_read(pci, offset) & ~mask) | value);
}

static void set_reset(struct nv_pci *pci, enum falcon falcon, uint32_t value)
{
	modify(pci, falcon + FALCON_ENGINE, ENGINE_RESET, value);
	for (int i = 0; i < RESET_PROPAGATION_READS; i++)
		nv_read(pci, falcon + FALCON_ENGINE);
}

static int reset_engine(struct nv_pci *pci, enum falcon falcon)
{
	/* The hardware does not always say that it is ready, so NVIDIA goes on regardless. */
	falcon_wait(pci, falcon, FALCON_HWCFG2, HWCFG2_RESET_READY, HWCFG2_RESET_READY,
		    RESET_READY_TIMEOUT_NS);
	set_reset(pci, falcon, ENGINE_RESET);
	set_reset(pci, falcon, 0);
	return falcon_wait(pci, falcon, FALCON_HWCFG2, HWCFG2_MEM_SCRUBBING, 0,
			   HARDWARE_TIMEOUT_NS);
}

int falcon_reset(struct nv_pci *pci, enum falcon falcon)
{
	int err = reset_engine(pci, falcon);

	if (!err && nv_read(pci, falcon + FALCON_HWCFG2) & HWCFG2_RISCV &&
	    nv_read(pci, falcon + RISCV_BCR_CTRL) & BCR_SELECT_RISCV) {
		nv_write(pci, falcon + RISCV_BCR_CTRL, 0);
		err = falcon_wait(pci, falcon, RISCV_BCR_CTRL, BCR_VALID, BCR_VALID,
				  HARDWARE_TIMEOUT_NS);
	}
	if (!err)
		nv_write(pci, falcon + FALCON_RM, pci->boot0);
	return err;
}

static void set_mailboxes(struct nv_pci *pci, enum falcon falcon, uint64_t value)
{
	nv_write(pci, falcon + FALCON_MAILBOX0, value);
	nv_write(pci, falcon + FALCON_MAILBOX1, value >> 32);
}

int falcon_ready_riscv(struct nv_pci *pci)
{
	int err = reset_engine(pci, FALCON_GSP);

	if (err)
		return err;
	nv_write(pci, NV_PGSP + RISCV_BCR_CTRL, BCR_SELECT_RISCV | BCR_VALID | BCR_BRFETCH);
	set_mailboxes(pci, FALCON_GSP, bus_address(&pci->gsp.regions));
	return 0;
}

void falcon_allow_physical_dma(struct nv_pci *pci, enum falcon falcon)
{
	modify(pci, falcon + FBIF_CTL, 0, FBIF_ALLOW_PHYS_NO_CTX);
	nv_write(pci, falcon + FALCON_DMACTL, 0);
}

void falcon_start(struct nv_pci *pci, enum falcon falcon)
{
	bool has_alias = nv_read(pci, falcon + FALCON_CPUCTL) & CPUCTL_ALIAS_EN;

	nv_write(pci, falcon + (has_alias ? FALCON_CPUCTL_ALIAS : FALCON_CPUCTL), CPUCTL_STARTCPU);
}

int falcon_await_halt(struct nv_pci *pci, enum falcon falcon)
{
	return falcon_wait(pci, falcon, FALCON_CPUCTL, CPUCTL_HALTED, CPUCTL_HALTED,
			   FIRMWARE_TIMEOUT_NS);
}

/* Any write while the queue is full spoils a transfer. */
static int await_dma_room(struct nv_pci *pci, enum falcon falcon)
{
	return falcon_wait(pci, falcon, FALCON_DMATRFCMD, DMA_FULL, 0, HARDWARE_TIMEOUT_NS);
}

/* A block's offset from the base is also its virtual address, which starts at @tag. */
static int load_segment(struct nv_pci *pci, enum falcon falcon, const struct falcon_job *job,
			const struct falcon_segment *segment, uint32_t tag, uint32_t command)
{
	uint64_t base = (bus_address(&job->memory) + segment->offset - tag) / FALCON_BLOCK_BYTES;
	int err = await_dma_room(pci, falcon);

	if (err)
		return err;
	nv_write(pci, falcon + FALCON_DMATRFBASE, base);
	nv_write(pci, falcon + FALCON_DMATRFBASE1, base >> 32 & 0x1ff);
	for (uint32_t done = 0; done < segment->bytes; done += FALCON_BLOCK_BYTES) {
		err = await_dma_room(pci, falcon);
		if (err)
			return err;
		nv_write(pci, falcon + FALCON_DMATRFMOFFS, segment->address + done);
		nv_write(pci, falcon + FALCON_DMATRFFBOFFS, tag + done);
		nv_write(pci, falcon + FALCON_DMATRFCMD, command | DMA_256_BYTES);
	}
	return falcon_wait(pci, falcon, FALCON_DMATRFCMD, DMA_IDLE, DMA_IDLE, HARDWARE_TIMEOUT_NS);
}

int falcon_run(struct nv_pci *pci, enum falcon falcon, const struct falcon_job *job,
	       uint64_t *mailbox)
{
	const struct falcon_program *program = &job->program;
	int err = falcon_reset(pci, falcon);

	if (err)
		return err;
	falcon_allow_physical_dma(pci, falcon);
	modify(pci, falcon + FBIF_TRANSCFG, TRANSCFG_MASK, TRANSCFG_PHYSICAL_SYSMEM);
	err = load_segment(pci, falcon, job, &program->code, program->entry, DMA_IMEM | DMA_SECURE);
	err = err ?: load_segment(pci, falcon, job, &program->data, 0, 0);
	if (err)
		return err;

	nv_write(pci, falcon + FALCON_BROM_PARAADDR, program->signature_offset);
	nv_write(pci, falcon + FALCON_BROM_ENGIDMASK, program->engine_mask);
	nv_write(pci, falcon + FALCON_BROM_CURR_UCODE_ID, program->ucode_id);
	nv_write(pci, falcon + FALCON_MOD_SEL, MOD_SEL_RSA3K);
	nv_write(pci, falcon + FALCON_BOOTVEC, program->entry);
	if (mailbox)
		set_mailboxes(pci, falcon, *mailbox);
	falcon_start(pci, falcon);
	err = falcon_await_halt(pci, falcon);
	if (!err && mailbox) {
		*mailbox = nv_read(pci, falcon + FALCON_MAILBOX0);
		*mailbox |= (uint64_t)nv_read(pci, falcon + FALCON_MAILBOX1) << 32;
	}
	return err;
}
