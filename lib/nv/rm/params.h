/* SPDX-License-Identifier: MIT */
/* The parameters of the calls in objects.c. Each is the longest that any release has. */
#ifndef RIG_NV_RM_PARAMS_H
#define RIG_NV_RM_PARAMS_H

#include "nv/rm/rm.h"

/* ctrl/ctrla06c.h and ctrl/ctrlc36f.h */
#define NVA06C_CTRL_CMD_GPFIFO_SCHEDULE		     0xa06c0101
#define NVA06C_CTRL_CMD_SET_TIMESLICE		     0xa06c0103
#define NVC36F_CTRL_CMD_GPFIFO_GET_WORK_SUBMIT_TOKEN 0xc36f0108

#define NV_MAX_SUBDEVICES 8

/* NV0080_ALLOC_PARAMETERS, from class/cl0080.h. */
struct nv_device_params {
	uint32_t instance;
	uint32_t share_client;
	uint32_t target_client, target_device;
	uint32_t flags;
	uint32_t padding;
	uint64_t vaspace_bytes, internal_start, internal_limit;
	uint32_t vaspace_mode;
	uint32_t end_padding;
};

/* NV_VASPACE_ALLOCATION_PARAMETERS, from nvos.h like the next two. */
struct nv_vaspace_params {
	uint32_t index;
	uint32_t flags;
	uint64_t bytes, internal_start, internal_limit;
	uint32_t big_page_bytes;
	uint32_t padding;
	uint64_t base;
	uint32_t pasid;
	uint32_t end_padding;
};

/* NV_CHANNEL_GROUP_ALLOCATION_PARAMETERS */
struct nv_group_params {
	uint32_t error_object, ecc_error_object;
	uint32_t vaspace;
	uint32_t engine_type;
	uint8_t is_vgpu_plugin;
	uint8_t end_padding[3];
};

#define NV_SUBCONTEXT_ASYNC 1

/* NV_CTXSHARE_ALLOCATION_PARAMETERS */
struct nv_share_params {
	uint32_t vaspace;
	uint32_t flags;
	uint32_t subcontext;
};

/* NVA06C_CTRL_GPFIFO_SCHEDULE_PARAMS */
struct nv_schedule_params {
	uint8_t enable, skip_submit, skip_enable;
};

struct nv_channel_head {
	uint32_t error_object, buffer_object;
	uint64_t ring_address;
	uint32_t ring_entries;
	uint32_t flags;
	uint32_t share, vaspace;
};

struct nv_channel_tail {
	uint64_t userd_offsets[NV_MAX_SUBDEVICES];
	uint32_t engine_type;
	uint32_t cid;
	uint32_t subdevice_mask;
	uint32_t ecc_error_object;
	struct nv_rm_memory instance, userd, ramfc, method_buffer;
	uint32_t physical_group;
	uint32_t internal_flags;
	struct nv_rm_memory error_notifier, ecc_error_notifier;
	uint32_t process, subprocess;
	uint32_t encryption[14];
	uint32_t tpc_configuration;
	uint32_t end_padding;
};

/* NV_CHANNEL_ALLOC_PARAMS, from alloc/alloc_channel.h. */
union nv_channel_params {
	struct nv_channel_head head;
	struct {
		struct nv_channel_head head;
		uint32_t userd_objects[NV_MAX_SUBDEVICES];
		struct nv_channel_tail tail;
	} before_610;
	struct {
		struct nv_channel_head head;
		uint32_t second_vaspace;
		uint32_t userd_objects[NV_MAX_SUBDEVICES];
		uint32_t padding;
		struct nv_channel_tail tail;
	} since_610;
};

#endif
