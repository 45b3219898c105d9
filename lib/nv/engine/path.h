/* SPDX-License-Identifier: MIT */
/*
 * What a path gives the NVIDIA engine: a client of the resource manager with an address space,
 * memory, each channel's own memory, the doorbell, faults, and the GPU's facts. The engine makes
 * the groups and channels, and does not know which path it is on.
 *
 * Any thread may call any function, and several may at once, except that the calls about groups
 * and channels of one card never overlap. Errors are as in core/path.h: -ENODEV loses the device,
 * and the functions that free are called on a lost device too.
 */
#ifndef RIG_NV_ENGINE_PATH_H
#define RIG_NV_ENGINE_PATH_H

#include "core/path.h"
#include "core/ranges.h"
#include "nv/formats/chip.h"
#include "nv/rm/rm.h"

#define NV_HUGE_PAGE_BYTES (UINT64_C(2) << 20)

/* The NV0080_CTRL_GR_INFO_INDEX values, of ctrl0080gr.h, that the engine needs. */
enum nv_gr_info {
	NV_GR_INFO_SHADER_PIPE_COUNT = 0x07,	 /* working GPCs */
	NV_GR_INFO_SHADER_PIPE_SUB_COUNT = 0x09, /* working TPCs */
	NV_GR_INFO_SM_VERSION = 0x0c,
	NV_GR_INFO_MAX_WARPS_PER_SM = 0x0d,
	NV_GR_INFO_LITTER_NUM_SM_PER_TPC = 0x20,
};

/* The engine checks these, since they come from hardware. */
struct nv_facts {
	const struct nv_chip *chip;
	uint32_t gpcs, tpcs, sm_version, warps_per_sm, sms_per_tpc; /* as above */
	uint64_t memory_bytes;
	bool has_visible_memory; /* some VRAM can be NV_MEMORY_VISIBLE */
};

enum nv_memory_kind {
	NV_MEMORY_DEVICE,  /* VRAM; the GPU caches it, and may run code from it */
	NV_MEMORY_VISIBLE, /* the same, mapped for the host too */
	NV_MEMORY_HOST,	   /* host pages, snooped, that the GPU does not keep in its L2 cache */
	NV_MEMORY_USER,	   /* the same, but the caller's own pages, at @host */
};

/*
 * One mapping. The engine chooses @address, which has nothing to do with @host. It divides large
 * mappings among small buffers.
 */
struct nv_memory {
	enum nv_memory_kind kind;
	uint64_t bytes;	  /* whole huge pages of VRAM, or else whole pages of the host's */
	uint64_t address; /* aligned to a huge page, and alone in the huge pages that it touches */
	void *host;	  /* NULL for NV_MEMORY_DEVICE */
	void *priv;
};

struct nv_group {
	struct nv_rm_group rm;
	void *priv; /* the path's; NULL at first */
};

/*
 * Every channel is on the graphics runlist, in a group, and has one engine object. A group's first
 * channel is a compute channel. Channels join a group while its others run. They leave when the
 * device is lost or closed, or when making their queue fails.
 */
struct nv_channel {
	struct nv_group *group;
	bool copies;	 /* its object is the copy class, and not the compute class */
	uint32_t handle; /* from channel_bind() on */
	uint32_t object; /* from channel_start() on, as is the next */
	uint32_t token;	 /* as RM gave it; channel_start() adds what that lacks */

	/* channel_prepare() sets these. */
	void *userd; /* zeroed; in host memory, or in VRAM through the BAR */
	/* Zeroed, in host memory. A path may write it itself, the status last. */
	struct nv_notification *notifier;
	void *priv;
};

/* An open GPU, within the path's own struct. */
struct nv_card {
	const struct nv_card_ops *ops;
	struct nv_facts facts;
	struct nv_rm rm; /* with its device, subdevice and address space */
	void *doorbell;	 /* NV_VIRTUAL_FUNCTION_DOORBELL, at 0x90 of the usermode region */
};

