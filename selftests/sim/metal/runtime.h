/* SPDX-License-Identifier: MIT */
/* The stand-in Objective-C runtime: classes with typed methods, counted references, and pools. */
#ifndef SIM_METAL_RUNTIME_H
#define SIM_METAL_RUNTIME_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

/* A selector is its interned name. */
typedef const char *SEL;

/*
 * The types are the result's and then the arguments', in Objective-C's letters: v void, @ object,
 * : selector, c BOOL, C uint8_t, q and Q 64 bits, d double, * C string, ^ any other pointer, and a
 * struct's fields in braces.
 */
struct method {
	const char *selector, *types;
	void *function;
};

struct object {
	uint64_t magic;
	const struct class *class;
	bool is_class;
	atomic_long references;
	struct object *older;
};

struct class
{
	const char *name;
	const struct class *parent; /* NSObject if NULL */
	size_t bytes;
	void (*destroy)(void *object);
	const struct method *methods, *class_methods;
};

#define METHODS(...) ((const struct method[]){ __VA_ARGS__, { NULL, NULL, NULL } })

/* Only the low byte of a BOOL is defined, so the rest is set. */
#define BOOL_RESULT(truth) (~UINT64_C(0xff) | !!(truth))

/* Fails the run of scripts/sim. A breach is one after which a Mac would not go on either. */
EXPORTED void sim_objc_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
EXPORTED _Noreturn void sim_objc_abort(void);
#define REQUIRE(condition, ...) \
	((condition) ? (void)0 : (sim_objc_complain(__VA_ARGS__), sim_objc_abort()))

EXPORTED void sim_objc_register(const struct class *class);
/* Zeroed, with one reference. Its memory is never reused, so that a late message is caught. */
EXPORTED void *sim_objc_create(const struct class *class);
/* Each takes NULL. */
EXPORTED void *sim_objc_retain(void *object);
EXPORTED void sim_objc_release(void *object);
EXPORTED void *sim_objc_autorelease(void *object);
/* Gives @object, which must be alive and of that class. */
EXPORTED void *sim_objc_expect(void *object, const struct class *class);
/* For an object that lasts as long as the process. */
EXPORTED void sim_objc_make_permanent(void *object);

/* For tests: the references held now, and a method's types or NULL. */
EXPORTED long sim_objc_references(void);
EXPORTED const char *sim_objc_types(const char *class_name, const char *selector);

/*
 * The function for a message, given the registers that its receiver, selector and arguments are in.
 */
void *resolve_message(void *const *registers, size_t count, bool returns_in_memory);

#endif
