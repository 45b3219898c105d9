// SPDX-License-Identifier: MIT
/*
 * What the GSP says unasked: g_rpc-structures.h, and _kgspProcessRpcEvent in rm:gsp/kernel_gsp.c.
 */
#include "gsp.h"

#define NO_CHANNEL	 UINT32_MAX
#define RECORD_IS_ASSERT 5
#define SCOPE_GROUP	 1
#define CHATTER_EVERY	 4

void nv_send_event(struct nv_gsp *gsp, uint32_t function, uint32_t result, void *body, size_t size)
{
	nv_trace(gsp->gpu, "event %#x, %zu bytes: %#x", function, size, result);
	nv_queues_send(gsp, &(struct nv_message){ function, result, 0, body, size });
}

void nv_log_error(struct nv_gsp *gsp, uint32_t xid, const struct nvrm_object *channel,
		  const char *text)
{
	struct {
		uint32_t xid, runlist, channel;
		char text[256];
		uint32_t previous_xid;
	} log = { xid, channel ? channel->config.runlist : 0,
		  .channel = channel ? channel->config.id : NO_CHANNEL };

	memcpy(log.text, text, strnlen(text, sizeof(log.text) - 1));
	nv_send_event(gsp, NV_EVENT_OS_ERROR_LOG, NV_OK, &log, sizeof(log));
}

/* NV2080CtrlNocatJournalInsertRecord */
void nv_send_assertion(struct nv_gsp *gsp, const char *source, uint32_t status)
{
	uint8_t record[1208] = { [16] = RECORD_IS_ASSERT };

	nv_put64(record, 8, sim_now_ns());
	snprintf((char *)record + 24, 65, "%s", source);
	nv_put64(record, 96, status);
	snprintf((char *)record + 104, 65, "GSP");
	nv_send_event(gsp, NV_EVENT_GSP_POST_NOCAT_RECORD, NV_OK, record, sizeof(record));
}

/*
 * Before some replies, an event that means nothing. Every other one would fit in an element but for
 * the element's own header, which catches a reader that goes by the length and not by the count.
 */
void nv_send_chatter(struct nv_gsp *gsp)
{
	uint8_t print[NV_PAGE - NV_RPC_HEADER_SIZE] = { 0 };
	const unsigned int turn = gsp->replies++;
	const bool spills = turn / CHATTER_EVERY % 2 && !gsp->gpu->bench->forgives;
	const size_t size = spills ? sizeof(print) : 24;

	if (turn % CHATTER_EVERY != 1)
		return;
	nv_put32(print, 4, size - 8);
	nv_send_event(gsp, NV_EVENT_UCODE_LIBOS_PRINT, NV_OK, print, size);
}

void nv_send_fault(struct nv_gsp *gsp, const struct nvrm_object *channel,
		   const struct nvhost_fault *fault)
{
	uint8_t triggered[48] = { 0 };

	nv_put32(triggered, 0, channel->engine);
	nv_put32(triggered, 4, channel->config.id);
	nv_put32(triggered, 16, fault->error);
	nv_put32(triggered, 20, SCOPE_GROUP);
	if (fault->error == NVHOST_MMU_FAULT) {
		nv_put64(triggered, 28, fault->address);
		nv_put32(triggered, 36, fault->type);
	}
	nv_log_error(gsp, fault->error, channel, fault->message);
	nv_send_event(gsp, NV_EVENT_RC_TRIGGERED, NV_OK, triggered, sizeof(triggered));
}
