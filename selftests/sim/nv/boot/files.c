// SPDX-License-Identifier: MIT
/*
 * The firmware that the card expects, read at its first boot. The containers are those of
 * nouveau's include/nvfw/{fw,hs}.h, and rm:gsp/kernel_gsp_booter.c says what their fields mean.
 */
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "boot.h"

#define RELEASE	  "570.144"
#define BIN_MAGIC 0x10de
#define BOOTER_ID 3

struct bin_header {
	uint32_t magic, version, size, header, data, data_size;
};

struct secure_header {
	uint32_t signatures, signatures_size, patch_at, patch_from, meta, meta_size, count, load;
};

struct load_header {
	uint32_t os_code, os_code_size, data, data_size, apps, code, code_size;
};

struct patch_meta {
	uint32_t fuse_version, engine_mask, id;
};

/* The start of RM_RISCV_UCODE_DESC, in rmRiscvUcode.h */
struct riscv_header {
	uint32_t unused[8], manifest, manifest_size, data, data_size, code;
};

/* The other ids have the other version, so that reading the wrong fuse shows. */
unsigned int nv_sec2_version(const struct nv_bench *bench, unsigned int id)
{
	return id == BOOTER_ID ? bench->fuse_version : !bench->fuse_version;
}

static bool slice(struct nv_blob whole, size_t offset, size_t size, struct nv_blob *part)
{
	if (offset > whole.size || size > whole.size - offset)
		return false;
	*part = (struct nv_blob){ whole.data + offset, size };
	return true;
}

static bool take(struct nv_blob whole, size_t offset, void *out, size_t size)
{
	struct nv_blob part;

	if (!slice(whole, offset, size, &part))
		return false;
	memcpy(out, part.data, size);
	return true;
}

static bool section(struct nv_blob file, const char *name, struct nv_blob *part)
{
	Elf *elf = elf_memory((char *)file.data, file.size);
	bool found = false;
	size_t names;

	if (elf && !elf_getshdrstrndx(elf, &names)) {
		for (Elf_Scn *each = NULL; !found && (each = elf_nextscn(elf, each));) {
			GElf_Shdr header;
			const char *its = gelf_getshdr(each, &header) ?
						  elf_strptr(elf, names, header.sh_name) :
						  NULL;

			found = its && !strcmp(its, name) &&
				slice(file, header.sh_offset, header.sh_size, part);
		}
	}
	elf_end(elf);
	return found;
}

static bool open_bin(struct nv_blob file, void *header, size_t size, struct nv_blob *payload)
{
	struct bin_header bin;

	return take(file, 0, &bin, sizeof(bin)) && bin.magic == BIN_MAGIC &&
	       take(file, bin.header, header, size) &&
	       slice(file, bin.data, bin.data_size, payload);
}

struct file {
	const char *name;
	bool (*parse)(struct nv_gpu *gpu, const struct file *kind, struct nv_blob file);
	nv_program *program;
	bool optional;
};

static bool parse_gsp(struct nv_gpu *gpu, const struct file *kind, struct nv_blob file)
{
	struct nv_firmware *firmware = &gpu->bench->firmware;

	(void)kind;
	return section(file, ".fwimage", &firmware->image) &&
	       section(file, nv_has(gpu, bootable)->signature, &firmware->signature);
}

static bool parse_fmc(struct nv_gpu *gpu, const struct file *kind, struct nv_blob file)
{
	struct nv_firmware *firmware = &gpu->bench->firmware;

	(void)kind;
	return section(file, "image", &firmware->fmc) &&
	       section(file, "hash", &firmware->fmc_hash) &&
	       section(file, "signature", &firmware->fmc_signature) &&
	       section(file, "publickey", &firmware->fmc_key);
}

static bool parse_bootloader(struct nv_gpu *gpu, const struct file *kind, struct nv_blob file)
{
	struct nv_firmware *firmware = &gpu->bench->firmware;
	struct riscv_header header;

	(void)kind;
	if (!open_bin(file, &header, sizeof(header), &firmware->bootloader))
		return false;
	firmware->code_offset = header.code;
	firmware->data_offset = header.data;
	firmware->manifest_offset = header.manifest;
	return true;
}

