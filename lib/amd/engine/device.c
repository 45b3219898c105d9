// SPDX-License-Identifier: MIT
/* Opening and closing, and what a device says of itself. */
#include <inttypes.h>
#include <stdlib.h>

#include "amd/engine/stream.h"
#include "amd/formats/gpu.h"
#include "amd/formats/object.h"
#include "amd/formats/registers.h"
#include "amd/formats/resources.h"
#include "core/util.h"

#define WAVES_PER_SIMD_MAX 32
#define LDS_BYTES_MAX	   KIB(160)
#define CLOCK_HZ_MAX	   UINT64_C(10000000000)

int amd_engine_supports(struct rig_amd_version target)
{
	static const struct {
		uint32_t major, minor, first_stepping;
	} families[] = { { 9, 4, 2 }, { 9, 5, 0 }, { 11, 0, 0 }, { 11, 5, 0 }, { 12, 0, 0 } };
	char name[RIG_AMD_TARGET_NAME_BYTES] = "";

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (target.major == families[i].major && target.minor == families[i].minor &&
		    target.stepping >= families[i].first_stepping &&
		    amd_processor_by_version(target))
			return 0;
	return error_set(-EOPNOTSUPP,
			 "rig drives gfx942, gfx950, GFX11 and GFX12.0, and this is %s",
			 rig_amd_target_name(target, name) ? "older, or unknown to it" : name);
}

