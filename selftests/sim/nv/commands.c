// SPDX-License-Identifier: MIT
/* What a test can ask of a card through simctl. selftests/docs/nvidia-models.md lists it all. */
#include <string.h>

#include "boot/boot.h"
#include "commands.h"

/* Longer than the work's longest timeslice, and than its longest round. */
#define SETTLE_NS NV_MS(10)
#define WATCH_NS  NV_MS(50)

static const char *const homes[] = {
	[NV_HOME_BAR2] = "bar2",
	[NV_HOME_GSP] = "gsp",
	[NV_HOME_COHERENT] = "coherent",
	[NV_HOME_NONCOHERENT] = "noncoherent",
};

static const char *const damages[] = {
	[NV_INTACT] = "none",
	[NV_SHORT_TSG] = "short-tsg",
	[NV_CUT_TSG] = "cut-tsg",
	[NV_EMPTY_TSG] = "empty-tsg",
	[NV_STRAY_CHANNEL] = "stray-channel",
	[NV_LOOP_IN_BAR2] = "bar2-loop",
	[NV_LOOP_IN_CONTEXTS] = "context-loop",
};

static int index_of(const char *const *names, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(names[i], name))
			return i;
	return -1;
}

static bool refuse(FILE *reply, const char *why)
{
	fprintf(reply, "%s\n", why);
	return false;
}

/* Parses from @least to @most arguments, all numbers. */
static bool numbers(int argc, char **argv, int least, int most, uint64_t *values)
{
	if (argc - 1 < least || argc - 1 > most)
		return false;
	for (int i = 1; i < argc; i++)
		if (!sim_parse_number(argv[i], &values[i - 1]))
			return false;
	return true;
}

/* For a command whose first argument is a runlist, and whose second, if any, is a channel. */
static struct nv_runlist *runlist_argument(struct nv_gpu *gpu, int argc, char **argv,
					   uint64_t *channel)
{
	const int count = channel ? 2 : 1;
	uint64_t values[2] = { 0 };

	if (!numbers(argc, argv, count, count, values) || values[0] >= gpu->host.runlist_count ||
	    values[1] >= nv_has(gpu, ids))
		return NULL;
	if (channel)
		*channel = values[1];
	nv_sched_run(gpu);
	return &gpu->host.runlists[values[0]];
}

const char *nv_choose_layout(struct nv_gpu *gpu, const char *home, const char *page_size)
{
	const int chosen = home ? index_of(homes, SIM_COUNT(homes), home) : (int)gpu->home;
	uint64_t size = gpu->page_size;

	if (chosen < 0)
		return "runlists go in bar2, gsp, coherent or noncoherent";
	if (page_size && (!sim_parse_number(page_size, &size) || (size & (size - 1)) ||
			  !(size & nv_has(gpu, page_sizes))))
		return "this chip has no pages of that size";
	gpu->home = chosen;
	gpu->page_size = size;
	return NULL;
}

static bool restart(struct nv_gpu *gpu, FILE *reply)
{
	if (gpu->home >= NV_HOME_COHERENT && !gpu->card->driver)
		return refuse(reply,
			      "only a held card has system memory; use `work bar2` or `work gsp`");
	nv_restart(gpu);
	nv_work_start(gpu);
	return true;
}

static bool work(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_gpu *gpu = card->state;
	const char *wrong =
		nv_choose_layout(gpu, argc > 1 ? argv[1] : NULL, argc > 2 ? argv[2] : NULL);

	if (wrong || argc > 3)
		return refuse(reply, wrong ? wrong : "usage: work [HOME [PAGE_SIZE]]");
	gpu->faults = (struct nv_faults){ 0 };
	return restart(gpu, reply);
}

static bool idle(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_gpu *gpu = card->state;

	if (!numbers(argc, argv, 0, 0, NULL))
		return refuse(reply, "usage: idle");
	gpu->faults = (struct nv_faults){ 0 };
	nv_restart(gpu);
	return true;
}

static bool crowd(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_gpu *gpu = card->state;

	if (!numbers(argc, argv, 0, 0, NULL))
		return refuse(reply, "usage: crowd");
	gpu->faults.crowded = true;
	return restart(gpu, reply);
}

static bool damage(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	const int kind = argc == 2 ? index_of(damages, SIM_COUNT(damages), argv[1]) : -1;
	struct nv_gpu *gpu = card->state;

	if (kind < 0)
		return refuse(reply, "usage: damage short-tsg|cut-tsg|empty-tsg|stray-channel|"
				     "bar2-loop|context-loop|none");
	gpu->faults.damage = kind;
	return restart(gpu, reply);
}

static bool misplace(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_runlist *runlist = ((struct nv_gpu *)card->state)->work.graphics;
	uint64_t values[2];

	if (!runlist || !numbers(argc, argv, 2, 2, values) || values[0] > NV_NONCOHERENT)
		return refuse(reply, "usage, on a card with work: misplace TARGET ADDRESS");
	runlist->staged = runlist->list = (struct nv_place){ values[0], values[1] };
	return true;
}

static bool lengthen(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_runlist *runlist = ((struct nv_gpu *)card->state)->work.graphics;
	uint64_t length;

	if (!runlist || !numbers(argc, argv, 1, 1, &length) || length > UINT16_MAX)
		return refuse(reply, "usage, on a card with work: lengthen ENTRIES");
	runlist->length = length;
	return true;
}

