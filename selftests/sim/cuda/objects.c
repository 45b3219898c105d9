// SPDX-License-Identifier: MIT
/* Handles: issuing them, checking them, and finding those that were never given back. */
#include <inttypes.h>
#include <search.h>

#include "cuda/driver.h"

/* A handle is a serial number above its kind. It fits 32 bits, as a texture's must. */
#define KIND_BITS    4
#define FIRST_SERIAL 0x100

static const char *const kind_names[] = { "context",	"stream",	    "event",	 "module",
					  "function",	"linker",	    "texture",	 "graph",
					  "graph node", "executable graph", "allocation" };

static TAILQ_HEAD(object_list, object) objects = TAILQ_HEAD_INITIALIZER(objects);
static void *by_handle;
static uint64_t next_serial = FIRST_SERIAL;

static int compare_handles(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	return (a->handle > b->handle) - (a->handle < b->handle);
}

void object_add(struct object *object, enum kind kind, struct context *context,
		void (*release)(struct object *object))
{
	if (!object->handle)
		object->handle = next_serial++ << KIND_BITS | kind;
	object->kind = kind;
	object->context = context;
	object->release = release;
	TAILQ_INSERT_TAIL(&objects, object, link);
	if (!tsearch(object, &by_handle, compare_handles))
		abort();
}

void object_destroy(struct object *object)
{
	tdelete(object, &by_handle, compare_handles);
	TAILQ_REMOVE(&objects, object, link);
	if (object->release)
		object->release(object);
}

void *object_peek(enum kind kind, uint64_t handle)
{
	struct object key = { .handle = handle };
	struct object **found = tfind(&key, &by_handle, compare_handles);

	return found && (*found)->kind == kind ? *found : NULL;
}

void *object_find(enum kind kind, uint64_t handle)
{
	uint64_t serial = handle >> KIND_BITS;
	void *object = object_peek(kind, handle);
	bool issued = serial >= FIRST_SERIAL && serial < next_serial &&
		      handle == (serial << KIND_BITS | kind);

	if (!object && handle)
		complain(CUDA_SUCCESS, "%s %#" PRIx64 " %s", kind_names[kind], handle,
			 issued ? "is used after it was destroyed" : "never existed");
	return object;
}

/* Releasing an object may take its internal ones with it, so each search starts afresh. */
void destroy_objects_of(struct context *context)
{
	for (;;) {
		struct object *object;

		TAILQ_FOREACH(object, &objects, link)
			if (object->context == context && !object->internal &&
			    object != &context->object)
				break;
		if (!object)
			return;
		object_destroy(object);
	}
}

/* A failed context refuses to free anything, and a busy one may be stuck for good. */
void complain_of_leaks(const struct context *only)
{
	const struct object *object;

	if (!settings()->leaks_fail)
		return;
	TAILQ_FOREACH(object, &objects, link) {
		const struct context *context = object->context;

		if (object->internal || (only && (context != only || object->kind == CONTEXT)))
			continue;
		if (!context ||
		    (!context_is_busy(context) && (!context->error || object->kind == CONTEXT)))
			complain(CUDA_SUCCESS, "%s %#" PRIx64 " was leaked",
				 kind_names[object->kind], object->handle);
	}
}

size_t sim_cuda_live_objects(void)
{
	const struct object *object;
	size_t count = 0;

	lock_driver();
	TAILQ_FOREACH(object, &objects, link)
		count += !object->internal;
	unlock_driver();
	return count;
}
