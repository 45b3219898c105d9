// SPDX-License-Identifier: MIT
/* Configuration space. Its layout is that of the PCI Express specification, by linux/pci_regs.h. */
#include <string.h>

#include "pci/server.h"

#define POWER_D3HOT	 3
#define MULTI_FUNCTION	 0x80
#define REBAR_FIRST_SIZE 20 /* size 0 is 1 MiB */
#define WINDOW_LIMITS	 0xfff0fff0
#define SPEEDS_TO_16GT	 (2 * PCI_EXP_LNKCAP2_SLS_16_0GB - PCI_EXP_LNKCAP2_SLS_2_5GB)
#define LINK_X16_16GT	 (PCI_EXP_LNKSTA_NLW_X8 << 1 | PCI_EXP_LNKSTA_CLS_16_0GB)

uint32_t config_get(const struct card *card, unsigned int offset, unsigned int size)
{
	uint32_t value = 0;

	memcpy(&value, card->config + offset, size);
	return value;
}

static void define(struct card *card, unsigned int offset, unsigned int size, uint32_t value,
		   uint32_t writable)
{
	memcpy(card->config + offset, &value, size);
	memcpy(card->writable + offset, &writable, size);
}

bool card_is_awake(const struct card *card)
{
	return (card->config[CONFIG_PM + PCI_PM_CTRL] & PCI_PM_CTRL_STATE_MASK) != POWER_D3HOT;
}

bool card_decodes_memory(const struct card *card)
{
	return card->config[PCI_COMMAND] & PCI_COMMAND_MEMORY;
}

bool sim_is_bus_master(const struct sim_card *sim)
{
	const struct card *card = card_of(sim);

	return card->config[PCI_COMMAND] & PCI_COMMAND_MASTER && card_is_awake(card) &&
	       !card->off_bus;
}

static bool is_wide(const struct sim_bar *bar)
{
	return bar->kind == SIM_BAR_VRAM || bar->kind == SIM_BAR_UNSERVED;
}

static bool is_resizable(const struct sim_bar *bar)
{
	return bar->kind == SIM_BAR_VRAM && bar->max_size;
}

static unsigned int resized_order(const struct card *card)
{
	uint32_t control = config_get(card, CONFIG_REBAR + PCI_REBAR_CTRL, 4);

	return ((control & PCI_REBAR_CTRL_BAR_SIZE) >> PCI_REBAR_CTRL_BAR_SHIFT) + REBAR_FIRST_SIZE;
}

uint64_t sim_bar_size(const struct sim_card *card, unsigned int index)
{
	const struct sim_bar *bar = &card->pci.bars[index];

	if (bar->kind == SIM_BAR_NONE)
		return 0;
	return is_resizable(bar) ? 1ULL << resized_order(card_of(card)) : bar->size;
}

uint64_t sim_bar_address(const struct sim_card *card, unsigned int bar)
{
	unsigned int offset = PCI_BASE_ADDRESS_0 + 4 * bar;
	uint64_t high =
		is_wide(&card->pci.bars[bar]) ? config_get(card_of(card), offset + 4, 4) : 0;

	return (high << 32 | config_get(card_of(card), offset, 4)) & PCI_BASE_ADDRESS_MEM_MASK;
}

static void define_bar(struct card *card, unsigned int index)
{
	const struct sim_bar *bar = &card->sim.pci.bars[index];
	uint64_t mask = -sim_bar_size(&card->sim, index);
	uint64_t value = sim_bar_address(&card->sim, index) & mask;
	unsigned int offset = PCI_BASE_ADDRESS_0 + 4 * index;

	if (is_wide(bar)) {
		value |= PCI_BASE_ADDRESS_MEM_TYPE_64;
		define(card, offset + 4, 4, value >> 32, mask >> 32);
	}
	if (is_wide(bar) || bar->prefetchable)
		value |= PCI_BASE_ADDRESS_MEM_PREFETCH;
	define(card, offset, 4, value, mask);
}

