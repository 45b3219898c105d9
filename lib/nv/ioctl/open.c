// SPDX-License-Identifier: MIT
/* Opening and closing a GPU, and the path's tables. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/bus.h"
#include "core/file.h"
#include "core/sysfs.h"
#include "core/util.h"
#include "core/uuid.h"
#include "nv/ioctl/driver.h"
#include "nv/ioctl/path.h"

#define OVERRIDE "RIG_NV_RELEASE"

/* clc361.h */
#define USERMODE_BYTES	0x10000
#define DOORBELL_OFFSET 0x90

/* Nearly all of the 49 bits that every chip has, as tinygrad asks. */
#define VASPACE_BASE  0x1000
#define VASPACE_BYTES UINT64_C(0x1fffffb000000)

static int choose_layout(const char *installed, const struct nv_layout **layout)
{
	const char *chosen = environment_setting(OVERRIDE);
	struct nv_version version = { 0 };

	if (chosen) {
		*layout = nv_version_parse(chosen, &version) ? nv_layout_of(version) : NULL;
		if (*layout)
			return 0;
		return error_set(-EINVAL, OVERRIDE " is '%s', but must be a release from %d to %d",
				 chosen, NV_RELEASE_OLDEST, NV_RELEASE_NEWEST);
	}
	*layout = nv_version_parse(installed, &version) ? nv_layout_of(version) : NULL;
	if (*layout)
		return 0;
	if (!version.release)
		return error_set(
			-EIO, "the driver's version is unknown; name its release with " OVERRIDE);
	if (version.release < NV_RELEASE_OLDEST)
		return error_set(
			-EOPNOTSUPP,
			"NVIDIA's driver %s is too old; install %d or later, or use the CUDA path",
			installed, NV_RELEASE_OLDEST);
	return error_set(
		-EOPNOTSUPP,
		"NVIDIA's driver %s is newer than %d, the last whose structs rig knows; use the CUDA path, or try them with " OVERRIDE
		"=%d",
		installed, NV_RELEASE_NEWEST, NV_RELEASE_NEWEST);
}

static int find_card(struct nv_driver *driver, const struct gpu *gpu, uint32_t *gpu_id)
{
	struct nv_card_info cards[NV_CARDS_MAX];
	int err = nv_read_cards(driver->control_fd, cards);

	if (err)
		return err;
	for (const struct nv_card_info *card = cards; card < cards + NV_CARDS_MAX; card++) {
		if (card->valid && bus_order(nv_bus_of(card)) == align_down(gpu->key, 8)) {
			driver->minor = card->minor;
			*gpu_id = card->gpu_id;
			return 0;
		}
	}
	return error_set(-ENXIO, "the driver no longer holds %s", gpu->info.bus);
}

static int alloc_client(struct nv_driver *driver)
{
	struct nv_alloc_request request = { .class = NV01_ROOT_CLIENT };
	int err = nv_escape(driver->control_fd, NV_ESC_RM_ALLOC, &request, sizeof(request)) ?:
			  nv_status_check(request.status);

	if (err)
		return error_prefix(err, "cannot become a client of the driver");
	driver->card.rm.client = request.object;
	return 0;
}

/* A GPU's place in the list, its minor, its id and its instance are four different numbers. */
static int open_gpu(struct nv_driver *driver, const struct gpu *gpu)
{
	struct nv_rm *rm = &driver->card.rm;
	struct nv_id_info id = { 0 };
	int err = nv_open_node(NV_CONTROL_NODE, &driver->control_fd) ?:
			  find_card(driver, gpu, &id.gpu_id);

	if (!err)
		err = nv_open_gpu_node(driver, &driver->gpu_fd) ?: alloc_client(driver);
	if (!err)
		err = nv_rm_control(rm, rm->client, NV0000_CTRL_CMD_GPU_GET_ID_INFO_V2, &id,
				    sizeof(id), "find the GPU's instance");
	return err ?: nv_rm_open_device(rm, id.device_instance);
}

