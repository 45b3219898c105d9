// SPDX-License-Identifier: MIT
/* Lists Metal's devices in registry-id order. Asking for all of them wakes none. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/bus.h"
#include "metal/internal.h"

#define DEVICES_MAX 64

/* Metal tells a device's maker only by the start of its name. */
static const struct {
	const char *prefix;
	uint16_t vendor_id;
} makers[] = {
	{ "Apple", VENDOR_APPLE },
	{ "AMD", VENDOR_AMD },
	{ "Intel", VENDOR_INTEL },
	{ "NVIDIA", VENDOR_NVIDIA },
};

static void describe(id device, struct gpu *gpu)
{
	const char *name = metal_text(mtl_device_name(device));
	struct rig_gpu_info *info = &gpu->info;

	gpu->key = mtl_registry_id(device);
	snprintf(info->product, sizeof(info->product), "%s", name);
	for (size_t i = 0; i < ARRAY_SIZE(makers); i++)
		if (!strncmp(name, makers[i].prefix, strlen(makers[i].prefix)))
			gpu->vendor_id = makers[i].vendor_id;
	/* Since macOS 14. */
	if (ns_responds(device, metal.selectors.mtl_architecture))
		snprintf(info->architecture, sizeof(info->architecture), "%s",
			 metal_text(mtl_architecture_name(mtl_architecture(device))));
	info->memory_bytes = mtl_working_set(device);
	if (strstr(name, "Paravirtual"))
		info->type = RIG_CARD_VIRTUAL;
	else
		info->type =
			mtl_has_unified_memory(device) ? RIG_CARD_INTEGRATED : RIG_CARD_DISCRETE;
	/* Buffers have had addresses since then. An older macOS knows no such family. */
	if (!mtl_supports_family(device, MTLGPUFamilyMetal3))
		snprintf(
			info->refusal, sizeof(info->refusal),
			"it lacks Metal 3, which takes macOS 13 or later and a GPU of about 2017 or later");
}

static int compare_registry_ids(const void *a, const void *b)
{
	uint64_t first = mtl_registry_id(*(const id *)a), second = mtl_registry_id(*(const id *)b);

	return (first > second) - (first < second);
}

static int add_devices(struct rig_list *list)
{
	AUTORELEASE_POOL;
	id all = metal.copy_all_devices(), devices[DEVICES_MAX];
	uint64_t count = ns_array_count(all);
	int err = 0;

	if (!count)
		err = error_set(-ENXIO,
				"Metal finds no GPU; a sandbox or a virtual machine may hide it");
	else if (count > DEVICES_MAX)
		err = error_set(-ENOSPC, "Metal has more than %d devices", DEVICES_MAX);
	for (size_t i = 0; i < count && !err; i++)
		devices[i] = ns_array_at(all, i);
	if (!err)
		qsort(devices, count, sizeof(id), compare_registry_ids);
	for (size_t i = 0; i < count && !err; i++) {
		struct gpu gpu = { 0 };

		describe(devices[i], &gpu);
		err = list_add_gpu(list, &gpu);
	}
	metal_release(all);
	return err;
}

int metal_list(struct rig_list *list)
{
	return metal_start() ?: add_devices(list);
}

int metal_find_device(uint64_t registry_id, id *device)
{
	AUTORELEASE_POOL;
	id all = metal.copy_all_devices(), found = NULL;

	for (uint64_t i = 0; i < ns_array_count(all) && !found; i++)
		if (mtl_registry_id(ns_array_at(all, i)) == registry_id)
			found = ns_retain(ns_array_at(all, i));
	metal_release(all);
	*device = found;
	return found ? 0 : error_set(-ENXIO, "it has been removed since it was listed");
}
