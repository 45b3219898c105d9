// SPDX-License-Identifier: MIT
/* The controls of groups, channels and the debugger: ctrla06c.h, ctrla06f.h, ctrl83dedebug.h. */
#include "nvrm/manager.h"

#define MAX_SMS_PER_CALL 100
/* NV_PFAULT_ACCESS_TYPE_VIRT_WRITE */
#define WRITE_ACCESS 1

static uint32_t schedule_channel(struct nvrm_object *channel, void *params)
{
	const struct nvrm_config *config = &channel->rm->config;
	bool on = *(uint8_t *)params;
	uint32_t status;

	if (channel->scheduled == on)
		return NV_OK;
	status = config->scheduling ? config->scheduling(channel, on) : NV_OK;
	if (status)
		return status;
	channel->scheduled = on;
	nvhost_channel_schedule(channel->channel, on);
	return NV_OK;
}

static uint32_t schedule_group(struct nvrm_object *group, void *params)
{
	uint32_t status = NV_OK;

	for (struct nvrm_object *child = group->children; child && !status; child = child->sibling)
		if (child->kind == NVRM_CHANNEL)
			status = schedule_channel(child, params);
	if (!status)
		group->scheduled = *(uint8_t *)params;
	return status;
}

static uint32_t bind(struct nvrm_object *object, void *params)
{
	return *(uint32_t *)params == object->engine ? NV_OK : NV_ERR_INVALID_ARGUMENT;
}

static uint32_t set_timeslice(struct nvrm_object *group, void *params)
{
	memcpy(&group->timeslice_us, params, sizeof(group->timeslice_us));
	return NV_OK;
}

static uint32_t get_timeslice(struct nvrm_object *group, void *params)
{
	memcpy(params, &group->timeslice_us, sizeof(group->timeslice_us));
	return NV_OK;
}

static uint32_t get_token(struct nvrm_object *channel, void *params)
{
	*(uint32_t *)params = channel->rm->config.firmware ? channel->config.id :
							     nvhost_channel_token(channel->channel);
	return NV_OK;
}

static const struct nvhost_fault *fault_of(const struct nvrm_object *channel,
					   enum nvhost_error error)
{
	const struct nvhost_fault *fault = nvhost_channel_fault(channel->channel);

	return fault && fault->error == error ? fault : NULL;
}

static uint32_t read_channel_fault(struct nvrm_object *channel, void *params)
{
	const struct nvhost_fault *fault = fault_of(channel, NVHOST_MMU_FAULT);
	uint32_t *out = memset(params, 0, 104);

	if (fault) {
		out[0] = fault->address >> 32;
		out[1] = fault->address;
		out[2] = fault->type;
	}
	return NV_OK;
}

/* The first multiprocessor takes the blame. */
static uint32_t read_error_states(struct nvrm_object *debugger, void *params)
{
	struct {
		uint32_t channel, count;
		struct {
			uint32_t global, warp, pc, global_mask, warp_mask;
			uint64_t address, long_pc;
			uint32_t cluster, cluster_mask;
		} states[MAX_SMS_PER_CALL];
		uint32_t old_fault_info;
		uint8_t faulted;
		uint32_t fault_info, first;
	} *in = params;
	struct nvrm_object *channel = find_near(debugger, in->channel, NVRM_CHANNEL);
	const struct nvhost_fault *fault;

	if (!channel || in->count > MAX_SMS_PER_CALL)
		return NV_ERR_INVALID_ARGUMENT;
	memset(in->states, 0, sizeof(in->states));
	in->faulted = fault_of(channel, NVHOST_MMU_FAULT) != NULL;
	fault = fault_of(channel, NVHOST_GR_EXCEPTION);
	if (fault && in->count && !in->first) {
		/* MULTIPLE_WARP_ERRORS or BPT_INT, in nouveau's gf100_mp_global_error[]. */
		in->states[0].global = fault->warp_error ? 0x04 : 0x10;
		in->states[0].warp = fault->warp_error;
		in->states[0].pc = fault->pc;
		in->states[0].long_pc = fault->pc;
	}
	return NV_OK;
}

static uint32_t read_faults(struct nvrm_object *debugger, void *params)
{
	const struct nvhost_fault *fault = fault_of(debugger->target->parent, NVHOST_MMU_FAULT);
	struct {
		struct {
			uint64_t address;
			uint32_t type, access;
		} faults[4];
		uint32_t count;
	} *out = params;

	memset(out, 0, sizeof(*out));
	if (fault) {
		out->faults[0].address = fault->address;
		out->faults[0].type = fault->type;
		out->faults[0].access = fault->write ? WRITE_ACCESS : 0;
		out->count = 1;
	}
	return NV_OK;
}

const struct nvrm_control channel_controls[] = {
	{ 0xa06c0101, NVRM_GROUP, NVRM_SCHEDULE_PARAMS, schedule_group },
	{ 0xa06c0102, NVRM_GROUP, 4, bind },
	{ 0xa06c0103, NVRM_GROUP, 8, set_timeslice },
	{ 0xa06c0104, NVRM_GROUP, 8, get_timeslice },
	{ 0xa06c0105, NVRM_GROUP, 8, NULL }, /* PREEMPT: work stops between any two calls */
	{ 0xa06f0103, NVRM_CHANNEL, NVRM_SCHEDULE_PARAMS, schedule_channel },
	{ 0xa06f0104, NVRM_CHANNEL, 4, bind },
	{ 0xc36f0108, NVRM_CHANNEL, 4, get_token },
	{ 0x906f0106, NVRM_CHANNEL, 104, read_channel_fault },
	{ 0x83de030c, NVRM_DEBUGGER, 4824, read_error_states },
	{ 0x83de0328, NVRM_DEBUGGER, 72, read_faults },
	{ 0 },
};
