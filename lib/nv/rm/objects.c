// SPDX-License-Identifier: MIT
/* The objects that run work. */
#include <string.h>

#include "nv/rm/params.h"
#include "nv/rm/rm.h"

int nv_rm_open_device(struct nv_rm *rm, uint32_t instance)
{
	struct nv_device_params device = { .instance = instance, .share_client = rm->client };
	uint32_t subdevice_index = 0;
	int err = nv_rm_alloc(rm, rm->client, NV01_DEVICE_0, &device, sizeof(device), "the device",
			      &rm->device);

	if (!err)
		err = nv_rm_alloc(rm, rm->device, NV20_SUBDEVICE_0, &subdevice_index,
				  sizeof(subdevice_index), "the subdevice", &rm->subdevice);
	if (err)
		nv_rm_free(rm, rm->client, &rm->device);
	return err;
}

int nv_rm_alloc_vaspace(struct nv_rm *rm, uint32_t flags, uint64_t base, uint64_t bytes)
{
	struct nv_vaspace_params params = { .flags = flags, .base = base, .bytes = bytes };

	return nv_rm_alloc(rm, rm->device, FERMI_VASPACE_A, &params, rm->layout->vaspace,
			   "an address space", &rm->vaspace);
}

int nv_rm_alloc_group(struct nv_rm *rm, struct nv_rm_group *group)
{
	struct nv_group_params params = { .engine_type = NV2080_ENGINE_TYPE_GRAPHICS };
	struct nv_share_params share = { .vaspace = rm->vaspace, .flags = NV_SUBCONTEXT_ASYNC };
	int err = nv_rm_alloc(rm, rm->device, KEPLER_CHANNEL_GROUP_A, &params, sizeof(params),
			      "a channel group", &group->handle);

	if (!err)
		err = nv_rm_alloc(rm, group->handle, FERMI_CONTEXT_SHARE_A, &share, sizeof(share),
				  "a subcontext", &group->share);
	if (err)
		nv_rm_free_group(rm, group);
	return err;
}

void nv_rm_free_group(struct nv_rm *rm, struct nv_rm_group *group)
{
	nv_rm_free(rm, group->handle, &group->share);
	nv_rm_free(rm, rm->device, &group->handle);
}

int nv_rm_schedule_group(struct nv_rm *rm, const struct nv_rm_group *group, bool on)
{
	struct nv_schedule_params params = { .enable = on };

	return nv_rm_control(rm, group->handle, NVA06C_CTRL_CMD_GPFIFO_SCHEDULE, &params,
			     rm->layout->schedule, "schedule a channel group");
}

int nv_rm_set_time_slice(struct nv_rm *rm, const struct nv_rm_group *group, uint64_t microseconds)
{
	return nv_rm_control(rm, group->handle, NVA06C_CTRL_CMD_SET_TIMESLICE, &microseconds,
			     sizeof(microseconds), "set the time slice");
}

int nv_rm_alloc_channel(struct nv_rm *rm, uint32_t parent, uint32_t class,
			const struct nv_rm_channel_params *params, uint32_t *handle)
{
	const struct nv_channel_head head = {
		.error_object = params->error_object,
		.ring_address = params->ring_address,
		.ring_entries = params->ring_entries,
		.flags = params->flags,
		.share = params->share,
		.vaspace = params->vaspace,
	};
	const struct nv_channel_tail tail = {
		.userd_offsets = { params->userd_offset },
		.engine_type = params->engine_type,
		.cid = params->cid,
		.instance = params->instance,
		.userd = params->userd,
		.ramfc = params->ramfc,
		.method_buffer = params->method_buffer,
		.internal_flags = params->internal_flags,
		.error_notifier = params->error_notifier,
	};
	union nv_channel_params request;

	memset(&request, 0, sizeof(request));
	request.head = head;
	if (rm->layout->channel_has_second_vaspace) {
		request.since_610.userd_objects[0] = params->userd_object;
		request.since_610.tail = tail;
	} else {
		request.before_610.userd_objects[0] = params->userd_object;
		request.before_610.tail = tail;
	}
	return nv_rm_alloc(rm, parent, class, &request, rm->layout->channel, "a channel", handle);
}

int nv_rm_get_token(struct nv_rm *rm, uint32_t channel, uint32_t *token)
{
	*token = 0;
	return nv_rm_control(rm, channel, NVC36F_CTRL_CMD_GPFIFO_GET_WORK_SUBMIT_TOKEN, token,
			     sizeof(*token), "get a channel's doorbell token");
}
