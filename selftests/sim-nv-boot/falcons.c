// SPDX-License-Identifier: MIT
/* FWSEC and the booters, as in NVIDIA's kernel_gsp_{fwsec,booter,frts_tu102,falcon_ga102}.c */
#include "driver.h"

#define PROM	       0x300000
#define ROM_SIZE       0x8000
#define SIGNATURE_SIZE 384
#define EROT_VALID     0x08
#define EROT_REQUEST   0x10
#define EROT_ALLOW     0x20

struct ucode {
	struct memory image;
	uint32_t code, code_size, data, data_size, signature_at, engines, id;
};

void reset_falcon(uint32_t base, bool into_riscv)
{
	REG(base + 0x3c0) = 1;
	REG(base + 0x3c0) = 0;
	if (!wrong("scrub"))
		await(base + 0xf4, 1 << 12, 0, "scrubbing");
	if (into_riscv) {
		REG(base + 0x1668) = wrong("riscv") ? 0 : 0x111;
		return;
	}
	if ((REG(base + 0x1668) & 0x10) && !wrong("core-switch")) {
		REG(base + 0x1668) = 0;
		await(base + 0x1668, 1, 1, "the core switch");
	}
	REG(base + 0x84) = REG(0);
}

void allow_physical(uint32_t base)
{
	REG(base + 0x624) = 0x80;
	REG(base + 0x10c) = 0;
}

void start_falcon(uint32_t base)
{
	REG(base + ((REG(base + 0x100) & 0x40) && !wrong("alias") ? 0x130 : 0x100)) = 2;
}

void give_arguments(void)
{
	REG(GSP + 0x40) = card->libos.address;
	REG(GSP + 0x44) = card->libos.address >> 32;
}

static void transfer(uint32_t base, uint64_t from, uint32_t offset, uint32_t size, uint32_t command)
{
	REG(base + 0x110) = from >> 8;
	REG(base + 0x128) = from >> 40;
	for (uint32_t done = 0; done < size; done += 256) {
		await(base + 0x118, 1, 0, "the falcon's DMA");
		REG(base + 0x114) = done;
		REG(base + 0x11c) = offset + done;
		REG(base + 0x118) = command;
	}
	if (!wrong("dma-idle"))
		await(base + 0x118, 2, 2, "the falcon's DMA");
}

static void execute(uint32_t base, const struct ucode *ucode, uint64_t argument, const char *name)
{
	const uint32_t untagged = wrong("code-tag") ? ucode->code : 0;

	reset_falcon(base, false);
	allow_physical(base);
	REG(base + 0x600) = 5;
	transfer(base, ucode->image.address + untagged, ucode->code - untagged, ucode->code_size,
		 wrong("insecure") ? 0x610 : 0x614);
	transfer(base, ucode->image.address + ucode->data, 0,
		 ucode->data_size - 256 * wrong("short-data"), 0x600);
	REG(base + 0x1210) = ucode->signature_at;
	REG(base + 0x119c) = ucode->engines;
	REG(base + 0x1198) = ucode->id + wrong("ucode-id");
	REG(base + 0x1180) = 1;
	REG(base + 0x104) = ucode->code;
	REG(base + 0x40) = argument;
	REG(base + 0x44) = argument >> 32;
	start_falcon(base);
	await(base + 0x100, 0x10, 0x10, name);
	require(!REG(base + 0x40), name);
}

static uint32_t fuse_version(uint32_t fuses, uint32_t id)
{
	const uint32_t burnt = REG(fuses + 4 * (id - 1));

	return burnt ? 32 - __builtin_clz(burnt) : 0;
}

static uint16_t get16(const uint8_t *bytes, size_t offset)
{
	return nv_get32(bytes, offset);
}

static const uint8_t *read_rom(void)
{
	uint32_t start = 0;

	if ((REG(0x1400) & EROT_VALID) && !wrong("erot")) {
		REG(0x1400) |= EROT_REQUEST;
		await(0x1400, EROT_ALLOW, EROT_ALLOW, "the ROM's guard");
	}
	require(REG(PROM) != UINT32_MAX, "the ROM");
	if (card->rom)
		return card->rom;
	if (REG(PROM) == 0x4947564e)
		start = REG(PROM + REG(PROM + (REG(PROM + 8) & 0xfffff)) + 0x1000 + 8);
	card->rom = malloc(ROM_SIZE);
	MUST(card->rom);
	for (uint32_t at = 0; at < ROM_SIZE; at += 4)
		nv_put32(card->rom, at, REG(PROM + start + at));
	return card->rom;
}

