/* SPDX-License-Identifier: MIT */
/* The Objective-C runtime and Metal, loaded on demand, and a typed function for each method. */
#ifndef RIG_METAL_RUNTIME_H
#define RIG_METAL_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

#include "metal/interface.h"

#define DECLARE_SELECTOR(class, selector, function, ...) objc_sel function;

struct metal_runtime {
	void (*send)(void);
	void (*send_large)(void); /* for a result that comes back in memory */
	objc_sel (*register_selector)(const char *name);
	id (*find_class)(const char *name);
	void *(*push_pool)(void);
	void (*pop_pool)(void *pool);
	id (*copy_all_devices)(void);
	id (*create_data)(const void *bytes, size_t size, id queue, id destructor);
	void (*release_data)(id data);

	id string_class, options_class;
	struct {
		METAL_METHODS(DECLARE_SELECTOR)
	} selectors;
	bool is_forked; /* in a child, where Metal and its objects must be left alone */
};

extern struct metal_runtime metal;

/* Nothing else here may be called until this has succeeded. */
int metal_start(void);

/*
 * objc_msgSend() is not variadic: it jumps to the method with the registers and the stack as they
 * are, so it is called through the method's exact type. Only a struct of more than two words needs
 * another entry point; on a 64-bit Mac a double does not.
 */
#define SENDER(result) \
	_Generic((result *)0, struct mtl_size *: metal.send_large, default: metal.send)

#define AS_PARAMETER(type, name) , type name
#define AS_ARGUMENT(type, name)	 , name
#define DEFINE_METHOD(class, selector, function, result, ...)                                      \
	static inline result function(id self EACH_ARGUMENT(AS_PARAMETER, ##__VA_ARGS__))          \
	{                                                                                          \
		return ((result (*)(id, objc_sel, ##__VA_ARGS__))SENDER(result))(                  \
			self, metal.selectors.function EACH_ARGUMENT(AS_ARGUMENT, ##__VA_ARGS__)); \
	}

METAL_METHODS(DEFINE_METHOD)

typedef void *metal_pool;

static inline void metal_drain(metal_pool *pool)
{
	metal.pop_pool(*pool);
}

/* Lasts until its block ends. Every entry to this path has one, as the caller's thread may not. */
#define AUTORELEASE_POOL \
	metal_pool pool __attribute__((cleanup(metal_drain), unused)) = metal.push_pool()

/* Takes nil, and needs no pool. */
void metal_release(id object);

/* An autoreleased NSString, or nil if @text is not UTF-8. */
id metal_string(const char *text);

/* These take nil, and give text that lasts until the pool is drained. */
const char *metal_text(id string);
const char *metal_error_text(id error);

#endif
