// SPDX-License-Identifier: MIT
/* An address space, the golden context, and one channel that releases semaphores. */
#include "driver.h"

/* In VRAM. The buffers of contexts have large pages, and what channels fetch has small ones. */
#define TABLES	     0x100000
#define INSTANCES    0x200000
#define SMALL_PAGES  0x7e0000
#define RING	     SMALL_PAGES
#define PUSHED	     (RING + PAGE)
#define BUFFERS	     0x800000
#define BUFFERS_END  0x1800000
#define EACH_CHANNEL 0x8000
#define GOLDEN_ID    1
#define RING_ENTRIES 64

/* A generation's classes differ in their low byte. */
#define GRAPHICS_CLASS ((card->compute_class & 0xff00) | 0x97)

/* The buffers that a context needs: the id, where its size is reported, and how it is given. */
static const struct buffer {
	uint16_t id, property;
	bool initialised, mapped, shared;
} buffers[] = {
	{ 0, 0x00, true, true, false }, { 2, 0x10, true, true, false },
	{ 3, 0x11, false, true, true }, { 4, 0x12, false, true, true },
	{ 5, 0x13, false, true, true }, { 6, 0x14, false, true, true },
	{ 9, 0x17, true, true, true },	{ 10, 0x18, true, false, true },
	{ 11, 0x18, true, true, true },
};

static uint64_t new_table(void)
{
	memset(card->vram + card->tables, 0, PAGE);
	card->tables += PAGE;
	return card->tables - PAGE;
}

static uint64_t encode(uint64_t address)
{
	return card->has_fsp ? address : address >> 4;
}

static uint64_t descend(uint64_t entry)
{
	if (!nv_get64(card->vram, entry))
		nv_put64(card->vram, entry, encode(new_table()) | 2);
	return (nv_get64(card->vram, entry) & ~0xffull) << (card->has_fsp ? 0 : 4);
}

static int top_shift(void)
{
	return card->has_fsp ? 56 : 47;
}

static uint64_t last_directory_entry(uint64_t address)
{
	uint64_t table = TABLES;

	for (int shift = top_shift(); shift >= 29; shift -= 9)
		table = descend(table + (address >> shift & 511) * 8);
	return table + (address >> 21 & 255) * 16;
}

static uint64_t page_entry(uint64_t page)
{
	const uint64_t kind = wrong("kind") ? 8 : 6;

	return encode(page) | kind << (card->has_fsp ? 8 : 56) | 1;
}

void map_page(uint64_t address, uint64_t page)
{
	const uint64_t table = descend(last_directory_entry(address) + (wrong("halves") ? 0 : 8));

	nv_put64(card->vram, table + (address >> 12 & 511) * 8, page_entry(page));
}

void invalidate(void)
{
	__sync_synchronize();
	REG(0xb830a0) = (TABLES + (wrong("other-space") ? PAGE : 0)) >> 12 << 4;
	REG(0xb830a4) = 0;
	REG(0xb830b0) = 1u << 31 | 1;
	if (!wrong("invalidate-wait"))
		await(0xb830b0, 1u << 31, 0, "an invalidate");
}

static void make_space(void)
{
	uint64_t space[7] = { 8ull << 32 }, directory[4] = { TABLES, card->has_fsp ? 2 : 4, SPACE };

	card->tables = TABLES;
	new_table();
	for (uint64_t at = BUFFERS; at < BUFFERS_END; at += 2 * MIB)
		nv_put64(card->vram, last_directory_entry(VIRTUAL + at), page_entry(at));
	map_page(VIRTUAL + RING, RING);
	map_page(VIRTUAL + PUSHED, PUSHED);
	map_page(VIRTUAL + RESULTS, wrong("firmware-page") ? card->reserved : RESULTS);
	invalidate();
	allocate(DEVICE, SPACE, 0x90f1, space, wrong("params-size") ? 56 : 48);
	directory[1] += wrong("root-entries");
	if (!wrong("no-directory"))
		control(DEVICE, 0x801813, directory, sizeof(directory));
}

static void describe(uint8_t *params, size_t at, uint64_t address, uint64_t size)
{
	nv_put64(params, at, address);
	nv_put64(params, at + 8, size);
	nv_put32(params, at + 16, 2);
}

static uint64_t userd_of(unsigned int id)
{
	return INSTANCES + id * EACH_CHANNEL + PAGE;
}

