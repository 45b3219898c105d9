// SPDX-License-Identifier: MIT
/* A snapshot of what the paths see. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/device.h"
#include "core/sized.h"
#include "core/sysfs.h"
#include "discover/list.h"
#include "discover/recording.h"

/* Gives the array with room for one more, or NULL with the message set. */
static void *grow(void *array, size_t count, size_t element_bytes, int *err)
{
	void *grown = NULL;

	if (count == LIST_ENTRIES_MAX)
		*err = error_set(-ENOSPC, "there are more than %d GPUs", LIST_ENTRIES_MAX);
	else
		grown = realloc(array, (count + 1) * element_bytes);
	if (!grown && count < LIST_ENTRIES_MAX)
		*err = error_no_memory();
	return grown;
}

int list_add_gpu(struct rig_list *list, const struct gpu *gpu)
{
	int err = 0;
	struct gpu *gpus = grow(list->gpus, list->gpu_count, sizeof(*gpus), &err);
	struct rig_gpu_info *info;

	if (!gpus)
		return err;
	list->gpus = gpus;
	gpus[list->gpu_count] = *gpu;
	info = &gpus[list->gpu_count].info;
	info->size = sizeof(*info);
	info->path = list->listing;
	info->ordinal = list->gpu_count++ - list->listing_from;
	if (info->ordinal)
		snprintf(info->name, sizeof(info->name), "%s:%u", rig_path_name(info->path),
			 info->ordinal);
	else
		snprintf(info->name, sizeof(info->name), "%s", rig_path_name(info->path));
	return 0;
}

const struct machine *list_machine(const struct rig_list *list)
{
	return list->machine ?: &this_machine;
}

int list_add_card(struct rig_list *list, const struct rig_card_info *card)
{
	int err = 0;
	struct rig_card_info *cards = grow(list->cards, list->card_count, sizeof(*cards), &err);

	if (!cards)
		return err;
	list->cards = cards;
	cards[list->card_count++] = *card;
	return 0;
}

static int add_pci_cards(struct rig_list *list)
{
	bool has_them = list->has_pci_cards;

	list->has_pci_cards = true;
	return has_them ? 0 : pci_list_cards(list);
}

int list_add_pci_gpus(struct rig_list *list, uint16_t vendor_id, void (*describe)(struct gpu *gpu))
{
	size_t before = list->gpu_count;
	int err = add_pci_cards(list);

	cards_sort(list);
	for (size_t i = 0; i < list->card_count && !err; i++) {
		const struct rig_card_info *card = &list->cards[i];
		struct gpu gpu = { .vendor_id = card->vendor_id, .device_id = card->device_id };

		if (card->vendor_id != vendor_id)
			continue;
		COPY_TEXT(gpu.info.bus, card->bus);
		COPY_TEXT(gpu.holder, card->driver);
		if (describe)
			describe(&gpu);
		err = list_add_gpu(list, &gpu);
	}
	if (!err && list->gpu_count == before)
		return error_set(-ENXIO, "the PCI bus has no %s GPU", vendor_name(vendor_id));
	return err;
}

static int ask_path(struct rig_list *list, const struct path *path)
{
	int err;

	/* NV has files as well. */
	if (!machine_is_live(list_machine(list)) && path_asks_driver(list->listing) &&
	    list->listing != RIG_PATH_NV)
		return error_set(-ENOENT, "the recording does not have this path's answer");
	err = path->list(list);
	for (size_t i = list->listing_from; i < list->gpu_count && !err && path->probe; i++)
		if (path->probe(list_machine(list), &list->gpus[i]))
			COPY_TEXT(list->gpus[i].info.refusal, rig_error_message());
	return err;
}

/* A path that refuses halfway leaves none of its GPUs, as their ordinals could not be trusted. */
static int add_path(struct rig_list *list, enum rig_path kind)
{
	const struct path *path = path_of(kind);
	int err;

	if (!path)
		return error_set(-EOPNOTSUPP, "rig %s does not have this path", RIG_VERSION);
	list->listing = kind;
	list->listing_from = list->gpu_count;
	err = recording_has_answer(list) ? recording_replay_answer(list) : ask_path(list, path);
	if (err)
		list->gpu_count = list->listing_from;
	return err;
}

static int finish(struct rig_list *made, int err, struct rig_list **list)
{
	if (!err)
		err = cards_join(made);
	made->machine = NULL;
	if (err)
		rig_list_free(made);
	else
		*list = made;
	return err;
}

int rig_list_path(enum rig_path path, struct rig_list **list)
{
	struct rig_list *made;
	int err;

	REQUIRE(list);
	if (!rig_path_name(path))
		return error_set(-EINVAL, "unknown path, %u", path);
	made = calloc(1, sizeof(*made));
	if (!made)
		return error_no_memory();
	err = add_path(made, path);
	if (err)
		error_format_prefix("%s", rig_path_name(path));
	else
		cards_keep_seen(made);
	return finish(made, err, list);
}

int list_machine_cards(const struct machine *machine, uint64_t skip_paths, struct rig_list **list)
{
	struct rig_list *made = calloc(1, sizeof(*made));
	int err;

	if (!made)
		return error_no_memory();
	made->machine = machine;
	err = add_pci_cards(made);
	for (unsigned int path = 0; path < PATH_COUNT && !err; path++) {
		if ((skip_paths >> path & 1) || !add_path(made, path))
			continue;
		made->path_errors[path] = strdup(rig_error_message());
		if (!made->path_errors[path])
			err = error_no_memory();
	}
	return finish(made, err, list);
}

int rig_list_cards(const struct rig_list_options *options, struct rig_list **list)
{
	struct rig_list_options checked;
	struct machine machine;
	int err;

	REQUIRE(list);
	err = sized_read(&checked, sizeof(checked), options, "rig_list_options");
	if (!err && checked.sysroot)
		err = recording_check(checked.sysroot);
	if (err)
		return err;
	machine = (struct machine){ .root = checked.sysroot ?: "" };
	return list_machine_cards(&machine, checked.skip_paths, list);
}

void rig_list_free(struct rig_list *list)
{
	if (!list)
		return;
	for (size_t i = 0; i < PATH_COUNT; i++)
		free(list->path_errors[i]);
	free(list->gpus_by_card);
	free(list->cards);
	free(list->gpus);
	free(list);
}

const struct rig_gpu_info *rig_list_get_gpu(const struct rig_list *list, size_t index)
{
	return list && index < list->gpu_count ? &list->gpus[index].info : NULL;
}

const struct rig_card_info *rig_list_get_card(const struct rig_list *list, size_t index)
{
	return list && index < list->card_count ? &list->cards[index] : NULL;
}

const char *rig_list_path_error(const struct rig_list *list, enum rig_path path)
{
	return list && (unsigned int)path < PATH_COUNT ? list->path_errors[path] : NULL;
}
