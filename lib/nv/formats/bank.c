// SPDX-License-Identifier: MIT
/*
 * NVIDIA does not document this. Each offset is where the code that nvcc 13 emits reads the PTX
 * register or address named beside it, but for the shared window from sm_90 on, which that code
 * no longer reads and tinygrad still writes. What is not written stays 0: %envreg0 to %envreg31,
 * %current_graph_exec, %is_explicit_cluster and the default descriptor of global memory.
 */
#include <stdbool.h>
#include <string.h>

#include "core/bytes.h"
#include "core/util.h"
#include "nv/formats/bank.h"
#include "nv/formats/chip.h"

#define FLOAT_ONE 0x3f800000
/* Within the system's shared memory. Cooperative groups keep 288 bytes there. */
#define SCRATCH_OFFSET 0x200

struct nv_bank_format {
	uint16_t head_bytes;
	uint16_t block, grid;		      /* %ntid, %nctaid */
	uint16_t shared_window, local_window; /* cvta.shared, cvta.local */
	uint16_t stack_top;
	uint16_t dynamic_shared; /* %dynamic_smem_size */
	uint16_t id;		 /* %gridid */
	uint16_t self;		 /* cvta.param */
	uint16_t constants;	 /* cvta.const */
	uint16_t sm_count;	 /* %nsmid */
	uint16_t reserved_bytes; /* %total_smem_size is the hardware's figure less this */
	uint16_t reserved_end;	 /* %reserved_smem_offset_end */
	uint16_t scratch;	 /* %reserved_smem_offset_1 */

	/*
	 * With clusters, the system's shared memory comes first and not last, and @self is the
	 * address of the arguments. A block that is launched alone is a cluster of one.
	 */
	bool has_clusters;
	uint16_t cluster_shape, cluster_inverse; /* %cluster_nctaid, and 1 over it as floats */
	uint16_t cluster_count, cluster_blocks;	 /* %nclusterid, %cluster_nctarank */
	uint16_t all_shared;			 /* %aggr_smem_size */

	/*
	 * A part that is there twice, @twin_bytes apart, for the two sizes that a cluster may get.
	 */
	uint16_t twin, twin_bytes;
};

const struct nv_bank_format nv_bank_ampere = {
	.head_bytes = 0x160,
	.block = 0x0,
	.grid = 0xc,
	.shared_window = 0x18,
	.local_window = 0x20,
	.stack_top = 0x28,
	.dynamic_shared = 0x2c,
	.id = 0x30,
	.self = 0x40,
	.constants = 0x50,
	.sm_count = 0x10c,
	.reserved_bytes = 0x114,
	.reserved_end = 0x120,
	.scratch = 0x124,
};

const struct nv_bank_format nv_bank_hopper = {
	.head_bytes = 0x210,
	.block = 0x0,
	.grid = 0xc,
	.shared_window = 0x18,
	.local_window = 0x20,
	.stack_top = 0x28,
	.dynamic_shared = 0x2c,
	.id = 0x30,
	.self = 0x198,
	.constants = 0xd0,
	.sm_count = 0x10c,
	.reserved_bytes = 0x114,
	.reserved_end = 0x68,
	.scratch = 0x6c,
	.has_clusters = true,
	.cluster_shape = 0x144,
	.cluster_inverse = 0x150,
	.cluster_count = 0x15c,
	.cluster_blocks = 0x188,
	.all_shared = 0x13c,
};

const struct nv_bank_format nv_bank_blackwell = {
	.head_bytes = 0x380,
	.block = 0x360,
	.grid = 0x370,
	.shared_window = 0x2f0,
	.local_window = 0x2f8,
	.stack_top = 0x37c,
	.dynamic_shared = 0x2ac,
	.id = 0x140,
	.self = 0x348,
	.constants = 0x120,
	.sm_count = 0x2d0,
	.reserved_bytes = 0x16c,
	.reserved_end = 0x278,
	.scratch = 0x27c,
	.has_clusters = true,
	.cluster_shape = 0x2a0,
	.cluster_inverse = 0x2b0,
	.cluster_count = 0x2c0,
	.cluster_blocks = 0x2cc,
	.all_shared = 0x2bc,
	.twin = 0x230,
	.twin_bytes = 0xa0,
};

uint32_t nv_bank_head_bytes(const struct nv_bank_format *format)
{
	return format->head_bytes;
}

static inline void store_axes(uint8_t *to, const uint32_t values[3])
{
#pragma GCC unroll 3
	for (size_t axis = 0; axis < 3; axis++)
		store_le32(to + axis * sizeof(uint32_t), values[axis]);
}

void nv_bank_write_kernel(const struct nv_bank_format *format, const struct nv_bank_kernel *kernel,
			  uint8_t *bank)
{
	store_le64(bank + format->shared_window, NV_SHARED_WINDOW);
	store_le64(bank + format->local_window, NV_LOCAL_WINDOW);
	store_le32(bank + format->stack_top, NV_LOCAL_END - NV_LOCAL_SYSTEM_BYTES);
	store_le64(bank + format->constants, kernel->constants_address);
	store_le32(bank + format->sm_count, kernel->sm_count);
	store_le32(bank + format->reserved_bytes, NV_RESERVED_SHARED_BYTES);
	if (!format->has_clusters)
		return;
	store_axes(bank + format->cluster_shape, (const uint32_t[]){ 1, 1, 1 });
	store_axes(bank + format->cluster_inverse,
		   (const uint32_t[]){ FLOAT_ONE, FLOAT_ONE, FLOAT_ONE });
	store_le32(bank + format->cluster_blocks, 1);
}

static ALWAYS_INLINE void write_launch(const struct nv_bank_format *format,
				       const struct nv_bank_launch *launch, uint8_t *bank)
{
	uint32_t own_shared = launch->static_shared_bytes + launch->dynamic_shared_bytes;
	uint32_t reserved_start = 0;

	store_axes(bank + format->block, launch->block);
	store_axes(bank + format->grid, launch->grid);
	store_le32(bank + format->dynamic_shared, launch->dynamic_shared_bytes);
	store_le64(bank + format->id, launch->id);
	if (format->has_clusters) {
		store_le64(bank + format->self, launch->address + launch->arg_offset);
		store_axes(bank + format->cluster_count, launch->grid);
		store_le32(bank + format->all_shared, own_shared + NV_RESERVED_SHARED_BYTES);
	} else {
		store_le64(bank + format->self, launch->address);
		reserved_start = nv_block_shared_bytes(own_shared) - NV_RESERVED_SHARED_BYTES;
	}
	store_le32(bank + format->reserved_end, reserved_start + NV_RESERVED_SHARED_BYTES);
	store_le32(bank + format->scratch, reserved_start + SCRATCH_OFFSET);
	if (format->twin)
		memcpy(bank + format->twin - format->twin_bytes, bank + format->twin,
		       format->twin_bytes);
}

/* Each format gets code of its own, in which the offsets are constants. */
void nv_bank_write_launch(const struct nv_bank_format *format, const struct nv_bank_launch *launch,
			  uint8_t *bank)
{
	if (format == &nv_bank_ampere)
		write_launch(&nv_bank_ampere, launch, bank);
	else if (format == &nv_bank_hopper)
		write_launch(&nv_bank_hopper, launch, bank);
	else if (format == &nv_bank_blackwell)
		write_launch(&nv_bank_blackwell, launch, bank);
	else
		write_launch(format, launch, bank);
}
