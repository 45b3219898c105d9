// SPDX-License-Identifier: MIT
/* cards GENERATED [REAL] [--full]: the folders are those that the cards were given. */
#include <sys/eventfd.h>

#include "driver.h"
#include "kselftest.h"
#include "mistakes.h"

#define EVENT(number) card->events[(number) % COUNT(card->events)]

static struct gpu gpus[MODELS] = {
	[GA106] = { .chip = "ga106", ".fwsignature_ga10x", .compute_class = 0xc7c0 },
	[AD102] = { .chip = "ad102", ".fwsignature_ad10x", .compute_class = 0xc9c0 },
	[GB202] = { .chip = "gb202", ".fwsignature_gb20x", .has_fsp = true, 0xcec0 },
	[FORGIVING] = { .chip = "ga106", ".fwsignature_ga10x", .compute_class = 0xc7c0 },
	[DEMANDING] = { .chip = "ga106", ".fwsignature_ga10x", .compute_class = 0xc7c0 },
};

static void start(void)
{
	boot();
	make_channels();
}

static void finish(void)
{
	free_channels();
	unload();
}

static void everything(void)
{
	start();
	submit(VIRTUAL + RESULTS, 1);
	await_word(RESULTS, 1);
	map_page(VIRTUAL + RESULTS, OTHER_PAGE);
	if (!wrong("no-invalidate"))
		invalidate();
	submit(VIRTUAL + RESULTS, 2);
	await_word(OTHER_PAGE, 2);
	finish();
	require(!strcmp(ask("fit"), "fit") && !strcmp(ask("counter rm-objects"), "0"), "fitness");
}

static void queues_wrap_and_long_replies_continue(void)
{
	static uint8_t params[80000], sent[sizeof(params)];

	start();
	nv_noise(sent, sizeof(sent), 1);
	for (int i = 0; i < 8; i++) {
		memcpy(params, sent, sizeof(params));
		require(try_control(SUBDEVICE, 0x20802a08, params, sizeof(params)),
			"a wrong size passed");
		require(!memcmp(params, sent, sizeof(params)), "the echo");
	}
	require(EVENT(0x100c) > 2, "no event came between replies");
	finish();
}

static void replies_wait_for_room(void)
{
	uint8_t info[1656] = { 0 };
	uint64_t before;

	boot();
	before = sim_count(card->number, "rpcs");
	for (int i = 0; i < 60; i++)
		send_rpc(65, info, sizeof(info));
	/* With the events, their replies are more than the queue holds. */
	while (sim_count(card->number, "rpcs") < before + 60)
		keep_waiting("the commands");
	for (int i = 0; i < 60; i++)
		require(!receive(65, info, sizeof(info)), "an RPC");
	unload();
}

static void let_time_pass(void)
{
	for (const uint64_t from = sim_count(card->number, "ticks");
	     sim_count(card->number, "ticks") < from + 20;)
		keep_waiting("ticks");
}

static void the_gsp_sleeps_until_it_is_rung(void)
{
	uint8_t info[1656] = { 0 };
	uint64_t before;

	boot();
	before = sim_count(card->number, "rpcs");
	make_mistake("no-ring");
	send_rpc(65, info, sizeof(info));
	let_time_pass();
	require(sim_count(card->number, "rpcs") == before, "it answered unasked");
	make_mistake(NULL);
	REG(GSP + 0xc00) = 0;
	require(!receive(65, info, sizeof(info)), "an RPC");
	unload();
}

static void a_fault_is_reported_by_events(void)
{
	start();
	submit(VIRTUAL + OTHER_PAGE, 1);
	AWAIT(has_faulted());
	require(strstr(ask("take-complaints"), "it is not mapped"), "the complaint");
	receive(0x1004, NULL, 0);
	require(nv_get32(card->last_fault, 4) == USER_ID && nv_get32(card->last_fault, 16) == 31 &&
			nv_get64(card->last_fault, 28) == VIRTUAL + OTHER_PAGE,
		"RC_TRIGGERED");
	require(nv_get32(card->last_error, 0) == 31 && card->last_error[12], "OS_ERROR_LOG");
	finish();
}

static void proc_shows_the_channel_and_stalls_it(void)
{
	char path[64], text[4096] = "";
	int runlist;

	start();
	snprintf(path, sizeof(path), "/proc/rig%d/runlist0/runlist", card->number);
	runlist = open(path, O_RDONLY | O_CLOEXEC);
	MUST(runlist >= 0 && read(runlist, text, sizeof(text) - 1) > 0 && !close(runlist));
	require(strstr(text, "Channel Entry 9 "), "the runlist");
	write_file("9", "/proc/rig%d/runlist0/disable_channel", card->number);
	submit(VIRTUAL + RESULTS, 1);
	let_time_pass();
	require(!nv_get32(card->vram, RESULTS), "a disabled channel ran");
	write_file("9", "/proc/rig%d/runlist0/enable_channel", card->number);
	await_word(RESULTS, 1);
	finish();
}

