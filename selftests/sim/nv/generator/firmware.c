// SPDX-License-Identifier: MIT
/*
 * nv-firmware DIR: writes files that stand in for NVIDIA's firmware where it cannot be had. They
 * have its names and its containers, and noise for code, so only a simulated card boots from them.
 */
#include <elf.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bytes.h"

#define RELEASE		"570.144"
#define COUNT(array)	(sizeof(array) / sizeof((array)[0]))
#define ROUND(n, unit)	(((n) + (unit) - 1) / (unit) * (unit))
#define MAX_FILE_SIZE	(3 << 20)
#define IMAGE_SIZE	0x285000 /* more than one page list's worth */
#define SIGNATURE_SIZE	384
#define BIN_HEADER_SIZE 24
#define FMC_FLAGS	0xfff00102

struct section {
	const char *name;
	uint32_t size;
	const char *text; /* noise if NULL */
};

static const char *root;
static uint8_t file[MAX_FILE_SIZE];
static uint64_t seed;

static void make_folder(const char *path)
{
	if (mkdir(path, 0777) && errno != EEXIST)
		err(1, "cannot make %s", path);
}

static const char *path_of(const char *chip, const char *name)
{
	static char path[PATH_MAX];

	make_folder(root);
	snprintf(path, sizeof(path), "%s/nvidia", root);
	make_folder(path);
	snprintf(path, sizeof(path), "%s/nvidia/%s", root, chip);
	make_folder(path);
	snprintf(path, sizeof(path), "%s/nvidia/%s/gsp", root, chip);
	if (name) {
		make_folder(path);
		snprintf(path, sizeof(path), "%s/nvidia/%s/gsp/%s-" RELEASE ".bin", root, chip,
			 name);
	}
	return path;
}

static void save(const char *chip, const char *name, size_t size)
{
	const char *path = path_of(chip, name);
	FILE *out = fopen(path, "we");

	if (!out || fwrite(file, 1, size, out) != size || fclose(out))
		err(1, "cannot write %s", path);
	memset(file, 0, size);
}

static void link_to(const char *target, const char *path)
{
	if (symlink(target, path) && errno != EEXIST)
		err(1, "cannot make %s", path);
}

static void save_bin(const char *chip, const char *name, uint32_t payload, uint32_t size)
{
	const uint32_t header[] = { 0x10de,	     1,	      ROUND(payload + size, 256),
				    BIN_HEADER_SIZE, payload, size };

	memcpy(file, header, sizeof(header));
	nv_noise(file + payload, size, ++seed);
	save(chip, name, payload + size);
}

/* Two signatures, the patch's place and source, its meta data, the count, and the load header. */
static void write_booter(const char *chip, const char *name, uint32_t code_size, uint32_t data_size)
{
	const uint32_t signatures = 0x3c, after = signatures + 2 * SIGNATURE_SIZE;
	const uint32_t data = 0x100 + code_size;
	const uint32_t header[] = { signatures, 2 * SIGNATURE_SIZE, after, after + 4, after + 8, 12,
				    after + 20, after + 24,	    36 };
	const uint32_t rest[] = { data + 0x10, 0,	  1, 1,	    3,	       2,     0, 0x100,
				  data,	       data_size, 1, 0x100, code_size, 0x100, 0 };

	memcpy(file + BIN_HEADER_SIZE, header, sizeof(header));
	nv_noise(file + signatures, 2ul * SIGNATURE_SIZE, ++seed);
	memcpy(file + after, rest, sizeof(rest));
	save_bin(chip, name, after + sizeof(rest), data + data_size);
}

/* RM_RISCV_UCODE_DESC, version 5 */
static void write_bootloader(const char *chip, uint32_t data_size)
{
	const uint32_t code = 0x800 + data_size, size = code + 0x3000;
	const uint32_t header[21] = {
		5, [9] = 0x800, 0x800, data_size, code, 0x2900, 1, [19] = size
	};

	memcpy(file + BIN_HEADER_SIZE, header, sizeof(header));
	save_bin(chip, "bootloader", BIN_HEADER_SIZE + sizeof(header), ROUND(size, 0x1000));
}

static void fill(const struct section *section, size_t at)
{
	if (section->text)
		memcpy(file + at, section->text, section->size);
	else
		nv_noise(file + at, section->size, ++seed);
}

/* Returns where the name is in a table of names that ends at *@end. */
static uint32_t add_name(char *table, size_t *end, const char *name)
{
	const size_t at = *end;

	*end += sprintf(table + at, "%s", name) + 1;
	return at;
}

