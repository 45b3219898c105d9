// SPDX-License-Identifier: MIT
/* Calls to the GSP, one at a time, and the events that come between the replies. */
#include <stdio.h>
#include <string.h>

#include "nv/pci/pci.h"

#define LOOK_PERIOD_NS	    (100 * NS_PER_MS)
#define FAULT_REPORT_NS	    NS_PER_S
#define RECORDS_AT_ONCE_MAX 64

/* Memory cannot tell that the card has gone, so a register is read now and then. */
static int look_at_card(struct nv_pci *pci)
{
	uint64_t now = clock_now_ns();

	if (now - pci->gsp.looked_ns < LOOK_PERIOD_NS)
		return 0;
	pci->gsp.looked_ns = now;
	return bare_check_alive(&pci->bare) ?: nv_check_answers(pci);
}

static int handle_event(struct nv_pci *pci, const struct gsp_record *record)
{
	char text[GSP_EVENT_TEXT_BYTES];
	struct nv_gsp *gsp = &pci->gsp;

	if (record->function == GSP_EVENT_RUN_CPU_SEQUENCER)
		return nv_sequencer_run(pci, record);
	if (record->function == GSP_EVENT_MMU_FAULT_QUEUED && !gsp->mmu_fault_ns)
		gsp->mmu_fault_ns = clock_now_ns();
	if (!gsp->has_fault)
		gsp->has_fault = gsp_event_fault(record, &gsp->fault);
	if (gsp_event_describe(record, text)) {
		bare_log(&pci->bare, "GSP: %s", text);
		memcpy(gsp->errors[gsp->error_count++ % GSP_ERRORS_KEPT], text, sizeof(text));
		if (record->function == GSP_EVENT_OS_ERROR_LOG)
			memcpy(gsp->last_xid, text, sizeof(text));
	}
	return 0;
}

/* Returns 0 once @call, which may be NULL, has its whole reply, and else -EAGAIN. */
static int take_records(struct nv_pci *pci, struct gsp_call *call)
{
	for (int i = 0; i < RECORDS_AT_ONCE_MAX; i++) {
		struct gsp_record record;
		enum gsp_reply reply;
		int err = gsp_queue_receive(&pci->gsp.queue, &record);

		if (err)
			return err == -EAGAIN ? look_at_card(pci) ?: -EAGAIN : err;
		bare_log(&pci->bare, "from the GSP: function %#x, %zu bytes, result %#x",
			 record.function, record.bytes, record.result);
		reply = call ? gsp_call_take(call, &record) : GSP_REPLY_OTHER;
		if (reply == GSP_REPLY_WHOLE)
			return 0;
		err = reply == GSP_REPLY_OTHER ? handle_event(pci, &record) : 0;
		if (err)
			return err;
	}
	return -EAGAIN;
}

struct exchange {
	struct nv_pci *pci;
	struct gsp_call *call;
};

static int poll_reply(void *context)
{
	struct exchange *exchange = context;

	return take_records(exchange->pci, exchange->call);
}

static int poll_room(void *context)
{
	struct exchange *exchange = context;
	int err = gsp_queue_send(&exchange->pci->gsp.queue, exchange->call);

	return err == -EAGAIN ? look_at_card(exchange->pci) ?: -EAGAIN : err;
}

static int send_call(struct nv_pci *pci, struct gsp_call *call)
{
	struct exchange exchange = { pci, call };
	int err;

	bare_log(&pci->bare, "to the GSP: function %#x, %zu bytes", call->function, call->bytes);
	do {
		err = bare_poll(&pci->bare, "room in the GSP's command queue", RPC_TIMEOUT_NS,
				poll_room, &exchange);
		if (!err)
			nv_write(pci, NV_PGSP_QUEUE_HEAD, 0);
	} while (!err && call->sent < call->bytes);
	return err;
}

static int await_reply(struct nv_pci *pci, struct gsp_call *call, const char *what)
{
	struct exchange exchange = { pci, call };

	return bare_poll(&pci->bare, what, RPC_TIMEOUT_NS, poll_reply, &exchange);
}