static void await_interrupt(int event, uint32_t vector)
{
	const uint32_t leaf = 0xb81000 + vector / 32 * 4, bit = 1u << vector % 32;
	uint64_t count;

	while (read(event, &count, sizeof(count)) < 0)
		keep_waiting("an interrupt");
	require(REG(leaf) & bit, "the leaf");
	REG(leaf) = bit;
	if (!card->has_fsp)
		REG(0x88704) = 0;
}

static void enable_vector(uint32_t vector)
{
	REG(0xb81000 + vector / 32 * 4) = 1u << vector % 32;
	REG(0xb81200 + vector / 32 * 4) = 1u << vector % 32;
	REG(0xb81608) = 1 << vector / 64;
}

static void the_gsp_and_the_engines_interrupt(void)
{
	const int event = eventfd(0, EFD_NONBLOCK);
	uint32_t table[2068 / 4] = { 0 }, gsp = 0, graphics = 0;

	start();
	control(SUBDEVICE, 0x20800a5c, table, sizeof(table));
	for (const uint32_t *row = table + 1; row < table + 1 + 4ul * table[0]; row += 4) {
		gsp = row[0] == 50 ? row[2] : gsp;
		graphics = row[0] == 84 ? row[3] : graphics;
	}
	MUST(!enable_irq(card->fd, RIG_IRQ_MSI, event));
	REG(GSP + 0x4) = 0x40;
	enable_vector(gsp);
	enable_vector(graphics);
	submit(VIRTUAL + RESULTS, 1);
	await_interrupt(event, graphics);
	free_channels();
	await_interrupt(event, gsp);
	require(REG(GSP + 0x8) == 0x40, "IRQSTAT");
	MUST(!call_plain(card->fd, RIG_IOC_IRQ_DISABLE) && !close(event));
	unload();
}

static void bar1_leads_nowhere_until_it_is_physical(void)
{
	volatile uint32_t *word = (volatile uint32_t *)card->vram;

	*word = 1;
	make_mistake("bar1");
	boot();
	*word = 2;
	REG(card->has_fsp ? 0xb80f60 : 0xb80f40) = 0;
	await(card->has_fsp ? 0xb80f60 : 0xb80f50, 1, 0, "the bind");
	require(*word == 1, "a write got through");
	unload();
}

static void reads_wpr2_through_pramin(void)
{
	boot();
	REG(0x1700) = card->frts >> 16;
	require(REG(0x700000) == UINT32_MAX, "WPR2 was readable");
}

static void overwrites_the_firmwares_heap(void)
{
	boot();
	REG(0x1700) = card->reserved >> 16;
	REG(0x700000) = 0;
	unload();
}

static void boots_over_wpr2(void)
{
	ask("wpr2-up");
	boot();
}

static void stops_after_the_rpc(void)
{
	boot();
	call_gsp(47, (uint8_t[8]){ 0 }, 8);
	await(GSP + 0x40, UINT32_MAX, 0x80000000, "the GSP's suspend");
	require(!strcmp(ask("fit"), "WPR2 is still up"), "the verdict");
	MUST(!reset(card->fd, 0));
	require(!strcmp(ask("fit"), "it took a reset: WPR2 is still up"), "the verdict");
}

static void expect(const char *ending, const char *words, const char *name, const char *detail)
{
	const bool passed =
		strstr(ending, words) && (strcmp(words, "done") != 0 || !strcmp(ending, words));

	if (!passed)
		ksft_print_msg("expected \"%s\", and got \"%s\"\n", words, ending);
	ksft_test_result(passed, "%s %s%s%s\n", card->chip, name, *detail ? " " : "", detail);
}

#define PASSES(model, steps) expect(session(&gpus[model], steps, NULL, NULL), "done", #steps, "")

