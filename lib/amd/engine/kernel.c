// SPDX-License-Identifier: MIT
/* What a launch needs to know of a kernel, worked out once. */
#include <stdlib.h>
#include <string.h>

#include "amd/engine/program.h"
#include "amd/formats/object.h"

/* For code whose compiler cannot bound its stack. It is what LLVM assumes of an unknown callee. */
#define STACK_BYTES (16 << 10)

#define LOCAL_POINTER_KIND "dynamic_shared_pointer"

/*
 * From "Code Object V5 Metadata" in LLVM's docs/AMDGPUUsage.rst. Unoptimized code asks for them
 * all, so those whose service rig lacks are null, and only a kernel that uses the service faults.
 */
static const struct {
	const char *kind;
	enum amd_hidden value;
} hidden_kinds[] = {
	{ "hidden_shared_base", AMD_HIDDEN_SHARED_BASE },
	{ "hidden_private_base", AMD_HIDDEN_PRIVATE_BASE },
	{ "hidden_queue_ptr", AMD_HIDDEN_QUEUE },
	{ "hidden_printf_buffer", AMD_HIDDEN_FULL_BUFFER },
	{ "hidden_hostcall_buffer", AMD_HIDDEN_NULL },
	{ "hidden_heap_v1", AMD_HIDDEN_NULL },
	{ "hidden_default_queue", AMD_HIDDEN_NULL },
	{ "hidden_completion_action", AMD_HIDDEN_NULL },
	{ "hidden_multigrid_sync_arg", AMD_HIDDEN_NULL },
};

static int add_hidden(struct amd_entry *entry, const struct rig_amd_arg *arg)
{
	uint32_t value = arg->role;

	for (size_t i = 0; i < ARRAY_SIZE(hidden_kinds); i++)
		if (!strcmp(arg->kind, hidden_kinds[i].kind))
			value = hidden_kinds[i].value;
	if (value == RIG_AMD_ARG_OTHER_HIDDEN)
		return error_set(-EOPNOTSUPP, "rig cannot fill its argument of kind %s", arg->kind);
	if (arg->bytes != sizeof(uint16_t) && arg->bytes != sizeof(uint32_t) &&
	    arg->bytes != sizeof(uint64_t))
		return error_set(-ENOEXEC, "its %s has %u bytes", arg->kind, arg->bytes);
	entry->hidden[entry->hidden_count++] =
		(struct amd_hidden_arg){ arg->offset, arg->bytes, value };
	return 0;
}

static int add_explicit(struct amd_entry *entry, const struct rig_amd_arg *arg)
{
	uint32_t alignment = arg->pointee_alignment ?: 1;

	if (!strcmp(arg->kind, "by_value") || !strcmp(arg->kind, "global_buffer"))
		return 0;
	if (strcmp(arg->kind, LOCAL_POINTER_KIND))
		return error_set(-EOPNOTSUPP, "rig cannot pass its argument of kind %s", arg->kind);
	if (arg->bytes != sizeof(uint32_t) || !is_power_of_two(alignment))
		return error_set(-ENOEXEC, "its %s has %u bytes, and an alignment of %u", arg->kind,
				 arg->bytes, alignment);
	entry->locals[entry->local_count++] = (struct amd_local_arg){ arg->offset, alignment };
	return 0;
}

