// SPDX-License-Identifier: MIT
/* Numbers, files and JSON, as every command reads and writes them. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

#define FIRST_READ_BYTES ((size_t)64 << 10)
#define SECONDS_MAX	 1000000000

bool cli_parse_u64(const char *text, uint64_t max, uint64_t *value)
{
	bool hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
	char *end;

	if (!isdigit((unsigned char)text[0]))
		return false;
	errno = 0;
	*value = strtoull(text, &end, hex ? 16 : 10);
	return !errno && !*end && *value <= max;
}

int cli_parse_seconds(const char *option, const char *text, uint64_t *ns)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || text[strspn(text, "0123456789.")] || seconds < 0.001 || seconds > SECONDS_MAX)
		return cli_usage_error("%s takes seconds from 0.001 to %d, not '%s'", option,
				       SECONDS_MAX, text);
	*ns = llround(seconds * 1e9);
	return EXIT_DONE;
}

/* Returns an errno. *@data is the caller's to free either way. */
static int read_all(FILE *file, size_t limit, char **data, size_t *size)
{
	for (size_t room = FIRST_READ_BYTES;; room *= 2) {
		char *grown = realloc(*data, room);

		if (!grown)
			return ENOMEM;
		*data = grown;
		*size += fread(grown + *size, 1, room - *size, file);
		if (ferror(file))
			return errno;
		if (*size > limit)
			return EFBIG;
		if (feof(file))
			return 0;
	}
}

int cli_read_file(const char *path, size_t limit, void **data, size_t *size)
{
	FILE *file = fopen(path, "rbe");
	char *bytes = NULL;
	int err;

	if (!file)
		return cli_fail("cannot open %s: %s", path, strerror(errno));
	*size = 0;
	err = read_all(file, limit, &bytes, size);
	fclose(file);
	if (!err) {
		*data = bytes;
		return EXIT_DONE;
	}
	free(bytes);
	if (err == EFBIG)
		return cli_fail("cannot read %s: it is larger than %zu bytes", path, limit);
	return cli_fail("cannot read %s: %s", path, strerror(err));
}

int cli_write_file(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "wbe");
	bool whole;

	if (!file)
		return cli_fail("cannot create %s: %s", path, strerror(errno));
	whole = fwrite(data, 1, size, file) == size;
	if (fclose(file) || !whole)
		return cli_fail("cannot write %s: %s", path, strerror(errno));
	return EXIT_DONE;
}

int cli_print_json(json_t *root)
{
	if (!root)
		return cli_fail("out of memory");
	json_dumpf(root, stdout, JSON_INDENT(2));
	putchar('\n');
	json_decref(root);
	return EXIT_DONE;
}