static void define_header(struct card *card)
{
	const struct sim_pci *pci = &card->sim.pci;

	define(card, PCI_VENDOR_ID, 4, (uint32_t)pci->device << 16 | pci->vendor, 0);
	define(card, PCI_COMMAND, 2, 0,
	       PCI_COMMAND_IO | PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_PARITY |
		       PCI_COMMAND_SERR | PCI_COMMAND_INTX_DISABLE);
	define(card, PCI_STATUS, 2, PCI_STATUS_CAP_LIST, 0);
	define(card, PCI_CLASS_REVISION, 4, pci->class_code << 8 | pci->revision, 0);
	define(card, PCI_CACHE_LINE_SIZE, 1, 0, 0xff);
	define(card, PCI_HEADER_TYPE, 1, card->audio || card->function ? MULTI_FUNCTION : 0, 0);
	define(card, PCI_SUBSYSTEM_VENDOR_ID, 4,
	       (uint32_t)pci->subsystem_device << 16 | pci->subsystem_vendor, 0);
	define(card, PCI_INTERRUPT_LINE, 1, 0, 0xff);
	define(card, PCI_INTERRUPT_PIN, 1, 1 + card->function, 0);
}

static void add_capability(struct card *card, unsigned int offset, uint8_t id)
{
	unsigned int link = PCI_CAPABILITY_LIST;

	while (card->config[link])
		link = card->config[link] + PCI_CAP_LIST_NEXT;
	card->config[link] = offset;
	card->config[offset] = id;
}

static void define_power(struct card *card)
{
	add_capability(card, CONFIG_PM, PCI_CAP_ID_PM);
	define(card, CONFIG_PM + PCI_PM_PMC, 2, 3, 0);
	define(card, CONFIG_PM + PCI_PM_CTRL, 2, PCI_PM_CTRL_NO_SOFT_RESET, PCI_PM_CTRL_STATE_MASK);
}

static void define_msi(struct card *card)
{
	add_capability(card, CONFIG_MSI, PCI_CAP_ID_MSI);
	define(card, CONFIG_MSI + PCI_MSI_FLAGS, 2, PCI_MSI_FLAGS_64BIT, PCI_MSI_FLAGS_ENABLE);
	define(card, CONFIG_MSI + PCI_MSI_ADDRESS_LO, 4, 0, ~3U);
	define(card, CONFIG_MSI + PCI_MSI_ADDRESS_HI, 4, 0, ~0U);
	define(card, CONFIG_MSI + PCI_MSI_DATA_64, 2, 0, 0xffff);
}

static void define_express(struct card *card)
{
	unsigned int type = card->on_root_bus ? PCI_EXP_TYPE_RC_END : PCI_EXP_TYPE_ENDPOINT;

	add_capability(card, CONFIG_EXPRESS, PCI_CAP_ID_EXP);
	define(card, CONFIG_EXPRESS + PCI_EXP_FLAGS, 2, type << 4 | 2, 0);
	define(card, CONFIG_EXPRESS + PCI_EXP_DEVCAP, 4,
	       PCI_EXP_DEVCAP_RBER | (card->sim.pci.function_reset ? PCI_EXP_DEVCAP_FLR : 0), 0);
	define(card, CONFIG_EXPRESS + PCI_EXP_DEVCTL, 2, PCI_EXP_DEVCTL_READRQ_512B,
	       PCI_EXP_DEVCTL_BCR_FLR - 1);
	define(card, CONFIG_EXPRESS + PCI_EXP_LNKCAP, 4, LINK_X16_16GT, 0);
	define(card, CONFIG_EXPRESS + PCI_EXP_LNKCTL, 2, 0,
	       PCI_EXP_LNKCTL_ASPMC | PCI_EXP_LNKCTL_CCC);
	define(card, CONFIG_EXPRESS + PCI_EXP_LNKCAP2, 4, SPEEDS_TO_16GT, 0);
	define(card, CONFIG_EXPRESS + PCI_EXP_LNKSTA, 2, LINK_X16_16GT, 0);
	define(card, CONFIG_EXPRESS + PCI_EXP_DEVCTL2, 2, 0, 0xffff);
}

