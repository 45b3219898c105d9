// SPDX-License-Identifier: MIT
/* A card's life: from its --card option, through power-on, to resets. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "pci/server.h"

#define MAX_MODELS 64
#define VENDOR_AMD 0x1002
#define CLASS_VGA  0x030000

struct card *cards;

static const struct sim_model *models[MAX_MODELS];
static size_t model_count;

static const char *const standard_counters[] = {
	"bar_reads",  "bar_writes", "config_reads",    "config_writes", "dma_reads",
	"dma_writes", "interrupts", "function_resets", "bus_resets",	"ticks",
};

void sim_register_models(const struct sim_model *added, size_t count)
{
	if (count > MAX_MODELS - model_count)
		fatal(EXIT_BENCH_FAILED, "more than %d models", MAX_MODELS);
	for (size_t i = 0; i < count; i++)
		models[model_count++] = &added[i];
}

void list_models(FILE *out)
{
	for (size_t i = 0; i < model_count; i++)
		fprintf(out, "%s%s", i ? " " : "", models[i]->name);
	fputc('\n', out);
}

static const struct sim_model *find_model(const char *name)
{
	for (size_t i = 0; i < model_count; i++)
		if (!strcmp(models[i]->name, name))
			return models[i];
	fprintf(stderr, "vm: unknown model '%s'; there are: ", name);
	list_models(stderr);
	exit(EXIT_USAGE);
}

void sim_usage_error(const struct sim_card *card, const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fatal(EXIT_USAGE, "--card %s: %s", card->model->name, text);
}

const char *sim_option(struct sim_card *sim, const char *name)
{
	struct card *card = card_of(sim);
	const char *value = NULL;

	for (size_t i = 0; i < card->option_count; i++) {
		if (!strcmp(card->options[i].name, name)) {
			card->options[i].used = true;
			value = card->options[i].value;
		}
	}
	return value;
}

uint64_t sim_option_number(struct sim_card *card, const char *name, uint64_t fallback)
{
	const char *text = sim_option(card, name);
	uint64_t value = fallback;

	if (text && !sim_parse_number(text, &value))
		sim_usage_error(card, "%s needs a number, not '%s'", name, text);
	return value;
}

static uint64_t bounded_option(struct sim_card *card, const char *name, uint64_t fallback,
			       uint64_t max)
{
	uint64_t value = sim_option_number(card, name, fallback);

	if (value > max)
		sim_usage_error(card, "%s is at most %#llx", name, (unsigned long long)max);
	return value;
}

static bool flag_option(struct sim_card *card, const char *name)
{
	const char *value = sim_option(card, name);

	if (value && *value)
		sim_usage_error(card, "%s takes no value", name);
	return value;
}

struct card *card_create(const struct sim_model *model, char *options)
{
	struct card *card = sim_alloc(sizeof(*card));
	struct card **link = &cards;

	card->sim.model = model;
	card->sim.pci = model->pci;
	card->posted_end = &card->posted;
	for (size_t i = 0; i < SIM_COUNT(standard_counters); i++)
		card_count(card, standard_counters[i], 0);
	while (options) {
		char *value = strsep(&options, ",");
		const char *name = strsep(&value, "=");

		if (card->option_count == MAX_OPTIONS)
			sim_usage_error(&card->sim, "more than %d options", MAX_OPTIONS);
		card->options[card->option_count++] =
			(struct card_option){ .name = name, .value = value ? value : "" };
	}
	while (*link)
		link = &(*link)->next;
	*link = card;
	return card;
}

static void apply_vram_options(struct card *card)
{
	struct sim_card *sim = &card->sim;
	int index = card_vram_bar(card);
	struct sim_bar *bar;

	if (index < 0)
		return;
	bar = &sim->pci.bars[index];
	bar->size = bounded_option(sim, "bar-size", bar->size, SIM_GIB(512));
	if (bar->size < SIM_MIB(1) || bar->size & (bar->size - 1))
		sim_usage_error(sim, "bar-size is a power of two, 1M or more");
	if (flag_option(sim, "no-rebar") || bar->size < MIN_RESIZED_BAR)
		bar->max_size = 0;
	else if (bar->max_size && bar->max_size < bar->size)
		bar->max_size = bar->size;
}

static void apply_pci_options(struct card *card)
{
	struct sim_card *sim = &card->sim;
	struct sim_pci *pci = &sim->pci;

	card->console = flag_option(sim, "console");
	if (card->console)
		pci->class_code = CLASS_VGA;
	pci->vendor = bounded_option(sim, "vendor", pci->vendor, UINT16_MAX - 1);
	pci->device = bounded_option(sim, "device", pci->device, UINT16_MAX);
	pci->class_code = bounded_option(sim, "class", pci->class_code, 0xffffff);
	if (flag_option(sim, "flr"))
		pci->function_reset = true;
	if (flag_option(sim, "no-flr"))
		pci->function_reset = false;
	if (flag_option(sim, "no-msi"))
		pci->msi = false;
	if (flag_option(sim, "no-msix"))
		pci->msix.vectors = 0;
	card->unreadable = flag_option(sim, "unreadable");
	card->falls_off_at_boot = flag_option(sim, "off-bus");
}

static void apply_placement_options(struct card *card)
{
	card->bus = bounded_option(&card->sim, "bus", 0, ECAM_BUSES - 1);
	card->on_root_bus = flag_option(&card->sim, "root-bus");
	if (sim_option(&card->sim, "bus") && (card->on_root_bus || !card->bus))
		sim_usage_error(&card->sim, "bus is from 1, and root-bus is bus 0");
}

static void apply_held_option(struct card *card)
{
	const char *driver = sim_option(&card->sim, "held");

	if (!driver)
		return;
	if (!*driver)
		driver = card->sim.pci.vendor == VENDOR_AMD ? "amdgpu" : "nvidia";
	if (!card_set_holder(card, driver))
		sim_usage_error(&card->sim, "held names nvidia, nouveau, amdgpu or other");
	card->sim.held = true;
}

bool card_set_holder(struct card *card, const char *driver)
{
	static const char *const drivers[] = { "nvidia", "nouveau", "amdgpu", "other" };

	for (size_t i = 0; i < SIM_COUNT(drivers); i++) {
		if (!strcmp(drivers[i], driver)) {
			card->holder = drivers[i];
			return true;
		}
	}
	return false;
}

static void add_audio_function(struct card *gpu)
{
	struct card *audio = card_create(&audio_function, NULL);

	audio->sim.pci.vendor = gpu->sim.pci.vendor;
	audio->sim.pci.device = gpu->sim.pci.audio_device;
	audio->function = 1;
	gpu->audio = audio;
}

void card_add(char *spec)
{
	const struct sim_model *model = find_model(strsep(&spec, ","));
	struct card *card = card_create(model, spec);

	card->sim.held = sim_option(&card->sim, "held");
	sim_option(&card->sim, "firmware"); /* every card is given it; those that boot use it */
	if (model->describe)
		model->describe(&card->sim);
	apply_pci_options(card);
	apply_vram_options(card);
	apply_placement_options(card);
	apply_held_option(card);
	if (flag_option(&card->sim, "audio"))
		add_audio_function(card);
}

