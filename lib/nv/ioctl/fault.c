// SPDX-License-Identifier: MIT
/*
 * What the driver remembers of a fault. The debugger object is made only afterwards: while one is
 * attached, the driver puts off stopping a channel that has faulted.
 */
#include <inttypes.h>

#include "core/util.h"
#include "nv/ioctl/driver.h"

#define WARP_ERROR(word) ((word) & 0xffff)

/* The numbers are those of nouveau's gf100_mp_warp_error. */
static const char *const warp_errors[] = {
	[0x01] = "a stack error",	    [0x05] = "a jump to a misaligned address",
	[0x09] = "an illegal instruction",  [0x0b] = "an illegal operand",
	[0x0d] = "a register out of range", [0x0e] = "a shared or local address out of range",
	[0x0f] = "a misaligned address",    [0x10] = "an address in the wrong space",
};

static int read_context_fault(struct nv_rm *rm, uint32_t debugger)
{
	struct nv_context_faults found = { 0 };

	if (nv_rm_control(rm, debugger, NV83DE_CTRL_CMD_DEBUG_READ_MMU_FAULT_INFO, &found,
			  sizeof(found), "read a context's faults") ||
	    !found.count)
		return 0;
	return nv_report_page_fault(found.faults[0].address, found.faults[0].type,
				    found.faults[0].access);
}

static int read_channel_fault(struct nv_rm *rm, const struct nv_channel *channel)
{
	struct nv_channel_fault found = { 0 };

	if (nv_rm_control(rm, channel->handle, NV906F_CTRL_CMD_GET_MMU_FAULT_INFO, &found,
			  sizeof(found), "read a channel's fault") ||
	    !(found.address_high || found.address_low || found.text[0]))
		return 0;
	return nv_report_page_fault((uint64_t)found.address_high << 32 | found.address_low,
				    found.type, NV_ACCESS_UNKNOWN);
}

static int report_warp_error(uint32_t sm, uint32_t error, uint64_t pc)
{
	const char *name = error < ARRAY_SIZE(warp_errors) ? warp_errors[error] : NULL;

	nv_report_xid(NV_XID_EXCEPTION);
	error_append(": SM %u met %s (warp error %#x) at %#" PRIx64, sm, name ?: "one", error, pc);
	return -ENODEV;
}

static int read_exception(struct nv_card *card, uint32_t debugger, const struct nv_channel *channel)
{
	uint32_t sms = card->facts.tpcs * card->facts.sms_per_tpc;
	struct nv_sm_errors found;

	for (uint32_t first = 0; first < sms; first += ARRAY_SIZE(found.sms)) {
		uint32_t count = MIN(sms - first, ARRAY_SIZE(found.sms));

		found = (struct nv_sm_errors){
			.channel = channel->handle,
			.count = count,
			.first_sm = first,
		};
		if (nv_rm_control(&card->rm, debugger,
				  NV83DE_CTRL_CMD_DEBUG_READ_ALL_SM_ERROR_STATES, &found,
				  sizeof(found), "read the SMs' errors"))
			return 0;
		for (uint32_t i = 0; i < count; i++)
			if (WARP_ERROR(found.sms[i].warp_error))
				return report_warp_error(first + i,
							 WARP_ERROR(found.sms[i].warp_error),
							 found.sms[i].pc);
	}
	return 0;
}

static int ask_debugger(struct nv_card *card, const struct nv_channel *channel, uint32_t xid)
{
	struct nv_debugger_params params = { .client = card->rm.client, .object = channel->object };
	struct nv_rm *rm = &card->rm;
	uint32_t debugger;
	int err;

	if (nv_rm_alloc(rm, rm->device, GT200_DEBUGGER, &params, sizeof(params), "a debugger",
			&debugger))
		return 0;
	err = xid == NV_XID_MMU_FAULT ? read_context_fault(rm, debugger) :
					read_exception(card, debugger, channel);
	nv_rm_free(rm, rm->device, &debugger);
	return err;
}

int nv_driver_explain(struct nv_card *card, struct nv_channel *channel)
{
	uint32_t xid = channel->notifier->info32;
	int err = 0;

	if (!channel->copies && (xid == NV_XID_MMU_FAULT || xid == NV_XID_EXCEPTION))
		err = ask_debugger(card, channel, xid);
	if (!err && xid == NV_XID_MMU_FAULT)
		err = read_channel_fault(&card->rm, channel);
	return err;
}
