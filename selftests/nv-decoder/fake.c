// SPDX-License-Identifier: MIT
#include "fake.h"

#include <stdlib.h>

#include "fuzz/fuzz.h"

#define PRAMIN	    0x700000
#define PCCSR	    0x800000
#define CHANNEL_RAM 0xc20000 /* where scene.c puts that of runlist 0 */

static size_t slot_of(const struct fake *fake, u64 key)
{
	size_t slot = (key * 0x9e3779b97f4a7c15ull >> 40) % ARRAY_SIZE(fake->slots);

	while (fake->slots[slot] && fake->cells[fake->slots[slot] - 1].key != key)
		slot = (slot + 1) % ARRAY_SIZE(fake->slots);
	return slot;
}

void put(struct fake *fake, enum space space, u64 address, u32 value)
{
	size_t slot = slot_of(fake, address | space);

	if (!fake->slots[slot] && fake->used < FAKE_CELLS)
		fake->slots[slot] = ++fake->used;
	if (fake->slots[slot])
		fake->cells[fake->slots[slot] - 1] = (struct cell){ address | space, value };
}

u32 get(const struct fake *fake, enum space space, u64 address)
{
	size_t cell = fake->slots[slot_of(fake, address | space)];

	return cell ? fake->cells[cell - 1].value : 0;
}

void put64(struct fake *fake, enum space space, u64 address, u64 value)
{
	put_words(fake, space, address, lower_32_bits(value), upper_32_bits(value));
}

void put_array(struct fake *fake, enum space space, u64 address, const u32 *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put(fake, space, address + 4 * i, words[i]);
}

static bool in_pramin(const struct fake *fake, u64 offset, u64 *address)
{
	*address = ((u64)get(fake, REG, fake->window) << 16) + offset - PRAMIN;
	return offset >> 20 == PRAMIN >> 20;
}

static u32 read32(struct host_card *card, enum rig_aperture aperture, u64 offset)
{
	struct fake *fake = card->model;
	u64 address;

	if (aperture == RIG_APERTURE_INSTANCE) {
		fake->bar2_reads++;
		return get(fake, BAR2, offset);
	}
	if (fake->meddle)
		fake->meddle(fake, offset, false);
	if (!in_pramin(fake, offset, &address))
		return get(fake, REG, offset);
	if (++fake->reads_while_moved > fake->longest_move)
		fake->longest_move = fake->reads_while_moved;
	return get(fake, VRAM, address);
}

/*
 * Ones clear the faults, NEXT and Kepler's runlist are stored, and two bits set and clear ENABLE.
 */
static u32 pccsr_after_write(u32 old, u32 value)
{
	u32 stored = 0x000f0002, word = (old & ~stored & ~(value & 0x00c00000)) | (value & stored);

	if (value & 0x400)
		return word | 1;
	return value & 0x800 ? word & ~1 : word;
}

static u32 value_after_write(u32 offset, u32 old, u32 value)
{
	if (offset >> 16 == PCCSR >> 16)
		return pccsr_after_write(old, value);
	if (offset >> 13 == CHANNEL_RAM >> 13)
		return value & 1 ? old & ~value : old | value;
	return offset == 0x2638 ? 0 : value;
}

static void write32(struct host_card *card, u64 offset, u32 value)
{
	struct fake *fake = card->model;
	u64 address;

	if (offset == fake->window) {
		fake->window_writes++;
		fake->reads_while_moved = 0;
	} else if (fake->journalled++ < FAKE_JOURNAL) {
		fake->journal[fake->journalled - 1].offset = offset;
		fake->journal[fake->journalled - 1].value = value;
	}
	if (in_pramin(fake, offset, &address))
		put(fake, VRAM, address, value);
	else
		put(fake, REG, offset, value_after_write(offset, get(fake, REG, offset), value));
	if (fake->meddle)
		fake->meddle(fake, offset, true);
}

/* A page is mapped RAM if its first word has been put. */
static bool is_ram(const struct fake *fake, u64 address)
{
	return fake->slots[slot_of(fake, (address & ~0xfffull) | SYSTEM)];
}

static bool read_system(struct host_card *card, u64 address, void *buffer, size_t length)
{
	for (size_t at = 0; at < length; at += 4) {
		u32 word = get(card->model, SYSTEM, address + at);

		if (!is_ram(card->model, address + at))
			return false;
		memcpy((u8 *)buffer + at, &word, 4);
	}
	return true;
}

static bool write_system32(struct host_card *card, u64 address, u32 value)
{
	if (!is_ram(card->model, address))
		return false;
	put(card->model, SYSTEM, address, value);
	return true;
}

struct fake *fake_new(void)
{
	struct fake *fake = calloc(1, sizeof(*fake));

	fuzz_assert(fake);
	fake->card = (struct host_card){
		.pramin = true,
		.aperture_size = { [RIG_APERTURE_REGISTERS] = 16 << 20,
				   [RIG_APERTURE_INSTANCE] = 32 << 20 },
		.model = fake,
		.read32 = read32,
		.write32 = write32,
		.read_system = read_system,
		.write_system32 = write_system32,
	};
	return fake;
}

void fake_free(struct fake *fake)
{
	host_detach(&fake->card);
	free(fake);
}

int fake_attach(struct fake *fake)
{
	u32 architecture = rig_bits(get(fake, REG, 0), 28, 24);

	fake->window = architecture == 0x18 || architecture >= 0x1a ? 0x10fd40 : 0x1700;
	host_detach(&fake->card);
	return host_attach(&fake->card, &rig_nv_decoder);
}

static void begin(struct fake *fake)
{
	fake->journalled = fake->window_writes = fake->bar2_reads = 0;
	fake->reads_while_moved = fake->longest_move = 0;
	fake->resting_window = get(fake, REG, fake->window);
}

static int end(const struct fake *fake, const struct rig_entry *entry, int err)
{
	fuzz_assert(get(fake, REG, fake->window) == fake->resting_window);
	fuzz_assert(!entry || !err || err == -ENOMEM || err == -EFBIG || fake->card.log[0]);
	fuzz_assert(err || !fake->card.log[0] || !entry);
	return err;
}

int fake_read_entry(struct fake *fake, const struct rig_entry *entry, const char **text)
{
	begin(fake);
	return end(fake, entry, host_read_entry(&fake->card, entry, text));
}

int fake_write_entry(struct fake *fake, const struct rig_entry *entry, u32 value)
{
	begin(fake);
	return end(fake, entry, host_write_entry(&fake->card, entry, value));
}

const char *cat(struct fake *fake, const char *path)
{
	static char failure[32];
	const char *text;
	int err = fake_read_entry(fake, host_find(&fake->card, path), &text);

	if (!err)
		return text;
	snprintf(failure, sizeof(failure), "<%s>", strerrorname_np(-err));
	return failure;
}

int echo(struct fake *fake, const char *path, u32 value)
{
	return fake_write_entry(fake, host_find(&fake->card, path), value);
}

const char *writes(const struct fake *fake)
{
	static char text[FAKE_JOURNAL * 20];
	size_t length = 0;

	text[0] = '\0';
	for (u32 i = 0; i < min_t(u32, fake->journalled, FAKE_JOURNAL); i++)
		length += sprintf(text + length, "%s%x=%x", i ? " " : "", fake->journal[i].offset,
				  fake->journal[i].value);
	return text;
}
