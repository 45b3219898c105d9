// SPDX-License-Identifier: MIT
/* The engine's life, limits and properties, and its table for the core. */
#include <stdio.h>
#include <stdlib.h>

#include "core/log.h"
#include "core/util.h"
#include "nv/engine/engine.h"

/* The fields of a token, from NV_CTRL_VF_DOORBELL in dev_ctrl.h. */
#define TOKEN_CHANNEL(token) ((token) & 0xfff)
#define TOKEN_RUNLIST(token) ((token) >> 16 & 0x7f)

#define SMS_PER_TPC_MAX 2

/* The names are the CUDA path's, where it has them. */
#define PROPERTIES(X)                                        \
	X("compute_capability_major", chip->sm / 10)         \
	X("compute_capability_minor", chip->sm % 10)         \
	X("gpcs", facts->gpcs)                               \
	X("max_unit_blocks", chip->max_blocks)               \
	X("max_unit_shared_bytes", KIB(chip->shared_kib))    \
	X("reserved_shared_bytes", NV_RESERVED_SHARED_BYTES) \
	X("thread_local_bytes", engine->local_bytes)

#define PROPERTY_NAME(name, value)  name,
#define PROPERTY_VALUE(name, value) value,

static const char *const property_names[] = { PROPERTIES(PROPERTY_NAME) };

static const char *property_name(const struct rig_device *device, size_t index)
{
	if (index == ARRAY_SIZE(property_names) && nv_engine_of(device)->card->ops->free_bytes)
		return "free_memory_bytes";
	return index < ARRAY_SIZE(property_names) ? property_names[index] : NULL;
}

static int property(struct rig_device *device, size_t index, int64_t *value)
{
	const struct nv_engine *engine = nv_engine_of(device);
	const struct nv_facts *facts = &engine->card->facts;
	const struct nv_chip *chip = engine->chip;
	const int64_t values[] = { PROPERTIES(PROPERTY_VALUE) };
	uint64_t free_bytes;
	int err;

	if (index < ARRAY_SIZE(values)) {
		*value = values[index];
		return 0;
	}
	err = device_usable(device) ?: engine->card->ops->free_bytes(engine->card, &free_bytes);
	if (!err)
		*value = free_bytes;
	return err;
}

static bool native(enum object_type type, void *object, enum rig_native kind, uintptr_t *handle)
{
	const struct nv_queue *queue;
	uint32_t token;

	if (type != OBJECT_QUEUE ||
	    (kind != RIG_NATIVE_NV_CHANNEL && kind != RIG_NATIVE_NV_RUNLIST))
		return false;
	queue = ((const struct rig_queue *)object)->priv;
	token = queue->lanes[NV_LANE_COMPUTE].channel.token;
	*handle = kind == RIG_NATIVE_NV_CHANNEL ? TOKEN_CHANNEL(token) : TOKEN_RUNLIST(token);
	return true;
}

static void forked(struct rig_device *device)
{
	struct nv_card *card = nv_engine_of(device)->card;

	if (card->ops->forked)
		card->ops->forked(card);
}

static void close_device(struct rig_device *device)
{
	struct nv_engine *engine = nv_engine_of(device);

	nv_queues_destroy(engine);
	nv_heaps_destroy(engine);
	nv_peers_leave(engine);
	engine->card->ops->close(engine->card);
	pthread_mutex_destroy(&engine->fault_lock);
	pthread_mutex_destroy(&engine->setup_lock);
	free(engine);
}

