// SPDX-License-Identifier: MIT
#include "amd-decoder/bench.h"

#define REGISTER_BAR 5

/* The card's clock is the decoder's own, which passes only as it sleeps. */
static struct sim_card *card_now(struct bench *bench)
{
	bench->rack.now_ns = 1000 * bench->host.now_us;
	return &bench->rack.card;
}

static u32 read32(struct host_card *host, enum rig_aperture aperture, u64 offset)
{
	struct bench *bench = host->model;
	struct sim_card *card = card_now(bench);

	if (bench->reads_left)
		host->off_bus = --bench->reads_left == 0;
	if (aperture == RIG_APERTURE_VRAM)
		return rig_le32(card->vram + offset);
	++*sim_counter(card, "bar_reads");
	return card->model->read(card, REGISTER_BAR, offset, 4);
}

static void write32(struct host_card *host, u64 offset, u32 value)
{
	struct sim_card *card = card_now(host->model);

	++*sim_counter(card, "bar_writes");
	card->model->write(card, REGISTER_BAR, offset, 4, value);
}

void bench_open(struct bench *bench, const char *spec)
{
	const struct sim_card *card = &bench->rack.card;
	struct host_card *host = &bench->host;

	*bench = (struct bench){ .host = { .model = bench, .read32 = read32, .write32 = write32 } };
	rack_open(&bench->rack, spec);
	host->hw.device_id = card->pci.device;
	host->hw.revision = card->pci.revision;
	host->hw.claimed = !card->held;
	host->aperture_size[RIG_APERTURE_REGISTERS] = card->pci.bars[REGISTER_BAR].size;
	host->aperture_size[RIG_APERTURE_VRAM] = card->pci.bars[0].size;
}

void bench_close(struct bench *bench)
{
	if (bench->rack.spec)
		host_detach(&bench->host);
	rack_close(&bench->rack);
}

uint8_t *bench_table(struct bench *bench)
{
	return bench->rack.card.vram + bench->rack.card.pci.vram_size - SIM_KIB(64);
}
