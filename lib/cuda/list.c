// SPDX-License-Identifier: MIT
/* Lists CUDA's devices in its own order, making no context. */
#include <stdio.h>
#include <string.h>

#include "core/bus.h"
#include "core/uuid.h"
#include "cuda/internal.h"

#define VERSION_WITH_PCI_DEVICE_ID 12080

/* A MIG instance has a UUID of its own, and says so in its name. */
static void format_uuid(struct rig_gpu_info *info, const struct cu_uuid *uuid)
{
	static const struct cu_uuid none;

	if (memcmp(uuid, &none, sizeof(none)) != 0)
		uuid_format(info->uuid, strstr(info->product, " MIG ") ? "MIG" : "GPU",
			    uuid->bytes);
}

static int read_identity(cu_device device, struct gpu *gpu)
{
	struct rig_gpu_info *info = &gpu->info;
	struct bus_address address;
	struct cu_uuid uuid;
	char bus[32] = "";
	int ids, err;

	err = CU(cuDeviceGetName, info->product, sizeof(info->product) - 1, device);
	if (!err)
		err = CU(cuDeviceGetUuid, &uuid, device);
	if (err)
		return err;
	format_uuid(info, &uuid);

	/* A GPU that is not on PCI still works. */
	if (!cuda.cuDeviceGetPCIBusId(bus, sizeof(bus) - 1, device) && bus_parse(bus, &address))
		bus_format(info->bus, sizeof(info->bus), address);
	gpu->vendor_id = VENDOR_NVIDIA;
	if (cuda.version >= VERSION_WITH_PCI_DEVICE_ID &&
	    !cuda.cuDeviceGetAttribute(&ids, CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID, device))
		gpu->device_id = (uint32_t)ids >> 16;
	return 0;
}

static int read_hardware(cu_device device, struct rig_gpu_info *info)
{
	uint32_t major, minor, integrated;
	size_t memory_bytes;
	const struct cuda_wanted wanted[] = {
		{ CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major },
		{ CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor },
		{ CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &info->compute_units },
		{ CU_DEVICE_ATTRIBUTE_INTEGRATED, &integrated },
		{ 0, NULL },
	};
	int err =
		cuda_read_attributes(device, wanted) ?: CU(cuDeviceTotalMem, &memory_bytes, device);

	if (err)
		return err;
	snprintf(info->architecture, sizeof(info->architecture), "sm_%u%u", major, minor);
	snprintf(info->driver_version, sizeof(info->driver_version), "%d.%d", cuda.version / 1000,
		 cuda.version % 1000 / 10);
	info->memory_bytes = memory_bytes;
	info->type = integrated ? RIG_CARD_INTEGRATED : RIG_CARD_DISCRETE;
	return 0;
}

static int list_one(struct rig_list *list, int ordinal)
{
	struct gpu gpu = { 0 };
	cu_device device;
	int err = CU(cuDeviceGet, &device, ordinal);

	if (!err)
		err = read_identity(device, &gpu) ?: read_hardware(device, &gpu.info);
	if (err)
		return error_prefix(err, "device %d", ordinal);
	gpu.key = device;
	return list_add_gpu(list, &gpu);
}

int cuda_list(struct rig_list *list)
{
	int count = 0;
	int err = cuda_start() ?: CU(cuDeviceGetCount, &count);

	for (int ordinal = 0; ordinal < count && !err; ordinal++)
		err = list_one(list, ordinal);
	return err;
}
