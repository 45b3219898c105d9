// SPDX-License-Identifier: MIT
/* Joins the paths' GPUs into cards, by full PCI address and never by index. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/bus.h"
#include "core/error.h"
#include "core/sysfs.h"
#include "core/util.h"
#include "discover/list.h"
#include "nv/formats/version_line.h"

static const struct {
	uint16_t id;
	const char *name;
} vendors[] = {
	{ VENDOR_AMD, "AMD" },
	{ VENDOR_APPLE, "Apple" },
	{ VENDOR_INTEL, "Intel" },
	{ VENDOR_NVIDIA, "NVIDIA" },
};

/* The kernel driver that must hold a card which a path sees through it. */
static const char *const kernel_drivers[PATH_COUNT] = {
	[RIG_PATH_NV] = "nvidia",
	[RIG_PATH_AMD] = "amdgpu",
};

const char *vendor_name(uint16_t vendor_id)
{
	for (size_t i = 0; i < ARRAY_SIZE(vendors); i++)
		if (vendors[i].id == vendor_id)
			return vendors[i].name;
	return "";
}

bool list_has_card_at(const struct rig_list *list, const char *bus)
{
	for (size_t i = 0; i < list->card_count; i++)
		if (!strcmp(list->cards[i].bus, bus))
			return true;
	return false;
}

/* A GPU with no bus is a card by itself. Until the cards are numbered, its index names that GPU. */
static int add_missing_cards(struct rig_list *list)
{
	int err = 0;

	for (size_t i = 0; i < list->gpu_count && !err; i++) {
		const struct gpu *gpu = &list->gpus[i];
		struct rig_card_info card = UNKNOWN_CARD;

		card.index = i;
		COPY_TEXT(card.bus, gpu->info.bus);
		if (!card.bus[0] || !list_has_card_at(list, card.bus))
			err = list_add_card(list, &card);
	}
	return err;
}

void cards_keep_seen(struct rig_list *list)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->card_count; i++) {
		bool is_seen = false;

		for (size_t g = 0; g < list->gpu_count; g++)
			is_seen |= !strcmp(list->cards[i].bus, list->gpus[g].info.bus);
		if (is_seen)
			list->cards[kept++] = list->cards[i];
	}
	list->card_count = kept;
}

/* Cards with no bus come first, in their path's order. */
static uint64_t rank(const struct rig_card_info *card)
{
	struct bus_address address;

	return bus_parse(card->bus, &address) ? LIST_ENTRIES_MAX + bus_order(address) : card->index;
}

static int compare_cards(const void *a, const void *b)
{
	return (rank(a) > rank(b)) - (rank(a) < rank(b));
}

void cards_sort(struct rig_list *list)
{
	if (list->card_count)
		qsort(list->cards, list->card_count, sizeof(*list->cards), compare_cards);
}

#define LEARN(field, value)	 ((field) = (field) ?: (value))
#define LEARN_TEXT(field, value) ((field)[0] ? 0 : COPY_TEXT(field, value))

/* The first path to know a thing decides it. A MIG instance's name, UUID and memory are its own. */
static void learn_from(struct rig_card_info *card, const struct gpu *gpu,
		       enum rig_path *memory_path)
{
	const struct rig_gpu_info *info = &gpu->info;

	LEARN(card->vendor_id, gpu->vendor_id);
	LEARN(card->device_id, gpu->device_id);
	LEARN(card->type, info->type);
	LEARN_TEXT(card->architecture, info->architecture);
	LEARN_TEXT(card->driver, kernel_drivers[info->path] ?: "");
	if (!strncmp(info->uuid, MIG_TAG, strlen(MIG_TAG)))
		return;
	LEARN_TEXT(card->product, info->product);
	LEARN_TEXT(card->uuid, info->uuid);
	if (!card->memory_bytes)
		*memory_path = info->path;
	/* Each partition has its share. */
	if (info->path == *memory_path)
		card->memory_bytes += info->memory_bytes;
}

