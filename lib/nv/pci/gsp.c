// SPDX-License-Identifier: MIT
/* The host memory that the GSP starts from. From NVIDIA's kernel_gsp.c and message_queue_cpu.c. */
#include <string.h>
#include <unistd.h>

#include "core/bytes.h"
#include "nv/pci/pci.h"

#define LOG_BYTES	    KIB(64)
#define QUEUE_PAGES	    (1 + 2 * GSP_QUEUE_BYTES / GSP_PAGE_BYTES)
#define CONFIG_MIRROR_BYTES 0x1000
#define USER_ADDRESS_LIMIT  0x7ffffffff000
#define PROCESSOR_SUSPENDED 0x80000000

static uint64_t address_of(void *memory, uint64_t offset)
{
	return bare_dma_address(memory, offset, NULL);
}

static void list_pages(const struct bare_memory *memory, uint64_t list_offset, uint64_t pages)
{
	for (uint64_t i = 0; i < pages; i++)
		store_le64((uint8_t *)memory->host + list_offset + i * sizeof(uint64_t),
			   bare_dma_address(memory, i * GSP_PAGE_BYTES, NULL));
}

static int share_firmware(struct nv_pci *pci)
{
	const struct gsp_blob *bootloader = &pci->firmware.bootloader.image;
	const struct gsp_image *image = &pci->firmware.image;
	uint64_t lists_bytes = gsp_page_lists_bytes(image->image.bytes);
	const struct bare_alloc wanted = { .bytes = lists_bytes + image->image.bytes };
	struct nv_gsp *gsp = &pci->gsp;
	int err = bare_alloc(&pci->bare, &wanted, &gsp->image);

	err = err ?: nv_share(pci, image->signature.data, image->signature.bytes, &gsp->signature);
	err = err ?: nv_share(pci, bootloader->data, bootloader->bytes, &gsp->bootloader);
	if (err)
		return err;
	gsp_page_lists_write(gsp->image.host, image->image.bytes, address_of, &gsp->image);
	memcpy((uint8_t *)gsp->image.host + lists_bytes, image->image.data, image->image.bytes);
	gsp->meta.image_address = bus_address(&gsp->image);
	gsp->meta.signature_address = bus_address(&gsp->signature);
	gsp->meta.bootloader_address = bus_address(&gsp->bootloader);
	return nv_share(pci, &gsp->meta, sizeof(gsp->meta), &gsp->shared_meta);
}

static int share_queues(struct nv_pci *pci)
{
	const struct bare_alloc wanted = { .bytes = (uint64_t)QUEUE_PAGES * GSP_PAGE_BYTES };
	struct nv_gsp *gsp = &pci->gsp;
	int err = bare_alloc(&pci->bare, &wanted, &gsp->queues);
	struct gsp_arguments *arguments;

	err = err ?: nv_share(pci, NULL, GSP_PAGE_BYTES, &gsp->arguments);
	if (err)
		return err;
	list_pages(&gsp->queues, 0, QUEUE_PAGES);
	gsp_queue_init(&gsp->queue, (uint8_t *)gsp->queues.host + GSP_PAGE_BYTES);
	arguments = gsp->arguments.host;
	arguments->queues_address = bus_address(&gsp->queues);
	arguments->queue_pages = QUEUE_PAGES;
	arguments->command_offset = GSP_PAGE_BYTES;
	arguments->status_offset = GSP_PAGE_BYTES + GSP_QUEUE_BYTES;
	arguments->stack_in_dmem = true;
	return 0;
}