/* Turns what has been defined for an endpoint into a bridge with no I/O window or interrupt. */
static void define_root_port(struct card *port)
{
	define(port, PCI_HEADER_TYPE, 1, PCI_HEADER_TYPE_BRIDGE, 0);
	define(port, PCI_PRIMARY_BUS, 4, port->below->bus << 16 | port->below->bus << 8, 0);
	define(port, PCI_MEMORY_BASE, 4, 0, WINDOW_LIMITS);
	define(port, PCI_PREF_MEMORY_BASE, 4, PCI_PREF_RANGE_TYPE_64 << 16 | PCI_PREF_RANGE_TYPE_64,
	       WINDOW_LIMITS);
	define(port, PCI_PREF_BASE_UPPER32, 4, 0, ~0U);
	define(port, PCI_PREF_LIMIT_UPPER32, 4, 0, ~0U);
	define(port, PCI_INTERRUPT_PIN, 1, 0, 0);
	define(port, PCI_BRIDGE_CONTROL, 2, 0, 0xff);
	define(port, CONFIG_EXPRESS + PCI_EXP_FLAGS, 2, PCI_EXP_TYPE_ROOT_PORT << 4 | 2, 0);
	define(port, CONFIG_EXPRESS + PCI_EXP_LNKCAP, 4, LINK_X16_16GT | PCI_EXP_LNKCAP_DLLLARC, 0);
	define(port, CONFIG_EXPRESS + PCI_EXP_LNKSTA, 2, LINK_X16_16GT | PCI_EXP_LNKSTA_DLLLA, 0);
	define(port, CONFIG_EXPRESS + PCI_EXP_DEVCAP2, 4,
	       PCI_EXP_DEVCAP2_ATOMIC_COMP32 | PCI_EXP_DEVCAP2_ATOMIC_COMP64, 0);
}

static void define_msix(struct card *card)
{
	const struct sim_pci *pci = &card->sim.pci;

	add_capability(card, CONFIG_MSIX, PCI_CAP_ID_MSIX);
	define(card, CONFIG_MSIX + PCI_MSIX_FLAGS, 2, pci->msix.vectors - 1,
	       PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL);
	define(card, CONFIG_MSIX + PCI_MSIX_TABLE, 4, pci->msix.table | pci->msix.bar, 0);
	define(card, CONFIG_MSIX + PCI_MSIX_PBA, 4, pci->msix.pending | pci->msix.bar, 0);
}

static uint32_t extended_header(unsigned int id, unsigned int next)
{
	return next << 20 | (id ? 1 << 16 : 0) | id;
}

static void define_extended(struct card *card)
{
	int index = card_vram_bar(card);
	const struct sim_bar *bar = index < 0 ? NULL : &card->sim.pci.bars[index];
	bool resizable = bar && is_resizable(bar);
	uint64_t serial = card->sim.pci.serial;
	uint32_t size;

	/* Without a serial number this is the null capability, which only links to the next. */
	define(card, CONFIG_SERIAL, 4,
	       extended_header(serial ? PCI_EXT_CAP_ID_DSN : 0, resizable ? CONFIG_REBAR : 0), 0);
	define(card, CONFIG_SERIAL + 4, 4, serial, 0);
	define(card, CONFIG_SERIAL + 8, 4, serial >> 32, 0);
	if (!resizable)
		return;
	size = __builtin_ctzll(bar->size) - REBAR_FIRST_SIZE;
	define(card, CONFIG_REBAR, 4, extended_header(PCI_EXT_CAP_ID_REBAR, 0), 0);
	define(card, CONFIG_REBAR + PCI_REBAR_CAP, 4,
	       (2 * bar->max_size - MIN_RESIZED_BAR) >> REBAR_FIRST_SIZE << 4, 0);
	define(card, CONFIG_REBAR + PCI_REBAR_CTRL, 4,
	       size << PCI_REBAR_CTRL_BAR_SHIFT | 1 << PCI_REBAR_CTRL_NBAR_SHIFT | index,
	       PCI_REBAR_CTRL_BAR_SIZE);
}

