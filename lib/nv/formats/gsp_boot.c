// SPDX-License-Identifier: MIT
#include "nv/formats/gsp_boot.h"

#include <inttypes.h>

#include "core/bytes.h"
#include "core/error.h"
#include "core/util.h"
#include "nv/formats/vbios.h"

_Static_assert(sizeof(struct gsp_wpr_meta) == 256, "GspFwWprMeta");
_Static_assert(offsetof(struct gsp_wpr_meta, pmu_bytes) == 244, "pmuReservedSize");
_Static_assert(sizeof(struct gsp_region) == 32, "LibosMemoryRegionInitArgument");
_Static_assert(sizeof(struct gsp_arguments) == 72, "GSP_ARGUMENTS_CACHED");
_Static_assert(sizeof(struct gsp_system_info) == 928, "GspSystemInfo");
_Static_assert(sizeof(struct gsp_fmc_arguments) == 80, "GSP_FMC_BOOT_PARAMS");

#define WPR_MAGIC    UINT64_C(0xdc3aae21371a60b3)
#define WPR_REVISION 1

/* From NVIDIA's gsp_fw_heap.h, g_kernel_gsp_nvoc.c, kern_pmu.c and mem_mgr_gb100.c. */
#define HEAP_FOR_OS	      MIB(22)
#define HEAP_FOR_RM_GA10X     MIB(8)
#define HEAP_FOR_RM_GB20X     MIB(14)
#define HEAP_PER_GIB	      KIB(96)
#define HEAP_FOR_CHANNELS     MIB(96)
#define OPEN_HEAP_GA10X	      MIB(1)
#define OPEN_HEAP_GB20X	      0x220000
#define PMU_BYTES_GB20X	      0x1820000
#define END_OF_VRAM_GB20X     0x220000
#define VGA_WORKSPACE_BYTES   KIB(128)
#define SCRUBBED_BY_THE_VBIOS MIB(256)

static uint64_t heap_bytes(uint64_t for_rm, uint64_t vram_bytes)
{
	return HEAP_FOR_OS + for_rm + HEAP_FOR_CHANNELS +
	       align_up(HEAP_PER_GIB * divide_up(vram_bytes, GIB(1)), MIB(1));
}

static struct gsp_wpr_meta describe(const struct gsp_contents *contents)
{
	return (struct gsp_wpr_meta){
		.magic = WPR_MAGIC,
		.revision = WPR_REVISION,
		.image_bytes = contents->image->image.bytes,
		.bootloader_bytes = contents->bootloader->image.bytes,
		.bootloader_code = contents->bootloader->code_offset,
		.bootloader_data = contents->bootloader->data_offset,
		.bootloader_manifest = contents->bootloader->manifest_offset,
		.signature_bytes = align_up(contents->image->signature.bytes, FALCON_BLOCK_BYTES),
		.frts_bytes = FRTS_BYTES,
	};
}

/* kgspCalculateFbLayout_TU102() */
int gsp_wpr_lay_out(const struct gsp_contents *contents, uint64_t vga_offset,
		    struct gsp_wpr_meta *meta)
{
	uint64_t top = contents->vram_bytes;

	*meta = describe(contents);
	meta->vram_bytes = top;
	if (!vga_offset)
		meta->vga_offset = top - MIB(1);
	else if (vga_offset < top - MIB(1) || vga_offset >= top)
		meta->vga_offset = top - VGA_WORKSPACE_BYTES;
	else
		meta->vga_offset = vga_offset;
	meta->vga_bytes = top - meta->vga_offset;

	meta->wpr_end = align_down(meta->vga_offset, KIB(128));
	meta->frts_offset = meta->wpr_end - meta->frts_bytes;
	meta->bootloader_offset = align_down(meta->frts_offset - meta->bootloader_bytes, KIB(4));
	meta->image_offset = align_down(meta->bootloader_offset - meta->image_bytes, KIB(64));
	meta->heap_offset =
		align_down(meta->image_offset - heap_bytes(HEAP_FOR_RM_GA10X, top), MIB(1));
	meta->heap_bytes = align_down(meta->image_offset - meta->heap_offset, MIB(1));
	meta->wpr_offset = meta->heap_offset - align_up(sizeof(*meta), MIB(1));
	meta->open_heap_bytes = OPEN_HEAP_GA10X;
	meta->open_heap_offset = meta->wpr_offset - meta->open_heap_bytes;
	meta->reserved_offset = meta->open_heap_offset;

