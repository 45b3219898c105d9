// SPDX-License-Identifier: MIT
/* The NVIDIA chips as PCI cards. */
#include <inttypes.h>
#include <stdlib.h>

#include "boot/boot.h"
#include "commands.h"
#include "gsp/gsp.h"

#define VENDOR_NVIDIA  0x10de
#define DMA_LATENCY_US 200

static const char *const counters[] = {
	"gpu-writes",
	"window-writes",
	"submits",
	"replacements",
	"runlist-reads-by-bar2",
	"runlist-reads-by-pramin",
	"registers-while-moved",
	"falcon-transfers",
	"falcon-queued",
};

static void describe(struct sim_card *card)
{
	const struct nv_chip *chip = card->model->chip;
	const unsigned int aperture = chip->bars == NV_BARS_0_2_4 ? 2 : 1;
	struct sim_pci *pci = &card->pci;

	*pci = (struct sim_pci){
		.vendor = VENDOR_NVIDIA,
		.device = chip->device_id,
		.subsystem_vendor = VENDOR_NVIDIA,
		.subsystem_device = chip->device_id,
		.class_code = chip->class,
		.revision = NV_FIELD(chip->boot_0, 7, 0),
		.audio_device = chip->audio_id,
		.vram_size = chip->vram_size,
		.dma_bits = chip->family->dma_bits,
		.function_reset = chip->has_flr,
		.msi = true,
	};
	pci->bars[0] = (struct sim_bar){ SIM_BAR_REGISTERS, chip->bar0_size,
					 .prefetchable = chip->bars == NV_BARS_0_2_4 };
	pci->bars[aperture] = (struct sim_bar){ SIM_BAR_VRAM, chip->aperture_size,
						.max_size = chip->max_aperture_size };
	pci->bars[aperture + 2] =
		(struct sim_bar){ SIM_BAR_REGISTERS, NV_BAR2_SIZE, .prefetchable = true };
	/* NV_VIRTUAL_FUNCTION_PRIV_MSIX_TABLE and _PBA, in doc:turing/tu104/dev_vm */
	if (chip->msix_vectors) {
		pci->msix.vectors = chip->msix_vectors;
		pci->msix.table = 0xb90000;
		pci->msix.pending = 0xba0000;
	}
}

static void create(struct sim_card *card)
{
	const struct nv_chip *chip = card->model->chip;
	struct nv_gpu *gpu = sim_alloc(sizeof(*gpu));
	const char *wrong;

	gpu->card = card;
	gpu->chip = chip;
	gpu->boot_0 = sim_option_number(card, "boot0", chip->boot_0);
	gpu->dma_latency_ns = NV_US(sim_option_number(card, "dma-latency", DMA_LATENCY_US));
	gpu->home = chip->home;
	gpu->page_size = chip->page_size;
	card->state = gpu;
	for (size_t i = 0; i < SIM_COUNT(counters); i++)
		sim_counter(card, counters[i]);
	wrong = nv_choose_layout(gpu, sim_option(card, "runlists"), sim_option(card, "pages"));
	if (wrong)
		sim_usage_error(card, "%s", wrong);
	if (nv_has(gpu, bootable))
		nv_bench_create(gpu);
}

static void destroy(struct sim_card *card)
{
	nv_check_loans(card->state);
	nv_bench_judge(card->state, "at the end of the run");
	nv_power_off(card->state);
	nv_bench_destroy(card->state);
	free(card->state);
}

static void reset(struct sim_card *card, enum sim_reset kind)
{
	struct nv_gpu *gpu = card->state;

	nv_trace(gpu, "reset");
	nv_bench_judge(gpu, "at a reset");
	nv_power_off(gpu);
	nv_power_on(gpu);
	if (kind == SIM_RESET_POWER_ON && gpu->boot && gpu->bench->starts_with_wpr2)
		nv_wpr2_inherit(gpu);
}

static void driver_bound(struct sim_card *card, uint64_t memory)
{
	struct nv_gpu *gpu = card->state;

	if (gpu->boot && gpu->boot->wpr2_end)
		nv_complain(gpu, "%s was given the card with WPR2 up, and would refuse it",
			    card->driver);
	gpu->driver_memory = memory;
	nv_restart(gpu);
	nv_work_start(gpu);
}

