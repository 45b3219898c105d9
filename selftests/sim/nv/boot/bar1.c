// SPDX-License-Identifier: MIT
/*
 * BAR1 shows VRAM as it is until the GSP gives it page tables. Accesses to it are not trapped, so
 * it cannot follow them: in virtual mode it shows nothing.
 */
#include "boot.h"

#define BLOCK_VIRTUAL	   NV_BIT(31)
#define WIDE_BLOCK_VIRTUAL NV_BIT(9)
#define BIND_PENDING	   NV_BIT(0)

void nv_bar1_update(struct nv_gpu *gpu)
{
	const uint32_t virtual = gpu->fsp ? WIDE_BLOCK_VIRTUAL : BLOCK_VIRTUAL;

	sim_hide_vram(gpu->card, gpu->boot->vanished || (gpu->boot->bar1_block[0] & virtual));
}

void nv_bar1_bind(struct nv_gpu *gpu, uint64_t instance)
{
	uint32_t *block = gpu->boot->bar1_block;

	block[0] =
		gpu->fsp ? (uint32_t)instance | WIDE_BLOCK_VIRTUAL : instance >> 12 | BLOCK_VIRTUAL;
	block[1] = instance >> 32;
	nv_bar1_update(gpu);
}

static void write_block(const struct nv_access *access)
{
	struct nv_boot *boot = access->gpu->boot;

	boot->bar1_block[0] = access->value;
	boot->bar1_bind = NV_STARTED;
	nv_bar1_update(access->gpu);
}

static uint32_t read_status(const struct nv_access *access)
{
	return nv_is_busy(&access->gpu->boot->bar1_bind) ? BIND_PENDING : 0;
}

static uint32_t read_wide_block(const struct nv_access *access)
{
	return access->gpu->boot->bar1_block[0] | read_status(access);
}

static void write_absent_block(const struct nv_access *access)
{
	nv_shortcut(access->gpu, "write to NV_PBUS_BAR1_BLOCK, which this chip does not have");
}

/* pub:turing/tu102/dev_bus.h and dev_vm.h */
void nv_bar1_tu102(struct nv_gpu *gpu)
{
	struct nv_register block = { "NV_PBUS_BAR1_BLOCK",
				     0x1704,
				     .words = gpu->boot->bar1_block,
				     .write = write_block,
				     .drivers_own = true,
				     .writable = BLOCK_VIRTUAL | NV_MASK(29, 0) };

	nv_map_register(gpu, &block);
	block.name = "NV_VIRTUAL_FUNCTION_PRIV_BAR1_BLOCK";
	block.offset = 0xb80f40;
	nv_map_register(gpu, &block);
	nv_map(gpu, "NV_PBUS_BIND_STATUS", 0x1710, .read = read_status);
	nv_map(gpu, "NV_VIRTUAL_FUNCTION_PRIV_BIND_STATUS", 0xb80f50, .read = read_status);
	nv_bar1_update(gpu);
}

/* pub:hopper/gh100/dev_vm.h */
void nv_bar1_gh100(struct nv_gpu *gpu)
{
	nv_map(gpu, "NV_VIRTUAL_FUNCTION_PRIV_FUNC_BAR1_BLOCK_LOW_ADDR", 0xb80f60,
	       .read = read_wide_block, .write = write_block, .writable = NV_MASK(31, 9),
	       .drivers_own = true);
	nv_map(gpu, "NV_VIRTUAL_FUNCTION_PRIV_FUNC_BAR1_BLOCK_HIGH_ADDR", 0xb80f64,
	       .words = &gpu->boot->bar1_block[1], .writable = UINT32_MAX, .drivers_own = true);
	nv_map(gpu, "NV_PBUS_BAR1_BLOCK", 0x1704, .write = write_absent_block,
	       .writable = UINT32_MAX, .write_only = true);
	nv_bar1_update(gpu);
}
