// SPDX-License-Identifier: MIT
/* Selectors, as people type and paste them. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/bus.h"
#include "core/device.h"
#include "core/util.h"
#include "discover/list.h"

#define SELECTOR_MAX 64
/* A number this long or shorter is an index, and so a bare start of a UUID must be longer. */
#define INDEX_DIGITS_MAX 3
#define UUID_TAG_LENGTH	 4 /* "GPU-" */

/* Leaves out the space around @given. Anything too long to be a selector becomes empty. */
static void trim(char text[SELECTOR_MAX], const char *given)
{
	size_t length;

	while (isspace((unsigned char)*given))
		given++;
	length = strlen(given);
	while (length && isspace((unsigned char)given[length - 1]))
		length--;
	if (length >= SELECTOR_MAX)
		length = 0;
	memcpy(text, given, length);
	text[length] = '\0';
}

static bool is_number(const char *text)
{
	return text[0] && !text[strspn(text, "0123456789")];
}

bool selector_names_gpu(const char *selector, enum rig_path *path, uint64_t *ordinal)
{
	char text[SELECTOR_MAX], *colon;

	trim(text, selector);
	colon = strchr(text, ':');
	if (colon && !is_number(colon + 1))
		return false;
	*ordinal = colon ? strtoull(colon + 1, NULL, 10) : 0;
	if (colon)
		*colon = '\0';
	for (*path = 0; *path < PATH_COUNT; (*path)++)
		if (!strcasecmp(text, rig_path_name(*path)))
			return true;
	return false;
}

static bool matches_bus(const struct rig_card_info *card, struct bus_address wanted)
{
	struct bus_address address;

	if (!bus_parse(card->bus, &address))
		return false;
	if (!wanted.has_domain)
		address.domain = 0;
	return bus_order(address) == bus_order(wanted);
}

static bool matches_uuid(const char *uuid, const char *text)
{
	size_t length = strlen(text);

	if (strlen(uuid) <= UUID_TAG_LENGTH || length <= INDEX_DIGITS_MAX)
		return false;
	return (length > UUID_TAG_LENGTH && !strncasecmp(uuid, text, length)) ||
	       !strncasecmp(uuid + UUID_TAG_LENGTH, text, length);
}

/* A partition of the card that has such a UUID, or NULL. *@count grows by how many have. */
static const struct rig_gpu_info *find_partition(const struct rig_card_info *card, const char *text,
						 size_t *count)
{
	const struct rig_gpu_info *found = NULL;

	for (size_t i = 0; i < card->gpu_count; i++) {
		if (matches_uuid(card->gpus[i]->uuid, text)) {
			found = card->gpus[i];
			++*count;
		}
	}
	return found;
}

static bool matches(const struct rig_card_info *card, const char *text)
{
	struct bus_address address;

	if (is_number(text) && strlen(text) <= INDEX_DIGITS_MAX)
		return strtoul(text, NULL, 10) == card->index;
	if (bus_parse(text, &address))
		return matches_bus(card, address);
	return matches_uuid(card->uuid, text);
}

static void append_card(const struct rig_card_info *card)
{
	const char *const parts[] = { card->bus, card->uuid, card->product };

	error_append("\n  %u", card->index);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i][0])
			error_append("  %s", parts[i]);
	for (size_t i = 0; i < card->gpu_count; i++)
		error_append("%s%s", i ? ", " : "  as ", card->gpus[i]->name);
}

static int refuse_unknown(const struct rig_list *list, const char *selector)
{
	error_format("no GPU or card matches '%s'; %s", selector,
		     list->card_count ? "there are:" : "none was found");
	for (size_t i = 0; i < list->card_count; i++)
		append_card(&list->cards[i]);
	return -ENOENT;
}

static int refuse_ambiguous(const struct rig_list *list, const char *text, size_t count)
{
	error_format("'%s' matches %zu cards or partitions:", text, count);
	for (size_t i = 0; i < list->card_count; i++)
		if (matches(&list->cards[i], text) || find_partition(&list->cards[i], text, &count))
			append_card(&list->cards[i]);
	return -EINVAL;
}

static int select_gpu(const struct rig_list *list, const char *selector, enum rig_path path,
		      uint64_t ordinal, const struct rig_card_info **card,
		      const struct rig_gpu_info **gpu)
{
	for (size_t i = 0; i < list->card_count; i++) {
		const struct rig_card_info *candidate = &list->cards[i];

		for (size_t g = 0; g < candidate->gpu_count; g++) {
			if (candidate->gpus[g]->path != path ||
			    candidate->gpus[g]->ordinal != ordinal)
				continue;
			*card = candidate;
			*gpu = candidate->gpus[g];
			return 0;
		}
	}
	if (list->path_errors[path])
		return error_set(-ENOENT, "%s: %s", rig_path_name(path), list->path_errors[path]);
	return refuse_unknown(list, selector);
}

int rig_list_select(const struct rig_list *list, const char *selector,
		    const struct rig_card_info **card, const struct rig_gpu_info **gpu)
{
	const struct rig_gpu_info *partition = NULL;
	const struct rig_card_info *found = NULL;
	char text[SELECTOR_MAX];
	enum rig_path path;
	size_t count = 0;
	uint64_t ordinal;

	REQUIRE(list);
	REQUIRE(selector);
	REQUIRE(card);
	REQUIRE(gpu);
	if (selector_names_gpu(selector, &path, &ordinal))
		return select_gpu(list, selector, path, ordinal, card, gpu);

	trim(text, selector);
	for (size_t i = 0; i < list->card_count; i++) {
		const struct rig_card_info *candidate = &list->cards[i];
		size_t before = count;

		if (matches(candidate, text))
			count++;
		else
			partition = find_partition(candidate, text, &count) ?: partition;
		if (count > before)
			found = candidate;
	}
	if (!count)
		return refuse_unknown(list, selector);
	if (count > 1)
		return refuse_ambiguous(list, text, count);
	*card = found;
	*gpu = partition;
	return 0;
}
