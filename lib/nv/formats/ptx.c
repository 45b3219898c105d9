// SPDX-License-Identifier: MIT
/* The two directives that start every module: the PTX ISA manual, "PTX Module Directives". */
#include <string.h>

#include "nv/formats/ptx.h"
#include "nv/formats/target.h"

#define NUMBER_DIGITS_MAX 4

struct cursor {
	const char *at, *end;
};

static bool take(struct cursor *cursor, const char *text)
{
	size_t length = strlen(text);

	if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, text, length))
		return false;
	cursor->at += length;
	return true;
}

static bool at_one_of(const struct cursor *cursor, const char *characters)
{
	return cursor->at < cursor->end && *cursor->at && strchr(characters, *cursor->at);
}

static bool at_word(const struct cursor *cursor)
{
	return at_one_of(cursor, "abcdefghijklmnopqrstuvwxyz0123456789_");
}

static void skip_past(struct cursor *cursor, const char *text)
{
	const char *found = memmem(cursor->at, cursor->end - cursor->at, text, strlen(text));

	cursor->at = found ? found + strlen(text) : cursor->end;
}

static void skip_blanks(struct cursor *cursor)
{
	for (;;) {
		if (at_one_of(cursor, " \t\r\n\f\v"))
			cursor->at++;
		else if (take(cursor, "//") || take(cursor, "#"))
			skip_past(cursor, "\n");
		else if (take(cursor, "/*"))
			skip_past(cursor, "*/");
		else
			return;
	}
}

static bool take_token(struct cursor *cursor, const char *token)
{
	skip_blanks(cursor);
	if (!take(cursor, token))
		return false;
	skip_blanks(cursor);
	return true;
}

static bool take_number(struct cursor *cursor, uint32_t *value)
{
	int digits = 0;

	*value = 0;
	for (; digits < NUMBER_DIGITS_MAX && at_one_of(cursor, "0123456789"); digits++)
		*value = *value * 10 + (*cursor->at++ - '0');
	return digits > 0;
}

static int read_architecture(struct cursor *cursor, struct nv_target *target)
{
	enum rig_nv_variant variant = RIG_NV_VARIANT_PLAIN;
	uint32_t sm;
	bool numbered = take_number(cursor, &sm);

	if (take(cursor, "a"))
		variant = RIG_NV_VARIANT_ARCH;
	else if (take(cursor, "f"))
		variant = RIG_NV_VARIANT_FAMILY;
	if (!numbered || at_word(cursor))
		return nv_malformed("the PTX's .target has a malformed architecture");
	return nv_target_init(target, RIG_NV_FORMAT_PTX, sm, variant);
}

static int read_target(struct cursor *cursor, struct nv_target *target)
{
	uint32_t major, minor;

	if (!take_token(cursor, ".version") || !take_number(cursor, &major) || !take(cursor, ".") ||
	    !take_number(cursor, &minor))
		return nv_malformed("the PTX does not start with .version MAJOR.MINOR");
	if (!take_token(cursor, ".target"))
		return nv_malformed("the PTX has no .target after its .version");
	do {
		if (take(cursor, "sm_") || take(cursor, "compute_"))
			return read_architecture(cursor, target);
		while (at_word(cursor))
			cursor->at++;
	} while (take_token(cursor, ","));
	return nv_malformed("the PTX's .target names no architecture");
}

bool ptx_starts(const char *text, size_t size)
{
	struct cursor cursor = { text, text + size };

	return take_token(&cursor, ".version");
}

size_t ptx_length(const char *text, size_t size)
{
	while (size && !text[size - 1])
		size--;
	return size;
}

bool ptx_is_specific(const char *text, size_t size)
{
	struct cursor cursor = { text, text + size };
	struct nv_target target;

	return !read_target(&cursor, &target) && target.variant != RIG_NV_VARIANT_PLAIN;
}

int rig_ptx_runs_on(const void *text, size_t bytes, uint32_t sm)
{
	struct cursor cursor = { .at = text };
	struct nv_target target;
	const char *nul;
	int err;

	if (!text)
		return error_set(-EINVAL, "the PTX text is NULL");
	bytes = ptx_length(text, bytes);
	nul = memchr(text, 0, bytes);
	if (nul)
		return nv_malformed("the PTX has a NUL inside it, at byte %td", nul - cursor.at);
	cursor.end = cursor.at + bytes;
	err = read_target(&cursor, &target);
	return err ? err : nv_target_check(&target, sm);
}
