// SPDX-License-Identifier: MIT
#include <pthread.h>

#include "core/fork.h"
#include "core/uses.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

HOLD_ACROSS_FORKS(lock)

static void unlink_use(struct use *use)
{
	if (use->next)
		use->next->previous = use->previous;
	if (use->previous)
		use->previous->next = use->next;
	else if (use->of)
		use->of->first = use->next;
	use->next = NULL;
	use->previous = NULL;
	use->of = NULL;
}

void use_set(struct use *use, struct uses *object)
{
	pthread_mutex_lock(&lock);
	unlink_use(use);
	if (use->is_dangling)
		--*use->dangling;
	use->is_dangling = false;
	if (object) {
		use->of = object;
		use->next = object->first;
		if (use->next)
			use->next->previous = use;
		object->first = use;
	}
	pthread_mutex_unlock(&lock);
}

void uses_dangle(struct uses *object)
{
	struct use *use;

	pthread_mutex_lock(&lock);
	while ((use = object->first)) {
		unlink_use(use);
		use->is_dangling = true;
		++*use->dangling;
	}
	pthread_mutex_unlock(&lock);
}
