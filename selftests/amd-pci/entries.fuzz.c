// SPDX-License-Identifier: MIT
/* Any 32 bytes, as an interrupt's entry, a page to map and a queue to describe. */
#include <string.h>

#include "amd/formats/ih.h"
#include "amd/formats/mqd.h"
#include "amd/formats/pte.h"
#include "core/util.h"
#include "fuzz/fuzz.h"

#define PAGE_BITS UINT64_C(0x0000fffffffff000)

static void check_interrupt(const struct ih_format *format, const uint32_t *entry)
{
	char text[IH_TEXT_MAX];
	enum ih_event event = ih_decode(format, entry, text);

	fuzz_assert((event == IH_HARMLESS) == !text[0]);
	ih_explain_fault(entry[0], entry[1] & 1, text);
	fuzz_assert(text[strlen(text) - 1] == ')');
}

static void check_page(const struct pte_format *format, const uint64_t *values)
{
	uint64_t offset = values[0] & PAGE_BITS, physical = values[1] & PAGE_BITS;
	uint64_t bytes = (values[2] & PAGE_BITS) + PTE_PAGE_BYTES;
	unsigned int fragment = pte_fragment(offset, physical, bytes);
	enum pte_level level = fragment < pte_shift(PTE_PDB0) ? PTE_PTB : PTE_PDB0;
	uint64_t entry = pte_encode_page(format, level, physical, values[3] & 1, fragment);
	uint64_t run = UINT64_C(1) << fragment;

	fuzz_assert(run >= PTE_PAGE_BYTES && run <= bytes && !(offset % run) && !(physical % run));
	fuzz_assert((entry & PAGE_BITS) == physical && (entry >> 7 & 0x1f) == fragment - 12);
	fuzz_assert(pte_index(offset, level) + (run >> pte_shift(level)) <= PTE_ENTRIES);
}

static void check_queue(const struct mqd_format *format, const uint64_t *values)
{
	struct mqd_queue queue = {
		.ring = values[0] & PAGE_BITS,
		.ring_bytes = PTE_PAGE_BYTES << values[1] % 16,
		.eop_bytes = PTE_PAGE_BYTES << values[2] % 8,
		.dies = values[3] % 8 + 1,
		.first_die = values[2] % 16,
		.is_aql = values[0] & 1,
	};
	uint32_t words[MQD_WORDS];

	mqd_encode(format, &queue, queue.dies - 1, words);
	fuzz_assert(((uint64_t)words[MQD_PQ_BASE + 1] << 32 | words[MQD_PQ_BASE]) << 8 ==
		    queue.ring);
	fuzz_assert(UINT64_C(8) << (words[MQD_PQ_CONTROL] & 0x3f) == queue.ring_bytes);
	fuzz_assert(UINT64_C(8) << words[MQD_EOP_CONTROL] <= queue.eop_bytes && !words[MQD_ACTIVE]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	union {
		uint32_t words[IH_ENTRY_WORDS];
		uint64_t values[4];
	} input = { 0 };

	if (size)
		memcpy(&input, data, MIN(size, sizeof(input)));
	check_interrupt(&ih_gfx9, input.words);
	check_interrupt(&ih_gfx11, input.words);
	check_page(&pte_gfx9, input.values);
	check_page(&pte_gfx11, input.values);
	check_page(&pte_gfx12, input.values);
	check_queue(&mqd_gfx9, input.values);
	check_queue(&mqd_gfx11, input.values);
	return 0;
}
