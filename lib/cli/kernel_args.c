// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel_args.h"

static void store_integer(struct kernel_arg *arg, uint64_t value)
{
	if (arg->bytes == sizeof(arg->value.u8))
		arg->value.u8 = value;
	else if (arg->bytes == sizeof(arg->value.u16))
		arg->value.u16 = value;
	else if (arg->bytes == sizeof(arg->value.u32))
		arg->value.u32 = value;
	else
		arg->value.u64 = value;
}

static uint64_t all_ones(size_t bytes)
{
	return UINT64_MAX >> (64 - 8 * bytes);
}

static bool parse_unsigned(struct kernel_arg *arg, char *text)
{
	uint64_t value;

	if (!cli_parse_u64(text, all_ones(arg->bytes), &value))
		return false;
	store_integer(arg, value);
	return true;
}

static bool parse_signed(struct kernel_arg *arg, char *text)
{
	bool negative = text[0] == '-';
	uint64_t magnitude;

	text += negative || text[0] == '+';
	if (!cli_parse_u64(text, all_ones(arg->bytes) / 2 + negative, &magnitude))
		return false;
	store_integer(arg, negative ? -magnitude : magnitude);
	return true;
}

static bool parse_float(struct kernel_arg *arg, char *text)
{
	bool single = arg->bytes == sizeof(float);
	char *end;

	errno = 0;
	if (single)
		arg->value.f32 = strtof(text, &end);
	else
		arg->value.f64 = strtod(text, &end);
	if (errno == ERANGE && (single ? isinf(arg->value.f32) : isinf(arg->value.f64)))
		return false;
	return end != text && !*end && !isspace((unsigned char)text[0]);
}

static bool parse_file(struct kernel_arg *arg, char *text)
{
	arg->file = text;
	return text[0];
}

/* The size follows the last colon, so a file's name may have others. */
static bool parse_file_and_size(struct kernel_arg *arg, char *text)
{
	char *colon = strrchr(text, ':');
	uint64_t bytes;

	if (!colon || colon == text || !cli_parse_u64(colon + 1, SIZE_MAX, &bytes) || !bytes)
		return false;
	*colon = '\0';
	arg->bytes = bytes;
	return parse_file(arg, text);
}

static const struct {
	const char *prefix;
	bool (*parse)(struct kernel_arg *arg, char *text);
	struct kernel_arg initial;
	const char *expected;
} kinds[] = {
	{ "in:", parse_file, { .reads = true }, "a file" },
	{ "inout:", parse_file, { .reads = true, .writes = true }, "a file" },
	{ "out:", parse_file_and_size, { .writes = true }, "FILE:BYTES, with at least 1 byte" },
	{ "u8:", parse_unsigned, { .bytes = 1 }, "a whole number from 0 to 255" },
	{ "u16:", parse_unsigned, { .bytes = 2 }, "a whole number from 0 to 65535" },
	{ "u32:", parse_unsigned, { .bytes = 4 }, "a whole number from 0 to 2^32 - 1" },
	{ "u64:", parse_unsigned, { .bytes = 8 }, "a whole number from 0 to 2^64 - 1" },
	{ "i32:", parse_signed, { .bytes = 4 }, "a whole number from -2^31 to 2^31 - 1" },
	{ "i64:", parse_signed, { .bytes = 8 }, "a whole number from -2^63 to 2^63 - 1" },
	{ "f32:", parse_float, { .bytes = 4 }, "a number such as 1.5 that a float can hold" },
	{ "f64:", parse_float, { .bytes = 8 }, "a number such as 1.5 that a double can hold" },
};

int kernel_arg_parse(struct kernel_arg *arg, char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		size_t length = strlen(kinds[i].prefix);

		if (strncmp(text, kinds[i].prefix, length))
			continue;
		*arg = kinds[i].initial;
		if (kinds[i].parse(arg, text + length))
			return EXIT_DONE;
		return cli_usage_error("in '%s', %s must be followed by %s", text, kinds[i].prefix,
				       kinds[i].expected);
	}
	return cli_usage_error(
		"'%s' does not start with in: out: inout: u8: u16: i32: u32: i64: u64: f32: or f64:",
		text);
}

/* Finds out before the launch, so that no result is computed only to be lost. */
static int check_writable(const char *file)
{
	struct stat status;
	char *copy;
	int err;

	if (!stat(file, &status)) {
		err = S_ISDIR(status.st_mode) ? EISDIR : access(file, W_OK) ? errno : 0;
	} else {
		copy = strdup(file);
		err = !copy || access(dirname(copy), W_OK) ? errno : 0;
		free(copy);
	}
	return err ? cli_fail("cannot write %s: %s", file, strerror(err)) : EXIT_DONE;
}

static int fill_buffer(struct kernel_arg *arg, struct rig_device *device, const void *contents)
{
	struct rig_queue *queue = rig_device_queue(device);
	const uint8_t zero = 0;

	if (!arg->bytes)
		return cli_fail("%s is empty, and a buffer needs at least 1 byte", arg->file);
	if (rig_buffer_alloc(device, RIG_MEMORY_DEVICE, arg->bytes, &arg->buffer) ||
	    (contents ? rig_write(queue, arg->buffer, 0, contents, arg->bytes) :
			rig_fill(queue, arg->buffer, 0, arg->bytes, &zero, sizeof(zero), NULL)))
		return cli_fail("%s: %s", arg->file, rig_error_message());
	return EXIT_DONE;
}

int kernel_arg_upload(struct kernel_arg *arg, struct rig_device *device, struct rig_arg *passed)
{
	size_t limit = rig_device_get_info(device)->gpu->memory_bytes;
	void *contents = NULL;
	int status = EXIT_DONE;

	if (!arg->file) {
		*passed = rig_arg_value(&arg->value, arg->bytes);
		return EXIT_DONE;
	}
	if (arg->reads)
		status = cli_read_file(arg->file, limit, &contents, &arg->bytes);
	if (!status && arg->writes)
		status = check_writable(arg->file);
	if (!status)
		status = fill_buffer(arg, device, contents);
	free(contents);
	*passed = rig_arg_buffer(arg->buffer, 0);
	return status;
}

int kernel_arg_download(const struct kernel_arg *arg, struct rig_device *device)
{
	void *contents;
	int status;

	if (!arg->writes)
		return EXIT_DONE;
	contents = malloc(arg->bytes);
	if (!contents)
		return cli_fail("%s: out of host memory", arg->file);
	if (rig_read(rig_device_queue(device), arg->buffer, 0, contents, arg->bytes))
		status = cli_fail_library();
	else
		status = cli_write_file(arg->file, contents, arg->bytes);
	free(contents);
	return status;
}