/* The core lets two devices share memory if they have the same table, so each path has a copy. */
static const struct device_ops ops_by_path[] = {
	[0 ... RIG_PATH_NV_PCI] = {
		.close = close_device,
		.property_name = property_name,
		.property = property,
		.enable_peer = nv_enable_peer,
		.can_copy = nv_can_copy,
		.forked = forked,
		.buffer_create = nv_buffer_create,
		.buffer_free = nv_buffer_free,
		.program_load = nv_program_load,
		.program_free = nv_program_free,
		.kernel_prepare = nv_kernel_prepare,
		.global_prepare = nv_global_prepare,
		.occupancy = nv_occupancy,
		.queue_create = nv_queue_create,
		.queue_free = nv_queue_free,
		.launch = nv_launch,
		.copy = nv_copy,
		.fill = nv_fill,
		.wait_point = nv_wait_point,
		.signal = nv_signal,
		.graph_build = nv_graph_build,
		.graph_replay = nv_graph_replay,
		.graph_free = nv_graph_free,
		.poll = nv_poll,
		.timestamp = nv_timestamp,
		.sleep = nv_sleep,
		.native = native,
	},
};

static int check_facts(const struct nv_facts *facts)
{
	const struct nv_chip *chip = facts->chip;

	if (facts->gpcs && facts->tpcs >= facts->gpcs &&
	    facts->tpcs <= nv_qmd_mask_bits(chip->qmd) && facts->sms_per_tpc &&
	    facts->sms_per_tpc <= SMS_PER_TPC_MAX && facts->warps_per_sm >= chip->max_warps &&
	    facts->warps_per_sm <= 2 * chip->max_warps)
		return 0;
	return error_set(
		-EIO,
		"it reports %u GPCs, %u TPCs, %u SMs a TPC and %u warps an SM, which no %s has",
		facts->gpcs, facts->tpcs, facts->sms_per_tpc, facts->warps_per_sm, chip->family);
}

/* The limits are those of the CUDA C++ Programming Guide, "Compute Capabilities". */
static void describe(struct rig_device *device, const struct nv_facts *facts)
{
	struct rig_gpu_info *gpu = &device->gpu.info;
	const struct nv_chip *chip = facts->chip;

	device->info = (struct rig_device_info){
		.size = sizeof(device->info),
		.gpu = gpu,
		.features = RIG_FEATURE_REGISTER | RIG_FEATURE_QUEUE_MASK |
			    RIG_FEATURE_LAUNCH_MASK | RIG_FEATURE_TIME_SLICE |
			    (facts->has_visible_memory ? RIG_FEATURE_MAPPED_MEMORY : 0),
		.warp_threads = NV_WARP_THREADS,
		.max_block_threads = NV_MAX_BLOCK_THREADS,
		.max_block = { NV_MAX_BLOCK_THREADS, NV_MAX_BLOCK_THREADS, 64 },
		.max_grid = { INT32_MAX, UINT16_MAX, UINT16_MAX },
		.max_shared_bytes = KIB(chip->shared_kib) - NV_RESERVED_SHARED_BYTES,
		.max_unit_threads = chip->max_warps * NV_WARP_THREADS,
		.mask_units = facts->tpcs,
	};
	snprintf(gpu->architecture, sizeof(gpu->architecture), "sm_%u", chip->sm);
	gpu->compute_units = facts->tpcs * facts->sms_per_tpc;
	gpu->memory_bytes = facts->memory_bytes;
	gpu->type = gpu->type ?: RIG_CARD_DISCRETE;
}

int nv_engine_open(struct rig_device *device, struct nv_card *card)
{
	struct nv_engine *engine;
	int err = check_facts(&card->facts);

	if (err)
		return err;
	engine = calloc(1, sizeof(*engine));
	if (!engine)
		return error_no_memory();
	engine->device = device;
	engine->card = card;
	engine->chip = card->facts.chip;
	engine->local_bytes = nv_local_bytes_for(0);
	pthread_mutex_init(&engine->setup_lock, NULL);
	pthread_mutex_init(&engine->fault_lock, NULL);
	nv_heaps_init(engine);
	describe(device, &card->facts);
	device->priv = engine;
	device->ops = &ops_by_path[device->gpu.info.path];
	nv_peers_join(engine);
	log_line(device->gpu.info.name, "a %s with %u TPCs in %u GPCs", engine->chip->family,
		 card->facts.tpcs, card->facts.gpcs);
	return 0;
}
