// SPDX-License-Identifier: MIT
/*
 * stages SELECTOR BUS [TROUBLE STEP]...: makes a simulated card fail at steps of its boot, by
 * default at each one in each way. The open is to name the stage, and the next one is to work.
 */
#include <regex.h>
#include <time.h>

#include <rig/rig.h>

#include "kselftest.h"
#include "sim/guest/simctl.h"

/* The longest that a failed boot may take, on a machine as busy as any. */
#define BOUND_SECONDS 300
/* A register's name, or else what was waited on. */
#define NAMES_ITS_WAIT "[A-Z]+[0-9]?_[A-Z0-9]+|doorbell|PSP refused"

static const char *selector, *bus;

/* The boot stage that each of the simulator's steps belongs to. */
static const char *stage_of(const char *step)
{
	static const char *const stages[][2] = {
		{ "discovery", "discovery" },
		{ "reset", "reset" },
		{ "tlb", "memory hub" },
		{ "bootloader", "secure OS" },
		{ "sos", "secure OS" },
		{ "ring", "PSP ring" },
		{ "toc", "trusted memory" },
		{ "tmr", "trusted memory" },
		{ "firmware", "trusted memory|firmware load" },
		{ "smu", "SMU" },
		{ "rlc", "RLC|command processor" },
		{ "compute", "compute ring test" },
		{ "dequeue", "compute ring test" },
		{ "sdma", "copy ring test" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(stages); i++) {
		if (!strcmp(stages[i][0], step))
			return stages[i][1];
	}
	return "an unknown step";
}

static bool opens(void)
{
	struct rig_device *device;

	if (rig_open(selector, NULL, &device))
		return false;
	rig_close(device);
	return true;
}

static bool names_the_stage(const char *step)
{
	char pattern[256];
	regex_t regex;
	bool matches;

	snprintf(pattern, sizeof(pattern), "boot stage '(%s)': .*(" NAMES_ITS_WAIT ")",
		 stage_of(step));
	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		return false;
	matches = !regexec(&regex, rig_error_message(), 0, NULL, 0);
	regfree(&regex);
	return matches;
}

static bool survives(const char *trouble, const char *step)
{
	time_t start = time(NULL);
	bool failed_well;

	if (!simctl(NULL, 0, "%s stage %s", bus, strcmp(step, "reset") ? "cold" : "ready") ||
	    !simctl(NULL, 0, "%s %s %s", bus, trouble, step))
		return false;
	failed_well = !opens() && names_the_stage(step) && time(NULL) - start < BOUND_SECONDS;
	ksft_print_msg("%s\n", rig_error_message());
	simctl(NULL, 0, "%s recover", bus);
	if (opens())
		return failed_well;
	ksft_print_msg("the next open: %s\n", rig_error_message());
	return false;
}

static void test(const char *trouble, const char *step)
{
	ksft_test_result(survives(trouble, step), "%s %s %s\n", selector, trouble, step);
	fflush(stdout);
}

static void test_each_step(const char *trouble, const char *list)
{
	char steps[512], *rest = steps;

	if (!simctl(steps, sizeof(steps), "%s %s", bus, list))
		ksft_exit_fail_msg("%s", steps);
	for (char *step; (step = strtok_r(rest, " \n", &rest));)
		test(trouble, step);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		ksft_exit_fail_msg("usage: stages SELECTOR BUS [TROUBLE STEP]...\n");
	selector = argv[1];
	bus = argv[2];
	ksft_print_header();
	for (int i = 3; i + 1 < argc; i += 2)
		test(argv[i], argv[i + 1]);
	if (argc == 3) {
		test_each_step("refuse", "steps refuse");
		test_each_step("ones", "steps");
		test_each_step("stop", "steps");
	}
	ksft_set_plan(ksft_test_num());
	return ksft_get_fail_cnt() > 0;
}
