// SPDX-License-Identifier: MIT
/* rig env: the variable that makes a vendor's runtime see one card. */
#include <stdio.h>
#include <string.h>

#include <rig/rig.h>

#include "cli.h"

/* Whether @uuid, which goes to a shell, is well formed and names one GPU of @path and no other. */
static bool is_sole(const struct rig_list *list, enum rig_path path, const char *uuid)
{
	const struct rig_gpu_info *gpu;
	size_t count = 0;

	for (size_t i = 0; (gpu = rig_list_get_gpu(list, i)); i++)
		count += gpu->path == path && !strcmp(gpu->uuid, uuid);
	return uuid[0] && count <= 1 && !uuid[strspn(uuid, "0123456789abcdefGPUMI-")];
}

static bool is_held_by_nvidia(const struct rig_card_info *card)
{
	return !strcmp(card->driver, "nvidia") ||
	       (card->gpu_count && card->gpus[0]->path == RIG_PATH_CUDA);
}

static int print_cuda(const struct rig_list *list, const struct rig_card_info *card,
		      const struct rig_gpu_info *gpu)
{
	const char *uuid = gpu && gpu->uuid[0] ? gpu->uuid : card->uuid;
	unsigned int place = 0;

	if (is_sole(list, RIG_PATH_CUDA, uuid)) {
		printf("CUDA_VISIBLE_DEVICES=%s\n", uuid);
		return EXIT_DONE;
	}
	for (size_t i = 0; i < card->index; i++)
		place += is_held_by_nvidia(rig_list_get_card(list, i));
	printf("CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=%u\n", place);
	return EXIT_DONE;
}

/* A whole card is all of its partitions. ROCr counts them as the AMD path does. */
static int print_rocr(const struct rig_list *list, const struct rig_card_info *card,
		      const struct rig_gpu_info *gpu)
{
	const char *before = "ROCR_VISIBLE_DEVICES=";

	for (size_t i = 0; i < card->gpu_count; i++) {
		const struct rig_gpu_info *part = card->gpus[i];

		if (part->path != RIG_PATH_AMD || (gpu && gpu->path == RIG_PATH_AMD && gpu != part))
			continue;
		if (is_sole(list, RIG_PATH_AMD, part->uuid))
			printf("%s%s", before, part->uuid);
		else
			printf("%s%u", before, part->ordinal);
		before = ",";
	}
	putchar('\n');
	return EXIT_DONE;
}

static int print_line(const struct rig_list *list, const struct rig_card_info *card,
		      const struct rig_gpu_info *gpu)
{
	if (is_held_by_nvidia(card))
		return print_cuda(list, card, gpu);
	if (card->gpu_count && card->gpus[0]->path == RIG_PATH_AMD)
		return print_rocr(list, card, gpu);
	if (!card->bus[0])
		return cli_fail("no variable picks a Metal GPU");
	return cli_fail("neither CUDA nor ROCm sees card %u (%s): %s%s holds it", card->index,
			card->bus, card->driver[0] ? "the driver " : "no driver", card->driver);
}

static int print_environment(int argc, char **argv)
{
	static const struct option options[] = { { "sysroot", required_argument, NULL, 's' },
						 { 0 } };
	struct rig_list_options wanted = { .size = sizeof(wanted) };
	const struct rig_card_info *card;
	const struct rig_gpu_info *gpu;
	struct rig_list *list;
	int status;

	while (cli_next_option(argc, argv, options) != -1)
		wanted.sysroot = optarg;
	if (argc - optind != 1)
		return cli_usage_error("give one selector");
	if (rig_list_cards(&wanted, &list))
		return cli_fail_library();
	if (rig_list_select(list, argv[optind], &card, &gpu))
		status = cli_fail_library();
	else
		status = print_line(list, card, gpu);
	rig_list_free(list);
	return status;
}

const struct command command_env = {
	.name = "env",
	.summary = "Print the variable that makes CUDA or ROCm see one card",
	.usage = "[--sysroot DIR] SELECTOR",
	.help = "SELECTOR is a GPU's name (CUDA:1), or a card's index, bus address or UUID. Use it as in\n"
		"  env $(rig env 41:00.0) python train.py\n",
	.run = print_environment,
};
