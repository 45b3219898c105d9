// SPDX-License-Identifier: MIT
/*
 * A VBIOS, made up in the formats that rm:gsp/arch/turing/kernel_gsp_vbios_tu102.c and
 * rm:gsp/kernel_gsp_fwsec.c read. As on real cards it has four images: the base with its BIT
 * table, an EFI driver that calls itself the last, and two of NVIDIA's own.
 */
#include "boot.h"

#define BASE_SIZE   0x1000
#define EFI_SIZE    0x600
#define FIRST_SIZE  0x400
#define SECOND_SIZE 0x4200
#define SECOND_AT   (BASE_SIZE + EFI_SIZE + FIRST_SIZE)
#define IMAGE_BLOCK 512
#define HEADER_SIZE 0x2000
#define ROM_SIZE    (HEADER_SIZE + SECOND_AT + SECOND_SIZE)

#define PCI_DATA_AT   0x170
#define PCI_DATA_SIZE 0x18
#define EXTENSION_AT  0x190
#define LAST_IMAGE    0x80

#define BIT_AT		0x1b0
#define BIT_HEADER_SIZE 12
#define BIT_TOKEN_SIZE	6
#define BIOS_DATA_AT	0x240
#define FALCON_DATA_AT	0x260

#define TABLE_AT	(SECOND_AT + 0x1c0)
#define DEBUG_FWSEC_AT	(SECOND_AT + 0x200)
#define FWSEC_AT	(SECOND_AT + 0x2200)
#define TABLE_ROW_SIZE	6
#define DESCRIPTOR_SIZE 44
#define SIGNED_VERSIONS 0xd /* 0, 2 and 3, so that a version is not its signature's index */
#define SIGNATURES	3
#define CODE_SIZE	0x1400
#define DATA_SIZE	0x600
#define INTERFACE_AT	0x1c
#define MAPPER_AT	0x100
#define INPUT_SIZE	0x40
#define SIGNATURE_AT	0x3a4
#define GSP_ENGINE_MASK 0x400

static const struct image {
	uint16_t signature;
	char data_signature[4];
	uint8_t type, standard_last, last;
	uint32_t size;
} images[] = {
	{ 0xaa55, { 'P', 'C', 'I', 'R' }, 0x00, 0, 0, BASE_SIZE },
	{ 0xaa55, { 'P', 'C', 'I', 'R' }, 0x03, LAST_IMAGE, 0, EFI_SIZE },
	{ 0x4e56, { 'N', 'P', 'D', 'S' }, 0xe0, 0, 0, FIRST_SIZE },
	{ 0x4e56, { 'N', 'P', 'D', 'S' }, 0xe0, LAST_IMAGE, LAST_IMAGE, SECOND_SIZE },
};

static void write_image(uint8_t *at, const struct image *image, const struct sim_pci *pci)
{
	uint8_t *data = at + PCI_DATA_AT, *extension = at + EXTENSION_AT;

	memset(at, 0, image->size);
	nv_put16(at, 0, image->signature);
	at[2] = image->size / IMAGE_BLOCK;
	nv_put16(at, 0x18, PCI_DATA_AT);

	memcpy(data, image->data_signature, sizeof(image->data_signature));
	nv_put16(data, 0x4, pci->vendor);
	nv_put16(data, 0x6, pci->device);
	nv_put16(data, 0xa, PCI_DATA_SIZE);
	nv_put32(data, 0xc, pci->class_code << 8);
	nv_put16(data, 0x10, image->size / IMAGE_BLOCK);
	data[0x14] = image->type;
	data[0x15] = image->standard_last;

	nv_put32(extension, 0, 0x4544504e); /* NPDE */
	nv_put16(extension, 0x4, 0x101);
	nv_put16(extension, 0x6, 0x14);
	nv_put16(extension, 0x8, image->size / IMAGE_BLOCK);
	extension[0xa] = image->last;
}

/* A pointer past the base image counts as though the EFI image were not there. */
static uint32_t pointer_to(uint32_t offset)
{
	return offset - EFI_SIZE;
}

static void write_bit(uint8_t *rom)
{
	static const struct {
		uint8_t id, version;
		uint16_t size, data;
	} tokens[] = { { 'B', 2, 0x10, BIOS_DATA_AT },
		       { 'N', 0, 0, 0 },
		       { 'p', 2, 4, FALCON_DATA_AT } };
	const uint8_t header[BIT_HEADER_SIZE] = {
		0xff,
		0xb8,
		'B',
		'I',
		'T',
		0,
		0,
		1,
		BIT_HEADER_SIZE,
		BIT_TOKEN_SIZE,
		SIM_COUNT(tokens),
	};
	uint8_t *bit = rom + BIT_AT;

	memcpy(bit, header, sizeof(header));
	for (size_t i = 0; i < BIT_HEADER_SIZE - 1; i++)
		bit[BIT_HEADER_SIZE - 1] -= bit[i];
	memcpy(bit + BIT_HEADER_SIZE, tokens, sizeof(tokens));
	nv_put32(rom, BIOS_DATA_AT, 0x94062500);
	nv_put32(rom, FALCON_DATA_AT, pointer_to(TABLE_AT));
}