static void write_gsp(void)
{
	static const struct section sections[] = {
		{ ".fwimage", IMAGE_SIZE, NULL },	{ ".fwversion", sizeof(RELEASE), RELEASE },
		{ ".fwsignature_gb20x", 0x1000, NULL }, { ".fwsignature_ad10x", 0x1000, NULL },
		{ ".fwsignature_ga10x", 0x1000, NULL },
	};
	Elf64_Ehdr header = { { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
				EV_CURRENT },
			      ET_REL,
			      EM_RISCV,
			      EV_CURRENT,
			      .e_ehsize = sizeof(header),
			      .e_shentsize = sizeof(Elf64_Shdr),
			      .e_shnum = COUNT(sections) + 2,
			      .e_shstrndx = COUNT(sections) + 1 };
	Elf64_Shdr table[COUNT(sections) + 2] = { 0 };
	size_t at = sizeof(header), names_size = 1;
	char names[256] = "";
	uint32_t name;

	for (size_t i = 0; i < COUNT(sections); at += sections[i++].size) {
		table[i + 1] =
			(Elf64_Shdr){ add_name(names, &names_size, sections[i].name), SHT_PROGBITS,
				      .sh_offset = at, sections[i].size, .sh_addralign = 1 };
		fill(&sections[i], at);
	}
	name = add_name(names, &names_size, ".shstrtab");
	table[header.e_shstrndx] =
		(Elf64_Shdr){ name, SHT_STRTAB, .sh_offset = at, names_size, .sh_addralign = 1 };
	memcpy(file + at, names, names_size);
	header.e_shoff = ROUND(at + names_size, 8);
	memcpy(file, &header, sizeof(header));
	memcpy(file + header.e_shoff, table, sizeof(table));
	save("ga102", "gsp", header.e_shoff + sizeof(table));
}

static uint32_t crc32(const uint8_t *bytes, size_t size)
{
	uint32_t crc = UINT32_MAX;

	for (size_t i = 0; i < size; i++) {
		crc ^= bytes[i];
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	}
	return ~crc;
}

/* Its section headers come first, and each has its contents' CRC in sh_info. */
static void write_fmc(void)
{
	static const struct section sections[] = {
		{ "hash", 48, NULL },
		{ "signature", 96, NULL },
		{ "publickey", 97, NULL },
		{ "image", 0x5a48, NULL },
	};
	const Elf32_Ehdr header = { { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB,
				      EV_CURRENT },
				    .e_version = EV_CURRENT,
				    .e_shoff = sizeof(header),
				    .e_ehsize = sizeof(header),
				    .e_shentsize = sizeof(Elf32_Shdr),
				    .e_shnum = COUNT(sections) + 2,
				    .e_shstrndx = 1 };
	Elf32_Shdr table[COUNT(sections) + 2] = { 0 };
	size_t at = sizeof(header) + sizeof(table), names_size = 1;
	char *names = (char *)file + at;

	table[1] = (Elf32_Shdr){ add_name(names, &names_size, ".shstrtab"),
				 SHT_STRTAB,
				 SHF_STRINGS,
				 .sh_offset = at,
				 .sh_addralign = 1,
				 .sh_entsize = 1 };
	for (size_t i = 0; i < COUNT(sections); i++)
		table[i + 2].sh_name = add_name(names, &names_size, sections[i].name);
	table[1].sh_size = names_size;
	at += names_size;
	for (size_t i = 0; i < COUNT(sections); at += sections[i++].size) {
		at = ROUND(at, 4);
		fill(&sections[i], at);
		table[i + 2] = (Elf32_Shdr){ table[i + 2].sh_name,
					     SHT_PROGBITS,
					     FMC_FLAGS,
					     0,
					     at,
					     sections[i].size,
					     0,
					     crc32(file + at, sections[i].size),
					     4,
					     0 };
	}
	memcpy(file, &header, sizeof(header));
	memcpy(file + sizeof(header), table, sizeof(table));
	save("gb202", "fmc", at);
}

int main(int argc, char **argv)
{
	static const char *const with_booter[] = { "ga102", "ad102" };

	if (argc != 2)
		errx(2, "usage: nv-firmware DIR");
	root = argv[1];
	write_gsp();
	for (size_t i = 0; i < COUNT(with_booter); i++) {
		write_booter(with_booter[i], "booter_load", 0x1200, 0x400);
		write_booter(with_booter[i], "booter_unload", 0x600, 0x300);
		write_bootloader(with_booter[i], 0x1000 << i);
	}
	write_bootloader("gb202", 0x4000);
	write_fmc();
	link_to("../../ga102/gsp/gsp-" RELEASE ".bin", path_of("ad102", "gsp"));
	link_to("../../ga102/gsp/gsp-" RELEASE ".bin", path_of("gb202", "gsp"));
	link_to("../ga102/gsp", path_of("ga106", NULL));
	return 0;
}