static void driver_unbound(struct sim_card *card)
{
	nv_restart(card->state);
}

static void catch_up(struct nv_gpu *gpu)
{
	nv_sched_run(gpu);
	if (gpu->gsp_falcon)
		nv_falcon_run(gpu->gsp_falcon);
	if (gpu->boot)
		nv_boot_run(gpu);
}

/* Kernels run here alone, so that a register access stays quick. */
static void tick(struct sim_card *card)
{
	struct nv_gpu *gpu = card->state;

	catch_up(gpu);
	if (gpu->gsp)
		nv_gsp_run_channels(gpu->gsp);
}

static bool is_rom(const struct nv_gpu *gpu, unsigned int bar, uint64_t offset)
{
	return gpu->sec2 && !bar && offset - NV_PROM < NV_PROM_SIZE;
}

static bool is_memory(unsigned int bar, uint64_t offset)
{
	return bar || offset - NV_PRAMIN < NV_PRAMIN_SIZE;
}

static bool find_memory(struct nv_gpu *gpu, unsigned int bar, uint64_t offset,
			struct nv_place *place)
{
	const bool found = bar ? nv_bar2_place(gpu, offset, place) :
				 nv_pramin_place(gpu, offset - NV_PRAMIN, place);

	if (found && nv_is_in_wpr2(gpu, *place)) {
		nv_complain(gpu, "the CPU's access to %#" PRIx64 ", in WPR2", place->address);
		return false;
	}
	return found;
}

/* Memory takes any aligned access, and a register only one of 32 bits. */
static bool begin_access(struct nv_gpu *gpu, unsigned int bar, uint64_t offset, unsigned int size)
{
	catch_up(gpu);
	if (gpu->boot && gpu->boot->vanished)
		return false;
	if (offset % size || (size != 4 && !is_memory(bar, offset) && !is_rom(gpu, bar, offset))) {
		nv_complain(gpu, "access of %u bytes at %#" PRIx64 " of BAR %u", size, offset, bar);
		return false;
	}
	return true;
}

static uint64_t read_bar(struct sim_card *card, unsigned int bar, uint64_t offset,
			 unsigned int size)
{
	struct nv_gpu *gpu = card->state;
	struct nv_place place;
	uint64_t value = 0;
	uint32_t forced;

	if (!begin_access(gpu, bar, offset, size))
		return UINT64_MAX;
	if (!bar && nv_is_forced(gpu, offset, &forced))
		return (uint64_t)forced << 32 | forced;
	if (is_rom(gpu, bar, offset))
		return nv_rom_read(gpu, offset - NV_PROM, size);
	if (!is_memory(bar, offset))
		return nv_register_read(gpu, offset);
	if (!find_memory(gpu, bar, offset, &place))
		return UINT64_MAX;
	nv_read(gpu, place, &value, size);
	nv_note_memory_read(gpu, place, bar ? "runlist-reads-by-bar2" : "runlist-reads-by-pramin");
	return value;
}

static void write_bar(struct sim_card *card, unsigned int bar, uint64_t offset, unsigned int size,
		      uint64_t value)
{
	struct nv_gpu *gpu = card->state;
	struct nv_place place;

	nv_count(gpu, "gpu-writes");
	if (!begin_access(gpu, bar, offset, size))
		return;
	if (!is_memory(bar, offset))
		nv_register_write(gpu, offset, value);
	else if (!find_memory(gpu, bar, offset, &place))
		return;
	else if (card->driver && !nv_work_is_mode_word(gpu, place, size))
		nv_complain(gpu, "write to its driver's memory at %#" PRIx64, place.address);
	else
		nv_write(gpu, place, &value, size);
}

__attribute__((constructor)) static void register_models(void)
{
	static struct sim_model models[NV_CHIPS];

	for (size_t i = 0; i < NV_CHIPS; i++)
		models[i] = (struct sim_model){
			.name = nv_chips[i].name,
			.chip = &nv_chips[i],
			.describe = describe,
			.create = create,
			.destroy = destroy,
			.reset = reset,
			.bind = driver_bound,
			.unbind = driver_unbound,
			.read = read_bar,
			.write = write_bar,
			.tick = tick,
			.commands = nv_commands,
		};
	sim_register_models(models, NV_CHIPS);
}
