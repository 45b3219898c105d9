// SPDX-License-Identifier: MIT
/* Loads the Objective-C runtime and Metal, and says why when they cannot be used. */
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "core/error.h"
#include "core/util.h"
#include "metal/runtime.h"

#define OBJC_LIBRARY "/usr/lib/libobjc.A.dylib"
/* It brings Foundation and libdispatch with it. */
#define METAL_LIBRARY "/System/Library/Frameworks/Metal.framework/Metal"

#ifdef __x86_64__
/* The result's address takes the first register, and moves the receiver along. */
#define SEND_LARGE "objc_msgSend_stret"
#else
#define SEND_LARGE "objc_msgSend"
#endif

#define PLACE(field) offsetof(struct metal_runtime, field)

static const struct {
	const char *library, *symbol;
	size_t offset;
} entry_points[] = {
	{ METAL_LIBRARY, "MTLCopyAllDevices", PLACE(copy_all_devices) },
	{ METAL_LIBRARY, "dispatch_data_create", PLACE(create_data) },
	{ METAL_LIBRARY, "dispatch_release", PLACE(release_data) },
	{ OBJC_LIBRARY, "objc_msgSend", PLACE(send) },
	{ OBJC_LIBRARY, SEND_LARGE, PLACE(send_large) },
	{ OBJC_LIBRARY, "sel_registerName", PLACE(register_selector) },
	{ OBJC_LIBRARY, "objc_lookUpClass", PLACE(find_class) },
	{ OBJC_LIBRARY, "objc_autoreleasePoolPush", PLACE(push_pool) },
	{ OBJC_LIBRARY, "objc_autoreleasePoolPop", PLACE(pop_pool) },
};

struct metal_runtime metal;

/* The libraries stay loaded: one that has Objective-C classes cannot be unloaded. */
static int resolve(struct metal_runtime *runtime)
{
	for (size_t i = 0; i < ARRAY_SIZE(entry_points); i++) {
		const char *name = entry_points[i].library;
		void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
		void *function = library ? dlsym(library, entry_points[i].symbol) : NULL;

		if (!library)
			return error_set(-ENOENT, "Metal needs macOS: this system has no %s", name);
		if (!function)
			return error_set(-EOPNOTSUPP, "%s has no %s; rig needs macOS 13 or later",
					 name, entry_points[i].symbol);
		memcpy((char *)runtime + entry_points[i].offset, &function, sizeof(function));
	}
	return 0;
}

#define REGISTER_SELECTOR(class, selector, function, ...) \
	runtime.selectors.function = runtime.register_selector(selector);

static void after_fork_in_child(void)
{
	metal.is_forked = true;
}

static int load(void)
{
	struct metal_runtime runtime = { 0 };
	int err = resolve(&runtime);

	if (err)
		return err;
	runtime.string_class = runtime.find_class("NSString");
	runtime.options_class = runtime.find_class("MTLCompileOptions");
	if (!runtime.string_class || !runtime.options_class)
		return error_set(-EOPNOTSUPP,
				 "Metal's classes are missing; rig needs macOS 13 or later");
	if (pthread_atfork(NULL, NULL, after_fork_in_child))
		return error_no_memory();
	METAL_METHODS(REGISTER_SELECTOR)
	metal = runtime;
	return 0;
}

int metal_start(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int err;

	if (metal.is_forked)
		return error_set(
			-EOPNOTSUPP,
			"Metal does not work in the child of a process that has used it; exec first");
	pthread_mutex_lock(&lock);
	err = metal.send ? 0 : load();
	pthread_mutex_unlock(&lock);
	return err;
}

void metal_release(id object)
{
	if (object && !metal.is_forked) {
		AUTORELEASE_POOL;

		ns_release(object);
	}
}

id metal_string(const char *text)
{
	return ns_string(metal.string_class, text, NSUTF8StringEncoding);
}

const char *metal_text(id string)
{
	return ns_utf8(string) ?: "";
}

const char *metal_error_text(id error)
{
	return ns_utf8(ns_error_description(error)) ?: "Metal gives no reason";
}
