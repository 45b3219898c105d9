// SPDX-License-Identifier: MIT
/* A launch: its arguments, explicit and hidden, and its dispatch. */
#include <inttypes.h>

#include "amd/engine/launch.h"
#include "core/args.h"

/* What a launch usually stores. Each prefetches for the one after the next. */
#define USUAL_ARG_BYTES 128
#define USUAL_PM4_BYTES 256

static ALWAYS_INLINE int check_shape(const struct amd_entry *entry,
				     const struct rig_launch_config *launch)
{
	const uint32_t *required = entry->info.required_block;

	if (required[0] && memcmp(required, launch->block, sizeof(launch->block)))
		return error_set(-EINVAL, "%s was compiled for a block of %u,%u,%u only",
				 entry->info.name, required[0], required[1], required[2]);
#pragma GCC unroll 3
	for (int axis = 0; axis < 3; axis++)
		if ((uint64_t)launch->grid[axis] * launch->block[axis] > UINT32_MAX)
			return error_set(
				-EINVAL,
				"the grid has %u blocks of %u threads along %c; the limit is 2^32 - 1 threads",
				launch->grid[axis], launch->block[axis], "xyz"[axis]);
	return 0;
}

/* Replaces each size with a place, after the *@shared_bytes that are taken already. */
static __attribute__((noinline)) int place_locals(const struct amd_entry *entry,
						  const struct amd_facts *facts, char *args,
						  uint32_t *shared_bytes)
{
	for (uint32_t i = 0; i < entry->local_count; i++) {
		const struct amd_local_arg *local = &entry->locals[i];
		uint64_t place = align_up(*shared_bytes, local->alignment);
		uint32_t word;

		memcpy(&word, args + local->offset, sizeof(word));
		if (place + word > facts->lds_bytes)
			return error_set(-EINVAL,
					 "the __local arguments of %s need %" PRIu64
					 " bytes of shared memory or more; this GPU has %u",
					 entry->info.name, place + word, facts->lds_bytes);
		*shared_bytes = place + word;
		word = place;
		memcpy(args + local->offset, &word, sizeof(word));
	}
	return 0;
}

static inline uint32_t count_dimensions(const struct rig_launch_config *launch)
{
	if ((launch->grid[2] | launch->block[2]) != 1)
		return 3;
	return (launch->grid[1] | launch->block[1]) != 1 ? 2 : 1;
}

static inline void fill_grid_args(struct amd_grid_args *args,
				  const struct rig_launch_config *launch)
{
	memset(args, 0, offsetof(struct amd_grid_args, dimensions));
	memcpy(args->blocks, launch->grid, sizeof(args->blocks));
	args->threads[0] = launch->block[0];
	args->threads[1] = launch->block[1];
	args->threads[2] = launch->block[2];
	args->dimensions = count_dimensions(launch);
}

/* The grid is whole blocks and starts at 0, so remainders and offsets stay zero. */
static __attribute__((noinline)) void fill_hidden(const struct amd_entry *entry,
						  const struct amd_channel *channel,
						  const struct rig_launch_config *launch,
						  uint32_t shared_bytes, char *args)
{
	const struct amd_facts *facts = channel->device->facts;
	const uint64_t values[AMD_HIDDEN_VALUES] = {
		[RIG_AMD_ARG_BLOCK_COUNT_X] = launch->grid[0],
		[RIG_AMD_ARG_BLOCK_COUNT_Y] = launch->grid[1],
		[RIG_AMD_ARG_BLOCK_COUNT_Z] = launch->grid[2],
		[RIG_AMD_ARG_GROUP_SIZE_X] = launch->block[0],
		[RIG_AMD_ARG_GROUP_SIZE_Y] = launch->block[1],
		[RIG_AMD_ARG_GROUP_SIZE_Z] = launch->block[2],
		[RIG_AMD_ARG_GRID_DIMS] = count_dimensions(launch),
		[RIG_AMD_ARG_DYNAMIC_LDS_SIZE] = shared_bytes - entry->info.shared_bytes,
		[AMD_HIDDEN_SHARED_BASE] = facts->shared_base >> 32,
		[AMD_HIDDEN_PRIVATE_BASE] = facts->private_base >> 32,
		[AMD_HIDDEN_QUEUE] = channel->ring.control.address,
		[AMD_HIDDEN_FULL_BUFFER] = amd_control_address(channel, zeros),
	};

	for (uint32_t i = 0; i < entry->hidden_count; i++) {
		const struct amd_hidden_arg *arg = &entry->hidden[i];

		/* Constant sizes, so that each is one store. */
		if (arg->bytes == sizeof(uint16_t))
			memcpy(args + arg->offset, &values[arg->value], sizeof(uint16_t));
		else if (arg->bytes == sizeof(uint32_t))
			memcpy(args + arg->offset, &values[arg->value], sizeof(uint32_t));
		else
			memcpy(args + arg->offset, &values[arg->value], sizeof(uint64_t));
	}
}

ALWAYS_INLINE int amd_launch_prepare(struct rig_queue *queue, const struct amd_entry *entry,
				     const struct rig_launch_config *launch)
{
	struct amd_queue *ours = queue->priv;
	int err = check_shape(entry, launch) ?: amd_queue_use_compute(queue);

	if (!err && entry->scratch_wave_bytes > ours->compute.scratch.wave_bytes)
		err = amd_scratch_grow(&ours->stream, entry->scratch_wave_bytes);
	return err;
}

