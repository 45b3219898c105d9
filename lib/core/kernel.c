// SPDX-License-Identifier: MIT
/* What a kernel needs of a compute unit. */
#include "core/program.h"

const struct rig_kernel_info *rig_kernel_get_info(const struct rig_kernel *kernel)
{
	return kernel ? &kernel->info : NULL;
}

int rig_kernel_occupancy(struct rig_kernel *kernel, uint32_t block_threads, uint32_t shared_bytes,
			 uint32_t *blocks)
{
	struct rig_device *device;
	int err;

	REQUIRE(kernel);
	REQUIRE(blocks);
	device = kernel->program->device;
	err = device_usable(device) ?: kernel_check_block(kernel, block_threads, shared_bytes);
	if (err)
		return err;
	err = device->ops->occupancy(kernel, block_threads, shared_bytes, blocks);
	return device_result(device, err);
}

/* Tries the largest block and then each smaller whole number of warps. A tie keeps the larger. */
int rig_kernel_suggest_block(struct rig_kernel *kernel, uint32_t shared_bytes,
			     uint32_t *block_threads)
{
	uint32_t warp, best = 0, best_resident = 0;

	REQUIRE(kernel);
	REQUIRE(block_threads);
	warp = kernel->program->device->info.warp_threads;
	for (uint32_t threads = kernel->info.max_block_threads; threads;
	     threads = (threads - 1) / warp * warp) {
		uint32_t blocks;
		int err = rig_kernel_occupancy(kernel, threads, shared_bytes, &blocks);

		if (err)
			return err;
		if (blocks * threads > best_resident) {
			best_resident = blocks * threads;
			best = threads;
		}
	}
	if (!best)
		return error_set(-EINVAL,
				 "no block of %s fits with %u bytes of dynamic shared memory",
				 kernel->info.name, shared_bytes);
	*block_threads = best;
	return 0;
}