void sim_config_reset(struct sim_card *sim)
{
	struct card *card = card_of(sim);

	memset(card->config, 0, sizeof(card->config));
	define_header(card);
	define_power(card);
	if (sim->pci.msi)
		define_msi(card);
	define_express(card);
	if (sim->pci.msix.vectors)
		define_msix(card);
	define_extended(card);
	if (card->below)
		define_root_port(card);
	for (unsigned int bar = 0; bar < SIM_BARS; bar++)
		if (sim->pci.bars[bar].kind != SIM_BAR_NONE)
			define_bar(card, bar);
	msix_reset(card);
	vram_follow_bar(card);
}

static bool is_valid(unsigned int offset, unsigned int size)
{
	return size && size <= 4 && offset <= PCI_CFG_SPACE_EXP_SIZE - size;
}

uint32_t sim_config_read(struct sim_card *card, unsigned int offset, unsigned int size)
{
	uint32_t value;

	if (!is_valid(offset, size))
		return ~0U;
	if (card->model->config_read && card->model->config_read(card, offset, size, &value))
		return value;
	return config_get(card_of(card), offset, size);
}

uint32_t config_guest_read(struct card *card, unsigned int offset, unsigned int size)
{
	card_count(card, "config_reads", 1);
	if (card->off_bus)
		return ~0U;
	dma_land_posted(card);
	return sim_config_read(&card->sim, offset, size);
}

static void resize(struct card *card, unsigned int old_order)
{
	int index = card_vram_bar(card);
	uint64_t size = 1ULL << resized_order(card);

	if (card_decodes_memory(card))
		sim_complain(&card->sim, "BAR %d was resized with memory decoding on", index);
	if (size < MIN_RESIZED_BAR || size > card->sim.pci.bars[index].max_size) {
		sim_complain(&card->sim, "BAR %d does not offer a size of %llu MiB", index,
			     (unsigned long long)size >> 20);
		card->config[CONFIG_REBAR + PCI_REBAR_CTRL + 1] = old_order - REBAR_FIRST_SIZE;
	}
	define_bar(card, index);
}

static bool starts_function_reset(unsigned int offset, unsigned int size, uint32_t value)
{
	unsigned int byte = CONFIG_EXPRESS + PCI_EXP_DEVCTL + 1 - offset;

	return byte < size && value >> 8 * byte & PCI_EXP_DEVCTL_BCR_FLR >> 8;
}

static bool holds_bus_in_reset(const struct card *port)
{
	return port->below && port->config[PCI_BRIDGE_CONTROL] & PCI_BRIDGE_CTL_BUS_RESET;
}

static void reset_bus(const struct card *port)
{
	for (struct card *card = port->below; card && !card->off_bus; card = card->audio)
		card_reset(card, SIM_RESET_BUS);
}

void config_guest_write(struct card *card, unsigned int offset, unsigned int size, uint32_t value)
{
	struct sim_card *sim = &card->sim;
	unsigned int old_order = resized_order(card);
	bool was_in_reset = holds_bus_in_reset(card);

	card_count(card, "config_writes", 1);
	if (card->off_bus || !is_valid(offset, size))
		return;
	if (sim->model->config_write && sim->model->config_write(sim, offset, size, value))
		return;
	for (unsigned int i = 0; i < size; i++) {
		uint8_t mask = card->writable[offset + i];

		card->config[offset + i] =
			(card->config[offset + i] & ~mask) | (value >> 8 * i & mask);
	}
	if (resized_order(card) != old_order)
		resize(card, old_order);
	if (holds_bus_in_reset(card) && !was_in_reset)
		reset_bus(card);
	if (starts_function_reset(offset, size, value)) {
		if (sim->pci.function_reset)
			card_reset(card, SIM_RESET_FUNCTION);
		else
			sim_complain(sim, "a function reset was started, which the card lacks");
	}
	vram_follow_bar(card);
	msix_send_pending(card);
}
