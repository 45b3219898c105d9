// SPDX-License-Identifier: MIT
/*
 * claims PART [VERSION]: prints what rig believes about NVIDIA's headers, as C that compiles
 * against them only if it is all true. PART is modules (the kernel-open folder), sdk or
 * descriptors.
 */
#include <stdio.h>
#include <string.h>

#include "nv/engine/path.h"
#include "nv/formats/methods.h"
#include "nv/formats/qmd.h"
#include "nv/ioctl/requests.h"
#include "nv/rm/params.h"

static void claim(const char *expression, unsigned long value)
{
	printf("_Static_assert((%s) == %#lx, \"%s\");\n", expression, value, expression);
}

static void include(const char *const *headers)
{
	printf("#include <stddef.h>\n#include <nvtypes.h>\n");
	while (*headers)
		printf("#include <%s>\n", *headers++);
}

#define INCLUDE(...)			   include((const char *[]){ __VA_ARGS__, NULL })
#define SAME(name)			   claim(#name, name)
#define VALUE(theirs, ours)		   claim(#theirs, ours)
#define BITS(field, value, ours)	   claim(#field "_" #value " << (0 ? " #field ")", ours)
#define BYTES(theirs, bytes)		   claim("sizeof(" #theirs ")", bytes)
#define SIZE(theirs, ours)		   BYTES(theirs, sizeof(struct ours))
#define OFFSET(theirs, field, offset)	   claim("offsetof(" #theirs ", " #field ")", offset)
#define FIELD(theirs, field, ours, member) OFFSET(theirs, field, offsetof(struct ours, member))
#define UVM(name, ours)                                             \
	do {                                                        \
		claim("UVM_" #name, UVM_##name);                    \
		SIZE(UVM_##name##_PARAMS, ours);                    \
		FIELD(UVM_##name##_PARAMS, rmStatus, ours, status); \
	} while (0)

static void uvm_by_release(const struct nv_layout *layout)
{
	size_t tail =
		offsetof(struct uvm_map, gpus) + layout->uvm_gpus * sizeof(struct uvm_gpu_mapping);
	size_t skipped = layout->uvm_short_requests ? sizeof(struct nv_uuid) : 0;

	SAME(UVM_MAP_EXTERNAL_ALLOCATION);
	BYTES(UVM_MAP_EXTERNAL_ALLOCATION_PARAMS, tail + sizeof(struct uvm_map_tail));
	FIELD(UVM_MAP_EXTERNAL_ALLOCATION_PARAMS, perGpuAttributes[0].gpuMappingType, uvm_map,
	      gpus[0].type);
	OFFSET(UVM_MAP_EXTERNAL_ALLOCATION_PARAMS, gpuAttributesCount, tail);
	OFFSET(UVM_MAP_EXTERNAL_ALLOCATION_PARAMS, hMemory,
	       tail + offsetof(struct uvm_map_tail, object));
	SAME(UVM_UNREGISTER_CHANNEL);
	BYTES(UVM_UNREGISTER_CHANNEL_PARAMS, sizeof(struct uvm_unregister_channel) - skipped);
	OFFSET(UVM_UNREGISTER_CHANNEL_PARAMS, hChannel,
	       offsetof(struct uvm_unregister_channel, channel) - skipped);
	if (layout->uvm_short_requests)
		UVM(FREE, uvm_short_free);
	else
		UVM(FREE, uvm_range);
}

static void modules(const struct nv_layout *layout)
{
	INCLUDE("nv-ioctl.h", "uvm_linux_ioctl.h", "nvstatus.h", "nvgputypes.h");
	SAME(NV_IOCTL_MAGIC);
	SAME(NV_ESC_CARD_INFO);
	SAME(NV_ESC_REGISTER_FD);
	SAME(NV_ESC_CHECK_VERSION_STR);
	SAME(NV_RM_API_VERSION_CMD_QUERY);
	SIZE(nv_ioctl_rm_api_version_t, nv_version_request);
	FIELD(nv_ioctl_rm_api_version_t, versionString, nv_version_request, text);
	FIELD(nv_ioctl_card_info_t, pci_info.device_id, nv_card_info, device_id);
	SIZE(nv_ioctl_card_info_t, nv_card_info);
	FIELD(nv_ioctl_card_info_t, pci_info.domain, nv_card_info, domain);
	FIELD(nv_ioctl_card_info_t, pci_info.slot, nv_card_info, slot);
	FIELD(nv_ioctl_card_info_t, gpu_id, nv_card_info, gpu_id);
	FIELD(nv_ioctl_card_info_t, minor_number, nv_card_info, minor);
	SIZE(NvNotification, nv_notification);
	FIELD(NvNotification, info32, nv_notification, info32);
	FIELD(NvNotification, status, nv_notification, status);
	SAME(NV_ERR_INVALID_DEVICE);
	SAME(NV_WARN_NOTHING_TO_DO);

	UVM(INITIALIZE, uvm_initialize);
	SAME(UVM_INIT_FLAGS_DISABLE_HMM);
	UVM(MM_INITIALIZE, uvm_mm_initialize);
	UVM(REGISTER_GPU, uvm_register_gpu);
	FIELD(UVM_REGISTER_GPU_PARAMS, rmCtrlFd, uvm_register_gpu, control_fd);
	UVM(REGISTER_GPU_VASPACE, uvm_register_vaspace);
	FIELD(UVM_REGISTER_GPU_VASPACE_PARAMS, hVaSpace, uvm_register_vaspace, vaspace);
	UVM(UNREGISTER_GPU_VASPACE, uvm_unregister_vaspace);
	UVM(REGISTER_CHANNEL, uvm_register_channel);
	FIELD(UVM_REGISTER_CHANNEL_PARAMS, hChannel, uvm_register_channel, channel);
	FIELD(UVM_REGISTER_CHANNEL_PARAMS, base, uvm_register_channel, base);
	UVM(ENABLE_PEER_ACCESS, uvm_enable_peer);
	UVM(CREATE_EXTERNAL_RANGE, uvm_range);
	VALUE(UvmGpuMappingTypeReadWriteAtomic, UVM_MAPPING_READ_WRITE_ATOMIC);
	uvm_by_release(layout);
}

static void escapes(void)
{
	SAME(NV_ESC_RM_FREE);
	SIZE(NVOS00_PARAMETERS, nv_free_request);
	SAME(NV_ESC_RM_ALLOC);
	SIZE(NVOS21_PARAMETERS, nv_alloc_request);
	FIELD(NVOS21_PARAMETERS, pAllocParms, nv_alloc_request, params);
	SAME(NV_ESC_RM_CONTROL);
	SIZE(NVOS54_PARAMETERS, nv_control_request);
	FIELD(NVOS54_PARAMETERS, paramsSize, nv_control_request, params_bytes);
	FIELD(NVOS54_PARAMETERS, status, nv_control_request, status);
	FIELD(NVOS21_PARAMETERS, status, nv_alloc_request, status);
	SAME(NV_ESC_RM_ALLOC_MEMORY);
	SIZE(nv_ioctl_nvos02_parameters_with_fd, nv_pin_request);
	FIELD(nv_ioctl_nvos02_parameters_with_fd, params.limit, nv_pin_request, limit);
	FIELD(nv_ioctl_nvos02_parameters_with_fd, params.status, nv_pin_request, status);
	FIELD(nv_ioctl_nvos02_parameters_with_fd, fd, nv_pin_request, fd);
	BITS(NVOS02_FLAGS_PHYSICALITY, NONCONTIGUOUS, NVOS02_NONCONTIGUOUS);
	BITS(NVOS02_FLAGS_COHERENCY, CACHED, NVOS02_CACHED);
	BITS(NVOS02_FLAGS_MAPPING, NO_MAP, NVOS02_NO_MAP);
	SAME(NV_ESC_RM_MAP_MEMORY);
	SIZE(nv_ioctl_nvos33_parameters_with_fd, nv_map_request);
	FIELD(nv_ioctl_nvos33_parameters_with_fd, params.length, nv_map_request, bytes);
	FIELD(nv_ioctl_nvos33_parameters_with_fd, params.status, nv_map_request, status);
	FIELD(nv_ioctl_nvos33_parameters_with_fd, fd, nv_map_request, fd);
}

static void memory(const struct nv_layout *layout)
{
	SAME(NV01_MEMORY_SYSTEM);
	SAME(NV01_MEMORY_LOCAL_USER);
	SAME(NV01_MEMORY_SYSTEM_OS_DESCRIPTOR);
	BYTES(NV_MEMORY_ALLOCATION_PARAMS, layout->memory);
	FIELD(NV_MEMORY_ALLOCATION_PARAMS, attr, nv_memory_params, attr);
	FIELD(NV_MEMORY_ALLOCATION_PARAMS, format, nv_memory_params, format);
	FIELD(NV_MEMORY_ALLOCATION_PARAMS, size, nv_memory_params, bytes);
	FIELD(NV_MEMORY_ALLOCATION_PARAMS, limit, nv_memory_params, limit);
	SAME(NVOS32_TYPE_IMAGE);
	SAME(NVOS32_TYPE_NOTIFIER);
	VALUE(NVOS32_ALLOC_FLAGS_IGNORE_BANK_PLACEMENT, NVOS32_IGNORE_BANK_PLACEMENT);
	VALUE(NVOS32_ALLOC_FLAGS_ALIGNMENT_FORCE, NVOS32_ALIGNMENT_FORCE);
	VALUE(NVOS32_ALLOC_FLAGS_MEMORY_HANDLE_PROVIDED, NVOS32_MEMORY_HANDLE_PROVIDED);
	VALUE(NVOS32_ALLOC_FLAGS_MAP_NOT_REQUIRED, NVOS32_MAP_NOT_REQUIRED);
	VALUE(NVOS32_ALLOC_FLAGS_PERSISTENT_VIDMEM, NVOS32_PERSISTENT_VIDMEM);
	BITS(NVOS32_ATTR_PAGE_SIZE, HUGE, NVOS32_ATTR_PAGE_SIZE_HUGE);
	BITS(NVOS32_ATTR_LOCATION, PCI, NVOS32_ATTR_LOCATION_PCI);
	BITS(NVOS32_ATTR_PHYSICALITY, CONTIGUOUS, NVOS32_ATTR_CONTIGUOUS);
	BITS(NVOS32_ATTR_PHYSICALITY, ALLOW_NONCONTIGUOUS, NVOS32_ATTR_ALLOW_NONCONTIGUOUS);
	BITS(NVOS32_ATTR_COHERENCY, CACHED, NVOS32_ATTR_CACHED);
	BITS(NVOS32_ATTR2_ZBC, PREFER_NO_ZBC, NVOS32_ATTR2_PREFER_NO_ZBC);
	BITS(NVOS32_ATTR2_GPU_CACHEABLE, YES, NVOS32_ATTR2_GPU_CACHEABLE_YES);
	BITS(NVOS32_ATTR2_GPU_CACHEABLE, NO, NVOS32_ATTR2_GPU_CACHEABLE_NO);
	BITS(NVOS32_ATTR2_PAGE_SIZE_HUGE, 2MB, NVOS32_ATTR2_PAGE_SIZE_HUGE_2MB);
}

static void channel(const struct nv_layout *layout)
{
	bool is_later = layout->channel_has_second_vaspace;
	size_t tail = is_later ? offsetof(union nv_channel_params, since_610.tail) :
				 offsetof(union nv_channel_params, before_610.tail);

#define TAIL(field, member) \
	OFFSET(NV_CHANNEL_ALLOC_PARAMS, field, tail + offsetof(struct nv_channel_tail, member))
	BYTES(NV_CHANNEL_ALLOC_PARAMS, layout->channel);
	FIELD(NV_CHANNEL_ALLOC_PARAMS, gpFifoOffset, nv_channel_head, ring_address);
	FIELD(NV_CHANNEL_ALLOC_PARAMS, flags, nv_channel_head, flags);
	FIELD(NV_CHANNEL_ALLOC_PARAMS, hContextShare, nv_channel_head, share);
	OFFSET(NV_CHANNEL_ALLOC_PARAMS, hUserdMemory,
	       is_later ? offsetof(union nv_channel_params, since_610.userd_objects) :
			  offsetof(union nv_channel_params, before_610.userd_objects));
	TAIL(userdOffset, userd_offsets);
	TAIL(engineType, engine_type);
	TAIL(instanceMem, instance);
	TAIL(mthdbufMem, method_buffer);
	TAIL(internalFlags, internal_flags);
	TAIL(errorNotifierMem, error_notifier);
	SIZE(NV_MEMORY_DESC_PARAMS, nv_rm_memory);
	OFFSET(Nvc56fControl, GPPut, NV_USERD_GP_PUT);
}

static void objects(const struct nv_layout *layout)
{
	SAME(NV01_ROOT_CLIENT);
	SAME(NV01_DEVICE_0);
	SIZE(NV0080_ALLOC_PARAMETERS, nv_device_params);
	SAME(NV20_SUBDEVICE_0);
	BYTES(NV2080_ALLOC_PARAMETERS, sizeof(uint32_t));
	SAME(FERMI_VASPACE_A);
	BYTES(NV_VASPACE_ALLOCATION_PARAMETERS, layout->vaspace);
	FIELD(NV_VASPACE_ALLOCATION_PARAMETERS, vaSize, nv_vaspace_params, bytes);
	FIELD(NV_VASPACE_ALLOCATION_PARAMETERS, vaBase, nv_vaspace_params, base);
	VALUE(NV_VASPACE_ALLOCATION_FLAGS_IS_EXTERNALLY_OWNED, NV_VASPACE_IS_EXTERNALLY_OWNED);
	VALUE(NV_VASPACE_ALLOCATION_FLAGS_ENABLE_PAGE_FAULTING, NV_VASPACE_ENABLE_PAGE_FAULTING);
	SAME(KEPLER_CHANNEL_GROUP_A);
	SIZE(NV_CHANNEL_GROUP_ALLOCATION_PARAMETERS, nv_group_params);
	FIELD(NV_CHANNEL_GROUP_ALLOCATION_PARAMETERS, engineType, nv_group_params, engine_type);
	SAME(NV2080_ENGINE_TYPE_GRAPHICS);
	SAME(FERMI_CONTEXT_SHARE_A);
	SIZE(NV_CTXSHARE_ALLOCATION_PARAMETERS, nv_share_params);
	VALUE(NV_CTXSHARE_ALLOCATION_FLAGS_SUBCONTEXT_ASYNC, NV_SUBCONTEXT_ASYNC);
	SAME(GT200_DEBUGGER);
	SIZE(NV83DE_ALLOC_PARAMETERS, nv_debugger_params);
	FIELD(NV83DE_ALLOC_PARAMETERS, hClass3dObject, nv_debugger_params, object);
}

static void controls(const struct nv_layout *layout)
{
	SAME(NVA06C_CTRL_CMD_GPFIFO_SCHEDULE);
	BYTES(NVA06C_CTRL_GPFIFO_SCHEDULE_PARAMS, layout->schedule);
	SAME(NVA06C_CTRL_CMD_SET_TIMESLICE);
	BYTES(NVA06C_CTRL_TIMESLICE_PARAMS, sizeof(uint64_t));
	SAME(NVC36F_CTRL_CMD_GPFIFO_GET_WORK_SUBMIT_TOKEN);
	BYTES(NVC36F_CTRL_CMD_GPFIFO_GET_WORK_SUBMIT_TOKEN_PARAMS, sizeof(uint32_t));
	SAME(NV0000_CTRL_CMD_GPU_GET_ID_INFO_V2);
	SIZE(NV0000_CTRL_GPU_GET_ID_INFO_V2_PARAMS, nv_id_info);
	FIELD(NV0000_CTRL_GPU_GET_ID_INFO_V2_PARAMS, deviceInstance, nv_id_info, device_instance);
	SAME(NV2080_CTRL_CMD_GPU_GET_GID_INFO);
	SIZE(NV2080_CTRL_GPU_GET_GID_INFO_PARAMS, nv_gid_info);
	BITS(NV2080_GPU_CMD_GPU_GET_GID_FLAGS_FORMAT, BINARY, NV2080_GID_FORMAT_BINARY);
	SAME(NV2080_CTRL_CMD_MC_GET_ARCH_INFO);
	SIZE(NV2080_CTRL_MC_GET_ARCH_INFO_PARAMS, nv_arch_info);
	SAME(NV2080_CTRL_CMD_GR_GET_INFO);
	SIZE(NV2080_CTRL_GR_GET_INFO_PARAMS, nv_gr_info_list);
	FIELD(NV2080_CTRL_GR_GET_INFO_PARAMS, grInfoList, nv_gr_info_list, entries);
	VALUE(NV2080_CTRL_GR_INFO_INDEX_SHADER_PIPE_COUNT, NV_GR_INFO_SHADER_PIPE_COUNT);
	VALUE(NV2080_CTRL_GR_INFO_INDEX_SHADER_PIPE_SUB_COUNT, NV_GR_INFO_SHADER_PIPE_SUB_COUNT);
	VALUE(NV2080_CTRL_GR_INFO_INDEX_SM_VERSION, NV_GR_INFO_SM_VERSION);
	VALUE(NV2080_CTRL_GR_INFO_INDEX_MAX_WARPS_PER_SM, NV_GR_INFO_MAX_WARPS_PER_SM);
	VALUE(NV2080_CTRL_GR_INFO_INDEX_LITTER_NUM_SM_PER_TPC, NV_GR_INFO_LITTER_NUM_SM_PER_TPC);
	SAME(NV2080_CTRL_CMD_FB_GET_INFO_V2);
	BYTES(NV2080_CTRL_FB_GET_INFO_V2_PARAMS, layout->fb_info);
	SAME(NV2080_CTRL_FB_INFO_INDEX_HEAP_SIZE);
	SAME(NV2080_CTRL_FB_INFO_INDEX_HEAP_FREE);
	SAME(NV906F_CTRL_CMD_GET_MMU_FAULT_INFO);
	SIZE(NV906F_CTRL_GET_MMU_FAULT_INFO_PARAMS, nv_channel_fault);
	SAME(NV83DE_CTRL_CMD_DEBUG_READ_MMU_FAULT_INFO);
	SIZE(NV83DE_CTRL_DEBUG_READ_MMU_FAULT_INFO_PARAMS, nv_context_faults);
	FIELD(NV83DE_CTRL_DEBUG_READ_MMU_FAULT_INFO_PARAMS, count, nv_context_faults, count);
	SAME(NV83DE_CTRL_CMD_DEBUG_READ_ALL_SM_ERROR_STATES);
	SIZE(NV83DE_CTRL_DEBUG_READ_ALL_SM_ERROR_STATES_PARAMS, nv_sm_errors);
	FIELD(NV83DE_CTRL_DEBUG_READ_ALL_SM_ERROR_STATES_PARAMS,
	      smErrorStateArray[1].hwwWarpEsrPc64, nv_sm_errors, sms[1].pc);
	FIELD(NV83DE_CTRL_DEBUG_READ_ALL_SM_ERROR_STATES_PARAMS, startingSM, nv_sm_errors,
	      first_sm);
}

static void sdk(const struct nv_layout *layout)
{
	printf("#define BIT(n) (1u << (n))\n");
	INCLUDE("nvos.h", "nv_escape.h", "nv-unix-nvos-params-wrappers.h", "alloc/alloc_channel.h",
		"class/cl003e.h", "class/cl0040.h", "class/cl0071.h", "class/cl0080.h",
		"class/cl2080.h", "class/cl83de.h", "class/cl9067.h", "class/cl90f1.h",
		"class/cla06c.h", "class/clc56f.h", "ctrl/ctrl0000/ctrl0000gpu.h",
		"ctrl/ctrl2080/ctrl2080fb.h", "ctrl/ctrl2080/ctrl2080gpu.h",
		"ctrl/ctrl2080/ctrl2080gr.h", "ctrl/ctrl2080/ctrl2080mc.h",
		"ctrl/ctrl83de/ctrl83dedebug.h", "ctrl/ctrl906f.h", "ctrl/ctrla06c.h",
		"ctrl/ctrlc36f.h");
	escapes();
	memory(layout);
	channel(layout);
	objects(layout);
	controls(layout);
}

/* @ours runs from the low bit of @first to the high bit of @last. */
static void span(const char *prefix, struct nv_qmd_field ours, const char *first, const char *last)
{
	printf("_Static_assert((0 ? %s%s) == %u && (1 ? %s%s) == %u, \"%s%s\");\n", prefix, first,
	       ours.low, prefix, last, ours.low + ours.bits - 1, prefix, first);
}

#define SPAN(member, first, last) span(prefix, format->member, #first, #last)
#define ONE(member, name)	  SPAN(member, name, name)

static void every_version(const char *prefix, const struct nv_qmd_format *format)
{
	struct nv_qmd_field third = format->bank_valid;

	third.low += 3 * format->bank_valid_stride;
	span(prefix, third, "CONSTANT_BUFFER_VALID(3)", "CONSTANT_BUFFER_VALID(3)");
	ONE(major_version, QMD_MAJOR_VERSION);
	ONE(group, QMD_GROUP_ID);
	ONE(sass_version, SASS_VERSION);
	ONE(no_call_limit, API_VISIBLE_CALL_LIMIT);
	ONE(sampler_by_header, SAMPLER_INDEX);
	SPAN(invalidates, INVALIDATE_TEXTURE_HEADER_CACHE, INVALIDATE_SHADER_DATA_CACHE);
	ONE(membar, CWD_MEMBAR_TYPE);
	ONE(barriers, BARRIER_COUNT);
	ONE(prefetch_lower, PROGRAM_PREFETCH_ADDR_LOWER_SHIFTED);
	ONE(prefetch_upper, PROGRAM_PREFETCH_ADDR_UPPER_SHIFTED);
	ONE(prefetch_bytes, PROGRAM_PREFETCH_SIZE);
	ONE(block[0], CTA_THREAD_DIMENSION0);
	ONE(block[1], CTA_THREAD_DIMENSION1);
	ONE(block[2], CTA_THREAD_DIMENSION2);
	ONE(least_step, MIN_SM_CONFIG_SHARED_MEM_SIZE);
	ONE(best_step, TARGET_SM_CONFIG_SHARED_MEM_SIZE);
	ONE(most_step, MAX_SM_CONFIG_SHARED_MEM_SIZE);
	ONE(bank_bytes, CONSTANT_BUFFER_SIZE_SHIFTED4(0));
	ONE(bank_valid, CONSTANT_BUFFER_VALID(0));
	ONE(bank_invalidate, CONSTANT_BUFFER_INVALIDATE(0));
	if (format->version == 5)
		return;
	SPAN(code, PROGRAM_ADDRESS_LOWER, PROGRAM_ADDRESS_UPPER);
	ONE(local_bytes, SHADER_LOCAL_MEMORY_HIGH_SIZE);
	ONE(shared_bytes, SHARED_MEMORY_SIZE);
}

static void version_3(const char *prefix, const struct nv_qmd_format *format)
{
	every_version(prefix, format);
	ONE(caches_globals, SM_GLOBAL_CACHING_ENABLE);
	ONE(registers, REGISTER_COUNT_V);
	ONE(grid[0], CTA_RASTER_WIDTH);
	ONE(grid[1], CTA_RASTER_HEIGHT);
	ONE(grid[2], CTA_RASTER_DEPTH);
	ONE(releases, RELEASE0_ENABLE);
	ONE(release_size, RELEASE0_STRUCTURE_SIZE);
	ONE(release_membar, RELEASE0_MEMBAR_TYPE);
	SPAN(release_address, RELEASE0_ADDRESS_LOWER, RELEASE0_ADDRESS_UPPER);
	ONE(release_value, RELEASE0_PAYLOAD_LOWER);
	SPAN(bank_address, CONSTANT_BUFFER_ADDR_LOWER(0), CONSTANT_BUFFER_ADDR_UPPER(0));
	ONE(mask_pieces[0], SM_DISABLE_MASK_LOWER);
	ONE(mask_pieces[1], SM_DISABLE_MASK_UPPER);
	if (!format->mask_pieces[2].bits)
		return;
	ONE(mask_pieces[2], SM_DISABLE_MASK_EXT_LOWER);
	ONE(mask_pieces[3], SM_DISABLE_MASK_EXT_UPPER);
}

static void later_version(const char *prefix, const struct nv_qmd_format *format)
{
	every_version(prefix, format);
	ONE(type, QMD_TYPE);
	ONE(registers, REGISTER_COUNT);
	ONE(grid[0], GRID_WIDTH);
	ONE(grid[1], GRID_HEIGHT);
	ONE(grid[2], GRID_DEPTH);
	ONE(releases, RELEASE_ENABLE(0));
	ONE(release_size, RELEASE_STRUCTURE_SIZE(0));
	ONE(release_membar, RELEASE_MEMBAR_TYPE(0));
	SPAN(release_address, RELEASE_SEMAPHORE0_ADDR_LOWER, RELEASE_SEMAPHORE0_ADDR_UPPER);
	ONE(release_value, RELEASE_SEMAPHORE0_PAYLOAD_LOWER);
	SPAN(bank_address, CONSTANT_BUFFER_ADDR_LOWER_SHIFTED6(0),
	     CONSTANT_BUFFER_ADDR_UPPER_SHIFTED6(0));
	ONE(masks, TPC_DISABLE_MASK_VALID);
	ONE(mask_pieces[0], TPC_DISABLE_MASK(0));
	ONE(mask_pieces[1], TPC_DISABLE_MASK(1));
	ONE(mask_pieces[2], TPC_DISABLE_MASK(2));
	ONE(mask_pieces[3], TPC_DISABLE_MASK(3));
	if (format->version == 4)
		return;
	SPAN(code, PROGRAM_ADDRESS_LOWER_SHIFTED4, PROGRAM_ADDRESS_UPPER_SHIFTED4);
	ONE(local_bytes, SHADER_LOCAL_MEMORY_HIGH_SIZE_SHIFTED4);
	ONE(shared_bytes, SHARED_MEMORY_SIZE_SHIFTED7);
}

static void descriptors(void)
{
	static const char *const classes[] = { "c6c0", "c7c0", "c9c0", "cbc0", "cec0" };

	printf("#define MW(bits) bits\n");
	for (size_t i = 0; i < sizeof(classes) / sizeof(classes[0]); i++)
		printf("#include <cl%sqmd.h>\n", classes[i]);
	version_3("NVC6C0_QMDV03_00_", &nv_qmd_ampere);
	version_3("NVC7C0_QMDV03_00_", &nv_qmd_ampere);
	version_3("NVC9C0_QMDV03_00_", &nv_qmd_ada);
	later_version("NVCBC0_QMDV04_00_", &nv_qmd_hopper);
	later_version("NVCEC0_QMDV05_00_", &nv_qmd_blackwell);
}

int main(int argc, char **argv)
{
	const struct nv_layout *layout = NULL;
	struct nv_version version;

	if (argc == 3 && nv_version_parse(argv[2], &version))
		layout = nv_layout_of(version);
	if (argc == 2 && !strcmp(argv[1], "descriptors"))
		descriptors();
	else if (layout && !strcmp(argv[1], "modules"))
		modules(layout);
	else if (layout && !strcmp(argv[1], "sdk"))
		sdk(layout);
	else
		return fprintf(stderr, "usage: claims descriptors | claims modules|sdk VERSION\n"),
		       2;
	return 0;
}
