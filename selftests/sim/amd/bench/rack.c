// SPDX-License-Identifier: MIT
#include "amd/bench/rack.h"

#include <err.h>
#include <inttypes.h>
#include <linux/pci_regs.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define EXPRESS 0x40

static const struct sim_model *known_models;
static size_t known_count;
static struct rack *latest;

void sim_register_models(const struct sim_model *models, size_t count)
{
	known_models = models;
	known_count = count;
}

const char *sim_option(struct sim_card *card, const char *name)
{
	size_t length = strlen(name);

	(void)card;
	for (char **option = latest->options; *option; option++) {
		if (!strncmp(*option, name, length) && strchr("=", (*option)[length]))
			return *option + length + ((*option)[length] == '=');
	}
	return NULL;
}

uint64_t sim_option_number(struct sim_card *card, const char *name, uint64_t fallback)
{
	const char *value = sim_option(card, name);

	return value ? strtoull(value, NULL, 0) : fallback;
}

void sim_usage_error(const struct sim_card *card, const char *format, ...)
{
	va_list args;

	(void)card;
	va_start(args, format);
	verrx(2, format, args);
}

void sim_complain(struct sim_card *card, const char *format, ...)
{
	struct rack *rack = latest;
	va_list args;

	(void)card;
	va_start(args, format);
	if (!rack->complaint[0])
		vsnprintf(rack->complaint, sizeof(rack->complaint), format, args);
	va_end(args);
}

uint64_t *sim_counter(struct sim_card *card, const char *name)
{
	struct rack *rack = latest;

	(void)card;
	for (size_t i = 0; i < RACK_COUNTERS; i++) {
		if (!rack->counters[i].name)
			rack->counters[i].name = name;
		if (!strcmp(rack->counters[i].name, name))
			return &rack->counters[i].value;
	}
	errx(1, "too many counters");
}

uint64_t sim_now_ns(void)
{
	return 1 + latest->now_ns;
}

void *sim_alloc(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		err(1, "calloc");
	return memory;
}

bool sim_parse_number(const char *text, uint64_t *value)
{
	char *end;

	*value = strtoull(text, &end, 0);
	return *text && !*end;
}

bool sim_is_bus_master(const struct sim_card *card)
{
	(void)card;
	return latest->is_master;
}

static uint8_t *ram_at(struct sim_card *card, uint64_t address, size_t size)
{
	uint64_t offset = address - RACK_RAM;

	if (latest->is_master && offset < RACK_RAM_BYTES && size <= RACK_RAM_BYTES - offset)
		return latest->ram + offset;
	sim_complain(card, "DMA at %#" PRIx64 " is outside RAM, or bus mastering is off", address);
	return NULL;
}

bool sim_dma_read(struct sim_card *card, uint64_t address, void *data, size_t size)
{
	const uint8_t *ram = ram_at(card, address, size);

	if (ram)
		memcpy(data, ram, size);
	else
		memset(data, 0xff, size);
	return ram;
}

bool sim_dma_write(struct sim_card *card, uint64_t address, const void *data, size_t size)
{
	uint8_t *ram = ram_at(card, address, size);

	if (ram)
		memcpy(ram, data, size);
	return ram;
}

void sim_interrupt(struct sim_card *card, unsigned int vector)
{
	(void)vector;
	*sim_counter(card, "interrupts") += latest->is_master;
}

/* It has one capability, and of that one register. */
uint32_t sim_config_read(struct sim_card *card, unsigned int offset, unsigned int size)
{
	(void)card;
	(void)size;
	if (offset == PCI_CAPABILITY_LIST)
		return EXPRESS;
	if (offset == EXPRESS + PCI_CAP_LIST_ID)
		return PCI_CAP_ID_EXP;
	return offset == EXPRESS + PCI_EXP_LNKCTL ? latest->link_control : 0;
}

void sim_config_reset(struct sim_card *card)
{
	latest->is_master = false;
	++*sim_counter(card, "config_resets");
}

uint64_t sim_bar_size(const struct sim_card *card, unsigned int bar)
{
	return card->pci.bars[bar].size;
}

/* Only its start, since a test opens many cards. */
void sim_dirty_vram(struct sim_card *card, uint64_t offset, uint64_t size)
{
	memset(card->vram + offset, 0xa5, size < SIM_KIB(64) ? size : SIM_KIB(64));
}

/* The rack's user reaches VRAM directly, and says itself when time passes. */
void sim_hide_vram(struct sim_card *card, bool hidden)
{
	(void)card;
	(void)hidden;
}

void sim_tick_soon(void)
{
}

static const struct sim_model *parse_spec(struct rack *rack, const char *spec)
{
	char *rest, *name;

	rack->spec = memcpy(sim_alloc(strlen(spec) + 1), spec, strlen(spec));
	rest = rack->spec;
	name = strsep(&rest, ",");
	for (size_t i = 0; rest && i < RACK_OPTIONS - 1; i++)
		rack->options[i] = strsep(&rest, ",");
	for (size_t i = 0; i < known_count; i++) {
		if (!strcmp(known_models[i].name, name))
			return &known_models[i];
	}
	errx(2, "no model is called %s", name);
}

static uint8_t *reserve(uint64_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "cannot reserve %" PRIu64 " bytes of address space", size);
	return memory;
}

void rack_open(struct rack *rack, const char *spec)
{
	struct sim_card *card = &rack->card;

	*rack = (struct rack){ .ram = reserve(RACK_RAM_BYTES) };
	latest = rack;
	card->model = parse_spec(rack, spec);
	card->pci = card->model->pci;
	card->model->describe(card);
	card->pci.device = sim_option_number(card, "device", card->pci.device);
	card->pci.bars[0].size = sim_option_number(card, "bar-size", card->pci.bars[0].size);
	card->held = sim_option(card, "held");
	card->vram = reserve(card->pci.vram_size);
	sim_dirty_vram(card, card->pci.vram_size - SIM_KIB(64), SIM_KIB(64));
	card->model->create(card);
	card->model->reset(card, SIM_RESET_POWER_ON);
	if (card->held) {
		card->driver = "amdgpu";
		card->model->bind(card, 0);
	}
}

void rack_close(struct rack *rack)
{
	if (!rack->spec)
		return;
	rack->card.model->destroy(&rack->card);
	munmap(rack->card.vram, rack->card.model->pci.vram_size);
	munmap(rack->ram, RACK_RAM_BYTES);
	free(rack->spec);
	rack->spec = NULL;
}
