// SPDX-License-Identifier: MIT
/*
 * From NVIDIA's pci_exp_table.h and kernel_gsp_vbios_tu102.c (the images of the ROM),
 * kernel_gsp_fwsec.c (the BIT table and the descriptor) and kernel_gsp_frts_tu102.c (the commands).
 */
#include "nv/formats/vbios.h"

#include <stdlib.h>

#include "core/bytes.h"
#include "core/error.h"
#include "core/util.h"

#define IFR_SIGNATURE		0x4947564e /* "NVGI" */
#define IFR_DIRECTORY_SIGNATURE 0x44524652 /* "RFRD" */

#define IMAGE_BLOCK_BYTES   512
#define IMAGE_DATA_POINTER  0x18
#define DATA_LENGTH	    0x0a
#define DATA_IMAGE_BLOCKS   0x10
#define DATA_CODE_TYPE	    0x14
#define DATA_LAST_IMAGE	    0x15
#define CODE_TYPE_BASE	    0x00
#define CODE_TYPE_EXTENSION 0xe0
#define LAST_IMAGE	    0x80
#define NPDE_SIGNATURE	    0x4544504e
#define NPDE_REVISION	    0x04
#define NPDE_LENGTH	    0x06
#define NPDE_IMAGE_BLOCKS   0x08
#define NPDE_LAST_IMAGE	    0x0a

#define BIT_ID		  0xb8ff
#define BIT_SIGNATURE	  0x00544942
#define BIT_HEADER_BYTES  8
#define BIT_TOKEN_BYTES	  9
#define BIT_TOKEN_COUNT	  10
#define TOKEN_FALCON_DATA 0x70

#define APPLICATION_FIRMWARE_SEC_LIC 0x05
#define APPLICATION_FWSEC_PROD	     0x85

#define INTERFACE_DMEM_MAPPER 4
#define MAPPER_BYTES	      64
#define MAPPER_INPUT_OFFSET   8
#define MAPPER_COMMAND	      44

#define refuse(...) error_set(-ENOEXEC, __VA_ARGS__)

/* FALCON_UCODE_DESC_V3. The signatures follow it, and then the image. */
struct descriptor {
	uint8_t flags, version;
	uint16_t bytes;
	uint32_t image_bytes;
	uint32_t signature_offset, interface_offset;
	uint32_t code_address, code_bytes, entry;
	uint32_t data_address, data_bytes;
	uint16_t engine_mask;
	uint8_t ucode_id, signature_count;
	uint16_t signature_versions, reserved;
};

/* FWSECLIC_FRTS_CMD. The other command takes the first part alone. */
struct arguments {
	struct {
		uint32_t version, bytes;
		uint64_t image_offset;
		uint32_t image_bytes, flags;
	} vbios;
	struct {
		uint32_t version, bytes;
		uint32_t first_page, pages, medium;
	} region;
};

_Static_assert(sizeof(struct descriptor) == 44, "FALCON_UCODE_DESC_V3");

#define READ_VBIOS_FLAGS 2
#define MEDIUM_VRAM	 2

/* Offsets count from @start. What lies past @bytes reads as zero, which nothing here accepts. */
struct reader {
	const struct vbios_rom *rom;
	uint64_t start, bytes;
	uint64_t extension_offset; /* what the falcon table's pointers leave out */
	uint64_t cached_at;
	uint32_t cached;
};

static uint8_t read8(struct reader *reader, uint64_t offset)
{
	uint64_t at = reader->start + offset;

	if (offset >= reader->bytes || at >= VBIOS_BYTES_MAX)
		return 0;
	if (align_down(at, 4) != reader->cached_at) {
		reader->cached_at = align_down(at, 4);
		reader->cached = reader->rom->read(reader->rom->context, reader->cached_at);
	}
	return reader->cached >> at % 4 * 8;
}

static uint32_t read16(struct reader *reader, uint64_t offset)
{
	uint32_t low = read8(reader, offset);

	return low | (uint32_t)read8(reader, offset + 1) << 8;
}

