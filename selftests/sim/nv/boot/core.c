// SPDX-License-Identifier: MIT
/*
 * A falcon's two processors: its own, which a driver loads and starts, and the RISC-V, which only
 * the booter or the FSP can start. The registers are in pub:ampere/ga102/dev_falcon_v4.h,
 * dev_falcon_second_pri.h and dev_riscv_pri.h, and their use in rm:falcon/arch/.
 */
#include "boot.h"
#include "gsp/gsp.h"

#define RUN_NS NV_MS(2)

#define CPUCTL_START	NV_BIT(1)
#define CPUCTL_HALTED	NV_BIT(4)
#define CPUCTL_ALIAS_EN NV_BIT(6)
#define RISCV_ACTIVE	NV_BIT(7)
#define HWCFG2_RISCV	NV_BIT(10)
#define HWCFG2_SCRUBS	NV_BIT(12)
#define HWCFG2_LOCKDOWN NV_BIT(13)
#define HWCFG2_READY	NV_BIT(31)
#define BCR_VALID	NV_BIT(0)
#define BCR_RISCV	NV_BIT(4)
#define BCR_FETCH	NV_BIT(8)
#define IRQ_HALT	NV_BIT(4)
#define IRQ_SWGEN0	NV_BIT(6)
#define ENGINE_RELEASED 0x200 /* pub:hopper/gh100/dev_gsp.h */
#define TARGET_LOCKED	0xbadf4100
#define NOT_AUTHENTIC	0x1d /* made up */

void nv_core_run(struct nv_falcon *falcon)
{
	struct nv_core *core = &falcon->core;
	nv_program *program = core->program;

	if (!program || sim_now_ns() < core->due_ns)
		return;
	/* Whatever it is, it reads system memory or flushes to it, and waits until it can. */
	if (program != nv_fwsec && !sim_is_bus_master(falcon->gpu->card))
		return;
	core->program = NULL;
	core->running = false;
	program(falcon);
}

void nv_core_hang(struct nv_falcon *falcon)
{
	falcon->core.running = true;
}

bool nv_core_awaits_riscv(const struct nv_falcon *falcon)
{
	return falcon->core.fresh && falcon->scrub == NV_SEEN_DONE &&
	       (falcon->boot_control & BCR_RISCV) && (falcon->boot_control & BCR_FETCH);
}

static const char *start_refusal(const struct nv_falcon *falcon)
{
	if (falcon->core.running || falcon->core.riscv_active)
		return "it is running";
	if (!falcon->core.fresh)
		return "it has not been reset";
	if (falcon->scrub != NV_SEEN_DONE)
		return "nobody has waited for it to scrub its memory";
	if ((falcon->boot_control & BCR_RISCV) || falcon->core_switch != NV_SEEN_DONE)
		return "nobody has switched it from RISC-V and waited for that";
	if (falcon->idle_unseen)
		return "nobody has waited for its DMA to end";
	if (falcon->core.chip != falcon->gpu->chip->boot_0)
		return "FALCON_RM does not hold the chip's id";
	return NULL;
}

static nv_program *program_of(struct nv_falcon *falcon)
{
	struct nv_gpu *gpu = falcon->gpu;
	const char *why;

	if (falcon->core.by_alias && !falcon->core.running)
		return nv_booter_resume;
	why = start_refusal(falcon);
	if (why) {
		nv_complain(gpu, "the %s falcon was started, but %s", falcon->name, why);
		return NULL;
	}
	if (falcon == gpu->gsp_falcon && gpu->gsp->state == NV_GSP_SEQUENCING &&
	    !falcon->core.algorithm)
		return nv_sequencer_program;
	return nv_authenticate(falcon);
}

static void start(struct nv_falcon *falcon)
{
	struct nv_core *core = &falcon->core;
	nv_program *program = program_of(falcon);

	core->fresh = false;
	if (!program) {
		falcon->mailboxes[0] = NOT_AUTHENTIC;
		return;
	}
	core->program = program;
	core->running = true;
	core->due_ns = sim_now_ns() + RUN_NS;
}

static uint32_t read_control(const struct nv_access *access)
{
	const struct nv_core *core = &((struct nv_falcon *)access->unit)->core;

	return (core->running ? 0 : CPUCTL_HALTED) | (core->by_alias ? CPUCTL_ALIAS_EN : 0);
}

/* The register's value says whether it is the alias. */
static void write_control(const struct nv_access *access)
{
	struct nv_falcon *falcon = access->unit;

	if (!access->value)
		return;
	if (falcon->core.by_alias == access->reg->value)
		start(falcon);
	else
		nv_complain(access->gpu, "the %s falcon was started by %s, against its ALIAS_EN",
			    falcon->name, access->reg->name);
}

static uint32_t read_configuration(const struct nv_access *access)
{
	struct nv_falcon *falcon = access->unit;
	const struct nv_fsp *fsp = access->gpu->fsp;

	if (fsp && nv_fsp_hides_gsp(fsp))
		return TARGET_LOCKED;
	return access->reg->value | (nv_is_busy(&falcon->scrub) ? HWCFG2_SCRUBS : 0) |
	       (falcon->core.locked_down ? HWCFG2_LOCKDOWN : 0);
}