static int check_limits(const struct amd_facts *facts)
{
	const struct {
		const char *name;
		uint64_t value, min, max;
	} limits[] = {
		{ "SIMDs in a compute unit", facts->simds_per_cu, 2, 4 },
		{ "waves on a SIMD", facts->waves_per_simd, 1, WAVES_PER_SIMD_MAX },
		{ "bytes of LDS", facts->lds_bytes, 1, LDS_BYTES_MAX },
		{ "ticks of its clock in a second", facts->clock_hz, 1, CLOCK_HZ_MAX },
		{ "dies", facts->gpu.dies, 1, facts->gpu.gc.major == 9 ? RIG_AMD_MAX_DIES : 1 },
		{ "as its GC's generation", facts->gpu.gc.major, facts->gpu.target.major,
		  facts->gpu.target.major },
		{ "as its SDMA's generation", facts->gpu.sdma.major, 4, 7 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		if (limits[i].value < limits[i].min || limits[i].value > limits[i].max)
			return error_set(
				-EIO,
				"it reports %" PRIu64 " %s; rig expects %" PRIu64 " to %" PRIu64,
				limits[i].value, limits[i].name, limits[i].min, limits[i].max);
	return 0;
}

static int check_facts(const struct amd_facts *facts)
{
	struct rig_amd_gpu gpu;
	int err = amd_engine_supports(facts->gpu.target);

	if (err)
		return err;
	if (amd_gpu_read(&gpu, &facts->gpu) ||
	    amd_gpu_check_masks(&gpu, facts->wgp_masks,
				amd_gpu_engines(&gpu) * RIG_AMD_MASKS_PER_ENGINE))
		return error_prefix(-EIO, "what it reports of itself is impossible");
	return check_limits(facts);
}

static void set_limits(struct rig_device_info *info, const struct amd_facts *facts)
{
	info->features = RIG_FEATURE_REGISTER | RIG_FEATURE_QUEUE_MASK |
			 (facts->has_visible_memory ? RIG_FEATURE_MAPPED_MEMORY : 0);
	info->warp_threads = facts->gpu.target.major == 9 ? 64 : 32;
	info->max_block_threads = AMD_MAX_GROUP_THREADS;
	for (int axis = 0; axis < 3; axis++) {
		info->max_block[axis] = AMD_MAX_GROUP_THREADS;
		/* GFX12 gives a wave only 16 bits of its group's Y and Z. */
		info->max_grid[axis] = axis ? UINT16_MAX : INT32_MAX;
	}
	info->max_shared_bytes = facts->lds_bytes;
	info->max_unit_threads = facts->simds_per_cu * facts->waves_per_simd * AMD_MAX_LANES;
	info->mask_units = facts->gpu.dies * facts->gpu.cus_per_die;
}

static void close_device(struct rig_device *core)
{
	struct amd_device *device = amd_device_of(core);

	amd_copiers_destroy(device);
	amd_peers_leave(device);
	amd_timelines_destroy(device);
	amd_heaps_destroy(device);
	device->card->ops->close(device->card);
	pthread_mutex_destroy(&device->profile_lock);
	pthread_mutex_destroy(&device->pools_lock);
	pthread_mutex_destroy(&device->rings_lock);
	free(device);
}

static void forked(struct rig_device *core)
{
	struct amd_card *card = amd_device_of(core)->card;

	if (card->ops->forked)
		card->ops->forked(card);
}

static const struct {
	const char *name;
	size_t offset;
} properties[] = {
	{ "dies", offsetof(struct amd_facts, gpu.dies) },
	{ "shader_engines_per_die", offsetof(struct amd_facts, gpu.engines_per_die) },
	{ "shader_arrays_per_engine", offsetof(struct amd_facts, arrays_per_engine) },
	{ "compute_units_per_die", offsetof(struct amd_facts, gpu.cus_per_die) },
	{ "simds_per_compute_unit", offsetof(struct amd_facts, simds_per_cu) },
	{ "waves_per_simd", offsetof(struct amd_facts, waves_per_simd) },
	{ "scratch_waves_per_compute_unit", offsetof(struct amd_facts, gpu.scratch_waves_per_cu) },
};

static const char *property_name(const struct rig_device *core, size_t index)
{
	(void)core;
	return index < ARRAY_SIZE(properties) ? properties[index].name : NULL;
}

static int property(struct rig_device *core, size_t index, int64_t *value)
{
	const void *field = (const char *)amd_device_of(core)->facts + properties[index].offset;

	*value = *(const uint32_t *)field;
	return 0;
}

#define OPS                                           \
	{                                             \
		.close = close_device,                \
		.property_name = property_name,       \
		.property = property,                 \
		.capability = amd_capability,         \
		.enable_peer = amd_enable_peer,       \
		.can_copy = amd_can_copy,             \
		.forked = forked,                     \
		.buffer_create = amd_buffer_create,   \
		.buffer_free = amd_buffer_free,       \
		.program_load = amd_program_load,     \
		.program_free = amd_program_free,     \
		.kernel_prepare = amd_kernel_prepare, \
		.global_prepare = amd_global_prepare, \
		.occupancy = amd_occupancy,           \
		.queue_create = amd_queue_create,     \
		.queue_free = amd_queue_free,         \
		.launch = amd_launch,                 \
		.copy = amd_copy,                     \
		.fill = amd_fill,                     \
		.graph_build = amd_graph_build,       \
		.graph_replay = amd_graph_replay,     \
		.graph_free = amd_graph_free,         \
		.wait_point = amd_wait_point,         \
		.signal = amd_signal,                 \
		.poll = amd_poll,                     \
		.timestamp = amd_timestamp,           \
		.sleep = amd_sleep,                   \
	}

/* The core takes devices with one table to be of one path, and so able to share memory. */
static const struct device_ops path_ops[] = { OPS, OPS };

int amd_engine_open(struct rig_device *core, struct amd_card *card)
{
	const struct amd_registers *registers;
	struct amd_device *device;
	int err = check_facts(&card->facts) ?: amd_registers_of(card->facts.gpu.gc, &registers);

	if (err)
		return err;
	device = calloc(1, sizeof(*device));
	if (!device)
		return error_no_memory();
	device->core = core;
	device->card = card;
	device->facts = &card->facts;
	device->registers = registers;
	pthread_mutex_init(&device->rings_lock, NULL);
	pthread_mutex_init(&device->pools_lock, NULL);
	pthread_mutex_init(&device->profile_lock, NULL);
	amd_heaps_init(device);
	amd_capability_init(device);
	set_limits(&core->info, device->facts);
	core->priv = device;
	core->ops = &path_ops[core->gpu.info.path == RIG_PATH_AMD];
	return 0;
}