static uint32_t read32(struct reader *reader, uint64_t offset)
{
	uint32_t low = read16(reader, offset);

	return low | read16(reader, offset + 2) << 16;
}

static void read_bytes(struct reader *reader, uint64_t offset, void *to, size_t bytes)
{
	for (size_t i = 0; i < bytes; i++)
		((uint8_t *)to)[i] = read8(reader, offset + i);
}

static bool starts_image(struct reader *reader)
{
	uint32_t signature = read16(reader, 0);

	return signature == 0xaa55 || signature == 0x4e56 || signature == 0xbb77;
}

/* A header for the hardware's own "init from ROM" may come before the first image. */
static int find_first_image(struct reader *reader)
{
	uint32_t first = read32(reader, 0), second = read32(reader, 4);
	uint32_t version = second >> 8 & 0xff;

	if (first == IFR_SIGNATURE && (version == 1 || version == 2)) {
		reader->start = read32(reader, (second >> 16 & 0x7fff) + 4);
	} else if (first == IFR_SIGNATURE && version == 3) {
		uint64_t directory = read32(reader, read32(reader, 8) & 0xfffff) + UINT64_C(4096);

		if (read32(reader, directory) != IFR_DIRECTORY_SIGNATURE)
			return refuse("it has no directory of images");
		reader->start = read32(reader, directory + 8);
	}
	if (reader->start % 4 || !starts_image(reader))
		return refuse("it starts with %#010x, and has no expansion ROM", first);
	return 0;
}

struct image {
	uint64_t bytes;
	uint8_t type;
	bool is_last;
};

static int read_image(struct reader *reader, uint64_t offset, struct image *image)
{
	uint64_t data = offset + read16(reader, offset + IMAGE_DATA_POINTER);
	uint32_t signature = read32(reader, data), blocks, revision;
	uint64_t npde;

	/* "PCIR", "NPDS" or "RGIS" */
	if (signature != 0x52494350 && signature != 0x5344504e && signature != 0x53494752)
		return refuse("its image at %#zx has no PCI data", (size_t)offset);
	npde = align_up(reader->start + data + read16(reader, data + DATA_LENGTH), 16) -
	       reader->start;
	blocks = read16(reader, data + DATA_IMAGE_BLOCKS);
	image->type = read8(reader, data + DATA_CODE_TYPE);
	image->is_last = read8(reader, data + DATA_LAST_IMAGE) & LAST_IMAGE;

	revision =
		read32(reader, npde) == NPDE_SIGNATURE ? read16(reader, npde + NPDE_REVISION) : 0;
	if (revision == 0x100 || revision == 0x101) {
		uint32_t own_blocks = read16(reader, npde + NPDE_IMAGE_BLOCKS);

		if (read16(reader, npde + NPDE_LENGTH) > NPDE_LAST_IMAGE)
			image->is_last = read8(reader, npde + NPDE_LAST_IMAGE) & LAST_IMAGE;
		else if (own_blocks < blocks)
			image->is_last = false;
		blocks = own_blocks;
	}
	image->bytes = (uint64_t)blocks * IMAGE_BLOCK_BYTES;
	if (!blocks || !range_fits(reader->start + offset, image->bytes, VBIOS_BYTES_MAX))
		return refuse("its image at %#zx is empty or ends past 1 MiB", (size_t)offset);
	return 0;
}

static int measure_images(struct reader *reader)
{
	uint64_t offset = 0, base_bytes = 0, extension = 0;
	struct image image;

	do {
		int err = read_image(reader, offset, &image);

		if (err)
			return err;
		if (!extension && image.type == CODE_TYPE_EXTENSION)
			extension = offset;
		else if (!base_bytes && image.type == CODE_TYPE_BASE)
			base_bytes = image.bytes;
		offset += image.bytes;
	} while (!image.is_last);
	reader->bytes = offset;
	if (base_bytes && extension > base_bytes)
		reader->extension_offset = extension - base_bytes;
	return 0;
}

