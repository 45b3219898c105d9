/* SPDX-License-Identifier: MIT */
/*
 * The requests of NVIDIA's kernel driver, from its open kernel modules. Each struct is the longest
 * that any release has; nv/rm/layout.h has the differences.
 */
#ifndef RIG_NV_IOCTL_REQUESTS_H
#define RIG_NV_IOCTL_REQUESTS_H

#include <stdint.h>

/* ---- /dev/nvidiactl and /dev/nvidiaN: nv-ioctl.h, nv_escape.h and nvos.h ---- */

#define NV_IOCTL_MAGIC		 'F'
#define NV_ESC_RM_ALLOC_MEMORY	 0x27
#define NV_ESC_RM_FREE		 0x29
#define NV_ESC_RM_CONTROL	 0x2a
#define NV_ESC_RM_ALLOC		 0x2b
#define NV_ESC_RM_MAP_MEMORY	 0x4e
#define NV_ESC_CARD_INFO	 200
#define NV_ESC_REGISTER_FD	 201
#define NV_ESC_CHECK_VERSION_STR 210

#define NV_RM_API_VERSION_CMD_QUERY '2'

/* nv_ioctl_rm_api_version_t */
struct nv_version_request {
	uint32_t command, reply;
	char text[64];
};

/* Twice NV_MAX_DEVICES, since the driver refuses a list that is too short for it. */
#define NV_CARDS_MAX 64

/* nv_ioctl_card_info_t */
struct nv_card_info {
	uint8_t valid;
	uint32_t domain;
	uint8_t bus, slot, function;
	uint16_t vendor_id, device_id;
	uint32_t gpu_id;
	uint16_t interrupt_line;
	uint64_t registers, register_bytes, bar, bar_bytes;
	uint32_t minor;
	uint8_t name[10];
};

/* NVOS00_PARAMETERS */
struct nv_free_request {
	uint32_t client, parent, object;
	uint32_t status;
};

/* NVOS21_PARAMETERS */
struct nv_alloc_request {
	uint32_t client, parent, object, class;
	uint64_t params;
	uint32_t params_bytes;
	uint32_t status;
};

/* NVOS54_PARAMETERS */
struct nv_control_request {
	uint32_t client, object, command, flags;
	uint64_t params;
	uint32_t params_bytes;
	uint32_t status;
};

#define NV01_MEMORY_SYSTEM		 0x3e
#define NV01_MEMORY_LOCAL_USER		 0x40
#define NV01_MEMORY_SYSTEM_OS_DESCRIPTOR 0x71

#define NVOS02_NONCONTIGUOUS (1u << 4)
#define NVOS02_CACHED	     (1u << 12)
#define NVOS02_NO_MAP	     (1u << 30)

/* nv_ioctl_nvos02_parameters_with_fd */
struct nv_pin_request {
	uint32_t client, parent, object, class, flags;
	uint64_t start, limit;
	uint32_t status;
	uint32_t padding;
	int32_t fd;
};

/* nv_ioctl_nvos33_parameters_with_fd */
struct nv_map_request {
	uint32_t client, device, object;
	uint64_t offset, bytes, cookie;
	uint32_t status, flags;
	int32_t fd;
};

#define NVOS32_TYPE_IMAGE    0
#define NVOS32_TYPE_NOTIFIER 13

#define NVOS32_IGNORE_BANK_PLACEMENT  0x00001
#define NVOS32_ALIGNMENT_FORCE	      0x00100
#define NVOS32_MEMORY_HANDLE_PROVIDED 0x04000
#define NVOS32_MAP_NOT_REQUIRED	      0x08000
#define NVOS32_PERSISTENT_VIDMEM      0x10000

#define NVOS32_ATTR_PAGE_SIZE_HUGE	(3u << 23)
#define NVOS32_ATTR_LOCATION_PCI	(1u << 25)
#define NVOS32_ATTR_CONTIGUOUS		(2u << 27)
#define NVOS32_ATTR_ALLOW_NONCONTIGUOUS (3u << 27)
#define NVOS32_ATTR_CACHED		(1u << 29)

#define NVOS32_ATTR2_PREFER_NO_ZBC	1u
#define NVOS32_ATTR2_GPU_CACHEABLE_YES	(1u << 2)
#define NVOS32_ATTR2_GPU_CACHEABLE_NO	(2u << 2)
#define NVOS32_ATTR2_PAGE_SIZE_HUGE_2MB (1u << 20)

/* dev_mmu.h */
#define NV_MMU_PTE_KIND_GENERIC_MEMORY 6

/* NV_MEMORY_ALLOCATION_PARAMS */
struct nv_memory_params {
	uint32_t owner, type, flags;
	uint32_t width, height, pitch;
	uint32_t attr, attr2;
	uint32_t format;
	uint32_t compression, zcull;
	uint64_t range_low, range_high;
	uint64_t bytes, alignment, offset, limit, address;
	uint32_t ctag_offset, vaspace, internal_flags, tag;
	int32_t numa_node;
};

/* ---- Controls that only the kernel driver answers: ctrl/ ---- */

#define NV0000_CTRL_CMD_GPU_GET_ID_INFO_V2 0x205

struct nv_id_info {
	uint32_t gpu_id, flags, device_instance, subdevice_instance;
	uint32_t sli_status, board_id, gpu_instance;
	int32_t numa_id;
};

