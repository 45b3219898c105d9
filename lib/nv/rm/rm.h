/* SPDX-License-Identifier: MIT */
/*
 * NVIDIA's resource manager (RM): the calls that its kernel driver and its GSP firmware both
 * answer. A path says how a call travels, as an ioctl or as an RPC.
 *
 * Any thread may call any function, and several may at once.
 */
#ifndef RIG_NV_RM_RM_H
#define RIG_NV_RM_RM_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "nv/rm/layout.h"

/* The classes that every chip has, from class/cl*.h. */
#define NV01_ROOT	       0x0000
#define NV01_ROOT_CLIENT       0x0041
#define NV01_DEVICE_0	       0x0080
#define NV20_SUBDEVICE_0       0x2080
#define FERMI_CONTEXT_SHARE_A  0x9067
#define FERMI_VASPACE_A	       0x90f1
#define KEPLER_CHANNEL_GROUP_A 0xa06c

/* class/cl2080_notification.h */
#define NV2080_ENGINE_TYPE_GRAPHICS 1

/* NV_VASPACE_ALLOCATION_FLAGS_*, from nvos.h. */
#define NV_VASPACE_IS_EXTERNALLY_OWNED	(1u << 3)
#define NV_VASPACE_ENABLE_PAGE_FAULTING (1u << 6)

struct nv_rm;

/*
 * Each returns 0 if the call travelled, and then gives RM's own NV_STATUS. @params is updated in
 * place, and is NULL if @bytes is 0.
 */
struct nv_rm_ops {
	int (*alloc)(struct nv_rm *rm, uint32_t parent, uint32_t handle, uint32_t class,
		     void *params, size_t bytes, uint32_t *status);
	int (*control)(struct nv_rm *rm, uint32_t object, uint32_t command, void *params,
		       size_t bytes, uint32_t *status);
	int (*free)(struct nv_rm *rm, uint32_t parent, uint32_t handle, uint32_t *status);
};

/*
 * One client, and its objects for one GPU. The path sets the first four and allocates the client.
 */
struct nv_rm {
	const struct nv_rm_ops *ops;
	void *context;
	const struct nv_layout *layout;
	uint32_t client;

	uint32_t device, subdevice, vaspace;
	atomic_uint handles_given;
};

/* ---- call.c and status.c: a refusal names @what and the status, and has a matching errno ---- */

/* One that none of the client's live objects has. */
uint32_t nv_rm_new_handle(struct nv_rm *rm);

/* Chooses the handle. @what completes "cannot allocate". */
int nv_rm_alloc(struct nv_rm *rm, uint32_t parent, uint32_t class, void *params, size_t bytes,
		const char *what, uint32_t *handle);

/* @what completes "cannot". */
int nv_rm_control(struct nv_rm *rm, uint32_t object, uint32_t command, void *params, size_t bytes,
		  const char *what);

/* With its children. Zeroes *@handle, and takes a zero one. The thread's message is kept. */
void nv_rm_free(struct nv_rm *rm, uint32_t parent, uint32_t *handle);

/* 0 for NV_OK. Otherwise the message is the status, by name. */
int nv_status_check(uint32_t status);

/* ---- objects.c ---- */

/* Allocates rm->device and rm->subdevice. Freeing the device frees all that is below. */
int nv_rm_open_device(struct nv_rm *rm, uint32_t instance);

/* Allocates rm->vaspace. A @bytes of 0 asks for RM's own range. */
int nv_rm_alloc_vaspace(struct nv_rm *rm, uint32_t flags, uint64_t base, uint64_t bytes);

/* Channels that share one context of the graphics engine, and one time slice (a TSG). */
struct nv_rm_group {
	uint32_t handle;
	uint32_t share; /* the subcontext of all its channels */
};

/* In rm->vaspace. It leaves nothing behind if it fails. */
int nv_rm_alloc_group(struct nv_rm *rm, struct nv_rm_group *group);
/* After its channels. Takes a zeroed one. */
void nv_rm_free_group(struct nv_rm *rm, struct nv_rm_group *group);

/* Puts the group's channels on their runlist, or takes them off. Call it again for new channels. */
int nv_rm_schedule_group(struct nv_rm *rm, const struct nv_rm_group *group, bool on);
int nv_rm_set_time_slice(struct nv_rm *rm, const struct nv_rm_group *group, uint64_t microseconds);

/* NV_MEMORY_DESC_PARAMS */
struct nv_rm_memory {
	uint64_t base, size;
	uint32_t address_space, cache_attribute;
};

/* The values for NV_CHANNEL_ALLOC_PARAMS, whose layout depends on the release. */
struct nv_rm_channel_params {
	uint64_t ring_address;
	uint32_t ring_entries;
	uint32_t share, vaspace; /* one of the two */
	uint32_t engine_type;
	uint32_t flags; /* NVOS04_FLAGS_* */

	/* The kernel driver takes memory as objects, */
	uint32_t error_object, userd_object;
	uint64_t userd_offset;

	/* and the GSP by its physical address. */
	uint32_t cid, internal_flags;
	struct nv_rm_memory instance, userd, ramfc, method_buffer, error_notifier;
};

/* @parent is a group or the device. */
int nv_rm_alloc_channel(struct nv_rm *rm, uint32_t parent, uint32_t class,
			const struct nv_rm_channel_params *params, uint32_t *handle);

/* What rings the channel's doorbell. */
int nv_rm_get_token(struct nv_rm *rm, uint32_t channel, uint32_t *token);

/* ---- fault.c ---- */

/* NvNotification, from nvgputypes.h. RM writes one when it stops a channel. */
struct nv_notification {
	uint32_t time[2];
	uint32_t info32; /* the error, which Linux logs as an Xid */
	uint16_t info16;
	uint16_t status; /* not 0 once it is written */
};

#define NV_XID_EXCEPTION 13
#define NV_XID_MMU_FAULT 31

/* Where a kernel jumps when an assert() fails. Nothing is ever mapped there. */
#define NV_ASSERT_ADDRESS 0xa55e7000

/* Each gives -ENODEV, with the cause in words as the message. */
int nv_report_xid(uint32_t xid);
/* @type and @access are the NV_PFAULT_FAULT_TYPE and NV_PFAULT_ACCESS_TYPE of dev_fault.h. */
int nv_report_page_fault(uint64_t address, uint32_t type, uint32_t access);

/* For a fault whose access is not known. */
#define NV_ACCESS_UNKNOWN UINT32_MAX

#endif