static void make_channel(unsigned int id, bool privileged)
{
	const uint64_t instance = wrong("firmware-instance") ? card->reserved : userd_of(id) - PAGE;
	const unsigned int asked = wrong("same-id") ? GOLDEN_ID : id;
	uint8_t params[368] = { 0 };

	memset(card->vram + userd_of(id), 0, PAGE);
	nv_put64(params, 8, VIRTUAL + RING);
	nv_put32(params, 16, RING_ENTRIES);
	nv_put32(params, 20, 1 << 21 | asked / 8 << 12 | asked % 8 << 8 | privileged << 5);
	nv_put32(params, 28, SPACE);
	nv_put32(params, 128, 1);
	describe(params, 144, instance, PAGE);
	describe(params, 168, userd_of(id) + (wrong("userd") ? 0x100 : 0), 0x200);
	describe(params, 192, instance, 0x200);
	describe(params, 216, userd_of(id) + PAGE, wrong("method-buffer") ? PAGE : 0x5000);
	nv_put32(params, 244, 0x14 | privileged);
	allocate(DEVICE, CHANNEL + id, card->has_fsp ? 0xc96f : 0xc56f, params, sizeof(params));
}

static void promote(unsigned int id)
{
	uint8_t sizes[1664] = { 0 }, params[560] = { 1 }, *entry = params + 48;

	control(SUBDEVICE, 0x20800a32, sizes, sizeof(sizes));
	for (const struct buffer *each = buffers; each < buffers + COUNT(buffers); each++) {
		const uint64_t headers = each->id || wrong("no-headers") ? 0 : 64 * PAGE;
		const uint64_t size = nv_get32(sizes, each->property * 8ul) + headers;

		if ((each->shared && id != GOLDEN_ID) || (each->id == 4 && wrong("no-pagepool")))
			continue;
		nv_put64(entry, 0, each->initialised ? card->vram_used : 0);
		nv_put64(entry, 8,
			 each->mapped ? VIRTUAL + card->vram_used + wrong("elsewhere") * PAGE : 0);
		nv_put64(entry, 16, each->initialised ? size : 0);
		nv_put16(entry, 28, each->id);
		entry[30] = each->initialised;
		entry[31] = !each->mapped;
		card->vram_used += (size + PAGE - 1) & -PAGE;
		entry += 32;
	}
	nv_put32(params, 12, CLIENT);
	nv_put32(params, 16, CHANNEL + id);
	nv_put32(params, 40, (entry - params - 48) / 32);
	control(SUBDEVICE, 0x2080012b, params, sizeof(params));
}

static void make_computing_channel(unsigned int id)
{
	const bool draws = id == GOLDEN_ID && !wrong("golden-class");

	make_channel(id, id == GOLDEN_ID && !wrong("unprivileged"));
	if (id == GOLDEN_ID || !wrong("no-context"))
		promote(id);
	allocate(CHANNEL + id, 0xc0de0000 + id, draws ? GRAPHICS_CLASS : card->compute_class, NULL,
		 0);
}

void make_channels(void)
{
	allocate(0, CLIENT, 0, (uint32_t[30]){ CLIENT }, 120);
	allocate(CLIENT, DEVICE, 0x80, (uint32_t[14]){ 0, CLIENT }, 56);
	allocate(DEVICE, SUBDEVICE, 0x2080, (uint32_t[1]){ 0 }, 4);
	make_space();
	card->vram_used = BUFFERS;
	card->put = 0;
	if (!wrong("no-golden"))
		make_computing_channel(GOLDEN_ID);
	make_computing_channel(USER_ID);
	control(CHANNEL + USER_ID, 0xa06f0103, (uint8_t[2]){ true }, 2);
	nv_put32(card->vram, RESULTS, 0);
	nv_put32(card->vram, OTHER_PAGE, 0);
}

/* clc56f.h */
void submit(uint64_t address, uint32_t value)
{
	const uint32_t words[] = { 0x20050017, address, address >> 32, value, 0, 1, 0x20010008, 0 };
	const uint64_t at = PUSHED + card->put * sizeof(words);
	const uint32_t enable = card->has_fsp && !wrong("token-bit") ? 1 << 30 : 0;

	memcpy(card->vram + at, words, sizeof(words));
	nv_put64(card->vram, RING + card->put * 8ul, (VIRTUAL + at) | (uint64_t)COUNT(words) << 42);
	card->put = (card->put + 1) % RING_ENTRIES;
	__sync_synchronize();
	nv_put32(card->vram, userd_of(USER_ID) + 0x8c, card->put);
	__sync_synchronize();
	REG(0xbb0090) = enable | wrong("token-runlist") << 16 | USER_ID;
}

/* By the channel's RAM. */
bool has_faulted(void)
{
	return REG((card->has_fsp ? 0xd20000 : 0xc20000) + USER_ID * 4) & 0x30;
}

void await_word(uint64_t offset, uint32_t value)
{
	while (*(volatile uint32_t *)(card->vram + offset) != value) {
		keep_waiting("a semaphore");
		require(!has_faulted(), "the channel faulted");
	}
}

void free_channels(void)
{
	call_gsp(10, (uint32_t[4]){ CLIENT, 0, CLIENT }, 16);
}
