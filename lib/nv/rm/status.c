// SPDX-License-Identifier: MIT
/* The statuses that rig's calls can meet, from nvstatuscodes.h. */
#include "core/error.h"
#include "core/util.h"
#include "nv/rm/rm.h"

static const struct {
	uint16_t status;
	uint8_t number; /* an errno */
	const char *name;
} statuses[] = {
	{ 0x02, EIO, "BUFFER_TOO_SMALL" },
	{ 0x03, EIO, "BUSY_RETRY" },
	{ 0x05, ENODEV, "CARD_NOT_PRESENT" },
	{ 0x0b, ENODEV, "ECC_ERROR" },
	{ 0x0f, ENODEV, "GPU_IS_LOST" },
	{ 0x10, ENODEV, "GPU_IN_FULLCHIP_RESET" },
	{ 0x11, EIO, "GPU_NOT_FULL_POWER" },
	{ 0x12, EIO, "GPU_UUID_NOT_FOUND" },
	{ 0x16, EIO, "ILLEGAL_ACTION" },
	{ 0x17, EBUSY, "IN_USE" },
	{ 0x19, EIO, "INSERT_DUPLICATE_NAME" },
	{ 0x1a, ENOMEM, "INSUFFICIENT_RESOURCES" },
	{ 0x1b, EACCES, "INSUFFICIENT_PERMISSIONS" },
	{ 0x1e, EFAULT, "INVALID_ADDRESS" },
	{ 0x1f, EIO, "INVALID_ARGUMENT" },
	{ 0x21, EIO, "INVALID_CHANNEL" },
	{ 0x22, EOPNOTSUPP, "INVALID_CLASS" },
	{ 0x23, EIO, "INVALID_CLIENT" },
	{ 0x24, EIO, "INVALID_COMMAND" },
	{ 0x25, EIO, "INVALID_DATA" },
	{ 0x26, EIO, "INVALID_DEVICE" },
	{ 0x29, EIO, "INVALID_FLAGS" },
	{ 0x2e, EIO, "INVALID_LIMIT" },
	{ 0x31, EIO, "INVALID_OBJECT" },
	{ 0x33, EIO, "INVALID_OBJECT_HANDLE" },
	{ 0x36, EIO, "INVALID_OBJECT_PARENT" },
	{ 0x37, EIO, "INVALID_OFFSET" },
	{ 0x38, EIO, "INVALID_OPERATION" },
	{ 0x39, EIO, "INVALID_OWNER" },
	{ 0x3a, EIO, "INVALID_PARAM_STRUCT" },
	{ 0x3b, EIO, "INVALID_PARAMETER" },
	{ 0x3d, EIO, "INVALID_POINTER" },
	{ 0x3f, EIO, "INVALID_REQUEST" },
	{ 0x40, EIO, "INVALID_STATE" },
	{ 0x4f, ENOMEM, "NO_FREE_FIFOS" },
	{ 0x51, ENOMEM, "NO_MEMORY" },
	{ 0x54, EOPNOTSUPP, "NOT_COMPATIBLE" },
	{ 0x55, EIO, "NOT_READY" },
	{ 0x56, EOPNOTSUPP, "NOT_SUPPORTED" },
	{ 0x57, EIO, "OBJECT_NOT_FOUND" },
	{ 0x59, EIO, "OPERATING_SYSTEM" },
	{ 0x5b, EIO, "OUT_OF_RANGE" },
	{ 0x5d, EIO, "PAGE_TABLE_NOT_AVAIL" },
	{ 0x60, ENODEV, "RC_ERROR" },
	{ 0x62, ENODEV, "RESET_REQUIRED" },
	{ 0x63, EBUSY, "STATE_IN_USE" },
	{ 0x65, EIO, "TIMEOUT" },
	{ 0x68, EIO, "UVM_ADDRESS_IN_USE" },
	{ 0x6a, EIO, "LIB_RM_VERSION_MISMATCH" },
	{ 0x73, EACCES, "INVALID_LICENSE" },
	{ 0x7a, EIO, "FABRIC_MANAGER_NOT_PRESENT" },
	{ 0x81, EIO, "NVLINK_FABRIC_NOT_READY" },
	{ 0xffff, EIO, "GENERIC" },
};

int nv_status_check(uint32_t status)
{
	if (!status)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(statuses); i++)
		if (statuses[i].status == status)
			return error_set(-statuses[i].number, "%sNV_ERR_%s",
					 statuses[i].number == ENOMEM ? "out of memory: " : "",
					 statuses[i].name);
	return error_set(-EIO, "NVIDIA status %#x", status);
}
