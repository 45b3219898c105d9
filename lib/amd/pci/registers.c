// SPDX-License-Identifier: MIT
/* Registers by block, within the BAR or beyond it, and the loss of a card. */
#include <stdio.h>

#include "amd/pci/internal.h"

/* The same on every chip. From amdgpu_discovery.c. */
#define RCC_CONFIG_MEMSIZE (4 * 0xde3)

/* amdgpu_reg_smn_v1_0_get_base() */
#define ON_OTHER_DIE(die) ((uint64_t)(die) << 32 | UINT64_C(1) << 34)

#define NOWHERE UINT64_MAX

static void note_silence(struct pci_card *card, const char *name)
{
	const char *none = NULL;

	atomic_compare_exchange_strong(&card->silent_register, &none, name);
}

/* In bytes. The index register has 32 bits. */
static uint64_t address_of(const struct block *block, struct reg reg)
{
	if (reg.segment < block->segments) {
		uint64_t address = 4 * ((uint64_t)block->bases[reg.segment] + reg.offset);

		if (address <= UINT32_MAX)
			return address;
	}
	note_silence(block->card, reg.name);
	return NOWHERE;
}

static void write_and_post(struct pci_card *card, struct reg reg, uint32_t value)
{
	uint64_t offset = address_of(card->nbio, reg);

	bare_write(&card->bare, offset, value);
	bare_read(&card->bare, offset);
}

/* amdgpu_device_indirect_rreg_ext() and _wreg_ext(). It reads if @value is NULL. */
static uint32_t through_pair(struct pci_card *card, uint64_t address, const uint32_t *value)
{
	const struct nbio_gen *nbio = card->chip.nbio;
	uint32_t result = ALL_ONES;

	if (address == NOWHERE || bare_lock(&card->bare))
		return result;
	write_and_post(card, nbio->index, address);
	if (address >> 32)
		write_and_post(card, nbio->index_hi, address >> 32);
	if (value)
		write_and_post(card, nbio->data, *value);
	else
		result = bare_read(&card->bare, address_of(card->nbio, nbio->data));
	if (address >> 32)
		write_and_post(card, nbio->index_hi, 0);
	bare_unlock(&card->bare);
	return result;
}

uint32_t amd_address_read(struct pci_card *card, uint64_t address)
{
	if (address < card->bare.registers.bytes)
		return bare_read(&card->bare, address);
	return through_pair(card, address, NULL);
}

uint32_t amd_reg_read(const struct block *block, struct reg reg)
{
	uint32_t value = amd_address_read(block->card, address_of(block, reg));

	if (value == ALL_ONES)
		note_silence(block->card, reg.name);
	return value;
}

void amd_reg_write(const struct block *block, struct reg reg, uint32_t value)
{
	struct pci_card *card = block->card;
	uint64_t address = address_of(block, reg);

	if (address < card->bare.registers.bytes)
		bare_write(&card->bare, address, value);
	else
		through_pair(card, address, &value);
}

void amd_reg_write64(const struct block *block, struct reg reg, uint64_t value)
{
	amd_reg_write(block, reg, value);
	amd_reg_write(block, reg_plus(reg, 1), value >> 32);
}

void amd_reg_write_on_die(const struct block *block, struct reg reg, uint32_t value)
{
	uint64_t die = block->instance ? ON_OTHER_DIE(block->instance) : 0;

	through_pair(block->card, address_of(block, reg) | die, &value);
}

void amd_reg_update(const struct block *block, struct reg reg, uint32_t mask, uint32_t value)
{
	uint32_t old = mask == ALL_ONES ? 0 : amd_reg_read(block, reg);

	if (old != ALL_ONES)
		amd_reg_write(block, reg, (old & ~mask) | value);
}

void amd_reg_apply(const struct block *block, const struct setting *settings)
{
	for (; settings && settings->reg.name; settings++)
		amd_reg_update(block, settings->reg, settings->mask, settings->value);
}

static uint32_t read_for_wait(void *card, uint64_t address)
{
	return amd_address_read(card, address);
}

int amd_address_wait(struct pci_card *card, struct bare_wait wait, uint32_t *seen)
{
	wait.read = read_for_wait;
	wait.context = card;
	return bare_wait(&card->bare, &wait, seen);
}

int amd_reg_wait_for(const struct block *block, struct reg reg, struct bare_wait wait,
		     uint32_t *seen)
{
	wait.name = reg.name;
	wait.offset = address_of(block, reg);
	if (wait.offset == NOWHERE)
		return error_set(-EIO, "the discovery table gives no place for %s", reg.name);
	return amd_address_wait(block->card, wait, seen);
}

int amd_reg_wait(const struct block *block, struct reg reg, uint32_t mask, uint32_t value,
		 uint64_t timeout_ns)
{
	struct bare_wait wait = { .mask = mask, .value = value, .timeout_ns = timeout_ns };

	return amd_reg_wait_for(block, reg, wait, NULL);
}

uint32_t amd_read_memory_size(struct pci_card *card)
{
	uint32_t mib = bare_read(&card->bare, RCC_CONFIG_MEMSIZE);

	if (mib == ALL_ONES)
		note_silence(card, "RCC_CONFIG_MEMSIZE");
	return mib;
}

int amd_check_answers(struct pci_card *card)
{
	bool is_gone = amd_read_memory_size(card) == ALL_ONES;
	const char *name = card->silent_register;

	if (!name)
		return 0;
	return bare_check_alive(&card->bare) ?:
		       error_set(-EIO, "%s read all ones: %s", name,
				 is_gone ?
					 "the card is in reset or has left the bus" :
					 "its block is off, or not where the discovery table says");
}

int amd_lose(struct pci_card *card)
{
	pthread_mutex_lock(&card->loss_lock);
	if (!card->is_lost) {
		snprintf(card->loss_cause, sizeof(card->loss_cause), "%s", rig_error_message());
		bare_log(&card->bare, "lost: %s", card->loss_cause);
		card->is_lost = true;
	}
	pthread_mutex_unlock(&card->loss_lock);
	return amd_check_lost(card);
}

int amd_check_lost(struct pci_card *card)
{
	return card->is_lost ? error_set(-ENODEV, "%s", card->loss_cause) : 0;
}
