// SPDX-License-Identifier: MIT
/* The kernel descriptor and the relocations are those of LLVM's AMDGPUUsage. */
#include <assert.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

#define ARENA_BYTES	    (64 << 20)
#define FILE_BYTES_MAX	    (4 << 20)
#define STACK_BYTES	    1024 /* for a lane, beyond what the descriptor asks */
#define SCRATCH_BYTES	    (1 << 20)
#define R_AMDGPU_RELATIVE64 13

struct descriptor {
	uint32_t lds_bytes, private_bytes, argument_bytes, reserved;
	int64_t entry;
	uint32_t reserved_too[5], rsrc3, rsrc1, rsrc2;
	uint16_t properties;
};

#define HAS_DISPATCH_POINTER (1 << 1)
#define HAS_QUEUE_POINTER    (1 << 2)
#define IS_WAVE32	     (1 << 10)

struct gcn_fault fault;
uint64_t now;

static _Alignas(GCN_PAGE) char arena[ARENA_BYTES];
static _Alignas(Elf64_Ehdr) char file[FILE_BYTES_MAX];
static const Elf64_Shdr *sections, *symbols;
static char *image, *scratch;
static enum gcn_isa loaded_isa;
static size_t used;

void *memory(size_t size)
{
	void *start = arena + used;

	used += (size + 255) / 256 * 256;
	assert(used <= ARENA_BYTES);
	return start;
}

static void relocate(const Elf64_Shdr *section)
{
	const Elf64_Rela *entries = (void *)(file + section->sh_offset);

	for (size_t i = 0; i < section->sh_size / sizeof(*entries); i++) {
		assert(ELF64_R_TYPE(entries[i].r_info) == R_AMDGPU_RELATIVE64);
		*(uint64_t *)(image + entries[i].r_offset) = AT(image) + entries[i].r_addend;
	}
}

void load(const char *name, const char *processor, enum gcn_isa isa)
{
	const Elf64_Ehdr *header = (void *)file;
	size_t size;
	char path[256];
	FILE *stream;

	snprintf(path, sizeof(path), "build/selftests/sim-gcn/%s-%s.hsaco", name, processor);
	stream = fopen(path, "r");
	assert(stream);
	size = fread(file, 1, sizeof(file), stream);
	fclose(stream);
	assert(size > sizeof(*header) && size < sizeof(file));

	loaded_isa = isa;
	image = memory(FILE_BYTES_MAX);
	scratch = memory(SCRATCH_BYTES);
	sections = (void *)(file + header->e_shoff);
	for (const Elf64_Shdr *at = sections; at < sections + header->e_shnum; at++) {
		if (at->sh_flags & SHF_ALLOC && at->sh_type != SHT_NOBITS)
			memcpy(image + at->sh_addr, file + at->sh_offset, at->sh_size);
		if (at->sh_type == SHT_DYNSYM)
			symbols = at;
	}
	for (const Elf64_Shdr *at = sections; at < sections + header->e_shnum; at++)
		if (at->sh_type == SHT_RELA)
			relocate(at);
}

static const struct descriptor *find_descriptor(const char *kernel)
{
	const Elf64_Sym *entries = (void *)(file + symbols->sh_offset);
	const char *names = file + sections[symbols->sh_link].sh_offset;
	char wanted[128];

	snprintf(wanted, sizeof(wanted), "%s.kd", kernel);
	for (size_t i = 0; i < symbols->sh_size / sizeof(*entries); i++)
		if (!strcmp(names + entries[i].st_name, wanted))
			return (void *)(image + entries[i].st_value);
	abort();
}

static bool access_arena(void *context, uint64_t address, void *data, size_t size,
			 enum gcn_access access)
{
	(void)context;
	assert(address % GCN_PAGE + size <= GCN_PAGE);
	if (address - AT(arena) >= used)
		return false;
	if (access == GCN_WRITE || access == GCN_COHERENT_WRITE)
		memcpy(arena + (address - AT(arena)), data, size);
	else
		memcpy(data, arena + (address - AT(arena)), size);
	return true;
}

static uint64_t read_now(void *context)
{
	(void)context;
	return now;
}

struct gcn_dispatch *prepare(const char *kernel, const void *arguments, size_t size)
{
	static struct gcn_dispatch dispatch;
	const struct descriptor *descriptor = find_descriptor(kernel);
	unsigned int granule = loaded_isa == GCN_GFX950 ? 1280 : 512;
	uint64_t block = AT(memcpy(memory(size + 256), arguments, size));
	unsigned int at = 2 * __builtin_popcount(descriptor->properties &
						 (HAS_DISPATCH_POINTER | HAS_QUEUE_POINTER));
	bool wave32 = descriptor->properties & IS_WAVE32;

	dispatch = (struct gcn_dispatch){
		.isa = loaded_isa,
		.entry = AT(descriptor) + descriptor->entry,
		.rsrc1 = descriptor->rsrc1,
		.rsrc2 = descriptor->rsrc2 | (descriptor->lds_bytes + granule - 1) / granule << 15,
		.rsrc3 = descriptor->rsrc3,
		.wave32 = wave32,
		.shared_base = 1ull << 48,
		.private_base = 2ull << 48,
		.scratch_wave_bytes =
			(descriptor->private_bytes + STACK_BYTES) * (wave32 ? 32 : 64),
		.host = { .access = access_arena, .clock = read_now },
	};
	memcpy(&dispatch.user_data[at], &block, sizeof(block));
	return &dispatch;
}

struct gcn_group *start(const struct gcn_dispatch *dispatch, struct gcn_place place)
{
	place.scratch = AT(scratch);
	return gcn_create(dispatch, &place);
}

enum gcn_result finish(struct gcn_group *group)
{
	enum gcn_result result = GCN_RUNNING;

	for (int turns = 0; turns < 100000 && result == GCN_RUNNING; turns++)
		result = gcn_run(group, 1000, &fault);
	gcn_destroy(group);
	if (result != GCN_DONE)
		printf("# at %#lx: %s\n", fault.pc - AT(image), fault.message);
	fflush(stdout);
	return result;
}

enum gcn_result run(const struct gcn_dispatch *dispatch, unsigned int groups, unsigned int threads)
{
	enum gcn_result result = GCN_DONE;

	for (unsigned int i = 0; i < groups && result == GCN_DONE; i++)
		result = finish(start(
			dispatch, (struct gcn_place){ .id = { i }, .threads = { threads, 1, 1 } }));
	return result;
}