/* The newest signature comes first. */
static bool parse_ucode(struct nv_gpu *gpu, const struct file *kind, struct nv_blob file)
{
	struct nv_firmware *firmware = &gpu->bench->firmware;
	struct nv_ucode ucode = { kind->name, kind->program, .newest = 0 };
	struct nv_blob image, signatures;
	struct secure_header header;
	struct load_header load;
	struct patch_meta meta;
	uint32_t count, patch_at;

	if (!open_bin(file, &header, sizeof(header), &image) ||
	    !take(file, header.load, &load, sizeof(load)) ||
	    !take(file, header.meta, &meta, sizeof(meta)) ||
	    !take(file, header.count, &count, sizeof(count)) ||
	    !take(file, header.patch_at, &patch_at, sizeof(patch_at)) ||
	    !slice(file, header.signatures, (size_t)count * NV_SIGNATURE_SIZE, &signatures) ||
	    !slice(image, load.code, load.code_size, &ucode.code) ||
	    !slice(image, load.data, load.data_size, &ucode.data) || !count ||
	    load.data_size > NV_FALCON_MEMORY || load.data_size < NV_SIGNATURE_SIZE ||
	    patch_at - load.data > load.data_size - NV_SIGNATURE_SIZE)
		return false;
	ucode.entry = load.code;
	ucode.engine_mask = meta.engine_mask;
	ucode.id = meta.id;
	ucode.signature_at = patch_at - load.data;
	ucode.signatures = signatures.data;
	ucode.signature_count = count;
	ucode.wanted = count > 1 ? count - 1 - nv_sec2_version(gpu->bench, meta.id) : 0;
	firmware->sec2[firmware->sec2_count++] = ucode;
	return true;
}

static const struct file with_booter[] = {
	{ "gsp", .parse = parse_gsp },
	{ "bootloader", .parse = parse_bootloader },
	{ "booter_load", parse_ucode, .program = nv_booter_load },
	{ "booter_unload", parse_ucode, .program = nv_booter_unload },
	{ "scrubber", parse_ucode, nv_scrubber, .optional = true },
	{},
};

static const struct file with_fsp[] = {
	{ "gsp", .parse = parse_gsp },
	{ "bootloader", .parse = parse_bootloader },
	{ "fmc", .parse = parse_fmc },
	{},
};

static bool map_file(const char *path, struct nv_blob *file)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	void *data = MAP_FAILED;
	struct stat status;

	if (fd < 0)
		return false;
	if (!fstat(fd, &status))
		data = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	close(fd);
	if (data == MAP_FAILED)
		return false;
	*file = (struct nv_blob){ data, status.st_size };
	return true;
}

static bool load(struct nv_gpu *gpu, const struct file *kind)
{
	struct nv_firmware *firmware = &gpu->bench->firmware;
	struct nv_blob *file = &firmware->files[firmware->file_count];
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/nvidia/%s/gsp/%s-" RELEASE ".bin",
		 gpu->bench->firmware_folder, nv_has(gpu, bootable)->folder, kind->name);
	if (!map_file(path, file))
		return kind->optional || nv_refuse(gpu, "the model cannot read %s", path);
	firmware->file_count++;
	return kind->parse(gpu, kind, *file) || nv_refuse(gpu, "the model cannot parse %s", path);
}

const struct nv_firmware *nv_firmware(struct nv_gpu *gpu)
{
	struct nv_firmware *firmware = &gpu->bench->firmware;

	if (firmware->loaded)
		return firmware;
	elf_version(EV_CURRENT);
	for (const struct file *kind = gpu->fsp ? with_fsp : with_booter; kind->name; kind++) {
		if (!load(gpu, kind)) {
			nv_firmware_close(firmware);
			return NULL;
		}
	}
	firmware->loaded = true;
	return firmware;
}

void nv_firmware_close(struct nv_firmware *firmware)
{
	for (unsigned int i = 0; i < firmware->file_count; i++)
		munmap((void *)firmware->files[i].data, firmware->files[i].size);
	*firmware = (struct nv_firmware){ 0 };
}