	/* More would need NVIDIA's scrubber. This release takes about 195 MiB. */
	if (top - meta->reserved_offset > MIN(top, SCRUBBED_BY_THE_VBIOS))
		return error_set(-ERANGE,
				 "the GSP needs %" PRIu64 " MiB of VRAM, and only %" PRIu64
				 " are ready for it",
				 (top - meta->reserved_offset) >> 20,
				 MIN(top, SCRUBBED_BY_THE_VBIOS) >> 20);
	return 0;
}

/* kgspCalculateFbLayout_GH100() */
void gsp_wpr_ask_for(const struct gsp_contents *contents, struct gsp_wpr_meta *meta)
{
	*meta = describe(contents);
	meta->vga_bytes = VGA_WORKSPACE_BYTES;
	meta->pmu_bytes = PMU_BYTES_GB20X;
	meta->open_heap_bytes = OPEN_HEAP_GB20X;
	meta->heap_bytes = heap_bytes(HEAP_FOR_RM_GB20X, contents->vram_bytes);
}

#define LIST_LEVELS	  3
#define ADDRESSES_IN_PAGE (GSP_PAGE_BYTES / sizeof(uint64_t))

/* kgspCreateRadix3_IMPL(). Level LIST_LEVELS is the image itself. */
static uint64_t level_pages(uint64_t image_bytes, unsigned int level)
{
	uint64_t pages = divide_up(image_bytes, GSP_PAGE_BYTES);

	for (; level < LIST_LEVELS; level++)
		pages = divide_up(pages, ADDRESSES_IN_PAGE);
	return pages;
}

uint64_t gsp_page_lists_bytes(uint64_t image_bytes)
{
	uint64_t pages = 0;

	for (unsigned int level = 0; level < LIST_LEVELS; level++)
		pages += level_pages(image_bytes, level);
	return pages * GSP_PAGE_BYTES;
}

void gsp_page_lists_write(void *memory, uint64_t image_bytes,
			  uint64_t (*address_of)(void *context, uint64_t offset), void *context)
{
	uint64_t list = 0;

	for (unsigned int level = 0; level < LIST_LEVELS; level++) {
		uint64_t next = list + level_pages(image_bytes, level) * GSP_PAGE_BYTES;
		uint64_t count = level_pages(image_bytes, level + 1);

		for (uint64_t i = 0; i < count; i++)
			store_le64((uint8_t *)memory + list + i * sizeof(uint64_t),
				   address_of(context, next + i * GSP_PAGE_BYTES));
		list = next;
	}
}

#define REGION_CONTIGUOUS 1
#define REGION_IN_HOST	  1

struct gsp_region gsp_region(const char *name, uint64_t address, uint64_t bytes)
{
	struct gsp_region region = { 0, address, bytes, REGION_CONTIGUOUS, REGION_IN_HOST };

	while (*name)
		region.id = region.id << 8 | (uint8_t)*name++;
	return region;
}

/* PACKED_REGISTRY_ENTRY, from g_os_nvoc.h. They follow the table's length and their count. */
struct registry_entry {
	uint32_t name_offset;
	uint32_t type; /* one byte, and padding */
	uint32_t value, bytes;
};

#define REGISTRY_WORD 1

/*
 * The keys that nouveau sets: allow a bus reset, keep configuration space across one, and accept a
 * device id that is newer than the firmware.
 */
size_t gsp_registry_write(uint8_t body[GSP_REGISTRY_BYTES_MAX])
{
	static const char *const keys[] = { "RMSecBusResetEnable", "RMForcePcieConfigSave",
					    "RMDevidCheckIgnore" };
	struct registry_entry entries[ARRAY_SIZE(keys)];
	size_t bytes = 8 + sizeof(entries);

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		entries[i] = (struct registry_entry){ bytes, REGISTRY_WORD, 1, sizeof(uint32_t) };
		memcpy(body + bytes, keys[i], strlen(keys[i]) + 1);
		bytes += strlen(keys[i]) + 1;
	}
	store_le32(body, bytes);
	store_le32(body + 4, ARRAY_SIZE(keys));
	memcpy(body + 8, entries, sizeof(entries));
	return bytes;
}