static bool is_of_card(const struct rig_list *list, const struct rig_card_info *card, size_t gpu)
{
	return card->bus[0] ? !strcmp(card->bus, list->gpus[gpu].info.bus) : card->index == gpu;
}

static void gather_gpus(const struct rig_list *list, struct rig_card_info *card,
			const struct rig_gpu_info **gpus)
{
	enum rig_path memory_path = 0;

	card->gpus = gpus;
	for (size_t i = 0; i < list->gpu_count; i++) {
		if (!is_of_card(list, card, i))
			continue;
		learn_from(card, &list->gpus[i], &memory_path);
		gpus[card->gpu_count++] = &list->gpus[i].info;
	}
}

static void find_nvidia_version(const struct machine *machine, struct rig_card_info *card)
{
	char text[1024];

	if (!sysfs_read(machine, text, sizeof(text), NV_VERSION_FILE))
		nv_version_line_parse(text, card->driver_version, sizeof(card->driver_version));
}

static bool is_in_tree(const struct machine *machine, const char *driver)
{
	char taint[32];

	return sysfs_read(machine, taint, sizeof(taint), "/sys/module/%s/taint", driver) ||
	       !strchr(taint, 'O');
}

/* A module of the kernel's own tree has no version but the kernel's. */
static void find_driver_version(const struct machine *machine, struct rig_card_info *card)
{
	char text[sizeof(card->driver_version)];
	int err;

	if (!card->driver[0] || strchr(card->driver, '/'))
		return;
	err = sysfs_read(machine, text, sizeof(text), "/sys/module/%s/version", card->driver);
	if (err && !strcmp(card->driver, "nvidia"))
		find_nvidia_version(machine, card);
	else if (err && is_in_tree(machine, card->driver))
		err = sysfs_read(machine, text, sizeof(text), "/proc/sys/kernel/osrelease");
	if (!err)
		COPY_TEXT(card->driver_version, text);
}

/* Names come from drivers and from recordings, and go to terminals. */
static void make_printable(char *const *texts)
{
	for (; *texts; texts++)
		for (char *at = *texts; *at; at++)
			if (iscntrl((unsigned char)*at))
				*at = ' ';
}

static void finish_gpus(struct rig_list *list, const struct rig_card_info *card)
{
	for (size_t i = 0; i < card->gpu_count; i++) {
		struct rig_gpu_info *gpu =
			&list->gpus[(const struct gpu *)card->gpus[i] - list->gpus].info;

		LEARN_TEXT(gpu->product, card->product);
		if (!strcmp(gpu->uuid, MIG_TAG))
			gpu->uuid[0] = '\0';
		make_printable((char *[]){ gpu->product, gpu->architecture, gpu->uuid,
					   gpu->driver_version, gpu->refusal, NULL });
	}
}

int cards_join(struct rig_list *list)
{
	int err = add_missing_cards(list);
	size_t gathered = 0;

	if (err || !list->card_count)
		return err;
	list->gpus_by_card = calloc(list->gpu_count + 1, sizeof(const struct rig_gpu_info *));
	if (!list->gpus_by_card)
		return error_no_memory();
	cards_sort(list);

	for (size_t i = 0; i < list->card_count; i++) {
		struct rig_card_info *card = &list->cards[i];

		gather_gpus(list, card, list->gpus_by_card + gathered);
		gathered += card->gpu_count;
		card->size = sizeof(*card);
		card->index = i;
		COPY_TEXT(card->vendor, vendor_name(card->vendor_id));
		find_driver_version(list_machine(list), card);
	}
	pci_name_cards(list);
	for (struct rig_card_info *card = list->cards; card < list->cards + list->card_count;
	     card++) {
		make_printable((char *[]){ card->product, card->architecture, card->uuid,
					   card->driver, card->driver_version, NULL });
		finish_gpus(list, card);
	}
	return 0;
}