struct nv_card_ops {
	/* The last call. Every channel, every group and all memory have been freed. */
	void (*close)(struct nv_card *card);
	/*
	 * Optional. The last call in the child of a fork, in place of all that free. It closes the
	 * card's files, so that the child does not keep the card after its parent.
	 */
	void (*forked)(struct nv_card *card);

	/*
	 * Given the kind, bytes and address (and a user's host), maps it and sets the rest. The
	 * contents are undefined.
	 */
	int (*alloc)(struct nv_card *card, struct nv_memory *memory);
	/* No peer maps it any more. */
	void (*free)(struct nv_card *card, struct nv_memory *memory);
	/* Optional. */
	int (*free_bytes)(struct nv_card *card, uint64_t *bytes);

	/*
	 * Maps the memory of another card of the same path at its own address, once. *@priv is for
	 * unmap_peer(). VRAM that @card cannot reach is -EOPNOTSUPP, and copies then go through the
	 * host. Host memory can always be reached.
	 */
	int (*map_peer)(struct nv_card *card, struct nv_card *owner, struct nv_memory *memory,
			void **priv);
	void (*unmap_peer)(struct nv_card *card, struct nv_card *owner, struct nv_memory *memory,
			   void *priv);
	/* Whether map_peer() may take @owner's VRAM. */
	bool (*reaches)(struct nv_card *card, struct nv_card *owner);

	/*
	 * A channel is made in this order: channel_prepare(), RM's channel, channel_bind(), RM's
	 * engine object, its token, channel_start(), and the scheduling of its group. @params comes
	 * with the ring, the context share and the engine type, and the path adds the rest.
	 */
	int (*channel_prepare)(struct nv_card *card, struct nv_channel *channel,
			       struct nv_rm_channel_params *params);
	/* Optional. */
	int (*channel_bind)(struct nv_card *card, struct nv_channel *channel);
	int (*channel_start)(struct nv_card *card, struct nv_channel *channel);
	/*
	 * It ends with channel_stop(), if it was started; the freeing of RM's channel; and
	 * channel_release(), if it was prepared. By then none of its work may touch memory, even a
	 * kernel that never ends. When a device is lost, its channels go before any memory.
	 */
	void (*channel_stop)(struct nv_card *card, struct nv_channel *channel); /* optional */
	void (*channel_release)(struct nv_card *card, struct nv_channel *channel);
	/* Optional. RM's group has been freed. */
	void (*group_release)(struct nv_card *card, struct nv_group *group);

	/*
	 * Optional. Returns 0, or -ENODEV with the cause once the card has faulted or gone. While
	 * work is awaited, the engine calls it at most once a millisecond, before it reads the
	 * notifiers.
	 */
	int (*check)(struct nv_card *card);
	/*
	 * Optional. The channel's notifier is written: returns -ENODEV with a fuller cause, or 0.
	 */
	int (*explain)(struct nv_card *card, struct nv_channel *channel);
	/* Optional. Returns after @ns, or sooner at a channel's NON_STALL_INTERRUPT or a fault. */
	void (*sleep)(struct nv_card *card, uint64_t ns);
};

/*
 * The last step of a path's open(): sets @device's ops, priv and limits, and what its listing left
 * unknown. If it fails, it has freed what it allocated, and has not called close(). Devices can
 * share memory if their cards have the same ops.
 */
int nv_engine_open(struct rig_device *device, struct nv_card *card);

/*
 * GPU addresses that nothing else has, on any NVIDIA GPU of the process: whole huge pages, at
 * (*@range)->start. A path takes those of its own mappings from here too. They are above 2^36 and
 * below 2^46, or with @low below 2^40.
 */
int nv_address_alloc(uint64_t bytes, bool low, struct range **range);
/* Takes NULL. */
void nv_address_free(struct range *range);

#endif
