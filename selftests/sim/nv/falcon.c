// SPDX-License-Identifier: MIT
/*
 * A falcon's data memory and DMA engine, which work with no firmware running. The registers are
 * in pub:turing/tu102/dev_falcon_v4.h and dev_fbif_v4.h, and their order of use is in
 * rm:gsp/arch/ampere/kernel_gsp_falcon_ga102.c.
 */
#include <string.h>

#include "boot/boot.h"

#define DMACTL_REQUIRE_CTX NV_BIT(0)
#define DMACTL_SCRUBBING   NV_MASK(2, 1)
#define ENGINE_RESET	   NV_BIT(0)
#define CMD_FULL	   NV_BIT(0)
#define CMD_IDLE	   NV_BIT(1)
#define CMD_SECURE	   NV_BIT(2)
#define CMD_IMEM	   NV_BIT(4)
#define CMD_WRITE	   NV_BIT(5)
#define CMD_FIELDS	   (NV_MASK(5, 2) | NV_MASK(10, 8) | NV_MASK(14, 12) | NV_BIT(16))
#define DMEMC_ADDRESS	   NV_MASK(15, 2)
#define DMEMC_AINCW	   NV_BIT(24)
#define DMEMC_AINCR	   NV_BIT(25)
#define TRANSCFG_PHYSICAL  NV_BIT(2)
#define FBIF_PHYS_NO_CTX   NV_BIT(7)

static void perform(struct nv_gpu *gpu, const struct nv_transfer *transfer)
{
	if (!transfer->writes)
		nv_read(gpu, transfer->outside, transfer->inside, transfer->size);
	else if (transfer->outside.target == NV_VRAM)
		nv_write(gpu, transfer->outside, transfer->inside, transfer->size);
	else
		sim_dma_post(gpu->card, transfer->outside.address, transfer->inside,
			     transfer->size);
	nv_count(gpu, "falcon-transfers");
}

/* Without bus mastering the queue stalls, and it goes on if mastering returns before a reset. */
void nv_falcon_run(struct nv_falcon *falcon)
{
	struct nv_gpu *gpu = falcon->gpu;
	const uint64_t now = sim_now_ns();

	while (falcon->queued && !falcon->dma_stuck && falcon->due_ns <= now) {
		const struct nv_transfer *transfer = &falcon->queue[falcon->head];

		if (transfer->outside.target != NV_VRAM && !sim_is_bus_master(gpu->card)) {
			falcon->due_ns = now;
			break;
		}
		perform(gpu, transfer);
		falcon->head = (falcon->head + 1) % NV_FALCON_QUEUE;
		falcon->queued--;
		falcon->due_ns += gpu->dma_latency_ns;
	}
	if (falcon == gpu->gsp_falcon)
		*sim_counter(gpu->card, "falcon-queued") = falcon->queued;
}

static const char *refusal(const struct nv_falcon *falcon, uint32_t command,
			   const struct nv_transfer *transfer)
{
	if (falcon->engine)
		return "the falcon is held in reset";
	if (falcon->queued == NV_FALCON_QUEUE)
		return "the queue is full";
	if ((falcon->dmactl & DMACTL_REQUIRE_CTX) || !(falcon->fbif_ctl & FBIF_PHYS_NO_CTX))
		return "no context is bound, and DMACTL or FBIF_CTL asks for one";
	if (!(falcon->transcfg[NV_FIELD(command, 14, 12)] & TRANSCFG_PHYSICAL))
		return "its TRANSCFG is virtual, and no context is bound";
	if (transfer->outside.target == NV_INVALID_TARGET)
		return "its TRANSCFG has no valid target";
	if (transfer->size > NV_FALCON_BLOCK)
		return "its size is reserved";
	if ((command & CMD_IMEM) && (transfer->writes || transfer->size != NV_FALCON_BLOCK))
		return "IMEM can only be loaded, and by whole blocks";
	if ((command & CMD_IMEM) && falcon->scrub != NV_SEEN_DONE)
		return "nobody has waited for the falcon to scrub its memory";
	if ((falcon->inside_offset | falcon->outside_offset) % transfer->size)
		return "an offset is not a multiple of its size";
	if (transfer->outside.target != NV_VRAM && !sim_is_bus_master(falcon->gpu->card))
		return "bus mastering is off";
	return NULL;
}

