// SPDX-License-Identifier: MIT
/* soak SCENARIO:COUNT...: runs each in a process of its own, and prints KTAP. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "soak/soak.h"

#define BOUND_SECONDS 3600

static const struct scenario {
	const char *name;
	void (*run)(unsigned long count);
} scenarios[] = {
	{ "random", soak_random },	 { "launches", soak_launches },
	{ "threads", soak_threads },	 { "forks", soak_forks },
	{ "in_flight", soak_in_flight }, { "cycles", soak_cycles },
	{ "failures", soak_failures },	 { "first_failures", soak_first_failures },
	{ "unbind", soak_unbind },	 { "unplug", soak_unplug },
};

uint64_t first_seed = 1;

static void print_comment(const char *format, va_list args)
{
	char text[2048];

	vsnprintf(text, sizeof(text), format, args);
	printf("# %s\n", text);
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_comment(format, args);
	va_end(args);
}

void fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_comment(format, args);
	va_end(args);
	_exit(1);
}

void expect_result(int expected, int result, const char *call, const char *file, int line)
{
	if (result != expected)
		fail("%s:%d: %s gave %d, not %d: %s", file, line, call, result, expected,
		     rig_error_message());
}

void expect_words(const uint32_t *expected, const uint32_t *words, size_t count, const char *what)
{
	for (size_t i = 0; i < count; i++)
		if (words[i] != expected[i])
			fail("%s: word %zu of %zu is %#x, not %#x", what, i, count, words[i],
			     expected[i]);
}

bool child_succeeds(pid_t child)
{
	int status;

	if (child < 0 || waitpid(child, &status, 0) != child)
		fail("cannot run a child: %s", strerror(errno));
	if (WIFSIGNALED(status))
		note("the process ended by signal: %s", strsignal(WTERMSIG(status)));
	return !status;
}

static const struct scenario *parse(const char *text, unsigned long *count)
{
	for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
		size_t length = strlen(scenarios[i].name);
		char *end;

		if (strncmp(text, scenarios[i].name, length) || text[length] != ':')
			continue;
		*count = strtoul(text + length + 1, &end, 10);
		if (*count && !*end)
			return &scenarios[i];
	}
	fail("'%s' is not SCENARIO:COUNT", text);
}

static bool passes(const char *text)
{
	unsigned long count;
	const struct scenario *scenario = parse(text, &count);
	pid_t child = fork();

	if (child)
		return child_succeeds(child);
	alarm(BOUND_SECONDS);
	scenario->run(count);
	/* The sanitizers report at exit. */
	exit(0);
}

int main(int argc, char **argv)
{
	const char *seed = getenv("SOAK_SEED");
	int failures = 0;

	if (seed)
		first_seed = strtoull(seed, NULL, 0);
	setlinebuf(stdout);
	printf("KTAP version 1\n1..%d\n", argc - 1);
	for (int i = 1; i < argc; i++) {
		time_t start = time(NULL);
		bool passed = passes(argv[i]);

		note("%.0f s", difftime(time(NULL), start));
		printf("%s %d %s\n", passed ? "ok" : "not ok", i, argv[i]);
		failures += !passed;
	}
	return !!failures;
}
