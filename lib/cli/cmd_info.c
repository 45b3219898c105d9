// SPDX-License-Identifier: MIT
/* rig info: one card, and the limits and properties of the GPU that it opens as. */
#include <stdio.h>

#include "cli.h"
#include "describe.h"

static const struct {
	uint64_t bit;
	const char *name;
} features[] = {
	{ RIG_FEATURE_MAPPED_MEMORY, "mapped_memory" },
	{ RIG_FEATURE_MANAGED_MEMORY, "managed_memory" },
	{ RIG_FEATURE_MIGRATION, "migration" },
	{ RIG_FEATURE_REGISTER, "register" },
	{ RIG_FEATURE_TEXTURES, "textures" },
	{ RIG_FEATURE_IMPORT, "import" },
	{ RIG_FEATURE_QUEUE_MASK, "queue_mask" },
	{ RIG_FEATURE_LAUNCH_MASK, "launch_mask" },
	{ RIG_FEATURE_TIME_SLICE, "time_slice" },
};

static json_t *axes(const uint32_t size[3])
{
	return json_pack("[I, I, I]", (json_int_t)size[0], (json_int_t)size[1],
			 (json_int_t)size[2]);
}

static json_t *describe_properties(struct rig_device *device)
{
	json_t *properties = json_object();
	const char *name;

	for (size_t i = 0; (name = rig_device_property_name(device, i)); i++) {
		int64_t value;

		json_object_set_new(properties, name,
				    rig_device_property(device, name, &value) ?
					    json_null() :
					    json_integer(value));
	}
	return properties;
}

static json_t *describe_device(struct rig_device *device)
{
	const struct rig_device_info *info = rig_device_get_info(device);
	json_t *object = describe_gpu(info->gpu), *names = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		if (info->features & features[i].bit)
			json_array_append_new(names, json_string(features[i].name));
	json_object_set_new(object, "features", names);
	json_object_set_new(object, "warp_threads", json_integer(info->warp_threads));
	json_object_set_new(object, "max_block_threads", json_integer(info->max_block_threads));
	json_object_set_new(object, "max_block", axes(info->max_block));
	json_object_set_new(object, "max_grid", axes(info->max_grid));
	json_object_set_new(object, "max_shared_bytes", json_integer(info->max_shared_bytes));
	json_object_set_new(object, "max_unit_threads", json_integer(info->max_unit_threads));
	json_object_set_new(object, "texture_alignment", json_integer(info->texture_alignment));
	json_object_set_new(object, "texture_pitch_alignment",
			    json_integer(info->texture_pitch_alignment));
	json_object_set_new(object, "mask_units", json_integer(info->mask_units));
	json_object_set_new(object, "properties", describe_properties(device));
	return object;
}

/* A GPU in a list shows as its name. */
static void print_scalar(const json_t *value)
{
	if (json_is_object(value))
		value = json_object_get(value, "name");
	if (json_is_string(value))
		printf(" %s", json_string_value(value));
	else if (json_is_integer(value))
		printf(" %" JSON_INTEGER_FORMAT, json_integer_value(value));
	else
		fputs(" unknown", stdout);
}

static void print_section(const char *title, json_t *object)
{
	json_t *value, *element;
	const char *key;
	size_t i;

	if (!json_object_size(object))
		return;
	puts(title);
	json_object_foreach(object, key, value) {
		if (json_is_object(value))
			continue;
		printf("  %-30s", key);
		if (!json_is_array(value))
			print_scalar(value);
		else if (!json_array_size(value))
			fputs(" none", stdout);
		json_array_foreach(value, i, element)
			print_scalar(element);
		putchar('\n');
	}
}

static int print_text(json_t *root, bool with_error)
{
	json_t *gpu = json_object_get(root, "gpu"), *error = json_object_get(root, "error");

	if (!root)
		return cli_fail("out of memory");
	print_section("Card", json_object_get(root, "card"));
	print_section("GPU", gpu);
	print_section("Properties", json_object_get(gpu, "properties"));
	if (with_error && json_is_string(error))
		puts(json_string_value(error));
	json_decref(root);
	return EXIT_DONE;
}

/* A card that does not open is still the answer. A GPU that was named and does not is a failure. */
static int show(const struct rig_card_info *card, const char *selector, bool names_gpu, bool json)
{
	json_t *gpu = NULL, *error = NULL, *root;
	struct rig_device *device;
	int err = rig_open(selector, NULL, &device), status;

	if (err) {
		error = json_string(rig_error_message());
	} else {
		gpu = describe_device(device);
		rig_close(device);
	}
	root = json_pack("{s:o, s:o?, s:o?}", "card", describe_card(card, true), "gpu", gpu,
			 "error", error);
	status = json ? cli_print_json(root) : print_text(root, !names_gpu);
	return err && names_gpu ? cli_fail_library() : status;
}

static int info(int argc, char **argv)
{
	bool json = cli_json_option(argc, argv);
	const struct rig_card_info *card;
	const struct rig_gpu_info *gpu;
	struct rig_list *list;
	int status;

	if (argc - optind != 1)
		return cli_usage_error("give one selector");
	if (rig_list_cards(NULL, &list))
		return cli_fail_library();
	if (rig_list_select(list, argv[optind], &card, &gpu))
		status = cli_fail_library();
	else
		status = show(card, argv[optind], gpu, json);
	rig_list_free(list);
	return status;
}

const struct command command_info = {
	.name = "info",
	.summary = "Show one card's or GPU's properties",
	.usage = "[--json] SELECTOR",
	.help = "SELECTOR is a GPU's name (CUDA:1), or a card's index, bus address or UUID.\n"
		"It fails if a GPU is named and does not open. A card is shown whether or not it opens.\n",
	.run = info,
};