static void write_table(uint8_t *rom)
{
	static const struct {
		uint8_t application;
		uint32_t at;
	} rows[] = { { 0, 0 }, { 0x45, DEBUG_FWSEC_AT }, { 0x85, FWSEC_AT }, { 0, 0 } };
	const uint8_t header[TABLE_ROW_SIZE] = { 1, TABLE_ROW_SIZE, TABLE_ROW_SIZE, SIM_COUNT(rows),
						 1, DESCRIPTOR_SIZE };
	uint8_t *row = rom + TABLE_AT;

	memcpy(row, header, sizeof(header));
	for (size_t i = 0; i < SIM_COUNT(rows); i++) {
		row += TABLE_ROW_SIZE;
		row[0] = rows[i].application;
		nv_put32(row, 2, rows[i].at ? pointer_to(rows[i].at) : 0);
	}
}

/* rm:gsp/arch/turing/kernel_gsp_frts_tu102.c */
static void write_interface(uint8_t *data)
{
	/* Version 1, with two entries of 8 bytes, of which the second is the mapper's. */
	const uint32_t interface[] = { 0x02080401, 5, 0x80, 4, MAPPER_AT };
	const uint32_t mapper[16] = { 0x50414d44, 64 << 16 | 3, NV_FWSEC_INPUT, INPUT_SIZE };

	memcpy(data + INTERFACE_AT, interface, sizeof(interface));
	memcpy(data + MAPPER_AT, mapper, sizeof(mapper));
	memset(data + SIGNATURE_AT, 0, NV_SIGNATURE_SIZE);
}

unsigned int nv_fwsec_version(const struct nv_bench *bench)
{
	return 2 + bench->fuse_version;
}

/* A FALCON_UCODE_DESC_V3, and after it the signatures, the code and the data. */
static struct nv_ucode write_fwsec(const struct nv_bench *bench, uint8_t *at, uint64_t seed)
{
	const uint32_t header_size = DESCRIPTOR_SIZE + SIGNATURES * NV_SIGNATURE_SIZE;
	const uint32_t descriptor[DESCRIPTOR_SIZE / 4] = {
		[0] = header_size << 16 | 3 << 8 | 1,
		[1] = CODE_SIZE + DATA_SIZE,
		[2] = SIGNATURE_AT,
		[3] = INTERFACE_AT,
		[5] = CODE_SIZE,
		[8] = DATA_SIZE,
		[9] = SIGNATURES << 24 | NV_FWSEC_ID << 16 | GSP_ENGINE_MASK,
		[10] = SIGNED_VERSIONS,
	};
	uint8_t *code = at + header_size, *data = code + CODE_SIZE;

	nv_noise(at, header_size + CODE_SIZE + DATA_SIZE, seed);
	memcpy(at, descriptor, sizeof(descriptor));
	write_interface(data);
	return (struct nv_ucode){
		.name = "FWSEC",
		.program = nv_fwsec,
		.code = { code, CODE_SIZE },
		.data = { data, DATA_SIZE },
		.engine_mask = GSP_ENGINE_MASK,
		.id = NV_FWSEC_ID,
		.signature_at = SIGNATURE_AT,
		.signatures = at + DESCRIPTOR_SIZE,
		.signature_count = SIGNATURES,
		.wanted =
			__builtin_popcount(SIGNED_VERSIONS & (NV_BIT(nv_fwsec_version(bench)) - 1)),
		.newest = SIGNATURES - 1,
		.inputs = { { NV_FWSEC_COMMAND, 4 }, { NV_FWSEC_INPUT, INPUT_SIZE } },
	};
}

/* Version 3 of the header that some boards have before their images: pub:turing/tu102/dev_bus.h */
static void write_header(uint8_t *rom)
{
	const uint32_t total_size = 0x40, flash_status = 0x100, directory = flash_status + 0x1000;

	nv_put32(rom, 0, 0x4947564e); /* NVGI */
	nv_put32(rom, 4, 0x10 << 16 | 3 << 8);
	nv_put32(rom, 8, total_size);
	nv_put32(rom, total_size, flash_status);
	nv_put32(rom, directory, 0x44524652); /* RFRD */
	nv_put32(rom, directory + 8, HEADER_SIZE);
}

void nv_rom_create(struct nv_gpu *gpu, bool with_header)
{
	struct nv_bench *bench = gpu->bench;
	uint8_t *rom = sim_alloc(ROM_SIZE), *at;

	bench->rom = memset(rom, 0xff, ROM_SIZE);
	if (with_header) {
		write_header(rom);
		rom += HEADER_SIZE;
	}
	at = rom;
	for (size_t i = 0; i < SIM_COUNT(images); at += images[i++].size)
		write_image(at, &images[i], &gpu->card->pci);
	write_bit(rom);
	write_table(rom);
	write_fwsec(bench, rom + DEBUG_FWSEC_AT, ~(uint64_t)gpu->chip->boot_0);
	bench->fwsec = write_fwsec(bench, rom + FWSEC_AT, gpu->chip->boot_0);
}

/* The rest of the flash is erased. */
uint64_t nv_rom_read(struct nv_gpu *gpu, uint32_t offset, unsigned int size)
{
	uint64_t value = UINT64_MAX;

	nv_trace(gpu, "read  the ROM");
	if (!nv_rom_is_granted(gpu))
		nv_complain(gpu, "the ROM was read before its guard had allowed it");
	else if (offset < ROM_SIZE)
		memcpy(&value, gpu->bench->rom + offset, size);
	return value;
}