static void write_command(const struct nv_access *access)
{
	static const enum nv_target targets[] = { NV_VRAM, NV_COHERENT, NV_NONCOHERENT,
						  NV_INVALID_TARGET };
	struct nv_falcon *falcon = access->unit;
	const uint32_t command = access->value;
	const uint64_t base = ((uint64_t)falcon->dma_base1 << 32 | falcon->dma_base) << 8;
	const struct nv_transfer transfer = {
		.outside = { targets[falcon->transcfg[NV_FIELD(command, 14, 12)] & 0x3],
			     base + falcon->outside_offset },
		.inside =
			(command & CMD_IMEM ? falcon->imem : falcon->dmem) + falcon->inside_offset,
		.size = 4u << NV_FIELD(command, 10, 8),
		.writes = command & CMD_WRITE,
	};
	const char *why = refusal(falcon, command, &transfer);

	if (why) {
		nv_complain(access->gpu, "falcon DMA %#x refused: %s", command, why);
		return;
	}
	if (command & CMD_IMEM) {
		falcon->blocks[falcon->inside_offset / NV_FALCON_BLOCK] =
			(struct nv_code_block){ true, command & CMD_SECURE,
						falcon->outside_offset };
		falcon->dma_stuck |= access->gpu->boot && nv_reach(access->gpu, NV_STAGE_DMA);
	}
	falcon->idle_unseen = true;
	if (!falcon->queued)
		falcon->due_ns = sim_now_ns() + access->gpu->dma_latency_ns;
	falcon->queue[(falcon->head + falcon->queued++) % NV_FALCON_QUEUE] = transfer;
	nv_falcon_run(falcon);
}

static uint32_t read_command(const struct nv_access *access)
{
	struct nv_falcon *falcon = access->unit;

	if (!falcon->queued)
		falcon->idle_unseen = false;
	return (falcon->queued == NV_FALCON_QUEUE ? CMD_FULL : 0) | (falcon->queued ? 0 : CMD_IDLE);
}

static uint8_t *dmem_word(struct nv_falcon *falcon, uint32_t increment)
{
	const uint32_t address = falcon->dmemc & DMEMC_ADDRESS;

	if (falcon->dmemc & increment)
		falcon->dmemc = (falcon->dmemc & ~DMEMC_ADDRESS) | ((address + 4) & DMEMC_ADDRESS);
	return &falcon->dmem[address];
}

static uint32_t read_dmem(const struct nv_access *access)
{
	uint32_t value;

	memcpy(&value, dmem_word(access->unit, DMEMC_AINCR), sizeof(value));
	return value;
}

static void write_dmem(const struct nv_access *access)
{
	memcpy(dmem_word(access->unit, DMEMC_AINCW), &access->value, sizeof(access->value));
}

static uint32_t read_control(const struct nv_access *access)
{
	struct nv_falcon *falcon = access->unit;

	return falcon->dmactl | (nv_is_busy(&falcon->scrub) ? DMACTL_SCRUBBING : 0);
}

static uint32_t read_mailbox(const struct nv_access *access)
{
	struct nv_falcon *falcon = access->unit;

	if (!access->index)
		falcon->mailbox_seen = falcon->mailboxes[0];
	return falcon->mailboxes[access->index];
}

static void reset(struct nv_falcon *falcon)
{
	const size_t kept = offsetof(struct nv_falcon, mailboxes);

	memset((char *)falcon + kept, 0, sizeof(*falcon) - kept);
	falcon->dmactl = DMACTL_REQUIRE_CTX;
	nv_falcon_run(falcon);
}