/* What pointers past the base image are counted from. */
static const uint8_t *extension_of(const uint8_t *rom)
{
	const uint32_t base_size = get16(rom, get16(rom, 0x18) + 0x10) * 512;

	while (rom[get16(rom, 0x18) + 0x14] != 0xe0)
		rom += (size_t)get16(rom, get16(rom, 0x18) + 0x10) * 512;
	return rom - base_size;
}

static const uint8_t *find_fwsec(const uint8_t *rom)
{
	const uint8_t *bit = memmem(rom, ROM_SIZE,
				    "\xff\xb8"
				    "BIT",
				    6),
		      *extension = extension_of(rom);
	const uint8_t *token = bit + bit[8], *table, *row;

	while (*token != 0x70)
		token += bit[9];
	table = extension + nv_get32(rom, get16(token, 4));
	for (row = table + table[1]; *row != (wrong("debug-fwsec") ? 0x45 : 0x85);)
		row += table[2];
	return extension + nv_get32(row, 2);
}

void run_fwsec(bool frts)
{
	const uint8_t *header = find_fwsec(read_rom());
	const struct ucode ucode = {
		copy_of(header + get16(header, 2), nv_get32(header, 4)),
		.code_size = nv_get32(header, 20),
		.data = nv_get32(header, 20),
		.data_size = nv_get32(header, 32),
		.signature_at = nv_get32(header, 8),
		.engines = get16(header, 36),
		.id = header[38],
	};
	const uint32_t older = get16(header, 40) & ((1 << fuse_version(0x8241c0, ucode.id)) - 1);
	const size_t index = wrong("fwsec-signature")  ? 0 :
			     wrong("newest-signature") ? header[39] - 1 :
							 __builtin_popcount(older);
	const uint32_t command[] = { 1, 24, 0, 0, 0, 2, 1, 20, card->frts / PAGE, 0x100, 2 };
	uint8_t *data = ucode.image.bytes + ucode.data, *entry = data + nv_get32(header, 12) + 4,
		*mapper;

	while (nv_get32(entry, 0) != 4)
		entry += 8;
	mapper = data + nv_get32(entry, 4);
	nv_put32(mapper, 44, frts ? 0x15 : 0x19);
	memcpy(data + nv_get32(mapper, 8), command, frts ? sizeof(command) : 24);
	memcpy(data + ucode.signature_at, header + 44 + index * SIGNATURE_SIZE, SIGNATURE_SIZE);
	execute(GSP, &ucode, 0, frts ? "FWSEC-FRTS" : "FWSEC-SB");
	if (frts)
		require(!(REG(0x1438) >> 16) && REG(0x1fa824) >> 4 == card->frts / PAGE,
			"FWSEC-FRTS");
	else
		require(!(REG(0x1454) & 0xffff), "FWSEC-SB");
}

void run_booter(const char *name, uint64_t argument)
{
	const uint8_t *file = read_firmware(name).bytes, *header = file + nv_get32(file, 12);
	const uint8_t *load = file + nv_get32(header, 28), *meta = file + nv_get32(header, 16);
	const uint32_t patch_at = nv_get32(file, nv_get32(header, 8));
	const struct ucode ucode = {
		copy_of(file + nv_get32(file, 16), nv_get32(file, 20)),
		.code = nv_get32(load, 20),
		.code_size = nv_get32(load, 24),
		.data = nv_get32(load, 8),
		.data_size = nv_get32(load, 12),
		.signature_at = patch_at - nv_get32(load, 8),
		.engines = nv_get32(meta, 4),
		.id = nv_get32(meta, 8),
	};
	const size_t index =
		nv_get32(file, nv_get32(header, 24)) - 1 - fuse_version(0x824140, ucode.id);

	memcpy(ucode.image.bytes + patch_at,
	       file + nv_get32(header, 0) + (index ^ wrong("booter-signature")) * SIGNATURE_SIZE,
	       SIGNATURE_SIZE);
	execute(SEC2, &ucode, argument, name);
}
