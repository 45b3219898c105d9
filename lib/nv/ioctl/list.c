// SPDX-License-Identifier: MIT
/*
 * Lists the driver's GPUs in bus order, opening none. They come from its files in /proc or, in a
 * sandbox that has only its nodes, from the control node.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/bus.h"
#include "core/sysfs.h"
#include "core/util.h"
#include "nv/formats/version_line.h"
#include "nv/ioctl/driver.h"

#define DRIVER_FOLDER "/proc/driver/nvidia"
#define GPUS_FOLDER   DRIVER_FOLDER "/gpus"
#define PCI_FOLDER    "/sys/bus/pci/devices"
#define TEXT_MAX      2048

struct listing {
	struct rig_list *list;
	const struct machine *machine;
	char version[sizeof(((struct rig_gpu_info *)NULL)->driver_version)];
	size_t listed, hidden;
};

static int read_version(struct listing *listing)
{
	char text[TEXT_MAX];
	int err = sysfs_read(listing->machine, text, sizeof(text), NV_VERSION_FILE);

	if (err == -ENOENT)
		return error_set(
			err, "NVIDIA's kernel driver is not loaded: there is no " NV_VERSION_FILE);
	if (err)
		return err;
	if (nv_version_line_parse(text, listing->version, sizeof(listing->version)))
		return 0;
	return error_set(-EIO, "the first line of " NV_VERSION_FILE " has no version");
}

/* The value of a "Key: value" line. One that the driver does not know is "" here, not "????". */
static void read_field(const char *text, const char *key, char *value, size_t size)
{
	size_t length = strlen(key);
	const char *line = text;

	value[0] = '\0';
	while (line && (strncmp(line, key, length) != 0 || line[length] != ':')) {
		line = strchr(line, '\n');
		line = line ? line + 1 : NULL;
	}
	if (!line)
		return;
	line += length + 1;
	line += strspn(line, " \t");
	snprintf(value, size, "%.*s", (int)strcspn(line, "\n"), line);
	if (strchr(value, '?') || !strcmp(value, "Unknown"))
		value[0] = '\0';
}

static bool is_asleep(const struct machine *machine, const char *bus)
{
	char state[32];

	return !sysfs_read(machine, state, sizeof(state), PCI_FOLDER "/%s/power/runtime_status",
			   bus) &&
	       !strcmp(state, "suspended");
}

/* A container has nodes for its own GPUs only. Where there are no nodes at all, none is hidden. */
static bool is_hidden(const struct machine *machine, const char *information)
{
	char minor[16], excluded[8];

	read_field(information, "GPU Excluded", excluded, sizeof(excluded));
	read_field(information, "Device Minor", minor, sizeof(minor));
	if (!strcmp(excluded, "Yes"))
		return true;
	return machine_is_live(machine) && isdigit((unsigned char)minor[0]) &&
	       sysfs_exists(machine, NV_CONTROL_NODE) &&
	       !sysfs_exists(machine, NV_GPU_NODE, (unsigned int)strtoul(minor, NULL, 10));
}

static int add_gpu(struct listing *listing, struct gpu *gpu, struct bus_address address)
{
	gpu->vendor_id = VENDOR_NVIDIA;
	gpu->key = bus_order(address);
	memcpy(gpu->info.driver_version, listing->version, sizeof(listing->version));
	listing->listed++;
	return list_add_gpu(listing->list, gpu);
}

