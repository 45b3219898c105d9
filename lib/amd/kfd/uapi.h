/* SPDX-License-Identifier: MIT */
/* The kernel's kfd_ioctl.h and amdgpu_drm.h, and what they have gained since Linux 6.1. */
#ifndef RIG_AMD_KFD_UAPI_H
#define RIG_AMD_KFD_UAPI_H

#include <libdrm/amdgpu_drm.h>
#include <linux/kfd_ioctl.h>
#include <linux/kfd_sysfs.h>

#ifndef AMDKFD_IOC_RUNTIME_ENABLE
struct kfd_ioctl_runtime_enable_args {
	__u64 r_debug;
	__u32 mode_mask;
	__u32 capabilities_mask;
};

struct kfd_context_save_area_header {
	__u32 wave_state[4];
	__u32 debug_offset;
	__u32 debug_size;
	__u64 err_payload_addr;
	__u32 err_event_id;
	__u32 reserved1;
};

enum kfd_dbg_trap_exception_code {
	EC_QUEUE_WAVE_ABORT = 1,
	EC_QUEUE_WAVE_TRAP = 2,
	EC_QUEUE_PACKET_DISPATCH_DIM_INVALID = 16,
	EC_QUEUE_PACKET_DISPATCH_GROUP_SEGMENT_SIZE_INVALID = 17,
	EC_QUEUE_PACKET_DISPATCH_CODE_INVALID = 18,
	EC_QUEUE_PACKET_UNSUPPORTED = 20,
	EC_QUEUE_PACKET_DISPATCH_WORK_GROUP_SIZE_INVALID = 21,
	EC_QUEUE_PACKET_DISPATCH_REGISTER_INVALID = 22,
	EC_QUEUE_PACKET_VENDOR_UNSUPPORTED = 23,
};

#define KFD_EC_MASK(ecode) (1ULL << ((ecode) - 1))

#define KFD_RUNTIME_ENABLE_MODE_ENABLE_MASK 1
#define AMDKFD_IOC_RUNTIME_ENABLE	    AMDKFD_IOWR(0x25, struct kfd_ioctl_runtime_enable_args)
#endif

#ifndef AMDGPU_INFO_GPUVM_FAULT
#define AMDGPU_INFO_GPUVM_FAULT 0x23

struct drm_amdgpu_info_gpuvm_fault {
	__u64 addr;
	__u32 status;
	__u32 vmhub;
};
#endif

/* The header shifts a signed 1 into the sign bit. */
#undef KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE
#define KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE (1u << 31)

#define KFD_MINOR_OF_LINUX_6_1	      11
#define KFD_MINOR_WITH_RUNTIME_ENABLE 13

#endif
