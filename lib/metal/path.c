// SPDX-License-Identifier: MIT
/* Opening a Metal device, its properties, and the path's tables. */
#include <stdlib.h>

#include "metal/internal.h"
#include "metal/path.h"

/* MTLBlitCommandEncoder's offsets and sizes are multiples of this, except on Apple's own GPUs. */
#define MAC_BLIT_ALIGNMENT 4

static const struct {
	const char *name;
	uint64_t (*read)(id device);
} properties[] = {
	{ "registry_id", mtl_registry_id },
	{ "max_buffer_bytes", mtl_max_buffer },
	{ "allocated_bytes", mtl_allocated },
};

static const char *property_name(const struct rig_device *device, size_t index)
{
	(void)device;
	return index < ARRAY_SIZE(properties) ? properties[index].name : NULL;
}

static int property(struct rig_device *device, size_t index, int64_t *value)
{
	int err = metal_start();

	if (!err) {
		AUTORELEASE_POOL;

		*value = properties[index].read(metal_device_of(device)->device);
	}
	return err;
}

static void close_device(struct rig_device *device)
{
	struct metal_device *own = device->priv;

	metal_release(own->copy_pipeline);
	metal_release(own->fill_pipeline);
	metal_release(own->device);
	free(own);
}

/* Having this makes the core lose the device. The runtime's own handler does the rest. */
static void forked(struct rig_device *device)
{
	(void)device;
}

static int occupancy(struct rig_kernel *kernel, uint32_t block_threads, uint32_t shared_bytes,
		     uint32_t *blocks)
{
	(void)block_threads, (void)shared_bytes, (void)blocks;
	return error_set(
		-EOPNOTSUPP,
		"Metal does not tell a kernel's occupancy; %s takes blocks of up to %u threads",
		kernel->info.name, kernel->info.max_block_threads);
}

/* A program has no globals, so none is ever prepared. */
static const struct device_ops metal_ops = {
	.close = close_device,
	.property_name = property_name,
	.property = property,
	.can_copy = metal_can_copy,
	.forked = forked,
	.buffer_create = metal_buffer_create,
	.buffer_free = metal_buffer_free,
	.program_load = metal_program_load,
	.program_free = metal_program_free,
	.kernel_prepare = metal_kernel_prepare,
	.check_arg = metal_check_arg,
	.occupancy = occupancy,
	.queue_create = metal_queue_create,
	.queue_free = metal_queue_free,
	.launch = metal_launch,
	.copy = metal_copy,
	.fill = metal_fill,
	.wait_point = metal_wait_point,
	.signal = metal_signal,
	.poll = metal_poll,
	.timestamp = metal_timestamp,
};

static int prepare(struct metal_device *own, struct rig_device_info *info)
{
	AUTORELEASE_POOL;
	struct mtl_size block = mtl_max_block(own->device);
	int err = metal_make_transfer_kernels(own);

	if (err)
		return err;
	own->blit_alignment =
		mtl_supports_family(own->device, MTLGPUFamilyApple7) ? 1 : MAC_BLIT_ALIGNMENT;
	info->features = mtl_has_unified_memory(own->device) ? RIG_FEATURE_MAPPED_MEMORY : 0;
	info->warp_threads = mtl_execution_width(own->copy_pipeline);
	info->max_block_threads = info->max_block[0] = block.width;
	info->max_block[1] = block.height;
	info->max_block[2] = block.depth;
	/* Metal states no limit, but a kernel sees its position in 32 bits. */
	info->max_grid[0] = info->max_grid[1] = info->max_grid[2] = INT32_MAX;
	info->max_shared_bytes = mtl_max_shared(own->device);
	return 0;
}

static int open_device(struct rig_device *device, const struct rig_open_options *options)
{
	struct metal_device *own;
	int err = metal_start();

	(void)options;
	if (err)
		return err;
	if (device->gpu.info.refusal[0])
		return error_set(-EOPNOTSUPP, "%s", device->gpu.info.refusal);
	own = device->priv = calloc(1, sizeof(*own));
	if (!own)
		return error_no_memory();
	err = metal_find_device(device->gpu.key, &own->device) ?: prepare(own, &device->info);
	if (err)
		close_device(device);
	else
		device->ops = &metal_ops;
	return err;
}

const struct path metal_path = { .list = metal_list, .open = open_device };
