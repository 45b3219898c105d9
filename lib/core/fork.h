/* SPDX-License-Identifier: MIT */
#ifndef RIG_CORE_FORK_H
#define RIG_CORE_FORK_H

#include <pthread.h>

/*
 * A fork waits for @mutex, so that the child finds it free and what it guards in order. It is for a
 * static mutex under which no other is taken.
 */
#define HOLD_ACROSS_FORKS(mutex)                                          \
	static void take_##mutex(void)                                    \
	{                                                                 \
		pthread_mutex_lock(&(mutex));                             \
	}                                                                 \
	static void drop_##mutex(void)                                    \
	{                                                                 \
		pthread_mutex_unlock(&(mutex));                           \
	}                                                                 \
	__attribute__((constructor)) static void guard_##mutex(void)      \
	{                                                                 \
		pthread_atfork(take_##mutex, drop_##mutex, drop_##mutex); \
	}

#endif
