// SPDX-License-Identifier: MIT
/* Opens the GPU that a selector names, or the first that opens. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/device.h"
#include "core/file.h"
#include "discover/list.h"

/* What each path and GPU said, for when none opens. */
struct refusals {
	char text[ERROR_MESSAGE_MAX];
};

static void note_refusal(struct refusals *refusals, const char *path, const char *message)
{
	size_t used = strlen(refusals->text);

	snprintf(refusals->text + used, sizeof(refusals->text) - used, "\n  %s%s%s", path ?: "",
		 path ? ": " : "", message);
}

static int open_gpu(const struct rig_gpu_info *info, const struct rig_open_options *options,
		    struct rig_device **device)
{
	return device_open(path_of(info->path), (const struct gpu *)info, options, device);
}

static bool try_gpu(const struct rig_gpu_info *info, const struct rig_open_options *options,
		    struct rig_device **device, struct refusals *refusals)
{
	if (!open_gpu(info, options, device))
		return true;
	note_refusal(refusals, NULL, rig_error_message());
	return false;
}

static int open_first(const struct rig_open_options *options, struct rig_device **device)
{
	struct refusals refusals = { "" };
	bool opened = false;

	for (unsigned int path = 0; path < PATH_COUNT && !opened; path++) {
		struct rig_list *list;

		if (rig_list_path(path, &list)) {
			note_refusal(&refusals, NULL, rig_error_message());
			continue;
		}
		for (size_t i = 0; i < list->gpu_count && !opened; i++)
			opened = try_gpu(&list->gpus[i].info, options, device, &refusals);
		rig_list_free(list);
	}
	return opened ? 0 : error_set(-ENXIO, "no GPU opens:%s", refusals.text);
}

static bool try_card(const struct rig_card_info *card, const struct rig_open_options *options,
		     struct rig_device **device, struct refusals *refusals)
{
	for (size_t i = 0; i < card->gpu_count; i++)
		if (try_gpu(card->gpus[i], options, device, refusals))
			return true;
	return false;
}

static void note_path_errors(const struct rig_list *list, struct refusals *refusals)
{
	for (unsigned int path = 0; path < PATH_COUNT; path++)
		if (list->path_errors[path])
			note_refusal(refusals, rig_path_name(path), list->path_errors[path]);
}

static int open_card(const struct rig_list *list, const struct rig_card_info *card,
		     const struct rig_open_options *options, struct rig_device **device)
{
	struct refusals refusals = { "" };

	if (try_card(card, options, device, &refusals))
		return 0;
	note_path_errors(list, &refusals);
	return error_set(-ENXIO, "no path opens card %u (%s):%s", card->index,
			 card->bus[0] ? card->bus : card->product, refusals.text);
}

static int open_selected(const char *selector, const struct rig_open_options *options,
			 struct rig_device **device)
{
	const struct rig_card_info *card;
	const struct rig_gpu_info *gpu;
	struct rig_list *list;
	enum rig_path path;
	uint64_t ordinal;
	int err;

	if (selector_names_gpu(selector, &path, &ordinal))
		err = rig_list_path(path, &list);
	else
		err = rig_list_cards(NULL, &list);
	if (err)
		return err;
	err = rig_list_select(list, selector, &card, &gpu);
	if (!err)
		err = gpu ? open_gpu(gpu, options, device) : open_card(list, card, options, device);
	rig_list_free(list);
	return err;
}

int rig_open(const char *selector, const struct rig_open_options *options,
	     struct rig_device **device)
{
	const char *steered = environment_setting("RIG_DEVICE");
	struct rig_open_options checked;
	int err;

	REQUIRE(device);
	err = device_read_options(&checked, options);
	if (err)
		return err;
	if (selector)
		return open_selected(selector, &checked, device);
	if (!steered)
		return open_first(&checked, device);
	err = open_selected(steered, &checked, device);
	return err ? error_prefix(err, "RIG_DEVICE") : 0;
}

int rig_open_cards(const struct rig_open_options *options, struct rig_device **devices,
		   size_t *count)
{
	struct refusals refusals = { "" };
	struct rig_open_options checked;
	struct rig_list *list;
	size_t opened = 0;
	int err;

	REQUIRE(devices);
	REQUIRE(count);
	if (!*count)
		return error_set(-EINVAL, "%s: there is no room for a device", __func__);
	err = device_read_options(&checked, options) ?: rig_list_cards(NULL, &list);
	if (err)
		return err;
	for (size_t i = 0; i < list->card_count && opened < *count; i++)
		opened += try_card(&list->cards[i], &checked, &devices[opened], &refusals);
	note_path_errors(list, &refusals);
	rig_list_free(list);
	if (!opened)
		return error_set(-ENXIO, "no card opens:%s", refusals.text);
	*count = opened;
	return 0;
}
