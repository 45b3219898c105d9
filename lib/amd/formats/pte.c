// SPDX-License-Identifier: MIT
/* Bits are from amdgpu_vm.h, and their use from get_vm_pde() and get_vm_pte() of gmc_v*.c. */
#include "amd/formats/pte.h"
#include "core/util.h"

#define FLAG(bit) (UINT64_C(1) << (bit))

#define SYSTEM		    FLAG(1)
#define SNOOPED		    FLAG(2)
#define EXECUTABLE	    FLAG(4)
#define READABLE	    FLAG(5)
#define WRITEABLE	    FLAG(6)
#define FRAGMENT_SHIFT	    7
#define PDE_IS_PTE	    FLAG(54)
#define TRANSLATE_FURTHER   FLAG(56)
#define BLOCK_FRAGMENT(log) ((uint64_t)(log) << 59)
#define IS_PTE_GFX12	    FLAG(63)

#define MTYPE_RW UINT64_C(1)
#define MTYPE_UC UINT64_C(3)

#define FRAGMENT_MAX 30

/* To the hardware, PDB0 is the last level, of 2 MiB pages, and an entry may ask for one more. */
const struct pte_format pte_gfx9 = {
	.table = { [PTE_PDB0] = TRANSLATE_FURTHER, [PTE_PDB1] = BLOCK_FRAGMENT(9) },
	.vram = SNOOPED | MTYPE_RW << 57,
	.system = SYSTEM | SNOOPED | MTYPE_UC << 57,
	.depth = 2,
	.block_size = 9,
};

const struct pte_format pte_gfx11 = {
	.page = { [PTE_PDB0] = PDE_IS_PTE },
	.system = SYSTEM | SNOOPED | MTYPE_UC << 48,
	.depth = 3,
};

const struct pte_format pte_gfx12 = {
	.page = { IS_PTE_GFX12, IS_PTE_GFX12 },
	.system = SYSTEM | SNOOPED | MTYPE_UC << 54,
	.depth = 3,
};

unsigned int pte_fragment(uint64_t offset, uint64_t physical, uint64_t bytes)
{
	unsigned int alignment = __builtin_ctzll(offset | physical | FLAG(FRAGMENT_MAX));

	return MIN(alignment, log2_floor(bytes));
}

uint64_t pte_encode_table(const struct pte_format *format, enum pte_level level, uint64_t physical)
{
	return physical | PTE_VALID | format->table[level];
}

uint64_t pte_encode_page(const struct pte_format *format, enum pte_level level, uint64_t physical,
			 bool is_system, unsigned int fragment)
{
	return physical | PTE_VALID | READABLE | WRITEABLE | EXECUTABLE | format->page[level] |
	       (uint64_t)(fragment - PTE_PAGE_SHIFT) << FRAGMENT_SHIFT |
	       (is_system ? format->system : format->vram);
}
