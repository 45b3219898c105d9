// SPDX-License-Identifier: MIT
/* The calls that the GSP answers: g_rpc-structures.h, and NVIDIA's src/kernel/vgpu/rpc.c. */
#include <stdlib.h>

#include "gsp.h"

#define UNKNOWN_FUNCTION  0xff100001 /* rpc_headers.h */
#define INVALID_FORMAT	  0xff100002
#define ALLOC_SIZE	  32
#define CONTROL_SIZE	  24
#define SET_DIRECTORY	  0x801813
#define UNSET_DIRECTORY	  0x801814
#define ROOT_CLASS	  0
#define COPY_OUT_ON_ERROR 1

/* A failed allocation fails its RPC too. A failed control does not. */
static uint32_t allocate(struct nv_gsp *gsp, uint8_t *body, size_t size)
{
	const uint32_t client = nv_get32(body, 0), class = nv_get32(body, 12);
	const uint32_t params_size = nv_get32(body, 20);
	const int expected = nvrm_alloc_size(gsp->rm, class);
	uint32_t handle = class == ROOT_CLASS ? client : nv_get32(body, 8), status;

	(void)size;
	if (nv_get32(body, 24))
		status = nv_deny(gsp, NV_ERR_NOT_SUPPORTED,
				 "serialised parameters are not simulated");
	else if (params_size && expected >= 0 && params_size != (uint32_t)expected)
		status = nv_deny(gsp, NV_ERR_INVALID_PARAM_STRUCT,
				 "class %#x takes %d bytes of parameters, and not %u", class,
				 expected, params_size);
	else
		status = nvrm_alloc(gsp->rm, client, nv_get32(body, 4), &handle, class,
				    params_size ? body + ALLOC_SIZE : NULL);
	nv_trace(gsp->gpu, "      class %#06x, %u bytes, %#x under %#x of %#x: %#x", class,
		 params_size, handle, nv_get32(body, 4), client, status);
	nv_put32(body, 16, status);
	return status;
}

static uint32_t control(struct nv_gsp *gsp, uint8_t *body, size_t size)
{
	const uint32_t handle = nv_get32(body, 4), command = nv_get32(body, 8);
	const uint32_t params_size = nv_get32(body, 16);
	uint32_t status;

	(void)size;
	if (nv_get32(body, 20) & ~COPY_OUT_ON_ERROR)
		status = nv_deny(gsp, NV_ERR_NOT_SUPPORTED,
				 "serialised parameters are not simulated");
	else
		status = nvrm_control(gsp->rm, nv_get32(body, 0), handle, command,
				      params_size ? body + CONTROL_SIZE : NULL, params_size);
	nv_trace(gsp->gpu, "      command %#010x, %u bytes, on %#x: %#x", command, params_size,
		 handle, status);
	nv_put32(body, 12, status);
	return NV_OK;
}

static uint32_t release(struct nv_gsp *gsp, uint8_t *body, size_t size)
{
	const uint32_t status = nvrm_free(gsp->rm, nv_get32(body, 0), nv_get32(body, 8));

	(void)size;
	nv_trace(gsp->gpu, "      %#x of %#x: %#x", nv_get32(body, 8), nv_get32(body, 0), status);
	nv_put32(body, 12, status);
	return status;
}

static uint32_t set_directory(struct nv_gsp *gsp, uint8_t *body, size_t size)
{
	return nvrm_control(gsp->rm, nv_get32(body, 0), nv_get32(body, 4), SET_DIRECTORY, body + 16,
			    size - 16);
}

static uint32_t unset_directory(struct nv_gsp *gsp, uint8_t *body, size_t size)
{
	return nvrm_control(gsp->rm, nv_get32(body, 0), nv_get32(body, 4), UNSET_DIRECTORY,
			    body + 8, size - 8);
}

static uint32_t unload(struct nv_gsp *gsp, uint8_t *body, size_t size)
{
	(void)size;
	if (body[0] || body[1])
		return nv_deny(gsp, NV_ERR_NOT_SUPPORTED, "suspending is not simulated");
	nv_gsp_unload(gsp);
	return NV_OK;
}

