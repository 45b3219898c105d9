// SPDX-License-Identifier: MIT
#include <linux/pci_regs.h>
#include <stdlib.h>
#include <string.h>

#include "sim-amd-boot/driver.h"

#define POLLS	       50
#define PCIE_INDEX2    0x0e
#define PCIE_DATA2     0x0f
#define PCIE_INDEX2_HI 0x11
#define MEMSIZE	       0xde3
#define HDP_HOLE       0x1a000

void plug(struct driver *driver, const char *spec)
{
	char full[4096];

	rack_close(&driver->rack);
	*driver = (struct driver){ 0 };
	snprintf(full, sizeof(full), "%s,firmware=%s", spec, getenv("RIG_TEST_FIRMWARE"));
	rack_open(&driver->rack, full);
	driver->gpu = driver->rack.card.state;
	driver->level = driver->gpu->chip->level;
}

bool is_stopped(const struct driver *driver)
{
	return driver->rack.complaint[0] || driver->timed_out;
}

static bool is_mistaken(struct driver *driver, const char *point, bool is_wait)
{
	const struct mistake *mistake = &driver->mistake;

	if (!mistake->point || mistake->is_wait != is_wait || strcmp(mistake->point, point) != 0)
		return false;
	driver->erred = true;
	return true;
}

bool does(struct driver *driver, const char *point, uint64_t *value)
{
	if (is_stopped(driver))
		return false;
	if (!is_mistaken(driver, point, false))
		return true;
	if (value)
		*value ^= driver->mistake.flip;
	return driver->mistake.flip;
}

static uint32_t direct(struct driver *driver, uint64_t address, const uint32_t *value)
{
	struct sim_card *card = &driver->rack.card;

	if (!value)
		return card->model->read(card, 5, 4 * address, 4);
	card->model->write(card, 5, 4 * address, 4, *value);
	return 0;
}

/* Writes @value, or reads if that is NULL. */
static uint32_t access_register(struct driver *driver, struct name name, const uint32_t *value)
{
	uint64_t address =
		gpu_address_of(driver->gpu, name.part, name.instance, name.reg, name.nth);
	uint32_t result;

	if (is_stopped(driver))
		return UINT32_MAX;
	if (address == UINT64_MAX)
		abort();
	if (4 * address < driver->rack.card.pci.bars[5].size)
		return direct(driver, address, value);
	direct(driver, PCIE_INDEX2, &(uint32_t){ 4 * address });
	direct(driver, PCIE_INDEX2_HI, &(uint32_t){ 4 * address >> 32 });
	result = direct(driver, PCIE_DATA2, value);
	direct(driver, PCIE_INDEX2_HI, &(uint32_t){ 0 });
	return result;
}

uint32_t get(struct driver *driver, struct name name)
{
	return access_register(driver, name, NULL);
}

void set(struct driver *driver, struct name name, uint32_t value)
{
	uint64_t spoiled = value;

	if (does(driver, name.reg, &spoiled))
		access_register(driver, name, &(uint32_t){ spoiled });
}

void wait_for(struct driver *driver, struct name name, uint32_t mask, uint32_t value)
{
	if (is_stopped(driver) || is_mistaken(driver, name.reg, true))
		return;
	for (unsigned int poll = 0; poll < POLLS; poll++) {
		uint32_t seen = get(driver, name);

		if (seen != UINT32_MAX && (seen & mask) == value)
			return;
	}
	driver->timed_out = name.reg;
}

void tick(struct driver *driver)
{
	driver->rack.now_ns += SIM_TICK_NS;
	driver->rack.card.model->tick(&driver->rack.card);
}

void wait_for_word(struct driver *driver, const char *what, const void *word, uint32_t value)
{
	for (unsigned int poll = 0; !is_stopped(driver) && *(const uint32_t *)word != value;
	     poll++) {
		if (poll == POLLS)
			driver->timed_out = what;
		tick(driver);
	}
}

void ring_doorbell(struct driver *driver, uint64_t dword, uint64_t value)
{
	uint64_t size = 8;

	if (does(driver, "doorbell", &dword) && does(driver, "doorbell size", &size))
		driver->rack.card.model->write(&driver->rack.card, 2, 4 * dword, size, value);
}

void set_master(struct driver *driver, bool on)
{
	struct sim_card *card = &driver->rack.card;

	if (!card->model->config_write(card, PCI_COMMAND, 2, on ? PCI_COMMAND_MASTER : 0))
		driver->rack.is_master = on;
}

void flush_hdp(struct driver *driver, const char *point)
{
	if (!does(driver, point, NULL))
		return;
	set(driver, (struct name){ &hdp_part, "REMAP_HDP_MEM_FLUSH_CNTL", 0, 0 }, HDP_HOLE);
	direct(driver, HDP_HOLE / 4, &(uint32_t){ 0 });
	if (does(driver, "read back", NULL))
		direct(driver, MEMSIZE, NULL);
}

void *in_vram(struct driver *driver, uint64_t offset)
{
	return driver->rack.card.vram + offset;
}

uint32_t *in_ram(struct driver *driver, uint64_t offset)
{
	return (uint32_t *)(driver->rack.ram + offset);
}

uint64_t count_of(struct driver *driver, const char *counter)
{
	return *sim_counter(&driver->rack.card, counter);
}

const char *command(struct driver *driver, const char *name, const char *argument)
{
	const struct sim_command *entry = driver->rack.card.model->commands;
	char *words[] = { (char *)name, (char *)argument };
	static char text[4096];
	FILE *reply = fmemopen(text, sizeof(text), "w");

	text[0] = '\0';
	while (strcmp(entry->name, name) != 0)
		entry++;
	entry->run(&driver->rack.card, argument ? 2 : 1, words, reply);
	fclose(reply);
	return text;
}