static bool replace(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_gpu *gpu = card->state;

	return numbers(argc, argv, 1, 1, &gpu->faults.replacements) ||
	       refuse(reply, "usage: replace TIMES");
}

static bool hang(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_faults *faults = &((struct nv_gpu *)card->state)->faults;

	if (argc == 2 && !strcmp(argv[1], "preempts"))
		faults->preempts_hang = true;
	else if (argc == 2 && !strcmp(argv[1], "submits"))
		faults->submits_hang = true;
	else
		return refuse(reply, "usage: hang preempts|submits");
	return true;
}

static bool force(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_faults *faults = &((struct nv_gpu *)card->state)->faults;
	uint64_t values[3] = { 0, 0, 4 };

	if (argc == 1) {
		faults->forced_count = 0;
		return true;
	}
	if (!numbers(argc, argv, 2, 3, values) || (values[0] | values[1] | values[2]) > UINT32_MAX)
		return refuse(reply, "usage: force [OFFSET VALUE [BYTES]]");
	if (faults->forced_count == NV_MAX_FORCED)
		return refuse(reply, "too many ranges are forced");
	faults->forced[faults->forced_count++] =
		(struct nv_forced){ values[0], values[2], values[1] };
	return true;
}

static bool hog(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	uint64_t channel;
	struct nv_runlist *runlist = runlist_argument(card->state, argc, argv, &channel);

	return (runlist && nv_hog(runlist, channel)) || refuse(reply, "usage: hog RUNLIST CHANNEL");
}

static void skip(struct nv_gpu *gpu, uint64_t ns)
{
	gpu->host.skipped_ns += ns;
	nv_sched_run(gpu);
}

static bool runners(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	struct nv_gpu *gpu = card->state;
	struct nv_runlist *runlist = runlist_argument(gpu, argc, argv, NULL);
	const char *separator = "";

	if (!runlist)
		return refuse(reply, "usage: runners RUNLIST");
	skip(gpu, SETTLE_NS);
	for (unsigned int i = 0; i < runlist->member_count; i++)
		runlist->channels[runlist->members[i]].ran_ns = 0;
	skip(gpu, WATCH_NS);
	for (unsigned int i = 0; i < runlist->member_count; i++) {
		if (!runlist->channels[runlist->members[i]].ran_ns)
			continue;
		fprintf(reply, "%s%u", separator, runlist->members[i]);
		separator = " ";
	}
	fputc('\n', reply);
	return true;
}

static bool unfinished(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	const struct nv_runlist *runlist = runlist_argument(card->state, argc, argv, NULL);

	if (!runlist)
		return refuse(reply, "usage: unfinished RUNLIST");
	fprintf(reply, "%s%s%s%s%s", runlist->submit.unseen ? "submit\n" : "",
		runlist->group_preempt.unseen ? "preempt\n" : "",
		runlist->runlist_preempt.unseen ? "runlist-preempt\n" : "",
		runlist->bad_tsg_pending ? "bad-tsg\n" : "", runlist->disabled ? "disabled\n" : "");
	return true;
}

static bool mode(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	static const char *const names[] = { "wfi", "cta", "cilp", "reserved" };
	uint64_t channel;
	const struct nv_runlist *runlist = runlist_argument(card->state, argc, argv, &channel);
	const struct nv_group *group = runlist ? nv_group_of(runlist, channel) : NULL;
	uint32_t options;

	if (!group || !group->has_context || !nv_has(runlist->gpu, mode_offset))
		return refuse(reply, "usage: mode RUNLIST CHANNEL, of a channel that has one");
	options = nv_read32(card->state, group->context, nv_has(runlist->gpu, mode_offset));
	fprintf(reply, "%s\n", names[options & 0x3]);
	return true;
}

static bool audit(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	if (!numbers(argc, argv, 0, 0, NULL))
		return refuse(reply, "usage: audit");
	nv_check_loans(card->state);
	return true;
}

static bool dma_latency(struct sim_card *card, int argc, char **argv, FILE *reply)
{
	uint64_t us;

	if (!numbers(argc, argv, 1, 1, &us) || us > UINT32_MAX)
		return refuse(reply, "usage: dma-latency MICROSECONDS");
	((struct nv_gpu *)card->state)->dma_latency_ns = NV_US(us);
	return true;
}

const struct sim_command nv_commands[] = {
	{ "work", work },
	{ "idle", idle },
	{ "crowd", crowd },
	{ "hog", hog },
	{ "runners", runners },
	{ "unfinished", unfinished },
	{ "mode", mode },
	{ "audit", audit },
	{ "force", force },
	{ "damage", damage },
	{ "misplace", misplace },
	{ "lengthen", lengthen },
	{ "replace", replace },
	{ "hang", hang },
	{ "dma-latency", dma_latency },
	{ "stop-at", nv_trap_command },
	{ "fail-at", nv_trap_command },
	{ "vanish-at", nv_trap_command },
	{ "stage", nv_stage_command },
	{ "stages", nv_stage_command },
	{ "fit", nv_fit_command },
	{ "wpr2-up", nv_wpr2_command },
	{ NULL, NULL },
};
