// SPDX-License-Identifier: MIT
/* The nodes in /dev, and the files of amdkfd/kfd_topology.c and amdgpu in sysfs. */
#include <grp.h>
#include <stdio.h>
#include <unistd.h>

#include "kfd/kfd.h"

#define TOPOLOGY  "/sys/devices/virtual/kfd/kfd/topology"
#define KFD_MAJOR 234
#define DRM_MAJOR 226
/* The stand-in is a kernel built without CONFIG_HSA_AMD_SVM. */
#define CAPABILITY_SVM 0x08000000
#define HIVE_ID	       0xa000000000000001

enum link_type {
	LINK_PCIE = 2,
	LINK_XGMI = 11
};
enum heap_type {
	HEAP_SYSTEM,
	HEAP_PUBLIC,
	HEAP_PRIVATE
};

struct property {
	const char *name; /* NULL leaves it out */
	uint64_t value;
};

#define WRITE(path, hidden, ...)                                       \
	do {                                                           \
		const struct property list[] = { __VA_ARGS__ };        \
		write_properties(path, hidden, list, KFD_COUNT(list)); \
	} while (0)

static void write_text(const char *path, bool hidden, const char *text)
{
	if (hidden)
		preload_unreadable(path);
	else
		preload_write(path, "%s", text);
}

static void write_properties(const char *path, bool hidden, const struct property *list,
			     size_t count)
{
	char text[KFD_PAGE], *at = text;

	for (size_t i = 0; i < count; i++)
		if (list[i].name)
			at += sprintf(at, "%s %" PRIu64 "\n", list[i].name, list[i].value);
	write_text(path, hidden, text);
}

static unsigned int number_of(const struct kfd_node *node)
{
	return node ? node->index + 1 : 0;
}

/* Here a NULL node is the CPU. */
static const char *path_of(const struct kfd_node *node, const char *name)
{
	return preload_path(TOPOLOGY "/nodes/%u/%s", number_of(node), name);
}

struct links {
	unsigned int direct, indirect;
};

static void write_link(const struct kfd_node *from, const struct kfd_node *to, struct links *links)
{
	bool xgmi = from && to && kfd_share_a_hive(from, to), direct = xgmi || !from || !to;
	const char *name = direct ? preload_path("io_links/%u/properties", links->direct++) :
				    preload_path("p2p_links/%u/properties", links->indirect++);

	WRITE(path_of(from, name), from && from->unreadable,
	      { "type", xgmi ? LINK_XGMI : LINK_PCIE }, { "version_major", 0 },
	      { "version_minor", 0 }, { "node_from", number_of(from) },
	      { "node_to", number_of(to) },
	      { "weight", xgmi	 ? 15 :
			  direct ? 20 :
				   40 },
	      { "min_latency", 0 }, { "max_latency", 0 }, { "min_bandwidth", xgmi ? 64000 : 312 },
	      { "max_bandwidth", 64000 }, { "recommended_transfer_size", 0 },
	      { kfd_machine()->version >= KFD_CHECKS_QUEUES ? "recommended_sdma_engine_id_mask" :
							      NULL,
		0 },
	      { "flags", from ? 1 : 3 });
}

static struct links write_links(const struct kfd_node *from)
{
	struct links links = { 0 };

	preload_folder(path_of(from, "io_links"));
	preload_folder(path_of(from, "p2p_links"));
	if (from)
		write_link(from, NULL, &links);
	for_each_node(to)
		if (from ? to != from && kfd_reaches(from, to) : !kfd_machine()->small_bar)
			write_link(from, to, &links);
	return links;
}

static void write_bank(const struct kfd_node *node, enum heap_type heap, uint64_t bytes,
		       uint32_t width, uint32_t mhz)
{
	WRITE(path_of(node, "mem_banks/0/properties"), node && node->unreadable,
	      { "heap_type", heap }, { "size_in_bytes", bytes }, { "flags", 0 }, { "width", width },
	      { "mem_clk_max", mhz });
}

