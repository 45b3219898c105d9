// SPDX-License-Identifier: MIT
/* The GPU's faults, in words. */
#include <inttypes.h>

#include "core/error.h"
#include "core/util.h"
#include "nv/rm/rm.h"

#define PAGE_BYTES 4096

/* The ROBUST_CHANNEL errors of nverror.h. */
static const struct {
	uint8_t first, last;
	const char *cause;
} xids[] = {
	{ 13, 13, "a kernel raised an exception, such as a trap or a misaligned address" },
	{ 31, 31, "its work used an illegal address" },
	{ 32, 32, "it refused a command stream" },
	{ 39, 41, "a copy engine failed" },
	{ 43, 43, "the driver stopped its channel after a fault" },
	{ 44, 44, "it faulted during a context switch" },
	{ 45, 45, "the driver removed its channel" },
	{ 48, 48, "its memory had an uncorrectable error" },
	{ 62, 62, "its power controller halted" },
	{ 69, 69, "the compute engine refused a command" },
	{ 70, 72, "a copy engine failed" },
	{ 74, 74, "an NVLink failed" },
	{ 75, 77, "a copy engine failed" },
	{ 79, 79, "it has fallen off the bus" },
	{ 94, 95, "its memory had an uncorrectable error" },
	{ 119, 119, "its firmware stopped answering" },
	{ 120, 120, "its firmware failed" },
};

/* Both are numbered as in ampere/ga100/dev_fault.h. */
static const char *const fault_types[] = {
	[0x0] = "is not mapped",
	[0x2] = "is not mapped",
	[0x3] = "is beyond the address space",
	[0x5] = "is privileged",
	[0x6] = "is read-only",
	[0x7] = "is write-only",
	[0xd] = "is in a protected region",
	[0xe] = "holds corrupt data",
	[0xf] = "takes no atomic operation",
};

static const char *const accesses[] = {
	"a read of",
	"a write to",
	"an atomic operation on",
	"a prefetch of",
	"an atomic operation on",
};

int nv_report_xid(uint32_t xid)
{
	for (size_t i = 0; i < ARRAY_SIZE(xids); i++)
		if (xids[i].first <= xid && xid <= xids[i].last)
			return error_set(-ENODEV, "it faulted: %s (Xid %u)", xids[i].cause, xid);
	return error_set(-ENODEV, "it faulted with Xid %u", xid);
}

int nv_report_page_fault(uint64_t address, uint32_t type, uint32_t access)
{
	const char *how = access < ARRAY_SIZE(accesses) ? accesses[access] : "an access to";
	const char *why = type < ARRAY_SIZE(fault_types) ? fault_types[type] : NULL;

	if (align_down(address, PAGE_BYTES) == NV_ASSERT_ADDRESS)
		return error_set(-ENODEV, "it faulted: a kernel's assert() failed (Xid %d)",
				 NV_XID_MMU_FAULT);
	nv_report_xid(NV_XID_MMU_FAULT);
	error_append(": %s %#" PRIx64 ", which ", how, address);
	if (why)
		error_append("%s", why);
	else
		error_append("gave fault type %#x", type);
	return -ENODEV;
}