static uint32_t read_engine(const struct nv_access *access)
{
	const struct nv_falcon *falcon = access->unit;

	return falcon->engine ? falcon->engine : access->reg->value;
}

static void write_engine(const struct nv_access *access)
{
	struct nv_falcon *falcon = access->unit;
	const bool asserted = access->value & ENGINE_RESET;

	if (asserted && falcon->resetting)
		falcon->resetting(falcon);
	if (asserted)
		reset(falcon);
	if (!asserted && falcon->engine) {
		const bool stuck = access->gpu->boot && nv_reach(access->gpu, NV_STAGE_SCRUB);

		falcon->scrub = stuck ? NV_STUCK : NV_STARTED;
		falcon->core.fresh = true;
	}
	falcon->engine = asserted;
}

void nv_falcon_map(struct nv_falcon *falcon, const struct nv_register *registers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct nv_register reg = registers[i];

		reg.offset += falcon->base;
		reg.unit = falcon;
		reg.drivers_own = true;
		nv_map_register(falcon->gpu, &reg);
	}
}

struct nv_falcon *nv_falcon_new(struct nv_gpu *gpu, const char *name, uint32_t base,
				uint32_t released)
{
	struct nv_falcon *falcon = nv_unit_alloc(gpu, sizeof(*falcon));
	const struct nv_register registers[] = {
		{ "FALCON_MAILBOX", 0x40, 2, .writable = UINT32_MAX, .words = falcon->mailboxes,
		  .read = read_mailbox },
		{ "FALCON_ENGINE", 0x3c0, .writable = ENGINE_RESET | released, .value = released,
		  .read = read_engine, .write = write_engine },
	};

	falcon->gpu = gpu;
	falcon->name = name;
	falcon->base = base;
	reset(falcon);
	nv_falcon_map(falcon, registers, SIM_COUNT(registers));
	return falcon;
}

/*
 * The interface to memory is at the same place in both: pub:ampere/ga102/dev_{gsp,sec}_addendum.h
 */
void nv_falcon_map_dma(struct nv_falcon *falcon)
{
	const struct nv_register registers[] = {
		{ "FALCON_DMACTL", 0x10c, .writable = 0x1, .words = &falcon->dmactl,
		  .read = read_control },
		{ "FALCON_DMATRFBASE", 0x110, .writable = UINT32_MAX, .words = &falcon->dma_base },
		{ "FALCON_DMATRFMOFFS", 0x114, .writable = NV_FALCON_MEMORY - 1,
		  .words = &falcon->inside_offset },
		{ "FALCON_DMATRFCMD", 0x118, .writable = CMD_FIELDS, .read = read_command,
		  .write = write_command },
		{ "FALCON_DMATRFFBOFFS", 0x11c, .writable = UINT32_MAX,
		  .words = &falcon->outside_offset },
		{ "FALCON_DMATRFBASE1", 0x128, .writable = 0x1ff, .words = &falcon->dma_base1 },
		{ "FALCON_DMEMC", 0x1c0, .writable = DMEMC_ADDRESS | DMEMC_AINCW | DMEMC_AINCR,
		  .words = &falcon->dmemc },
		{ "FALCON_DMEMD", 0x1c4, .writable = UINT32_MAX, .read = read_dmem,
		  .write = write_dmem },
		{ "FBIF_TRANSCFG", 0x600, NV_FALCON_CTXDMAS, .writable = 0x7,
		  .words = falcon->transcfg },
		{ "FBIF_CTL", 0x624, .writable = FBIF_PHYS_NO_CTX, .words = &falcon->fbif_ctl },
	};

	nv_falcon_map(falcon, registers, SIM_COUNT(registers));
}

/* pub:turing/tu102/dev_gsp.h */
void nv_gsp_falcon_tu102(struct nv_gpu *gpu)
{
	gpu->gsp_falcon = nv_falcon_new(gpu, "GSP", NV_PGSP, 0);
	nv_falcon_map_dma(gpu->gsp_falcon);
}
