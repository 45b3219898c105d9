// SPDX-License-Identifier: MIT
/*
 * Prints what the library declares of Metal: "CLASS SELECTOR TYPES" and "CONSTANT = VALUE". Given
 * any argument, it prints the types that the stand-in has for those methods instead.
 */
#include <dlfcn.h>
#include <stdio.h>

#include "metal/interface.h"

/* clang-format off */
#define LETTER(type, name) _Generic((type *)0, void *: "v", id *: "@", objc_sel *: ":", \
	objc_bool *: "c", uint8_t *: "C", int64_t *: "q", uint64_t *: "Q", double *: "d", \
	const char **: "*", void **: "^", const void **: "^", id **: "^", \
	struct mtl_size *: "{QQQ}", struct ns_range *: "{QQ}"),
#define METHOD(class, selector, function, result, ...) \
	{ #class, selector, { LETTER(result, none) EACH_ARGUMENT(LETTER, ##__VA_ARGS__) } },
#define PRINT_CONSTANT(name, value) printf(#name " = %d\n", name);
/* clang-format on */

static const struct method {
	const char *class, *selector, *types[7];
} methods[] = { METAL_METHODS(METHOD) };

int main(int argc, char **argv)
{
	const char *(*types_of)(const char *, const char *) = dlsym(RTLD_DEFAULT, "sim_objc_types");

	(void)argv;
	for (size_t i = 0; i < sizeof(methods) / sizeof(methods[0]); i++) {
		const struct method *method = &methods[i];

		printf("%s %s ", method->class, method->selector);
		if (argc > 1)
			fputs(types_of(method->class, method->selector) ?: "unknown", stdout);
		for (const char *const *type = method->types; argc == 1 && *type; type++)
			fputs(*type, stdout);
		putchar('\n');
	}
	METAL_CONSTANTS(PRINT_CONSTANT)
	return 0;
}
