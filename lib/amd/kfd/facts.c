// SPDX-License-Identifier: MIT
/* What the engine must know of a GPU, from KFD's topology, amdgpu's sysfs and the render node. */
#include <inttypes.h>
#include <stdio.h>

#include "amd/formats/gpu.h"
#include "amd/kfd/internal.h"
#include "core/util.h"

/* From Linux's amd/include/soc15_hw_ip.h. */
#define GC_HWID	   11
#define SDMA0_HWID 42

#define CU_BITMAP_ROWS 4

static int read_version_in(const char *folder, unsigned int block, struct rig_amd_version *version)
{
	const struct {
		const char *name;
		uint32_t *value;
	} parts[] = {
		{ "major", &version->major },
		{ "minor", &version->minor },
		{ "revision", &version->stepping },
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		uint64_t value;
		int err = sysfs_read_number(&this_machine, &value, "%s/ip_discovery/die/0/%u/0/%s",
					    folder, block, parts[i].name);

		if (err)
			return err;
		*parts[i].value = MIN(value, UINT32_MAX);
	}
	return 0;
}

/* A partition's render node belongs to a platform device, which has no table. */
static int read_version(const struct kfd_node *node, unsigned int block,
			struct rig_amd_version *version)
{
	char folder[64];

	snprintf(folder, sizeof(folder), "/sys/class/drm/renderD%" PRIu64 "/device",
		 node->drm_render_minor);
	if (!read_version_in(folder, block, version))
		return 0;
	snprintf(folder, sizeof(folder), "/sys/bus/pci/devices/%s", node->bus);
	if (read_version_in(folder, block, version))
		return error_prefix(-EIO, "amdgpu does not give the versions of the GPU's blocks");
	return 0;
}

/* Only GFX9 has the two modes. A kernel without shared virtual memory has no xnack either. */
static int read_modes(const struct kfd_card *card, struct rig_amd_gpu *gpu)
{
	struct kfd_ioctl_set_xnack_mode_args args = { .xnack_enabled = -1 };
	int err;

	if (gpu->target.major != 9)
		return 0;
	err = KFD_TRY(card->gpu->process, SET_XNACK_MODE, &args);
	if (err && err != -EPERM)
		return kfd_failure(err, "KFD's SET_XNACK_MODE");
	gpu->xnack = args.xnack_enabled > 0 ? RIG_AMD_MODE_ON : RIG_AMD_MODE_OFF;
	gpu->sramecc = card->node.capability & HSA_CAP_SRAM_EDCSUPPORTED ? RIG_AMD_MODE_ON :
									   RIG_AMD_MODE_OFF;
	return 0;
}

static uint32_t wgps_of(uint32_t cus)
{
	uint32_t wgps = 0;

	for (unsigned int wgp = 0; wgp < 16; wgp++)
		wgps |= !!(cus >> 2 * wgp & 3) << wgp;
	return wgps;
}

/* amdgpu gives the card's first die only, laid out as in its gfx_v11_0_get_cu_info(). */
static void set_masks(struct amd_facts *facts, const struct drm_amdgpu_info_device *info,
		      bool has_first_die)
{
	const struct rig_amd_gpu *gpu = &facts->gpu;
	uint32_t all = (UINT64_C(1) << amd_gpu_units_per_array(gpu)) - 1;
	uint32_t arrays = MIN(facts->arrays_per_engine, RIG_AMD_MASKS_PER_ENGINE);

	for (uint32_t engine = 0; engine < amd_gpu_engines(gpu); engine++) {
		for (uint32_t array = 0; array < arrays; array++) {
			uint32_t *mask =
				&facts->wgp_masks[engine * RIG_AMD_MASKS_PER_ENGINE + array];
			uint32_t column =
				array + engine / CU_BITMAP_ROWS * RIG_AMD_MASKS_PER_ENGINE;
			uint32_t cus;

			*mask = all;
			if (!has_first_die || engine >= gpu->engines_per_die ||
			    column >= ARRAY_SIZE(info->cu_bitmap[0]))
				continue;
			cus = info->cu_bitmap[engine % CU_BITMAP_ROWS][column];
			*mask &= gpu->gc.major >= 10 ? wgps_of(cus) : cus;
		}
	}
}

static int read_device_info(struct kfd_card *card, struct amd_facts *facts)
{
	struct drm_amdgpu_info_device info = { 0 };
	struct drm_amdgpu_info request = {
		.return_pointer = (uintptr_t)&info,
		.return_size = sizeof(info),
		.query = AMDGPU_INFO_DEV_INFO,
	};
	struct rig_amd_gpu checked;
	int err;

	if (amd_gpu_read(&checked, &facts->gpu))
		return error_prefix(-EIO, "what KFD reports of it is impossible");
	err = DRM_CALL(card->gpu, INFO, &request);
	if (err)
		return err;
	facts->clock_hz = info.gpu_counter_freq * UINT64_C(1000);
	set_masks(facts, &info, !card->node.partition);
	return 0;
}

int kfd_read_facts(struct kfd_card *card)
{
	const struct kfd_node *node = &card->node;
	struct amd_facts *facts = &card->card.facts;
	int err;

	*facts = (struct amd_facts){
		.gpu = {
			.size = sizeof(facts->gpu),
			.target = kfd_node_target(node),
			.dies = node->num_xcc,
			.engines_per_die =
				node->array_count / node->simd_arrays_per_engine / node->num_xcc,
			.cus_per_die = node->simd_count / node->simd_per_cu / node->num_xcc,
			.cus_per_array = node->cu_per_simd_array,
			.scratch_waves_per_cu = node->max_slots_scratch_cu,
		},
		.arrays_per_engine = node->simd_arrays_per_engine,
		.simds_per_cu = node->simd_per_cu,
		.waves_per_simd = node->max_waves_per_simd,
		.lds_bytes = KIB(node->lds_size_in_kb),
		.shared_base = card->gpu->shared_base,
		.private_base = card->gpu->private_base,
		.has_trap_handler = true,
		.has_visible_memory = node->is_vram_visible && card->gpu->hdp_page,
	};
	err = read_version(node, GC_HWID, &facts->gpu.gc) ?:
		      read_version(node, SDMA0_HWID, &facts->gpu.sdma);
	if (!err)
		err = read_modes(card, &facts->gpu);
	return err ?: read_device_info(card, facts);
}
