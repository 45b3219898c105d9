// SPDX-License-Identifier: MIT
/* A snapshot of what the paths see. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/device.h"
#include "core/sized.h"
#include "core/sysfs.h"
#include "discover/list.h"

/* Gives the array with room for one more, or NULL with the message set. */
static void *grow(void *array, size_t count, size_t element_bytes, int *err)
{
	void *grown = NULL;

	if (count == LIST_ENTRIES_MAX)
		*err = error_set(-E2BIG, "there are more than %d GPUs", LIST_ENTRIES_MAX);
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

/* A path that refuses halfway leaves none of its GPUs, as their ordinals could not be trusted. */
static int add_path(struct rig_list *list, enum rig_path kind)
{
	const struct path *path = path_of(kind);
	int err;

	if (!path)
		return error_set(-EOPNOTSUPP, "rig %s does not have this path", RIG_VERSION);
	list->listing = kind;
	list->listing_from = list->gpu_count;
	err = path->list(list);
	if (err)
		list->gpu_count = list->listing_from;
	return err;
}

static int finish(struct rig_list *made, int err, struct rig_list **list)
{
	if (!err)
		err = cards_join(made);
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
	return finish(made, err, list);
}

int rig_list_cards(const struct rig_list_options *options, struct rig_list **list)
{
	struct rig_list_options checked;
	struct rig_list *made;
	int err;

	REQUIRE(list);
	err = sized_read(&checked, sizeof(checked), options, "rig_list_options");
	if (err)
		return err;
	made = calloc(1, sizeof(*made));
	if (!made)
		return error_no_memory();
	err = pci_list_cards(made);
	for (unsigned int path = 0; path < PATH_COUNT && !err; path++) {
		if ((checked.skip_paths >> path & 1) || !add_path(made, path))
			continue;
		made->path_errors[path] = strdup(rig_error_message());
		if (!made->path_errors[path])
			err = error_no_memory();
	}
	return finish(made, err, list);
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

const struct rig_gpu_info *rig_list_gpu(const struct rig_list *list, size_t index)
{
	return list && index < list->gpu_count ? &list->gpus[index].info : NULL;
}

const struct rig_card_info *rig_list_card(const struct rig_list *list, size_t index)
{
	return list && index < list->card_count ? &list->cards[index] : NULL;
}

const char *rig_list_path_error(const struct rig_list *list, enum rig_path path)
{
	return list && (unsigned int)path < PATH_COUNT ? list->path_errors[path] : NULL;
}
