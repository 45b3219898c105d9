/* SPDX-License-Identifier: MIT */
/* What the commands share. The file cmd_NAME.c defines `const struct command command_NAME`. */
#ifndef RIG_CLI_H
#define RIG_CLI_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <jansson.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

enum exit_status {
	EXIT_DONE = 0,
	EXIT_FAILED = 1,
	EXIT_USAGE = 2,
};

struct command {
	const char *name;
	const char *summary;		   /* one line, for `rig --help` */
	const char *usage;		   /* what follows "rig NAME"; a line for each form */
	const char *help;		   /* the rest of `rig NAME --help`, or NULL */
	int (*run)(int argc, char **argv); /* argv[0] is the name; returns an exit status */
};

#define DECLARE_COMMAND(name) extern const struct command command_##name;
COMMANDS(DECLARE_COMMAND)

/* Print "rig: MESSAGE" on stderr and return the exit status to leave with. */
int cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
int cli_fail_library(void); /* with the library's message */
int cli_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* getopt_long(), with long options in full only. Exits with EXIT_USAGE at a wrong one. */
int cli_next_option(int argc, char **argv, const struct option *options);

/* Reads the options of a command whose only one is --json. */
bool cli_json_option(int argc, char **argv);

/* Decimal or 0x hexadecimal, with no sign and nothing after it, up to @max. */
bool cli_parse_u64(const char *text, uint64_t max, uint64_t *value);

/* The rest print their own failure and return an exit status. */

/* The value of @option, in decimal with or without a fraction. */
int cli_parse_seconds(const char *option, const char *text, uint64_t *ns);

/* Reads all of a file or pipe of at most @limit bytes. The caller frees *@data. */
int cli_read_file(const char *path, size_t limit, void **data, size_t *size);
int cli_write_file(const char *path, const void *data, size_t size);

/* Prints @root on stdout and releases it. NULL, as jansson gives without memory, fails. */
int cli_print_json(json_t *root);

#endif