static uint32_t read_boot_control(const struct nv_access *access)
{
	struct nv_falcon *falcon = access->unit;

	return falcon->boot_control | (nv_is_busy(&falcon->core_switch) ? 0 : BCR_VALID);
}

static void write_boot_control(const struct nv_access *access)
{
	struct nv_falcon *falcon = access->unit;

	if ((falcon->boot_control ^ access->value) & BCR_RISCV)
		falcon->core_switch = NV_STARTED;
	falcon->boot_control = access->value & ~BCR_VALID;
}

static uint32_t read_riscv(const struct nv_access *access)
{
	return ((struct nv_falcon *)access->unit)->core.riscv_active ? RISCV_ACTIVE : CPUCTL_HALTED;
}

/* The tree hears of an interrupt when it rises, or when the driver asks for it again. */
void nv_core_interrupt(struct nv_falcon *falcon)
{
	if (!falcon->core.interrupts)
		nv_interrupt(falcon->gpu, NV_GSP_VECTOR);
	falcon->core.interrupts |= IRQ_SWGEN0;
}

static void clear_interrupts(const struct nv_access *access)
{
	((struct nv_falcon *)access->unit)->core.interrupts &= ~access->value;
}

static void retrigger(const struct nv_access *access)
{
	if (((struct nv_falcon *)access->unit)->core.interrupts)
		nv_interrupt(access->gpu, NV_GSP_VECTOR);
}

static void map_riscv(struct nv_falcon *falcon, uint32_t configuration)
{
	struct nv_core *core = &falcon->core;
	const struct nv_register registers[] = {
		{ "FALCON_IRQSCLR", 0x4, .writable = UINT32_MAX, .write_only = true,
		  .write = clear_interrupts },
		{ "FALCON_IRQSTAT", 0x8, .words = &core->interrupts },
		{ "FALCON_OS", 0x80, .writable = UINT32_MAX, .words = &core->os },
		{ "FALCON_DEBUGINFO", 0x94, .writable = UINT32_MAX, .words = &core->debug_info },
		{ "FALCON_HWCFG2", 0xf4, .value = configuration, .read = read_configuration },
		{ "FALCON_INTR_RETRIGGER", 0x3e8, 2, .writable = 0x1, .write_only = true,
		  .write = retrigger },
		{ "RISCV_CPUCTL", 0x1388, .read = read_riscv },
		{ "RISCV_IRQMASK", 0x1528, .value = IRQ_HALT | IRQ_SWGEN0 },
		{ "RISCV_IRQDEST", 0x152c, .value = IRQ_HALT | IRQ_SWGEN0 },
	};

	nv_falcon_map(falcon, registers, SIM_COUNT(registers));
}

static struct nv_falcon *new_loadable(struct nv_gpu *gpu, const char *name, uint32_t base)
{
	struct nv_falcon *falcon = nv_falcon_new(gpu, name, base, 0);
	struct nv_core *core = &falcon->core;
	const struct nv_register registers[] = {
		{ "FALCON_RM", 0x84, .writable = UINT32_MAX, .words = &core->chip },
		{ "FALCON_CPUCTL", 0x100, .writable = CPUCTL_START, .read = read_control,
		  .write = write_control },
		{ "FALCON_BOOTVEC", 0x104, .writable = UINT32_MAX, .words = &core->entry },
		{ "FALCON_HWCFG", 0x108, .value = NV_FALCON_MEMORY / NV_FALCON_BLOCK * 0x201 },
		{ "FALCON_CPUCTL_ALIAS", 0x130, .writable = CPUCTL_START, .value = true,
		  .write_only = true, .write = write_control },
		{ "FALCON_MOD_SEL", 0x1180, .writable = 0xff, .words = &core->algorithm },
		{ "FALCON_BROM_CURR_UCODE_ID", 0x1198, .writable = 0xff, .words = &core->ucode_id },
		{ "FALCON_BROM_ENGIDMASK", 0x119c, .writable = UINT32_MAX,
		  .words = &core->engine_mask },
		{ "FALCON_BROM_PARAADDR", 0x1210, .writable = UINT32_MAX,
		  .words = &core->signature_at },
		{ "RISCV_BCR_CTRL", 0x1668, .writable = BCR_VALID | BCR_RISCV | BCR_FETCH,
		  .read = read_boot_control, .write = write_boot_control },
	};

	nv_falcon_map_dma(falcon);
	map_riscv(falcon, HWCFG2_RISCV | HWCFG2_READY);
	nv_falcon_map(falcon, registers, SIM_COUNT(registers));
	return falcon;
}

void nv_cores_ga102(struct nv_gpu *gpu)
{
	gpu->gsp_falcon = new_loadable(gpu, "GSP", NV_PGSP);
	gpu->gsp_falcon->boot_control = BCR_RISCV;
	gpu->sec2 = new_loadable(gpu, "SEC2", NV_PSEC);
}

void nv_core_gb202(struct nv_gpu *gpu)
{
	gpu->gsp_falcon = nv_falcon_new(gpu, "GSP", NV_PGSP, ENGINE_RELEASED);
	map_riscv(gpu->gsp_falcon, HWCFG2_RISCV);
}