#define NV2080_CTRL_CMD_GPU_GET_GID_INFO 0x2080014a
#define NV2080_GID_FORMAT_BINARY	 2

struct nv_gid_info {
	uint32_t index, flags, length;
	uint8_t data[256];
};

#define NV2080_CTRL_CMD_MC_GET_ARCH_INFO 0x20801701

struct nv_arch_info {
	uint32_t architecture; /* shifted left by 4 */
	uint32_t implementation, revision;
	uint8_t subrevision;
};

struct nv_info_entry {
	uint32_t index, value;
};

#define NV2080_CTRL_CMD_GR_GET_INFO 0x20801201

struct nv_gr_info_list {
	uint32_t count;
	uint64_t entries;
	uint32_t route_flags;
	uint64_t route;
};

#define NV2080_CTRL_CMD_FB_GET_INFO_V2	    0x20801303
#define NV2080_CTRL_FB_INFO_INDEX_HEAP_SIZE 0x09 /* both in KiB */
#define NV2080_CTRL_FB_INFO_INDEX_HEAP_FREE 0x16

struct nv_fb_info_list {
	uint32_t count;
	struct nv_info_entry entries[128];
};

#define NV906F_CTRL_CMD_GET_MMU_FAULT_INFO 0x906f0106

struct nv_channel_fault {
	uint32_t address_high, address_low, type;
	char text[32];
	uint64_t programs[7];
};

#define GT200_DEBUGGER 0x83de

/* NV83DE_ALLOC_PARAMETERS */
struct nv_debugger_params {
	uint32_t obsolete, client, object;
};

#define NV83DE_CTRL_CMD_DEBUG_READ_MMU_FAULT_INFO 0x83de0328

struct nv_context_faults {
	struct {
		uint64_t address;
		uint32_t type, access;
	} faults[4];
	uint32_t count;
};

#define NV83DE_CTRL_CMD_DEBUG_READ_ALL_SM_ERROR_STATES 0x83de030c

struct nv_sm_errors {
	uint32_t channel, count;
	struct {
		uint32_t global_error, warp_error, short_pc, global_mask, warp_mask;
		uint64_t address, pc;
		uint32_t cluster_error, cluster_mask;
	} sms[100];
	uint32_t old_mmu_fault;
	uint8_t has_mmu_fault;
	uint32_t mmu_fault;
	uint32_t first_sm;
};

/* ---- /dev/nvidia-uvm: uvm_linux_ioctl.h, uvm_ioctl.h and uvm_types.h ---- */

#define UVM_INITIALIZE		    0x30000001
#define UVM_REGISTER_GPU_VASPACE    25
#define UVM_UNREGISTER_GPU_VASPACE  26
#define UVM_REGISTER_CHANNEL	    27
#define UVM_UNREGISTER_CHANNEL	    28
#define UVM_ENABLE_PEER_ACCESS	    29
#define UVM_MAP_EXTERNAL_ALLOCATION 33
#define UVM_FREE		    34
#define UVM_REGISTER_GPU	    37
#define UVM_CREATE_EXTERNAL_RANGE   73
#define UVM_MM_INITIALIZE	    75

#define UVM_INIT_FLAGS_DISABLE_HMM    1
#define UVM_MAPPING_READ_WRITE_ATOMIC 1
#define UVM_GPUS_MAX		      256

/* nvstatuscodes.h */
#define NV_ERR_INVALID_DEVICE 0x26
#define NV_WARN_NOTHING_TO_DO 0x10006

struct nv_uuid {
	uint8_t bytes[16];
};

struct uvm_initialize {
	uint64_t flags;
	uint32_t status;
};

struct uvm_mm_initialize {
	int32_t uvm_fd;
	uint32_t status;
};

struct uvm_register_gpu {
	struct nv_uuid uuid;
	uint8_t numa_enabled;
	int32_t numa_node;
	int32_t control_fd;
	uint32_t client, partition;
	uint32_t status;
};

struct uvm_register_vaspace {
	struct nv_uuid uuid;
	int32_t control_fd;
	uint32_t client, vaspace;
	uint32_t status;
};

struct uvm_unregister_vaspace {
	struct nv_uuid uuid;
	uint32_t status;
};

struct uvm_register_channel {
	struct nv_uuid uuid;
	int32_t control_fd;
	uint32_t client, channel;
	uint64_t base, bytes;
	uint32_t status;
};

/* A short request starts after the UUID. */
struct uvm_unregister_channel {
	struct nv_uuid uuid;
	uint32_t client, channel;
	uint32_t status;
};

struct uvm_enable_peer {
	struct nv_uuid uuids[2];
	uint32_t status;
};

/* For UVM_CREATE_EXTERNAL_RANGE, and a long UVM_FREE. */
struct uvm_range {
	uint64_t base, bytes;
	uint32_t status;
};

struct uvm_short_free {
	uint64_t base;
	uint32_t status;
};

struct uvm_gpu_mapping {
	struct nv_uuid uuid;
	uint32_t type, caching, format, element_bits, compression;
};

/* It follows the release's own number of GPUs. */
struct uvm_map_tail {
	uint64_t gpu_count;
	int32_t control_fd;
	uint32_t client, object;
	uint32_t status;
};

struct uvm_map {
	uint64_t base, bytes, offset;
	struct uvm_gpu_mapping gpus[UVM_GPUS_MAX];
	struct uvm_map_tail room_for_tail;
};

#endif