static const struct call {
	uint32_t function;
	const char *name;
	uint32_t (*run)(struct nv_gsp *gsp, uint8_t *body, size_t size);
	uint32_t size;
	/* If it is open-ended: where it says how much there is, and whether that counts @size. */
	bool open_ended, says_total;
	uint32_t says_at;
	bool early; /* it comes before the GSP starts, and gets no reply */
} calls[] = {
	{ NV_RPC_GSP_SET_SYSTEM_INFO, "GSP_SET_SYSTEM_INFO", nv_set_system_info, 928,
	  .early = true },
	{ NV_RPC_SET_REGISTRY, "SET_REGISTRY", nv_set_registry, 8, true, true, 0, .early = true },
	{ NV_RPC_GET_GSP_STATIC_INFO, "GET_GSP_STATIC_INFO", nv_get_static_info, .size = 1656 },
	{ NV_RPC_GSP_RM_ALLOC, "GSP_RM_ALLOC", allocate, ALLOC_SIZE, true, .says_at = 20 },
	{ NV_RPC_GSP_RM_CONTROL, "GSP_RM_CONTROL", control, CONTROL_SIZE, true, .says_at = 16 },
	{ NV_RPC_FREE, "FREE", release, .size = 16 },
	{ NV_RPC_SET_PAGE_DIRECTORY, "SET_PAGE_DIRECTORY", set_directory, .size = 48 },
	{ NV_RPC_UNSET_PAGE_DIRECTORY, "UNSET_PAGE_DIRECTORY", unset_directory, .size = 16 },
	{ NV_RPC_UNLOADING_GUEST_DRIVER, "UNLOADING_GUEST_DRIVER", unload, .size = 8 },
};

static const struct call *find_call(uint32_t function)
{
	for (size_t i = 0; i < SIM_COUNT(calls); i++)
		if (calls[i].function == function)
			return &calls[i];
	return NULL;
}

static size_t declared_size(const struct call *call, const struct nv_message *request)
{
	if (!call->open_ended || request->size < call->size)
		return call->size;
	return (size_t)nv_get32(request->body, call->says_at) + (call->says_total ? 0 : call->size);
}

static uint32_t run(struct nv_gsp *gsp, const struct call *call, struct nv_message *request)
{
	if (!call)
		return nv_deny(gsp, UNKNOWN_FUNCTION, "RPC %u is not simulated", request->function);
	nv_trace(gsp->gpu, "rpc   %s, %zu bytes", call->name, request->size);
	if (request->size != declared_size(call, request))
		return nv_deny(gsp, INVALID_FORMAT, "%s has %zu bytes, and should have %zu",
			       call->name, request->size, declared_size(call, request));
	if (call->early != (gsp->state == NV_GSP_STARTING))
		return nv_deny(gsp, NV_ERR_INVALID_STATE, "%s came %s the GSP had started",
			       call->name, call->early ? "after" : "before");
	return call->run(gsp, request->body, request->size);
}

static void dispatch(struct nv_gsp *gsp, const struct call *call, struct nv_message *request)
{
	const bool early = call && call->early, last = call && call->run == unload;
	const enum nv_outcome outcome =
		early ? NV_GOES_ON : nv_reach(gsp->gpu, last ? NV_STAGE_UNLOAD : NV_STAGE_RPC);

	nv_count(gsp->gpu, "rpcs");
	if (outcome == NV_STOPS)
		gsp->state = NV_GSP_HUNG;
	else if (outcome == NV_GOES_ON)
		request->result = run(gsp, call, request);
	else
		request->result = NV_ERR_INSUFFICIENT_RESOURCES;
	if (outcome == NV_FAILS && call && call->run == allocate && request->size >= ALLOC_SIZE)
		nv_put32(request->body, 16, request->result);
	if (early || gsp->state == NV_GSP_HUNG)
		return;
	nv_send_chatter(gsp);
	nv_queues_send(gsp, request);
}

void nv_serve(struct nv_gsp *gsp)
{
	const enum nv_gsp_state state = gsp->state;
	struct nv_message *request = &gsp->request;
	bool is_full;

	while (gsp->state == state && nv_queues_receive(gsp, &is_full)) {
		const struct call *call = find_call(request->function);

		if (is_full && call && request->size < declared_size(call, request))
			continue;
		dispatch(gsp, call, request);
		free(request->body);
		*request = (struct nv_message){ 0 };
	}
}