int nv_rpc_post(struct nv_pci *pci, uint32_t function, void *body, size_t bytes)
{
	struct gsp_call call = { .function = function, .body = body, .bytes = bytes };

	return send_call(pci, &call);
}

/* A reply has only its function to be known by, so none can be trusted after one went missing. */
int nv_rpc_call(struct nv_pci *pci, struct gsp_call *call)
{
	char what[64];
	int err;

	snprintf(what, sizeof(what), "the GSP's reply to function %u", call->function);
	pthread_mutex_lock(&pci->gsp.lock);
	err = nv_check_failure(pci);
	if (!err) {
		err = send_call(pci, call) ?: await_reply(pci, call, what);
		if (err)
			err = nv_give_up(pci, err);
	}
	pthread_mutex_unlock(&pci->gsp.lock);
	return err;
}

int nv_rpc(struct nv_pci *pci, uint32_t function, void *body, size_t bytes, const char *what)
{
	struct gsp_call call = { .function = function, .body = body, .bytes = bytes };
	int err = nv_rpc_call(pci, &call) ?: nv_status_check(call.result);

	if (!err && call.received < bytes)
		err = error_set(-EPROTO, "the reply has %zu bytes of %zu", call.received, bytes);
	return err ? error_prefix(err, "cannot %s", what) : 0;
}

static int poll_link(void *context)
{
	struct nv_pci *pci = context;

	return gsp_queue_link(&pci->gsp.queue) ? look_at_card(pci) ?: -EAGAIN : 0;
}

int nv_rpc_await_queue(struct nv_pci *pci)
{
	return bare_poll(&pci->bare, "the header of the GSP's status queue", FIRMWARE_TIMEOUT_NS,
			 poll_link, pci);
}

int nv_rpc_await_init(struct nv_pci *pci)
{
	struct gsp_call done = { .function = GSP_EVENT_INIT_DONE };
	int err = await_reply(pci, &done, "GSP_INIT_DONE");

	if (err)
		return err;
	if (nv_status_check(done.result))
		return error_prefix(-EIO, "GSP_INIT_DONE reports a failure");
	pci->state = NV_PCI_RUNNING;
	return 0;
}

void nv_rpc_explain(struct nv_pci *pci)
{
	const struct nv_gsp *gsp = &pci->gsp;
	uint64_t first = gsp->error_count - MIN(gsp->error_count, GSP_ERRORS_KEPT);

	for (uint64_t i = first; i < gsp->error_count; i++)
		error_append("%s %s", i == first ? "; the GSP reported:" : ";",
			     gsp->errors[i % GSP_ERRORS_KEPT]);
}

/* A stopped channel loses the device, but leaves the GSP fit to be unloaded. */
static int report_fault(const struct nv_gsp *gsp)
{
	const struct gsp_fault *fault = &gsp->fault;

	if (gsp->has_fault && fault->xid == NV_XID_MMU_FAULT)
		nv_report_page_fault(fault->address, fault->mmu_fault_type, NV_ACCESS_UNKNOWN);
	else if (gsp->has_fault)
		nv_report_xid(fault->xid);
	else if (gsp->mmu_fault_ns && clock_now_ns() - gsp->mmu_fault_ns > FAULT_REPORT_NS)
		nv_report_xid(NV_XID_MMU_FAULT);
	else
		return 0;
	if (gsp->last_xid[0])
		error_append("; the GSP reported: %s", gsp->last_xid);
	return -ENODEV;
}

int nv_pci_check(struct nv_card *card)
{
	struct nv_pci *pci = pci_of(card);
	int err = nv_check_failure(pci);

	/* A thread that is in a call takes the events itself. */
	if (err || pthread_mutex_trylock(&pci->gsp.lock))
		return err;
	err = take_records(pci, NULL);
	err = err == -EAGAIN ? report_fault(&pci->gsp) : nv_give_up(pci, err);
	pthread_mutex_unlock(&pci->gsp.lock);
	return err;
}
