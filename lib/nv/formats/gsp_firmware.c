// SPDX-License-Identifier: MIT
/*
 * The containers are those of Linux's nouveau/include/nvfw/{fw,hs}.h. What their fields mean is in
 * NVIDIA's kernel_gsp_booter.c, kernel_gsp.c and rmRiscvUcode.h.
 */
#include "nv/formats/gsp_firmware.h"

#include <gelf.h>
#include <stdio.h>
#include <zlib.h>

#include "core/bytes.h"
#include "core/error.h"
#include "core/util.h"

#define BINARY_MAGIC		0x10de
#define FALCON_MEMORY_BYTES	(1u << 24) /* what DMATRFMOFFS can address */
#define GSP_SIGNATURE_BYTES_MAX 65536
#define ELF_SECTIONS_MAX	256

#define refuse(...) error_set(-ENOEXEC, __VA_ARGS__)

struct binary_header {
	uint32_t magic, version, bytes;
	uint32_t header_offset;
	uint32_t image_offset, image_bytes;
};

/* The fields that end in _at are offsets of a word in the file. */
struct booter_header {
	uint32_t signatures_offset, signatures_bytes;
	uint32_t patch_offset_at, patch_signature_at;
	uint32_t metadata_offset, metadata_bytes;
	uint32_t signature_count_at;
	uint32_t load_offset, load_bytes;
};

struct booter_metadata {
	uint32_t fuse_version, engine_mask, ucode_id;
};

struct booter_load {
	uint32_t os_code_offset, os_code_bytes, os_data_offset, os_data_bytes;
	uint32_t app_count;
	uint32_t app_code_offset, app_code_bytes;
};

struct riscv_descriptor {
	uint32_t version;
	uint32_t unused[6];
	uint32_t app_version;
	uint32_t manifest_offset, manifest_bytes;
	uint32_t data_offset, data_bytes;
	uint32_t code_offset, code_bytes;
};

static int copy_out(struct gsp_blob file, uint32_t offset, void *to, size_t bytes, const char *what)
{
	if (!range_fits(offset, bytes, file.bytes))
		return refuse("its %s lies past its end", what);
	memcpy(to, file.data + offset, bytes);
	return 0;
}

#define COPY_OUT(file, offset, to, what) copy_out(file, offset, to, sizeof(*(to)), what)

/* The header's own count of bytes is rounded up, and so is more than the file has. */
static int open_binary(struct gsp_blob file, struct gsp_blob *image, uint32_t *header_offset)
{
	struct binary_header header;
	int err = COPY_OUT(file, 0, &header, "header");

	if (err)
		return err;
	if (header.magic != BINARY_MAGIC)
		return refuse("it starts with %#x, and not with %#x", header.magic, BINARY_MAGIC);
	if (!range_fits(header.image_offset, header.image_bytes, file.bytes))
		return refuse("its image lies past its end");
	if (!header.image_bytes || header.image_bytes > GSP_SMALL_IMAGE_BYTES_MAX)
		return refuse("its image has %u bytes; 1 to %u are possible", header.image_bytes,
			      GSP_SMALL_IMAGE_BYTES_MAX);
	*image = (struct gsp_blob){ file.data + header.image_offset, header.image_bytes };
	*header_offset = header.header_offset;
	return 0;
}

static bool is_loadable(const struct falcon_segment *segment, size_t image_bytes)
{
	return segment->bytes && range_fits(segment->offset, segment->bytes, image_bytes) &&
	       range_fits(segment->address, segment->bytes, FALCON_MEMORY_BYTES) &&
	       (segment->offset | segment->address) % FALCON_BLOCK_BYTES == 0;
}