static void write_cpu(void)
{
	struct links links = write_links(NULL);

	preload_folder(path_of(NULL, "caches"));
	preload_write(path_of(NULL, "gpu_id"), "0\n");
	preload_write(path_of(NULL, "name"), "\n");
	write_bank(NULL, HEAP_SYSTEM, sysconf(_SC_PHYS_PAGES) * getpagesize(), 64, 4800);
	WRITE(path_of(NULL, "properties"), false,
	      { "cpu_cores_count", sysconf(_SC_NPROCESSORS_ONLN) }, { "simd_count", 0 },
	      { "mem_banks_count", 1 }, { "caches_count", 0 }, { "io_links_count", links.direct },
	      { "p2p_links_count", 0 }, { "cpu_core_id_base", 0 }, { "simd_id_base", 0 },
	      { "max_waves_per_simd", 0 }, { "lds_size_in_kb", 0 }, { "gds_size_in_kb", 0 },
	      { "num_gws", 0 }, { "wave_front_size", 0 }, { "array_count", 0 },
	      { "simd_arrays_per_engine", 0 }, { "cu_per_simd_array", 0 }, { "simd_per_cu", 0 },
	      { "max_slots_scratch_cu", 0 }, { "gfx_target_version", 0 }, { "vendor_id", 0 },
	      { "device_id", 0 }, { "location_id", 0 }, { "domain", 0 }, { "drm_render_minor", 0 },
	      { "hive_id", 0 }, { "num_sdma_engines", 0 }, { "num_sdma_xgmi_engines", 0 },
	      { "num_sdma_queues_per_engine", 0 }, { "num_cp_queues", 0 },
	      { "max_engine_clk_ccompute", 2750 });
}

static uint64_t unique_id(const struct preload_card *card)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (const char *at = card->name; *at; at++)
		hash = (hash ^ *at) * 0x100000001b3;
	return hash;
}

static uint32_t first_simd(const struct kfd_node *node)
{
	return 0x80001000 + 0x400 * node->index;
}

static void write_gpu_properties(const struct kfd_node *node, struct links links)
{
	const struct kfd_model *model = node->model;
	const struct amdcp_chip *chip = node->chip;
	enum kfd_version version = kfd_machine()->version;
	bool has_sizes = version >= KFD_PUBLISHES_SIZES, in_hive = false;

	for_each_node(other)
		in_hive |= other != node && kfd_share_a_hive(node, other);
	WRITE(path_of(node, "properties"), node->unreadable, { "cpu_cores_count", 0 },
	      { "simd_count", node->cus * chip->simds_per_cu }, { "mem_banks_count", 1 },
	      { "caches_count", 2 }, { "io_links_count", links.direct },
	      { "p2p_links_count", links.indirect }, { "cpu_core_id_base", 0 },
	      { "simd_id_base", first_simd(node) }, { "max_waves_per_simd", chip->waves_per_simd },
	      { "lds_size_in_kb", chip->lds_bytes >> 10 }, { "gds_size_in_kb", 0 },
	      { "num_gws", 64 }, { "wave_front_size", chip->level == AMDCP_GFX9 ? 64 : 32 },
	      { "array_count", node->dies * chip->engines * chip->arrays },
	      { "simd_arrays_per_engine", chip->arrays },
	      { "cu_per_simd_array", chip->cus_per_array }, { "simd_per_cu", chip->simds_per_cu },
	      { "max_slots_scratch_cu", chip->scratch_slots_per_cu },
	      { "gfx_target_version", chip->target }, { "vendor_id", model->pci.vendor },
	      { "device_id", model->pci.device },
	      { "location_id",
		node->card->bus_number << 8 | node->card->slot << 3 | node->partition },
	      { "domain", node->card->domain },
	      { "drm_render_minor", KFD_FIRST_RENDER_MINOR + node->index },
	      { "hive_id", !in_hive			      ? 0 :
			   preload_number("RIG_SIM_NO_PEERS") ? unique_id(node->card) :
								HIVE_ID + model->pci.device },
	      { "num_sdma_engines", 2 }, { "num_sdma_xgmi_engines", node->xgmi_engines },
	      { "num_sdma_queues_per_engine", model->sdma_queues_per_engine },
	      { "num_cp_queues", model->cp_queues },
	      { has_sizes ? "cwsr_size" : NULL, node->save_bytes },
	      { has_sizes ? "ctl_stack_size" : NULL, node->control_stack_bytes },
	      { "max_engine_clk_fcompute", model->engine_mhz }, { "local_mem_size", 0 },
	      { "fw_version", model->firmware },
	      { "capability", model->capability & ~CAPABILITY_SVM },
	      { has_sizes ? "capability2" : NULL, chip->level == AMDCP_GFX9 },
	      { version >= KFD_HAS_RUNTIME ? "debug_prop" : NULL, model->debug_properties },
	      { "sdma_fw_version", model->sdma_firmware }, { "unique_id", unique_id(node->card) },
	      { version >= KFD_HAS_RUNTIME || chip->dies > 1 ? "num_xcc" : NULL, node->dies },
	      { "max_engine_clk_ccompute", 2750 });
}