static int read_identity(struct nv_driver *driver)
{
	struct nv_gid_info gid = { .flags = NV2080_GID_FORMAT_BINARY };
	struct nv_rm *rm = &driver->card.rm;
	struct nv_arch_info arch = { 0 };
	int err = nv_rm_control(rm, rm->subdevice, NV2080_CTRL_CMD_MC_GET_ARCH_INFO, &arch,
				sizeof(arch), "identify the chip");

	if (!err)
		err = nv_chip_find(arch.architecture >> 4, arch.implementation,
				   &driver->card.facts.chip);
	if (!err)
		err = nv_rm_control(rm, rm->subdevice, NV2080_CTRL_CMD_GPU_GET_GID_INFO, &gid,
				    sizeof(gid), "read the GPU's UUID");
	memcpy(&driver->uuid, gid.data, sizeof(driver->uuid));
	return err;
}

static int read_facts(struct nv_card *card)
{
	struct nv_facts *facts = &card->facts;
	struct nv_info_entry entries[] = {
		{ .index = NV_GR_INFO_SHADER_PIPE_COUNT },
		{ .index = NV_GR_INFO_SHADER_PIPE_SUB_COUNT },
		{ .index = NV_GR_INFO_SM_VERSION },
		{ .index = NV_GR_INFO_MAX_WARPS_PER_SM },
		{ .index = NV_GR_INFO_LITTER_NUM_SM_PER_TPC },
	};
	uint32_t *const places[ARRAY_SIZE(entries)] = {
		&facts->gpcs,	      &facts->tpcs,	   &facts->sm_version,
		&facts->warps_per_sm, &facts->sms_per_tpc,
	};
	struct nv_gr_info_list list = { .count = ARRAY_SIZE(entries),
					.entries = (uintptr_t)entries };
	int err = nv_rm_control(&card->rm, card->rm.subdevice, NV2080_CTRL_CMD_GR_GET_INFO, &list,
				sizeof(list), "count the GPU's SMs");

	if (err) {
		error_append("; a GPU in MIG mode needs the CUDA path");
		return err;
	}
	for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
		*places[i] = entries[i].value;
	facts->has_visible_memory = true;
	return nv_read_memory_info(card, NV2080_CTRL_FB_INFO_INDEX_HEAP_SIZE, &facts->memory_bytes);
}

static int map_doorbell(struct nv_driver *driver)
{
	struct nv_card *card = &driver->card;
	uint32_t usermode;
	int err = nv_rm_alloc(&card->rm, card->rm.subdevice, card->facts.chip->usermode_class, NULL,
			      0, "the doorbell", &usermode);

	if (!err)
		err = nv_map_object(driver, usermode, USERMODE_BYTES, true, &driver->usermode);
	if (!err)
		card->doorbell = (char *)driver->usermode + DOORBELL_OFFSET;
	return err;
}

/* With HMM, a stray pointer would reach the process's own memory instead of faulting. */
static int open_uvm(struct nv_driver *driver)
{
	struct uvm_initialize start = { .flags = UVM_INIT_FLAGS_DISABLE_HMM };
	struct uvm_mm_initialize mm = { 0 };
	int err = nv_open_node(NV_UVM_NODE, &driver->uvm_fd) ?:
			  nv_uvm_call(driver, UVM_INITIALIZE, &start, &start.status, "start UVM");

	if (!err)
		err = nv_open_node(NV_UVM_NODE, &driver->mm_fd);
	if (err)
		return err;
	mm.uvm_fd = driver->uvm_fd;
	err = nv_uvm_request(driver->mm_fd, UVM_MM_INITIALIZE, &mm);
	if (!err && mm.status != NV_WARN_NOTHING_TO_DO)
		err = nv_status_check(mm.status);
	return err ? error_prefix(err, "cannot give UVM the process's memory") : 0;
}

