/* SPDX-License-Identifier: MIT */
/*
 * The AMD path. KFD ties an address space on each GPU, and the event page, to the process for its
 * whole life. So those are made at first use and kept, and an open device is a struct kfd_card.
 */
#ifndef RIG_AMD_KFD_INTERNAL_H
#define RIG_AMD_KFD_INTERNAL_H

#include "amd/engine/path.h"
#include "amd/kfd/topology.h"
#include "amd/kfd/uapi.h"
#include "core/device.h"

struct kfd_process {
	int fd;
	uint32_t minor; /* of the interface's version */
	/* It is the parent's: its descriptors are closed, and its mappings were not inherited. */
	bool is_inherited;
	struct kfd_process *parent;
	struct kfd_gpu *gpus;

	unsigned int users; /* its GPUs that are in use, for which it has the two events */
	uint32_t memory_event, hardware_event;
	bool has_runtime, has_tried_event_page;
	struct amd_memory event_page; /* zeroed if another library has set one */
};

struct kfd_gpu {
	struct kfd_gpu *next;
	struct kfd_process *process;
	uint32_t id;
	int render_fd;
	uint64_t shared_base, private_base;

	/* The open devices, and what it has only while there are some. */
	unsigned int users;
	bool maps_event_page;
	uint32_t context; /* of the render node, which knows of later resets; or 0 */
	char *hdp_page;	  /* NULL if the kernel does not offer it */
	uint64_t hdp_handle;
	char *doorbells;

	/* After a fault or a reset, KFD runs no more of this process's queues there. */
	atomic_bool is_stopped;
	char cause[256];
};

struct kfd_card {
	struct amd_card card;
	struct kfd_gpu *gpu;
	struct kfd_node node;
	uint64_t peers[KFD_NODES_MAX / 64];
	uint32_t power_context;	   /* or 0 */
	uint64_t queue_exceptions; /* the kernel sets a KFD_EC_MASK() here */
};

static inline struct kfd_card *kfd_card_of(struct amd_card *card)
{
	return (struct kfd_card *)card;
}

/* process.c */

/* For every struct kfd_process and struct kfd_gpu. */
void kfd_lock(void);
void kfd_unlock(void);

/* Whether the device nodes could be opened. */
int kfd_check_access(const struct kfd_node *node);
int kfd_gpu_get(const struct kfd_node *node, struct kfd_gpu **gpu);
void kfd_gpu_put(struct kfd_gpu *gpu);

/* Repeats it if interrupted. Gives a negative errno, and no message. */
int kfd_try(int fd, unsigned long request, void *args);

/* Turns that errno into one of rig's, with a message. */
int kfd_failure(int err, const char *request);

static inline int kfd_call(int fd, unsigned long request, const char *name, void *args)
{
	int err = kfd_try(fd, request, args);

	return err ? kfd_failure(err, name) : 0;
}

#define KFD_TRY(process, name, args) kfd_try((process)->fd, AMDKFD_IOC_##name, args)
#define KFD_CALL(process, name, args) \
	kfd_call((process)->fd, AMDKFD_IOC_##name, "KFD's " #name, args)
#define DRM_TRY(gpu, name, args) kfd_try((gpu)->render_fd, DRM_IOCTL_AMDGPU_##name, args)
#define DRM_CALL(gpu, name, args) \
	kfd_call((gpu)->render_fd, DRM_IOCTL_AMDGPU_##name, "amdgpu's " #name, args)

/* Freeing takes 0, and sets it. */
int kfd_context_create(struct kfd_gpu *gpu, uint32_t *context);
void kfd_context_free(struct kfd_gpu *gpu, uint32_t *context);

/* facts.c */
int kfd_read_facts(struct kfd_card *card);

/* memory.c */
int kfd_memory_alloc(struct kfd_gpu *gpu, struct amd_memory *memory);
void kfd_memory_free(struct kfd_gpu *gpu, struct amd_memory *memory);
uint64_t kfd_memory_handle(const struct amd_memory *memory);

/* Both count, since one GPU may be open as several devices. They need the lock. */
int kfd_memory_share(struct kfd_gpu *gpu, struct amd_memory *memory);
void kfd_memory_unshare(struct kfd_gpu *gpu, struct amd_memory *memory);

/* Sets the GPU's hdp_page, or leaves it NULL. */
int kfd_map_hdp_page(struct kfd_gpu *gpu);
void kfd_unmap_hdp_page(struct kfd_gpu *gpu);

/* ring.c */
void kfd_unmap_doorbells(struct kfd_gpu *gpu);
int kfd_ring_create(struct amd_card *card, struct amd_ring *ring);
void kfd_ring_destroy(struct amd_card *card, struct amd_ring *ring);
int kfd_ring_mask(struct amd_card *card, struct amd_ring *ring, const uint32_t *units);
/* -ENODEV once one of the card's queues has stopped at a packet or a trap. */
int kfd_check_queues(const struct kfd_card *card);

/* events.c */

/* Under the lock, as a GPU comes into use and goes out of it. */
int kfd_events_attach(struct kfd_gpu *gpu);
void kfd_events_detach(struct kfd_gpu *gpu);

int kfd_wake_create(struct kfd_card *card);
void kfd_wake_destroy(struct kfd_card *card);
int kfd_sleep(struct amd_card *card, uint64_t timeout_ns);

#endif
