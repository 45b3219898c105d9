// SPDX-License-Identifier: MIT
/* Lists KFD's GPUs in the order of their nodes, as ROCm does. It opens no device. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amd/kfd/topology.h"
#include "core/error.h"
#include "core/util.h"

/* libdrm's names: lines of a device id, a revision and a name, with a comma and a tab between. */
#define PRODUCTS	   "/usr/share/libdrm/amdgpu.ids"
#define PRODUCTS_BYTES_MAX KIB(256)

#define DEVICE_MI300A 0x74a0

struct listing {
	struct rig_list *list;
	const struct machine *machine;
	char *products;
	unsigned int listed, denied;
};

static void name_product(const struct listing *listing, const struct kfd_node *node,
			 struct rig_gpu_info *info)
{
	const char *line;
	uint64_t revision;
	char start[32];

	if (sysfs_read_number(listing->machine, &revision, "/sys/bus/pci/devices/%s/revision",
			      node->bus))
		return;
	snprintf(start, sizeof(start), "\n%04X,\t%02X,\t", (uint16_t)node->device_id,
		 (uint8_t)revision);
	line = strstr(listing->products, start);
	if (!line)
		return;
	line += strlen(start);
	snprintf(info->product, sizeof(info->product), "%.*s", (int)strcspn(line, "\n"), line);
}

/* amdgpu has a version of its own only where it was built outside the kernel's tree. */
static void name_driver(const struct machine *machine, struct rig_gpu_info *info)
{
	char text[128];

	if (!sysfs_read(machine, text, sizeof(text), "/sys/module/amdgpu/version") ||
	    !sysfs_read(machine, text, sizeof(text), "/proc/sys/kernel/osrelease"))
		snprintf(info->driver_version, sizeof(info->driver_version), "%.63s", text);
}

static enum rig_card_type type_of(const struct kfd_node *node)
{
	static const struct {
		uint32_t first, last;
		enum rig_card_type type;
	} targets[] = {
		{ 90010, 90010, RIG_CARD_DISCRETE },	 { 90012, 90012, RIG_CARD_INTEGRATED },
		{ 90400, 90500, RIG_CARD_DISCRETE },	 { 100300, 100302, RIG_CARD_DISCRETE },
		{ 100305, 100306, RIG_CARD_INTEGRATED }, { 110000, 110002, RIG_CARD_DISCRETE },
		{ 110003, 110599, RIG_CARD_INTEGRATED }, { 120000, 120001, RIG_CARD_DISCRETE },
	};

	if (node->device_id == DEVICE_MI300A)
		return RIG_CARD_INTEGRATED;
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		if (node->gfx_target_version >= targets[i].first &&
		    node->gfx_target_version <= targets[i].last)
			return targets[i].type;
	return RIG_CARD_UNKNOWN;
}

static int add_gpu(struct listing *listing, const struct kfd_node *node)
{
	struct gpu gpu = {
		.info = { .memory_bytes = node->vram_bytes,
			  .compute_units = node->simd_count / node->simd_per_cu,
			  .type = type_of(node) },
		.vendor_id = node->vendor_id,
		.device_id = node->device_id,
		.key = node->number,
	};
	struct rig_gpu_info *info = &gpu.info;

	if (rig_amd_target_name(kfd_node_target(node), info->architecture))
		info->architecture[0] = '\0';
	snprintf(info->bus, sizeof(info->bus), "%s", node->bus);
	/* As rocminfo spells it. */
	if (node->unique_id)
		snprintf(info->uuid, sizeof(info->uuid), "GPU-%016" PRIx64, node->unique_id);
	name_product(listing, node, info);
	name_driver(listing->machine, info);
	listing->listed++;
	return list_add_gpu(listing->list, &gpu);
}

static int list_node(const char *name, void *context)
{
	struct listing *listing = context;
	struct kfd_node node;
	char *end;
	unsigned long number = strtoul(name, &end, 10);
	int err;

	if (*end || number >= KFD_NODES_MAX)
		return 0;
	err = kfd_node_read(listing->machine, number, &node);
	if (err == -EPERM || err == -EACCES) {
		listing->denied++;
		return 0;
	}
	return err || !node.simd_count ? err : add_gpu(listing, &node);
}

int kfd_list(struct rig_list *list)
{
	struct listing listing = { .list = list, .machine = list_machine(list) };
	int err;

	if (!sysfs_exists(listing.machine, KFD_NODES))
		return error_set(-ENOENT,
				 "the amdgpu driver is not loaded, or was built without KFD");
	listing.products = malloc(PRODUCTS_BYTES_MAX);
	if (!listing.products)
		return error_no_memory();
	if (sysfs_read(listing.machine, listing.products, PRODUCTS_BYTES_MAX, PRODUCTS))
		listing.products[0] = '\0';
	err = sysfs_visit(listing.machine, list_node, &listing, KFD_NODES);
	free(listing.products);
	if (err || listing.listed)
		return err;
	if (listing.denied)
		return error_set(
			-ENXIO,
			"this process is denied all of amdgpu's GPUs; give the container /dev/kfd and a /dev/dri/renderD node");
	return error_set(-ENXIO, "amdgpu has no GPU that can compute");
}