void card_power_on(struct card *card)
{
	struct sim_card *sim = &card->sim;

	if (sim->pci.msix.vectors > SIM_MAX_VECTORS)
		sim_usage_error(sim, "more than %d MSI-X vectors", SIM_MAX_VECTORS);
	vram_create(card);
	sim_config_reset(sim);
	if (sim->model->create)
		sim->model->create(sim);
	for (size_t i = 0; i < card->option_count; i++)
		if (!card->options[i].used)
			sim_usage_error(sim, "unknown option '%s'", card->options[i].name);
	if (sim->model->reset)
		sim->model->reset(sim, SIM_RESET_POWER_ON);
}

void card_reset(struct card *card, enum sim_reset kind)
{
	dma_land_posted(card);
	card_count(card, kind == SIM_RESET_FUNCTION ? "function_resets" : "bus_resets", 1);
	sim_config_reset(&card->sim);
	if (card->sim.model->reset)
		card->sim.model->reset(&card->sim, kind);
}

void card_tick(struct card *card)
{
	dma_land_posted(card);
	card_count(card, "ticks", 1);
	if (card->sim.model->tick && !card->off_bus && card_is_awake(card))
		card->sim.model->tick(&card->sim);
}

void card_set_off_bus(struct card *card, bool off_bus)
{
	dma_land_posted(card);
	card->off_bus = off_bus;
	if (card->audio)
		card->audio->off_bus = off_bus;
	vram_follow_bar(card);
}

const char *sim_bus_address(const struct sim_card *card)
{
	return card_of(card)->address;
}
