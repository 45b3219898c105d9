// SPDX-License-Identifier: MIT
/*
 * A kernel's arguments, from its pipeline's reflection, and its launches. The arguments are its
 * buffer bindings in index order. Reflection does not tell `constant T &` from `const device T *`,
 * so a binding that is only read takes a value or a buffer.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "metal/internal.h"

/* The limits of MTLComputeCommandEncoder. */
#define BINDINGS_MAX	 31
#define VALUE_BYTES_MAX	 4096
#define SHARED_ALIGNMENT 16

struct binding {
	uint32_t index;
	uint32_t bytes; /* of one element */
	uint32_t alignment;
	bool is_written;
};

struct metal_kernel {
	id pipeline;
	uint32_t shared_index;
	uint32_t shared_bytes_min; /* 0 if it has no threadgroup binding */
	size_t binding_count;
	struct binding bindings[BINDINGS_MAX];
};

static int add_buffer_binding(struct metal_kernel *own, id reflected)
{
	uint64_t index = mtl_binding_index(reflected), bytes = mtl_binding_bytes(reflected);
	size_t at = own->binding_count;

	if (at == BINDINGS_MAX || index >= BINDINGS_MAX || bytes > UINT32_MAX)
		return error_set(-ENOEXEC,
				 "it is beyond Metal's limits, with index %" PRIu64 " and %" PRIu64
				 " bytes",
				 index, bytes);
	for (; at && own->bindings[at - 1].index > index; at--)
		own->bindings[at] = own->bindings[at - 1];
	own->bindings[at] = (struct binding){
		.index = index,
		.bytes = bytes ?: 1,
		.alignment = mtl_binding_alignment(reflected) ?: 1,
		.is_written = mtl_binding_access(reflected) != MTLBindingAccessReadOnly,
	};
	own->binding_count++;
	return 0;
}

static int add_binding(struct metal_kernel *own, id reflected)
{
	int64_t type = mtl_binding_type(reflected);

	if (type == MTLBindingTypeBuffer)
		return add_buffer_binding(own, reflected);
	if (type != MTLBindingTypeThreadgroupMemory)
		return error_set(-EOPNOTSUPP,
				 "rig binds only buffers, values and threadgroup memory");
	if (own->shared_bytes_min)
		return error_set(
			-EOPNOTSUPP,
			"a launch has one block of dynamic shared memory, and this is a second");
	own->shared_index = mtl_binding_index(reflected);
	own->shared_bytes_min = mtl_binding_shared_bytes(reflected) ?: 1;
	return 0;
}

static bool takes_value(const struct binding *binding)
{
	return !binding->is_written && binding->bytes <= VALUE_BYTES_MAX;
}

static int describe(struct rig_kernel *kernel, id reflection)
{
	uint32_t all_shared = kernel->program->device->info.max_shared_bytes;
	struct rig_kernel_info *info = &kernel->info;
	struct metal_kernel *own = kernel->priv;
	id bindings = mtl_bindings(reflection);
	int err;

	if (!reflection)
		return error_set(-ENOEXEC, "Metal does not describe the arguments of %s",
				 info->name);
	for (uint64_t i = 0; i < ns_array_count(bindings); i++) {
		id reflected = ns_array_at(bindings, i);

		err = add_binding(own, reflected);
		if (err)
			return error_prefix(err, "argument '%s' of %s",
					    metal_text(mtl_binding_name(reflected)), info->name);
	}
	err = kernel_reserve_args(kernel, own->binding_count);
	if (err)
		return err;
	/* A graph keeps each argument in a place that holds its value or an address. */
	for (size_t i = 0; i < own->binding_count; i++) {
		kernel->arg_sizes[i] =
			takes_value(&own->bindings[i]) ? own->bindings[i].bytes : sizeof(uint64_t);
		kernel->arg_offsets[i] = kernel->arg_bytes;
		kernel->arg_bytes += align_up(kernel->arg_sizes[i] ?: 1, sizeof(uint64_t));
	}
	info->max_block_threads = mtl_max_threads(own->pipeline);
	info->shared_bytes = mtl_static_shared(own->pipeline);
	if (own->shared_bytes_min && info->shared_bytes < all_shared)
		info->max_dynamic_shared_bytes =
			align_down(all_shared - info->shared_bytes, SHARED_ALIGNMENT);
	if (own->shared_bytes_min > info->max_dynamic_shared_bytes) {
		free(kernel->arg_sizes);
		kernel->arg_sizes = NULL;
		return error_set(-ENOEXEC, "%s needs more than the GPU's %u bytes of shared memory",
				 info->name, all_shared);
	}
	return 0;
}

