// SPDX-License-Identifier: MIT
/* Kernels: their limits, occupancy and launches. */
#include <stdlib.h>

#include "core/args.h"
#include "core/util.h"
#include "cuda/internal.h"

static int find_function(struct rig_kernel *kernel, cu_function *function)
{
	const struct cuda_program *program = kernel->program->priv;
	struct rig_kernel_info *info = &kernel->info;
	const struct cuda_wanted wanted[] = {
		{ CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &info->max_block_threads },
		{ CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &info->shared_bytes },
		{ CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &info->private_bytes },
		{ CU_FUNC_ATTRIBUTE_NUM_REGS, &info->registers },
	};
	int err = CU(cuModuleGetFunction, function, program->module, info->name);

	for (size_t i = 0; i < ARRAY_SIZE(wanted) && !err; i++) {
		int value = 0;

		err = CU(cuFuncGetAttribute, &value, wanted[i].attribute, *function);
		*wanted[i].value = value;
	}
	return err;
}

static uint32_t left_for_dynamic(const struct rig_kernel *kernel, uint32_t block_bytes)
{
	return block_bytes - MIN(block_bytes, kernel->info.shared_bytes);
}

int cuda_kernel_prepare(struct rig_kernel *kernel)
{
	struct rig_device *device = kernel->program->device;
	struct cuda_kernel *prepared = calloc(1, sizeof(*prepared));
	int err;

	if (!prepared)
		return error_no_memory();
	err = IN_CONTEXT(device, find_function(kernel, &prepared->function));
	if (err) {
		free(prepared);
		return error_prefix(err, "%s", kernel->info.name);
	}
	kernel->info.max_dynamic_shared_bytes =
		left_for_dynamic(kernel, device->info.max_shared_bytes);
	prepared->shared_bytes_allowed =
		left_for_dynamic(kernel, cuda_device_of(device)->plain_shared_bytes);
	kernel->priv = prepared;
	return 0;
}

/* It takes the most, so that threads cannot undo each other. */
int cuda_allow_shared_bytes(struct rig_kernel *kernel, uint32_t shared_bytes)
{
	uint32_t most = kernel->info.max_dynamic_shared_bytes;
	struct cuda_kernel *prepared = kernel->priv;
	int err;

	if (shared_bytes <= prepared->shared_bytes_allowed)
		return 0;
	err = CU(cuFuncSetAttribute, prepared->function,
		 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most);
	if (!err)
		prepared->shared_bytes_allowed = most;
	return err;
}

static int count_blocks(struct rig_kernel *kernel, uint32_t block_threads, uint32_t shared_bytes,
			uint32_t *blocks)
{
	const struct cuda_kernel *prepared = kernel->priv;
	int err = cuda_allow_shared_bytes(kernel, shared_bytes);
	int count;

	if (!err)
		err = CU(cuOccupancyMaxActiveBlocksPerMultiprocessor, &count, prepared->function,
			 block_threads, shared_bytes);
	if (!err)
		*blocks = count;
	return err;
}

int cuda_occupancy(struct rig_kernel *kernel, uint32_t block_threads, uint32_t shared_bytes,
		   uint32_t *blocks)
{
	return IN_CONTEXT(kernel->program->device,
			  count_blocks(kernel, block_threads, shared_bytes, blocks));
}

static int refuse(const struct rig_kernel *kernel, int err)
{
	return err == -ENODEV ? err : error_prefix(err, "cannot launch %s", kernel->info.name);
}

static ALWAYS_INLINE int launch_packed(struct cuda_queue *queue, struct rig_kernel *kernel,
				       const struct rig_launch_config *launch)
{
	const struct cuda_kernel *prepared = kernel->priv;
	const uint32_t *grid = launch->grid, *block = launch->block;
	size_t arg_bytes = kernel->arg_bytes;
	void *extra[CUDA_EXTRA_COUNT];
	int err = CU(cuLaunchKernel, prepared->function, grid[0], grid[1], grid[2], block[0],
		     block[1], block[2], launch->shared_bytes, queue->stream, NULL,
		     cuda_pass_args(extra, queue->args, &arg_bytes));

	return err ? refuse(kernel, err) : 0;
}

static __attribute__((noinline)) int launch_in_context(struct rig_queue *queue,
						       struct rig_kernel *kernel,
						       const struct rig_launch_config *launch)
{
	cu_context popped;
	int err = CU(cuCtxPushCurrent, cuda_device_of(queue->device)->context);

	if (err)
		return err;
	err = launch_packed(queue->priv, kernel, launch);
	cuda.cuCtxPopCurrent(&popped);
	return err;
}

/*
 * Others' captures do not forbid a launch, so only opting in to shared memory needs cuda_enter().
 */
int cuda_launch(struct rig_queue *queue, struct rig_kernel *kernel,
		const struct rig_launch_config *launch)
{
	const struct cuda_kernel *prepared = kernel->priv;
	struct cuda_queue *stream = queue->priv;
	cu_context current = NULL;

	if (launch->shared_bytes > prepared->shared_bytes_allowed) {
		int err = IN_CONTEXT(queue->device,
				     cuda_allow_shared_bytes(kernel, launch->shared_bytes));

		if (err)
			return refuse(kernel, err);
	}
	kernel_pack_args(kernel, launch->args, stream->args);
	cuda.cuCtxGetCurrent(&current);
	if (current != cuda_device_of(queue->device)->context)
		return launch_in_context(queue, kernel, launch);
	return launch_packed(stream, kernel, launch);
}
