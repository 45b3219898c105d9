// SPDX-License-Identifier: MIT
/*
 * Tells cubins, fatbins and PTX apart, and picks from a fatbin. The layouts are fatbinary's output.
 */
#include <lz4.h>
#include <zstd.h>

#include "cuda/module.h"

#define FATBIN_MAGIC  0xba55ed50
#define WRAPPER_MAGIC 0x466243b1
#define ENTRY_LZ4     0x2000
#define ENTRY_ZSTD    0x8000
/* Code for one chip alone, such as sm_90a. */
#define ENTRY_ONE_CHIP 0x100000

/* LLVM's ELFOSABI_CUDA, and its EF_CUDA_TEXMODE_UNIFIED with EF_CUDA_64BIT_ADDRESS. */
#define ABI_7_OS    51
#define ABI_7_FLAGS 0x500

enum entry_kind {
	ENTRY_PTX = 1,
	ENTRY_CUBIN
};

struct fatbin_header {
	uint32_t magic;
	uint16_t version, header_size;
	uint64_t size;
};

struct entry {
	uint16_t kind, version;
	uint32_t header_size;
	uint64_t size;
	uint32_t compressed_size, options;
	uint16_t minor, major;
	uint32_t sm, name_offset, name_size;
	uint64_t flags, reserved, expanded_size;
};

unsigned int cubin_target(const Elf64_Ehdr *header)
{
	return header->e_flags >> (header->e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff;
}

static bool knows_abi_8(unsigned int sm)
{
	return settings()->version >= (sm < 100 ? 13000 : 12080);
}

void backdate_cubin(struct blob *cubin, unsigned int sm)
{
	Elf64_Ehdr *header = (Elf64_Ehdr *)cubin->data;

	if (knows_abi_8(sm) || cubin->size < sizeof(*header))
		return;
	header->e_ident[EI_OSABI] = ABI_7_OS;
	header->e_ident[EI_ABIVERSION] = 7;
	header->e_flags = sm << 16 | ABI_7_FLAGS | sm;
}

static bool cubin_runs_on(unsigned int target, unsigned int sm)
{
	return target / 10 == sm / 10 && target <= sm;
}

/* The header tables come last, which is how the driver knows where a cubin ends. */
static CUresult take_cubin(unsigned int sm, const uint8_t *image, size_t size, struct blob *cubin)
{
	Elf64_Ehdr header;
	uint64_t end;

	if (size < sizeof(header))
		return CUDA_ERROR_INVALID_IMAGE;
	memcpy(&header, image, sizeof(header));
	end = MAX(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
		  header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
	if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_CUDA ||
	    header.e_type != ET_EXEC || end > MIN(size, MAX_IMAGE_BYTES))
		return CUDA_ERROR_INVALID_IMAGE;
	if (!cubin_runs_on(cubin_target(&header), sm))
		return CUDA_ERROR_NO_BINARY_FOR_GPU;
	if (header.e_ident[EI_ABIVERSION] >= 8 && !knows_abi_8(sm))
		return CUDA_ERROR_INVALID_IMAGE;
	*cubin = (struct blob){ duplicate(image, end), end };
	return CUDA_SUCCESS;
}

/* Zero if it will not do. Any cubin beats any PTX, and then the newer wins. */
static unsigned int merit(const struct entry *entry, unsigned int sm)
{
	const char *forced = getenv("CUDA_FORCE_PTX_JIT");

	if (entry->flags & ENTRY_ONE_CHIP && entry->sm != sm)
		return 0;
	if (entry->kind == ENTRY_CUBIN && cubin_runs_on(entry->sm, sm))
		return forced && !strcmp(forced, "1") ? 0 : 1000 + entry->sm;
	return entry->kind == ENTRY_PTX && entry->sm <= sm ? entry->sm : 0;
}

/* Sets @out even if it fails. */
static bool expand(const struct entry *entry, const uint8_t *payload, struct blob *out)
{
	size_t size = entry->expanded_size;

	*out = (struct blob){ 0 };
	if (!(entry->flags & (ENTRY_LZ4 | ENTRY_ZSTD))) {
		*out = (struct blob){ duplicate(payload, entry->size), entry->size };
		return true;
	}
	if (size > MAX_IMAGE_BYTES || entry->compressed_size > entry->size)
		return false;
	*out = (struct blob){ allocate(size + 1), size };
	if (entry->flags & ENTRY_LZ4)
		return LZ4_decompress_safe((const char *)payload, (char *)out->data,
					   entry->compressed_size, size) == (int)size;
	/* Drivers learned this one in CUDA 12.4. */
	return settings()->version >= 12040 &&
	       ZSTD_decompress(out->data, size, payload, entry->compressed_size) == size;
}

static CUresult take_entry(struct jit *jit, const struct entry *entry, const uint8_t *payload,
			   struct blob *cubin)
{
	struct blob content;
	CUresult result;

	if (!expand(entry, payload, &content))
		result = CUDA_ERROR_INVALID_IMAGE;
	else if (entry->kind == ENTRY_CUBIN)
		result = take_cubin(jit->sm, content.data, content.size, cubin);
	else
		result = compile_ptx(jit, (char *)content.data, content.size, cubin);
	free(content.data);
	return result;
}

static CUresult take_from_fatbin(struct jit *jit, const uint8_t *image, size_t size,
				 struct blob *cubin)
{
	struct entry entry, best = { 0 };
	const uint8_t *payload = NULL;
	struct fatbin_header header;

	if (size < sizeof(header))
		return CUDA_ERROR_INVALID_IMAGE;
	memcpy(&header, image, sizeof(header));
	if (header.version != 1 || header.size > MAX_IMAGE_BYTES ||
	    header.header_size + header.size > size)
		return CUDA_ERROR_INVALID_IMAGE;
	size = header.header_size + header.size;
	for (size_t at = header.header_size; at < size; at += entry.header_size + entry.size) {
		if (size - at < sizeof(entry))
			return CUDA_ERROR_INVALID_IMAGE;
		memcpy(&entry, image + at, sizeof(entry));
		if (entry.header_size < sizeof(entry) || entry.size > size ||
		    entry.header_size + entry.size > size - at)
			return CUDA_ERROR_INVALID_IMAGE;
		if (merit(&entry, jit->sm) > merit(&best, jit->sm)) {
			best = entry;
			payload = image + at + entry.header_size;
		}
	}
	return payload ? take_entry(jit, &best, payload, cubin) : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

/* Reads no further than a difference, so short text is safe. */
static bool starts_with(const uint8_t *image, size_t size, uint32_t magic)
{
	return size >= sizeof(magic) &&
	       !strncmp((const char *)image, (char *)&magic, sizeof(magic));
}

CUresult choose_cubin(struct jit *jit, const void *image, size_t size, struct blob *cubin)
{
	if (size == SIZE_MAX && starts_with(image, size, WRAPPER_MAGIC))
		image = as_pointer(little_endian((const uint8_t *)image + 8, 8));
	if (starts_with(image, size, FATBIN_MAGIC))
		return take_from_fatbin(jit, image, size, cubin);
	if (starts_with(image, size, little_endian((const uint8_t *)ELFMAG, SELFMAG)))
		return take_cubin(jit->sm, image, size, cubin);
	size = strnlen(image, MIN(size, MAX_IMAGE_BYTES));
	if (!memmem(image, size, ".version", strlen(".version")))
		return CUDA_ERROR_INVALID_IMAGE;
	return compile_ptx(jit, image, size, cubin);
}
