/* SPDX-License-Identifier: MIT */
/* A set of objects that one thread can walk, at leisure, while others add and remove. */
#ifndef RIG_CORE_ROSTER_H
#define RIG_CORE_ROSTER_H

#include <pthread.h>
#include <stdbool.h>

/* The first member of each object, so that a pointer to one is a pointer to the other. */
struct roster_entry {
	struct roster_entry *previous, *next;
	unsigned int visitors;
};

struct roster {
	pthread_mutex_t lock;
	pthread_cond_t visitor_left;
	struct roster_entry *first;
};

#define ROSTER_INITIALIZER { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL }

void roster_init(struct roster *roster);
void roster_add(struct roster *roster, struct roster_entry *entry);

/* Waits until no roster_visit() is at @entry. */
void roster_remove(struct roster *roster, struct roster_entry *entry);

/* Calls @visit, with no lock held, for each object until one call returns nonzero. */
int roster_visit(struct roster *roster, int (*visit)(void *object, void *context), void *context);

/* Whether @test holds for some object. It is called under the lock, so it must not wait. */
static inline bool roster_any(struct roster *roster, bool (*test)(const void *object))
{
	const struct roster_entry *entry;

	pthread_mutex_lock(&roster->lock);
	for (entry = roster->first; entry && !test(entry);)
		entry = entry->next;
	pthread_mutex_unlock(&roster->lock);
	return entry;
}

/* Passes each object to @destroy and ends the roster, which no other thread may be using. */
void roster_destroy(struct roster *roster, void (*destroy)(void *object));

#endif
