/* SPDX-License-Identifier: MIT */
/*
 * The part of an NVIDIA GPU that runs work: channels, the compute engine and the copy engines.
 * Its owner, a PCI card model or the stand-in kernel driver, supplies memory and time.
 *
 * It has no thread and takes no lock. Work moves only inside nvhost_run(), which is also the only
 * call that uses the callbacks, but for complain(). No callback may call back into it.
 */
#ifndef SIM_NVHOST_H
#define SIM_NVHOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NVHOST_PAGE	4096
#define NVHOST_MAX_GPCS 12

/* The counts are those of the retail cards in selftests/sim/nv/chips.c. */
struct nvhost_chip {
	const char *name;
	unsigned int sm; /* 89 for sm_89 */
	uint16_t channel_class, compute_class, copy_class, usermode_class;
	unsigned int gpcs, tpcs_per_gpc;     /* of the whole die */
	uint16_t tpc_masks[NVHOST_MAX_GPCS]; /* the live TPCs of each physical GPC */
	unsigned int warps_per_sm, shared_kib;
	uint16_t chipset, sm_version; /* as the resource manager gives them */
	unsigned int copy_engines, l2_kib, bus_bits;
	unsigned int first_release; /* of the driver that knows it, from 535 on */
	uint32_t token_enable;	    /* a bit that every doorbell token has */
};

/* NULL unless @name is ga100, gh100, ga106, ad102 or gb202. */
const struct nvhost_chip *nvhost_find_chip(const char *name);
unsigned int nvhost_tpcs(const struct nvhost_chip *chip);

enum nvhost_aperture {
	NVHOST_NOWHERE,
	NVHOST_VRAM,
	NVHOST_SYSTEM,
	NVHOST_PEER,
};

/* Physical memory. nvhost uses @bytes if it is set, and else read() and write(). */
struct nvhost_place {
	enum nvhost_aperture aperture;
	uint64_t address;
	uint8_t *bytes;
};

/* The values are NV_PFAULT_FAULT_TYPE's, but for the first. */
enum nvhost_translation {
	NVHOST_MAPPED = -1,
	NVHOST_NO_PDE = 0,
	NVHOST_NO_PTE = 2,
	NVHOST_PRIVILEGED = 5,
	NVHOST_READ_ONLY = 6,
};

/* The values are the ROBUST_CHANNEL errors of nverror.h, which Linux logs as Xids. */
enum nvhost_error {
	NVHOST_GR_EXCEPTION = 13,
	NVHOST_MMU_FAULT = 31,
	NVHOST_PBDMA_ERROR = 32,
	NVHOST_CE_ERROR = 39,
};

struct nvhost_fault {
	enum nvhost_error error;
	uint64_t address; /* these three: of an MMU fault */
	enum nvhost_translation type;
	bool write;
	uint64_t pc; /* these two: of a warp's exception */
	uint32_t warp_error;
	char message[320];
};

/* @owner is nvhost_create()'s; @context is the channel's. */
struct nvhost_ops {
	/*
	 * Where a virtual address is, good to the end of its NVHOST_PAGE and until nvhost_run()
	 * returns. nvhost keeps no translation longer than that: the TLB is the owner's.
	 */
	enum nvhost_translation (*translate)(void *owner, void *context, uint64_t address,
					     bool write, struct nvhost_place *place);
	/* For places without @bytes. An access never crosses a page. */
	void (*read)(void *owner, struct nvhost_place from, void *data, size_t size);
	void (*write)(void *owner, struct nvhost_place to, const void *data, size_t size);
	/* The GPU's timer. */
	uint64_t (*nanoseconds)(void *owner);
	/* The driver did what hardware would not forgive, or what is not simulated. */
	void (*complain)(void *owner, const char *message);

	/* The rest may be NULL. */

	/* False stalls the channel where it is, even inside a kernel. */
	bool (*may_run)(void *owner, void *context);
	/* For each channel of a group that has faulted, after its notifier was written. */
	void (*faulted)(void *owner, void *context, const struct nvhost_fault *fault);
	/* A non-stalling interrupt, from the channel's host methods or one of its engines. */
	void (*interrupt)(void *owner, void *context);
	/* A shortcut that cards are known to forgive. Without this it goes to complain(). */
	void (*shortcut)(void *owner, const char *message);
};

struct nvhost_channel_config {
	void *context;
	unsigned int runlist, id;
	/* Channels of one group fault together. Those of one subcontext share compute state. */
	const void *group, *subcontext;
	bool graphics; /* it is on the graphics engine's runlist */
	uint64_t ring; /* a virtual address */
	uint32_t entries;
	struct nvhost_place userd;
	struct nvhost_place notifier; /* NVHOST_NOWHERE for none */
};

struct nvhost;
struct nvhost_channel;

/* These abort if the host has no memory. Destroying the GPU destroys its channels. */
struct nvhost *nvhost_create(const struct nvhost_chip *chip, const struct nvhost_ops *ops,
			     void *owner);
void nvhost_destroy(struct nvhost *host);
const struct nvhost_chip *nvhost_chip(const struct nvhost *host);

/* A new channel is not scheduled and has no engine object. Destroying one drops its work. */
struct nvhost_channel *nvhost_channel_create(struct nvhost *host,
					     const struct nvhost_channel_config *config);
void nvhost_channel_destroy(struct nvhost_channel *channel);
/* The resource manager has made an object of the chip's compute or copy class in it. */
void nvhost_channel_add_object(struct nvhost_channel *channel, uint32_t class);
void nvhost_channel_schedule(struct nvhost_channel *channel, bool scheduled);
uint32_t nvhost_channel_token(const struct nvhost_channel *channel);
/* Whether it has work that it has been told of and has not finished. */
bool nvhost_channel_busy(const struct nvhost_channel *channel);
/* NULL unless its group has faulted. */
const struct nvhost_fault *nvhost_channel_fault(const struct nvhost_channel *channel);

/* A write to NOTIFY_CHANNEL_PENDING. A token that is no channel's is a complaint. */
void nvhost_doorbell(struct nvhost *host, uint32_t token);
/* For an owner that polls the doorbell, and so may have missed a write: rings for everyone. */
void nvhost_doorbell_all(struct nvhost *host);

enum nvhost_progress {
	NVHOST_IDLE,	/* nothing will happen until a doorbell rings */
	NVHOST_WAITING, /* for time to pass, a semaphore or may_run(): call again soon */
	NVHOST_WORKING, /* call again at once */
};

/* Gives each channel a turn of a few milliseconds at most, whatever its kernel does. */
enum nvhost_progress nvhost_run(struct nvhost *host);

/* From now on launches and copies are checked and signalled at once, and are not executed. */
void nvhost_retire_only(struct nvhost *host);

struct nvhost_counts {
	uint64_t entries, methods, launches, copies;
};

struct nvhost_counts nvhost_counts(const struct nvhost *host);

#endif