/* A log starts with its write pointer and the list of its own pages. Only NVIDIA can decode one. */
static int share_regions(struct nv_pci *pci)
{
	static const char *const names[GSP_LOGS] = { "LOGINIT", "LOGINTR", "LOGRM", "LOGMNOC",
						     "LOGKRNL" };
	struct gsp_region regions[GSP_LOGS + 1];
	struct nv_gsp *gsp = &pci->gsp;

	for (size_t i = 0; i < GSP_LOGS; i++) {
		int err = nv_share(pci, NULL, LOG_BYTES, &gsp->logs[i]);

		if (err)
			return err;
		list_pages(&gsp->logs[i], sizeof(uint64_t), LOG_BYTES / GSP_PAGE_BYTES);
		regions[i] = gsp_region(names[i], bus_address(&gsp->logs[i]), LOG_BYTES);
	}
	regions[GSP_LOGS] = gsp_region("RMARGS", bus_address(&gsp->arguments), GSP_PAGE_BYTES);
	return nv_share(pci, regions, sizeof(regions), &gsp->regions);
}

/* The GSP reads these two before it does anything else. */
static int post_first_calls(struct nv_pci *pci)
{
	const struct rig_ioc_info *card = &pci->bare.info;
	struct gsp_system_info system = {
		.domain_bus_device = (uint64_t)card->domain << 32 | card->bus << 8 | card->device,
		.user_address_limit = USER_ADDRESS_LIMIT,
		.config_mirror_offset = pci->generation->config_mirror,
		.config_mirror_bytes = CONFIG_MIRROR_BYTES,
		.ids = (uint32_t)card->device_id << 16 | card->vendor_id,
		.subsystem_ids =
			(uint32_t)card->subsystem_device_id << 16 | card->subsystem_vendor_id,
		.revision = card->revision,
		.host_page_bytes = getpagesize(),
	};
	uint8_t registry[GSP_REGISTRY_BYTES_MAX];
	int err = bare_bar_address(&pci->bare, RIG_BAR_REGISTERS, &system.registers_address);

	err = err ?: bare_bar_address(&pci->bare, RIG_BAR_VRAM, &system.vram_address);
	err = err ?: bare_bar_address(&pci->bare, RIG_BAR_INSTANCE, &system.instance_address);
	err = err ?: nv_rpc_post(pci, GSP_SET_SYSTEM_INFO, &system, sizeof(system));
	return err ?: nv_rpc_post(pci, GSP_SET_REGISTRY, registry, gsp_registry_write(registry));
}

int nv_gsp_prepare(struct nv_pci *pci)
{
	int err = share_firmware(pci) ?: share_queues(pci) ?: share_regions(pci);

	err = err ?: nv_share(pci, NULL, GSP_PAGE_BYTES, &pci->gsp.flush_page);
	if (err)
		return err;
	pci->generation->set_flush_page(pci, bus_address(&pci->gsp.flush_page));
	return bare_set_master(&pci->bare, true) ?: post_first_calls(pci);
}

int nv_gsp_await_core(struct nv_pci *pci)
{
	nv_write(pci, NV_PGSP + FALCON_OS, pci->firmware.bootloader.app_version);
	return falcon_wait(pci, FALCON_GSP, RISCV_CPUCTL, RISCV_ACTIVE, RISCV_ACTIVE,
			   HARDWARE_TIMEOUT_NS);
}

int nv_gsp_unload(struct nv_pci *pci)
{
	/* rpc_unloading_guest_driver_v1F_07: for good, and not for a change of power state. */
	uint32_t body[2] = { 0 };

	/*
	 * Until then the mailbox may hold the boot's address, which can have that bit among others.
	 */
	return nv_rpc(pci, GSP_UNLOADING_GUEST_DRIVER, body, sizeof(body), "unload the GSP") ?:
		       falcon_wait(pci, FALCON_GSP, FALCON_MAILBOX0, ALL_ONES, PROCESSOR_SUSPENDED,
				   FIRMWARE_TIMEOUT_NS);
}

void nv_gsp_free(struct nv_pci *pci)
{
	struct nv_gsp *gsp = &pci->gsp;
	struct bare_memory *const parts[] = {
		&gsp->image,  &gsp->signature, &gsp->bootloader, &gsp->shared_meta,
		&gsp->queues, &gsp->arguments, &gsp->regions,	 &gsp->flush_page,
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		bare_free(&pci->bare, parts[i]);
	for (size_t i = 0; i < GSP_LOGS; i++)
		bare_free(&pci->bare, &gsp->logs[i]);
}