static void test_traps(struct gpu *gpu, bool full)
{
	/* What the driver is left waiting for, and what it finds to have failed. */
	static const struct {
		const char *stage, *stopped, *failed;
	} stages[] = {
		{ "gfw", "the card's own boot", "the card's own boot" },
		{ "scrub", "scrubbing", "scrubbing" },
		{ "dma", "the falcon's DMA", "the falcon's DMA" },
		{ "fwsec", "FWSEC-FRTS", "FWSEC-FRTS" },
		{ "booter", "booter_load", "booter_load" },
		{ "fsp", "the FSP", "the FSP" },
		{ "fmc", "the FMC", "the FMC" },
		{ "queue", "the GSP's answer", "the GSP's answer" },
		{ "sequencer", "the resume", "the resume" },
		{ "init", "the GSP's answer", "GSP_INIT_DONE" },
		{ "rpc", "the GSP's answer", "an RPC" },
		{ "golden", "the GSP's answer", "an RPC" },
		{ "invalidate", "an invalidate", "an invalidate" },
		{ "unload", "the GSP's answer", "an RPC" },
		{ "sb", "FWSEC-SB", "FWSEC-SB" },
		{ "booter-unload", "booter_unload", "booter_unload" },
	};
	static const char *const traps[] = { "stop-at", "fail-at", "vanish-at" };

	card = gpu;
	for (size_t i = 0; i < COUNT(stages) * COUNT(traps); i++) {
		const size_t stage = i / COUNT(traps), trap = i % COUNT(traps);
		const char *name = stages[stage].stage, *ending;
		char command[64], words[64];

		snprintf(command, sizeof(command), "%s %s", traps[trap], name);
		if ((!full && (stage + gpu->has_fsp) % COUNT(traps) != trap) || *ask(command))
			continue;
		snprintf(words, sizeof(words), "failed: %s",
			 trap == 1 ? stages[stage].failed :
			 trap	   ? "" :
				     stages[stage].stopped);
		ending = session(gpu, everything, NULL, name);
		if (strcmp(ask("stage"), name) != 0 || (trap == 2) != (REG(0) == UINT32_MAX))
			ending = "another stage, or the wrong kind of trap";
		expect(ending, words, command, "");
	}
	expect(session(gpu, everything, NULL, NULL), "done", "boots after its traps", "");
}

static void test_options(bool real)
{
	struct gpu *forgiving = &gpus[FORGIVING];

	card = &gpus[GA106];
	ask("fail-at init");
	session(card, boot, NULL, NULL);
	expect(EVENT(0x1020) ? (char *)card->last_error + 12 : "no record", "could not initialise",
	       "a failed init leaves records", "");
	expect(session(card, boots_over_wpr2, NULL, NULL), "while WPR2 was still up",
	       "needs WPR2 down", "");
	expect(session(card, stops_after_the_rpc, NULL, NULL), "done",
	       "is unfit after a short close", "");
	expect(session(forgiving, everything, "modify", NULL), "done", "forgives", "modify");
	expect(session(forgiving, everything, "newest-signature", NULL), "done", "forgives",
	       "newest-signature");
	expect(session(forgiving, everything, "checksum", NULL), "checksum", "does not forgive",
	       "checksum");
	if (real)
		expect(session(&gpus[DEMANDING], everything, NULL, NULL), "done",
		       "boots NVIDIA's firmware", "");
	else
		ksft_test_result_skip(
			"NVIDIA's firmware could not be had, so only generated files were booted\n");
	expect(session(&gpus[DEMANDING], stops_after_the_rpc, NULL, NULL),
	       "at a reset, WPR2 is still up", "must be fit", "");
}

int main(int argc, char **argv)
{
	const bool full = !strcmp(argv[argc - 1], "--full"), real = argc - full > 2;

	MUST(argc - full > 1);
	ksft_print_header();
	for (enum model i = 0; i < MODELS; i++) {
		gpus[i].number = (enum card)i;
		gpus[i].firmware = argv[i == DEMANDING && real ? 2 : 1];
		open_gpu(&gpus[i]);
	}
	card = &gpus[FORGIVING];
	expect(REG(0x1fa828) ? "up" : "down", "up", "starts with WPR2 up", "");
	for (enum model i = GA106; i <= GB202; i++) {
		PASSES(i, everything);
		expect(session_without_reset(&gpus[i], everything), "done",
		       "boots again with no reset", "");
		PASSES(i, a_fault_is_reported_by_events);
		PASSES(i, proc_shows_the_channel_and_stalls_it);
		PASSES(i, the_gsp_and_the_engines_interrupt);
	}
	PASSES(GA106, bar1_leads_nowhere_until_it_is_physical);
	PASSES(GB202, bar1_leads_nowhere_until_it_is_physical);
	PASSES(GB202, queues_wrap_and_long_replies_continue);
	PASSES(GB202, replies_wait_for_room);
	PASSES(GB202, the_gsp_sleeps_until_it_is_rung);
	if (ksft_get_fail_cnt())
		ksft_exit_fail_msg("a right driver fails, so wrong ones would prove nothing\n");
	for (const struct mistake *each = mistakes; each < mistakes + mistake_count; each++)
		expect(session(&gpus[each->model], everything, each->name, NULL), each->ending,
		       "rejects", each->name);
	expect(session(&gpus[GA106], reads_wpr2_through_pramin, NULL, NULL), "in WPR2",
	       "protects WPR2", "");
	expect(session(&gpus[GA106], overwrites_the_firmwares_heap, NULL, NULL), "was overwritten",
	       "guards the firmware's heap", "");
	test_traps(&gpus[GA106], full);
	test_traps(&gpus[GB202], full);
	test_options(real);
	for (enum model i = 0; i < MODELS; i++)
		session(&gpus[i], let_time_pass, NULL, NULL);
	ksft_set_plan(ksft_test_num());
	ksft_finished();
}
