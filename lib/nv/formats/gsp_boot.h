/* SPDX-License-Identifier: MIT */
/* What the GSP's loaders and its firmware are told before they start. */
#ifndef RIG_NV_FORMATS_GSP_BOOT_H
#define RIG_NV_FORMATS_GSP_BOOT_H

#include "nv/formats/gsp_firmware.h"

#define GSP_PAGE_BYTES 4096

/* GspFwWprMeta, from NVIDIA's gsp_fw_wpr_meta.h. An _address is on the bus, an _offset in VRAM. */
struct gsp_wpr_meta {
	uint64_t magic, revision;
	uint64_t image_address, image_bytes;
	uint64_t bootloader_address, bootloader_bytes;
	uint64_t bootloader_code, bootloader_data, bootloader_manifest;
	uint64_t signature_address, signature_bytes;
	uint64_t reserved_offset;
	uint64_t open_heap_offset, open_heap_bytes;
	uint64_t wpr_offset;
	uint64_t heap_offset, heap_bytes;
	uint64_t image_offset;
	uint64_t bootloader_offset;
	uint64_t frts_offset, frts_bytes;
	uint64_t wpr_end;
	uint64_t vram_bytes;
	uint64_t vga_offset, vga_bytes;
	uint64_t boot_count;
	uint8_t unused[36];
	uint32_t pmu_bytes;
	uint64_t verified;
};

struct gsp_contents {
	const struct gsp_image *image;
	const struct gsp_bootloader *bootloader;
	uint64_t vram_bytes;
};

/*
 * For a booter: places everything, downward from the VGA workspace, which is at @vga_offset or, if
 * that is 0, nowhere yet. Returns -ERANGE if it does not fit. The bus addresses are the caller's.
 */
int gsp_wpr_lay_out(const struct gsp_contents *contents, uint64_t vga_offset,
		    struct gsp_wpr_meta *meta);

/* For the FMC, which does the placing: only the sizes. */
void gsp_wpr_ask_for(const struct gsp_contents *contents, struct gsp_wpr_meta *meta);

/* The bytes of the three levels of page lists that come before an image of that size. */
uint64_t gsp_page_lists_bytes(uint64_t image_bytes);

/* Writes them, at the start of memory whose byte at @offset has that bus address. */
void gsp_page_lists_write(void *memory, uint64_t image_bytes,
			  uint64_t (*address_of)(void *context, uint64_t offset), void *context);

/* LibosMemoryRegionInitArgument, from libos_init_args.h. */
struct gsp_region {
	uint64_t id, address, bytes;
	uint8_t kind, location;
};

/* Of contiguous host memory. @name has at most 8 characters. */
struct gsp_region gsp_region(const char *name, uint64_t address, uint64_t bytes);

/* GSP_ARGUMENTS_CACHED, from gsp_init_args.h. */
struct gsp_arguments {
	uint64_t queues_address; /* of the list of their pages, which is the first of them */
	uint32_t queue_pages;
	uint64_t command_offset, status_offset;
	uint32_t resume[3];
	uint32_t gpu_instance;
	uint8_t stack_in_dmem;
	uint64_t profiler[2];
};

/* GspSystemInfo, from gsp_static_config.h. */
struct gsp_system_info {
	uint64_t registers_address, vram_address, instance_address, io_address;
	uint64_t domain_bus_device;
	uint64_t unused0[4];
	uint64_t user_address_limit;
	uint32_t config_mirror_offset, config_mirror_bytes;
	uint32_t ids, subsystem_ids, revision;
	uint8_t unused1[820];
	uint64_t host_page_bytes;
};

#define GSP_REGISTRY_BYTES_MAX 256

/* The body of GSP_SET_REGISTRY. Returns its length. */
size_t gsp_registry_write(uint8_t body[GSP_REGISTRY_BYTES_MAX]);

/* GSP_FMC_BOOT_PARAMS, from gspifpub.h. */
struct gsp_fmc_arguments {
	uint32_t registry_keys, padding;
	uint32_t meta_target, meta_bytes;
	uint64_t meta_address;
	uint64_t carveout_offset;
	uint32_t carveout_bytes;
	uint8_t boots_rm;
	uint32_t regions_target;
	uint64_t regions_address;
	uint64_t spdm[3];
};

struct gsp_fmc_arguments gsp_fmc_arguments(uint64_t meta_address, uint64_t regions_address);

#define FSP_REQUEST_BYTES 868
#define FSP_REPLY_BYTES	  20

/* The chain-of-trust packet, which has the FSP check the FMC and start it on the GSP. */
void fsp_request_write(uint8_t packet[FSP_REQUEST_BYTES], const struct gsp_fmc *fmc,
		       uint64_t image_address, uint64_t arguments_address);

/* -EPROTO if it is no reply to that, or -EIO if it is a refusal. */
int fsp_reply_check(const uint8_t *packet, size_t bytes);

#endif
