// SPDX-License-Identifier: MIT
/* rig list: the cards, and the paths that see each. */
#include <stdio.h>
#include <string.h>

#include "cli.h"
#include "describe.h"
#include "proc_folder.h"

static const char *const path_vendors[] = {
	[RIG_PATH_METAL] = "Apple", [RIG_PATH_CUDA] = "NVIDIA",	  [RIG_PATH_NV] = "NVIDIA",
	[RIG_PATH_AMD] = "AMD",	    [RIG_PATH_NV_PCI] = "NVIDIA", [RIG_PATH_AMD_PCI] = "AMD",
};

static int print_json(const struct rig_list *list, bool is_live)
{
	json_t *cards = json_array(), *paths = json_array();
	const struct rig_card_info *card;

	for (size_t i = 0; (card = rig_list_get_card(list, i)); i++)
		json_array_append_new(cards, describe_card(card, is_live));
	for (unsigned int path = 0; path < rig_path_count(); path++)
		json_array_append_new(paths, json_pack("{s:s, s:s?}", "kind", rig_path_name(path),
						       "error", rig_list_path_error(list, path)));
	return cli_print_json(json_pack("{s:o, s:o}", "cards", cards, "paths", paths));
}

static void print_link(const char *before, struct rig_link link)
{
	printf("%s%g GT/s x%u", before, link.megatransfers / 1000.0, link.lanes);
}

static void print_place(const struct rig_card_info *card)
{
	printf("   %s%s", card->driver[0] ? "held by " : "no driver", card->driver);
	if (card->driver_version[0])
		printf(" %s", card->driver_version);
	if (card->numa_node >= 0)
		printf(", NUMA node %d", card->numa_node);
	if (card->link.lanes)
		print_link(", PCIe ", card->link);
	if (card->link.lanes && card->max_link.lanes &&
	    memcmp(&card->link, &card->max_link, sizeof(card->link)))
		print_link(" of ", card->max_link);
	putchar('\n');
}

static const struct rig_gpu_info *first_gpu_on(const struct rig_card_info *card, enum rig_path path)
{
	for (size_t i = 0; i < card->gpu_count; i++)
		if (card->gpus[i]->path == path)
			return card->gpus[i];
	return NULL;
}

static void print_refusals(const struct rig_list *list, const struct rig_card_info *card)
{
	puts("   does not open:");
	for (unsigned int path = 0; path < rig_path_count(); path++) {
		const struct rig_gpu_info *gpu = first_gpu_on(card, path);

		if (gpu)
			printf("     %-10s %s\n", gpu->name, gpu->refusal);
		else if (path < ARRAY_SIZE(path_vendors) &&
			 !strcmp(path_vendors[path], card->vendor))
			printf("     %-10s %s\n", rig_path_name(path),
			       rig_list_path_error(list, path) ?:
				       "lists other cards; another driver holds this one, or a container or a VISIBLE_DEVICES variable hides it");
	}
}

/* Gives how many it printed. */
static size_t print_gpus(const struct rig_card_info *card, bool refused, const char *before)
{
	size_t count = 0;

	for (size_t i = 0; i < card->gpu_count; i++) {
		const struct rig_gpu_info *gpu = card->gpus[i];

		if (!gpu->refusal[0] == refused)
			continue;
		printf("%s%s", count++ ? ", " : before, gpu->name);
		if (gpu->path == RIG_PATH_CUDA)
			printf(" (cuda:%u)", gpu->ordinal);
	}
	return count;
}

static void print_card(const struct rig_list *list, const struct rig_card_info *card, bool is_live)
{
	struct proc_folder proc = proc_folder_of(card, is_live);

	printf("%u  %s  ", card->index, card->bus[0] ? card->bus : "no bus");
	if (card->product[0])
		fputs(card->product, stdout);
	else
		printf("%s device %04x", card->vendor, card->device_id);
	if (card->architecture[0])
		printf(", %s", card->architecture);
	if (card->memory_bytes)
		printf(", %llu MiB", (unsigned long long)(card->memory_bytes >> 20));
	if (card->type == RIG_CARD_INTEGRATED || card->type == RIG_CARD_VIRTUAL)
		printf(", %s", describe_type(card->type));
	putchar('\n');
	if (card->uuid[0])
		printf("   %s\n", card->uuid);
	if (card->driver[0] || card->class_code)
		print_place(card);
	if (proc.path[0])
		printf("   rig.ko shows it in %s\n", proc.path);
	if (!print_gpus(card, false, "   opens as ")) {
		print_refusals(list, card);
		return;
	}
	print_gpus(card, true, "; not as ");
	putchar('\n');
}

static int print_text(const struct rig_list *list, bool is_live)
{
	const char *heading = "\nPaths that see no GPU:\n";
	const struct rig_card_info *card;

	if (!rig_list_get_card(list, 0))
		puts("No card was found.");
	for (size_t i = 0; (card = rig_list_get_card(list, i)); i++)
		print_card(list, card, is_live);
	for (unsigned int path = 0; path < rig_path_count(); path++) {
		const char *error = rig_list_path_error(list, path);

		if (!error)
			continue;
		printf("%s  %-8s %s\n", heading, rig_path_name(path), error);
		heading = "";
	}
	return EXIT_DONE;
}

static int list_cards(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "sysroot", required_argument, NULL, 's' },
		{ 0 },
	};
	struct rig_list_options wanted = { .size = sizeof(wanted) };
	struct rig_list *list;
	bool json = false;
	int status;

	for (int option; (option = cli_next_option(argc, argv, options)) != -1;) {
		if (option == 's')
			wanted.sysroot = optarg;
		else
			json = true;
	}
	if (optind < argc)
		return cli_usage_error("unexpected '%s'", argv[optind]);
	if (rig_list_cards(&wanted, &list))
		return cli_fail_library();
	status = (json ? print_json : print_text)(list, !wanted.sysroot);
	rig_list_free(list);
	return status;
}

const struct command command_list = {
	.name = "list",
	.summary = "List the cards, and the paths that see each",
	.usage = "[--json] [--sysroot DIR]",
	.help = "  --sysroot DIR  list a recorded machine: a capture, or sys/, proc/ or lspci.dump\n",
	.run = list_cards,
};