/* A launch on its way into memory. */
struct writing {
	struct amd_compute *compute;
	const struct amd_entry *entry;
	const struct rig_launch_config *launch;
	struct aql_dispatch *host;
	uint64_t address;
	uint32_t shared_bytes;
};

static ALWAYS_INLINE int write_args(struct writing *to, const struct rig_kernel *kernel)
{
	const struct rig_launch_config *launch = to->launch;
	const struct amd_entry *entry = to->entry;
	char *args = (char *)(to->host + 1);

	to->shared_bytes = entry->info.shared_bytes + launch->shared_bytes;
	kernel_pack_args(kernel, launch->args, args);
	if (entry->local_count) {
		uint32_t bytes = to->shared_bytes;
		int err = place_locals(entry, to->compute->channel.device->facts, args, &bytes);

		if (err)
			return err;
		to->shared_bytes = bytes;
	}
	if (entry->has_grid_args)
		fill_grid_args((void *)(args + entry->grid_args_offset), launch);
	if (entry->hidden_count)
		fill_hidden(entry, &to->compute->channel, launch, to->shared_bytes, args);
	return 0;
}

static inline uint32_t header_of(const struct rig_launch_config *launch)
{
	return aql_dispatch_header(count_dimensions(launch));
}

static ALWAYS_INLINE void write_packet(const struct writing *to, uint32_t header, void *place)
{
	const uint32_t *grid = to->launch->grid, *block = to->launch->block;

	*(struct aql_dispatch *)place = (struct aql_dispatch){
		.header = header,
		.block = { block[0], block[1], block[2] },
		.threads = { grid[0] * block[0], grid[1] * block[1], grid[2] * block[2] },
		.private_bytes = to->entry->private_bytes,
		.shared_bytes = to->shared_bytes,
		.descriptor = to->entry->descriptor,
		.args = to->address + sizeof(*to->host),
	};
}

static ALWAYS_INLINE void write_pm4(const struct writing *to, unsigned int stale, uint32_t *words)
{
	const struct pm4_dispatch dispatch = {
		.grid = to->launch->grid,
		.block = to->launch->block,
		.shared_bytes = to->shared_bytes,
		.stale = stale,
		.args_address = to->address + sizeof(*to->host),
		.packet_address = to->address,
		.queue_address = to->compute->channel.ring.control.address,
		.id = to->compute->dispatches++,
	};

	pm4_dispatch(words, &to->entry->pm4, &dispatch);
	if (to->entry->pm4.packet_at)
		write_packet(to, header_of(to->launch), to->host);
}

int amd_launch_build(struct amd_compute *compute, const struct rig_kernel *kernel,
		     const struct rig_launch_config *launch, void *host, uint64_t address,
		     uint32_t *words)
{
	struct writing to = { compute, kernel->priv, launch, host, address, 0 };
	int err = write_args(&to, kernel);

	if (err)
		return err;
	if (amd_uses_aql(compute->channel.device))
		write_packet(&to, header_of(launch), words);
	else
		write_pm4(&to, 0, words);
	return 0;
}

static ALWAYS_INLINE int submit_packet(struct amd_stream *stream, const struct writing *to)
{
	uint32_t *slot;
	int err = amd_compute_begin_packets(stream, &slot);

	if (err)
		return err;
	write_packet(to, AQL_EMPTY, slot);
	amd_compute_end_packets(stream, 1, slot, header_of(to->launch));
	prefetch_for_stores((uintptr_t)slot + 2 * sizeof(struct aql_dispatch),
			    sizeof(struct aql_dispatch));
	return 0;
}

static ALWAYS_INLINE int submit_pm4(struct amd_stream *stream, const struct writing *to)
{
	uint32_t *words;
	int err = amd_compute_begin_words(stream, &words);

	if (err)
		return err;
	write_pm4(to, to->compute->stale, words);
	amd_compute_end_words(stream, to->entry->pm4.count);
	prefetch_for_stores((uintptr_t)words + 2 * (size_t)USUAL_PM4_BYTES, USUAL_PM4_BYTES);
	return 0;
}

int amd_launch(struct rig_queue *queue, struct rig_kernel *kernel,
	       const struct rig_launch_config *launch)
{
	struct amd_queue *ours = queue->priv;
	struct writing to = { .compute = &ours->compute, .entry = kernel->priv, .launch = launch };
	struct amd_stream *stream = &ours->stream;
	uint32_t bytes = amd_launch_bytes(kernel);
	void *host;
	int err = amd_launch_prepare(queue, to.entry, launch) ?:
			  amd_compute_borrow(stream, bytes, &host, &to.address);

	if (err)
		return err;
	to.host = host;
	err = write_args(&to, kernel);
	if (!err)
		err = amd_uses_aql(stream->device) ? submit_packet(stream, &to) :
						     submit_pm4(stream, &to);
	if (err)
		return err;
	if (ours->compute.old_scratch)
		amd_scratch_note_use(stream, to.entry->scratch_wave_bytes);
	prefetch_for_stores((uintptr_t)(to.host + 1) + 2 * (size_t)bytes, USUAL_ARG_BYTES);
	return 0;
}
