// SPDX-License-Identifier: MIT
/* The options of a card that boots, its trace, and its verdict on how a driver left it. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "boot.h"
#include "gsp/gsp.h"

static const char *const counters[] = {
	"gsp-boots", "gsp-unloads", "rpcs", "doorbells", "tlb-invalidates", "rm-objects",
};

void nv_bench_create(struct nv_gpu *gpu)
{
	struct sim_card *card = gpu->card;
	struct nv_bench *bench = sim_alloc(sizeof(*bench));
	const char *folder = sim_option(card, "firmware"), *trace = sim_option(card, "trace");
	const uint64_t version =
		sim_option_number(card, "fuse-version", nv_has(gpu, bootable)->fuse_version);

	if (version > 1)
		sim_usage_error(card, "fuse-version is 0 or 1");
	gpu->bench = bench;
	bench->firmware_folder = folder ? folder : "/lib/firmware";
	bench->fuse_version = version;
	bench->starts_with_wpr2 = sim_option(card, "wpr2-up");
	bench->has_erot = gpu->chip->family == &nv_ada && sim_option(card, "erot");
	bench->must_be_fit = sim_option(card, "must-be-fit");
	bench->forgives = sim_option(card, "shortcuts");
	if (trace) {
		bench->trace = fopen(trace, "we");
		if (!bench->trace)
			sim_usage_error(card, "cannot write %s: %s", trace, strerror(errno));
		setlinebuf(bench->trace);
	}
	nv_read_trap_options(gpu);
	if (!nv_has(gpu, bootable)->has_fsp)
		nv_rom_create(gpu, sim_option(card, "rom-header"));
	for (size_t i = 0; i < SIM_COUNT(counters); i++)
		sim_counter(card, counters[i]);
}

void nv_bench_destroy(struct nv_gpu *gpu)
{
	struct nv_bench *bench = gpu->bench;

	if (!bench)
		return;
	if (bench->trace)
		fclose(bench->trace);
	nv_firmware_close(&bench->firmware);
	free(bench->rom);
	free(bench);
	gpu->bench = NULL;
}

/* A line that repeats the last, as in a poll, is left out. */
void nv_trace(struct nv_gpu *gpu, const char *format, ...)
{
	struct nv_bench *bench = gpu->bench;
	char line[sizeof(bench->traced)];
	va_list args;

	if (!bench || !bench->trace)
		return;
	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	if (strcmp(line, bench->traced) != 0)
		fprintf(bench->trace, "%s\n", line);
	memcpy(bench->traced, line, sizeof(line));
}

bool nv_refuse(struct nv_gpu *gpu, const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	nv_complain(gpu, "%s", text);
	return false;
}

bool nv_shortcut(struct nv_gpu *gpu, const char *what)
{
	struct nv_bench *bench = gpu->bench;

	if (!bench->forgives)
		return nv_refuse(gpu, "%s", what);
	for (unsigned int i = 0; i < bench->forgiven_count; i++)
		if (!strncmp(bench->forgiven[i], what, sizeof(bench->forgiven[i]) - 1))
			return true;
	if (bench->forgiven_count == NV_MAX_SHORTCUTS)
		return true;
	snprintf(bench->forgiven[bench->forgiven_count++], sizeof(bench->forgiven[0]), "%s", what);
	fprintf(stderr, "vm: %s at %s forgives: %s\n", gpu->chip->name, sim_bus_address(gpu->card),
		what);
	return true;
}

/* NULL if NVIDIA's driver could take the card as it is: rm:gsp/kernel_gsp.c */
static const char *unfitness(const struct nv_gpu *gpu)
{
	if (nv_gsp_is_up(gpu->gsp))
		return "the GSP is still running";
	if (gpu->boot->wpr2_end)
		return "WPR2 is still up";
	return gpu->boot->needs_sb ? "FWSEC-SB has not been run" : NULL;
}

void nv_bench_judge(struct nv_gpu *gpu, const char *when)
{
	const char *why;
	char text[128];

	if (!gpu->boot || gpu->boot->inherited)
		return;
	nv_wpr2_audit(gpu);
	why = unfitness(gpu);
	if (!why)
		return;
	gpu->bench->unfit = why;
	snprintf(text, sizeof(text), "%s, %s", when, why);
	if (gpu->bench->must_be_fit && !gpu->boot->disturbed)
		nv_shortcut(gpu, text);
}

static struct nv_gpu *bootable(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_gpu *gpu = card->state;

	if (gpu->boot && argc == 1)
		return gpu;
	fprintf(reply, "usage, on a card that boots: %s\n", argv[0]);
	return NULL;
}

bool nv_fit_command(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_gpu *gpu = bootable(card, argc, argv, reply);
	const char *why;

	if (!gpu)
		return false;
	nv_boot_run(gpu);
	why = unfitness(gpu);
	if (why)
		fprintf(reply, "%s\n", why);
	else if (gpu->bench->unfit)
		fprintf(reply, "it took a reset: %s\n", gpu->bench->unfit);
	else
		fputs("fit\n", reply);
	return !why && !gpu->bench->unfit;
}

bool nv_wpr2_command(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_gpu *gpu = bootable(card, argc, argv, reply);

	if (gpu && !gpu->boot->wpr2_end)
		nv_wpr2_inherit(gpu);
	return gpu;
}