int metal_kernel_prepare(struct rig_kernel *kernel)
{
	AUTORELEASE_POOL;
	struct rig_program *program = kernel->program;
	struct metal_kernel *own = kernel->priv = calloc(1, sizeof(*own));
	id reflection = NULL;
	int err;

	if (!own)
		return error_no_memory();
	err = metal_make_pipeline(metal_device_of(program->device)->device,
				  metal_library_of(program), kernel->info.name, &own->pipeline,
				  &reflection);
	if (!err)
		err = describe(kernel, reflection);
	if (err)
		metal_kernel_free(kernel);
	return err;
}

void metal_kernel_free(struct rig_kernel *kernel)
{
	struct metal_kernel *own = kernel->priv;

	if (own)
		metal_release(own->pipeline);
	free(own);
	kernel->priv = NULL;
}

int metal_check_arg(const struct rig_kernel *kernel, size_t index, const struct rig_arg *arg)
{
	const struct metal_kernel *own = kernel->priv;
	const struct binding *binding = &own->bindings[index];
	const struct rig_buffer *buffer = arg->object;

	if (arg->kind == RIG_ARG_VALUE && !takes_value(binding))
		return error_set(-EINVAL, "the kernel takes a buffer, as %s, but was given a value",
				 binding->is_written ? "it may write there" :
						       "a value has at most 4096 bytes");
	if (arg->kind == RIG_ARG_VALUE && arg->amount != binding->bytes)
		return error_set(-EINVAL, "the kernel takes %u bytes, but was given %zu",
				 binding->bytes, arg->amount);
	if (arg->kind == RIG_ARG_VALUE)
		return 0;
	if (arg->amount % binding->alignment)
		return error_set(-EINVAL,
				 "offset %zu is not a multiple of its type's alignment, %u",
				 arg->amount, binding->alignment);
	return buffer_check_range(buffer, arg->amount, binding->bytes, "its first element");
}

static struct mtl_size size_of(const uint32_t axes[3])
{
	return (struct mtl_size){ axes[0], axes[1], axes[2] };
}

int metal_launch(struct rig_queue *queue, struct rig_kernel *kernel,
		 const struct rig_launch_config *launch)
{
	AUTORELEASE_POOL;
	const struct metal_kernel *own = kernel->priv;
	uint32_t shared_bytes = MAX(launch->shared_bytes, own->shared_bytes_min);
	id encoder;
	int err = metal_encoder(queue, PASS_COMPUTE, &encoder);

	if (err)
		return err;
	mtl_set_pipeline(encoder, own->pipeline);
	for (size_t i = 0; i < own->binding_count; i++) {
		const struct rig_arg *arg = &launch->args[i];
		const struct rig_buffer *buffer = arg->object;

		if (arg->kind == RIG_ARG_VALUE)
			mtl_set_bytes(encoder, arg->object, arg->amount, own->bindings[i].index);
		else
			mtl_set_buffer(encoder, buffer->priv, arg->amount, own->bindings[i].index);
	}
	if (shared_bytes)
		mtl_set_shared(encoder, align_up(shared_bytes, SHARED_ALIGNMENT),
			       own->shared_index);
	mtl_dispatch(encoder, size_of(launch->grid), size_of(launch->block));
	/* The length would outlast the pipeline, and count against the next one's own memory. */
	if (shared_bytes)
		mtl_set_shared(encoder, 0, own->shared_index);
	return 0;
}
