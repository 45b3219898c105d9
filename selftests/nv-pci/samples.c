// SPDX-License-Identifier: MIT
#include "samples.h"

#include <elf.h>
#include <zlib.h>

#include "core/bytes.h"
#include "core/util.h"

#define PUT_WORDS(at, ...) \
	memcpy(at, (const uint32_t[]){ __VA_ARGS__ }, sizeof((const uint32_t[]){ __VA_ARGS__ }))
#define PUT_BYTES(at, ...) \
	memcpy(at, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

static void put_image(uint8_t *at, uint16_t signature, uint8_t type, uint16_t blocks, bool is_last)
{
	store_le16(at, signature);
	store_le16(at + 0x18, 0x20);
	PUT_BYTES(at + 0x20, 'P', 'C', 'I', 'R');
	store_le16(at + 0x2a, 0x18);
	/* As in real ROMs, the PCI data says "last" too early, and NVIDIA's own puts that right. */
	store_le16(at + 0x30, blocks);
	PUT_BYTES(at + 0x34, type, type ? 0x80 : 0);
	PUT_BYTES(at + 0x40, 'N', 'P', 'D', 'E', 1, 1, 0x14, 0, blocks, 0, is_last ? 0x80 : 0);
}

static void put_signatures(uint8_t *at, size_t count)
{
	for (size_t i = 0; i < count; i++)
		memset(at + i * 384, 0xa0 + i, 384);
}

void sample_vbios(struct sample *rom, unsigned int header_version)
{
	size_t start = header_version ? 0x1200 : 0, efi_bytes = 0x200;
	uint8_t *at = rom->data + start;

	*rom = (struct sample){ .bytes = start + 0xe00 };
	if (header_version)
		PUT_WORDS(rom->data, 0x4947564e, header_version << 8 | 0x20 << 16, 0x30);
	if (header_version == 3) {
		PUT_WORDS(rom->data + 0x30, 0x100);
		PUT_WORDS(rom->data + 0x1100, 0x44524652, 0, start);
	} else if (header_version) {
		PUT_WORDS(rom->data + 0x24, start);
	}
	put_image(at, 0xaa55, 0, 1, false);
	put_image(at + 0x200, 0xaa55, 3, 1, false);
	put_image(at + ROM_EXTENSION, 0x4e56, 0xe0, 5, true);

	PUT_BYTES(at + ROM_BIT, 0xff, 0xb8, 'B', 'I', 'T', 0, 0, 1, 12, 6, 2, 0x55);
	PUT_BYTES(at + ROM_BIT + 12, 'B', 2, 0, 0, 0, 0, 'p', 2, 4, 0, 0x40, 1);
	PUT_WORDS(at + 0x140, 0x480 - efi_bytes);
	PUT_BYTES(at + 0x480, 1, 6, 6, 2, 3, 44, 0x45, 0, 0, 0, 0, 0, 0x85, 0);
	PUT_WORDS(at + 0x48e, ROM_DESCRIPTOR - efi_bytes);
	PUT_WORDS(at + ROM_DESCRIPTOR, 0x0301 | (44 + 2 * 384) << 16, 1024, 0x100, 0x10, 0, 256, 0,
		  0, 768, 0x400 | 9 << 16 | 2 << 24, 0xa);
	put_signatures(at + ROM_DESCRIPTOR + 44, 2);
	PUT_WORDS(at + ROM_DATA + 0x10, 0x02080401, 5, 0, 4, 0x40);
	PUT_WORDS(at + ROM_DATA + 0x40, 0x50414d44, 0x400003, 0xa0, 0x40);
}

void sample_booter(struct sample *file)
{
	*file = (struct sample){ .bytes = 0x500 + 0x400 };
	PUT_WORDS(file->data, 0x10de, 1, 0x900, 0x18, 0x500, 0x400);
	PUT_WORDS(file->data + 0x18, 0x80, 3 * 384, 0x3c, 0x40, 0x44, 12, 0x50, BOOTER_LOAD_HEADER,
		  36);
	PUT_WORDS(file->data + 0x3c, 0x210, 0, 2, 1, 3, 3);
	PUT_WORDS(file->data + BOOTER_LOAD_HEADER, 0, 0x100, 0x200, 0x200, 1, 0x100, 0x100);
	put_signatures(file->data + 0x80, 3);
}

void sample_bootloader(struct sample *file)
{
	*file = (struct sample){ .bytes = 0x6c + 0x300 };
	PUT_WORDS(file->data, 0x10de, 1, 0x400, 0x18, 0x6c, 0x300);
	PUT_WORDS(file->data + 0x18, 5, 0, 0, 0, 0, 0, 0, 7, 0, 0x100, 0x100, 0x100, 0x200, 0x100);
}

struct section {
	const char *name;
	const char *text; /* which zeros follow */
	size_t bytes;
};

static void write_elf(struct sample *file, const struct section *sections, size_t count)
{
	Elf64_Shdr *headers = (Elf64_Shdr *)(file->data + sizeof(Elf64_Ehdr));
	size_t names = sizeof(Elf64_Ehdr) + (count + 2) * sizeof(*headers), name = 1;
	Elf64_Ehdr header = {
		.e_ident = { 0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		.e_version = EV_CURRENT,
		.e_shoff = sizeof(header),
		.e_ehsize = sizeof(header),
		.e_shentsize = sizeof(*headers),
		.e_shnum = count + 2,
		.e_shstrndx = 1,
	};

	*file = (struct sample){ .bytes = names + 64 };
	memcpy(file->data, &header, sizeof(header));
	headers[1] = (Elf64_Shdr){ .sh_type = SHT_STRTAB, .sh_offset = names, .sh_size = 64 };
	for (size_t i = 0; i < count; i++) {
		memcpy(file->data + names + name, sections[i].name, strlen(sections[i].name));
		memcpy(file->data + file->bytes, sections[i].text, strlen(sections[i].text));
		headers[i + 2] = (Elf64_Shdr){
			.sh_name = name,
			.sh_type = SHT_PROGBITS,
			.sh_offset = file->bytes,
			.sh_size = sections[i].bytes,
			.sh_info = crc32(0, file->data + file->bytes, sections[i].bytes),
		};
		name += strlen(sections[i].name) + 1;
		file->bytes += sections[i].bytes;
	}
}

void sample_image(struct sample *file, const char *release)
{
	const struct section sections[] = {
		{ ".fwimage", "image", 100 },
		{ ".fwversion", release, strlen(release) + 1 },
		{ ".fwsignature_ad10x", "ada", 16 },
		{ ".fwsignature_ga10x", "ampere", 16 },
	};

	write_elf(file, sections, ARRAY_SIZE(sections));
}

void sample_fmc(struct sample *file)
{
	const struct section sections[] = {
		{ "hash", "H", 48 },
		{ "signature", "S", 96 },
		{ "publickey", "K", 97 },
		{ "image", "I", 100 },
	};

	write_elf(file, sections, ARRAY_SIZE(sections));
}

#define ELEMENTS 63

static uint8_t record[GSP_RECORD_BYTES_MAX];

static uint32_t sum_of_record(size_t bytes)
{
	uint32_t sum = 0;

	for (size_t at = 0; at < align_up(bytes, 8); at += 4)
		sum ^= load_le32(record + at);
	return sum;
}

void fake_gsp_start(struct fake_gsp *gsp)
{
	PUT_WORDS(gsp->memory + GSP_QUEUE_BYTES, 0, GSP_QUEUE_BYTES, 4096, ELEMENTS, 0, 1, 64,
		  4096);
}

void fake_gsp_send(struct fake_gsp *gsp, uint32_t function, uint32_t result, const void *body,
		   size_t bytes)
{
	size_t position = load_le32(gsp->memory + STATUS_WRITE_POINTER);
	size_t count = divide_up(80 + bytes, 4096);

	memset(record, 0, count * 4096);
	PUT_WORDS(record + 36, gsp->sent, count, 0, 3 << 24, 0x43505256, 32 + bytes, function,
		  result);
	memcpy(record + 80, body, bytes);
	store_le32(record + 32, sum_of_record(80 + bytes));
	for (size_t i = 0; i < count; i++)
		memcpy(gsp->memory + STATUS_ELEMENTS + (position + i) % ELEMENTS * 4096,
		       record + i * 4096, 4096);
	store_le32(gsp->memory + STATUS_WRITE_POINTER, (position + count) % ELEMENTS);
	gsp->sent++;
}

bool fake_gsp_take(struct fake_gsp *gsp, uint32_t *function, void *body, size_t *bytes)
{
	uint8_t *read_pointer = gsp->memory + GSP_QUEUE_BYTES + 64, *elements = gsp->memory + 4096;
	size_t position = load_le32(read_pointer);
	size_t count = load_le32(elements + position * 4096 + 40);

	if (position == load_le32(gsp->memory + 16) || count > 16)
		return false;
	for (size_t i = 0; i < count; i++)
		memcpy(record + i * 4096, elements + (position + i) % ELEMENTS * 4096, 4096);
	*bytes = load_le32(record + 56) - 32;
	*function = load_le32(record + 60);
	if (divide_up(80 + *bytes, 4096) != count || sum_of_record(80 + *bytes) ||
	    load_le32(record + 36) != gsp->taken++)
		return false;
	memcpy(body, record + 80, *bytes);
	store_le32(read_pointer, (position + count) % ELEMENTS);
	return true;
}

size_t sample_sequence(uint32_t words[64])
{
	memset(words, 0, 64 * sizeof(*words));
	PUT_WORDS(words, 54, 22);
	PUT_WORDS(words + 10, 0, 0x100, 0xa, 1, 0x104, 0xf0, 0x50, 2, 0x108, 0xf, 0x5, 700, 9, 3,
		  40, 4, 0x10c, 1, 5, 6, 7, 8);
	return (10 + 22) * sizeof(*words);
}