#define GRID_ARG(member, role)                                                                 \
	{ offsetof(struct amd_grid_args, member), sizeof(((struct amd_grid_args *)0)->member), \
	  RIG_AMD_ARG_##role }

static void find_grid_args(struct amd_entry *entry)
{
	static const struct amd_hidden_arg usual[] = {
		GRID_ARG(blocks[0], BLOCK_COUNT_X),    GRID_ARG(blocks[1], BLOCK_COUNT_Y),
		GRID_ARG(blocks[2], BLOCK_COUNT_Z),    GRID_ARG(threads[0], GROUP_SIZE_X),
		GRID_ARG(threads[1], GROUP_SIZE_Y),    GRID_ARG(threads[2], GROUP_SIZE_Z),
		GRID_ARG(remainders[0], REMAINDER_X),  GRID_ARG(remainders[1], REMAINDER_Y),
		GRID_ARG(remainders[2], REMAINDER_Z),  GRID_ARG(offsets[0], GLOBAL_OFFSET_X),
		GRID_ARG(offsets[1], GLOBAL_OFFSET_Y), GRID_ARG(offsets[2], GLOBAL_OFFSET_Z),
		GRID_ARG(dimensions, GRID_DIMS),
	};
	const struct amd_hidden_arg *hidden = entry->hidden;

	if (entry->hidden_count < ARRAY_SIZE(usual))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
		if (hidden[i].offset != hidden[0].offset + usual[i].offset ||
		    hidden[i].bytes != usual[i].bytes || hidden[i].value != usual[i].value)
			return;
	entry->has_grid_args = true;
	entry->grid_args_offset = hidden[0].offset;
	entry->hidden += ARRAY_SIZE(usual);
	entry->hidden_count -= ARRAY_SIZE(usual);
}

static int read_args(struct amd_entry *entry, const struct rig_amd_arg *args)
{
	const struct rig_amd_kernel *info = &entry->info;
	int err = 0;

	if (info->arg_bytes > AMD_ARG_BYTES_MAX)
		return error_set(-ENOEXEC, "it has %u bytes of arguments; the limit is %d",
				 info->arg_bytes, AMD_ARG_BYTES_MAX);
	for (uint32_t i = 0; i < info->arg_count + info->hidden_arg_count && !err; i++)
		err = i < info->arg_count ? add_explicit(entry, &args[i]) :
					    add_hidden(entry, &args[i]);
	find_grid_args(entry);
	return err;
}

/* Without metadata, all of the block is one argument. */
static int declare_args(struct rig_kernel *kernel, const struct amd_kernel *parsed)
{
	const struct rig_amd_kernel *info = &parsed->info;
	bool is_one = info->flags & RIG_AMD_KERNEL_NO_METADATA && info->arg_bytes;
	int err = kernel_reserve_args(kernel, is_one ? 1 : info->arg_count);

	if (err)
		return err;
	kernel->arg_bytes = info->arg_bytes;
	if (is_one)
		kernel->arg_sizes[0] = info->arg_bytes;
	for (uint32_t i = 0; i < info->arg_count; i++) {
		kernel->arg_sizes[i] = parsed->args[i].bytes;
		kernel->arg_offsets[i] = parsed->args[i].offset;
	}
	return 0;
}

static int describe(struct amd_entry *entry, const struct amd_facts *facts, uint64_t image)
{
	const struct rig_amd_kernel *info = &entry->info;
	struct rig_amd_version target = facts->gpu.target;

	if (info->shared_bytes > facts->lds_bytes)
		return error_set(-ENOEXEC, "it needs %u bytes of shared memory; this GPU has %u",
				 info->shared_bytes, facts->lds_bytes);
	entry->descriptor = image + info->descriptor_offset;
	if (entry->descriptor % sizeof(struct aql_dispatch))
		return error_set(-ENOEXEC, "its descriptor is not aligned to 64 bytes");
	entry->private_bytes = info->private_bytes;
	if (info->properties & RIG_AMD_PROPERTY_DYNAMIC_STACK)
		entry->private_bytes =
			MIN(info->private_bytes + STACK_BYTES, amd_max_scratch_per_lane(target));
	entry->scratch_wave_bytes =
		amd_scratch_wave_bytes(target, entry->private_bytes, amd_kernel_lanes(info));
	return pm4_prepare_kernel(&facts->gpu, info, image, entry->private_bytes,
				  facts->has_trap_handler, &entry->pm4);
}

int amd_kernel_prepare(struct rig_kernel *kernel)
{
	const struct amd_facts *facts = amd_device_of(kernel->program->device)->facts;
	const struct amd_program *program = kernel->program->priv;
	const struct amd_kernel *parsed =
		&program->object->kernels[kernel - kernel->program->kernels];
	const struct rig_amd_kernel *info = &parsed->info;
	struct amd_entry *entry =
		calloc(1, sizeof(*entry) + info->hidden_arg_count * sizeof(*entry->hidden) +
				  info->arg_count * sizeof(*entry->locals));
	int err;

	if (!entry)
		return error_no_memory();
	entry->info = *info;
	entry->hidden = (void *)(entry + 1);
	entry->locals = (void *)(entry->hidden + info->hidden_arg_count);
	err = describe(entry, facts, program->image.piece.address);
	if (!err)
		err = read_args(entry, parsed->args) ?: declare_args(kernel, parsed);
	if (err) {
		free(entry);
		return error_prefix(err, "%s", kernel->info.name);
	}
	kernel->info.registers = amd_kernel_vgprs(facts->gpu.target, info);
	kernel->info.private_bytes = entry->private_bytes;
	kernel->info.shared_bytes = info->shared_bytes;
	kernel->info.max_dynamic_shared_bytes = facts->lds_bytes - info->shared_bytes;
	kernel->info.max_block_threads = info->max_threads;
	kernel->priv = entry;
	return 0;
}

int amd_occupancy(struct rig_kernel *kernel, uint32_t block_threads, uint32_t shared_bytes,
		  uint32_t *blocks)
{
	const struct amd_facts *facts = amd_device_of(kernel->program->device)->facts;
	struct amd_cu_shape cu = { facts->simds_per_cu, facts->waves_per_simd, facts->lds_bytes };
	const struct amd_entry *entry = kernel->priv;

	*blocks = amd_groups_per_cu(facts->gpu.target, cu, &entry->info, block_threads,
				    entry->info.shared_bytes + shared_bytes);
	return 0;
}
