// SPDX-License-Identifier: MIT
/*
 * Compute rings, each in a hardware slot of its own, with no scheduler: hqd_load() and
 * hqd_destroy() of amdgpu_amdkfd_gfx_v11.c and amdgpu_amdkfd_gc_9_4_3.c.
 */
#include <string.h>

#include "amd/pci/internal.h"

#define FIRST_MEC 1

enum dequeue {
	DRAIN_PIPE = 1,
	RESET_WAVES = 2
};

/* After this, a dequeue is taken to be held up by a kernel that does not end. */
#define PATIENCE_NS (500 * NS_PER_MS)

struct slot {
	struct pci_card *card;
	uint32_t index, dies;
};

static struct slot slot_of(struct pci_card *card, const struct amd_ring *ring)
{
	return (struct slot){ card, doorbell_of(card, ring) - DOORBELL_COMPUTE,
			      ring->kind == AMD_RING_AQL ? card->dies : 1 };
}

static uint64_t descriptor_offset(struct slot slot, uint32_t die)
{
	return VRAM_DESCRIPTORS + (uint64_t)(slot.index * RIG_AMD_MAX_DIES + die) * MQD_STRIDE;
}

/* Neighbouring slots are on different pipes, which run side by side. */
static const struct block *select_slot(struct slot slot, uint32_t die)
{
	const struct block *gc = &slot.card->gc[die];
	uint32_t pipes = slot.card->chip.gc->pipes;

	amd_gc_select(gc, FIRST_MEC, slot.index % pipes, slot.index / pipes);
	return gc;
}

static void deselect(const struct block *gc)
{
	amd_gc_select(gc, 0, 0, 0);
}

static struct reg hqd(const struct block *gc, enum mqd_word word)
{
	struct reg reg = reg_plus(gc->card->chip.gc->mqd_base_addr, word - MQD_BASE_ADDR);

	reg.name = word == MQD_ACTIVE ? "CP_HQD_ACTIVE" : "a CP_HQD register";
	return reg;
}

static void load(struct slot slot, uint32_t die, const uint32_t *words)
{
	const struct block *gc = select_slot(slot, die);

	for (enum mqd_word word = MQD_BASE_ADDR; word <= slot.card->chip.gc->mqd->last_register;
	     word++)
		amd_reg_write(gc, hqd(gc, word), words[word]);
	amd_reg_write(gc, hqd(gc, MQD_PQ_DOORBELL_CONTROL),
		      words[MQD_PQ_DOORBELL_CONTROL] | MQD_DOORBELL_EN);
	amd_reg_write(gc, hqd(gc, MQD_EOP_RPTR), words[MQD_EOP_RPTR] | MQD_EOP_INIT_FETCHER);
	amd_reg_write(gc, hqd(gc, MQD_ACTIVE), 1);
	deselect(gc);
}

/* A die may read its neighbours' descriptors, so all are in place before any is loaded. */
static int load_all(struct slot slot, uint32_t (*words)[MQD_WORDS])
{
	struct pci_card *card = slot.card;
	int err = bare_lock(&card->bare);

	if (err)
		return err;
	for (uint32_t die = 0; die < slot.dies; die++)
		memcpy(card->vram.base + descriptor_offset(slot, die), words[die], sizeof(*words));
	amd_nbio_flush_hdp(card);
	for (uint32_t die = 0; die < slot.dies; die++)
		load(slot, die, words[die]);
	bare_unlock(&card->bare);
	return amd_check_answers(card);
}

