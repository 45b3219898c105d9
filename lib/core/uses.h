/* SPDX-License-Identifier: MIT */
/* Ties graphs to the objects that they name, so that a replay knows if one has been freed. */
#ifndef RIG_CORE_USES_H
#define RIG_CORE_USES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* In a graph. Starts zeroed, but for @dangling. */
struct use {
	struct use *next, *previous;
	struct uses *of;
	atomic_size_t *dangling; /* the graph's count of uses whose objects are gone */
	atomic_bool is_dangling;
	bool is_counted; /* the graph's own mark */
};

/* In an object. Starts zeroed. */
struct uses {
	_Atomic(struct use *) first;
};

/* Moves @use to another object, or with NULL to none. */
void use_set(struct use *use, struct uses *object);

void uses_dangle(struct uses *object);

/* The object is being freed. */
static inline void uses_end(struct uses *object)
{
	if (object->first)
		uses_dangle(object);
}

#endif
