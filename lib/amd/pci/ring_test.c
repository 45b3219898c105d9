// SPDX-License-Identifier: MIT
/*
 * One packet that writes one word, as amdgpu's ring tests have. It proves the doorbell, the page
 * tables, the firmware and bus mastering, so that their faults are the boot's and not a launch's.
 */
#include <string.h>
#include <unistd.h>

#include "amd/pci/internal.h"

#define PATTERN 0xdeadbeef

/* nvd.h and soc15d.h: to memory, with confirmation */
#define PM4_WRITE_DATA	   0xc0033700
#define WRITE_DATA_CONTROL (5u << 8 | 1u << 20)
/* sdma_v6_0_0_pkt_open.h */
#define SDMA_WRITE_LINEAR 2

enum {
	READ_POINTER = 0,
	WRITE_POINTER = 64,
	RESULT = 128
};

struct test {
	struct pci_card *card;
	struct amd_ring ring;
};

static int check_result(void *context)
{
	struct test *test = context;

	if (shared_read32((uint8_t *)test->ring.control.host + RESULT) == PATTERN)
		return 0;
	return amd_pci_sleep(&test->card->base, 0) ?: -EAGAIN;
}

static int run_packet(struct test *test)
{
	struct amd_ring *ring = &test->ring;
	uint64_t result = ring->control.address + RESULT;
	const uint32_t pm4[] = { PM4_WRITE_DATA, WRITE_DATA_CONTROL, result, result >> 32,
				 PATTERN };
	const uint32_t sdma[] = { SDMA_WRITE_LINEAR, result, result >> 32, 0, PATTERN };
	bool is_sdma = ring->kind == AMD_RING_SDMA;
	uint64_t written = is_sdma ? sizeof(sdma) : ARRAY_SIZE(pm4);
	int err;

	memcpy(ring->commands.host, is_sdma ? sdma : pm4, sizeof(pm4));
	barrier_write();
	shared_write64((uint8_t *)ring->control.host + WRITE_POINTER, written);
	barrier_write();
	*ring->doorbell = written;
	err = bare_poll(&test->card->bare, "the word that the first packet writes",
			FIRMWARE_TIMEOUT_NS, check_result, test);
	if (err == -ETIMEDOUT)
		error_append(" of the write to doorbell 0x%x", doorbell_of(test->card, ring));
	return err ? amd_check_answers(test->card) ?: err : 0;
}

static int run_ring(struct test *test)
{
	struct amd_card *base = &test->card->base;
	struct amd_ring *ring = &test->ring;
	int err;

	ring->read_address = ring->control.address + READ_POINTER;
	ring->write_address = ring->control.address + WRITE_POINTER;
	err = base->ops->ring_create(base, ring) ?: run_packet(test);
	if (err)
		return err;
	base->ops->ring_destroy(base, ring);
	return amd_check_lost(test->card);
}

int amd_test_ring(struct pci_card *card, enum amd_ring_kind kind)
{
	struct test test = {
		.card = card,
		.ring.kind = kind,
		.ring.commands = { AMD_MEMORY_HOST, .bytes = getpagesize() },
		.ring.control = { AMD_MEMORY_HOST, .bytes = getpagesize() },
		.ring.eop = { AMD_MEMORY_DEVICE, .bytes = getpagesize() },
	};
	struct amd_memory *parts[] = { &test.ring.commands, &test.ring.control, &test.ring.eop };
	size_t count = kind == AMD_RING_SDMA ? 2 : 3;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = amd_pci_alloc(&card->base, parts[i]);
	err = err ?: run_ring(&test);
	if (err)
		amd_cut_off(card);
	for (size_t i = 0; i < count; i++)
		amd_pci_free(&card->base, parts[i]);
	return amd_check_lost(card) ? err ?: -ENODEV : 0;
}