int falcon_program_check(const struct falcon_program *program)
{
	if (!is_loadable(&program->code, program->image.bytes) ||
	    program->entry % FALCON_BLOCK_BYTES || program->entry >= FALCON_MEMORY_BYTES)
		return refuse("its code is empty, misaligned or outside its image");
	if (!is_loadable(&program->data, program->image.bytes))
		return refuse("its data is empty, misaligned or outside its image");
	if (!range_fits(program->signature_offset, FALCON_SIGNATURE_BYTES, program->data.bytes))
		return refuse("the place for its signature is outside its data");
	if (!program->ucode_id || program->ucode_id > FALCON_UCODE_IDS)
		return refuse("its ucode id is %u; 1 to %u are possible", program->ucode_id,
			      FALCON_UCODE_IDS);
	return 0;
}

uint32_t falcon_fuse_version(uint32_t fuse)
{
	return fuse ? log2_floor(fuse) + 1 : 0;
}

int gsp_booter_parse(struct gsp_blob file, struct falcon_program *booter)
{
	uint32_t header_offset, patch_offset, patch_signature, count;
	struct booter_metadata metadata;
	struct booter_header header;
	struct booter_load load;
	struct gsp_blob image;
	int err = open_binary(file, &image, &header_offset);

	err = err ?: COPY_OUT(file, header_offset, &header, "second header");
	err = err ?: COPY_OUT(file, header.patch_offset_at, &patch_offset, "signature's place");
	err = err ?: COPY_OUT(file, header.patch_signature_at, &patch_signature, "signature index");
	err = err ?: COPY_OUT(file, header.signature_count_at, &count, "count of signatures");
	err = err ?: COPY_OUT(file, header.metadata_offset, &metadata, "metadata");
	err = err ?: COPY_OUT(file, header.load_offset, &load, "load header");
	if (err)
		return err;
	if (load.app_count != 1 || patch_signature)
		return refuse("it has %u programs and signature index %u, and not 1 and 0",
			      load.app_count, patch_signature);
	if (!count || header.signatures_bytes != (uint64_t)count * FALCON_SIGNATURE_BYTES ||
	    !range_fits(header.signatures_offset, header.signatures_bytes, file.bytes))
		return refuse("it does not hold its %u signatures", count);

	*booter = (struct falcon_program){
		.image = image,
		.code = { load.app_code_offset, load.app_code_bytes, 0 },
		.data = { load.os_data_offset, load.os_data_bytes, 0 },
		.entry = load.app_code_offset,
		.signature_offset = patch_offset - load.os_data_offset,
		.engine_mask = metadata.engine_mask,
		.ucode_id = metadata.ucode_id,
		.signatures = file.data + header.signatures_offset,
		.signature_count = count,
	};
	return falcon_program_check(booter);
}

/* The newest version's comes first. */
int gsp_booter_signature(const struct falcon_program *booter, uint32_t fuse_version,
			 const uint8_t **signature)
{
	uint32_t last = booter->signature_count - 1;

	if (last && fuse_version > last)
		return refuse("the card's fuses ask for signature version %u, and it has 0 to %u",
			      fuse_version, last);
	*signature = booter->signatures +
		     (size_t)(last ? last - fuse_version : 0) * FALCON_SIGNATURE_BYTES;
	return 0;
}

int gsp_bootloader_parse(struct gsp_blob file, struct gsp_bootloader *bootloader)
{
	struct riscv_descriptor descriptor;
	uint32_t header_offset;
	struct gsp_blob image;
	int err = open_binary(file, &image, &header_offset);

	err = err ?: COPY_OUT(file, header_offset, &descriptor, "descriptor");
	if (err)
		return err;
	if (!descriptor.code_bytes ||
	    !range_fits(descriptor.code_offset, descriptor.code_bytes, image.bytes) ||
	    !range_fits(descriptor.data_offset, descriptor.data_bytes, image.bytes) ||
	    !range_fits(descriptor.manifest_offset, descriptor.manifest_bytes, image.bytes))
		return refuse("its code, data or manifest is outside its image");
	*bootloader = (struct gsp_bootloader){
		.image = image,
		.code_offset = descriptor.code_offset,
		.data_offset = descriptor.data_offset,
		.manifest_offset = descriptor.manifest_offset,
		.app_version = descriptor.app_version,
	};
	return 0;
}