static int make_address_space(struct nv_driver *driver)
{
	struct nv_rm *rm = &driver->card.rm;
	struct uvm_register_vaspace request = {
		.uuid = driver->uuid,
		.control_fd = driver->control_fd,
		.client = rm->client,
	};
	int err = nv_rm_alloc_vaspace(
		rm, NV_VASPACE_IS_EXTERNALLY_OWNED | NV_VASPACE_ENABLE_PAGE_FAULTING, VASPACE_BASE,
		VASPACE_BYTES);

	request.vaspace = rm->vaspace;
	if (!err)
		err = nv_register_gpu(driver, driver->uuid);
	if (!err)
		err = nv_uvm_call(driver, UVM_REGISTER_GPU_VASPACE, &request, &request.status,
				  "register the address space with UVM");
	driver->has_registered_vaspace = !err;
	return err;
}

static void close_nodes(struct nv_card *card)
{
	struct nv_driver *driver = nv_driver_of(card);

	nv_close_node(&driver->mm_fd);
	nv_close_node(&driver->uvm_fd);
	nv_close_node(&driver->gpu_fd);
	nv_close_node(&driver->control_fd);
}

static void close_card(struct nv_card *card)
{
	struct nv_driver *driver = nv_driver_of(card);
	struct uvm_unregister_vaspace request = { .uuid = driver->uuid };
	uint32_t client = card->rm.client;

	if (driver->has_registered_vaspace)
		nv_uvm_undo(driver, UVM_UNREGISTER_GPU_VASPACE, &request);
	if (driver->usermode)
		munmap(driver->usermode, USERMODE_BYTES);
	nv_rm_free(&card->rm, client, &client);
	close_nodes(card);
	pthread_mutex_destroy(&driver->peer_lock);
	free(driver);
}

static int free_bytes(struct nv_card *card, uint64_t *bytes)
{
	return nv_read_memory_info(card, NV2080_CTRL_FB_INFO_INDEX_HEAP_FREE, bytes);
}

static const struct nv_card_ops card_ops = {
	.close = close_card,
	.forked = close_nodes,
	.alloc = nv_driver_alloc,
	.free = nv_driver_free,
	.free_bytes = free_bytes,
	.map_peer = nv_driver_map_peer,
	.unmap_peer = nv_driver_unmap_peer,
	.reaches = nv_driver_reaches,
	.channel_prepare = nv_driver_channel_prepare,
	.channel_start = nv_driver_channel_start,
	.channel_stop = nv_driver_channel_stop,
	.channel_release = nv_driver_channel_release,
	.group_release = nv_driver_group_release,
	.explain = nv_driver_explain,
};

static int start(struct nv_driver *driver, struct rig_device *device)
{
	struct nv_card *card = &driver->card;
	int err = choose_layout(device->gpu.info.driver_version, &card->rm.layout);

	if (!err)
		err = open_gpu(driver, &device->gpu) ?: read_identity(driver);
	if (!err)
		err = read_facts(card) ?: map_doorbell(driver);
	if (!err)
		err = open_uvm(driver) ?: make_address_space(driver);
	if (err)
		return err;
	/* The listing lacks it if the GPU was asleep, or had never been started. */
	uuid_format(device->gpu.info.uuid, "GPU", driver->uuid.bytes);
	return nv_engine_open(device, card);
}

static int open_device(struct rig_device *device, const struct rig_open_options *options)
{
	struct nv_driver *driver = calloc(1, sizeof(*driver));
	int err;

	(void)options;
	if (!driver)
		return error_no_memory();
	driver->card.ops = &card_ops;
	driver->card.rm.ops = &nv_driver_rm_ops;
	driver->card.rm.context = driver;
	driver->control_fd = driver->gpu_fd = driver->uvm_fd = driver->mm_fd = -1;
	pthread_mutex_init(&driver->peer_lock, NULL);
	err = start(driver, device);
	if (err)
		close_card(&driver->card);
	return err;
}

static int probe(const struct machine *machine, const struct gpu *gpu)
{
	const struct nv_layout *layout;
	int err = choose_layout(gpu->info.driver_version, &layout);

	if (err || !machine_is_live(machine))
		return err;
	return nv_check_node(NV_CONTROL_NODE) ?: nv_check_node(NV_UVM_NODE);
}

const struct path nv_ioctl_path = { .list = nv_driver_list, .open = open_device, .probe = probe };