static int list_one(const char *name, void *context)
{
	struct listing *listing = context;
	const struct machine *machine = listing->machine;
	struct gpu gpu = { 0 };
	struct rig_gpu_info *info = &gpu.info;
	char information[TEXT_MAX] = "";
	struct bus_address address;
	uint64_t device_id;

	if (!bus_parse(name, &address))
		return 0;
	bus_format(info->bus, sizeof(info->bus), address);
	/* Reading this file powers the GPU up. */
	if (is_asleep(machine, info->bus) || sysfs_read(machine, information, sizeof(information),
							GPUS_FOLDER "/%s/information", name))
		information[0] = '\0';
	if (is_hidden(machine, information)) {
		listing->hidden++;
		return 0;
	}
	read_field(information, "Model", info->product, sizeof(info->product));
	read_field(information, "GPU UUID", info->uuid, sizeof(info->uuid));
	if (!sysfs_read_number(machine, &device_id, PCI_FOLDER "/%s/device", info->bus))
		gpu.device_id = device_id;
	return add_gpu(listing, &gpu, address);
}

static int list_from_files(struct listing *listing)
{
	int err = read_version(listing);

	if (sysfs_exists(listing->machine, GPUS_FOLDER))
		err = sysfs_visit(listing->machine, list_one, listing, GPUS_FOLDER);
	return err;
}

int nv_read_cards(int control_fd, struct nv_card_info cards[NV_CARDS_MAX])
{
	size_t bytes = NV_CARDS_MAX * sizeof(*cards);
	int err = nv_escape(control_fd, NV_ESC_CARD_INFO, memset(cards, 0, bytes), bytes);

	return err ? error_prefix(err, "cannot list the driver's cards") : 0;
}

static int ask_version(struct listing *listing, int control_fd)
{
	struct nv_version_request request = { .command = NV_RM_API_VERSION_CMD_QUERY };
	int err = nv_escape(control_fd, NV_ESC_CHECK_VERSION_STR, &request, sizeof(request));

	if (err)
		return error_prefix(err, "cannot ask for the driver's version");
	memcpy(listing->version, request.text,
	       MIN(sizeof(listing->version) - 1, sizeof(request.text)));
	return 0;
}

static int list_card(struct listing *listing, const struct nv_card_info *card)
{
	struct gpu gpu = { .device_id = card->device_id };

	if (!sysfs_exists(listing->machine, NV_GPU_NODE, card->minor)) {
		listing->hidden++;
		return 0;
	}
	bus_format(gpu.info.bus, sizeof(gpu.info.bus), nv_bus_of(card));
	return add_gpu(listing, &gpu, nv_bus_of(card));
}

static int compare_cards(const void *a, const void *b)
{
	uint64_t first = bus_order(nv_bus_of(a)), second = bus_order(nv_bus_of(b));

	return (first > second) - (first < second);
}

static int list_from_node(struct listing *listing)
{
	struct nv_card_info cards[NV_CARDS_MAX];
	int fd, err = nv_open_node(NV_CONTROL_NODE, &fd);

	if (!err)
		err = ask_version(listing, fd) ?: nv_read_cards(fd, cards);
	nv_close_node(&fd);
	if (err)
		return err;
	qsort(cards, NV_CARDS_MAX, sizeof(*cards), compare_cards);
	for (size_t i = 0; i < NV_CARDS_MAX && !err; i++)
		if (cards[i].valid)
			err = list_card(listing, &cards[i]);
	return err;
}

/* gVisor is such a sandbox. Without the folder, opening a stale node could load the driver. */
static bool has_only_nodes(const struct machine *machine)
{
	return machine_is_live(machine) && sysfs_exists(machine, DRIVER_FOLDER) &&
	       !sysfs_exists(machine, GPUS_FOLDER) && sysfs_exists(machine, NV_CONTROL_NODE);
}

int nv_driver_list(struct rig_list *list)
{
	struct listing listing = { .list = list, .machine = list_machine(list) };
	int err = has_only_nodes(listing.machine) ? list_from_node(&listing) :
						    list_from_files(&listing);

	if (err || listing.listed)
		return err;
	if (listing.hidden)
		return error_set(
			-ENXIO,
			"each of the driver's GPUs is excluded or has no /dev/nvidiaN; make the nodes with nvidia-modprobe, or give them to the container");
	return error_set(-ENXIO, "NVIDIA's kernel driver %s holds no GPU", listing.version);
}
