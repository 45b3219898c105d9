// SPDX-License-Identifier: MIT
#include "sim-kfd/work.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IMAGE_BYTES (16 * PAGE)

static char object[IMAGE_BYTES] __attribute__((aligned(8)));
#define HEADER	 ((Elf64_Ehdr *)object)
#define SECTIONS ((Elf64_Shdr *)(object + HEADER->e_shoff))

static void load(struct work *work)
{
	FILE *file = fopen(work->gpu.node == 1 ? "build/selftests/sim-kfd/gfx1100.hsaco" :
						 "build/selftests/sim-kfd/gfx942.hsaco",
			   "rb");

	if (!file || !fread(object, 1, sizeof(object), file))
		abort();
	fclose(file);
	for (const Elf64_Shdr *section = SECTIONS; section < SECTIONS + HEADER->e_shnum; section++)
		if (section->sh_type == SHT_PROGBITS && section->sh_addr)
			memcpy((char *)work->image + section->sh_addr, object + section->sh_offset,
			       section->sh_size);
}

struct descriptor *work_kernel(const struct work *work, const char *name)
{
	const Elf64_Shdr *table = SECTIONS;
	const Elf64_Sym *symbol;
	char wanted[64];

	snprintf(wanted, sizeof(wanted), "%s.kd", name);
	while (table->sh_type != SHT_DYNSYM)
		table++;
	for (symbol = (Elf64_Sym *)(object + table->sh_offset);
	     strcmp(object + SECTIONS[table->sh_link].sh_offset + symbol->st_name, wanted);)
		symbol++;
	return (struct descriptor *)((char *)work->image + symbol->st_value);
}

void work_start(struct work *work, unsigned int node)
{
	const struct gpu *gpu = &work->gpu;

	*work = (struct work){ .gpu = open_gpu(node) };
	work->compute = create_queue(gpu, node == 1 ? KFD_IOC_QUEUE_TYPE_COMPUTE :
						      KFD_IOC_QUEUE_TYPE_COMPUTE_AQL);
	work->copy = create_queue(gpu, KFD_IOC_QUEUE_TYPE_SDMA);
	work->image = allocate(gpu, IMAGE_BYTES, HOST).words;
	work->signal = allocate(gpu, PAGE, HOST).words;
	work->arguments = (uint32_t **)allocate(gpu, PAGE, HOST).words;
	work->hdp_flush = allocate(gpu, PAGE, FLAG(MMIO_REMAP) | WRITABLE).words;
	work->arguments[0] = work->from = allocate(gpu, PAGE, VRAM).words;
	work->arguments[1] = work->to = allocate(gpu, PAGE, VRAM).words;
	for (size_t i = 0; i < PAGE / 4; i++) {
		work->from[i] = 10;
		work->to[i] = 0;
	}
	load(work);
	*work->hdp_flush = 1;
}

void put_dispatch(struct work *work, const struct descriptor *kernel, uint32_t groups,
		  uint32_t rsrc1)
{
	uintptr_t code = ((uintptr_t)kernel + kernel->entry) >> 8;
	uint32_t user_registers = kernel->rsrc2 >> 1 & 31;

	PUT(&work->compute, SET(0x2e0c, BOTH(code)),
	    SET(0x2e12, kernel->rsrc1 | rsrc1, kernel->rsrc2), SET(0x2e07, 32, 1, 1));
	/* Each pair of them points to the arguments, so that the right one does. */
	for (uint32_t i = 0; i + 1 < user_registers; i += 2)
		PUT(&work->compute, SET(0x2e40 + i, BOTH(work->arguments)));
	PUT(&work->compute, PACKET(0x15, groups, 1, 1, 0x8005));
}

bool work_finish(struct work *work, uint32_t bits)
{
	work->serial++;
	PUT(&work->compute, RELEASE(bits, DATA_32, work->signal, work->serial));
	submit(&work->compute);
	return await_word(work->signal, work->serial);
}
