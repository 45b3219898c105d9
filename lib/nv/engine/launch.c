// SPDX-License-Identifier: MIT
/* Launches, and how many of their blocks fit on an SM. */
#include <string.h>

#include "core/args.h"
#include "nv/engine/submit.h"
#include "nv/formats/bank.h"

/* The space that a launch usually takes at least. A constant's prefetches need no loop. */
#define USUAL_BYTES 1024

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

ALWAYS_INLINE int nv_check_block_shape(const struct rig_kernel *kernel, const uint32_t block[3])
{
	const struct nv_kernel *loaded = kernel->priv;
	const uint32_t *required = loaded->facts.required_block;

	if (!required[0] || !memcmp(required, block, sizeof(loaded->facts.required_block)))
		return 0;
	return error_set(-EINVAL, "a block of %s must be %u,%u,%u, not %u,%u,%u", kernel->info.name,
			 required[0], required[1], required[2], block[0], block[1], block[2]);
}

static ALWAYS_INLINE void write_bank(const struct nv_chip *chip, const struct rig_kernel *kernel,
				     const struct rig_launch_config *launch,
				     const struct nv_launch_place *place)
{
	uint8_t *bank = (uint8_t *)place->host + NV_BANK_OFFSET;
	const struct nv_kernel *loaded = kernel->priv;
	const struct nv_bank_launch values = {
		.grid = launch->grid,
		.block = launch->block,
		.address = place->address + NV_BANK_OFFSET,
		/* No other launch that may be running releases this value there. */
		.id = place->release_address / NV_HUGE_PAGE_BYTES << 32 | place->release_value,
		.arg_offset = loaded->facts.arg_bank_offset,
		.static_shared_bytes = loaded->static_shared_bytes,
		.dynamic_shared_bytes = launch->shared_bytes,
	};

	memcpy(bank, loaded->bank, loaded->bank_bytes);
	nv_bank_write_launch(chip->bank, &values, bank);
	kernel_pack_args(kernel, launch->args, bank + values.arg_offset);
}

static __attribute__((noinline)) struct nv_shared_steps find_steps(const struct nv_chip *chip,
								   struct nv_kernel *loaded,
								   uint32_t threads,
								   uint32_t dynamic_shared_bytes)
{
	const struct nv_block_needs needs = needs_of(loaded, threads, dynamic_shared_bytes);
	const struct nv_shared_steps steps = {
		.dynamic_bytes = dynamic_shared_bytes,
		.threads = threads,
		.least_kib = nv_shared_step_kib(chip, needs.shared_bytes),
		.best_kib = nv_shared_step_kib(chip, nv_resident_blocks(chip, &needs) *
							     needs.shared_bytes),
	};

	atomic_store_explicit(&loaded->latest_steps, steps, memory_order_relaxed);
	return steps;
}

static inline struct nv_shared_steps steps_of(const struct nv_chip *chip, struct nv_kernel *loaded,
					      const struct rig_launch_config *launch)
{
	struct nv_shared_steps steps =
		atomic_load_explicit(&loaded->latest_steps, memory_order_relaxed);
	uint32_t threads = launch->block[0] * launch->block[1] * launch->block[2];

	if (steps.threads == threads && steps.dynamic_bytes == launch->shared_bytes)
		return steps;
	return find_steps(chip, loaded, threads, launch->shared_bytes);
}

static ALWAYS_INLINE void write_descriptor(const struct nv_queue *queue, struct nv_kernel *loaded,
					   const struct rig_launch_config *launch,
					   const struct nv_launch_place *place)
{
	const struct nv_chip *chip = queue->engine->chip;
	const struct nv_shared_steps steps = steps_of(chip, loaded, launch);
	const struct nv_qmd_launch values = {
		.grid = launch->grid,
		.block = launch->block,
		.shared_bytes =
			nv_block_shared_bytes(loaded->static_shared_bytes + launch->shared_bytes),
		.least_shared_kib = steps.least_kib,
		.best_shared_kib = steps.best_kib,
		.bank_address = place->address + NV_BANK_OFFSET,
		.release_address = place->release_address,
		.release_value = place->release_value,
	};
	uint32_t disabled[NV_QMD_MASK_WORDS], *qmd = place->host;

	memcpy(qmd, loaded->qmd, chip->qmd->bytes);
	nv_qmd_write_launch(chip->qmd, &values, qmd);
	if (!launch->units.words) {
		if (queue->has_mask)
			nv_qmd_write_mask(chip->qmd, queue->disabled_tpcs, qmd);
	} else if (nv_mask_disabled(queue->engine, &launch->units, disabled)) {
		nv_qmd_write_mask(chip->qmd, disabled, qmd);
	}
}

ALWAYS_INLINE void nv_write_launch(const struct nv_queue *queue, const struct rig_kernel *kernel,
				   const struct rig_launch_config *launch,
				   const struct nv_launch_place *place)
{
	write_descriptor(queue, kernel->priv, launch, place);
	write_bank(queue->engine->chip, kernel, launch, place);
}

/* For the launch after the next, which is likely to take as many @bytes as this one. */
static inline void prefetch_space(const struct nv_queue *queue, uint32_t bytes)
{
	uintptr_t start = (uintptr_t)queue->memory->space + queue->head_offset +
			  align_up(bytes, NV_SPACE_GRANULE);

	prefetch_for_stores(start, USUAL_BYTES);
	if (bytes > USUAL_BYTES)
		prefetch_for_stores(start + USUAL_BYTES, bytes - USUAL_BYTES);
}

int nv_launch(struct rig_queue *user, struct rig_kernel *kernel,
	      const struct rig_launch_config *launch)
{
	struct nv_queue *queue = user->priv;
	struct nv_launch_place place;
	uint32_t *commands, *at;
	int err = nv_check_block_shape(kernel, launch->block) ?:
			  nv_reserve(queue, nv_launch_bytes(kernel), &place.host);

	if (err)
		return err;
	place.address = nv_address_of(queue, place.host);
	place.release_address = NV_QUEUE_ADDRESS(queue, sequence);
	place.release_value = queue->sequence + 1;
	nv_write_launch(queue, kernel, launch, &place);

	commands = (uint32_t *)place.host + NV_QMD_WORDS_MAX;
	at = nv_encode_stale_caches(queue, nv_begin(queue, commands));
	nv_submit(queue, NV_LANE_COMPUTE, commands, nv_encode_launch(at, place.address));
	prefetch_space(queue, nv_launch_bytes(kernel));
	return 0;
}
