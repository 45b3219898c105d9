// SPDX-License-Identifier: MIT
/*
 * The PCI device server, which scripts/vm runs. It starts QEMU, answers for the cards, carries the
 * command's streams, and exits with the command's status or with one of enum exit_status.
 */
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pci/server.h"

static struct machine machine = { .memory = SIM_GIB(2), .cpus = 2 };
static uint64_t timeout_s, next_tick;
static bool check_only, peer_access = true;
/* Made when the command ends, so that its own status is never taken for the server's. */
static const char *end_mark;

static uint64_t number(const char *name, uint64_t min, uint64_t max, const char *range)
{
	uint64_t value;

	if (!sim_parse_number(optarg, &value) || value < min || value > max)
		fatal(EXIT_USAGE, "%s takes %s, not '%s'", name, range, optarg);
	return value;
}

static void apply_option(int option)
{
	switch (option) {
	case 'c':
		card_add(optarg);
		break;
	case 's':
		if (machine.share_count == MAX_SHARES)
			fatal(EXIT_USAGE, "at most %d folders can be shared", MAX_SHARES);
		machine.shares[machine.share_count++] = optarg;
		break;
	case 'm':
		machine.memory = number("--memory", SIM_MIB(512), SIM_GIB(64), "512M to 64G");
		machine.memory -= machine.memory % SIM_MIB(2);
		break;
	case 'p':
		machine.cpus = number("--cpus", 1, 4, "1 to 4");
		break;
	case 't':
		timeout_s = number("--timeout", 0, INT32_MAX, "a number of seconds");
		break;
	case 'q':
		machine.qemu = optarg;
		break;
	case 'k':
		machine.kernel = optarg;
		break;
	case 'i':
		machine.initrd = optarg;
		break;
	case 'a':
		machine.append = optarg;
		break;
	case 'l':
		machine.console_log = optarg;
		break;
	case 'L':
		machine.qemu_log = optarg;
		break;
	case 'e':
		end_mark = optarg;
		break;
	case 'I':
		machine.counts_instructions = true;
		break;
	case 'P':
		peer_access = false;
		break;
	case 'n':
		check_only = true;
		break;
	case 'M':
		list_models(stdout);
		exit(0);
	case 'D':
		acpi_print_table(optarg, stdout);
		exit(0);
	default:
		exit(EXIT_USAGE);
	}
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "card", required_argument, NULL, 'c' },
		{ "share", required_argument, NULL, 's' },
		{ "memory", required_argument, NULL, 'm' },
		{ "cpus", required_argument, NULL, 'p' },
		{ "timeout", required_argument, NULL, 't' },
		{ "qemu", required_argument, NULL, 'q' },
		{ "kernel", required_argument, NULL, 'k' },
		{ "initrd", required_argument, NULL, 'i' },
		{ "append", required_argument, NULL, 'a' },
		{ "console-log", required_argument, NULL, 'l' },
		{ "qemu-log", required_argument, NULL, 'L' },
		{ "end-mark", required_argument, NULL, 'e' },
		{ "no-peer-access", no_argument, NULL, 'P' },
		{ "count-instructions", no_argument, NULL, 'I' },
		{ "check", no_argument, NULL, 'n' },
		{ "models", no_argument, NULL, 'M' },
		{ "acpi-table", required_argument, NULL, 'D' },
		{},
	};
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1)
		apply_option(option);
	if (!check_only && !(machine.qemu && machine.kernel && machine.initrd && machine.append &&
			     machine.console_log && machine.qemu_log && end_mark))
		fatal(EXIT_USAGE, "%s is for scripts/vm to run", argv[0]);
}

static void stop(int number)
{
	qemu_stop();
	_exit(number == SIGALRM ? EXIT_TIMED_OUT : 128 + number);
}

static void handle_signals(void)
{
	static const int numbers[] = { SIGALRM, SIGHUP, SIGINT, SIGTERM };

	for (size_t i = 0; i < SIM_COUNT(numbers); i++)
		sigaction(numbers[i], &(struct sigaction){ .sa_handler = stop }, NULL);
	signal(SIGPIPE, SIG_IGN);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	alarm(timeout_s);
}

void sim_tick_soon(void)
{
	next_tick = 0;
}

static void serve(void)
{
	while (guest_status < 0) {
		uint64_t now = sim_now_ns();

		if (now >= next_tick) {
			next_tick = now;
			for_each_card(card)
				card_tick(card);
			now = sim_now_ns();
			if (next_tick)
				next_tick = now + SIM_TICK_NS;
		}
		proxy_serve(-1, next_tick ? next_tick - now : 0);
	}
}

static size_t report_complaints(void)
{
	size_t count = 0;

	for_each_card(card) {
		char prefix[96];

		if (card->sim.model->destroy)
			card->sim.model->destroy(&card->sim);
		snprintf(prefix, sizeof(prefix), "vm: %s at %s complains: ", card->sim.model->name,
			 card->address);
		count += card_take_complaints(card, prefix, stderr);
	}
	return count;
}

int main(int argc, char **argv)
{
	parse_options(argc, argv);
	topology_place_cards(peer_access);
	for_each_card(card)
		card_power_on(card);
	if (check_only)
		return 0;

	qemu_describe(&machine);
	proxy_describe();
	for_each_card(card)
		vram_describe(card);
	handle_signals();
	qemu_start(&machine);
	proxy_configure();
	topology_light_console();
	qemu_resume();
	serve();
	qemu_stop();
	mknod(end_mark, S_IFREG | 0600, 0);
	return report_complaints() ? EXIT_BENCH_FAILED : guest_status;
}