struct wanted_section {
	const char *name;
	struct gsp_blob *blob;
	size_t bytes_min, bytes_max;
	bool has_crc; /* in sh_info */
};

static int find_section(Elf *elf, struct gsp_blob file, const struct wanted_section *wanted)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return refuse("its sections have no names");
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (!name || strcmp(name, wanted->name))
			continue;
		if (!range_fits(header.sh_offset, header.sh_size, file.bytes))
			return refuse("its section %s lies past its end", name);
		if (header.sh_size < wanted->bytes_min || header.sh_size > wanted->bytes_max)
			return refuse("its section %s cannot have %zu bytes", name,
				      (size_t)header.sh_size);
		*wanted->blob = (struct gsp_blob){ file.data + header.sh_offset, header.sh_size };
		if (wanted->has_crc &&
		    crc32_z(0, wanted->blob->data, wanted->blob->bytes) != header.sh_info)
			return refuse("its section %s fails its CRC", name);
		return 0;
	}
	return refuse("it has no section %s", wanted->name);
}

/* Neither core/elf.h's copy of the file nor its limit to 64-bit files would do here. */
static int find_sections(struct gsp_blob file, const struct wanted_section *wanted, size_t count)
{
	size_t sections;
	int err = 0;
	Elf *elf;

	elf_version(EV_CURRENT);
	/* libelf only reads an image whose byte order is the host's. */
	if (file.bytes < sizeof(Elf64_Ehdr) || memcmp(file.data, ELFMAG, SELFMAG) ||
	    file.data[EI_DATA] != ELFDATA2LSB)
		return refuse("it is no little-endian ELF file");
	elf = elf_memory((char *)file.data, file.bytes);
	if (!elf || elf_getshdrnum(elf, &sections) || !sections || sections > ELF_SECTIONS_MAX)
		err = refuse("its table of sections is cut short or damaged");
	for (size_t i = 0; i < count && !err; i++)
		err = find_section(elf, file, &wanted[i]);
	elf_end(elf);
	return err;
}

int gsp_image_parse(struct gsp_blob file, const char *family, struct gsp_image *image)
{
	struct gsp_blob version;
	char signature[32];
	const struct wanted_section wanted[] = {
		{ ".fwversion", &version, 1, 64, false },
		{ ".fwimage", &image->image, 1, GIB(1), false },
		{ signature, &image->signature, 1, GSP_SIGNATURE_BYTES_MAX, false },
	};
	int err;

	snprintf(signature, sizeof(signature), ".fwsignature_%s", family);
	err = find_sections(file, wanted, ARRAY_SIZE(wanted));
	if (err)
		return err;
	if (version.bytes != sizeof(GSP_RELEASE) ||
	    memcmp(version.data, GSP_RELEASE, version.bytes))
		return refuse("it is not release " GSP_RELEASE);
	return 0;
}

int gsp_fmc_parse(struct gsp_blob file, struct gsp_fmc *fmc)
{
	const struct wanted_section wanted[] = {
		{ "image", &fmc->image, 1, GSP_SMALL_IMAGE_BYTES_MAX, true },
		{ "hash", &fmc->hash, GSP_FMC_HASH_BYTES, GSP_FMC_HASH_BYTES, true },
		{ "signature", &fmc->signature, GSP_FMC_SIGNATURE_BYTES, GSP_FMC_SIGNATURE_BYTES,
		  true },
		{ "publickey", &fmc->public_key, GSP_FMC_PUBLIC_KEY_BYTES, GSP_FMC_PUBLIC_KEY_BYTES,
		  true },
	};

	return find_sections(file, wanted, ARRAY_SIZE(wanted));
}