int amd_compute_ring_create(struct pci_card *card, struct amd_ring *ring)
{
	uint32_t index = __builtin_ctz(~card->compute_slots);
	uint32_t words[RIG_AMD_MAX_DIES][MQD_WORDS];
	struct mqd_queue queue = {
		.ring = ring->commands.address,
		.ring_bytes = ring->commands.bytes,
		.read_pointer = ring->read_address,
		.write_pointer = ring->write_address,
		.eop = ring->eop.address,
		.eop_bytes = ring->eop.bytes,
		.doorbell = DOORBELL_COMPUTE + index,
		.dies = card->dies,
		.first_die = index,
		.is_aql = ring->kind == AMD_RING_AQL,
		.is_urgent = ring->priority == RIG_PRIORITY_HIGH,
		.has_atomics = card->has_atomics,
	};
	struct slot slot;
	int err;

	if (index >= card->chip.gc->pipes * QUEUES_PER_PIPE)
		return error_set(-ENOSPC, "all %u of the card's compute queues are in use", index);
	ring->doorbell = doorbell_at(card, queue.doorbell);
	slot = slot_of(card, ring);
	queue.descriptor = card->vram_address + descriptor_offset(slot, 0);
	for (uint32_t die = 0; die < slot.dies; die++)
		mqd_encode(card->chip.gc->mqd, &queue, die, words[die]);
	err = load_all(slot, words);
	if (!err)
		card->compute_slots |= 1u << index;
	return err;
}

static void request_dequeue(struct slot slot, enum dequeue type, bool kills)
{
	for (uint32_t die = 0; die < slot.dies; die++) {
		const struct block *gc = select_slot(slot, die);

		amd_reg_write(gc, hqd(gc, MQD_DEQUEUE_REQUEST), type);
		if (kills)
			amd_reg_write(gc, slot.card->chip.gc->queue_reset, 1);
		deselect(gc);
	}
}

static int await_dequeue(struct slot slot, uint64_t timeout_ns)
{
	int err = 0;

	for (uint32_t die = 0; die < slot.dies && !err; die++) {
		const struct block *gc = select_slot(slot, die);

		err = amd_reg_wait(gc, hqd(gc, MQD_ACTIVE), 1, 0, timeout_ns);
		deselect(gc);
	}
	return err;
}

/* The second try is mes_v11_0_reset_queue_mmio(). */
static int stop(struct slot slot)
{
	int err;

	request_dequeue(slot, RESET_WAVES, false);
	err = await_dequeue(slot, PATIENCE_NS);
	if (err == -ETIMEDOUT) {
		/* Only a reset makes its pipe fit for more work. */
		amd_lose(slot.card);
		request_dequeue(slot, RESET_WAVES, true);
		err = await_dequeue(slot, REGISTER_TIMEOUT_NS);
	}
	for (uint32_t die = 0; die < slot.dies && !err; die++) {
		const struct block *gc = select_slot(slot, die);

		amd_reg_write(gc, hqd(gc, MQD_DEQUEUE_REQUEST), 0);
		amd_reg_write(gc, hqd(gc, MQD_PQ_DOORBELL_CONTROL), 0);
		deselect(gc);
	}
	return err;
}

int amd_compute_ring_destroy(struct pci_card *card, struct amd_ring *ring)
{
	struct slot slot = slot_of(card, ring);
	int err = bare_lock(&card->bare);

	card->compute_slots &= ~(1u << slot.index);
	if (err)
		return err;
	err = stop(slot);
	bare_unlock(&card->bare);
	return err ? error_prefix(err, "stopping a compute queue") : 0;
}

/* A dequeue makes the command processor save the queue's state in its descriptors. */
int amd_compute_ring_mask(struct pci_card *card, struct amd_ring *ring, const uint32_t *units)
{
	uint32_t words[RIG_AMD_MAX_DIES][MQD_WORDS];
	struct slot slot = slot_of(card, ring);
	int err = bare_lock(&card->bare);

	if (err)
		return err;
	request_dequeue(slot, DRAIN_PIPE, false);
	err = await_dequeue(slot, REGISTER_TIMEOUT_NS);
	bare_unlock(&card->bare);
	if (err)
		return error_prefix(err, "pausing a compute queue");
	for (uint32_t die = 0; die < slot.dies; die++) {
		uint32_t masks[RIG_AMD_MAX_ENGINES_PER_DIE] = { 0 };

		memcpy(words[die], card->vram.base + descriptor_offset(slot, die), sizeof(*words));
		words[die][MQD_ACTIVE] = 0;
		words[die][MQD_DEQUEUE_REQUEST] = 0;
		amd_mask_spread(&card->base.facts, units, die, masks);
		mqd_set_masks(card->chip.gc->mqd, masks, words[die]);
	}
	return load_all(slot, words);
}