#define TARGET_COHERENT_HOST 1

struct gsp_fmc_arguments gsp_fmc_arguments(uint64_t meta_address, uint64_t regions_address)
{
	return (struct gsp_fmc_arguments){
		.meta_target = TARGET_COHERENT_HOST,
		.meta_bytes = sizeof(struct gsp_wpr_meta),
		.meta_address = meta_address,
		.boots_rm = true,
		.regions_target = TARGET_COHERENT_HOST,
		.regions_address = regions_address,
	};
}

/* From fsp_mctp_format.h, fsp_nvdm_format.h, and NVDM_PAYLOAD_COT in kern_fsp_cot_payload.h. */
#define MCTP_WHOLE_MESSAGE  0xc0000000
#define MCTP_INTEGRITY	    0x80
#define NVDM_HEADER(type)   ((uint32_t)(type) << 24 | 0x10de << 8 | 0x7e)
#define NVDM_CHAIN_OF_TRUST 0x14
#define NVDM_RESPONSE	    0x15

struct __attribute__((packed)) fsp_request {
	uint32_t mctp, nvdm;
	uint16_t version, bytes;
	uint64_t image_address;
	uint64_t host_frts_address;
	uint32_t host_frts_bytes;
	uint64_t frts_end_below_top;
	uint32_t frts_bytes;
	uint8_t hash[48], public_key[384], signature[384];
	uint64_t arguments_address;
};

struct fsp_reply {
	uint32_t mctp, nvdm;
	uint32_t task, request_type, error;
};

_Static_assert(sizeof(struct fsp_request) == FSP_REQUEST_BYTES, "NVDM_PAYLOAD_COT");
_Static_assert(sizeof(struct fsp_reply) == FSP_REPLY_BYTES, "NVDM_PAYLOAD_COMMAND_RESPONSE");

void fsp_request_write(uint8_t packet[FSP_REQUEST_BYTES], const struct gsp_fmc *fmc,
		       uint64_t image_address, uint64_t arguments_address)
{
	struct fsp_request request = {
		.mctp = MCTP_WHOLE_MESSAGE,
		.nvdm = NVDM_HEADER(NVDM_CHAIN_OF_TRUST),
		.version = 2,
		.bytes = sizeof(request) - offsetof(struct fsp_request, version),
		.image_address = image_address,
		.frts_end_below_top = align_up(END_OF_VRAM_GB20X + PMU_BYTES_GB20X, MIB(2)),
		.frts_bytes = FRTS_BYTES,
		.arguments_address = arguments_address,
	};

	memcpy(request.hash, fmc->hash.data, GSP_FMC_HASH_BYTES);
	memcpy(request.public_key, fmc->public_key.data, GSP_FMC_PUBLIC_KEY_BYTES);
	memcpy(request.signature, fmc->signature.data, GSP_FMC_SIGNATURE_BYTES);
	memcpy(packet, &request, sizeof(request));
}

int fsp_reply_check(const uint8_t *packet, size_t bytes)
{
	struct fsp_reply reply;

	if (bytes < sizeof(reply))
		return error_set(-EPROTO, "the FSP's reply has only %zu bytes", bytes);
	memcpy(&reply, packet, sizeof(reply));
	if ((reply.mctp & MCTP_WHOLE_MESSAGE) != MCTP_WHOLE_MESSAGE ||
	    (reply.nvdm & ~MCTP_INTEGRITY) != NVDM_HEADER(NVDM_RESPONSE) ||
	    reply.request_type != NVDM_CHAIN_OF_TRUST)
		return error_set(-EPROTO, "the FSP's packet %#010x %#010x, about %#x, is no reply",
				 reply.mctp, reply.nvdm, reply.request_type);
	if (reply.error)
		return error_set(-EIO, "the FSP refused the firmware, with error %#x", reply.error);
	return 0;
}
