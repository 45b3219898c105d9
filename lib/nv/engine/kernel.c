// SPDX-License-Identifier: MIT
/* Kernels: their templates, limits, occupancy and launches. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "nv/engine/submit.h"
#include "nv/formats/bank.h"

#define REGISTERS_MAX	  255
#define BARRIERS_MAX	  16
#define PRIVATE_BYTES_MAX (512 << 10)
#define CONSTANTS_BANK	  3

/* A launch's space has its descriptor, then its commands, then bank 0. */
#define COMMANDS_OFFSET (NV_QMD_WORDS_MAX * sizeof(uint32_t))
#define BANK_OFFSET	512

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

static struct nv_block_needs needs_of(const struct nv_kernel *loaded, uint32_t threads,
				      uint32_t dynamic_shared_bytes)
{
	return (struct nv_block_needs){
		.threads = threads,
		.resident_warps = loaded->resident_warps,
		.shared_bytes =
			nv_block_shared_bytes(loaded->static_shared_bytes + dynamic_shared_bytes),
		.barriers = loaded->facts.barriers,
	};
}

int nv_occupancy(struct rig_kernel *kernel, uint32_t block_threads, uint32_t shared_bytes,
		 uint32_t *blocks)
{
	struct nv_block_needs needs = needs_of(kernel->priv, block_threads, shared_bytes);

	*blocks = nv_resident_blocks(nv_engine_of(kernel->program->device)->chip, &needs);
	return 0;
}

static int check_block_shape(const struct nv_kernel *loaded, const uint32_t block[3])
{
	const uint32_t *required = loaded->facts.required_block;

	if (!required[0] || !memcmp(required, block, sizeof(loaded->facts.required_block)))
		return 0;
	return error_set(-EINVAL, "a block of %s must be %u,%u,%u, not %u,%u,%u",
			 loaded->facts.name, required[0], required[1], required[2], block[0],
			 block[1], block[2]);
}

static void write_bank(struct nv_queue *queue, const struct rig_kernel *kernel,
		       const struct rig_launch *launch, uint8_t *bank)
{
	const struct nv_kernel *loaded = kernel->priv;
	const struct nv_bank_launch values = {
		.grid = launch->grid,
		.block = launch->block,
		.address = nv_address_of(queue, bank),
		/* Queues have different addresses, so no two launches of a device share this. */
		.id = queue->address << 20 | ++queue->launches,
		.arg_offset = loaded->facts.arg_bank_offset,
		.static_shared_bytes = loaded->static_shared_bytes,
		.dynamic_shared_bytes = launch->shared_bytes,
	};

	memcpy(bank, loaded->bank, loaded->bank_bytes);
	nv_bank_write_launch(queue->engine->chip->bank, &values, bank);
	kernel_pack_args(kernel, launch->args, bank + values.arg_offset);
}

static void write_descriptor(const struct nv_queue *queue, const struct nv_kernel *loaded,
			     const struct rig_launch *launch, uint32_t *qmd)
{
	const struct nv_chip *chip = queue->engine->chip;
	const uint32_t *block = launch->block;
	const struct nv_block_needs needs =
		needs_of(loaded, block[0] * block[1] * block[2], launch->shared_bytes);
	const struct nv_qmd_launch values = {
		.grid = launch->grid,
		.block = block,
		.shared_bytes = needs.shared_bytes,
		.least_shared_kib = nv_shared_step_kib(chip, needs.shared_bytes),
		.best_shared_kib = nv_shared_step_kib(chip, nv_resident_blocks(chip, &needs) *
								    needs.shared_bytes),
		.bank_address = nv_address_of(queue, qmd) + BANK_OFFSET,
		.release_address = NV_QUEUE_ADDRESS(queue, sequence),
		.release_value = queue->sequence + 1,
	};
	uint32_t disabled[NV_QMD_MASK_WORDS];

	memcpy(qmd, loaded->qmd, sizeof(loaded->qmd));
	nv_qmd_write_launch(chip->qmd, &values, qmd);
	if (nv_mask_disabled(queue->engine, &launch->units, disabled))
		nv_qmd_write_mask(chip->qmd, disabled, qmd);
	else if (queue->has_mask && !launch->units.words)
		nv_qmd_write_mask(chip->qmd, queue->disabled_tpcs, qmd);
}

static uint32_t *write_commands(struct nv_queue *queue, uint64_t qmd_address, uint32_t *at)
{
	uint64_t epoch = atomic_load_explicit(&queue->engine->code_epoch, memory_order_relaxed);
	uint32_t caches = NV_CACHE_GLOBAL_DATA | NV_CACHE_CONSTANT;

	at = nv_begin(queue, at);
	if (queue->has_wrapped) {
		queue->has_wrapped = false;
		at = nv_encode_forget_launches(at);
	}
	if (queue->code_epoch != epoch) {
		queue->code_epoch = epoch;
		caches |= NV_CACHE_INSTRUCTION;
	}
	return nv_encode_launch(at, qmd_address, caches);
}

int nv_launch(struct rig_queue *user, struct rig_kernel *kernel, const struct rig_launch *launch)
{
	const struct nv_kernel *loaded = kernel->priv;
	struct nv_queue *queue = user->priv;
	uint32_t *commands;
	void *space;
	int err = check_block_shape(loaded, launch->block) ?:
			  nv_reserve(queue, BANK_OFFSET + loaded->bank_bytes, &space);

	if (err)
		return err;
	commands = (uint32_t *)((uint8_t *)space + COMMANDS_OFFSET);
	write_descriptor(queue, loaded, launch, space);
	write_bank(queue, kernel, launch, (uint8_t *)space + BANK_OFFSET);
	nv_submit(queue, NV_LANE_COMPUTE, commands,
		  write_commands(queue, nv_address_of(queue, space), commands));
	return 0;
}