static bool starts_bit_table(struct reader *reader, uint64_t offset)
{
	uint8_t sum = 0, bytes;

	if (read8(reader, offset) != (BIT_ID & 0xff) || read16(reader, offset) != BIT_ID ||
	    read32(reader, offset + 2) != BIT_SIGNATURE)
		return false;
	bytes = read8(reader, offset + BIT_HEADER_BYTES);
	for (uint32_t i = 0; i < bytes; i++)
		sum += read8(reader, offset + i);
	return !sum;
}

/* Returns the offset of FWSEC's descriptor, or 0. */
static uint64_t search_falcon_table(struct reader *reader, uint64_t table,
				    struct descriptor *descriptor)
{
	struct {
		uint8_t version, bytes, entry_bytes, entry_count;
	} header;

	read_bytes(reader, table, &header, sizeof(header));
	if (header.version != 1 || header.bytes < 6 || header.entry_bytes < 6)
		return 0;
	for (uint64_t i = 0; i < header.entry_count; i++) {
		uint64_t entry = table + header.bytes + i * header.entry_bytes, offset;
		uint8_t application = read8(reader, entry);

		if (application != APPLICATION_FWSEC_PROD &&
		    application != APPLICATION_FIRMWARE_SEC_LIC)
			continue;
		offset = reader->extension_offset + read32(reader, entry + 2);
		read_bytes(reader, offset, descriptor, sizeof(*descriptor));
		if (descriptor->flags & 1 && descriptor->version == 3 &&
		    descriptor->bytes >= sizeof(*descriptor))
			return offset;
	}
	return 0;
}

static int find_descriptor(struct reader *reader, struct descriptor *descriptor, uint64_t *offset)
{
	uint64_t bit = 0, token, token_bytes;

	while (!starts_bit_table(reader, bit))
		if (++bit >= reader->bytes)
			return refuse("it has no BIT table");
	token = bit + read8(reader, bit + BIT_HEADER_BYTES);
	token_bytes = read8(reader, bit + BIT_TOKEN_BYTES);
	if (token_bytes < 6)
		return refuse("the tokens of its BIT table are too short");

	for (uint32_t n = read8(reader, bit + BIT_TOKEN_COUNT); n; n--, token += token_bytes) {
		uint32_t data;

		if (read8(reader, token) != TOKEN_FALCON_DATA || read8(reader, token + 1) != 2 ||
		    read16(reader, token + 2) < 4)
			continue;
		data = token_bytes >= 8 ? read32(reader, token + 4) : read16(reader, token + 4);
		*offset = search_falcon_table(
			reader, reader->extension_offset + read32(reader, data), descriptor);
		if (*offset)
			return 0;
	}
	return refuse("it has no FWSEC of version 3");
}

/* The interface is a header of 4 bytes, the last a count, and then pairs of an id and an offset. */
static int find_command(struct fwsec *fwsec, uint64_t interface)
{
	const struct falcon_program *program = &fwsec->program;
	const uint8_t *data = program->image.data + program->data.offset;
	uint64_t bytes = program->data.bytes, mapper = bytes;

	if (!range_fits(interface, 4, bytes) ||
	    !range_fits(interface + 4, data[interface + 3] * UINT64_C(8), bytes))
		return refuse("its interface is outside its data");
	for (uint64_t i = 0; i < data[interface + 3]; i++) {
		const uint8_t *entry = data + interface + 4 + i * 8;

		if (load_le32(entry) == INTERFACE_DMEM_MAPPER)
			mapper = load_le32(entry + 4);
	}
	if (!range_fits(mapper, MAPPER_BYTES, bytes))
		return refuse("it has no place for a command");
	fwsec->command_offset = mapper + MAPPER_COMMAND;
	fwsec->arguments_offset = load_le32(data + mapper + MAPPER_INPUT_OFFSET);
	if (!range_fits(fwsec->arguments_offset, sizeof(struct arguments), bytes))
		return refuse("it has no place for a command's arguments");
	return 0;
}

