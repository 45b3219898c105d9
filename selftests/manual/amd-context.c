// SPDX-License-Identifier: MIT
/* The same as context.c, for the pages about amd_abi.h. */
#include "must.h"

static char file[1 << 20], host[1 << 20], samples[1 << 20];
static uint32_t words[1 << 16], filter[1];

int main(void)
{
	const uint64_t gpu_address = 1 << 20, filter_address = 2 << 20, sample_address = 3 << 20;
	struct rig_amd_trace_buffers buffers = { .size = sizeof(buffers) };
	struct rig_amd_bundle_entry entry = { .size = sizeof(entry) };
	struct rig_amd_trace_setup setup = { .size = sizeof(setup) };
	FILE *stream = fopen("lib/cli/check/kernels.bundle", "r");
	size_t capacity = sizeof(words) / sizeof(words[0]), count;
	const struct rig_amd_capability *amd;
	uint32_t chosen, slot = 0, engine = 0;
	struct rig_amd_layout *layout;
	struct rig_amd_bundle *bundle;
	struct rig_device *device;
	uint64_t waves;

	must(rig_open(NULL, NULL, &device));
	must(rig_device_capability(device, RIG_AMD_CAPABILITY, (const void **)&amd));
	must(rig_amd_bundle_parse(file, fread(file, 1, sizeof(file), stream), &bundle));
	must(rig_amd_bundle_select(bundle, amd->gpu, &chosen));
	must(rig_amd_bundle_get_entry(bundle, chosen, &entry));

	struct rig_queue *queue = rig_device_queue(device);
	const struct rig_amd_gpu *gpu = amd->gpu;
	const uint32_t *masks = amd->wgp_masks;
	size_t mask_count = amd->wgp_mask_count;
	const void *data = entry.data;
	uint64_t bytes = entry.bytes;

#include FRAGMENT
	rig_close(device);
	return 0;
}
