// SPDX-License-Identifier: MIT
/* Kernels: their templates and limits. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/util.h"
#include "nv/engine/engine.h"
#include "nv/formats/bank.h"

#define REGISTERS_MAX	  255
#define BARRIERS_MAX	  16
#define PRIVATE_BYTES_MAX (512 << 10)
#define CONSTANTS_BANK	  3

static int read_args(struct rig_kernel *kernel, const struct rig_cubin *cubin, uint32_t index,
		     const struct rig_cubin_kernel *facts)
{
	int err = kernel_reserve_args(kernel, facts->arg_count);

	kernel->arg_bytes = facts->arg_bytes;
	for (uint32_t i = 0; i < facts->arg_count && !err; i++) {
		struct rig_cubin_arg arg = { .size = sizeof(arg) };

		err = rig_cubin_get_arg(cubin, index, i, &arg);
		kernel->arg_offsets[i] = arg.offset;
		kernel->arg_sizes[i] = arg.bytes;
	}
	return err;
}

static int read_banks(const struct rig_cubin *cubin, uint32_t index, uint32_t mask,
		      uint64_t address, struct nv_qmd_kernel *described)
{
	if (mask >> NV_QMD_BANKS)
		return error_set(-ENOEXEC, "it uses constant bank %u; a launch has %d",
				 log2_floor(mask), NV_QMD_BANKS);
	for (uint32_t number = 0; number < NV_QMD_BANKS; number++) {
		struct rig_cubin_bank bank = { .size = sizeof(bank) };
		int err;

		if (!(mask >> number & 1))
			continue;
		err = rig_cubin_get_bank(cubin, index, number, &bank);
		if (err)
			return err;
		described->banks[number].address = address + bank.offset;
		described->banks[number].bytes = bank.bytes;
	}
	return 0;
}

static int check_facts(const struct nv_chip *chip, const struct rig_cubin_kernel *facts,
		       uint64_t bank_bytes)
{
	uint64_t most_shared = KIB(chip->shared_kib) - NV_RESERVED_SHARED_BYTES;

	if (facts->registers > REGISTERS_MAX || facts->barriers > BARRIERS_MAX)
		return error_set(-ENOEXEC,
				 "it has %u registers and %u barriers; the limits are %d and %d",
				 facts->registers, facts->barriers, REGISTERS_MAX, BARRIERS_MAX);
	if (facts->reserved_shared_bytes > facts->shared_bytes ||
	    facts->shared_bytes - facts->reserved_shared_bytes > most_shared)
		return error_set(-ENOEXEC,
				 "it has %u bytes of shared memory; the limit is %" PRIu64,
				 facts->shared_bytes, most_shared);
	if (facts->private_bytes > PRIVATE_BYTES_MAX)
		return error_set(-ENOEXEC, "it has %u bytes of local memory; the limit is %d",
				 facts->private_bytes, PRIVATE_BYTES_MAX);
	if (facts->arg_bytes && facts->arg_bank_offset < nv_bank_head_bytes(chip->bank))
		return error_set(
			-ENOEXEC,
			"its arguments start at %#x, which is within the driver's %#x bytes",
			facts->arg_bank_offset, nv_bank_head_bytes(chip->bank));
	if (bank_bytes > NV_BANK_BYTES_MAX)
		return error_set(-ENOEXEC, "its arguments end at %" PRIu64 "; the limit is %d",
				 bank_bytes, NV_BANK_BYTES_MAX);
	return 0;
}

static void describe(struct rig_kernel *kernel, const struct nv_kernel *loaded)
{
	const struct rig_cubin_kernel *facts = &loaded->facts;
	const uint32_t *required = facts->required_block;
	struct rig_kernel_info *info = &kernel->info;
	uint64_t threads = MIN(loaded->resident_warps * NV_WARP_THREADS, NV_MAX_BLOCK_THREADS);

	if (facts->max_threads)
		threads = MIN(threads, facts->max_threads);
	if (required[0])
		threads = MIN(threads, (uint64_t)required[0] * required[1] * required[2]);
	info->max_block_threads = threads;
	info->registers = facts->registers;
	info->private_bytes = facts->private_bytes;
	info->shared_bytes = loaded->static_shared_bytes;
	info->max_dynamic_shared_bytes =
		kernel->program->device->info.max_shared_bytes - loaded->static_shared_bytes;
}

static void write_templates(const struct nv_engine *engine, struct nv_kernel *loaded,
			    struct nv_qmd_kernel *described)
{
	const struct nv_facts *card = &engine->card->facts;
	const struct nv_bank_kernel bank = {
		.constants_address = described->banks[CONSTANTS_BANK].address,
		.sm_count = card->tpcs * card->sms_per_tpc,
	};

	described->code_bytes = loaded->facts.code_bytes;
	described->registers = loaded->facts.registers;
	described->barriers = loaded->facts.barriers;
	described->local_bytes = loaded->local_bytes;
	described->sm_version = card->sm_version;
	described->most_shared_kib = engine->chip->shared_kib;
	described->banks[0].bytes = loaded->bank_bytes;
	nv_qmd_write_kernel(engine->chip->qmd, described, loaded->qmd);
	nv_bank_write_kernel(engine->chip->bank, &bank, loaded->bank);
}

static uint32_t local_bytes_of(const struct rig_cubin_kernel *facts)
{
	uint32_t for_recursion = nv_local_bytes_for(0) - NV_LOCAL_SYSTEM_BYTES;
	bool recurses = facts->flags & RIG_CUBIN_KERNEL_UNBOUNDED_STACK;

	return nv_local_bytes_for(facts->private_bytes + (recurses ? for_recursion : 0));
}

int nv_kernel_load(struct rig_kernel *kernel, const struct rig_cubin *cubin, uint32_t index,
		   const uint8_t *image, uint64_t address)
{
	const struct nv_engine *engine = nv_engine_of(kernel->program->device);
	struct rig_cubin_kernel facts = { .size = sizeof(facts) };
	struct nv_qmd_kernel described = { 0 };
	struct nv_kernel *loaded;
	uint64_t bank_bytes;
	int err = rig_cubin_get_kernel(cubin, index, &facts);

	if (err)
		return err;
	kernel->info.name = facts.name;
	err = read_args(kernel, cubin, index, &facts) ?:
		      read_banks(cubin, index, facts.bank_mask, address, &described);
	bank_bytes = MAX(nv_bank_head_bytes(engine->chip->bank), described.banks[0].bytes);
	bank_bytes = MAX(bank_bytes, (uint64_t)facts.arg_bank_offset + facts.arg_bytes);
	if (!err)
		err = check_facts(engine->chip, &facts, bank_bytes);
	if (err)
		return error_prefix(err, "%s", facts.name);

	loaded = kernel->priv = calloc(1, sizeof(*loaded) + bank_bytes);
	if (!loaded)
		return error_no_memory();
	loaded->facts = facts;
	loaded->static_shared_bytes = facts.shared_bytes - facts.reserved_shared_bytes;
	loaded->resident_warps = nv_resident_warps(engine->chip, facts.registers);
	loaded->local_bytes = local_bytes_of(&facts);
	loaded->bank_bytes = bank_bytes;
	if (described.banks[0].bytes)
		memcpy(loaded->bank, image + (described.banks[0].address - address),
		       described.banks[0].bytes);
	described.code_address = address + facts.code_offset;
	write_templates(engine, loaded, &described);
	describe(kernel, loaded);
	return 0;
}

int nv_kernel_prepare(struct rig_kernel *kernel)
{
	const struct nv_kernel *loaded = kernel->priv;
	int err;

	if (loaded->facts.cluster[0] || (loaded->facts.flags & RIG_CUBIN_KERNEL_NEEDS_CLUSTER))
		return error_set(-EOPNOTSUPP, "%s runs in clusters of blocks; use the CUDA path",
				 kernel->info.name);
	err = nv_need_local_bytes(nv_engine_of(kernel->program->device), loaded->local_bytes);
	return err && err != -ENODEV ? error_prefix(err, "%s", kernel->info.name) : err;
}
