// SPDX-License-Identifier: MIT
/* The AMD path's tables, and an open GPU's life. */
#include <stdlib.h>
#include <string.h>

#include "amd/kfd/internal.h"
#include "amd/kfd/path.h"
#include "core/barrier.h"

static int alloc(struct amd_card *card, struct amd_memory *memory)
{
	return kfd_memory_alloc(kfd_card_of(card)->gpu, memory);
}

static void free_memory(struct amd_card *card, struct amd_memory *memory)
{
	kfd_memory_free(kfd_card_of(card)->gpu, memory);
}

static bool reaches(struct amd_card *base, struct amd_card *owner_base)
{
	const struct kfd_card *card = kfd_card_of(base), *owner = kfd_card_of(owner_base);
	uint32_t number = card->node.number;

	return card->gpu == owner->gpu || owner->peers[number / 64] >> number % 64 & 1;
}

static int map_peer(struct amd_card *card, struct amd_card *owner, struct amd_memory *memory,
		    void **priv)
{
	int err;

	(void)owner;
	(void)priv;
	kfd_lock();
	err = kfd_memory_share(kfd_card_of(card)->gpu, memory);
	kfd_unlock();
	return err;
}

static void unmap_peer(struct amd_card *card, struct amd_card *owner, struct amd_memory *memory,
		       void *priv)
{
	(void)owner;
	(void)priv;
	kfd_lock();
	kfd_memory_unshare(kfd_card_of(card)->gpu, memory);
	kfd_unlock();
}

/*
 * amdgpu then reads another register, since reading this one upsets some platforms, but a process
 * has no other. The card's own doorbell cannot overtake the write.
 */
static void flush_hdp(struct amd_card *card)
{
	shared_write32(kfd_card_of(card)->gpu->hdp_page + KFD_MMIO_REMAP_HDP_MEM_FLUSH_CNTL, 1);
}

/* A context holds the state until it is freed. GFX9.4 has none, and counts without. */
static int hold_stable_power(struct amd_card *base)
{
	struct kfd_card *card = kfd_card_of(base);
	union drm_amdgpu_ctx args;
	int err;

	if (base->facts.gpu.gc.major == 9)
		return 0;
	err = kfd_context_create(card->gpu, &card->power_context);
	if (err)
		return err;
	args = (union drm_amdgpu_ctx){ .in = { .op = AMDGPU_CTX_OP_SET_STABLE_PSTATE,
					       .flags = AMDGPU_CTX_STABLE_PSTATE_STANDARD,
					       .ctx_id = card->power_context } };
	err = DRM_TRY(card->gpu, CTX, &args);
	if (!err)
		return 0;
	kfd_context_free(card->gpu, &card->power_context);
	if (err == -EBUSY)
		return error_set(err, "another profiler holds the GPU's stable power state");
	return kfd_failure(err, "amdgpu's SET_STABLE_PSTATE");
}

static void close_card(struct amd_card *base)
{
	struct kfd_card *card = kfd_card_of(base);

	kfd_context_free(card->gpu, &card->power_context);
	kfd_wake_destroy(card);
	if (card->gpu)
		kfd_gpu_put(card->gpu);
	free(card);
}

static const struct amd_card_ops card_ops = {
	.close = close_card,
	.alloc = alloc,
	.free = free_memory,
	.reaches = reaches,
	.map_peer = map_peer,
	.unmap_peer = unmap_peer,
	.ring_create = kfd_ring_create,
	.ring_destroy = kfd_ring_destroy,
	.ring_mask = kfd_ring_mask,
	.flush_hdp = flush_hdp,
	.sleep = kfd_sleep,
	.hold_stable_power = hold_stable_power,
};

static int find_node(const struct machine *machine, const struct gpu *listed, struct kfd_node *node)
{
	int err = kfd_node_read(machine, listed->key, node);

	if (err)
		return err;
	if (!node->simd_count || strcmp(node->bus, listed->info.bus))
		return error_set(-ENOENT, "KFD's GPUs have changed since they were listed");
	return amd_engine_supports(kfd_node_target(node));
}

static int probe(const struct machine *machine, const struct gpu *listed)
{
	struct kfd_node node;
	int err = find_node(machine, listed, &node);

	return err || !machine_is_live(machine) ? err : kfd_check_access(&node);
}

static int check_running(struct kfd_card *card)
{
	if (!kfd_sleep(&card->card, 0))
		return 0;
	return error_set(
		-EIO,
		"KFD runs no more of this process's work on it, after: %s; restart the program",
		rig_error_message());
}

static int open_card(struct rig_device *device, const struct rig_open_options *options)
{
	struct kfd_card *card = calloc(1, sizeof(*card));
	int err;

	(void)options;
	if (!card)
		return error_no_memory();
	card->card.ops = &card_ops;
	err = find_node(&this_machine, &device->gpu, &card->node) ?:
		      kfd_gpu_get(&card->node, &card->gpu);
	if (!err)
		err = check_running(card) ?: kfd_read_facts(card);
	if (!err)
		err = kfd_node_read_peers(&card->node, card->peers) ?: kfd_wake_create(card);
	if (!err)
		err = amd_engine_open(device, &card->card);
	if (err)
		close_card(&card->card);
	return err;
}

const struct path amd_kfd_path = { .list = kfd_list, .open = open_card, .probe = probe };