static int copy_fwsec(struct reader *reader, const struct descriptor *descriptor, uint64_t offset,
		      struct fwsec *fwsec)
{
	size_t signatures_bytes = descriptor->bytes - sizeof(*descriptor);
	uint64_t image_bytes = align_up(descriptor->image_bytes, FALCON_BLOCK_BYTES);
	int err;

	if (!image_bytes || !range_fits(offset, descriptor->bytes + image_bytes, reader->bytes))
		return refuse("it is empty, or lies past the end of the ROM");
	fwsec->copy = malloc(signatures_bytes + image_bytes);
	if (!fwsec->copy)
		return error_no_memory();
	fwsec->signature_versions = descriptor->signature_versions;
	fwsec->program = (struct falcon_program){
		.image = { fwsec->copy + signatures_bytes, image_bytes },
		.code = { 0, descriptor->code_bytes, descriptor->code_address },
		.data = { descriptor->code_bytes, descriptor->data_bytes,
			  descriptor->data_address },
		.entry = descriptor->entry,
		.signature_offset = descriptor->signature_offset,
		.engine_mask = descriptor->engine_mask,
		.ucode_id = descriptor->ucode_id,
		.signatures = fwsec->copy,
		.signature_count = signatures_bytes / FALCON_SIGNATURE_BYTES,
	};
	err = falcon_program_check(&fwsec->program);
	if (err)
		return err;
	read_bytes(reader, offset + sizeof(*descriptor), fwsec->copy,
		   signatures_bytes + image_bytes);
	return find_command(fwsec, descriptor->interface_offset);
}

int vbios_read_fwsec(const struct vbios_rom *rom, struct fwsec *fwsec)
{
	struct reader reader = { .rom = rom, .bytes = VBIOS_BYTES_MAX, .cached_at = UINT64_MAX };
	struct descriptor descriptor;
	uint64_t offset;
	int err = find_first_image(&reader) ?: measure_images(&reader);

	*fwsec = (struct fwsec){ 0 };
	err = err ?: find_descriptor(&reader, &descriptor, &offset);
	if (err)
		return error_prefix(err, "the card's VBIOS");
	err = copy_fwsec(&reader, &descriptor, offset, fwsec);
	if (err) {
		fwsec_free(fwsec);
		return error_prefix(err, "FWSEC, in the card's VBIOS");
	}
	return 0;
}

void fwsec_free(struct fwsec *fwsec)
{
	free(fwsec->copy);
	*fwsec = (struct fwsec){ 0 };
}

/* The oldest version's comes first. */
int fwsec_signature(const struct fwsec *fwsec, uint32_t fuse_version, const uint8_t **signature)
{
	uint32_t bit = fuse_version < 16 ? 1u << fuse_version : 0;
	size_t index = __builtin_popcount(fwsec->signature_versions & (bit - 1));

	if (!(fwsec->signature_versions & bit) || index >= fwsec->program.signature_count)
		return refuse(
			"the card's fuses ask for signature version %u, which the FWSEC in its VBIOS lacks",
			fuse_version);
	*signature = fwsec->program.signatures + index * FALCON_SIGNATURE_BYTES;
	return 0;
}

void fwsec_set_command(const struct fwsec *fwsec, uint8_t *data, enum fwsec_command command,
		       uint64_t frts_address)
{
	const struct arguments arguments = {
		.vbios = { 1, sizeof(arguments.vbios), .flags = READ_VBIOS_FLAGS },
		.region = { 1, sizeof(arguments.region), frts_address >> 12, FRTS_BYTES >> 12,
			    MEDIUM_VRAM },
	};

	store_le32(data + fwsec->command_offset, command);
	memcpy(data + fwsec->arguments_offset, &arguments,
	       sizeof(arguments.vbios) + (command == FWSEC_FRTS ? sizeof(arguments.region) : 0));
}