static void write_gpu(const struct kfd_node *node)
{
	const struct kfd_model *model = node->model;

	write_text(path_of(node, "gpu_id"), node->unreadable, preload_path("%u\n", node->gpu_id));
	write_text(path_of(node, "name"), node->unreadable, "ip discovery\n");
	write_bank(node, kfd_machine()->small_bar ? HEAP_PRIVATE : HEAP_PUBLIC, node->vram_bytes,
		   model->memory_width, model->memory_mhz);
	for (unsigned int level = 1; level <= 2; level++)
		WRITE(path_of(node, preload_path("caches/%u/properties", level - 1)),
		      node->unreadable, { "processor_id_low", first_simd(node) },
		      { "level", level }, { "size", level == 1 ? 32 : model->l2_kib },
		      { "cache_line_size", 128 }, { "cache_lines_per_tag", 0 },
		      { "association", 0 }, { "latency", 0 }, { "type", 9 });
	write_gpu_properties(node, write_links(node));
}

static void write_block(const char *device, const char *name, unsigned int id,
			const uint8_t version[3])
{
	static const char *const parts[] = { "major", "minor", "revision" };

	for (size_t i = 0; i < KFD_COUNT(parts); i++)
		preload_write(preload_path("%s/ip_discovery/die/0/%u/0/%s", device, id, parts[i]),
			      "%u\n", version[i]);
	preload_link(preload_path("%s/ip_discovery/die/0/%s", device, name),
		     preload_path("%u", id));
}

static void write_card(const struct kfd_node *node)
{
	const struct kfd_model *model = node->model;
	struct preload_pci pci = model->pci;
	char device[64];

	if (kfd_machine()->small_bar)
		pci.bar_bytes[0] = 256 << 20;
	preload_pci_device(node->card, &pci);
	snprintf(device, sizeof(device), "/sys/bus/pci/devices/%s", node->card->bus);
	/* The hardware ids of soc15_hw_ip.h. */
	write_block(device, "GC", 11, model->gc);
	write_block(device, "SDMA0", 42, model->sdma);
	write_block(device, "NBIF", 108, model->nbio);
	preload_write(preload_path("%s/mem_info_vram_total", device), "%" PRIu64 "\n",
		      preload_number("RIG_SIM_MEMORY") ?: model->vram_bytes);
	preload_write(preload_path("%s/unique_id", device), "%016" PRIx64 "\n",
		      unique_id(node->card));
}

/* A partition after the first hangs from a platform device, which has none of the card's files. */
static void write_render_node(const struct kfd_node *node, mode_t mode, gid_t group)
{
	unsigned int minor = KFD_FIRST_RENDER_MINOR + node->index;
	char device[64], folder[96];

	if (node->partition)
		snprintf(device, sizeof(device), "devices/platform/amdgpu_xcp_%u", node->index);
	else
		snprintf(device, sizeof(device), "bus/pci/devices/%s", node->card->bus);
	snprintf(folder, sizeof(folder), "/sys/class/drm/renderD%u", minor);
	preload_node(preload_path("/dev/dri/renderD%u", minor), &kfd_render_driver, DRM_MAJOR,
		     minor, mode, group);
	preload_replace(folder);
	preload_folder(preload_path("/sys/%s/drm/renderD%u", device, minor));
	/* libdrm tells GPUs apart by this name. */
	preload_folder(preload_path("/sys/%s/drm/card%u", device, node->index));
	preload_link(preload_path("%s/device", folder), preload_path("../../../%s", device));
	preload_write(preload_path("%s/dev", folder), "%u:%u\n", DRM_MAJOR, minor);
	preload_write(preload_path("%s/uevent", folder),
		      "MAJOR=%u\nMINOR=%u\nDEVNAME=dri/renderD%u\nDEVTYPE=drm_minor\n", DRM_MAJOR,
		      minor, minor);
	preload_link(preload_path("/sys/dev/char/%u:%u", DRM_MAJOR, minor),
		     preload_path("../../class/drm/renderD%u", minor));
}

static gid_t render_group(void)
{
	const struct group *group = getgrnam("render") ?: getgrnam("video");

	return group ? group->gr_gid : 0;
}

void kfd_present(void)
{
	mode_t mode = kfd_machine()->no_permission ? 0660 : 0666;
	gid_t group;

	if (!kfd_machine()->node_count)
		return;
	group = render_group();
	for_each_node(node) {
		if (!node->partition)
			write_card(node);
		write_render_node(node, mode, group);
	}
	preload_list("/dev/dri");
	preload_list("/sys/class/drm");
	preload_replace("/sys/class/kfd");
	preload_replace("/sys/devices/virtual/kfd");
	if (kfd_machine()->absent)
		return;
	preload_node("/dev/kfd", &kfd_driver, KFD_MAJOR, 0, mode, group);
	preload_link("/sys/class/kfd/kfd", "../../devices/virtual/kfd/kfd");
	preload_write(TOPOLOGY "/generation_id", "%u\n", 1 + kfd_machine()->node_count);
	WRITE(TOPOLOGY "/system_properties", false, { "platform_oem", 0 }, { "platform_id", 0 },
	      { "platform_rev", 0 });
	write_cpu();
	for_each_node(node)
		write_gpu(node);
}
