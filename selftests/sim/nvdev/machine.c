// SPDX-License-Identifier: MIT
/* The driver and the cards that scripts/sim asked for, and their files. */
#include <stdio.h>

#include "cuda/cards.h"
#include "nvdev/nvdev.h"

#define DEFAULT_VERSION "595.45.04"
#define SMALL_BAR	(256ull << 20)
#define PROC		"/proc/driver/nvidia"

/* The text after NAME in a list such as ",closed,release=570.144", or NULL. */
static const char *option(const char *name)
{
	const char *options = preload_text("RIG_SIM_NVIDIA") ?: "", *last = NULL;
	size_t length = strlen(name);

	for (const char *at = strchr(options, ','); at; at = strchr(at + 1, ','))
		if (!strncmp(at + 1, name, length) && strchr("=,", at[1 + length]))
			last = at + 1 + length;
	return last;
}

static bool names_card(const char *name, size_t position)
{
	char text[32];

	snprintf(text, sizeof(text), "%s=%zu", name, position);
	return option(text);
}

static void read_version(struct machine *to)
{
	const char *version = option("release") ? option("release") + 1 : DEFAULT_VERSION;
	unsigned int parts[3] = { 0 };
	char *end = to->version;

	snprintf(to->version, sizeof(to->version), "%.*s", (int)strcspn(version, ","), version);
	for (size_t i = 0; i < ARRAY_SIZE(parts) && *end; i++)
		parts[i] = strtoul(end + (i > 0), &end, 10);
	to->release = parts[0];
	to->update = parts[1] * 1000 + parts[2];
}

/* In the VM, the module that holds the card has given it a minor already. */
static void take_held_minor(struct card *card)
{
	static const char label[] = "Device Minor:";
	FILE *file = fopen(preload_path(PROC "/gpus/%s/information", card->where->bus), "re");
	char line[128];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, label, strlen(label)))
			card->minor = strtoul(line + strlen(label), NULL, 10);
	fclose(file);
}

static void read_card(struct machine *to, const struct preload_card *where, size_t position)
{
	const struct model *model = find_model(where->model);
	struct card *card = &to->cards[to->card_count];
	struct nvrm_gpu *gpu = &card->gpu;

	card->where = where;
	card->chip = nvhost_find_chip(where->model);
	card->index = to->card_count++;
	card->hidden = names_card("hidden", position);
	card->nodeless = names_card("nodeless", position);
	card->denied = names_card("denied", position);
	card->unsupported =
		to->release < card->chip->first_release || (to->closed && card->chip->sm >= 100);
	snprintf(card->name, sizeof(card->name), "%s (simulated)", model->name);

	*gpu = (struct nvrm_gpu){
		.owner = card,
		.id = where->domain << 16 | where->bus_number << 8 | where->slot,
		.instance = MAX_CARDS - 1 - card->index,
		.name = card->name,
		.domain = where->domain,
		.bus = where->bus_number,
		.slot = where->slot,
		.revision = 0xa1,
		.device_id = model->device_id,
		.vram_bytes = preload_number("RIG_SIM_MEMORY") ?: model->memory_bytes,
		.bar1_bytes = SMALL_BAR,
	};
	gpu->free_bytes = gpu->vram_bytes;
	while (!to->small_bar && gpu->bar1_bytes < gpu->vram_bytes)
		gpu->bar1_bytes *= 2;
	nvrm_uuid(where->name, gpu->uuid);
}

/* A card's place in the list, its minor, its id and its device instance all differ. */
void read_machine(struct machine *to)
{
	const struct preload_card *cards;
	size_t count = preload_cards(&cards);

	read_version(to);
	to->closed = option("closed");
	to->gvisor = option("gvisor");
	to->absent = option("absent");
	to->no_uvm = option("no-uvm");
	to->no_permission = option("no-permission");
	to->small_bar = option("small-bar");
	to->shortcuts = option("shortcuts");
	to->no_peers = preload_text("RIG_SIM_NO_PEERS");
	for (size_t i = 0; i < count; i++)
		if (nvhost_find_chip(cards[i].model))
			read_card(to, &cards[i], i);
	for (size_t i = 0; i < to->card_count; i++) {
		to->cards[i].minor = (i + 1) % to->card_count;
		if (preload_text("RIG_SIM_HELD"))
			take_held_minor(&to->cards[i]);
	}
}

/* As nv-procfs.c prints it. */
static void present_card(const struct machine *from, const struct card *card)
{
	const struct preload_pci pci = {
		.vendor = 0x10de,
		.device = card->gpu.device_id,
		.subsystem_vendor = 0x10de,
		.subsystem_device = card->gpu.device_id,
		.class_code = card->chip->warps_per_sm == 64 ? 0x030200 : 0x030000,
		.revision = card->gpu.revision,
		.bar_bytes = { 16 << 20, 0, card->gpu.bar1_bytes, 0, 32 << 20 },
		.driver = "nvidia",
	};
	char uuid[NVRM_UUID_TEXT_BYTES];

	if (!from->gvisor)
		preload_pci_device(card->where, &pci);
	if (card->hidden)
		return;
	nvrm_uuid_text(card->gpu.uuid, uuid);
	if (!card->nodeless)
		preload_node(preload_path("/dev/nvidia%u", card->minor), &nvidia_driver,
			     NVIDIA_MAJOR, card->minor, from->no_permission ? 0660 : 0666, 0);
	if (from->gvisor)
		return;
	preload_write(preload_path(PROC "/gpus/%s/information", card->where->bus),
		      "Model: \t\t %s\nIRQ:   \t\t %u\nGPU UUID: \t %s\n"
		      "Video BIOS: \t 00.00.00.00.00\nBus Type: \t PCIe\nDMA Size: \t 47 bits\n"
		      "DMA Mask: \t 0x7fffffffffff\nBus Location: \t %s\nDevice Minor: \t %u\n"
		      "GPU Firmware: \t %s\nGPU Excluded:\t No\n",
		      card->name, 128 + card->index, uuid, card->where->bus, card->minor,
		      from->version);
}

static void present_module(const struct machine *from)
{
	preload_folder(PROC "/gpus");
	preload_write(PROC "/version", "NVRM version: NVIDIA UNIX %s  %s  %s\n%s\n",
		      from->closed ? "x86_64 Kernel Module" : "Open Kernel Module for x86_64",
		      from->version,
		      from->closed ? "Thu Jan  1 00:00:00 UTC 2026" :
				     "Release Build  (builder@host)  Thu Jan  1 00:00:00 UTC 2026",
		      "GCC version:  gcc version 14.2.0 (Debian 14.2.0-19) ");
	preload_write("/sys/module/nvidia/version", "%s\n", from->version);
}

void present_machine(void)
{
	struct machine *from = preload_allocate(sizeof(*from));

	read_machine(from);
	if (from->card_count && !from->absent) {
		preload_replace(PROC);
		if (from->gvisor)
			preload_write(PROC "/params", "ModifyDeviceFiles: 0\n");
		else
			present_module(from);
		preload_node("/dev/nvidiactl", &nvidia_driver, NVIDIA_MAJOR, CONTROL_MINOR,
			     from->no_permission ? 0660 : 0666, 0);
		if (!from->no_uvm)
			preload_node("/dev/nvidia-uvm", &uvm_driver, UVM_MAJOR, 0, 0666, 0);
		for (size_t i = 0; i < from->card_count; i++)
			present_card(from, &from->cards[i]);
	}
	free(from);
}
