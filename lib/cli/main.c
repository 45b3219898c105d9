// SPDX-License-Identifier: MIT
/* Finds the command, and reports errors and usage for it. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rig/rig.h>

#include "cli.h"

#define LIST_COMMAND(name) &command_##name,
static const struct command *const commands[] = { COMMANDS(LIST_COMMAND) NULL };

static const struct command *current;

static void print_usage(FILE *out)
{
	const char *lead = "usage:";

	if (!current) {
		fputs("usage: rig COMMAND [--help] ...\n"
		      "       rig help [COMMAND]\n"
		      "       rig --version\n\n",
		      out);
		for (const struct command *const *command = commands; *command; command++)
			fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
		return;
	}
	for (const char *form = current->usage; form; lead = "      ") {
		const char *end = strchr(form, '\n');

		fprintf(out, "%s rig %s %.*s\n", lead, current->name, (int)strcspn(form, "\n"),
			form);
		form = end ? end + 1 : NULL;
	}
}

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list args)
{
	fflush(stdout);
	fputs("rig: ", stderr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
}

int cli_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain(format, args);
	va_end(args);
	return EXIT_FAILED;
}

int cli_fail_library(void)
{
	return cli_fail("%s", rig_error_message());
}

int cli_usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain(format, args);
	va_end(args);
	print_usage(stderr);
	return EXIT_USAGE;
}

/* @word is --NAME or --NAME=VALUE. */
static bool is_spelled_out(const char *word, const struct option *options)
{
	const char *name = word + strlen("--");
	size_t length = strcspn(name, "=");

	for (; options->name; options++)
		if (strlen(options->name) == length && !strncmp(name, options->name, length))
			return true;
	return false;
}

int cli_next_option(int argc, char **argv, const struct option *options)
{
	int option = getopt_long(argc, argv, ":", options, NULL);
	const char *word = argv[optind - 1];

	if (option == -1)
		return option;
	if (option == '?' && optopt && strncmp(word, "--", 2))
		exit(cli_usage_error("unknown option -%c", optopt));
	if (optarg == word)
		word = argv[optind - 2];
	if (option == '?' || !is_spelled_out(word, options))
		exit(cli_usage_error("unknown option %s", word));
	if (option == ':')
		exit(cli_usage_error("%s needs a value", word));
	return option;
}

bool cli_json_option(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ NULL, 0, NULL, 0 },
	};
	bool json = false;

	while (cli_next_option(argc, argv, options) != -1)
		json = true;
	return json;
}

static bool is_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h");
}

static int print_help(void)
{
	print_usage(stdout);
	if (current)
		printf("\n%s.\n", current->summary);
	if (current && current->help)
		printf("\n%s", current->help);
	return EXIT_DONE;
}

static int choose_command(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp(name, (*command)->name))
			current = *command;
	return current ? EXIT_DONE : cli_usage_error("unknown command '%s'", name);
}

static bool asks_for_help(const char *word)
{
	return is_help(word) || !strcmp(word, "help");
}

static int help(int argc, char **argv)
{
	if (argc > 2)
		return cli_usage_error("unexpected '%s'", argv[2]);
	if (argc == 2 && !asks_for_help(argv[1]) && choose_command(argv[1]))
		return EXIT_USAGE;
	return print_help();
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2)
		return cli_usage_error("no command given");
	if (asks_for_help(argv[1]))
		return help(argc - 1, argv + 1);
	if (!strcmp(argv[1], "--version")) {
		printf("rig %s\n", rig_version());
		return EXIT_DONE;
	}
	if (choose_command(argv[1]))
		return EXIT_USAGE;
	for (int i = 2; i < argc && strcmp(argv[i], "--"); i++)
		if (is_help(argv[i]))
			return print_help();
	return current->run(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status = dispatch(argc, argv);

	if (fflush(stdout) || ferror(stdout))
		return cli_fail("cannot write the output: %s", strerror(errno));
	return status;
}
